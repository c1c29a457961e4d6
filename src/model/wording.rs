//! A criterion's words in the forms in which two versions of it are compared.

use crate::spec::citation::mask_numbers;
use crate::text::{pattern, words};

/// Its words without wrapping, emphasis, or the paths and numbers that a repair may change.
pub fn wording(text: &str) -> Vec<String> {
    let cited_path = pattern!(r"[A-Za-z0-9_./-]+\.[A-Za-z]+((?:[:#]|`? \(?lines? )[~L]*[0-9])");
    let without_paths = cited_path.replace_all(text, "file.x$1");
    let masked = mask_numbers(&without_paths);
    let unmarked = masked
        .split_whitespace()
        .map(|word| word.replace(['*', '`', '~'], ""));
    unmarked.filter(|word| !word.is_empty()).collect()
}

/// The words of the claim itself. Saying what proves it, or correcting a capital, rewords nothing.
pub(super) fn claim_words(text: &str) -> Vec<String> {
    let proof_clause = pattern!(
        r"(?ix-u) \b(proven|proved|verified|tested|falsified)[*_]*\ by\b | \b(proof|evidence)[*_]*:
          | \bcontains[*_]*:[*_\s]*`"
    );
    let claim = match proof_clause.find(text) {
        Some(clause) => &text[..clause.start()],
        None => text,
    };
    wording(claim)
        .iter()
        .flat_map(|word| words::split(word))
        .map(str::to_lowercase)
        .collect()
}
