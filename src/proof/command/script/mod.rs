//! Follows `npm test` and its kin through `package.json` to the test runner that they start.

mod package;

use self::package::Call;
pub use self::package::Package;
use super::invocation::folder_inside_repository;
use super::shell::{self, SimpleCommand};
use crate::proof::selection::{empty, unknown};
use crate::proof::{Invocation, Selection, Suite};
use crate::repo::{Snapshot, paths};
use crate::spec::citation::has_known_extension;
use crate::text::words::is_one_of;

/// Scripts may call each other in a circle, so only this many are followed for one command.
const MOST_SCRIPTS: usize = 200;

#[derive(Clone)]
pub enum Script {
    Tests {
        /// Each runner, with the script's arguments and then the command's.
        runs: Vec<Invocation>,
        /// Whether it also builds, lints or the like, or has a `pre` or `post` script.
        does_more: bool,
        has_arguments: bool,
    },
    /// Why the tests that it runs cannot be told.
    Unknown(String),
    /// Why it cannot start.
    Missing(String),
}

impl Invocation {
    /// Looks up the script that it starts, if it is a package manager's command.
    pub fn follow_script(&mut self, doc: &str, snapshot: &Snapshot) {
        let Some(call) = Call::read(&self.words) else {
            return;
        };
        let chooses_package = !call.packages.is_empty() || call.folder.is_some();
        if self.runner.is_some() && !chooses_package {
            return;
        }
        // A package's own documents speak of its own scripts.
        if self.folder.as_deref() == Some("") && !chooses_package {
            let mut packages = Package::around(snapshot, "");
            packages.extend(Package::around(snapshot, paths::folder(doc)));
            let has_script = |package: &&Package| package.script(call.name).is_some();
            if let Some(owner) = packages.iter().find(has_script) {
                self.folder = Some(owner.folder.clone());
                self.runs_in = Some(owner.folder.clone());
            }
        }
        self.script = Script::read(self, &call, snapshot);
    }

    /// The runner that its script starts, if that is all the script does.
    pub fn runner_of_script(&self) -> Option<&Self> {
        match self.script.as_ref()? {
            Script::Tests {
                runs, does_more, ..
            } if !does_more && runs.len() == 1 => runs.first(),
            _ => None,
        }
    }

    /// What is really started: the runner of its script, or else the command itself.
    pub fn started(&self) -> &Self {
        self.runner_of_script().unwrap_or(self)
    }
}

impl Script {
    /// `None` if the call seems to have nothing to do with tests.
    fn read(invocation: &Invocation, call: &Call, snapshot: &Snapshot) -> Option<Self> {
        let folder = invocation.folder.as_deref()?;
        let mut trail = Trail {
            snapshot,
            runs: Vec::new(),
            does_more: false,
            loses_arguments: false,
            scripts_followed: 0,
        };
        trail.follow(call, folder, &invocation.env);
        if !trail.runs.is_empty() && !trail.loses_arguments {
            return Some(Self::Tests {
                runs: trail.runs,
                does_more: trail.does_more,
                has_arguments: !call.arguments.is_empty(),
            });
        }
        let first_word = call.name.split([':', '_', '-']).next()?;
        if invocation.runner.is_none() && !is_one_of(first_word, "test e2e") {
            return None;
        }
        Some(Self::not_followed(call, trail.scripts_followed, snapshot))
    }

    fn not_followed(call: &Call, scripts_followed: usize, snapshot: &Snapshot) -> Self {
        let name = call.name;
        if scripts_followed > 0 {
            return Self::Unknown(format!(
                "the script `{name}` does not end in a test runner that is understood"
            ));
        }
        let is_nowhere = || {
            let packages = Package::all(snapshot);
            let manifests = snapshot.files.named("package.json").count();
            manifests > 0
                && packages.len() == manifests
                && packages.iter().all(|each| each.script(name).is_none())
        };
        if call.may_be_script && !call.is_optional && name.starts_with("test") && is_nowhere() {
            return Self::Missing(format!("no package.json has a script `{name}`"));
        }
        Self::Unknown(format!("it is not clear in which package `{name}` runs"))
    }

    pub fn select(&self, suite: &Suite) -> Selection {
        match self {
            Self::Unknown(reason) => Selection::Unknown(reason.clone()),
            Self::Missing(reason) => empty(reason.clone()),
            Self::Tests {
                runs,
                does_more,
                has_arguments,
            } => {
                // In a script, `test/*.js` is how the project spells its whole suite.
                let mut words = runs.iter().flat_map(Invocation::arguments);
                if !has_arguments && words.any(|word| word.contains('*')) {
                    return Selection::Everything;
                }
                let selection = merge(runs.iter().filter_map(|run| suite.select(run)).collect());
                // An earlier step may build the tests, and a word that is no file may be the value
                // of an option. So a script by itself is broken only if it names a missing file.
                if let Selection::Empty(emptiness) = &selection
                    && !has_arguments
                    && (*does_more
                        || !emptiness
                            .missing_file
                            .iter()
                            .any(|it| has_known_extension(it)))
                {
                    return unknown("its script names no test that can be seen");
                }
                selection
            }
        }
    }
}

/// What several runners select together. It is empty only if each of them selects nothing.
fn merge(mut selections: Vec<Selection>) -> Selection {
    if selections.len() == 1 {
        return selections.remove(0);
    }
    let mut all_found = Vec::new();
    let mut otherwise = None;
    for selection in selections {
        match selection {
            Selection::Tests { found, .. } => all_found.extend(found),
            Selection::Empty(_) if otherwise.is_some() => {}
            other => otherwise = Some(other),
        }
    }
    match otherwise {
        Some(selection) if all_found.is_empty() => selection,
        _ => Selection::of(all_found),
    }
}

/// What has been found on the way from a command through the scripts that it starts.
struct Trail<'a> {
    snapshot: &'a Snapshot,
    runs: Vec<Invocation>,
    does_more: bool,
    /// Whether the command's arguments reach a program that is no known runner.
    loses_arguments: bool,
    scripts_followed: usize,
}

impl Trail<'_> {
    fn follow(&mut self, call: &Call, folder: &str, env: &[(String, String)]) {
        let packages = self.packages_of(call, folder);
        self.does_more |= packages.is_empty();
        for package in packages {
            let name = call.name;
            if call.may_be_script
                && let Some(line) = package.script(name)
            {
                self.does_more |= package.script(&format!("pre{name}")).is_some()
                    || package.script(&format!("post{name}")).is_some();
                self.scripts_followed += 1;
                self.read_line(line, &call.arguments, &package.folder, env);
            } else if call.may_be_program && !name.starts_with("test") {
                self.read_line(name, &call.arguments, &package.folder, env);
            } else if call.packages.is_empty() {
                self.does_more = true;
            }
        }
    }

    fn packages_of(&self, call: &Call, folder: &str) -> Vec<Package> {
        let Some(folder) = folder_inside_repository(folder, call.folder.unwrap_or(".")) else {
            return Vec::new();
        };
        let is_missing = !folder.is_empty() && self.snapshot.files.under(&folder).is_empty();
        if is_missing || self.scripts_followed > MOST_SCRIPTS {
            return Vec::new();
        }
        if call.packages.is_empty() {
            let mut packages = Package::around(self.snapshot, &folder);
            packages.truncate(1);
            return packages;
        }
        // These choose packages by what they depend on, by what has changed, or by exclusion.
        let is_indirect = |it: &&str| it.contains("...") || it.starts_with('!') || it.contains('[');
        if call.packages.iter().any(is_indirect) {
            return Vec::new();
        }
        let mut packages = Package::all(self.snapshot);
        packages.retain(|package| {
            let mut filters = call.packages.iter();
            filters.any(|filter| package.is_chosen_by(call.manager, filter, &folder))
        });
        packages
    }

    /// The arguments are added to the end of the line, so only its last command gets them.
    fn read_line(
        &mut self,
        line: &str,
        arguments: &[String],
        folder: &str,
        env: &[(String, String)],
    ) {
        let commands = shell::split(line).unwrap_or_default();
        self.does_more |= commands.is_empty();
        let count = commands.len();
        let mut folder = folder.to_owned();
        for (index, mut simple) in commands.into_iter().enumerate() {
            if let [program, target] = &simple.words[..]
                && program == "cd"
                && let Some(inner) = folder_inside_repository(&folder, target)
            {
                folder = inner;
                continue;
            }
            let is_last = index + 1 == count;
            if !is_last && !arguments.is_empty() {
                self.does_more = true;
                continue;
            }
            simple.words.extend_from_slice(arguments);
            let runs_before = self.runs.len();
            self.read_command(simple, &folder, env);
            self.loses_arguments |= !arguments.is_empty() && self.runs.len() == runs_before;
        }
    }

    fn read_command(&mut self, mut simple: SimpleCommand, folder: &str, env: &[(String, String)]) {
        self.does_more |= simple.needs_shell || simple.is_dynamic;
        self.remove_wrapper(&mut simple.words);
        let Some(mut run) = Invocation::read(simple, Some(folder.to_owned())) else {
            return;
        };
        run.env.splice(..0, env.iter().cloned());
        match Call::read(&run.words) {
            Some(call) if run.runner.is_none() || !call.packages.is_empty() => {
                self.follow(&call, folder, &run.env);
            }
            _ if run.runner.is_some() => self.runs.push(run),
            _ => self.does_more = true,
        }
    }

    /// Removes a program that starts the rest of the line with variables set or coverage measured.
    fn remove_wrapper(&mut self, words: &mut Vec<String>) {
        let Some(program) = words.first() else {
            return;
        };
        if program == "cross-env" {
            words.remove(0);
        } else if is_one_of(program, "c8 nyc dotenv env-cmd")
            && let Some(runner) = words
                .iter()
                .position(|word| is_one_of(word, "vitest jest mocha playwright node tsx npm"))
        {
            // It may load a file, or fail on too little coverage, so the runner alone will not do.
            self.does_more = true;
            words.drain(..runner);
        }
    }
}
