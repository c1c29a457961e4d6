//! Users' Markdown in our pages: formatted, and never able to run, load or restructure anything.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::repo::paths;
use crate::report::forge::Forge;

fn events(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    )
}

/// Raw HTML becomes text, an image its description, and a link to a file a link to the forge.
pub fn to_html(markdown: &str, doc: &str, forge: &Forge) -> String {
    let mut safe = Vec::new();
    // For each link that has begun and not ended, whether it was kept.
    let mut open_links = Vec::new();
    for mut event in events(markdown) {
        match event {
            Event::Html(raw) | Event::InlineHtml(raw) => safe.push(Event::Text(raw)),
            Event::Start(Tag::Link {
                ref mut dest_url, ..
            }) => {
                let address = safe_address(dest_url, doc, forge);
                open_links.push(address.is_some());
                if let Some(address) = address {
                    *dest_url = address.into();
                    safe.push(event);
                }
            }
            Event::End(TagEnd::Link) => {
                if open_links.pop() == Some(true) {
                    safe.push(event);
                }
            }
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => {}
            Event::Start(Tag::Heading { .. } | Tag::HtmlBlock) => {
                safe.push(Event::Start(Tag::Paragraph));
            }
            Event::End(TagEnd::Heading(_) | TagEnd::HtmlBlock) => {
                safe.push(Event::End(TagEnd::Paragraph));
            }
            event => safe.push(event),
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, safe.into_iter());
    html
}

/// Where a link may point: to the web, or to a file of the repository on its forge.
fn safe_address(written: &str, doc: &str, forge: &Forge) -> Option<String> {
    if written.starts_with("https://") || written.starts_with("http://") {
        return Some(written.to_owned());
    }
    let (file, fragment) = written.split_once('#').unwrap_or((written, ""));
    if file.is_empty() || file.contains(':') || file.starts_with('/') {
        return None;
    }
    let path = paths::join(paths::folder(doc), file)?;
    forge.link(&path, first_line(fragment).unwrap_or(1))
}

/// The first line of a fragment such as `L12` or `L12-L20`.
fn first_line(fragment: &str) -> Option<u32> {
    fragment.strip_prefix('L')?.split('-').next()?.parse().ok()
}

/// The words and code spans of one line, cut to about `most` characters, and written by `plain`
/// and `code`.
fn brief(
    markdown: &str,
    most: usize,
    plain: fn(&str) -> String,
    code: fn(&str) -> String,
) -> String {
    // Put first, this keeps a first word such as `1.` or `#` from being read as structure. The
    // plain space after it lets emphasis open, as in `**(a)**`.
    const LEAD: &str = "\u{200B} ";
    let mut out = String::new();
    let mut room = most;
    for event in events(&format!("{LEAD}{markdown}")) {
        let write = if matches!(event, Event::Code(_)) {
            code
        } else {
            plain
        };
        let mut text = match event {
            Event::Code(code) => code.into_string(),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                text.replace(LEAD, "").replace(LEAD.trim_end(), "")
            }
            Event::SoftBreak | Event::HardBreak => " ".to_owned(),
            _ => continue,
        };
        let length = text.chars().count();
        if length > room {
            text = cut_at_word(&text, room);
        }
        if !text.is_empty() {
            out += &write(&text);
        }
        if length > room {
            return out + "…";
        }
        room -= length;
    }
    out
}

/// At most `most` characters, ending with a whole word if there is one.
fn cut_at_word(text: &str, most: usize) -> String {
    let mut cut: String = text.chars().take(most).collect();
    if let Some(space) = cut.rfind(' ') {
        cut.truncate(space);
    }
    cut
}

pub fn escape_xml(text: &str) -> String {
    crate::text::file_names::flatten(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
        .replace(crate::text::is_unprintable, "\u{FFFD}")
}

pub fn brief_html(markdown: &str, most: usize) -> String {
    let code = |text: &str| format!("<code>{}</code>", escape_xml(text));
    brief(markdown, most, escape_xml, code)
}

pub fn brief_markdown(markdown: &str, most: usize) -> String {
    brief(markdown, most, escape_markdown, code_span)
}

/// Plain text for a line or a table cell of Markdown. It also keeps `@name` from notifying anyone.
pub fn escape_markdown(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            '@' => out += "@&#8203;",
            '\n' | '\r' => out.push(' '),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', c]),
            c => out.push(c),
        }
    }
    out
}

/// Text as code for a line or a table cell, fenced by more backticks than it has in a row.
pub fn code_span(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let gap = if longest > 0 { " " } else { "" };
    let code = text.replace('\n', " ").replace('|', "\\|");
    format!("{fence}{gap}{code}{gap}{fence}")
}
