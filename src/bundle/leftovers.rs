//! Tells which of an author's files are no part of the program.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::regex;

use super::file::{BundleFile, FileRole};
use crate::files::tree;

const DRAFT_FOLDERS: [&str; 5] = ["old", "backup", "bak", "draft", "drafts"];

pub fn is_draft(path: &Path) -> bool {
    path.iter().any(|part| DRAFT_FOLDERS.iter().any(|draft| part.eq_ignore_ascii_case(draft)))
}

/// Sets `is_leftover` and `is_copy`.
pub fn mark(files: &mut [BundleFile]) {
    // A lone file is the program, whatever it looks like.
    if files.len() < 2 {
        return;
    }
    let names: HashSet<_> = files.iter().map(|file| file.name.clone()).collect();
    let code = files.iter().filter(|file| file.is_code() && file.role != FileRole::Spare);
    // A folder that wraps all of the code holds no draft, whatever it is called.
    let wrapper = tree::common_folder(code.map(|file| &*file.name));
    for index in 0..files.len() {
        let file = &files[index];
        let is_draft = is_draft(file.name.strip_prefix(&wrapper).unwrap_or(&file.name));
        let has_original = original_of(&file.name).is_some_and(|original| names.contains(&original));
        let is_copy = has_original && !files.iter().any(|user| user.uses(file));
        (files[index].is_leftover, files[index].is_copy) =
            (is_draft || is_unit_test(file) || is_boilerplate(file), is_copy);
    }
}

/// A file that reads its input is a program, even if it also tests itself.
pub fn is_unit_test(file: &BundleFile) -> bool {
    let (path, code) = (file.name.to_string_lossy(), &file.references().code);
    let has_test_in_name = regex!(r"(?:^|[^a-zA-Z])(?:unit)?test|Test|TEST|tests?\.[a-z]+$").is_match(&path);
    let has_usual_name = regex!(r"(?:^|/)test(?:_|s?/)|\.(?:test|spec)\.").is_match(&path);
    let framework =
        regex!(r"(?i-u:\b(?:[jnx]unit|testng|(?:unit|py|g|node:)test|catch2|catch\.h|doctest\.h))|def test_");
    let tests = (has_test_in_name && framework.is_match(code))
        || (has_usual_name && regex!(r"assert|(?:expect|test)\(").is_match(code));
    regex!(r"(?:^|/)src/test/|._test\.go$").is_match(&path)
        || (tests && !regex!(r"input\(|stdin|scanf|cin *>>|System\.in").is_match(code))
}

/// Whether the file configures a tool, or is what PyCharm starts a project with.
fn is_boilerplate(file: &BundleFile) -> bool {
    let code = &file.references().code;
    regex!(r"\.config\.[cm]?js$|docs?/(?:source/)?conf\.py$|htmlcov/").is_match(&file.name.to_string_lossy())
        || regex!("(?m)^(?:from|import) (?:setuptools|distutils)").is_match(code)
        || regex!(r"\A[ \n]*def print_hi\(name\):[ \n]*print\(.*\{name\}.*[ \n]*if __name__.*[ \n]*print_hi.*[ \n]*\z")
            .is_match(code)
}

/// `main (1).py`, `main - Copy.py` and `main_v2.py` are copies of `main.py`.
fn original_of(copy: &Path) -> Option<PathBuf> {
    let name = tree::name_of(copy);
    let found = regex!(r"^(.*?)(?: *\([0-9]{1,2}\)| - Copy| copy|[ _-](?:v[0-9]+|final|fixed|new))(\.[^.]+)$")
        .captures(&name)?;
    Some(copy.with_file_name(format!("{}{}", &found[1], &found[2])))
}
