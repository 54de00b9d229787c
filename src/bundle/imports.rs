//! The files that a source asks for by name: includes, and the modules of Python and Rust.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::language::{Language, Modules};

/// Where a name is looked up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup {
    /// Only beside the file that has it.
    Beside,
    /// There first, and then on the include path.
    BesideThenPath,
    Path,
}

#[derive(Debug)]
pub struct Import {
    /// The files that it may need. All are taken from the first folder that has one of them.
    pub files: Vec<PathBuf>,
    pub lookup: Lookup,
}

impl Import {
    fn of(file: &str, lookup: Lookup) -> Self {
        Self { files: vec![file.into()], lookup }
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Conditions are not evaluated, so some of these may not be needed.
pub fn find(language: &Language, file: &Path, text: &str) -> Vec<Import> {
    match language.modules {
        Some(Modules::Includes) => text.lines().filter_map(include).collect(),
        Some(Modules::Python) => python(text),
        Some(Modules::Rust) => rust(file, text),
        None => Vec::new(),
    }
}

fn include(line: &str) -> Option<Import> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
    match rest.strip_prefix('"') {
        Some(quoted) => Some(Import::of(quoted.split_once('"')?.0, Lookup::BesideThenPath)),
        None => Some(Import::of(rest.strip_prefix('<')?.split_once('>')?.0, Lookup::Path)),
    }
}

/// Whether the first thing after any C comments is a directive.
pub fn starts_like_header(text: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\A\x{feff}?(?:\s|//.*|/\*(?s:.*?)\*/)*#[ \t]*(?:include[ \t]*[<\x22]|ifndef |define |pragma )")
    });
    START.is_match(text)
}

fn python(text: &str) -> Vec<Import> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\.*)([^\s;]*)[ \t]+)?import\b[ \t]*(\([^)]*|[^\n;#]*)")
    });
    static BY_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:import_module|__import__)\(\s*["']([^"']+)"#));
    let (text, mut imports) = (text.replace("\\\n", " "), Vec::new());
    for found in STATEMENT.captures_iter(&text) {
        let part = |number| found.get(number).map_or("", |own| own.as_str());
        let (dots, package) = (part(1).len(), part(2));
        let items = part(3).lines().flat_map(|line| line.split('#').next().unwrap_or_default().split([',', '(']));
        for name in items.filter_map(|item| item.split_whitespace().next()) {
            let files = python_files(&"../".repeat(dots.saturating_sub(1)), &format!("{package}.{name}"));
            imports.push(Import { files, lookup: if dots > 0 { Lookup::Beside } else { Lookup::Path } });
        }
    }
    let by_name = BY_NAME.captures_iter(&text);
    imports.extend(by_name.map(|found| Import { files: python_files("", &found[1]), lookup: Lookup::Path }));
    imports
}

/// Each part of `a.b.c` may be a module or a package.
fn python_files(start: &str, dotted: &str) -> Vec<PathBuf> {
    let (mut path, mut files) = (PathBuf::from(start), Vec::new());
    for part in dotted.split('.').filter(|part| !part.is_empty() && !part.contains(['*', '/'])) {
        path.push(part);
        files.extend([path.with_added_extension("py"), path.join("__init__.py")]);
    }
    files
}

fn rust(file: &Path, text: &str) -> Vec<Import> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bmod\s+(?:r#)?(\w+)\s*([;{])"));
    static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:\bpath\s*=|\binclude!\s*[({\[])\s*"([^"]+)""#));
    let (declared, inline): (Vec<_>, Vec<_>) = MODULE.captures_iter(text).partition(|found| &found[2] == ";");
    // A module's own modules lie in a folder of its name, be it a file or a block.
    let homes = [PathBuf::new(), file.file_stem().unwrap_or_default().into()];
    let blocks = inline.iter().flat_map(|block| homes.iter().map(|home| home.join(&block[1])));
    let homes: Vec<_> = homes.iter().cloned().chain(blocks).collect();
    let module = |name: &str| {
        let files = homes.iter().flat_map(|home| [home.join(format!("{name}.rs")), home.join(name).join("mod.rs")]);
        Import { files: files.collect(), lookup: Lookup::Beside }
    };
    let by_path = PATH.captures_iter(text).map(|found| Import::of(&found[1], Lookup::Beside));
    declared.iter().map(|found| module(&found[1])).chain(by_path).collect()
}

/// The folders that a Python source may add to `sys.path`, each with whether it is inserted rather than appended.
/// The quoted words of a line are joined into a path.
pub fn added_folders(language: &Language, text: &str) -> Vec<(PathBuf, bool)> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["']([^"']*)["']"#));
    if language.modules != Some(Modules::Python) {
        return Vec::new();
    }
    let folder = |line: &str| {
        let words: Vec<_> = QUOTED.captures_iter(line).map(|found| found[1].to_owned()).collect();
        PathBuf::from(words.join("/"))
    };
    text.lines()
        .filter(|line| line.contains("sys.path") && !line.trim_start().starts_with('#'))
        .map(|line| (folder(line), line.contains("sys.path.insert(0")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Languages;

    fn files(language: &str, text: &str) -> Vec<String> {
        let imports = find(Languages::built_in().by_id(language).unwrap(), Path::new("own.rs"), text);
        imports.iter().flat_map(|own| &own.files).map(|file| file.display().to_string()).collect()
    }

    #[test]
    fn each_way_to_name_a_file_is_found() {
        for (language, text, wanted) in [
            ("cpp", " # include\t\"../a b.hpp\" // c", "../a b.hpp"),
            ("cpp", "#include<atcoder/all>", "atcoder/all"),
            ("python", "import sys, lib.dsu as d", "lib/dsu.py"),
            ("python", "from lib import (  # a, b\n  one,\n  two as t)", "lib/two.py"),
            ("python", "from lib.tree import *", "lib/tree/__init__.py"),
            ("python", "if 1: from ..util import \\\n gcd", "../util.py"),
            ("python", "from . import 도우미", "도우미.py"),
            ("python", "m = importlib.import_module('a.b')", "a/b.py"),
            ("rust", "pub mod io;", "own/io/mod.rs"),
            ("rust", "mod lib { pub mod dsu; }", "lib/dsu.rs"),
            ("rust", "#[path = \"../x.rs\"] mod y;", "../x.rs"),
            ("rust", "include!(\"z.rs\");", "z.rs"),
        ] {
            assert!(files(language, text).contains(&wanted.to_owned()), "{text}: {:?}", files(language, text));
        }
        assert!(files("python", "# import a\nprint('import b')").is_empty());
        assert!(files("rust", "include_str!(\"1.out\")").is_empty());
    }
}
