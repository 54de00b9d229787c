//! The staff's files from `provide`: which is a driver, and where they go among a submission's.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::{BundleFile, is_build_file};
use super::own_files::Kind;
use super::selection::{Selection, common_folder};
use super::{entry, mentions};
use crate::files::{text, tree};
use crate::language::{Language, Languages, Naming, NotBuilt};
use crate::model::{BuildRules, Provided};

pub struct Staff<'a> {
    rules: &'a BuildRules,
    languages: &'a Languages,
    /// In the order of the rules.
    files: Vec<BundleFile>,
    /// Of their code and the shell lines, which tells where they expect files to be.
    text: String,
}

impl<'a> Staff<'a> {
    pub fn read(rules: &'a BuildRules, selection: &Selection, languages: &'a Languages) -> Result<Self, NotBuilt> {
        let read = |own: &Provided| {
            let file = BundleFile::read(&own.path, &own.name, false, languages);
            Ok(BundleFile { is_provided: true, ..file.map_err(|why| NotBuilt::Fault(why.to_string()))? })
        };
        let files = rules.provided.iter().map(read).collect::<Result<Vec<_>, NotBuilt>>()?;
        let code = files.iter().filter(|file| languages.is_code(&file.name) || is_build_file(&file.name));
        let texts: Vec<_> = code
            .map(|file| mentions::without_comments(&file.text()).into_owned())
            .chain(rules.lines.iter().map(|own| own.text()))
            .collect();
        let mut staff = Self { rules, languages, files, text: texts.join("\n") };
        // Unless the problem says what the submission is called, a driver may call on any of its files.
        let is_open = rules.entry.as_ref().is_none_or(|rule| rule.glob.is_none() || rule.stem().is_none());
        let own = selection.names.iter().filter(|name| is_open && languages.of_file(name).is_some());
        let own = own.filter_map(|name| name.file_stem()?.to_str());
        let stems: Vec<_> = own.chain(rules.entry.as_ref().and_then(|rule| rule.stem())).collect();
        for index in 0..staff.files.len() {
            staff.files[index].is_driver = staff.is_driver(&staff.files[index], &stems);
        }
        Ok(staff)
    }

    /// `stems` are those that the submission's sources have, or are to have.
    fn is_driver(&self, file: &BundleFile, stems: &[&str]) -> bool {
        let Some(language) = self.languages.of_file(&file.name) else { return false };
        if language.naming != Naming::Plain || language.is_linked() {
            return entry::has_main(language, file);
        }
        let others =
            || self.files.iter().filter(|other| other.name != file.name && self.languages.is_code(&other.name));
        let is_submitted = |stem: &str| stem != file.stem() && others().all(|other| stem != other.stem());
        let calls_submission =
            stems.iter().any(|stem| is_submitted(stem) && mentions::loads(&file.text(), stem, language));
        !others().any(|other| mentions::loads(&other.text(), &file.stem(), language))
            && (entry::has_main(language, file) || entry::has_driver_name(file) || calls_submission)
    }

    pub fn driver_languages(&self) -> impl Iterator<Item = &'a Arc<Language>> + Clone {
        self.files.iter().filter(|file| file.is_driver).filter_map(|file| self.languages.of_file(&file.name))
    }

    /// What the submission is built as. One that no driver can call is refused, or it would be judged without.
    pub fn kind_for(&self, kind: Kind) -> Result<Kind, NotBuilt> {
        // A shell script beside other code builds or tests that code.
        let is_shell = kind.language().is_some_and(|own| own.is_shell());
        let mut drivers = self.driver_languages().filter(|driver| is_shell || !driver.is_shell());
        let mut names: Vec<_> = drivers.clone().map(|driver| &driver.name).collect();
        match kind.language() {
            _ if names.is_empty() => return Ok(kind),
            Some(own) if drivers.clone().any(|driver| own.reads(driver)) => return Ok(Kind::Code(own.clone())),
            _ => names.dedup(),
        }
        if let Some(driver) = drivers.find(|driver| kind.language().is_some_and(|own| driver.reads(own))) {
            return Ok(Kind::Code(driver.clone()));
        }
        let own = kind.language().map_or("a binary or another script", |language| &language.name);
        Err(NotBuilt::Rejected(format!(
            "this problem's driver needs a program in {}, not {own}",
            text::listed(names, 5)
        )))
    }

    /// Gives the submission's entry the name that a driver or a shell line knows it by.
    pub fn rename_entry(&self, files: &mut [BundleFile]) {
        let named: Vec<_> = (0..files.len()).filter(|&index| files[index].is_named).collect();
        let &[index] = &named[..] else { return };
        let (file, others) = (&files[index], || files.iter().filter(|other| !other.is_named));
        let Some(name) = self.expected_name(file).map(|name| file.name.with_file_name(name)) else { return };
        let is_in_use = others().any(|other| other.may_be_code() && other.text().contains(&tree::name_of(&file.name)));
        // A class keeps its name whatever its file is called.
        let is_class = self.languages.of_file(&file.name).is_some_and(|own| own.naming != Naming::Plain);
        let has_class = || mentions::words(&file.text()).any(|word| Some(word.as_ref()) == name.file_stem());
        if !is_in_use && (!is_class || has_class()) && others().all(|other| other.name != name) {
            files[index].name = name;
        }
    }

    fn expected_name(&self, file: &BundleFile) -> Option<PathBuf> {
        let (rule, language) = (self.rules.entry.as_ref()?, self.languages.of_file(&file.name));
        let own = file.name.extension().unwrap_or_default().to_string_lossy();
        let is_as_listed = language.is_some_and(|language| language.extensions.iter().any(|known| *known == own));
        let extension = if is_as_listed { own.into_owned() } else { own.to_lowercase() };
        let by_stem = Path::new(rule.stem()?).with_added_extension(&extension);
        if let Some(glob) = &rule.glob {
            let stated = PathBuf::from(tree::name_of(glob.as_ref()));
            let are_headers = self.languages.is_header(&stated) && self.languages.is_header(&file.name);
            return Some(if are_headers { stated } else { by_stem });
        }
        if self.text.contains(&tree::name_of(&file.name))
            || mentions::imported(&self.text).any(|own| own == file.stem())
        {
            return None;
        }
        let lines = self.rules.lines.as_ref().map(|lines| lines.text()).unwrap_or_default();
        let is_own_file = |word: &&str| {
            tree::has_extension(word.as_ref(), &extension)
                && !word.contains(['/', '*', '?', '$'])
                && self.files.iter().all(|provided| provided.name != Path::new(word))
        };
        let in_lines = lines.split_whitespace().find(is_own_file).map(PathBuf::from);
        in_lines.or_else(|| mentions::words(&self.text).any(|word| Some(word) == rule.stem()).then_some(by_stem))
    }

    /// The submission's folder that stands for its top: students often wrap their work in one.
    pub fn home(&self, files: &[BundleFile], selection: &Selection) -> PathBuf {
        let is_code = |name: &&Path| self.languages.is_code(name) || is_build_file(name);
        let code = files.iter().map(|file| file.name.as_path()).filter(|name| name.starts_with(&selection.folder));
        let deepest = match &selection.named[..] {
            [] if code.clone().any(|name| is_code(&name)) => common_folder(code.filter(is_code)),
            [] => common_folder(code),
            named => common_folder(named.iter().map(PathBuf::as_path)),
        };
        let is_expected = |folder: &str| {
            let is_package = files.iter().all(|file| file.stem() != folder)
                && mentions::imported(&self.text).any(|own| own == folder);
            mentions::has_folder(&self.text, folder) || is_package
        };
        let reachable: PathBuf = deepest.iter().take_while(|part| !is_expected(&part.to_string_lossy())).collect();
        let has_build_file = |folder: &&Path| {
            self.rules.lines.is_some()
                && files.iter().any(|file| is_build_file(&file.name) && file.name.parent() == Some(folder))
        };
        let with_build_file = || reachable.ancestors().filter(has_build_file);
        let own = with_build_file().filter(|folder| folder.starts_with(&selection.folder)).last();
        own.or_else(|| with_build_file().next()).unwrap_or(&reachable).to_owned()
    }

    /// Puts them in `home`. They replace the submission's files of the same names, and its code wherever that lies.
    pub fn lay_over(self, files: &mut Vec<BundleFile>, home: &Path, language: Option<&Arc<Language>>) {
        let build_files = files.iter().filter(|file| self.rules.lines.is_some() && is_build_file(&file.name));
        let text = build_files.fold(self.text, |text, file| text + "\n" + &file.text());
        let is_makefile = |name: &Path| ["makefile", "gnumakefile"].contains(&&*tree::name_of(name).to_lowercase());
        let mut placed: Vec<BundleFile> = Vec::new();
        for (file, provided) in self.files.into_iter().zip(&self.rules.provided) {
            let folder = provided.full_name.iter().next().unwrap_or_default().to_string_lossy();
            let is_package = || {
                let has_marker = |own: &Provided| own.full_name == Path::new(&*folder).join("__init__.py");
                self.rules.provided.iter().any(has_marker)
            };
            let name =
                if mentions::has_folder(&text, &folder) || is_package() { &provided.full_name } else { &provided.name };
            let is_code = self.languages.is_code(name);
            files.retain(|own| {
                let is_rival =
                    is_makefile(name) && is_makefile(&own.name) && own.name.parent() == home.join(name).parent();
                let is_in_the_way = own.name.starts_with(home.join(name)) || home.join(name).starts_with(&own.name);
                !(is_rival || is_in_the_way || (is_code && self.rules.lines.is_none() && own.name.ends_with(name)))
            });
            let is_source =
                language.zip(self.languages.of_file(name)).is_some_and(|(language, own)| language.reads(own));
            let (name, is_driver) = (home.join(name), file.is_driver && is_source);
            placed.retain(|earlier| earlier.name != name);
            placed.push(BundleFile { own_name: name.clone(), name, is_source, is_driver, ..file });
        }
        files.extend(placed);
    }
}
