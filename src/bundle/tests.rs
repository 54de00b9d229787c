//! Holds the choice of files to the table in `tests/bundles.txt`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Bundle, Listings, Surroundings};
use crate::files::tree;
use crate::language::{Languages, NotBuilt};
use crate::model::{BuildRules, EntryRule, Provided, Source};

/// Writes a row's files below `top`, for a problem called `p`.
fn source_of(lines: &[&str], top: &Path) -> Source {
    let (mut source, mut rules) = (Source::at(top.join("work")), BuildRules::default());
    let setting = |key: &str| lines.iter().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = "));
    for (name, text) in lines.iter().filter_map(|line| line.split_once(": ")) {
        let path = top.join(if name.starts_with('+') { "" } else { "work" }).join(name.trim_start_matches('+'));
        let text = text.replace("MAIN", "int main() {}").replace("START", "public static void main(String[] a) {}");
        fs::create_dir_all(tree::folder_of(&path)).and_then(|()| fs::write(&path, text.replace('|', "\n"))).unwrap();
        let provided = name.strip_prefix('+').map(PathBuf::from);
        rules.provided.extend(provided.map(|name| Provided { path, full_name: name.clone(), name }));
    }
    let rule =
        |name: &str| EntryRule { name: name.into(), glob: setting("entry").filter(|_| name == "p").map(Into::into) };
    rules.assignment_entries = setting("problems").unwrap_or_default().split_whitespace().map(rule).collect();
    rules.entry = (setting("entry").or(setting("problems")).is_some() || !rules.provided.is_empty()).then(|| rule("p"));
    source.usual_names.extend(setting("usual").map(|stem| (stem.into(), 2)));
    Source { rules: rules.into(), ..source }
}

fn describe(bundle: &Bundle) -> String {
    let listed = |mut names: Vec<&PathBuf>| {
        names.sort();
        names.iter().map(|name| name.display().to_string()).collect::<Vec<_>>().join(" ")
    };
    let is_linked = bundle.kind.language().is_some_and(|language| language.is_linked());
    let sources = listed(bundle.sources().filter(|_| is_linked).map(|file| &file.own_name).collect());
    let (rivals, root) = (listed(bundle.rivals.iter().collect()), bundle.root.display().to_string());
    let parts = [(" as ", &bundle.class, ""), (" [", &sources, "]"), (" or ", &rivals, ""), (" in ", &root, "")];
    let present = parts.iter().filter(|(_, text, _)| !text.is_empty());
    present
        .fold(bundle.entry().own_name.display().to_string(), |all, (before, text, after)| all + before + text + after)
}

#[test]
fn each_hand_in_gives_the_program_that_the_table_says() {
    let table =
        include_str!("../../tests/bundles.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let (languages, listings, mut wrong) = (&Languages::built_in(), &Listings::default(), Vec::new());
    let around = Surroundings {
        languages,
        listings,
        is_secret: &|_| false,
        is_installed: &|_, _| false,
        finds_in: &|_, _| None,
    };
    for row in Vec::from_iter(table).chunk_by(|_, next| next.starts_with(' ')) {
        let (top, lines) = (tempfile::tempdir().unwrap(), Vec::from_iter(row[1..].iter().map(|line| line.trim())));
        let found = match Bundle::assemble(&source_of(&lines, top.path()), around) {
            Ok(bundle) => describe(&bundle),
            Err(NotBuilt::Rejected(_)) => "CE".into(),
            Err(NotBuilt::LeftOut { .. }) => "SKIP".into(),
            Err(_) => "JE".into(),
        };
        wrong.extend((found != row[0]).then(|| format!("found {found}, wanted {}", row.join("\n"))));
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
