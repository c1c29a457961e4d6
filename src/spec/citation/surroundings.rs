//! What the text around a citation says of it: a name, quoted code, plain words and a fence below.
//! Each search has a bound, so that a long paragraph costs no more.

use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::Citation;
use super::path::has_known_extension;
use crate::text::pattern;
use crate::text::words::{self, is_one_of, is_word_char};

/// How many words on each side identify a citation.
const CONTEXT_WORDS: usize = 10;
/// How far from a citation, in bytes, quoted code still speaks of it.
const HINT_REACH: usize = 140;
/// How far after a citation, in bytes, a fence is read.
const FENCE_REACH: usize = 1500;
const MOST_HINTS: usize = 5;
/// In bytes. Shorter code is found all over a file.
const SHORTEST_HINT: usize = 4;
/// In bytes.
const SENTENCE_REACH: usize = 160;
/// How far before a citation, in bytes, its paragraph or item is read.
const CLAIM_REACH: usize = 800;
const MOST_TERMS: usize = 8;
const MOST_FENCE_LINES: usize = 12;
/// In bytes. Anything shorter is found in any code by chance.
const SHORTEST_WORD: usize = 4;
const SHORTEST_FENCE_LINE: usize = 8;
/// These are in so many sentences about code that they say nothing of any lines.
const COMMON_WORDS: &str = "this that with from when then into self line lines source file also \
    only does have here there where which while each before after current currently existing code \
    should must will were been they their them than what same already";

/// Fills in the name, hints and context of the citations of one run of prose.
pub fn describe(source: &str, run: &Range<usize>, citations: &mut [Citation]) {
    if citations.is_empty() {
        return;
    }
    let gaps = gaps_around(source, run, citations);
    // The words of the whole run, with `§` for each citation, and the index of each `§`.
    let mut run_words = Vec::new();
    let mut places = Vec::new();
    for (index, gap) in gaps.iter().enumerate() {
        if index > 0 {
            places.push(run_words.len());
            run_words.push("§");
        }
        run_words.extend(words::split(without_tick(gap)));
    }
    let same_file: Vec<bool> = citations
        .windows(2)
        .map(|two| two[0].file.path == two[1].file.path)
        .collect();
    for (index, citation) in citations.iter_mut().enumerate() {
        let before = tail(gaps[index], HINT_REACH);
        let after = gaps[index + 1];
        let after = &after[..after.floor_char_boundary(HINT_REACH)];
        citation.context = context(&run_words, places[index]);
        citation.name = attached_name(before)
            .map(|(_, name)| name)
            .or_else(|| name_after(after))
            .or_else(|| name_in_link(&source[citation.span.clone()]));
        // A name that is attached to the next citation of the file says nothing of this one.
        let mut after = after;
        if same_file.get(index) == Some(&true)
            && let Some((start, _)) = attached_name(tail(gaps[index + 1], HINT_REACH))
        {
            let skipped = gaps[index + 1].len() - tail(gaps[index + 1], HINT_REACH).len();
            after = &after[..after.len().min(skipped + start)];
        }
        let [before, after] = same_sentence(before, after);
        citation.hints = hints(before, after);
        let below = &source[citation.span.end..];
        let below = &below[..below.floor_char_boundary(FENCE_REACH)];
        citation.surroundings = Surroundings {
            sentence: [before, after].map(str::to_owned),
            fence: fence_lines(below),
            clues: OnceLock::new(),
        };
    }
}

/// The text before each citation, and the text after the last.
fn gaps_around<'a>(source: &'a str, run: &Range<usize>, citations: &[Citation]) -> Vec<&'a str> {
    let mut gaps = Vec::new();
    let mut from = run.start;
    for citation in citations {
        // A link's citation overlaps those in its label, and then the gap is empty.
        gaps.push(&source[from..citation.span.start.max(from)]);
        from = citation.span.end.max(from);
    }
    gaps.push(&source[from..run.end.max(from)]);
    gaps
}

/// Ticking a box must not change the context of the citations in its item.
fn without_tick(text: &str) -> &str {
    text.strip_prefix("[x]")
        .or_else(|| text.strip_prefix("[X]"))
        .unwrap_or(text)
}

fn context(run_words: &[&str], place: usize) -> String {
    let before = &run_words[place.saturating_sub(CONTEXT_WORDS)..place];
    let after = &run_words[place + 1..];
    let after = &after[..after.len().min(CONTEXT_WORDS)];
    [before, &["@"], after].concat().join(" ").to_lowercase()
}

/// The `send` of `Client.send`. A file's name gives nothing.
fn last_name(written: &str) -> Option<String> {
    let name = written.rsplit(['.', ':', '#']).next()?;
    if name.len() <= 1 || has_known_extension(written) {
        return None;
    }
    Some(name.to_owned())
}

/// `` `_send` (`a.py:12`) ``, `` `_send` at `a.py:12` `` and ``(`_send`, currently `a.py:12`)``
/// give the name, and where it begins in the text before the citation.
fn attached_name(before: &str) -> Option<(usize, String)> {
    let found = pattern!(concat!(
        r"(?<bracket>\()?`+(?<name>[A-Za-z_][A-Za-z0-9_.:]*)(?:\([^`]*\))?`+\**",
        r"(?:\s+(?:method|function|class|helper|hook|component|constant|field))?",
        r"(?:\s*\((?:at\s+)?|\s+(?:at|in|@)\s+|(?<comma>,\s*))",
        r"(?:(?:currently|now|around|near)\s+(?:at\s+)?)?[`\[]*$",
    ))
    .captures(before)?;
    // After "`a` and `b`" the citation may be of either.
    let earlier = &before[..found.get_match().start()];
    let ends_a_list = pattern!(r"`\**(,? and|,? or| ?[,/+→])\s*\**$").is_match(earlier);
    // A comma ties the name to the citation only if brackets hold them both.
    let is_only_a_neighbour = found.name("comma").is_some() && found.name("bracket").is_none();
    if ends_a_list || is_only_a_neighbour {
        return None;
    }
    Some((found.get_match().start(), last_name(&found["name"])?))
}

/// `a.py:224 (TestSave.test_conflict)`, `` `a.py:12` (`_send`) `` and `` `a.py:12` `send_all` ``
fn name_after(after: &str) -> Option<String> {
    if let Some(next) = pattern!(r"^` `([A-Za-z_][A-Za-z0-9_.]*)(?:\(\))?`").captures(after)
        && looks_like_code(&next[1])
        && !has_known_extension(&next[1])
    {
        return last_name(&next[1]);
    }
    let found =
        pattern!(r"^`*\s*\((?<backticks>`*)(?<name>[A-Za-z_][A-Za-z0-9_.:]*)(?<call>\(\))?`*\)")
            .captures(after)?;
    let name = &found["name"];
    let is_code = !found["backticks"].is_empty()
        || found.name("call").is_some()
        || name.contains(['_', '.', ':'])
        || looks_like_code(name);
    if !is_code {
        return None;
    }
    last_name(name)
}

/// ``[`_send`](a.py#L12)`` and `[Client.send](a.py#L12)`
fn name_in_link(written: &str) -> Option<String> {
    let label = pattern!(r"^\[(?<backtick>`?)(?<name>[A-Za-z_][A-Za-z0-9_.:]*)(?<call>\(\))?`?\]")
        .captures(written)?;
    let name = &label["name"];
    let is_code = !label["backtick"].is_empty()
        || label.name("call").is_some()
        || name.contains(['.', ':'])
        || looks_like_code(name);
    // The label may be the citation itself, as in `[a.py:12]`.
    if !is_code || pattern!(":L?[0-9]").is_match(name) {
        return None;
    }
    last_name(name)
}

/// The part of the text on each side that is in the citation's sentence.
fn same_sentence<'a>(before: &'a str, after: &'a str) -> [&'a str; 2] {
    let sentence_end = pattern!(r"[.;!?]\s");
    [
        sentence_end.split(before).last().unwrap_or(before),
        sentence_end.split(after).next().unwrap_or(after),
    ]
}

/// The code spans, nearest first on each side.
fn hints(before: &str, after: &str) -> Vec<String> {
    // The backticks next to the citation are its own.
    let before = before.trim_end_matches('`').replace("``", "`");
    let after = after.trim_start_matches('`').replace("``", "`");
    let mut quoted = code_spans(before.rsplit('`'));
    quoted.extend(code_spans(after.split('`')));
    let mut hints = names_in(quoted);
    hints.truncate(MOST_HINTS);
    hints
}

/// What to look for in a file, given some code spans.
fn names_in(quoted: Vec<String>) -> Vec<String> {
    let mut hints = Vec::new();
    for code in quoted {
        if code.len() < SHORTEST_HINT || has_known_extension(&code) {
            continue;
        }
        if pattern!(r"^[A-Za-z_][A-Za-z0-9_.:]*(\(.*\))?$").is_match(&code) {
            add_names(code.split('(').next().unwrap_or(&code), &mut hints);
        } else {
            hints.push(code);
        }
    }
    hints
}

/// Given text split at its backticks, the pieces that have one on both sides.
fn code_spans<'a>(pieces: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut pieces: Vec<&str> = pieces.collect();
    // The last piece is prose, or code that is cut off.
    pieces.pop();
    let code = pieces.into_iter().skip(1).step_by(2);
    code.map(words::collapse).collect()
}

/// Adds `rules` for `Config.rules`, and also `Config`, as the class's line may be the one cited.
fn add_names(written: &str, hints: &mut Vec<String>) {
    if let Some(name) = last_name(written) {
        hints.push(name);
    }
    let mut parts = written.rsplit(['.', ':']).filter(|part| !part.is_empty());
    if let Some(owner) = parts.nth(1)
        && owner.starts_with(char::is_uppercase)
    {
        hints.push(owner.to_owned());
    }
}

/// At most the last `length` bytes of a text.
pub fn tail(text: &str, length: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(length))..]
}

fn sentence_end() -> &'static regex::Regex {
    pattern!(r"[.!?][*)]*\s|\n\s*(?:\n|[-*|]\s|[0-9]+\.\s)")
}

/// The part of the last sentence of `before`.
pub fn sentence_before(before: &str) -> &str {
    let near = tail(before, SENTENCE_REACH);
    sentence_end().split(near).last().unwrap_or(near)
}

/// The part of the first sentence of `after`.
pub fn sentence_after(after: &str) -> &str {
    let near = &after[..after.floor_char_boundary(SENTENCE_REACH)];
    sentence_end().split(near).next().unwrap_or(near)
}

impl Citation {
    pub fn clues(&self) -> &Clues {
        let Surroundings {
            sentence: [before, after],
            clues,
            ..
        } = &self.surroundings;
        clues.get_or_init(|| Box::new(Clues::gather([before, after])))
    }

    /// The first lines of a fence that follows, without white space.
    pub fn fence(&self) -> &[String] {
        &self.surroundings.fence
    }

    /// The words that it is given as evidence for: its sentence, or the whole item if it stands in
    /// a note that a dash adds to one.
    pub fn claim<'s>(&self, source: &'s str) -> &'s str {
        let before = tail(&source[..self.span.start], CLAIM_REACH);
        let block_start = pattern!(r"\n[ \t>]*(?:\n|[-*+|#]+\s|[0-9]+\.\s)");
        let block = block_start.split(before).last().unwrap_or(before);
        let mut sentence = sentence_end().split(block).last().unwrap_or(block);
        if sentence.trim_start().starts_with(['—', '–', '-', '→']) {
            sentence = block;
        }
        let after = sentence_after(&source[self.span.end..]);
        &source[self.span.start - sentence.len()..self.span.end + after.len()]
    }

    /// The names, code and strings that some prose quotes.
    pub fn code_in(prose: &str) -> Vec<String> {
        let prose = prose.replace("``", "`");
        let mut code = names_in(code_spans(prose.split('`')));
        for term in Clues::gather([&prose, ""]).terms {
            add(&mut code, term);
        }
        code
    }
}

/// The text that a citation's clues come from. Most citations that are read are never judged.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Surroundings {
    /// The text on each side of it.
    sentence: [String; 2],
    fence: Vec<String>,
    #[serde(skip)]
    clues: OnceLock<Box<Clues>>,
}

/// The looser signs of what a citation is about.
#[derive(Clone, Debug, Default)]
pub struct Clues {
    /// Identifiers and quoted strings of the sentence, in backticks or not.
    pub terms: Vec<String>,
    /// Its plain words, in lower case and without their endings.
    pub stems: Vec<String>,
}

impl Clues {
    fn gather(sentence: [&str; 2]) -> Self {
        let mut clues = Self::default();

        for text in sentence {
            clues.add_strings(text);
            for token in pattern!(r"[A-Za-z0-9_./-]+").find_iter(text) {
                // The words of a path say nothing of the lines.
                if !has_known_extension(token.as_str().trim_end_matches('.')) {
                    clues.add_words(token.as_str(), &text[token.end()..]);
                }
            }
        }
        clues.terms.truncate(MOST_TERMS);
        clues
    }

    fn add_strings(&mut self, text: &str) {
        if !text.contains(['"', '“']) {
            return;
        }
        for found in pattern!(r#"["“]([^"“”`]*)["”]"#).captures_iter(text) {
            add(&mut self.terms, words::collapse(&found[1]));
        }
        // A long quotation may be wrapped or shortened further on, so its opening counts too.
        let opening = pattern!(r#"(?:^|[\s(])["“]((?:[^\s"“”,]+,? ){3}[^\s"“”,]+),? "#);
        for found in opening.captures_iter(text) {
            if found[1]
                .chars()
                .all(|c| is_word_char(c) || "'-, ".contains(c))
            {
                add(&mut self.terms, found[1].to_owned());
            }
        }
    }

    fn add_words(&mut self, token: &str, after: &str) {
        for word in words::split(token) {
            if word.len() < SHORTEST_WORD {
                continue;
            }
            let is_called = after.starts_with('(') && token.ends_with(word);
            if is_called || looks_like_code(word) {
                add(&mut self.terms, word.to_owned());
                continue;
            }
            let word = word.to_ascii_lowercase();
            if word.starts_with(char::is_alphabetic) && !is_one_of(&word, COMMON_WORDS) {
                let stem = words::written_stem(&word);
                let is_long_enough = stem.len() >= SHORTEST_WORD;
                add(&mut self.stems, if is_long_enough { stem } else { word });
            }
        }
    }
}

fn add(list: &mut Vec<String>, text: String) {
    if text.len() >= SHORTEST_WORD && !list.contains(&text) {
        list.push(text);
    }
}

/// `send_request` and `sendRequest` do, and `send` does not.
fn looks_like_code(word: &str) -> bool {
    let is_hump = |two: &[u8]| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase();
    word.trim_matches('_').contains('_') || word.as_bytes().windows(2).any(is_hump)
}

/// The fence must open on the next line that is not blank.
fn fence_lines(below: &str) -> Vec<String> {
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let mut lines = below
        .lines()
        .skip(1)
        .map(str::trim)
        .filter(|line| !line.is_empty());
    if !lines.next().is_some_and(is_fence) {
        return Vec::new();
    }
    lines
        .take(MOST_FENCE_LINES)
        .take_while(|line| !is_fence(line))
        .map(|line| line.split_ascii_whitespace().collect::<String>())
        .filter(|line| line.len() >= SHORTEST_FENCE_LINE)
        .collect()
}
