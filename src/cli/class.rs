//! `grade` and `merge`, the commands that work on a class.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};

use super::arguments::{Grade, Merge};
use super::cluster;
use super::exit::{Exit, Failure, OurFault};
use super::flags::GradeFlags;
use super::grades::{Grades, Outline};
use super::inputs::Inputs;
use super::job::Job;
use super::output::Output;
use crate::files::{export, tree};
use crate::grades::enrol::enrol;
use crate::grades::{Roster, doubts, stored};
use crate::intake::{self, Class};
use crate::judge::{Event, Policy};
use crate::model::{ClassLayout, Command, Finding, Report};
use crate::problem::Coursework;
use crate::report::Progress;
use crate::workflow;
use crate::workflow::grade::Grading;

pub fn grade(arguments: &Grade) -> Result<Exit, Failure> {
    if arguments.shard.is_some() && arguments.grades.are_given() {
        let flags = "--upload, --manual, --marks, --late-penalty, --adjust and --previous";
        return Err(anyhow!("{flags} need the whole class; give them to `merge`, and not to a shard").into());
    }
    let runs_students_here = !arguments.list && arguments.slurm.slurm.is_none();
    let mut job = if runs_students_here { Job::contained(&arguments.common)? } else { Job::start(&arguments.common)? };
    job.request.excluded = arguments.submissions.iter().chain(&arguments.sources).cloned().collect();
    job.output.feedback.clone_from(&arguments.feedback);
    arguments.grades.claim(&mut job.output)?;
    // Where a folder holds the problem as well as the class, the students' work cannot be told by its path.
    let holds_problem = |path: &&PathBuf| tree::real_path(&arguments.problem).starts_with(tree::real_path(path));
    let GradeFlags { adjust, marks, previous, .. } = &arguments.grades;
    let grades = [&arguments.roster, adjust, marks, previous].into_iter().flatten();
    job.request.private =
        arguments.submissions.iter().filter(|path| !holds_problem(path)).chain(grades).cloned().collect();
    let work = job.load_as_stated(&arguments.problem, None)?;
    let class = gather(&job, &work, arguments)?;
    let grades = Grades::read(&arguments.grades, class.roster.as_ref(), None)?;
    if arguments.list {
        return Ok(job.deliver_as_it_is(&Grading::new(&job.session, &work, &class)?.list()));
    }
    workflow::grade::refuse_doubts(&work, &class)?;
    let students: Vec<_> = class.submissions.iter().map(|row| (&*row.name, &row.person)).collect();
    grades.check(&students, &work.problems.iter().map(|problem| &*problem.name).collect::<Vec<_>>())?;
    grades.check_class(&Outline {
        layout: Some(class.layout),
        selection: &work.selection,
        has_late_work: class.due.is_some() || class.submissions.iter().any(|submission| submission.late),
        authors: authors(class.submissions.iter().map(|submission| &submission.path), &class.places),
    })?;
    job.output.prepare_feedback(class.submissions.iter().map(|submission| &submission.name))?;
    arguments.sources.iter().try_for_each(|folder| workflow::grade::export_sources(&class, folder)).our_fault()?;

    let Some(mut report) = judge(&job, work, &class, arguments)? else { return Ok(Exit::Interrupted) };
    grades.apply(&mut report, &job.progress)?;
    Ok(job.deliver_as_it_is(&report).max(grades.finish(&report, &class.places, &job.progress)))
}

/// The roster places of the rows that have work, which a non-empty path shows.
fn authors<'a>(paths: impl Iterator<Item = &'a String>, places: &[Option<usize>]) -> Vec<Option<usize>> {
    paths.zip(places).filter(|(path, _)| !path.is_empty()).map(|(_, place)| *place).collect()
}

/// Judges the class here or on a cluster. There is no report if a cluster's run was stopped.
fn judge(job: &Job, work: Coursework, class: &Class, arguments: &Grade) -> Result<Option<Report>, Failure> {
    let is_shared_out = arguments.slurm.slurm.is_some() || arguments.shard.is_some();
    let untimed = work.problems.iter().find(|problem| problem.time_inference.is_some());
    if let Some(problem) = untimed.filter(|_| is_shared_out && work.problems.len() > 1) {
        let advice = "each machine might infer another; state one in the package, or give --time-limit";
        return Err(anyhow!("{} has no time limit, and {advice}", problem.root.display()).into());
    }
    let work = job.with_time_limits(work)?;
    let Grade { fail_fast, max_timeouts, all_cases, .. } = *arguments;
    let policy = Policy { fail_fast, max_timeouts, skips_lost: !all_cases, reuse: true, ..Policy::default() };
    let inferred_limit = work.problems[0].time_inference.as_ref().map(|_| work.problems[0].limits.time);
    let grading = Grading::new(&job.session, &work, class)?;
    if let Some(array) = cluster::job_array(&arguments.slurm, inferred_limit)? {
        let fingerprints = grading.fingerprints(policy);
        return workflow::cluster::run(&job.session, fingerprints, class.submissions.len(), &array).our_fault();
    }
    if inferred_limit.is_some() && arguments.shard.is_some() {
        let warning = "another machine may infer another time limit; give every shard the same --time-limit";
        job.session.tell(Event::Warning(warning.into()));
    }
    Ok(Some(grading.run(policy, arguments.shard)))
}

/// Gathers the class. Fails if an output would overwrite its files or land inside a student's work.
fn gather(job: &Job, work: &Coursework, arguments: &Grade) -> anyhow::Result<Class> {
    let Grade { ref submissions, ref roster, ref name_pattern, ref grades, layout, due, .. } = *arguments;
    job.output.refuse_overwrite(|| Inputs::default().and("the class", submissions).and("the roster", roster))?;
    arguments.sources.iter().try_for_each(|folder| check_sources(folder, submissions, &job.output.paths()))?;
    let (name_pattern, roster, outputs) = (name_pattern.clone(), roster.clone(), job.output.paths());
    // Only a penalty or an excuse lets a late commit count, but `merge` may bring either to a report that it can read.
    let takes_late_commits = grades.late_penalty.is_some()
        || grades.adjust.is_some()
        || job.output.writes_json()
        || arguments.slurm.slurm.is_some();
    let options = intake::Options {
        layout,
        name_pattern,
        roster,
        due,
        takes_late_commits,
        outputs,
        ..intake::Options::default()
    };
    let class = workflow::grade::gather(&job.session, work, submissions, options)?;
    for output in job.output.paths().iter().chain(&arguments.sources).chain(grades.missing_marks()) {
        let real = tree::real_path(output);
        if let Some(work) = class.on_disk.iter().find(|work| real.starts_with(tree::real_path(work))) {
            let (output, work) = (output.display(), work.display());
            bail!("{output} would be written into {work}, a student's work; choose another place");
        }
    }
    Ok(class)
}

/// Checks the `--sources` folder, which gets emptied, and inside a class would be taken for a student next time.
fn check_sources(folder: &Path, submissions: &[PathBuf], outputs: &[PathBuf]) -> anyhow::Result<()> {
    let real = tree::real_path(folder);
    let is_inside = |path: &&PathBuf| tree::real_path(path).starts_with(&real);
    let is_around = |path: &&PathBuf| real.starts_with(tree::real_path(path));
    if let Some(other) = submissions.iter().chain(outputs).find(is_inside).or(submissions.iter().find(is_around)) {
        bail!("--sources {} overlaps {}; give it a folder of its own", folder.display(), other.display());
    }
    export::check("--sources", folder)
}

pub fn merge(arguments: &Merge) -> Result<Exit, Failure> {
    let (mut output, progress) = (Output::open(&arguments.output)?, Progress::new(true));
    output.feedback.clone_from(&arguments.feedback);
    arguments.grades.claim(&mut output)?;
    output.refuse_overwrite(|| Inputs::default().and("the reports to merge", &arguments.reports))?;
    let reports = arguments.reports.iter().map(|path| stored::read(path)).collect::<anyhow::Result<_>>()?;
    let (mut report, warnings) = workflow::merge::join(reports)?;
    let mut findings = Vec::new();
    let roster = roster_for(arguments, &report, &mut findings)?;
    output.refuse_overwrite(|| {
        Inputs::default().and("the roster", &arguments.roster).and("the roster", &report.roster)
    })?;
    let places = roster.as_ref().map(|roster| enrol(&mut report, roster, &mut findings)).unwrap_or_default();
    let sentences: Vec<_> = findings.iter().map(Finding::sentence).collect();
    let new: Vec<_> = sentences.iter().filter(|sentence| !report.warnings.contains(sentence)).cloned().collect();
    report.warnings.extend(new);
    warnings.into_iter().chain(sentences).for_each(|warning| progress.show(Event::Warning(warning)));
    let grades = Grades::read(&arguments.grades, roster.as_ref(), Some(&report))?;
    grades.check_class(&Outline {
        layout: report.problems.first().and_then(|problem| problem.layout),
        selection: &report.selection,
        has_late_work: report.due.is_some() || report.submissions().any(|row| row.late),
        authors: authors(report.students().iter().map(|row| &row.path), &places),
    })?;
    if report.command == Command::Grade {
        grades.apply(&mut report, &progress)?;
    } else {
        doubts::withhold(&mut report);
    }
    output.prepare_feedback(report.students().iter().map(|row| &row.name))?;
    Ok(output.deliver(&report).max(grades.finish(&report, &places, &progress)))
}

/// Reads `--roster`. Without that flag, an upload or Moodle's late marks use the report's own roster.
fn roster_for(arguments: &Merge, report: &Report, findings: &mut Vec<Finding>) -> anyhow::Result<Option<Roster>> {
    let is_of_class = report.command == Command::Grade && !report.students().is_empty();
    ensure!(
        is_of_class || !(arguments.grades.are_given() || arguments.roster.is_some()),
        "rosters, marks, penalties and uploads are for reports of `grade`"
    );
    let is_of_moodle = is_of_class && report.problems[0].layout == Some(ClassLayout::Moodle);
    let asks_who_was_late =
        is_of_moodle && arguments.grades.late_penalty.is_some() && !report.submissions().any(|row| row.late);
    let path = match (&arguments.roster, &report.roster) {
        (Some(path), _) => path.clone(),
        (None, Some(path)) if arguments.grades.upload.is_some() || asks_who_was_late => {
            ensure!(Path::new(path).exists(), "the report's roster {path} is not here; name it with --roster");
            path.into()
        }
        _ => return Ok(None),
    };
    Roster::read(&path, findings).map(Some)
}
