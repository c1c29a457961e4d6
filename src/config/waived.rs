//! What a waiver's `criterion` names: one name, or a list of them.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_yaml::Value;

/// It is never empty. Each name may be a range of IDs.
#[derive(Clone, Debug)]
pub struct Waived(Vec<String>);

/// The two forms, for the JSON Schema.
#[derive(Serialize, schemars::JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub(super) enum Written {
    One(String),
    Several(Vec<String>),
}

impl Waived {
    pub fn names(&self) -> &[String] {
        &self.0
    }
}

impl fmt::Display for Waived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}

impl Serialize for Waived {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let written = match &self.0[..] {
            [only] => Written::One(only.clone()),
            several => Written::Several(several.to_vec()),
        };
        written.serialize(output)
    }
}

impl<'de> Deserialize<'de> for Waived {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        const EXPECTED: &str = "`criterion` must be an ID, a range of IDs, or a list of those";
        let values = match Value::deserialize(input)? {
            Value::Sequence(values) => values,
            value => vec![value],
        };
        let mut names = Vec::new();
        for value in values {
            match value {
                Value::String(name) => names.push(name),
                Value::Number(number) => names.push(number.to_string()),
                _ => return Err(D::Error::custom(EXPECTED)),
            }
        }
        if names.is_empty() {
            return Err(D::Error::custom(EXPECTED));
        }
        Ok(Self(names))
    }
}
