//! The code keeps to what `docs/architecture.md` says of it.

use std::fs;

use regex_lite::Regex;

use crate::support::repository;

/// The modules in the page's table, lowest first.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    Regex::new(r"(?m)^\| `(\w+)/` \|").unwrap().captures_iter(&page).map(|row| row[1].to_owned()).collect()
}

fn sources(module: &str) -> impl Iterator<Item = (String, String)> {
    let files =
        walkdir::WalkDir::new(repository("src").join(module)).into_iter().map(|entry| entry.unwrap().into_path());
    let code = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs"));
    code.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap()))
}

#[test]
fn the_page_lists_every_module() {
    let entries =
        fs::read_dir(repository("src")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut found: Vec<_> = entries.filter(|name| name != "lib.rs" && name != "main.rs").collect();
    let mut listed = layers();
    found.sort();
    listed.sort();
    assert_eq!(found, listed);
}

#[test]
fn modules_import_only_from_those_above_them() {
    let layers = layers();
    // Enough `super`s lead to the root too.
    let path = Regex::new(r"\b(?:crate|super::super)::(\{[^;]*|\w+)").unwrap();
    let first_name = Regex::new(r"(?:^|[{,]\s*)(\w+)").unwrap();
    for (rank, module) in layers.iter().enumerate() {
        for (file, code) in sources(module) {
            for import in path.captures_iter(&code) {
                for name in first_name.captures_iter(&import[1]) {
                    assert!(!layers[rank + 1..].iter().any(|later| *later == name[1]), "{file} imports {}", &name[1]);
                }
            }
        }
    }
}

#[test]
fn only_the_outermost_modules_print() {
    let printing = Regex::new(r"\b(e?print(ln)?!|dbg!|io::stdout\(|io::stderr\(|anstream::)").unwrap();
    for module in layers().iter().filter(|module| !["report", "cli"].contains(&module.as_str())) {
        sources(module).for_each(|(file, code)| assert!(!printing.is_match(&code), "{file} prints"));
    }
}
