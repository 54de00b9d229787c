//! What `grade` and `merge` do with the scores: penalties, adjustments, the comparison with a report, and the upload.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::exit::{Exit, Failure, OurFault};
use super::flags::GradeFlags;
use super::inputs::Inputs;
use super::output::Output;
use crate::files::atomic;
use crate::files::text::counted;
use crate::judge::Event;
use crate::model::{Person, Report};
use crate::report::Progress;
use crate::roster::{Adjustments, Roster, Upload};
use crate::workflow::adjust;
use crate::workflow::previous::Previous;

pub struct Grades<'a> {
    flags: &'a GradeFlags,
    adjustments: Option<Adjustments>,
    previous: Option<Previous>,
    upload: Option<(&'a Path, Upload<'a>)>,
}

impl GradeFlags {
    pub fn are_given(&self) -> bool {
        self.upload.is_some() || self.late_penalty.is_some() || self.adjust.is_some() || self.previous.is_some()
    }

    /// Adds the upload to the outputs. Fails if one of those would take the place of a file that these flags name.
    pub fn claim(&self, output: &mut Output) -> Result<(), Failure> {
        self.upload.iter().try_for_each(|path| output.add_upload(path))?;
        Ok(output.spare(|| Inputs::default().and("--adjust", &self.adjust).and("--previous", &self.previous))?)
    }
}

impl<'a> Grades<'a> {
    pub fn read(flags: &'a GradeFlags, roster: Option<&'a Roster>) -> Result<Self> {
        let upload = |path: &'a PathBuf| {
            let roster = roster.context("--upload needs --roster: Canvas's gradebook export or Moodle's worksheet")?;
            anyhow::Ok((&**path, Upload::new(roster, flags.column.as_deref())?))
        };
        Ok(Self {
            flags,
            adjustments: flags.adjust.as_deref().map(Adjustments::read).transpose()?,
            previous: flags.previous.as_deref().map(Previous::read).transpose()?,
            upload: flags.upload.as_ref().map(upload).transpose()?,
        })
    }

    /// Fails now, before a class is judged, if [`Self::apply`] would.
    pub fn check(&self, students: &[(&str, &Person)], problems: &[&str]) -> Result<()> {
        self.adjustments.iter().try_for_each(|own| own.resolve(students, problems).map(drop))?;
        self.previous.iter().try_for_each(|own| own.places(students, problems).map(drop))
    }

    /// Fails if the upload would give everybody 0 for work that it could not place. `authors` handed in that work.
    pub fn check_roster<'p>(&self, mut authors: impl Iterator<Item = &'p Person> + Clone) -> Result<()> {
        ensure!(
            self.upload.is_none() || authors.clone().count() == 0 || authors.any(|own| own.roster_name.is_some()),
            "--upload has no grade to write, as nobody who handed in work is on the roster; check that it is this \
             course's, and that the download is not anonymous"
        );
        Ok(())
    }

    pub fn apply(&self, report: &mut Report, progress: &Progress) -> Result<()> {
        let students: Vec<_> = report.students().iter().map(|own| (&*own.name, &own.person)).collect();
        let problems: Vec<_> = report.problems.iter().map(|own| &*own.name).collect();
        let adjustments = self.adjustments.as_ref().map(|own| own.resolve(&students, &problems)).transpose()?;
        let places = self.previous.as_ref().map(|own| own.places(&students, &problems)).transpose()?;
        let mut warnings = Vec::new();
        if adjustments.is_some() || self.flags.late_penalty.or(report.late_penalty).is_some() {
            warnings = adjust::apply(report, self.flags.late_penalty, adjustments);
        }
        if let Some((previous, places)) = self.previous.as_ref().zip(places) {
            warnings.extend(previous.compare(report, &places));
        }
        warnings.into_iter().for_each(|warning| progress.show(Event::Warning(warning)));
        Ok(())
    }

    /// It comes after the table, so that its warnings are the last thing on the screen.
    pub fn upload(&self, report: &Report, progress: &Progress) -> Exit {
        let Some((path, upload)) = &self.upload else { return Exit::Fine };
        if report.interrupted {
            progress.show(Event::Warning(format!("{} was not written, as the run was interrupted", path.display())));
            return Exit::Interrupted;
        }
        let filling = upload.fill(report);
        if let Err(failure) = atomic::write_with(path, |out| upload.write(&filling, out)).our_fault() {
            return failure.complain();
        }
        let scale = upload.max_score.map(|most| format!(", out of {most}")).unwrap_or_default();
        let grades = counted(filling.students, "grade");
        progress.show(Event::Note(format!("wrote {}: {grades} in {}{scale}", path.display(), upload.heading)));
        filling.warnings.into_iter().for_each(|warning| progress.show(Event::Warning(warning)));
        Exit::Fine
    }
}
