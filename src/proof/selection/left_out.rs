//! The tests that a project runs only when asked, and the commands that ask for them.

use crate::code::{Language, Test};
use crate::proof::runner::options::Arguments;
use crate::proof::runner::{cargo, go, javascript, pytest};
use crate::proof::{Invocation, Refusal, Selection, Suite};
use crate::repo::paths;
use crate::text::words::is_one_of;

impl Suite {
    /// What keeps a test out of its project's default run, if anything does.
    pub fn why_left_out(&self, path: &str, test: &Test) -> Option<&'static str> {
        match Language::of(path)? {
            Language::Python => pytest::config::by_addopts(self, path, test)
                .then_some("pytest's `addopts` deselects them"),
            Language::Go => {
                (!go::is_built(self, path, &[])).then_some("they are built only with a tag")
            }
            Language::Rust => {
                // A test that `--ignored` selected has lost its mark, so the file is asked.
                let outline = self.outline(path);
                let mut tests = outline.tests.iter();
                let is_ignored = tests.any(|it| it.line == test.line && it.skip.is_some());
                is_ignored.then_some("they are marked `#[ignore]`")
            }
            language if language.is_javascript() => javascript::is_excluded(self, path, test)
                .then_some("Vitest's configuration excludes them"),
            _ => None,
        }
    }

    /// Such tests often call a real service, so a document alone must not start them.
    pub fn refusal_to_opt_in(
        &self,
        invocation: &Invocation,
        allowed: &[String],
    ) -> Option<Refusal> {
        if invocation.is_trusted || invocation.is_listed(allowed) {
            return None;
        }
        self.opts_in(invocation.started())
            .then_some(Refusal::OptsIn)
    }

    fn opts_in(&self, run: &Invocation) -> bool {
        let Some(selection) = self.selection(run) else {
            return false;
        };
        let mut to_run = selection.tests().iter().filter(|it| it.test.skip.is_none());
        if to_run.any(|it| self.why_left_out(&it.path, &it.test).is_some()) {
            return true;
        }
        let names_its_tests = matches!(*selection, Selection::Tests { .. });
        let folder = run.runs_in.as_deref().unwrap_or_default();
        let mut words = Vec::new();
        for (name, value) in &run.env {
            if is_one_of(name, "PYTEST_ADDOPTS GOFLAGS") {
                words.extend(shlex::split(value).unwrap_or_default());
            }
        }
        words.extend_from_slice(run.arguments());

        let is_started = |names| {
            let mut stems = run.program().iter().map(|word| paths::name(word));
            stems.any(|name| is_one_of(name.trim_end_matches(".exe"), names))
        };
        if is_started("pytest py.test") {
            pytest::config::is_overridden(self, folder, &words, names_its_tests)
        } else if names_its_tests {
            false
        } else if is_started("go") {
            let tags = go::tags(&Arguments::read(&words, &go::OPTIONS));
            let files = self.test_files(folder, |language| language == Language::Go);
            let mut tagged = files
                .into_iter()
                .filter(|path| !go::is_built(self, path, &[]));
            tagged.any(|path| go::is_built(self, path, &tags))
        } else if is_started("cargo") {
            let arguments = Arguments::read(&words, cargo::NEXTEST.options);
            let run_ignored = arguments.last("--run-ignored").unwrap_or("default");
            arguments.has("--ignored --include-ignored") || run_ignored != "default"
        } else {
            false
        }
    }
}
