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
    let mentioned = |index: usize, keyword: &[&str], name: &str| {
        let names_it = |line: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        let others = code.iter().filter(|&&other| other != index);
        others
            .flat_map(|&other| files[other].text.lines())
            .any(|line| keyword.iter().any(|k| line.contains(k)) && names_it(line))
    };
    let pattern = language.entry_pattern.as_deref().and_then(|pattern| Regex::new(pattern).ok());
    let starts = |index: &usize| {
        let mut lines = files[*index].text.lines().filter(|line| !line.trim_start().starts_with("//"));
        pattern.as_ref().is_some_and(|pattern| lines.any(|line| pattern.is_match(line)))
    };
    let narrowed = |all: Vec<usize>, keep: &dyn Fn(&usize) -> bool| {
        Some(all.iter().copied().filter(keep).collect::<Vec<_>>()).filter(|kept| !kept.is_empty()).unwrap_or(all)
    };
    let unimported = |&index: &usize| !mentioned(index, &["import ", "require(", "mod "], &stem(&files[index].name));
    let candidates = narrowed(narrowed(code.clone(), &unimported), &starts);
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
