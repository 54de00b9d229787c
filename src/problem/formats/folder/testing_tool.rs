//! The `testing_tool.py` that a contest hands out with an interactive problem. It starts the program itself, so it is
//! no interactor, and the samples beside it are not what a program reads.

use std::path::Path;

use regex::regex;

use crate::files::{text, tree};
use crate::model::{Decision, Draft, FindingKind, PROGRAM};
use crate::problem::settings::keys::CONFIG_FILE;
use crate::problem::settings::layers::{Layers, field};

pub fn has_name(path: &Path) -> bool {
    let name = tree::name_of(path);
    name.ends_with(".py") && name.replace('-', "_").contains("testing_tool")
}

/// The words that give the tool its input, as its own code or usage shows them.
fn input_words(code: &str) -> &'static str {
    if regex!(r#"["']-f["']"#).is_match(code) {
        "-f /dev/stdin "
    } else if regex!(r"testing.tool\S*\.py.* < ?[\w./-]+\s*\n").is_match(code) {
        ""
    } else {
        "/dev/stdin "
    }
}

/// If `path` is such a tool and no case runs it, says how to have it judge the cases.
pub fn decision(path: &Path, problem: &Draft, layers: &Layers) -> Option<Decision> {
    let interactor = layers.plain(field!(interactor));
    let is_meant = interactor.as_ref().map_or(layers.plain(field!(checker)).is_none(), |name| has_name(name.as_ref()));
    let has_commands = !layers.stated_cases().is_empty() || problem.cases.iter().any(|case| case.command.is_some());
    let code = (has_name(path) && is_meant && !has_commands).then(|| text::read(path).ok())??;
    if !code.contains("subprocess") {
        return None;
    }
    let (name, folder) = (tree::name_of(path), tree::folder_of(path));
    let quoted = |text: &str| toml::Value::from(text).to_string();
    // Without the dashes, argparse would take an option of the program's runtime for its own.
    let dashes = if code.contains("argparse") && !code.contains("REMAINDER") { "-- " } else { "" };
    let line = format!("python3 {} {}{dashes}{PROGRAM} 2>&1", text::shell_word(&name), input_words(&code));
    // Some of these tools exit with 0 whatever happens, so only their words can be trusted.
    let settled_by = format!(
        "to use it, drop any samples and --interactor, write this in {}, and fill in the last two lines:\n\
         files = [{}]\nchecker = \"contains\"\n[[case]]\nname = \"1\"\nrun = {}\n\
         input = \"an input in the tool's format\"\noutput = \"words that it prints only on success\"",
        tree::without_dot(&folder.join(CONFIG_FILE)).display(),
        quoted(&name),
        quoted(&line)
    );
    let why = "this tool starts the program itself, so it is no interactor";
    Some(Decision::new(FindingKind::UnusedProgram, tree::without_dot(path), why, settled_by))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_input_is_given_as_the_tool_takes_it() {
        for (code, words) in [
            ("parser.add_argument('-f', dest='inputfile')", "-f /dev/stdin "),
            ("    python3 testing_tool.py pypy3 solution.py < sample1.in\n", ""),
            ("    python3 testing_tool.py [--quiet] <data_file> <program>\n", "/dev/stdin "),
        ] {
            assert_eq!(input_words(code), words, "{code}");
        }
    }
}
