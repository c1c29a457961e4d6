//! Puts the candidates in order, and says whether the first is clearly ahead.

use rustc_hash::FxHashSet;

use super::candidates::Candidate;
use super::evidence::{self, Reading, Reason};
use crate::track::verdict::{Age, Tracked, Verdict};

/// How far the best version must be ahead of one that leads elsewhere.
const CLEAR_LEAD: f32 = 1.0;
/// The commit's own version needs less, since one of its many rivals often comes close by chance.
const CLEAR_LEAD_OF_OWN: f32 = 0.4;
/// The lead over another file, where a mistake is worse.
const CLEAR_LEAD_OVER_FILE: f32 = 2.0;
/// How much evidence must speak for any version but the one in the citation's own commit.
const LEAST_SUPPORT: f32 = 2.5;
/// The most that a candidate loses because the neighbours fit another. One citation may well have
/// been written at another time than the rest.
const MOST_OUTVOTED: f32 = 3.5;
/// However old and outvoted a version is, an exact fit can still make up for it.
const LOWEST_STANDING: f32 = -6.5;
/// The lead that a version needs over one that has the quoted code, if it rests on votes alone.
const CLEAR_LEAD_OVER_QUOTATION: f32 = 3.0;
/// Votes or readings with fewer points are not worth giving as a reason.
const WORTH_TELLING: f32 = 1.0;

pub struct Ranked<'a> {
    pub candidate: Candidate<'a>,
    pub score: f32,
    /// How many more of the neighbours' votes it has than the best-placed own version.
    votes: f32,
}

/// Each candidate comes with its neighbours' votes. The best is first, and of equals the one that
/// came first.
pub fn rank(candidates: Vec<(Candidate<'_>, f32)>) -> Vec<Ranked<'_>> {
    let mut favourite = f32::MIN;
    let mut own_votes = f32::MIN;
    for (candidate, votes) in &candidates {
        favourite = favourite.max(candidate.prior + votes);
        if candidate.age == Age::Own {
            own_votes = own_votes.max(*votes);
        }
    }
    let mut ranked = Vec::new();
    for (candidate, votes) in candidates {
        let floor = (candidate.prior - MOST_OUTVOTED).max(LOWEST_STANDING.min(candidate.prior));
        let standing = (candidate.prior + votes - favourite).max(floor);
        ranked.push(Ranked {
            score: standing + evidence::total(&candidate.readings),
            votes: votes - own_votes,
            candidate,
        });
    }
    ranked.sort_by(|one, other| other.score.total_cmp(&one.score));
    ranked
}

/// The verdict if no file is clearly ahead of the others.
pub fn ambiguous(ranked: &[Ranked]) -> Option<Tracked> {
    let best = ranked.first()?;
    let mut tracked = Tracked::bare(Verdict::Ambiguous);
    let mut seen = FxHashSet::default();
    for other in ranked {
        let is_first_of_file = seen.insert(other.path());
        if is_first_of_file && other.rivals(best) {
            tracked.candidates.push(other.path().to_owned());
        }
    }
    tracked.candidates.sort_unstable();
    (tracked.candidates.len() > 1).then_some(tracked)
}

impl Ranked<'_> {
    pub fn path(&self) -> &str {
        &self.candidate.lines.path
    }

    pub fn log(&self) {
        tracing::debug!(
            file = self.path(),
            commit = self.candidate.moment.id().map(|id| id.short()),
            age = ?self.candidate.age,
            score = self.score,
            votes = self.votes,
            evidence = ?self.candidate.readings,
            "weighed a version"
        );
    }

    /// Whether it is too close behind `best` to be ruled out.
    pub fn rivals(&self, best: &Self) -> bool {
        if self.path() == best.path() {
            let lead = if best.candidate.age == Age::Own {
                CLEAR_LEAD_OF_OWN
            } else if self.is_quoted() && best.in_favour() < LEAST_SUPPORT {
                CLEAR_LEAD_OVER_QUOTATION
            } else {
                CLEAR_LEAD
            };
            return best.score - self.score < lead;
        }
        // Any file has some tidy range, so the outline of the lines cannot tell files apart.
        best.score_without_shape() - self.score_without_shape() < CLEAR_LEAD_OVER_FILE
    }

    fn score_without_shape(&self) -> f32 {
        self.score - self.points(|reading| reading.reason.is_shape())
    }

    /// Whether something speaks for it, and not only against the others.
    pub fn is_supported(&self) -> bool {
        self.in_favour() + self.votes.max(0.0) >= LEAST_SUPPORT
    }

    /// The citation's own evidence for it. Among many versions, some range is tidy by chance.
    fn in_favour(&self) -> f32 {
        let is_one_of_many = matches!(self.candidate.age, Age::Earlier | Age::Later);
        self.points(|reading| {
            reading.points > 0.0 && !(is_one_of_many && reading.reason.is_shape())
        })
    }

    /// Whether code that the document quotes is on its lines.
    pub fn is_quoted(&self) -> bool {
        self.has(Reason::is_quotation)
    }

    pub fn has(&self, is_wanted: impl Fn(&Reason) -> bool) -> bool {
        let mut readings = self.candidate.readings.iter();
        readings.any(|reading| is_wanted(&reading.reason))
    }

    pub fn points(&self, counts: impl Fn(&Reading) -> bool) -> f32 {
        let readings = self.candidate.readings.iter();
        readings
            .filter(|each| counts(each))
            .map(|each| each.points)
            .sum()
    }

    /// What speaks for it, strongest first.
    pub fn reasons(&self) -> Vec<Reason> {
        let mut readings = self.candidate.readings.clone();
        readings.push(Reading::new(Reason::Neighbours, self.votes));
        readings.retain(|reading| reading.points >= WORTH_TELLING);
        // That a definition began there is plain from the line, which the finding shows.
        if self.candidate.age == Age::Own || self.is_quoted() {
            readings.retain(|reading| reading.reason != Reason::Definition);
        }
        readings.sort_by(|one, other| other.points.total_cmp(&one.points));
        readings.into_iter().map(|reading| reading.reason).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::evidence::samples::{CLIENT, cite};
    use super::*;
    use crate::track::reader::Moment;

    fn candidate(age: Age, prior: f32, readings: &[(Reason, f32)]) -> Candidate<'static> {
        let (_, lines) = cite("a.rs:4", CLIENT);
        let mut candidate = Candidate::new(lines, Moment::Now, age, prior);
        for (reason, points) in readings {
            candidate
                .readings
                .push(Reading::new(reason.clone(), *points));
        }
        candidate
    }

    #[test]
    fn neighbours_outvote_a_stray_word_but_not_a_definition() {
        let winner = |reason, points| {
            let own = candidate(Age::Own, 0.0, &[(reason, points)]);
            let earlier = candidate(Age::Earlier, -4.5, &[]);
            rank(vec![(own, 0.0), (earlier, 20.0)])[0].candidate.age
        };
        assert_eq!(winner(Reason::Words, 2.0), Age::Earlier);
        assert_eq!(winner(Reason::Defined("upload".into()), 12.0), Age::Own);
    }

    #[test]
    fn a_narrow_lead_leaves_a_rival() {
        let has_rival = |points| {
            let before = candidate(Age::BeforeCommit, -1.5, &[(Reason::Words, points)]);
            let ranked = rank(vec![(candidate(Age::Own, 0.0, &[]), 0.0), (before, 0.0)]);
            ranked[1].rivals(&ranked[0])
        };
        assert_eq!(
            [0.0, 1.3, 2.0, 3.0].map(has_rival),
            [false, true, true, false]
        );
    }

    #[test]
    fn a_tidy_range_alone_does_not_support_one_of_many_versions() {
        let is_supported = |age| {
            let tidy = candidate(age, -1.5, &[(Reason::WholeBlock, 3.0)]);
            rank(vec![(candidate(Age::Own, 0.0, &[]), 0.0), (tidy, 0.0)])[0].is_supported()
        };
        assert!(is_supported(Age::BeforeCommit));
        assert!(!is_supported(Age::Earlier));
    }
}
