//! Why a criterion has its proof, in words, with the cause that the results give.

use super::Proof;
use super::proof::{has_surviving_mutation, what_is_broken};
use crate::model::{Criterion, Evidence, LinkedTest, Offered};
use crate::proof::Selection;
use crate::proof::bite::Bite;
use crate::proof::judgement::Verdict;
use crate::proof::junit::Outcome;
use crate::text::words::{count, list};

pub fn reason(criterion: Criterion) -> String {
    let evidence = criterion.evidence();
    if let Some(reason) = by_bases(criterion) {
        return reason;
    }
    let is_only_text = !evidence.texts.is_empty() && evidence.sound_tests().next().is_none();
    if is_only_text && matches!(criterion.proof(), Proof::Linked | Proof::Passing) {
        let mut paths: Vec<&str> = evidence.texts.iter().map(|it| it.path.as_str()).collect();
        paths.dedup();
        return format!("the text that it quotes is in {}", list(paths, 3));
    }
    let sound_tests = count(evidence.needed_tests().count(), "sound test");
    if matches!(criterion.proof(), Proof::Stated | Proof::Linked)
        && what_is_broken(evidence).is_none()
        && let Some(obstacle) = criterion.obstacle()
    {
        return format!("its proof did not run: {obstacle}");
    }
    match criterion.proof() {
        Proof::Failing => match criterion.error() {
            Some(error) => format!("{}: {error}", why_failing(evidence)),
            None => why_failing(evidence),
        },
        Proof::Broken => what_is_broken(evidence).unwrap_or_default(),
        Proof::Weak => why_weak(evidence),
        Proof::None if evidence.sources.is_empty() => "no proof is offered".to_owned(),
        Proof::None => "it has a source location, and no test".to_owned(),
        Proof::Stated if criterion.is_external() => "it is proven in another repository".to_owned(),
        Proof::Stated => why_only_stated(evidence),
        Proof::Linked if criterion.model.results.is_some() => {
            criterion.doubt_about_results().unwrap_or_else(|| {
                let unrun = evidence.unpassed_tests().count();
                format!("{unrun} of its {sound_tests} did not run in the results")
            })
        }
        Proof::Linked => format!("it has {sound_tests}"),
        Proof::Passing => {
            let passed = if evidence.tests.is_empty() {
                "its command passed".to_owned()
            } else {
                format!("its {sound_tests} passed")
            };
            passed + &why_not_bitten(evidence).unwrap_or_default()
        }
        Proof::Bitten => format!("its tests passed, and caught {}", what_was_caught(evidence)),
    }
}

fn what_was_caught(evidence: &Evidence) -> String {
    match &evidence.judgement {
        Some(judgement) if evidence.mutations.is_empty() => {
            let caught = judgement.with_outcome(Bite::Caught).count();
            count(caught, "generated mutation")
        }
        _ => count(evidence.mutations.len(), "declared mutation"),
    }
}

/// The end of a sentence, for a criterion on which `bite` was tried in vain.
fn why_not_bitten(evidence: &Evidence) -> Option<String> {
    if evidence.is_verdict_outdated {
        return Some("; it was reworded or relinked after `bite` tried it".to_owned());
    }
    let judgement = evidence.judgement.as_ref()?;
    let why = judgement.reason.lines().next().unwrap_or_default();
    Some(format!("; `bite` says {}: {why}", judgement.verdict.name()))
}

/// The reason, if the criterion has its proof from one that it rests on.
fn by_bases(criterion: Criterion) -> Option<String> {
    if what_is_broken(criterion.evidence()).is_some() {
        return None;
    }
    let proof = criterion.proof();
    let worst = criterion.rests_on().find(|base| base.proof() == proof)?;
    Some(match criterion.rests_on().len() {
        1 => format!("that is the proof of {}, on which it rests", worst.label()),
        all => format!(
            "it rests on {all} criteria, and the worst proof is that of {}",
            worst.label()
        ),
    })
}

fn why_failing(evidence: &Evidence) -> String {
    match evidence.failed_tests().next() {
        Some(linked) => format!("{} failed", linked.test.name()),
        None => match what_is_broken(evidence) {
            Some(broken) => format!("{broken}, and its command failed"),
            None => "its command failed".to_owned(),
        },
    }
}

fn why_weak(evidence: &Evidence) -> String {
    if let Some(reason) = evidence.reason_for(Verdict::Hollow) {
        return reason.to_owned();
    }
    if !has_surviving_mutation(evidence)
        && let Some(linked) = evidence.tests.first()
        && let Some(weakness) = linked.weakness()
    {
        return format!("{} {weakness}", linked.test.name());
    }
    "a declared mutation survived its tests".to_owned()
}

fn why_only_stated(evidence: &Evidence) -> String {
    if let Some(broken) = what_is_broken(evidence) {
        return broken;
    }
    if let Some(subject) = &evidence.absent_subject {
        return format!("{subject} was never in this repository, so the tests here are not of it");
    }
    if let Some(path) = evidence.unread_test_file() {
        return format!("{path} names it, and tests in that language are not read");
    }
    match evidence.commands.iter().flat_map(Offered::test_runs).next() {
        Some(Selection::Unknown(why)) => {
            format!("what its command selects cannot be told, because {why}")
        }
        Some(_) => "its command runs whole folders, which names no particular test".to_owned(),
        None => "proof is offered, and it names no test".to_owned(),
    }
}

impl Criterion<'_> {
    /// The error of its first failed test, or else of a failed command.
    pub fn error(self) -> Option<String> {
        if let Some(linked) = self.evidence().failed_tests().next() {
            return self.cause_for_test(linked);
        }
        let mut failed = self.evidence().failed_commands();
        failed.find_map(|offered| self.cause_for_command(offered))
    }

    /// What kept a test or a command of its own from running.
    pub fn obstacle(self) -> Option<String> {
        self.model.results.as_ref()?;
        let evidence = self.evidence();
        let tests = evidence.needed_tests();
        let mut unrun = tests.filter(|it| matches!(it.result, None | Some(Outcome::Skipped)));
        unrun.find_map(|it| self.cause_for_test(it)).or_else(|| {
            let mut unrun = evidence.commands.iter().filter(|it| it.could_not_run());
            unrun.find_map(|offered| self.cause_for_command(offered))
        })
    }

    /// Why a case that has the name of one of its tests is not that test's result.
    pub fn doubt_about_results(self) -> Option<String> {
        let results = self.model.results.as_ref()?;
        let mut tests = self.evidence().sound_tests();
        tests.find_map(|it| results.doubt_about(&self.model.code.suite, &it.path, &it.test))
    }

    fn cause_for_test(self, linked: &LinkedTest) -> Option<String> {
        let results = self.model.results.as_ref()?;
        results.cause_for_test(&self.model.code.suite, &linked.path, &linked.test)
    }

    fn cause_for_command(self, offered: &Offered) -> Option<String> {
        let results = self.model.results.as_ref()?;
        let keys = offered.command.invocations.iter().map(|it| it.key());
        keys.filter(|key| results.of_command(key) == offered.result)
            .find_map(|key| results.cause_for_command(&key))
    }
}
