//! The regular expressions that are written in the program itself.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;

/// What [`pattern`] keeps. A regular expression is quick only on the first thread to use it, and
/// takes a lock on any other, so each worker gets a copy. Copies share all that was compiled.
pub struct Pattern {
    compiled: LazyLock<Regex>,
    copies: OnceLock<Vec<OnceLock<Regex>>>,
}

impl Pattern {
    pub const fn new(compile: fn() -> Regex) -> Self {
        Self {
            compiled: LazyLock::new(compile),
            copies: OnceLock::new(),
        }
    }

    pub fn for_this_thread(&self) -> &Regex {
        let copies = self
            .copies
            .get_or_init(|| vec![OnceLock::new(); rayon::current_num_threads()]);
        match rayon::current_thread_index().and_then(|worker| copies.get(worker)) {
            Some(copy) => copy.get_or_init(|| self.compiled.clone()),
            None => &self.compiled,
        }
    }
}

/// A regular expression that is compiled on first use.
///
/// Each Unicode `\w` or `\W`, and each repeat of a counted class, makes that slower. So a large
/// pattern that seldom matches stands behind a cheap test. Emoji are skipped with
/// [`from_first_word`](super::words::from_first_word), since `\W` stops at the selector in "⚠️".
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: $crate::text::Pattern = $crate::text::Pattern::new(|| {
            regex::Regex::new($source).expect("a literal pattern is valid")
        });
        PATTERN.for_this_thread()
    }};
}
pub(crate) use pattern;
