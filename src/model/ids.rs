//! An index into each of the structure's tables has a type of its own, so they cannot be mixed up.

use std::ops::Range;

index_vec::define_index_type! {
    pub struct DocId = u32;
}

index_vec::define_index_type! {
    pub struct PhaseId = u32;
}

index_vec::define_index_type! {
    pub struct CriterionId = u32;
}

/// A span of a document, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DocSpan {
    pub doc: DocId,
    pub span: Range<usize>,
}

impl DocSpan {
    pub fn new(doc: DocId, span: &Range<usize>) -> Self {
        Self {
            doc,
            span: span.clone(),
        }
    }
}
