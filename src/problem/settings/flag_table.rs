//! Compiler flags as users write them: a `[flags]` table in the file, and `c=-Wall -Werror` on the command line.

use std::collections::BTreeMap;

use schemars::JsonSchema;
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

/// Words in one text, which is split as a shell would split it, or in a list.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected words in quotes or a list of them, such as [\"-Wall\"]")]
#[schemars(inline)]
pub enum Words {
    Line(String),
    List(Vec<String>),
}

impl Words {
    pub fn list(&self) -> Result<Vec<String>, String> {
        let words = match self {
            Self::Line(line) => split(line)?,
            Self::List(words) => words.clone(),
        };
        if words.concat().contains('\0') { Err("a word cannot hold a zero byte".into()) } else { Ok(words) }
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<CompilerFlags>, D::Error> {
    let table = toml::Value::deserialize(source)?;
    if !table.is_table() {
        return Err(D::Error::custom("flags are given by language, as in flags.c = [\"-Wall\"]"));
    }
    let entry =
        |(language, words): (_, Words)| Ok(CompilerFlags { language, words: words.list().map_err(D::Error::custom)? });
    let table: BTreeMap<String, Words> = table.try_into().map_err(D::Error::custom)?;
    table.into_iter().map(entry).collect()
}

pub fn serialize<S: Serializer>(all: &[CompilerFlags], target: S) -> Result<S::Ok, S::Error> {
    let mut table: BTreeMap<_, Vec<_>> = BTreeMap::new();
    all.iter().for_each(|flags| table.entry(&flags.language).or_default().extend(&flags.words));
    table.serialize(target)
}
