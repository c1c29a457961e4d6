//! Comments that divide a file into sections, such as `// --- uploads ---`.

use std::ops::Range;

use regex::Regex;

use crate::text::{indent_of, line_start, lines_in, pattern};

pub struct Banner {
    pub indent: usize,
    /// The character that its rule is drawn with.
    pub stroke: char,
    /// Where its last ruled line ends. A comment on the first test may follow at once.
    pub end: usize,
}

/// A comment line that opens with a rule, or that an editor lists as a section.
fn ruled_line() -> &'static Regex {
    pattern!(
        r"(?mx) ^ [\ \t]* (?:
            (?: \#+ | //[/!]? | /?\*+ ) [\ \t]*
            (?<rule> [-=~_*\#+]{3} | [─━═—]{2} | (?:--|==)\ .*\ (?:--|==) | MARK: | \#region\ )
          | ///// )"
    )
}

/// The banner that a comment is, if its first or last line with anything on it is ruled.
pub fn read(source: &str, comment: &Range<usize>) -> Option<Banner> {
    let from = line_start(source, comment.start);
    let is_bare = |line: &str| matches!(line.trim(), "" | "#" | "//" | "/*" | "/**" | "*" | "*/");
    let mut lines = lines_in(source, from..comment.end).filter(|(_, line)| !is_bare(line));
    let first = lines.next()?;
    let ruled = match ruled_line().captures(first.1) {
        Some(ruled) => ruled,
        None => ruled_line().captures(lines.last()?.1)?,
    };
    let (start, last_ruled) = lines_in(source, from..comment.end)
        .filter(|(_, line)| ruled_line().is_match(line))
        .last()?;
    let stroke = ruled.name("rule").and_then(|it| it.as_str().chars().next());
    Some(Banner {
        indent: indent_of(&source[from..]),
        stroke: stroke.unwrap_or('/'),
        end: start + last_ruled.len(),
    })
}
