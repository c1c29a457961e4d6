//! Which runner a JavaScript test belongs to, and where that runner starts.

use super::config::TestFiles;
use super::filters::Flavour;
use crate::code::{Cases, Test};
use crate::proof::command::script::Package;
use crate::proof::runner::builder::{Filters, Part, argument, escape_regex, has_any, nearest_with};
use crate::proof::runner::options::Arguments;
use crate::proof::{FoundTest, Invocation, Suite};
use crate::repo::paths;
use crate::text::pattern;

struct Tool {
    /// As `package.json` names it.
    package: &'static str,
    /// What a test file imports from it.
    module: &'static str,
    /// Its configuration file, without the extension.
    config: &'static str,
    head: &'static [&'static str],
    title_option: &'static str,
}

const PLAYWRIGHT: &str = "@playwright/test";

/// Playwright is last, since a project often has it beside the runner of its unit tests.
const TOOLS: [Tool; 5] = [
    Tool {
        package: "vitest",
        module: "vitest",
        config: "vitest.config",
        head: &["npx", "vitest", "run"],
        title_option: "-t",
    },
    Tool {
        package: "jest",
        module: "@jest/globals",
        config: "jest.config",
        head: &["npx", "jest", "--runTestsByPath"],
        title_option: "-t",
    },
    Tool {
        package: "mocha",
        module: "mocha",
        config: ".mocharc",
        head: &["npx", "mocha"],
        title_option: "--grep",
    },
    Tool {
        package: "bun:test",
        module: "bun:test",
        config: "bunfig",
        head: &["bun", "test"],
        title_option: "-t",
    },
    Tool {
        package: PLAYWRIGHT,
        module: PLAYWRIGHT,
        config: "playwright.config",
        head: &["npx", "playwright", "test"],
        title_option: "--grep",
    },
];

pub fn part(suite: &Suite, path: &str, test: &Test) -> Option<Part> {
    let text = suite.snapshot.text(path).ok()?;
    let import = pattern!(r#"(?:from|require\()\s*['"]([^'"]+)['"]"#);
    let imports: Vec<&str> = import
        .captures_iter(text.as_str())
        .map(|found| found.extract::<1>().1[0])
        .collect();
    let package = nearest_with(suite, path, "package.json").unwrap_or_default();
    if imports.contains(&"node:test") {
        // Node does not say which file a test is in, so each file has its own command.
        let head = ["node", "--test", &argument(package, path)];
        return Some(Part::new(package, &head));
    }

    let mut imported = TOOLS.iter().find(|tool| imports.contains(&tool.module));
    // Playwright's `test` often comes from a file of fixtures.
    if imported.is_none() && pattern!(r"async \(\{[^}]*\bpage\b").is_match(text.as_str()) {
        imported = TOOLS.last();
    }
    let (tool, folder) = match imported {
        Some(tool) => {
            let folder = paths::folders(path).find(|folder| is_set_up(suite, folder, tool));
            (tool, folder.unwrap_or(package))
        }
        None => nearest_tool(suite, path)?,
    };
    let mut target = argument(folder, path);
    if tool.package == PLAYWRIGHT && target.contains(['[', '(', '+', '$']) {
        target = regex::escape(&target);
    }
    // Runners join the titles of groups in different ways, so only the test's own is matched. If
    // that is made at run time, the whole file is run.
    let file = Part::new(folder, tool.head).with_target(target);
    if !has_literal_title(test) {
        return Some(file);
    }
    Some(file.with_filter(
        Filters::Pattern(tool.title_option),
        escape_regex(test.own_name()),
    ))
}

fn has_literal_title(test: &Test) -> bool {
    test.cases == Cases::One && !test.own_name().contains(['\\', '\n'])
}

/// Whether the test is Vitest's, and the configuration that its project starts with excludes it.
pub fn is_excluded(suite: &Suite, path: &str, test: &Test) -> bool {
    let Some(Part { frame, .. }) = part(suite, path, test) else {
        return false;
    };
    if frame.head != TOOLS[0].head {
        return false;
    }
    let files = TestFiles::read(suite, Flavour::Vitest, &frame.folder, &Arguments::default());
    // A script with another configuration may well run the file.
    let has_other_config = |package: &Package| {
        let script = package.script("test").unwrap_or_default();
        pattern!(r" (-c|--config)\b|\brun \w+:|test:").is_match(script)
    };
    files.excludes(path)
        && !Package::around(&suite.snapshot, &frame.folder)
            .iter()
            .any(has_other_config)
}

fn nearest_tool<'p>(suite: &Suite, path: &'p str) -> Option<(&'static Tool, &'p str)> {
    paths::folders(path).find_map(|folder| {
        let tool = TOOLS.iter().find(|tool| is_set_up(suite, folder, tool))?;
        Some((tool, folder))
    })
}

/// Whether a folder configures the tool, or its `package.json` lists or starts it.
fn is_set_up(suite: &Suite, folder: &str, tool: &Tool) -> bool {
    let extensions = ["js", "ts", "mjs", "mts", "cjs", "json", "yml", "yaml"];
    let configs = extensions.map(|extension| format!("{}.{extension}", tool.config));
    let manifest = paths::join(folder, "package.json").unwrap_or_default();
    let text = suite.snapshot.text(&manifest).unwrap_or_default();
    let mut words = text.as_str().split(['"', ' ']);
    has_any(suite, folder, &configs.join(" ")) || words.any(|word| word == tool.package)
}

impl Invocation {
    /// A built command that runs no test but those that it was built for, so that a catch is
    /// theirs. Only Node's own runner is otherwise given a whole file.
    pub fn narrowed_to(mut self, tests: &[FoundTest]) -> Self {
        let is_node = self.words.iter().any(|word| word == "node");
        if let Some(at) = self.words.iter().position(|word| word == "--test")
            && is_node
            && !tests.is_empty()
            && tests.iter().all(|it| has_literal_title(&it.test))
        {
            let titles: Vec<String> = tests
                .iter()
                .map(|it| regex::escape(it.test.own_name()))
                .collect();
            let filter = format!("--test-name-pattern=^({})$", titles.join("|"));
            self.words.insert(self.first_argument.max(at + 1), filter);
        }
        self
    }
}
