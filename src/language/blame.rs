//! Whose fault it is that a program did not compile, and what to say about it.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::compile::{Blueprint, compile_limits};
use super::entry::{self, Layout};
use super::sources::SourceFile;
use super::table::Language;
use super::{NotBuilt, Workshop};
use crate::exec::{Ending, Execution};
use crate::files::{text, tree};
use crate::model::{Limits, show_time};

const MAX_MESSAGE_LINES: usize = 40;
/// In a stored failure, parts the compiler's words from the list of standards, which must survive their being cut.
const STANDARDS_MARK: char = '\0';

/// A compiler's refusal of the sources, in one standard.
pub(super) struct Complaint {
    pub language: Arc<Language>,
    pub words: String,
}

impl Complaint {
    fn errors(&self) -> usize {
        self.words.lines().filter(|line| line.contains("error")).count()
    }
}

impl Workshop<'_> {
    /// The compiler's words, if it ended by itself and the machine is not to blame.
    pub(super) fn complaint(&self, execution: &Execution, language: &Arc<Language>) -> Result<Complaint, NotBuilt> {
        if execution.ending == Ending::Cancelled {
            return Err(NotBuilt::Stopped);
        }
        let words = execution.stderr.text();
        let has_complained = matches!(execution.ending, Ending::Exited(_)) && !words.trim().is_empty();
        let temporary = std::env::temp_dir();
        if let Some(folder) = [self.machinery.cache.root(), &temporary].into_iter().find(|f| tree::disk_is_full(f)) {
            return Err(NotBuilt::Fault(format!("the disk that holds {} is full", folder.display())));
        }
        self.rule_out_noexec_cache(execution)?;
        // A compiler says when it lacks something, so a low limit alone casts no doubt on what it says.
        if let Some(shortage) = execution.shortage.as_ref().filter(|shortage| shortage.is_evident || !has_complained) {
            return Err(NotBuilt::Fault(format!("the compiler failed, and {shortage}")));
        }
        let message = match &execution.ending {
            _ if has_complained => return Ok(Complaint { language: language.clone(), words }),
            ending @ (Ending::Starved | Ending::NotStarted(_) | Ending::Signalled(libc::SIGKILL)) => {
                return Err(NotBuilt::Fault(format!("the compiler {ending}")));
            }
            Ending::CpuLimit | Ending::IdleLimit => {
                let time = show_time(compile_limits(language).time);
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
    pub(super) fn fairest(&self, mut complaints: Vec<Complaint>) -> Result<String, NotBuilt> {
        let tried: Vec<_> = complaints.iter().filter_map(|complaint| complaint.language.standard()).collect();
        complaints.sort_by_key(Complaint::errors);
        let mut fault = None;
        for Complaint { language, words } in complaints {
            // An older compiler complains of the standard itself.
            match (self.toolchain_fault(&language), language.standard()) {
                (Some(why), _) => fault = fault.or(Some(why)),
                (None, Some(shown)) if tried.len() > 1 => {
                    return Ok(format!("{words}{STANDARDS_MARK}tried {}; shown is {shown}", tried.join(", ")));
                }
                (None, _) => return Ok(words),
            }
        }
        Err(NotBuilt::Fault(fault.unwrap_or_default()))
    }

    /// Fails if the run may have ended as it did because nothing in the cache can be started.
    pub fn rule_out_noexec_cache(&self, execution: &Execution) -> Result<()> {
        // A shell exits with 126 when it cannot start a program.
        let was_refused = matches!(execution.ending, Ending::NotStarted(libc::EACCES) | Ending::Exited(126));
        let cache = self.machinery.cache;
        ensure!(
            !was_refused || cache.allows_execution(),
            "the cache in {} is on a file system that is mounted noexec, so no program in it can start; \
             set JUDGEKIT_CACHE_DIR to another folder",
            cache.location().display()
        );
        Ok(())
    }

    pub(super) fn explain_failure(&self, blueprint: &Blueprint, layout: &Layout, words: &str) -> String {
        let (words, standards) = words.rsplit_once(STANDARDS_MARK).map_or((words, None), |(a, b)| (a, Some(b)));
        let staged = layout.entry.to_string_lossy();
        let is_single_file =
            layout.files.iter().filter(|file| file.is_code).count() == 1 && blueprint.name.contains('.');
        let own_name = if is_single_file { &blueprint.name } else { &*staged };
        let words = words.replace(&format!("./{staged}"), &staged).replace(&*staged, own_name);
        let mut lines: Vec<_> =
            words.trim_end().lines().take(MAX_MESSAGE_LINES + 1).map(|l| text::shorten(l, 200)).collect();
        if lines.len() > MAX_MESSAGE_LINES {
            lines[MAX_MESSAGE_LINES] = "...".into();
        }
        lines.extend(standards.map(|standards| format!("(standards: {standards})")));
        lines.extend(self.denial_hint(&self.view_of(&blueprint.footprint).build(0), &words));
        text::printable(&lines.join("\n"))
    }

    /// Why the language's probe fails on this machine, if it does. Worked out once.
    pub fn toolchain_fault(&self, language: &Arc<Language>) -> Option<String> {
        let text = language.probe.clone()?;
        self.probes.get((language.id.clone(), language.compile.clone()), || {
            let why = text::shorten(self.try_probe(language, text).err()?.to_string().trim_end(), 600);
            Some(format!("the {} toolchain fails even on an empty program; {why}", language.name))
        })
    }

    fn try_probe(&self, language: &Arc<Language>, text: String) -> Result<(), NotBuilt> {
        let advised = |words: &str| {
            NotBuilt::Fault(format!("if it needs files outside its own folders, grant them with --allow-read\n{words}"))
        };
        let layout = entry::arrange(language, vec![SourceFile { name: "probe".into(), text, is_code: true }], None)?;
        let blueprint = Blueprint { is_probe: true, ..self.code_blueprint(language.clone(), layout, "probe".into())? };
        let program = self.build(&blueprint).map_err(|why| match why {
            NotBuilt::Rejected(words) => advised(&words),
            other => other,
        })?;
        let stdin = File::open("/dev/null").map_err(anyhow::Error::from)?;
        let spec = program.spec(&Limits::TOOL, self.machinery.crowding, stdin.into(), None);
        let executor = self.machinery.executor;
        let run = executor.shared(|| executor.run(&program.view, spec, self.machinery.stopped))?;
        self.rule_out_noexec_cache(&run)?;
        match &run.shortage {
            _ if run.succeeded() => Ok(()),
            Some(shortage) => Err(NotBuilt::Fault(shortage.to_string())),
            None => Err(advised(&format!("{}\n{}", run.ending, text::printable(&run.stderr.text())))),
        }
    }
}
