//! What a phase is called: by its number or version, or else by a slug of its title.

use crate::spec::Phase;
use crate::spec::stated;
use crate::text::pattern;

/// A longer slug is no easier to recognise, and harder to type.
const SLUG_WORDS: usize = 5;

/// The phase of a heading or a cell such as `Phase 2 — Loans`, `v0.3: Fines` or `M1`.
pub fn numbered(text: &str) -> Option<Phase> {
    let opening = pattern!(
        r"(?x) ^ [^\p{L}\p{N}]* (?: (?:[0-9]+\.)+[0-9]*\ )?
          (?: (?i: phase | milestone | stage | sprint | step | block | wave | epic | iteration )
              \ \#? (?<number> [A-Z]?[0-9]+ (?:\.[0-9]+)* [A-Za-z]? | [IVX]+ | [A-Z] )
            | (?i: (?: version | release | milestone ) \ )?
              (?<version> [vV][0-9]+ (?:\.[0-9x]+)* (?:-(?:alpha|beta|rc)[0-9.]*)?
                        | [0-9]+ (?:\.[0-9x]+)+ )
            | (?i: version | release ) \ (?<release> [0-9]+ )
            | (?<milestone> M[0-9]+ (?:\.[0-9]+)* )
          ) (?: $ | \.?\s | [-—–:,)\]] | \p{Extended_Pictographic} )"
    )
    .captures(text)?;
    let groups = ["number", "version", "release", "milestone"];
    let alias = groups.iter().find_map(|group| opening.name(group))?;
    let rest = &text[alias.end()..];
    // "Phase 1-3" and "v0.2 → v0.5" sum up several.
    if pattern!(r"^([-–]|\s*(→|->|to|through)\s*)v?[0-9]").is_match(rest) {
        return None;
    }
    let (title, _) = stated::split_heading(rest.trim_start_matches(['.', ']', ')', ',']));
    Some(Phase {
        alias: alias.as_str().to_owned(),
        number: alias
            .as_str()
            .trim_start_matches(['v', 'V', 'M'])
            .to_owned(),
        title,
        ..Phase::default()
    })
}

/// The phase of a heading that does not begin with a number.
pub fn titled(text: &str) -> Phase {
    let (mut title, _) = stated::split_heading(text);
    if title.is_empty() {
        // The state is all that `## Done` says.
        title = text.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    }
    let mut alias = match pattern!(r"\((v[0-9]+(?:\.[0-9x]+)+)\+?\)").captures(&title) {
        Some(version) => version[1].to_owned(),
        None => slug(&title),
    };
    if alias.is_empty() {
        alias = "untitled".to_owned();
    }
    Phase {
        alias,
        title,
        ..Phase::default()
    }
}

/// `web-ui` for `Web UI (#12)`.
pub fn slug(title: &str) -> String {
    let title = pattern!(r"\([^()]*\)")
        .replace_all(title, " ")
        .to_lowercase();
    let words = pattern!(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:\.[0-9]+)*").find_iter(&title);
    let words: Vec<&str> = words.take(SLUG_WORDS).map(|word| word.as_str()).collect();
    words.join("-")
}

#[cfg(test)]
mod tests {
    use super::{numbered, titled};

    #[test]
    fn a_phase_is_called_by_its_number_or_version() {
        for (heading, alias, title) in [
            ("v0.3 — Fines", "v0.3", "Fines"),
            ("🚀 Version 2.0: Fines", "2.0", "Fines"),
            ("0.3 Fines", "0.3", "Fines"),
            ("4.1 Phase 1: Loans", "1", "Loans"),
            ("Phase 2 — Loans ✅ COMPLETE", "2", "Loans"),
            ("Block S0 — Desk", "S0", "Desk"),
            ("M1", "M1", ""),
        ] {
            let phase = numbered(heading).expect(heading);
            assert_eq!((&*phase.alias, &*phase.title), (alias, title));
        }
        for heading in [
            "Phase 1-3",
            "v0.2 → v0.5",
            "Stage Lights",
            "Video",
            "3D views",
        ] {
            assert!(numbered(heading).is_none(), "{heading}");
        }
    }

    #[test]
    fn any_other_phase_is_called_by_a_slug() {
        assert_eq!(titled("Web UI & more (#12) ✅").alias, "web-ui-more");
        assert_eq!(titled("Near term (v0.3) — speed").alias, "v0.3");
        assert_eq!(titled("✅ Done").alias, "done");
        assert_eq!(titled("Später").alias, "später");
    }
}
