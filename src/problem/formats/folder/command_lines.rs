//! Cases whose whole command line is in `X.run` or `X.cmd`, as OSTEP's projects have them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use regex::{Captures, regex};

use crate::files::{own_output, text, tree};
use crate::model::{Case, Checker, Comparison, DataFiles, Decision, Draft, FindingKind, PROGRAM, shell_words};
use crate::problem::names::listing::OSTEP_RESULTS;
use crate::problem::resolve::{building, data_files};
use crate::problem::settings::layers::{Layers, field};

const EXTENSIONS: [&str; 2] = ["run", "cmd"];
/// OSTEP's lines know the folder of cases by this name.
const TESTS: &str = "tests";

pub fn is_command_line(path: &Path) -> bool {
    EXTENSIONS.iter().any(|extension| tree::has_extension(path, extension))
}

/// Gives the cases their commands, and the files that those name. `files` are all that were searched for cases.
pub fn apply(draft: &mut Draft, files: &[PathBuf], layers: &Layers) -> Result<()> {
    let present: HashSet<_> = files.iter().filter(|file| is_command_line(file)).collect();
    if present.is_empty() {
        return Ok(());
    }
    let mut lines = Vec::new();
    for (index, case) in draft.cases.iter().enumerate().filter(|(_, case)| !case.companion("args").exists()) {
        let path =
            EXTENSIONS.map(|extension| case.companion(extension)).into_iter().find(|path| present.contains(path));
        let Some(path) = path else { continue };
        let line = text::read(&path)?;
        let has_helpers = ["pre", "other"].iter().any(|extension| case.companion(extension).is_file());
        if has_helpers || adds_something(&line, &tree::name_of(&case.input)) {
            lines.push((index, building::shell_line(&line).with_context(|| path.display().to_string())?, path));
        }
    }
    let answers: HashSet<_> = draft.cases.iter().flat_map(Case::answer_files).collect();
    let stems: HashSet<_> = draft.cases.iter().filter(|case| case.has_answer).map(|case| case.stem.clone()).collect();
    let is_helper = |path: &Path| !answers.contains(path) && !stems.contains(&path.with_extension(""));
    let starts_above = lines.iter().any(|(index, line, _)| prefix_in(line, &draft.cases[*index]).is_some());
    for (index, line, path) in &lines {
        let case = &mut draft.cases[*index];
        let doubt = match with_program(line, layers.plain(field!(run)).map(String::as_str)) {
            Some(line) => set_command(case, line, starts_above, &is_helper)?,
            None => Some("it does not show where the submission starts"),
        };
        let settled_by = format!("write a line with {PROGRAM} that prints the output, or put the arguments in X.args");
        draft
            .findings
            .extend(doubt.map(|why| Decision::new(FindingKind::UnreadCommandLine, path, why, settled_by).into()));
    }
    // OSTEP's tester compares both streams with diff.
    let has_endings = |case: &Case| case.stderr.is_some() && case.exit_code.is_some();
    if !lines.is_empty() && lines.iter().all(|(index, ..)| has_endings(&draft.cases[*index])) {
        (draft.checker, draft.check_stderr) = (Checker::Compare(Comparison::Exact), true);
    }
    let given: HashSet<_> = draft.cases.iter().flat_map(|case| &case.files).map(|(_, path)| path.clone()).collect();
    draft.cases.retain(|case| case.has_answer || case.command.is_some() || !given.contains(&case.input));
    draft.findings.retain(|finding| !given.contains(Path::new(&finding.path)));
    Ok(())
}

/// Whether a command line does more than start the program on the case's `input`.
fn adds_something(line: &str, input: &str) -> bool {
    let spaced = line.replace('<', " < ");
    match spaced.split_whitespace().collect::<Vec<_>>()[..] {
        [] => false,
        [program] => !program.starts_with("./"),
        [_, "<", path] => !Path::new(path).ends_with(input),
        _ => true,
    }
}

/// The line with [`PROGRAM`] in the place of the submission. `run` is the problem's setting.
fn with_program(line: &str, run: Option<&str>) -> Option<String> {
    let local_program = regex!(r"(^|[\s|;&(])(\./[\w.+-]+)(\s|[<>|;&)]|$)");
    let is_binary = |word: &&str| Path::new(word).extension().is_none_or(|end| end == "out" || end == "exe");
    let words = local_program.captures_iter(line).filter_map(|found| Some(found.get(2)?.as_str()));
    let programs: BTreeSet<_> = words.filter(is_binary).collect();
    // What the problem's own lines build is in the working folder under its own name.
    let is_built = |run: &str| shell_words(run).next().is_some_and(|first| shell_words(line).any(|word| word == first));
    if line.contains(PROGRAM) || run.is_some_and(is_built) {
        return Some(line.into());
    }
    let program = programs.first().filter(|_| programs.len() == 1)?;
    let replace = |found: &Captures| match &found[2] == *program {
        true => format!("{}{PROGRAM}{}", &found[1], &found[3]),
        false => found[0].to_owned(),
    };
    Some(local_program.replace_all(line, replace).into_owned())
}

/// The name by which a line that is run from above the folder of cases knows that folder.
fn prefix_in(line: &str, case: &Case) -> Option<String> {
    let names = [TESTS.to_owned(), tree::name_of(&tree::real_path(tree::folder_of(&case.stem)))];
    let is_used = |name: &String| paths_in(line).any(|path| path.starts_with(name) && path.iter().count() > 1);
    names.into_iter().find(is_used)
}

fn paths_in(line: &str) -> impl Iterator<Item = &Path> {
    let words = shell_words(line).map(|word| word.split_once('=').map_or(word, |(_, value)| value));
    let paths = words.map(|word| tree::without_dot(word.as_ref()));
    paths.filter(|path| path.components().all(|part| matches!(part, Component::Normal(_))) && path.iter().count() > 0)
}

/// Returns why the line cannot be used, if it cannot.
fn set_command(
    case: &mut Case,
    mut line: String,
    starts_above: bool,
    is_helper: &dyn Fn(&Path) -> bool,
) -> Result<Option<&'static str>> {
    let (before, other) = (case.companion("pre"), case.companion("other"));
    if before.is_file() {
        line = format!("{{ {}\n}} >/dev/null 2>&1 </dev/null\n{line}", text::read(&before)?.trim());
    }
    if other.is_file() {
        case.writes.push((format!("{OSTEP_RESULTS}/{}", tree::name_of(&other)), other));
    }
    if line.contains(OSTEP_RESULTS) || !case.writes.is_empty() {
        line = format!("mkdir -p {OSTEP_RESULTS}; {line}");
    }
    let prefix = if starts_above { prefix_in(&line, case).unwrap_or(TESTS.into()) } else { String::new() };
    let (folder, prefix) = (tree::folder_of(&case.stem), Path::new(&prefix));
    let matched = matched_files(&line, folder, prefix);
    if matched
        .iter()
        .map(|name| folder.join(name))
        .any(|path| !is_helper(&path) && path.with_extension("") != case.stem)
    {
        return Ok(Some("a pattern in it matches the files of other cases"));
    }
    let files = named_files(&line, matched, folder, prefix, is_helper)?;
    let is_given = |path: &Path| files.iter().any(|(_, given)| given == path);
    if case.answer_files().any(|answer| is_given(&answer)) {
        return Ok(Some("it or its X.pre names the case's own answer, which no program may be given"));
    }
    case.has_input &= !is_given(&case.input);
    case.files.splice(..0, files);
    case.command = Some(line);
    Ok(None)
}

/// The files of the `folder` that the shell's patterns in the line match.
fn matched_files(line: &str, folder: &Path, prefix: &Path) -> Vec<PathBuf> {
    let unquoted = regex!(r#""[^"]*"|'[^']*'|\\."#).replace_all(line, "\0");
    let words = unquoted.split(|character: char| character.is_whitespace() || "|&;<>()".contains(character));
    let patterns = words.filter(|word| word.contains(['*', '?', '[']) && !word.contains(".."));
    let patterns = patterns.filter_map(|word| tree::without_dot(word.as_ref()).strip_prefix(prefix).ok());
    let folder = tree::real_path(folder);
    let top = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
    let found = patterns.filter_map(|pattern| glob::glob(&top.join(pattern).to_string_lossy()).ok()).flatten();
    found.flatten().filter_map(|path| Some(path.strip_prefix(&folder).ok()?.into())).collect()
}

/// The `wanted` files of the `folder`, those that the line names, and the helpers that those files name in turn.
fn named_files(
    line: &str,
    mut wanted: Vec<PathBuf>,
    folder: &Path,
    prefix: &Path,
    is_helper: &dyn Fn(&Path) -> bool,
) -> Result<DataFiles> {
    let in_line = paths_in(line).filter_map(|path| path.strip_prefix(prefix).ok());
    wanted.extend(in_line.filter(|name| name.iter().count() > 0).map(Into::into));
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    while let Some(name) = wanted.pop() {
        let path = folder.join(&name);
        if !path.exists() || !seen.insert(name.clone()) || (path.is_file() && tree::is_native_program(&path)) {
            continue;
        }
        let found = data_files::below(&path, &prefix.join(name).to_string_lossy())?;
        // A folder of cases is no data, though a word may be its name.
        if path.is_dir() && !found.iter().all(|(_, file)| is_helper(file)) {
            continue;
        }
        files.extend(found);
        // A shell's input names scripts, with or without their folder. Any word may be a file's by chance.
        let head = String::from_utf8_lossy(&own_output::head_of(&path)).into_owned();
        let names = paths_in(&head).filter(|path| path.extension().is_some() || path.iter().count() > 1);
        let names = names.map(|path| path.strip_prefix(prefix).unwrap_or(path));
        wanted.extend(names.filter(|name| name.iter().count() > 0 && is_helper(&folder.join(name))).map(Into::into));
    }
    files.sort();
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_line_matters_only_if_it_adds_something() {
        for line in ["", "./p\n", "./p < tests/1.in", "./p <1.in"] {
            assert!(!adds_something(line, "1.in"), "{line}");
        }
        for line in ["./p word", "-v", "./p < other.txt", "cat 1.in | ./p", "./p -n < 1.in"] {
            assert!(adds_something(line, "1.in"), "{line}");
        }
    }

    #[test]
    fn the_one_local_binary_is_the_submission() {
        for (line, run, expected) in [
            ("./p a ./b.txt", None, Some("{program} a ./b.txt")),
            ("cat 1.in|./a.out x; ./a.out", None, Some("cat 1.in|{program} x; {program}")),
            ("./gen.sh | valgrind ./p", None, Some("./gen.sh | valgrind {program}")),
            ("{program} ./data", None, Some("{program} ./data")),
            ("./zip a | ./unzip", Some("./zip"), Some("./zip a | ./unzip")),
            ("./p a", Some("java Main"), Some("{program} a")),
            ("./zip a | ./unzip", None, None),
            ("python3 p.py a", None, None),
            ("-v", Some("./p"), None),
        ] {
            assert_eq!(with_program(line, run).as_deref(), expected, "{line}");
        }
    }
}
