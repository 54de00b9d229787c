//! Picks the file where a program starts, and renames the files whose names a toolchain would refuse.

use std::path::{Path, PathBuf};

use log::info;
use regex_lite::Regex;

use super::file::BundleFile;
use super::jvm::{self, Outline};
use super::runtime::NotBuilt;
use super::table::{Language, Naming};
use crate::files::{text, tree};

pub fn has_entry_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    matches!(&*stem, "main" | "__main__" | "solution" | "sol" | "index")
}

fn has_test_name(file: &BundleFile) -> bool {
    file.stem().to_lowercase().split(['_', '-', '.']).any(|part| matches!(part, "test" | "tests"))
}

fn imports(file: &BundleFile, module: &BundleFile) -> bool {
    let (text, module) = (file.text(), module.stem());
    let mut lines = text.lines().filter(|line| ["import ", "require(", "mod "].iter().any(|k| line.contains(k)));
    lines.any(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == module))
}

/// Whether a line has a match that starts outside C-style comments and strings.
fn matches_code(pattern: &Regex, source: &str) -> bool {
    let opaque = Regex::new(r#"/\*(?s:.*?)\*/|//.*|'\\?"'|"(?:\\.|[^"\\\n])*""#).expect("the pattern is valid");
    let mut opaque = opaque.find_iter(source).peekable();
    let mut line_start = 0;
    for line in source.split('\n') {
        for start in pattern.find_iter(line).map(|found| line_start + found.start()) {
            while opaque.next_if(|span| span.end() <= start).is_some() {}
            if opaque.peek().is_none_or(|span| span.start() > start) {
                return true;
            }
        }
        line_start += line.len() + 1;
    }
    false
}

pub fn ambiguous<'a>(candidates: impl Iterator<Item = &'a Path>) -> NotBuilt {
    let names = text::listed(candidates.map(Path::display), 5);
    NotBuilt::Fault(format!("cannot tell which of {names} is the program; name it main, or remove the others"))
}

/// The sources that may still be the entry, by index.
struct Candidates<'a> {
    program: &'a str,
    files: &'a [BundleFile],
    left: Vec<usize>,
}

impl<'a> Candidates<'a> {
    fn new(program: &'a str, files: &'a [BundleFile]) -> Self {
        Self { program, files, left: (0..files.len()).filter(|&index| files[index].is_source).collect() }
    }

    /// Keeps those that pass a test, unless none does.
    fn prefer(&mut self, why: &str, test: impl Fn(usize) -> bool) {
        let kept: Vec<_> = self.left.iter().copied().filter(|&index| test(index)).collect();
        if !kept.is_empty() && kept.len() < self.left.len() {
            let names = text::listed(kept.iter().map(|&index| self.files[index].own_name.display()), 5);
            info!("{}: for the entry, preferring what {why}: {names}", self.program);
            self.left = kept;
        }
    }

    fn only(&self) -> Result<usize, NotBuilt> {
        match &self.left[..] {
            [] => Err(NotBuilt::Rejected("it has no source file".into())),
            // Copies of one file are one program.
            [first, rest @ ..] if rest.iter().all(|&other| self.files[other].bytes == self.files[*first].bytes) => {
                Ok(*first)
            }
            several => Err(ambiguous(several.iter().map(|&index| self.files[index].own_name.as_path()))),
        }
    }
}

/// The entry's index and, in a language that has them, its class. Rival programs cease to be sources.
pub fn choose(
    program: &str,
    language: &Language,
    files: &mut Vec<BundleFile>,
    stated: Option<&str>,
) -> Result<(usize, String), NotBuilt> {
    match language.naming {
        Naming::Plain => Ok((choose_file(program, language, files, stated)?, String::new())),
        naming => choose_class(program, naming, files, stated),
    }
}

fn choose_file(
    program: &str,
    language: &Language,
    files: &mut [BundleFile],
    stated: Option<&str>,
) -> Result<usize, NotBuilt> {
    let mut candidates = Candidates::new(program, files);
    let sources = candidates.left.clone();
    if let [only] = sources[..] {
        rename_if_refused(language, files, only);
        return Ok(only);
    }
    let has_main =
        |file: &BundleFile| language.entry_pattern.as_ref().is_some_and(|own| matches_code(own, &file.text()));
    let starts: Vec<_> = files.iter().map(|file| file.is_source && has_main(file)).collect();
    let is_imported =
        |index: usize, by: &[usize]| by.iter().any(|&by| by != index && imports(&files[by], &files[index]));
    let (provided, own): (Vec<usize>, Vec<usize>) = sources.iter().partition(|&&index| files[index].is_provided);
    // A script starts at its top with or without a `main`, and a module may have one only to test itself.
    let is_driver = |index: usize| {
        let calls_submission = own.iter().any(|&module| imports(&files[index], &files[module]));
        let is_scripted_driver = has_entry_name(&files[index].name) || calls_submission;
        match language.is_linked() {
            true => starts[index],
            false => {
                !is_imported(index, &provided) && (is_scripted_driver || (starts[index] && !is_imported(index, &own)))
            }
        }
    };
    candidates.prefer("is stated", |index| stated.is_some_and(|stated| files[index].own_name == Path::new(stated)));
    candidates.prefer("is the problem's driver", |index| files[index].is_provided && is_driver(index));
    candidates.prefer("is the submission's own", |index| !files[index].is_provided);
    candidates.prefer("has a main function", |index| language.is_linked() && starts[index]);
    candidates.prefer("is not named like a test", |index| !has_test_name(&files[index]));
    let importers = candidates.left.clone();
    candidates.prefer("no other file imports", |index| !is_imported(index, &importers));
    candidates.prefer("is named like an entry", |index| has_entry_name(&files[index].name));
    candidates.prefer("has a main function", |index| starts[index]);
    let entry = candidates.only()?;

    // Rival programs, and files that another includes, would define things twice.
    let included = included_names(language, files);
    for &index in sources.iter().filter(|&&index| index != entry) {
        // Leaving out the whole submission would judge the driver alone.
        let is_rival = starts[index] && own != [index];
        files[index].is_source = !is_rival && !included.contains(&tree::name_of(&files[index].name));
    }
    Ok(entry)
}

fn included_names(language: &Language, files: &[BundleFile]) -> Vec<String> {
    let Some(pattern) = &language.include_pattern else { return Vec::new() };
    let in_file = |file: &BundleFile| -> Vec<_> {
        pattern
            .captures_iter(&file.text())
            .filter_map(|found| Some(tree::name_of(found.get(1)?.as_str().as_ref())))
            .collect()
    };
    files.iter().filter(|file| !file.bytes.contains(&0)).flat_map(in_file).collect()
}

fn rename_if_refused(language: &Language, files: &mut [BundleFile], only: usize) {
    let name = &mut files[only].name;
    if !language.extensions.iter().any(|known| name.extension().is_some_and(|own| own == &**known)) {
        name.set_extension(language.extensions.first().map_or("", String::as_str));
    }
    if !language.accepts_name(&tree::name_of(name)) {
        rename_to_main(files, only);
    }
}

pub fn rename_to_main(files: &mut [BundleFile], index: usize) {
    let old = files[index].name.clone();
    let mut stem = String::from("main");
    let named = |stem: &str| old.with_file_name(stem).with_extension(old.extension().unwrap_or_default());
    while named(&stem) != old && files.iter().any(|file| file.name == named(&stem)) {
        stem.push('0');
    }
    files[index].name = named(&stem);
}

fn choose_class(
    program: &str,
    naming: Naming,
    files: &mut Vec<BundleFile>,
    stated: Option<&str>,
) -> Result<(usize, String), NotBuilt> {
    files.retain(|file| file.stem() != "module-info");
    let outline =
        |file: &BundleFile| if file.is_source { jvm::outline(&file.text(), naming) } else { Outline::default() };
    let outlines: Vec<_> = files.iter().map(outline).collect();
    let mut candidates = Candidates::new(program, files);
    let is_alone = candidates.left.len() == 1;
    let stated = if is_alone { None } else { stated };
    candidates.prefer("has a main method", |index| !outlines[index].mains.is_empty());
    // With no `main` in sight, the compiler or the runtime says what is wrong.
    if stated.is_some() || outlines.iter().all(|outline| outline.mains.is_empty()) {
        candidates.left.truncate(1);
    }
    candidates.prefer("is the problem's driver", |index| files[index].is_provided);
    candidates.prefer("has the class Main", |index| outlines[index].mains.iter().any(|class| class == "Main"));
    candidates.prefer("is named like an entry", |index| has_entry_name(&files[index].name));
    let entry = candidates.only()?;

    for (index, (file, outline)) in files.iter_mut().zip(&outlines).enumerate().filter(|(_, (file, _))| file.is_source)
    {
        let plain_name = if index == entry { "Main".to_owned() } else { format!("Part{index}") };
        file.name = match naming {
            Naming::Java => {
                let folder: PathBuf = if is_alone { PathBuf::new() } else { outline.package.iter().collect() };
                folder.join(format!("{}.java", outline.public_type.as_ref().unwrap_or(&plain_name)))
            }
            // A stated class of Kotlin's is named after its file.
            _ if stated.is_some() => continue,
            _ => format!("{plain_name}.kt").into(),
        };
    }
    let outline = &outlines[entry];
    let preferred = |class: &&String| *class == "Main" || Some(*class) == outline.public_type.as_ref();
    let class = match outline.mains.iter().find(preferred).or(outline.mains.first()).filter(|class| !class.is_empty()) {
        Some(class) => class.clone(),
        None if naming == Naming::Kotlin => outline.file_class.clone().unwrap_or("MainKt".into()),
        None => files[entry].stem().into(),
    };
    let found = outline.package.iter().cloned().chain([class]).collect::<Vec<_>>().join(".");
    // Another copy of the entry would take its place.
    let chosen = files.remove(entry);
    files.retain(|file| file.name != chosen.name);
    files.insert(0, chosen);
    Ok((0, stated.map_or(found, str::to_owned)))
}
