use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const MAX_SHARDS: usize = 10_000;

/// One of several equal parts of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    /// From 1.
    pub number: usize,
    pub count: usize,
}

impl Part {
    pub fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.number) && self.count <= MAX_SHARDS
    }
}

impl std::str::FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let part = text.split_once('/').and_then(parse).filter(|part| part.is_valid());
        part.ok_or_else(|| format!("write it as I/N, with I from 1 to N and N at most {MAX_SHARDS}"))
    }
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// Digests of what the whole run was given, by what they cover. They are the same on every machine.
pub type Fingerprints = BTreeMap<String, String>;

/// What `merge` needs to put a report in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    #[serde(flatten)]
    pub part: Part,
    pub fingerprints: Fingerprints,
    /// One for each problem of this report.
    pub places: Vec<Place>,
}

/// Positions in the whole run, from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub problem: usize,
    pub submissions: Vec<usize>,
}
