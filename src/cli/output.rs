//! Where results go: standard output and report files.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, anyhow};

use super::actions;
use super::exit::{Exit, Failure, OurFault};
use super::flags::OutputFlags;
use super::inputs::Inputs;
use crate::files::{atomic, own_output, text, tree};
use crate::model::{Command, Finding, Report, Severity};
use crate::report::{self, Format, Layout, Verbosity, feedback, findings, workflow_commands};

const COLUMNS_WITHOUT_TERMINAL: usize = 80;
const FEWEST_COLUMNS: usize = 60;

pub fn choose_colours(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => ColorChoice::Never.write_global(),
    }
}

/// A reader that has seen enough and left, like `head`, is no error.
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
    /// A folder to write a file for each submission into.
    pub feedback: Option<PathBuf>,
    /// Another part writes this, but it must keep clear of the inputs too.
    upload: Option<PathBuf>,
    pub layout: Layout,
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
        Ok(Self { format: flags.format, files, feedback: None, upload: None, layout: Layout { columns, verbosity } })
    }

    pub fn add_upload(&mut self, path: &Path) -> Result<(), Failure> {
        if path.extension().is_some() && !matches!(Format::of_file(path), Some(Format::Csv | Format::Table)) {
            return Err(anyhow!("--upload writes CSV, so end the name {} in .csv", path.display()).into());
        }
        if self.paths().iter().any(|own| tree::real_path(own) == tree::real_path(path)) {
            return Err(anyhow!("--upload {} is another output too; choose another name", path.display()).into());
        }
        self.upload = Some(path.to_owned());
        atomic::check_writable(path).our_fault()
    }

    /// The report files, the upload and the folder for feedback.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|(path, _)| path).chain(&self.upload).chain(&self.feedback).cloned().collect()
    }

    /// Fails if a report would take the place of an input.
    pub fn spare(&self, inputs: impl FnOnce() -> Inputs<'static>) -> anyhow::Result<()> {
        let inputs = if self.files.is_empty() && self.upload.is_none() { return Ok(()) } else { inputs() };
        self.upload.iter().try_for_each(|path| inputs.spare("--upload", path))?;
        self.files.iter().try_for_each(|(path, _)| inputs.spare("--report", path))
    }

    /// Fails if feedback for these names could not be written, or only over somebody's file.
    pub fn prepare_feedback<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<(), Failure> {
        let Some(folder) = &self.feedback else { return Ok(()) };
        for path in feedback::file_names(names).into_iter().map(|name| folder.join(name)) {
            let head = own_output::head_of(&path);
            if !(head.is_empty() || own_output::is_feedback(&head)) {
                let advice = "which is not feedback from judgekit; choose another folder";
                return Err(anyhow!("--feedback would overwrite {}, {advice}", path.display()).into());
            }
        }
        fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display())).our_fault()?;
        atomic::check_writable(&folder.join("feedback.txt")).our_fault()
    }

    /// Writes the report everywhere it can, even if some place fails.
    pub fn deliver(&self, report: &Report) -> Exit {
        let mut outcomes = Vec::new();
        if !report.listing {
            outcomes.extend(self.files.iter().map(|(path, format)| write_file(report, path, *format).our_fault()));
            outcomes.extend(
                self.feedback.iter().flat_map(|folder| write_feedback(report, folder)).map(OurFault::our_fault),
            );
        }
        self.tell_unshown_warnings(report);
        if workflow_commands::are_obeyed() {
            outcomes.push(self.print_for_actions(report));
            outcomes.push(actions::add_to_summary(report, self.layout).our_fault());
        } else {
            outcomes.push(self.print(report));
        }
        let failures = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
        failures.map(Failure::complain).fold(Exit::of(report), Exit::max)
    }

    /// Two formats have no place for findings, and a quiet table shows no warning, though one can void a grade.
    fn tell_unshown_warnings(&self, report: &Report) {
        let is_quiet = self.layout.verbosity == Verbosity::Quiet;
        let is_unshown = |finding: &&Finding| match self.format {
            Format::Csv | Format::Junit => !is_quiet || finding.severity != Severity::Note,
            Format::Table => is_quiet && finding.severity == Severity::Warning && report.command != Command::Check,
            _ => false,
        };
        let unshown: Vec<_> =
            report.problems.iter().flat_map(|own| &own.findings).filter(is_unshown).cloned().collect();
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

    /// Also annotates the files.
    fn print_for_actions(&self, report: &Report) -> Result<(), Failure> {
        if self.format == Format::Table {
            // This leaves the table as it is, colours and all.
            let token = RandomState::new().hash_one("judgekit");
            say(&format!("::stop-commands::{token:x}"))?;
            self.print(report)?;
            say(&format!("::{token:x}::"))?;
            return print_styled(|out| actions::annotate(report, out));
        }
        let mut text = Vec::new();
        report::write(report, self.format, self.layout, &mut text).our_fault()?;
        print_bytes(workflow_commands::defused(&String::from_utf8_lossy(&text), self.format).as_bytes())?;
        // The runner reads both streams, and this one is not somebody's JSON or XML.
        let _ = actions::annotate(report, &mut io::stderr());
        Ok(())
    }
}

fn write_file(report: &Report, path: &Path, format: Format) -> anyhow::Result<()> {
    if report.interrupted && report.command == Command::Grade && !own_output::head_of(path).is_empty() {
        let copy = keep_copy(path)?;
        workflow_commands::tell(&text::printable(&format!(
            "the earlier {} is kept as {}",
            path.display(),
            copy.display()
        )));
    }
    let layout = Layout { columns: COLUMNS_WITHOUT_TERMINAL, verbosity: Verbosity::Verbose };
    atomic::write_with(path, |out| match format {
        Format::Table => report::without_colour(out, |out| report::write(report, format, layout, out)),
        _ => report::write(report, format, layout, out),
    })
}

/// As `grades.previous.csv` or, if that is taken, with a number.
fn keep_copy(path: &Path) -> anyhow::Result<PathBuf> {
    let named = |mark: String| path.with_extension(mark).with_added_extension(path.extension().unwrap_or_default());
    let mut names = ["previous".into()].into_iter().chain((2..).map(|number| format!("previous-{number}"))).map(named);
    let copy = names.find(|name| name.symlink_metadata().is_err()).expect("the numbers do not end");
    atomic::copy_into_place(&copy, File::open(path).with_context(|| format!("cannot read {}", path.display()))?)?;
    Ok(copy)
}

/// An interrupted run leaves the feedback of those whom it did not finish.
fn write_feedback(report: &Report, folder: &Path) -> impl Iterator<Item = anyhow::Result<()>> {
    let students = report.students().iter();
    let files =
        feedback::file_names(students.map(|own| &own.name)).into_iter().map(|name| folder.join(name)).enumerate();
    let is_unfinished = |student| report.interrupted && report.standing(student).score.is_none();
    files
        .filter(move |(student, path)| !(is_unfinished(*student) && path.exists()))
        .map(|(student, path)| atomic::write_with(&path, |out| feedback::write(report, student, out)))
}
