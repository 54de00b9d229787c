//! What `grade` and `merge` do with the scores: marks, penalties, adjustments, regrades and the upload.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::exit::{Exit, Failure, OurFault};
use super::flags::GradeFlags;
use super::inputs::Inputs;
use super::output::{self, Output};
use crate::files::ledger::{Earlier, Ledger};
use crate::files::text::{counted, listed, listed_names};
use crate::files::{atomic, tree};
use crate::grades::adjust::{self, Orders};
use crate::grades::adjustments::{self, Adjustment};
use crate::grades::previous::Previous;
use crate::grades::{Adjustments, GradeColumn, Marks, Roster, Upload};
use crate::judge::Event;
use crate::model::{ChangeKind, ClassLayout, FindingKind, ManualPart, NO_MAXIMUM, Person, Report, Standing};
use crate::report::terminal::grades;
use crate::report::{Progress, feedback};

pub struct Grades<'a> {
    flags: &'a GradeFlags,
    roster: Option<&'a Roster>,
    manual: Vec<ManualPart>,
    marks: Option<Marks>,
    adjustments: Option<Adjustments>,
    previous: Option<Previous>,
    upload: Option<(&'a Path, Upload<'a>)>,
}

/// What is known of a class before its scores are.
pub struct Outline<'a> {
    pub layout: Option<ClassLayout>,
    /// The selection that left some cases out, if there was one.
    pub selection: &'a [String],
    pub has_late_work: bool,
    /// For each piece of work, its student's place on the roster.
    pub authors: Vec<Option<usize>>,
}

impl GradeFlags {
    pub fn are_given(&self) -> bool {
        let files = [&self.upload, &self.marks, &self.adjust, &self.previous];
        files.iter().any(|file| file.is_some()) || self.late_penalty.is_some() || !self.manual.is_empty()
    }

    /// The sheet of marks, if it is still to be written.
    pub fn missing_marks(&self) -> Option<&PathBuf> {
        self.marks.as_ref().filter(|path| path.symlink_metadata().is_err())
    }

    /// Adds the upload to the outputs. Fails if an output would overwrite a file that these flags name.
    pub fn claim(&self, output: &mut Output) -> Result<(), Failure> {
        self.upload.iter().try_for_each(|path| output.add_upload(path))?;
        if let Some(path) = self.missing_marks() {
            if !tree::has_extension(path, "csv") {
                return Err(anyhow!("--marks writes and reads CSV, so end the name {} in .csv", path.display()).into());
            }
            atomic::check_writable(path).our_fault()?;
        }
        let inputs = Inputs::default().and("--marks", &self.marks).and("--adjust", &self.adjust);
        Ok(output.refuse_overwrite(|| inputs.and("--previous", &self.previous))?)
    }
}

impl<'a> Grades<'a> {
    /// `stored` is the report that `merge` starts from.
    pub fn read(flags: &'a GradeFlags, roster: Option<&'a Roster>, stored: Option<&Report>) -> Result<Self> {
        Marks::check_parts(&flags.manual)?;
        let earlier = stored.map_or(&[][..], |report| &report.manual);
        let manual = if flags.manual.is_empty() { earlier } else { &flags.manual }.to_vec();
        let sheet = flags.marks.as_ref().filter(|_| flags.missing_marks().is_none());
        let mut standings = stored.into_iter().flat_map(Report::standings);
        ensure!(
            sheet.is_some()
                || earlier.iter().all(|part| manual.contains(part))
                || !standings.any(|standing| standing.history.has(ChangeKind::Mark)),
            "the report has marks for other parts than those of --manual; give their sheet with --marks"
        );
        let upload = |path: &'a PathBuf| {
            let roster =
                roster.context("--upload needs --roster: the course site's export of grades, or Moodle's worksheet")?;
            let column = GradeColumn::find(roster, flags.column.as_deref(), flags.out_of)?;
            anyhow::Ok((&**path, Upload::new(roster, column)))
        };
        Ok(Self {
            flags,
            roster,
            marks: sheet.map(|path| Marks::read(path, &manual)).transpose()?,
            manual,
            adjustments: flags.adjust.as_deref().map(Adjustments::read).transpose()?,
            previous: flags.previous.as_deref().map(Previous::read).transpose()?,
            upload: flags.upload.as_ref().map(upload).transpose()?,
        })
    }

    /// Fails now, before a class is judged, if [`Self::apply`] would.
    pub fn check(&self, students: &[(&str, &Person)], problems: &[&str]) -> Result<()> {
        self.marks.iter().try_for_each(|marks| marks.resolve(students).map(drop))?;
        self.adjustments.iter().try_for_each(|adjustments| adjustments.resolve(students, problems).map(drop))?;
        self.previous.iter().try_for_each(|previous| previous.places(students, problems).map(drop))
    }

    /// Fails if the upload or the late penalty cannot be right for this class, whatever its scores.
    pub fn check_class(&self, class: &Outline) -> Result<()> {
        let tells_lateness = class.has_late_work || self.roster.is_some_and(Roster::tells_lateness);
        let site =
            class.layout.filter(|layout| ClassLayout::PLATFORMS.contains(layout) && *layout != ClassLayout::Canvas);
        if let Some(site) = site.filter(|_| self.flags.late_penalty.is_some() && !tells_lateness) {
            let source = if site == ClassLayout::Moodle { "give the grading worksheet as --roster, or " } else { "" };
            bail!(
                "--late-penalty cannot tell who was late, as a {} download does not say; {source}put that work in a \
                 folder called late",
                site.name()
            );
        }
        let Some((_, upload)) = &self.upload else { return Ok(()) };
        ensure!(
            class.selection.is_empty(),
            "--upload needs every case, but only {} was chosen; to count only some cases, put them in [[groups]]",
            listed(class.selection, 3)
        );
        upload.check(&class.authors)
    }

    /// Acts on the doubts, and works out the final scores.
    pub fn apply(&self, report: &mut Report, progress: &Progress) -> Result<()> {
        let students: Vec<_> = report.students().iter().map(|row| (&*row.name, &row.person)).collect();
        let problems: Vec<_> = report.problems.iter().map(|problem| &*problem.name).collect();
        let adjustments = self.adjustments.as_ref().map(|file| file.resolve(&students, &problems)).transpose()?;
        let places = self.previous.as_ref().map(|previous| previous.places(&students, &problems)).transpose()?;
        let marks = self.marks.as_ref().map(|file| file.resolve(&students)).transpose()?;
        let orders = Orders { late_penalty: self.flags.late_penalty, adjustments, manual: self.manual.clone(), marks };
        let earlier = adjustments::of_report(report);
        let mut warnings = adjust::apply(report, orders);
        warnings.extend(self.marks.iter().flat_map(|marks| marks.warnings.clone()));
        for Adjustment { student, change, .. } in adjustments::dropped(earlier, report) {
            let name = report.students()[student].shown_name();
            warnings.push(format!("--adjust drops an earlier adjustment of {name}: {}", grades::change(&change)));
        }
        if let Some((previous, places)) = self.previous.as_ref().zip(places) {
            warnings.extend(previous.compare(report, &places));
        }
        warnings.into_iter().for_each(|warning| progress.show(Event::Warning(warning)));
        Ok(())
    }

    /// Writes the files that follow the table, so that what is said of them comes last. For each row of the report,
    /// `places` has its student's place on the roster.
    pub fn finish(&self, report: &Report, places: &[Option<usize>], progress: &Progress) -> Exit {
        let marking =
            self.ask_for_marks(report, progress).our_fault().map_or_else(|failure| failure.complain(), |()| Exit::Fine);
        marking.max(self.upload(report, places, progress))
    }

    /// Writes the sheet of marks if it is missing, or else names the students who wait for a mark.
    fn ask_for_marks(&self, report: &Report, progress: &Progress) -> Result<()> {
        let unmarked = report.standings().filter(Standing::is_unmarked).map(|standing| standing.student.shown_name());
        let unmarked: Vec<_> = unmarked.collect();
        if let Some(path) = self.flags.missing_marks() {
            let parts = if report.manual.is_empty() { ", for comments alone, as --manual names no part" } else { "" };
            atomic::write_with(path, |out| Marks::write(report, out))?;
            progress.show(Event::Note(format!(
                "wrote {}{parts}; fill it in, and give it to --marks again",
                path.display()
            )));
        } else if !unmarked.is_empty() && self.flags.upload.is_none() {
            let sheet =
                self.flags.marks.as_ref().map_or("a sheet from --marks".into(), |path| path.display().to_string());
            progress
                .show(Event::Warning(format!("{}: no score without marks in {sheet}", listed_names(&unmarked, 20))));
        }
        Ok(())
    }

    fn upload(&self, report: &Report, places: &[Option<usize>], progress: &Progress) -> Exit {
        let Some((path, upload)) = &self.upload else { return Exit::Fine };
        let withhold = |exit, why: &str| {
            Failure { exit, error: anyhow!("{} was not written, as {why}", path.display()) }.complain()
        };
        // A stored report may have only a warning for this, with its scores in place.
        let has_old_doubt = report
            .findings()
            .any(|finding| finding.kind == FindingKind::DoubtfulChecker && finding.settled_by.is_none());
        if report.interrupted {
            return withhold(Exit::Interrupted, "the run was interrupted");
        } else if report.open_doubt().is_some() || has_old_doubt {
            return withhold(Exit::JudgeError, "the problem itself is in doubt");
        } else if upload.column.maximum.is_some() && report.standings().any(|standing| standing.max_score == NO_MAXIMUM)
        {
            let why = "the problem has no maximum to scale its scores by; state one with --checker-scale";
            return withhold(Exit::Usage, why);
        }
        let is_unmarked = report.standings().any(|standing| standing.is_unmarked());
        // The first run of a week has no marks yet. Absent students' zeros alone would look like the whole upload.
        if is_unmarked && report.standings().all(|standing| standing.is_absent || standing.score.is_none()) {
            progress.show(Event::Note(format!("{} is not written until somebody is marked", path.display())));
            return Exit::Fine;
        }
        let filling = upload.fill(report, places, feedback::summary);
        if filling.students > 0 {
            match Ledger::default().write(path, Earlier::KeptIfChanged, |out| upload.write(&filling, out)).our_fault() {
                Ok(kept) => output::tell_of_kept_files(kept.as_slice()),
                Err(failure) => return failure.complain(),
            }
            let scale = upload.column.maximum.unwrap_or(report.standing(0).max_score);
            let (grades, heading) = (counted(filling.students, "grade"), &upload.column.heading);
            let scale = if scale == NO_MAXIMUM { String::new() } else { format!(", out of {scale}") };
            progress.show(Event::Note(format!("wrote {}: {grades} in {heading}{scale}", path.display())));
        }
        filling.remarks.into_iter().for_each(|remark| progress.show(Event::Warning(remark)));
        match filling.students {
            0 => withhold(Exit::JudgeError, "it would hold no grade"),
            _ if filling.is_in_doubt => Exit::JudgeError,
            _ => Exit::Fine,
        }
    }
}
