//! Tells classes from students among the arguments, and lists what was handed in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::naming::{Identity, Naming, Scheme};
use super::node::Node;
use crate::files::{archive, text, tree};
use crate::model::Label;
use crate::problem::labelled;

/// Only one program has entries with these names; a class does not.
const PROGRAM_STEMS: [&str; 7] = ["main", "__main__", "solution", "src", "makefile", "cmakelists", "cargo"];
/// With more entries than this, one called `main` is a student who forgot to rename it.
const MAX_PROGRAM_ENTRIES: usize = 8;

/// A file or folder that one student handed in.
pub struct Handed {
    pub node: Node,
    pub identity: Identity,
    /// Plain names mean one student only within one of these.
    pub scope: String,
    pub label: Option<Label>,
}

pub fn find(
    paths: &[PathBuf],
    roster: Option<&Path>,
    naming: &Naming,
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
    Ok(finder.found)
}

struct Finder<'a> {
    naming: &'a Naming<'a>,
    roster: Option<PathBuf>,
    warnings: &'a mut Vec<String>,
    found: Vec<Handed>,
}

fn label_of(node: &Node) -> Option<Label> {
    Label::of_folder(&node.name).filter(|_| node.is_folder)
}

fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl Finder<'_> {
    fn only_argument(&mut self, path: &Path) -> Result<()> {
        let node = Node::followed(path);
        let is_one_students = self.is_from_platform(&node) && !node.is_zip();
        if is_one_students || label_of(&node).is_some() || !(node.is_folder || node.is_zip()) {
            return self.entry(node, "");
        }
        self.class(&node.opened().map_err(|refusal| anyhow!("{}: {refusal}", node.shown))?)
    }

    /// Each is a student's, unless it holds a class.
    fn arguments(&mut self, paths: &[PathBuf]) -> Result<()> {
        let given: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let owners = self.owners_by_folder(&given);
        let is_glob = is_whole_glob(&given);
        let mut doubtful = Vec::new();
        for &path in &given {
            let node = Node::on_disk(path);
            if let Some(owner) = owners.get(path) {
                let folder = Node { name: owner.clone(), is_folder: true, ..node.clone() };
                let identity = Identity { file: node.name.clone(), ..self.naming.identify(&folder) };
                self.found.push(Handed { node, identity, scope: String::new(), label: None });
                continue;
            }
            let is_student = label_of(&node).is_some() || self.is_from_platform(&node);
            // What cannot be opened gets its row, with the reason, when it is staged.
            let opened = node.opened().ok().filter(|_| !is_student);
            let inside = opened.as_ref().map(|opened| self.programs_in(&self.unwrapped(opened))).unwrap_or_default();
            let is_surely_class = !inside.is_empty()
                && inside.iter().all(|inner| label_of(inner).is_some() || self.is_from_platform(inner));
            let may_be_class = inside.len() > 1 && !self.is_one_program(&inside);
            if may_be_class && !is_surely_class {
                doubtful.push(node.shown.clone());
            }
            match opened {
                Some(opened) if is_surely_class || (may_be_class && !is_glob) => self.class(&opened)?,
                _ => self.entry(node, &parent_of(path).to_string_lossy())?,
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
            given.iter().filter(|path| !path.is_dir()).map(|&path| (path, Node::on_disk(path))).collect();
        let folders: BTreeSet<_> = files.iter().map(|(path, _)| parent_of(path)).collect();
        let stems: BTreeSet<_> = files.iter().map(|(_, node)| self.naming.stem(node)).collect();
        let mains = files.iter().filter(|(_, node)| self.has_program_stem(node));
        let all_have_main = mains.map(|(path, _)| parent_of(path)).collect::<BTreeSet<_>>() == folders;
        let are_namesakes = stems.len() == 1 || (stems.len() < files.len() && files.len() == folders.len());
        if folders.len() < 2 || !(are_namesakes || all_have_main) {
            return BTreeMap::new();
        }
        let parts = |folder: &Path| Node::on_disk(folder).shown.split('/').map(str::to_owned).collect::<Vec<_>>();
        let all: Vec<_> = folders.iter().map(|folder| parts(folder)).collect();
        let shortest = all.iter().map(Vec::len).min().unwrap_or(1);
        let start = (0..shortest - 1).take_while(|&i| all.iter().all(|own| own[i] == all[0][i])).count();
        let is_shared = |&i: &usize| all.iter().all(|own| own[own.len() - i] == all[0][all[0].len() - i]);
        let end = (1..shortest - start).take_while(is_shared).count();
        let owner = |(path, node): &(&'p Path, Node)| {
            let own = parts(parent_of(path));
            let name = Some(own[start..own.len() - end].join("/")).filter(|name| !name.is_empty());
            (*path, name.unwrap_or_else(|| self.naming.stem(node).to_owned()))
        };
        files.iter().map(owner).collect()
    }

    fn is_from_platform(&self, node: &Node) -> bool {
        matches!(self.naming.identify(node).scheme, Scheme::Canvas | Scheme::Moodle)
    }

    fn has_program_stem(&self, node: &Node) -> bool {
        PROGRAM_STEMS.contains(&&*self.naming.stem(node).to_lowercase())
    }

    fn programs_in(&self, folder: &Node) -> Vec<Node> {
        let children = folder.children().unwrap_or_default().into_iter();
        children.filter(|child| self.naming.may_hold_program(child) || self.has_program_stem(child)).collect()
    }

    fn is_one_program(&self, entries: &[Node]) -> bool {
        entries.len() <= MAX_PROGRAM_ENTRIES
            && entries.iter().any(|entry| self.has_program_stem(entry))
            && entries.iter().all(|entry| self.naming.identify(entry).scheme == Scheme::Plain)
    }

    /// The one folder in `folder`, if there is nothing else that could be a student's.
    fn sole_folder(&self, folder: &Node) -> Option<Node> {
        let mut children = folder.children().ok()?;
        children.retain(|child| !self.is_stray(child));
        let only = children.pop().filter(|_| children.is_empty())?;
        (only.is_folder && label_of(&only).is_none() && !self.is_from_platform(&only)).then_some(only)
    }

    fn unwrapped(&self, folder: &Node) -> Node {
        self.sole_folder(folder).unwrap_or_else(|| folder.clone())
    }

    fn class(&mut self, folder: &Node) -> Result<()> {
        let sole = self.sole_folder(folder);
        let wrapper = sole.as_ref().filter(|sole| !self.is_one_program(&self.programs_in(sole)));
        if let (Some(sole), None) = (&sole, wrapper) {
            self.warnings.push(format!("{}: read as one student's work, as it holds a main file", sole.shown));
        }
        for child in folder.children()? {
            if wrapper.is_none() || self.is_stray(&child) {
                self.entry(child, &folder.shown)?;
            }
        }
        for child in wrapper.map(Node::children).transpose()?.unwrap_or_default() {
            self.entry(child, &folder.shown)?;
        }
        Ok(())
    }

    fn is_stray(&self, node: &Node) -> bool {
        let is_roster = || node.disk_path().is_some_and(|path| path.canonicalize().ok() == self.roster);
        archive::leaves(&node.name) || self.naming.is_note(node) || (self.roster.is_some() && is_roster())
    }

    fn entry(&mut self, node: Node, scope: &str) -> Result<()> {
        if archive::leaves(&node.name) {
            self.warnings.push(format!("{}: entries that lead out of the zip were not unpacked", node.shown));
        } else if self.is_stray(&node) {
            self.warnings.push(format!("{}: passed over, as it is no student's work", node.shown));
        } else if let Some(label) = label_of(&node) {
            for node in node.children()?.into_iter().filter(|inner| !labelled::is_note(Path::new(&inner.name))) {
                let identity = Identity::plain(&labelled::name(&label, &node.name), &node.name);
                self.found.push(Handed { node, identity, scope: scope.to_owned(), label: Some(label.clone()) });
            }
        } else {
            let identity = self.naming.identify(&node);
            self.found.push(Handed { node, identity, scope: scope.to_owned(), label: None });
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
