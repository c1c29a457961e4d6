//! Which of a criterion's many linked tests are about it.

use crate::model::{Criterion, LinkedTest, Via};
use crate::text::pattern;
use crate::text::words::{is_one_of, written_stem};

/// A list of this length is read whole, so it keeps the order of its files.
const FEW_TESTS: usize = 10;

impl<'m> Criterion<'m> {
    /// Its linked tests. Where there are many, as when a plan's command runs a folder, those that
    /// it names or that name it come first, and then those whose names have its rarest words.
    pub fn tests_by_relevance(self) -> Vec<&'m LinkedTest> {
        let tests = &self.evidence().tests;
        if tests.len() <= FEW_TESTS {
            return tests.iter().collect();
        }
        let text = &self.written().text;
        let words = pattern!(r"[A-Z]{3,}|\p{Lu}?\p{Ll}{3,}").find_iter(text);
        let mut stems: Vec<String> = words.map(|word| written_stem(word.as_str())).collect();
        stems.sort();
        stems.dedup();
        stems.retain(|stem| !is_one_of(stem, "the and for are with that this from when its not"));

        let names: Vec<String> = tests
            .iter()
            .map(|it| it.test.name().to_lowercase())
            .collect();
        let mut scores = vec![0.0; tests.len()];
        for stem in &stems {
            let having: Vec<usize> = (0..names.len())
                .filter(|&at| names[at].contains(stem))
                .collect();
            for &place in &having {
                scores[place] += (tests.len() as f32 / having.len() as f32).ln();
            }
        }
        let is_only_run = |linked: &LinkedTest| linked.via.iter().all(|&via| via == Via::Command);
        let mut ranked: Vec<(&LinkedTest, f32)> = tests.iter().zip(scores).collect();
        ranked.sort_by(|a, b| {
            is_only_run(a.0)
                .cmp(&is_only_run(b.0))
                .then(b.1.total_cmp(&a.1))
        });
        ranked.into_iter().map(|(linked, _)| linked).collect()
    }
}
