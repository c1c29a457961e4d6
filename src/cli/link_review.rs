//! `link --review`: one screen for each suggested test, and one key for each decision.

use std::io::IsTerminal;

use anyhow::{Result, bail};
use console::{Key, Term};

use super::link::{criteria_by_key, held_back, sheet_choices};
use super::session::Session;
use super::{Status, output};
use crate::model::{Model, Question, stable_keys};
use crate::ops::link::{self, Choice, Destination};
use crate::proof::FoundTest;
use crate::repo::Snapshot;
use crate::report::sheet;
use crate::report::terminal::style::{BAD, BOLD, DIM, GOOD, NOTE, WARN, paint};
use crate::suggest::{self, Suggestion};
use crate::text::words::{count, shorten};

const CANDIDATES: usize = 5;
const FEWEST_CODE_ROWS: usize = 3;
const KEYS: &str =
    "y link   m link, and see more   n not this   s skip criterion   b back   q quit";

#[derive(Clone, Copy)]
enum Decision {
    Link,
    LinkAndSeeMore,
    Reject,
    Skip,
    Back,
    Quit,
}

/// A suggestion and one of its tests, each by its index.
#[derive(Clone, Copy, Default)]
struct Cursor {
    suggestion: usize,
    candidate: usize,
}

struct Review<'r> {
    session: &'r Session,
    terminal: Term,
    destination: Destination,
    suggestions: &'r [Suggestion<'r>],
    /// What came of the last decision.
    notice: String,
    added: usize,
    status: Status,
}

pub fn run(session: &Session, names: &[String], destination: Destination) -> Result<Status> {
    if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
        bail!(
            "--review needs a terminal\n\
             help: tick the sheet that `roadmap suggest --format markdown` prints, and give it to \
             `roadmap link --from`"
        );
    }
    let model = session.model(Question::Criteria, &[])?;
    let names = session.names().all_from_the_root(names);
    let criteria = suggest::targets(&model, &names)?;
    let mut suggestions = output::with_spinner("Ranking the tests", || {
        suggest::suggest(&model, &criteria, CANDIDATES)
    });
    suggestions.retain(|suggestion| !suggestion.tests.is_empty());

    let mut review = Review {
        session,
        terminal: Term::stdout(),
        destination,
        suggestions: &suggestions,
        notice: String::new(),
        added: 0,
        status: Status::Passed,
    };
    review.step_through()?;
    let mut out = review.notice;
    if criteria.is_empty() {
        out += "No criterion lacks a test.\n";
    } else if suggestions.len() < criteria.len() {
        let rest = count(criteria.len() - suggestions.len(), "criterion");
        out += &format!("No test was found for {rest}; `roadmap suggest` has the remedies.\n");
    }
    out += &format!("Added {}.\n", count(review.added, "link"));
    output::print(&out)?;
    Ok(review.status)
}

impl<'r> Review<'r> {
    fn step_through(&mut self) -> Result<()> {
        let mut at = Cursor::default();
        let mut seen = Vec::new();
        while let Some(suggestion) = self.suggestions.get(at.suggestion) {
            let decision = self.ask(at)?;
            self.notice.clear();
            let stays_with_criterion = match decision {
                Decision::Quit => break,
                Decision::Back => {
                    at = seen.pop().unwrap_or(at);
                    continue;
                }
                Decision::Link | Decision::LinkAndSeeMore => {
                    self.link(at);
                    matches!(decision, Decision::LinkAndSeeMore)
                }
                Decision::Reject => true,
                Decision::Skip => false,
            };
            seen.push(at);
            if stays_with_criterion && at.candidate + 1 < suggestion.tests.len() {
                at.candidate += 1;
            } else {
                at.suggestion += 1;
                at.candidate = 0;
            }
        }
        Ok(())
    }

    fn choice(&self, at: Cursor) -> Choice<'r> {
        let suggestion = &self.suggestions[at.suggestion];
        Choice::suggested(suggestion.criterion, &suggestion.tests[at.candidate])
    }

    /// Shows a candidate until a key decides on it. Space turns the pages of a long test.
    fn ask(&self, at: Cursor) -> Result<Decision> {
        let mut page = 0;
        loop {
            self.terminal.clear_screen()?;
            output::print(&self.screen(at, page))?;
            let decision = match self.terminal.read_key_raw()? {
                Key::Char('y') => Decision::Link,
                Key::Char('m') => Decision::LinkAndSeeMore,
                Key::Char('n') => Decision::Reject,
                Key::Char('s') => Decision::Skip,
                Key::Char('b') => Decision::Back,
                Key::Char('q') | Key::Escape | Key::CtrlC => Decision::Quit,
                Key::Char(' ') => {
                    page += 1;
                    continue;
                }
                _ => continue,
            };
            output::print("\n")?;
            return Ok(decision);
        }
    }

    fn screen(&self, at: Cursor, page: usize) -> String {
        let (rows, columns) = self.terminal.size();
        let rows = usize::from(rows);
        let columns = usize::from(columns).max(1);
        let choice = self.choice(at);
        let candidates = &self.suggestions[at.suggestion].tests;

        let mut out = self.notice.clone();
        let place = format!(
            "criterion {} of {}",
            at.suggestion + 1,
            self.suggestions.len()
        );
        let label = paint(BOLD, choice.criterion.unique_label());
        let words = shorten(&choice.criterion.written().text, columns * rows / 3);
        out += &format!("{label}  {}\n{words}\n\n", paint(DIM, place));
        let place = format!("test {} of {}", at.candidate + 1, candidates.len());
        out += &format!(
            "{}  {}\n",
            paint(NOTE, choice.symbol_ref()),
            paint(DIM, place)
        );
        out += &format!("{}\n", sheet::grounds(&candidates[at.candidate]));
        if let Some(weakness) = choice.weakness() {
            out += &paint(WARN, format!("It {weakness}, so it proves nothing."));
            out += "\n";
        }
        // A blank row on each side of the code, and one for the page number.
        let taken = rows_of(&out, columns) + rows_of(KEYS, columns) + 3;
        let code_rows = rows.saturating_sub(taken).max(FEWEST_CODE_ROWS);
        let code = code_page(&choice, page, code_rows, columns);
        format!("{out}\n{code}\n{}", paint(BOLD, KEYS))
    }

    /// Writes a link at once. A failure is shown on the next screen, and the review goes on.
    fn link(&mut self, at: Cursor) {
        let choice = self.choice(at);
        let label = choice.criterion.unique_label();
        let notice = match self.save(&choice) {
            Ok(added) => {
                self.added += added;
                paint(
                    GOOD,
                    format!("{label} is linked to {}", choice.symbol_ref()),
                )
            }
            Err(error) => {
                self.status = Status::Failed;
                paint(BAD, format!("{label} was not linked: {error:#}"))
            }
        };
        self.notice = notice + "\n\n";
    }

    /// Gives the number of links that it added, which is 0 if the link was there already.
    fn save(&self, shown: &Choice) -> Result<usize> {
        // Earlier links, or an editor, may have changed the files since the review began.
        let first: &Model = shown.criterion.model;
        let now = first.of_other(Snapshot::work_tree(&first.snapshot.repo))?;
        let key = &stable_keys(first)[&shown.criterion.index];
        let Some(&index) = criteria_by_key(&now).get(key) else {
            bail!("it was reworded or removed during the review");
        };
        let choices = sheet_choices(self.session, now.criterion(index), &shown.symbol_ref())?;
        let plan = link::plan(&now, choices, self.destination)?;
        let batch = plan.batch(&now);
        if let Some((path, holder)) = batch.held.first_key_value() {
            bail!(held_back(path, holder));
        }
        if let Some((_, error)) = batch.write(now.lock())?.errors.pop_first() {
            return Err(error);
        }
        Ok(plan.files.len())
    }
}

/// How many rows of a terminal the text fills.
fn rows_of(text: &str, columns: usize) -> usize {
    let widths = text.lines().map(console::measure_text_width);
    widths.map(|width| width.div_ceil(columns).max(1)).sum()
}

/// One page of a test's code. After the last page comes the first again.
fn code_page(choice: &Choice, page: usize, rows: usize, columns: usize) -> String {
    let FoundTest { path, test } = &choice.found;
    let text = match choice.criterion.model.snapshot.text(path) {
        Ok(text) => text,
        Err(error) => return format!("{path} {error}\n"),
    };
    let pages = test.lines.count().div_ceil(rows);
    let page = page % pages;
    let mut out = String::new();
    for line in (test.lines.start..=test.lines.end)
        .skip(page * rows)
        .take(rows)
    {
        let number = format!("{line:>5} ");
        let code = text.line(line).replace('\t', "    ");
        let code = console::truncate_str(&code, columns.saturating_sub(number.len()), "…");
        out += &format!("{}{code}\n", paint(DIM, &number));
    }
    if pages > 1 {
        out += &paint(DIM, format!("page {} of {pages}; space turns it", page + 1));
        out += "\n";
    }
    out
}
