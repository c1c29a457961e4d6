//! Evidence from the citations that were written together with one. Most were written against the
//! same commit.

use super::{read, total};
use crate::spec::Citation;
use crate::track::version::Snippet;

/// The most that one neighbour counts, so that it takes two to outvote a name.
const MOST_POINTS: f32 = 5.0;
/// A difference smaller than this is a stray word, and many of those must not add up.
const NOISE: f32 = 1.0;

/// How much better a citation fits its lines in `other` than in `own`.
pub fn vote(citation: &Citation, own: &Snippet, other: &Snippet) -> f32 {
    if own.text() == other.text() {
        return 0.0;
    }
    let gain = total(&read(citation, other)) - total(&read(citation, own));
    let beyond_noise = (gain.abs() - NOISE).max(0.0);
    (0.7 * beyond_noise).min(MOST_POINTS).copysign(gain)
}

#[cfg(test)]
mod tests {
    use super::super::samples::{CLIENT, cite};
    use super::*;

    #[test]
    fn a_neighbour_votes_for_the_version_that_it_fits() {
        let vote_for_shifted = |text| {
            let (citation, own) = cite(text, CLIENT);
            let (_, shifted) = cite(text, &format!("use log;\n{CLIENT}"));
            vote(&citation, &own, &shifted)
        };
        assert_eq!(vote_for_shifted("`logout` (`a.rs:13`)"), MOST_POINTS);
        assert_eq!(vote_for_shifted("`logout` (`a.rs:12`)"), -MOST_POINTS);
        assert_eq!(vote_for_shifted("See a.rs:6."), 0.0);
    }
}
