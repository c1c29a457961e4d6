//! Puts each criterion in its phase, and resolves what phases depend on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Blocker, Criterion, Evidence, LooseEnd, Model, Phase, Proof, State};
use crate::config::PhaseSetting;
use crate::spec::{Claim, Target};
use crate::text::pattern;

impl Model<'_> {
    pub(super) fn lay_out(&mut self) {
        self.list_phases_and_criteria();
        self.apply_phase_settings();
        self.attach_plans();
        self.resolve_dependencies();
        self.clear_merged_blockers();
        self.apply_waivers();
    }

    fn list_phases_and_criteria(&mut self) {
        let mut claimed: FxHashMap<(&str, &str), usize> = FxHashMap::default();
        let mut first_phase = Vec::new();
        for (doc, document) in self.documents.iter().enumerate() {
            first_phase.push(self.phases.len());
            for (index, phase) in document.phases.iter().enumerate() {
                claimed.extend(
                    phase
                        .requirements
                        .iter()
                        .map(|id| ((document.scope.as_str(), id.as_str()), self.phases.len())),
                );
                self.phases.push(Phase {
                    doc,
                    index,
                    alias: phase.alias.clone(),
                    line: document.text.line_of(phase.heading.start),
                    state: State::Ready,
                    setting: None,
                    criteria: Vec::new(),
                    depends_on: Vec::new(),
                    gates: Vec::new(),
                    blockers: Vec::new(),
                    plans: Vec::new(),
                    commands: Vec::new(),
                });
            }
        }
        for (doc, document) in self.documents.iter().enumerate() {
            for (index, criterion) in document.criteria.iter().enumerate() {
                let listed = || {
                    claimed
                        .get(&(document.scope.as_str(), criterion.id.as_deref()?))
                        .copied()
                };
                let phase = criterion
                    .phase
                    .map(|own| first_phase[doc] + own)
                    .or_else(listed);
                phase
                    .into_iter()
                    .for_each(|phase| self.phases[phase].criteria.push(self.criteria.len()));
                criterion.id.iter().for_each(|id| {
                    self.by_id
                        .entry(id.clone())
                        .or_default()
                        .push(self.criteria.len())
                });
                self.criteria.push(Criterion {
                    doc,
                    index,
                    id: criterion.id.clone(),
                    line: document.text.line_of(criterion.span.start),
                    phase,
                    claim: criterion.claim,
                    is_done: criterion.claim == Claim::Done,
                    is_external: false,
                    proof: Proof::None,
                    evidence: Evidence::default(),
                    waiver: None,
                    blockers: criterion
                        .blockers
                        .iter()
                        .map(|&pull_request| Blocker {
                            pull_request,
                            merged: false,
                        })
                        .collect(),
                });
            }
        }
    }

    fn apply_phase_settings(&mut self) {
        for (name, &setting) in &self.config.settings.phases {
            let found = self.find_phases(name);
            self.loose_ends.extend(
                found
                    .is_empty()
                    .then(|| LooseEnd::PhaseSetting(name.clone())),
            );
            for index in found {
                self.phases[index].setting = Some(setting);
                for &criterion in &self.phases[index].criteria {
                    let criterion = &mut self.criteria[criterion];
                    criterion.is_done |=
                        setting == PhaseSetting::Done && criterion.claim != Claim::Dropped;
                    criterion.is_external = setting == PhaseSetting::External;
                }
            }
        }
    }

    fn attach_plans(&mut self) {
        for (doc, document) in self.documents.iter().enumerate() {
            let Some((plan, roadmap)) = document
                .plan
                .as_ref()
                .and_then(|plan| Some((plan, plan.answers?)))
            else {
                continue;
            };
            let mut answered_phases = std::collections::BTreeSet::new();
            for (item, mention) in plan
                .items
                .iter()
                .enumerate()
                .flat_map(|(index, item)| item.ids.iter().map(move |mention| (index, mention)))
            {
                match self
                    .with_id(&mention.id)
                    .iter()
                    .copied()
                    .find(|&index| self.criteria[index].doc == roadmap)
                {
                    Some(index) => {
                        answered_phases.extend(self.criteria[index].phase);
                        self.criteria[index].evidence.plan_items.push((doc, item));
                    }
                    None if mention.is_implied => {}
                    None => self.loose_ends.push(LooseEnd::UnknownId {
                        spot: super::DocSpan {
                            doc,
                            span: mention.span.clone(),
                        },
                        id: mention.id.clone(),
                        roadmap,
                    }),
                }
            }
            let is_named = |phase: &Phase| {
                plan.phase.as_ref().is_some_and(|name| {
                    phase.alias.eq_ignore_ascii_case(name) || self.heading(phase).number == *name
                })
            };
            let own = self
                .phases
                .iter()
                .position(|phase| phase.doc == roadmap && is_named(phase));
            own.or(answered_phases
                .first()
                .copied()
                .filter(|_| answered_phases.len() == 1))
                .into_iter()
                .for_each(|phase| self.phases[phase].plans.push(doc));
        }
    }

    fn resolve_dependencies(&mut self) {
        let mut by_name: FxHashMap<(&str, String), usize> = FxHashMap::default();
        let mut producers: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        let number_key =
            |number: &str| format!("#{}", number.trim_start_matches('0').to_uppercase());
        for (index, phase) in self.phases.iter().enumerate() {
            let (document, heading) = (
                &self.documents[phase.doc],
                &self.documents[phase.doc].phases[phase.index],
            );
            for key in [phase.alias.to_uppercase(), number_key(&heading.number)] {
                by_name.entry((&document.scope, key)).or_insert(index);
            }
            heading
                .produces
                .iter()
                .for_each(|gate| producers.entry(&gate.name).or_default().push(index));
        }
        for index in 0..self.phases.len() {
            let document = &self.documents[self.phases[index].doc];
            let named = |key: String| by_name.get(&(document.scope.as_str(), key)).copied();
            for dependency in &document.phases[self.phases[index].index].dependencies {
                let found: Result<Vec<usize>, &String> = match &dependency.target {
                    Target::Alias(name) => named(name.to_uppercase())
                        .or_else(|| named(number_key(name.trim_start_matches('P'))))
                        .map(|found| vec![found])
                        .ok_or(name),
                    Target::Number(number) => named(number_key(number))
                        .map(|found| vec![found])
                        .ok_or(number),
                    Target::Word(word) => Ok(named(word.to_uppercase())
                        .filter(|&found| found != index)
                        .into_iter()
                        .collect()),
                    Target::PullRequest(pull_request) => {
                        self.phases[index].blockers.push(Blocker {
                            pull_request: *pull_request,
                            merged: false,
                        });
                        continue;
                    }
                    Target::Gate(gate) => {
                        self.phases[index].gates.push(gate.clone());
                        let all = producers.get(gate.as_str()).map_or(&[][..], Vec::as_slice);
                        let own: Vec<usize> = all
                            .iter()
                            .copied()
                            .filter(|&producer| self.phases[producer].doc == self.phases[index].doc)
                            .collect();
                        let is_declared = !own.is_empty()
                            || document.gates.iter().any(|declared| declared.name == *gate);
                        if is_declared {
                            Ok(own)
                        } else {
                            Some(all.to_vec()).filter(|all| all.len() == 1).ok_or(gate)
                        }
                    }
                };
                match found {
                    Ok(found) => {
                        let depends_on = &mut self.phases[index].depends_on;
                        found.into_iter().for_each(|other| {
                            depends_on.extend((!depends_on.contains(&other)).then_some(other))
                        });
                    }
                    Err(name) => self.loose_ends.push(LooseEnd::UnknownDependency {
                        phase: index,
                        name: name.clone(),
                        span: dependency.span.clone(),
                    }),
                }
            }
        }
    }

    /// A pull request has landed once its merge or squash commit is in the history.
    fn clear_merged_blockers(&mut self) {
        let mut blockers: Vec<&mut Blocker> = self
            .phases
            .iter_mut()
            .flat_map(|phase| &mut phase.blockers)
            .chain(
                self.criteria
                    .iter_mut()
                    .flat_map(|criterion| &mut criterion.blockers),
            )
            .collect();
        let mut waiting: FxHashSet<u32> = blockers
            .iter()
            .map(|blocker| blocker.pull_request)
            .collect();
        let Some((history, tip)) = self.snapshot.history().zip(self.snapshot.tip()) else {
            return;
        };
        let mut ancestry = history.ancestry(tip);
        while !waiting.is_empty()
            && let Some(commit) = ancestry.next()
        {
            let form = pattern!(
                r"^Merge pull request #([0-9]+)|^Merged PR ([0-9]+):|\((?:pull request )?#([0-9]+)\)\s*$|^See merge request .*!([0-9]+)"
            );
            let landed = [&commit.subject, &commit.trailer]
                .into_iter()
                .filter_map(|line| {
                    form.captures(line)?
                        .iter()
                        .skip(1)
                        .flatten()
                        .next()?
                        .as_str()
                        .parse::<u32>()
                        .ok()
                });
            for number in landed {
                waiting.remove(&number);
            }
        }
        blockers
            .iter_mut()
            .for_each(|blocker| blocker.merged = !waiting.contains(&blocker.pull_request));
    }

    fn apply_waivers(&mut self) {
        let today = jiff::tz::Offset::UTC
            .to_datetime(jiff::Timestamp::now())
            .date();
        for (index, waiver) in self.config.settings.waivers.iter().enumerate() {
            let mut found = self.find_criteria(&waiver.criterion);
            if found
                .iter()
                .any(|&criterion| !self.is_frozen(self.criteria[criterion].doc))
            {
                found.retain(|&criterion| !self.is_frozen(self.criteria[criterion].doc));
            }
            match found[..] {
                [criterion] if waiver.until.is_none_or(|until| today <= until) => {
                    self.criteria[criterion].waiver = Some(index)
                }
                _ => self.loose_ends.push(LooseEnd::Waiver {
                    index,
                    matches: found.len(),
                }),
            }
        }
    }
}
