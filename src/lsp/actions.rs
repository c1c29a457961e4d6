//! Quick fixes: the edits of `fix`, `link` and `ids`, for the editor to apply.

use std::ops::Range;

use anyhow::Result;
use lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOptions, CodeActionParams,
    CodeActionResponse, CodeActionTriggerKind,
};

use super::view::View;
use super::{diagnostics, log};
use crate::config::Rule;
use crate::edit::rewrite::Rewrite;
use crate::model::Criterion;
use crate::ops::fix::{self, FileFix};
use crate::ops::ids;
use crate::ops::link::{self, Choice, Destination};
use crate::rules::Finding;
use crate::suggest;
use crate::text::words::count;
use crate::track::repair::RepairMode;

const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.roadmap");
const MOST_TESTS: usize = 3;

pub fn options() -> CodeActionOptions {
    CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]),
        ..CodeActionOptions::default()
    }
}

pub fn at(view: &View, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
    let Some(path) = view.uris.path(&params.text_document.uri) else {
        return Ok(None);
    };
    let (Some(positions), Ok(text)) = (view.positions(&path), view.model.snapshot.text(&path))
    else {
        return Ok(None);
    };
    // Many editors send the cursor alone, and people expect the fixes of its whole line.
    let first = text.line_of(positions.offset(params.range.start));
    let last = text.line_of(positions.offset(params.range.end));
    let mut offer = Offer {
        view,
        path: &path,
        span: text.line_span(first).start..text.line_span(last).end,
        actions: Vec::new(),
    };
    let context = &params.context;
    if context.only.is_none() || asks_for(context, &CodeActionKind::QUICKFIX) {
        offer.citations();
        offer.names();
        offer.all_repairs();
        offer.criteria(context)?;
    }
    if asks_for(context, &FIX_ALL) {
        offer.fix_all();
    }
    Ok(Some(offer.actions.into_iter().map(Into::into).collect()))
}

/// Kinds form a tree, so `source` asks for `source.fixAll.roadmap` too.
fn asks_for(context: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let mut wanted = context.only.iter().flatten();
    wanted.any(|wanted| format!("{}.", kind.as_str()).starts_with(&format!("{}.", wanted.as_str())))
}

/// The actions for some whole lines of a file.
struct Offer<'v> {
    view: &'v View<'v>,
    path: &'v str,
    span: Range<usize>,
    actions: Vec<CodeAction>,
}

impl<'v> Offer<'v> {
    fn holds(&self, offset: usize) -> bool {
        self.span.start <= offset && offset <= self.span.end
    }

    fn findings(&self) -> Vec<&'v Finding> {
        let all = self.view.findings.iter();
        all.filter(|finding| finding.path == self.path && self.holds(finding.span.start))
            .collect()
    }

    fn add(&mut self, title: String, rewrites: &[&Rewrite]) -> Option<&mut CodeAction> {
        self.actions.push(CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            edit: Some(self.view.edit(rewrites.iter().copied())?),
            ..CodeAction::default()
        });
        self.actions.last_mut()
    }

    /// Adds repairs together with the change to the lock that `fix` would make.
    fn add_repairs(&mut self, title: String, fixes: &[&FileFix]) -> Option<&mut CodeAction> {
        let lock = fix::lock_rewrite(self.view.model, fixes);
        let rewrites = fixes.iter().map(|fix| &fix.rewrite).chain(&lock);
        self.add(title, &rewrites.collect::<Vec<_>>())
    }

    /// Citations by line: the sure repair, the name in place of the number, and the best guess.
    fn citations(&mut self) {
        let view = self.view;
        let sure = fix::each_at(view.model, self.path, &self.span, RepairMode::Safe);
        for fix in &sure {
            let mut mended = Vec::new();
            for finding in self.findings() {
                if finding.fix.iter().any(|it| fix.rewrite.edits.contains(it)) {
                    mended.push(diagnostics::of_finding(view, finding));
                }
            }
            if let Some(action) = self.add_repairs(format!("Repair {}", change(fix)), &[fix]) {
                action.is_preferred = Some(true);
                action.diagnostics = Some(mended);
            }
        }
        for fix in fix::each_to_symbol_at(view.model, self.path, &self.span) {
            self.add_repairs(format!("Cite by symbol: {}", change(&fix)), &[&fix]);
        }
        for fix in fix::each_at(view.model, self.path, &self.span, RepairMode::Unsafe) {
            if !sure.iter().any(|it| it.rewrite.edits == fix.rewrite.edits) {
                self.add_repairs(format!("Repair by a guess: {}", change(&fix)), &[&fix]);
            }
        }
    }

    /// Symbols and tests that have moved. They have no pins.
    fn names(&mut self) {
        for finding in self.findings() {
            let Some(text) = &finding.text else { continue };
            if finding.fix.is_empty() || finding.rule == Rule::MovedRef {
                continue;
            }
            let rewrite = Rewrite::new(&finding.path, text, finding.fix.clone());
            let mended = diagnostics::of_finding(self.view, finding);
            let old = text.as_str()[finding.span.clone()].trim_matches('`');
            if let Some(action) = self.add(format!("Repair {old}"), &[&rewrite]) {
                action.is_preferred = Some(true);
                action.diagnostics = Some(vec![mended]);
            }
        }
    }

    /// Offered beside a single repair, where there are others.
    fn all_repairs(&mut self) {
        if self.findings().iter().all(|finding| finding.fix.is_empty()) {
            return;
        }
        let plan = fix::plan(self.view.model, RepairMode::Safe);
        let all: Vec<&FileFix> = plan.files.iter().collect();
        if let Some(own) = all.iter().find(|fix| fix.rewrite.path == self.path)
            && own.repaired.len() > 1
        {
            let title = format!("Repair all {} citations in this file", own.repaired.len());
            self.add_repairs(title, &[own]);
        }
        if all.len() > 1 {
            let total: usize = all.iter().map(|fix| fix.repaired.len()).sum();
            let title = format!("Repair all {total} citations in {} files", all.len());
            self.add_repairs(title, &all);
        }
    }

    /// For an editor that fixes a file when it is saved.
    fn fix_all(&mut self) {
        let plan = fix::plan(self.view.model, RepairMode::Safe);
        let Some(own) = plan.files.iter().find(|fix| fix.rewrite.path == self.path) else {
            return;
        };
        let title = format!("Repair {}", count(own.repaired.len(), "citation"));
        if let Some(action) = self.add_repairs(title, &[own]) {
            action.kind = Some(FIX_ALL);
        }
    }

    /// Ranking tests and reading old IDs take a moment, so a cursor that only passes over a
    /// criterion with no finding does not start them, and nor does a selection of many.
    fn criteria(&mut self, context: &CodeActionContext) -> Result<()> {
        let is_passing = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
        if is_passing && self.findings().is_empty() {
            return Ok(());
        }
        let is_here = |criterion: &Criterion| {
            criterion.document().path() == self.path && self.holds(criterion.written().lead.start)
        };
        let here: Vec<Criterion> = self.view.model.criteria().filter(is_here).collect();
        let [criterion] = here[..] else {
            return Ok(());
        };
        if suggest::lacks_proof(criterion) {
            self.links(criterion)?;
        }
        match ids::plan_one(criterion) {
            Ok(Some((id, rewrite))) => {
                self.add(format!("Give it the ID {id}"), &[&rewrite]);
            }
            Ok(None) => {}
            Err(error) => log(&format!("no ID is offered: {error:#}"))?,
        }
        Ok(())
    }

    fn links(&mut self, criterion: Criterion) -> Result<()> {
        let model = criterion.model;
        let suggestions = suggest::suggest(model, &[criterion], MOST_TESTS);
        for candidate in suggestions.into_iter().flat_map(|it| it.tests) {
            let choice = Choice::suggested(criterion, &candidate);
            let symbol_ref = choice.symbol_ref();
            match link::plan(model, vec![choice], Destination::Document) {
                Ok(plan) if !plan.batch(model).held.is_empty() => {}
                Ok(plan) => {
                    for file in &plan.files {
                        let title = format!("Link {symbol_ref} ({})", candidate.confidence.name());
                        self.add(title, &[&file.rewrite]);
                    }
                }
                Err(error) => log(&format!("no link to {symbol_ref} is offered: {error:#}"))?,
            }
        }
        Ok(())
    }
}

/// Each citation as it is, an arrow, and as it will be.
fn change(fix: &FileFix) -> String {
    let each = fix.repaired.iter();
    let changes: Vec<String> = each.map(|it| format!("{} → {}", it.old, it.new)).collect();
    changes.join(", ")
}
