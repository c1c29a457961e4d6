//! Programs that only start another program, such as `uv run`, `npx` and `python -m`.

use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

const OPTIONS_WITH_VALUE: &str = "--project --directory --with --python -p --extra --group \
    --package --env-file --filter -F --dir -C --cwd --prefix";
const FOLDER_OPTIONS: &str = "--directory --dir -C --cwd";

pub struct Launcher<'a> {
    /// How many words the launcher and its options take.
    pub word_count: usize,
    /// The folder that one of its options moves to.
    pub folder: Option<&'a str>,
}

impl<'a> Launcher<'a> {
    /// The launcher at the start of `words`, if there is one.
    pub fn read(words: &'a [String]) -> Option<Self> {
        let program = paths::name(words.first()?);
        match (program, word_at(words, 1)) {
            ("uv" | "poetry" | "pdm" | "pipenv" | "hatch" | "rye", "run") | ("npm", "exec") => {
                Some(Self::with_options(words, 2))
            }
            ("npx" | "pnpm" | "yarn" | "bunx" | "uvx", _) => Some(Self::with_options(words, 1)),
            _ if pattern!(r"^(python[0-9.]*|py)(\.exe)?$").is_match(program) => Self::python(words),
            _ => None,
        }
    }

    /// Python is a launcher only with `-m`, and only harmless options may come before that.
    fn python(words: &[String]) -> Option<Self> {
        let module_flag = words.iter().take(4).position(|word| word == "-m")?;
        for option in &words[1..module_flag] {
            if !is_one_of(option, "-u -B -I -q -3") {
                return None;
            }
        }
        Some(Self {
            word_count: module_flag + 1,
            folder: None,
        })
    }

    fn with_options(words: &'a [String], first_option: usize) -> Self {
        let mut next = first_option;
        let mut folder = None;
        while let Some(word) = words.get(next)
            && (word.starts_with('-') || word == "exec")
        {
            next += 1;
            let (option, value) = match word.split_once('=') {
                Some(pair) => pair,
                None if is_one_of(word, OPTIONS_WITH_VALUE) => {
                    let value = word_at(words, next);
                    next += 1;
                    (word.as_str(), value)
                }
                None => continue,
            };
            if is_one_of(option, FOLDER_OPTIONS) {
                folder = Some(value);
            }
        }
        Self {
            word_count: next.min(words.len()),
            folder,
        }
    }
}

fn word_at(words: &[String], index: usize) -> &str {
    words.get(index).map_or("", String::as_str)
}
