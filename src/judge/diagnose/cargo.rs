//! Advice for the author of a Cargo project, whose crates judgekit does not fetch.

use std::path::{Path, PathBuf};

use toml::Table;

use crate::build::lacks_crate;
use crate::files::{text, tree};

/// What to do if the program at `source` failed to compile with these `words` for want of its project's crates.
pub fn advice(source: &Path, words: &str) -> Option<String> {
    let source = lacks_crate(words).then(|| tree::real_path(source))?;
    let read = |folder: &Path| Some((folder.to_owned(), text::read(&folder.join("Cargo.toml")).ok()?.parse().ok()?));
    let manifests: Vec<(PathBuf, Table)> = source.ancestors().filter_map(read).collect();
    let (project, manifest) = manifests.first()?;
    let workspace = manifests.iter().find(|(_, manifest)| manifest.contains_key("workspace"));
    let name = binary_name(source.strip_prefix(project).ok()?, manifest)?;
    let binary = workspace.map_or(project, |(folder, _)| folder).join("target/release").join(name);
    let here = tree::real_path(Path::new("."));
    let word = |path: &Path| text::shell_word(&tree::relative(path, &here).to_string_lossy());
    let place = if here.starts_with(project) { String::new() } else { format!(" in {}", word(project)) };
    Some(format!(
        "it needs crates, which judgekit does not fetch\nrun `cargo build --release`{place}, and add --cmd {}",
        word(&binary)
    ))
}

/// The name of the program that Cargo makes of a source, which is given by its path in the project.
fn binary_name(source: &Path, manifest: &Table) -> Option<String> {
    let stated = manifest.get("bin").and_then(|bins| bins.as_array()).into_iter().flatten();
    let is_of_source = |bin: &&toml::Value| {
        bin.get("path").and_then(|path| path.as_str()).is_some_and(|path| tree::without_dot(path.as_ref()) == source)
    };
    let named = match (stated.into_iter().find(is_of_source), source.strip_prefix("src/bin")) {
        (Some(bin), _) => bin,
        (None, Ok(inner)) => return Some(tree::stem_of(inner.iter().next()?.as_ref())),
        (None, Err(_)) => manifest.get("package")?,
    };
    named.get("name")?.as_str().map(text::printable)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binary_is_named_as_cargo_names_it() {
        let manifest = "[package]\nname = 'abc'\n[[bin]]\nname = 'abc-a'\npath = 'src/bin/a.rs'".parse().unwrap();
        for (source, name) in [
            ("src/main.rs", "abc"),
            ("", "abc"),
            ("src/bin/a.rs", "abc-a"),
            ("src/bin/b.rs", "b"),
            ("src/bin/c/main.rs", "c"),
        ] {
            assert_eq!(binary_name(source.as_ref(), &manifest).unwrap(), name, "{source}");
        }
    }
}
