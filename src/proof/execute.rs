//! Runs one invocation, never through a shell, and ends its whole process group when time is up.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, bail};

use super::junit::{Case, Outcome};
use super::runner::Finished;
use super::{COMMAND, Invocation};
use crate::repo::paths;

/// How long a runner has to stop of its own accord.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(3);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    /// A test failed, or an allowed command exited with an error.
    Failed,
    /// It stopped on a build, import or collection error.
    Broken,
    RanNoTest,
    TimedOut,
    NotStarted(String),
}

pub struct Execution {
    pub key: String,
    pub ending: Ending,
    pub cases: Vec<Case>,
    /// The last lines of what it printed.
    pub tail: String,
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Passed => write!(f, "passed"),
            Self::Failed => write!(f, "failed"),
            Self::Broken => write!(f, "stopped on a build, import or collection error"),
            Self::RanNoTest => write!(f, "executed no test"),
            Self::TimedOut => write!(f, "ran past the time limit"),
            Self::NotStarted(why) => write!(f, "could not be started: {why}"),
        }
    }
}

impl Execution {
    /// The command's own result, then those of its tests.
    pub fn junit_cases(&self) -> impl Iterator<Item = Case> {
        let outcome = if self.ending == Ending::Passed {
            Outcome::Passed
        } else {
            Outcome::Failed
        };
        let own = Case {
            message: format!("It {}.\n{}", self.ending, self.tail),
            ..Case::new(COMMAND.to_owned(), self.key.clone(), outcome)
        };
        // The suites around a case are not written, so Node's titles take them in.
        let flatten = |case: &Case| {
            if case.owner == "test" {
                Case {
                    name: [&case.suites[..], std::slice::from_ref(&case.name)]
                        .concat()
                        .join(" > "),
                    ..case.clone()
                }
            } else {
                case.clone()
            }
        };
        std::iter::once(own).chain(self.cases.iter().map(flatten))
    }
}

/// From now on Ctrl-C ends the running command and unwinds, so that scratch folders are removed.
pub fn catch_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        INTERRUPTED.store(true, Ordering::SeqCst)
    })?)
}

/// Fails only if the user interrupts, or there is no room for temporary files.
pub fn execute(
    invocation: &Invocation,
    root: &Path,
    env: &[(&str, OsString)],
    limit: Duration,
) -> Result<Execution> {
    let scratch = tempfile::tempdir()?;
    let (report, log) = (scratch.path().join("report"), scratch.path().join("output"));
    let folder = root.join(invocation.folder.as_deref().unwrap_or_default());
    let mut execution = Execution {
        key: invocation.key(),
        ending: Ending::Passed,
        cases: Vec::new(),
        tail: String::new(),
    };
    if !paths::canonical(&folder)
        .is_ok_and(|real| paths::canonical(root).is_ok_and(|root| real.starts_with(root)))
    {
        return Ok(Execution {
            ending: Ending::NotStarted("its folder is not in the repository".to_owned()),
            ..execution
        });
    }
    let mut arguments: Vec<String> = invocation
        .arguments()
        .iter()
        .flat_map(|word| expand(word, &folder))
        .collect();
    invocation
        .runner
        .into_iter()
        .for_each(|runner| (runner.ask_for_report)(&mut arguments, &report));
    let words = [&invocation.words[..invocation.first_argument], &arguments].concat();
    let output = std::fs::File::create(&log)?;
    let mut command = std::process::Command::new(if words[0].contains('/') {
        folder.join(&words[0])
    } else {
        words[0].clone().into()
    });
    command
        .args(&words[1..])
        .current_dir(&folder)
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output);
    // With no terminal to ask on, npx would otherwise download whatever is not installed.
    command
        .env("NO_COLOR", "1")
        .env("CARGO_TERM_COLOR", "never")
        .env("npm_config_yes", "false");
    command
        .envs(invocation.env.iter().cloned())
        .envs(env.iter().cloned());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let started = SystemTime::now() - Duration::from_millis(20);
    let succeeded = match command.spawn() {
        Ok(child) => wait(child, limit)?,
        Err(error) => {
            return Ok(Execution {
                ending: Ending::NotStarted(format!("`{}`: {error}", words[0])),
                ..execution
            });
        }
    };
    let output = String::from_utf8_lossy(&std::fs::read(&log)?).into_owned();
    let lines: Vec<&str> = output.trim_end().lines().collect();
    execution.tail = lines[lines.len().saturating_sub(25)..].join("\n");
    execution.cases = invocation
        .runner
        .map(|runner| {
            (runner.read_report)(&Finished {
                output: &output,
                report: &report,
                folder: &folder,
                started,
            })
        })
        .unwrap_or_default();
    // Node counts a file in which no test ran as one passed test.
    execution.cases.retain(|case| {
        case.outcome.is_bad() || !crate::text::pattern!(r"^[^ ]*\.[cm]?[jt]s$").is_match(&case.name)
    });
    // Node names no file in its results, but a command that runs one file does.
    if let [file] = &arguments
        .iter()
        .filter(|word| !word.starts_with('-') && folder.join(word).is_file())
        .collect::<Vec<_>>()[..]
    {
        execution
            .cases
            .iter_mut()
            .filter(|case| case.owner == "test" && case.file.is_empty())
            .for_each(|case| case.file.clone_from(file));
    }
    let has = |outcome| execution.cases.iter().any(|case| case.outcome == outcome);
    execution.ending = match succeeded {
        None => Ending::TimedOut,
        Some(true) if invocation.runner.is_none() => Ending::Passed,
        Some(_) if invocation.runner.is_none() || has(Outcome::Failed) => Ending::Failed,
        Some(true) if has(Outcome::Passed) => Ending::Passed,
        Some(true) => Ending::RanNoTest,
        Some(false)
            if crate::text::pattern!(
                "no tests ran|deselected in |[Nn]o tests? (files )?(found|to run)"
            )
            .is_match(&output)
                && !has(Outcome::Errored) =>
        {
            Ending::RanNoTest
        }
        Some(false) => Ending::Broken,
    };
    Ok(execution)
}

/// What a shell would make of `tests/test_*.py`.
fn expand(word: &str, folder: &Path) -> Vec<String> {
    let (inner, name) = (paths::folder(word), paths::name(word));
    let glob = globset::Glob::new(name).ok().filter(|_| {
        name.contains('*')
            && !word.starts_with('-')
            && crate::spec::citation::has_known_extension(name)
    });
    let entries = glob
        .map(|glob| glob.compile_matcher())
        .zip(std::fs::read_dir(folder.join(inner)).ok());
    let mut found: Vec<String> = entries
        .into_iter()
        .flat_map(|(glob, entries)| {
            entries
                .flatten()
                .filter(move |entry| glob.is_match(entry.file_name()))
        })
        .filter_map(|entry| paths::join(inner, entry.file_name().to_str()?))
        .collect();
    found.sort();
    if found.is_empty() {
        vec![word.to_owned()]
    } else {
        found
    }
}

/// Whether it succeeded, or `None` if time ran out.
fn wait(mut child: Child, limit: Duration) -> Result<Option<bool>> {
    let started = Instant::now();
    let status = loop {
        match child.try_wait()? {
            None if started.elapsed() < limit && !INTERRUPTED.load(Ordering::SeqCst) => {
                std::thread::sleep(Duration::from_millis(10))
            }
            status => break status,
        }
    };
    end_group(&mut child);
    if INTERRUPTED.load(Ordering::SeqCst) {
        bail!("interrupted");
    }
    Ok(status.map(|status| status.success()))
}

/// Also ends servers that a finished test left running. A group that is already gone is no error.
fn end_group(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        // A runner such as nextest gives each test a group of its own, and ends those if it is asked to stop.
        let (group, asked) = (Pid::from_child(child), Instant::now());
        let _ = kill_process_group(group, Signal::TERM);
        while asked.elapsed() < GRACE && child.try_wait().is_ok_and(|status| status.is_none()) {
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = kill_process_group(group, Signal::KILL);
    }
    #[cfg(windows)]
    let _ = std::process::Command::new("taskkill")
        .args(["/T", "/F", "/PID", &child.id().to_string()])
        .output();
    let _ = child.wait();
}
