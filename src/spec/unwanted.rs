//! Names that a criterion wants removed or changed. A test of that name is its subject, and no proof.

use std::ops::Range;

use crate::text::pattern;

/// A pin of any other name is a promise about the source, which holds whatever the sentence says.
pub fn reads_like_a_test(name: &str) -> bool {
    !name.contains("::") || name.to_lowercase().contains("test")
}

/// Whether the sentence around a code span, or around the list that it is in, asks for that.
pub fn is_to_be_changed(source: &str, words: &Range<usize>, code: &Range<usize>) -> bool {
    let before = &source[words.start..code.start];
    let after = &source[code.end..words.end.max(code.end)];
    let verb_before = pattern!(
        r"(?xi) (^|[.;:,—*]\s*|\b(and|to|we)\s+)
          (remove|delete|drop|retire|replace|rewrite|rename|update|amend|invert|flip)[sd]?\s+
          ((the|old|stale|obsolete|existing|legacy|tests?)\s+){0,3}
          (`[^`]+`,?\s+((and|or)\s+)?)* $"
    );
    let verb_after = pattern!(
        r"(?xi) ^ (,?\s+((and|or)\s+)?`[^`]+`)* (\s+\([^()]*\))? (\s+tests?)? \s+
          ( (is|are|was|were|gets?|(has|have)\s+been|(must|will|should)\s+be)\s+ (\w+ly\s+)?
            (removed|deleted|dropped|retired|replaced|rewritten|renamed|updated|amended|changed
            |inverted|flipped|gone)\b
          | no\s+longer\s+(exists?|asserts?|expects?) )"
    );
    verb_before.is_match(before) || verb_after.is_match(after)
}

#[cfg(test)]
mod tests {
    use super::is_to_be_changed;

    fn is_unwanted(text: &str) -> bool {
        let start = text.find("`test_a`").expect("the example names it");
        is_to_be_changed(text, &(0..text.len()), &(start..start + "`test_a`".len()))
    }

    #[test]
    fn a_test_that_is_to_go_or_to_change_is_unwanted() {
        for text in [
            "`test_a` is removed.",
            "`test_a` and `test_b` are deliberately rewritten.",
            "Remove the stale `test_b` and `test_a`.",
            "It retries; `test_a` (in the old suite) no longer asserts one try.",
        ] {
            assert!(is_unwanted(text), "{text}");
        }
    }

    #[test]
    fn a_test_of_a_removal_is_wanted() {
        for text in [
            "`test_a` shows that the row is removed.",
            "The flag is removed, and `test_a` passes.",
            "`test_b` is replaced by `test_a`.",
            "Replace `test_b` with `test_a`.",
        ] {
            assert!(!is_unwanted(text), "{text}");
        }
    }
}
