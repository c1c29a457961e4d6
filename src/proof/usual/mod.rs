//! The commands for tests that are linked without one, batched by runner and project.

mod compiled;
mod javascript;
mod projects;
mod sharing;

use rustc_hash::FxHashMap;

use super::shell::SimpleCommand;
use super::{Command, Invocation, Suite, command_for};
use crate::code::{Language, Test};
use crate::limits::BATCH_BYTES;
use crate::repo::paths;
use crate::spec::Snippet;

/// How one test is run.
pub enum Usual {
    /// In a command that other tests can share.
    Shared(Part),
    /// With the command that its language gives for one test.
    Alone(Vec<Invocation>),
}

/// What one test adds to a shared command.
pub struct Part {
    frame: Frame,
    /// A file, a package, a node ID or a Cargo target.
    target: Option<String>,
    filter: Option<String>,
}

/// What the tests of one command have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Frame {
    folder: String,
    /// The words before the targets.
    head: Vec<String>,
    filters: Filters,
}

/// How a runner takes several filters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Filters {
    None,
    /// They follow these words, each as a word of its own.
    After(&'static [&'static str]),
    /// The option stands before each.
    Repeated(&'static str),
    /// They are alternatives of one regular expression, which is the value of the option.
    Pattern(&'static str),
    /// As `Pattern`, and each must match a whole name.
    WholeNames(&'static str),
    /// They follow this prefix in one word, with commas between them.
    Listed(&'static str),
}

/// A command, and the places of its tests among the parts that were given.
pub struct Batch {
    pub invocation: Invocation,
    pub members: Vec<usize>,
}

impl Usual {
    /// `written` holds the commands that the documents give, which show how a project starts its
    /// runner. The error says why no command is known.
    pub fn of(
        suite: &Suite,
        path: &str,
        test: &Test,
        written: &[&Invocation],
    ) -> Result<Self, String> {
        let part = match paths::extension(path) {
            "py" => Some(projects::python(suite, path, test, written)),
            "rs" => projects::cargo(suite, path, test),
            "go" => Some(projects::go(suite, path, test)),
            "java" | "kt" => projects::jvm(suite, path, test),
            "cs" => compiled::dotnet(suite, path, test),
            "swift" => compiled::swift(suite, path, test),
            _ => javascript::part(suite, path, test),
        };
        if let Some(part) = part {
            return Ok(Self::Shared(part));
        }
        let unknown = || "no runner is known for it; give its criterion a command".to_owned();
        let snippet = Snippet {
            code: command_for(suite, path, test).ok_or_else(unknown)?,
            span: 0..0,
            is_offered: true,
        };
        let Ok(Some(command)) = Command::read(&snippet, path, &suite.snapshot, &[]) else {
            return Err(unknown());
        };
        if let [only] = &command.invocations[..]
            && let Some(part) = sharing::part(only)
        {
            return Ok(Self::Shared(part));
        }
        Ok(Self::Alone(command.invocations))
    }
}

impl Part {
    /// The command for this test alone.
    pub fn invocation(&self) -> Option<Invocation> {
        self.frame.invocation(&[self])
    }

    /// Whether the runner is given its file, and not a package or a target that is built whole.
    pub fn names_its_file(&self) -> bool {
        let target = self.target.as_deref().unwrap_or_default();
        Language::of(target.split(':').next().unwrap_or_default()).is_some()
    }

    /// An upper bound on what it adds to a command, with spaces, quotes and an option.
    fn length(&self) -> usize {
        let target = self.target.as_ref().map_or(0, |it| it.len() + 3);
        target + self.filter.as_ref().map_or(0, |it| it.len() + 12)
    }
}

impl Frame {
    fn new(folder: &str, head: &[&str], filters: Filters) -> Self {
        Self {
            folder: folder.to_owned(),
            head: head.iter().map(|word| (*word).to_owned()).collect(),
            filters,
        }
    }

    fn invocation(&self, parts: &[&Part]) -> Option<Invocation> {
        let mut words = self.head.clone();
        words.extend(distinct(parts.iter().map(|part| &part.target)));
        let filters = distinct(parts.iter().map(|part| &part.filter));
        match self.filters {
            Filters::None => {}
            Filters::After(lead) => {
                words.extend(lead.iter().map(|word| (*word).to_owned()));
                words.extend(filters);
            }
            Filters::Repeated(option) => {
                for filter in filters {
                    words.extend([option.to_owned(), filter]);
                }
            }
            Filters::Pattern(option) => {
                words.extend([option.to_owned(), format!("({})", filters.join("|"))]);
            }
            Filters::WholeNames(option) => {
                words.extend([option.to_owned(), format!("^({})$", filters.join("|"))]);
            }
            Filters::Listed(prefix) => words.push(format!("{prefix}{}", filters.join(","))),
        }
        let simple = SimpleCommand {
            words,
            is_dynamic: false,
            needs_shell: false,
        };
        Invocation::read(simple, Some(self.folder.clone()))
    }
}

fn distinct<'w>(words: impl Iterator<Item = &'w Option<String>>) -> Vec<String> {
    let mut words: Vec<String> = words.flatten().cloned().collect();
    words.sort();
    words.dedup();
    words
}

/// As few commands as run all the parts, each within [`BATCH_BYTES`].
pub fn batch(parts: &[&Part]) -> Vec<Batch> {
    struct Group {
        members: Vec<usize>,
        length: usize,
    }
    let mut groups: Vec<Group> = Vec::new();
    let mut newest: FxHashMap<&Frame, usize> = FxHashMap::default();
    for (index, part) in parts.iter().enumerate() {
        if let Some(&place) = newest.get(&part.frame)
            && groups[place].length + part.length() <= BATCH_BYTES
        {
            groups[place].members.push(index);
            groups[place].length += part.length();
            continue;
        }
        newest.insert(&part.frame, groups.len());
        groups.push(Group {
            members: vec![index],
            length: part.frame.head.join(" ").len() + part.length(),
        });
    }
    let mut batches = Vec::new();
    for Group { members, .. } in groups {
        let own: Vec<&Part> = members.iter().map(|&index| parts[index]).collect();
        if let Some(invocation) = own[0].frame.invocation(&own) {
            batches.push(Batch {
                invocation,
                members,
            });
        }
    }
    batches
}

/// Whether a folder has a file with one of these space-separated names.
fn has_any(suite: &Suite, folder: &str, names: &str) -> bool {
    let mut files = names
        .split(' ')
        .filter_map(|name| paths::join(folder, name));
    files.any(|file| suite.snapshot.files.contains(&file))
}

/// The nearest folder above `path` that has a file with one of these names.
fn nearest_with<'p>(suite: &Suite, path: &'p str, names: &str) -> Option<&'p str> {
    paths::folders(path).find(|folder| has_any(suite, folder, names))
}

/// A path as an argument of a command in `folder`, in a form that is never taken for an option.
fn argument(folder: &str, path: &str) -> String {
    let inner = path[folder.len()..].trim_start_matches('/');
    if inner.starts_with(['-', '@']) {
        return format!("./{inner}");
    }
    inner.to_owned()
}
