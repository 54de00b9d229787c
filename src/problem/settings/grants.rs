//! Settings that came in a zip, or with somebody's source, reach outside their problem only where the user agrees.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::keys::Settings;
use super::layers::{Layers, field};
use crate::files::{text, tree};
use crate::language::{LANGUAGES_FILE, Languages};

/// Fails if the settings give programs a path that lies neither in `top` nor in one that the `flags` grant.
pub fn confine(top: &Path, layers: &Layers, languages: &Languages, flags: &Settings) -> Result<()> {
    let agreed: Vec<_> = flags.allow_read.iter().filter_map(|path| tree::expanded(path, Path::new("")).ok()).collect();
    let agreed: Vec<_> = agreed.iter().map(PathBuf::as_path).chain([top]).map(tree::real_path).collect();
    let check = |path: &Path| {
        let real = tree::real_path(path);
        if !agreed.iter().any(|folder| real.starts_with(folder)) {
            let word = text::shell_word(&real.to_string_lossy());
            bail!("{word} lies outside this problem, which may be somebody else's; to agree, add --allow-read {word}");
        }
        Ok(())
    };
    for field in [field!(allow_read), field!(files), field!(provide)] {
        layers.all(
            field,
            |path, origin| if origin.is_flag { Ok(()) } else { check(&tree::expanded(path, origin.folder)?) },
        )?;
    }
    for case in layers.stated_cases() {
        layers.convert(&case.writes, |files| {
            files.values().try_for_each(|path| check(&layers.in_file().folder.join(path)))
        })?;
    }
    let of_languages = languages.granted_by_problem.iter().try_for_each(|path| check(path));
    of_languages.map_err(|error| error.context(layers.path.with_file_name(LANGUAGES_FILE).display().to_string()))
}
