//! Where results go: standard output and report files.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anstream::{AutoStream, ColorChoice};
use anyhow::Context;

use super::exit::{Exit, Failure, OurFault};
use super::flags::OutputFlags;
use crate::files::{atomic, text};
use crate::model::Report;
use crate::report::{self, Format, Layout, Verbosity, annotations, feedback};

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
    feedback: Option<PathBuf>,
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
        let columns = terminal.unwrap_or(COLUMNS_WITHOUT_TERMINAL).max(FEWEST_COLUMNS);
        Ok(Self { format: flags.format, files, feedback: None, layout: Layout { columns, verbosity } })
    }

    /// Also writes a file for each submission into `folder`.
    pub fn add_feedback(&mut self, folder: &Path) -> Result<(), Failure> {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display())).our_fault()?;
        atomic::check_writable(&folder.join("feedback.txt")).our_fault()?;
        self.feedback = Some(folder.to_owned());
        Ok(())
    }

    /// Writes the report everywhere it can, even if some place fails.
    pub fn deliver(&self, report: &Report) -> Exit {
        let mut outcomes = Vec::new();
        for (path, format) in &self.files {
            let layout = Layout { columns: COLUMNS_WITHOUT_TERMINAL, verbosity: Verbosity::Verbose };
            let written = atomic::write_with(path, |out| match format {
                Format::Table => report::without_colour(out, |out| report::write(report, *format, layout, out)),
                _ => report::write(report, *format, layout, out),
            });
            outcomes.push(written.our_fault());
        }
        for (folder, problem) in self.feedback.iter().zip(&report.problems) {
            for (name, submission) in feedback::file_names(problem).into_iter().zip(&problem.submissions) {
                outcomes.push(
                    atomic::write_with(&folder.join(name), |out| feedback::write(problem, submission, out)).our_fault(),
                );
            }
        }
        outcomes.push(match std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            true => self.print_for_actions(report),
            false => self.print(report),
        });
        outcomes
            .iter()
            .filter_map(|outcome| outcome.as_ref().err())
            .map(Failure::complain)
            .fold(Exit::of(report), Exit::max)
    }

    fn print(&self, report: &Report) -> Result<(), Failure> {
        if self.format == Format::Table {
            return print_styled(|out| report::write(report, Format::Table, self.layout, out));
        }
        let mut out = BufWriter::new(io::stdout().lock());
        settle(report::write(report, self.format, self.layout, &mut out).and_then(|()| out.flush()))
    }

    /// Also annotates the files and adds to the step summary.
    fn print_for_actions(&self, report: &Report) -> Result<(), Failure> {
        let workspace =
            std::env::var_os("GITHUB_WORKSPACE").and_then(|folder| PathBuf::from(folder).canonicalize().ok());
        let annotate = |out: &mut dyn Write| annotations::write(report, workspace.as_deref(), out);
        if self.format == Format::Table {
            // The runner would obey a line of a program's output that looks like a command.
            let token = RandomState::new().hash_one("judgekit");
            say(&format!("::stop-commands::{token:x}"))?;
            self.print(report)?;
            say(&format!("::{token:x}::"))?;
            print_styled(annotate)?;
        } else {
            self.print(report)?;
            // The runner reads both streams, and this one is not somebody's JSON or XML.
            let _ = annotate(&mut io::stderr());
        }
        let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return Ok(()) };
        let mut summary = Vec::new();
        report::write(report, Format::Markdown, self.layout, &mut summary)
            .and_then(|()| File::options().append(true).create(true).open(&path)?.write_all(&summary))
            .with_context(|| format!("cannot write the step summary {}", path.display()))
            .our_fault()
    }
}
