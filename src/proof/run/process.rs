//! Runs a child process under a time limit, keeps a bounded part of its output, and leaves none of
//! its own children running.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io::{ErrorKind, PipeReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::summary;
use crate::limits::OUTPUT_BYTES;
use crate::repo::lock;
use crate::text::pattern;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// How long a process has to stop by itself before it is killed.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(3);

/// How long to wait for the end of the output, which a process that left the group may hold open.
const LAST_OUTPUT: Duration = Duration::from_secs(2);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub enum Exit {
    Success,
    Failure,
    TimedOut,
    NotStarted(std::io::Error),
}

/// From now on Ctrl-C ends the running command with an error, so that scratch folders are removed.
pub fn catch_interrupts() -> Result<()> {
    catch_interrupts_and(|| {})
}

/// As [`catch_interrupts`], for a program that has more to end than the command.
pub fn catch_interrupts_and(mut also: impl FnMut() + Send + 'static) -> Result<()> {
    ctrlc::set_handler(move || {
        INTERRUPTED.store(true, Ordering::SeqCst);
        also();
    })?;
    Ok(())
}

/// What ends a command before it ends by itself, besides Ctrl-C.
#[derive(Clone, Copy)]
pub struct Limit<'a> {
    pub time: Duration,
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl Limit<'_> {
    fn is_interrupted(&self) -> bool {
        INTERRUPTED.load(Ordering::SeqCst) || (self.is_cancelled)()
    }
}

/// The file that a shell in `folder` would start. On Windows, `npx` is `npx.cmd`.
pub fn find_program(name: &str, search_path: &OsStr, folder: &Path) -> Option<PathBuf> {
    let folders = std::env::split_paths(search_path).map(|entry| folder.join(entry));
    let search_path = std::env::join_paths(folders).ok();
    let find = |name: &str| which::which_in(name, search_path.as_ref(), folder).ok();
    find(name).or_else(|| {
        // A virtual environment made on Windows has `Scripts` in place of `bin`.
        let (environment, program) = name.rsplit_once("/bin/")?;
        find(&format!("{environment}/Scripts/{program}"))
    })
}

/// Returns how it ended and what it printed on either stream. An interrupt is an error.
pub fn run(mut command: Command, limit: Limit) -> Result<(Exit, Output)> {
    let (reader, writer) = std::io::pipe()?;
    command.stdin(Stdio::null());
    command.stdout(writer.try_clone()?);
    command.stderr(writer);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let output = Arc::new(Mutex::new(Output::default()));
    let shared = Arc::clone(&output);
    let reading = std::thread::Builder::new().spawn(move || collect(reader, &shared))?;
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => return Ok((Exit::NotStarted(error), Output::default())),
    };
    // It holds our own end of the pipe, which would keep the output from ending.
    drop(command);
    let exit = wait(&mut child, limit)?;
    // This also ends any server that a finished test left running.
    end_process_group(&mut child);
    if limit.is_interrupted() {
        bail!("interrupted");
    }
    // The reader may be busy with what it has, and that time does not count.
    drop(output.lock());
    let ended = Instant::now();
    while !reading.is_finished() && ended.elapsed() < LAST_OUTPUT {
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok((exit, std::mem::take(&mut *lock(&output))))
}

/// Reads until the pipe is closed, or nobody is left to want the output.
fn collect(mut reader: PipeReader, output: &Arc<Mutex<Output>>) {
    let mut buffer = vec![0; 64 << 10];
    while Arc::strong_count(output) > 1 {
        match reader.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(count) => lock(output).push(&buffer[..count]),
        }
    }
}

fn wait(child: &mut Child, limit: Limit) -> Result<Exit> {
    let started = Instant::now();
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(Exit::Success),
            Some(_) => return Ok(Exit::Failure),
            None => {}
        }
        if started.elapsed() >= limit.time || limit.is_interrupted() {
            return Ok(Exit::TimedOut);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Errors are ignored, because the group may be gone already.
#[cfg(unix)]
fn end_process_group(child: &mut Child) {
    use rustix::process::{Pid, Signal, kill_process_group};

    // Ask first: nextest gives each test a group of its own, and only nextest can end those.
    let group = Pid::from_child(child);
    let asked = Instant::now();
    let _ = kill_process_group(group, Signal::TERM);
    while asked.elapsed() < GRACE && matches!(child.try_wait(), Ok(None)) {
        std::thread::sleep(POLL_INTERVAL);
    }
    let _ = kill_process_group(group, Signal::KILL);
    let _ = child.wait();
}

/// Errors are ignored, because the processes may be gone already.
#[cfg(windows)]
fn end_process_group(child: &mut Child) {
    let _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &child.id().to_string()])
        .output();
    let _ = child.wait();
}

/// How much of the end is always kept whole.
const END_BYTES: usize = 1 << 20;

/// How much is kept of each end of a long line. A verdict may stand before or after a test's output.
const LINE_END_BYTES: usize = 2 << 10;

/// Output of a usual size is kept whole. Past that, the end is kept whole, and of what came before
/// only the lines that may tell a test's outcome.
#[derive(Default)]
pub struct Output {
    /// The lines that were picked from the earlier output.
    picked: String,
    recent: Vec<u8>,
    /// Whether the last line was in libtest's list of failures, whose lines are bare names.
    is_in_failures: bool,
    /// Whether even the lines that may tell an outcome were too many.
    pub has_lost_results: bool,
}

impl Output {
    pub fn push(&mut self, bytes: &[u8]) {
        self.recent.extend_from_slice(bytes);
        if self.recent.len() <= OUTPUT_BYTES {
            return;
        }
        let mut cut = self.recent.len() - END_BYTES;
        // A line is split only if it is too long to wait for its end.
        if let Some(line_end) = memchr::memrchr(b'\n', &self.recent[cut - END_BYTES..cut]) {
            cut = cut - END_BYTES + line_end + 1;
        }
        let end = self.recent.split_off(cut);
        let earlier = std::mem::replace(&mut self.recent, end);
        for line in String::from_utf8_lossy(&earlier).lines() {
            self.pick(&without_middle(line, LINE_END_BYTES));
        }
    }

    pub fn into_text(self) -> String {
        self.picked + &String::from_utf8_lossy(&self.recent)
    }

    fn pick(&mut self, line: &str) {
        self.is_in_failures =
            line == "failures:" || (self.is_in_failures && line.starts_with("    "));
        if self.has_lost_results || !(self.is_in_failures || may_tell_an_outcome(line)) {
            return;
        }
        if self.picked.len() + line.len() > OUTPUT_BYTES {
            self.has_lost_results = true;
            return;
        }
        self.picked.push_str(line);
        self.picked.push('\n');
    }
}

/// It must hold for each line that a runner's `read_report`, or `summary.rs`, looks for.
fn may_tell_an_outcome(line: &str) -> bool {
    let outcome = pattern!(
        r#"(?x)
        # libtest and nextest
          ^test\ .*\ \.\.\. | ^test\ result: | ^running\ [0-9] | ^\ *(Running|Doc-tests)\x20
        | ^\ *(TRY\ [0-9]+\ )?[A-Z]+\ \[
        # Go and TAP
        | ---\ (PASS|FAIL|SKIP): | ^\s*(ok|FAIL)\s
        # unittest
        | ^([A-Z\ ]+:\ )?\w+\ \([\w.]+\) | skipped\ ['"] | expected\ failure$ | ^Ran\ [0-9] | ^OK
        # Minitest and XCTest
        | \#test_.*\ = | [0-9]\ s\ =\ [.FES]$ | ^Test\ Case\ '
        # The JUnit XML that bats and Playwright print
        | </?(testsuite|testcase|failure|error|skipped|system-|propert) | <!\[CDATA\[ | \]\]>
        # Summaries
        | [0-9]\ (passed|passing|skipped|deselected|todo|examples?,|tests?,|runs,)
        | Tests(\ run)?: | Passed: | ^[\#ℹ]\ pass | [Nn]o\ tests?\x20
        "#
    );
    outcome.is_match(line) || summary::says_nothing_was_found(line) || summary::shows_a_pass(line)
}

/// The text with at most `each_end` bytes from either end.
pub fn without_middle(text: &str, each_end: usize) -> Cow<'_, str> {
    if text.len() <= 2 * each_end {
        return Cow::Borrowed(text);
    }
    let start = &text[..text.floor_char_boundary(each_end)];
    let end = &text[text.ceil_char_boundary(text.len() - each_end)..];
    Cow::Owned(format!("{start} … {end}"))
}

#[cfg(test)]
mod tests {
    use super::{OUTPUT_BYTES, Output};

    // EC-ADMIT-5
    #[test]
    fn the_outcomes_before_a_flood_are_kept_and_the_flood_is_not() {
        let outcomes = "     Running tests/a.rs (target/debug/deps/a-1f)\nrunning 2 tests\n\
            test a ... ok\nfailures:\n    b\ntest result: FAILED. 1 passed\n\
            \x20       PASS [ 0.004s] a b\n--- PASS: TestA (0s)\nok  \tshop/a\t0.1s\n\
            FAIL: test_a (m.A.test_a)\nskipped 'later'\nRan 2 tests in 0.1s\nOK (skipped=1)\n\
            A#test_a = \n0.01 s = F\nTest Case 'A.testB' passed\n<testcase name=\"a\">\n\
            </testcase>\n2 skipped in 0.01s\n1 example, 0 failures\n";
        let mut output = Output::default();
        for line in outcomes.lines() {
            output.push(format!("{line}\n").as_bytes());
            if line != "failures:" {
                output.push(b"retrying the request\n");
            }
        }
        for _ in 0..3 {
            output.push(&vec![b'x'; OUTPUT_BYTES]);
        }
        let text = output.into_text();
        assert_eq!(text.trim_end_matches('x'), outcomes);
        assert!(text.len() < OUTPUT_BYTES);
    }
}
