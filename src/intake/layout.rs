//! Tells classes from students among the arguments, and lists what was handed in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use log::info;

use super::naming::{Identity, NameReader, Scheme};
use super::upload::Upload;
use crate::files::{archive, text, tree};
use crate::model::Label;
use crate::problem::labelled;

/// Only one program has entries with these names; a class does not.
const PROGRAM_STEMS: [&str; 7] = ["main", "__main__", "solution", "src", "makefile", "cmakelists", "cargo"];
/// With more entries than this, one called `main` is a student who forgot to rename it.
const MAX_PROGRAM_ENTRIES: usize = 8;

/// A file or folder that one student handed in.
pub struct Handed {
    pub upload: Upload,
    pub identity: Identity,
    /// Plain names mean one student only within one of these.
    pub scope: String,
    pub label: Option<Label>,
}

pub fn find(
    paths: &[PathBuf],
    roster: Option<&Path>,
    naming: &NameReader,
    warnings: &mut Vec<String>,
) -> Result<Vec<Handed>> {
    for path in paths {
        path.symlink_metadata().map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
    }
    let roster = roster.and_then(|path| path.canonicalize().ok());
    let mut finder = Finder { naming, roster, warnings, found: Vec::new() };
    match paths {
        [only] => finder.only_argument(only)?,
        _ => finder.arguments(paths)?,
    }
    for Handed { upload, identity, .. } in &finder.found {
        info!("{}: the work of {}, going by {}", upload.shown, identity.name, identity.scheme.source());
    }
    Ok(finder.found)
}

struct Finder<'a> {
    naming: &'a NameReader<'a>,
    roster: Option<PathBuf>,
    warnings: &'a mut Vec<String>,
    found: Vec<Handed>,
}

fn label_of(upload: &Upload) -> Option<Label> {
    if upload.is_folder { Label::of_folder(&upload.name) } else { None }
}

fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Finder<'_> {
    fn only_argument(&mut self, path: &Path) -> Result<()> {
        let upload = Upload::followed(path);
        let is_one_students = self.is_from_platform(&upload) && !upload.is_zip();
        if is_one_students || label_of(&upload).is_some() || !(upload.is_folder || upload.is_zip()) {
            return self.entry(upload, "");
        }
        self.class(&upload.opened().map_err(|refusal| anyhow!("{}: {refusal}", upload.shown))?)
    }

    /// Each is a student's, unless it holds a class.
    fn arguments(&mut self, paths: &[PathBuf]) -> Result<()> {
        let given: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let owners = self.owners_by_folder(&given);
        let is_glob = is_whole_glob(&given);
        let mut doubtful = Vec::new();
        for &path in &given {
            let upload = Upload::on_disk(path);
            if let Some(owner) = owners.get(path) {
                let folder = Upload { name: owner.clone(), is_folder: true, ..upload.clone() };
                let identity = Identity { file: upload.name.clone(), ..self.naming.identify(&folder) };
                self.found.push(Handed { upload, identity, scope: String::new(), label: None });
                continue;
            }
            let is_student = label_of(&upload).is_some() || self.is_from_platform(&upload);
            // What cannot be opened gets its row, with the reason, when it is staged.
            let opened = if is_student { None } else { upload.opened().ok() };
            let inside = opened.as_ref().map(|opened| self.programs_in(&self.unwrapped(opened))).unwrap_or_default();
            let is_surely_class = !inside.is_empty()
                && inside.iter().all(|inner| label_of(inner).is_some() || self.is_from_platform(inner));
            let may_be_class = inside.len() > 1 && !self.is_one_program(&inside);
            if may_be_class && !is_surely_class {
                doubtful.push(upload.shown.clone());
            }
            match opened {
                Some(opened) if is_surely_class || (may_be_class && !is_glob) => self.class(&opened)?,
                _ => self.entry(upload, &parent_of(path).to_string_lossy())?,
            }
        }
        if !doubtful.is_empty() {
            let reading = match is_glob {
                true => "one student's work; to grade a class, give it alone",
                false => "a class; to grade it as one student's work, give the folder above it",
            };
            self.warnings.push(format!("{}: read as {reading}", text::shorten(&doubtful.join(", "), 200)));
        }
        Ok(())
    }

    /// For arguments such as `*/2206.cpp`, where only the folders tell the authors apart.
    fn owners_by_folder<'p>(&self, given: &BTreeSet<&'p Path>) -> BTreeMap<&'p Path, String> {
        let files: Vec<_> =
            given.iter().filter(|path| !path.is_dir()).map(|&path| (path, Upload::on_disk(path))).collect();
        let folders: BTreeSet<_> = files.iter().map(|(path, _)| parent_of(path)).collect();
        let stems: BTreeSet<_> = files.iter().map(|(_, upload)| self.naming.stem(upload)).collect();
        let mains = files.iter().filter(|(_, upload)| self.has_program_stem(upload));
        let all_have_main = mains.map(|(path, _)| parent_of(path)).collect::<BTreeSet<_>>() == folders;
        let are_namesakes = stems.len() == 1 || (stems.len() < files.len() && files.len() == folders.len());
        if folders.len() < 2 || !(are_namesakes || all_have_main) {
            return BTreeMap::new();
        }
        let parts = |folder: &Path| Upload::on_disk(folder).shown.split('/').map(str::to_owned).collect::<Vec<_>>();
        let all: Vec<_> = folders.iter().map(|folder| parts(folder)).collect();
        let shortest = all.iter().map(Vec::len).min().unwrap_or(1);
        let start = (0..shortest - 1).take_while(|&i| all.iter().all(|own| own[i] == all[0][i])).count();
        let is_shared = |&i: &usize| all.iter().all(|own| own[own.len() - i] == all[0][all[0].len() - i]);
        let end = (1..shortest - start).take_while(is_shared).count();
        let owner = |(path, upload): &(&'p Path, Upload)| {
            let own = parts(parent_of(path));
            let name = Some(own[start..own.len() - end].join("/")).filter(|name| !name.is_empty());
            (*path, name.unwrap_or_else(|| self.naming.stem(upload).to_owned()))
        };
        files.iter().map(owner).collect()
    }

    fn is_from_platform(&self, upload: &Upload) -> bool {
        matches!(self.naming.identify(upload).scheme, Scheme::Canvas | Scheme::Moodle)
    }

    fn has_program_stem(&self, upload: &Upload) -> bool {
        PROGRAM_STEMS.contains(&&*self.naming.stem(upload).to_lowercase())
    }

    fn programs_in(&self, folder: &Upload) -> Vec<Upload> {
        let children = folder.children().unwrap_or_default().into_iter();
        children.filter(|child| self.naming.may_hold_program(child) || self.has_program_stem(child)).collect()
    }

    fn is_one_program(&self, entries: &[Upload]) -> bool {
        entries.len() <= MAX_PROGRAM_ENTRIES
            && entries.iter().any(|entry| self.has_program_stem(entry))
            && entries.iter().all(|entry| self.naming.identify(entry).scheme == Scheme::Plain)
    }

    /// The one folder in `folder`, if no program is beside it.
    fn sole_folder(&self, folder: &Upload) -> Option<Upload> {
        let children = folder.children().ok()?.into_iter().filter(|child| !self.is_stray(child));
        let (mut programs, documents): (Vec<_>, Vec<_>) =
            children.partition(|child| self.naming.may_hold_program(child));
        let only = if programs.len() == 1 { programs.remove(0) } else { return None };
        // Beside a whole class, a PDF is the assignment; beside a few files, it is a classmate's.
        let has_no_classmates = documents.is_empty() || self.programs_in(&only).len() > 2;
        (only.is_folder && has_no_classmates && label_of(&only).is_none() && !self.is_from_platform(&only))
            .then_some(only)
    }

    fn unwrapped(&self, folder: &Upload) -> Upload {
        self.sole_folder(folder).unwrap_or_else(|| folder.clone())
    }

    /// The folder that wraps a class, unless it is the work of a class's only student.
    fn wrapper(&mut self, folder: &Upload) -> Option<Upload> {
        let sole = self.sole_folder(folder)?;
        let inside = self.programs_in(&sole);
        let is_lone_file = matches!(&inside[..], [only]
            if self.naming.is_source(&only.name) && self.naming.identify(only).scheme == Scheme::Plain);
        if is_lone_file || self.is_one_program(&inside) {
            self.warnings.push(format!("{}: read as one student's work; if it is a class, give it alone", sole.shown));
            return None;
        }
        Some(sole)
    }

    fn class(&mut self, folder: &Upload) -> Result<()> {
        info!("{}: read as a class, with a file, a folder or a zip for each student", folder.shown);
        let wrapper = self.wrapper(folder);
        let mut entries = folder.children()?;
        if let Some(wrapper) = wrapper {
            info!("{}: opened too, as it is the only folder and holds several programs", wrapper.shown);
            entries.retain(|entry| entry.name != wrapper.name);
            // Windows unpacks `hw.zip` to `hw/hw`, and that may be zipped again.
            let inner = self.sole_folder(&wrapper).filter(|inner| inner.name == wrapper.name);
            entries
                .extend(wrapper.children()?.into_iter().filter(|entry| inner.is_none() || entry.name != wrapper.name));
            entries.extend(inner.as_ref().map(Upload::children).transpose()?.unwrap_or_default());
        }
        entries.into_iter().try_for_each(|entry| self.entry(entry, &folder.shown))
    }

    fn is_stray(&self, upload: &Upload) -> bool {
        let is_roster = || upload.disk_path().is_some_and(|path| path.canonicalize().ok() == self.roster);
        archive::leaves(&upload.name) || self.naming.is_note(upload) || (self.roster.is_some() && is_roster())
    }

    fn entry(&mut self, upload: Upload, scope: &str) -> Result<()> {
        if archive::leaves(&upload.name) {
            self.warnings.push(format!("{}: entries that lead out of the zip were not unpacked", upload.shown));
        } else if self.is_stray(&upload) {
            self.warnings.push(format!("{}: ignored, as it is no student's work", upload.shown));
        } else if let Some(label) = label_of(&upload) {
            for upload in upload.children()?.into_iter().filter(|inner| !labelled::is_note(Path::new(&inner.name))) {
                let identity = Identity::plain(&format!("{}/{}", label.name, upload.name), &upload.name);
                self.found.push(Handed { upload, identity, scope: scope.to_owned(), label: Some(label.clone()) });
            }
        } else {
            let identity = self.naming.identify(&upload);
            self.found.push(Handed { upload, identity, scope: scope.to_owned(), label: None });
        }
        Ok(())
    }
}

/// Whether the arguments are what `subs/*`, `subs/*/` or `subs/*.zip` gives.
fn is_whole_glob(given: &BTreeSet<&Path>) -> bool {
    let kind = |path: &Path| (!path.is_dir()).then(|| path.extension().map(ToOwned::to_owned));
    let kinds: BTreeSet<_> = given.iter().map(|path| kind(path)).collect();
    let Some(parent) = given.first().map(|path| parent_of(path)) else { return false };
    given.iter().all(|path| parent_of(path) == parent)
        && tree::children(parent)
            .is_ok_and(|all| all.iter().all(|path| given.contains(path.as_path()) || !kinds.contains(&kind(path))))
}
