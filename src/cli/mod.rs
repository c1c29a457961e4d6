//! The command line: the arguments of each command, and what it prints.

mod bite;
mod changes;
mod check;
mod fix;
mod gate;
mod graph;
mod help;
mod ids;
mod input;
mod link;
mod link_review;
mod log;
mod output;
mod output_file;
mod references;
mod report;
mod run;
mod session;
mod setup;
mod suggest;
mod work;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Parser, Subcommand, ValueEnum};

use crate::text::file_names;
use crate::workspace::Workspace;
use input::{At, Input};
use session::Session;

/// Syntax trees and filters are walked with recursion, to a bounded depth.
const STACK_BYTES: usize = 32 << 20;

const EXAMPLES: &str = "\
Examples:
  roadmap check                      Find unproven ticks and stale line references
  roadmap fix                        Repair the references that moved
  roadmap status                     See what is done, ready and blocked
  roadmap report -o status.html      Write a status page

Exit status: 0 passed, 1 found errors or missed the gate, 2 could not do the job.";

/// Checks that what a Markdown roadmap calls done is proven, and that its line references still
/// hold.
#[derive(Parser)]
#[command(name = "roadmap", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(flatten)]
    options: session::Options,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Status(work::StatusArgs),
    Next(work::NextArgs),
    Show(work::ShowArgs),
    Suggest(suggest::Args),
    Link(link::Args),
    Refs(references::RefsArgs),
    Fix(fix::Args),
    Pin(references::PinArgs),
    Audit(gate::AuditArgs),
    Run(run::Args),
    Tick(gate::TickArgs),
    Bite(bite::Args),
    Report(report::Args),
    Graph(graph::Args),
    Diff(changes::DiffArgs),
    Impact(changes::ImpactArgs),
    Ids(ids::Args),
    Mcp(setup::McpArgs),
    Lsp(setup::LspArgs),
    Init(setup::InitArgs),
    /// Say why a rule matters and what to do about it, or list the rules
    Explain {
        /// A rule's name, such as moved-ref
        rule: Option<String>,
        #[arg(long, value_enum, default_value_t)]
        format: help::Format,
    },
    /// Print the completions for a shell
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the manual page, as roff
    Man,
    /// Print the JSON Schema of roadmap.yaml
    Schema,
}

impl Command {
    /// The paths and `--at` of a command that can read standard input.
    fn input_arguments(&self) -> Option<(&[String], &At)> {
        match self {
            Self::Check(args) => Some((&args.paths, &args.at)),
            Self::Refs(args) => Some((&args.paths, &args.at)),
            Self::Fix(args) => Some((&args.paths, &args.at)),
            _ => None,
        }
    }

    /// Whether it writes documents, the lock or the baseline.
    fn edits_the_repository(&self) -> bool {
        match self {
            Self::Check(args) => args.write_baseline,
            Self::Fix(args) => !args.dry_run && !args.paths.iter().any(|path| path == "-"),
            Self::Ids(args) => !args.dry_run,
            Self::Link(args) => !args.dry_run,
            Self::Pin(_) | Self::Tick(_) => true,
            _ => false,
        }
    }
}

/// The exit status, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Passed = 0,
    Failed = 1,
    Unable = 2,
}

impl Status {
    fn passed_if(condition: bool) -> Self {
        if condition {
            Self::Passed
        } else {
            Self::Failed
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum TextOrJson {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Prose {
    #[default]
    Text,
    Json,
    Markdown,
}

/// The end of a command that only shows something.
fn done(text: &str) -> Result<Status> {
    output::print(text).map(|()| Status::Passed)
}

pub fn main() -> ExitCode {
    let cli = parse_arguments();
    // Without the larger pool, rayon's default one does the same work.
    let _ = rayon::ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build_global();
    match log::start().and_then(|()| run_with_a_large_stack(cli)) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            output::warn(&format!("error: {error:#}"));
            ExitCode::from(Status::Unable as u8)
        }
    }
}

fn parse_arguments() -> Cli {
    let mut flattened = Vec::new();
    for argument in std::env::args_os() {
        let argument = argument.to_string_lossy();
        file_names::note(&argument);
        flattened.push(file_names::one_line(&argument));
    }
    // clap prints the argument that it refuses, so its message is made from the flattened ones.
    Cli::try_parse().unwrap_or_else(|error| {
        let harmless = help::grouped_by_job().try_get_matches_from(flattened).err();
        harmless.unwrap_or(error).exit()
    })
}

fn run_with_a_large_stack(cli: Cli) -> Result<Status> {
    let worker = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || dispatch(cli))?;
    match worker.join() {
        Ok(outcome) => outcome,
        Err(_panic) => bail!("this is a fault in roadmap itself; please report it"),
    }
}

fn dispatch(Cli { options, command }: Cli) -> Result<Status> {
    let _command = tracing::info_span!("command").entered();
    let in_repository = |job: &dyn Fn(&Session) -> Result<Status>| {
        let mut session = Session::new(&options, Workspace::open)?;
        if let Some(warning) = session.workspace.recover(command.edits_the_repository())? {
            output::warn(&warning);
        }
        if let Some((paths, at)) = command.input_arguments() {
            session.input = Input::read(&mut session.workspace, paths, at)?;
        }
        let status = job(&session);
        // The cache would keep a copy of text that is not the repository's.
        if session.input.is_none() {
            session.workspace.save_cache();
        }
        // The process is about to end, which frees all that was read at once.
        std::mem::forget(session);
        status
    };
    match &command {
        Command::Check(args) if args.watch => check::watch(&options, args),
        Command::Check(args) if args.staged => check::run_staged(&options, args),
        Command::Check(args) => in_repository(&|session| check::run(session, args)),
        Command::Status(args) => in_repository(&|session| work::status(session, args)),
        Command::Next(args) => in_repository(&|session| work::next(session, args)),
        Command::Show(args) => in_repository(&|session| work::show(session, args)),
        Command::Suggest(args) => in_repository(&|session| suggest::run(session, args)),
        Command::Link(args) => in_repository(&|session| link::run(session, args)),
        Command::Refs(args) => in_repository(&|session| references::refs(session, args)),
        Command::Fix(args) => in_repository(&|session| fix::run(session, args)),
        Command::Pin(args) => in_repository(&|session| references::pin(session, args)),
        Command::Audit(args) => in_repository(&|session| gate::audit(session, args)),
        Command::Run(args) => in_repository(&|session| run::run(session, args)),
        Command::Tick(args) => in_repository(&|session| gate::tick(session, args)),
        Command::Bite(args) => in_repository(&|session| bite::run(session, args)),
        Command::Report(args) => in_repository(&|session| report::run(session, args)),
        Command::Graph(args) => in_repository(&|session| graph::run(session, args)),
        Command::Diff(args) => in_repository(&|session| changes::diff(session, args)),
        Command::Impact(args) => in_repository(&|session| changes::impact(session, args)),
        Command::Ids(args) => in_repository(&|session| ids::run(session, args)),
        Command::Mcp(args) => setup::mcp(&options, args),
        Command::Lsp(args) => setup::lsp(&options, args),
        Command::Init(args) => in_repository(&|session| setup::init(session, args)),
        Command::Explain { rule, format } => help::explain(rule.as_deref(), *format),
        Command::Completions { shell } => help::completions(*shell),
        Command::Man => help::man(),
        Command::Schema => help::schema(),
    }
}
