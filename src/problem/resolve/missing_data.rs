//! Data files that the problem's own arguments, commands and programs name, and that a run would not find.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Decision, Draft, FindingKind, shell_words};
use crate::problem::names::naming;
use crate::problem::settings::layers::{Layers, field};

/// A line with one of these starts is a comment or an import, and reads no data at run time.
const NOT_READING: [&str; 7] = ["#", "//", "/*", "* ", "--", "import ", "from "];

/// A longer command line is data, and looking up each of its words would take seconds.
const MOST_ARGUMENTS_EXAMINED: usize = 1000;

/// `files` must be known by now.
pub fn decisions(draft: &Draft, layers: &Layers, languages: &Languages) -> Vec<Decision> {
    let mut decisions = of_arguments(draft);
    // A unit test that fails is tried on the reference, which shows whether it lacks a file.
    let drivers =
        draft.rules.provided.iter().filter(|file| draft.rules.suite.is_none() && languages.is_code(&file.path));
    let drivers = drivers.map(|file| (&file.path, text::read(&file.path).unwrap_or_default()));
    for (path, code) in drivers.chain(draft.rules.lines.iter().map(|lines| (&layers.path, lines.run.clone()))) {
        decisions.extend(in_code(&code, path, tree::folder_of(path), draft, languages));
    }
    // A package's programs get what their format gives them.
    let is_stated = layers.plain(field!(checker)).or(layers.plain(field!(interactor))).is_some();
    for path in draft.checker.programs().into_iter().map(|program| &program.source.path).filter(|_| is_stated) {
        let code = text::read(path).ok().filter(|_| !tree::is_native_program(path)).unwrap_or_default();
        if let Some(file) = named_in(&code, tree::folder_of(path), draft, languages).next() {
            let why = format!("it names {}, but gets no file from around it", tree::without_dot(&file).display());
            let settled_by = "move the two into a folder of their own, and name that folder as the program";
            decisions.push(Decision::new(FindingKind::MissingCheckerData, path, why, settled_by));
        }
    }
    decisions
}

/// Reports a missing data file that submitted or provided `code` names. It is sought in `folder` and the problem's.
pub fn in_code(code: &str, path: &Path, folder: &Path, draft: &Draft, languages: &Languages) -> Option<Decision> {
    let is_given = |file: &PathBuf| {
        let copied = draft.files.iter().chain(draft.cases.iter().flat_map(|case| &case.files)).map(|(_, path)| path);
        copied
            .chain(draft.rules.provided.iter().map(|file| &file.path))
            .any(|given| given.file_name() == file.file_name())
    };
    let file = named_in(code, folder, draft, languages).find(|file| !is_given(file))?;
    let name = tree::without_dot(&file).display();
    let (why, advice) = match draft.hidden_files.iter().any(|(_, hidden)| tree::inode(hidden) == tree::inode(&file)) {
        true => (format!("only hidden cases name {name}, so the others do not get it"), "put a copy in their X.files"),
        false => (format!("programs will not find {name}, which this names"), "list it in `files`"),
    };
    let settled_by = format!("{advice}, or name a reference that passes without it");
    Some(Decision::new(FindingKind::MissingData, path, why, settled_by))
}

/// The words of the code that may be names of files or folders: those in quotes, and those with a dot or a slash.
fn words(code: &str) -> HashSet<&str> {
    let lines = code.lines().filter(|line| !NOT_READING.iter().any(|start| line.trim_start().starts_with(start)));
    let lines = lines.filter(|line| !line.contains("require("));
    let quoted = lines.clone().flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    let bare = lines
        .flat_map(|line| line.split(|character: char| !character.is_alphanumeric() && !"_-./".contains(character)));
    quoted.chain(bare.filter(|word| word.contains(['.', '/']))).flat_map(|path| path.split('/')).collect()
}

/// Returns the data files that `code` names in `folder`, in the problem's folder, or in subfolders that it names.
fn named_in<'a>(
    code: &'a str,
    folder: &Path,
    draft: &'a Draft,
    languages: &'a Languages,
) -> impl Iterator<Item = PathBuf> + 'a {
    let words = words(code);
    let named =
        |folder: &Path| tree::children_named(folder, |name| words.contains(&*tree::name_of(name))).unwrap_or_default();
    let root = (folder != draft.root).then_some(&*draft.root);
    let near: Vec<_> = [folder].into_iter().chain(root).flat_map(named).collect();
    let inner: Vec<_> = near.iter().filter(|folder| folder.is_dir()).flat_map(|folder| named(folder)).collect();
    near.into_iter().chain(inner).filter(move |file| {
        let name = tree::name_of(file);
        let is_of_case = naming::may_be_input(&name) || naming::looks_like_answer(&name);
        let is_program = languages.is_source_of_any(file) || languages.is_code(file) || tree::is_native_program(file);
        let is_granted =
            draft.readable.iter().any(|granted| tree::real_path(file).starts_with(tree::real_path(granted)));
        let is_stream = [&draft.input_file, &draft.output_file].iter().any(|stream| stream.as_ref() == Some(&name));
        file.is_file() && !(is_of_case || is_program || is_granted || is_stream || naming::is_stray(&name))
    })
}

fn of_arguments(draft: &Draft) -> Vec<Decision> {
    let mut decisions = Vec::new();
    for case in draft.cases.iter().filter(|case| case.words().next().is_some()) {
        let is_copied = |word: &str| {
            let name = Path::new(word.trim_start_matches("./"));
            draft.all_files().chain(&case.files).any(|(copy, _)| Path::new(copy) == name)
                || draft.rules.provided.iter().any(|file| file.name == name || file.full_name == name)
                || [&draft.input_file, &draft.output_file].iter().any(|stream| stream.as_deref() == Some(word))
                || case.writes.iter().any(|(written, _)| Path::new(written) == name)
        };
        let folders = [tree::folder_of(&case.stem), &draft.root, tree::folder_of(&draft.root)];
        // A command makes the files that it redirects to, and may start what a build has made.
        let is_answer = |path: &Path| case.texts.is_none() && naming::looks_like_answer(&tree::name_of(path));
        let is_made = |word: &str, path: &Path| {
            let makes = |line: &String| line.split('>').skip(1).any(|rest| shell_words(rest).next() == Some(word));
            case.command.as_ref().is_some_and(|line| makes(line) || tree::is_native_program(path) || is_answer(path))
        };
        let is_ours = |word: &str| {
            let mut paths = folders.iter().map(|folder| folder.join(word));
            Path::new(word).is_relative() && paths.any(|path| path.is_file() && !is_made(word, &path))
        };
        // An option may have its file after an equals sign.
        let words = case.words().take(MOST_ARGUMENTS_EXAMINED);
        let mut words = words.map(|word| word.split_once('=').map_or(word, |(_, value)| value));
        if let Some(word) = words.find(|word| is_ours(word) && !is_copied(word)) {
            let (place, settled_by) = match case.texts.is_some() || case.command.is_some() {
                true => (case.chief_file(), "list it in `files`".into()),
                false => (
                    case.companion("args"),
                    format!("put it in {}, or list it in `files`", tree::name_of(&case.companion("files"))),
                ),
            };
            let why = format!("programs will not find {word}");
            decisions.push(Decision::new(FindingKind::MissingData, &place, why, settled_by));
        }
    }
    decisions
}
