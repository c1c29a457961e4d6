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
    pub before: &'static str,
    pub after: &'static str,
}

macro_rules! rules {
    ($($rule:ident $name:literal $default:ident $when:literal $reason:literal $remedy:literal $before:literal => $after:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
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
    DuplicateId "duplicate-id" Error
        "One document declares an ID or a phase alias twice."
        "Evidence for one of the two would be credited to the other."
        "Give one of them a new ID or alias."
        "- [ ] EC-A-1 — Retries.\n- [ ] EC-A-1 — Resumes." => "- [ ] EC-A-1 — Retries.\n- [ ] EC-A-2 — Resumes.";
    IdPhaseMismatch "id-phase-mismatch" Error
        "A criterion's ID names a phase other than the one it stands in."
        "Readers and plans look for it in the wrong phase."
        "Move the criterion, or rename it after its phase."
        "### Phase 2 — Sync (B)\n- [ ] EC-A-1 — Retries." => "### Phase 2 — Sync (B)\n- [ ] EC-B-1 — Retries.";
    MissingId "missing-id" Warning
        "A phase mixes criteria with and without IDs."
        "No test or plan can name a criterion that has no ID."
        "Run `roadmap ids`, or write an ID in front of it."
        "- [ ] EC-A-1 — Retries.\n- [ ] Resumes." => "- [ ] EC-A-1 — Retries.\n- [ ] EC-A-2 — Resumes.";
    UnknownId "unknown-id" Error
        "A plan offers proof for an ID that its roadmap lacks."
        "The proof is credited to nothing."
        "Correct the ID, or declare the criterion in the roadmap."
        "- [ ] EC-A-12 — proven by `pytest -k retry`" => "- [ ] EC-A-2 — proven by `pytest -k retry`";
    UnplannedCriterion "unplanned-criterion" Warning
        "A phase's plan answers some of its IDs and omits this one."
        "Work that the plan omits is easily never done."
        "Add an item for it to the plan."
        "- [ ] EC-A-1 — proven by `pytest -k retry`" => "- [ ] EC-A-1, EC-A-2 — proven by `pytest -k retry`";
    OrphanMention "orphan-mention" Warning
        "Code mentions an ID that no document declares."
        "The criterion was renamed or removed, or the ID is mistyped, so the link is lost."
        "Correct the ID, or remove the mention."
        "# EC-SYNK-1" => "# EC-SYNC-1";
    AmbiguousMention "ambiguous-mention" Warning
        "Code mentions an ID that several documents declare, and does not say which it means."
        "A guess could credit a test to the wrong criterion, so the mention links nothing."
        "Name the document beside the mention, or once in the comment that opens the file."
        "// FR-014" => "// spec 085 FR-014";
    UnknownDependency "unknown-dependency" Error
        "A phase depends on a phase or gate that does not exist."
        "The phase would look ready when it may not be."
        "Name a phase by its alias or number, or a gate that a phase produces."
        "**Depends on**: STOER" => "**Depends on**: STORE";
    DependencyCycle "dependency-cycle" Error
        "Phases depend on each other in a circle."
        "None of them can ever start."
        "Remove one dependency, or split out the part that the others need."
        "A depends on B, and B depends on A" => "A depends on nothing, and B depends on A";
    UnproducedGate "unproduced-gate" Warning
        "A gate is declared, and no phase produces it."
        "Whatever waits for the gate waits for nobody."
        "List it under `Produces` in the phase that settles it."
        "**Produces**: (none)" => "**Produces**: IF-0-STORE-1";
    DoneBeforeDependency "done-before-dependency" Warning
        "A done phase depends on one that is not done."
        "Either a tick or the dependency is wrong."
        "Finish or tick the earlier phase, or remove the dependency."
        "STORE is open, and SYNC, which needs it, is done" => "STORE is done, and SYNC is done";
    DiagramDrift "diagram-drift" Warning
        "An arrow in the dependency drawing has no path in `Depends on` behind it."
        "People plan from the drawing, and tools from the list."
        "Correct the drawing, or add the dependency."
        "P1 ──► P2 ──► P3, where P3 depends on nothing" => "P1 ──► P2";
    MalformedSpec "malformed-spec" Warning
        "Something meant as a phase or criterion was not read as one, a fence is never closed, or a merge conflict is unresolved."
        "What is not read is not checked."
        "Write it in the form that the finding shows."
        "-[x] EC-A-1 — Retries." => "- [x] EC-A-1 — Retries.";
    UnreadableFile "unreadable-file" Error
        "A document is past a limit or cannot be read. For a source file this is a warning."
        "Its criteria, citations or tests would be missed without a word."
        "Mend or split the file, or list it under `exclude:`."
        "specs/dump.md, of 120 MB" => "exclude: [\"specs/dump.md\"]";
    MovedRef "moved-ref" Error
        "The cited lines are now somewhere else."
        "The citation points at other code than its author meant."
        "Run `roadmap fix`."
        "`sync.py:80`" => "`sync.py:85`";
    GoneRef "gone-ref" Error
        "The cited lines or their file were deleted, or the number was never in the file."
        "The claim rests on code that is not there."
        "Cite what replaced it, remove the citation, or freeze a document that records the past."
        "`legacy.py:12`" => "`sync.py:40`";
    ChangedRef "changed-ref" Warning
        "The cited lines were edited after the citation was written."
        "What the document says of them may no longer be true."
        "Read both versions. If the claim holds, run `roadmap fix --unsafe` or `roadmap pin --accept DOC:LINE`."
        "`sync.py:80`, once `retries = 2` and now `retries = 5`" => "the sentence corrected, and the citation accepted";
    SuspectRef "suspect-ref" Warning
        "What a citation meant is in doubt, as after a rebase, or where the name beside it is not on its lines."
        "It may have been wrong from the commit that brought it."
        "Look at the candidate. Take it with `roadmap fix --unsafe`, or keep the number with `roadmap pin --accept DOC:LINE`."
        "`_upload` (`sync.py:12`)" => "`_upload` (`sync.py:80`)";
    AmbiguousRef "ambiguous-ref" Warning
        "Several files fit the citation's path."
        "It cannot be checked without guessing which file was meant."
        "Write more of the path."
        "`app.py:8`" => "`server/app.py:8`";
    UncheckedRef "unchecked-ref" Error
        "The history that citations need is missing, as in a shallow or partial clone."
        "Passing without having checked them would hide stale citations."
        "Fetch the whole history, or run `roadmap pin` in a full clone and commit `roadmap.lock`."
        "fetch-depth: 1" => "fetch-depth: 0";
    UnprovenDone "unproven-done" Error
        "A done criterion with an ID has no proof on offer."
        "A tick with nothing behind it tells a reader that the work is verified."
        "Mention the ID in a test, say what proves it, untick it, or waive it."
        "- [x] EC-A-1 — Retries." => "- [x] EC-A-1 — Retries. Proven by `pytest -k retry`.";
    EmptySelection "empty-selection" Error
        "A done criterion's command selects no test, or names a missing file or test."
        "Several runners exit 0 when they run nothing."
        "Correct the path or the filter."
        "`pytest -k retyr`" => "`pytest -k retry`";
    PartialSelection "partial-selection" Warning
        "A done criterion's command selects some tests, but one of its files or `or` terms selects none."
        "The command proves less than it appears to."
        "Remove the idle part, or give it a command of its own."
        "`pytest test_up.py -k retry test_gate.py`" => "`pytest test_up.py -k retry && pytest test_gate.py`";
    MissingSymbol "missing-symbol" Error
        "A done criterion pins a `path::symbol` that is not there."
        "The name was a promise to its callers."
        "Restore the name, or amend the criterion."
        "`api.py::Client.load`, since renamed" => "`api.py::Client.fetch`";
    ForbiddenSymbol "forbidden-symbol" Error
        "A symbol that a done criterion declares `Absent:` exists."
        "What was removed on purpose has come back."
        "Remove the symbol, or amend the criterion."
        "Absent: `version.py::is_newer`, and the function exists" => "the function removed";
    SkippedProof "skipped-proof" Warning
        "A linked test is always skipped or expected to fail."
        "A test that never passes proves nothing."
        "Make the test run, or link another."
        "@pytest.mark.skip" => "@pytest.mark.skipif(WINDOWS, reason=\"needs fork\")";
    VacuousTest "vacuous-test" Warning
        "A linked test has no assertion, or only ones that cannot fail."
        "It stays green whatever the code returns."
        "Assert the behaviour that the criterion describes."
        "assert True" => "assert upload() == 2";
    UntrackedSkip "untracked-skip" Warning
        "A linked test is always skipped or expected to fail, and names no issue."
        "Nothing will bring it back."
        "Name the issue in the reason."
        "@pytest.mark.xfail(reason=\"not wired\")" => "@pytest.mark.xfail(reason=\"not wired, #385\")";
    StubSource "stub-source" Warning
        "A done criterion's linked function only raises \"not implemented\"."
        "The tick is ahead of the code."
        "Write the function, or untick the criterion."
        "raise NotImplementedError" => "return load_plugins()";
    DeclaredGap "declared-gap" Warning
        "An evidence table marks a cell as missing."
        "The document itself says that part of the criterion is unproven."
        "Close the gap, or mark the cell as out of scope."
        "| Skills | `test_a.py:2` | ✗ MISSING |" => "| Skills | `test_a.py:2` | ✓ |";
    FailingProof "failing-proof" Error
        "The results show that a done criterion's test or command failed."
        "What was done is no longer true."
        "Mend the code or the test, or untick the criterion."
        "test_retry failed" => "test_retry passed";
    SurvivingMutation "surviving-mutation" Error
        "The results show that a done criterion's tests passed with its declared mutation applied."
        "The tests cannot tell working code from broken code."
        "Strengthen the test until `roadmap bite` reports the mutation as caught."
        "assert save(stale=True)" => "assert save(stale=True) == \"refused\"";
    RewordedCriterion "reworded-criterion" Warning
        "A done criterion's words changed after its tick, and none of its evidence has since."
        "The tests were written for the old words."
        "Update the test, or untick the criterion and tick it again in a later commit."
        "\"Retries twice\" became \"Retries five times\"" => "the test changed to expect five";
    StaleWaiver "stale-waiver" Warning
        "A waiver has expired or matches no criterion, or a `phases:` entry matches no phase."
        "An exception that outlives its reason hides real gaps."
        "Remove it, correct it, or set a new date."
        "until: 2020-01-01" => "the waiver removed";
}
