//! What the IDs of a parametrized test can be, and how pytest spells them.

use rustc_hash::FxHashSet;

use crate::code::{Outline, Shape, Test};
use crate::text::words::is_one_of;
use crate::text::{pattern, words};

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
    if pending.len()
        != test
            .marks
            .iter()
            .filter(|mark| *mark == "parametrize")
            .count()
    {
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
