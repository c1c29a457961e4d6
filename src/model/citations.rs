//! Decides which citations need a verdict, and gets their verdicts and repairs.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::offers::OfferSite;
use super::{Citations, Citing, Model, Reference, State};
use crate::track::repair::{self, Repair, RepairMode};

impl Model<'_> {
    /// A frozen file is live too when it is asked for by name.
    pub fn is_live_file(&self, file: &Citing) -> bool {
        !file.is_frozen || self.request.thaws(&file.path)
    }

    /// The files whose citations `check` reports and `fix` repairs.
    pub fn live_files(&self) -> impl Iterator<Item = &Citing> {
        self.citing
            .iter()
            .filter(|file| self.request.covers(&file.path) && self.is_live_file(file))
    }

    /// Each of a file's references, with what to do about it.
    pub fn repairs<'f>(&self, file: &'f Citing, mode: RepairMode) -> Vec<(Reference<'f>, Repair)> {
        let pairs: Vec<_> = file
            .references()
            .map(|reference| (reference.citation, reference.tracked))
            .collect();
        file.references()
            .zip(repair::plan(&file.path, &pairs, &self.snapshot.files, mode))
            .collect()
    }

    fn wants_all(&self, file: &Citing) -> bool {
        self.request.covers(&file.path)
            && match self.request.citations {
                Citations::Linking => false,
                Citations::Live => self.is_live_file(file),
                Citations::All => true,
            }
    }

    fn is_plan(&self, file: &Citing) -> bool {
        file.doc
            .is_some_and(|doc| self.documents[doc].plan.is_some())
    }

    /// A plan may yet turn out frozen, so at first only the citations in its items are tracked.
    pub(super) fn track_citations(&mut self, offers: &[OfferSite]) {
        let mut linking: FxHashMap<usize, Vec<&Range<usize>>> = FxHashMap::default();
        offers.iter().for_each(|offer| {
            linking
                .entry(offer.spot.doc)
                .or_default()
                .push(&offer.spot.span)
        });
        let mut citing = std::mem::take(&mut self.citing);
        citing.par_iter_mut().with_max_len(1).for_each(|file| {
            let is_whole = self.wants_all(file)
                && (self.request.citations == Citations::All || !self.is_plan(file));
            let spans = file
                .doc
                .and_then(|doc| linking.get(&doc))
                .map_or(&[][..], Vec::as_slice);
            file.tracked =
                self.tracker()
                    .track(&file.path, &file.text, &file.citations, |citation| {
                        is_whole || spans.iter().any(|span| span.contains(&citation.span.start))
                    });
        });
        self.citing = citing;
    }

    /// Freezes the plans of done phases, and tracks the other plans in full.
    pub(super) fn track_live_plans(&mut self) {
        for &plan in self
            .phases
            .iter()
            .filter(|phase| phase.state == State::Done)
            .flat_map(|phase| &phase.plans)
        {
            self.citing
                .iter_mut()
                .filter(|file| file.doc == Some(plan))
                .for_each(|file| file.is_frozen = true);
        }
        let mut citing = std::mem::take(&mut self.citing);
        let is_due = |file: &&mut Citing| {
            self.request.citations == Citations::Live && self.is_plan(file) && self.wants_all(file)
        };
        citing
            .par_iter_mut()
            .with_max_len(1)
            .filter(is_due)
            .for_each(|file| {
                file.tracked = self
                    .tracker()
                    .track(&file.path, &file.text, &file.citations, |_| true)
            });
        self.citing = citing;
    }
}
