//! Gives source files names that their compiler accepts, and picks the one where the program starts.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::sources::SourceFile;
use super::table::{Language, Naming};
use super::{NotBuilt, jvm};

/// Sources as they are put in the build folder.
pub struct Layout {
    pub files: Vec<SourceFile>,
    pub entry: PathBuf,
    pub class: String,
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn has_entry_name(path: &Path) -> bool {
    matches!(&*stem(path).to_lowercase(), "main" | "__main__" | "solution" | "sol" | "index")
}

fn has_test_name(path: &Path) -> bool {
    stem(path).to_lowercase().split(['_', '-', '.']).any(|part| matches!(part, "test" | "tests"))
}

fn imports(source: &str, module: &str) -> bool {
    let mut lines = source.lines().filter(|line| ["import ", "require(", "mod "].iter().any(|k| line.contains(k)));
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
    let names: Vec<_> = candidates.take(5).map(|name| name.display().to_string()).collect();
    NotBuilt::Fault(format!(
        "cannot tell which of {} is the program; name it main, or remove the others",
        names.join(", ")
    ))
}

/// The only candidate, or the only one that is named like an entry.
fn choose(files: &[SourceFile], candidates: &[usize]) -> Result<usize, NotBuilt> {
    let named: Vec<_> = candidates.iter().copied().filter(|&index| has_entry_name(&files[index].name)).collect();
    match (candidates, &named[..]) {
        ([only], _) | (_, [only]) => Ok(*only),
        // Copies of one file are one program.
        ([first, rest @ ..], _) if rest.iter().all(|&other| files[other].text == files[*first].text) => Ok(*first),
        _ => Err(ambiguous(candidates.iter().map(|&index| files[index].name.as_path()))),
    }
}

pub fn arrange(language: &Language, files: Vec<SourceFile>, wanted: Option<&str>) -> Result<Layout, NotBuilt> {
    match language.naming {
        Naming::Plain => arrange_plain(language, files, wanted),
        naming => arrange_classes(naming, files, wanted),
    }
}

fn arrange_plain(language: &Language, mut files: Vec<SourceFile>, wanted: Option<&str>) -> Result<Layout, NotBuilt> {
    let code: Vec<usize> = (0..files.len()).filter(|&index| files[index].is_code).collect();
    let extension = |file: &SourceFile| {
        let own = language.extensions.iter().find(|known| file.name.extension().is_some_and(|own| own == &***known));
        own.or(language.extensions.first()).cloned().unwrap_or_default()
    };
    if let [only] = code[..] {
        // One name for all: `queue.py` would shadow a library, and identical programs get one digest.
        let name = files[only].name.with_file_name("main").with_extension(extension(&files[only]));
        files[only].name.clone_from(&name);
        return Ok(Layout { files, entry: name, class: String::new() });
    }
    let pattern = language.entry_pattern.as_deref().and_then(|pattern| Regex::new(pattern).ok());
    let starts = |index: &usize| pattern.as_ref().is_some_and(|pattern| matches_code(pattern, &files[*index].text));
    let narrowed = |all: Vec<usize>, keep: &dyn Fn(&usize) -> bool| {
        Some(all.iter().copied().filter(keep).collect::<Vec<_>>()).filter(|kept| !kept.is_empty()).unwrap_or(all)
    };
    // Where files are linked, only the entry matches the pattern. A script starts at its top with or without it.
    let is_linked = language.compile.iter().any(|word| word == "{sources}");
    let eligible = if is_linked { narrowed(code.clone(), &starts) } else { code.clone() };
    let untested = narrowed(eligible, &|&index| !has_test_name(&files[index].name));
    let unimported = |&index: &usize| {
        let name = stem(&files[index].name);
        !untested.iter().any(|&other| other != index && imports(&files[other].text, &name))
    };
    let roots = narrowed(untested.clone(), &unimported);
    let candidates = narrowed(narrowed(roots, &|&index| has_entry_name(&files[index].name)), &starts);
    let entry = match wanted.and_then(|wanted| files.iter().position(|file| file.name == Path::new(wanted))) {
        Some(index) => index,
        None => choose(&files, &candidates)?,
    };
    // Rival programs, and files that another includes, would define things twice.
    let included = |index: usize| {
        let directive = format!("{}\"", crate::files::tree::name_of(&files[index].name));
        let mut lines = files.iter().flat_map(|file| file.text.lines());
        lines.any(|line| {
            line.contains("#include") && ["\"", "/"].iter().any(|lead| line.contains(&format!("{lead}{directive}")))
        })
    };
    let left_out: Vec<_> =
        code.iter().copied().filter(|&index| index != entry && (starts(&index) || included(index))).collect();
    for index in left_out {
        files[index].is_code = false;
    }
    Ok(Layout { entry: files[entry].name.clone(), files, class: String::new() })
}

fn arrange_classes(naming: Naming, mut files: Vec<SourceFile>, wanted: Option<&str>) -> Result<Layout, NotBuilt> {
    files.retain(|file| file.is_code && stem(&file.name) != "module-info");
    let outlines: Vec<_> = files.iter().map(|file| jvm::outline(&file.text, naming)).collect();
    let mut candidates: Vec<_> = (0..files.len()).filter(|&index| !outlines[index].mains.is_empty()).collect();
    let has_main_class = |index: &usize| outlines[*index].mains.iter().any(|class| class == "Main");
    if candidates.iter().any(has_main_class) {
        candidates.retain(has_main_class);
    }
    // With no `main` in sight, the compiler or the runtime says what is wrong.
    let entry = match candidates.first() {
        Some(&first) if wanted.is_some() => first,
        Some(_) => choose(&files, &candidates)?,
        None => 0,
    };
    let count = files.len();
    for (index, (file, outline)) in files.iter_mut().zip(&outlines).enumerate() {
        let plain_name = if index == entry { "Main".to_owned() } else { format!("Part{index}") };
        let name = match naming {
            Naming::Java => format!("{}.java", outline.public_type.as_ref().unwrap_or(&plain_name)),
            _ if wanted.is_some() && count > 1 => continue,
            _ => format!("{plain_name}.kt"),
        };
        let folder: PathBuf = outline.package.iter().filter(|_| naming == Naming::Java && count > 1).collect();
        file.name = folder.join(name);
    }
    let entry_name = files.get(entry).ok_or_else(|| NotBuilt::Rejected("it has no class".into()))?.name.clone();
    let outline = &outlines[entry];
    let preferred = |class: &&String| *class == "Main" || Some(*class) == outline.public_type.as_ref();
    let class = match outline.mains.iter().find(preferred).or(outline.mains.first()).filter(|class| !class.is_empty()) {
        Some(class) => class.clone(),
        None if naming == Naming::Kotlin => outline.file_class.clone().unwrap_or("MainKt".into()),
        None => stem(&entry_name),
    };
    let found = outline.package.iter().cloned().chain([class]).collect::<Vec<_>>().join(".");
    let class = wanted.filter(|_| count > 1).map_or(found, str::to_owned);
    // An earlier copy of the entry would take its place.
    let mut index = 0..;
    files.retain(|file| index.next() == Some(entry) || file.name != entry_name);
    Ok(Layout { files, entry: entry_name, class })
}
