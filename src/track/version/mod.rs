//! Which version of a file the author of a citation saw. The verdict is that of the best candidate,
//! doubted unless it is clearly ahead.
//!
//! `candidates.rs` lists the versions, `weigh.rs` reads the `evidence/` on each, `ranking.rs` adds
//! it up, and `outcome.rs` gives the verdict that one of them leads to. `sentence.rs` has the last
//! word on a repair.

pub mod candidates;
pub mod evidence;
pub mod names;
mod outcome;
pub mod ranking;
pub mod sentence;
pub mod weigh;

use super::content::{Snippet, Version, only};
use super::file::{Resolution, continuation, without_file};
use super::origin::Origin;
use super::origin::pairing::{self, is_same_token};
use super::reader::VersionReader;
use super::verdict::{Age, excerpt};
use super::{Basis, Doubt, Place, Tracked, Verdict};
use crate::repo::Missing;
use crate::spec::Citation;
use crate::spec::citation::FIRST_USER_PORT;
use crate::text::Text;
use candidates::DatedCitation;
use evidence::Reason;
use names::Fit;
use ranking::{Ranked, ambiguous};
use sentence::{Answer, Sentence};
use weigh::{Scales, Shared};

/// With this many points, a number that was edited by hand stands against the one it replaced.
const TRUSTED_RENUMBERING: f32 = 2.5;
/// Fewer words in quotation marks are as likely a label or a value as a passage.
const WORDS_OF_A_QUOTATION: usize = 4;
/// The best version and its nearest rivals explain a choice.
const CANDIDATES_LOGGED: usize = 3;

/// Judges the citations of one document.
pub struct Judge<'a> {
    pub reader: &'a VersionReader<'a>,
    pub doc: &'a str,
    pub text: &'a Text,
    pub shared: Shared,
}

impl<'a> Judge<'a> {
    /// `None` if it turns out to be no citation.
    pub fn judge(
        &self,
        origin: &'a Origin,
        today: &'a Citation,
    ) -> Result<Option<Tracked>, Missing> {
        let dated = DatedCitation::new(self, origin, today)?;
        let earlier = origin.predecessor.as_deref();
        let predecessor = earlier.and_then(|earlier| self.judge(earlier, today).ok().flatten());
        let inherited = predecessor
            .as_ref()
            .and_then(|earlier| earlier.now.as_ref());
        let scales = Scales {
            shared: &self.shared,
            dated: &dated,
            predecessor: predecessor.as_ref(),
        };
        let files = files(&scales, inherited)?;
        tracing::debug!(
            written_in = dated.written_in,
            commit = dated.moment.id().map(|id| id.short()),
            dated_by = ?dated.basis,
            ?files,
            "found when it was written, and the files that its path fitted then"
        );
        let (paths, is_a_guess) = match files {
            Resolution::File(path) => (vec![path], false),
            Resolution::Probably(path) => (vec![path], true),
            Resolution::Several(paths) => (paths, dated.written.is_continuation),
            Resolution::Nothing => return without_file(&dated).map(Some),
        };

        if let [path] = &paths[..] {
            let own = dated.own(dated.moment, path)?;
            if is_port(&dated.written, &own.lines.version) {
                return Ok(None);
            }
            // A repair leads to the code that was cited before it, and needs no more evidence.
            if inherited.is_some() {
                let as_written = dated.verdict_of(&own)?;
                if starts_at(as_written.now.as_ref(), inherited) {
                    tracing::debug!("it leads to the code that it cited before it was renumbered");
                    return Ok(Some(as_written));
                }
            }
            if predecessor.is_some() && is_only_reworded(origin, &own.lines) {
                tracing::debug!("only its words changed, so it keeps its earlier meaning");
                return Ok(predecessor);
            }
        }

        let ranked = scales.weigh(&paths)?;
        ranked.iter().take(CANDIDATES_LOGGED).for_each(Ranked::log);
        let best = &ranked[0];
        if let Some(ambiguous) = ambiguous(&ranked) {
            return Ok(Some(ambiguous));
        }
        let mut tracked = dated.decide(&ranked)?;
        if !best.has(|reason| *reason == Reason::PastTheEnd) {
            let sentence = Sentence::of(self.doc, self.text, today);
            let answer = sentence.ask(&best.candidate.lines, &dated.written, dated.companions);
            tracked = dated.with_answer(tracked, answer);
        }
        let is_same_claim =
            earlier.is_some_and(|earlier| earlier.citation.context == dated.written.context);
        if let Some(before) = predecessor
            && is_same_claim
            && !tracked.is_confirmed()
            && dated.outweighs_renumbering(&before, best)
            && !starts_at(tracked.now.as_ref(), before.now.as_ref())
        {
            tracked = before.doubted(Doubt::EditedAfterRepair);
        }
        if is_a_guess && !best.is_quoted() {
            tracked = tracked.doubted_if_stale(Doubt::UncertainFile);
        }
        Ok(Some(tracked))
    }
}

/// The files that the citation may mean. `inherited` is where its predecessor led.
fn files(scales: &Scales, inherited: Option<&Place>) -> Result<Resolution, Missing> {
    let dated = scales.dated;
    let written = &dated.written;
    let inherited = inherited.map(|place| place.path.as_str());
    let mut paths = dated.files(dated.moment, &written.file)?;
    if let Some(path) = paths.iter().find(|path| Some(path.as_str()) == inherited) {
        return Ok(Resolution::File(path.clone()));
    }
    // A continuation's rivals can be compared only with one file.
    if written.is_continuation && paths.len() > 1 {
        let ranked = scales.weigh(&paths)?;
        if ambiguous(&ranked).is_none() {
            paths = vec![ranked[0].path().to_owned()];
        }
    }
    match &paths[..] {
        [] => Ok(Resolution::Nothing),
        [path] if written.is_continuation => continuation::resolve(dated, path, inherited),
        [path] => Ok(Resolution::File(path.clone())),
        _ => Ok(Resolution::Several(paths)),
    }
}

impl<'a> DatedCitation<'a> {
    /// The verdict from the best candidate. It is sure unless a close rival leads elsewhere.
    fn decide(&self, ranked: &[Ranked<'a>]) -> Result<Tracked, Missing> {
        let best = &ranked[0];
        let tracked = self.explained_verdict(best)?;
        let mut is_supported = best.candidate.age == Age::Own || best.is_supported();
        let mut rival_place = None;
        for other in &ranked[1..] {
            // An unsupported winner needs no support if the commit's own version agrees with it.
            let is_own = other.candidate.age == Age::Own && other.path() == best.path();
            if !other.rivals(best) && (is_supported || !is_own) {
                continue;
            }
            let theirs = self.verdict_of(&other.candidate)?;
            if starts_at(theirs.now.as_ref(), tracked.now.as_ref()) {
                is_supported |= is_own || other.is_supported();
            } else if other.rivals(best) && rival_place.is_none() {
                rival_place = Some(theirs.now);
            }
        }

        let age = best.candidate.age;
        if age == Age::BeforeRebase && (!is_supported || rival_place.is_some()) {
            return Ok(tracked.doubted(Doubt::Rebased));
        }
        if let Some(name) = misplaced_name(&self.written, best) {
            return Ok(self.at_definition(tracked, name));
        }
        if let Some(quotation) = misplaced_quotation(&self.written, best) {
            return Ok(self.at_definition(tracked, quotation));
        }
        Ok(match rival_place {
            Some(place) => tracked.doubted_if_stale(Doubt::CloseRival(place)),
            None if is_supported => tracked,
            None => tracked.doubted(Doubt::OtherVersion),
        })
    }

    /// Holds back a repair that the sentence contradicts, and offers the place of what it quotes.
    fn with_answer(&self, mut tracked: Tracked, answer: Answer) -> Tracked {
        if tracked.verdict == Verdict::Moved
            && let Answer::Contradicts(code) = &answer
        {
            let file = tracked
                .now
                .as_ref()
                .and_then(|now| self.reader.current(&now.path));
            let has_one_place = self.today.name.as_ref() == Some(code)
                || file.is_some_and(|file| only_line_with(&file, code).is_some());
            let offered = self.at_definition(tracked.clone(), code);
            if !has_one_place || offered.now.is_none() {
                tracked = tracked.doubted(Doubt::QuotedElsewhere(code.clone()));
            } else if !starts_at(offered.now.as_ref(), tracked.now.as_ref()) {
                tracked = offered;
            }
        }
        tracked.answer = Some(answer);
        tracked
    }

    /// Whether the code that was cited before a hand renumbering suits the claim at least as well
    /// as the code that is cited since.
    fn outweighs_renumbering(&self, before: &Tracked, best: &Ranked) -> bool {
        let Some(lines) = before
            .intact_place()
            .and_then(|it| self.reader.lines_at(it))
        else {
            return false;
        };
        let old_fit = evidence::total(&evidence::read(&self.written, &lines));
        let new_fit = evidence::total(&best.candidate.readings);
        !best.is_quoted() && new_fit < old_fit + TRUSTED_RENUMBERING
    }

    /// Offers the name's definition as the place, since the number missed it in every version.
    fn at_definition(&self, mut tracked: Tracked, name: &str) -> Tracked {
        let path = match &tracked.now {
            Some(now) => now.path.clone(),
            None => tracked.source_path().unwrap_or_default().to_owned(),
        };
        tracked.now = None;
        tracked.is = None;
        tracked.is_offset = 0;
        if let Some(version) = self.reader.current(&path)
            && let Some(line) = names::definition(&version, name).or(only_line_with(&version, name))
        {
            let mut lines = self.today.lines.starting_at(line as u32 + 1);
            lines.end = lines.end.min(version.length() as u32);
            tracked.now = Some(Place { path, lines });
            tracked.is = Some(excerpt(version.line(line)));
        }
        tracked.evidence = Some(Basis::Name);
        tracked.reasons.clear();
        tracked.doubted(Doubt::NameElsewhere(name.to_owned()))
    }
}

/// Whether two readings lead to the same first line, or both lead nowhere.
fn starts_at(one: Option<&Place>, other: Option<&Place>) -> bool {
    one.map(|it| (&it.path, it.lines.start)) == other.map(|it| (&it.path, it.lines.start))
}

/// Whether only the words around the citation changed, and the new ones do not fit `own`.
fn is_only_reworded(origin: &Origin, own: &Snippet) -> bool {
    let written = &origin.citation;
    let is_on_the_lines = |name: &String| names::is_on(&own.version, &own.lines, name);
    let earlier = origin.predecessor.as_ref();
    earlier.is_some_and(|earlier| is_same_token(&earlier.citation, written))
        && !pairing::subject(written).is_some_and(is_on_the_lines)
}

/// The name beside the citation, if the file has it and nothing ties the citation to its lines.
fn misplaced_name<'c>(citation: &'c Citation, best: &Ranked) -> Option<&'c str> {
    let name = citation.name.as_deref()?;
    let cited = &best.candidate.lines;
    let is_placed = best.is_quoted()
        || best.has(|reason| matches!(reason, Reason::PastTheEnd | Reason::SameAsBefore))
        || best.has(|reason| *reason == Reason::Around(name.to_owned()));
    if is_placed || names::fit(&cited.version, &cited.lines, name) != Fit::Elsewhere {
        return None;
    }
    // A name that the file only uses may be the cause or the result of what is cited.
    if best.is_supported() && names::definition(&cited.version, name).is_none() {
        return None;
    }
    Some(name)
}

/// The words that the sentence quotes, if the file has them once and nothing ties the citation to
/// its lines.
fn misplaced_quotation<'c>(citation: &'c Citation, best: &Ranked) -> Option<&'c str> {
    let cited = &best.candidate.lines;
    if best.is_quoted() || best.has(|reason| *reason == Reason::SameAsBefore) {
        return None;
    }
    let mut terms = citation.clues().terms.iter().map(String::as_str);
    terms.find(|term| {
        term.split(' ').count() >= WORDS_OF_A_QUOTATION
            && cited.version.occurrences(term) == 1
            && names::fit(&cited.version, &cited.lines, term) == Fit::Elsewhere
    })
}

fn only_line_with(version: &Version, text: &str) -> Option<usize> {
    only((0..version.length()).filter(|&line| names::is_on(version, &(line..line + 1), text)))
}

/// Whether a continuation such as `:8080` is so far past the end of its file that it is a port.
pub fn is_port(citation: &Citation, file: &Version) -> bool {
    citation.is_continuation
        && citation.lines.count() == 1
        && citation.lines.start > FIRST_USER_PORT.max(2 * file.length() as u32)
}
