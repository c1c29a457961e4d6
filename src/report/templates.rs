//! The built-in templates, the user's own, and the filters that both can use.

use std::path::Path;

use anyhow::{Result, anyhow};
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Value};
use serde::Serialize;

use super::forge::Forge;
use super::markup;
use crate::model::Model;

/// Users name these with the prefix `roadmap/`, so that their own files can have any name.
const BUILT_IN: [(&str, &str); 9] = [
    (
        "roadmap/report.html",
        include_str!("../../templates/report.html"),
    ),
    (
        "roadmap/parts.html",
        include_str!("../../templates/parts.html"),
    ),
    (
        "roadmap/report.css",
        include_str!("../../templates/report.css"),
    ),
    (
        "roadmap/report.js",
        include_str!("../../templates/report.js"),
    ),
    (
        "roadmap/report.md",
        include_str!("../../templates/report.md"),
    ),
    ("roadmap/parts.md", include_str!("../../templates/parts.md")),
    ("roadmap/audit.md", include_str!("../../templates/audit.md")),
    ("roadmap/diff.md", include_str!("../../templates/diff.md")),
    (
        "roadmap/badge.svg",
        include_str!("../../templates/badge.svg"),
    ),
];

fn built_in(name: &str) -> Option<String> {
    let found = BUILT_IN
        .iter()
        .find(|(full, _)| *full == name || full.strip_prefix("roadmap/") == Some(name));
    found.map(|(_, source)| source.replace("\r\n", "\n"))
}

fn read(path: &Path) -> Result<String> {
    let bytes = crate::repo::read_limited(path, crate::limits::FILE_BYTES)
        .map_err(|error| anyhow!("the template {} {error}", path.display()))?;
    Ok(crate::text::decode(&bytes)
        .ok_or_else(|| anyhow!("the template {} is not text", path.display()))?
        .into_owned())
}

fn environment(forge: Forge) -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    environment.set_syntax(
        minijinja::syntax::SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build()?,
    );
    environment.set_auto_escape_callback(|name| {
        let name = name
            .trim_end_matches(".j2")
            .trim_end_matches(".jinja")
            .to_ascii_lowercase();
        if [".html", ".htm", ".svg", ".xml"]
            .iter()
            .any(|extension| name.ends_with(extension))
        {
            AutoEscape::Html
        } else {
            AutoEscape::None
        }
    });
    // minijinja also escapes `/`, which would double the size of a page full of paths and links.
    environment.set_formatter(|out, state, value| {
        match value
            .as_str()
            .filter(|_| !value.is_safe() && matches!(state.auto_escape(), AutoEscape::Html))
        {
            Some(text) => Ok(out.write_str(&markup::escape_xml(text))?),
            None if value.is_none() => Ok(()),
            None => minijinja::escape_formatter(out, state, value),
        }
    });
    let linker = forge.clone();
    environment.add_function("link", move |path: &str, line: Option<u32>| {
        linker.link(path, line.unwrap_or(1))
    });
    environment.add_filter("markdown", move |text: &str, doc: Option<&str>| {
        Value::from_safe_string(markup::to_html(text, doc.unwrap_or_default(), &forge))
    });
    environment.add_filter("brief_html", |text: &str, most: usize| {
        Value::from_safe_string(markup::brief_html(text, most))
    });
    environment.add_filter("brief_md", markup::brief_markdown);
    environment.add_filter("escape_md", markup::escape_markdown);
    environment.add_filter("code_md", markup::code_span);
    environment.add_filter("count_of", crate::text::words::count);
    Ok(environment)
}

fn explain(error: &minijinja::Error) -> anyhow::Error {
    let causes = std::iter::successors(Some(error), |error| {
        std::error::Error::source(*error)?.downcast_ref()
    });
    let innermost = causes
        .filter(|cause| cause.name().is_some())
        .last()
        .unwrap_or(error);
    let detail = innermost
        .detail()
        .map(|detail| format!(": {detail}"))
        .unwrap_or_default();
    anyhow!(
        "{}:{}: {}{detail}\nhelp: docs/reports.md lists what a template can use",
        innermost.name().unwrap_or("template"),
        innermost.line().unwrap_or(1),
        innermost.kind()
    )
}

pub fn render_built_in(model: &Model, name: &str, context: &impl Serialize) -> Result<String> {
    let mut environment = environment(Forge::new(model))?;
    environment.set_loader(|name| Ok(built_in(name)));
    environment
        .get_template(name)
        .and_then(|template| template.render(Serde(context)))
        .map_err(|error| explain(&error))
}

/// A user's template may extend or include the built-in ones, and the files beside it.
pub fn render_file(
    model: &Model,
    path: &Path,
    shown_as: &str,
    context: &impl Serialize,
) -> Result<String> {
    let mut environment = environment(Forge::new(model))?;
    let (folder, own_name) = (
        crate::repo::paths::canonical(path)
            .ok()
            .and_then(|real| Some(real.parent()?.to_owned())),
        path.file_name().map(|name| name.to_owned()),
    );
    environment.set_loader(move |name| {
        let beside = folder.as_ref().and_then(|folder| {
            crate::repo::paths::canonical(&folder.join(name))
                .ok()
                .filter(|real| real.starts_with(folder))
        });
        Ok(beside
            .filter(|_| own_name.as_deref() != Some(name.as_ref()))
            .and_then(|path| read(&path).ok())
            .or_else(|| built_in(name)))
    });
    environment
        .render_named_str(shown_as, &read(path)?, Serde(context))
        .map_err(|error| explain(&error))
}
