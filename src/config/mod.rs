//! `roadmap.yaml`: what a user wants other than the defaults.

mod explain_error;
mod rulebook;
mod scope;

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::text::{Text, pattern};

pub use explain_error::explain_yaml_error;
pub use rulebook::{Rule, Severity};
pub use scope::{Role, Scope};

pub const FILE_NAME: &str = "roadmap.yaml";
/// The names that are tried, in order. The first is for projects that keep their own plans under the usual one.
pub const FILE_NAMES: [&str; 3] = [".roadmap.yaml", FILE_NAME, "roadmap.yml"];
const KEYS: [&str; 9] = [
    "specs", "exclude", "frozen", "ids", "rules", "phases", "allow", "waivers", "links",
];

/// Settings for `roadmap`. Every key is optional.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "roadmap.yaml")]
pub struct Settings {
    /// Globs of the documents to read. By default, all Markdown outside test, fixture and vendor folders.
    pub specs: Option<Vec<String>>,
    /// Globs of documents and source files to leave out.
    #[serde(deserialize_with = "or_default")]
    pub exclude: Vec<String>,
    /// Globs of further documents that record the past.
    #[serde(deserialize_with = "or_default")]
    pub frozen: Vec<String>,
    /// Prefixes of criterion IDs, besides EC and those of a recognised dialect.
    #[serde(deserialize_with = "or_default")]
    pub ids: Vec<String>,
    /// The severity of each rule.
    #[serde(deserialize_with = "or_default")]
    pub rules: BTreeMap<Rule, Severity>,
    /// What a document does not say of a phase, keyed by "DOCUMENT#ALIAS".
    #[serde(deserialize_with = "or_default")]
    pub phases: BTreeMap<String, PhaseSetting>,
    /// Commands that `run` and `bite` may execute besides test runners.
    #[serde(deserialize_with = "or_default")]
    pub allow: Vec<String>,
    /// Criteria that are accepted without proof.
    #[serde(deserialize_with = "or_default")]
    pub waivers: Vec<Waiver>,
    /// The address of a line on the forge, with {commit}, {path} and {line} to fill in.
    pub links: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PhaseSetting {
    /// Complete, though its boxes are not ticked.
    Done,
    /// Proven in another repository.
    External,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The criterion's ID, or "DOCUMENT#ID" where several documents declare it.
    pub criterion: String,
    /// Why it is accepted without proof.
    pub reason: String,
    /// The issue that tracks the gap.
    pub issue: Option<String>,
    /// A link to the evidence for work that no test can prove.
    pub evidence: Option<String>,
    /// The last day on which the waiver holds.
    #[schemars(with = "Option<String>")]
    pub until: Option<Date>,
}

/// A key with nothing after it, as when all its entries are commented out, is an empty list.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    input: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}

/// Whether a file is some other tool's: it lists records, and has no key that is ours or a slip for ours.
pub fn is_foreign(bytes: &[u8]) -> bool {
    let text = crate::text::decode(bytes).unwrap_or_default();
    let Ok(entries) = serde_yaml::from_str::<BTreeMap<String, serde_yaml::Value>>(&text) else {
        return false;
    };
    let is_ours = |key: &String| {
        KEYS.iter()
            .any(|own| strsim::damerau_levenshtein(own, &key.to_lowercase()) <= own.len() / 3)
    };
    let lists_records = |value: &serde_yaml::Value| {
        value.as_sequence().is_some_and(|items| {
            items
                .iter()
                .any(|item| item.is_mapping() && item.get("criterion").is_none())
        })
    };
    entries.values().any(lists_records) && !entries.keys().any(is_ours)
}

/// A key, rule or level that is right but for its capitals is taken as meant.
fn read_in_any_case(yaml: &str) -> Result<Settings, serde_yaml::Error> {
    let mut yaml = yaml.to_owned();
    loop {
        let error = match serde_yaml::from_str::<Option<Settings>>(&yaml) {
            Ok(settings) => return Ok(settings.unwrap_or_default()),
            Err(error) => error,
        };
        let (message, line) = (
            error.to_string(),
            error.location().map_or(1, |at| at.line()),
        );
        let word = pattern!("unknown (?:field|variant) `([A-Za-z-]*[A-Z][A-Za-z-]*)`")
            .captures(&message)
            .and_then(|each| each.get(1));
        let word = word
            .map(|word| word.as_str())
            .filter(|word| message.contains(&format!("`{}`", word.to_lowercase())));
        let from: usize = yaml
            .split_inclusive('\n')
            .take(line.saturating_sub(1))
            .map(str::len)
            .sum();
        let Some((word, at)) = word.and_then(|word| Some((word, from + yaml[from..].find(word)?)))
        else {
            return Err(error);
        };
        yaml[at..at + word.len()].make_ascii_lowercase();
    }
}

pub struct Config {
    pub settings: Settings,
    pub scope: Scope,
    /// The file's name as shown to the user.
    pub path: String,
    pub text: std::sync::Arc<Text>,
}

impl Config {
    pub fn parse(path: &str, text: Text) -> Result<Self> {
        let settings = read_in_any_case(text.as_str())
            .map_err(|error| anyhow!(explain_yaml_error(path, &error)))?;
        let scope = Scope::new(&settings).map_err(|error| {
            let line = text.line_of(
                text.as_str()
                    .find(error.glob().unwrap_or_default())
                    .unwrap_or(0),
            );
            anyhow!("{path}:{line}: {error}\nhelp: write a glob such as \"specs/**/*.md\"")
        })?;
        let config = Self {
            settings,
            scope,
            path: path.to_owned(),
            text: text.into(),
        };
        config.validate()?;
        Ok(config)
    }

    /// Where `value` stands in the file, so that a finding can point at it.
    pub fn span_of(&self, value: &str) -> std::ops::Range<usize> {
        let text = self.text.as_str();
        let is_whole = |at: usize| !text[at + value.len()..].starts_with(char::is_alphanumeric);
        let is_comment = |at: usize| {
            text[crate::text::line_start(text, at)..]
                .trim_start()
                .starts_with('#')
        };
        let found = text
            .match_indices(value)
            .find(|&(at, _)| is_whole(at) && !is_comment(at));
        found.map_or(0..0, |(at, _)| at..at + value.len())
    }

    fn validate(&self) -> Result<()> {
        let place = |value: &str| {
            format!(
                "{}:{}",
                self.path,
                self.text.line_of(self.span_of(value).start)
            )
        };
        if let Some(prefix) = self
            .settings
            .ids
            .iter()
            .find(|id| !pattern!("^[A-Z][A-Z0-9]*$").is_match(id))
        {
            bail!(
                "{}: `{prefix}` is no ID prefix\nhelp: use capital letters and digits, as in `ids: [EC, REQ]`",
                place(prefix)
            );
        }
        if let Some(key) = self.settings.phases.keys().find(|key| !key.contains('#')) {
            bail!(
                "{}: `{key}` does not name a document\nhelp: write \"specs/v2.md#{key}\", in quotes",
                place(key)
            );
        }
        if let Some(links) = self
            .settings
            .links
            .as_ref()
            .filter(|links| !pattern!(r"^https?://.*\{path\}").is_match(links))
        {
            bail!(
                "{}: `links` must be an http or https address with {{path}} in it\n\
                 help: write \"https://git.example.com/repo/blob/{{commit}}/{{path}}#L{{line}}\"",
                place(links)
            );
        }
        let is_blank =
            |value: &Option<String>| value.as_deref().is_none_or(|text| text.trim().is_empty());
        for waiver in &self.settings.waivers {
            if waiver.reason.trim().is_empty()
                || (is_blank(&waiver.issue) && is_blank(&waiver.evidence))
            {
                bail!(
                    "{}: the waiver for {} needs a `reason`, and an `issue` or `evidence`\n\
                     help: add `issue: \"#212\"`, in quotes, since YAML reads a bare # as a comment",
                    place(&waiver.criterion),
                    waiver.criterion
                );
            }
        }
        Ok(())
    }

    /// The severity that the user chose for a rule, if any.
    pub fn chosen_severity(&self, rule: Rule) -> Option<Severity> {
        self.settings.rules.get(&rule).copied()
    }

    pub fn is_on(&self, rule: Rule) -> bool {
        self.chosen_severity(rule) != Some(Severity::Off)
    }

    pub fn id_prefixes(&self) -> Vec<String> {
        std::iter::once("EC".to_owned())
            .chain(self.settings.ids.iter().cloned())
            .collect()
    }
}
