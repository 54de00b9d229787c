//! Whose fault it is that a program did not compile, and what to say about it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::regex;

use super::errors::{LINK_ERRORS, LINK_SUMMARIES, NO_BUILT_PROGRAM, lacks_crate, missing_command, missing_header};
use super::program::{OwnNames, SCRATCH_BYTES};
use super::{build_folder, too_new};
use crate::bundle::{Bundle, is_build_file};
use crate::exec::{Ending, Execution};
use crate::files::{text, tree};
use crate::language::{Language, NotBuilt, Runtime};
use crate::model::{MAX_SUBMISSION_FILES, SHELL_SYNTAX, ShellLines, commands_in, show_size, show_time};

const MAX_MESSAGE_LINES: usize = 40;
/// Without their version numbers.
const USUAL_TOOLS: &str = "ar bison c++ cargo cc clang clang++ cmake flex g++ gcc ghc go gradle jar java javac lex make \
    mvn nasm ninja pkg-config python rustc yacc";
const MOST_WARNINGS: usize = 5;

/// The compiler's words, if it ended by itself and the machine is not to blame.
pub fn complaint(runtime: Runtime, execution: &Execution, language: &Language) -> Result<String, NotBuilt> {
    if execution.ending == Ending::Cancelled {
        return Err(NotBuilt::Stopped);
    }
    let words = execution.stderr.text();
    let has_complained = matches!(execution.ending, Ending::Exited(_)) && !words.trim().is_empty();
    let temporary = std::env::temp_dir();
    if let Some(folder) = [runtime.cache.root(), &temporary].into_iter().find(|f| tree::disk_is_full(f)) {
        return Err(NotBuilt::Fault(format!("the disk that holds {} is full", folder.display())));
    }
    if execution.lacked_disk_space() && execution.ending != Ending::ScratchLimit {
        return Err(NotBuilt::Fault(format!("the disk that holds {} was full", runtime.cache.root().display())));
    }
    runtime.rule_out_noexec_cache(execution)?;
    // A compiler says when it lacks something, so a low limit alone casts no doubt on what it says.
    if let Some(shortage) = execution.shortage.as_ref().filter(|shortage| shortage.is_evident || !has_complained) {
        return Err(NotBuilt::Fault(format!("the compiler failed, and {shortage}")));
    }
    let message = match &execution.ending {
        _ if has_complained => return Ok(words),
        ending @ (Ending::Starved | Ending::NotStarted(_) | Ending::Signalled(libc::SIGKILL)) => {
            return Err(NotBuilt::Fault(format!("the compiler {ending}")));
        }
        Ending::CpuLimit | Ending::IdleLimit => {
            let time = show_time(language.compile_limits().time);
            format!("compilation timed out: the compiler did not finish within {time}")
        }
        ending @ Ending::Exited(_) if language.base.is_some() || language.is_shell() => {
            format!("the build failed with {ending}")
        }
        ending => format!("the compiler failed: {ending}\n{}", text::printable(&words)),
    };
    // One that only slept would have hung on a quiet machine too.
    if execution.on_busy_machine && execution.ending == Ending::CpuLimit {
        return Err(NotBuilt::Fault(format!("{message}, while other work kept the machine busy")));
    }
    Err(NotBuilt::Rejected(message))
}

/// Of the complaints in each standard, the one to show. The standard with the fewest errors is likely the author's.
pub fn pick_error_to_show(
    mut complaints: Vec<(Arc<Language>, String)>,
    toolchain_fault: impl Fn(&Arc<Language>) -> Option<String>,
) -> Result<String, NotBuilt> {
    let tried: Vec<_> = complaints.iter().filter_map(|(language, _)| language.standard()).collect();
    complaints.sort_by_key(|(_, words)| words.lines().filter(|line| line.contains("error")).count());
    let mut fault = None;
    for (language, words) in complaints {
        // An older compiler complains of the standard itself.
        match (toolchain_fault(&language), language.standard()) {
            (Some(why), _) => fault = fault.or(Some(why)),
            (None, Some(shown)) if tried.len() > 1 => {
                return Ok(format!("{words}\n(standards: tried {}; shown is {shown})", tried.join(", ")));
            }
            (None, _) => return Ok(words),
        }
    }
    Err(NotBuilt::Fault(fault.unwrap_or_default()))
}

/// Whether a complaint is about the code of the probe, and not about the command that compiled it.
pub fn is_about_probe(words: &str) -> bool {
    let is_place = |word: &str| word.to_lowercase().starts_with("main.") && word.contains(':');
    words.split_whitespace().any(is_place) || words.contains("reference to `main'")
}

/// Whether a missing command is the machine's fault, rather than a slip in a student's Makefile.
fn should_be_installed(command: &str, bundle: &Bundle) -> bool {
    let Some(lines) = &bundle.lines else { return false };
    let plain = command.trim_end_matches(|character: char| character.is_ascii_digit() || "-.".contains(character));
    let mut makefiles = bundle.files.iter().filter(|file| file.is_provided() && is_build_file(&file.name));
    USUAL_TOOLS.split(' ').any(|tool| tool == plain)
        || commands_in(&lines.text()).any(|started| started == command)
        || makefiles.any(|file| file.text().split([' ', '\t', '\n', '=', '@']).any(|word| word == command))
}

/// The author's manifest, if the compiler's `words` are about a package that only that file would bring in.
pub fn needed_manifest(bundle: &Bundle, words: &str) -> Option<String> {
    let may_mend = |name: &String| match &**name {
        "Cargo.toml" => lacks_crate(words),
        "go.mod" => regex!("be in one directory|cannot find package|no required module|is not in (?:GOROOT|std)")
            .is_match(words),
        "pom.xml" | "build.gradle" | "build.gradle.kts" => regex!("package [^ ]+ does not exist").is_match(words),
        _ => false,
    };
    let unread = bundle.files.iter().filter(|file| bundle.lines.is_none() && !file.is_provided());
    unread.map(|file| tree::name_of(&file.own_name)).find(may_mend)
}

/// What to say if a header that was not found is there under another letter case.
pub fn header_in_other_case(bundle: &Bundle, header: &str) -> Option<String> {
    let wanted = PathBuf::from(header.trim_start_matches(['.', '/']).to_lowercase());
    let is_meant = |path: &PathBuf| Path::new(&path.to_string_lossy().to_lowercase()).ends_with(&wanted);
    let outside =
        bundle.followed.sought.iter().filter(|path| is_meant(path)).filter_map(|path| tree::ignoring_case(path));
    let found = bundle.files.iter().map(|file| file.own_name.clone()).filter(is_meant).chain(outside).next()?;
    let spelled: PathBuf = found.iter().skip(found.iter().count() - wanted.iter().count()).collect();
    (!header.ends_with(&*spelled.to_string_lossy())).then(|| {
        format!("there is {}, whose name differs in letter case; Linux tells the two apart", spelled.display())
    })
}

/// Fails if a build's words show that the machine or the problem's own files are at fault.
pub fn rule_out_staff(bundle: &Bundle, words: &str) -> Result<(), NotBuilt> {
    if let Some(command) = missing_command(words).filter(|command| should_be_installed(command, bundle)) {
        return Err(NotBuilt::Fault(format!("the build needs the command {command}, which is not installed")));
    }
    let has_headers = bundle.kind.language().is_some_and(|language| language.has_headers());
    let (provided, own): (Vec<_>, Vec<_>) = bundle.files.iter().partition(|file| file.is_provided());
    let is_included = |name: &Path| provided.iter().any(|file| file.text().contains(&tree::name_of(name)));
    if !has_headers
        || bundle.lines.is_some()
        || missing_header(words).is_some()
        || own.iter().any(|file| is_included(&file.name))
    {
        return Ok(());
    }
    // A source that includes nothing of the submission is compiled on its own.
    let has_error = |name: &Path| {
        let start = format!("{}:", tree::relative(name, &bundle.root).display());
        words.lines().any(|line| line.starts_with(&start) && line.contains(" error:"))
    };
    let Some(file) = provided.iter().find(|file| file.is_source && has_error(&file.own_name)) else { return Ok(()) };
    Err(NotBuilt::Fault(format!("the problem's {} does not compile:\n{words}", tree::name_of(&file.name))))
}

/// Those of a compiler's warnings about the program's own files that may explain why it fails.
pub fn telling_warnings(words: &str, bundle: &Bundle, folder: &Path) -> String {
    let Some(warnings) = bundle.kind.language().and_then(|language| language.warnings.as_ref()) else {
        return String::new();
    };
    let words = OwnNames::of(bundle, folder).restore(words);
    let is_telling = |line: &&str| {
        too_new::place_in(bundle, line).is_some_and(|(file, _)| !file.is_provided()) && warnings.pattern.is_match(line)
    };
    let mut lines: Vec<_> = words.lines().filter(is_telling).map(|line| text::shorten(line, 200)).collect();
    lines.dedup();
    lines.truncate(MOST_WARNINGS);
    text::printable(&lines.join("\n"))
}

/// What to say if the build in `root` did not make the file that `run` starts.
fn missing_program(lines: &ShellLines, root: &Path) -> Option<String> {
    let word = lines.first_word();
    let is_file =
        word.contains('/') && !word.starts_with('/') && !word.contains(|c| SHELL_SYNTAX.contains(c) || c == '=');
    (is_file && !root.join(&word).is_file()).then(|| format!("{NO_BUILT_PROGRAM} {word}"))
}

/// What is wrong with the result of a `build` line that ended well.
pub fn flaw_of_build(bundle: &Bundle, folder: &Path) -> Option<String> {
    let lines = bundle.lines.as_ref()?;
    let (files, most_files) = (build_folder::contents(folder), 2 * MAX_SUBMISSION_FILES);
    let bytes: u64 = files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
    let excess = || format!("error: the build left more than {most_files} files or {}", show_size(SCRATCH_BYTES));
    missing_program(lines, &bundle.root_in(folder))
        .or_else(|| (files.len() > most_files || bytes > SCRATCH_BYTES).then(excess))
}

/// The start of what a compiler said in `folder`, safe to print, and with the files under their own names.
pub fn shortened(words: &str, bundle: &Bundle, folder: &Path) -> String {
    let words = OwnNames::of(bundle, folder).restore(words.trim_end());
    let names_symbol = LINK_ERRORS.iter().any(|sign| words.contains(sign));
    let is_summary = |line: &&str| names_symbol && LINK_SUMMARIES[..2].iter().any(|sign| line.contains(sign));
    // Many warnings may come before the first error.
    let is_error = |line: &str| {
        line.contains("error:") || line.starts_with("error[") || LINK_ERRORS.iter().any(|sign| line.contains(sign))
    };
    let first_error = words.lines().position(is_error).filter(|&index| index + 5 > MAX_MESSAGE_LINES);
    let shown = words.lines().skip(first_error.map_or(0, |index| index - 1)).filter(|line| !is_summary(line));
    let shown = first_error.map(|_| "...").into_iter().chain(shown).take(MAX_MESSAGE_LINES + 1);
    // This is how a linker names one of the compiler's temporary files, which means nothing to the program's author.
    let object_file = regex!(r"\S*/cc\w{6}\.o: ?");
    let mut lines: Vec<_> = shown.map(|line| text::shorten(&object_file.replace_all(line, ""), 200)).collect();
    if lines.len() > MAX_MESSAGE_LINES {
        lines[MAX_MESSAGE_LINES] = "...".into();
    }
    text::printable(&lines.join("\n"))
}
