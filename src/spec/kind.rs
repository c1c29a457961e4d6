//! What a document was read as.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::dialect::DialectId;

/// A role that a document can play in any repository, or a spec in one of the dialects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Roadmap,
    Plan,
    Checklist,
    Dialect(DialectId),
    Tasks,
    EvidenceTable,
    /// Read for its citations alone.
    Prose,
}

impl Kind {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Roadmap => "roadmap",
            Self::Plan => "plan",
            Self::Checklist => "checklist",
            Self::Dialect(id) => id.get().name,
            Self::Tasks => "tasks",
            Self::EvidenceTable => "evidence-table",
            Self::Prose => "prose",
        }
    }

    /// What reports call a document of this kind.
    pub fn label(self) -> &'static str {
        match self {
            Self::Roadmap => "roadmap",
            Self::Plan => "plan",
            Self::Checklist => "acceptance list",
            Self::Dialect(id) => id.get().label,
            Self::Tasks => "task list",
            Self::EvidenceTable => "evidence table",
            Self::Prose => "prose document",
        }
    }

    /// Whether it lists criteria in no tool's format and in no full phases.
    pub fn is_informal(self) -> bool {
        match self {
            Self::Dialect(id) => id.get().is_informal,
            _ => self == Self::Checklist,
        }
    }

    fn all() -> impl Iterator<Item = Self> {
        let roles = [
            Self::Roadmap,
            Self::Plan,
            Self::Checklist,
            Self::Tasks,
            Self::EvidenceTable,
            Self::Prose,
        ];
        roles.into_iter().chain(DialectId::all().map(Self::Dialect))
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::all()
            .find(|kind| kind.name() == name)
            .ok_or_else(|| serde::de::Error::custom(format!("there is no kind `{name}`")))
    }
}

#[cfg(test)]
mod tests {
    use super::Kind;

    /// Two dialects with one name would change places in the cache.
    #[test]
    fn every_kind_is_read_back_as_itself() {
        for kind in Kind::all() {
            let stored = postcard::to_stdvec(&kind).expect("a kind can be stored");
            assert_eq!(postcard::from_bytes(&stored), Ok(kind));
        }
    }
}
