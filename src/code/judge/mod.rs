//! Whether a test can fail. When in doubt, it can.

mod flow;
mod hollow;
mod reach;
mod subject;

use std::cell::OnceCell;
use std::ops::Range;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use self::flow::{Control, Muted};
pub use self::flow::{Flow, constant};
pub use self::reach::Names;
use self::reach::Reach;
use super::language::Descriptor;
use super::parse::builder::{Builder, Next, children, walk};
use super::{Cases, Language, Strength, Test, contains_any, starts_with_any};
use crate::text::{line_start, pattern, words};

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

impl<'t> Effect<'t> {
    /// A call is of a likely test helper if its name says so, or if `may_check` for another reason.
    pub fn of_name(name: &'t str, may_check: bool) -> Self {
        if may_check || sounds_like_a_check(name) {
            return Self::Delegates(name);
        }
        Self::Uses(name)
    }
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

/// Whether `call` fits a pattern that captures two operands, and those [`are_the_same`].
pub fn compares_the_same(comparison: &Regex, call: &str) -> bool {
    let operands = comparison.captures(call).map(|found| found.extract().1);
    operands.is_some_and(|[left, right]| are_the_same(left, right))
}

/// A test that is judged once every helper of its file is known.
pub struct Unjudged<'t> {
    /// Its place in the outline.
    pub index: usize,
    pub body: Node<'t>,
    pub needs_no_assertion: bool,
}

/// The strength of each of a file's tests.
pub fn strengths<'t>(
    builder: &Builder<'t>,
    descriptor: &Descriptor,
    tests: &[Unjudged<'t>],
) -> Vec<Strength> {
    if tests.is_empty() {
        return Vec::new();
    }
    let mut judge = Judge {
        builder,
        descriptor,
        followed: FxHashMap::default(),
        settled: FxHashMap::default(),
        revisits: 0,
        reach: descriptor.names.map(|names| Reach::new(builder, names)),
        imported: OnceCell::new(),
        mocked: Vec::new(),
        hollow: Vec::new(),
    };
    if descriptor.family == Language::JavaScript.family() {
        judge.mocked = subject::names_of_mocked_modules(builder.source);
        judge.hollow = hollow::own_checks(builder);
    }
    tests.iter().map(|test| judge.test(test)).collect()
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

/// Whether a node runs code that could go wrong. Printing does not count.
fn is_active(builder: &Builder, node: Node) -> bool {
    let active = [
        "call",
        "invocation",
        "import",
        "declaration",
        "new_expression",
    ];
    let prints = ["print", "console.log", "t.Log", "fmt.Print"];
    contains_any(node.kind(), &active) && !starts_with_any(builder.text(node), &prints)
}

/// Whether a statement fails the test whenever it is reached.
fn always_fails(statement: &str) -> bool {
    let fails = pattern!(
        r"^(raise |throw |(\w+\.)?fail\(|t\.(Fatal|Error|Fail)|(panic|todo|unimplemented|unreachable)\b)"
    );
    let asserted = pattern!(r"^assert!?[ (]([^,;)]*)").captures(statement);
    fails.is_match(statement) || asserted.is_some_and(|found| constant(&found[1]) == Some(false))
}

/// Looks for an assertion that counts in each test of a file, and in the helpers that it uses.
struct Judge<'a, 't> {
    builder: &'a Builder<'t>,
    descriptor: &'a Descriptor,
    /// Each helper is followed once for a test, so that recursion ends.
    followed: FxHashMap<&'t str, Strength>,
    /// The helpers whose strength is the same for every test of the file.
    settled: FxHashMap<&'t str, Strength>,
    /// How often a helper that is not settled was met again, as in recursion.
    revisits: usize,
    reach: Option<Reach<'a, 't>>,
    imported: OnceCell<FxHashSet<&'t str>>,
    /// The names that stand for a mock in the whole file.
    mocked: Vec<&'t str>,
    /// The file's own checks that cannot fail, and where they are in scope.
    hollow: Vec<(&'t str, Range<usize>)>,
}

/// What a search of one function found.
struct Found {
    strength: Strength,
    /// Where the assertion that gave that strength begins.
    offset: usize,
    /// Whether the function runs any code whose failure would fail it.
    is_active: bool,
}

impl<'t> Judge<'_, 't> {
    fn test(&mut self, unjudged: &Unjudged<'t>) -> Strength {
        let builder = self.builder;
        let body = unjudged.body;
        let test = &builder.outline.tests[unjudged.index];
        let statements = self.statements(body);
        let mut muted = Vec::new();
        if let Some(reach) = &mut self.reach {
            for closed in reach.closed_statements(body, &statements) {
                muted.push((closed.byte_range(), Strength::OwnData));
            }
        }
        let is_closed = self.reach.is_some() && muted.len() == statements.len();
        self.followed.clear();
        // Where the body comes with its signature, the test's own name is no call of a helper.
        if let Some((own_name, _)) = builder.helpers.get_key_value(test.own_name()) {
            self.followed.insert(own_name, Strength::NoAssertion);
        }
        let found = self.search(body, muted, 0);
        if unjudged.needs_no_assertion {
            let mut labels = test.labels.iter();
            if labels.any(|label| subject::expects_stub(&builder.source[label.clone()])) {
                return Strength::ExpectsStub;
            }
            // The runner may check a value that an attribute gives.
            if is_closed && test.cases == Cases::One {
                return Strength::OwnData;
            }
            if found.strength == Strength::Unreachable && !found.is_active {
                return Strength::Unreachable;
            }
            return Strength::Sound;
        }
        let previous = builder.outline.tests[..unjudged.index].last();
        if found.strength == Strength::NoAssertion
            && found.is_active
            && is_smoke_test(builder.source, test, previous)
        {
            return Strength::Sound;
        }
        if found.strength >= Strength::OnlyInLoop
            && let Some(names) = self.descriptor.names
            && let Some(asserting) = statements.iter().find(|it| it.end_byte() > found.offset)
        {
            let end = asserting.end_byte();
            let mut patched = subject::patched_names(&builder.source[test.span.start..end]);
            patched.extend(&self.mocked);
            if !patched.is_empty()
                && subject::calls_only_patched(builder, names, self.block(body), &patched, end)
            {
                return Strength::PatchedSubject;
            }
        }
        found.strength
    }

    /// A function's outermost block. Some languages hand over a test with its signature.
    fn block(&self, body: Node<'t>) -> Node<'t> {
        let has_signature = body.child_by_field_name("parameters").is_some();
        let block = body
            .child_by_field_name("body")
            .filter(|_| has_signature)
            .unwrap_or(body);
        match children(block)[..] {
            [only] if self.descriptor.flow.is_block(only) => only,
            _ => block,
        }
    }

    fn statements(&self, body: Node<'t>) -> Vec<Node<'t>> {
        let block = self.block(body);
        if self.descriptor.flow.is_block(block) {
            children(block)
        } else {
            vec![block]
        }
    }

    fn search(&mut self, body: Node<'t>, own_data: Vec<Muted>, depth: usize) -> Found {
        let builder = self.builder;
        let flow = &self.descriptor.flow;
        let control = Control {
            builder,
            flow,
            body,
        };
        let mut found = Found {
            strength: Strength::NoAssertion,
            offset: 0,
            is_active: false,
        };
        let mut muted = Vec::new();
        let mut loop_end = 0;
        let block = self.block(body);
        // A fixture in the signature may assert, which counts for a test with no assertion of its own.
        let signature_end = if block == body { 0 } else { block.start_byte() };
        let mut of_fixtures = Strength::NoAssertion;
        walk(body, |node| {
            if !node.is_named() {
                return Next::Past;
            }
            let at = node.start_byte();
            if node.child_count() > 0 {
                muted.retain(|(span, _): &Muted| span.end > at);
                control.mute(node, &mut muted);
            }
            let why_muted = muted
                .iter()
                .find(|(span, _)| span.contains(&at))
                .map(|(_, why)| *why);
            let next_own = own_data.get(own_data.partition_point(|(span, _)| span.end <= at));
            let is_own = next_own.is_some_and(|(span, _)| span.contains(&at));
            if !found.is_active && why_muted.is_none() && !is_own && at >= signature_end {
                found.is_active = is_active(builder, node);
            }
            let mut strength = match (self.descriptor.effect)(builder, node) {
                Effect::Nothing => return Next::Inside,
                Effect::Asserts | Effect::Delegates(_) if self.is_hollow(node) => {
                    Strength::Tautology
                }
                Effect::Asserts => Strength::Sound,
                Effect::Uses(name) => self.helper(name, depth).unwrap_or(Strength::NoAssertion),
                Effect::Delegates(name) => self.helper(name, depth).unwrap_or(Strength::Sound),
                Effect::Loops => {
                    loop_end = loop_end.max(node.end_byte());
                    return Next::Inside;
                }
                Effect::Tautology => {
                    found.strength = found.strength.max(Strength::Tautology);
                    return Next::Past;
                }
            };
            if at < signature_end {
                of_fixtures = of_fixtures.max(strength);
                return Next::Inside;
            }
            if strength == Strength::Sound {
                let statement = self.statement_around(node, body);
                let code = builder.text(statement);
                // These two runners fail a test in ways that the usual handler does not catch.
                let escapes = code.starts_with("pytest.fail(")
                    || (code.starts_with("t.") && statement.parent() == Some(block));
                if let Some(why) = why_muted.filter(|why| !(escapes && *why == Strength::Swallowed))
                {
                    strength = why;
                } else if let Some(why) = self.fault_of(code, body) {
                    muted.push((statement.byte_range(), why));
                    strength = why;
                } else if is_own && !(statement.parent() == Some(block) && always_fails(code)) {
                    strength = Strength::OwnData;
                } else if at < loop_end {
                    strength = Strength::OnlyInLoop;
                }
            }
            if strength > found.strength {
                found.strength = strength;
                found.offset = at;
            }
            if strength == Strength::Sound {
                Next::Stop
            } else {
                Next::Inside
            }
        });
        if found.strength <= Strength::Tautology {
            found.strength = found.strength.max(of_fixtures);
        }
        found
    }

    fn is_hollow(&self, call: Node) -> bool {
        self.hollow.iter().any(|(name, scope)| {
            scope.contains(&call.start_byte())
                && words::split(self.builder.text(call)).next() == Some(name)
        })
    }

    fn statement_around(&self, node: Node<'t>, body: Node<'t>) -> Node<'t> {
        let mut statement = node;
        while statement != body
            && let Some(parent) = statement.parent()
            && !self.descriptor.flow.is_block(parent)
        {
            statement = parent;
        }
        statement
    }

    /// Why an assertion that is reached tells nothing of what the project does.
    fn fault_of(&self, statement: &'t str, function: Node) -> Option<Strength> {
        if subject::expects_stub(statement) {
            return Some(Strength::ExpectsStub);
        }
        let source = self.builder.source;
        let with_title = &source[line_start(source, function.start_byte())..function.end_byte()];
        if hollow::holds_for_any_value(statement, with_title) {
            return Some(Strength::Tautology);
        }
        if pattern!(r"^assertNotNull\([A-Za-z]+\.class\)").is_match(statement) {
            return Some(Strength::ExistenceOnly);
        }
        let names = subject::asked_to_exist(statement)?;
        let imported = self
            .imported
            .get_or_init(|| subject::imported_names(self.builder.source));
        names
            .iter()
            .all(|name| {
                imported.contains(name) && !subject::is_local(name, self.builder.text(function))
            })
            .then_some(Strength::ExistenceOnly)
    }

    /// Sound if the helper asserts. `None` if this file has no function of that name.
    fn helper(&mut self, name: &'t str, depth: usize) -> Option<Strength> {
        let bodies = self.builder.helpers.get(name)?;
        // A function with no body is abstract, and what implements it may assert.
        if depth > HELPER_DEPTH || bodies.is_empty() {
            return Some(Strength::Sound);
        }
        if let Some(&known) = self.followed.get(name) {
            self.revisits += 1;
            return Some(known);
        }
        if let Some(&known) = self.settled.get(name) {
            return Some(known);
        }
        let revisits = self.revisits;
        self.followed.insert(name, Strength::NoAssertion);
        let asserts = bodies
            .iter()
            .any(|body| self.search(*body, Vec::new(), depth + 1).strength >= Strength::OnlyInLoop);
        let strength = if asserts {
            Strength::Sound
        } else {
            Strength::NoAssertion
        };
        if asserts || self.revisits == revisits {
            self.followed.remove(name);
            self.settled.insert(name, strength);
        } else {
            self.followed.insert(name, strength);
        }
        Some(strength)
    }
}
