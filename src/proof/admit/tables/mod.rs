//! The options and variables that are known to be harmless.
//!
//! Left out on purpose is whatever empties a folder that it names, rewrites snapshots, starts another
//! program, takes code as its value, installs, uploads, listens on a port or waits for a person.

mod compiled;
mod javascript;
mod launchers;
mod python;
mod scripted;
mod variables;

pub use self::compiled::*;
pub use self::javascript::*;
pub use self::launchers::*;
pub use self::python::*;
pub use self::scripted::*;
pub use self::variables::*;
use super::options::{Options, Style, Value};

/// Admits no word at all. The other tables start from it.
pub const NOTHING: Options = Options {
    style: Style::Exact,
    flags: "",
    values: &[],
    operands: Value::Nothing,
    other_commands: "",
    reads_argument_files: false,
};

/// A name that cannot be a path or a URL.
const NAME: Value = Value::Matching("[A-Za-z0-9_][A-Za-z0-9_.,+-]*");
