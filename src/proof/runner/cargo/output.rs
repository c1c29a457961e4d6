//! What a run of `cargo test` or nextest leaves: the outcome of each test, stacks, and LLVM's coverage.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rustc_hash::FxHashSet;

use crate::proof::coverage::{Coverage, Environment, Measurement, Tool};
use crate::proof::entries;
use crate::proof::results::junit::{Case, Outcome};
use crate::proof::runner::Finished;
use crate::proof::runner::biting::{Biting, Stack};
use crate::text::pattern;

pub fn read_libtest(finished: &Finished) -> Vec<Case> {
    // For example `Running unittests src/lib.rs (target/debug/deps/core-1f2e)`.
    let heading = pattern!(
        r"(?mx) ^\ * (?:
            Running\ (?:unittests\ )? (?<source>\S+) \ \( .*[/\\] (?<binary>\w+) -\w+ (?:\.exe)? \)
            | Doc-tests\ \S+
        ) $"
    );
    let sections = heading.split(finished.output).skip(1);
    let mut cases = Vec::new();
    for (found, printed) in heading.captures_iter(finished.output).zip(sections) {
        let source = found
            .name("source")
            .map(|it| it.as_str().replace('\\', "/"));
        let owner = source.map_or("doc-tests".to_owned(), |it| {
            format!("{} in {it}", &found["binary"])
        });
        cases.extend(read_binary(&owner, printed));
    }
    cases
}

/// Reads what one test binary printed. With `--nocapture`, a test's own output stands where its
/// verdict should be. So the list of failures at the end decides, if the binary got that far.
fn read_binary(owner: &str, printed: &str) -> Vec<Case> {
    let test_line = pattern!(r"(?m)^test (.+?)(?: - should panic)? \.\.\. (.*)");
    let failures = printed
        .rsplit_once("\nfailures:\n")
        .map_or("", |(_, names)| names);
    let has_ended = printed.contains("\ntest result: ");
    let mut cases = Vec::new();
    for line in test_line.captures_iter(printed) {
        let (_, [name, verdict]) = line.extract();
        let outcome = if failures.lines().any(|failed| failed.trim() == name) {
            Outcome::Failed
        } else if verdict.starts_with("ignored") {
            Outcome::Skipped
        } else if has_ended || verdict == "ok" {
            Outcome::Passed
        } else {
            Outcome::Failed
        };
        cases.push(Case::new(owner.to_owned(), name.to_owned(), outcome));
    }
    if !has_ended && printed.contains("\nrunning ") {
        cases.push(Case::new(
            owner.to_owned(),
            "(crashed)".to_owned(),
            Outcome::Failed,
        ));
    }
    cases
}

pub fn read_nextest(finished: &Finished) -> Vec<Case> {
    // For example `TRY 2 PASS [ 0.004s] (1/3) core::api login::retries`. A stress run puts its
    // iteration, such as `[2/5]`, after the time.
    let test_line = pattern!(
        r"(?mxR) ^\ * (?:TRY\ [0-9]+\ )?
            (PASS|LEAK|SKIP|X?FAIL|FAIL\ \+\ LEAK|LEAK-FAIL|LKFAIL|SIG[A-Z]+|ABO?RT|SEGV|TIMEOUT|TMT)
            \ \[[^\]]*\]\ ((?:\[[^\]]*\]\ )?) (?:\([^)]*\)\ )?
            (\S+) \ + (\S+) $"
    );
    let mut last_attempts = BTreeMap::new();
    for line in test_line.captures_iter(finished.output) {
        let (_, [verdict, iteration, binary, name]) = line.extract();
        let outcome = match verdict {
            "PASS" | "LEAK" => Outcome::Passed,
            "SKIP" => Outcome::Skipped,
            _ => Outcome::Failed,
        };
        last_attempts.insert((binary, name, iteration), outcome);
    }
    // A stress run exits 0 if its last iteration passes, whatever became of the others.
    let mut worst = BTreeMap::new();
    for ((binary, name, _), outcome) in last_attempts {
        let so_far = worst.entry((binary, name)).or_insert(outcome);
        *so_far = outcome.max(*so_far);
    }
    let mut cases = Vec::new();
    for ((binary, name), outcome) in worst {
        cases.push(Case::new(binary.to_owned(), name.to_owned(), outcome));
    }
    cases
}

pub const BITING: Biting = Biting {
    // libtest cannot stop within one test program. Cargo and nextest stop unless told not to.
    stop_early: |words| words.retain(|word| word != "--no-fail-fast"),
    stacks,
    coverage: Some(&Tool {
        environment,
        ask: |_, _| {},
        read,
        builds_apart: true,
        advice: "run `rustup component add llvm-tools`, to find the lines that the tests execute",
    }),
};

fn stacks(log: &str) -> Vec<Stack> {
    let frame = pattern!(r"panicked at (.+\.rs):([0-9]+):[0-9]+");
    let mut threads = FxHashSet::default();
    let mut stacks = Vec::new();
    for panic in pattern!(r"(?:thread ('.*?') .*)?panicked at .+\n?(.*)").captures_iter(log) {
        // proptest catches a panic, and then reports it with one of its own in the test's file.
        let is_repeated = !threads.insert(panic.get(1).map(|it| it.as_str()));
        if !(is_repeated && panic[2].starts_with("Test failed: ")) {
            stacks.push(Stack::read(&panic[0], frame));
        }
    }
    stacks
}

/// The toolchain's own program, since another version of LLVM cannot read its profiles. As for
/// cargo-llvm-cov, a variable can name one.
fn llvm_tool(run: &Measurement, name: &str) -> Option<PathBuf> {
    if let Some(named) = std::env::var_os(name.to_uppercase().replace('-', "_")) {
        return Some(named.into());
    }
    let mut rustc = Command::new("rustc");
    rustc
        .args(["--print", "target-libdir"])
        .env("RUSTUP_AUTO_INSTALL", "0");
    rustc.current_dir(run.root.join(run.folder));
    let printed = rustc.output().ok()?.stdout;
    let libraries = PathBuf::from(String::from_utf8(printed).ok()?.trim());
    which::which(libraries.with_file_name("bin").join(name)).ok()
}

fn environment(run: &Measurement) -> Option<Environment> {
    llvm_tool(run, "llvm-cov")?;
    let mut flags = std::env::var_os("RUSTFLAGS").unwrap_or_default();
    flags.push(" -C instrument-coverage");
    Some(vec![
        ("RUSTFLAGS", flags),
        ("LLVM_PROFILE_FILE", run.reports.join("%4m.profraw").into()),
        ("CARGO_TARGET_DIR", run.builds.clone().into()),
    ])
}

fn read(run: &Measurement, log: &str) -> Option<Coverage> {
    let merged = run.reports.join("merged.profdata");
    let mut merge = Command::new(llvm_tool(run, "llvm-profdata")?);
    merge.args(["merge", "-sparse", "-o"]).arg(&merged);
    merge.args(run.reports_ending_in("profraw")).output().ok()?;

    let mut export = Command::new(llvm_tool(run, "llvm-cov")?);
    export
        .args(["export", "-format=lcov", "-instr-profile"])
        .arg(merged);
    for program in programs(run, log) {
        export.arg("-object").arg(program);
    }
    export.stdout(File::create(run.reports.join("lcov.info")).ok()?);
    let status = export.stderr(Stdio::null()).status().ok()?;
    status.success().then(|| run.read_lcov())?
}

/// The test programs that Cargo says it ran, and the package's own, which they may have started.
/// nextest names none, so then each that was built is taken.
fn programs(run: &Measurement, log: &str) -> Vec<PathBuf> {
    let mut programs = Vec::new();
    for found in pattern!(r"(?m)^ +Running .*\((.+)\)\r?$").captures_iter(log) {
        programs.push(run.root.join(run.folder).join(&found[1]));
    }
    let folders = if programs.is_empty() {
        &["", "deps"][..]
    } else {
        &[""]
    };
    for profile in ["debug", "release"] {
        for folder in folders {
            let files = entries(&run.builds.join(profile).join(folder));
            programs.extend(files.filter(|file| {
                file.extension().is_none_or(|it| it == "exe") && which::which(file).is_ok()
            }));
        }
    }
    programs
}
