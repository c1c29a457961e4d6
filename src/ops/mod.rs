//! What the commands do. Each operation takes a model and returns data or edits. None prints, and
//! a file is written only when the caller asks for it.

pub mod audit;
pub mod batch;
pub mod bite;
pub mod check;
pub mod fix;
pub mod ids;
pub mod init;
pub mod input;
mod journal;
pub mod link;
pub mod navigate;
pub mod next;
pub mod pin;
pub mod run;
pub mod show;
pub mod since;
pub mod tick;
