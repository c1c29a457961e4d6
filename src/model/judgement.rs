//! From evidence and results to the proof of each criterion and the state of each phase.

use rayon::prelude::*;

use super::{Criterion, Graph, Model, Offered, PinState, Proof, State};
use crate::config::PhaseSetting;
use crate::proof::junit::Outcome;
use crate::proof::{Selection, bite};
use crate::spec::Claim;
use crate::text::words::count;

impl Criterion {
    /// Whether it asserts that the work is finished. With no checkbox, it is a standing requirement.
    pub fn is_claimed(&self) -> bool {
        self.is_done || self.claim == Claim::None
    }

    fn broken_reason(&self) -> Option<String> {
        let empty = self
            .evidence
            .commands
            .iter()
            .flat_map(Offered::test_runs)
            .find_map(|selection| {
                if let Selection::Empty(emptiness) = selection {
                    Some(emptiness.reason.clone())
                } else {
                    None
                }
            });
        empty.or_else(|| {
            self.evidence.pins.iter().find_map(|pin| match pin.state {
                PinState::Missing { .. } => Some(format!("{} is not there", pin.name)),
                PinState::Forbidden { .. } => {
                    Some(format!("{} should be absent, and is there", pin.name))
                }
                PinState::Holds | PinState::CannotTell => None,
            })
        })
    }

    fn judge(&self) -> Proof {
        let evidence = &self.evidence;
        let results = || {
            evidence
                .tests
                .iter()
                .map(|linked| linked.result)
                .chain(evidence.commands.iter().map(|offered| offered.result))
        };
        let sound = || {
            evidence
                .tests
                .iter()
                .filter(|linked| linked.weakness().is_none())
        };
        let has_passed = match evidence.tests.is_empty() {
            true => results().any(|result| result == Some(Outcome::Passed)),
            false => sound().all(|linked| linked.result == Some(Outcome::Passed)),
        };
        if results().flatten().any(Outcome::is_bad) {
            Proof::Failing
        } else if self.is_done && self.broken_reason().is_some() {
            Proof::Broken
        } else if (!evidence.tests.is_empty() && sound().next().is_none())
            || evidence.mutations.contains(&Some(Outcome::Failed))
        {
            Proof::Weak
        } else if has_passed
            && !evidence.mutations.is_empty()
            && evidence
                .mutations
                .iter()
                .all(|result| *result == Some(Outcome::Passed))
        {
            Proof::Bitten
        } else if has_passed {
            Proof::Passing
        } else if !evidence.tests.is_empty() {
            Proof::Linked
        } else if evidence.is_stated || !evidence.commands.is_empty() || self.is_external {
            Proof::Stated
        } else {
            Proof::None
        }
    }

    /// Why it has its proof.
    pub fn reason(&self, has_results: bool) -> String {
        let evidence = &self.evidence;
        let sound = || {
            evidence
                .tests
                .iter()
                .filter(|linked| linked.weakness().is_none())
        };
        let selections = || evidence.commands.iter().flat_map(Offered::test_runs);
        match self.proof {
            Proof::Failing => match evidence
                .tests
                .iter()
                .find(|linked| linked.result.is_some_and(Outcome::is_bad))
            {
                Some(linked) => format!("{} failed", linked.test.name()),
                None => "its command failed".to_owned(),
            },
            Proof::Broken => self.broken_reason().unwrap_or_default(),
            Proof::Weak if evidence.mutations.contains(&Some(Outcome::Failed)) => {
                "a declared mutation survived its tests".to_owned()
            }
            Proof::Weak => evidence
                .tests
                .first()
                .map(|linked| {
                    format!(
                        "{} {}",
                        linked.test.name(),
                        linked.weakness().unwrap_or_default()
                    )
                })
                .unwrap_or_default(),
            Proof::None if evidence.sources.is_empty() => "no proof is offered".to_owned(),
            Proof::None => "it has a source location, and no test".to_owned(),
            Proof::Stated if self.is_external => "it is proven in another repository".to_owned(),
            Proof::Stated => {
                self.broken_reason()
                    .unwrap_or_else(|| match selections().next() {
                        Some(Selection::Unknown(why)) => {
                            format!("what its command selects cannot be told, because {why}")
                        }
                        Some(_) => "its command runs whole folders, which names no particular test"
                            .to_owned(),
                        None => "proof is offered, and it names no test".to_owned(),
                    })
            }
            Proof::Linked if has_results => format!(
                "{} of its {} did not run in the results",
                sound()
                    .filter(|linked| linked.result != Some(Outcome::Passed))
                    .count(),
                count(sound().count(), "sound test")
            ),
            Proof::Linked => format!("it has {}", count(sound().count(), "sound test")),
            Proof::Passing if evidence.tests.is_empty() => "its command passed".to_owned(),
            Proof::Passing => format!("its {} passed", count(sound().count(), "sound test")),
            Proof::Bitten => {
                format!(
                    "its tests passed, and caught {}",
                    count(evidence.mutations.len(), "declared mutation")
                )
            }
        }
    }
}

impl Model<'_> {
    pub(super) fn judge_criteria(&mut self) {
        let mut criteria = std::mem::take(&mut self.criteria);
        criteria.par_iter_mut().for_each(|criterion| {
            let mutations = self
                .written(criterion)
                .offer
                .mutations
                .iter()
                .map(|mutation| {
                    self.results?
                        .of_mutation(&bite::mutation_key(&self.key(criterion), mutation))
                });
            criterion.evidence.mutations = mutations.collect();
            let evidence = &mut criterion.evidence;
            evidence.tests.sort_by(|a, b| {
                (&a.path, a.test.line, &a.test.names).cmp(&(&b.path, b.test.line, &b.test.names))
            });
            evidence.tests.dedup_by(|later, kept| {
                let is_same = later.path == kept.path
                    && later.test.line == kept.test.line
                    && later.test.names == kept.test.names;
                if is_same {
                    kept.via.append(&mut later.via);
                    // A command such as `cargo test -- --ignored` runs what is otherwise skipped.
                    kept.test.skip = kept.test.skip.take().filter(|_| later.test.skip.is_some());
                }
                is_same
            });
            evidence.sources.sort();
            evidence
                .sources
                .dedup_by(|later, kept| later.path == kept.path && later.line == kept.line);
            if let Some(results) = self.results {
                evidence.tests.iter_mut().for_each(|linked| {
                    linked.result = results.of_test(&self.suite, &linked.path, &linked.test)
                });
                for offered in &mut evidence.commands {
                    offered.result = offered
                        .command
                        .invocations
                        .iter()
                        .filter_map(|invocation| results.of_command(&invocation.key()))
                        .max();
                }
            }
            criterion.proof = criterion.judge();
        });
        self.criteria = criteria;
    }

    pub(super) fn judge_phases(&mut self) {
        let is_finished = |criterion: &Criterion| {
            criterion.is_done
                || criterion.claim == Claim::Dropped
                || (criterion.claim == Claim::None && criterion.proof >= Proof::Linked)
        };
        let is_done: Vec<bool> = (self.phases.iter())
            .map(|phase| match phase.criteria.is_empty() {
                _ if phase.setting == Some(PhaseSetting::Done) => true,
                true => self.heading(phase).is_ticked,
                false => phase
                    .criteria
                    .iter()
                    .all(|&index| is_finished(&self.criteria[index])),
            })
            .collect();
        for (phase, &done) in self.phases.iter_mut().zip(&is_done) {
            let criteria = || phase.criteria.iter().map(|&index| &self.criteria[index]);
            let blockers = phase
                .blockers
                .iter()
                .chain(criteria().flat_map(|criterion| &criterion.blockers))
                .copied();
            phase.blockers = blockers
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect();
            phase.state = if done {
                State::Done
            } else if criteria()
                .any(|criterion| criterion.is_done || criterion.claim == Claim::Started)
            {
                State::Active
            } else if phase.depends_on.iter().any(|&other| !is_done[other])
                || phase.blockers.iter().any(|blocker| !blocker.merged)
            {
                State::Blocked
            } else {
                State::Ready
            };
        }
        self.graph = Graph::new(self);
    }
}
