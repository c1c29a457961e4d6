//! Backlog.md: one task to a file under `backlog/tasks/` or `backlog/completed/`. A task is a
//! phase, and the boxes under its "Acceptance Criteria" are its criteria.

mod project;

use std::ops::Range;

use serde_yaml::Value;

use super::{Dialect, Part, PhaseMention};
use crate::repo::paths;
use crate::spec::markdown::Item;
use crate::spec::marks::after_ornaments;
use crate::spec::outline::listed;
use crate::spec::{Criterion, Dependency, Document, Fault, Form, Named, Page, Phase, Target};
use crate::text::{line_end, pattern, span_at};

pub const DIALECT: Dialect = Dialect {
    phase_noun: "task",
    owns_folder: Some(|_| false),
    phase_mention: |_| PhaseMention::Links,
    is_side_file: |path| pattern!(r"(^|/)\.?backlog[/.]config\.ya?ml$").is_match(path),
    resolve_project: Some(project::resolve),
    live_root: Some(live_root),
    ..Dialect::new("backlog", "Backlog.md task", read)
};

/// Where a task's file stands.
struct Place<'a> {
    /// The project's folder, which is `backlog` unless it has been given another name.
    root: &'a str,
    shelf: Shelf,
}

#[derive(Clone, Copy, PartialEq)]
enum Shelf {
    Tasks,
    Completed,
    /// A draft or an archived task, which does not count.
    Aside,
}

impl<'a> Place<'a> {
    fn of(path: &'a str) -> Option<Self> {
        let layout = pattern!(r"^(.+?)/(tasks|completed|drafts|archive/tasks|archive/drafts)$");
        let folder = paths::folder(path);
        let parts = layout.captures(folder)?;
        let root = parts.get(1)?.as_str();
        let has_usual_root = matches!(paths::name(root), "backlog" | ".backlog");
        let has_usual_name = pattern!(r"^/[A-Za-z]+-[0-9.]+ - ").is_match(&path[folder.len()..]);
        if !has_usual_root && !has_usual_name {
            return None;
        }
        let shelf = match &parts[2] {
            "tasks" => Shelf::Tasks,
            "completed" => Shelf::Completed,
            _ => Shelf::Aside,
        };
        Some(Self { root, shelf })
    }
}

fn live_root(path: &str) -> Option<&str> {
    let place = Place::of(path)?;
    // A form to copy may be kept among the tasks, and has no number.
    let is_numbered = path[paths::folder(path).len()..].contains(char::is_numeric);
    if place.shelf == Shelf::Aside || !is_numbered {
        return None;
    }
    Some(place.root)
}

fn read(page: &Page, document: &mut Document) -> Option<Part> {
    let place = Place::of(page.path)?;
    let front = &page.source()[..page.markdown.body_start];
    let id = field(front, "id")?;
    let alias = id.values.first()?.name.clone();
    document.criteria = criteria(page);
    if let Some(title) = field_text(front, "title") {
        document.title = title;
    }
    if place.shelf == Shelf::Aside {
        document.is_closed = true;
        return Some(Part::Spec);
    }
    for criterion in &mut document.criteria {
        criterion.phase = Some(0);
    }
    document.phases.push(Phase {
        alias,
        title: document.title.clone(),
        heading: id.span,
        dependencies: dependencies(front),
        milestone: field_text(front, "milestone"),
        waits_for_unknown: true,
        ..Phase::default()
    });
    // The general reader of front matter may have reported it already.
    if document.faults.is_empty() {
        document.faults.extend(invalid_yaml(front));
    }
    Some(Part::Spec)
}

fn criteria(page: &Page) -> Vec<Criterion> {
    let mut criteria = listed::criteria(page);
    // A task's plan and notes may go over its criteria again, or quote those of another.
    let lists = lists_of_criteria(page);
    if !lists.is_empty() {
        criteria.retain(|each| each.id.is_some() || span_at(&lists, each.span.start).is_some());
        listed::add_boxes(page, &lists, &mut criteria);
    }
    for item in page.items() {
        if let Ok(at) = criteria.binary_search_by_key(&item.span.start, |each| each.span.start)
            && let Some(unnumbered) = without_number(page, item, &criteria[at])
        {
            criteria[at] = unnumbered;
        }
    }
    criteria
}

/// What stands between the tool's two comments, or else under the first heading for criteria.
fn lists_of_criteria(page: &Page) -> Vec<Range<usize>> {
    let mut lists = Vec::new();
    let mut begin = None;
    for comment in &page.markdown.comments {
        match page.source()[comment.clone()].trim() {
            "<!-- AC:BEGIN -->" => begin = Some(comment.start),
            "<!-- AC:END -->" => lists.extend(begin.take().map(|begin| begin..comment.end)),
            _ => {}
        }
    }
    if lists.is_empty() {
        let heading = pattern!(r"(?i)^[*_]*acceptance criteria( \(.*\))?[*_:]*$");
        let mut sections = page.sections();
        let first = sections
            .find(|it| it.heading.level == 2 && heading.is_match(after_ornaments(it.title)));
        lists.extend(first.map(|section| section.span()));
    }
    lists
}

/// Reads `- [x] #1 Words` from its words on, since the tool renumbers the items as they change.
fn without_number(page: &Page, item: &Item, numbered: &Criterion) -> Option<Criterion> {
    let number = pattern!("^#[0-9]+ +").find(page.words(item))?;
    let item = Item {
        span: numbered.span.clone(),
        words_start: (item.words_start + number.end()).min(numbered.span.end),
        ..*item
    };
    Some(page.item_criterion(&item, page.id_of(&item), Form::Checkbox))
}

fn dependencies(front: &str) -> Vec<Dependency> {
    let Some(field) = field(front, "dependencies") else {
        return Vec::new();
    };
    let mut dependencies = Vec::new();
    for value in field.values {
        // A list that is not valid, or that has no brackets, arrives as one value.
        for name in value.name.split(',') {
            let name = name.trim_matches(|c: char| c.is_whitespace() || "[]'\"".contains(c));
            if !name.is_empty() {
                let target = Target::Alias(name.to_owned());
                dependencies.push(Dependency::new(target, value.span.clone()));
            }
        }
    }
    dependencies
}

fn invalid_yaml(front: &str) -> Option<Fault> {
    let (yaml, _closing_line) = front.trim_end().rsplit_once('\n')?;
    let error = serde_yaml::from_str::<serde_yaml::Value>(yaml).err()?;
    let at = error.location().map_or(0, |location| location.index());
    let at = yaml.floor_char_boundary(at);
    Some(Fault::new(
        at..line_end(yaml, at),
        format!("the front matter is not valid YAML: {error}"),
        "quote values that hold a colon or begin with `@`; the task is read all the same",
    ))
}

/// A key of a task's front matter. Each is parsed on its own, so that a bad one spoils no other.
struct Field {
    /// The key and its value.
    span: Range<usize>,
    /// The value, or each item of a list.
    values: Vec<Named>,
}

/// `front` is the start of a document, or a whole file of settings.
fn field(front: &str, key: &str) -> Option<Field> {
    let entry = pattern!(r"(?m)^(\w+):.*(?:\n+(?:[ \t\]]|- ).*)*");
    let mut entries = entry.captures_iter(front);
    let whole = entries.find(|entry| &entry[1] == key)?.get_match();
    let written = &whole.as_str()[key.len() + 1..];
    let names = match serde_yaml::from_str::<Value>(written) {
        Ok(Value::Null) => Vec::new(),
        Ok(Value::Sequence(list)) => list.iter().filter_map(as_text).collect(),
        Ok(Value::String(text)) => vec![text],
        // As YAML, `4.10` is a number and `Desk: renew` is a map.
        _ => vec![written.trim().to_owned()],
    };
    let mut values = Vec::new();
    let mut from = whole.start() + key.len();
    for name in names {
        let mut span = whole.range();
        if let Some(at) = front[from..whole.end()].find(&name) {
            span = from + at..from + at + name.len();
            from = span.end;
        }
        if !name.is_empty() {
            values.push(Named { name, span });
        }
    }
    Some(Field {
        span: whole.range(),
        values,
    })
}

/// The value of a key that has just one.
fn field_text(front: &str, key: &str) -> Option<String> {
    let first = field(front, key)?.values.into_iter().next()?;
    Some(first.name)
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        other => Some(serde_yaml::to_string(other).ok()?.trim().to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::{field, field_text};

    #[test]
    fn a_bad_value_spoils_no_other() {
        let front = "---\ntitle: Desk: renew\nassignee: @ada\nstatus: 'To Do' # soon\n\
            dependencies:\n- task-1\n- 2\nmilestone: >-\n  Long\n  name\n---\n";
        assert_eq!(field_text(front, "title").as_deref(), Some("Desk: renew"));
        assert_eq!(field_text(front, "status").as_deref(), Some("To Do"));
        assert_eq!(field_text(front, "milestone").as_deref(), Some("Long name"));
        let listed = field(front, "dependencies").expect("it is there").values;
        let written: Vec<_> = listed.into_iter().map(|it| &front[it.span]).collect();
        assert_eq!(written, ["task-1", "2"]);
    }
}
