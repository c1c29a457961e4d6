//! The paths and node IDs in a pytest command, and the IDs of parameters.

use rustc_hash::FxHashSet;

use super::config::Config;
use crate::code::{Cases, Language, Outline, Shape, Test};
use crate::proof::runner::patterns::{Wildcard, inside_repository};
use crate::proof::{Selection, Suite};
use crate::repo::{FileIndex, digest_of, paths};
use crate::text::pattern;
use crate::text::words::{self, is_one_of};

/// For example `tests`, or `tests/test_a.py::TestLogin::test_retry[slow]`.
pub struct Target<'a> {
    pub written: String,
    /// Sorted.
    pub files: Vec<&'a str>,
    pub is_folder: bool,
    /// The classes and the function after the file's path.
    pub names: Vec<String>,
    /// The ID in square brackets, which picks one case of a parametrized test.
    case_id: Option<String>,
    escapes_ids: bool,
}

impl<'a> Target<'a> {
    /// Returns `None` for a word that is no path, which is probably the value of a plugin's option.
    pub fn read(
        suite: &'a Suite,
        folder: &str,
        written: &str,
        config: &Config,
    ) -> Result<Option<Self>, Selection> {
        let (node_id, case_id) = split_case_id(written);
        let mut parts = node_id.split("::");
        let file = parts.next().unwrap_or_default();
        let path = inside_repository(folder, file)?;
        let index = &suite.snapshot.files;
        let is_folder = !index.under(&path).is_empty();
        let files = if is_folder {
            files_in_folder(suite, &path, config)
        } else {
            files_named(index, &path)
        };
        if files.is_empty() && !is_folder {
            if file.contains('/') || file.ends_with(".py") {
                return Err(suite.missing(&path));
            }
            return Ok(None);
        }
        Ok(Some(Self {
            written: written.to_owned(),
            files,
            is_folder,
            names: parts.map(str::to_owned).collect(),
            case_id: case_id.map(str::to_owned),
            escapes_ids: config.escapes_ids,
        }))
    }

    pub fn covers(&self, path: &str, test: &Test) -> bool {
        if self.files.binary_search(&path).is_err() || !test.names.starts_with(&self.names) {
            return false;
        }
        match (&self.case_id, &test.cases) {
            (Some(id), Cases::Known(cases)) => cases
                .iter()
                .any(|case| names_case(id, &spell_id(&case.id, self.escapes_ids))),
            _ => true,
        }
    }
}

fn split_case_id(written: &str) -> (&str, Option<&str>) {
    if let Some(unclosed) = written.strip_suffix(']')
        && let Some((node_id, case_id)) = unclosed.split_once('[')
    {
        return (node_id, Some(case_id));
    }
    (written, None)
}

/// pytest joins the IDs of several parameters with `-`, and numbers duplicates: `a0` or `a_0`.
fn names_case(written: &str, known: &str) -> bool {
    let unnumbered = written
        .trim_end_matches(char::is_numeric)
        .trim_end_matches('_');
    unnumbered == known || format!("-{written}-").contains(&format!("-{known}-"))
}

/// The files that pytest collects when it searches a folder.
fn files_in_folder<'a>(suite: &'a Suite, folder: &str, config: &Config) -> Vec<&'a str> {
    let files = suite.snapshot.files.under(folder);
    let key = digest_of(&(folder, &config.python_files, &config.norecursedirs));
    let search = || places_of_test_files(files, folder, config).into();
    let places = suite.collected.get(key, search);
    places.iter().map(|&place| files[place].as_str()).collect()
}

fn places_of_test_files(files: &[String], folder: &str, config: &Config) -> Vec<usize> {
    let test_files = Wildcard::each(&config.python_files);
    let skipped_names = Wildcard::each(&config.norecursedirs);
    let is_skipped = |subfolder: &str| {
        Wildcard::any_matches(&skipped_names, paths::name(subfolder))
            || config
                .norecursedirs
                .iter()
                .any(|path| paths::ends_with(subfolder, path))
    };
    let mut places = Vec::new();
    for (place, file) in files.iter().enumerate() {
        if !Wildcard::any_matches(&test_files, paths::name(file)) {
            continue;
        }
        let mut subfolders = paths::folders(file).take_while(|above| above.len() > folder.len());
        if !subfolders.any(is_skipped) {
            places.push(place);
        }
    }
    places
}

/// The file at `path`, or the Python files that a shell would expand it to.
fn files_named<'a>(index: &'a FileIndex, path: &str) -> Vec<&'a str> {
    if !path.contains(['*', '?']) {
        return index
            .named(paths::name(path))
            .filter(|file| *file == path)
            .collect();
    }
    let wildcard = Wildcard::new(path);
    index
        .all()
        .iter()
        .map(String::as_str)
        .filter(|file| wildcard.matches(file) && Language::of(file) == Some(Language::Python))
        .collect()
}

/// Names that bring no text of their own into an ID.
const NEUTRAL_NAMES: &str = "pytest mark parametrize param marks id ids argnames argvalues \
    indirect xfail skip reason range list tuple dict set sorted reversed zip enumerate len str \
    itertools product items keys values for in if else not and or is lambda True False None";

/// pytest escapes whatever is not ASCII, so that `café` becomes `caf\xe9`.
pub fn spell_id(id: &str, escapes: bool) -> String {
    let mut spelled = String::new();
    for character in id.chars() {
        let code = u32::from(character);
        match code {
            _ if character.is_ascii() || !escapes => spelled.push(character),
            ..=0xff => spelled.push_str(&format!("\\x{code:02x}")),
            0x100..=0xffff => spelled.push_str(&format!("\\u{code:04x}")),
            _ => spelled.push_str(&format!("\\U{code:08x}")),
        }
    }
    spelled
}

/// All the source that a test's IDs are made from: its `parametrize` marks and the constants that
/// they use. `None` if a value comes from an import or a call, and so may be anything.
pub fn source_of_ids(source: &str, outline: &Outline, test: &Test) -> Option<String> {
    if test.is_inherited || source.contains("parameterized") {
        return None;
    }
    let mut pending = Vec::new();
    for label in &test.labels {
        let decorator = source.get(label.clone())?;
        if decorator.contains("mark.parametrize") {
            pending.push(decorator);
        }
    }
    // The other marks come from its class, its file or an alias.
    let marks = test.marks.iter().filter(|mark| *mark == "parametrize");
    if pending.len() != marks.count() {
        return None;
    }
    let mut text = String::new();
    let mut seen = FxHashSet::default();
    while let Some(code) = pending.pop() {
        text.push_str(code);
        for name in free_names(code)? {
            if seen.insert(name.clone()) {
                pending.push(constant(source, outline, &name)?);
            }
        }
    }
    Some(text)
}

/// The names that `code` uses and does not bind. `None` if it glues words together.
fn free_names(code: &str) -> Option<Vec<String>> {
    let string_or_comment =
        pattern!(r#"(?<prefix>\b[fFrRbB]{1,2})?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|#.*"#);
    let bare = string_or_comment.replace_all(code, |found: &regex::Captures| {
        let mut kept = " ".to_owned();
        if found
            .name("prefix")
            .is_some_and(|prefix| prefix.as_str().contains(['f', 'F']))
        {
            for field in pattern!(r"[A-Za-z]?\{[^}]*\}[A-Za-z{]?").find_iter(&found[0]) {
                kept.push_str(field.as_str());
            }
        }
        kept
    });
    if pattern!(r"[+*%]|[A-Za-z}]\{|\}[A-Za-z{]").is_match(&bare) {
        return None;
    }
    let mut bound = Vec::new();
    for binding in pattern!(r"\bfor (.+?) in\b|\blambda ([^:]*):").captures_iter(&bare) {
        let (_, [names]) = binding.extract();
        bound.extend(words::split(names));
    }
    let mut names = Vec::new();
    for name in pattern!(r"\b[^\W\d]\w*").find_iter(&bare) {
        let name = name.as_str();
        if !is_one_of(name, NEUTRAL_NAMES) && !bound.contains(&name) {
            names.push(name.to_owned());
        }
    }
    Some(names)
}

/// The value of a name that the module assigns once, and never changes.
fn constant<'a>(source: &'a str, outline: &Outline, name: &str) -> Option<&'a str> {
    let mut symbols = outline
        .symbols
        .iter()
        .filter(|symbol| symbol.names == [name]);
    let symbol = symbols.next()?;
    if symbols.next().is_some() || symbol.shape != Shape::Other {
        return None;
    }
    let change = pattern!(r"^(\.(append|extend|insert|update|add|setdefault)\(|\[.*\] *=[^=])");
    for (at, _) in source.match_indices(name) {
        if change.is_match(&source[at + name.len()..]) {
            return None;
        }
    }
    let statement = source.get(symbol.span.clone())?.strip_prefix(name)?;
    Some(statement.split_once('=')?.1)
}
