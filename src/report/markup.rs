//! Users' Markdown in our pages: formatted, and never able to run, load or restructure anything.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::forge::Forge;
use crate::repo::paths;

fn events(markdown: &str) -> Parser<'_> {
    Parser::new_ext(
        markdown,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH,
    )
}

/// Raw HTML becomes text, an image its description, and a link to a file a link to the forge.
pub fn to_html(markdown: &str, doc: &str, forge: &Forge) -> String {
    let mut open_links = Vec::new();
    let safe = events(markdown).filter_map(|event| match event {
        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
        Event::Start(Tag::Link {
            link_type,
            dest_url,
            title,
            id,
        }) => {
            let (file, fragment) = dest_url
                .split_once("#L")
                .unwrap_or((dest_url.split('#').next().unwrap_or_default(), ""));
            let line = fragment
                .split('-')
                .next()
                .and_then(|line| line.parse().ok())
                .unwrap_or(1);
            let in_repository = || {
                forge.link(
                    &paths::join(paths::folder(doc), file).filter(|_| {
                        !file.is_empty() && !file.contains(':') && !file.starts_with('/')
                    })?,
                    line,
                )
            };
            let address = if dest_url.starts_with("https://") || dest_url.starts_with("http://") {
                Some(dest_url.to_string())
            } else {
                in_repository()
            };
            open_links.push(address.is_some());
            address.map(|address| {
                Event::Start(Tag::Link {
                    link_type,
                    dest_url: address.into(),
                    title,
                    id,
                })
            })
        }
        Event::End(TagEnd::Link) => open_links.pop().unwrap_or(false).then_some(event),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Heading { .. } | Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::Heading(_) | TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        event => Some(event),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, safe);
    html
}

/// The words and code spans of one line, cut to about `most` characters; `true` marks code.
fn pieces(markdown: &str, most: usize) -> Vec<(bool, String)> {
    let (mut found, mut room) = (Vec::new(), most);
    // The lead keeps a first word such as `1.` or `#` from being read as structure.
    for event in events(&format!("\u{200B}{markdown}")) {
        let (is_code, text) = match event {
            Event::Code(code) => (true, code.into_string()),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                (false, text.replace('\u{200B}', ""))
            }
            Event::SoftBreak | Event::HardBreak => (false, " ".to_owned()),
            _ => continue,
        };
        let Some(left) = room.checked_sub(text.chars().count()) else {
            let cut: String = text.chars().take(room).collect();
            found.extend([
                (
                    is_code,
                    cut.rsplit_once(' ')
                        .map_or(cut.as_str(), |(whole_words, _)| whole_words)
                        .to_owned(),
                ),
                (false, "…".to_owned()),
            ]);
            break;
        };
        room = left;
        found.push((is_code, text));
    }
    found.retain(|(_, text)| !text.is_empty());
    found
}

pub fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
        .replace(crate::text::is_unprintable, "\u{FFFD}")
}

pub fn brief_html(markdown: &str, most: usize) -> String {
    pieces(markdown, most)
        .iter()
        .map(|(is_code, text)| {
            if *is_code {
                format!("<code>{}</code>", escape_xml(text))
            } else {
                escape_xml(text)
            }
        })
        .collect()
}

pub fn brief_markdown(markdown: &str, most: usize) -> String {
    pieces(markdown, most)
        .iter()
        .map(|(is_code, text)| {
            if *is_code {
                code_span(text)
            } else {
                escape_markdown(text)
            }
        })
        .collect()
}

/// Plain text for a line or a table cell of Markdown. It also keeps `@name` from notifying anyone.
pub fn escape_markdown(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '@' => "@&#8203;".to_owned(),
        '\n' | '\r' => " ".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}

pub fn code_span(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!(
        "{fence}{gap}{}{gap}{fence}",
        text.replace('\n', " ").replace('|', "\\|")
    )
}
