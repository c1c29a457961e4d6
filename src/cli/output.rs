//! The only place that writes to the terminal. Results go to standard output, and all else to
//! standard error.

use std::io::{IsTerminal, Write};
use std::ops::Range;
use std::sync::mpsc;
use std::time::Duration;

use anstyle::Style;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::edit::rewrite::Rewrite;
use crate::report::ci::annotations::without_commands;
use crate::report::terminal::style::{self, BAD, BOLD, GOOD, paint, printable};
use crate::text::Text;
use crate::track::hunks;

/// The text with nothing in it that a terminal or a CI log would act on, except our colours.
fn harmless(text: &str) -> String {
    without_commands(&printable(text)).into_owned()
}

pub fn print(text: &str) -> Result<()> {
    print_unchanged(&harmless(text))
}

/// Only for text that is escaped already, as commands to GitHub Actions are.
pub fn print_unchanged(text: &str) -> Result<()> {
    let written = if style::has_colour() {
        anstream::stdout().write_all(text.as_bytes())
    } else {
        std::io::stdout().write_all(text.as_bytes())
    };
    flush(written)
}

/// Prints the user's own text with every byte kept, unless a terminal would act on those bytes.
pub fn print_exactly(bytes: &[u8]) -> Result<()> {
    if std::io::stdout().is_terminal() {
        let text = Text::from_bytes(bytes).unwrap_or_default();
        return print(text.as_str());
    }
    flush(std::io::stdout().write_all(bytes))
}

/// A reader that has gone, as after `| head`, is no error.
fn flush(written: std::io::Result<()>) -> Result<()> {
    match written.and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

pub fn warn(text: &str) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(anstream::stderr(), "{}", harmless(text));
}

/// A rewrite as a unified diff, with the line of context that `git apply` needs.
pub fn diff(rewrite: &Rewrite) -> String {
    let edited = rewrite.edited().unwrap_or_default();
    let old: Vec<&str> = rewrite.text.as_str().split_inclusive('\n').collect();
    let new: Vec<&str> = edited.as_str().split_inclusive('\n').collect();
    let changes = changed_lines(&old, &new);
    let mut out = paint(BOLD, format!("--- a/{0}\n+++ b/{0}", rewrite.path)) + "\n";
    for hunk in changes.chunk_by(|(earlier, _), (later, _)| later.start - earlier.end <= 2) {
        let (first_old, first_new) = &hunk[0];
        let (last_old, last_new) = &hunk[hunk.len() - 1];
        let old_lines = first_old.start.saturating_sub(1)..old.len().min(last_old.end + 1);
        let new_lines = first_new.start.saturating_sub(1)..new.len().min(last_new.end + 1);
        out += &format!("@@ -{},{}", old_lines.start + 1, old_lines.len());
        out += &format!(" +{},{} @@\n", new_lines.start + 1, new_lines.len());
        let mut shown = old_lines.start;
        for (removed, added) in hunk {
            out += &diff_lines(' ', Style::new(), &old[shown..removed.start]);
            out += &diff_lines('-', BAD, &old[removed.clone()]);
            out += &diff_lines('+', GOOD, &new[added.clone()]);
            shown = removed.end;
        }
        out += &diff_lines(' ', Style::new(), &old[shown..old_lines.end]);
    }
    out
}

/// The old and new lines of each change. Where no line was added, each stands by its new form.
fn changed_lines(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    if old.len() != new.len() {
        return hunks(old, new);
    }
    (0..old.len())
        .filter(|&line| old[line] != new[line])
        .map(|line| (line..line + 1, line..line + 1))
        .collect()
}

fn diff_lines(sign: char, style: Style, lines: &[&str]) -> String {
    let mut out = String::new();
    for line in lines {
        out += &paint(style, format!("{sign}{}", line.trim_end_matches('\n')));
        out.push('\n');
        if !line.ends_with('\n') {
            out += "\\ No newline at end of file\n";
        }
    }
    out
}

/// A bar for a known number of steps. It draws only on a terminal.
pub fn progress(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template(
        "{spinner} [{bar:20}] {pos}/{len} {elapsed}, about {eta} left {wide_msg}",
    )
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
