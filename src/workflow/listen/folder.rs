//! Writes a problem from the browser as a new folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{text, tree};
use crate::problem::CONFIG_FILE;
use crate::problem::cph::Saved;

const LONGEST_NAME_BYTES: usize = 60;

pub struct Received {
    pub title: String,
    pub folder: PathBuf,
    /// It was there already, and was left as it is.
    pub is_old: bool,
    pub cases: usize,
    pub is_interactive: bool,
}

/// Only letters and digits are kept, so that the name is one word in a shell and leads to no other folder.
fn folder_name(title: &str) -> String {
    let title = title.to_lowercase();
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = if words.is_empty() { "problem".into() } else { words.join("-") };
    name[..name.floor_char_boundary(LONGEST_NAME_BYTES)].trim_end_matches('-').into()
}

fn files_of(problem: &Saved) -> Result<Vec<(PathBuf, String)>> {
    let address = problem.url.as_deref().map(|url| format!("# {}\n", url.replace(char::is_control, " ")));
    let advice = if problem.interactive { "# This problem is interactive, so it needs an `interactor`.\n" } else { "" };
    let mut files =
        vec![(CONFIG_FILE.into(), format!("{}{advice}{}", address.unwrap_or_default(), problem.settings()?))];
    let cases = problem.case_files().into_iter();
    if problem.interactive {
        // As cases, the two sides of a dialogue would give a right program a wrong verdict.
        let sides = cases.map(|(name, text)| format!("## {name}\n\n```\n{}\n```\n\n", text.trim_end()));
        files.push(("samples.md".into(), sides.collect()));
    } else {
        files.extend(cases.map(|(name, text)| (format!("cases/sample-{name}").into(), text.into())));
    }
    Ok(files)
}

/// Writes the problem into the current folder, whole or not at all, and under a name that nothing has yet.
pub fn write(problem: &Saved) -> Result<Received> {
    let title = problem.name.clone().unwrap_or_default();
    let (files, name) = (files_of(problem)?, folder_name(&title));
    let cases = files.iter().filter(|(name, _)| tree::has_extension(name, "in")).count();
    // Its settings and its cases may have been edited since, but their first line still has its address.
    let is_same = |folder: &Path| {
        // A page that had not loaded yet may have been sent without its samples.
        let lacks_cases = cases > 0 && tree::children(&folder.join("cases")).is_ok_and(|old| old.is_empty());
        !lacks_cases
            && text::read(&folder.join(CONFIG_FILE))
                .is_ok_and(|old| problem.url.is_some() && old.lines().next() == files[0].1.lines().next())
    };
    let mut folders =
        [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}"))).map(PathBuf::from);
    let folder =
        folders.find(|folder| folder.symlink_metadata().is_err() || is_same(folder)).expect("the numbers do not end");
    let is_old = folder.exists();
    if !is_old {
        write_new(&folder, &files).with_context(|| format!("cannot write {}", folder.display()))?;
    }
    Ok(Received { title, folder, is_old, cases, is_interactive: problem.interactive })
}

fn write_new(folder: &Path, files: &[(PathBuf, String)]) -> std::io::Result<()> {
    let place = tempfile::Builder::new().prefix(".judgekit-").tempdir_in(".")?;
    let draft = place.path().join("problem");
    fs::create_dir_all(draft.join("cases"))?;
    files.iter().try_for_each(|(name, text)| fs::write(draft.join(name), text))?;
    // A folder can take the place of nothing but an empty folder.
    fs::rename(draft, folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_becomes_one_plain_word() {
        let long = "가".repeat(100);
        for (title, name) in [
            ("A. Sum", "a-sum"),
            ("../../.ssh/authorized_keys", "ssh-authorized-keys"),
            ("벽 부수고 이동하기", "벽-부수고-이동하기"),
            ("-rf $(x)\n\u{1b}", "rf-x"),
            ("...", "problem"),
            (&long, &long[..60]),
        ] {
            assert_eq!(folder_name(title), name);
        }
    }
}
