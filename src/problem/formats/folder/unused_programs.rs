//! Programs beside the cases that are named like a checker, an interactor or a driver, and that no setting names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::testing_tool;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{Checker, Convention, Decision, Draft, Finding, FindingKind, Source, shell_words};
use crate::problem::names::listing;
use crate::problem::names::named_programs::{self, CHECKERS, INTERACTORS};
use crate::problem::resolve::checking;
use crate::problem::settings::layers::{Layers, field};
use crate::problem::settings::request::Request;

const DRIVERS: [&str; 3] = ["grader", "stub", "driver"];
/// These words name a checker too, but a solution's name may also end in one.
const FURTHER_CHECKERS: [&str; 4] = ["judge", "scorer", "comparator", "compare"];
/// A checker's code has one of these strings, since it is called with three files.
const SIGNS_OF_CHECKER: [&str; 9] =
    ["testlib", "argv[2]", "argv[3]", "argv[1:", "args[1]", "args[2]", "$2", "$3", "def check("];
/// A script with one of these strings starts programs, so it is somebody's test runner.
const SIGNS_OF_RUNNER: [&str; 9] =
    ["subprocess", "os.system", "popen", "ProcessBuilder", "child_process", "judgekit", "*.in", "g++ ", "gcc "];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Checker,
    Interactor,
    Driver,
}

/// Guesses a program's role from its name. An ambiguous name such as `spell_check` also needs a checker's `code`.
fn role(path: &Path, code: impl Fn() -> String) -> Option<Role> {
    let words = named_programs::words(path);
    let (first, last) = (words.first()?.as_str(), words.last()?.as_str());
    let is_checker = |word: &str| CHECKERS.contains(&word) || FURTHER_CHECKERS.contains(&word);
    // sinol has `prog/abcchk.cpp` and `prog/abcsoc.cpp` for the problem `abc`.
    let (role, is_plain) = if INTERACTORS.contains(&last)
        || first == "interactor"
        || (tree::folder_of(path).ends_with("prog") && last.ends_with("soc"))
    {
        (Role::Interactor, words.len() == 1 || words.iter().any(|word| word == "interactor"))
    } else if words.iter().any(|word| is_checker(word)) || last.ends_with("chk") {
        (Role::Checker, words.len() == 1 || ["checker", "spj"].contains(&first) || last.ends_with("chk"))
    } else if DRIVERS.contains(&last) {
        (Role::Driver, true)
    } else {
        return None;
    };
    let code = code();
    let is_in = |line: &str, signs: &[&str]| signs.iter().any(|sign| line.contains(sign));
    let is_comment = |line: &&str| ["# ", "//", "/*", "* "].iter().any(|start| line.trim_start().starts_with(start));
    let is_runner = !code.contains("testlib")
        && code.lines().filter(|line| !is_comment(line)).any(|line| is_in(line, &SIGNS_OF_RUNNER));
    ((is_plain || is_in(&code, &SIGNS_OF_CHECKER)) && !is_runner).then_some(role)
}

/// The programs in a folder and its source folders whose names may give them a role.
pub fn candidates_in(folder: &Path, languages: &Languages) -> Vec<PathBuf> {
    let mut programs = named_programs::programs(folder, languages);
    programs.retain(|path| testing_tool::has_name(path) || role(path, || SIGNS_OF_CHECKER[0].into()).is_some());
    programs
}

fn code_of(path: &Path) -> String {
    text::read(path).unwrap_or_default()
}

/// The convention of a testlib checker, and of tcframe's scorer and communicator.
fn evident_convention(path: &Path) -> Option<Convention> {
    let code = code_of(path);
    let prints = |verdict: &str| {
        [format!("\"{verdict}\""), format!("\"{verdict}\\n"), format!("'{verdict}'")]
            .iter()
            .any(|text| code.contains(text))
    };
    match &*tree::stem_of(path) {
        _ if code.contains("registerTestlibCmd") => Some(Convention::Testlib),
        "scorer" | "communicator" if prints("AC") && prints("WA") => Some(Convention::Tcframe),
        _ => None,
    }
}

/// Adopts a lone program of an evident convention at the top of the problem, if no setting names a checker. Other unused programs,
/// whether `beside` it or among the `files` further down, are left for the user to decide.
pub fn examine(
    problem: &mut Draft,
    files: &[PathBuf],
    beside: &[PathBuf],
    layers: &Layers,
    languages: &Languages,
    request: &Request,
) {
    let role_of = |path: &Path| {
        let is_source = languages.is_source_of_any(path);
        let role = (is_source || path.extension().is_none()).then(|| role(path, || code_of(path)))??;
        let is_binary = || path.is_file() && role != Role::Driver;
        let is_judged = || {
            request.excluded.iter().any(|judged| {
                tree::real_path(path).starts_with(tree::real_path(judged)) && !problem.root.starts_with(judged)
            })
        };
        let lines = layers.stated_cases().iter().flat_map(|case| &case.run).map(|line| line.get_ref());
        let of_cases = problem.cases.iter().flat_map(|case| &case.command);
        let checkers = layers.stated_cases().iter().flat_map(|case| &case.checker).map(|name| &**name.get_ref());
        let mut used = lines.chain(of_cases).flat_map(|line| shell_words(line)).map(Path::new).chain(checkers);
        let is_used = used.any(|name| name.file_name() == path.file_name());
        ((is_source || is_binary()) && !is_judged() && !is_used).then_some(role)
    };
    let above = listing::owner_of(&problem.root).map(|owner| candidates_in(&owner, languages)).unwrap_or_default();
    let is_referee = |path: &&PathBuf| role_of(path).is_some_and(|role| role != Role::Driver);
    let with_testlib = above.iter().filter(is_referee).filter(|path| code_of(path).contains("testlib.h"));
    let referees: Vec<_> = beside.iter().filter(is_referee).chain(with_testlib).collect();
    let is_stated = layers.plain(field!(checker)).or(layers.plain(field!(interactor))).is_some();
    let adopted = match referees[..] {
        [only] if !is_stated => evident_convention(only).map(|convention| (only, convention)),
        _ => None,
    };
    let is_built_as_stated = layers.path.exists() || layers.is_flag(field!(provide)) || layers.is_flag(field!(run));
    let decision = |path: &PathBuf| {
        let name = tree::without_dot(path).display();
        let (kind, what, settled_by) = match role_of(path)? {
            Role::Checker if !is_stated && adopted.is_none() => {
                (FindingKind::UnusedChecker, "a checker", format!("say --checker {name}, or --checker tokens"))
            }
            Role::Interactor if !is_stated && adopted.is_none() => {
                (FindingKind::UnusedProgram, "an interactor", format!("say --interactor {name}, or --checker tokens"))
            }
            Role::Driver if !is_built_as_stated && !above.contains(path) => {
                (FindingKind::UnusedProgram, "a driver", format!("say --provide {name}, or add a problem.toml"))
            }
            _ => return None,
        };
        Some(Decision::new(kind, path, format!("this is named like {what}, but is not used"), settled_by))
    };
    let all: BTreeSet<_> = beside.iter().chain(&above).chain(files).collect();
    problem.findings.extend(all.into_iter().filter_map(decision).map(Finding::from));
    let tool = beside.iter().chain(&above).find_map(|path| testing_tool::decision(path, problem, layers));
    problem.findings.extend(tool.map(Finding::from));
    if let Some((path, convention)) = adopted {
        let program = checking::program(Source::at(path), Some(convention));
        let (what, checker) = match role_of(path) {
            Some(Role::Interactor) => ("interactor", Checker::Interactive { interactor: program, then: None }),
            _ => ("checker", Checker::Programs(vec![program])),
        };
        let message = format!(
            "taken for the {what}, as it is named like one and uses {}; --{what} names another",
            convention.name()
        );
        problem.findings.push(Finding::new(FindingKind::Guess, path, message).into_note());
        problem.checker = checker;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_role_takes_a_plain_name_or_the_code_to_go_with_it() {
        for (name, code, expected) in [
            ("judge.py", "", Some(Role::Checker)),
            ("checker_en.py", "", Some(Role::Checker)),
            ("abcchk.cpp", "", Some(Role::Checker)),
            ("Scorer.cpp", "// g++ -O2 scorer.cpp", Some(Role::Checker)),
            ("sum_check.py", "open(sys.argv[2])", Some(Role::Checker)),
            ("check_output.sh", "cmp $2 $3", Some(Role::Checker)),
            ("prog/abcsoc.cpp", "", Some(Role::Interactor)),
            ("interactor_v2.py", "", Some(Role::Interactor)),
            ("sol/grader.cpp", "", Some(Role::Driver)),
            ("spell_check.py", "word = input()", None),
            ("check_prime.c", "", None),
            ("checkers.py", "", None),
            ("task_manager.py", "", None),
            ("judge.py", "subprocess.run(sys.argv[2])", None),
            ("check.sh", "for case in *.in; do diff $2; done", None),
        ] {
            assert_eq!(role(name.as_ref(), || code.into()), expected, "{name}");
        }
    }
}
