//! pytest's `-k`, `-m` and `--deselect`, which narrow down the tests that were collected.

use super::config::Config;
use super::target::spell_id;
use crate::code::{Cases, Test, Variant};
use crate::proof::Selection;
use crate::proof::runner::options::Arguments;
use crate::proof::selection::expression::{Expression, word_or_bracket};
use crate::proof::selection::unknown;
use crate::proof::selection::vocabulary::Vocabularies;
use crate::text::words;

pub struct Filter<'a> {
    /// The `-k` or else the `-m` expression as written, for messages.
    pub written: &'a str,
    pub keyword: Option<Expression>,
    marker: Option<Expression>,
    deselected: Vec<&'a str>,
    /// The folder from which node IDs start.
    root: &'a str,
    escapes_ids: bool,
}

impl<'a> Filter<'a> {
    pub fn read(arguments: &Arguments<'a>, config: &'a Config) -> Result<Self, Selection> {
        let keyword = arguments.last("-k");
        let marker = arguments.last("-m");
        Ok(Self {
            written: keyword.or(marker).unwrap_or_default(),
            keyword: parse_expression(keyword.unwrap_or_default())?,
            marker: parse_expression(marker.unwrap_or_default())?,
            deselected: arguments.values("--deselect"),
            root: &config.root,
            escapes_ids: config.escapes_ids,
        })
    }

    fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.keyword.iter().chain(&self.marker)
    }

    /// Whether a test must match some term to pass, as with `a or b` and unlike `not a`.
    pub fn asks_for_something(&self) -> bool {
        self.expressions()
            .any(|expression| !expression.holds(&|_| false))
    }

    /// For each file, whether a search of its words leaves it possible that a test in it passes.
    pub fn may_accept_files(&self, files: &Vocabularies) -> Vec<bool> {
        let mut holders = Vec::new();
        for term in self.expressions().flat_map(Expression::wanted_terms) {
            holders.push((term, files.with_all(&words_of(term))));
        }
        let mut accepted = Vec::new();
        for file in 0..files.count() {
            let may_match = |term: &str| holders.iter().any(|(it, has)| *it == term && has[file]);
            accepted.push(self.expressions().all(|it| it.may_hold(&may_match)));
        }
        accepted
    }

    /// Whether `term` may be among the keywords of a test whose IDs are made from `id_source`.
    pub fn may_have_keyword(&self, path: &str, test: &Test, id_source: &str, term: &str) -> bool {
        let text = format!("{} {id_source} true false", test.own_name()).to_lowercase();
        words_of(term).iter().all(|word| text.contains(word))
            || self.items(path, test).any(|item| item.has_keyword(term))
    }

    pub fn accepts(&self, path: &str, test: &Test) -> bool {
        self.items(path, test).any(|item| self.accepts_item(&item))
    }

    /// Whether the test is accepted, and has `term` among its keywords too.
    pub fn accepts_with_keyword(&self, path: &str, test: &Test, term: &str) -> bool {
        self.items(path, test)
            .any(|item| item.has_keyword(term) && self.accepts_item(&item))
    }

    fn items<'t>(&self, path: &'t str, test: &'t Test) -> impl Iterator<Item = Item<'t>> {
        let path = path
            .strip_prefix(self.root)
            .unwrap_or(path)
            .trim_start_matches('/');
        let cases = match &test.cases {
            Cases::Known(cases) if !cases.is_empty() => cases.iter().map(Some).collect(),
            _ => vec![None],
        };
        let escapes_ids = self.escapes_ids;
        cases.into_iter().map(move |case| Item {
            path,
            test,
            case,
            escapes_ids,
        })
    }

    fn accepts_item(&self, item: &Item) -> bool {
        let has_keyword = |term: &str| item.has_keyword(term);
        let has_mark = |term: &str| item.marks().any(|mark| mark == term);
        let is_under = |id: &&str| item.node_id().starts_with(id.trim_start_matches("./"));
        self.keyword.iter().all(|it| it.holds(&has_keyword))
            && self.marker.iter().all(|it| it.holds(&has_mark))
            && !self.deselected.iter().any(is_under)
    }
}

fn parse_expression(text: &str) -> Result<Option<Expression>, Selection> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let Some(expression) = Expression::parse(text, word_or_bracket()) else {
        let shown = words::shorten(text, 60);
        return Err(unknown(&format!("the filter `{shown}` cannot be read")));
    };
    Ok(Some(expression))
}

/// Digits at the end of a word are not looked for, because pytest may have added them to an ID.
fn words_of(term: &str) -> Vec<String> {
    let unnumbered = words::split(term).map(|word| word.trim_end_matches(char::is_numeric));
    unnumbered.map(str::to_lowercase).collect()
}

/// What pytest filters: a plain test, or one case of a parametrized test.
struct Item<'a> {
    /// From pytest's root folder.
    path: &'a str,
    test: &'a Test,
    case: Option<&'a Variant>,
    escapes_ids: bool,
}

impl Item<'_> {
    fn with_case_id(&self, name: &str) -> String {
        match self.case {
            Some(case) => format!("{name}[{}]", spell_id(&case.id, self.escapes_ids)),
            None => name.to_owned(),
        }
    }

    fn node_id(&self) -> String {
        format!("{}::{}", self.path, self.with_case_id(&self.test.name()))
    }

    fn marks(&self) -> impl Iterator<Item = &str> {
        let of_case = self.case.iter().flat_map(|case| &case.marks);
        self.test.marks.iter().chain(of_case).map(String::as_str)
    }

    /// `-k` looks inside the names of folders, the file, classes, the function and its marks.
    fn has_keyword(&self, term: &str) -> bool {
        let term = term.to_lowercase();
        let has_term = |name: &str| name.to_lowercase().contains(&term);
        self.path.split('/').any(has_term)
            || self.test.names.iter().any(|name| has_term(name))
            || has_term(&self.with_case_id(self.test.own_name()))
            || self.marks().any(has_term)
    }
}
