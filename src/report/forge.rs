//! Links to a line on the forge at the exact commit, with no credentials in them.

use gix_url::Scheme;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::config::Scope;
use crate::model::Model;
use crate::text::pattern;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

const PUBLIC_FORGES: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];

#[derive(Clone, Default)]
pub struct Forge {
    /// With `{path}` and `{line}` still to fill in.
    pattern: Option<String>,
    /// `owner/name`, if there is a remote.
    pub project: Option<String>,
}

/// Where a remote's web pages are.
struct Remote {
    /// With its port, if that is a web server's.
    host: String,
    project: String,
}

pub fn encode_path(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string()
}

impl Forge {
    pub fn new(model: &Model) -> Self {
        let address = model
            .snapshot
            .history()
            .and_then(|history| history.git.remote_url());
        let remote = address.and_then(|address| Remote::parse(&address));
        let pattern = match &model.config.settings.links {
            Some(configured) => Some(make_safe(configured)),
            None => remote.as_ref().and_then(Remote::link_pattern),
        };
        let commit = model.snapshot.tip().map(|tip| tip.id.to_string());
        Self {
            pattern: pattern
                .zip(commit)
                .map(|(it, id)| it.replace("{commit}", &id)),
            project: remote.map(|remote| remote.project),
        }
    }

    pub fn link(&self, path: &str, line: u32) -> Option<String> {
        // A rendered Markdown file has no line anchors.
        let plain = if Scope::is_markdown(path) {
            "?plain=1"
        } else {
            ""
        };
        let link = self.pattern.as_ref()?.replace("{plain}", plain);
        Some(
            link.replace("{line}", &line.to_string())
                .replace("{path}", &encode_path(path)),
        )
    }
}

/// Removes credentials, and the characters that would end a link in Markdown or HTML.
fn make_safe(link: &str) -> String {
    pattern!("://[^/]*@")
        .replace(link, "://")
        .replace([' ', '(', ')', '<', '>', '"'], "")
}

/// The host that a name in `~/.ssh/config` stands for, if the name tells. People with two accounts
/// write `github.com-work` or `work.github.com`.
fn behind_alias(host: &str) -> Option<&str> {
    for forge in PUBLIC_FORGES {
        if let Some((before, after)) = host.split_once(forge)
            && (before.is_empty() || before.ends_with(['.', '-', '_']))
            && (after.is_empty() || after.starts_with(['-', '_']))
        {
            return Some(forge);
        }
    }
    // No top-level domain has a hyphen, except in Punycode.
    let top_level = host.rsplit('.').next()?;
    if top_level.contains('-') && !top_level.starts_with("xn--") {
        return None;
    }
    Some(host)
}

impl Remote {
    /// `None` for a remote that has no web pages, such as a folder or an alias for an SSH host.
    fn parse(address: &str) -> Option<Self> {
        let url = gix_url::parse(address.trim()).ok()?;
        let web_port = match url.scheme {
            Scheme::Http | Scheme::Https => url.port,
            Scheme::Ssh | Scheme::Git => None,
            Scheme::File | Scheme::Ext | Scheme::Helper(_) | Scheme::HelperUrl(_) => return None,
        };
        let mut host = url.host()?;
        if url.scheme == Scheme::Ssh {
            host = behind_alias(host)?;
        }
        if !pattern!(r"^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+$").is_match(host) {
            return None;
        }
        let mut host = host.trim_start_matches("ssh.").to_owned();
        if let Some(port) = web_port {
            host += &format!(":{port}");
        }

        // A query may hold a token, and an `@` in the path may follow part of a password.
        let path = url.path_query_fragment().path.to_string();
        let path = path.trim_matches('/');
        let project = path.strip_suffix(".git").unwrap_or(path);
        if project.is_empty() || project.contains(['@', '?', '#']) {
            return None;
        }
        Some(Self {
            host,
            project: project.to_owned(),
        })
    }

    /// `None` for a forge whose addresses are not known.
    fn link_pattern(&self) -> Option<String> {
        let host = &self.host;
        let tail = if host.contains("github") {
            "blob/{commit}/{path}{plain}#L{line}"
        } else if host.contains("gitlab") {
            "-/blob/{commit}/{path}{plain}#L{line}"
        } else if host == "bitbucket.org" {
            "src/{commit}/{path}#lines-{line}"
        } else if host == "codeberg.org" {
            "src/commit/{commit}/{path}#L{line}"
        } else {
            return None;
        };
        Some(format!(
            "https://{host}/{}/{tail}",
            encode_path(&self.project)
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::Remote;

    #[test]
    fn a_remote_gives_its_host_and_project_and_no_secret() {
        let cases = [
            (
                "https://me:secret@example.test/a/b.git",
                Some("example.test a/b"),
            ),
            (
                "https://example.test:8443/a/b.git/?token=secret",
                Some("example.test:8443 a/b"),
            ),
            ("git@example.test:a/b.git", Some("example.test a/b")),
            (
                "ssh://git@ssh.example.test:443/a/b/c",
                Some("example.test a/b/c"),
            ),
            ("https://me.too:1/secret@example.test/a/b", None),
            ("alias:a/b.git", None),
            ("/srv/git/b.git", None),
        ];
        for (address, expected) in cases {
            let found = Remote::parse(address).map(|it| format!("{} {}", it.host, it.project));
            assert_eq!(found.as_deref(), expected, "{address}");
        }
    }
}
