//! `init`, and the two servers that editors and agents start.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::session::{Options, Session};
use super::{STACK_BYTES, Status, done};
use crate::mcp::{self, Permissions};
use crate::model::Question;
use crate::model::standing::{Tally, in_scope};
use crate::ops::init::{self, NewFile};
use crate::report::terminal::{near_misses, style};
use crate::text::words::count;
use crate::workspace::Workspace;

const CI_STEP: &str = "
For pull requests in GitHub Actions, where OWNER/roadmap is the repository that hosts this tool:

      - uses: actions/checkout@v7
        with:
          fetch-depth: 0   # line references are dated from history
      - uses: OWNER/roadmap@main   # installs roadmap, and runs it
        with:
          args: check --since origin/${{ github.base_ref }} --allow-fixable --format github

A pull request then fails only on what it brings, also after an upgrade.
It need not repair the line references that it shifts.
Run `roadmap fix` on main afterwards; docs/ci.md in the manual has a workflow for that.

Next: `roadmap check`, then `roadmap fix` and `roadmap suggest`, then `roadmap check --write-baseline` \
to accept what is left.
";

/// Write a short roadmap.yaml for this repository, and print the CI step
#[derive(clap::Args)]
pub struct InitArgs {
    /// Set up coding agents instead: instructions, the MCP server, a skill and a stop hook
    #[arg(long)]
    agents: bool,
}

/// A file that is there already is never changed. What it lacks is printed, for the user to add.
fn set_up_agents(session: &Session) -> Result<Status> {
    let mut out = String::new();
    for (file, sign) in init::agent_files(session.workspace.snapshot()) {
        if file.path == init::CLAUDE_RULE {
            out += "Claude Code reads CLAUDE.md in place of AGENTS.md, so it gets a rule of its own.\n";
        }
        let existing = session.workspace.snapshot().text(&file.path);
        if file.create(session.workspace.root())? {
            out += &format!("Wrote {}.\n", file.path);
        } else if existing.is_ok_and(|text| text.as_str().contains(sign)) {
            out += &format!("Kept {}, which is set up already.\n", file.path);
        } else {
            let NewFile { path, content } = file;
            out += &format!("Kept {path} as it is. Add this to it:\n\n{content}\n");
        }
    }
    out += "Agents run `tick`, `run` and `bite` in their shell. To offer those over MCP too, \
            add \"--allow-run\" to the server's arguments.\n";
    let config = session.workspace.config();
    if !config.settings.bitten {
        out += &format!(
            "To tick a box only if its tests also catch a mutation, add `bitten: true` to {}. \
             `tick` then runs changed code, so do that where the tests can do no harm.\n",
            config.path
        );
    }
    done(&out)
}

pub fn init(session: &Session, args: &InitArgs) -> Result<Status> {
    if args.agents {
        return set_up_agents(session);
    }
    let model = session.model(Question::Citations, &[])?;
    let mut roadmaps = model.roadmaps();
    roadmaps.retain(|roadmap| roadmap.document.counts());
    let mut out = format!(
        "Found {} in {}, and {}.\n",
        count(Tally::of(in_scope(&model)).total, "criterion"),
        count(roadmaps.len(), "document"),
        count(model.live_references().len(), "live line reference")
    );
    for file in init::files(&model) {
        if file.create(session.workspace.root())? {
            out += &format!("Wrote {}.\n", file.path);
        } else {
            out += &format!("Kept {} as it is.\n", file.path);
        }
    }
    if model.criteria().len() == 0 && init::is_mature(&model.snapshot) {
        out += &format!(
            "No criterion was found, and this repository is too far along for a placeholder.{}\n\
             Name its plan under `specs:` in {}, or write one like this:\n\n{}",
            near_misses::notes(&model),
            model.config.path,
            style::indent(init::STARTER)
        );
    }
    done(&(out + CI_STEP))
}

/// Serve diagnostics, quick fixes and navigation to an editor, by the Language Server Protocol
#[derive(clap::Args)]
pub struct LspArgs {
    /// Speak on standard input and output, as it does anyway; some editors pass this
    #[arg(long)]
    stdio: bool,
    /// Results, from the root, that the hover of a criterion shows while they are fresh
    #[arg(long, value_name = "FILE", num_args = 1..)]
    results: Vec<String>,
}

pub fn lsp(options: &Options, args: &LspArgs) -> Result<Status> {
    let open = |folder: Option<&Path>| options.workspace(folder, Workspace::unread);
    let was_shut_down = crate::lsp::serve(&open, &args.results)?;
    Ok(Status::passed_if(was_shut_down))
}

/// Serve a coding agent with the Model Context Protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roadmap mcp
  roadmap mcp --allow-write --allow-run")]
pub struct McpArgs {
    /// Add the tools `link` and `fix`, which edit files
    #[arg(long)]
    allow_write: bool,
    /// Add `run`, which executes the documents' proofs, and `bite`, which runs them on changed
    /// code; with --allow-write, `tick` too
    #[arg(long)]
    allow_run: bool,
}

pub fn mcp(options: &Options, args: &McpArgs) -> Result<Status> {
    let permissions = Permissions {
        may_write: args.allow_write,
        may_run: args.allow_run,
    };
    let options = options.clone();
    let open = move || Ok(Session::new(&options, Workspace::open)?.workspace);
    mcp::serve(Arc::new(open), permissions, STACK_BYTES)?;
    Ok(Status::Passed)
}
