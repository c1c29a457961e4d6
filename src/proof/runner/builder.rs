//! The commands for tests that are linked without one, batched by runner and project.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::part_for;
use crate::code::{Language, Test};
use crate::limits::BATCH_BYTES;
use crate::proof::command::shell::SimpleCommand;
use crate::proof::{Invocation, Suite};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::for_shell;

/// What one test adds to a shared command.
pub struct Part {
    pub frame: Frame,
    /// A file, a package, a node ID or a Cargo target.
    pub target: Option<String>,
    pub filter: Option<String>,
}

/// What the tests of one command have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Frame {
    pub folder: String,
    /// The words before the targets.
    pub head: Vec<String>,
    pub filters: Filters,
    /// The default head, if `head` is the project's own instead.
    pub replaces: Option<Vec<String>>,
    /// If not, `head` is a whole command, which is run as it is.
    pub is_shared: bool,
}

/// How a runner takes several filters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Filters {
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

impl Suite {
    /// The project file that the runner of these tests cannot start without, if there is none.
    pub fn missing_project(&self, path: &str) -> Option<&'static str> {
        let (shown, names) = match Language::of(path)? {
            Language::Go => ("go.mod", "go.mod"),
            Language::Rust => ("Cargo.toml", "Cargo.toml"),
            Language::Swift => ("Package.swift", "Package.swift"),
            Language::Java | Language::Kotlin => (
                "pom.xml or build.gradle",
                "pom.xml build.gradle build.gradle.kts",
            ),
            Language::CSharp => {
                let mut files = self.snapshot.files.all().iter();
                return (!files.any(|file| file.ends_with(".csproj"))).then_some(".csproj file");
            }
            _ => return None,
        };
        nearest_with(self, path, names).is_none().then_some(shown)
    }
}

/// Whether a folder has a file with one of these space-separated names.
pub fn has_any(suite: &Suite, folder: &str, names: &str) -> bool {
    let mut files = names
        .split(' ')
        .filter_map(|name| paths::join(folder, name));
    files.any(|file| suite.snapshot.files.contains(&file))
}

/// The nearest folder above `path` that has a file with one of these names.
pub fn nearest_with<'p>(suite: &Suite, path: &'p str, names: &str) -> Option<&'p str> {
    paths::folders(path).find(|folder| has_any(suite, folder, names))
}

/// A path as an argument of a command in `folder`, in a form that is never taken for an option.
pub fn argument(folder: &str, path: &str) -> String {
    let relative = paths::relative(folder, path);
    if relative.starts_with(['-', '@']) {
        return format!("./{relative}");
    }
    relative
}

/// Escapes only what is special in every dialect of regular expressions, POSIX included.
pub fn escape_regex(text: &str) -> String {
    let special = pattern!(r"[\\.+*?()|\[\]{}^$]");
    special.replace_all(text, r"\$0").into_owned()
}

/// How one test is run.
pub enum TestCommand {
    /// In a command that other tests can share.
    Shared(Part),
    /// In a command of its own.
    Alone(Invocation),
}

/// A command, and the places of its tests among the parts that were given.
pub struct Batch {
    pub invocation: Invocation,
    pub members: Vec<usize>,
}

/// The default command for one test as a line of shell, for a person to read or paste.
pub fn command_for(suite: &Suite, path: &str, test: &Test) -> Option<String> {
    if suite.missing_project(path).is_some() {
        return None;
    }
    let part = part_for(suite, path, test, &[])?;
    let quoted = |word: &String| match word.split_once('=') {
        Some((name, value)) if name.starts_with('-') => {
            format!("{}={}", for_shell(name), for_shell(value))
        }
        _ => for_shell(word),
    };
    // One alternative needs no brackets, unless it would look like an option or a literal.
    let is_bare = part.filter.iter().all(|it| !it.starts_with(['-', '/']));
    let words: Vec<String> = part
        .frame
        .words(&[&part], is_bare)
        .iter()
        .map(quoted)
        .collect();
    Some(match part.frame.folder.as_str() {
        "" => words.join(" "),
        folder => format!("cd {} && {}", for_shell(folder), words.join(" ")),
    })
}

impl Part {
    /// A part with neither a target nor a filter.
    pub(in crate::proof) fn new(folder: &str, head: &[impl AsRef<str>]) -> Self {
        let frame = Frame {
            folder: folder.to_owned(),
            head: head.iter().map(|word| word.as_ref().to_owned()).collect(),
            filters: Filters::None,
            replaces: None,
            is_shared: true,
        };
        Self {
            frame,
            target: None,
            filter: None,
        }
    }

    pub(super) fn with_target(mut self, target: String) -> Self {
        self.target = Some(target);
        self
    }

    pub(super) fn with_filter(mut self, filters: Filters, filter: String) -> Self {
        self.frame.filters = filters;
        self.filter = Some(filter);
        self
    }

    /// Makes it a whole command, which no other test joins.
    pub(super) fn unshared(self) -> Self {
        let mut whole = Self::new(&self.frame.folder, &self.frame.words(&[&self], true));
        whole.frame.is_shared = false;
        whole
    }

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
    fn words(&self, parts: &[&Part], is_bare: bool) -> Vec<String> {
        let mut words = self.head.clone();
        words.extend(distinct(parts.iter().map(|part| &part.target)));
        let filters = distinct(parts.iter().map(|part| &part.filter));
        let mut any = filters.join("|");
        if !is_bare {
            any = format!("({any})");
        }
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
            Filters::Pattern(option) => words.extend([option.to_owned(), any]),
            Filters::WholeNames(option) => words.extend([option.to_owned(), format!("^{any}$")]),
            Filters::Listed(prefix) => words.push(format!("{prefix}{}", filters.join(","))),
        }
        words
    }

    pub(in crate::proof) fn invocation(&self, parts: &[&Part]) -> Option<Invocation> {
        let words = self.words(parts, false);
        let added = words.len() - self.head.len();
        let mut invocation = self.read(words)?;
        if let Some(default) = &self.replaces {
            invocation.is_trusted = true;
            // A program that is no runner is taken to pass its arguments on to the default one.
            if invocation.runner.is_none()
                && let Some(default) = self.read(default.clone())
            {
                let arguments = added + default.arguments().len();
                invocation.runner = default.runner;
                invocation.first_argument = invocation.words.len().saturating_sub(arguments).max(1);
            }
        }
        Some(invocation)
    }

    fn read(&self, words: Vec<String>) -> Option<Invocation> {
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
pub fn batches(parts: &[&Part]) -> Vec<Batch> {
    let sizes = parts.iter().map(|part| (Some(&part.frame), part.length()));
    let batch = |members: Vec<usize>| {
        let own: Vec<&Part> = members.iter().map(|&index| parts[index]).collect();
        let invocation = own[0].frame.invocation(&own)?;
        Some(Batch {
            invocation,
            members,
        })
    };
    let groups = pack(sizes, |frame| frame.head.join(" ").len());
    groups.into_iter().filter_map(batch).collect()
}

/// Groups the places of the items that have one key, while their lengths and that of the key stay
/// within [`BATCH_BYTES`]. An item with no key is a group by itself.
pub fn pack<Key: Hash + Eq>(
    items: impl Iterator<Item = (Option<Key>, usize)>,
    length_of: impl Fn(&Key) -> usize,
) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut newest: FxHashMap<Key, (usize, usize)> = FxHashMap::default();
    for (index, (key, length)) in items.enumerate() {
        if let Some(key) = key {
            if let Some((group, total)) = newest.get_mut(&key)
                && *total + length <= BATCH_BYTES
            {
                groups[*group].push(index);
                *total += length;
                continue;
            }
            let total = length_of(&key) + length;
            newest.insert(key, (groups.len(), total));
        }
        groups.push(vec![index]);
    }
    groups
}
