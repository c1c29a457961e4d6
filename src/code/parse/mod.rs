//! Runs a language's grammar over a file. Parsing is the slowest thing that is done to source, so
//! one parse answers every question about a file, and stops early when the question allows.

mod abridge;
pub mod braces;
pub mod builder;
pub mod excerpt;
pub mod regions;
pub mod skim;

#[cfg(test)]
mod abridge_tests;
use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use tree_sitter::{InputEdit, Node, Parser, Point, Tree};

use super::language::{Descriptor, Grammar};
use super::{Language, Outline, Strength, Test, TooDeep};
use crate::limits::BRACKET_DEPTH;
use crate::text::{Text, pattern, span_at};
use abridge::{Asked, Cut, abridge, asked_at};
use builder::{Builder, Next, walk};
use regions::{Region, RegionKind, Regions};
use skim::Skim;

/// All that is read from a whole file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ParsedFile {
    pub regions: Regions,
    pub outline: Outline,
}

/// Which tests of a file are judged. That costs as much as parsing them, and their bodies are most
/// of what there is to parse.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judging {
    EveryTest,
    /// None if the file can be abridged, since a few of its tests can then be parsed alone later.
    Later,
    NoTest,
}

/// The regions and outline of a file. The outline is empty for a language with no grammar here.
pub fn whole_file(path: &str, text: &Text, judging: Judging) -> Result<ParsedFile, TooDeep> {
    let source = text.as_str();
    let Some(language) = Language::of(path) else {
        return Ok(ParsedFile {
            regions: regions(path, source, source.len()),
            outline: Outline::default(),
        });
    };
    if let Grammar::Lines(read) = language.descriptor().grammar {
        return Ok(read(text));
    }
    let asked = match judging {
        Judging::EveryTest => Asked::Verdict,
        Judging::Later | Judging::NoTest => Asked::Name,
    };
    match all_abridged(path, text, asked) {
        Some(file) => Ok(file),
        None => unabridged(language, path, text, judging),
    }
}

fn all_abridged(path: &str, text: &Text, asked: Asked) -> Option<ParsedFile> {
    let skim = skim(path, text.as_str())?;
    let of_each = vec![asked; skim.functions.len()];
    let file = abridged(path, text, skim, &of_each)?;
    (asked != Asked::Verdict || file.outline.is_judged()).then_some(file)
}

/// A file without the functions that have no bearing on `offsets`, and with the tests there judged
/// unless they are in doubt. `None` if an offset may speak of more than one function.
pub fn around(path: &str, text: &Text, skim: Skim, offsets: &[usize]) -> Option<ParsedFile> {
    let asked = asked_at(text.as_str(), &skim.functions, offsets)?;
    abridged(path, text, skim, &asked)
}

/// The source without what follows each function's name, where that can be told without a grammar.
/// The names, decorators and parameter sets of tests are all in what is left.
pub fn without_bodies(path: &str, source: &str) -> String {
    let skim = skim(path, source);
    let mut kept = String::new();
    let mut copied_up_to = 0;
    for function in skim.iter().flat_map(|skim| &skim.functions) {
        kept += &source[copied_up_to..function.name.end];
        copied_up_to = function.code.end;
    }
    kept + &source[copied_up_to..]
}

pub fn skim(path: &str, source: &str) -> Option<Skim> {
    Language::of(path)?.descriptor().skim?(source)
}

pub(super) fn unabridged(
    language: Language,
    path: &str,
    text: &Text,
    judging: Judging,
) -> Result<ParsedFile, TooDeep> {
    let source = text.as_str();
    let Some(tree) = parse(language, source) else {
        return Ok(ParsedFile::default());
    };
    let tokens = Tokens::read(language.descriptor(), &tree, source);
    if tokens.deepest_bracket > BRACKET_DEPTH {
        return Err(TooDeep);
    }
    let mut regions = tokens.regions;
    if language.descriptor().string_nodes.is_empty()
        && let Some(by_syntax) = regions_without_grammar(path, source)
    {
        regions = by_syntax;
    }
    Ok(ParsedFile {
        regions,
        outline: Builder::build(language, path, text, &tree, |_| judging != Judging::NoTest),
    })
}

/// What is `asked` of each function, as [`unabridged`] gives it, or `None` if that cannot be had
/// from less. A test whose verdict may hang on what was cut is left unjudged.
fn abridged(path: &str, text: &Text, skim: Skim, asked: &[Asked]) -> Option<ParsedFile> {
    let language = Language::of(path)?;
    let abridgement = abridge(text.as_str(), &skim.functions, asked);
    let has_cuts = !abridgement.cuts.is_empty();
    let tree = parse_with_cuts(language, text, &abridgement.cuts)?;
    if has_cuts && tree.root_node().has_error() {
        return None;
    }
    let is_among = |spans, test: &Test| span_at(spans, test.span.start).is_some();
    let is_judged = |test: &Test| is_among(&abridgement.judged_tests, test);
    let mut outline = Builder::build(language, path, text, &tree, is_judged);
    let is_partial = asked.iter().any(|&it| it != Asked::Verdict);
    for test in &mut outline.tests {
        let is_in_doubt = match test.strength {
            Strength::Sound | Strength::Replaced => false,
            _ if is_among(&abridgement.shortened_tests, test) => true,
            Strength::OnlyInLoop => false,
            // A class of the file may use the project in a method whose body was cut.
            Strength::OwnData => has_cuts,
            _ => has_cuts && is_partial,
        };
        if is_in_doubt {
            test.strength = Strength::Unjudged;
        }
    }
    let mut regions = skim.regions;
    // A comment in a test that is left out would seem to stand between tests.
    let is_left_out = |region: &Region| span_at(&abridgement.left_out, region.span.start).is_some();
    regions.0.retain(|region| !is_left_out(region));
    Some(ParsedFile { regions, outline })
}

/// Parses the text with stand-ins for its cuts, then moves each node to its place in the whole text.
fn parse_with_cuts(language: Language, text: &Text, cuts: &[Cut]) -> Option<Tree> {
    let source = text.as_str();
    let mut short = String::new();
    let mut copied_up_to = 0;
    for cut in cuts {
        short += &source[copied_up_to..cut.span.start];
        short += cut.stand_in;
        copied_up_to = cut.span.end;
    }
    short += &source[copied_up_to..];
    let mut tree = parse(language, &short)?;

    // Only the byte offsets of nodes are ever read, so rows and columns are left wrong.
    for Cut { span, stand_in } in cuts {
        tree.edit(&InputEdit {
            start_byte: span.start,
            old_end_byte: span.start + stand_in.len(),
            new_end_byte: span.end,
            start_position: Point::default(),
            old_end_position: Point::default(),
            new_end_position: Point::default(),
        });
    }
    Some(tree)
}

/// The comments and strings of a file, at least as far as the next declaration after `offset`.
pub fn regions(path: &str, source: &str, offset: usize) -> Regions {
    // The cut is only a guess. If it falls inside a string or a block, the skim or grammar says so.
    let head = &source[..next_declaration(source, offset)];
    let has_skim = Language::of(path).is_some_and(|it| it.descriptor().skim.is_some());
    let of_head = has_skim
        .then(|| skim(path, head))
        .flatten()
        .map(|it| it.regions);
    if let Some(regions) = of_head.or_else(|| regions_without_grammar(path, source)) {
        return regions;
    }
    let by_grammar = |language: Language| {
        if head.len() < source.len()
            && let Some(regions) = regions_if_valid(language, head)
        {
            return Some(regions);
        }
        Some(Tokens::read(language.descriptor(), &parse(language, source)?, source).regions)
    };
    Language::of(path).and_then(by_grammar).unwrap_or_default()
}

/// `None` if only a grammar can read the comments of such a file, or nothing does.
fn regions_without_grammar(path: &str, source: &str) -> Option<Regions> {
    if let Some(language) = Language::of(path) {
        let descriptor = language.descriptor();
        if let Grammar::Lines(read) = descriptor.grammar {
            return Some(read(&Text::new(source.to_owned())).regions);
        }
        if !descriptor.string_nodes.is_empty() {
            return Some(skim(path, source)?.regions);
        }
    }
    let syntax = regions::syntax_of(path).or_else(|| regions::syntax_for_citations(path))?;
    Some(regions::read(source, &syntax))
}

/// The regions of a piece of source, or `None` if the grammar finds an error in it.
pub fn regions_if_valid(language: Language, piece: &str) -> Option<Regions> {
    let tree = parse(language, piece)?;
    if tree.root_node().has_error() {
        return None;
    }
    Some(Tokens::read(language.descriptor(), &tree, piece).regions)
}

/// The start of the next line after `offset` that looks like a top-level declaration, or the end.
fn next_declaration(source: &str, offset: usize) -> usize {
    let after_a_blank_line = pattern!(
        r"(?x) \n\n (?: (?://|\#) .* \n )*
        (?<keyword> (?:def|async|class|fn|pub|impl|func|type|const|function|export)\  | @[a-z] )"
    );
    after_a_blank_line
        .captures_at(source, offset)
        .and_then(|found| found.name("keyword"))
        .map_or(source.len(), |keyword| keyword.start())
}

pub(super) fn parse(language: Language, source: &str) -> Option<Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let Grammar::Tree(grammar) = language.descriptor().grammar else {
        return None;
    };
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar()).ok()?;
        parser.parse(source, None)
    })
}

/// What one pass over every node of a tree finds.
struct Tokens {
    regions: Regions,
    deepest_bracket: usize,
}

impl Tokens {
    fn read(descriptor: &Descriptor, tree: &Tree, source: &str) -> Self {
        let mut regions = Vec::new();
        let mut depth: usize = 0;
        let mut deepest_bracket = 0;
        walk(tree.root_node(), |node| {
            if !node.is_named() {
                match node.kind() {
                    "(" | "[" | "{" => depth += 1,
                    ")" | "]" | "}" => depth = depth.saturating_sub(1),
                    _ => {}
                }
                deepest_bracket = deepest_bracket.max(depth);
                return Next::Inside;
            }
            let Some(kind) = region_kind(descriptor, node, source) else {
                return Next::Inside;
            };
            // Some grammars count the line break as part of a comment.
            if let Some(written) = source.get(node.byte_range()) {
                let start = node.start_byte();
                let span = start..start + written.trim_end_matches('\n').len();
                regions.push(Region { span, kind });
            }
            Next::Past
        });
        Self {
            regions: Regions(regions),
            deepest_bracket,
        }
    }
}

fn region_kind(descriptor: &Descriptor, node: Node, source: &str) -> Option<RegionKind> {
    let kind = node.kind();
    // Kotlin and Swift write a test's title as a name between backquotes.
    if kind.ends_with("identifier") && source.as_bytes().get(node.start_byte()) == Some(&b'`') {
        return Some(RegionKind::String);
    }
    if kind.ends_with("comment") {
        return Some(RegionKind::Comment);
    }
    if descriptor.string_nodes.contains(&kind) {
        return Some(RegionKind::String);
    }
    if descriptor.docstring_parents.contains(&kind)
        && node.child_count() == 1
        && node
            .child(0)
            .is_some_and(|only| descriptor.string_nodes.contains(&only.kind()))
    {
        return Some(RegionKind::Docstring);
    }
    None
}
