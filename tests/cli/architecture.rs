//! The code keeps to what `docs/architecture.md` says of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;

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

/// The files and folders in `folder`, each with those of its siblings that it imports. `mod` is the folder's own file.
fn imports_within(folder: &Path) -> BTreeMap<String, Vec<String>> {
    let stem = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
    let parts = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let parts: Vec<_> = parts.filter(|path| !stem(path).ends_with("tests")).collect();
    // An item that the folder re-exports counts for the part that defines it.
    let definition = Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?(?:struct|enum|fn|const|type|trait) (\w+)").unwrap();
    let mut homes = BTreeMap::new();
    for part in &parts {
        for (_, code) in sources(part.to_str().unwrap()) {
            let items =
                definition.captures_iter(&code).filter(|item| item[0].starts_with("pub") || stem(part) == "mod");
            homes.extend(items.map(|item| (item[1].to_owned(), stem(part))));
        }
    }
    homes.extend(parts.iter().map(|part| (stem(part), stem(part))));
    let path = Regex::new(&format!(r"\b(super|crate::(?:\w+::)*{})::(\{{[^;]*|\w+)", stem(folder))).unwrap();
    let imports = |part: &Path| {
        let mut names: Vec<_> = parts.iter().filter(|_| stem(part) == "mod").map(|sibling| stem(sibling)).collect();
        for (file, code) in sources(part.to_str().unwrap()) {
            let file = Path::new(&file);
            let super_is_folder = stem(part) != "mod" && (file == part || file == part.join("mod.rs"));
            for import in path.captures_iter(code.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
                let targets = import[2].split([',', '{', '}']).filter_map(|name| homes.get(name.trim()));
                names.extend(targets.filter(|_| super_is_folder || &import[1] != "super").cloned());
            }
        }
        names.retain(|name| *name != stem(part));
        (stem(part), names)
    };
    parts.iter().map(|part| imports(part)).collect()
}

#[test]
fn no_folder_has_an_import_cycle() {
    let entries = walkdir::WalkDir::new(repository("src")).min_depth(1).into_iter().map(Result::unwrap);
    let mut cycles = Vec::new();
    for folder in entries.filter(|entry| entry.file_type().is_dir()) {
        let mut left = imports_within(folder.path());
        let is_in_cycle = |name: &String, left: &BTreeMap<String, Vec<String>>| {
            left[name].iter().any(|other| left.contains_key(other)) && left.values().flatten().any(|used| used == name)
        };
        while let Some(outside) = left.keys().find(|name| !is_in_cycle(name, &left)) {
            left.remove(&outside.clone());
        }
        cycles.extend((!left.is_empty()).then(|| format!("{}: {left:?}", folder.path().display())));
    }
    assert!(cycles.is_empty(), "{}", cycles.join("\n"));
}
