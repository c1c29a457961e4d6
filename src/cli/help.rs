//! The commands that describe the tool itself, and need no repository.

use anyhow::{Result, bail};
use clap::CommandFactory;

use super::{Cli, Status, done};
use crate::config::{Rule, Settings};
use crate::report::terminal::rules;

const JOBS: [(&str, &str); 6] = [
    ("See where things stand", "check status next show"),
    ("Link criteria to tests", "suggest link ids"),
    ("Prove and release", "run tick bite audit"),
    ("Keep line references true", "refs fix pin"),
    ("Report and review", "report graph diff impact"),
    ("Set up", "init lsp mcp explain completions man schema"),
];

/// The command line, with a help that lists the commands under their jobs, which clap cannot do.
pub fn grouped_by_job() -> clap::Command {
    let all = Cli::command();
    let mut template = "{about}\n\n{usage-heading} {usage}\n\n".to_owned();
    for (job, names) in JOBS {
        let commands = names
            .split(' ')
            .filter_map(|name| all.find_subcommand(name));
        let mut group = clap::Command::new(job)
            .subcommands(commands)
            .disable_help_subcommand(true)
            .max_term_width(100)
            .help_template("{subcommands}");
        template += &format!("{job}:\n  {}\n\n", group.render_help().to_string().trim());
    }
    all.help_template(template + "Options:\n{options}{after-help}")
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Markdown,
}

pub fn explain(name: Option<&str>, format: Format) -> Result<Status> {
    let Some(name) = name else {
        return done(&match format {
            Format::Text => rules::list(),
            Format::Markdown => rules::reference(),
        });
    };
    let Some(rule) = Rule::named(name) else {
        let help = match Rule::nearest(name) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`roadmap explain` lists them".to_owned(),
        };
        bail!("there is no rule `{name}`\nhelp: {help}");
    };
    done(&match format {
        Format::Text => rules::text(rule),
        Format::Markdown => rules::markdown(rule),
    })
}

pub fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "roadmap", &mut script);
    done(&String::from_utf8(script)?)
}

/// One page, with the options of every command in it.
pub fn man() -> Result<Status> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    let mut page = String::from_utf8(page)?;
    for command in Cli::command()
        .get_subcommands()
        .filter(|command| command.get_arguments().next().is_some())
    {
        let mut options = Vec::new();
        clap_mangen::Man::new(command.clone()).render_options_section(&mut options)?;
        page += &String::from_utf8(options)?.replace(
            ".SH OPTIONS",
            &format!(".SH \"ROADMAP {}\"", command.get_name().to_uppercase()),
        );
    }
    done(&page)
}

pub fn schema() -> Result<Status> {
    done(&(serde_json::to_string_pretty(&schemars::schema_for!(Settings))? + "\n"))
}
