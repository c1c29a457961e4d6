//! Puts the candidates in order, and says whether the first is clearly ahead.

use super::candidates::Candidate;
use super::evidence::{self, Reading};
use super::reason::Reason;
use super::verdict::Age;

/// How far the best version must be ahead of one that leads elsewhere.
const CLEAR_LEAD: f32 = 1.0;
/// The same for another file, where a mistake is worse.
const CLEAR_LEAD_OVER_FILE: f32 = 2.0;
/// How much evidence must speak for any version but the one in the citation's own commit.
const LEAST_SUPPORT: f32 = 2.5;
/// The most that a candidate loses because the neighbours fit another. One citation may well have
/// been written at another time than the rest.
const MOST_OUTVOTED: f32 = 3.5;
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
        let standing = (candidate.prior + votes - favourite).max(candidate.prior - MOST_OUTVOTED);
        ranked.push(Ranked {
            score: standing + evidence::total(&candidate.readings),
            votes: votes - own_votes,
            candidate,
        });
    }
    ranked.sort_by(|one, other| other.score.total_cmp(&one.score));
    ranked
}

impl Ranked<'_> {
    pub fn path(&self) -> &str {
        &self.candidate.lines.path
    }

    /// Whether it is too close behind `best` to be ruled out.
    pub fn rivals(&self, best: &Self) -> bool {
        if self.path() == best.path() {
            return best.score - self.score < CLEAR_LEAD;
        }
        // Any file has some tidy range, so the outline of the lines cannot tell files apart.
        best.score_without_shape() - self.score_without_shape() < CLEAR_LEAD_OVER_FILE
    }

    fn score_without_shape(&self) -> f32 {
        self.score - self.points(|reading| reading.reason.is_shape())
    }

    /// Whether something speaks for it, and not only against the others.
    pub fn is_supported(&self) -> bool {
        self.points(|reading| reading.points > 0.0) + self.votes.max(0.0) >= LEAST_SUPPORT
    }

    /// Whether code that the document quotes is on its lines.
    pub fn is_quoted(&self) -> bool {
        self.has(Reason::is_quotation)
    }

    pub fn has(&self, is_wanted: impl Fn(&Reason) -> bool) -> bool {
        let mut readings = self.candidate.readings.iter();
        readings.any(|reading| is_wanted(&reading.reason))
    }

    fn points(&self, counts: impl Fn(&Reading) -> bool) -> f32 {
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
