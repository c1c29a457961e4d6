use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::session::Session;
use super::{Status, link_review, output};
use crate::config::Scope;
use crate::model::{Criterion, CriterionId, Model, Question, stable_keys};
use crate::ops::link::{self, Choice, Destination, Plan};
use crate::report::sheet::{self, Answer, Gap, Subject};
use crate::suggest;
use crate::text::Text;
use crate::text::words::{count, for_shell, shorten};

/// Record that tests prove a criterion
#[derive(clap::Args)]
#[command(
    override_usage = "roadmap link [OPTIONS] <CRITERION> <TEST>...
       roadmap link [OPTIONS] --from <FILE>
       roadmap link [OPTIONS] --review [ID|PHASE|DOC]...",
    after_help = "Examples:
  roadmap link specs/v2.md:18 tests/test_sync.py::test_retry
  roadmap link AC-4 src/sync.test.ts:40 --in-test
  roadmap link AC-5 tests/test_sync.py::TestRetry tests/test_backoff.py
  roadmap link --review specs/v2.md
  roadmap link --from sheet.md --dry-run"
)]
pub struct Args {
    /// A criterion, as an ID or DOC:LINE, and then its tests, each as PATH::NAME or PATH:LINE; or
    /// PATH::GROUP or PATH, for all tests of a class, `describe` or file
    #[arg(value_name = "NAME", required_unless_present_any = ["from", "review"])]
    names: Vec<String>,
    /// Write a comment above the test, and leave the document as it is
    #[arg(long)]
    in_test: bool,
    /// Step through the suggestions in the terminal, and decide on each
    #[arg(long, conflicts_with_all = ["from", "dry_run"])]
    review: bool,
    /// Link what is ticked in a sheet from `suggest --format markdown`; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "names")]
    from: Option<PathBuf>,
    /// Print the diff, and write nothing
    #[arg(long)]
    pub(super) dry_run: bool,
}

/// The tests to link, and the criteria that a sheet says have none.
type Answers<'m> = (Vec<Choice<'m>>, Vec<(Criterion<'m>, Gap)>);

pub fn run(session: &Session, args: &Args) -> Result<Status> {
    let destination = if args.in_test {
        Destination::Test
    } else {
        Destination::Document
    };
    if args.review {
        return link_review::run(session, &args.names, destination);
    }
    let model = session.model(Question::Criteria, &[])?;
    let (choices, gaps) = match &args.from {
        Some(file) => read_sheet(session, &model, file)?,
        None => (named_choices(session, &model, &args.names)?, Vec::new()),
    };
    if choices.is_empty() && gaps.is_empty() {
        output::print("Nothing is ticked in the sheet, so no test was linked.\n")?;
        return Ok(Status::Passed);
    }
    let plan = output::with_spinner("Reading the links back", || {
        link::plan(&model, choices, destination)
    })?;
    carry_out(&model, &plan, &gaps, args.dry_run)
}

fn named_choices<'m>(
    session: &Session,
    model: &'m Model,
    names: &[String],
) -> Result<Vec<Choice<'m>>> {
    let [name, tests @ ..] = names else {
        bail!("no criterion was named");
    };
    let criterion = link::criterion_named(model, &session.name_from_the_root(name))?;
    if tests.is_empty() {
        bail!("no test was named\nhelp: `roadmap suggest {name}` lists the likely ones");
    }
    session.names().choices(criterion, tests)
}

fn read_sheet<'m>(session: &Session, model: &'m Model, file: &Path) -> Result<Answers<'m>> {
    let mut bytes = Vec::new();
    let mut name = file.display().to_string();
    if name == "-" {
        name = "standard input".to_owned();
        std::io::stdin().read_to_end(&mut bytes)?;
    } else {
        let path = session.folder.join(file);
        bytes = std::fs::read(path).with_context(|| format!("cannot read {name}"))?;
    }
    let text = Text::from_bytes(&bytes).ok_or_else(|| anyhow!("{name} is not text"))?;
    let by_key = criteria_by_key(model);
    let (mut choices, mut gaps) = Answers::default();
    for section in sheet::read(&name, &text)? {
        for tick in section.ticks {
            let place = || format!("{name}:{}", tick.line);
            let criterion =
                sheet_criterion(model, &by_key, &section.subject).with_context(place)?;
            match tick.answer {
                Answer::Gap(gap) => gaps.push((criterion, gap)),
                Answer::Test(test) => {
                    choices.extend(sheet_choices(session, criterion, &test).with_context(place)?);
                }
            }
        }
    }
    Ok((choices, gaps))
}

pub fn criteria_by_key(model: &Model) -> FxHashMap<String, CriterionId> {
    let keys = stable_keys(model).into_iter();
    keys.map(|(criterion, key)| (key, criterion)).collect()
}

fn sheet_criterion<'m>(
    model: &'m Model,
    by_key: &FxHashMap<String, CriterionId>,
    subject: &Subject,
) -> Result<Criterion<'m>> {
    match subject {
        Subject::Name(name) => link::criterion_named(model, name),
        Subject::Key { key, label } => match by_key.get(key) {
            Some(&index) => Ok(model.criterion(index)),
            None => bail!(
                "{label} was reworded or removed after this sheet was made\n\
                 help: untick this line, or print a new sheet"
            ),
        },
    }
}

/// A sheet's paths start at the root, wherever the command is run.
pub fn sheet_choices<'m>(
    session: &Session,
    criterion: Criterion<'m>,
    written: &str,
) -> Result<Vec<Choice<'m>>> {
    let (mut path, name) = link::split_test_name(written)?;
    if !criterion.model.snapshot.files.contains(&path) {
        path = session.names().existing(&path)?;
    }
    link::choices_named(criterion, &path, &name)
}

fn carry_out(
    model: &Model,
    plan: &Plan,
    gaps: &[(Criterion, Gap)],
    is_dry_run: bool,
) -> Result<Status> {
    let mut status = Status::Passed;
    let mut out = String::new();
    let mut added = 0;
    let mut proven = FxHashSet::default();
    warn_of_weak_tests(&plan.already_linked);
    for choice in link::links(&plan.already_linked) {
        let label = choice.criterion.unique_label();
        out += &format!("{label} is already linked to {}\n", choice.symbol_ref());
    }
    let batch = plan.batch(model);
    let mut errors = BTreeMap::new();
    if !is_dry_run {
        errors = batch.write(model.lock())?.errors;
    }
    for file in &plan.files {
        if let Some(holder) = batch.held.get(file.rewrite.path.as_str()) {
            out += &format!("{}\n", held_back(&file.rewrite.path, holder));
            status = status.max(Status::Failed);
            continue;
        }
        if is_dry_run {
            out += &output::diff(&file.rewrite);
        } else if let Some(error) = errors.get(file.rewrite.path.as_str()) {
            output::warn(&format!("error: {error}"));
            status = Status::Unable;
            continue;
        } else {
            out += &describe(&file.choices);
        }
        warn_of_weak_tests(&file.choices);
        added += link::links(&file.choices).len();
        let sound = file.choices.iter().filter(|it| it.weakness().is_none());
        proven.extend(sound.map(|choice| choice.criterion.index));
    }
    out += &describe_gaps(gaps);
    if added == 0 {
        out += "No link was added.\n";
    } else if is_dry_run {
        out += &format!("Would add {}.\n", count(added, "link"));
    } else {
        let next = next_step(model, &proven, gaps)?;
        out += &format!("Added {}. {next}\n", count(added, "link"));
    }
    output::print(&out)?;
    Ok(status)
}

/// The criteria for which a judge found no test, under what to do about them.
fn describe_gaps(gaps: &[(Criterion, Gap)]) -> String {
    let mut out = String::new();
    for kind in Gap::ALL {
        let of_kind = gaps.iter().filter(|(_, gap)| *gap == kind);
        let criteria: Vec<Criterion> = of_kind.map(|(criterion, _)| *criterion).collect();
        let Some(first) = criteria.first() else {
            continue;
        };
        let remedy = match kind {
            Gap::NoTest => format!(
                "Write one, or search in other words with `roadmap suggest {} --query TEXT`.",
                for_shell(&first.unique_label())
            ),
            Gap::NotTestable => "Give a command, a `Contains:` line or a waiver.".to_owned(),
        };
        out += &format!(
            "\n{} ({}). {remedy}\n",
            kind.words(),
            count(criteria.len(), "criterion")
        );
        for criterion in criteria {
            out += &format!("  {}", quote(criterion));
        }
    }
    if !out.is_empty() {
        out.push('\n');
    }
    out
}

/// The audit can wait while done criteria have no test. `model` is from before the links.
fn next_step(
    model: &Model,
    proven: &FxHashSet<CriterionId>,
    gaps: &[(Criterion, Gap)],
) -> Result<String> {
    let mut left = suggest::targets(model, &[])?;
    // A command that names no test is for the audit to judge, by its result.
    left.retain(|it| {
        it.is_done() && !proven.contains(&it.index) && it.evidence().commands.is_empty()
    });
    if left.is_empty() {
        return Ok("Run `roadmap audit` next.".to_owned());
    }
    let judged: FxHashSet<CriterionId> = gaps.iter().map(|(it, _)| it.index).collect();
    let step = if left.iter().all(|it| judged.contains(&it.index)) {
        "see above"
    } else {
        "run `roadmap suggest` next"
    };
    Ok(format!(
        "No test is linked yet to {}: {step}.",
        count(left.len(), "done criterion")
    ))
}

pub fn held_back(path: &str, holder: &str) -> String {
    let mut message =
        format!("{path}: held back: its SHA-256 is written in {holder}, which a link would break");
    if Scope::is_markdown(path) {
        message += "\nhelp: --in-test writes the link in the test instead";
    }
    message
}

/// Quotes each criterion, so that a wrong line number is seen at once.
fn describe(choices: &[Choice]) -> String {
    let mut out = String::new();
    for same in choices.chunk_by(|a, b| a.criterion.index == b.criterion.index) {
        out += &quote(same[0].criterion);
        for choice in link::links(same) {
            out += &format!("  linked to {}\n", choice.symbol_ref());
        }
    }
    out
}

fn quote(criterion: Criterion) -> String {
    let words = shorten(&criterion.written().text, 70);
    format!("{} \"{words}\"\n", criterion.unique_label())
}

fn warn_of_weak_tests(choices: &[Choice]) {
    for warning in choices.iter().filter_map(Choice::warning) {
        output::warn(&warning);
    }
}
