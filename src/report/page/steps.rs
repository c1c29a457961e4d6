//! What there is to do, the most valuable first, each with its place and its command.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::anchors::Anchors;
use super::criteria::{Suggested, has_suggested_test, lacks_any_test};
use crate::config::{Rule, Severity};
use crate::model::standing::{Mark, NextStep, in_scope, next_step};
use crate::model::{Criterion, Model, Roadmap, Stage, State, Work};
use crate::ops::omissions::Omissions;
use crate::report::terminal::diagnostics::by_rule;
use crate::report::terminal::status::waits_for;
use crate::rules::Finding;
use crate::text::words::{count, for_shell, list, with_commas};

/// However much there is to repair, the work to begin has no more steps than this before it.
const MOST_BEFORE_NEW_WORK: usize = 2;
/// A command names up to this many criteria, and beyond that their roadmap.
const MOST_NAMED: usize = 2;

/// Other steps tell what to do about these.
const RULES_WITH_OWN_STEP: [Rule; 4] = [
    Rule::FailingProof,
    Rule::UnprovenDone,
    Rule::UnlinkedDocument,
    Rule::UnrunProof,
];

#[derive(Default, Serialize)]
pub struct Step {
    action: String,
    /// How much of the same work is left for afterwards, such as "12 more in other roadmaps".
    more: Option<String>,
    /// Where to begin.
    path: Option<String>,
    line: Option<u32>,
    /// The part of the page that it is about.
    anchor: Option<String>,
    /// The values of the page's filters that show just what it is about.
    roadmap: Option<String>,
    state: Option<View>,
    command: String,
    /// The criteria that it is about, where no filter shows just those.
    places: Vec<Place>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum View {
    Suggested,
    Unsuggested,
    Fixable,
    #[serde(untagged)]
    Marked(Mark),
}

#[derive(Serialize)]
struct Place {
    /// The criterion's ID, if it has one.
    id: Option<String>,
    anchor: Option<String>,
    path: String,
    line: u32,
    /// What it needs.
    next: String,
}

/// What keeps a criterion from being met, besides open work and a test to find, run or mend.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Obstacle {
    BrokenProof,
    WeakTest,
    Status,
    External,
    UnmetBase,
}

impl Obstacle {
    fn of(next: NextStep) -> Option<Self> {
        match next {
            NextStep::CorrectName
            | NextStep::BreakCircle
            | NextStep::CorrectBase
            | NextStep::WriteText => Some(Self::BrokenProof),
            NextStep::ReachCode
            | NextStep::StrengthenTest
            | NextStep::CatchMutation
            | NextStep::DeclareMutation => Some(Self::WeakTest),
            NextStep::GiveStatus | NextStep::ResolveDispute | NextStep::FinishStep => {
                Some(Self::Status)
            }
            NextStep::WaiveExternal => Some(Self::External),
            NextStep::MeetBases => Some(Self::UnmetBase),
            NextStep::MendFailure
            | NextStep::RunTests
            | NextStep::Bite
            | NextStep::NameTest
            | NextStep::FindTest
            | NextStep::Tick
            | NextStep::FinishWork => None,
        }
    }

    fn action(self, criteria: &str) -> String {
        match self {
            Self::BrokenProof => format!("Mend the broken proof of {criteria}"),
            Self::WeakTest => format!("Strengthen the weak tests of {criteria}"),
            Self::Status => format!("Settle the status of {criteria}"),
            Self::External => format!("Waive {criteria} proven in another repository"),
            Self::UnmetBase => format!("Meet the criteria that prove {criteria}"),
        }
    }
}

pub struct Planner<'p, 'm> {
    pub model: &'m Model,
    /// In the page's order, without the closed ones.
    pub roadmaps: Vec<&'p Roadmap<'m>>,
    pub work: &'p [Work<'m>],
    pub omissions: &'p Omissions<'m>,
    pub findings: &'p [Finding],
    pub suggested: &'p Suggested<'m>,
    pub anchors: &'p Anchors,
}

impl Step {
    fn new(action: String, command: String) -> Self {
        Self {
            action,
            command,
            ..Self::default()
        }
    }

    fn for_audit(action: String, path: &str, line: u32, anchor: &str) -> Self {
        Self::new(action, "roadmap audit".to_owned()).at(path, line, Some(anchor.to_owned()))
    }

    fn at(self, path: &str, line: u32, anchor: Option<String>) -> Self {
        Self {
            path: Some(path.to_owned()),
            line: Some(line),
            anchor,
            ..self
        }
    }

    fn showing(mut self, view: View, first: Criterion) -> Self {
        self.state = Some(view);
        self.at(first.document().path(), first.line(), None)
    }

    fn and(mut self, more: usize, whereabouts: &str) -> Self {
        if more > 0 {
            self.more = Some(format!("{} more {whereabouts}", with_commas(more)));
        }
        self
    }
}

/// Such as "SYNC: Offline uploads".
fn name_and_title(work: &Work) -> String {
    let (name, title) = (work.name(), work.title());
    if title.is_empty() || title == name {
        name
    } else if work.phase.is_none() {
        title.to_owned()
    } else {
        format!("{name}: {title}")
    }
}

impl<'p, 'm> Planner<'p, 'm> {
    pub fn steps(&self) -> Vec<Step> {
        let obstacles = self.obstacles();
        let mut steps = Vec::new();
        steps.extend(self.work_at(Stage::UnderWay));
        steps.extend(self.work_on(View::Marked(Mark::Failing)));
        steps.extend(self.clarify_unread());
        for (&obstacle, criteria) in &obstacles {
            steps.push(self.remove_obstacle(obstacle, criteria));
        }
        if let Some(work) = self.work_at(Stage::CanStart).or_else(|| self.unblock()) {
            steps.insert(steps.len().min(MOST_BEFORE_NEW_WORK), work);
        }
        steps.extend(self.run_fix());
        steps.extend(self.mend_findings(Severity::Error, &obstacles));
        steps.extend(self.work_on(View::Suggested));
        steps.extend(self.work_on(View::Unsuggested));
        steps.extend(self.write_a_roadmap());
        steps.extend(self.confirm_phases());
        steps.extend(self.work_on(View::Marked(Mark::Unticked)));
        steps.extend(self.work_on(View::Marked(Mark::Leftover)));
        steps.extend(self.run_tests());
        steps.extend(self.give_phases_criteria());
        steps.extend(self.review_left_out());
        let warnings = self.mend_findings(Severity::Warning, &obstacles);
        steps.extend(warnings.into_iter().take(1));
        steps
    }

    fn obstacles(&self) -> BTreeMap<Obstacle, Vec<Criterion<'m>>> {
        let mut obstacles: BTreeMap<Obstacle, Vec<Criterion>> = BTreeMap::new();
        for &criterion in self.roadmaps.iter().flat_map(|it| &it.criteria) {
            if let Some(obstacle) = NextStep::of(criterion).and_then(Obstacle::of) {
                obstacles.entry(obstacle).or_default().push(criterion);
            }
        }
        obstacles
    }

    fn remove_obstacle(&self, obstacle: Obstacle, criteria: &[Criterion]) -> Step {
        let first = criteria[0];
        let action = obstacle.action(&count(criteria.len(), "criterion"));
        let command = format!("roadmap show {}", for_shell(&first.unique_label()));
        let anchor = self.anchors.of_criterion(first);
        let mut step = Step::new(action, command).at(first.document().path(), first.line(), anchor);
        for &criterion in criteria {
            step.places.push(Place {
                id: criterion.id().map(str::to_owned),
                anchor: self.anchors.of_criterion(criterion),
                path: criterion.document().path().to_owned(),
                line: criterion.line(),
                next: next_step(criterion).unwrap_or_default(),
            });
        }
        step
    }

    fn clarify_unread(&self) -> Option<Step> {
        let first = self.omissions.unread.first()?;
        let places = count(self.omissions.unread.len(), "place");
        let action = format!("Rewrite {places} that could not be understood");
        Some(Step::for_audit(
            action,
            &first.doc,
            first.line,
            "not-understood",
        ))
    }

    fn give_phases_criteria(&self) -> Option<Step> {
        let phases = &self.omissions.phases_without_criteria;
        let (first, number) = (phases.first()?, count(phases.len(), "open phase"));
        let action = format!("Write criteria for {number} with none");
        Some(Step::for_audit(
            action,
            first.doc,
            first.line,
            "without-criteria",
        ))
    }

    fn review_left_out(&self) -> Option<Step> {
        let files = &self.omissions.left_out;
        let (first, number) = (files.first()?, count(files.len(), "file"));
        let open = count(files.iter().map(|it| it.open).sum(), "open item");
        let action = format!("Review {open} in {number} that the audit leaves out");
        Some(Step::for_audit(action, first.doc, 1, "left-out"))
    }

    /// The step for the criteria that a view shows, in the first roadmap that has any.
    fn work_on(&self, view: View) -> Option<Step> {
        let is_shown = |criterion: &Criterion| match view {
            View::Marked(mark) => Mark::of(*criterion) == mark,
            View::Suggested => has_suggested_test(*criterion, self.suggested),
            View::Unsuggested => lacks_any_test(*criterion, self.suggested),
            View::Fixable => false,
        };
        let mut roadmaps = self.roadmaps.iter();
        let roadmap = roadmaps.find(|it| it.criteria.iter().any(is_shown))?;
        let criteria: Vec<_> = roadmap.criteria.iter().copied().filter(is_shown).collect();
        let others = roadmaps
            .flat_map(|it| &it.criteria)
            .copied()
            .filter(is_shown);

        let size = count(criteria.len(), "criterion");
        let label = |criterion: &Criterion| for_shell(&criterion.unique_label());
        let first = label(&criteria[0]);
        let all = if criteria.len() <= MOST_NAMED {
            criteria.iter().map(label).collect::<Vec<_>>().join(" ")
        } else {
            for_shell(roadmap.name())
        };
        let (action, command) = match view {
            View::Marked(Mark::Failing) => (
                format!("Mend the failing tests of {size}"),
                format!("roadmap run {all}"),
            ),
            View::Marked(Mark::Unticked) => (
                format!("Tick {size} whose tests exist"),
                format!("roadmap tick {first}"),
            ),
            View::Marked(Mark::Leftover) => (
                format!("Tick or drop {size} left unticked in finished work"),
                format!("roadmap show {first}"),
            ),
            View::Suggested => (
                format!("Review the tests suggested for {size}"),
                format!("roadmap link --review {all}"),
            ),
            View::Unsuggested => (
                format!("Prove or waive {size} with no test"),
                format!("roadmap suggest {all}"),
            ),
            View::Marked(_) | View::Fixable => return None,
        };
        let mut step = Step::new(action, command).showing(view, criteria[0]);
        step.roadmap = self.anchors.of_roadmap(roadmap.document);
        Some(step.and(others.count(), "in other roadmaps"))
    }

    fn run_fix(&self) -> Option<Step> {
        let mut fixable: Vec<&Finding> = self.findings.iter().collect();
        fixable.retain(|finding| !finding.fix.is_empty());
        let first = fixable.first()?;
        let files: BTreeSet<&str> = fixable.iter().map(|it| it.path.as_str()).collect();
        let action = format!(
            "Repair {} in {}",
            count(fixable.len(), "stale reference"),
            count(files.len(), "file")
        );
        let mut step = Step::new(action, "roadmap fix".to_owned());
        let mut anchor = "findings";
        if fixable.iter().any(|it| it.rule == Rule::MovedRef) {
            anchor = "citations";
            step.state = Some(View::Fixable);
        }
        Some(step.at(&first.path, first.position.line, Some(anchor.to_owned())))
    }

    /// A step for each rule whose findings need a person, the most numerous first. A finding
    /// inside a criterion with an obstacle is part of that step.
    fn mend_findings(
        &self,
        severity: Severity,
        obstacles: &BTreeMap<Obstacle, Vec<Criterion>>,
    ) -> Vec<Step> {
        let mut ends = BTreeMap::new();
        for criterion in obstacles.values().flatten() {
            let span = &criterion.written().span;
            ends.insert((criterion.document().path(), span.start), span.end);
        }
        let has_a_step = |finding: &Finding| {
            let (path, offset) = (finding.path.as_str(), finding.span.start);
            let nearest = ends.range((path, 0)..=(path, offset)).next_back();
            !finding.fix.is_empty() || nearest.is_some_and(|(_, &end)| offset < end)
        };
        let mut groups = Vec::new();
        for ((its_severity, rule), mut same) in by_rule(self.findings) {
            same.retain(|finding| !has_a_step(finding));
            if its_severity == severity && !RULES_WITH_OWN_STEP.contains(&rule) && !same.is_empty()
            {
                groups.push(same);
            }
        }
        groups.sort_by_key(|same| Reverse(same.len()));
        let mut steps = Vec::new();
        for same in groups {
            let first = same[0];
            let rule = first.rule.describe().name;
            let kind = format!("{rule} {}", severity.name());
            let action = format!("Resolve {}", count(same.len(), &kind));
            let mut command = "roadmap check".to_owned();
            if same.iter().all(|it| it.path == first.path)
                && self.model.document_at(&first.path).is_some()
            {
                command += &format!(" {}", for_shell(&first.path));
            }
            let step = Step::new(action, command);
            steps.push(step.at(&first.path, first.position.line, Some(rule.to_owned())));
        }
        steps
    }

    fn all_at(&self, stage: Stage) -> Vec<&'p Work<'m>> {
        self.work.iter().filter(|it| it.stage == stage).collect()
    }

    /// The most pressing work that is under way, or that can start.
    fn work_at(&self, stage: Stage) -> Option<Step> {
        let mut work = self.all_at(stage);
        // What is waived needs no work.
        work.retain(|it| {
            it.criteria.is_empty()
                || it.tasks.done < it.tasks.total
                || it.tally().waived < it.tally().total
        });
        let first = work.first()?;
        let (verb, rest) = match stage {
            Stage::UnderWay => ("Finish", "under way"),
            _ => ("Start", "can start"),
        };
        let step = self.on_work(format!("{verb} {}", name_and_title(first)), first);
        Some(step.and(work.len() - 1, rest))
    }

    fn unblock(&self) -> Option<Step> {
        for work in self.all_at(Stage::Blocked) {
            let phase = work.phase?;
            // What waits for work that is under way, or blocked itself, is not the place to begin.
            if phase
                .waits_for()
                .iter()
                .all(|it| it.state() == State::Ready)
            {
                let awaited = list(waits_for(phase), 3);
                let action = format!("Unblock {}, which waits for {awaited}", work.name());
                return Some(self.on_work(action, work));
            }
        }
        None
    }

    fn on_work(&self, action: String, work: &Work) -> Step {
        let path = work.document.path();
        let (line, command) = match work.phase {
            Some(phase) => {
                let name = format!("{path}#{}", phase.alias());
                (phase.line(), format!("roadmap show {}", for_shell(&name)))
            }
            None => {
                let line = work.open_criteria().first().map_or(1, |it| it.line());
                (line, format!("roadmap next {}", for_shell(path)))
            }
        };
        Step::new(action, command).at(path, line, self.anchors.of_work(work))
    }

    fn write_a_roadmap(&self) -> Option<Step> {
        if !self.model.roadmaps().is_empty() {
            return None;
        }
        let action = "Write a first roadmap".to_owned();
        Some(Step::new(action, "roadmap init".to_owned()))
    }

    fn confirm_phases(&self) -> Option<Step> {
        let work = self.all_at(Stage::LooksDone);
        let first = work.first()?;
        let action = format!(
            "Confirm {} whose work looks done",
            count(work.len(), first.noun())
        );
        Some(Step {
            anchor: Some("work-looks_done".to_owned()),
            ..self.on_work(action, first)
        })
    }

    fn run_tests(&self) -> Option<Step> {
        let mut unrun = in_scope(self.model);
        unrun.retain(|&criterion| Mark::of(criterion) == Mark::Tested);
        let first = unrun.first()?;
        let action = format!(
            "Run the tests of {}, and report with --results",
            count(unrun.len(), "criterion")
        );
        let step = Step::new(action, "roadmap run --out results.xml".to_owned());
        Some(step.showing(View::Marked(Mark::Tested), *first))
    }
}
