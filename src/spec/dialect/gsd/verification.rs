//! `NN-VERIFICATION.md`: what a verifier found of a phase and of each of its requirements.

use super::{NUMBER, plain_number};
use crate::spec::status::reports::{self, Report, Verification};
use crate::spec::{Claim, Page, status};
use crate::text::pattern;

/// `set` is the folder of the requirements that it speaks of, and `inside` its path from there.
pub fn read(page: &Page, set: &str, inside: &str) -> Verification {
    let source = page.source();
    let number = pattern!(&format!("(?i)^phases/({NUMBER})-")).captures(inside);
    let line = status::lines(source, 0..source.len()).next();
    let failed_phase = number.zip(line).and_then(|(number, line)| {
        let report = Report {
            is_shared: true,
            ..Report::read(source, line.value)
        };
        // `human_needed` only asks for a look at some things, which its rows name.
        (report.claim == Claim::Open).then(|| (plain_number(&number[1]), report))
    });
    Verification {
        scope: Some(set.to_owned()),
        failed_phase,
        rows: reports::in_rows(page),
    }
}
