//! Colour and columns for the terminal.

use std::fmt::Display;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};

use crate::model::{Proof, State};
use crate::text::{is_unprintable, pattern};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTE: Style = AnsiColor::Cyan.on_default();

/// Only on a terminal, and not with `NO_COLOR`.
pub fn has_colour() -> bool {
    static CHOICE: LazyLock<bool> = LazyLock::new(|| {
        anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
    });
    *CHOICE
}

pub fn paint(style: Style, text: impl Display) -> String {
    if has_colour() {
        format!("{style}{text}{style:#}")
    } else {
        text.to_string()
    }
}

/// Replaces control characters, which file names and test output may hold. Our own colours pass.
pub fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let is_colour = |at: usize| has_colour() && pattern!(r"^\x1b\[[0-9;]*m").is_match(&text[at..]);
    text.char_indices()
        .map(|(at, c)| {
            if is_unprintable(c) && !is_colour(at) {
                char::REPLACEMENT_CHARACTER
            } else {
                c
            }
        })
        .collect()
}

pub fn state(state: State) -> String {
    let style = match state {
        State::Done => GOOD,
        State::Active => NOTE,
        State::Ready => BOLD,
        State::Blocked => WARN,
    };
    paint(style, state.name())
}

pub fn proof(proof: Proof) -> String {
    let style = match proof {
        Proof::Failing | Proof::Broken => BAD,
        Proof::Weak | Proof::None | Proof::Stated => WARN,
        Proof::Linked | Proof::Passing | Proof::Bitten => GOOD,
    };
    paint(style, proof.name())
}

pub fn indent(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

/// Rows as indented lines, with each column as wide as its widest cell.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |cell: &str| {
        anstream::adapter::strip_str(cell)
            .map(|part| part.chars().count())
            .sum::<usize>()
    };
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns)
        .map(|column| {
            rows.iter()
                .filter(|row| column + 1 < row.len())
                .map(|row| width(&row[column]))
                .max()
                .unwrap_or(0)
        })
        .collect();
    let line = |row: &Vec<String>| {
        let cells: String = row
            .iter()
            .zip(&widths)
            .map(|(cell, wide)| format!("  {cell}{}", " ".repeat(wide.saturating_sub(width(cell)))))
            .collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
