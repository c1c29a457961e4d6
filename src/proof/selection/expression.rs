//! Boolean filters, as in pytest's `-k` and `-m`, nextest's `-E` and Go's build constraints.

use crate::limits::BRACKET_DEPTH;
use crate::text::pattern;

pub enum Expression {
    Term(String),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

type Tokens<'a> = std::iter::Peekable<std::vec::IntoIter<&'a str>>;

/// The tokens of pytest's and Cucumber's filters: brackets, and the words between them.
pub fn word_or_bracket() -> &'static regex::Regex {
    pattern!(r"[()]|[^()\s]+")
}

impl Expression {
    /// `token` matches one operator, bracket or term. Returns `None` if the text is malformed.
    pub fn parse(text: &str, token: &regex::Regex) -> Option<Self> {
        let tokens: Vec<&str> = token.find_iter(text).map(|found| found.as_str()).collect();
        let mut tokens = tokens.into_iter().peekable();
        let expression = Self::parse_or(&mut tokens, 0)?;
        tokens.next().is_none().then_some(expression)
    }

    fn parse_or(tokens: &mut Tokens, depth: usize) -> Option<Self> {
        let mut options = vec![Self::parse_and(tokens, depth)?];
        while let Some(&("or" | "|" | "||" | "+")) = tokens.peek() {
            tokens.next();
            options.push(Self::parse_and(tokens, depth)?);
        }

        Some(Self::Any(options))
    }

    fn parse_and(tokens: &mut Tokens, depth: usize) -> Option<Self> {
        let mut parts = vec![Self::parse_operand(tokens, depth)?];
        while let Some(&operator @ ("and" | "&" | "&&" | "-")) = tokens.peek() {
            tokens.next();
            let part = Self::parse_operand(tokens, depth)?;
            // In nextest, `a - b` means `a and not b`.
            if operator == "-" {
                parts.push(Self::Not(Box::new(part)));
            } else {
                parts.push(part);
            }
        }

        Some(Self::All(parts))
    }

    fn parse_operand(tokens: &mut Tokens, depth: usize) -> Option<Self> {
        if depth >= BRACKET_DEPTH {
            return None;
        }
        match tokens.next()? {
            "not" | "!" => Some(Self::Not(Box::new(Self::parse_operand(tokens, depth + 1)?))),
            "(" => {
                let inner = Self::parse_or(tokens, depth + 1)?;
                (tokens.next()? == ")").then_some(inner)
            }
            ")" | "and" | "or" => None,
            term => Some(Self::Term(term.to_owned())),
        }
    }

    /// Whether it is true, given which terms are.
    pub fn holds(&self, matches: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Term(term) => matches(term),
            Self::Not(inner) => !inner.holds(matches),
            Self::All(parts) => parts.iter().all(|part| part.holds(matches)),
            Self::Any(options) => options.iter().any(|option| option.holds(matches)),
        }
    }

    /// Whether it could be true, given which terms could be. A negation always could.
    pub fn may_hold(&self, may_match: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Term(term) => may_match(term),
            Self::Not(_) => true,
            Self::All(parts) => parts.iter().all(|part| part.may_hold(may_match)),
            Self::Any(options) => options.iter().any(|option| option.may_hold(may_match)),
        }
    }

    pub fn terms(&self) -> Vec<&str> {
        match self {
            Self::Term(term) => vec![term],
            Self::Not(inner) => inner.terms(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::terms).collect(),
        }
    }

    /// The terms that ask for something, as opposed to ruling it out.
    pub fn wanted_terms(&self) -> Vec<&str> {
        match self {
            Self::Term(term) => vec![term],
            Self::Not(_) => Vec::new(),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().flat_map(Self::wanted_terms).collect()
            }
        }
    }
}
