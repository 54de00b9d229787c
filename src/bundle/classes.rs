//! Gives the sources of Java and Kotlin the names that their compilers insist on.

use std::path::{Path, PathBuf};

use super::file::BundleFile;
use crate::files::tree;
use crate::language::Naming;

/// Returns the class to start. Of the files that now have one name, only the one nearest to the `entry` stays.
pub fn arrange(files: &mut Vec<BundleFile>, entry: usize, naming: Naming, stated: Option<&str>) -> String {
    let is_alone = files.len() == 1;
    for (index, file) in files.iter_mut().enumerate().filter(|(_, file)| file.is_source) {
        let outline = &file.references().outline;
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
    let start = files[entry].clone();
    files.extend(resources(files, &start));
    files.retain(|file| tree::stem_of(&file.own_name) != "module-info" || file.own_name == start.own_name);
    files.sort_by_cached_key(|file| {
        let is_far = file.own_name.parent() != start.own_name.parent();
        let rank = (file.own_name != start.own_name, !file.is_provided(), !file.is_source, file.is_leftover, is_far);
        (file.name.clone(), rank, file.name != file.own_name)
    });
    files.dedup_by(|later, kept| later.name == kept.name);
    stated.map_or_else(|| main_class(&start, naming), str::to_owned)
}

fn main_class(entry: &BundleFile, naming: Naming) -> String {
    let outline = &entry.references().outline;
    let is_preferred = |class: &&String| *class == "Main" || Some(*class) == outline.public_type.as_ref();
    let class =
        match outline.mains.iter().find(is_preferred).or(outline.mains.first()).filter(|class| !class.is_empty()) {
            Some(class) => class.clone(),
            None if naming == Naming::Kotlin => outline.file_class.clone().unwrap_or("MainKt".into()),
            None => entry.stem(),
        };
    outline.package.iter().cloned().chain([class]).collect::<Vec<_>>().join(".")
}

/// Copies of data files, where `getResource` looks for those of Maven and those beside the entry.
fn resources(files: &[BundleFile], entry: &BundleFile) -> Vec<BundleFile> {
    let (home, package) = (entry.own_name.with_file_name(""), entry.folder());
    let place = |name: &Path| match name.ancestors().find(|folder| folder.ends_with("main/resources")) {
        Some(folder) => name.strip_prefix(folder).ok().map(PathBuf::from),
        None => (name.parent() == Some(&home) && home != package).then(|| package.join(tree::name_of(name))),
    };
    let data = files.iter().filter(|file| {
        !file.is_source && !["class", "jar"].iter().any(|extension| tree::has_extension(&file.name, extension))
    });
    data.filter_map(|file| Some(BundleFile { name: place(&file.name)?, ..file.clone() })).collect()
}
