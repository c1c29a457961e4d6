//! `dotnet test --filter`.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Runner;
use super::builder::{Filters, Part};
use super::options::{Arguments, NAME, NOTHING, Options, Style, Takes, remove_options};
use crate::code::{Language, Test};
use crate::proof::results::junit;
use crate::proof::selection::expression::Expression;
use crate::proof::selection::{Selected, nothing_matches, tests_where, unknown};
use crate::proof::{Selection, Suite};
use crate::repo::paths;
use crate::text::pattern;
use crate::text::words::is_one_of;

pub const RUNNER: Runner = Runner {
    ask_for_report,
    read_report: |finished| finished.read_folder(),
    ..Runner::new(&["dotnet test"], select, &OPTIONS)
};

/// MSBuild's properties and targets can run anything. It takes them after `/` too.
const OPTIONS: Options = Options {
    style: Style::Dotnet,
    flags: "--no-build --no-restore --nologo --blame --blame-crash --blame-hang -t \
        --disable-build-servers --report-trx --report-xunit-trx --no-ansi --no-progress",
    filter_flags: "--list-tests",
    values: &[
        (Takes::Filter, "--filter"),
        (
            NAME,
            "-c --configuration -f --framework -r --runtime -a --arch --os -v --verbosity \
            --blame-hang-timeout",
        ),
        (
            Takes::Matching(
                r"(?i)(trx|html|junit|console)(;(verbosity=\w+|LogFileName=[\w-]+\.\w+))?",
            ),
            "-l --logger",
        ),
        (Takes::Matching("(?i)(XPlat )?Code Coverage"), "--collect"),
        (Takes::Input, "--project --solution -s --settings"),
        (Takes::ReportFolder, "--results-directory"),
        (Takes::Unsafe, "-o --output"),
    ],
    operands: Takes::TestPath,
    reads_argument_files: true,
    ..NOTHING
};

/// Each project writes a file of its own, so the report is a folder.
fn ask_for_report(words: &mut Vec<String>, report: &str, folder: &Path) {
    remove_options(words, "--results-directory");
    let mut added = Vec::new();
    if !uses_testing_platform(folder) {
        added.extend(["--logger", "trx"]);
    } else if !words.iter().any(|it| is_one_of(it, TRX_FLAGS)) {
        added.push(trx_flag(words, folder));
    }

    added.extend(["--results-directory", report]);
    let end = words.iter().take_while(|word| *word != "--").count();
    words.splice(end..end, added.into_iter().map(str::to_owned));
}

/// Microsoft.Testing.Platform has these in place of `--logger`, and exits at an unknown option.
const TRX_FLAGS: &str = "--report-trx --report-xunit-trx";

/// The nearest `global.json` chooses the platform. It may hold comments.
fn uses_testing_platform(folder: &Path) -> bool {
    let mut files = folder.ancestors().map(|it| it.join("global.json"));
    let settings = files.find_map(|path| junit::read_text(&path).ok());
    let choice = pattern!(r#"(?im)^[^/\n]*"runner"\s*:\s*"Microsoft\.Testing\.Platform""#);
    settings.is_some_and(|text| choice.is_match(&text))
}

/// xUnit brings a reporter of its own. The other frameworks use Microsoft's.
fn trx_flag(words: &[String], folder: &Path) -> &'static str {
    let arguments = Arguments::read(words, &OPTIONS);
    let named = arguments
        .last("--project")
        .or(arguments.positional.first().copied());
    let mut project = folder.join(named.unwrap_or_default().replace('\\', "/"));
    if !project.is_dir() {
        project.pop();
    }
    let inside = ignore::Walk::new(&project)
        .flatten()
        .map(ignore::DirEntry::into_path);
    let own = inside.filter(|path| {
        path.extension()
            .is_some_and(|it| it == "csproj" || it == "props")
    });
    let inherited = project
        .ancestors()
        .map(|it| it.join("Directory.Build.props"));
    let mut texts = own
        .chain(inherited)
        .filter_map(|path| junit::read_text(&path).ok());
    if texts.any(|text| pattern!(r#"(?i)<PackageReference\s+Include="xunit\.v3"#).is_match(&text)) {
        "--report-xunit-trx"
    } else {
        "--report-trx"
    }
}

/// A term of a filter, such as `Category!=Slow`. In lower case, since filters ignore case.
struct Condition {
    property: String,
    operator: String,
    value: String,
}

impl Condition {
    /// `None` if it asks for what the source does not tell.
    fn read(text: &str) -> Option<Self> {
        let found = pattern!(r"^(?:(\w+)\s*(!?[=~])\s*)?([\w.+ -]+)$").captures(text.trim())?;
        let property = found.get(1).map_or("FullyQualifiedName", |it| it.as_str());
        (!property.eq_ignore_ascii_case("DisplayName")).then(|| Self {
            property: property.to_lowercase(),
            operator: found.get(2).map_or("~", |it| it.as_str()).to_owned(),
            value: found[3].to_lowercase(),
        })
    }

    fn holds(&self, namespace: &str, test: &Test) -> bool {
        let is_found = values_of(&self.property, namespace, test)
            .iter()
            .any(|own| {
                let own = own.to_lowercase();
                own == self.value || (self.operator.ends_with('~') && own.contains(&self.value))
            });
        is_found != self.operator.starts_with('!')
    }

    /// A trait can also come from an assembly, a base class or an attribute of the project's own.
    fn asks_for_a_trait(&self) -> bool {
        !is_one_of(&self.property, "fullyqualifiedname classname name")
    }
}

/// `namespace` is empty, or ends in a dot.
fn values_of(property: &str, namespace: &str, test: &Test) -> Vec<String> {
    let class = format!("{namespace}{}", test.group_names().join("+"));
    match property {
        "fullyqualifiedname" => vec![format!("{class}.{}", test.own_name())],
        "classname" => vec![class],
        "name" => vec![test.own_name().to_owned()],
        _ => {
            let name = property.replace("testcategory", "category");
            let mut values = Vec::new();
            for (own, value) in test.marks.iter().filter_map(|mark| mark.split_once('=')) {
                if own.eq_ignore_ascii_case(&name) {
                    values.push(value.to_owned());
                }
            }
            values
        }
    }
}

fn select(suite: &Suite, folder: &str, words: &[String]) -> Selected {
    let arguments = Arguments::read(words.iter().take_while(|word| *word != "--"), &OPTIONS);
    if arguments.has("--list-tests") {
        return Err(unknown("it only lists tests"));
    }
    let Some(written) = arguments.last("--filter") else {
        return Ok(Selection::Everything);
    };
    let unreadable = || unknown(&format!("only running it would tell what `{written}` is"));
    let token = pattern!(r"[()&|]|[^()&|\s][^)&|]*");
    let filter = Expression::parse(written, token).ok_or_else(unreadable)?;
    let mut conditions = FxHashMap::default();
    for term in filter.terms() {
        conditions.insert(term, Condition::read(term).ok_or_else(unreadable)?);
    }
    let scope = project_folder(suite, folder, &arguments);
    let files = suite.parse_all(&scope, Language::CSharp);
    let namespaces: FxHashMap<&str, String> = files
        .iter()
        .map(|(path, _)| (*path, namespace_of(suite, path)))
        .collect();
    let found = tests_where(&files, |path, test| {
        filter.holds(&|term| conditions[term].holds(&namespaces[path], test))
    });
    if found.is_empty() {
        let may_be_hidden = conditions.values().any(Condition::asks_for_a_trait)
            || may_hide(suite, &scope, written);
        return Err(nothing_matches(written, &files, may_be_hidden));
    }
    Ok(Selection::of(found))
}

/// The folder of the project that the command names, or else the one that it runs in.
fn project_folder(suite: &Suite, folder: &str, arguments: &Arguments) -> String {
    let files = &suite.snapshot.files;
    let named = arguments.last("--project");
    for word in named.iter().chain(&arguments.positional) {
        let Some(path) = paths::join(folder, &word.replace('\\', "/")) else {
            continue;
        };
        if path.ends_with(".csproj") && files.contains(&path) {
            return paths::folder(&path).to_owned();
        }
        if !files.under(&path).is_empty() {
            return path;
        }
    }
    folder.to_owned()
}

fn namespace_of(suite: &Suite, path: &str) -> String {
    let text = suite.source(path);
    let found = pattern!(r"(?m)^\s*namespace\s+([\w.]+)").captures(text.as_str());
    found.map_or(String::new(), |found| format!("{}.", &found[1]))
}

/// Whether the filter may name an inherited test, or one that is not written in C#.
fn may_hide(suite: &Suite, folder: &str, filter: &str) -> bool {
    let filter = filter.to_lowercase();
    let derived = pattern!(r"class\s+\w+[^:{]*:\s*([^I\s]|I[a-z])");
    suite.snapshot.files.under(folder).iter().any(|path| {
        if is_one_of(paths::extension(path), "fsproj vbproj feature") {
            return true;
        }
        path.ends_with(".cs")
            && filter.contains(&paths::stem(path).to_lowercase())
            && derived.is_match(suite.source(path).as_str())
    })
}

/// `~` means "contains", since the full name begins with the namespace and may end in arguments.
pub fn part(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let has_a_project = |folder: &&str| {
        let mut files = suite.snapshot.files.directly_in(folder).into_iter();
        files.any(|file| file.ends_with(".csproj"))
    };
    let at_the_root = || suite.missing_project(path).is_none().then_some("");
    let folder = paths::folders(path)
        .find(has_a_project)
        .or_else(at_the_root)?;
    let class = test.group_names().join("+");
    let name = format!("FullyQualifiedName~{class}.{}", test.own_name());
    Some(Part::new(folder, &["dotnet", "test"]).with_filter(Filters::Pattern("--filter"), name))
}
