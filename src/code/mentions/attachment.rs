//! What a mention speaks of, from where it stands, and which words say whose ID it is.

use std::cell::OnceCell;
use std::ops::Range;

use super::Place;
use super::banner::{self, Banner};
use super::exceptions;
use super::intervals::Intervals;
use crate::code::language::FileLayout;
use crate::code::parse::ParsedFile;
use crate::code::parse::regions::{RegionKind, Regions, starts_its_line};
use crate::code::{Group, Language, Outline, Shape, Site, Test};
use crate::spec::qualifier::{self, Qualifier};
use crate::text::{Text, line_end, line_start, pattern, span_at};

/// How many bytes before a mention a qualifier on the line above may end.
const QUALIFIER_REACH: usize = 30;

pub struct SourceFile<'a> {
    pub text: &'a Text,
    pub regions: &'a Regions,
    /// Its comments and docstrings.
    pub blocks: Vec<Range<usize>>,
    pub path: &'a str,
    source: &'a str,
    outline: &'a Outline,
    /// The places of the tests in the outline, by their lines and by their labels.
    by_line: Intervals,
    by_label: Intervals,
    /// `None` for a language with no grammar here.
    layout: Option<FileLayout>,
    /// The comments that divide it into sections, each with where it begins.
    banners: OnceCell<Vec<(usize, Banner)>>,
    /// For each of `blocks`, the tests that are commented out around it.
    dead_tests: OnceCell<Vec<DeadTests>>,
    head_qualifiers: OnceCell<Vec<Qualifier>>,
}

/// Where tests are commented out, among comments that only blank lines set apart.
#[derive(Clone, Copy, Default)]
struct DeadTests {
    above: bool,
    /// Where the first one in the comment itself begins.
    within: Option<usize>,
    below: bool,
}

impl<'a> SourceFile<'a> {
    pub fn new(path: &'a str, text: &'a Text, parsed: &'a ParsedFile) -> Self {
        let mut lines = Vec::new();
        let mut labels = Vec::new();
        for (place, test) in parsed.outline.tests.iter().enumerate() {
            lines.push((test.lines.indices(), place));
            labels.extend(test.labels.iter().map(|label| (label.clone(), place)));
        }
        Self {
            text,
            regions: &parsed.regions,
            blocks: parsed.regions.blocks(text.as_str()),
            path,
            source: text.as_str(),
            outline: &parsed.outline,
            by_line: Intervals::new(lines),
            by_label: Intervals::new(labels),
            layout: Language::of(path).map(|language| language.descriptor().layout),
            banners: OnceCell::new(),
            dead_tests: OnceCell::new(),
            head_qualifiers: OnceCell::new(),
        }
    }

    /// There is no site for a string that is only data, or a name that is no test's.
    pub fn site(&self, mention: &Range<usize>) -> (Place, Option<Site>) {
        let at = mention.start;
        if let Some(block) = span_at(&self.blocks, at) {
            let (place, tests) = match self.tests_of_comment(block, at) {
                (_, Some(_)) if self.is_of_dead_test(block, at) => (Place::DeadTest, None),
                (_, Some(_)) if exceptions::is_noted_as_missing(self.source, block, mention) => {
                    (Place::NoteOfMissingTest, None)
                }
                found => found,
            };
            return (place, tests.or_else(|| Some(self.source_site(block, at))));
        }
        if self.regions.at(at).is_some() {
            return (Place::String, self.tests_labelled_at(at));
        }
        (Place::Name, self.tests_named_at(mention))
    }

    fn tests_on_line_of(&self, offset: usize) -> impl Iterator<Item = &Test> {
        let places = self.by_line.at(self.text.line_of(offset) as usize - 1);
        places.into_iter().map(|place| &self.outline.tests[place])
    }

    /// The tests of the innermost group that is wanted.
    fn tests_in_group(&self, is_wanted: impl Fn(&Group) -> bool) -> Option<Site> {
        let group = self.outline.groups.iter().rfind(|group| is_wanted(group))?;
        site_of(self.outline.tests.iter().filter(|test| {
            test.names.starts_with(&group.names)
                && (test.is_inherited || group.span.contains(&test.span.start))
        }))
    }

    fn tests_labelled_at(&self, at: usize) -> Option<Site> {
        let is_here = |labels: &[Range<usize>]| labels.iter().any(|label| label.contains(&at));
        let places = self.by_label.at(at).into_iter();
        site_of(places.map(|it| &self.outline.tests[it]))
            .or_else(|| self.tests_in_group(|group| is_here(&group.labels)))
    }

    fn tests_named_at(&self, name: &Range<usize>) -> Option<Site> {
        let written = &self.source[name.clone()];
        let is_here = |names: &[String], span: &Range<usize>| {
            span.contains(&name.start) && names.last().is_some_and(|own| own == written)
        };
        site_of(
            self.tests_on_line_of(name.start)
                .filter(|test| is_here(&test.names, &test.span)),
        )
        .or_else(|| self.tests_in_group(|group| is_here(&group.names, &group.span)))
    }

    fn tests_of_comment(&self, block: &Range<usize>, at: usize) -> (Place, Option<Site>) {
        let is_head = self.is_head(block);
        if let Some(place) = self.banner_at(block, at)
            && (!is_head || self.stands_right_above_tests(block))
        {
            return (Place::Banner, self.tests_of_section(block, place));
        }
        if is_head {
            if self.head_speaks_of_tests() && self.is_in_first_paragraph(block, at) {
                return (Place::Head, site_of(self.outline.tests.iter()));
            }
            return (Place::Head, None);
        }
        let line = self.text.line_of(at);
        let tests = site_of(self.tests_on_line_of(at))
            .or_else(|| self.tests_labelled_at(at))
            .or_else(|| self.tests_below(block))
            .or_else(|| self.tests_in_group(|group| self.text.line_of(group.span.start) == line));
        (Place::Comment, tests)
    }

    fn stands_right_above_tests(&self, block: &Range<usize>) -> bool {
        let next = self.source.len() - self.source[block.end..].trim_start().len();
        self.regions.at(next).is_none() && self.tests_below(block).is_some()
    }

    /// Whether a comment stands above code, with no blank line between them.
    fn touches_code(&self, block: &Range<usize>) -> bool {
        self.code_below(block).is_some_and(|start| {
            self.text.line_of(start) <= self.text.line_of(block.end.saturating_sub(1)) + 1
        })
    }

    fn banners(&self) -> &[(usize, Banner)] {
        self.banners.get_or_init(|| {
            let mut banners = Vec::new();
            for block in &self.blocks {
                // A rule in a test sets its steps apart.
                if let Some(banner) = banner::read(self.source, block)
                    && self.code_below(block).is_some()
                    && self.tests_on_line_of(block.start).next().is_none()
                {
                    banners.push((block.start, banner));
                }
            }
            banners
        })
    }

    /// The place among the banners of the one that holds `at`.
    fn banner_at(&self, block: &Range<usize>, at: usize) -> Option<usize> {
        let banners = self.banners();
        let place = banners.binary_search_by_key(&block.start, |it| it.0).ok()?;
        (at < banners[place].1.end || !self.touches_code(block)).then_some(place)
    }

    /// The tests from a banner down to the next one, or to the end of the group that it is in.
    fn tests_of_section(&self, block: &Range<usize>, place: usize) -> Option<Site> {
        let start = self.code_below(block)?;
        let groups = &self.outline.groups;
        let holders = self
            .groups_around(block.start)
            .filter(|it| it.span.contains(&start));
        let group_end = holders.map(|it| it.span.end).min();
        // Tests further down are not what a banner above the program or its helpers is about.
        let is_in_program = group_end.is_none() && !self.head_speaks_of_tests();
        let helpers = pattern!(r"(?i-u)(helper|fixture|mock|fake|stub|set-?up|constant)s?");
        if self.tests_below(block).is_none()
            && (is_in_program || helpers.is_match(&self.source[block.clone()]))
        {
            return None;
        }

        let own = &self.banners()[place].1;
        let later = &self.banners()[place + 1..];
        // Another kind of rule that follows at once divides this section further.
        let subsections = later
            .first()
            .filter(|(at, next)| *at < start && next.stroke != own.stroke)
            .map(|(_, next)| next.stroke);
        let next = later
            .iter()
            .find(|(_, next)| next.indent <= own.indent && Some(next.stroke) != subsections);
        let end = next.map_or(self.source.len(), |(at, _)| *at);
        let section = start..group_end.map_or(end, |group_end| group_end.min(end));
        site_of(self.outline.tests.iter().filter(|test| {
            let is_heir =
                |it: &Group| section.contains(&it.span.start) && it.names == test.group_names();
            section.contains(&test.span.start) || (test.is_inherited && groups.iter().any(is_heir))
        }))
    }

    /// Whether the mention at `at` belongs to a test that is commented out.
    fn is_of_dead_test(&self, block: &Range<usize>, at: usize) -> bool {
        let place = self.blocks.partition_point(|it| it.start < block.start);
        let dead = self.dead_tests.get_or_init(|| self.find_dead_tests())[place];
        let is_in_it = dead.within.is_some_and(|start| start <= at);
        if self.regions.kind_at(block.start) == Some(RegionKind::Docstring) {
            return is_in_it;
        }
        if exceptions::is_on_commented_out_code(self.source, block, at) {
            return true;
        }
        if is_in_it {
            // A last line that opens with the ID is on the test below.
            let before = self.source[line_start(self.source, at)..at].trim_start();
            let is_last_line = line_end(self.source, at) >= block.end;
            return !(matches!(before, "# " | "// ") && is_last_line && self.touches_code(block));
        }
        if self.banner_at(block, at).is_some() {
            return false;
        }
        dead.within.is_some() || dead.below || (dead.above && !self.touches_code(block))
    }

    /// An editor leaves the blank lines of a test as they are, so it may become several comments.
    fn find_dead_tests(&self) -> Vec<DeadTests> {
        let mut all = Vec::new();
        for block in &self.blocks {
            all.push(DeadTests {
                within: exceptions::commented_out_test(self.source, block),
                ..DeadTests::default()
            });
        }
        let margin = |at: usize| &self.source[line_start(self.source, at)..at];
        let follows_on = |place: usize| {
            let (earlier, later) = (&self.blocks[place - 1], &self.blocks[place]);
            self.source[earlier.end..later.start].trim().is_empty()
                && margin(earlier.start) == margin(later.start)
        };
        for place in 1..all.len() {
            let earlier = all[place - 1];
            all[place].above = (earlier.above || earlier.within.is_some()) && follows_on(place);
        }
        for place in (1..all.len()).rev() {
            let later = all[place];
            all[place - 1].below = (later.below || later.within.is_some()) && follows_on(place);
        }
        all
    }

    /// The comment on the test below, if the one that holds `at` is further up and no banner.
    pub fn nearer_comment(&self, at: usize) -> Option<&Range<usize>> {
        let block = span_at(&self.blocks, at)?;
        let start = self.code_below(block)?;
        let nearer = span_at(&self.blocks, self.start_with_comment(start))?;
        let is_left_behind = nearer.start > block.start
            && self.touches_code(nearer)
            && self.text.line_of(nearer.start) > self.text.line_of(block.end) + 1
            && self.tests_on_line_of(at).next().is_none()
            && self.banner_at(block, at).is_none()
            && !self.is_head(block);
        is_left_behind.then_some(nearer)
    }

    /// Where the code begins that a comment stands above. A comment after code on its line, a
    /// docstring and a `//!` comment stand above nothing: they speak of what is around them.
    fn code_below(&self, block: &Range<usize>) -> Option<usize> {
        if !starts_its_line(self.source, block.start)
            || self.regions.kind_at(block.start) == Some(RegionKind::Docstring)
            || self.source[block.start..].starts_with("//!")
        {
            return None;
        }
        Some(self.regions.next_code(self.source, block.end))
    }

    fn tests_below(&self, block: &Range<usize>) -> Option<Site> {
        let start = self.code_below(block)?;
        site_of(
            self.tests_on_line_of(start)
                .filter(|test| test.span.start == start),
        )
        .or_else(|| self.tests_in_group(|group| group.span.start == start))
    }

    /// Whether a comment speaks for the whole file.
    fn is_head(&self, block: &Range<usize>) -> bool {
        let touches_code = self.touches_code(block);
        if block.end <= self.regions.next_code(self.source, 0) {
            return !touches_code || self.tests_below(block).is_none();
        }
        self.layout == Some(FileLayout::HeadBelowImports)
            && self.code_below(block).is_some()
            && !touches_code
            && self.tests_below(block).is_none()
            && block.end <= self.first_declaration()
    }

    fn head_speaks_of_tests(&self) -> bool {
        if self.layout != Some(FileLayout::TestsBelowCode) || self.path.contains("test") {
            return true;
        }
        // Such a file is a test file only if each of its top-level functions is a test.
        let is_test =
            |span: &Range<usize>| self.outline.tests.iter().any(|test| test.span == *span);
        let mut symbols = self.outline.symbols.iter();
        symbols.all(|it| it.names.len() > 1 || it.shape == Shape::Other || is_test(&it.span))
    }

    /// Whether `at` is in the first paragraph of the file's head, a licence or a `#!` line aside.
    fn is_in_first_paragraph(&self, block: &Range<usize>, at: usize) -> bool {
        let blank_line = pattern!(r"\n[ \t]*(#+|//[/!]?|\*)?[ \t]*\n");
        let mut earlier: Vec<&str> = blank_line.split(&self.source[block.start..at]).collect();
        // The last of them is the mention's own paragraph.
        earlier.pop();
        let above = self.blocks.iter().take_while(|it| it.start < block.start);
        earlier.extend(above.map(|it| &self.source[it.clone()]));
        earlier.into_iter().all(is_preamble)
    }

    /// The site of a comment that speaks of no test.
    fn source_site(&self, block: &Range<usize>, at: usize) -> Site {
        let function = self
            .outline
            .function_at(at)
            .or_else(|| self.outline.function_at(self.code_below(block)?));
        let stub = function.filter(|it| it.shape == Shape::Stub);
        Site::Source {
            stub: stub.map(|it| it.names.join(".")),
        }
    }

    /// Where the first line that declares anything begins, or else the first code.
    fn first_declaration(&self) -> usize {
        let declaration = pattern!(
            r"(?mx) ^( func|def|async|class|fn|pub|type|const|let|var|describe|it|test|export|public
            |struct|final|mod|impl|enum|protocol|extension|interface|private|object|trait|static
            |function|abstract|\#\[|@ )(?-u:\b)"
        );
        let mut starts = declaration.find_iter(self.source).map(|it| it.start());
        let first = starts.find(|&at| self.regions.at(at).is_none());
        first.unwrap_or_else(|| self.regions.next_code(self.source, 0))
    }

    /// The qualifiers that bear on a mention, in groups from the nearest to the farthest.
    pub fn qualifiers(&self, at: usize) -> Vec<Vec<Qualifier>> {
        let line = line_start(self.source, at)..line_end(self.source, at);
        let block = span_at(&self.blocks, at).unwrap_or(&line).clone();
        let mut groups = vec![
            self.qualifiers_just_before(at, block.start),
            self.qualifiers_in(line),
            self.qualifiers_in(block),
            self.qualifiers_of_test(at),
            self.qualifiers_of_groups(at),
            self.stories_above_groups(at),
            self.qualifiers_of_file(at),
        ];
        groups.retain(|group| !group.is_empty());
        groups
    }

    /// The last qualifier before `at` on its line, or at the end of the comment's line above.
    fn qualifiers_just_before(&self, at: usize, block_start: usize) -> Vec<Qualifier> {
        let own_line = line_start(self.source, at);
        let start = if block_start < own_line {
            line_start(self.source, own_line - 1).max(block_start)
        } else {
            own_line
        };
        let mut found = qualifier::find(&self.source[start..at]);
        let Some((last, _)) = found.last() else {
            return Vec::new();
        };
        let last = last.clone();
        let end = start + last.end;
        if end < own_line && at - end >= QUALIFIER_REACH {
            return Vec::new();
        }
        found.retain(|(span, _)| *span == last);
        found.into_iter().map(|(_, qualifier)| qualifier).collect()
    }

    fn qualifiers_in(&self, span: Range<usize>) -> Vec<Qualifier> {
        qualifier::meant_in(&self.source[span])
    }

    fn qualifiers_in_comments(&self, span: Range<usize>) -> Vec<Qualifier> {
        let first = self.blocks.partition_point(|it| it.start < span.start);
        self.blocks[first..]
            .iter()
            .take_while(|block| block.start < span.end)
            .flat_map(|block| self.qualifiers_in(block.clone()))
            .collect()
    }

    /// Those in the comment above the test that holds `at`, and in its comments up to `at`.
    fn qualifiers_of_test(&self, at: usize) -> Vec<Qualifier> {
        match self
            .tests_on_line_of(at)
            .find(|test| test.span.contains(&at))
        {
            Some(test) => self.qualifiers_in_comments(self.start_with_comment(test.span.start)..at),
            None => Vec::new(),
        }
    }

    fn groups_around(&self, at: usize) -> impl Iterator<Item = &Group> {
        let groups = self.outline.groups.iter();
        groups.filter(move |group| group.span.contains(&at))
    }

    fn qualifiers_of_groups(&self, at: usize) -> Vec<Qualifier> {
        self.groups_around(at)
            .flat_map(|group| &group.labels)
            .flat_map(|label| self.qualifiers_in(label.clone()))
            .collect()
    }

    /// The stories named by the comment just above the innermost group that has one.
    fn stories_above_groups(&self, at: usize) -> Vec<Qualifier> {
        let mut starts: Vec<usize> = self.groups_around(at).map(|it| it.span.start).collect();
        starts.sort_unstable();
        for &start in starts.iter().rev() {
            let mut stories = self.qualifiers_in(self.start_with_comment(start)..start);
            stories.retain(Qualifier::is_story);
            if !stories.is_empty() {
                return stories;
            }
        }
        Vec::new()
    }

    /// Later stories add their tests to a file under a banner, and leave its head as it was. So
    /// the last story that is named between tests stands beside those of the head.
    fn qualifiers_of_file(&self, at: usize) -> Vec<Qualifier> {
        let of_head = || self.qualifiers_of_head();
        let mut qualifiers = self.head_qualifiers.get_or_init(of_head).clone();
        if !qualifiers.iter().any(Qualifier::is_story) {
            return qualifiers;
        }
        let earlier = &self.blocks[..self.blocks.partition_point(|block| block.end <= at)];
        for block in earlier.iter().rev() {
            let mut stories = self.qualifiers_in(block.clone());
            stories.retain(Qualifier::is_story);
            let mut tests = self.tests_on_line_of(block.start);
            if !stories.is_empty() && !tests.any(|test| test.span.contains(&block.start)) {
                qualifiers.extend(stories);
                break;
            }
        }
        qualifiers
    }

    fn qualifiers_of_head(&self) -> Vec<Qualifier> {
        let mut end = self.first_declaration();
        // After imports, a comment that touches the first declaration belongs to it.
        let has_imports = self.regions.next_code(self.source, 0) < end;
        if has_imports && !self.source[..end].ends_with("\n\n") {
            end = self.start_with_comment(end);
        }
        self.qualifiers_in_comments(0..end)
    }

    /// Where the comment just above `start` begins, or `start` if there is none.
    fn start_with_comment(&self, start: usize) -> usize {
        let above = self.blocks.partition_point(|block| block.end <= start);
        match self.blocks[..above].last() {
            Some(block) if self.source[block.end..start].trim().is_empty() => block.start,
            _ => start,
        }
    }
}

/// `None` if there is no test.
fn site_of<'t>(tests: impl Iterator<Item = &'t Test>) -> Option<Site> {
    let tests: Vec<Test> = tests.cloned().collect();
    (!tests.is_empty()).then_some(Site::Tests(tests))
}

/// Whether a paragraph is a licence, a line for a tool, or a rule with no words.
fn is_preamble(paragraph: &str) -> bool {
    let boilerplate = pattern!(
        r"(?ix-u) copyright | licen[sc]e | ^\#! | coding[:=] | go:build | \+build
        | noqa | ruff: | mypy: | eslint | @ts- | @vitest | @jest"
    );
    boilerplate.is_match(paragraph) || !paragraph.contains(char::is_alphanumeric)
}
