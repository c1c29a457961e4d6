//! Reading JUnit XML as test runners really write it, and writing it.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use serde::Serialize;

use crate::limits::RESULTS_BYTES;
use crate::text::pattern;

/// From the least to the most telling, so that the greatest of several outcomes stands for them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Skipped,
    Passed,
    /// It could not be loaded, built or set up.
    Errored,
    Failed,
}

impl Outcome {
    pub fn is_bad(self) -> bool {
        self >= Self::Errored
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Skipped => "skipped",
            Self::Passed => "passed",
            Self::Errored => "errored",
            Self::Failed => "failed",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    /// The `classname`.
    pub owner: String,
    pub name: String,
    pub file: String,
    /// The names of the suites around it.
    pub suites: Vec<String>,
    pub outcome: Outcome,
    pub message: String,
}

impl Case {
    pub fn new(owner: String, name: String, outcome: Outcome) -> Self {
        Self {
            owner,
            name,
            file: String::new(),
            suites: Vec::new(),
            outcome,
            message: String::new(),
        }
    }

    fn record(&mut self, tag: &BytesStart) {
        let said = format!("{} {}", attribute(tag, "type"), attribute(tag, "message"));
        // JavaScript runners report a file that does not load as a failed test with the file's name.
        let did_not_load = pattern!(
            r#"^\s*(failed on setup with ")?(ImportError|ModuleNotFoundError|SyntaxError|IndentationError|File ")"#
        )
        .is_match(&said)
            || pattern!(r"^[^ ]*\.[cm]?[jt]sx?$").is_match(&self.name);
        self.outcome = match (tag.local_name().as_ref(), self.outcome) {
            ("failure", _) if !did_not_load => Outcome::Failed,
            ("error", _)
                if said.contains("Exception")
                    && !said.contains("failed on")
                    && !said.contains("collection") =>
            {
                Outcome::Failed
            }
            ("error", _)
                if pattern!("failed on setup with \"(assert|AssertionError)").is_match(&said) =>
            {
                Outcome::Failed
            }
            ("failure" | "error", earlier) => earlier.max(Outcome::Errored),
            ("skipped", Outcome::Passed) => Outcome::Skipped,
            // A rerun or flaky element records an attempt; the outcome is in its siblings.
            _ => return,
        };
        self.message = attribute(tag, "message");
    }
}

fn attribute(tag: &BytesStart, name: &str) -> String {
    let found = tag
        .attributes()
        .with_checks(false)
        .flatten()
        .find(|attribute| attribute.key.as_ref() == name);
    found
        .map(|found| {
            found
                .normalized_value(quick_xml::XmlVersion::Implicit1_0)
                .unwrap_or_else(|_| found.value.clone())
                .into_owned()
        })
        .unwrap_or_default()
}

pub fn read_file(path: &Path) -> Result<Vec<Case>> {
    let bytes =
        crate::repo::read_limited(path, RESULTS_BYTES).map_err(|error| anyhow!("it {error}"))?;
    parse(&crate::text::decode(&bytes).ok_or_else(|| anyhow!("it is not text"))?)
}

pub fn parse(xml: &str) -> Result<Vec<Case>> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let (mut cases, mut suites, mut open, mut depth, mut is_junit) =
        (Vec::new(), Vec::new(), None::<Case>, 0usize, false);
    let line = |offset: u64| {
        1 + xml
            .bytes()
            .take(offset as usize)
            .filter(|&byte| byte == b'\n')
            .count()
    };
    loop {
        match reader.read_event().map_err(|error| {
            anyhow!(
                "line {} is not well-formed XML: {error}",
                line(reader.error_position())
            )
        })? {
            Event::Start(tag) => {
                depth += 1;
                is_junit |= tag.local_name().as_ref().starts_with("testsuite");
                match (tag.local_name().as_ref(), &mut open) {
                    (_, Some(case)) => case.record(&tag),
                    ("testsuite", _) => suites.push(attribute(&tag, "name")),
                    ("testcase", _) => {
                        let suites = suites.iter().rev().take(20).rev().cloned().collect();
                        open = Some(Case {
                            file: attribute(&tag, "file"),
                            suites,
                            ..Case::new(
                                attribute(&tag, "classname"),
                                attribute(&tag, "name"),
                                Outcome::Passed,
                            )
                        });
                    }
                    _ => {}
                }
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                match tag.local_name().as_ref() {
                    "testsuite" => drop(suites.pop()),
                    "testcase" => cases.extend(open.take()),
                    _ => {}
                }
            }
            Event::Eof if depth > 0 => bail!("it is cut off at line {}", line(xml.len() as u64)),
            Event::Eof if !is_junit => bail!("it is no JUnit XML: there is no <testsuite> in it"),
            Event::Eof => return Ok(cases),
            _ => {}
        }
    }
}

pub fn write(suite: &str, cases: &[Case]) -> String {
    let text = |raw: &str| {
        escape(raw.replace(
            |c| crate::text::is_unprintable(c) || matches!(c, '\u{FFFE}' | '\u{FFFF}'),
            "\u{FFFD}",
        ))
        .replace('\n', "&#10;")
    };
    let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
    let counts = format!(
        r#"tests="{}" failures="{}" errors="{}" skipped="{}""#,
        cases.len(),
        count(Outcome::Failed),
        count(Outcome::Errored),
        count(Outcome::Skipped)
    );
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"{}\" {counts}>\n",
        text(suite)
    );
    for case in cases {
        let file = if case.file.is_empty() {
            String::new()
        } else {
            format!(" file=\"{}\"", text(&case.file))
        };
        let inner = match case.outcome {
            Outcome::Passed => String::new(),
            Outcome::Skipped => format!("<skipped message=\"{}\"/>", text(&case.message)),
            Outcome::Errored => format!("<error message=\"{}\"/>", text(&case.message)),
            Outcome::Failed => format!("<failure message=\"{}\"/>", text(&case.message)),
        };
        xml += &format!(
            "    <testcase classname=\"{}\" name=\"{}\"{file}>{inner}</testcase>\n",
            text(&case.owner),
            text(&case.name)
        );
    }
    xml + "  </testsuite>\n</testsuites>\n"
}
