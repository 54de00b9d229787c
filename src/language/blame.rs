//! Whose fault it is that a program did not compile, and what to say about it.

use std::path::Path;
use std::sync::Arc;

use super::bundle::Bundle;
use super::program::OwnNames;
use super::runtime::{NotBuilt, Runtime};
use super::table::Language;
use crate::exec::{Ending, Execution};
use crate::files::{text, tree};
use crate::model::show_time;

const MAX_MESSAGE_LINES: usize = 40;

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
        ending => format!("the compiler failed: {ending}\n{}", text::printable(&words)),
    };
    // One that only slept would have hung on a quiet machine too.
    if execution.on_busy_machine && execution.ending == Ending::CpuLimit {
        return Err(NotBuilt::Fault(format!("{message}, while other work kept the machine busy")));
    }
    Err(NotBuilt::Rejected(message))
}

/// Of the complaints in each standard, the one to show. The standard with the fewest errors is likely the author's.
pub fn fairest(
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

/// The start of what a compiler said in `folder`, safe to print, and with the files under their own names.
pub fn shortened(words: &str, bundle: &Bundle, folder: &Path) -> String {
    let words = OwnNames::of(bundle, folder).restore(words.trim_end());
    let mut lines: Vec<_> = words.lines().take(MAX_MESSAGE_LINES + 1).map(|line| text::shorten(line, 200)).collect();
    if lines.len() > MAX_MESSAGE_LINES {
        lines[MAX_MESSAGE_LINES] = "...".into();
    }
    text::printable(&lines.join("\n"))
}
