//! The only place that writes to the terminal. Results go to standard output, and all else to
//! standard error.

use std::io::{IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::report::style::{self, BAD, BOLD, GOOD, paint, printable};
use crate::review::rewrite::Rewrite;

/// A reader that has gone, as after `| head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let text = printable(text);
    let written = if style::has_colour() {
        anstream::stdout().write_all(text.as_bytes())
    } else {
        std::io::stdout().write_all(text.as_bytes())
    };
    match written.and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

pub fn warn(text: &str) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(anstream::stderr(), "{}", printable(text));
}

/// A rewrite as a unified diff, with the line of context that `git apply` needs.
///
/// No edit adds a line, so a line has the same number before and after.
pub fn diff(rewrite: &Rewrite) -> String {
    let old = &rewrite.text;
    let new = rewrite.edited().unwrap_or_default();
    let changed: Vec<u32> = (1..=old.line_count())
        .filter(|&line| old.line(line) != new.line(line))
        .collect();
    let mut out = paint(BOLD, format!("--- a/{0}\n+++ b/{0}", rewrite.path)) + "\n";
    for hunk in changed.chunk_by(|a, b| b - a <= 3) {
        let first = (hunk[0] - 1).max(1);
        let last = (hunk[hunk.len() - 1] + 1).min(old.line_count());
        out += &format!("@@ -{first},{0} +{first},{0} @@\n", last - first + 1);
        for line in first..=last {
            if old.line(line) == new.line(line) {
                out += &format!(" {}\n", old.line(line));
            } else {
                out += &(paint(BAD, format!("-{}", old.line(line))) + "\n");
                out += &(paint(GOOD, format!("+{}", new.line(line))) + "\n");
            }
        }
    }
    out
}

/// A bar for a known number of steps. It draws only on a terminal.
pub fn progress(steps: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner} [{bar:20}] {pos}/{len} {elapsed} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(steps as u64).with_style(style.progress_chars("=> "));
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

/// Shows a spinner if `work` takes long enough to be waited for.
pub fn with_spinner<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let spinner = ProgressBar::new_spinner();
            let mut patience = Duration::from_millis(500);
            while ended.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout) {
                spinner.set_message(message);
                spinner.tick();
                patience = Duration::from_millis(100);
            }
            spinner.finish_and_clear();
        });
        work()
    })
}
