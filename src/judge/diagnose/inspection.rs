//! What a program's author gets to see of a run, beyond what a class report holds.

use std::sync::atomic::Ordering;

use super::{crash, opened_files};
use crate::checker::{CloseUp, Ruling};
use crate::files::{atomic, text};
use crate::judge::case::checking::Expected;
use crate::judge::case::passes::Streams;
use crate::judge::case::run::{Contestant, Runnable, Runner};
use crate::judge::data::Data;
use crate::judge::session::{Audience, Stop};
use crate::judge::stderr;
use crate::judge::tools::Tools;
use crate::model::{Comparison, Detail, Leniency, MIB, Verdict};

const STDERR_LINES_SHOWN: usize = 16;
const VERBOSE_STDERR_LINES_SHOWN: usize = 60;
/// Once a command has kept this many bytes, it keeps only small outputs.
const MOST_BYTES_KEPT: u64 = 256 * MIB;
const NAME_DIGITS: usize = 12;
const SMALL_BYTES: u64 = 64 << 10;
const MISSING_MODULE: [&str; 3] = ["No module named", "Cannot find module", "cannot load such file"];
/// The tolerances to suggest. The first is the `float` checker's default.
const TOLERANCES: [&str; 3] = ["float", "float:1e-4", "float:1e-2"];

pub struct Inspection<'a> {
    pub tools: &'a Tools<'a>,
    pub contestant: &'a Contestant,
    pub expected: &'a Expected<'a>,
    pub printed: &'a Streams,
    pub stop: Stop<'a>,
}

impl Inspection<'_> {
    pub fn add_to(&self, ruling: &mut Ruling, detail: &mut Detail) {
        let is_verbose = self.tools.session.options.audience == Audience::VerboseAuthor;
        if ruling.verdict == Verdict::Ac && !is_verbose {
            return;
        }
        self.add_stderr(ruling, detail, if is_verbose { VERBOSE_STDERR_LINES_SHOWN } else { STDERR_LINES_SHOWN });
        if ruling.verdict == Verdict::Ac {
            return;
        }
        let close_up = ruling.spots.as_ref().map(|spots| spots.close_up());
        detail.hint = self.hint(ruling, detail, close_up.as_ref());
        let output = self.printed.output.as_ref().filter(|data| !self.tools.problem.is_dialogue() && data.len() > 0);
        if let Some(CloseUp { expected, actual, brief, .. }) = close_up {
            detail.show_expected(expected);
            detail.show_actual(actual);
            detail.brief = Some(brief);
        } else if detail.expected.is_none() {
            detail.show_actual(output.and_then(Data::shown));
        }
        detail.output_path = output.and_then(|data| self.keep(data));
    }

    fn add_stderr(&self, ruling: &mut Ruling, detail: &mut Detail, most_lines: usize) {
        let Runnable::Program(program) = &self.contestant.runnable else { return };
        let whole = &self.printed.stderr;
        let has_crashed = program.is_debug() && ruling.verdict == Verdict::Re;
        // Contestants make a multiset of GCC's tree with `less_equal`, which works though the checks refuse it.
        detail.is_false_alarm = has_crashed && whole.contains("check_key_");
        let crash = if has_crashed { crash::read(whole, &program.own_sources) } else { None };
        detail.stderr = stderr::excerpt(crash.as_ref().map_or(whole, |crash| &crash.stderr), most_lines);
        if detail.stderr.as_deref().unwrap_or_default() != text::printable(whole.trim_end()) {
            detail.stderr_path = self.keep(&Data::Bytes(whole.as_bytes().into()));
        }
        if let Some(crash) = crash {
            (ruling.message, detail.brief) = (crash.headline, Some(crash.brief));
        }
    }

    /// Copies the data into the cache, and returns its path. Without room, the failure is only shown in part.
    fn keep(&self, data: &Data) -> Option<String> {
        let session = self.tools.session;
        if data.len() > SMALL_BYTES && session.bytes_kept.fetch_add(data.len(), Ordering::Relaxed) > MOST_BYTES_KEPT {
            return None;
        }
        // A short name keeps the path on one line of a terminal.
        let digest = data.digest().ok()?;
        let path = session.cache.place("printed", digest).ok()?.with_file_name(&digest.to_string()[..NAME_DIGITS]);
        atomic::copy_into_place(&path, data.open().ok()?).ok()?;
        Some(path.display().to_string())
    }

    fn hint(&self, ruling: &Ruling, detail: &Detail, close_up: Option<&CloseUp>) -> Option<String> {
        let is_debug = matches!(&self.contestant.runnable, Runnable::Program(program) if program.is_debug());
        if is_debug && matches!(ruling.verdict, Verdict::Tle | Verdict::Mle) {
            return Some("a debug build can take far more time and memory; see if it fits without --debug".into());
        }
        if ruling.verdict == Verdict::Re && MISSING_MODULE.iter().any(|sign| self.printed.stderr.contains(sign)) {
            return Some("if the missing module is your own, grant it or its folder with --allow-read".into());
        }
        self.hint_at_checker(ruling, detail, close_up).or_else(|| self.hint_at_files(ruling))
    }

    fn hint_at_checker(&self, ruling: &Ruling, detail: &Detail, close_up: Option<&CloseUp>) -> Option<String> {
        let output = self.printed.output.as_ref().filter(|output| ruling.rejects() && !output.is_blank())?;
        let accepts = |leniency| detail.accepted_with.contains(&leniency);
        if accepts(Leniency::IgnoreCase) && !accepts(Leniency::None) {
            return Some("only the letter case differs; if the problem allows that, add --ignore-case".into());
        }
        // Two large integers are close too, but nobody rounds those.
        let has_decimals = close_up.is_some_and(|close_up| close_up.has_decimals);
        let passes = |checker: &str| {
            let Some(Ok(comparison)) = Comparison::parse(checker) else { return false };
            output.passes_for(&self.expected.answer, comparison, self.tools.problem.ignore_case)
        };
        let checker = TOLERANCES.iter().find(|checker| has_decimals && passes(checker))?;
        Some(format!("the numbers differ only slightly; if the problem allows an error, add --checker {checker}"))
    }

    fn hint_at_files(&self, ruling: &Ruling) -> Option<String> {
        let Self { tools, contestant, expected, printed, stop } = *self;
        let (Runnable::Program(program), case) = (&contestant.runnable, expected.case) else { return None };
        if !ruling.verdict.is_failure()
            || tools.problem.is_dialogue()
            || case.command.is_some()
            || !case.writes.is_empty()
        {
            return None;
        }
        let is_silent = ruling.rejects() && printed.output.as_ref().is_some_and(Data::is_blank);
        let find = || opened_files::hint(&Runner { tools, contestant, program, expected, stop }, is_silent);
        contestant.file_hint.get_or_init(find).clone()
    }
}
