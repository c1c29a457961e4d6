//! What a pytest mark or a unittest decorator does to a test.

use tree_sitter::Node;

use crate::code::builder::{Builder, Traits, children};
use crate::code::{Cases, SkipKind, Variant};

struct Call<'t> {
    callee: &'t str,
    positional: Vec<Node<'t>>,
    keywords: Vec<(&'t str, Node<'t>)>,
}

impl<'t> Call<'t> {
    fn read(builder: &Builder<'t>, node: Node<'t>) -> Self {
        let arguments = node
            .child_by_field_name("arguments")
            .map(children)
            .unwrap_or_default();
        let (keywords, positional): (Vec<_>, Vec<_>) = arguments
            .into_iter()
            .partition(|argument| argument.kind() == "keyword_argument");
        let keywords = keywords.into_iter().filter_map(|keyword| {
            Some((
                builder.field(keyword, "name"),
                keyword.child_by_field_name("value")?,
            ))
        });
        let callee = if node.kind() == "call" {
            builder.field(node, "function")
        } else {
            builder.text(node)
        };
        Self {
            callee,
            positional,
            keywords: keywords.collect(),
        }
    }

    fn keyword(&self, name: &str) -> Option<Node<'t>> {
        self.keywords
            .iter()
            .find(|(key, _)| *key == name)
            .map(|(_, value)| *value)
    }
}

pub fn apply<'t>(builder: &Builder<'t>, mark: Node<'t>, traits: &mut Traits) {
    let mark = builder
        .mark_aliases
        .get(builder.text(mark))
        .copied()
        .unwrap_or(mark);
    let call = Call::read(builder, mark);
    let name = call.callee.rsplit('.').next().unwrap_or_default();
    traits
        .marks
        .extend(call.callee.contains("mark.").then(|| name.to_owned()));
    let condition = call
        .positional
        .first()
        .copied()
        .or_else(|| call.keyword("condition"))
        .map(|condition| builder.text(condition));
    let skip = match (name, condition) {
        ("skip", _) | ("skipif" | "skipIf", Some("True")) | ("skipUnless", Some("False")) => {
            Some(SkipKind::Skipped)
        }
        ("expectedFailure", _) | ("xfail", None | Some("True")) => Some(SkipKind::ExpectedToFail),
        _ => None,
    };
    if let Some(kind) = skip {
        traits.skip = builder.skip(kind, mark.byte_range());
    }
    if name == "parametrize" {
        traits.cases = traits
            .cases
            .times(&parameters(builder, &call).map_or(Cases::Unknown, Cases::Known));
    } else if call.callee.starts_with("parameterized") {
        traits.cases = Cases::Unknown;
    }
}

fn elements(node: Node<'_>) -> Option<Vec<Node<'_>>> {
    let all = matches!(node.kind(), "list" | "tuple").then(|| children(node))?;
    all.iter()
        .all(|element| element.kind() != "list_splat")
        .then_some(all)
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

/// The IDs that pytest gives the parameter sets, if the source alone tells them.
fn parameters<'t>(builder: &Builder<'t>, call: &Call<'t>) -> Option<Vec<Variant>> {
    let names_node = call
        .positional
        .first()
        .copied()
        .or_else(|| call.keyword("argnames"))?;
    let names: Vec<String> = match elements(names_node) {
        Some(listed) => listed
            .into_iter()
            .map(|name| literal(builder, name))
            .collect::<Option<_>>()?,
        None => literal(builder, names_node)?
            .split(',')
            .map(|name| name.trim().to_owned())
            .filter(|name| !name.is_empty())
            .collect(),
    };
    let given_ids = match call.keyword("ids") {
        Some(ids) => elements(ids)?,
        None => Vec::new(),
    };
    let case = |(index, set): (usize, Node<'t>)| {
        let param = Some(Call::read(builder, set))
            .filter(|call| call.callee.ends_with("param") && set.kind() == "call");
        let mut traits = Traits::default();
        for marks in param.iter().filter_map(|param| param.keyword("marks")) {
            elements(marks)
                .unwrap_or_else(|| vec![marks])
                .into_iter()
                .filter(|mark| {
                    !builder
                        .mark_aliases
                        .get(builder.text(*mark))
                        .is_some_and(|aliased| builder.text(*aliased).contains("parametrize"))
                })
                .for_each(|mark| apply(builder, mark, &mut traits));
        }
        let id = match param
            .as_ref()
            .and_then(|param| param.keyword("id"))
            .or(given_ids.get(index).copied())
        {
            Some(id) => literal(builder, id)?,
            None => {
                let values = param.map(|param| param.positional).or_else(|| {
                    if names.len() == 1 {
                        Some(vec![set])
                    } else {
                        elements(set)
                    }
                })?;
                let part = |(value, name): (&Node, &String)| {
                    literal(builder, *value).or_else(|| {
                        matches!(value.kind(), "list" | "tuple" | "dictionary" | "set")
                            .then(|| format!("{name}{index}"))
                    })
                };
                values
                    .iter()
                    .zip(&names)
                    .map(part)
                    .collect::<Option<Vec<_>>>()?
                    .join("-")
            }
        };
        Some(Variant {
            id,
            marks: traits.marks,
        })
    };
    elements(
        call.positional
            .get(1)
            .copied()
            .or_else(|| call.keyword("argvalues"))?,
    )?
    .into_iter()
    .enumerate()
    .map(case)
    .collect()
}
