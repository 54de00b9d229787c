//! Compiler flags as users write them: a `[flags]` table in the file, and `c=-Wall -Werror` on the command line.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::model::ALL_LANGUAGES;

#[derive(Clone, Debug)]
pub struct CompilerFlags {
    pub language: String,
    pub words: Vec<String>,
}

fn split(line: &str) -> Result<Vec<String>, String> {
    shlex::split(line).ok_or_else(|| format!("{line:?} has an unclosed quote"))
}

impl std::str::FromStr for CompilerFlags {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = text.split_once('=').filter(|(id, _)| !id.trim_start().starts_with('-'));
        let (language, line) = named.unwrap_or((ALL_LANGUAGES, text));
        Ok(Self { language: language.trim().into(), words: split(line)? })
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of flags, such as [\"-Wall\"]")]
enum Words {
    Line(String),
    List(Vec<String>),
}

pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<CompilerFlags>, D::Error> {
    let table = toml::Value::deserialize(source)?;
    if !table.is_table() {
        return Err(D::Error::custom("flags are given by language, as in flags.c = [\"-Wall\"]"));
    }
    let entry = |(language, words)| match words {
        Words::Line(line) => Ok(CompilerFlags { language, words: split(&line).map_err(D::Error::custom)? }),
        Words::List(words) => Ok(CompilerFlags { language, words }),
    };
    let table: BTreeMap<String, Words> = table.try_into().map_err(D::Error::custom)?;
    table.into_iter().map(entry).collect()
}

pub fn serialize<S: Serializer>(all: &[CompilerFlags], target: S) -> Result<S::Ok, S::Error> {
    let mut table: BTreeMap<_, Vec<_>> = BTreeMap::new();
    all.iter().for_each(|flags| table.entry(&flags.language).or_default().extend(&flags.words));
    table.serialize(target)
}
