//! What somebody needs to repeat a failed case by hand: the command line, and the files that it reads.

use std::path::{Path, PathBuf};

use crate::files::text;
use crate::judge::data::Data;
use crate::model::{Case, Draft, FileInfo, PROGRAM};

const MOST_FILES_NAMED: usize = 20;
const MOST_FILES_SHOWN: usize = 3;
const FILE_LINES_SHOWN: usize = 6;

/// The command line, unless the case is only standard input. With `by_name`, the input is named without its path.
pub fn command(problem: &Draft, case: &Case, program: &str, by_name: bool) -> Option<String> {
    let is_plain = case.has_input && case.words().next().is_none() && case.files.is_empty() && case.exit_code.is_none();
    if (is_plain && problem.all_files().next().is_none()) || problem.is_dialogue() || case.test.is_some() {
        return None;
    }
    let mut line = case.arguments.iter().fold(program.to_owned(), |line, word| line + " " + &text::shell_word(word));
    if let Some(command) = &case.command {
        line = command.replace(PROGRAM, &line);
    } else if case.has_input && problem.input_file.is_none() && case.input.exists() {
        let input = if by_name || problem.copy_of.is_some() { Path::new(case.input.file_name()?) } else { &case.input };
        line += &format!(" < {}", text::shell_word(&input.to_string_lossy()));
    }
    Some(text::shorten(&line, 1000))
}

/// The case's own files, and the problem's files that the case's arguments name.
pub fn files(problem: &Draft, case: &Case) -> Vec<FileInfo> {
    let is_named = |name: &str| case.words().any(|word| word.trim_start_matches("./") == name);
    let is_replaced = |name: &str| case.files.iter().any(|(case_file, _)| case_file == name);
    let shared = problem.all_files().filter(|(name, _)| is_named(name) && !is_replaced(name));
    let all = case.files.iter().chain(shared).filter(|(_, path)| path.is_file());
    let describe = |(index, (name, path)): (usize, &(String, PathBuf))| {
        let data = Data::File(path.clone(), None);
        let start = if index < MOST_FILES_SHOWN { data.preview(FILE_LINES_SHOWN) } else { None };
        FileInfo { name: name.clone(), start: start.map(|excerpt| excerpt.text) }
    };
    all.take(MOST_FILES_NAMED).enumerate().map(describe).collect()
}
