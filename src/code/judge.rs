//! Whether a test can fail. When in doubt, it can.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::builder::{Builder, Next, walk};
use super::language::Descriptor;
use super::{Strength, Test};
use crate::text::pattern;

/// How many calls deep helpers are followed. One that is deeper is taken to assert.
const HELPER_DEPTH: usize = 20;

/// What one node of a test's body does towards failing it.
pub enum Effect<'t> {
    Nothing,
    Asserts,
    Tautology,
    /// A loop that may run zero times.
    Loops,
    /// Uses a name, which counts if it is a helper in this file that asserts.
    Uses(&'t str),
    /// Calls a likely test helper, which counts unless this file shows that it asserts nothing.
    Delegates(&'t str),
}

/// Whether a name reads as a check: `assert_sent`, `verifyAll`, `mustParse`.
pub fn sounds_like_a_check(name: &str) -> bool {
    pattern!(
        r"(?x-u) (?i:assert|expect|verif|ensure|snapshot)
        | (^|_) (?i:check|must|should|require|validate|fail|raises) (_|$|[A-Z])
        | [a-z] (Check|Should|Must|Require)"
    )
    .is_match(name)
}

/// Whether two operands are spelled alike, and hold no call or arithmetic that could differ.
pub fn are_the_same(left: &str, right: &str) -> bool {
    left.trim() == right.trim() && !left.contains(['(', '+', '-']) && !left.trim().is_empty()
}

/// `index` is the test's place in the outline.
pub fn strength<'t>(
    builder: &Builder<'t>,
    descriptor: &Descriptor,
    body: Node<'t>,
    index: usize,
) -> Strength {
    let earlier = &builder.outline.tests[..index];
    let test = &builder.outline.tests[index];
    let mut judge = Judge {
        builder,
        descriptor,
        followed: FxHashSet::default(),
    };
    // Where the body comes with its signature, the test's own name is no call of a helper.
    if let Some((own_name, _)) = builder.helpers.get_key_value(test.own_name()) {
        judge.followed.insert(own_name);
    }
    let strength = judge.strength_of(body, 0);
    if strength == Strength::NoAssertion
        && is_smoke_test(builder.source, test, earlier.last())
        && does_something(builder, body)
    {
        return Strength::Sound;
    }
    strength
}

/// Whether a test, or the paragraph above it, says that its point is that nothing goes wrong.
/// Such a test needs no assertion, since it fails when something does.
fn is_smoke_test(source: &str, test: &Test, previous: Option<&Test>) -> bool {
    let says_so = pattern!(
        r"(?ix-u) (not|n'?t|never|no|without|non) [_\ -]* (an?\ |to\ |longer[_\ ])?
          ( rais | throw | panic | crash | error | exception | fatal | fail | hang | block
          | deadlock | race | explode | blow | propagat )
        | swallow | suppress | tolerat | surviv | no[_\ -]?op | idempotent | nil[_\ ]?safe
        | (is|are)[_\ ]?safe | graceful | compil | smoke | -race | race\ detector
        | should\ (succeed|pass|work|complete|be\ (ok|fine|accepted)) | \braises\b
        | would\ (panic|hang|raise|fail|block|deadlock)
        | importable | accessible | terminates | acquires | coexist"
    );
    let previous_end = previous.map_or(0, |previous| previous.span.end);
    let before = source
        .get(previous_end..test.span.start)
        .unwrap_or_default();
    let paragraph_above = &before[before.rfind("\n\n").unwrap_or(0)..];
    says_so.is_match(source.get(test.span.clone()).unwrap_or_default())
        || says_so.is_match(paragraph_above)
}

/// Whether a body runs any code that could go wrong. Printing does not count.
fn does_something(builder: &Builder, body: Node) -> bool {
    const ACTIVE_KINDS: [&str; 5] = [
        "call",
        "invocation",
        "import",
        "declaration",
        "new_expression",
    ];
    let prints = pattern!(r"^(print|console\.log|t\.Log|fmt\.Print)");
    let mut found = false;
    walk(body, |node| {
        found = ACTIVE_KINDS.iter().any(|kind| node.kind().contains(kind))
            && !prints.is_match(builder.text(node));
        if found { Next::Stop } else { Next::Inside }
    });
    found
}

/// Looks for an assertion in one test, and in the helpers that it uses.
struct Judge<'a, 't> {
    builder: &'a Builder<'t>,
    descriptor: &'a Descriptor,
    /// Each helper is followed once, so that recursion ends.
    followed: FxHashSet<&'t str>,
}

impl<'t> Judge<'_, 't> {
    fn strength_of(&mut self, body: Node<'t>, depth: usize) -> Strength {
        let mut best = Strength::NoAssertion;
        let mut loop_end = 0;
        walk(body, |node| {
            let asserts = match (self.descriptor.effect)(self.builder, node) {
                Effect::Nothing => false,
                Effect::Asserts => true,
                Effect::Uses(name) => self.helper_asserts(name, depth).unwrap_or(false),
                Effect::Delegates(name) => self.helper_asserts(name, depth).unwrap_or(true),
                Effect::Loops => {
                    loop_end = loop_end.max(node.end_byte());
                    false
                }
                Effect::Tautology => {
                    best = best.max(Strength::Tautology);
                    return Next::Past;
                }
            };
            if !asserts {
                return Next::Inside;
            }
            if node.start_byte() < loop_end {
                best = Strength::OnlyInLoop;
                return Next::Inside;
            }
            best = Strength::Sound;
            Next::Stop
        });
        best
    }

    /// `None` if this file has no function of that name.
    fn helper_asserts(&mut self, name: &'t str, depth: usize) -> Option<bool> {
        let bodies = self.builder.helpers.get(name)?;
        let is_new = self.followed.insert(name);
        // A function with no body is abstract, and what implements it may assert.
        if depth > HELPER_DEPTH || bodies.is_empty() {
            return Some(true);
        }
        Some(
            is_new
                && bodies
                    .iter()
                    .any(|body| self.strength_of(*body, depth + 1) >= Strength::OnlyInLoop),
        )
    }
}
