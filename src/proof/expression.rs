//! Boolean filters, as pytest's `-k` and `-m`, nextest's `-E` and Go's build constraints write them.

use crate::limits::BRACKET_DEPTH;

pub enum Expression {
    Term(String),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

type Tokens<'a> = std::iter::Peekable<std::vec::IntoIter<&'a str>>;

impl Expression {
    /// `token` matches one operator, bracket or term.
    pub fn parse(text: &str, token: &regex::Regex) -> Option<Self> {
        let mut tokens = token
            .find_iter(text)
            .map(|found| found.as_str())
            .collect::<Vec<_>>()
            .into_iter()
            .peekable();
        Self::any(&mut tokens, 0).filter(|_| tokens.next().is_none())
    }

    fn any(tokens: &mut Tokens, depth: usize) -> Option<Self> {
        let mut options = vec![Self::all(tokens, depth)?];
        while tokens
            .next_if(|token| matches!(*token, "or" | "|" | "||" | "+"))
            .is_some()
        {
            options.push(Self::all(tokens, depth)?);
        }
        if options.len() == 1 {
            options.pop()
        } else {
            Some(Self::Any(options))
        }
    }

    fn all(tokens: &mut Tokens, depth: usize) -> Option<Self> {
        let mut parts = vec![Self::single(tokens, depth)?];
        while let Some(operator) =
            tokens.next_if(|token| matches!(*token, "and" | "&" | "&&" | "-"))
        {
            let part = Self::single(tokens, depth)?;
            parts.push(if operator == "-" {
                Self::Not(Box::new(part))
            } else {
                part
            });
        }
        if parts.len() == 1 {
            parts.pop()
        } else {
            Some(Self::All(parts))
        }
    }

    fn single(tokens: &mut Tokens, depth: usize) -> Option<Self> {
        match tokens.next().filter(|_| depth < BRACKET_DEPTH)? {
            "not" | "!" => Some(Self::Not(Box::new(Self::single(tokens, depth + 1)?))),
            "(" => Self::any(tokens, depth + 1).filter(|_| tokens.next() == Some(")")),
            ")" | "and" | "or" => None,
            term => Some(Self::Term(term.to_owned())),
        }
    }

    pub fn holds(&self, matches: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Term(term) => matches(term),
            Self::Not(inner) => !inner.holds(matches),
            Self::All(parts) => parts.iter().all(|part| part.holds(matches)),
            Self::Any(options) => options.iter().any(|option| option.holds(matches)),
        }
    }

    /// Whether it can hold when only the terms that pass `may_match` can.
    pub fn may_hold(&self, may_match: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Term(term) => may_match(term),
            Self::Not(_) => true,
            Self::All(parts) => parts.iter().all(|part| part.may_hold(may_match)),
            Self::Any(options) => options.iter().any(|option| option.may_hold(may_match)),
        }
    }

    pub fn has_term(&self, is_it: &impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Term(term) => is_it(term),
            Self::Not(inner) => inner.has_term(is_it),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.has_term(is_it)),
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
