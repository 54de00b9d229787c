//! Turns a folder into a [`Problem`], with one loader for each format.

mod cases;
mod config;
mod document;
mod embedded;
mod groups;
pub mod labelled;
mod naming;
mod native;
mod overrides;
mod selection;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use crate::files::cache::Cache;
use crate::model::{Builtin, Problem, Source, Tool};
pub use config::CONFIG_FILE;
pub use overrides::Overrides;

/// Loads a folder of cases, a folder with `problem.toml`, that file, or a built-in name. An existing path wins.
pub fn load(argument: &Path, overrides: &Overrides, cache: &Cache) -> Result<Problem> {
    let mut problem = if argument.is_dir() {
        native::load(argument)?
    } else if argument.is_file() && argument.ends_with(CONFIG_FILE) {
        native::load(argument.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")))?
    } else if argument.exists() {
        bail!("{} is not a problem; give a folder of cases or a {CONFIG_FILE}", argument.display());
    } else {
        embedded::load(builtin_named(&argument.to_string_lossy(), argument)?, cache)?
    };
    overrides.apply(&mut problem)?;
    Ok(problem)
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
