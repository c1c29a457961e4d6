//! Every rule, declared once. Configuration, `explain`, SARIF and `docs/rules.md` all read this.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How seriously a rule is taken.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Off,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Off => "off",
        }
    }
}

pub struct Description {
    pub name: &'static str,
    pub default: Severity,
    pub fires_when: &'static str,
    pub reason: &'static str,
    pub remedy: &'static str,
    /// An example that the rule fires on. A test puts it into the repository that
    /// `tests/fixtures/cases/rules/NAME.txt` describes.
    pub before: &'static str,
    /// The same example, mended. The same test shows that the rule does not fire on it.
    pub after: &'static str,
}

/// Declares `Rule`, `Rule::ALL` and `Rule::describe` from one list, so that they cannot disagree.
macro_rules! rules {
    ($($rule:ident {
        name: $name:literal,
        default: $default:ident,
        fires_when: $when:literal,
        reason: $reason:literal,
        remedy: $remedy:literal,
        before: $before:literal,
        after: $after:literal,
    })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, JsonSchema)]
        pub enum Rule {
            $(#[serde(rename = $name)] $rule,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$rule),*];

            pub fn describe(self) -> &'static Description {
                match self {
                    $(Rule::$rule => &Description {
                        name: $name,
                        default: Severity::$default,
                        fires_when: $when,
                        reason: $reason,
                        remedy: $remedy,
                        before: $before,
                        after: $after,
                    },)*
                }
            }
        }
    };
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.describe().name
    }

    pub fn named(name: &str) -> Option<Rule> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// The rule that `name` is most likely a slip for.
    pub fn nearest(name: &str) -> Option<&'static str> {
        crate::text::words::nearest(name, Self::ALL.iter().map(|rule| rule.name()))
    }
}

rules! {
    DuplicateId {
        name: "duplicate-id",
        default: Error,
        fires_when: "One document declares an ID or a phase alias twice.",
        reason: "Evidence for one of the two would be credited to the other.",
        remedy: "Give one of them a new ID or alias.",
        before: "- [ ] EC-A-1 — Retries.\n\
            - [ ] EC-A-1 — Resumes.",
        after: "- [ ] EC-A-1 — Retries.\n\
            - [ ] EC-A-2 — Resumes.",
    }
    IdPhaseMismatch {
        name: "id-phase-mismatch",
        default: Error,
        fires_when: "A criterion's ID names a phase other than the one it stands in.",
        reason: "Readers and plans look for it in the wrong phase.",
        remedy: "Move the criterion, or rename it after its phase.",
        before: "### Phase 2 — Sync (B)\n\
            - [ ] EC-A-1 — Retries.",
        after: "### Phase 2 — Sync (B)\n\
            - [ ] EC-B-1 — Retries.",
    }
    MissingId {
        name: "missing-id",
        default: Warning,
        fires_when: "A phase mixes criteria with and without IDs.",
        reason: "No test or plan can name a criterion that has no ID.",
        remedy: "Run `roadmap ids`, or write an ID in front of it.",
        before: "- [ ] EC-A-1 — Retries.\n\
            - [ ] Resumes.",
        after: "- [ ] EC-A-1 — Retries.\n\
            - [ ] EC-A-2 — Resumes.",
    }
    UnknownId {
        name: "unknown-id",
        default: Error,
        fires_when: "A plan offers proof for an ID that its roadmap lacks. Where a criterion is \
            `Proven by` an unknown ID, or a phase lists one, this is a warning.",
        reason: "The proof is credited to nothing.",
        remedy: "Correct the ID, or declare the criterion in the roadmap.",
        before: "- [ ] EC-A-12 — proven by `pytest -k retry`",
        after: "- [ ] EC-A-2 — proven by `pytest -k retry`",
    }
    UnplannedCriterion {
        name: "unplanned-criterion",
        default: Warning,
        fires_when: "A phase's plan answers some of its IDs and omits this one.",
        reason: "Work that the plan omits is easily never done.",
        remedy: "Add an item for it to the plan.",
        before: "- [ ] EC-A-1 — proven by `pytest -k retry`",
        after: "- [ ] EC-A-1, EC-A-2 — proven by `pytest -k retry`",
    }
    OrphanMention {
        name: "orphan-mention",
        default: Warning,
        fires_when: "Code mentions an ID that no document declares.",
        reason: "The criterion was renamed or removed, or the ID is mistyped, so the link is lost.",
        remedy: "Correct the ID, or remove the mention.",
        before: "# EC-SYNK-1",
        after: "# EC-SYNC-1",
    }
    AmbiguousMention {
        name: "ambiguous-mention",
        default: Warning,
        fires_when: "Code mentions an ID that several documents declare, and neither its words, its \
            history nor its package says which it means.",
        reason: "A guess could credit a test to the wrong criterion, so the mention links nothing.",
        remedy: "Name the document beside the mention, or once in the comment that opens the file.",
        before: "// FR-014",
        after: "// spec 085 FR-014",
    }
    UnknownDependency {
        name: "unknown-dependency",
        default: Error,
        fires_when: "A phase depends on a phase or gate that does not exist.",
        reason: "The phase would look ready when it may not be.",
        remedy: "Name a phase by its alias or number, or a gate that a phase produces.",
        before: "**Depends on**: STOER",
        after: "**Depends on**: STORE",
    }
    UnclearDependency {
        name: "unclear-dependency",
        default: Warning,
        fires_when: "Words that may be a dependency, as under `Requires`, name no phase or lead \
            in a circle.",
        reason: "They may mean a tool or other work. If they mean a phase, the order is wrong.",
        remedy: "If a phase is meant, name it under `Depends on` by its alias or number.",
        before: "**Requires**: STOER",
        after: "**Depends on**: STORE",
    }
    DependencyCycle {
        name: "dependency-cycle",
        default: Error,
        fires_when: "Phases depend on each other in a circle, or criteria are proven by each \
            other.",
        reason: "None of them can ever start, or be met.",
        remedy: "Remove one dependency, or split out the part that the others need.",
        before: "### Phase 1 — Storage (STORE)\n\
            **Depends on**: SYNC\n\
            ### Phase 2 — Sync (SYNC)\n\
            **Depends on**: STORE",
        after: "### Phase 1 — Storage (STORE)\n\
            **Depends on**: (none)\n\
            ### Phase 2 — Sync (SYNC)\n\
            **Depends on**: STORE",
    }
    UnproducedGate {
        name: "unproduced-gate",
        default: Warning,
        fires_when: "A gate is declared, and no phase produces it.",
        reason: "Whatever waits for the gate waits for nobody.",
        remedy: "List it under `Produces` in the phase that settles it.",
        before: "**Produces**: (none)",
        after: "**Produces**: IF-0-STORE-1",
    }
    DoneBeforeDependency {
        name: "done-before-dependency",
        default: Warning,
        fires_when: "A done phase depends on one that is not done.",
        reason: "Either a tick or the dependency is wrong.",
        remedy: "Finish or tick the earlier phase, or remove the dependency.",
        before: "- [ ] EC-STORE-1 — Keeps records.\n\
            ### Phase 2 — Sync (SYNC)\n\
            **Depends on**: STORE\n\
            - [x] EC-SYNC-1 — Retries.",
        after: "- [x] EC-STORE-1 — Keeps records.\n\
            ### Phase 2 — Sync (SYNC)\n\
            **Depends on**: STORE\n\
            - [x] EC-SYNC-1 — Retries.",
    }
    DiagramDrift {
        name: "diagram-drift",
        default: Warning,
        fires_when: "An arrow in the dependency drawing has no path in `Depends on` behind it.",
        reason: "People plan from the drawing, and tools from the list.",
        remedy: "Correct the drawing, or add the dependency.",
        before: "STORE ──► SYNC ──► DOCS",
        after: "STORE ──► SYNC",
    }
    MalformedSpec {
        name: "malformed-spec",
        default: Warning,
        fires_when: "Something meant as a phase or criterion was not read as one, a fence is never \
            closed, or a merge conflict is unresolved.",
        reason: "What is not read is not checked.",
        remedy: "Write it in the form that the finding shows.",
        before: "-[x] EC-A-1 — Retries.",
        after: "- [x] EC-A-1 — Retries.",
    }
    UnreadableFile {
        name: "unreadable-file",
        default: Error,
        fires_when: "A document is past a limit or cannot be read. For a source file this is a \
            warning.",
        reason: "Its criteria, citations or tests would be missed without a word.",
        remedy: "Mend or split the file, or list it under `exclude:`.",
        before: "exclude: []",
        after: "exclude: [specs/dump.md]",
    }
    NestedConfig {
        name: "nested-config",
        default: Warning,
        fires_when: "A folder below the root has a roadmap.yaml with settings in it.",
        reason: "Only the one at the root is read, so those settings have no effect.",
        remedy: "Move its settings to the root's file, or list it under `exclude:`.",
        before: "waivers:\n  - {criterion: EC-A-1, reason: Needs a modem, issue: \"#7\"}",
        after: "# The waiver is now in the roadmap.yaml at the root.",
    }
    MovedRef {
        name: "moved-ref",
        default: Error,
        fires_when: "The cited lines are now somewhere else.",
        reason: "The citation points at other code than its author meant.",
        remedy: "Run `roadmap fix`.",
        before: "Uploads are retried (`sync.py:8`).",
        after: "Uploads are retried (`sync.py:13`).",
    }
    GoneRef {
        name: "gone-ref",
        default: Error,
        fires_when: "The cited lines or their file were deleted, or the number was never in the \
            file.",
        reason: "The claim rests on code that is not there.",
        remedy: "Cite what replaced it, remove the citation, or freeze a document that records the \
            past.",
        before: "Uploads are retried (`legacy.py:8`).",
        after: "Uploads are retried (`sync.py:8`).",
    }
    ChangedRef {
        name: "changed-ref",
        default: Warning,
        fires_when: "The cited lines were edited after the citation was written.",
        reason: "What the document says of them may no longer be true.",
        remedy: "Read both versions. If the claim holds, run `roadmap fix --unsafe` or `roadmap \
            pin --accept DOC:LINE`.",
        before: "An upload is tried twice (`sync.py:9`).",
        after: "An upload is tried five times (`sync.py:9`).\n\
            $ roadmap pin --accept notes.md:1",
    }
    SuspectRef {
        name: "suspect-ref",
        default: Warning,
        fires_when: "What a citation meant is in doubt, as after a rebase, or where the name \
            beside it is not on its lines.",
        reason: "It may have been wrong from the commit that brought it.",
        remedy: "Look at the candidate. Take it with `roadmap fix --unsafe`, or keep the number \
            with `roadmap pin --accept DOC:LINE`.",
        before: "`upload` (`sync.py:2`)",
        after: "`upload` (`sync.py:8`)",
    }
    AmbiguousRef {
        name: "ambiguous-ref",
        default: Warning,
        fires_when: "Several files fit the citation's path.",
        reason: "It cannot be checked without guessing which file was meant.",
        remedy: "Write more of the path.",
        before: "`app.py:8`",
        after: "`server/app.py:8`",
    }
    UncheckedRef {
        name: "unchecked-ref",
        default: Error,
        fires_when: "The history that citations need is missing, as in a shallow or partial clone. \
            It only warns for a file that git stores through a filter, such as LFS or git-crypt.",
        reason: "Passing without having checked them would hide stale citations.",
        remedy: "Fetch the whole history, or run `roadmap pin` in a full clone and commit \
            `roadmap.lock`.",
        before: "git clone --depth 1 URL",
        after: "git clone URL",
    }
    UnprovenDone {
        name: "unproven-done",
        default: Error,
        fires_when: "A criterion is ticked by its ID, with a mark or status beside the ID or a \
            task that cites it, and has no proof on offer.",
        reason: "A tick with nothing behind it tells a reader that the work is verified.",
        remedy: "Run `roadmap suggest` to find its test. Or say what proves it, untick it, or \
            waive it.",
        before: "- [x] EC-A-1 — Retries.",
        after: "- [x] EC-A-1 — Retries. Proven by `pytest -k retry`.",
    }
    UnlinkedDocument {
        name: "unlinked-document",
        default: Warning,
        fires_when: "A document has done criteria with no proof that are not ticked by an ID, \
            such as the boxes of a plain roadmap.",
        reason: "`audit` counts them as unmet. One finding stands for the whole document.",
        remedy: "Run `roadmap suggest` to find their tests.",
        before: "## Acceptance criteria\n- [x] Retries.",
        after: "## Acceptance criteria\n- [x] Retries. Proven by `pytest -k retry`.",
    }
    ProseProof {
        name: "prose-proof",
        default: Off,
        fires_when: "A done criterion's only proof is prose, such as \"Proven by inspection\".",
        reason: "Nothing will notice when it stops being true.",
        remedy: "Name a test or a command, quote a file with `Contains:`, or waive it.",
        before: "- [x] EC-A-1 — Retries. Proven by inspection.",
        after: "- [x] EC-A-1 — Retries. Proven by `pytest -k retry`.",
    }
    OpenStep {
        name: "open-step",
        default: Warning,
        fires_when: "A ticked criterion has an unticked box beneath it.",
        reason: "Part of the work is not done, so the criterion is not met.",
        remedy: "Finish the step and tick it, strike it through, or untick the criterion.",
        before: "- [x] EC-A-1 — Retries. Proven by `pytest -k retry`.\n  - [ ] After a timeout too.",
        after: "- [x] EC-A-1 — Retries. Proven by `pytest -k retry`.\n  - [x] After a timeout too.",
    }
    StatusConflict {
        name: "status-conflict",
        default: Warning,
        fires_when: "Two places give one criterion, story or task different states.",
        reason: "One of them is out of date, and a criterion is not met until they agree.",
        remedy: "Correct the one that is out of date.",
        before: "Status: review",
        after: "Status: done",
    }
    UnknownStatus {
        name: "unknown-status",
        default: Warning,
        fires_when: "A criterion, story or phase has a status that cannot be read.",
        reason: "Nobody can tell whether the work is done, so its claim is `unknown` and it is not met.",
        remedy: "Begin the status with a word such as Done, In progress, Open or Dropped.",
        before: "| EC-A-1 | Retries | Ask Legal |",
        after: "| EC-A-1 | Retries | Blocked: ask Legal |",
    }
    EmptySelection {
        name: "empty-selection",
        default: Error,
        fires_when: "A done criterion's command selects no test, or names a missing file or test.",
        reason: "Several runners exit 0 when they run nothing.",
        remedy: "Correct the path or the filter.",
        before: "`pytest -k retyr`",
        after: "`pytest -k retry`",
    }
    PartialSelection {
        name: "partial-selection",
        default: Warning,
        fires_when: "A done criterion's command selects some tests, but one of its files or `or` \
            terms selects none.",
        reason: "The command proves less than it appears to.",
        remedy: "Remove the idle part, or give it a command of its own.",
        before: "`pytest test_up.py -k retry test_gate.py`",
        after: "`pytest test_up.py -k retry && pytest test_gate.py`",
    }
    MissingSymbol {
        name: "missing-symbol",
        default: Error,
        fires_when: "A done criterion names a `path::symbol` that is not there.",
        reason: "The name was a promise to its callers.",
        remedy: "Restore the name, or amend the criterion.",
        before: "- [x] EC-A-1 — Callers use `api.py::Client.load`.",
        after: "- [x] EC-A-1 — Callers use `api.py::Client.fetch`.",
    }
    ForbiddenSymbol {
        name: "forbidden-symbol",
        default: Error,
        fires_when: "A symbol that a done criterion declares `Absent:` exists.",
        reason: "What was removed on purpose has come back.",
        remedy: "Remove the symbol, or amend the criterion.",
        before: "def is_newer(a, b):  # a criterion says Absent: `version.py::is_newer`",
        after: "def compare(a, b):",
    }
    MissingText {
        name: "missing-text",
        default: Error,
        fires_when: "A file lacks the text that a done criterion quotes after `Contains:`.",
        reason: "What the criterion says is written down is no longer there.",
        remedy: "Restore the text, or quote the file as it now reads.",
        before: "- [x] EC-A-1 — The limit is documented. Contains: `README.md` \"five tries\"",
        after: "- [x] EC-A-1 — The limit is documented. Contains: `README.md` \"three tries\"",
    }
    SkippedProof {
        name: "skipped-proof",
        default: Warning,
        fires_when: "A linked test is always skipped or expected to fail.",
        reason: "A test that never passes proves nothing.",
        remedy: "Make the test run, or link another.",
        before: "@pytest.mark.skip",
        after: "@pytest.mark.skipif(WINDOWS, reason=\"needs fork\")",
    }
    VacuousTest {
        name: "vacuous-test",
        default: Warning,
        fires_when: "A linked test has no assertion that could notice a fault in the project.",
        reason: "It stays green whatever the code returns.",
        remedy: "Assert the behaviour that the criterion describes.",
        before: "assert True",
        after: "assert upload() == 2",
    }
    UntrackedSkip {
        name: "untracked-skip",
        default: Warning,
        fires_when: "A linked test is always skipped or expected to fail, and names no issue.",
        reason: "Nothing will bring it back.",
        remedy: "Name the issue in the reason.",
        before: "@pytest.mark.xfail(reason=\"not wired\")",
        after: "@pytest.mark.xfail(reason=\"not wired, #385\")",
    }
    StubSource {
        name: "stub-source",
        default: Warning,
        fires_when: "A done criterion's linked function only raises \"not implemented\".",
        reason: "The tick is ahead of the code.",
        remedy: "Write the function, or untick the criterion.",
        before: "raise NotImplementedError",
        after: "return load_plugins()",
    }
    DeclaredGap {
        name: "declared-gap",
        default: Warning,
        fires_when: "An evidence table marks a cell as missing.",
        reason: "The document itself says that part of the criterion is unproven.",
        remedy: "Close the gap, or mark the cell as out of scope.",
        before: "| Skills | `test_a.py:2` | ✗ MISSING |",
        after: "| Skills | `test_a.py:2` | ✓ |",
    }
    FailingProof {
        name: "failing-proof",
        default: Error,
        fires_when: "The results show that a done criterion's test or command failed.",
        reason: "What was done is no longer true.",
        remedy: "Mend the code or the test, or untick the criterion.",
        before: "<testcase classname=\"test_up\" name=\"test_retry\"><failure/></testcase>",
        after: "<testcase classname=\"test_up\" name=\"test_retry\"/>",
    }
    StaleResults {
        name: "stale-results",
        default: Error,
        fires_when: "Results from `run` or `bite` were made from other source or tests than those \
            that are checked.",
        reason: "They say nothing about this code, so none of them is used.",
        remedy: "Make the results again, after the last change to the code.",
        before: "pub const RETRIES: u32 = 0;",
        after: "pub const RETRIES: u32 = 3;",
    }
    UnrunProof {
        name: "unrun-proof",
        default: Warning,
        fires_when: "Results are given, and a sound test of a done criterion is missing from them \
            or was skipped.",
        reason: "A test that did not run proves nothing.",
        remedy: "Run it, as `roadmap run --out FILE` does, and pass those results too.",
        before: "<testcase classname=\"test_up\" name=\"test_other\"/>",
        after: "<testcase classname=\"test_up\" name=\"test_retry\"/>",
    }
    SurvivingMutation {
        name: "surviving-mutation",
        default: Error,
        fires_when: "The results show that a done criterion's tests passed with its declared \
            mutation applied.",
        reason: "The tests cannot tell working code from broken code.",
        remedy: "Strengthen the test until `roadmap bite` reports the mutation as caught.",
        before: "assert!(save(Fresh).is_ok());",
        after: "assert!(save(Fresh).is_ok());\n\
            assert!(save(Stale).is_err());",
    }
    HollowProof {
        name: "hollow-proof",
        default: Error,
        fires_when: "Results from `bite` show that a done criterion's tests never reach the \
            definition that it names, or any code or file of the project.",
        reason: "They would pass whatever that code did.",
        remedy: "Make the test call the code that the criterion is about, or link one that does.",
        before: "assert_eq!(total(1, 2), 3);",
        after: "assert_eq!(fine_for(3), 60);",
    }
    UnguardedProof {
        name: "unguarded-proof",
        default: Warning,
        fires_when: "Results from `bite` show that a done criterion's tests caught none of the \
            mutations that were generated for it.",
        reason: "They may pass on wrong answers too. A sound test that nothing happens can also \
            look like this.",
        remedy: "Make the test assert the outcome, or declare a mutation that it catches.",
        before: "assert!(fine_for(3) < u32::MAX);",
        after: "assert_eq!(fine_for(3), 60);",
    }
    RewordedCriterion {
        name: "reworded-criterion",
        default: Warning,
        fires_when: "A done criterion's words changed after its tick, and none of its evidence has \
            since.",
        reason: "The tests were written for the old words.",
        remedy: "Update the test, or untick the criterion and tick it again in a later commit.",
        before: "- [x] EC-A-1 — Retries five times. <!-- ticked as \"Retries twice\" -->",
        after: "- [ ] EC-A-1 — Retries five times.",
    }
    LostProof {
        name: "lost-proof",
        default: Error,
        fires_when: "With `--since`: a criterion was met, and is now done and not met; or it was \
            newly ticked by its ID, and all its tests are weak. In a closed document this is a \
            warning.",
        reason: "The branch leaves a claim standing with nothing to bear it out.",
        remedy: "Give it a test that runs and can fail; or untick it, or waive it.",
        before: "@pytest.mark.skip(reason=\"flaky, #12\")",
        after: "@pytest.mark.slow",
    }
    ChangedProof {
        name: "changed-proof",
        default: Warning,
        fires_when: "With `--since`: an assertion in a test of a met criterion was removed or \
            changed. Moving, renaming, formatting and adding do not count.",
        reason: "A test that was loosened until it passes still looks like proof.",
        remedy: "Check that the test still proves the criterion, or restore the assertion.",
        before: "assert upload() >= 0",
        after: "assert upload() == 2",
    }
    StaleWaiver {
        name: "stale-waiver",
        default: Warning,
        fires_when: "A waiver has expired or matches no criterion, or a `phases:` entry matches no \
            phase.",
        reason: "An exception that outlives its reason hides real gaps.",
        remedy: "Remove it, correct it, or set a new date.",
        before: "waivers: [{criterion: EC-A-1, reason: No hardware, issue: '#7', until: \
            2020-01-01}]",
        after: "waivers: [{criterion: EC-A-1, reason: No hardware, issue: '#7', until: \
            2099-01-01}]",
    }
    MovedSymbol {
        name: "moved-symbol",
        default: Warning,
        fires_when: "A definition cited as `path::Symbol` has moved or has been renamed.",
        reason: "A reader will not find it where the document says.",
        remedy: "Run `roadmap fix`.",
        before: "Uploads are retried (`sync.py::upload`).",
        after: "Uploads are retried (`transfer.py::upload`).",
    }
    GoneSymbol {
        name: "gone-symbol",
        default: Warning,
        fires_when: "A definition cited as `path::Symbol` is gone, with no single successor.",
        reason: "The document describes code that is no longer there.",
        remedy: "Cite what took its place, or rewrite the sentence.",
        before: "Uploads are retried (`sync.py::upload`).",
        after: "Uploads are retried (`sync.py::send`).",
    }
}
