//! Suggestions as a Markdown sheet, in which a person ticks the tests for `link --from`.

use crate::suggest::Suggestion;

pub fn markdown(_suggestions: &[Suggestion]) -> String {
    String::new()
}
