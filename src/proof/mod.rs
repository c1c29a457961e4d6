//! Proof commands: what they select, what happened when they ran, and whether they can fail.

mod admit;
pub mod bite;
mod command;
pub mod execute;
mod expression;
pub mod fingerprint;
mod invocation;
pub mod junit;
mod launcher;
mod mutation;
mod nearest;
mod output;
mod path_ends;
mod process;
mod results;
mod runner;
mod scratch;
mod script;
mod selection;
mod shell;
mod spelling;
mod stated_folder;
mod summary;
mod trx;
pub mod usual;
mod vocabulary;

pub use admit::Refusal;
pub use command::{Command, TooLong};
pub use invocation::Invocation;
pub use nearest::Nearest;
pub use results::{COMMAND, MUTATION, Results};
pub use runner::command_for;
pub use selection::{Emptiness, FoundTest, KnownTests, Selection, Suite};
