//! The one scanner: what a file's code asks of other files, and whether a program can start in it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::{Regex, regex};

use super::jvm::{self, Outline};
use super::lexer::{self, Token};
use crate::files::tree;
use crate::language::{Language, Modules, Naming};

/// No real source comes near these limits, and past them the files to look for would fill the memory.
const MAX_IMPORTS: usize = 10_000;
const MAX_NESTING: usize = 16;

/// Where the name in an import is looked up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup {
    /// Only beside the file that has the import.
    Beside,
    BesideThenPath,
    Path,
}

#[derive(Clone, Debug)]
pub struct Import {
    /// The files that it may need. All are taken from the first folder that has one of them.
    pub files: Vec<PathBuf>,
    pub lookup: Lookup,
}

impl Import {
    pub fn of(file: &str, lookup: Lookup) -> Self {
        Self { files: vec![file.into()], lookup }
    }
}

#[derive(Clone, Debug, Default)]
pub struct References {
    /// The file's text without its comments.
    pub code: String,
    /// Conditions are not evaluated, so some of these may not be needed.
    pub imports: Vec<Import>,
    /// Whatever in the code may stand for another file: a file's name, its stem, or a class.
    pub names: HashSet<String>,
    pub has_main: bool,
    /// The macro that a `main` needs, as one for self-tests does. Such a `main` does not count for `has_main`.
    pub main_guard: Option<String>,
    /// It is Python that defines some names, and calls nothing at its top level.
    pub only_defines: bool,
    pub outline: Outline,
}

/// The words of some code that could be paths.
pub fn paths_in(code: &str) -> impl Iterator<Item = &str> {
    code.split(|character: char| !character.is_alphanumeric() && !"_-./@+".contains(character))
        .filter(|word| !word.is_empty())
}

/// Code without a language is a Makefile or a shell line.
pub fn scan(text: &str, name: &Path, language: Option<&Language>) -> References {
    let tokens = || lexer::tokens(text, language);
    // `bare` lacks every literal too, and `code` only those that are documentation.
    let (mut code, mut bare) = (String::new(), String::new());
    for (token, span) in tokens() {
        code += if token == Token::Comment || span.starts_with("\"\"\"") { " " } else { span };
        bare += if matches!(token, Token::Comment | Token::Text(_)) { " " } else { span };
    }
    let imports = language.map_or(Vec::new(), |language| imports(&code, name, language));
    let paths = paths_in(&code).filter(|word| word.contains('.'));
    let mut names: HashSet<_> = paths.map(|path| tree::name_of(path.as_ref())).collect();
    let imported = imports.iter().flat_map(|import| &import.files);
    match language.and_then(|language| language.modules) {
        // A C source goes with the header of its name.
        Some(Modules::Includes) => names.extend(imported.flat_map(|file| [tree::name_of(file), tree::stem_of(file)])),
        _ => names.extend(imported.map(|file| with_folder(file))),
    }
    let meaningful = || tokens().map(|(token, _)| token).filter(|token| !is_blank(token));
    // A class needs no import, and a Makefile names a source by its object file.
    if language.is_none_or(|language| language.is_linked() && language.modules.is_none()) {
        names.extend(
            meaningful().filter_map(|token| if let Token::Word(word) = token { Some(word.into()) } else { None }),
        );
    }
    let naming = language.map_or(Naming::Plain, |language| language.naming);
    let outline =
        if naming == Naming::Plain { Outline::default() } else { jvm::outline(&Vec::from_iter(meaningful()), naming) };
    outline.declared.iter().for_each(|class| _ = names.remove(class));
    let guards = language.and_then(|language| language.entry_pattern.as_ref()).map(|main| guards_of(main, &bare));
    let has_main = !outline.mains.is_empty() || guards.iter().flatten().any(Option::is_none);
    let main_guard = guards.into_iter().flatten().flatten().next();
    let only_defines = language.is_some_and(|language| language.modules == Some(Modules::Python))
        && regex!("(?m)^(?:def|class) |=").is_match(&bare)
        && bare.lines().all(|line| !line.contains('(') && !line.trim_end().ends_with(':') || is_definition(line));
    References { code, imports, names, has_main, main_guard, only_defines, outline }
}

/// Whether a line of Python starts or continues a definition or an import.
fn is_definition(line: &str) -> bool {
    regex!(r"^(?:[ \t@)]|(?:def|async def|class|from) )").is_match(line)
}

fn is_blank(token: &Token) -> bool {
    matches!(token, Token::Mark(mark) if mark.is_whitespace()) || *token == Token::Comment
}

/// The last two parts of a path, so that `lib/a.py` is not taken for any `a.py`.
pub fn with_folder(path: &Path) -> String {
    let folder = path.parent().and_then(Path::file_name).map(Path::new);
    folder.unwrap_or(Path::new("")).join(tree::name_of(path)).display().to_string()
}

/// For each line that matches `main`, the macro without which it is not compiled.
fn guards_of(main: &Regex, code: &str) -> Vec<Option<String>> {
    // Each open `#if` has its macro, and whether its lines are compiled without that.
    let (mut conditions, mut guards) = (Vec::new(), Vec::new());
    for line in code.lines() {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().replace(' ', "");
        if let Some(found) = regex!(r"^if(?:(!|ndef|1|__)|def(?:ined\(?)?)?([0-9A-Za-z_]*)").captures(&directive) {
            conditions.push((found[2].to_owned(), found.get(1).is_some()));
        } else if let Some((_, is_compiled)) = conditions.last_mut().filter(|_| directive.starts_with("el")) {
            *is_compiled = !*is_compiled;
        } else if directive.starts_with("endif") {
            conditions.pop();
        } else if main.is_match(line) {
            guards.push(conditions.last().filter(|(_, is_compiled)| !is_compiled).map(|(name, _)| name.clone()));
        }
    }
    guards
}

fn imports(code: &str, name: &Path, language: &Language) -> Vec<Import> {
    match language.modules {
        Some(Modules::Includes) => code.lines().filter_map(include).take(MAX_IMPORTS).collect(),
        Some(Modules::Python) => python(code),
        Some(Modules::Rust) => rust(code, name),
        // In any other language, each word of a line that imports may name a module.
        None => {
            let lines =
                regex!(r"(?m)(?-u:\b)(?:import|from|uses|require|require_relative|source)(?-u:\b).*").find_iter(code);
            lines
                .flat_map(|line| paths_in(line.as_str()).skip(1))
                .take(MAX_IMPORTS)
                .map(|word| module(word, language))
                .collect()
        }
    }
}

/// The files that a word may stand for in a language whose syntax for imports is not known.
pub fn module(word: &str, language: &Language) -> Import {
    let with_extension = |extension| [format!("{word}.{extension}"), format!("{word}/index.{extension}")];
    let whole = Path::new(word).extension().map(|_| word.to_owned());
    let files = language.extensions.iter().flat_map(with_extension).chain(whole);
    Import { files: files.map(PathBuf::from).collect(), lookup: Lookup::BesideThenPath }
}

fn include(line: &str) -> Option<Import> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
    match rest.strip_prefix('"') {
        Some(quoted) => Some(Import::of(quoted.split_once('"')?.0, Lookup::BesideThenPath)),
        None => Some(Import::of(rest.strip_prefix('<')?.split_once('>')?.0, Lookup::Path)),
    }
}

fn python(code: &str) -> Vec<Import> {
    let statement =
        regex!(r"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\.*)([^ \t\n;]*)[ \t]+)?import(?-u:\b)[ \t]*(\([^)]*|[^\n;#]*)");
    let (code, mut imports) = (code.replace("\\\n", " "), Vec::new());
    for found in statement.captures_iter(&code) {
        let [dots, package, items] = [1, 2, 3].map(|group| found.get(group).map_or("", |part| part.as_str()));
        for name in items
            .split([',', '(', '\n'])
            .filter_map(|item| item.split_whitespace().next())
            .take(MAX_IMPORTS - imports.len())
        {
            let files = python_files(&"../".repeat(dots.len().saturating_sub(1)), &format!("{package}.{name}"));
            imports.push(Import { files, lookup: if dots.is_empty() { Lookup::Path } else { Lookup::Beside } });
        }
    }
    let by_name = regex!(r#"(?:import_module|__import__)\( *["']([^"']+)"#).captures_iter(&code);
    imports.extend(by_name.map(|found| Import { files: python_files("", &found[1]), lookup: Lookup::Path }));
    imports.retain(|import| !import.files.is_empty());
    imports
}

/// Each part of `a.b.c` may be a module or a package.
fn python_files(start: &str, dotted: &str) -> Vec<PathBuf> {
    let (mut path, mut files) = (PathBuf::from(start), Vec::new());
    for part in dotted.split('.').filter(|part| !part.is_empty() && !part.contains(['*', '/'])).take(MAX_NESTING) {
        path.push(part);
        files.extend([path.with_added_extension("py"), path.join("__init__.py")]);
    }
    files
}

fn rust(code: &str, name: &Path) -> Vec<Import> {
    let modules = regex!(r"(?-u:\b)mod +(?:r#)?([^ \n;{]+)[ \n]*([;{])").captures_iter(code).take(MAX_IMPORTS);
    let (declared, inline): (Vec<_>, Vec<_>) = modules.partition(|found| &found[2] == ";");
    // A module's own modules lie in a folder of its name, be it a file or a block.
    let homes = [PathBuf::new(), tree::stem_of(name).into()];
    let blocks = inline.iter().take(MAX_NESTING).flat_map(|block| homes.iter().map(|home| home.join(&block[1])));
    let homes: Vec<_> = homes.iter().cloned().chain(blocks).collect();
    let module = |name: &str| {
        let files = homes.iter().flat_map(|home| [home.join(format!("{name}.rs")), home.join(name).join("mod.rs")]);
        Import { files: files.collect(), lookup: Lookup::Beside }
    };
    let by_path = regex!(r#"(?-u:\b)(?:path *=|include! *[({\[])[ \n]*"([^"]+)""#).captures_iter(code);
    declared
        .iter()
        .map(|found| module(&found[1]))
        .chain(by_path.map(|found| Import::of(&found[1], Lookup::Beside)))
        .collect()
}
