//! Which files a runner's configuration makes test files. The configuration is a program, so only
//! what is written out in it is used, and the rest narrows nothing.

use globset::{GlobBuilder, GlobMatcher};
use tree_sitter::{Node, Parser};

use super::filters::Flavour;
use crate::proof::Suite;
use crate::proof::command::script::Package;
use crate::proof::runner::options::Arguments;
use crate::repo::paths;
use crate::text::pattern;

const DEFAULT_INCLUDE: &str = "**/*.{test,spec}.*";
const EXTENSIONS: [&str; 6] = ["ts", "mts", "cts", "js", "mjs", "cjs"];

#[derive(Default)]
pub struct TestFiles {
    /// The folder from which the globs start.
    folder: String,
    /// `None` accepts every file.
    include: Option<Vec<GlobMatcher>>,
    exclude: Vec<GlobMatcher>,
}

impl TestFiles {
    pub fn read(suite: &Suite, flavour: Flavour, root: &str, arguments: &Arguments) -> Self {
        let written = arguments.last("-c --config");
        let files = match flavour {
            Flavour::Vitest => Self::of_vitest(suite, root, written),
            Flavour::Playwright => Self::of_playwright(suite, root, written),
            Flavour::Mocha => Self::of_mocha(suite, root, arguments),
            Flavour::Jest | Flavour::Node | Flavour::Bun => None,
        };
        files.unwrap_or_default()
    }

    pub fn accepts(&self, path: &str) -> bool {
        let relative = paths::relative(&self.folder, path);
        let fits = |globs: &[GlobMatcher]| globs.iter().any(|glob| glob.is_match(&relative));
        self.include.as_deref().is_none_or(fits) && !fits(&self.exclude)
    }

    /// Whether `exclude` names the file, which is more than that `include` does not.
    pub fn excludes(&self, path: &str) -> bool {
        let relative = paths::relative(&self.folder, path);
        self.exclude.iter().any(|glob| glob.is_match(&relative))
    }

    fn of_vitest(suite: &Suite, root: &str, written: Option<&str>) -> Option<Self> {
        if find(suite, root, None, &["vitest.workspace"]).is_some() {
            return None;
        }
        let path = find(suite, root, written, &["vitest.config", "vite.config"])?;
        let config = Config::read(suite, &path)?;
        let moves_files = "test.projects test.workspace test.dir test.root root";
        if moves_files.split(' ').any(|key| config.has(key)) {
            return None;
        }
        let mut files = Self {
            folder: root.to_owned(),
            ..Self::default()
        };
        if let Some(exclude) = config.get("test.exclude") {
            files.exclude = exclude.strings.iter().filter_map(|it| glob(it)).collect();
        }
        if !config.has_other_parts && !config.has("test.includeSource") {
            files.include = match config.get("test.include") {
                Some(include) => include.globs(),
                None if config.has("test.include") => None,
                None => Some(vec![glob(DEFAULT_INCLUDE)?]),
            };
        }
        Some(files)
    }

    fn of_playwright(suite: &Suite, root: &str, written: Option<&str>) -> Option<Self> {
        let path = find(suite, root, written, &["playwright.config"])?;
        let config = Config::read(suite, &path)?;
        let folder = config.get("testDir")?;
        if !folder.is_complete || config.has("projects.testDir") {
            return None;
        }
        let folder = paths::join(paths::folder(&path), folder.strings.first()?)?;
        Some(Self {
            include: Some(vec![glob(&paths::join(&folder, "**")?)?]),
            ..Self::default()
        })
    }

    /// With no configuration, Mocha reads `test`, and looks into no folder below one that is named.
    fn of_mocha(suite: &Suite, root: &str, arguments: &Arguments) -> Option<Self> {
        let mut all = suite.snapshot.files.all().iter();
        let packages = Package::around(&suite.snapshot, root);
        if arguments.has("--config --extension --spec")
            || all.any(|path| paths::name(path).starts_with(".mocharc"))
            || packages.iter().any(|package| package.mocha.is_some())
        {
            return None;
        }

        let below = if arguments.has("--recursive") {
            "**/*"
        } else {
            "*"
        };
        let mut include = Vec::new();
        for path in arguments.positional_or("test") {
            let path = path.trim_end_matches('/');
            include.push(glob(path)?);
            include.push(glob(&format!("{path}.js"))?);
            include.push(glob(&format!("{path}/{below}"))?);
        }
        Some(Self {
            folder: root.to_owned(),
            include: Some(include),
            exclude: Vec::new(),
        })
    }
}

fn find(suite: &Suite, root: &str, written: Option<&str>, stems: &[&str]) -> Option<String> {
    if let Some(written) = written {
        return paths::join(root, written);
    }
    for stem in stems {
        for extension in EXTENSIONS {
            let path = paths::join(root, &format!("{stem}.{extension}"))?;
            if suite.snapshot.files.contains(&path) {
                return Some(path);
            }
        }
    }
    None
}

/// A glob as JavaScript tools write it, with `?(a|b)` and `@(a|b)`. `None` for other brackets.
pub fn glob(written: &str) -> Option<GlobMatcher> {
    let written = written.trim_start_matches("./");
    let text = pattern!(r"([?@])\(([^()]*)\)").replace_all(written, |group: &regex::Captures| {
        let nothing = if &group[1] == "?" { "," } else { "" };
        format!("{{{nothing}{}}}", group[2].replace('|', ","))
    });
    if text.contains('(') || text.starts_with(['!', '/']) {
        return None;
    }
    let mut builder = GlobBuilder::new(&text);
    builder.literal_separator(true).empty_alternates(true);
    Some(builder.build().ok()?.compile_matcher())
}

/// The properties of all objects in a configuration file.
struct Config {
    settings: Vec<Setting>,
    /// Whether settings may also come from elsewhere, as with `mergeConfig` or `...shared`.
    has_other_parts: bool,
}

struct Setting {
    /// With the keys around it, as in `test.include`.
    key: String,
    strings: Vec<String>,
    /// Whether the strings are its whole value.
    is_complete: bool,
}

impl Setting {
    fn globs(&self) -> Option<Vec<GlobMatcher>> {
        if !self.is_complete {
            return None;
        }
        self.strings.iter().map(|text| glob(text)).collect()
    }
}

impl Config {
    fn read(suite: &Suite, path: &str) -> Option<Self> {
        let text = suite.snapshot.text(path).ok()?;
        let source = text.as_str();
        let mut parser = Parser::new();
        let grammar = tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into();
        parser.set_language(&grammar).ok()?;
        let tree = parser.parse(source, None)?;
        let mut config = Self {
            settings: Vec::new(),
            has_other_parts: source.contains("mergeConfig"),
        };
        let mut pending = vec![(tree.root_node(), String::new())];
        while let Some((node, mut key)) = pending.pop() {
            if let Some(name) = key_of(node, source) {
                key = format!("{key}.{name}").trim_start_matches('.').to_owned();
                config.settings.push(setting(&key, node, source));
            } else if node.kind() == "spread_element" && (key.is_empty() || key == "test") {
                config.has_other_parts = true;
            }
            // No setting that matters lies deeper than two keys.
            if !key.contains('.') {
                for child in node.named_children(&mut node.walk()) {
                    pending.push((child, key.clone()));
                }
            }
        }
        let mut keys = config.settings.iter().map(|setting| &setting.key);
        config.has_other_parts |= !keys.any(|key| key.starts_with("test."));
        Some(config)
    }

    fn has(&self, key: &str) -> bool {
        self.settings.iter().any(|setting| setting.key == key)
    }

    /// `None` too if it is set in several places, of which any may be the one that counts.
    fn get(&self, key: &str) -> Option<&Setting> {
        let mut found = self.settings.iter().filter(|setting| setting.key == key);
        found.next().filter(|_| found.next().is_none())
    }
}

fn key_of<'s>(node: Node, source: &'s str) -> Option<&'s str> {
    let key = match node.kind() {
        "pair" => node.child_by_field_name("key")?,
        "shorthand_property_identifier" => node,
        _ => return None,
    };
    Some(source.get(key.byte_range())?.trim_matches(['"', '\'']))
}

fn setting(key: &str, pair: Node, source: &str) -> Setting {
    let value = pair.child_by_field_name("value").unwrap_or(pair);
    let mut items = vec![value];
    if value.kind() == "array" {
        items = value.named_children(&mut value.walk()).collect();
    }
    let mut setting = Setting {
        key: key.to_owned(),
        strings: Vec::new(),
        is_complete: true,
    };
    for item in items {
        let text = source.get(item.byte_range()).unwrap_or_default();
        match item.kind() {
            "string" => setting
                .strings
                .push(text.trim_matches(['"', '\'']).to_owned()),
            "comment" => {}
            _ => setting.is_complete = false,
        }
    }
    setting
}
