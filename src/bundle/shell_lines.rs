//! A submission that the problem's `build` and `run` lines make and start, whatever language it is in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{BundleFile, FileRole, is_build_file};
use crate::files::tree;
use crate::language::{Language, NotBuilt};
use crate::model::ShellLines;

const BUILD_PRODUCTS: [&str; 5] = ["o", "obj", "class", "gch", "exe"];

/// Make would take an old binary, perhaps from another kind of machine, for up to date.
pub fn is_product(path: &Path) -> bool {
    BUILD_PRODUCTS.iter().any(|extension| tree::has_extension(path, extension)) || tree::is_native_program(path)
}

/// Whether a path in the lines, or a change of folder, leads through a folder of this name.
pub fn has_folder(lines: &str, folder: &str) -> bool {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_' || character == '-';
    lines.match_indices(folder).any(|(at, _)| {
        let (before, after) = (&lines[..at], &lines[at + folder.len()..]);
        let is_entered = ["cd", "-C", "-I", "-m"].iter().any(|sign| before.trim_end_matches(' ').ends_with(sign));
        (after.starts_with('/') && !before.ends_with(is_in_name)) || (is_entered && !after.starts_with(is_in_name))
    })
}

/// The plain file names with this extension that the lines have.
pub fn files_named<'a>(lines: &'a str, extension: &'a str) -> impl Iterator<Item = &'a str> {
    lines
        .split_whitespace()
        .filter(|word| tree::has_extension(word.as_ref(), extension) && !word.contains(['/', '*', '?', '$']))
}

/// The folder that the `lines` run in: students often wrap their work in one. `claimed` is their folder for the problem.
pub fn root(files: &[BundleFile], lead: Option<&BundleFile>, claimed: &Path, lines: &str) -> PathBuf {
    let ours = files.iter().filter(|file| file.role != FileRole::Spare);
    let code = ours.clone().filter(|file| file.is_code());
    let deepest = match lead.filter(|lead| lead.role == FileRole::Named) {
        Some(lead) => lead.folder().to_owned(),
        None if code.clone().next().is_some() => tree::common_folder(code.map(|file| &*file.name)),
        None => tree::common_folder(ours.map(|file| &*file.name)),
    };
    let reachable: PathBuf = deepest.iter().take_while(|part| !has_folder(lines, &part.to_string_lossy())).collect();
    let has_build_file =
        |folder: &&Path| files.iter().any(|file| is_build_file(&file.name) && file.folder() == *folder);
    let with_build_file = || reachable.ancestors().filter(has_build_file);
    let outermost = with_build_file().filter(|folder| folder.starts_with(claimed)).last();
    outermost.or_else(|| with_build_file().next()).unwrap_or(&reachable).to_owned()
}

/// The command that runs a shell `line`, in which `$0` is `name`.
pub fn through_shell(line: &str, name: &str) -> Vec<String> {
    ["sh", "-c", line, name].map(str::to_owned).to_vec()
}

/// The submission's language with the lines for its commands, so that its tools and its allowances still apply.
pub fn language(
    lines: &ShellLines,
    base: Option<Arc<Language>>,
    entry: &BundleFile,
) -> Result<Arc<Language>, NotBuilt> {
    let ShellLines { build, run, appends_arguments } = lines;
    if let Some(base) = base.as_ref().filter(|base| build.is_none() && !base.is_interpreted())
        && !run.contains(&tree::name_of(&entry.name))
    {
        return Err(NotBuilt::Fault(format!("with `run` and no `build`, nothing compiles this {} program", base.name)));
    }
    let run = format!(
        "{}{run}{}",
        if lines.is_plain() { "exec " } else { "" },
        if *appends_arguments { " \"$@\"" } else { "" }
    );
    let mut language = base.as_deref().cloned().unwrap_or_else(Language::of_scripts);
    language.needs = language.tools().into_iter().map(str::to_owned).collect();
    // No submission's build may write where another's reads.
    language.environment.retain(|_, value| !value.contains("{shared}"));
    Ok(Arc::new(Language {
        compile: build.as_deref().map(|line| through_shell(line, "sh")).unwrap_or_default(),
        run: through_shell(&run, "sh"),
        standards: Vec::new(),
        out_of_memory_retry: Vec::new(),
        precompiled_header: None,
        class_archive_sample: None,
        probe: None,
        base,
        ..language
    }))
}
