//! Puts a submission's files where the reference has its own, since that is where unit tests look for them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::file::{BundleFile, FileRole, without_txt};
use super::leftovers::is_unit_test;
use crate::files::tree;

/// Moves the files that lie below `from` to the same places below `to`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    from: PathBuf,
    to: PathBuf,
}

impl Shift {
    /// The shift that takes a file to this place, if the two have one name.
    fn between(name: &Path, place: &Path) -> Option<Self> {
        let shared = name.iter().rev().zip(place.iter().rev()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        let above = |path: &Path| path.ancestors().nth(shared).map(Path::to_owned);
        Some(Self { from: above(name).filter(|_| shared > 0)?, to: above(place)? })
    }

    fn apply(&self, name: &Path) -> Option<PathBuf> {
        Some(self.to.join(name.strip_prefix(&self.from).ok()?))
    }
}

fn is_candidate(file: &BundleFile) -> bool {
    file.role != FileRole::Spare
}

/// Renames the `files`. Returns those that could as well have been taken for the layout's, by their own names.
pub fn place(files: &mut Vec<BundleFile>, layout: &[PathBuf]) -> Vec<PathBuf> {
    files.iter_mut().filter(|file| file.is_code()).for_each(|file| file.name = without_txt(&file.name));
    rename_misnamed(files, layout);
    let (shift, rivals) = best_shift(files, layout);
    let moved: BTreeSet<_> = files.iter().filter_map(|file| shift.apply(&file.name)).collect();
    // A file from outside keeps its name, unless one that was moved has taken that.
    files.retain(|file| shift.apply(&file.name).is_some() || !moved.contains(&file.name));
    files.iter_mut().for_each(|file| file.name = shift.apply(&file.name).unwrap_or(file.name.clone()));
    for place in layout {
        let is_namesake = |file: &&mut BundleFile| {
            is_candidate(file) && !layout.contains(&file.name) && Shift::between(&file.name, place).is_some()
        };
        if files.iter().all(|file| file.name != *place)
            && let [only] = &mut files.iter_mut().filter(is_namesake).collect::<Vec<_>>()[..]
        {
            only.name = place.clone();
        }
    }
    rivals
}

/// The layout's only file of a type gives its name to the file that `entry` points to, else to the only one with a
/// longer form of that name, else to the only one of that type.
fn rename_misnamed(files: &mut [BundleFile], layout: &[PathBuf]) {
    let type_of = |name: &Path| name.extension().map(|extension| extension.to_ascii_lowercase());
    for place in
        layout.iter().filter(|place| layout.iter().filter(|other| type_of(other) == type_of(place)).count() == 1)
    {
        let mut alike: Vec<_> =
            files.iter_mut().filter(|file| is_candidate(file) && type_of(&file.name) == type_of(place)).collect();
        if alike.iter().any(|file| Shift::between(&file.name, place).is_some()) {
            continue;
        }
        let has_named = alike.iter().any(|file| file.role == FileRole::Named);
        let is_likely = |file: &BundleFile| has_word(&file.name, &tree::stem_of(place)) && !is_unit_test(file);
        if has_named {
            alike.retain(|file| file.role == FileRole::Named);
        } else if alike.iter().filter(|file| is_likely(file)).count() == 1 {
            alike.retain(|file| is_likely(file));
        } else {
            alike.retain(|file| file.is_code() && !file.is_leftover);
        }
        if let [only] = &mut alike[..] {
            only.name.set_file_name(place.file_name().unwrap_or_default());
        }
    }
}

/// Whether a file is called `stem` with something added, as in `kim_hw.py` or `hw (1).py`.
fn has_word(name: &Path, stem: &str) -> bool {
    let spaced = |text: &str| format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    spaced(&tree::stem_of(name)).contains(&spaced(stem))
}

fn best_shift(files: &[BundleFile], layout: &[PathBuf]) -> (Shift, Vec<PathBuf>) {
    let own = || files.iter().filter(|file| is_candidate(file));
    let shifts: BTreeSet<_> =
        own().flat_map(|file| layout.iter().filter_map(|place| Shift::between(&file.name, place))).collect();
    let fitting = |shift: &Shift| {
        let fits = |name: PathBuf| layout.iter().any(|place| place.as_os_str().eq_ignore_ascii_case(&name));
        own().filter(|file| shift.apply(&file.name).is_some_and(fits)).collect::<Vec<_>>()
    };
    let merit = |shift: &Shift| {
        let fitting = fitting(shift);
        let (is_named, is_current) =
            (fitting.iter().any(|file| file.role == FileRole::Named), !fitting.iter().any(|file| file.is_leftover));
        (is_named, is_current, fitting.iter().filter(|file| file.is_code()).count(), fitting.len())
    };
    let nearness = |shift: &Shift| Reverse((shift.to.iter().count(), shift.from.iter().count()));
    let Some(best) = shifts.iter().rev().max_by_key(|shift| (merit(shift), nearness(shift))) else {
        let code = own().filter(|file| file.is_code()).map(|file| &*file.name);
        return (Shift { from: tree::common_folder(code), to: PathBuf::new() }, Vec::new());
    };
    let taken = fitting(best);
    let is_other_version = |file: &&BundleFile| {
        let mut namesakes = taken.iter().filter(|other| other.name.file_name() == file.name.file_name()).peekable();
        file.is_code() && namesakes.peek().is_some() && namesakes.all(|other| other.bytes != file.bytes)
    };
    let others = shifts.iter().filter(|shift| *shift != best && merit(shift) == merit(best)).flat_map(fitting);
    (best.clone(), others.filter(is_other_version).map(|file| file.own_name.clone()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Languages;

    #[test]
    fn files_go_where_the_reference_has_them() {
        let languages = Languages::built_in();
        for (layout, handed_in, placed, rivals) in [
            ("add.py", "kim.py", "add.py", ""),
            ("add.py", "Add.py util.py", "add.py util.py", ""),
            ("add.py", "hw/src/add.py hw/src/util.py hw/notes.md", "add.py util.py hw/notes.md", ""),
            ("add.py", "add(1).py try.py", "add.py try.py", ""),
            ("add.py", "address.py try.py", "address.py try.py", ""),
            ("add.py", "a.py b.py", "a.py b.py", ""),
            ("add.py", "one/add.py two/add.py", "add.py two/add.py", "two/add.py"),
            ("src/lib.rs", "lib.rs tree.rs", "src/lib.rs src/tree.rs", ""),
            ("src/lib.rs", "clock/src/lib.rs clock/data/a.txt", "src/lib.rs data/a.txt", ""),
            ("include/list.h src/list.cpp", "list.cpp list.h", "src/list.cpp include/list.h", ""),
            ("list.cpp list.h", "include/list.h src/list.cpp", "list.h list.cpp", ""),
            (
                "pkg/__init__.py pkg/a.py",
                "x/pkg/__init__.py x/pkg/a.py x/run.py",
                "pkg/__init__.py pkg/a.py run.py",
                "",
            ),
        ] {
            let read = |name: &str| match languages.of_file(name.as_ref()).or(languages.of_header(name.as_ref())) {
                Some(language) => BundleFile::source(name, name, language),
                None => BundleFile { name: name.into(), ..BundleFile::default() },
            };
            let mut files: Vec<_> = handed_in.split(' ').map(read).collect();
            let found = place(&mut files, &layout.split(' ').map(PathBuf::from).collect::<Vec<_>>());
            let joined =
                |names: Vec<PathBuf>| names.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join(" ");
            let names = files.into_iter().map(|file| file.name).collect();
            assert_eq!((&*joined(names), &*joined(found)), (placed, rivals), "{handed_in}");
        }
    }
}
