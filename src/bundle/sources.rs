//! Picks the files that go to the compiler. Only the toolchain can tell what belongs together, so there are fallbacks.

use std::collections::{BTreeSet, HashSet};

use super::file::{BundleFile, FileRole, reach, usage};
use super::rivals::is_version;
use crate::language::{Language, Naming};

/// The indices of a bundle's files that are compiled together.
pub type SourceSet = BTreeSet<usize>;

/// Narrows the sources to those of one program, and returns the other sets to try if that does not build: what the
/// `entry` uses, and then everything.
pub fn narrow(files: &mut [BundleFile], entry: usize, lead: usize, language: &Language) -> Vec<SourceSet> {
    let everything: SourceSet = (0..files.len()).filter(|&index| files[index].is_source).collect();
    if everything.len() < 2 && files[lead].is_source || !language.is_linked() {
        return Vec::new();
    }
    let is_discarded =
        |index: usize| index != lead && (files[index].is_leftover || is_version(&files[index], &files[lead]));
    // Leaving out the whole submission, or the file that was asked for, would judge the driver alone.
    let is_only_own = everything.iter().all(|&index| index == lead || files[index].is_provided());
    let keeps_lead = is_only_own || files[lead].role == FileRole::Named;
    let is_other_main = |index: usize| index != entry && !(index == lead && keeps_lead) && files[index].has_main();
    // Classes may each have a `main`, but a linker takes only one.
    let may_be_needed =
        |index: usize| !is_discarded(index) && (language.naming != Naming::Plain || !is_other_main(index));
    let provided = (0..files.len()).filter(|&index| files[index].is_provided());
    let start = provided.chain([entry, lead].into_iter().filter(|&index| !is_other_main(index)));
    let needed = reach(&usage(files), start.collect(), may_be_needed);
    let usual =
        (0..files.len()).filter(|index| needed.contains(index) || !(is_discarded(*index) || is_other_main(*index)));
    let [usual, needed] = [usual.collect(), needed].map(|set| compiled_of(&set, files, entry));
    files.iter_mut().enumerate().for_each(|(index, file)| file.is_source = usual.contains(&index));
    let mut fallbacks = vec![needed, everything];
    fallbacks.retain(|set| *set != usual);
    fallbacks.dedup();
    fallbacks
}

/// The sources in the set, without those that another of its files includes.
pub fn compiled_of(set: &SourceSet, files: &[BundleFile], entry: usize) -> SourceSet {
    let has_includes = |file: &&BundleFile| file.language.as_ref().is_some_and(|language| language.has_headers());
    let imports =
        set.iter().map(|&index| &files[index]).filter(has_includes).flat_map(|file| &file.references().imports);
    let included: HashSet<_> = imports.flat_map(|import| &import.files).filter_map(|name| name.file_name()).collect();
    let is_compiled = |index: &usize| {
        files[*index].is_source
            && (*index == entry || !files[*index].name.file_name().is_some_and(|name| included.contains(name)))
    };
    set.iter().copied().filter(is_compiled).collect()
}
