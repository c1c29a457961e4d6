//! Finds the results of a test, a command or a mutation among the cases that were read.

use std::sync::Arc;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attribution::{Fit, PathEnds, Share, in_project};
use super::judgement::Record;
use super::junit::{Case, Outcome};
use super::{COMMAND, MUTATION, Results, last_title};
use crate::code::naming::{
    ANY_TITLE, NameMatch, Naming, TestInProject, share_an_end, without_extension,
    without_parameters,
};
use crate::code::{Language, Test};
use crate::proof::{FoundTest, Suite};
use crate::repo::paths;
use crate::text::words;

/// Up to this many cases of one name are simply all compared with a test.
const FEW_CASES: usize = 8;

impl Results {
    fn indices_of(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Case> {
        self.indices_of(name)
            .iter()
            .map(|&index| &self.cases[index])
    }

    pub fn of_command(&self, key: &str) -> Option<Outcome> {
        self.named(key)
            .filter(|case| case.owner == COMMAND && case.name == key)
            .map(|case| case.outcome)
            .max()
    }

    /// The error of a command that failed, or what kept it from running.
    pub fn cause_for_command(&self, key: &str) -> Option<String> {
        let outcome = self.of_command(key).filter(|it| *it != Outcome::Passed)?;
        self.named(key)
            .filter(|case| case.owner == COMMAND && case.name == key && case.outcome == outcome)
            .find_map(Case::cause)
    }

    /// The error of a test that failed, or what kept it from running.
    pub fn cause_for_test(&self, suite: &Suite, path: &str, test: &Test) -> Option<String> {
        let share = self.share(suite, path, test);
        if let Some(worst) = share.own.iter().max_by_key(|case| case.outcome) {
            return worst.cause();
        }
        let case = self
            .about_file(&self.errored, path)
            .or_else(|| self.about_file(&self.skipped_modules, path))
            .or_else(|| Some(&self.cases[*self.stopped.get(path)?]))?;
        case.cause()
    }

    /// Whether a case says that this file failed to load, or was skipped whole.
    pub fn names_as_unloaded(&self, path: &str) -> bool {
        self.load_failure(path).is_some() || self.about_file(&self.skipped_modules, path).is_some()
    }

    /// What `bite` found out about the criteria with this key, however they were worded then.
    pub fn verdicts(&self, key: &str) -> impl Iterator<Item = &Record> {
        let cases = self.named(key).filter(move |case| case.name == key);
        cases.filter_map(|case| case.record.as_deref())
    }

    /// As [`Self::verdicts`], in the files that were made from other code.
    pub fn stale_verdicts(&self, key: &str) -> &[Record] {
        self.stale_verdicts.get(key).map_or(&[], Vec::as_slice)
    }

    /// `Passed` if the mutation was caught, and `Failed` if it survived.
    pub fn of_mutation(&self, key: &str) -> Option<Outcome> {
        self.named(key)
            .filter(|case| case.owner == MUTATION)
            .map(|case| case.outcome)
            .max()
    }

    /// The worst outcome among a test's parameters and runs, or `None` if it has none of its own.
    pub fn of_test(&self, suite: &Suite, path: &str, test: &Test) -> Option<Outcome> {
        self.of_cases_named(suite, path, test, &[])
    }

    /// As [`Self::of_test`], but it has passed only if each case that `named` asks for has.
    pub fn of_cases_named(
        &self,
        suite: &Suite,
        path: &str,
        test: &Test,
        named: &[Regex],
    ) -> Option<Outcome> {
        let share = self.share(suite, path, test);
        if share.own.is_empty() && share.contested.is_empty() {
            return self.load_failure(path);
        }
        let mut outcome = share.outcome()?;
        if outcome != Outcome::Passed {
            return Some(outcome);
        }
        for pattern in named {
            let mut by_name: FxHashMap<&str, Outcome> = FxHashMap::default();
            for case in share.own.iter().filter(|it| pattern.is_match(&it.name)) {
                let of_all_runs = by_name.entry(&case.name).or_insert(case.outcome);
                *of_all_runs = case.outcome.max(*of_all_runs);
            }
            outcome = outcome.min(by_name.into_values().min()?);
        }
        Some(outcome)
    }

    /// Why a test has no result although a case has its name, as a clause about that test.
    pub fn doubt_about(&self, suite: &Suite, path: &str, test: &Test) -> Option<String> {
        let share = self.share(suite, path, test);
        let case = share.contested.first()?;
        if share.outcome().is_some() {
            return None;
        }
        let places = share.rivals.iter();
        let places = places.map(|it| format!("{}:{}", it.path, it.test.line));
        Some(format!(
            "the result `{}` may as well be of the test at {}, so it proves neither; \
             use the results of `roadmap run`, or rename one of the tests",
            case.name,
            words::list(places, 3)
        ))
    }

    /// Notes on each case of one command which of the tests that it selected have that name.
    pub(in crate::proof) fn mark_test_files(
        suite: &Suite,
        cases: &mut [Case],
        selected: &[&FoundTest],
    ) {
        let results = Self::of_cases(cases.to_vec());
        for found in selected {
            for fit in results.fits(suite, &found.path, &found.test) {
                let files = &mut cases[fit.index].test_files;
                files.retain(|it| !paths::is_within(&found.path, it));
                files.push(found.path.clone());
            }
        }
    }

    fn share(&self, suite: &Suite, path: &str, test: &Test) -> Share<'_> {
        let (found, fits) = (in_project(suite, path, test), self.fits(suite, path, test));
        self.attribution.share(suite, &found, &fits)
    }

    /// The cases that have a test's name, or else those that fit the pattern of its titles.
    fn fits(&self, suite: &Suite, path: &str, test: &Test) -> Vec<Fit<'_>> {
        let Some(naming) = Language::of(path).map(Language::naming) else {
            return Vec::new();
        };
        let mut found = in_project(suite, path, test);
        let fits = self.by_own_name(naming, &found);
        if test.display_pattern.as_deref() == Some(ANY_TITLE) {
            let made = self.made_by_factory(suite, naming, &found);
            return if made.is_empty() { fits } else { made };
        }
        if !fits.is_empty() {
            return fits;
        }
        let Some(pattern) = (naming.title_pattern)(test) else {
            return fits;
        };
        found.title_pattern = Some(&pattern);
        let mut fits = self.fitting(naming, &found, self.in_location(naming, &found, None));
        if fits.is_empty() {
            return fits;
        }
        // `adds %i` must not pass on the result of its neighbour `adds nothing`.
        let outline = suite.outline(path);
        let mut taken = FxHashSet::default();
        for neighbour in outline.tests.iter().filter(|it| it.names != test.names) {
            let own = self.by_own_name(naming, &in_project(suite, path, neighbour));
            taken.extend(own.iter().map(|fit| fit.index));
        }
        fits.retain(|fit| fit.case.outcome.is_bad() || !taken.contains(&fit.index));
        // Results tell of a name that several tests have only if all of those ran, and with one outcome.
        let alike = tests_displayed_alike(suite, path, test);
        let agree = fits
            .iter()
            .all(|it| it.case.outcome == fits[0].case.outcome);
        if alike > 1 && (fits.len() < alike || !agree) {
            fits.clear();
        }
        fits
    }

    fn fitting(&self, naming: &Naming, found: &TestInProject, among: Vec<usize>) -> Vec<Fit<'_>> {
        let mut fits = Vec::new();
        for index in among {
            let case = &self.cases[index];
            if !is_about_a_test(case) || !case.may_be_from(found.path) {
                continue;
            }
            let name_match = (naming.compare)(found, &case.reported_name());
            if name_match != NameMatch::Different {
                fits.push(Fit {
                    index,
                    case,
                    batch: self.batch_of[index],
                    name_match,
                });
            }
        }
        fits
    }

    /// The cases with a name, or with any, less some that are from elsewhere than the test.
    fn in_location(
        &self,
        naming: &Naming,
        found: &TestInProject,
        name: Option<&str>,
    ) -> Vec<usize> {
        let all = || match name {
            Some(name) => self.indices_of(name).to_vec(),
            None => (0..self.cases.len()).collect(),
        };
        let Some(location) = &naming.location else {
            return all();
        };
        if name.is_some_and(|name| self.indices_of(name).len() <= FEW_CASES) {
            return all();
        }
        let extension = paths::extension(found.path).to_owned();
        let ends = self
            .by_location
            .get((extension, name.map(str::to_owned)), || {
                let mut ends = PathEnds::default();
                for index in all() {
                    let reported = self.cases[index].reported_name();
                    ends.add(&(location.of_result)(&reported), index);
                }
                Arc::new(ends)
            });
        let mut indices = Vec::new();
        for path in (location.of_test)(found) {
            indices.extend(ends.sharing_an_end(&path));
        }
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// The cases that have a test's name, and are not said to be from another file.
    fn by_own_name(&self, naming: &Naming, found: &TestInProject) -> Vec<Fit<'_>> {
        let TestInProject { path, test, .. } = *found;
        let mut indices = self.in_location(naming, found, Some(test.own_name()));
        let title = test.flat_title();
        if title != test.own_name() {
            indices.extend(self.in_location(naming, found, Some(&title)));
            indices.sort_unstable();
            indices.dedup();
        }
        // A method may be inherited, and is then reported under the file of its base class.
        if test.group_names().is_empty() {
            indices.retain(|&index| {
                let file = &self.cases[index].file;
                paths::extension(file) != paths::extension(path) || share_an_end(file, path)
            });
        }
        self.fitting(naming, found, indices)
    }

    /// A file that failed to load takes its tests down with it.
    fn load_failure(&self, path: &str) -> Option<Outcome> {
        self.about_file(&self.errored, path).map(|it| it.outcome)
    }

    /// The latest of some cases that is named after a file.
    fn about_file(&self, among: &PathEnds, path: &str) -> Option<&Case> {
        let names = [without_extension(path), path].into_iter();
        let index = names.flat_map(|name| among.sharing_an_end(name)).max()?;
        Some(&self.cases[index])
    }

    /// The names of the cases that are written in no test file of the repository.
    pub fn unmatched(&self, suite: &Suite) -> Vec<&str> {
        let mut sought = Vec::new();
        for case in &self.cases {
            if is_about_a_test(case)
                && case.outcome != Outcome::Errored
                && let Some(word) = longest_word_of_own_name(&case.name)
            {
                sought.push((case.name.as_str(), word));
            }
        }
        if sought.is_empty() {
            return Vec::new();
        }
        let wanted: FxHashSet<&str> = sought.iter().map(|(_, word)| *word).collect();
        let present: FxHashSet<&str> = suite
            .test_files("", |_| true)
            .par_iter()
            .flat_map_iter(|path| words_in_file(suite, path, &wanted))
            .collect();
        sought.retain(|(_, word)| !present.contains(word));
        let mut unmatched: Vec<&str> = sought.iter().map(|(name, _)| *name).collect();
        unmatched.sort_unstable();
        unmatched
    }

    /// Gradle reports the tests of a JUnit `@TestFactory` under their own titles alone. These are
    /// the cases of its class that no other method can have made.
    fn made_by_factory(
        &self,
        suite: &Suite,
        naming: &Naming,
        factory: &TestInProject,
    ) -> Vec<Fit<'_>> {
        let outline = suite.outline(factory.path);
        // A base class may have made any of them.
        if outline.is_open_ended {
            return Vec::new();
        }
        let mut fits = self.fitting(naming, factory, self.in_location(naming, factory, None));
        let is_neighbour = |test: &&Test| {
            test.group_names() == factory.test.group_names() && test.names != factory.test.names
        };
        for test in outline.tests.iter().filter(is_neighbour) {
            let neighbour = TestInProject { test, ..*factory };
            let named = self.by_own_name(naming, &neighbour);
            if !named.is_empty() {
                let named: FxHashSet<usize> = named.iter().map(|fit| fit.index).collect();
                fits.retain(|fit| !named.contains(&fit.index));
                continue;
            }
            let titles = (naming.title_pattern)(test);
            // A generator of display names may write `lends_a_book` as `lends a book`.
            let may_be_its = |fit: &Fit| {
                titles.iter().any(|it| it.is_match(&fit.case.name))
                    || fit.case.name.replace(' ', "_").contains(test.own_name())
            };
            // Such a failure may be the factory's too, so its other cases prove nothing.
            if fits
                .iter()
                .any(|fit| fit.case.outcome.is_bad() && may_be_its(fit))
            {
                return Vec::new();
            }
            fits.retain(|fit| !may_be_its(fit));
        }
        fits
    }
}

fn is_about_a_test(case: &Case) -> bool {
    !case.owner.starts_with("roadmap.")
}

/// How many tests of a class are reported just as `test` is. Gradle calls the first case of every
/// parameterized method `[1] …`.
fn tests_displayed_alike(suite: &Suite, path: &str, test: &Test) -> usize {
    let Some(pattern) = &test.display_pattern else {
        return 1;
    };
    // A template such as `{0}` fits the name of any test.
    let fits_any = Regex::new(pattern).is_ok_and(|pattern| pattern.is_match("a()"));
    let is_alike = |other: &&Test| {
        (fits_any || other.display_pattern == test.display_pattern)
            && other.group_names() == test.group_names()
    };
    suite.outline(path).tests.iter().filter(is_alike).count()
}

/// The word of a case's name that is most surely written in its test's source.
fn longest_word_of_own_name(name: &str) -> Option<&str> {
    let without_subtests = without_parameters(last_title(name)).split('/').next()?;
    // rstest adds `::case_1` to the name of the function.
    let own_name = without_subtests
        .rsplit("::")
        .find(|part| !part.starts_with("case_"))?;
    words::split(own_name).max_by_key(|word| word.len())
}

fn words_in_file<'w>(suite: &Suite, path: &str, wanted: &FxHashSet<&'w str>) -> FxHashSet<&'w str> {
    let text = suite.snapshot.load(path).unwrap_or_default();
    words::split(text.as_str())
        .filter_map(|word| wanted.get(word).copied())
        .collect()
}
