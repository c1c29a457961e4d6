//! CI, hooks and installing.

mod adoption;
mod cache;
mod hooks;
mod installing;
mod lost_proofs;
mod paths;
