//! Tells which other files some code may need, by the names that it has in it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use regex::regex;

use crate::language::{Language, Languages};

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The words of the lines that import something.
pub fn imported(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| ["import ", "require(", "mod "].iter().any(|sign| line.contains(sign))).flat_map(words)
}

/// Without the comments that start a line or follow a space, and without Python's long strings. Includes stay.
pub fn without_comments(text: &str) -> Cow<'_, str> {
    let comment_pattern =
        regex!(r#"(?m)(^[ \t]*#[ \t]*include\b)|(?:^|[ \t])(?:#.*|//.*|/\*(?s:.*?)\*/)|"""(?s:.*?)""""#);
    comment_pattern.replace_all(text, "$1")
}

/// Whether a script imports the module of this name, or has the name of its file.
pub fn loads(script: &str, stem: &str, language: &Language) -> bool {
    let code = without_comments(script);
    let is_file = |word: &str| {
        let name = word.rsplit('/').next().unwrap_or(word);
        let extension = name.strip_prefix(stem).and_then(|rest| rest.strip_prefix('.'));
        (name == stem && word.starts_with("./"))
            || extension.is_some_and(|own| language.extensions.iter().any(|known| known == own))
    };
    let is_loaded_by_name = ["import_module", "__import__"]
        .iter()
        .any(|call| ['"', '\''].iter().any(|quote| code.contains(&format!("{call}({quote}{stem}{quote}"))));
    imported(&code).any(|word| word == stem)
        || is_loaded_by_name
        || code.split(|c: char| c.is_whitespace() || "\"'`();,".contains(c)).any(is_file)
}

/// Whether a path in the text, or a change of folder, leads through a folder of this name.
pub fn has_folder(text: &str, folder: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(folder).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + folder.len()..]);
        let is_entered = ["cd", "-C", "-I", "-m"].iter().any(|sign| before.trim_end_matches(' ').ends_with(sign));
        (after.starts_with('/') && !before.ends_with(joins)) || (is_entered && !after.starts_with(joins))
    })
}

#[derive(Default)]
pub struct Mentions {
    words: HashSet<String>,
    /// The stems of the files that are included.
    included: HashSet<String>,
}

impl Mentions {
    pub fn add(&mut self, text: &str, languages: &Languages) {
        self.words.extend(words(text).map(str::to_owned));
        let patterns = languages.all().iter().filter_map(|language| language.include_pattern.as_ref());
        for found in patterns.filter(|_| text.contains("include")).flat_map(|pattern| pattern.captures_iter(text)) {
            let stem = found.get(1).and_then(|name| Path::new(name.as_str()).file_stem());
            self.included.extend(stem.map(|stem| stem.to_string_lossy().into_owned()));
        }
    }

    /// A C source goes with the header of its name. For other files, the name may stand anywhere.
    pub fn has(&self, name: &Path, languages: &Languages) -> bool {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        match languages.of_file(name).map_or(languages.is_code(name), |own| own.include_pattern.is_some()) {
            true => self.included.contains(&*stem),
            false => words(&stem).all(|word| self.words.contains(word)),
        }
    }
}

/// Moves to `needed` those of the `spare` files that it mentions, and those that they mention in turn.
pub fn add_needed<T>(
    needed: &mut Vec<T>,
    spare: &mut Vec<T>,
    languages: &Languages,
    name: impl Fn(&T) -> &Path,
    text: impl Fn(&T) -> String,
) {
    let (mut mentions, mut read) = (Mentions::default(), 0);
    while read < needed.len() && !spare.is_empty() {
        needed[read..]
            .iter()
            .filter(|own| languages.is_code(name(own)))
            .for_each(|own| mentions.add(&text(own), languages));
        read = needed.len();
        needed.extend(spare.extract_if(.., |own| mentions.has(name(own), languages)));
    }
}
