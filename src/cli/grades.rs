//! What `grade` and `merge` do with the scores: penalties, adjustments, the comparison with a report, and the upload.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::exit::{Exit, Failure, OurFault};
use super::flags::GradeFlags;
use super::inputs::Inputs;
use super::output::{self, Output};
use crate::files::ledger::{Earlier, Ledger};
use crate::files::text::{counted, listed};
use crate::grades::previous::Previous;
use crate::grades::{Adjustments, GradeColumn, Roster, Upload, adjust};
use crate::judge::Event;
use crate::model::{ClassLayout, FindingKind, NO_MAXIMUM, Person, Report};
use crate::report::Progress;

pub struct Grades<'a> {
    flags: &'a GradeFlags,
    roster: Option<&'a Roster>,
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
        self.upload.is_some() || self.late_penalty.is_some() || self.adjust.is_some() || self.previous.is_some()
    }

    /// Adds the upload to the outputs. Fails if an output would overwrite a file that these flags name.
    pub fn claim(&self, output: &mut Output) -> Result<(), Failure> {
        self.upload.iter().try_for_each(|path| output.add_upload(path))?;
        Ok(output
            .refuse_overwrite(|| Inputs::default().and("--adjust", &self.adjust).and("--previous", &self.previous))?)
    }
}

impl<'a> Grades<'a> {
    pub fn read(flags: &'a GradeFlags, roster: Option<&'a Roster>) -> Result<Self> {
        let upload = |path: &'a PathBuf| {
            let roster =
                roster.context("--upload needs --roster: the course site's export of grades, or Moodle's worksheet")?;
            let column = GradeColumn::find(roster, flags.column.as_deref(), flags.out_of)?;
            anyhow::Ok((&**path, Upload::new(roster, column)))
        };
        Ok(Self {
            flags,
            roster,
            adjustments: flags.adjust.as_deref().map(Adjustments::read).transpose()?,
            previous: flags.previous.as_deref().map(Previous::read).transpose()?,
            upload: flags.upload.as_ref().map(upload).transpose()?,
        })
    }

    /// Fails now, before a class is judged, if [`Self::apply`] would.
    pub fn check(&self, students: &[(&str, &Person)], problems: &[&str]) -> Result<()> {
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
        let mut warnings = adjust::apply(report, self.flags.late_penalty, adjustments);
        if let Some((previous, places)) = self.previous.as_ref().zip(places) {
            warnings.extend(previous.compare(report, &places));
        }
        warnings.into_iter().for_each(|warning| progress.show(Event::Warning(warning)));
        Ok(())
    }

    /// Writes the upload. It follows the table, so that its warnings come last. For each row of the report,
    /// `places` has its student's place on the roster.
    pub fn upload(&self, report: &Report, places: &[Option<usize>], progress: &Progress) -> Exit {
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
        let filling = upload.fill(report, places);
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
