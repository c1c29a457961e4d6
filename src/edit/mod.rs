//! Changes to users' files: edits that keep every other byte, and batches that a rerun can finish.

pub mod batch;
pub mod checksum;
mod journal;
pub mod rewrite;
