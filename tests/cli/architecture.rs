//! The code keeps to what `docs/architecture.md` says of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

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

/// The files and folders in `folder`, each with those of its siblings that it imports. `mod` is the folder's own.
fn imports_within(folder: &Path) -> BTreeMap<String, Vec<String>> {
    let stem = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut parts: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    parts.retain(|path| stem(path) != "tests");
    let siblings: Vec<_> = parts.iter().map(|path| stem(path)).collect();
    let path = Regex::new(&format!(r"\b(super|crate::(?:\w+::)*{})::(\{{[^;]*|\w+)", stem(folder))).unwrap();
    let imports = |part: &Path| {
        let mut names = if stem(part) == "mod" { siblings.clone() } else { Vec::new() };
        for (file, code) in sources(part.to_str().unwrap()) {
            let file = Path::new(&file);
            let super_is_folder = stem(part) != "mod" && (file == part || file == part.join("mod.rs"));
            for import in path.captures_iter(code.split("#[cfg(test)]").next().unwrap()) {
                let listed = import[2].split([',', '{', '}']).map(str::trim).filter(|name| !name.is_empty());
                let targets = listed.map(|name| if siblings.iter().any(|own| own == name) { name } else { "mod" });
                names.extend(targets.filter(|_| super_is_folder || &import[1] != "super").map(str::to_owned));
            }
        }
        names.retain(|name| *name != stem(part));
        (stem(part), names)
    };
    parts.iter().map(|part| imports(part)).collect()
}

#[test]
fn the_core_has_no_import_cycles() {
    for folder in ["cli", "judge", "language", "problem", "problem/kattis", "problem/polygon"] {
        let mut left = imports_within(&repository("src").join(folder));
        while let Some(leaf) = left.keys().find(|name| left[*name].iter().all(|other| !left.contains_key(other))) {
            left.remove(&leaf.clone());
        }
        assert!(left.is_empty(), "there is a cycle in {folder}/ among {left:?}");
    }
}
