//! Gherkin. A scenario is a test, and its tags and title may name a criterion. So may those of
//! its feature, its rule and its examples.

use std::ops::Range;

use regex::Regex;

use super::{Descriptor, Grammar, trimmed_lines};
use crate::code::naming::{NameMatch, Naming, ReportedName, TestInProject};
use crate::code::parse::ParsedFile;
use crate::code::parse::regions::{Region, RegionKind};
use crate::code::title;
use crate::code::{Cases, Group, Skip, SkipKind, Strength, Test};
use crate::text::words::is_one_of;
use crate::text::{Text, line_end, line_start, pattern};

pub const GHERKIN: Descriptor = Descriptor {
    extensions: &["feature"],
    naming: Naming {
        title_pattern,
        ..Naming::fixed(compare)
    },
    family: "Gherkin",
    grammar: Grammar::Lines(read),
    ..Descriptor::BY_LINES
};

/// Runners add the rule before a scenario's title, and the row of its examples after it.
fn title_pattern(test: &Test) -> Option<Regex> {
    let placeholder = pattern!("<[^<>]+>");
    if title::is_blank(test.own_name(), placeholder) {
        return None;
    }
    let title = title::expression(test.own_name(), placeholder);
    let rule = match test.group_names() {
        [_, rule] => format!("({}(: | - ))?", regex::escape(rule)),
        _ => String::new(),
    };
    let row = match test.cases {
        Cases::One => "",
        _ => r"( \[\d+\]| #\d+| -- @\d.*| - .*#\d.*| \(outline example.*)?",
    };
    Regex::new(&format!("^{rule}{title}{row}$")).ok()
}

/// The `classname` is the feature's title, before which behave puts the file's path.
fn compare(found: &TestInProject, reported: &ReportedName) -> NameMatch {
    let test = found.test;
    let has_title = match found.title_pattern {
        Some(pattern) => pattern.is_match(reported.name.trim()),
        None => test.cases == Cases::One && reported.name.trim() == test.own_name(),
    };
    let feature = test.names[0].as_str();
    if !has_title {
        NameMatch::Different
    } else if reported.classname == feature {
        NameMatch::SameTitle
    } else {
        let stem = crate::repo::paths::stem(found.path);
        let classname = format!(".{}", reported.classname);
        NameMatch::same_if(classname.ends_with(&format!(".{stem}.{feature}")))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Feature,
    Rule,
    Background,
    Scenario,
    Examples,
}

/// In English, French, German, Spanish, Portuguese, Italian, Dutch, Russian, Japanese and Chinese.
const KEYWORDS: [(Keyword, &str); 5] = [
    (
        Keyword::Feature,
        "Feature|Ability|Business Need|Fonctionnalité|Funktionalität|Funktion|Característica|\
         Funcionalidade|Funzionalità|Functionaliteit|Функция|Функционал|機能|フィーチャ|功能",
    ),
    (
        Keyword::Rule,
        "Rule|Règle|Regel|Regla|Regra|Regola|Правило|ルール|规则",
    ),
    (
        Keyword::Background,
        "Background|Contexte|Grundlage|Hintergrund|Antecedentes|Contexto|Contesto|Achtergrond|\
         Предыстория|Контекст|背景",
    ),
    (
        Keyword::Scenario,
        "Scenario|Example|Scenario Outline|Scenario Template|Scénario|Exemple|Plan du scénario|\
         Plan du Scénario|Szenario|Beispiel|Szenariogrundriss|Escenario|Ejemplo|\
         Esquema del escenario|Cenário|Cenario|Exemplo|Esquema do Cenário|Esempio|\
         Schema dello scenario|Voorbeeld|Abstract Scenario|Сценарий|Пример|Структура сценария|\
         シナリオ|シナリオアウトライン|场景|场景大纲",
    ),
    (
        Keyword::Examples,
        "Examples|Scenarios|Exemples|Beispiele|Ejemplos|Exemplos|Esempi|Voorbeelden|Примеры|例|例子",
    ),
];

/// The keyword that opens a line, and the title after it.
fn heading(line: &str) -> Option<(Keyword, &str)> {
    let (written, title) = line.split_once(':')?;
    let is_written = |spellings: &str| spellings.split('|').any(|it| it == written.trim_end());
    let (keyword, _) = KEYWORDS.into_iter().find(|it| is_written(it.1))?;
    Some((keyword, title.trim_start()))
}

fn read(text: &Text) -> ParsedFile {
    let mut reader = Reader {
        text,
        file: ParsedFile::default(),
        tags: Vec::new(),
        section: None,
        open_groups: Vec::new(),
    };
    let mut open_quote = None;
    for (start, line) in trimmed_lines(text.as_str()) {
        let span = start..start + line.len();
        if let Some(quote) = open_quote {
            if line.starts_with(quote) {
                open_quote = None;
            }
        } else if line.starts_with("\"\"\"") || line.starts_with("```") {
            open_quote = Some(&line[..3]);
        } else if line.starts_with('#') {
            reader.region(span, RegionKind::Comment);
        } else if line.starts_with('@') {
            reader.tag_line(start, line);
        } else if let Some((keyword, title)) = heading(line) {
            reader.heading(keyword, span.end - title.len()..span.end, span);
        } else {
            reader.step(span);
        }
    }
    // With no feature, the keywords are of a language that is not listed.
    reader.file.outline.is_open_ended = reader.file.outline.groups.is_empty();
    reader.file
}

struct Reader<'a> {
    text: &'a Text,
    file: ParsedFile,
    /// The tags that wait for their heading, each with its `@`.
    tags: Vec<Range<usize>>,
    /// The keyword of the last heading.
    section: Option<Keyword>,
    /// The feature and the rule around the line: each one's index among the groups, and its tags.
    open_groups: Vec<(usize, Vec<Range<usize>>)>,
}

impl Reader<'_> {
    fn region(&mut self, span: Range<usize>, kind: RegionKind) {
        self.file.regions.0.push(Region { span, kind });
    }

    fn tag_line(&mut self, start: usize, line: &str) {
        for found in pattern!(r"@[^\s@]+|\s#.*").find_iter(line) {
            let span = start + found.start()..start + found.end();
            if found.as_str().starts_with('@') {
                self.region(span.start + 1..span.end, RegionKind::String);
                self.tags.push(span);
            } else {
                self.region(span, RegionKind::Comment);
            }
        }
    }

    fn heading(&mut self, keyword: Keyword, title: Range<usize>, line: Range<usize>) {
        let tags = std::mem::take(&mut self.tags);
        let span = tags.first().map_or(line.start, |tag| tag.start)..line.end;
        if !title.is_empty() {
            self.region(title.clone(), RegionKind::String);
        }
        match keyword {
            Keyword::Feature => self.group(0, title, span, tags),
            Keyword::Rule => self.group(1, title, span, tags),
            Keyword::Scenario => self.scenario(title, span, tags),
            Keyword::Examples => {
                let marks = self.marks(&tags);
                if let Some(test) = self.file.outline.tests.last_mut() {
                    test.cases = Cases::Unknown;
                    test.labels.extend(tags);
                    test.labels.push(title);
                    test.marks.extend(marks);
                }
            }
            Keyword::Background => {}
        }
        self.section = Some(keyword);
        self.extend_to(line.end);
    }

    /// The titles of the groups that are open, and then `title`.
    fn names(&self, title: Range<usize>) -> Vec<String> {
        let mut names = match self.open_groups.last() {
            Some((index, _)) => self.file.outline.groups[*index].names.clone(),
            None => Vec::new(),
        };
        names.push(self.text.as_str()[title].to_owned());
        names
    }

    fn marks(&self, tags: &[Range<usize>]) -> Vec<String> {
        let name = |tag: &Range<usize>| self.text.as_str()[tag.start + 1..tag.end].to_owned();
        tags.iter().map(name).collect()
    }

    fn group(
        &mut self,
        depth: usize,
        title: Range<usize>,
        span: Range<usize>,
        tags: Vec<Range<usize>>,
    ) {
        self.open_groups.truncate(depth);
        let names = self.names(title.clone());
        let mut labels = tags.clone();
        labels.push(title);
        let groups = &mut self.file.outline.groups;
        self.open_groups.push((groups.len(), tags));
        groups.push(Group {
            names,
            span,
            labels,
        });
    }

    fn scenario(&mut self, title: Range<usize>, span: Range<usize>, mut tags: Vec<Range<usize>>) {
        let mut test = Test::new(self.text, self.names(title.clone()), title.start, span);
        test.labels.push(title);
        test.labels.extend_from_slice(&tags);
        for (_, inherited) in &self.open_groups {
            tags.extend_from_slice(inherited);
        }
        test.marks = self.marks(&tags);
        let source = self.text.as_str();
        for tag in tags {
            let name = source[tag.clone()].to_lowercase();
            if is_one_of(&name, "@skip @skipped @ignore @ignored @disabled @pending") {
                let line = line_start(source, tag.start)..line_end(source, tag.start);
                test.skip = Some(Skip {
                    kind: SkipKind::Skipped,
                    note: source[line].trim().to_owned(),
                });
            }
        }
        self.file.outline.tests.push(test);
    }

    /// Any step can fail, since its code is elsewhere.
    fn step(&mut self, line: Range<usize>) {
        if self.section == Some(Keyword::Scenario)
            && let Some(test) = self.file.outline.tests.last_mut()
        {
            test.strength = Strength::Sound;
        }
        self.extend_to(line.end);
    }

    /// Adds a line to the scenario and the groups that it is in.
    fn extend_to(&mut self, end: usize) {
        for (index, _) in &self.open_groups {
            self.file.outline.groups[*index].span.end = end;
        }
        if matches!(self.section, Some(Keyword::Scenario | Keyword::Examples))
            && let Some(test) = self.file.outline.tests.last_mut()
        {
            test.span.end = end;
            test.lines.end = self.text.line_of(end - 1);
        }
    }
}
