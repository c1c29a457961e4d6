//! Text for a person at a terminal.

pub mod audit;
pub mod changes;
pub mod diagnostics;
mod finished;
pub mod near_misses;
pub mod next;
pub mod references;
pub mod rules;
mod screen;
pub mod show;
pub mod snippet;
pub mod status;
pub mod style;
pub mod suggestions;
pub mod ticks;
