//! Executes commands, alone or together.

pub mod execute;
mod process;
pub mod sharing;
mod summary;
pub mod workers;
