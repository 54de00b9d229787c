//! Copies a student's work to a folder of its own, within limits and without links, and opens the archives in it.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::identity::Handed;
use super::naming::NameReader;
use super::options::Options;
use super::students::Work;
use super::typed;
use super::upload::{HandedFile, Location};
use crate::files::archive::{self, Destination, Quota, Refusal};
use crate::files::tooling::Project;
use crate::files::{text, tree};
use crate::model::{Content, MAX_SUBMISSION_BYTES, MAX_SUBMISSION_FILES, MIB, Source, Submission, Tool, Verdict};

const STUDENT_QUOTA: Quota = Quota { bytes: MAX_SUBMISSION_BYTES, files: MAX_SUBMISSION_FILES };
const MAX_CLASS_BYTES: u64 = 8192 * MIB;
const MAX_ZIP_NESTING: usize = 3;

pub struct Stage<'a> {
    root: &'a Path,
    naming: &'a NameReader<'a>,
    options: &'a Options,
    /// For each stem of a source, the students who have it.
    stems: BTreeMap<String, HashSet<String>>,
    /// Each student is known by the path of their work, which all its commits share.
    students: HashSet<String>,
    folders: usize,
    bytes: u64,
}

impl<'a> Stage<'a> {
    pub fn new(root: &'a Path, naming: &'a NameReader<'a>, options: &'a Options) -> Self {
        Self { root, naming, options, stems: BTreeMap::new(), students: HashSet::new(), folders: 0, bytes: 0 }
    }

    /// See [`Source::usual_names`].
    pub fn usual_names(self) -> Vec<(String, usize)> {
        let counts = self.stems.into_iter().map(|(stem, students)| (stem, students.len()));
        counts.filter(|&(_, count)| count > 1 && 2 * count > self.students.len()).collect()
    }

    /// Also the folder that it was unpacked to, if it could be.
    pub fn submission(&mut self, work: &Work) -> (Submission, Option<PathBuf>) {
        let entries = &work.entries;
        let mut files = entries.iter().filter(|entry| !typed::is_typed(entry));
        let chief = files.find(|entry| self.naming.may_hold_program(&entry.upload)).unwrap_or(&entries[0]);
        self.students.insert(entries[0].upload.shown.clone());
        self.folders += 1;
        let folder = self.root.join(self.folders.to_string());
        let shown = &chief.upload.shown;
        let staged = self.program(entries, shown, &folder);
        if staged.is_err() {
            // Frees the space early; what stays goes with the whole stage.
            let _ = tree::remove(&folder);
        }
        let folder = staged.is_ok().then_some(folder);
        let program = staged.unwrap_or_else(|refusal| match refusal {
            Refusal::Unacceptable(reason) => Submission::new("", shown, Content::Nothing(Verdict::Ce, reason)),
            Refusal::Fault(reason) => Submission::new("", shown, Content::Nothing(Verdict::Je, reason)),
        });
        let submission = Submission {
            late: entries.iter().any(|entry| entry.identity.late),
            label: chief.label.clone(),
            decisions: work.decisions.clone(),
            name: work.name.clone(),
            ..program
        };
        (submission, folder)
    }

    /// The staged program, without a name. Its path is that of its source if it has only one, and else `shown`.
    fn program(&mut self, work: &[Handed], shown: &str, folder: &Path) -> Result<Submission, Refusal> {
        if self.bytes > MAX_CLASS_BYTES {
            let most = MAX_CLASS_BYTES >> 30;
            return Err(Refusal::Fault(format!("the class unpacks to more than {most} GiB; grade it in parts")));
        }
        let (destination, keeps_hidden_files) =
            (Destination::new(folder, STUDENT_QUOTA)?, self.options.keeps_hidden_files);
        let mut copy = WorkingCopy { destination, files: Vec::new(), keeps_hidden_files };
        for Handed { upload, identity, .. } in work {
            let is_whole = upload.is_folder && work.len() == 1 && !self.naming.is_asked_for(&identity.file);
            copy.add(upload, if is_whole { Vec::new() } else { vec![identity.file.clone()] })?;
        }
        copy.open_zips(self.naming)?;
        let sources: Vec<_> = copy.files.iter().filter(|file| self.naming.is_source(&file.name())).collect();
        for source in &sources {
            self.stems.entry(source.stem().to_lowercase()).or_default().insert(work[0].upload.shown.clone());
        }
        self.bytes += copy.destination.bytes();
        // A script or a binary needs no extension.
        let may_run =
            !sources.is_empty() || copy.files.iter().any(|file| Path::new(&file.name()).extension().is_none());
        if let Some(text) = work.iter().find(|entry| typed::is_typed(entry))
            && !may_run
        {
            return Ok(Submission::new("", &text.upload.shown, Content::Nothing(Verdict::Je, typed::MESSAGE.into())));
        }
        let is_lone = |file: &StagedFile| {
            let has_more_folders = WalkDir::new(folder).min_depth(1).into_iter().count() > file.parts.len();
            !has_more_folders && (file.parts.len() == 1 || !self.options.keeps_folders)
        };
        let (path, shown) = match (&copy.files[..], &sources[..]) {
            ([only], _) if is_lone(only) => (copy.destination.path_of(&only.parts), &*only.shown),
            ([only], _) | (_, &[only]) => (folder.to_owned(), &*only.shown),
            _ => (folder.to_owned(), shown),
        };
        let uploads = sources.iter().filter(|_| work.len() > 1).map(|file| (file.name(), file.shown.clone())).collect();
        Ok(Submission { uploads, ..Submission::new("", shown, Content::Tool(Tool::Program(Source::at(path)))) })
    }
}

struct StagedFile {
    parts: Vec<String>,
    shown: String,
}

impl StagedFile {
    fn name(&self) -> String {
        self.parts.join("/")
    }

    /// Without `.py.txt` or `.tar.gz` too.
    fn stem(&self) -> String {
        let stem = Path::new(&self.name()).with_extension("");
        let has_two_extensions = tree::has_extension(&stem, "tar") || tree::has_extension(self.name().as_ref(), "txt");
        if has_two_extensions { tree::stem_of(&stem) } else { tree::name_of(&stem) }
    }
}

struct WorkingCopy {
    destination: Destination,
    files: Vec<StagedFile>,
    keeps_hidden_files: bool,
}

impl WorkingCopy {
    fn add(&mut self, upload: &HandedFile, parts: Vec<String>) -> Result<(), Refusal> {
        match &upload.place {
            Location::Packed { archive, entries, depth } => {
                let paths: HashSet<_> =
                    entries.iter().map(|entry| PathBuf::from_iter(&entry.parts[*depth..])).collect();
                let project =
                    Project { exists: &|path| paths.contains(path), keeps_hidden_files: self.keeps_hidden_files };
                for entry in entries {
                    let below = &entry.parts[*depth..];
                    let is_tooling = |length| {
                        project
                            .is_tooling(&PathBuf::from_iter(&below[..length]), entry.is_folder || length < below.len())
                    };
                    if let Some(length) = (1..=below.len().min(tree::MAX_DEPTH)).find(|&length| is_tooling(length)) {
                        // Such a file is there so that its folder is.
                        if [".gitkeep", ".keep", ".gitignore"].contains(&&*below[length - 1]) {
                            self.destination.add_folder(&[&parts, &below[..length - 1]].concat())?;
                        }
                        continue;
                    }
                    let parts = [&parts, below].concat();
                    archive.extract(entry, &parts, &mut self.destination)?;
                    if !entry.is_folder {
                        let shown = [std::slice::from_ref(&upload.shown), below].concat().join("/");
                        self.files.push(StagedFile { parts, shown });
                    }
                }
            }
            Location::Disk(_) if upload.is_folder => {
                self.destination.add_folder(&parts)?;
                let project = Project { exists: &Path::exists, keeps_hidden_files: self.keeps_hidden_files };
                let is_kept = |child: &&HandedFile| {
                    !child.disk_path().is_some_and(|path| project.is_tooling(path, path.is_dir()))
                };
                for child in upload.all_children()?.iter().filter(is_kept) {
                    self.add(child, [&parts, std::slice::from_ref(&child.name)].concat())?;
                }
            }
            Location::Disk(path) => {
                self.add_from_disk(path, &parts, &upload.shown)?;
                self.files.push(StagedFile { parts, shown: upload.shown.clone() });
            }
        }
        Ok(())
    }

    fn add_from_disk(&mut self, path: &Path, parts: &[String], shown: &str) -> Result<(), Refusal> {
        let unreadable = |error| Refusal::Fault(format!("cannot read {shown}: {error}"));
        let metadata = path.symlink_metadata().map_err(unreadable)?;
        if metadata.is_symlink() {
            let target = fs::read_link(path).map_err(unreadable)?;
            self.destination.add_link(parts, &text::decode_name(target.as_os_str().as_bytes()))
        } else if metadata.is_file() {
            let is_executable = metadata.permissions().mode() & 0o100 != 0;
            self.destination.add_file(parts, File::open(path).map_err(unreadable)?, metadata.len(), is_executable)
        } else {
            Err(Refusal::Unacceptable(format!("{} is not a regular file", archive::spell(parts))))
        }
    }

    /// Archives beside sources stay shut, unless a problem asks for their name: they are backups or test data.
    fn open_zips(&mut self, naming: &NameReader) -> Result<(), Refusal> {
        for nesting in 0.. {
            self.resolve_links()?;
            let sources: HashSet<_> =
                self.files.iter().filter(|file| naming.is_source(&file.name())).map(StagedFile::stem).collect();
            let is_wanted = |file: &StagedFile| {
                let is_for_problem = naming.has_several_programs && naming.is_asked_for(&file.stem());
                sources.is_empty() || (is_for_problem && !sources.contains(&file.stem()))
            };
            let zips: Vec<_> = self
                .files
                .extract_if(.., |file| archive::has_archive_name(file.name().as_ref()) && is_wanted(file))
                .collect();
            if zips.is_empty() {
                break;
            }
            if nesting == MAX_ZIP_NESTING {
                return Err(Refusal::Unacceptable(format!("its zips nest more than {MAX_ZIP_NESTING} deep")));
            }
            for StagedFile { parts, shown } in zips {
                let path = self.destination.path_of(&parts);
                let opened = HandedFile { shown, ..HandedFile::on_disk(&path) }.opened()?;
                // The open zip stays readable, and its contents take its place.
                fs::remove_file(&path).map_err(|error| Refusal::Fault(format!("cannot unpack a zip: {error}")))?;
                self.add(&opened, parts)?;
            }
        }
        Ok(())
    }

    /// Links to folders and to missing files are dropped. If nothing else is left, the link stood for another's work.
    fn resolve_links(&mut self) -> Result<(), Refusal> {
        let unresolved = self.destination.resolve_links()?;
        self.files.retain(|file| !unresolved.contains(&file.parts));
        match unresolved.first() {
            Some(link) if self.files.is_empty() => Err(Refusal::Unacceptable(format!(
                "{} is a link that leads out of the submission",
                archive::spell(link)
            ))),
            _ => Ok(()),
        }
    }
}
