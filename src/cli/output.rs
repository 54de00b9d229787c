//! Where results go: standard output and report files.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, anyhow};

use super::exit::{Exit, Failure, OurFault};
use super::flags::OutputFlags;
use super::inputs::Inputs;
use super::{actions, feedback};
use crate::files::ledger::{Earlier, Ledger};
use crate::files::{atomic, text, tree};
use crate::model::{Command, Finding, Report, Severity};
use crate::report::masked::masked;
use crate::report::style::{WARNING, paint};
use crate::report::terminal::findings;
use crate::report::{self, Format, Layout, Verbosity, feedback_zip, workflow_commands};

const COLUMNS_WITHOUT_TERMINAL: usize = 80;
const FEWEST_COLUMNS: usize = 60;

pub fn choose_colours(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => ColorChoice::Never.write_global(),
    }
}

/// A closed pipe, as when `head` has read enough, is not an error.
fn settle(written: io::Result<()>) -> Result<(), Failure> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output").our_fault(),
    }
}

pub fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    settle(out.write_all(bytes).and_then(|()| out.flush()))
}

/// Colours that `fill` writes are dropped where they are not wanted.
pub fn print_styled(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut styled = Vec::new();
    let mut out = AutoStream::auto(io::stdout().lock());
    settle(fill(&mut styled).and_then(|()| out.write_all(&styled)).and_then(|()| out.flush()))
}

pub fn say(line: &str) -> Result<(), Failure> {
    print_styled(|out| writeln!(out, "{}", text::printable(line)))
}

pub struct Output {
    format: Format,
    files: Vec<(PathBuf, Format)>,
    /// A folder or a zip to write a file for each submission into.
    pub feedback: Option<PathBuf>,
    /// The file of `--upload`. `Grades` writes it, but it must not overwrite an input either.
    upload: Option<PathBuf>,
    pub layout: Layout,
    /// Only printed output is masked. Report files are for the staff.
    masks_hidden_cases: bool,
}

impl Output {
    /// Fails before any work is done if a report could not be written afterwards.
    pub fn open(flags: &OutputFlags) -> Result<Self, Failure> {
        let mut files = Vec::new();
        for path in &flags.report {
            let format = Format::of_file(path).with_context(|| {
                let known: Vec<_> = Format::ALL.iter().map(|(_, _, extensions)| extensions[0]).collect();
                format!("cannot tell the format of {}; end its name in .{}", path.display(), known.join(", ."))
            })?;
            atomic::check_writable(path).our_fault()?;
            files.push((path.clone(), format));
        }
        let terminal = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        let verbosity = match (flags.quiet, flags.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        };
        let stated = || std::env::var("COLUMNS").ok()?.parse::<u16>().ok().map(usize::from);
        let columns = terminal.or_else(stated).unwrap_or(COLUMNS_WITHOUT_TERMINAL).max(FEWEST_COLUMNS);
        let masks_hidden_cases = flags.masks_hidden_cases.unwrap_or_else(workflow_commands::are_obeyed);
        report::explain::mask_hidden_cases(masks_hidden_cases);
        let layout = Layout { columns, verbosity };
        Ok(Self { format: flags.format, files, feedback: None, upload: None, layout, masks_hidden_cases })
    }

    pub fn add_upload(&mut self, path: &Path) -> Result<(), Failure> {
        if path.extension().is_some() && !matches!(Format::of_file(path), Some(Format::Csv | Format::Table)) {
            return Err(anyhow!("--upload writes CSV, so end the name {} in .csv", path.display()).into());
        }
        if self.paths().iter().any(|output| tree::real_path(output) == tree::real_path(path)) {
            return Err(anyhow!("--upload {} is another output too; choose another name", path.display()).into());
        }
        self.upload = Some(path.to_owned());
        atomic::check_writable(path).our_fault()
    }

    /// The report files, the upload and the folders for feedback and its copies.
    pub fn paths(&self) -> Vec<PathBuf> {
        let named = self.files.iter().map(|(path, _)| path).chain(&self.upload).chain(&self.feedback);
        named.cloned().chain(self.feedback_folder().map(feedback::folder_of_copies)).collect()
    }

    /// Whether the results are written in the form that `merge` reads.
    pub fn writes_json(&self) -> bool {
        self.files.iter().map(|(_, format)| format).chain([&self.format]).any(|format| *format == Format::Json)
    }

    fn feedback_zip(&self) -> Option<&Path> {
        self.feedback.as_deref().filter(|path| tree::has_extension(path, "zip") && !path.is_dir())
    }

    fn feedback_folder(&self) -> Option<&Path> {
        self.feedback.as_deref().filter(|_| self.feedback_zip().is_none())
    }

    /// Fails if a report would take the place of an input.
    pub fn refuse_overwrite(&self, inputs: impl FnOnce() -> Inputs<'static>) -> anyhow::Result<()> {
        let inputs = if self.paths().is_empty() { return Ok(()) } else { inputs() };
        self.feedback_zip().iter().try_for_each(|path| inputs.refuse_overwrite("--feedback", path))?;
        self.upload.iter().try_for_each(|path| inputs.refuse_overwrite("--upload", path))?;
        self.files.iter().try_for_each(|(path, _)| inputs.refuse_overwrite("--report", path))
    }

    /// Fails if these students' feedback cannot be written, or would overwrite somebody's file.
    pub fn prepare_feedback<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<(), Failure> {
        self.feedback_zip().into_iter().try_for_each(atomic::check_writable).our_fault()?;
        self.feedback_folder().map_or(Ok(()), |folder| feedback::prepare(folder, names))
    }

    /// Writes the report everywhere it can, even if some place fails.
    pub fn deliver(&self, report: &Report) -> Exit {
        let (mut ledger, mut written) = (Ledger::default(), Vec::new());
        if !report.listing {
            written.extend(self.files.iter().map(|(path, format)| write_file(report, path, *format, &mut ledger)));
            written.extend(self.feedback_folder().into_iter().flat_map(|folder| feedback::write(report, folder)));
            let write_zip = |path| ledger.write(path, fate_of_earlier(report), |out| feedback_zip::write(report, out));
            written.extend(self.feedback_zip().map(write_zip));
        }
        let kept: Vec<_> = written.iter().flatten().flatten().cloned().collect();
        let mut outcomes: Vec<_> = written.into_iter().map(|outcome| outcome.map(drop).our_fault()).collect();
        let (exit, masked) = (Exit::of(report), self.masks_hidden_cases.then(|| masked(report)).flatten());
        let report = masked.as_ref().unwrap_or(report);
        self.tell_unshown_warnings(report);
        if workflow_commands::are_obeyed() {
            outcomes.push(self.print_for_actions(report));
            outcomes.push(actions::add_to_summary(report, self.layout).our_fault());
        } else {
            outcomes.push(self.print(report));
        }
        tell_of_kept_files(&kept);
        self.feedback_zip().and_then(|_| feedback_zip::warning(report)).into_iter().for_each(|warning| warn(&warning));
        let failures = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
        failures.map(Failure::complain).fold(exit, Exit::max)
    }

    /// Prints the findings that the output omits: CSV and JUnit have no place for them, and a quiet table no warnings.
    fn tell_unshown_warnings(&self, report: &Report) {
        let is_quiet = self.layout.verbosity == Verbosity::Quiet;
        let is_unshown = |finding: &&Finding| match self.format {
            Format::Csv | Format::Junit => !is_quiet || finding.severity != Severity::Note,
            Format::Table => is_quiet && finding.severity == Severity::Warning && report.command != Command::Check,
            _ => false,
        };
        let unshown: Vec<_> =
            report.problems.iter().flat_map(|problem| &problem.findings).filter(is_unshown).cloned().collect();
        let layout = Layout { verbosity: self.layout.verbosity.max(Verbosity::Normal), ..self.layout };
        let mut lines = Vec::new();
        let _ = findings::write(&unshown, layout, &mut lines);
        String::from_utf8_lossy(&lines).lines().for_each(workflow_commands::tell);
    }

    fn print(&self, report: &Report) -> Result<(), Failure> {
        if self.format == Format::Table {
            return print_styled(|out| report::write(report, Format::Table, self.layout, out));
        }
        let mut out = BufWriter::new(io::stdout().lock());
        settle(report::write(report, self.format, self.layout, &mut out).and_then(|()| out.flush()))
    }

    /// Prints the report so that the runner obeys none of its text, and annotates the files at fault.
    fn print_for_actions(&self, report: &Report) -> Result<(), Failure> {
        if self.format == Format::Table {
            // Pausing the runner's commands leaves the table unchanged, with its colours.
            let token = RandomState::new().hash_one("judgekit");
            say(&format!("::stop-commands::{token:x}"))?;
            self.print(report)?;
            say(&format!("::{token:x}::"))?;
            return print_styled(|out| actions::annotate(report, out));
        }
        let mut text = Vec::new();
        report::write(report, self.format, self.layout, &mut text).our_fault()?;
        print_bytes(workflow_commands::defused(&String::from_utf8_lossy(&text), self.format).as_bytes())?;
        // The runner reads both streams, and standard error keeps annotations out of the JSON or XML.
        let _ = actions::annotate(report, &mut io::stderr());
        Ok(())
    }
}

/// The grades of an interrupted run must not take the place of whole ones.
fn fate_of_earlier(report: &Report) -> Earlier {
    if report.interrupted && report.command == Command::Grade { Earlier::Kept } else { Earlier::KeptIfChanged }
}

fn warn(warning: &str) {
    workflow_commands::tell(&format!("{} {}", paint(WARNING, "warning:"), text::printable(warning)));
}

fn write_file(report: &Report, path: &Path, format: Format, ledger: &mut Ledger) -> anyhow::Result<Option<PathBuf>> {
    let layout = Layout { columns: COLUMNS_WITHOUT_TERMINAL, verbosity: Verbosity::Verbose };
    ledger.write(path, fate_of_earlier(report), |out| match format {
        Format::Table => report::without_colour(out, |out| report::write(report, format, layout, out)),
        _ => report::write(report, format, layout, out),
    })
}

pub fn tell_of_kept_files(kept: &[PathBuf]) {
    if !kept.is_empty() {
        let (count, names) =
            (text::counted(kept.len(), "earlier file"), text::listed(kept.iter().map(|path| path.display()), 5));
        warn(&format!("{count} had something that the new output lacks; kept as {names}"));
    }
}
