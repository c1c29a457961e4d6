//! Whether an invocation may be executed. Only what is known to be harmless is permitted, and all
//! else needs an entry in `allow:`.
//!
//! This judges what a document wrote. The project's tests and configuration files are trusted.

mod place;
pub mod words;

use std::fmt;

use self::place::Place;
use self::words::Reader;
use super::invocation::{quote, take_environment};
use super::script::Script;
use crate::proof::Invocation;
use crate::proof::runner::options::Options;
use crate::repo::Snapshot;

/// Why an invocation must not be executed.
pub enum Refusal {
    NeedsShell,
    LeavesRepository,
    NoRunner,
    OwnProgram,
    ScriptDoesMore,
    OptsIn,
    Word(Objection),
}

/// A word of a command, and what is wrong with it.
pub struct Objection {
    word: String,
    fault: Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    Unknown,
    NoValue,
    Outside,
    Overwrites,
    NoReport,
    Installs,
}

impl Fault {
    fn of(self, word: &str) -> Objection {
        Objection {
            word: word.to_owned(),
            fault: self,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeedsShell => write!(f, "it needs a shell"),
            Self::LeavesRepository => write!(f, "it leaves the repository"),
            Self::NoRunner => write!(f, "it is no test runner"),
            Self::OwnProgram => write!(f, "it starts a program of its own"),
            Self::ScriptDoesMore => write!(f, "its script does more than start one test runner"),
            Self::OptsIn => write!(
                f,
                "it asks for tests that the project leaves out by default"
            ),
            Self::Word(Objection { word, fault }) => {
                let fault = match fault {
                    Fault::Unknown => "is not known to be harmless",
                    Fault::NoValue => "lacks its value",
                    Fault::Outside => "leads out of the repository",
                    Fault::Overwrites => "could overwrite the repository's own files",
                    Fault::NoReport => "writes a file that is not named like a report",
                    Fault::Installs => "may install a package",
                };
                write!(f, "`{word}` {fault}")
            }
        }
    }
}

impl Invocation {
    /// Why it must not be executed, or `None` if it may be.
    pub fn refusal(&self, snapshot: &Snapshot, allowed: &[String]) -> Option<Refusal> {
        let refusal = self.find_refusal(snapshot, allowed)?;
        tracing::debug!("`{}` is refused: {refusal}", self.key());
        Some(refusal)
    }

    fn find_refusal(&self, snapshot: &Snapshot, allowed: &[String]) -> Option<Refusal> {
        if self.depends_on_a_shell() {
            return Some(Refusal::NeedsShell);
        }
        let (Some(_), Some(runs_in)) = (&self.folder, &self.runs_in) else {
            return Some(Refusal::LeavesRepository);
        };
        let Some(place) = Place::new(snapshot, runs_in) else {
            return Some(Refusal::LeavesRepository);
        };
        if self.is_trusted || self.is_allowed_with_its_variables(&place, allowed) {
            return None;
        }
        // The package manager is not started then, so only the runner's words count.
        if let Some(run) = self.runner_of_script() {
            return run.find_refusal(snapshot, &[]);
        }
        let Some(runner) = self.runner else {
            return Some(match self.script {
                Some(Script::Tests { .. }) => Refusal::ScriptDoesMore,
                _ => Refusal::NoRunner,
            });
        };
        if self.starts_a_test_program() {
            return Some(Refusal::OwnProgram);
        }
        let objection = self.check_words(&place, runner.options).err()?;
        Some(Refusal::Word(objection))
    }

    /// The form in which it is executed. A script that only `allow:` permits runs as it is written.
    pub fn to_execute(&self, snapshot: &Snapshot) -> Self {
        let mut invocation = self.clone();
        if let Some(run) = self.runner_of_script()
            && run.find_refusal(snapshot, &[]).is_some()
        {
            invocation.script = None;
        }
        invocation
    }

    fn check_words(&self, place: &Place, options: &Options) -> Result<(), Objection> {
        let mut reader = Reader::new(place);
        for (name, value) in &self.env {
            reader.variable(name, value)?;
        }
        words::check_launchers(self, place, &mut reader)?;
        reader.words(options, self.arguments())?;
        reader.finish()
    }

    /// Whether `allow:` lists its program and arguments, whatever variables it sets.
    pub(in crate::proof) fn is_listed(&self, allowed: &[String]) -> bool {
        let mut entries = allowed.iter().filter_map(|text| Entry::read(text));
        entries.any(|entry| entry.admits(&self.words))
    }

    /// A variable can change what any program does, so the entry must name it or it be harmless.
    fn is_allowed_with_its_variables(&self, place: &Place, allowed: &[String]) -> bool {
        let needed = self.variables_to_allow(place);
        let mut entries = allowed.iter().filter_map(|text| Entry::read(text));
        entries.any(|entry| {
            entry.admits(&self.words) && needed.iter().all(|each| entry.env.contains(each))
        })
    }

    /// The entry of `allow:` that admits it. `None` if no entry would.
    pub fn allow_entry(&self, snapshot: &Snapshot) -> Option<String> {
        let place = Place::new(snapshot, self.runs_in.as_deref()?)?;
        let mut parts = Vec::new();
        for (name, value) in self.variables_to_allow(&place) {
            parts.push(format!("{name}={}", quote_for_entry(value)));
        }
        parts.extend(self.words.iter().map(|word| quote_for_entry(word)));
        let entry = parts.join(" ");
        let refusal = self.refusal(snapshot, std::slice::from_ref(&entry));
        refusal.is_none().then_some(entry)
    }

    fn variables_to_allow(&self, place: &Place) -> Vec<&(String, String)> {
        let mut variables = Vec::new();
        for variable in &self.env {
            let mut reader = Reader::new(place);
            if reader.variable(&variable.0, &variable.1).is_err() || reader.finish().is_err() {
                variables.push(variable);
            }
        }
        variables
    }
}

struct Entry {
    env: Vec<(String, String)>,
    words: Vec<String>,
}

impl Entry {
    fn read(text: &str) -> Option<Self> {
        let mut words = shlex::split(text)?;
        let env = take_environment(&mut words);
        Some(Self { env, words })
    }

    /// Word for word, except that a final `*` admits further arguments.
    fn admits(&self, words: &[String]) -> bool {
        match self.words.split_last() {
            Some((last, head)) if last == "*" && !head.is_empty() => words.starts_with(head),
            _ => self.words == words,
        }
    }
}

/// An entry is split into words again, which a command's key need not survive.
fn quote_for_entry(word: &str) -> String {
    if word.is_empty() || word.starts_with('#') || word.contains('\\') {
        return shlex::try_quote(word).unwrap_or_default().into_owned();
    }
    quote(word)
}
