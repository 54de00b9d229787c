//! Turns a folder into a [`Problem`], with one loader for each format.

mod cases;
mod checking;
mod config;
mod discover;
mod document;
mod embedded;
mod groups;
mod kattis;
pub mod labelled;
mod named_programs;
mod naming;
mod native;
mod overrides;
mod polygon;
mod selection;
#[cfg(test)]
mod tests;
mod zipped;

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};

use crate::files::cache::Cache;
use crate::model::{Builtin, Original, Problem, Source, Tool};
pub use config::{CONFIG_FILE, Config};
pub use discover::below as discover;
pub use overrides::Overrides;

type Loader = fn(&Path) -> Result<Problem>;

/// The file that marks each format. Where a folder has several, the first decides.
const FORMATS: &[(&str, Loader)] = &[(CONFIG_FILE, native::load), (polygon::DESCRIPTOR, polygon::load)];

/// Loads a problem's folder, its zip, the file that describes it, or a built-in name. An existing path wins.
pub fn load(argument: &Path, overrides: &Overrides, cache: &Cache) -> Result<Problem> {
    let parent = argument.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut problem = if argument.is_dir() {
        load_folder(argument)?
    } else if let Some((_, load)) = FORMATS.iter().find(|(file, _)| argument.is_file() && argument.ends_with(file)) {
        load(parent)?
    } else if zipped::is_zip(argument) {
        zipped::load(argument, cache)?
    } else if argument.exists() {
        bail!("{} is not a problem; give a folder of cases, a package, a zip or a {CONFIG_FILE}", argument.display());
    } else {
        embedded::load(builtin_named(&argument.to_string_lossy(), argument)?, cache)?
    };
    ensure!(
        overrides.may_lack_cases || !problem.cases.is_empty(),
        "no cases in {}; a case is a pair of files such as 1.in and 1.out{}",
        problem.root.display(),
        problem.findings.first().map(|finding| format!(" ({}: {})", finding.path, finding.message)).unwrap_or_default()
    );
    if overrides.checker.is_some() {
        problem.findings.retain(|finding| !named_programs::is_about_unused_checker(finding));
    }
    overrides.apply(&mut problem)?;
    Ok(problem)
}

/// Unpacks a problem again if its copy in the cache is not whole. It comes back at the same path.
pub fn restore(problem: &Problem, cache: &Cache) -> Result<()> {
    match &problem.copy_of {
        Some(Original::Zip(zip)) => zipped::unpack(zip, cache).map(drop),
        Some(Original::Builtin(builtin)) => embedded::unpack(*builtin, cache).map(drop),
        None => Ok(()),
    }
}

fn loader_of(folder: &Path) -> Option<Loader> {
    let marked = FORMATS.iter().find(|(file, _)| folder.join(file).symlink_metadata().is_ok());
    // Other tools have a `problem.yaml` too, so it takes more than that file to tell.
    marked.map(|(_, load)| *load).or_else(|| kattis::is_package(folder).then_some(kattis::load))
}

fn load_folder(folder: &Path) -> Result<Problem> {
    loader_of(folder).unwrap_or(native::load)(folder)
}

/// Whether a file in the folder holds its settings.
pub fn is_configured(folder: &Path) -> bool {
    loader_of(folder).is_some()
}

/// Whether the folder says that it is a problem, by its settings or its labelled programs, rather than only holding
/// cases.
pub fn is_declared(folder: &Path) -> bool {
    is_configured(folder) || named_programs::is_problem(folder)
}

/// The program at a path that exists, else the built-in of that name.
pub fn tool(text: &str, relative_to: &Path) -> Result<Tool> {
    let path = relative_to.join(text);
    // A problem's folder is often named after its built-in, and is no program.
    let is_namesake = path.is_dir() && Builtin::from_name(text).is_some() && path.join(CONFIG_FILE).exists();
    if !text.is_empty() && path.exists() && !is_namesake {
        return Ok(Tool::Program(Source::at(path)));
    }
    if text.is_empty() {
        bail!("the name of a program is empty");
    }
    builtin_named(text, &path).map(Tool::Builtin)
}

fn builtin_named(name: &str, missing: &Path) -> Result<Builtin> {
    Builtin::from_name(name).ok_or_else(|| {
        let names = Builtin::ALL.map(Builtin::name).join(", ");
        anyhow!("{} does not exist, and is not a built-in name ({names})", missing.display())
    })
}
