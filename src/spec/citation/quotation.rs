//! Citations that living text only quotes, one by one or in whole passages: recorded output,
//! examples, and lines of another tree. A repair would falsify what the text reports.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::surroundings::{sentence_after, sentence_before, tail};
use super::{Citation, Prose};
use crate::text::words::{from_first_word, has_any};
use crate::text::{line_start, pattern};

/// How far before an example its format may stand, in bytes. "e.g." ends a sentence too early.
const FORMAT_REACH: usize = 80;

/// Marks the quotations among the citations of one run of prose, and drops those that "at head"
/// ties to a commit.
pub fn mark(source: &str, run: &Range<usize>, citations: &mut Vec<Citation>) {
    let text = &source[..run.end];
    let mut tied_to_a_head = FxHashSet::default();
    let mut renumbered_up_to = 0;
    let is_one_list = |a: &Citation, b: &Citation| {
        let between = text.get(a.span.end..b.span.start);
        let lead = between.map(|it| it.trim_start_matches([',', '/', ' ']));
        matches!(lead, Some("" | ":" | "L" | ":L")) && a.file.span == b.file.span
    };
    for list in citations.chunk_by_mut(is_one_list) {
        let start = list[0].span.start;
        let end = list[list.len() - 1].span.end;
        let before = sentence_before(&text[run.start..start]);
        let after = sentence_after(&text[end..]);
        if is_tied_to_a_head(after) {
            tied_to_a_head.extend(list.iter().map(|it| it.span.clone()));
            continue;
        }
        if let Some(length) = renumbering(before, after, &list[0].file.path) {
            renumbered_up_to = end + length;
        }
        let is_reported = start < renumbered_up_to
            || is_a_former_number(before)
            || is_of_another_tree(before, after)
            || is_tool_output(before, after)
            || is_a_search_hit(before, after)
            || is_in_quoted_speech(before, after)
            || illustrates_a_format(tail(&text[run.start..start], FORMAT_REACH));
        let is_only_dated = !is_reported && opens_with_a_commit(before);
        for citation in list {
            citation.is_quotation = is_reported || is_only_dated;
            citation.is_only_dated = is_only_dated;
        }
    }
    citations.retain(|citation| !tied_to_a_head.contains(&citation.span));
}

/// "a.py:12 at head 3f9c2ab"
fn is_tied_to_a_head(after: &str) -> bool {
    let at_head = pattern!(concat!(
        r"^`?\)?,?\s+\(?(?:on|at|as of|@)\s+(?:the\s+)?(?:PR\s+)?",
        r"`?(?i:head|tip|base|rev|revision|sha|main|master)`?[\s@(]+`?([0-9a-f]{7,64})(?-u:\b)",
    ));
    at_head.captures(after).is_some_and(|it| is_hash(&it[1]))
}

/// "At head `3f9c2ab`, a.py:12 …". After "fixed at 3f9c2ab", the citation may well be of today.
fn opens_with_a_commit(before: &str) -> bool {
    if !pattern!("[0-9a-f]{7}").is_match(before) {
        return false;
    }
    let at_commit = pattern!(concat!(
        r"(?:^(?i:at|as of)\s+(?i:(?:commit|revision)\s+)?|(?i-u:\bat\s+head\s+))",
        r"`?([0-9a-f]{7,64})(?-u:\b)",
    ));
    at_commit
        .captures(from_first_word(before))
        .is_some_and(|it| is_hash(&it[1]))
}

pub fn is_hash(word: &str) -> bool {
    (7..=64).contains(&word.len())
        && word.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))
        && word.contains(char::is_alphabetic)
        && word.contains(char::is_numeric)
}

/// How much of `after` gives a citation's new number, as in `:728 → :771`.
fn renumbering(before: &str, after: &str, path: &str) -> Option<usize> {
    let joint = after.trim_start_matches('`').trim_start();
    if !joint.starts_with(['→', '⇒', '-', '=']) && !joint.starts_with("to") {
        return None;
    }
    let next = pattern!(concat!(
        r"^(?<gap>`?\s*(?:→|⇒|-{1,2}>|=>)\s*`?|`?\s+to\s+`?)",
        r"(?:(?<path>[[:word:][:^ascii:]./-]+\.[[:word:]]+):|(?<mark>:|L|lines? ))?~?[1-9][0-9]*(?:[-–][0-9]+)?(?-u:\b)",
    ));
    let found = next.captures(after)?;
    let length = found.get_match().end();
    let written = found.name("path").map(|it| it.as_str());
    if written.is_some_and(|written| !path.ends_with(written)) {
        return None;
    }
    let says_so = pattern!(concat!(
        r"(?i-u:\b(renumber|re-?anchor|re-?point|re-?pin|shift|drift|stale\b",
        r"|moved\b|corrected\b|line (numbers?|refs?)\b|citations?\b))",
    ));
    if says_so.is_match(before) || says_so.is_match(after) {
        return Some(length);
    }
    // An arrow also joins the steps of a call, and those are quoted one by one or come in a chain.
    let gap = &found["gap"];
    let lead = before.trim_end_matches(|c: char| c.is_whitespace() || c == '`');
    let is_in_a_chain =
        next.is_match(&after[length..]) || lead.ends_with('→') || lead.ends_with("->");
    if gap.contains(['`', 't']) || written.is_some() || is_in_a_chain {
        return None;
    }
    // In "a.py:12 → 404" the number is a result.
    if found.name("mark").is_none() && gap.contains(' ') {
        return None;
    }
    Some(length)
}

/// "(was `:728`)" and "formerly a.py:12"
fn is_a_former_number(before: &str) -> bool {
    pattern!(r"(?:[(,;]\s*was|(?i-u:\b(?:formerly|previously)))\s+(?:at\s+)?`?$").is_match(before)
}

/// "upstream's a.py:12", "a.py:12 (before the fix)" and "Before the split, it was at a.py:12".
fn is_of_another_tree(before: &str, after: &str) -> bool {
    let label = pattern!(concat!(
        r"(?i)^`?,? \(?(before th(e|is) (change|fix|refactor)|pre-(change|fix|refactor)",
        r"|upstream)[).,;]",
    ));
    let opening = from_first_word(before);
    let opens_with_a_time = opening.starts_with(['B', 'P'])
        && pattern!(r"^(Before|Prior to) th(e|is) [[:word:][:^ascii:] -]+,").is_match(opening);
    let is_past = |text| has_any(text, "was, were, had, used to");
    label.is_match(after)
        || pattern!(r"(?i-u:\bupstream)(['’]s)? \(?`?$").is_match(before)
        || (opens_with_a_time && (is_past(before) || is_past(after)))
}

/// `a.py:8:def send(job):`, as grep prints it. In `a.py:8:send` and "a.py:8: it sends", a person
/// added the rest.
fn is_a_search_hit(before: &str, after: &str) -> bool {
    if !after.starts_with(':') {
        return false;
    }
    let stands_alone = pattern!(r"(?:(?:^|\n)[\s>*-]*|`)$").is_match(before);
    let line = pattern!(r"^:(?:\t|  +|[[:graph:]&&[^`*)]])[^`\n]").is_match(after);
    let only_a_name =
        pattern!(r"^:[[:word:][:^ascii:].:]+(?:\(\))?(?:[`\n]|$| [—–(-])").is_match(after);
    stands_alone && line && !only_a_name
}

/// As in: a request such as "fix the typo at README.md:12" is small.
fn is_in_quoted_speech(before: &str, after: &str) -> bool {
    pattern!(r#"^([^"“”\n]*[^"“”\s(])?["”]"#).is_match(after)
        && before.contains(['"', '“'])
        && pattern!(r#"(^|[\s(*])["“]\w[^"“”\s]*( [^"“”\s]+)+ [`(]*$"#).is_match(before)
}

/// As in: a caller is written `<path>:<line>` (e.g. `client.py:80`).
fn illustrates_a_format(near: &str) -> bool {
    let format_then_example = pattern!(concat!(
        r"(?i):<?(line|lineno|n+)>?`?[^`]{0,30}",
        r"(e\.g\.|for example|such as|like|as in)[,:]?\s+`?$",
    ));
    format_then_example.is_match(near)
}

/// What a compiler, a linter, a test runner or a stack trace printed.
fn is_tool_output(before: &str, after: &str) -> bool {
    let diagnostic = pattern!(
        r"(?x) ^ (:|\ -)\ 
        ( (fatal\ )?(error|warning) (:|\[|\ [A-Z]+[0-9]+)
        | [A-Za-z]+(Error|Exception|Warning) (:|`|$)
        | [A-Z]{1,4}[0-9]{3,4}\ [^`]*`
        | in\ [A-Za-z_<][[:word:][:^ascii:]>]*`
        | undefined:
        )"
    );
    if diagnostic.is_match(after) || pattern!(r"(panicked at |`\s*--> )$").is_match(before) {
        return true;
    }
    after.starts_with(')') && pattern!(r"`\s*at [[:word:][:^ascii:].$<>]+ ?\($").is_match(before)
}

/// Marks the citations in passages of output, examples or another tree as quotations.
pub fn mark_passages(source: &str, prose: &[Prose], citations: &mut [Citation]) {
    if citations.is_empty() {
        return;
    }
    let mut quoted = examples(source);
    let mut dated: Vec<Range<usize>> = Vec::new();
    for (index, run) in prose.iter().enumerate() {
        let text = &source[run.span.clone()];
        let is_heading = heading_level(source, run).is_some();
        if is_heading && announces_output(text) {
            quoted.push(section_around(source, prose, index));
        } else if text.trim_end_matches(['*', '_', ' ', '\n']).ends_with(':')
            && announces_output(text)
        {
            quoted.extend(list_after(source, &prose[index + 1..], run));
        }
        let is_covered = dated.last().is_some_and(|it| it.contains(&run.span.start));
        if !is_covered && speaks_of_another_tree(text) {
            dated.push(section_around(source, prose, index));
        }
    }
    for citation in citations {
        let holds_it = |passage: &Range<usize>| passage.contains(&citation.span.start);
        if quoted.iter().any(holds_it) {
            citation.is_quotation = true;
            citation.is_only_dated = false;
        } else if !citation.is_quotation && dated.iter().any(holds_it) {
            citation.is_quotation = true;
            citation.is_only_dated = true;
        }
    }
}

/// What a prompt puts between `<example>` tags.
fn examples(source: &str) -> Vec<Range<usize>> {
    if !pattern!("examples?>").is_match(source) {
        return Vec::new();
    }
    let tagged =
        pattern!(r"(?ms)^[ \t]*<(?:\w+[_-])?examples?(?:\s[^<>]*)?>.*?</(?:\w+[_-])?examples?>");
    tagged.find_iter(source).map(|it| it.range()).collect()
}

/// Whether a heading, or the words before a list, say that what follows was printed or made up.
fn announces_output(text: &str) -> bool {
    pattern!(
        r"(?xi-u)
        ( \b (printed|prints)
        | \b (example|sample) \  (output|response|answer|reply|report|finding|prompt)s?
        | \b (raw|recorded|captured|search|grep|rg|benchmark|profiler) `? \  output (\ was)?
        | \b (benchmark|grep) `? \  (results?|run)
        ) [\ :*_]* (\([\w\ .,-]*\))? [\s:*_]* $"
    )
    .is_match(text)
}

/// "Line numbers refer to v0.6.3", "line references are from before the split" and "read from a
/// clone of https://…".
fn speaks_of_another_tree(text: &str) -> bool {
    if !pattern!("(?i-u)line[ -][nrc]|://").is_match(text) {
        return false;
    }
    let opening = pattern!(
        r"(?xi-u)
        \b line [\ -] (numbers|references|refs|citations) \s+ ((below|here|in\ this\ \w+)\s+)?
          (refer\ to | reflect | predate
          | are\ (from|as\ of|against|relative\ to|those\ of|before|pre-|upstream))
        | \b (read|extracted|taken)\ ([0-9-]+\ )?from\ a\ (\w+\ )?(clone|checkout)\ of\ <?https?://"
    );
    let another_tree = || {
        pattern!(
            r"(?xi-u)
        \b(before|prior\ to|predate|upstream|old|original|that\ (tree|repo\w*|project|clone))\b
        | \bpre- | \bv[0-9]+\.[0-9] | https?://"
        )
    };
    opening.find_iter(text).any(|found| {
        let rest = sentence_after(&text[found.start()..]);
        let claim = rest.split(';').next().unwrap_or(rest);
        let mut words = claim.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        another_tree().is_match(claim) || words.any(is_hash)
    })
}

/// What stands on a run's line before it, if that is as short as a bullet or a heading's marks.
fn marker<'s>(source: &'s str, run: &Prose) -> &'s str {
    let before = tail(&source[..run.span.start], 16);
    &before[line_start(before, before.len())..]
}

fn heading_level(source: &str, run: &Prose) -> Option<usize> {
    let marks = marker(source, run).trim();
    (!marks.is_empty() && marks.bytes().all(|byte| byte == b'#')).then_some(marks.len())
}

/// The section of `prose[index]`, with those under it. What precedes every heading speaks for all.
fn section_around(source: &str, prose: &[Prose], index: usize) -> Range<usize> {
    let section = prose[index].section;
    let first = &prose[prose[..index].partition_point(|run| run.section < section)];
    let level = heading_level(source, first).unwrap_or(0);
    let mut later = prose[index + 1..].iter();
    let next = later.find(|run| heading_level(source, run).is_some_and(|it| it <= level));
    first.span.start..next.map_or(source.len(), |run| run.span.start)
}

/// The items or quoted paragraphs that `lead` introduces, which are set further in than it is.
fn list_after(source: &str, later: &[Prose], lead: &Prose) -> Option<Range<usize>> {
    let depth = marker(source, lead).len();
    let is_under_it =
        |run: &&Prose| run.section == lead.section && marker(source, run).len() > depth;
    let last = later.iter().take_while(is_under_it).last()?;
    Some(lead.span.end..last.span.end)
}
