//! Titles with placeholders that are filled in at run time, such as `adds %i` and `${name} works`.

use regex::Regex;

use super::{Cases, Test};
use crate::text::pattern;
use crate::text::words::is_one_of;

/// A JavaScript test's titles, joined and cut at each placeholder.
pub struct Template {
    /// The text before, between and after the placeholders.
    fixed: Vec<String>,
    has_only_numbers: bool,
}

impl Template {
    pub(super) fn placeholders() -> &'static Regex {
        pattern!(r"%[a-zO#$%]|\$\{[^}]*\}|\$[A-Za-z0-9_.#]+")
    }

    /// The placeholder for a title that is an expression. The test carries it among its marks.
    pub fn placeholder(expression: &str) -> String {
        format!("${{{}}}", expression.replace('}', ")"))
    }

    /// The titles of a test's groups and its own. `Map.name` gives `Map`.
    pub fn titles(test: &Test) -> Vec<String> {
        let mut titles = Vec::new();
        for name in &test.names {
            let placeholder = Self::placeholder(name);
            if !test.marks.contains(&placeholder) {
                titles.push(name.clone());
            } else if let Some(class) = pattern!(r"^([A-Z][a-z]\w*)\.name$").captures(name) {
                titles.push(class[1].to_owned());
            } else {
                titles.push(placeholder);
            }
        }
        titles
    }

    pub fn of(test: &Test, separator: &str) -> Self {
        let title = Self::titles(test).join(separator);
        let mut template = Self {
            fixed: Vec::new(),
            has_only_numbers: true,
        };
        let mut start = 0;
        for found in Self::placeholders().find_iter(&title) {
            if found.as_str() == "%%" {
                continue;
            }
            template.has_only_numbers &= is_one_of(found.as_str(), "%i %d %f %# %$ $#");
            template.fixed.push(title[start..found.start()].to_owned());
            start = found.end();
        }
        template.fixed.push(title[start..].to_owned());
        template
    }

    /// The pattern that a test's reported titles fit, if they are not as written.
    pub fn pattern(test: &Test) -> Option<Regex> {
        if test.cases == Cases::One {
            return None;
        }
        let template = Self::of(test, " ");
        // A title that is nothing but an expression would claim the results of every test.
        let is_blank = template.fixed.iter().all(|part| part.trim().is_empty());
        if is_blank && test.marks.contains(&Self::placeholder(test.own_name())) {
            return None;
        }
        let mut parts = Vec::new();
        for part in &template.fixed {
            parts.push(regex::escape(&part.replace(" > ", " ")).replace("%%", "%%?"));
        }
        Regex::new(&format!("^{}$", parts.join(".*"))).ok()
    }

    /// Whether a filter could match some filling. Only a filter of plain text can be ruled out.
    pub fn may_match(&self, filter: &str) -> bool {
        let Some(plain) = pattern!(r"^(\^?)([^\\.+*?()|\[\]{}^$]*)(\$?)$").captures(filter) else {
            return true;
        };
        let [start, text, end] = plain.extract().1;
        let text = text.to_lowercase();
        let fixed: Vec<String> = self
            .fixed
            .iter()
            .map(|part| part.to_lowercase().replace("%%", "%"))
            .collect();
        if self.has_only_numbers {
            let number = pattern!(r"-?\d[\d.]*|\bnan\b|-?infinity");
            let title = fixed.join("0");
            return number
                .replace_all(&title, "0")
                .contains(&*number.replace_all(&text, "0"));
        }
        let head = fixed.first().map_or("", String::as_str);
        let tail = fixed.last().map_or("", String::as_str);
        let start_fits = start.is_empty() || text.starts_with(head) || head.starts_with(&text);
        let end_fits = end.is_empty() || text.ends_with(tail) || tail.ends_with(&text);
        start_fits && end_fits
    }
}

/// A regular expression for all that a title may become.
pub fn expression(title: &str, placeholder: &Regex) -> String {
    let fixed: Vec<String> = placeholder.split(title).map(regex::escape).collect();
    fixed.join(".*")
}

/// Whether a title is nothing but placeholders, and so would claim the results of other tests.
pub fn is_blank(title: &str, placeholder: &Regex) -> bool {
    placeholder.split(title).all(|part| part.trim().is_empty())
}

/// The text of a string literal, without its quotes and the backslashes that escape quotes.
pub fn unquoted(literal: &str) -> Option<String> {
    let quote = literal.get(..1).filter(|it| ["\"", "'"].contains(it))?;
    let inner = literal[1..].strip_suffix(quote)?;
    Some(
        inner
            .replace(&format!("\\{quote}"), quote)
            .replace("\\\\", "\\"),
    )
}

/// What is inside each double-quoted string in some code.
pub fn strings_in(code: &str) -> impl Iterator<Item = &str> {
    let strings = pattern!(r#""((?:[^"\\]|\\.)*)""#).captures_iter(code);
    strings.map(|found| found.extract::<1>().1[0])
}
