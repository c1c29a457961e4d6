//! JavaScript's runners under `bite`. Jest and Vitest report coverage as LCOV, and for the runners
//! that load files as they are, V8 reports it itself.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::proof::coverage::{Coverage, Measurement, Tool};
use crate::proof::runner::biting::{Biting, Stack};
use crate::proof::runner::options::is_option;
use crate::repo::paths;
use crate::text::pattern;

/// Node's runner has no option to stop early.
pub const NODE: Biting = Biting {
    stop_early: |_| {},
    stacks,
    coverage: Some(&Tool {
        environment: |run| Some(vec![("NODE_V8_COVERAGE", run.reports.clone().into())]),
        ask: |_, words| words.retain(|word| word != "--experimental-test-coverage"),
        read: read_v8,
        builds_apart: false,
        advice: "V8 cannot place code that is compiled as it loads, so cite the source in the criterion",
    }),
};

pub const MOCHA: Biting = Biting {
    stop_early: |words| bail(words, "--bail"),
    ..NODE
};

pub const BUN: Biting = Biting {
    coverage: None,
    ..MOCHA
};

pub const PLAYWRIGHT: Biting = Biting {
    stop_early: |words| words.push("-x".to_owned()),
    ..BUN
};

/// With `--bail`, Jest exits before it writes its report.
pub const JEST: Biting = Biting {
    stop_early: |_| {},
    stacks,
    coverage: Some(&Tool {
        environment: |_| Some(Vec::new()),
        ask: |run, words| {
            words.retain(|word| word != "--coverage");
            words.extend(["--coverage", "--coverageReporters=lcovonly"].map(String::from));
            words.push(format!("--coverageDirectory={}", run.reports.display()));
        },
        read: |run, _| run.read_lcov(),
        builds_apart: false,
        advice: "let Jest's `collectCoverageFrom` take in the source that these tests execute",
    }),
};

pub const VITEST: Biting = Biting {
    stop_early: |words| bail(words, "--bail=1"),
    stacks,
    coverage: Some(&Tool {
        environment: |run| vitest_provider(run).map(|_| Vec::new()),
        ask: ask_vitest,
        read: |run, _| run.read_lcov(),
        builds_apart: false,
        advice: "install @vitest/coverage-v8, to find the lines that the tests execute",
    }),
};

fn bail(words: &mut Vec<String>, option: &str) {
    if !words.iter().any(|word| is_option(word, "--bail")) {
        words.push(option.to_owned());
    }
}

/// The report is read, and not the output, where a logged message has a stack too.
fn stacks(log: &str) -> Vec<Stack> {
    let failure = pattern!(r#"(?s)<failure\b.*?</failure>|"failureMessages":\["(?:[^"\\]|\\.)*"#);
    let failures = failure
        .find_iter(log)
        .map(|found| found.as_str().replace("\\n", "\n"));
    failures.map(|text| stack(&text)).collect()
}

pub fn stack(text: &str) -> Stack {
    let frame = pattern!(
        r"(?m)^\s*(?:at (?:[^(\n]*\()?|(?:❯|&#x276F;) (?:\S+ )?)(?:async )?(?:file://)?(\S.*?):([0-9]+):[0-9]+"
    );
    let mut stack = Stack::read(text, frame);
    for frame in &mut stack.frames {
        frame.file = percent_decode_str(&frame.file)
            .decode_utf8_lossy()
            .into_owned();
    }
    stack
}

fn vitest_provider(run: &Measurement) -> Option<&'static str> {
    let start = run.root.join(run.folder);
    ["v8", "istanbul"].into_iter().find(|provider| {
        let package = format!("node_modules/@vitest/coverage-{provider}");
        start
            .ancestors()
            .any(|folder| folder.join(&package).exists())
    })
}

fn ask_vitest(run: &Measurement, words: &mut Vec<String>) {
    words.retain(|word| word != "--coverage");
    words.extend([
        "--coverage.enabled".to_owned(),
        "--coverage.reporter=lcovonly".to_owned(),
        format!(
            "--coverage.provider={}",
            vitest_provider(run).unwrap_or_default()
        ),
        format!("--coverage.reportsDirectory={}", run.reports.display()),
    ]);
}

#[derive(Deserialize)]
struct V8Report {
    result: Vec<Script>,
    #[serde(default, rename = "source-map-cache")]
    source_maps: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Script {
    url: String,
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct Function {
    ranges: Vec<Block>,
}

/// The offsets count UTF-16 units.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    start_offset: usize,
    end_offset: usize,
    count: u64,
}

/// Each process writes a report of its own.
fn read_v8(run: &Measurement, _log: &str) -> Option<Coverage> {
    let mut coverage = Coverage::default();
    for file in run.reports_ending_in("json") {
        let report: V8Report = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
        for script in report.result {
            let file = pattern!(r"^file://(/([A-Z]:))?|\?.*").replace_all(&script.url, "$2");
            let file = percent_decode_str(&file).decode_utf8_lossy();
            let Some(path) = run.path_of(Path::new(&*file)) else {
                continue;
            };
            // The offsets are then those of the compiled text.
            if report.source_maps.contains_key(&script.url)
                || paths::extension(&path).ends_with('x')
            {
                return None;
            }
            let source = std::fs::read_to_string(run.root.join(&path)).ok()?;
            coverage.add(&path, executed_lines(&source, &script));
        }
    }
    Some(coverage)
}

/// A line counts as executed if its first word was.
fn executed_lines(source: &str, script: &Script) -> Vec<u32> {
    let mut starts = Vec::new();
    let mut offset = 0;
    for (line, number) in source.split_inclusive('\n').zip(1..) {
        if let Some(indent) = line.chars().position(|c| !c.is_whitespace() && c != '}') {
            starts.push((offset + indent, number, false));
        }
        offset += line.encode_utf16().count();
    }
    // A block comes after those around it, and overrides them.
    for block in script.functions.iter().flat_map(|it| &it.ranges) {
        let first = starts.partition_point(|(at, ..)| *at < block.start_offset);
        let inside = starts[first..]
            .iter_mut()
            .take_while(|(at, ..)| *at < block.end_offset);
        for (_, _, is_executed) in inside {
            *is_executed = block.count > 0;
        }
    }
    let executed = starts
        .into_iter()
        .filter(|(_, _, is_executed)| *is_executed);
    executed.map(|(_, number, _)| number).collect()
}
