//! Reading JUnit XML as test runners really write it, and writing it.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};
use schemars::JsonSchema;
use serde::Serialize;

use super::cause;
use super::fingerprint::{self, Fingerprint};
use super::judgement::{Record, VERDICT};
use super::trx::Trx;
use crate::code::naming::ReportedName;
use crate::limits::RESULTS_BYTES;
use crate::repo::paths;
use crate::text::pattern;

/// How many of the innermost suites around a case are kept, so that deep nesting stays cheap.
const KEPT_SUITES: usize = 20;

/// The attribute that holds [`Case::test_files`], one on each line.
const TEST_FILES: &str = "roadmap-files";
/// The attribute that holds [`Case::record`], as JSON.
const RECORD: &str = "roadmap-verdict";

/// The order matters: the greatest of several outcomes stands for them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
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

    /// From a runner's word for it. Each has words of its own for a test that did not run.
    pub fn named(word: &str) -> Self {
        match word {
            "passed" | "PASS" => Self::Passed,
            "failed" | "FAIL" => Self::Failed,
            _ => Self::Skipped,
        }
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

/// The result of one test: a `<testcase>` element.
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
    /// From the root, the files of the tests with its name that its command selected, or their
    /// module. Only this program's own runs know that.
    pub test_files: Vec<String>,
    /// Only on the case that gives `bite`'s verdict on a criterion.
    pub record: Option<Box<Record>>,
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
            test_files: Vec::new(),
            record: None,
        }
    }

    pub fn may_be_from(&self, path: &str) -> bool {
        self.test_files.is_empty() || self.test_files.iter().any(|it| paths::is_within(path, it))
    }

    pub fn reported_name(&self) -> ReportedName<'_> {
        ReportedName {
            classname: &self.owner,
            name: &self.name,
            file: &self.file,
            suites: &self.suites,
        }
    }

    /// Takes account of an element inside the `<testcase>`.
    fn record(&mut self, tag: &BytesStart) {
        let message = attribute(tag, "message");
        let problem = format!("{} {message}", attribute(tag, "type"));
        self.outcome = match tag.local_name().as_ref() {
            "failure" if !self.did_not_load(&problem) => Outcome::Failed,
            "error" if is_raised_by_the_test(&problem) => Outcome::Failed,
            "failure" | "error" => self.outcome.max(Outcome::Errored),
            "skipped" if self.outcome == Outcome::Passed => Outcome::Skipped,
            // A rerun or flaky element records one attempt. Its siblings give the outcome.
            _ => return,
        };
        self.message = message;
    }

    /// Looks inside such an element, if its message says nothing of the cause.
    fn take_cause(&mut self, content: &str) {
        let says_nothing = ["", "collection failure", "collection skipped"]
            .contains(&&*self.message)
            || matches!(
                self.message.trim_start_matches("test "),
                "failed" | "Failed"
            );
        if content.is_empty() || !says_nothing {
            return;
        }
        let text = match content.trim().strip_prefix("<![CDATA[") {
            Some(text) => text.trim_end_matches("]]>").into(),
            None => unescape(content).unwrap_or(content.into()),
        };
        if let Some(cause) = cause::in_element(&text) {
            self.message = cause;
        }
    }

    /// The first line of its message. For a command, that is what follows how it ended.
    pub fn cause(&self) -> Option<String> {
        let line = self.message.trim_start().lines().next()?;
        if self.owner != super::COMMAND {
            return Some(cause::quoted(line));
        }
        if let Some((_, error)) = line.split_once(": ") {
            return Some(cause::quoted(error));
        }
        // With no error to quote, how it ended is the cause, as when it executed no test.
        let ending = line.strip_prefix("It ")?.trim_end_matches('.');
        (!matches!(ending, "passed" | "failed")).then(|| cause::quoted(&format!("it {ending}")))
    }

    /// Whether it stands for a whole file that the runner skipped.
    pub fn is_skipped_module(&self) -> bool {
        self.outcome == Outcome::Skipped && self.owner.is_empty() && !self.name.is_empty()
    }

    fn did_not_load(&self, problem: &str) -> bool {
        let python_error = pattern!(
            r#"(?x) ^\s* (failed\ on\ setup\ with\ ")?
                (ImportError | ModuleNotFoundError | SyntaxError | IndentationError | File\ ")"#
        );
        // JavaScript runners report a file that does not load as a failed test named after it.
        python_error.is_match(problem) || self.is_named_like_a_script()
    }

    pub fn is_named_like_a_script(&self) -> bool {
        pattern!(r"^[^ ]*\.[cm]?[jt]sx?$").is_match(&self.name)
    }
}

/// Whether an `<error>` is really a failure: an exception in a Java test, or an assertion in a
/// pytest fixture.
fn is_raised_by_the_test(problem: &str) -> bool {
    let is_exception = problem.contains("Exception")
        && !problem.contains("failed on")
        && !problem.contains("collection");
    let in_setup = |error| problem.contains(&format!("failed on setup with \"{error}"));
    is_exception || in_setup("assert") || in_setup("AssertionError")
}

/// The value of an attribute, or an empty string if it is absent.
pub fn attribute(tag: &BytesStart, name: &str) -> String {
    for attribute in tag.attributes().with_checks(false).flatten() {
        if attribute.key.as_ref() == name {
            return match attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0) {
                Ok(value) => value.into_owned(),
                // Some runners leave `&` unescaped.
                Err(_) => attribute.value.clone().into_owned(),
            };
        }
    }
    String::new()
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes =
        crate::repo::read_limited(path, RESULTS_BYTES).map_err(|error| anyhow!("it {error}"))?;
    Ok(crate::text::decode(&bytes)
        .ok_or_else(|| anyhow!("it is not text"))?
        .to_string())
}

/// What a runner left in a file. Nothing, if that is missing or damaged.
pub fn read_file(path: &Path) -> Vec<Case> {
    let cases = read_text(path).and_then(|xml| parse(&xml));
    cases.unwrap_or_default()
}

/// When the first suite in a file was started, as JUnit XML or TRX gives it.
pub fn timestamp(xml: &str) -> Option<&str> {
    let stamp = pattern!(r#"<(?:testsuites?|Times)\b[^>]*?\s(?:timestamp|start)=["']([^"']+)"#);
    Some(stamp.captures(xml)?.get(1)?.as_str())
}

pub fn parse(xml: &str) -> Result<Vec<Case>> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut report = Report::default();
    let mut content_start = 0;
    loop {
        let position = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                report.open(&tag);
                content_start = reader.buffer_position() as usize;
            }
            Ok(Event::End(tag)) => {
                let content = xml.get(content_start..position).unwrap_or_default();
                report.close(tag.local_name().as_ref(), content);
            }
            Ok(Event::Eof) => break,
            Ok(_) => {}
            Err(error) => {
                let line = line_at(xml, reader.error_position() as usize);
                bail!("line {line} is not well-formed XML: {error}");
            }
        }
    }
    if report.open_elements > 0 {
        bail!("it is cut off at line {}", line_at(xml, xml.len()));
    }
    if let Some(trx) = report.trx {
        return Ok(trx.into_cases());
    }
    if !report.has_suite {
        bail!("it is no JUnit XML: there is no <testsuite> in it");
    }
    let is_damaged = |case: &&Case| case.owner == VERDICT && case.record.is_none();
    if let Some(case) = report.cases.iter().find(is_damaged) {
        bail!("its verdict on {} is damaged", case.name);
    }
    Ok(report.cases)
}

/// GoogleTest and CTest tell of a disabled test in an attribute alone.
fn outcome_by_status(case: &BytesStart) -> Outcome {
    match attribute(case, "status").as_str() {
        "notrun" | "disabled" => Outcome::Skipped,
        _ => Outcome::Passed,
    }
}

fn line_at(xml: &str, offset: usize) -> usize {
    let before = xml.bytes().take(offset);
    1 + before.filter(|&byte| byte == b'\n').count()
}

/// What has been read of a file so far.
#[derive(Default)]
struct Report {
    cases: Vec<Case>,
    open_suites: Vec<String>,
    open_case: Option<Case>,
    open_elements: usize,
    has_suite: bool,
    /// Set if the file turns out to be TRX.
    trx: Option<Trx>,
}

impl Report {
    fn open(&mut self, tag: &BytesStart) {
        self.open_elements += 1;
        if self.open_elements == 1 && tag.local_name().as_ref() == "TestRun" {
            self.trx = Some(Trx::default());
        }
        if let Some(trx) = &mut self.trx {
            trx.open(tag);
            return;
        }
        if tag.local_name().as_ref().starts_with("testsuite") {
            self.has_suite = true;
        }
        if let Some(case) = &mut self.open_case {
            case.record(tag);
            return;
        }
        match tag.local_name().as_ref() {
            "testsuite" => self.open_suites.push(attribute(tag, "name")),
            "testcase" => {
                let first_kept = self.open_suites.len().saturating_sub(KEPT_SUITES);
                let owner = attribute(tag, "classname");
                let mut record = None;
                if owner == VERDICT {
                    record = serde_json::from_str(&attribute(tag, RECORD)).ok();
                }
                self.open_case = Some(Case {
                    owner,
                    record,
                    name: attribute(tag, "name"),
                    file: attribute(tag, "file"),
                    suites: self.open_suites[first_kept..].to_vec(),
                    outcome: outcome_by_status(tag),
                    message: String::new(),
                    test_files: attribute(tag, TEST_FILES)
                        .lines()
                        .map(str::to_owned)
                        .collect(),
                });
            }
            _ => {}
        }
    }

    fn close(&mut self, element: &str, content: &str) {
        self.open_elements = self.open_elements.saturating_sub(1);
        if let ("failure" | "error" | "skipped", Some(case)) = (element, &mut self.open_case) {
            case.take_cause(content);
        }
        if element == "testsuite" {
            self.open_suites.pop();
        } else if element == "testcase"
            && let Some(mut case) = self.open_case.take()
        {
            // Node escapes a quotation mark twice.
            if case.reported_name().is_from_node() {
                for name in case.suites.iter_mut().chain([&mut case.name]) {
                    *name = name.replace("&quot;", "\"");
                }
            }
            self.cases.push(case);
        }
    }
}

/// The fingerprints in a file: one from `run` or `bite`, several if files were merged, or none.
pub fn read_fingerprints(xml: &str) -> Result<Vec<Fingerprint>> {
    let mut fingerprints = Vec::new();
    if !xml.contains(fingerprint::PROPERTY) {
        return Ok(fingerprints);
    }
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().allow_dangling_amp = true;
    loop {
        match reader.read_event()? {
            Event::Start(tag) | Event::Empty(tag)
                if tag.local_name().as_ref() == "property"
                    && attribute(&tag, "name") == fingerprint::PROPERTY =>
            {
                let read = Fingerprint::read(&attribute(&tag, "value"));
                fingerprints.push(read.ok_or_else(|| anyhow!("its fingerprint is damaged"))?);
            }
            Event::Eof => return Ok(fingerprints),
            _ => {}
        }
    }
}

pub fn write(suite: &str, cases: &[Case], made_from: Option<&Fingerprint>) -> String {
    let count = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    xml += &format!(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
        escape_attribute(suite),
        cases.len(),
        count(Outcome::Failed),
        count(Outcome::Errored),
        count(Outcome::Skipped)
    );
    if let Some(made_from) = made_from {
        xml += &format!(
            "    <properties><property name=\"{}\" value=\"{}\"/></properties>\n",
            fingerprint::PROPERTY,
            escape_attribute(&made_from.write())
        );
    }
    for case in cases {
        xml += &write_case(case);
    }
    xml + "  </testsuite>\n</testsuites>\n"
}

fn write_case(case: &Case) -> String {
    let owner = escape_attribute(&case.owner);
    let name = escape_attribute(&case.name);
    let mut attributes = format!(r#"classname="{owner}" name="{name}""#);
    if !case.file.is_empty() {
        attributes += &format!(r#" file="{}""#, escape_attribute(&case.file));
    }
    if !case.test_files.is_empty() {
        let files = escape_attribute(&case.test_files.join("\n"));
        attributes += &format!(r#" {TEST_FILES}="{files}""#);
    }
    if let Some(record) = &case.record
        && let Ok(json) = serde_json::to_string(record)
    {
        attributes += &format!(r#" {RECORD}="{}""#, escape_attribute(&json));
    }
    let message = escape_attribute(&case.message);
    let content = match case.outcome {
        Outcome::Passed => String::new(),
        Outcome::Skipped => format!(r#"<skipped message="{message}"/>"#),
        Outcome::Errored => format!(r#"<error message="{message}"/>"#),
        Outcome::Failed => format!(r#"<failure message="{message}"/>"#),
    };
    format!("    <testcase {attributes}>{content}</testcase>\n")
}

/// Also replaces the characters that XML forbids, and keeps line breaks from becoming spaces.
fn escape_attribute(raw: &str) -> String {
    let is_forbidden = |c| crate::text::is_unprintable(c) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    escape(raw.replace(is_forbidden, "\u{FFFD}")).replace('\n', "&#10;")
}
