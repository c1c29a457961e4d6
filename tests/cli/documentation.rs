use crate::support::{Repo, assert_has};

#[track_caller]
fn assert_generated(command: &str, path: &str, committed: &str) {
    let printed = Repo::without_git().exits(0, command).out;
    assert!(
        printed == committed.replace("\r\n", "\n"),
        "{path} has drifted; run `cargo run -- {command} > {path}`"
    );
}

// EC-CI-7
#[test]
fn the_rule_reference_and_the_schema_are_current() {
    assert_generated(
        "explain --format markdown",
        "docs/rules.md",
        include_str!("../../docs/rules.md"),
    );
    assert_generated(
        "schema",
        "docs/roadmap.schema.json",
        include_str!("../../docs/roadmap.schema.json"),
    );
}

// EC-PAGE-5
#[test]
fn every_name_in_the_template_context_is_documented() {
    let repo = crate::support::samples::project();
    let names = "{% for each in [criteria[0], criteria[0].tests[0], phases[0], roadmaps[0], \
                 findings[0], stale_refs[0], \
                 summary, sections[0], trend[0], commit] %}{% for name in each %}`{{ name }}` \
                 {% endfor %}{% endfor %}";
    repo.write("names.txt", names);
    let printed = repo.exits(0, "report --template names.txt").out;
    assert_has(&printed, &["`standing`"]);
    assert_has(
        concat!(
            include_str!("../../docs/reports.md"),
            include_str!("../../docs/json.md")
        ),
        &printed.split_whitespace().collect::<Vec<_>>(),
    );
}
