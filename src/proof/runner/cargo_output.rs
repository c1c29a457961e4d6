//! The outcome of each test, from what `cargo test` and nextest print.

use super::Finished;
use crate::proof::junit::{Case, Outcome};
use crate::text::pattern;

pub fn read_libtest(finished: &Finished) -> Vec<Case> {
    let heads = pattern!(
        r"(?m)^ *(?:Running (?:unittests )?(\S+) \(.*[/\\](\w+)-\w+(?:\.exe)?\)|Doc-tests (\S+))$"
    );
    let sections = heads
        .captures_iter(finished.output)
        .zip(heads.split(finished.output).skip(1));
    let read = |(head, printed): (regex::Captures, &str)| {
        let owner = head.get(1).map_or_else(
            || "doc-tests".to_owned(),
            |source| format!("{} in {}", &head[2], source.as_str().replace('\\', "/")),
        );
        read_binary(&owner, printed)
    };
    sections.flat_map(read).collect()
}

/// With `--nocapture` a test's own output stands between its name and its verdict, so the list of failures decides.
fn read_binary(owner: &str, printed: &str) -> Vec<Case> {
    let failures = printed
        .rsplit_once("\nfailures:\n")
        .map_or("", |(_, names)| names);
    let has_ended = printed.contains("\ntest result: ");
    let case = |line: regex::Captures| {
        let outcome = match &line[2] {
            _ if failures.lines().any(|name| name.trim() == &line[1]) => Outcome::Failed,
            verdict if verdict.starts_with("ignored") => Outcome::Skipped,
            verdict if has_ended || verdict == "ok" => Outcome::Passed,
            _ => Outcome::Failed,
        };
        Case::new(owner.to_owned(), line[1].to_owned(), outcome)
    };
    let lines = pattern!(r"(?m)^test (.+?)(?: - should panic)? \.\.\. (.*)").captures_iter(printed);
    let has_crashed = !has_ended && printed.contains("\nrunning ");
    lines
        .map(case)
        .chain(
            has_crashed
                .then(|| Case::new(owner.to_owned(), "(crashed)".to_owned(), Outcome::Failed)),
        )
        .collect()
}

pub fn read_nextest(finished: &Finished) -> Vec<Case> {
    let lines = pattern!(
        r"(?m)^ *(?:TRY [0-9]+ )?(PASS|LEAK|FAIL|SIG[A-Z]+|ABRT|SEGV|TIMEOUT|TMT|SKIP) \[[^\]]*\] (?:\([^)]*\) )?([^ ]+) +([^ \n]+)$"
    );
    let outcome = |word: &str| match word {
        "PASS" | "LEAK" => Outcome::Passed,
        "SKIP" => Outcome::Skipped,
        _ => Outcome::Failed,
    };
    // The last attempt decides.
    let last: std::collections::BTreeMap<_, _> = lines
        .captures_iter(finished.output)
        .map(|line| ((line[2].to_owned(), line[3].to_owned()), outcome(&line[1])))
        .collect();
    last.into_iter()
        .map(|((owner, name), outcome)| Case::new(owner, name, outcome))
        .collect()
}
