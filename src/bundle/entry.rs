//! Picks the file where a program starts, and renames the files whose names a toolchain would refuse.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use regex::{Regex, regex};

use super::file::BundleFile;
use super::jvm::{self, Outline};
use super::mentions;
use crate::files::{text, tree};
use crate::language::{Language, Naming, NotBuilt};

pub fn has_entry_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    matches!(&*stem, "main" | "__main__" | "solution" | "sol" | "index")
}

fn has_test_name(file: &BundleFile) -> bool {
    file.stem().to_lowercase().split(['_', '-', '.']).any(|part| matches!(part, "test" | "tests"))
}

pub fn has_driver_name(file: &BundleFile) -> bool {
    matches!(
        &*file.stem().to_lowercase(),
        "main" | "__main__" | "index" | "grader" | "driver" | "runner" | "run" | "stub"
    )
}

/// For each word in an import, the sources that have it there.
fn importers_by_word(files: &[BundleFile]) -> HashMap<String, Vec<usize>> {
    let mut importers: HashMap<_, Vec<_>> = HashMap::new();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.is_source) {
        let text = file.text();
        let code = mentions::without_comments(&text);
        mentions::imported(&code).for_each(|word| importers.entry(word.to_owned()).or_default().push(index));
    }
    importers
}

/// Whether a line has a match that starts outside C-style comments and strings.
fn matches_code(pattern: &Regex, source: &str) -> bool {
    let opaque_pattern = regex!(r#"/\*(?s:.*?)\*/|//.*|'\\?"'|"(?:\\.|[^"\\\n])*""#);
    let mut opaque = opaque_pattern.find_iter(source).peekable();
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

pub fn has_main(language: &Language, file: &BundleFile) -> bool {
    match language.naming {
        Naming::Plain => language.entry_pattern.as_ref().is_some_and(|own| matches_code(own, &file.text())),
        naming => !jvm::outline(&file.text(), naming).mains.is_empty(),
    }
}

/// A file with the problem's name may be a module of the program, as `stack.c` is of `main.c`. If so, the name passes
/// to the files that may start it.
pub fn pass_name_from_module(language: &Language, files: &mut [BundleFile]) -> Option<Guess> {
    let module = files.iter().find(|file| file.is_named && file.is_source)?;
    let starts = |file: &BundleFile| match language.is_linked() {
        true => !has_main(language, module) && has_main(language, file),
        false => has_entry_name(&file.name) && mentions::loads(&file.text(), &module.stem(), language),
    };
    let users: Vec<_> =
        files.iter().map(|file| file.is_source && !file.is_provided && !file.is_named && starts(file)).collect();
    let message = format!("{} is taken for a module, and not for the program", module.own_name.display());
    users.contains(&true).then(|| {
        files.iter_mut().zip(users).for_each(|(file, is_user)| file.is_named = is_user);
        Guess { message, is_near: true }
    })
}

pub fn ambiguous<'a>(candidates: impl Iterator<Item = &'a Path>) -> NotBuilt {
    let names = text::listed(candidates.map(Path::display), 5);
    NotBuilt::Fault(format!("cannot tell which of {names} is the program; remove the others, or set `entry`"))
}

/// A file or a folder was taken for the program, though the problem asks for another name.
#[derive(Clone, Debug)]
pub struct Guess {
    pub message: String,
    /// The names leave little doubt.
    pub is_near: bool,
}

/// Where a program starts.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// An index into its files.
    pub entry: usize,
    /// In a language that has classes.
    pub class: String,
    /// How the entry was chosen.
    pub reasons: Vec<String>,
    pub guess: Option<Guess>,
    /// Other files that could be the program, by their own names.
    pub rivals: Vec<PathBuf>,
}

/// The sources that may still be the entry, by index.
struct Candidates<'a> {
    files: &'a [BundleFile],
    left: Vec<usize>,
    reasons: Vec<String>,
}

impl<'a> Candidates<'a> {
    fn new(files: &'a [BundleFile]) -> Self {
        Self { files, left: (0..files.len()).filter(|&index| files[index].is_source).collect(), reasons: Vec::new() }
    }

    /// Keeps those that pass a test, unless none does.
    fn prefer(&mut self, why: &str, test: impl Fn(usize) -> bool) {
        let kept: Vec<_> = self.left.iter().copied().filter(|&index| test(index)).collect();
        if !kept.is_empty() && kept.len() < self.left.len() {
            let names = text::listed(kept.iter().map(|&index| self.files[index].own_name.display()), 5);
            self.reasons.push(format!("for the entry, preferring what {why}: {names}"));
            self.left = kept;
        }
    }

    fn only(self) -> Result<Start, NotBuilt> {
        match &self.left[..] {
            [] => Err(NotBuilt::Rejected("it has no source file".into())),
            // Copies of one file are one program.
            [first, rest @ ..] if rest.iter().all(|&other| self.files[other].bytes == self.files[*first].bytes) => {
                Ok(Start { entry: *first, reasons: self.reasons, ..Start::default() })
            }
            several => Err(ambiguous(several.iter().map(|&index| self.files[index].own_name.as_path()))),
        }
    }
}

/// Rival programs cease to be sources, and of files that would be built under one name only one stays.
pub fn choose(language: &Language, files: &mut Vec<BundleFile>, stated: Option<&str>) -> Result<Start, NotBuilt> {
    let start = match language.naming {
        Naming::Plain => choose_file(language, files, stated)?,
        naming => choose_class(naming, files, stated)?,
    };
    let entry = files[start.entry].clone();
    let rank = |file: &BundleFile| {
        let is_far = file.own_name.parent() != entry.own_name.parent();
        (file.own_name != entry.own_name, !file.is_provided, !file.is_source, is_far, file.name != file.own_name)
    };
    files.sort_by(|a, b| a.name.cmp(&b.name).then_with(|| rank(a).cmp(&rank(b))));
    files.dedup_by(|later, kept| later.name == kept.name);
    Ok(Start { entry: files.partition_point(|file| file.name < entry.name), ..start })
}

fn choose_file(language: &Language, files: &mut [BundleFile], stated: Option<&str>) -> Result<Start, NotBuilt> {
    let mut candidates = Candidates::new(files);
    let sources = candidates.left.clone();
    if let [entry] = sources[..] {
        rename_if_refused(language, files, entry);
        return Ok(Start { entry, ..Start::default() });
    }
    let starts: Vec<_> = files.iter().map(|file| file.is_source && has_main(language, file)).collect();
    let importers = importers_by_word(files);
    let is_imported = |index: usize, by: &dyn Fn(usize) -> bool| {
        importers.get(&*files[index].stem()).is_some_and(|all| all.iter().any(|&other| other != index && by(other)))
    };
    let own: Vec<_> = sources.iter().copied().filter(|&index| !files[index].is_provided).collect();
    // A script starts at its top with or without a `main`, and a library may have one only to test itself.
    let is_driver = |index: usize| {
        let text = files[index].text();
        let code = mentions::without_comments(&text);
        let calls_submission = own.iter().any(|&module| {
            let is_quoted = |quote| code.contains(&format!("{quote}{}{quote}", files[module].stem()));
            is_imported(module, &|by| by == index) || is_quoted('"') || is_quoted('\'')
        });
        match language.is_linked() {
            true => starts[index],
            false if is_imported(index, &|by| files[by].is_provided) => false,
            false => has_driver_name(&files[index]) || calls_submission,
        }
    };
    candidates.prefer("is the problem's driver", |index| files[index].is_driver);
    candidates.prefer("is stated", |index| stated.is_some_and(|stated| files[index].own_name == Path::new(stated)));
    candidates.prefer("is the problem's driver", |index| files[index].is_provided && is_driver(index));
    // One that starts, and that nothing imports, could be a driver as well as a library.
    let is_doubtful = |index: usize| files[index].is_provided && starts[index] && !is_imported(index, &|_| true);
    if candidates.left.iter().any(|&index| is_doubtful(index) && !is_driver(index))
        && candidates.left.len() > 1
        && !own.iter().any(|&own| has_driver_name(&files[own]) || files[own].is_named)
    {
        let rivals = candidates.left.iter().filter(|&&index| is_doubtful(index) || !files[index].is_provided);
        return Err(ambiguous(rivals.map(|&index| files[index].own_name.as_path())));
    }
    candidates.prefer("is the submission's own", |index| !files[index].is_provided);
    candidates.prefer("the problem's entry names", |index| files[index].is_named);
    candidates.prefer("has a main function", |index| language.is_linked() && starts[index]);
    candidates.prefer("is not named like a test", |index| !has_test_name(&files[index]));
    let left = candidates.left.clone();
    candidates.prefer("no other file imports", |index| !is_imported(index, &|by| left.binary_search(&by).is_ok()));
    candidates.prefer("is named like an entry", |index| has_entry_name(&files[index].name));
    candidates.prefer("has a main function", |index| starts[index]);
    let mut start = candidates.only()?;

    let entry = &files[start.entry];
    let stands_alone = |index: usize| {
        let file = &files[index];
        let tests_others = || has_test_name(file) && own.iter().any(|&module| is_imported(module, &|by| by == index));
        let is_named_in_entry = || entry.text().contains(&tree::name_of(&file.name));
        match language.is_linked() {
            true => starts[index],
            false => {
                !(is_imported(index, &|_| true) || file.stem() == "__init__" || tests_others() || is_named_in_entry())
            }
        }
    };
    start.rivals = rivals(files, start.entry, stated, stands_alone);

    // Rival programs, and files that another includes, would define things twice.
    let included = included_names(language, files);
    for &index in sources.iter().filter(|&&index| index != start.entry) {
        // Leaving out the whole submission would judge the driver alone.
        let is_rival = starts[index] && own != [index] && !(files[index].is_named && files[start.entry].is_provided);
        files[index].is_source = !is_rival && !included.contains(&tree::name_of(&files[index].name));
    }
    Ok(start)
}

/// The submission's other programs, unless the entry was no choice of the judge's.
fn rivals(
    files: &[BundleFile],
    entry: usize,
    stated: Option<&str>,
    is_program: impl Fn(usize) -> bool,
) -> Vec<PathBuf> {
    if stated.is_some() || files[entry].is_provided {
        return Vec::new();
    }
    // A copy counts too: it may be a classmate's, in a folder that was taken for one student.
    let is_own = |file: &BundleFile| file.is_source && !file.is_provided && !file.bytes.trim_ascii().is_empty();
    let is_open = |file: &BundleFile| file.is_named || !files[entry].is_named;
    let others = files.iter().enumerate().filter(|(index, file)| *index != entry && is_own(file) && is_open(file));
    others.filter(|(index, _)| is_program(*index)).map(|(_, file)| file.own_name.clone()).collect()
}

fn included_names(language: &Language, files: &[BundleFile]) -> HashSet<String> {
    let Some(pattern) = &language.include_pattern else { return HashSet::new() };
    let in_file = |file: &BundleFile| -> Vec<_> {
        pattern
            .captures_iter(&file.text())
            .filter_map(|found| Some(tree::name_of(found.get(1)?.as_str().as_ref())))
            .collect()
    };
    files.iter().filter(|file| file.may_be_code()).flat_map(in_file).collect()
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

fn choose_class(naming: Naming, files: &mut Vec<BundleFile>, stated: Option<&str>) -> Result<Start, NotBuilt> {
    files.retain(|file| file.stem() != "module-info");
    let outline =
        |file: &BundleFile| if file.is_source { jvm::outline(&file.text(), naming) } else { Outline::default() };
    let outlines: Vec<_> = files.iter().map(outline).collect();
    let mut candidates = Candidates::new(files);
    let is_alone = files.len() == 1;
    let stated = if candidates.left.len() == 1 { None } else { stated };
    candidates.prefer("is the problem's driver", |index| files[index].is_driver);
    // Without a driver, a named file that has no `main` must not be passed over for another program.
    if files.iter().all(|file| !file.is_provided) {
        candidates.prefer("the problem's entry names", |index| files[index].is_named);
    }
    candidates.prefer("has a main method", |index| !outlines[index].mains.is_empty());
    // With no `main` in sight, the compiler or the runtime says what is wrong.
    if stated.is_some() || outlines.iter().all(|outline| outline.mains.is_empty()) {
        candidates.left.truncate(1);
    }
    // A library may have a `main` too, to test itself.
    let own =
        || files.iter().zip(&outlines).filter(|(file, _)| !file.is_provided).flat_map(|(_, outline)| &outline.declared);
    let is_driver =
        |index: usize| has_driver_name(&files[index]) || own().any(|name| outlines[index].words.contains(name));
    candidates.prefer("is the problem's driver", |index| files[index].is_provided && is_driver(index));
    candidates.prefer("is the submission's own", |index| !files[index].is_provided);
    candidates.prefer("the problem's entry names", |index| files[index].is_named);
    candidates.prefer("has the class Main", |index| outlines[index].mains.iter().any(|class| class == "Main"));
    candidates.prefer("is named like an entry", |index| has_entry_name(&files[index].name));
    let Start { entry, reasons, .. } = candidates.only()?;
    // A class that the entry uses is a library, with a `main` to test itself.
    let is_used = |index: usize| outlines[index].declared.iter().any(|name| outlines[entry].words.contains(name));
    let rivals = rivals(files, entry, stated, |index| !outlines[index].mains.is_empty() && !is_used(index));
    if files.iter().any(|file| file.is_named || file.is_driver) {
        leave_out_other_mains(files, &outlines, entry);
    }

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
    files.extend(resources(files, entry));
    Ok(Start { entry, class: stated.map_or(found, str::to_owned), reasons, guess: None, rivals })
}

/// Another program may be broken, or declare the same classes. One stays if some other source uses it.
fn leave_out_other_mains(files: &mut [BundleFile], outlines: &[Outline], entry: usize) {
    let is_other = |index: usize| {
        index != entry && !files[index].is_named && !files[index].is_provided && !outlines[index].mains.is_empty()
    };
    let (others, kept): (Vec<_>, Vec<_>) = (0..files.len()).partition(|&index| is_other(index));
    let is_needed = |name: &String| {
        kept.iter().any(|&own| outlines[own].words.contains(name))
            && !kept.iter().any(|&own| outlines[own].declared.contains(name))
    };
    for index in others {
        files[index].is_source = outlines[index].declared.iter().any(is_needed);
    }
}

/// Copies of data files, where `getResource` looks for those of Maven and those beside the entry.
fn resources(files: &[BundleFile], entry: usize) -> Vec<BundleFile> {
    let (home, package) = (files[entry].own_name.with_file_name(""), files[entry].name.with_file_name(""));
    let place = |name: &Path| match name.ancestors().find(|folder| folder.ends_with("main/resources")) {
        Some(folder) => name.strip_prefix(folder).ok().map(PathBuf::from),
        None => (name.parent() == Some(&home) && home != package).then(|| package.join(tree::name_of(name))),
    };
    let data = files.iter().filter(|file| !file.is_source && !tree::has_extension(&file.name, "class"));
    data.filter_map(|file| Some(BundleFile { name: place(&file.name)?, ..file.clone() })).collect()
}
