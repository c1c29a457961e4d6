//! The built-in templates, the user's own, and the filters that both can use.

use std::error::Error;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Value};
use serde::Serialize;

use super::markup;
use crate::limits::FILE_BYTES;
use crate::model::Model;
use crate::repo::{paths, read_limited};
use crate::report::forge::Forge;
use crate::spec::own_report;
use crate::text::decode;
use crate::text::words::{count, is_one_of, with_commas};

/// Users name these with the prefix `roadmap/`, so that their own files can have any name.
const BUILT_IN: [(&str, &str); 10] = [
    (
        "report.html",
        include_str!("../../../templates/report.html"),
    ),
    ("parts.html", include_str!("../../../templates/parts.html")),
    ("report.css", include_str!("../../../templates/report.css")),
    ("report.js", include_str!("../../../templates/report.js")),
    ("report.md", include_str!("../../../templates/report.md")),
    ("parts.md", include_str!("../../../templates/parts.md")),
    ("since.md", include_str!("../../../templates/since.md")),
    ("audit.md", include_str!("../../../templates/audit.md")),
    ("diff.md", include_str!("../../../templates/diff.md")),
    ("badge.svg", include_str!("../../../templates/badge.svg")),
];

pub fn render_built_in(model: &Model, name: &str, context: &impl Serialize) -> Result<String> {
    let mut environment = environment(Forge::new(model))?;
    environment.set_loader(|name| Ok(built_in(name)));
    let template = environment.get_template(name).map_err(explain)?;
    let content = template.render(Serde(context)).map_err(explain)?;
    // A saved copy must not be read as one of the project's documents.
    if paths::extension(name) == "md" {
        return Ok(own_report::with_marker(content));
    }
    Ok(content)
}

/// A user's template may extend or include the built-in ones, and the files beside it.
pub fn render_file(
    model: &Model,
    path: &Path,
    shown_as: &str,
    context: &impl Serialize,
) -> Result<String> {
    let source = read(path)?;
    let mut environment = environment(Forge::new(model))?;
    let template = path.to_owned();
    environment.set_loader(move |name| Ok(read_beside(&template, name).or_else(|| built_in(name))));
    environment
        .render_named_str(shown_as, &source, Serde(context))
        .map_err(explain)
}

fn built_in(name: &str) -> Option<String> {
    let name = name.strip_prefix("roadmap/").unwrap_or(name);
    let (_, source) = BUILT_IN.iter().find(|(known, _)| *known == name)?;
    Some(source.replace("\r\n", "\n"))
}

/// Reads a file in a template's folder or below it, and nothing outside.
fn read_beside(template: &Path, name: &str) -> Option<String> {
    // A user's `report.html` that extends "report.html" means the built-in one, and not itself.
    if template.file_name() == Some(name.as_ref()) {
        return None;
    }
    let template = paths::canonical(template).ok()?;
    let folder = template.parent()?;
    let path = paths::canonical(&folder.join(name)).ok()?;
    if !path.starts_with(folder) {
        return None;
    }
    read(&path).ok()
}

fn read(path: &Path) -> Result<String> {
    let bytes = read_limited(path, FILE_BYTES)
        .map_err(|error| anyhow!("the template {} {error}", path.display()))?;
    let Some(text) = decode(&bytes) else {
        bail!("the template {} is not text", path.display());
    };
    Ok(text.into_owned())
}

fn environment(forge: Forge) -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build()?;
    environment.set_syntax(syntax);
    environment.set_auto_escape_callback(escaping_for);
    // minijinja also escapes `/`, which would double the size of a page full of paths and links.
    environment.set_formatter(|out, state, value| {
        let needs_escaping = !value.is_safe() && matches!(state.auto_escape(), AutoEscape::Html);
        match value.as_str() {
            Some(text) if needs_escaping => Ok(out.write_str(&markup::escape_xml(text))?),
            None if value.is_none() => Ok(()),
            _ => minijinja::escape_formatter(out, state, value),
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
    environment.add_filter("count_of", count);
    environment.add_filter("with_commas", with_commas);
    Ok(environment)
}

/// Whether a template's name, less any `.j2` or `.jinja`, has one of these extensions.
pub fn is_named_as(template_name: &str, extensions: &str) -> bool {
    let name = template_name.to_ascii_lowercase();
    let name = name.trim_end_matches(".j2").trim_end_matches(".jinja");
    name.rsplit_once('.')
        .is_some_and(|(_, it)| is_one_of(it, extensions))
}

fn escaping_for(template_name: &str) -> AutoEscape {
    if is_named_as(template_name, "html htm svg xml") {
        AutoEscape::Html
    } else {
        AutoEscape::None
    }
}

/// Reports the innermost cause that names a template, since that is where the mistake is.
fn explain(error: minijinja::Error) -> anyhow::Error {
    let mut innermost = &error;
    let mut cause = &error;
    while let Some(next) = cause
        .source()
        .and_then(|it| it.downcast_ref::<minijinja::Error>())
    {
        cause = next;
        if cause.name().is_some() {
            innermost = cause;
        }
    }
    let name = innermost.name().unwrap_or("template");
    let mut message = format!(
        "{name}:{}: {}",
        innermost.line().unwrap_or(1),
        innermost.kind()
    );
    if let Some(detail) = innermost.detail() {
        message += &format!(": {detail}");
    }
    anyhow!("{message}\nhelp: docs/json.md lists what a template can use")
}
