//! `init`: starts a problem from an example, or gives a folder of cases its `problem.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use include_dir::{Dir, DirEntry, include_dir};

use crate::files::{atomic, tree};
use crate::model::{Limits, MIB, Problem, Tool};
use crate::problem::CONFIG_FILE;

static EXAMPLE: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems/sum");

fn files(folder: &'static Dir) -> Vec<&'static include_dir::File<'static>> {
    let below = |entry: &'static DirEntry| entry.as_dir().map_or_else(|| entry.as_file().into_iter().collect(), files);
    folder
        .entries()
        .iter()
        .filter(|entry| !tree::is_litter(entry.path().file_name().unwrap_or_default()))
        .flat_map(below)
        .collect()
}

/// Writes the example problem, and returns its files.
pub fn start(folder: &Path) -> Result<Vec<PathBuf>> {
    let files: Vec<_> = files(&EXAMPLE).into_iter().map(|file| (folder.join(file.path()), file.contents())).collect();
    for (path, _) in &files {
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists already; start the problem in an empty folder",
            path.display()
        );
    }
    files.into_iter().map(|(path, contents)| atomic::copy_into_place(&path, contents).map(|()| path)).collect()
}

/// Writes the settings of `problem`, a bare folder of cases with the user's flags applied.
pub fn adopt(problem: &Problem) -> Result<PathBuf> {
    let Limits { time, memory, .. } = problem.limits;
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let reference = match &problem.reference {
        None => "# reference = \"solution.cpp\"".to_owned(),
        Some(Tool::Builtin(builtin)) => format!("reference = {}", quoted(builtin.name())),
        Some(Tool::Program(source)) => {
            format!("reference = {}", quoted(&relative(&source.path, &problem.root)?.to_string_lossy()))
        }
    };
    let programs = problem.checker.programs();
    let keys: &[&str] = if problem.is_dialogue() { &["interactor", "checker"] } else { &["checker"] };
    let mut lines = Vec::new();
    for (key, program) in keys.iter().zip(&programs) {
        lines.push(format!("{key} = {}", quoted(&relative(&program.source.path, &problem.root)?.to_string_lossy())));
    }
    lines.push(match programs.first() {
        Some(program) => format!("convention = {}", quoted(&format!("{:?}", program.convention).to_lowercase())),
        None => format!("checker = {}", quoted(&problem.checker.to_string())),
    });
    for (key, name) in [("input_file", &problem.input_file), ("output_file", &problem.output_file)] {
        lines.extend(name.as_ref().map(|name| format!("{key} = {}", quoted(name))));
    }
    let checker = lines.join("\n");
    let settings = format!(
        "time_limit = {} # seconds\nmemory_limit = {} # MiB\n{checker}\ncases = \".\"\n\n\
         # A solution that is right: `check` holds the answers to it, and `regen` rewrites them.\n{reference}\n\n\
         # Reads an input, and exits with 0 if it is valid.\n# validator = \"validator.py\"\n\n\
         # `stress` calls it with a seed and a size.\n# generator = \"generator.py\"\n",
        time.as_secs_f64(),
        memory as f64 / MIB as f64,
    );
    let path = problem.root.join(CONFIG_FILE);
    atomic::write(&path, settings)?;
    Ok(path)
}

fn relative(path: &Path, folder: &Path) -> Result<PathBuf> {
    let (path, folder) = (path.canonicalize()?, folder.canonicalize()?);
    let shared = path.iter().zip(&folder).take_while(|(a, b)| a == b).count();
    Ok(folder.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect())
}
