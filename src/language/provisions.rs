//! What a problem adds to a program before it is built, and programs that bring their own build.

use std::path::Path;
use std::sync::Arc;

use super::NotBuilt;
use super::entry::Layout;
use super::sources::{self, SourceFile};
use super::table::{Language, Languages};
use crate::files::tree;
use crate::model::{Provisions, Source, show_size};

fn read_all(folder: &Path) -> Result<Vec<SourceFile>, NotBuilt> {
    tree::files_below(folder, |_| true)?.iter().map(|name| sources::companion(name, &folder.join(name))).collect()
}

fn fill_in_constants(provisions: &Provisions, files: &mut [SourceFile]) {
    for file in files {
        for (name, value) in &provisions.constants {
            file.text = file.text.replace(&format!("{{{{{name}}}}}"), value);
        }
    }
}

/// Returns the language as the problem wants it built.
pub fn apply(
    provisions: &Provisions,
    language: Arc<Language>,
    files: &mut Vec<SourceFile>,
    languages: &Languages,
) -> Result<Arc<Language>, NotBuilt> {
    if !provisions.languages.is_empty() && !provisions.languages.contains(&language.id) {
        return Err(NotBuilt::Rejected(format!(
            "this problem allows {}, not {}",
            provisions.languages.join(", "),
            language.id
        )));
    }
    if let Some(limit) =
        provisions.code_limit.filter(|&limit| files.iter().map(|file| file.text.len() as u64).sum::<u64>() > limit)
    {
        return Err(NotBuilt::Rejected(format!(
            "the source is larger than this problem's limit of {}",
            show_size(limit)
        )));
    }
    if let Some(folder) = provisions.includes.get(&language.id).or(provisions.includes.get("")) {
        for included in read_all(folder)? {
            let own = languages.of_file(&included.name);
            let is_code = own.is_some_and(|own| own.run.last() == language.run.last() && own.naming == language.naming);
            files.retain(|file| file.name != included.name);
            files.push(SourceFile { is_code, ..included });
        }
    }
    fill_in_constants(provisions, files);
    Ok(match provisions.compile_time {
        Some(time) => {
            Arc::new(Language { compile_time: u16::try_from(time.as_secs()).ok(), ..Language::clone(&language) })
        }
        None => language,
    })
}

/// A folder with a `build` or a `run` script, as a language of its own.
pub fn scripted(source: &Source) -> Result<Option<(Arc<Language>, Layout)>, NotBuilt> {
    let [builds, runs] = ["build", "run"].map(|script| source.may_have_scripts && source.path.join(script).is_file());
    if !builds && !runs {
        return Ok(None);
    }
    let mut files = read_all(&source.path)?;
    fill_in_constants(&source.provisions, &mut files);
    let through_shell = |line: &str, last: &str| ["sh", "-c", line, last].map(str::to_owned).to_vec();
    let language = Language {
        id: "shell".into(),
        name: "script".into(),
        // Through the shell, a script works without a `#!` line too.
        compile: if builds { through_shell("./build", "build") } else { Vec::new() },
        run: through_shell("exec \"$0\" \"$@\"", "{dir}/run"),
        compile_time: Some(120),
        ..Language::default()
    };
    Ok(Some((language.into(), Layout { files, entry: "run".into(), class: String::new() })))
}
