//! nextest's filtersets, such as `-E 'package(core) & test(/^login/)'`.

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::proof::runner::patterns::Wildcard;
use crate::proof::selection::cargo_layout::Home;
use crate::proof::selection::expression::Expression;
use crate::text::pattern;

pub struct Filtersets {
    expressions: Vec<Expression>,
    /// What each term in the expressions means. `None` if it is not understood.
    predicates: FxHashMap<String, Option<Predicate>>,
}

impl Filtersets {
    /// Returns `None` if one of them is malformed.
    pub fn parse(written: &[&str]) -> Option<Self> {
        let token = pattern!(r"[a-z_]+\((?:/(?:[^/\\]|\\.)*/|[^()]*)\)|[()&|!+-]|[a-z]+");
        let mut expressions = Vec::new();
        let mut predicates = FxHashMap::default();
        for text in written {
            let expression = Expression::parse(text, token)?;
            for term in expression.terms() {
                predicates.insert(term.to_owned(), predicate(term));
            }
            expressions.push(expression);
        }
        Some(Self {
            expressions,
            predicates,
        })
    }

    pub fn are_understood(&self) -> bool {
        self.predicates.values().all(Option::is_some)
    }

    /// A test runs if there are no filtersets, or if it is in any of them.
    pub fn accept(&self, home: &Home, test_name: &str) -> bool {
        let term_holds = |term: &str| match self.predicates.get(term) {
            Some(Some(predicate)) => predicate(home, test_name),
            _ => false,
        };
        self.expressions.is_empty() || self.expressions.iter().any(|it| it.holds(&term_holds))
    }
}

/// Says whether the test with a name, in a target, is in a set.
type Predicate = Box<dyn Fn(&Home, &str) -> bool>;

fn predicate(term: &str) -> Option<Predicate> {
    let (function, argument) = term.strip_suffix(')')?.split_once('(')?;
    let subject: for<'a> fn(&'a Home, &'a str) -> &'a str = match function {
        "all" => return Some(Box::new(|_, _| true)),
        "test" => |_, test_name| test_name,
        "package" => |home, _| &home.package,
        "binary" => |home, _| &home.target.name,
        "kind" => |home, _| home.target.kind.name(),
        _ => return None,
    };
    let (sign, text) = match argument.split_at_checked(1)? {
        signed @ ("=" | "~" | "#" | "/", _) => signed,
        _ if function == "test" => ("~", argument),
        _ => ("#", argument),
    };
    let text = text.to_owned();
    Some(match sign {
        "=" => Box::new(move |home, name| subject(home, name) == text),
        "~" => Box::new(move |home, name| subject(home, name).contains(&text)),
        "#" => {
            let glob = Wildcard::new(&text);
            Box::new(move |home, name| glob.matches(subject(home, name)))
        }
        _ => {
            let regex = Regex::new(text.strip_suffix('/')?).ok()?;
            Box::new(move |home, name| regex.is_match(subject(home, name)))
        }
    })
}
