//! Whether a test can fail. When in doubt, it can.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::builder::{Builder, Next, walk};
use super::language::Reader;
use super::{Strength, Test};
use crate::text::pattern;

/// What one node of a test's body does towards failing it.
pub enum Step<'t> {
    Nothing,
    Asserts,
    Tautology,
    /// A loop that may run zero times.
    Loops,
    /// Uses a name, which counts if it is a helper in this file that asserts.
    Uses(&'t str),
    /// Calls what is probably a test helper, which counts unless this file shows that it asserts nothing.
    Delegates(&'t str),
}

/// Whether a name reads as a check: `assert_sent`, `verifyAll`, `mustParse`.
pub fn sounds_like_a_check(name: &str) -> bool {
    pattern!(r"(?-u)(?i:assert|expect|verif|ensure|snapshot)|(^|_)(?i:check|must|should|require|validate|fail|raises)(_|$|[A-Z])|[a-z](Check|Should|Must|Require)").is_match(name)
}

/// Whether two operands are the same value by their very spelling.
pub fn are_the_same(left: &str, right: &str) -> bool {
    left.trim() == right.trim() && !left.contains(['(', '+', '-']) && !left.trim().is_empty()
}

pub fn strength<'t>(
    builder: &Builder<'t>,
    reader: &Reader,
    body: Node<'t>,
    test: &Test,
) -> Strength {
    // Where the body comes with its signature, the test's own name is no call of a helper.
    let mut seen = builder
        .helpers
        .get_key_value(test.own_name())
        .map(|(name, _)| *name)
        .into_iter()
        .collect();
    let found = own_strength(builder, reader, body, &mut seen, 0);
    // A test that says its point is that nothing goes wrong does fail when something does.
    let tolerates = || {
        let says_so = pattern!(
            r"(?ix-u) (not|n'?t|never|no|without|non)[_\ -]*(an?\ |to\ |longer[_\ ])?(rais|throw|panic|crash|error|exception|fatal|fail|hang|block|deadlock|race|explode|blow|propagat)
            | swallow | suppress | tolerat | surviv | no[_\ -]?op | idempotent | nil[_\ ]?safe | (is|are)[_\ ]?safe | graceful | compil | smoke | -race | race\ detector
            | should\ (succeed|pass|work|complete|be\ (ok|fine|accepted)) | \braises\b | would\ (panic|hang|raise|fail|block|deadlock)
            | importable | accessible | terminates | acquires | coexist"
        );
        let above = &builder.source
            [builder.source[..test.span.start].rfind("\n\n").unwrap_or(0)..test.span.start];
        let whole = builder.source.get(test.span.clone()).unwrap_or_default();
        (says_so.is_match(whole) || says_so.is_match(above)) && does_something(builder, body)
    };
    if found == Strength::NoAssertion && tolerates() {
        Strength::Sound
    } else {
        found
    }
}

fn does_something(builder: &Builder, body: Node) -> bool {
    let mut found = false;
    walk(body, |node| {
        found = [
            "call",
            "invocation",
            "import",
            "declaration",
            "new_expression",
        ]
        .iter()
        .any(|kind| node.kind().contains(kind))
            && !pattern!(r"^(print|console\.log|t\.Log|fmt\.Print)").is_match(builder.text(node));
        if found { Next::Stop } else { Next::Inside }
    });
    found
}

fn own_strength<'t>(
    builder: &Builder<'t>,
    reader: &Reader,
    body: Node<'t>,
    seen: &mut FxHashSet<&'t str>,
    depth: usize,
) -> Strength {
    let (mut best, mut loop_end) = (Strength::NoAssertion, 0);
    walk(body, |node| {
        let through = |name: &'t str, seen: &mut FxHashSet<&'t str>| {
            let bodies = builder.helpers.get(name)?;
            let mut unseen = bodies.iter().filter({
                let is_new = seen.insert(name);
                move |_| is_new
            });
            Some(
                depth > 20
                    || bodies.is_empty()
                    || unseen.any(|helper| {
                        own_strength(builder, reader, *helper, seen, depth + 1)
                            >= Strength::OnlyInLoop
                    }),
            )
        };
        let asserts = match (reader.step)(builder, node) {
            Step::Nothing => false,
            Step::Asserts => true,
            Step::Uses(name) => through(name, seen).unwrap_or(false),
            Step::Delegates(name) => through(name, seen).unwrap_or(true),
            Step::Loops => {
                loop_end = loop_end.max(node.end_byte());
                false
            }
            Step::Tautology => {
                best = best.max(Strength::Tautology);
                return Next::Past;
            }
        };
        if asserts {
            best = if node.start_byte() < loop_end {
                Strength::OnlyInLoop
            } else {
                Strength::Sound
            };
        }
        if best == Strength::Sound {
            Next::Stop
        } else {
            Next::Inside
        }
    });
    best
}
