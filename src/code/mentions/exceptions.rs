//! IDs that stand near a test and are no claim about it: in a test that is commented out, in a note
//! that a test is missing, or as an example. Code that parses roadmaps has many of those.

use std::ops::Range;

use super::attachment::SourceFile;
use crate::spec::ids::Mention;
use crate::spec::list_box;
use crate::text::{indent_of, line_end, line_start, pattern, span_at};

/// How many lines above a mention the heading of its list may stand.
const LIST_REACH: usize = 30;
/// How many bytes on each side of a mention are read as its sentence.
const SENTENCE_REACH: usize = 400;

/// Where the first line of a comment begins that would declare a test or a group if it were code.
pub fn commented_out_test(source: &str, comment: &Range<usize>) -> Option<usize> {
    let declaration = pattern!(
        r#"(?mx) ^ [\ \t]* (?: //[/!]? | /?\*+ | \#+ | """ | ''' )? [\ \t]* (?:
            (?:async\ )? def\ test[[:word:]]* (?: \( | [\ \t]*$ )
          | class\ (?: Test[[:word:]]* | [[:word:]]+Tests? ) (?: \(.*\): | :[\ \t]*$ | .*\{ | \ < )
          | (?: [xf]?(?:it|test|describe|context) | specify | scenario | should | suite | Deno\.test
              | RSpec\.describe | [a-z]\.(?:Run|test) ) (?:\.[[:word:]]+)*
            (?: \( [\ \t]* (?: ["'`\[] | $ ) | \ ["'] .* (?: \ do | \{ ) [\ \t]*$ )
          | (?: (?:pub|public|private|internal|static|async|override|suspend|@Test)\ )*
            (?: fn | fun | func | function | void | Task ) \ (?: \([^)\n]*\)\ )?
            (?: (?i:test)[[:word:]]* \( | (?: [[:word:]]+ | `.*` ) \(\) .* \{ )
          | \#\[ (?:[[:word:]]+::)* (?: test | rstest | Test | test_case ) [\](]
          | @(?: Test | ParameterizedTest | RepeatedTest ) (?: \( | [\ \t]*$ ) | @test\ ["']
          | \[ (?: Fact | Theory | Test | TestMethod | TestCase ) [\](]
          | (?: TEST | TEST_[A-Z_]+ | TYPED_TEST | SCENARIO | SECTION | BOOST_[[:word:]]+_TEST_CASE ) \(
          | " .* " \ \{ [\ \t]*$
          | Scenario (?:\ Outline)? : .* \n [\ \t]* \#+ [\ \t]* (?: Given | When | Then ) \x20
        )"#
    );
    let found = declaration.find(&source[comment.clone()])?;
    Some(comment.start + found.start())
}

/// Whether the line that holds `at` is code that was commented out, with a comment of its own.
pub fn is_on_commented_out_code(source: &str, comment: &Range<usize>, at: usize) -> bool {
    let code = pattern!(
        r"(?x) ^ [\ \t]* (?: \# | // ) [\ \t]+
          (?: (?:await\ |self\.)? (?:assert|expect|require\.|XCTAssert|EXPECT_|ASSERT_) .* [(=] .* )?
          (?: \#\  | //\  )"
    );
    code.is_match(&source[line_start(source, at).max(comment.start)..at])
}

/// Whether the words around a mention say that its test is still to be written, or is not here.
pub fn is_noted_as_missing(source: &str, comment: &Range<usize>, mention: &Range<usize>) -> bool {
    let line = line_start(source, mention.start).max(comment.start);
    let from = source.ceil_char_boundary(mention.start.saturating_sub(SENTENCE_REACH));
    let to = source.floor_char_boundary(mention.end + SENTENCE_REACH);
    let before = words_of(&source[line.max(from)..mention.start]);
    let end = line_end(source, mention.end).min(comment.end).min(to);
    let after = &source[mention.end..end.max(mention.end)];
    announces_a_gap(before)
        || reports_a_gap(after)
        || lead_in(&source[comment.start..line], &source[line..mention.end])
            .is_some_and(announces_a_gap)
}

/// A comment's line without its marker and its bullet.
fn words_of(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '#', '/', '*', '!', '"', '\'', '-'])
}

/// The line above that leads into `line`: the start of its sentence, or the heading of its list.
fn lead_in<'s>(above: &'s str, line: &str) -> Option<&'s str> {
    let depth = |line: &str| indent_of(line.trim_start().trim_start_matches(['#', '/', '*', '!']));
    let previous = above.lines().next_back()?;
    let is_unfinished = pattern!(r"(?-u)(,|(?-u:\b)(for|of|and|or|to|cover|test))\s*$");
    if is_unfinished.is_match(previous) || depth(line) > depth(previous) {
        return Some(words_of(previous));
    }
    let lines = above.lines().rev().take(LIST_REACH).map(words_of);
    lines
        .take_while(|words| !words.trim().is_empty())
        .find(|words| words.trim_end().ends_with(':') || words.trim_end() == "TODO")
}

/// As in "TODO: …" and "No test for …", up to the mention.
fn announces_a_gap(before: &str) -> bool {
    let marker = pattern!(
        r"(?x-u) (?: ^ | [.;]\s+ ) (?: (?:TODO|FIXME|XXX|TBD) (?: [\s:(,] | $ ) | (?i: @todo | to-?do\s*[:(] | fixme ) )"
    );
    let phrase = pattern!(
        r"(?ix) (?:
            (?-u:\b) (?: no | missing | needs? | lacks? | write | without ) \ (?:an?\ )? (?:[[:word:]]+\ )?
               (?: tests? | coverage ) (?:\ (?:yet|here|exists?|written))* (?: \ (?:for|of|covers?) (?-u:\b) | \s*: )
          | ^ add\ (?:an?\ )? tests?\ for (?-u:\b)
          | (?: ^ | [.;,(:]\s* ) (?:still\ )?
            (?: not\ (?:yet\ )? (?: tested | covered ) (?:\ (?:yet|here|in\ this\ [[:word:]]+|by\ th[[:word:]]+\ [[:word:]]+))* | untested )
            \s* (?: [:(-] | $ )
          | (?: (?-u:\b)not | n't ) \ (?:yet\ )? (?: test | cover | prove ) \s* :? \s* $
          | (?-u:\b) nothing\ (?:here\ )? (?: tests | covers | proves ) (?-u:\b)
        ) (?: [^.;] | \.[^\ ] )* $"
    );
    marker.is_match(before) || phrase.is_match(before)
}

/// As in "… is not tested" and "… (no test yet)", from the mention on.
fn reports_a_gap(after: &str) -> bool {
    let phrase = pattern!(
        r"(?x) ^
          # The rest of a list of IDs and a gloss, or else a clause that is closed.
          (?: (?: (?: [-,/\ ]+ | \.+ ) (?:and\ )? [A-Z0-9][A-Z0-9-]* )* (?: \ \([^)]*\) )? [\ :,(\[—–-]*
            | (?: [^.;0-9] | \.[^\ ] )* (?: \ [—–-]+\  | \ \( ) )
          (?: (?:TODO|FIXME|TBD) \ * (?: [:)\]] | $ | (?:add|write|test) )
            | (?i-u: (?:(?:is|are|has|have|still|remains|currently)\ )*
                (?: (?: not | isn't | aren't | cannot\ be | can't\ be ) \ (?:yet\ |been\ )* (?: tested | covered ) (?-u:\b)
                  | (?: tested | covered | verified ) \ (?: elsewhere | manually | by\ hand )
                  | (?: untested | (?: no | needs | lacks | missing ) \ (?:an?\ |unit\ |automated\ )? tests?
                      | tests?\ (?:is\ |are\ )? (?: missing | needed | pending | to\ be\ written ) )
                    (?: \ (?: yet | here | so\ far | for\ (?:this|it|now) | because ) (?-u:\b) | \ * (?: [.,;:)\]] | \*/ | \x22 | $ ) ) ) ) )"
    );
    let later = pattern!(
        r"(?i-u)^[a-z ,:]* (is|are) not (yet (tested|covered)|(tested|covered) (yet|here))(?-u:\b)"
    );
    phrase.is_match(after) || later.is_match(after)
}

fn line_before<'a>(file: &SourceFile<'a>, mention: &Mention) -> &'a str {
    let source = file.text.as_str();
    &source[line_start(source, mention.span.start)..mention.span.start]
}

/// Whether it stands in a comment's fenced block, or in a checklist item that a comment quotes.
pub fn is_quoted_example(file: &SourceFile, mention: &Mention) -> bool {
    let Some(comment) = span_at(&file.blocks, mention.span.start) else {
        return false;
    };
    if is_sample_item(file, mention) {
        return true;
    }
    let source = file.text.as_str();
    let fence = pattern!(r#"(?m)^[\s/!*#;"'-]*```"#);
    let fences_above = fence.find_iter(&source[comment.start..mention.span.start]);
    !fences_above.count().is_multiple_of(2)
        && fence.is_match(&source[mention.span.end..comment.end])
}

/// Whether it leads a checklist item in a string or in quoted code. A file that has one handles
/// criteria as data, so its undeclared IDs are made up.
pub fn is_sample_item(file: &SourceFile, mention: &Mention) -> bool {
    let before = line_before(file, mention);
    if span_at(&file.blocks, mention.span.start).is_some() {
        return before_last_box(before).is_some_and(|lead| lead.ends_with('`'));
    }
    before_last_box(before.trim_end_matches('*')).is_some()
}

/// An ID after "e.g." need not exist.
pub fn follows_for_example(file: &SourceFile, mention: &Mention) -> bool {
    let lead = pattern!(r#"(?i-u)(e\.g\.|for example|such as)[,:]? [`"']*([\w-]+, )*$"#);
    lead.is_match(line_before(file, mention))
}

/// What stands before the bullet, if a text ends with the box of a list item.
fn before_last_box(text: &str) -> Option<&str> {
    let (lead, item) = text.split_at(text[..text.rfind('[')?].rfind(['-', '*'])?);
    list_box(item)?.rest.trim().is_empty().then_some(lead)
}
