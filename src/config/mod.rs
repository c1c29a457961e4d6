//! `roadmap.yaml`: what a user wants other than the defaults.

mod explain_error;
mod rulebook;
mod scope;
mod waived;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_yaml::Value;

use crate::text::{Text, line_start, pattern};

pub use explain_error::explain_yaml_error;
pub use rulebook::{Rule, Severity};
pub use scope::{FrozenBy, Role, Scope};

use waived::Waived;

pub const FILE_NAME: &str = "roadmap.yaml";
/// The names that are tried, in order. The first is for a project that already has a
/// `roadmap.yaml` of its own.
pub const FILE_NAMES: [&str; 3] = [".roadmap.yaml", FILE_NAME, "roadmap.yml"];
const KEYS: [&str; 12] = [
    "specs", "exclude", "frozen", "ids", "labels", "rules", "phases", "allow", "bitten", "waivers",
    "links", "runners",
];

/// Settings for `roadmap`. Every key is optional.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "roadmap.yaml")]
pub struct Settings {
    /// Globs of the documents to read.
    #[schemars(description = "Globs of the documents to read. \
        By default, all Markdown outside test, fixture and vendor folders.")]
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
    /// Further words for phase headings, and for the labels of dependencies and criteria.
    #[serde(deserialize_with = "or_default")]
    pub labels: Labels,
    /// The severity of each rule.
    #[serde(deserialize_with = "or_default")]
    pub rules: BTreeMap<Rule, Severity>,
    /// What a document does not say of a phase, keyed by "DOCUMENT#ALIAS".
    #[serde(deserialize_with = "or_default")]
    pub phases: BTreeMap<String, PhaseSetting>,
    /// Commands that `run`, `tick` and `bite` may execute besides test runners.
    #[serde(deserialize_with = "or_default")]
    pub allow: Vec<String>,
    /// How tests that have no written command are started. The first entry that fits is used.
    #[serde(deserialize_with = "or_default")]
    pub runners: Vec<RunnerSetting>,
    /// Whether `audit` and `tick` ask for tests that caught a mutation. `tick` then runs changed code.
    #[serde(deserialize_with = "or_default")]
    pub bitten: bool,
    /// Criteria that are accepted without proof.
    #[serde(deserialize_with = "or_default")]
    pub waivers: Vec<Waiver>,
    /// The address of a line on the forge, with {commit}, {path} and {line} to fill in.
    pub links: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunnerSetting {
    /// A glob of test files, or a folder.
    pub tests: String,
    /// The command that starts them. Files and filters are added to it.
    pub command: String,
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
    /// An ID, a range of IDs or a list. Write "DOCUMENT#ID" where several documents declare it.
    #[schemars(with = "waived::Written")]
    pub criterion: Waived,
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

/// Whether the text only stands where a reason, an issue or a link is to be written.
fn is_placeholder(text: &str) -> bool {
    let placeholder = pattern!(
        r"(?ix) ^ (?: \W* (?: tbd | tba | tbc | todo | fixme | placeholder ) (?: [\s:,] .* | \W* )
          | \W* (?: (?: your | the | an? | some | insert | add ) [\ _-] )*
            (?: (?: url | link | evidence | issue | ticket | reason | why | number | id | file | path | text
                  | here | none | null | nil | n/?a | unknown | pending | soon | n+ | x+ | 0+ ) [\W_]* )+
          | (?: https?: )? \W* | https?://(?: www\. )? example\.(?: com | org | net ) [/.]*
          | < [^:]* > | \[ [^\]]* \] | \$? \{ .* \} | .* / (?: < [^>]* > | \.\.\. | … | n+ | x{3,} ) ) $"
    );
    // The selector in an emoji such as "⚠️" counts as a word.
    placeholder.is_match(text.replace('\u{FE0F}', "").trim())
}

impl Waiver {
    fn is_justified(&self) -> bool {
        // "Later" may be a reason, but it is nowhere to look.
        let is_place = |text: &String| !is_placeholder(text) && !text.eq_ignore_ascii_case("later");
        !is_placeholder(&self.reason) && self.issue.iter().chain(&self.evidence).any(is_place)
    }
}

/// Whether a file is some other tool's: it lists records, and has no key that looks like ours.
pub fn is_foreign(bytes: &[u8]) -> bool {
    let text = crate::text::decode(bytes).unwrap_or_default();
    let Ok(entries) = serde_yaml::from_str::<BTreeMap<String, Value>>(&text) else {
        return false;
    };
    entries.values().any(lists_foreign_records) && !entries.keys().any(|key| is_like_our_key(key))
}

/// A misspelt key counts as ours, so that it gets an error and the file is not passed over.
fn is_like_our_key(key: &str) -> bool {
    let key = key.to_lowercase();
    KEYS.iter()
        .any(|own| strsim::damerau_levenshtein(own, &key) <= own.len() / 3)
}

/// Of our records, waivers have a `criterion`, and runners are under a key of ours.
fn lists_foreign_records(value: &Value) -> bool {
    let mut items = value.as_sequence().into_iter().flatten();
    items.any(|item| item.is_mapping() && item.get("criterion").is_none())
}

/// A key, rule or level that is right but for its capitals is taken as meant.
///
/// The text is corrected and read again, so that any later error still has its line.
fn read_in_any_case(yaml: &str) -> Result<Settings, serde_yaml::Error> {
    let mut yaml = yaml.to_owned();
    loop {
        let error = match serde_yaml::from_str::<Option<Settings>>(&yaml) {
            Ok(settings) => return Ok(settings.unwrap_or_default()),
            Err(error) => error,
        };
        match miscapitalised_word(&yaml, &error) {
            Some(span) => yaml[span].make_ascii_lowercase(),
            None => return Err(error),
        }
    }
}

/// The word that `error` calls unknown, if the same word in lower case is one that it expects.
fn miscapitalised_word(yaml: &str, error: &serde_yaml::Error) -> Option<Range<usize>> {
    let message = error.to_string();
    let unknown = pattern!("unknown (?:field|variant) `([A-Za-z-]*[A-Z][A-Za-z-]*)`");
    let (_, [word]) = unknown.captures(&message)?.extract();
    if !message.contains(&format!("`{}`", word.to_lowercase())) {
        return None;
    }
    let line = error.location().map_or(1, |location| location.line());
    let earlier_lines = yaml.split_inclusive('\n').take(line.saturating_sub(1));
    let line_offset: usize = earlier_lines.map(str::len).sum();
    let start = line_offset + yaml[line_offset..].find(word)?;
    Some(start..start + word.len())
}

pub struct Config {
    pub settings: Settings,
    pub scope: Scope,
    /// The file's name as shown to the user.
    pub path: String,
    pub text: Arc<Text>,
}

impl Config {
    pub fn parse(path: &str, text: Text) -> Result<Self> {
        let settings = read_in_any_case(text.as_str())
            .map_err(|error| anyhow!(explain_yaml_error(path, &error)))?;
        let scope = match Scope::new(&settings) {
            Ok(scope) => scope,
            Err(error) => {
                let glob = error.glob().unwrap_or_default();
                let line = text.line_of(text.as_str().find(glob).unwrap_or(0));
                bail!("{path}:{line}: {error}\nhelp: write a glob such as \"specs/**/*.md\"");
            }
        };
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
    pub fn span_of(&self, value: &str) -> Range<usize> {
        let text = self.text.as_str();
        for (start, _) in text.match_indices(value) {
            let end = start + value.len();
            let is_part_of_a_word = text[end..].starts_with(char::is_alphanumeric);
            let from_line_start = &text[line_start(text, start)..];
            let is_in_a_comment = from_line_start.trim_start().starts_with('#');
            if !is_part_of_a_word && !is_in_a_comment {
                return start..end;
            }
        }
        0..0
    }

    /// The file and line of `value`, as `FILE:LINE`.
    fn place_of(&self, value: &str) -> String {
        let line = self.text.line_of(self.span_of(value).start);
        format!("{}:{line}", self.path)
    }

    fn validate(&self) -> Result<()> {
        for prefix in &self.settings.ids {
            if !pattern!("^[A-Z][A-Z0-9]*$").is_match(prefix) {
                bail!(
                    "{}: `{prefix}` is no ID prefix\n\
                     help: use capital letters and digits, as in `ids: [EC, REQ]`",
                    self.place_of(prefix)
                );
            }
        }
        let labels = &self.settings.labels;
        let mut all = (labels.phase.iter().chain(&labels.depends)).chain(&labels.criteria);
        if let Some(label) = all.find(|label| !label.contains(char::is_alphabetic)) {
            bail!(
                "{}: the label `{label}` has no word in it\n\
                 help: write the words alone, as in `labels: {{phase: [Sprint]}}`",
                self.place_of("labels")
            );
        }
        for key in self.settings.phases.keys() {
            if !key.contains('#') {
                bail!(
                    "{}: `{key}` does not name a document\n\
                     help: write \"specs/v2.md#{key}\", in quotes",
                    self.place_of(key)
                );
            }
        }
        if let Some(links) = &self.settings.links
            && !pattern!(r"^https?://.*\{path\}").is_match(links)
        {
            bail!(
                "{}: `links` must be an http or https address with {{path}} in it\n\
                 help: write \"https://git.example.com/repo/blob/{{commit}}/{{path}}#L{{line}}\"",
                self.place_of(links)
            );
        }
        for runner in &self.settings.runners {
            if runner.tests.trim().is_empty() || runner.command.trim().is_empty() {
                bail!(
                    "{}: each entry of `runners` needs `tests` and a `command`\n\
                     help: write `- {{tests: src, command: npx tsx --test}}`",
                    self.place_of("runners")
                );
            }
        }
        for waiver in &self.settings.waivers {
            if !waiver.is_justified() {
                bail!(
                    "{}: the waiver for {} needs a `reason`, and an `issue` or `evidence`; a placeholder such as `URL` or `tbd` is none\n\
                     help: add `issue: \"#212\"`, in quotes, \
                     since YAML reads a bare # as a comment",
                    self.place_of(&waiver.criterion.names()[0]),
                    waiver.criterion
                );
            }
        }
        Ok(())
    }

    /// The first entry of `runners:` that covers a test file.
    pub fn runner_for(&self, path: &str) -> Option<&RunnerSetting> {
        let place = self.scope.runners.iter().position(|it| it.is_match(path))?;
        self.settings.runners.get(place)
    }

    /// The severity that the user chose for a rule, if any.
    pub fn chosen_severity(&self, rule: Rule) -> Option<Severity> {
        self.settings.rules.get(&rule).copied()
    }

    pub fn is_on(&self, rule: Rule) -> bool {
        self.chosen_severity(rule) != Some(Severity::Off)
    }

    pub fn id_prefixes(&self) -> Vec<String> {
        let mut prefixes = vec!["EC".to_owned()];
        prefixes.extend_from_slice(&self.settings.ids);
        prefixes
    }
}

/// Words that are read as well as the usual ones, in any letter case.
#[derive(Clone, Debug, Default, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Labels {
    /// Words that stand for "Phase" in a heading such as "Phase 2 — Sync".
    #[serde(deserialize_with = "or_default")]
    pub phase: Vec<String>,
    /// Words that stand for "Depends on".
    #[serde(deserialize_with = "or_default")]
    pub depends: Vec<String>,
    /// Words that stand for "Acceptance criteria".
    #[serde(deserialize_with = "or_default")]
    pub criteria: Vec<String>,
}
