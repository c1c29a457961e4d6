//! The runners of Gherkin: cucumber-js, Ruby's Cucumber, and behave.

use crate::proof::Suite;
use crate::repo::paths;

/// The runner whose language the steps beside a feature are written in.
pub fn usual_runner(suite: &Suite, path: &str) -> Option<String> {
    for folder in paths::folders(path) {
        for name in ["steps", "step_definitions", "step-definitions"] {
            for file in suite.snapshot.files.under(&paths::join(folder, name)?) {
                let text = suite.snapshot.load(file).unwrap_or_default();
                let runner = match paths::extension(file) {
                    "py" if text.as_str().contains("behave") => "behave",
                    "rb" if suite.snapshot.files.contains("Gemfile") => "bundle exec cucumber",
                    "rb" => "cucumber",
                    _ if text.as_str().contains("@cucumber/cucumber") => "npx cucumber-js",
                    _ => continue,
                };
                return Some(runner.to_owned());
            }
        }
    }
    None
}
