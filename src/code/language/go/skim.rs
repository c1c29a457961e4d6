//! Go's comments, strings and functions, found without its grammar.

use crate::code::comments::closing_quote;
use crate::code::regions::{Region, RegionKind, Regions};
use crate::code::skim::{Function, Opened, Skim, statements};
use crate::text::line_end;
use crate::text::words::is_word_char;

pub fn skim(source: &str) -> Option<Skim> {
    let (all, regions) = statements(source, b"/\"'`", open)?;
    let mut functions = Vec::new();
    for (index, statement) in all.iter().enumerate() {
        let Some(mut rest) = source[statement.code.clone()].strip_prefix("func ") else {
            continue;
        };
        if rest.starts_with('(') {
            let (_receiver, after) = rest.split_once(')')?;
            rest = after.trim_start();
        }
        let start = statement.code.end - rest.len();
        let end = statement.code.end - rest.trim_start_matches(is_word_char).len();
        functions.push(Function::new(source, start..end, &all, index..index + 1));
    }
    Some(Skim {
        regions: Regions(regions),
        functions,
    })
}

fn open(source: &str, at: usize) -> Opened {
    let rest = &source[at..];
    let end_of = |close: &str, from: usize| Some(from + source[from..].find(close)? + close.len());
    let (kind, end) = match rest.as_bytes() {
        [b'/', b'/', ..] => (RegionKind::Comment, Some(line_end(source, at))),
        [b'/', b'*', ..] => (RegionKind::Comment, end_of("*/", at + 2)),
        [b'/', ..] => return Opened::Nothing,
        [b'`', ..] => (RegionKind::String, end_of("`", at + 1)),
        _ => (
            RegionKind::String,
            closing_quote(source, at + 1, &rest[..1]),
        ),
    };
    match end {
        Some(end) => Opened::Region(Region {
            span: at..end,
            kind,
        }),
        None => Opened::Unsure,
    }
}
