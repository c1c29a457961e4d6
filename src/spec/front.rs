//! What a document says about itself: front matter, a closing banner, and `roadmap:` comments.

use serde::Deserialize;

use super::markdown::Block;
use super::{Document, Fault, Ignore, Page};
use crate::config::Rule;
use crate::text::{Lines, line_start, pattern, span_at};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct FrontMatter {
    pub phase: Option<String>,
    pub roadmap: Option<String>,
    pub roadmap_sha256: Option<String>,
    pub status: Option<String>,
    pub title: Option<String>,
}

/// Where the Markdown begins, after any front matter.
pub fn body_start(source: &str) -> usize {
    if !source.starts_with("---") {
        return 0;
    }
    pattern!(r"\A---[ \t]*\n(?:[ \t]*(?:#.*)?\n)*[A-Za-z_][A-Za-z0-9_ -]*:(?s:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\z)")
        .find(source)
        .map_or(0, |found| found.end())
}

pub fn read(source: &str, faults: &mut Vec<Fault>) -> FrontMatter {
    let front = source[..body_start(source)].trim_end();
    let Some(yaml) = front.rsplit_once('\n').map(|(yaml, _)| yaml) else {
        return FrontMatter::default();
    };
    serde_yaml::from_str(yaml).unwrap_or_else(|error| {
        // Other tools own most front matter; it is a fault here only where it makes the document a plan.
        if let Some(key) = pattern!("(?m)^roadmap:.*").find(yaml) {
            faults.push(Fault::new(
                key.range(),
                format!("the front matter cannot be read: {error}"),
                "quote values that hold a colon",
            ));
        }
        let value = |key: &str| {
            let written = yaml
                .lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
            Some(written.trim().trim_matches(['"', '\'']).to_owned())
                .filter(|value| !value.is_empty())
        };
        FrontMatter {
            phase: value("phase"),
            roadmap: value("roadmap"),
            roadmap_sha256: None,
            status: value("status"),
            title: None,
        }
    })
}

pub fn is_closed(page: &Page) -> bool {
    let closing = pattern!(
        r"(?i-u)^(delivered|closed|superseded|absorbed|archived|abandoned|obsolete|frozen|cancell?ed|withdrawn)\b"
    );
    let closes = |status: &str| {
        closing.is_match(status)
            || pattern!(r"(?i)^(done|completed?|shipped|implemented)([^ a-z]|$| [^a-z])")
                .is_match(status)
    };
    let source = page.source();
    let is_section = |block: &&Block| matches!(block, Block::Heading(heading) if heading.level > 1 && !source[line_start(source, heading.span.start)..].starts_with('>'));
    let opening = &source[..page
        .markdown
        .blocks
        .iter()
        .find(is_section)
        .map_or(source.len(), Block::start)];
    let is_banner = |line: &str| {
        let Some(quoted) = line.strip_prefix('>').map(str::trim_start) else {
            return false;
        };
        let words = quoted.trim_start_matches(|c: char| !c.is_alphanumeric());
        match words.get(..6).filter(|word| word.eq_ignore_ascii_case("status")) {
            Some(_) => closes(words[6..].trim_start_matches(|c: char| !c.is_alphanumeric())),
            None => closing
                .find(words)
                // "Closed beta" describes something else.
                .filter(|word| {
                    pattern!(r"^($|\W\W|[^ \w]| [^a-z]| (by|in|into|on|as|at|and|with|since|roadmap|plan)\b)")
                        .is_match(&words[word.end()..])
                })
                .is_some_and(|word| quoted.starts_with(['#', '*']) || !word.as_str().contains(char::is_lowercase)),
        }
    };
    let banner = crate::text::lines_in(opening, 0..opening.len())
        .take(40)
        .any(|(at, line)| is_banner(line) && !page.is_literal(at));
    banner || page.front.status.as_deref().is_some_and(closes)
}

/// Reads `<!-- roadmap: frozen -->` and `<!-- roadmap: ignore RULE -->`.
pub fn read_directives(page: &Page, document: &mut Document) {
    for comment in &page.markdown.comments {
        let inside = page.source()[comment.clone()]
            .trim_start_matches("<!--")
            .trim_end_matches("-->")
            .trim();
        let Some(directive) = inside.strip_prefix("roadmap:") else {
            continue;
        };
        let without_reason = directive
            .split(" -- ")
            .next()
            .unwrap_or(directive)
            .split(['—', '(', ':'])
            .next()
            .unwrap_or(directive);
        let mut words = without_reason
            .split([' ', ',', '\n'])
            .filter(|word| !word.is_empty())
            .peekable();
        match words.next() {
            Some("frozen" | "freeze") => document.is_closed = true,
            Some("ignore") if words.peek().is_some() => {
                for name in words {
                    match Rule::named(name) {
                        Some(rule) => document.ignores.push(Ignore {
                            rule,
                            lines: reach(page, comment),
                        }),
                        None => {
                            let help = Rule::nearest(name)
                                .map_or("put a reason after ` -- `".to_owned(), |rule| {
                                    format!("did you mean `{rule}`?")
                                });
                            document.faults.push(Fault::new(
                                comment.clone(),
                                format!("there is no rule `{name}` to ignore"),
                                help,
                            ));
                        }
                    }
                }
            }
            _ => document.faults.push(Fault::new(
                comment.clone(),
                "this comment is not understood",
                "write `<!-- roadmap: ignore RULE -->` or `<!-- roadmap: frozen -->`",
            )),
        }
    }
}

/// A comment covers the paragraph, item or row that it stands in; on a line of its own, the next one.
fn reach(page: &Page, comment: &std::ops::Range<usize>) -> Lines {
    let (source, prose) = (page.source(), &page.markdown.prose);
    let is_alone = source[line_start(source, comment.start)..comment.start]
        .trim()
        .is_empty();
    let is_comment = |span: &std::ops::Range<usize>| {
        span_at(&page.markdown.comments, span.start)
            .is_some_and(|found| source[found.end.min(span.end)..span.end].trim().is_empty())
    };
    let rest = &prose[prose.partition_point(|run| run.span.end <= comment.start)..];
    let covered = rest
        .iter()
        .map(|run| &run.span)
        .find(|span| !is_alone || !is_comment(span))
        .unwrap_or(comment);
    Lines {
        start: page.text.line_of(covered.start.min(comment.start)),
        end: page
            .text
            .line_of(covered.end.saturating_sub(1).max(comment.start)),
    }
}
