//! Proof commands: what they select, what happened when they ran, and whether they can fail.

mod command;
mod coverage;
mod mutation;
mod own_command;
mod results;
mod run;
mod runner;
mod selection;

use std::path::{Path, PathBuf};

pub use command::invocation::Invocation;
pub use command::named_cases::case_cited;
pub use command::safety::Refusal;
pub use command::{Command, TooLong};
pub use coverage::Coverage;
pub use mutation::bite;
pub use own_command::{NoCommand, OwnCommands};
pub use results::fingerprint::ResultsDate;
pub use results::{COMMAND, MUTATION, Results, fingerprint, judgement, junit};

pub use run::{execute, sharing, workers};
pub use runner::builder::{Part, TestCommand, batches, command_for};
pub use selection::nearest::Nearest;
pub use selection::{Emptiness, FoundTest, KnownTests, Selection, Suite};

/// What is in a folder. One that cannot be read has nothing.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    entries.flatten().map(|entry| entry.path())
}
