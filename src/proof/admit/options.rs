//! Holds the words of a command against a table of what is harmless.

use regex::Regex;

use super::place::{Place, literal};
use super::tables::VARIABLES;
use super::{Fault, Objection};
use crate::proof::script::Package;
use crate::text::pattern;
use crate::text::words::is_one_of;

/// What a program may be given. A list of names is one string, with spaces between the names.
pub struct Options {
    pub(super) style: Style,
    /// Options that need no value. One whose value is optional is in `values` too.
    pub(super) flags: &'static str,
    pub(super) values: &'static [(Value, &'static str)],
    /// What a word that is no option may be.
    pub(super) operands: Value,
    /// Operands that make it do something else than run tests.
    pub(super) other_commands: &'static str,
    /// Whether `@file` makes it read more arguments from that file.
    pub(super) reads_argument_files: bool,
}

/// The spellings that a program accepts besides `--name value` and `--name=value`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Exact,
    /// `-xvk name` and `-kname`.
    Clustered,
    /// `--run-in-band` for `--runInBand`, and `--no-` before any flag.
    AnyCase,
    /// `--run` and `-test.run` for `-run`.
    Go,
    /// `-Dname=value`: a capital letter has its value attached.
    Java,
    /// `--logger:trx`.
    Dotnet,
}

#[derive(Clone, Copy)]
pub(super) enum Value {
    Nothing,
    /// A name, a number or a filter, which is never opened.
    Text,
    /// Text that a regular expression matches whole. Only such a value may begin with `-`.
    Matching(&'static str),
    /// A test's file, or a pattern for it, which may be followed by `::` and the test's name.
    Test,
    /// A file or folder of tests, for a runner that takes `NAME=value` for a setting.
    TestPath,
    /// A file, a folder or an installed module that is only read.
    Input,
    /// Inputs, separated as in `PATH` or by commas.
    Inputs,
    /// A project's folder or configuration file, from which other paths may be followed.
    Project,
    /// A choice of packages, in each of which the command runs.
    Packages,
    /// A file that is written.
    Report,
    /// A folder in which files are written, and which is not emptied first.
    ReportFolder,
    /// `name=value` or `name:value`, which has a table of its own.
    Setting(&'static Options),
    /// More arguments in one word, as in `PYTEST_ADDOPTS`.
    Arguments(fn() -> &'static Options),
}

impl Options {
    fn has_flag(&self, name: &str) -> bool {
        if self.style == Style::AnyCase
            && let Some(negated) = name.strip_prefix("--no-")
            && self.is_among(&format!("--{negated}"), self.flags)
        {
            return true;
        }
        self.is_among(name, self.flags)
    }

    fn value_of(&self, name: &str) -> Option<Value> {
        let mut values = self.values.iter();
        let (value, _) = values.find(|(_, names)| self.is_among(name, names))?;
        Some(*value)
    }

    fn is_among(&self, name: &str, names: &str) -> bool {
        let mut names = names.split_ascii_whitespace();
        match self.style {
            Style::AnyCase if name.starts_with("--") => {
                let plain = name.replace('-', "");
                names.any(|listed| {
                    listed.starts_with("--") && listed.replace('-', "").eq_ignore_ascii_case(&plain)
                })
            }
            Style::Go => {
                let plain = pattern!(r"^--?(test\.)?").replace(name, "-");
                names.any(|listed| listed == plain)
            }
            _ => names.any(|listed| listed == name),
        }
    }

    /// What one word that begins with `-` asks for.
    fn read<'w>(&self, word: &'w str) -> Option<Parsed<'w>> {
        if word == "--" || self.has_flag(word) {
            return Some(Parsed::Flag);
        }
        if let Some(value) = self.value_of(word) {
            return Some(Parsed::NeedsValue(value));
        }
        if let Some((name, text)) = word.split_once('=') {
            if let Some(value) = self.value_of(name) {
                return Some(Parsed::HasValue(value, text));
            }
            // Such as `--coverage=false` and `--bail=2`.
            if self.has_flag(name) && pattern!("^(true|false|[0-9]+)$").is_match(text) {
                return Some(Parsed::Flag);
            }
        }
        match self.style {
            Style::Clustered => self.read_cluster(word),
            Style::Java if pattern!("^-[A-Z]").is_match(word) => {
                Some(Parsed::HasValue(self.value_of(&word[..2])?, &word[2..]))
            }
            Style::Dotnet => {
                let (name, text) = word.split_once(':')?;
                Some(Parsed::HasValue(self.value_of(name)?, text))
            }
            _ => None,
        }
    }

    fn read_cluster<'w>(&self, word: &'w str) -> Option<Parsed<'w>> {
        for (at, letter) in word.char_indices().skip(1) {
            let name = format!("-{letter}");
            if self.has_flag(&name) {
                continue;
            }
            let value = self.value_of(&name)?;
            return Some(match &word[at + letter.len_utf8()..] {
                "" => Parsed::NeedsValue(value),
                text => Parsed::HasValue(value, text.trim_start_matches('=')),
            });
        }
        Some(Parsed::Flag)
    }
}

enum Parsed<'w> {
    Flag,
    NeedsValue(Value),
    HasValue(Value, &'w str),
}

/// A path that the command writes to.
struct Output {
    /// The words that name it.
    shown: String,
    path: String,
    is_folder: bool,
}

/// Checks the parts of one command.
pub(super) struct Reader<'a> {
    pub place: Place<'a>,
    /// The other folders from which the runner may follow an output's path.
    projects: Vec<Place<'a>>,
    outputs: Vec<Output>,
}

impl<'a> Reader<'a> {
    pub fn new(place: &Place<'a>) -> Self {
        Self {
            place: place.clone(),
            projects: Vec::new(),
            outputs: Vec::new(),
        }
    }

    pub fn variable(&mut self, name: &str, text: &str) -> Result<(), Objection> {
        let Some(value) = VARIABLES.value_of(name) else {
            return Err(Fault::Unknown.of(name));
        };
        let shown = format!("{name}={text}");
        self.value(value, text, &shown).map_err(|it| it.of(&shown))
    }

    pub fn words(&mut self, options: &Options, words: &[String]) -> Result<(), Objection> {
        if options.reads_argument_files
            && let Some(word) = words.iter().find(|word| word.starts_with('@'))
        {
            return Err(Fault::Unknown.of(word));
        }
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let mut parsed = Some(Parsed::HasValue(options.operands, word));
            if word.starts_with('-') {
                parsed = options.read(word);
            } else if is_one_of(word, options.other_commands) {
                parsed = None;
            }
            let (value, text, shown) = match parsed {
                None => return Err(Fault::Unknown.of(word)),
                Some(Parsed::Flag) => continue,
                Some(Parsed::HasValue(value, text)) => (value, text, word.clone()),
                Some(Parsed::NeedsValue(value)) => {
                    let text = words.next().ok_or_else(|| Fault::NoValue.of(word))?;
                    let shown = format!("{word} {text}");
                    // Many runners would take it for the next option.
                    let is_checked = matches!(value, Value::Matching(_));
                    if text.starts_with('-') && !is_checked {
                        return Err(Fault::Unknown.of(&shown));
                    }
                    (value, text.as_str(), shown)
                }
            };
            self.value(value, text, &shown)
                .map_err(|it| it.of(&shown))?;
        }
        Ok(())
    }

    /// Outputs are judged last, since an option such as `--root` may come after them.
    pub fn finish(&self) -> Result<(), Objection> {
        for output in &self.outputs {
            for place in std::iter::once(&self.place).chain(&self.projects) {
                let checked = if output.is_folder {
                    place.check_report_folder(&output.path)
                } else {
                    place.check_report(&output.path)
                };
                checked.map_err(|fault| fault.of(&output.shown))?;
            }
        }
        Ok(())
    }

    fn value(&mut self, value: Value, text: &str, shown: &str) -> Result<(), Fault> {
        match value {
            Value::Nothing => return Err(Fault::Unknown),
            Value::Text => {}
            Value::Matching(pattern) => {
                let whole = Regex::new(&format!("^(?:{pattern})$"));
                if !whole.is_ok_and(|whole| whole.is_match(text)) {
                    return Err(Fault::Unknown);
                }
            }
            Value::TestPath if text.contains('=') => return Err(Fault::Unknown),
            Value::TestPath => _ = self.place.resolve(text)?,
            Value::Test => {
                _ = self
                    .place
                    .resolve(text.split("::").next().unwrap_or(text))?
            }
            Value::Input => _ = self.place.resolve(literal(text)?)?,
            Value::Inputs => {
                for path in std::env::split_paths(text) {
                    for part in path.to_string_lossy().split(',') {
                        self.place.resolve(literal(part)?)?;
                    }
                }
            }
            Value::Project => self.projects.push(self.place.moved_to(text)?),
            Value::Packages => {
                let snapshot = self.place.snapshot;
                for package in Package::all(snapshot) {
                    self.projects.extend(Place::new(snapshot, &package.folder));
                }
            }
            Value::Report | Value::ReportFolder => self.outputs.push(Output {
                shown: shown.to_owned(),
                path: text.to_owned(),
                is_folder: matches!(value, Value::ReportFolder),
            }),
            // Such as `--cov-report=`, which turns the reports off.
            Value::Setting(_) if text.is_empty() => {}
            Value::Setting(settings) => {
                let (name, text) = text.split_once(['=', ':']).unwrap_or((text, ""));
                let is_switch = matches!(text, "" | "true" | "false");
                if !is_switch || !settings.has_flag(name) {
                    self.value(settings.value_of(name).ok_or(Fault::Unknown)?, text, shown)?;
                }
            }
            Value::Arguments(options) => {
                let words = shlex::split(text).ok_or(Fault::Unknown)?;
                self.words(options(), &words).map_err(|it| it.fault)?;
            }
        }
        Ok(())
    }
}
