//! What the commands do. Each operation takes a model and returns data or edits. None prints, and
//! a file is written only when the caller asks for it.

pub mod audit;
pub mod bite;
pub mod check;
pub mod compare;
pub mod fix;
pub mod ids;
pub mod impact;
pub mod init;
pub mod input;
pub mod link;
pub mod navigate;
pub mod omissions;
pub mod pin;
pub mod run;
pub mod schedule;
pub mod show;
pub mod tick;
pub mod trend;

use anyhow::Result;

use crate::edit::rewrite::{ReadBack, Rewrite};
use crate::model::{Model, read_documents};

/// The documents as they would be after these edits. Every writer asks before it writes.
fn read_edits<'r>(
    model: &Model,
    rewrites: impl IntoIterator<Item = &'r Rewrite>,
) -> Result<ReadBack> {
    ReadBack::new(&model.snapshot, rewrites, |snapshot| {
        read_documents(snapshot, &model.config, &model.request).0
    })
}
