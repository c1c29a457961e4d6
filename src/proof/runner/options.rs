//! The table of a program's options, and the parser that both selection and safety read it with.
//!
//! Whatever empties a folder that it names, rewrites snapshots, starts another program, takes code
//! as its value, installs, uploads, listens on a port or waits for a person is not harmless. Such a
//! flag is left out of its table, and such an option with a value is listed as [`Takes::Unsafe`].

use crate::text::words::is_one_of;

/// What a program may be given. A list of names is one string, with spaces between the names.
pub struct Options {
    pub style: Style,
    /// Options that need no value. One whose value is optional is in `values` too.
    pub flags: &'static str,
    /// Flags that bear on which tests run.
    pub filter_flags: &'static str,
    pub values: &'static [(Takes, &'static str)],
    /// What a word that is no option may be.
    pub operands: Takes,
    /// Operands that make it do something else than run tests.
    pub other_commands: &'static str,
    /// Whether `@file` makes it read more arguments from that file.
    pub reads_argument_files: bool,
}

/// The spellings that a program accepts besides `--name value` and `--name=value`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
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

/// What an option's value is, which decides whether it is safe.
#[derive(Clone, Copy)]
pub enum Takes {
    /// A value that only an entry in `allow:` permits.
    Unsafe,
    /// A name or a number, which is never opened and selects nothing.
    Text,
    /// Text that bears on which tests run.
    Filter,
    /// The word `false`, for a flag that is harmless only when turned off.
    False,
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

/// Permits no word at all. The other tables start from it.
pub const NOTHING: Options = Options {
    style: Style::Exact,
    flags: "",
    filter_flags: "",
    values: &[],
    operands: Takes::Unsafe,
    other_commands: "",
    reads_argument_files: false,
};

/// A name that cannot be a path or a URL.
pub const NAME: Takes = Takes::Matching("[A-Za-z0-9_][A-Za-z0-9_.,+-]*");

/// One option in a word of a command.
#[derive(Clone, Copy)]
pub struct Given<'w> {
    /// As the table spells it.
    pub name: &'w str,
    /// `None` for a flag.
    pub takes: Option<Takes>,
    /// The value, if it is in the same word.
    pub attached: Option<&'w str>,
}

impl<'w> Given<'w> {
    fn new(name: &'w str, takes: Option<Takes>) -> Self {
        Self {
            name,
            takes,
            attached: None,
        }
    }

    fn with(self, value: &'w str) -> Self {
        Self {
            attached: Some(value),
            ..self
        }
    }
}

impl Options {
    pub fn flag(&self, name: &str) -> Option<Given<'static>> {
        let listed = self
            .find(name, self.flags)
            .or_else(|| self.find(name, self.filter_flags))?;
        Some(Given::new(listed, None))
    }

    fn with_value(&self, name: &str) -> Option<Given<'static>> {
        let mut rows = self.values.iter();
        rows.find_map(|(takes, names)| Some(Given::new(self.find(name, names)?, Some(*takes))))
    }

    pub fn value_of(&self, name: &str) -> Option<Takes> {
        self.with_value(name)?.takes
    }

    /// Whether the word after this one is its value.
    pub fn needs_value(&self, word: &str) -> bool {
        let last = self.read(word).and_then(|mut options| options.pop());
        last.is_some_and(|option| option.takes.is_some() && option.attached.is_none())
    }

    fn find(&self, name: &str, names: &'static str) -> Option<&'static str> {
        let mut names = names.split_ascii_whitespace();
        match self.style {
            Style::AnyCase if name.starts_with("--") => {
                names.find(|listed| listed.starts_with("--") && letters(listed).eq(letters(name)))
            }
            Style::Go => {
                let bare = name.strip_prefix("--").or(name.strip_prefix('-'))?;
                let bare = bare.strip_prefix("test.").unwrap_or(bare);
                names.find(|listed| listed.strip_prefix('-') == Some(bare))
            }
            _ => names.find(|listed| *listed == name),
        }
    }

    fn flag_or_negation<'w>(&self, name: &'w str) -> Option<Given<'w>> {
        if self.style == Style::AnyCase
            && let Some(negated) = name.strip_prefix("--no-")
            && self.flag(&format!("--{negated}")).is_some()
        {
            return Some(Given::new(name, None));
        }
        self.flag(name)
    }

    /// The options in one word that begins with `-`, or `None` if the table lacks any of them.
    pub fn read<'w>(&self, word: &'w str) -> Option<Vec<Given<'w>>> {
        if word == "--" {
            return Some(vec![Given::new(word, None)]);
        }
        if let Some(option) = self
            .flag_or_negation(word)
            .or_else(|| self.with_value(word))
        {
            return Some(vec![option]);
        }
        if let Some((name, text)) = word.split_once('=') {
            if let Some(option) = self.with_value(name) {
                return Some(vec![option.with(text)]);
            }
            let is_number = !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
            // Such as `--coverage=false` and `--bail=2`.
            if let Some(flag) = self.flag_or_negation(name)
                && (is_one_of(text, "true false") || is_number)
            {
                return Some(vec![flag.with(text)]);
            }
        }
        let (name, text) = match self.style {
            Style::Clustered => return self.read_cluster(word),
            Style::Java if matches!(word.as_bytes(), [b'-', b'A'..=b'Z', ..]) => word.split_at(2),
            Style::Dotnet => word.split_once(':')?,
            _ => return None,
        };
        Some(vec![self.with_value(name)?.with(text)])
    }

    fn read_cluster<'w>(&self, word: &'w str) -> Option<Vec<Given<'w>>> {
        let mut options = Vec::new();
        for (at, letter) in word.char_indices().skip(1) {
            let name = format!("-{letter}");
            if let Some(flag) = self.flag(&name) {
                options.push(flag);
                continue;
            }
            let option = self.with_value(&name)?;
            options.push(match &word[at + letter.len_utf8()..] {
                "" => option,
                text => option.with(text.trim_start_matches('=')),
            });
            break;
        }
        Some(options)
    }

    /// The likeliest reading of a word that the table lacks. It is never taken as safe.
    fn guess<'w>(&self, word: &'w str) -> Given<'w> {
        if let Some((short, text)) = word.split_at_checked(2)
            && let Some(option) = self.with_value(short)
        {
            return option.with(text);
        }
        match word.split_once('=') {
            Some((name, text)) => Given::new(name, None).with(text),
            None => Given::new(word, None),
        }
    }
}

/// What `--run-in-band` and `--runInBand` have in common.
fn letters(name: &str) -> impl Iterator<Item = u8> {
    let letters = name.bytes().filter(|byte| *byte != b'-');
    letters.map(|byte| byte.to_ascii_lowercase())
}

/// A runner's arguments, sorted into options and positional arguments.
#[derive(Default)]
pub struct Arguments<'a> {
    /// Each option's name and value. The value of a flag is empty.
    options: Vec<(&'a str, &'a str)>,
    pub positional: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    pub fn read(words: impl IntoIterator<Item = &'a String>, table: &Options) -> Self {
        let mut arguments = Self::default();
        let mut words = words.into_iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                arguments.positional.push(word);
                continue;
            }
            let uses = table.read(word).unwrap_or_else(|| vec![table.guess(word)]);
            for option in uses {
                let value = option.attached.or_else(|| match option.takes {
                    Some(Takes::False) => words.next_if_eq(&"false"),
                    Some(_) => words.next(),
                    // A number after a flag, as in `--bail 1`, is its value and not a filter.
                    None => words.next_if(|next| next.parse::<u32>().is_ok() && word != "--exact"),
                });
                arguments
                    .options
                    .push((option.name, value.unwrap_or_default()));
            }
        }
        arguments
    }

    /// The values of the options listed in `names`, in order.
    pub fn values(&self, names: &str) -> Vec<&'a str> {
        self.options
            .iter()
            .filter(|(name, _)| is_one_of(name, names))
            .map(|(_, value)| *value)
            .collect()
    }

    /// The positional arguments, or the runner's own default if there are none.
    pub fn positional_or(&self, default: &'a str) -> Vec<&'a str> {
        if self.positional.is_empty() {
            return vec![default];
        }
        self.positional.clone()
    }

    pub fn last(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    pub fn has(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| is_one_of(name, names))
    }
}

/// Whether `word` is one of the options in `names`, with or without `=value`.
pub fn is_option(word: &str, names: &str) -> bool {
    is_one_of(word.split('=').next().unwrap_or(word), names)
}

/// Removes options together with their values.
pub fn remove_options(words: &mut Vec<String>, names: &str) {
    while let Some(at) = words.iter().position(|word| is_option(word, names)) {
        let option = words.remove(at);
        if !option.contains('=') && at < words.len() {
            words.remove(at);
        }
    }
}
