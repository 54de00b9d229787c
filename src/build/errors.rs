//! Reads what compilers, linkers and make say when they fail.

use regex::regex;

use crate::model::{SubmissionReport, Verdict};

/// How the message starts when a build ends well, and has not made the file that `run` starts.
pub const NO_BUILT_PROGRAM: &str = "error: the build made no";

/// How linkers start to name what is missing, or is there twice.
pub const LINK_ERRORS: [&str; 5] =
    ["undefined reference to", "multiple definition of", "undefined symbol", "duplicate symbol", "cannot find -l"];

/// What a compiler adds after those, which names nothing.
pub const LINK_SUMMARIES: [&str; 3] = ["ld returned 1 exit status", "linker command failed", "linking with `"];

/// The header that a compiler could not find, if its `words` tell of one.
pub fn missing_header(words: &str) -> Option<&str> {
    Some(regex!(r"fatal error: '?([^\n']+?)'?(?:: No such file| file not found)").captures(words)?.get(1)?.as_str())
}

/// The command that a shell or make says is not installed.
pub fn missing_command(words: &str) -> Option<&str> {
    let by_shell = regex!(r"(?m)^(?:/bin/)?sh: (?:line )?\d+: (?:exec: )?(\S+): (?:command )?not found");
    let by_make =
        regex!(r"(?m)^make(?:\[\d+\])?: ([^\s/]+): (?:No such file or directory|Command not found)\n.*Error 127");
    let command = by_shell.captures(words).or_else(|| by_make.captures(words))?.get(1)?.as_str();
    Some(command).filter(|command| !command.contains('/'))
}

/// The line that names the first error.
fn main_error(words: &str) -> Option<&str> {
    let is_complaint = |line: &&str| {
        let signs = [": error", ": fatal error", ") Error: ", ") Fatal: "];
        (line.starts_with("error") || signs.iter().any(|sign| line.contains(sign)))
            && !LINK_SUMMARIES.iter().any(|summary| line.contains(summary))
    };
    let of_linker = |line: &'_ str| LINK_ERRORS.iter().find_map(|sign| line.find(sign));
    // Make repeats each command, and that may have `-Werror` in it.
    let has_word =
        |line: &&str| line.replace("-Werror", "").to_lowercase().contains("error") || line.starts_with("make: ***");
    let complaint =
        words.lines().find_map(|line| of_linker(line).map(|at| &line[at..]).or(Some(line).filter(is_complaint)));
    // Go starts with the name of the package.
    complaint.or_else(|| words.lines().find(has_word)).or_else(|| words.lines().find(|line| !line.starts_with("# ")))
}

impl SubmissionReport {
    /// The one line of the message that says most.
    pub fn reason(&self) -> &str {
        let error = if self.verdict == Verdict::Ce { main_error(&self.message) } else { None };
        error.or(self.message.lines().next()).unwrap_or_default().trim()
    }
}

/// Whether rustc's `words` are about a crate that it was not given.
pub fn lacks_crate(words: &str) -> bool {
    regex::regex!("unlinked crate|missing (?:a )?crate|can't find crate").is_match(words)
}
