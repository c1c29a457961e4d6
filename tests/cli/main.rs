//! The real binary on real temporary git repositories. Most files test one phase of
//! `specs/roadmap.md`.
#![allow(clippy::unwrap_used, reason = "a test's helper fails by panicking")]

#[path = "../support/mod.rs"]
mod support;

mod across_documents;
mod adoption;
mod agent_setup;
mod any_document;
mod backlog;
mod bmad;
mod cache;
mod churn;
mod citations;
mod command_selection;
mod compiled_languages;
mod compiled_runners;
mod dialects;
mod documentation;
mod editor;
mod following;
mod graph;
mod histories;
mod inputs;
mod javascript;
mod languages;
mod link;
mod linking;
mod mcp;
mod moved_tests;
mod openspec;
mod other_proofs;
mod pins;
mod plain_roadmaps;
mod product_requirements;
mod ranking;
mod reading;
mod records;
mod repairs;
mod reports;
mod repositories;
mod results;
mod running;
mod running_linked;
mod scripted_languages;
mod selection;
mod shared_ids;
mod snapshots;
mod sources;
mod spellings;
mod standard_input;
mod stock_projects;
mod suggestions;
mod unread;
mod versions;
mod weak_tests;
