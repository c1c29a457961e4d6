//! Which statements of a test may have to do with the project. A name that the test file does not
//! define may be the project's, and so may whatever shares a statement with such a name.

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use crate::code::parse::builder::{Builder, Next, children, walk};
use crate::text::pattern;
use crate::text::words::{self, has_word, is_one_of, offsets};

/// How a language's grammar shows what a test defines for itself.
pub struct Names {
    /// Each kind of node that gives names, with the field that holds them, or "" for its children.
    pub binders: &'static [(&'static str, &'static str)],
    /// Whether the code that starts here names a part of the language or of the test framework
    /// that can reach neither the project nor a file.
    pub is_inert: fn(&str) -> bool,
    /// Whether the project can add methods to values of any type.
    pub has_extension_methods: bool,
    /// Whether what the top level of a file at this path defines is test code.
    pub is_test_code: fn(&str) -> bool,
}

/// How many definitions deep names are followed. One that is deeper may be the project's.
const DEFINITION_DEPTH: usize = 20;

type Definitions<'t> = FxHashMap<&'t str, Vec<Node<'t>>>;

#[derive(Default)]
struct Used<'t> {
    names: Vec<&'t str>,
    bound: FxHashSet<&'t str>,
}

/// Follows names through one file.
pub struct Reach<'a, 't> {
    builder: &'a Builder<'t>,
    names: &'a Names,
    /// What each block around a test defines, by the block's ID.
    scopes: FxHashMap<usize, Definitions<'t>>,
    /// The blocks around a node, outermost first. They are found only by a search.
    scopes_around: FxHashMap<usize, Vec<usize>>,
    /// The declarations of the variables in those blocks.
    variables: FxHashMap<&'t str, Node<'t>>,
    /// Whether a definition uses nothing but test code, by its ID.
    is_closed: FxHashMap<usize, bool>,
    has_implicit_fixtures: bool,
}

impl<'a, 't> Reach<'a, 't> {
    pub fn new(builder: &'a Builder<'t>, names: &'a Names) -> Self {
        Self {
            builder,
            names,
            scopes: FxHashMap::default(),
            scopes_around: FxHashMap::default(),
            variables: FxHashMap::default(),
            is_closed: FxHashMap::default(),
            has_implicit_fixtures: builder.source.contains("autouse"),
        }
    }

    /// The statements of a test's `body` that use nothing but what the test file made.
    pub fn closed_statements(&mut self, body: Node<'t>, statements: &[Node<'t>]) -> Vec<Node<'t>> {
        let parameters = self.builder.field(body, "parameters");
        let mut users: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        let mut outer_names = Vec::new();
        let all: Vec<Used> = statements.iter().map(|it| self.used_in(*it)).collect();
        for (index, used) in all.iter().enumerate() {
            for &name in &used.names {
                let users = users.entry(name).or_default();
                if users.is_empty() && (!used.bound.contains(name) || has_word(parameters, name)) {
                    outer_names.push(name);
                }
                users.push(index);
            }
        }
        let mut open_names = Vec::new();
        let mut may_hold_state = Vec::new();
        for name in outer_names {
            let is_fixture = has_word(parameters, name);
            let is_shared = is_fixture && (self.has_implicit_fixtures || parameters.contains(','));
            if is_shared || !(self.is_test_code(name, body, 0) || self.is_own_variable(name, body))
            {
                open_names.push(name);
            } else if is_fixture || name.starts_with(char::is_uppercase) {
                may_hold_state.push(name);
            }
        }
        // Other code of the file may have handed a fixture or a class to the project.
        if !open_names.is_empty() {
            open_names.extend(may_hold_state);
        }
        let mut is_open = vec![false; statements.len()];
        while let Some(name) = open_names.pop() {
            for index in users.remove(name).unwrap_or_default() {
                if !std::mem::replace(&mut is_open[index], true) {
                    open_names.extend(&all[index].names);
                }
            }
        }
        let mut closed = Vec::new();
        for (statement, is_open) in statements.iter().zip(is_open) {
            // The project may decide whether the rest is reached.
            if is_open && has_word(self.builder.text(*statement), "return") {
                break;
            }
            if !is_open {
                closed.push(*statement);
            }
        }
        closed
    }

    /// Whether `name`, as seen from `place`, is defined in test code and uses nothing else.
    fn is_test_code(&mut self, name: &str, place: Node<'t>, depth: usize) -> bool {
        let definitions = self.definitions_of(name, place);
        !definitions.is_empty()
            && depth < DEFINITION_DEPTH
            && definitions.into_iter().all(|it| self.is_closed(it, depth))
    }

    /// Whether `name` is a variable of test code that nothing mentions but the test.
    fn is_own_variable(&mut self, name: &str, body: Node<'t>) -> bool {
        let Some(&declaration) = self.variables.get(name) else {
            return false;
        };
        let mentions = |code| offsets(code, name).count();
        mentions(self.builder.source) == mentions(self.builder.text(body)) + 1
            && self.is_closed(declaration, 0)
    }

    fn is_closed(&mut self, definition: Node<'t>, depth: usize) -> bool {
        if let Some(&known) = self.is_closed.get(&definition.id()) {
            return known;
        }
        // Definitions that use each other are in doubt.
        self.is_closed.insert(definition.id(), false);
        let code = self.builder.text(definition);
        let takes_fixtures = code.starts_with('@')
            && pattern!(r"(?s)^@[[:word:].]*fixture.*?def [[:word:][:^ascii:]]+\(\s*[^\s)]")
                .is_match(code);
        // A function that takes nothing and returns a number is a copy of no logic.
        if pattern!(r"^def [a-zA-Z0-9_]+\(\):\s*return [0-9]+$").is_match(code) {
            return false;
        }
        let used = self.used_in(definition);
        let mut outer = used.names.iter().filter(|name| !used.bound.contains(*name));
        let is_closed =
            !takes_fixtures && outer.all(|name| self.is_test_code(name, definition, depth + 1));
        self.is_closed.insert(definition.id(), is_closed);
        is_closed
    }

    fn definitions_of(&mut self, name: &str, place: Node<'t>) -> Vec<Node<'t>> {
        if !self.scopes_around.contains_key(&place.id()) {
            let mut around = Vec::new();
            for scope in self.builder.ancestors(place) {
                if !self.scopes.contains_key(&scope.id()) {
                    let definitions = self.definitions_in(scope);
                    self.scopes.insert(scope.id(), definitions);
                }
                around.push(scope.id());
            }
            self.scopes_around.insert(place.id(), around);
        }
        let mut around = self.scopes_around[&place.id()].iter().rev();
        let found = around.find_map(|scope| self.scopes[scope].get(name));
        found.cloned().unwrap_or_default()
    }

    /// The functions, types and constants of a block. Its variables, which any code may set, are kept apart.
    fn definitions_in(&mut self, scope: Node<'t>) -> Definitions<'t> {
        let definition = pattern!(
            r#"(?x-u) ^(?:@(?u:.)*\n\s*)* (?:(?:export|pub|async|private|public|static|final)\ )*
            (?: (?:def|function|fn|func|class|type|struct)\ (\w+)
              | const\ (\w+)\ =\ (?:async\ )?(?:function|\((?u:[^()])*\)(?u:[^=\n])*=>|\w+\ =>|[0-9"'])
              | (?:const\ |\w+\ )?([A-Z][A-Z0-9_]+)(?::(?u:[^=\n])+)?\ =\ (?:[0-9"']|[\[{(]\s*(?u:[^\s\]})]))
              | (?:int|long|double|boolean|String)\ (\w+)\((?u:[^()])*\)\ \{ )"#
        );
        let variable = pattern!(r"^(?:const |let )?([a-z][a-zA-Z0-9_]*) = ");
        let methods = pattern!(r"(?-u)^(?:func \((?:\w+ )?\*?|impl (?:(?u:.)* for )?)(\w+)");
        let mut definitions = Definitions::default();
        if scope == self.builder.root && !(self.names.is_test_code)(self.builder.path) {
            return definitions;
        }
        let statements = children(scope);
        for &statement in &statements {
            if let Some(found) = definition.captures(self.builder.text(statement)) {
                let (_, [name]) = found.extract();
                definitions.entry(name).or_default().push(statement);
            } else if let Some(found) = variable.captures(self.builder.text(statement)) {
                self.variables.insert(found.extract::<1>().1[0], statement);
            }
        }
        for &statement in &statements {
            if let Some(found) = methods.captures(self.builder.text(statement))
                && let Some(of_type) = definitions.get_mut(&found[1])
            {
                of_type.push(statement);
            }
        }
        definitions
    }

    fn used_in(&self, statement: Node<'t>) -> Used<'t> {
        let mut used = Used::default();
        // A mock of a type runs nothing of that type.
        let mocks_a_type = pattern!(
            r"(?x-u) ^(?:[\w<>]+\ )?(\w+)\ =\ (?:\w+\.)?
            (?: mock\(\w+\.class | (?:Magic|Async)?Mock\(spec=[\w.]+ | create_autospec\([\w.]+ ) \);?$"
        );
        let code = self.builder.text(statement);
        if mocks_a_type.is_match(code) {
            let declared = code.split(" =").next().unwrap_or(code);
            used.names.extend(words::split(declared).last());
            used.bound.extend(&used.names);
            return used;
        }
        let mut keyword = None;
        walk(statement, |node| {
            if !node.is_named() {
                return Next::Past;
            }
            let kind = node.kind();
            if kind == "keyword_argument" {
                keyword = node.child_by_field_name("name");
            }
            if node.child_count() > 0 && !matches!(kind, "import" | "meta_property") {
                self.bind(node, kind, &mut used.bound);
            } else if keyword != Some(node) && self.is_name(node, kind) {
                used.names.push(self.builder.text(node));
            }
            Next::Inside
        });
        used
    }

    fn is_name(&self, node: Node, kind: &str) -> bool {
        let is_name = (kind.ends_with("identifier") && kind != "property_identifier")
            || matches!(
                kind,
                "this" | "super" | "crate" | "import" | "meta_property"
            );
        if !is_name {
            return false;
        }
        let (before, from_here) = self.builder.source.split_at(node.start_byte());
        let is_member =
            kind == "field_identifier" || (before.ends_with('.') && !before.ends_with(".."));
        (!is_member || self.names.has_extension_methods) && !(self.names.is_inert)(from_here)
    }

    fn bind(&self, node: Node<'t>, kind: &str, bound: &mut FxHashSet<&'t str>) {
        let binders = self.names.binders.iter();
        for (_, field) in binders.filter(|(binder, _)| *binder == kind) {
            let mut targets = match *field {
                "" => children(node),
                field => node
                    .children_by_field_name(field, &mut node.walk())
                    .collect(),
            };
            let values = ["right", "value"].map(|it| self.builder.field(node, it));
            while let Some(target) = targets.pop() {
                let name = self.builder.text(target);
                if target.kind().ends_with("identifier") {
                    // In `let config = config()`, the name also stands for something else.
                    if !values.iter().any(|value| has_word(value, name)) {
                        bound.insert(name);
                    }
                } else if is_one_of(
                    target.kind(),
                    "pattern_list tuple_pattern array_pattern expression_list",
                ) {
                    targets.extend(children(target));
                }
            }
        }
    }
}
