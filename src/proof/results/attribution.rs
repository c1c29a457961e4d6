//! Whose result a case is, where its name fits tests in several files or packages.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::junit::{Case, Outcome};
use crate::code::naming::{NameMatch, TestInProject, parts_from_end};
use crate::code::{Cases, Language, Test};
use crate::proof::{FoundTest, Suite};
use crate::repo::{FileIndex, Memo, paths};
use crate::text::pattern;

/// A case whose name fits a test.
pub struct Fit<'a> {
    /// Its place among all cases.
    pub index: usize,
    pub case: &'a Case,
    pub batch: usize,
    pub name_match: NameMatch,
}

/// What the results hold for one test.
#[derive(Default)]
pub struct Share<'a> {
    pub own: Vec<&'a Case>,
    /// The cases that may as well be another test's.
    pub contested: Vec<&'a Case>,
    /// Those other tests.
    pub rivals: Vec<Arc<FoundTest>>,
}

/// The tests of one name, and their places in that list by where they are.
#[derive(Default)]
struct Namesakes {
    tests: Vec<Arc<FoundTest>>,
    by_location: PathEnds,
}

/// In the order of their paths.
type Owners = Arc<[Arc<FoundTest>]>;

#[derive(Default)]
pub struct Attribution {
    /// A batch is the cases of one result file, or of one command in a file that `run` wrote. This
    /// has the package that each file lies in, or the folder that each command ran in.
    pub batches: Vec<Option<String>>,
    /// By language family, and then by a test's own name.
    namesakes: Memo<&'static str, Arc<FxHashMap<String, Namesakes>>>,
    /// By a case, and the family and name of the tests that ask about it.
    owners: Memo<(usize, &'static str, String), Owners>,
}

impl Attribution {
    /// Sorts the cases that fit a test into its own, and those that cannot be told from another's.
    pub fn share<'a>(&self, suite: &Suite, found: &TestInProject, fits: &[Fit<'a>]) -> Share<'a> {
        let mut alike: BTreeMap<(usize, &str), Vec<(&Fit, Owners)>> = BTreeMap::new();
        for fit in fits {
            let owners = self.owners(suite, found, fit);
            let key = (fit.batch, fit.case.name.as_str());
            alike.entry(key).or_default().push((fit, owners));
        }
        let mut share = Share::default();
        for cases in alike.values() {
            share.add(found, cases);
        }
        share
    }

    /// The tests that a case fits best.
    fn owners(&self, suite: &Suite, found: &TestInProject, fit: &Fit) -> Owners {
        let Some(language) = Language::of(found.path) else {
            return Owners::default();
        };
        let (family, name) = (language.family(), found.test.own_name());
        let by_name = self
            .namesakes
            .get(family, || Arc::new(index_tests(suite, family)));
        let Some(namesakes) = by_name.get(name).filter(|it| it.tests.len() > 1) else {
            return Owners::default();
        };
        self.owners.get((fit.index, family, name.to_owned()), || {
            let mut owners = namesakes.fitting(suite, language, fit.case);
            if let Some(folder) = &self.batches[fit.batch] {
                keep_best(&mut owners, |it| paths::is_within(&it.path, folder));
            }
            keep_closest(suite, &mut owners, fit.case);
            owners.into()
        })
    }
}

impl<'a> Share<'a> {
    /// Takes in the cases of one batch that have one name.
    fn add(&mut self, found: &TestInProject, cases: &[(&Fit<'a>, Owners)]) {
        let is_asker = |other: &FoundTest| is_same_test(other, found.path, found.test);
        let is_among = |owners: &Owners| {
            let from = owners.partition_point(|it| it.path.as_str() < found.path);
            let mut in_its_file = owners[from..].iter().take_while(|it| it.path == found.path);
            in_its_file.any(|it| is_asker(it))
        };
        let mut shared = Vec::new();
        // A test runs once in a batch, so one that has a case to itself has no claim to the others.
        let mut served: Vec<&FoundTest> = Vec::new();
        for (fit, owners) in cases {
            match &owners[..] {
                [] => self.own.push(fit.case),
                [only] if is_asker(only) => self.own.push(fit.case),
                [only] => served.push(only),
                _ if is_among(owners) => shared.push((fit, owners)),
                _ => {}
            }
        }
        let Some(&(first, owners)) = shared.first() else {
            return;
        };
        let mut rivals = owners.to_vec();
        rivals.retain(|it| !is_asker(it) && !served.iter().any(|by| std::ptr::eq(*by, &**it)));
        // As many cases as tests show that each ran. Yet a file that is named twice may have run
        // twice, as in two browsers, unless `run` knows that it selected them all.
        let can_be_counted = first.name_match == NameMatch::SameTitle
            || !first.case.test_files.is_empty()
            || rivals.iter().all(|it| it.path == found.path);
        let outcome = first.case.outcome;
        let holds_for_all = can_be_counted
            && shared.len() > rivals.len()
            && shared.iter().all(|(fit, _)| fit.case.outcome == outcome);
        let shared = shared.iter().map(|(fit, _)| fit.case);
        if rivals.is_empty() || holds_for_all {
            self.own.extend(shared);
        } else {
            self.contested.extend(shared);
            self.rivals = rivals;
        }
    }

    /// The worst of its own outcomes. No pass counts beside a failure that may be its own too.
    pub fn outcome(&self) -> Option<Outcome> {
        let worst = self.own.iter().map(|case| case.outcome).max()?;
        let may_have_failed = self.contested.iter().any(|case| case.outcome.is_bad());
        (worst.is_bad() || !may_have_failed).then_some(worst)
    }
}

/// Two definitions of one name in a file are one test, as overloads and `cfg` twins are. Only in
/// JavaScript do both run under the same title.
fn is_same_test(other: &FoundTest, path: &str, test: &Test) -> bool {
    let both_run = || {
        test.cases == Cases::One
            && Language::of(path).is_some_and(|it| it.family() == Language::JavaScript.family())
    };
    other.path == path
        && other.test.names == test.names
        && (other.test.line == test.line || !both_run())
}

/// Not parallel, since it runs inside a [`Memo`].
fn index_tests(suite: &Suite, family: &str) -> FxHashMap<String, Namesakes> {
    let mut by_name: FxHashMap<String, Namesakes> = FxHashMap::default();
    for path in suite.snapshot.files.all() {
        if path.contains("node_modules/")
            || !suite.may_hold_tests(path, |language| language.family() == family)
        {
            continue;
        }
        for test in &suite.outline(path).tests {
            let namesakes = by_name.entry(test.own_name().to_owned()).or_default();
            let earlier = namesakes.tests.iter().rev();
            let mut in_this_file = earlier.take_while(|it| it.path == *path);
            if in_this_file.any(|it| is_same_test(it, path, test)) {
                continue;
            }
            let found = FoundTest {
                path: path.clone(),
                test: test.clone(),
            };
            for location in locations(suite, &found) {
                namesakes.by_location.add(&location, namesakes.tests.len());
            }
            namesakes.tests.push(Arc::new(found));
        }
    }
    by_name
}

impl Namesakes {
    fn fitting(&self, suite: &Suite, language: Language, case: &Case) -> Vec<Arc<FoundTest>> {
        let mut places = match &language.naming().location {
            Some(_) => self
                .by_location
                .sharing_an_end(&location_of(language, case)),
            None => (0..self.tests.len()).collect(),
        };
        places.sort_unstable();
        places.dedup();
        let mut tests: Vec<_> = places.iter().map(|&at| self.tests[at].clone()).collect();
        tests.retain(|it| case.may_be_from(&it.path) && fits(suite, it, case));
        tests
    }
}

pub fn in_project<'a>(suite: &'a Suite, path: &'a str, test: &'a Test) -> TestInProject<'a> {
    TestInProject {
        project: suite,
        path,
        test,
        title_pattern: None,
    }
}

fn fits(suite: &Suite, found: &FoundTest, case: &Case) -> bool {
    let Some(naming) = Language::of(&found.path).map(Language::naming) else {
        return false;
    };
    let is_named = |title_pattern: Option<&regex::Regex>| {
        let found = TestInProject {
            title_pattern,
            ..in_project(suite, &found.path, &found.test)
        };
        (naming.compare)(&found, &case.reported_name()) != NameMatch::Different
    };
    is_named(None) || (naming.title_pattern)(&found.test).is_some_and(|it| is_named(Some(&it)))
}

fn locations(suite: &Suite, found: &FoundTest) -> Vec<String> {
    match Language::of(&found.path).and_then(|it| it.naming().location.as_ref()) {
        Some(location) => (location.of_test)(&in_project(suite, &found.path, &found.test)),
        None => vec![found.path.clone()],
    }
}

fn location_of(language: Language, case: &Case) -> String {
    match &language.naming().location {
        Some(location) => (location.of_result)(&case.reported_name()),
        None => case.file.clone(),
    }
}

/// Keeps the tests of which a case spells the most: of their path, and then of their groups.
fn keep_closest(suite: &Suite, owners: &mut Vec<Arc<FoundTest>>, case: &Case) {
    if owners.len() < 2 {
        return;
    }
    let Some(language) = Language::of(&owners[0].path) else {
        return;
    };
    let reported = location_of(language, case);
    let parts_spelled = |location: &String| {
        let pairs = parts_from_end(location).zip(parts_from_end(&reported));
        pairs.take_while(|(own, given)| own == given).count()
    };
    keep_best(owners, |it| {
        locations(suite, it).iter().map(parts_spelled).max()
    });
    keep_best(owners, |it| {
        let groups = it.test.group_names().iter();
        let is_spelled = |group: &&String| {
            case.name.contains(*group) || case.owner.contains(*group) || case.suites.contains(group)
        };
        groups.filter(is_spelled).count()
    });
    // A runner gives paths from its package, so there a whole path is no shortened longer one.
    let package_of = |found: &FoundTest| package_around(&suite.snapshot.files, &found.path);
    let package = package_of(&owners[0]);
    if owners.iter().all(|it| package_of(it) == package) {
        let above = parts_from_end(package.as_deref().unwrap_or_default()).count();
        let is_whole = |it: &String| parts_from_end(it).count() == above + parts_spelled(it);
        keep_best(owners, |it| locations(suite, it).iter().any(is_whole));
    }
}

fn keep_best<T: Ord>(owners: &mut Vec<Arc<FoundTest>>, score: impl Fn(&FoundTest) -> T) {
    if let Some(best) = owners.iter().map(|it| score(it)).max() {
        owners.retain(|it| score(it) == best);
    }
}

/// The nearest folder above a file that has a package's manifest, other than the root.
pub fn package_around(files: &FileIndex, path: &str) -> Option<String> {
    const MANIFESTS: &str = "pyproject.toml setup.py setup.cfg pytest.ini tox.ini package.json \
        Cargo.toml go.mod pom.xml build.gradle build.gradle.kts Gemfile composer.json Package.swift";
    let has_manifest = |folder: &&str| {
        let mut names = MANIFESTS.split_whitespace();
        !folder.is_empty() && names.any(|name| files.contains(&format!("{folder}/{name}")))
    };
    paths::folders(path).find(has_manifest).map(str::to_owned)
}

/// The folder in a command such as `cd api && pytest`, unless the command reaches out of it.
pub fn folder_of_command(key: &str) -> Option<String> {
    let found = pattern!("^cd '?(.+?)'? && ").captures(key)?;
    (!key.contains("../")).then(|| found[1].to_owned())
}

/// Finds, among many dotted or slashed paths, those that share an end with another.
/// A key has the path's parts in reverse, each followed by a slash.
#[derive(Default)]
pub struct PathEnds(BTreeMap<String, Vec<usize>>);

fn key_of(path: &str) -> String {
    let mut key = String::with_capacity(path.len() + 1);
    for part in parts_from_end(path) {
        key.push_str(part);
        key.push('/');
    }
    key
}

impl PathEnds {
    pub fn add(&mut self, path: &str, number: usize) {
        self.0.entry(key_of(path)).or_default().push(number);
    }

    /// The numbers of the paths for which `share_an_end` holds, in no fixed order.
    pub fn sharing_an_end(&self, path: &str) -> Vec<usize> {
        let key = key_of(path);
        let mut found = Vec::new();
        let mut length = 0;
        for part in key.split_inclusive('/') {
            if let Some(shorter) = self.0.get(&key[..length]) {
                found.extend(shorter);
            }
            length += part.len();
        }
        for (longer, numbers) in self.0.range(key.clone()..) {
            if !longer.starts_with(&key) {
                break;
            }
            found.extend(numbers);
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::naming::share_an_end;

    #[test]
    fn it_finds_shorter_equal_and_longer_paths() {
        let paths = [
            "", "a", "ba", "ab", "t.a", "t/a", "u.a", "s.t.a", "a.t", "st.a",
        ];
        let mut ends = PathEnds::default();
        for (number, path) in paths.iter().enumerate() {
            ends.add(path, number);
        }
        for path in paths {
            let mut expected: Vec<usize> = (0..paths.len()).collect();
            expected.retain(|&number| share_an_end(paths[number], path));
            let mut found = ends.sharing_an_end(path);
            found.sort_unstable();
            assert_eq!(found, expected, "{path}");
        }
    }
}
