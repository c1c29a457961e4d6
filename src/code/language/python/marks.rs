//! What a pytest mark or a unittest decorator does to a test.

use tree_sitter::Node;

use crate::code::judge::constant;
use crate::code::parse::builder::{Builder, Traits, argument_nodes, children};
use crate::code::{Cases, SkipKind, Variant};

/// A call such as `pytest.mark.skip(reason="…")`. A bare name is a call with no arguments.
struct Call<'t> {
    callee: &'t str,
    positional: Vec<Node<'t>>,
    keywords: Vec<(&'t str, Node<'t>)>,
}

impl<'t> Call<'t> {
    fn read(builder: &Builder<'t>, node: Node<'t>) -> Self {
        let mut call = Self {
            callee: builder.text(node),
            positional: Vec::new(),
            keywords: Vec::new(),
        };
        if node.kind() == "call" {
            call.callee = builder.field(node, "function");
        }
        for argument in argument_nodes(node) {
            if argument.kind() != "keyword_argument" {
                call.positional.push(argument);
            } else if let Some(value) = argument.child_by_field_name("value") {
                call.keywords.push((builder.field(argument, "name"), value));
            }
        }
        call
    }

    fn keyword(&self, name: &str) -> Option<Node<'t>> {
        let (_, value) = self.keywords.iter().find(|(key, _)| *key == name)?;
        Some(*value)
    }

    /// An argument that may be given by position or by keyword.
    fn argument(&self, position: usize, keyword: &str) -> Option<Node<'t>> {
        self.positional
            .get(position)
            .copied()
            .or(self.keyword(keyword))
    }
}

pub fn apply<'t>(builder: &Builder<'t>, mark: Node<'t>, traits: &mut Traits) {
    let mark = builder
        .aliases
        .get(builder.text(mark))
        .copied()
        .unwrap_or(mark);
    let call = Call::read(builder, mark);
    let name = call.callee.rsplit('.').next().unwrap_or_default();
    if call.callee.contains("mark.") {
        traits.marks.push(name.to_owned());
    }
    let condition = call
        .argument(0, "condition")
        .map(|condition| builder.text(condition));
    if let Some(kind) = skip_kind(name, condition) {
        traits.skip = Some(builder.skip(kind, mark.byte_range()));
    }
    if name == "parametrize" {
        let cases = variants(builder, &call).map_or(Cases::Unknown, Cases::Known);
        if cases == Cases::Known(Vec::new()) {
            traits.skip = Some(builder.skip(SkipKind::Skipped, mark.byte_range()));
        }
        traits.cases = traits.cases.times(&cases);
    } else if call.callee.starts_with("parameterized") {
        traits.cases = Cases::Unknown;
    }
}

/// Only a mark that always holds counts, since a condition is known only at run time.
fn skip_kind(mark: &str, condition: Option<&str>) -> Option<SkipKind> {
    match (mark, condition.map(constant)) {
        ("skip", _)
        | ("skipif" | "skipIf", Some(Some(true)))
        | ("skipUnless", Some(Some(false))) => Some(SkipKind::Skipped),
        ("expectedFailure", _) | ("xfail", None | Some(Some(true))) => {
            Some(SkipKind::ExpectedToFail)
        }
        _ => None,
    }
}

/// The elements of a list or tuple, if all of them are written out.
fn elements(node: Node<'_>) -> Option<Vec<Node<'_>>> {
    let elements = children(node);
    let has_splat = elements.iter().any(|it| it.kind() == "list_splat");
    (matches!(node.kind(), "list" | "tuple") && !has_splat).then_some(elements)
}

fn literal(builder: &Builder, node: Node) -> Option<String> {
    let text = builder.text(node);
    match node.kind() {
        "string" if text.starts_with(['"', '\'']) => {
            Some(text.trim_matches(|c| text.starts_with(c)).to_owned())
        }
        "integer" | "float" | "true" | "false" | "none" | "unary_operator" => Some(text.to_owned()),
        _ => None,
    }
}

/// The parameter sets of a `parametrize` mark, if the source alone tells their IDs.
fn variants<'t>(builder: &Builder<'t>, call: &Call<'t>) -> Option<Vec<Variant>> {
    let names = parameter_names(builder, call.argument(0, "argnames")?)?;
    let given_ids = match call.keyword("ids") {
        Some(ids) => elements(ids)?,
        None => Vec::new(),
    };
    let mut variants = Vec::new();
    for (index, set) in elements(call.argument(1, "argvalues")?)?
        .into_iter()
        .enumerate()
    {
        let mut given_id = given_ids.get(index).copied();
        let mut marks = Vec::new();
        let param = Call::read(builder, set);
        let values = if set.kind() == "call" && param.callee.ends_with("param") {
            given_id = param.keyword("id").or(given_id);
            marks = marks_of_param(builder, &param);
            Some(param.positional)
        } else if names.len() == 1 {
            Some(vec![set])
        } else {
            elements(set)
        };
        let id = match given_id {
            Some(id) => literal(builder, id)?,
            None => default_id(builder, &values?, &names, index)?,
        };
        variants.push(Variant { id, marks });
    }
    Some(variants)
}

/// Reads `"a, b"` or `["a", "b"]`.
fn parameter_names(builder: &Builder, node: Node) -> Option<Vec<String>> {
    if let Some(listed) = elements(node) {
        return listed
            .into_iter()
            .map(|name| literal(builder, name))
            .collect();
    }
    let joined = literal(builder, node)?;
    let names = joined
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    Some(names.map(str::to_owned).collect())
}

/// The marks in `pytest.param(…, marks=…)`.
fn marks_of_param<'t>(builder: &Builder<'t>, param: &Call<'t>) -> Vec<String> {
    let Some(marks) = param.keyword("marks") else {
        return Vec::new();
    };
    let mut traits = Traits::default();
    for mark in elements(marks).unwrap_or_else(|| vec![marks]) {
        // An alias of `parametrize` may name itself, and following it would never end.
        let aliased = builder.aliases.get(builder.text(mark));
        if !aliased.is_some_and(|aliased| builder.text(*aliased).contains("parametrize")) {
            apply(builder, mark, &mut traits);
        }
    }
    traits.marks
}

/// The ID that pytest makes from the values of the parameter set at `index`.
fn default_id(
    builder: &Builder,
    values: &[Node],
    names: &[String],
    index: usize,
) -> Option<String> {
    let mut parts = Vec::new();
    for (value, name) in values.iter().zip(names) {
        if matches!(value.kind(), "list" | "tuple" | "dictionary" | "set") {
            parts.push(format!("{name}{index}"));
        } else {
            parts.push(literal(builder, *value)?);
        }
    }
    Some(parts.join("-"))
}
