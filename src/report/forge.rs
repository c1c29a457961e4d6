//! Links to a line on the forge at the exact commit, with no credentials in them.

use crate::model::Model;
use crate::text::pattern;

#[derive(Clone, Default)]
pub struct Forge {
    /// With `{path}` and `{line}` still to fill in.
    pattern: Option<String>,
    /// `owner/name`, if there is a remote.
    pub project: Option<String>,
}

pub fn encode_path(path: &str) -> String {
    path.bytes()
        .map(|byte| {
            if byte.is_ascii_alphanumeric() || b"/-_.~".contains(&byte) {
                char::from(byte).to_string()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect()
}

/// The host and the project's path, from an HTTP, SSH or scp-like address.
fn parse_remote(url: &str) -> Option<(String, String)> {
    let form = pattern!(
        r"^(?:(https?|ssh|git)://)?(?:[^/]*@)?([A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+)(:[0-9]+)?[:/]([^?#@]+?)(?:\.git)?/?(?:[?#].*)?$"
    );
    let remote = form.captures(url.trim())?;
    let is_web = remote
        .get(1)
        .is_some_and(|scheme| scheme.as_str().starts_with("http"));
    let port = remote
        .get(3)
        .filter(|_| is_web)
        .map_or("", |port| port.as_str());
    Some((
        format!("{}{port}", remote[2].trim_start_matches("ssh.")),
        remote[4].to_owned(),
    ))
}

impl Forge {
    pub fn new(model: &Model) -> Self {
        let remote = model
            .snapshot
            .history()
            .and_then(|history| history.git.remote_url())
            .and_then(|url| parse_remote(&url));
        let known = remote.as_ref().and_then(|(host, project)| {
            let tail = match host {
                _ if host.contains("github") => "blob/{commit}/{path}{plain}#L{line}",
                _ if host.contains("gitlab") => "-/blob/{commit}/{path}{plain}#L{line}",
                _ if host == "bitbucket.org" => "src/{commit}/{path}#lines-{line}",
                _ if host == "codeberg.org" => "src/commit/{commit}/{path}#L{line}",
                _ => return None,
            };
            Some(format!("https://{host}/{}/{tail}", encode_path(project)))
        });
        let configured = model.config.settings.links.as_ref().map(|links| {
            pattern!("://[^/]*@")
                .replace(links, "://")
                .replace([' ', '(', ')', '<', '>', '"'], "")
        });
        let pattern = configured
            .or(known)
            .zip(model.snapshot.tip())
            .map(|(pattern, tip)| pattern.replace("{commit}", &tip.id.to_string()));
        Self {
            pattern,
            project: remote.map(|(_, project)| project),
        }
    }

    pub fn link(&self, path: &str, line: u32) -> Option<String> {
        // A rendered Markdown file has no line anchors.
        let plain = if crate::config::Scope::is_markdown(path) {
            "?plain=1"
        } else {
            ""
        };
        Some(
            self.pattern
                .as_ref()?
                .replace("{plain}", plain)
                .replace("{line}", &line.to_string())
                .replace("{path}", &encode_path(path)),
        )
    }
}
