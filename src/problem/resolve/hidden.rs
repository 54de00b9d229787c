//! Which cases are hidden, and which data files belong to those cases alone.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use log::info;
use regex::regex;

use super::selection;
use crate::files::{own_output, text, tree};
use crate::model::{Case, DataFiles, Draft};
use crate::problem::settings::layers::{Layers, field};

const HIDING_WORDS: [&str; 3] = ["hidden", "secret", "private"];
const NEGATIONS: [&str; 3] = ["not", "non", "un"];

/// `hiddenTest1` and `hiddentest1` both have the one word `hidden`.
fn telling_words(name: &str) -> Vec<String> {
    // These words say nothing about a case, wherever they stand in its name.
    let filler = regex!("tests?|cases?|data|inputs?");
    let words = regex!("[A-Z]+[a-z]*|[a-z]+|[^ -~]+").find_iter(name);
    let words = words.map(|word| filler.replace_all(&word.as_str().to_lowercase(), "").into_owned());
    words.filter(|word| !word.is_empty()).collect()
}

fn is_only(name: &str, wanted: &[&str]) -> bool {
    matches!(&telling_words(name)[..], [only] if wanted.contains(&only.as_str()))
}

fn says(name: &str, wanted: &[&str]) -> bool {
    let words = telling_words(name);
    let has_any = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    has_any(wanted) && !has_any(&NEGATIONS)
}

/// Whether a case's name says that it is not for students. Its last part may be about its subject, as in
/// `secret-message`, so there the word must stand alone.
pub fn is_hiding_name(name: &str) -> bool {
    let (folders, last) = name.rsplit_once('/').unwrap_or(("", name));
    folders.split('/').any(|folder| says(folder, &HIDING_WORDS)) || is_only(last, &HIDING_WORDS)
}

/// Hides the cases in `folder` whose names, or whose folders' names, say that they are hidden.
pub fn hide_by_name(draft: &mut Draft, folder: &Path, is_configured: bool) {
    let (root, folder) = (tree::real_path(&draft.root), tree::real_path(folder));
    // A problem may well be called `secret`, or lie in a folder called `private`.
    let is_hiding_place =
        [&root, tree::folder_of(&root)].iter().any(|place| is_only(&tree::name_of(place), &["hidden"]))
            || ((folder != root || !is_configured) && is_only(&tree::name_of(&folder), &HIDING_WORDS));
    let by_name: Vec<_> = draft.cases.iter().map(|case| is_hiding_name(&case.name)).collect();
    let hides_all = is_hiding_place && !by_name.contains(&true);
    for (case, is_hidden) in draft.cases.iter_mut().zip(by_name) {
        case.hidden |= is_hidden || (hides_all && !case.sample);
    }
    let count = draft.cases.iter().filter(|case| case.hidden).count();
    if count > 0 {
        info!("{}: hidden by name, unless the setting `hidden` says otherwise", text::counted(count, "case"));
    }
}

/// The key `hidden` overrides names and packages, unless it lists only cases that they show. `--hidden` only adds.
pub fn apply(draft: &mut Draft, layers: &Layers, of_tables: &[(usize, bool)]) -> Result<()> {
    let named = layers.all(field!(hidden), |glob, origin| {
        selection::matching(&draft.cases, glob, "the glob").map(|cases| (cases, origin.is_flag))
    })?;
    let of_key: Vec<_> = named.iter().filter(|(_, is_flag)| !is_flag).flat_map(|(cases, _)| cases).collect();
    if layers.has_key("hidden") && (of_key.is_empty() || of_key.iter().any(|&&index| draft.cases[index].hidden)) {
        draft.cases.iter_mut().for_each(|case| case.hidden = case.test.as_ref().is_some_and(|test| test.is_hidden));
    }
    let named = named.into_iter().flat_map(|(cases, _)| cases);
    let mut stated: Vec<_> = named.map(|index| (index, true)).chain(of_tables.iter().copied()).collect();
    stated.sort_by_key(|(_, is_hidden)| *is_hidden);
    stated.into_iter().for_each(|(index, is_hidden)| draft.cases[index].hidden = is_hidden);
    Ok(())
}

/// The words of some texts that may be paths.
#[derive(Default)]
pub struct Mentions(HashSet<PathBuf>);

impl Mentions {
    pub fn add(&mut self, text: &str) {
        let words = text.split(|character: char| character.is_whitespace() || "\"'=,;:()<>".contains(character));
        self.0
            .extend(words.filter(|word| word.contains(['.', '/'])).map(|word| tree::without_dot(word.as_ref()).into()));
    }

    /// An argument is a path even without a dot, and so is what follows the sign in `--input=data`.
    pub fn add_arguments<'a>(&mut self, cases: impl Iterator<Item = &'a Case>) {
        let words: Vec<_> = cases.flat_map(Case::words).collect();
        let words = words.iter().flat_map(|word| word.split('=').chain([*word]));
        self.0.extend(words.map(|word| tree::without_dot(word.as_ref()).into()));
    }

    /// Whether the name or its end is mentioned, since a program may put a folder in front.
    pub fn has_file(&self, name: &Path) -> bool {
        ends_of(name).any(|end| self.0.contains(&end))
    }

    /// `data.txt` means the file of that name, and not `hidden/data.txt` as well.
    fn has_file_among(&self, name: &Path, names: &HashSet<&Path>) -> bool {
        ends_of(name).any(|end| self.0.contains(&end) && (end == name || !names.contains(&*end)))
    }

    fn has_folder_of(&self, name: &Path) -> bool {
        tree::folders_above(name).any(|folder| self.0.contains(folder))
    }
}

/// Returns the data files that only hidden cases use, each with whether only its stem shows that.
/// `code` holds the drivers and commands, which may name files too.
pub fn data_files<'a>(draft: &Draft, files: &[(&'a Path, &'a Path)], code: &[String]) -> HashMap<&'a Path, bool> {
    let (hidden, visible): (Vec<&Case>, Vec<&Case>) = draft.cases.iter().partition(|case| case.hidden);
    if hidden.is_empty() || files.is_empty() {
        return HashMap::new();
    }
    let [mut by_hidden, mut by_visible, mut in_texts, mut in_data] = <[Mentions; 4]>::default();
    by_hidden.add_arguments(hidden.iter().copied());
    by_visible.add_arguments(visible.iter().copied());
    hidden.iter().for_each(|case| by_hidden.add(&input_of(case, &own_output::head_of)));
    let names: HashSet<_> = files.iter().map(|(name, _)| *name).collect();
    let is_in = |mentions: &Mentions, name: &Path| mentions.has_file_among(name, &names);
    let is_marked = |name: &Path| {
        tree::folder_of(name).iter().any(|folder| says(&folder.to_string_lossy(), &HIDING_WORDS))
            || says(&tree::name_of(name), &["hidden"])
    };
    let by_stem = named_by_stem(&hidden, &visible, &names);
    let by_name = |name: &Path| is_marked(name) || is_in(&by_hidden, name) || by_hidden.has_folder_of(name);
    let is_candidate = |name: &Path| {
        (by_name(name) || by_stem.contains(name)) && !(is_in(&by_visible, name) || by_visible.has_folder_of(name))
    };
    let (candidates, shared): (Vec<_>, Vec<_>) = files.iter().copied().partition(|(name, _)| is_candidate(name));
    if !candidates.is_empty() {
        let reference = draft.reference.iter().filter_map(|tool| Some(tool.source()?.path.as_path()));
        reference.filter_map(|path| text::read(path).ok()).for_each(|text| in_texts.add(&text));
        visible.iter().for_each(|case| in_texts.add(&input_of(case, &read_whole)));
        code.iter().for_each(|text| in_texts.add(text));
        // A short data file may be a list of further ones, but also a README.
        shared.iter().for_each(|(_, path)| in_data.add(&String::from_utf8_lossy(&own_output::head_of(path))));
    }
    let is_for_all = |name: &Path| is_in(&in_texts, name) || (is_in(&in_data, name) && !is_marked(name));
    candidates.into_iter().filter(|(name, _)| !is_for_all(name)).map(|(name, path)| (path, !by_name(name))).collect()
}

/// The text of a case's input. `read` says how much of a file counts.
fn input_of(case: &Case, read: &dyn Fn(&Path) -> Vec<u8>) -> String {
    case.texts.as_ref().map_or_else(|| text::decode(&read(&case.input)).into_owned(), |texts| texts.input.clone())
}

/// The words of a case's command line, and then its input.
pub fn prompt_of(case: &Case, read: &dyn Fn(&Path) -> Vec<u8>) -> String {
    format!("{} {}", case.words().collect::<Vec<_>>().join(" "), input_of(case, read))
}

fn read_whole(path: &Path) -> Vec<u8> {
    text::read_small(path).unwrap_or_default()
}

/// Returns the hidden files that a visible input names, for an input generated after [`data_files`] chose them.
pub fn hidden_files_named_in(draft: &Draft, input: &[u8]) -> DataFiles {
    let (text, mut mentions) = (String::from_utf8_lossy(input), Mentions::default());
    mentions.add(&text);
    let names = draft.all_files().map(|(name, _)| Path::new(name)).collect();
    let stems: HashSet<_> = draft.hidden_by_stem.iter().filter_map(|name| Path::new(name).file_stem()).collect();
    let named_stems: HashSet<_> = text.split_whitespace().map(OsStr::new).filter(|word| stems.contains(word)).collect();
    let is_named = |name: &String| {
        let has_stem = Path::new(name).file_stem().is_some_and(|stem| named_stems.contains(stem));
        mentions.has_file_among(name.as_ref(), &names) || (has_stem && draft.hidden_by_stem.contains(name))
    };
    draft.hidden_files.iter().filter(|(name, _)| is_named(name)).cloned().collect()
}

/// The files that only hidden cases name without their extension, as `map7` names `maps/map7.txt`. Any word may be a
/// file's by chance, so a visible case must name another file of that folder and type in the same way.
fn named_by_stem<'a>(hidden: &[&Case], visible: &[&Case], names: &HashSet<&'a Path>) -> HashSet<&'a Path> {
    let named_by = |cases: &[&Case], read: &dyn Fn(&Path) -> Vec<u8>| {
        let mut unnamed: HashMap<_, Vec<&Path>> = HashMap::new();
        names.iter().for_each(|name| unnamed.entry(name.file_stem().unwrap_or_default()).or_default().push(name));
        let mut named = HashSet::new();
        for case in cases {
            let text = prompt_of(case, read);
            named.extend(text.split_whitespace().filter_map(|word| unnamed.remove(OsStr::new(word))).flatten());
        }
        named
    };
    let mut of_hidden: HashSet<&Path> = named_by(hidden, &own_output::head_of);
    if !of_hidden.is_empty() {
        let of_visible = named_by(visible, &read_whole);
        let kinds: HashSet<_> = of_visible.iter().map(|name| (name.parent(), name.extension())).collect();
        of_hidden.retain(|name| !of_visible.contains(name) && kinds.contains(&(name.parent(), name.extension())));
    }
    of_hidden
}

/// Returns the ends of a path: `a/b/c` gives `a/b/c`, `b/c` and `c`.
fn ends_of(name: &Path) -> impl Iterator<Item = PathBuf> {
    (0..name.iter().count()).map(|start| name.iter().skip(start).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_hide() {
        for name in [
            "hidden/1",
            "Secret/a/b",
            "a/private/1",
            "hidden_tests/1",
            "tests-private/1",
            "hidden3",
            "test_hidden_2",
            "hiddenTests/1",
            "testsHidden/1",
            "hidden_large/1",
            "hiddenTest1",
            "privatetest1",
            "HIDDEN/1",
        ] {
            assert!(is_hiding_name(name), "{name}");
        }
        for name in
            ["public/1", "1", "secret-message", "hidden_files", "not_hidden/1", "privateer/1", "nonHidden/1", "."]
        {
            assert!(!is_hiding_name(name), "{name}");
        }
    }
}
