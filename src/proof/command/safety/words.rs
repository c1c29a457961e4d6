//! Holds the words and the variables of a command against tables of what is harmless.

use regex::Regex;

use super::place::{Place, literal};
use super::{Fault, Objection};
use crate::proof::Invocation;
use crate::proof::command::invocation::folder_inside_repository;
use crate::proof::command::launcher::{Launcher, options_of};
use crate::proof::command::script::Package;
use crate::proof::runner::minitest::RUBY;
use crate::proof::runner::options::{Given, NAME, NOTHING, Options, Takes};
use crate::proof::runner::{go, javascript, pytest};
use crate::repo::paths;
use crate::text::words::is_one_of;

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
            let (value, attached) = if word.starts_with('-') {
                let mut given = options.read(word).ok_or_else(|| Fault::Unknown.of(word))?;
                // Only the last option of a word can have a value.
                match given.pop() {
                    Some(Given {
                        takes: Some(value),
                        attached,
                        ..
                    }) => (value, attached),
                    _ => continue,
                }
            } else {
                (options.operands, Some(word.as_str()))
            };
            if matches!(value, Takes::Unsafe) || is_one_of(word, options.other_commands) {
                return Err(Fault::Unknown.of(word));
            }
            let (text, shown) = match attached {
                Some(text) => (text, word.clone()),
                None => {
                    let text = words.next().ok_or_else(|| Fault::NoValue.of(word))?;
                    let shown = format!("{word} {text}");
                    // Many runners would take it for the next option.
                    if text.starts_with('-') && !matches!(value, Takes::Matching(_)) {
                        return Err(Fault::Unknown.of(&shown));
                    }
                    (text.as_str(), shown)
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

    fn value(&mut self, value: Takes, text: &str, shown: &str) -> Result<(), Fault> {
        match value {
            Takes::Text | Takes::Filter => {}
            Takes::False if text == "false" => {}
            Takes::Unsafe | Takes::False => return Err(Fault::Unknown),
            Takes::Matching(pattern) => {
                let whole = Regex::new(&format!("^(?:{pattern})$"));
                if !whole.is_ok_and(|whole| whole.is_match(text)) {
                    return Err(Fault::Unknown);
                }
            }
            Takes::TestPath if text.contains('=') => return Err(Fault::Unknown),
            Takes::TestPath => _ = self.place.resolve(text)?,
            Takes::Test => {
                let file = text.split("::").next().unwrap_or(text);
                self.place.resolve(file)?;
            }
            Takes::Input => _ = self.place.resolve(literal(text)?)?,
            Takes::Inputs => {
                for path in std::env::split_paths(text) {
                    for part in path.to_string_lossy().split(',') {
                        self.place.resolve(literal(part)?)?;
                    }
                }
            }
            Takes::Project => self.projects.push(self.place.moved_to(text)?),
            Takes::Packages => {
                let snapshot = self.place.snapshot;
                for package in Package::all(snapshot) {
                    self.projects.extend(Place::new(snapshot, &package.folder));
                }
            }
            Takes::Report | Takes::ReportFolder => self.outputs.push(Output {
                shown: shown.to_owned(),
                path: text.to_owned(),
                is_folder: matches!(value, Takes::ReportFolder),
            }),
            // Such as `--cov-report=`, which turns the reports off.
            Takes::Setting(_) if text.is_empty() => {}
            Takes::Setting(settings) => {
                let (name, text) = text.split_once(['=', ':']).unwrap_or((text, ""));
                let is_switch = matches!(text, "" | "true" | "false");
                if !is_switch || settings.flag(name).is_none() {
                    self.value(settings.value_of(name).ok_or(Fault::Unknown)?, text, shown)?;
                }
            }
            Takes::Arguments(options) => {
                let words = shlex::split(text).ok_or(Fault::Unknown)?;
                self.words(options(), &words).map_err(|it| it.fault)?;
            }
        }
        Ok(())
    }
}

/// The variables that a command may set, whatever it starts.
const VARIABLES: Options = Options {
    values: &[
        (
            Takes::Text,
            "CI TZ DEBUG VERBOSE LOG_LEVEL NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE COLUMNS \
            SEED PORT HEADLESS OMP_NUM_THREADS MKL_NUM_THREADS OPENBLAS_NUM_THREADS \
            CUDA_VISIBLE_DEVICES TOKENIZERS_PARALLELISM HF_HUB_OFFLINE TRANSFORMERS_OFFLINE \
            PYTHONHASHSEED PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONWARNINGS PYTHONUTF8 \
            PYTHONIOENCODING PYTHONDEVMODE PYTHONFAULTHANDLER PYTHONASYNCIODEBUG PYTHONNOUSERSITE \
            PYTHONSAFEPATH PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTEST_TIMEOUT \
            PYTEST_XDIST_AUTO_NUM_WORKERS HYPOTHESIS_PROFILE UV_NO_SYNC UV_FROZEN UV_LOCKED \
            UV_OFFLINE RUST_BACKTRACE RUST_LIB_BACKTRACE RUST_LOG RUST_MIN_STACK \
            RUST_TEST_THREADS RUST_TEST_NOCAPTURE CARGO_TERM_COLOR CARGO_INCREMENTAL \
            CARGO_BUILD_JOBS CARGO_NET_OFFLINE NEXTEST_RETRIES PROPTEST_CASES QUICKCHECK_TESTS \
            SQLX_OFFLINE CGO_ENABLED GOMAXPROCS GOGC GOMEMLIMIT GODEBUG GOTRACEBACK GOEXPERIMENT \
            GO111MODULE NODE_NO_WARNINGS TS_NODE_TRANSPILE_ONLY DEBUG_PRINT_LIMIT \
            PARALLEL_WORKERS COVERAGE CTEST_OUTPUT_ON_FAILURE CTEST_PARALLEL_LEVEL DOTNET_NOLOGO \
            DOTNET_CLI_TELEMETRY_OPTOUT",
        ),
        (
            NAME,
            "LANG LC_ALL TERM NODE_ENV BABEL_ENV DJANGO_SETTINGS_MODULE MPLBACKEND \
            QT_QPA_PLATFORM NEXTEST_PROFILE GOOS GOARCH XDEBUG_MODE",
        ),
        // The tests of these frameworks empty the database of the environment that is named.
        (
            Takes::Matching("(?i)test|testing|ci"),
            "ENV ENVIRONMENT APP_ENV RAILS_ENV RACK_ENV FLASK_ENV ASPNETCORE_ENVIRONMENT \
            DOTNET_ENVIRONMENT SPRING_PROFILES_ACTIVE",
        ),
        (Takes::Matching("off"), "GOWORK GOPROXY"),
        (Takes::Matching("local"), "GOTOOLCHAIN"),
        (Takes::Matching("no"), "INSTA_UPDATE"),
        (
            Takes::Matching(r"(-[DWA] ?[\w:-]+ ?|--cfg[ =]\w+ ?)*"),
            "RUSTFLAGS RUSTDOCFLAGS",
        ),
        (
            Takes::Matching("(-X(mx|ms|ss)[0-9]+[kKmMgG]? ?)*"),
            "MAVEN_OPTS GRADLE_OPTS JAVA_OPTS JAVA_TOOL_OPTIONS",
        ),
        (Takes::Matching("(-W[0-2]? ?|-w ?)*"), "RUBYOPT"),
        (Takes::Inputs, "PYTHONPATH NODE_PATH RUBYLIB"),
        (Takes::Input, "BUNDLE_GEMFILE TS_NODE_PROJECT"),
        (Takes::Report, "COVERAGE_FILE"),
        (Takes::ReportFolder, "TMPDIR CARGO_TARGET_DIR"),
        (
            Takes::Arguments(|| &pytest::options::OPTIONS),
            "PYTEST_ADDOPTS",
        ),
        (
            Takes::Arguments(|| &javascript::options::NODE),
            "NODE_OPTIONS",
        ),
        (Takes::Arguments(|| &go::OPTIONS), "GOFLAGS"),
    ],
    ..NOTHING
};

/// Options of npx, bunx and uv that fetch a package, or agree to that beforehand.
const INSTALLING: &str = "-y --yes -p --package --with --with-editable --with-requirements \
    --python -U --upgrade --upgrade-package --reinstall --isolated";

/// Checks the words before a runner's arguments: its launchers, and its own name.
/// `place` is where the runner starts, and the reader is left there.
pub(super) fn check_launchers<'a>(
    invocation: &Invocation,
    place: &Place<'a>,
    reader: &mut Reader<'a>,
) -> Result<(), Objection> {
    let mut folder = invocation.folder.clone().unwrap_or_default();
    let mut start = 0;
    while let Some(launcher) = Launcher::read(&invocation.words[start..]) {
        let (own, rest) = invocation.words[start..].split_at(launcher.word_count);
        check_program(&folder, &own[0])?;
        reader.place = Place::new(place.snapshot, &folder).ok_or(Fault::Outside.of(&folder))?;
        check_launcher(own, rest, reader)?;
        if let Some(target) = launcher.folder {
            folder = folder_inside_repository(&folder, target).ok_or(Fault::Outside.of(target))?;
        }
        start += launcher.word_count;
    }
    reader.place = place.clone();

    let name = &invocation.words[start..invocation.first_argument];
    if name.first().is_some_and(|it| paths::stem(it) == "ruby") {
        check_program(&folder, &name[0])?;
        return reader.words(&RUBY, &name[1..]);
    }
    // Such as `php vendor/bin/phpunit` and `cargo +nightly test`.
    for word in name {
        check_program(&folder, word.trim_start_matches('+'))?;
    }
    Ok(())
}

/// Links are not followed, since the `python` of a virtual environment is one.
fn check_program(folder: &str, program: &str) -> Result<(), Objection> {
    match folder_inside_repository(folder, program) {
        Some(_) => Ok(()),
        None => Err(Fault::Outside.of(program)),
    }
}

/// `own` has the launcher's words, and `rest` those of the program that it starts.
fn check_launcher(own: &[String], rest: &[String], reader: &mut Reader) -> Result<(), Objection> {
    let name = paths::name(&own[0]);
    // Its purpose is to install what it starts.
    if name == "uvx" {
        return Err(Fault::Installs.of(name));
    }
    if let Err(mut objection) = reader.words(options_of(name), &own[1..]) {
        let option = objection.word.split('=').next().unwrap_or_default();
        if is_one_of(name, "npx npm bunx uv") && is_one_of(option, INSTALLING) {
            objection.fault = Fault::Installs;
        }
        return Err(objection);
    }
    let has = |option: &str| own.iter().any(|word| word == option);
    let program = rest.first().map_or("", String::as_str);
    // To these, `someone/jest` is a repository to fetch.
    let is_path = program.starts_with("./") || program.starts_with("node_modules/");
    if is_one_of(name, "npx npm bunx") && program.contains('/') && !is_path {
        return Err(Fault::Installs.of(program));
    }
    // npx is told by a variable not to install, and bunx has no such variable.
    if name == "bunx" && !has("--no-install") && !reader.place.has_installed(program) {
        return Err(Fault::Installs.of(&format!("bunx {program}")));
    }
    // npm keeps each option before `--` for itself, even after the program's name.
    if name == "npm"
        && !has("--")
        && let Some(option) = rest.iter().find(|word| word.starts_with('-'))
        && option != "--"
    {
        return Err(Fault::Unknown.of(option));
    }
    Ok(())
}
