//! What a path says about whether a file is test code.

use super::Language;
use crate::config::Scope;
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

const UNREAD_LANGUAGES: &str = "ex exs erl scala groovy clj cljs cljc dart lua hs ml zig fs fsx vb r \
    jl pl t sh bash zsh ps1 nim cr elm gleam sol m mm v d rkt lisp el tcl robot gd cls f90 hurl";

/// Whether a path is that of a test in a language that is not read.
/// Data and fixtures beside tests are not.
pub fn is_unread_test_file(path: &str) -> bool {
    let test_path =
        pattern!(r"(?i:(^|[/_.-])(tests?|spec|t)[/_.-])|[a-z](Tests?|Spec|Suite)\.|_SUITE\.");
    Language::of(path).is_none()
        && is_one_of(
            &paths::extension(path).to_ascii_lowercase(),
            UNREAD_LANGUAGES,
        )
        && test_path.is_match(path)
        && !folder_names(path).any(|it| is_one_of(it, "fixture fixtures testdata"))
}

fn folder_names(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}

/// Beside the folders that hold only tests, those count that may hold specifications too.
pub fn is_in_test_folder(path: &str) -> bool {
    folder_names(path)
        .any(|it| Scope::TEST_FOLDERS.contains(&it) || is_one_of(it, "testing spec e2e"))
}

/// Whether an import comes from other test code, and not from the code under test.
pub fn is_test_support(module: &str) -> bool {
    const SUPPORT: &str = "test tests testing conftest helper helpers harness support fixture \
        fixtures testutil testutils";
    let module = module.to_ascii_lowercase();
    let mut words = module.split(|c: char| !c.is_ascii_lowercase());
    words.any(|word| is_one_of(word, SUPPORT))
}

/// Whether the whole file is tests or their helpers, and so defines nothing under test.
pub fn is_test_code_path(path: &str) -> bool {
    pattern!(
        r"(?ix) (^|/)
        ( tests? | __tests__ | __mocks__ | mocks? | testing | e2e | conftest | [^/]*[._-]tests
        | test[_-]?(utils?|helpers?|support|kit) ) (/|\.[a-z]+$)"
    )
    .is_match(path)
}
