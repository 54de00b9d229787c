//! Tells classes from students among the arguments, and lists what was handed in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use log::info;

use super::identity::Entry;
use super::listing::{Lister, label_of};
use super::naming::NameReader;
use super::remarks::Remarks;
use super::upload::HandedFile;
use super::wrapper;
use crate::files::{archive, text, tree};
use crate::model::{ClassLayout, is_for_late_work};
use crate::problem::names::labelled;

pub fn entries(paths: &[PathBuf], lister: &Lister, remarks: &mut Remarks) -> Result<Vec<Entry>> {
    for path in paths {
        path.symlink_metadata().map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
    }
    let mut finder = Finder { lister, remarks, found: Vec::new() };
    match paths {
        [only] => finder.only_argument(only)?,
        _ => finder.arguments(&paths.iter().map(PathBuf::as_path).collect())?,
    }
    Ok(finder.found)
}

struct Finder<'a> {
    lister: &'a Lister<'a>,
    remarks: &'a mut Remarks,
    found: Vec<Entry>,
}

/// An argument that holds several programs, which may be one student's or a student's each.
struct Doubtful<'p> {
    path: &'p Path,
    opened: HandedFile,
    inside: Vec<HandedFile>,
}

fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Finder<'_> {
    fn only_argument(&mut self, path: &Path) -> Result<()> {
        let upload = HandedFile::followed(path);
        if upload.is_archive() || (upload.is_folder && !self.lister.has_owner_in_name(&upload)) {
            return self.class(&upload.opened().map_err(|refusal| anyhow!("{}: {refusal}", upload.shown))?);
        }
        self.entry(upload, "")
    }

    fn arguments(&mut self, given: &BTreeSet<&Path>) -> Result<()> {
        let owners = self.owners_by_folder(given);
        let (mut doubtful, mut has_student) = (Vec::new(), false);
        for &path in given {
            let upload = HandedFile::on_disk(path);
            if let Some(owner) = owners.get(path) {
                self.found.push(Entry { owner: Some(owner.clone()), ..Entry::new(upload, "") });
                continue;
            }
            // What cannot be opened gets its row, with the reason, when it is staged.
            let opened = upload.opened().ok().filter(|_| !self.lister.has_owner_in_name(&upload));
            let inside = opened.as_ref().map(|opened| wrapper::chain(self.lister, opened).1).unwrap_or_default();
            let is_named = self.lister.naming.by_pattern(&upload.name).is_some();
            match opened {
                Some(opened) if !is_named && self.lister.is_named_class(&inside) => self.class(&opened)?,
                Some(opened) if !is_named && inside.len() > 1 => doubtful.push(Doubtful { path, opened, inside }),
                _ => {
                    let before = self.found.len();
                    self.entry(upload, &parent_of(path).to_string_lossy())?;
                    has_student |= self.found.len() > before;
                }
            }
        }
        let are_classes = !doubtful.is_empty() && self.are_classes(&doubtful, given, has_student)?;
        for Doubtful { path, opened, .. } in doubtful {
            match are_classes {
                true => self.class(&opened)?,
                false => self.entry(HandedFile::on_disk(path), &parent_of(path).to_string_lossy())?,
            }
        }
        Ok(())
    }

    /// One reading for all of them.
    fn are_classes(&mut self, doubtful: &[Doubtful], given: &BTreeSet<&Path>, has_student: bool) -> Result<bool> {
        let (lister, is_glob) = (self.lister, is_whole_glob(given));
        // Beside a student's loose file the layout is `files` anyway, and stating it must change nothing.
        let has_loose = self
            .found
            .iter()
            .any(|entry| entry.is_loose() && entry.upload.disk_path().is_some_and(|path| given.contains(path)));
        let are_programs =
            doubtful.iter().all(|folder| lister.look_like_program(&folder.inside, NameReader::marks_program));
        match lister.stated {
            Some(ClassLayout::Files) => return Ok(!(has_loose && (is_glob || are_programs))),
            Some(ClassLayout::Folders) => {
                return Ok(!has_student && doubtful.iter().all(|folder| lister.are_student_folders(&folder.inside)));
            }
            Some(_) => return Ok(false),
            None => {}
        }
        if are_programs {
            return Ok(false);
        }
        let names = |folder: &Doubtful| folder.inside.iter().map(|inner| inner.name.clone()).collect::<Vec<_>>();
        let are_alike = doubtful.len() > 1 && doubtful.iter().all(|folder| names(folder) == names(&doubtful[0]));
        let has_sign =
            doubtful.iter().any(|folder| lister.look_like_program(&folder.inside, NameReader::suggests_program));
        let uploads = doubtful.iter().map(|argument| &argument.opened);
        let shown = text::listed(uploads.clone().map(|upload| &upload.shown), 4);
        let (students, classes) = (is_glob && (has_student || are_alike), !is_glob && !are_alike && !has_sign);
        if students {
            let advice = if has_loose { "give them without loose files" } else { "say --layout files" };
            self.remarks.guess(uploads, &format!("read as one student's work each; for classes, {advice}"));
        } else if classes {
            self.remarks.guess(uploads, "read as a class each; for students, say --layout folders");
        } else {
            let inside = doubtful.iter().flat_map(|folder| &folder.inside).map(|inner| lister.stem(inner));
            let as_students = match doubtful.iter().all(|folder| lister.are_student_folders(&folder.inside)) {
                true => "give the folder above them",
                false => "say --layout folders",
            };
            bail!(
                "{shown} can be read in two ways: as classes (of {}), for which say --layout files; or as one \
                 student each, for which {as_students}",
                text::listed(inside, 4)
            );
        }
        Ok(classes)
    }

    /// For arguments such as `*/2206.cpp`, where only the folders tell the authors apart.
    fn owners_by_folder<'p>(&self, given: &BTreeSet<&'p Path>) -> BTreeMap<&'p Path, String> {
        let lister = self.lister;
        let files: Vec<_> =
            given.iter().filter(|path| !path.is_dir()).map(|&path| (path, HandedFile::on_disk(path))).collect();
        let folders: BTreeSet<_> = files.iter().map(|(path, _)| parent_of(path)).collect();
        let stems: BTreeSet<_> = files.iter().map(|(_, upload)| lister.stem(upload)).collect();
        let mains = files.iter().filter(|(_, upload)| lister.naming.marks_program(lister.stem(upload)));
        let all_have_main = mains.map(|(path, _)| parent_of(path)).collect::<BTreeSet<_>>() == folders;
        let are_namesakes = stems.len() == 1 || (stems.len() < files.len() && files.len() == folders.len());
        let goes_by_folder =
            lister.stated.map_or(are_namesakes || all_have_main, |layout| layout == ClassLayout::Folders);
        if folders.len() < 2 || !goes_by_folder {
            return BTreeMap::new();
        }
        let parts = |folder: &Path| HandedFile::on_disk(folder).shown.split('/').map(str::to_owned).collect::<Vec<_>>();
        let all: Vec<_> = folders.iter().map(|folder| parts(folder)).collect();
        let shortest = all.iter().map(Vec::len).min().unwrap_or(1);
        let start = (0..shortest - 1).take_while(|&i| all.iter().all(|parts| parts[i] == all[0][i])).count();
        let is_shared = |&i: &usize| all.iter().all(|parts| parts[parts.len() - i] == all[0][all[0].len() - i]);
        let end = (1..shortest - start).take_while(is_shared).count();
        let owner = |(path, upload): &(&'p Path, HandedFile)| {
            let own = parts(parent_of(path));
            let name = Some(own[start..own.len() - end].join("/")).filter(|name| !name.is_empty());
            (*path, name.unwrap_or_else(|| lister.stem(upload).to_owned()))
        };
        files.iter().map(owner).collect()
    }

    fn class(&mut self, folder: &HandedFile) -> Result<()> {
        info!("{}: read as a class, with a file, a folder or a zip for each student", folder.shown);
        let (entries, before) = (wrapper::entries(self.lister, folder, self.remarks)?, self.found.len());
        let is_download = entries.iter().any(|entry| self.lister.has_owner_in_name(entry) && label_of(entry).is_none());
        for entry in entries {
            let is_unnamed = is_download && !self.lister.is_named(&entry);
            // Staff add later downloads to the first one, in folders of any name.
            let opened = is_unnamed.then(|| entry.opened().ok()).flatten();
            match opened.filter(|opened| self.lister.is_named_class(&self.lister.programs_in(opened))) {
                Some(download) => self.class(&download)?,
                None => self.entry(entry, &folder.shown)?,
            }
        }
        if is_for_late_work(self.lister.stem(folder).trim_end_matches(".zip")) {
            self.found[before..].iter_mut().for_each(|entry| entry.late = true);
        }
        Ok(())
    }

    fn entry(&mut self, upload: HandedFile, scope: &str) -> Result<()> {
        if archive::leaves(&upload.name) {
            let inside = upload.children().unwrap_or_default();
            self.remarks.ignore(vec![upload], "entries that lead out of the zip were not unpacked");
            self.remarks.ignored.extend(inside);
        } else if self.lister.is_own_output(&upload) {
            info!("{}: ignored, as it is judgekit's own output", upload.shown);
        } else if self.lister.is_stray(&upload) {
            self.remarks.ignore(vec![upload], "ignored, as it is no student's work");
        } else if is_for_late_work(self.lister.stem(&upload))
            && let Some(late) = upload.opened().ok().filter(|opened| opened.is_folder)
        {
            self.class(&late)?;
        } else if let Some(label) = label_of(&upload) {
            let programs = upload.children()?.into_iter().filter(|inner| !labelled::is_note(Path::new(&inner.name)));
            self.found
                .extend(programs.map(|program| Entry { label: Some(label.clone()), ..Entry::new(program, scope) }));
        } else {
            self.found.push(Entry::new(upload, scope));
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
