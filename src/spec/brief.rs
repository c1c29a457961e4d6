//! What a phase says that it is for, and which files it names as its own.

use super::labels::bare_name;
use super::{Document, list_box};
use crate::text::words::collapse;
use crate::text::{line_end, line_start, pattern};

#[derive(Default)]
pub struct Brief {
    pub objective: Option<String>,
    /// Each entry as it is written, with any remark.
    pub key_files: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Objective,
    KeyFiles,
    Other,
}

/// The brief of the phase whose heading starts at `heading`.
pub fn brief(document: &Document, heading: usize) -> Brief {
    let source = document.text.as_str();
    let start = line_end(source, heading);
    let mut end = source.len();
    for phase in &document.phases {
        if phase.heading.start > start {
            end = end.min(line_start(source, phase.heading.start));
        }
    }
    let level = heading_level(&source[line_start(source, heading)..start]);
    read(&source[start..end], level)
}

fn read(section: &str, level: usize) -> Brief {
    let mut objective = String::new();
    let mut key_files = Vec::new();
    let mut part = Part::Other;
    let mut is_in_fence = false;
    for line in section.lines().map(str::trim) {
        if line.starts_with("```") || line.starts_with("~~~") {
            is_in_fence = !is_in_fence;
            continue;
        }
        if is_in_fence || line.starts_with("<!--") {
            continue;
        }
        if (1..=level).contains(&heading_level(line)) {
            break;
        }
        let mut words = line;
        if let Some((name, rest)) = label(line) {
            part = part_named(name);
            words = rest;
            if part == Part::Objective && !objective.is_empty() {
                part = Part::Other;
            }
        }
        if list_box(words).is_some() || words.starts_with("---") {
            part = Part::Other;
        }
        match part {
            Part::Objective if words.is_empty() && !objective.is_empty() => part = Part::Other,
            Part::Objective if !words.is_empty() => objective += &format!("{words} "),
            Part::KeyFiles if words.starts_with(['-', '*', '+', '`']) => {
                let entry = words.trim_start_matches(['-', '*', '+', ' ']);
                key_files.push(entry.replace('`', ""));
            }
            Part::KeyFiles if words != line && !words.is_empty() => {
                key_files.push(words.replace('`', ""));
            }
            _ => {}
        }
    }
    Brief {
        objective: (!objective.is_empty()).then(|| collapse(&objective)),
        key_files,
    }
}

/// 0 for a line that is no heading.
fn heading_level(line: &str) -> usize {
    let words = line.trim_start_matches('#');
    if words.starts_with([' ', '\t']) {
        line.len() - words.len()
    } else {
        0
    }
}

/// The name of the heading or label that a line begins with, and what follows it.
fn label(line: &str) -> Option<(&str, &str)> {
    if heading_level(line) > 0 {
        return Some((line, ""));
    }
    let label = pattern!(r"^(\*\*[^*]+\*\*:?|[A-Z][A-Za-z ]{2,20}:( |$))").find(line)?;
    Some((label.as_str(), line[label.end()..].trim_start()))
}

fn part_named(name: &str) -> Part {
    match bare_name(name).as_str() {
        "objective" | "objectives" | "goal" | "goals" | "purpose" | "description" | "story"
        | "user story" => Part::Objective,
        "key files" | "files" | "relevant files" | "files to modify" | "files to change" => {
            Part::KeyFiles
        }
        _ => Part::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn a_label_may_be_bold_plain_or_a_heading() {
        for section in [
            "**Objective**\n\nSync\nfiles.\n\nMore.\n\n**Key files**\n- `a.py`\n\n**Notes**\n- b",
            "Goal: Sync files.\n- [ ] a box\n**Files:** `a.py`",
            "### Goal\nSync files.\n### Key Files\n* a.py\n## Later\n**Files**\n- b.py",
        ] {
            let brief = read(section, 2);
            assert_eq!(brief.objective.as_deref(), Some("Sync files."), "{section}");
            assert_eq!(brief.key_files, ["a.py"], "{section}");
        }
    }
}
