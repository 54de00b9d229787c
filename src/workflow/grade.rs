//! `grade`: many programs on every case of a problem, or of an assignment's problems.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::export::{self, Export};
use crate::files::{names, tree};
use crate::grades::review::review;
use crate::grades::sources::{MAX_SOURCE_BYTES, sources_that_fit};
use crate::grades::{Roster, assignment, commits, doubts, shared_error};
use crate::intake::{self, Class, Options};
use crate::judge::{Event, Judge, Policy, Session, judge_together, shard, try_checker};
use crate::language::Languages;
use crate::model::{
    Command, Draft, Finding, Fingerprints, Part, Place, ProblemReport, Report, Shard, Submission, SubmissionReport,
    Verdict,
};
use crate::problem::names::outputs::may_be_output;
use crate::problem::{self, Coursework, Problem};

pub fn gather(session: &Session, work: &Coursework, paths: &[PathBuf], options: Options) -> Result<Class> {
    work.problems.iter().try_for_each(|problem| problem.require_answers())?;
    let load = |problem: &Problem| Languages::load(Some(&problem.root), session.options.languages.as_deref());
    let languages = work.problems.iter().map(load).collect::<Result<Vec<_>>>()?;
    let of_problems = work.problems.iter().flat_map(|problem| paths_of(problem.whole()));
    let rules = &work.problems[0].rules;
    // Alone, a problem's name may be a student's too, so only one that is stated counts.
    let entries = rules
        .entry
        .iter()
        .filter(|rule| work.assignment.is_some() || rule.glob.is_some())
        .chain(&*rules.assignment_entries);
    let options = Options {
        problem_paths: of_problems.chain(work.assignment.iter().map(|assignment| assignment.root.clone())).collect(),
        program_names: entries
            .flat_map(|rule| rule.stem().into_iter().chain(work.assignment.as_ref().map(|_| &*rule.name)))
            .map(str::to_lowercase)
            .collect(),
        keeps_folders: rules.entry.is_some(),
        keeps_hidden_files: work.problems.iter().any(|problem| problem.rules.lines.is_some()),
        has_several_programs: rules.has_other_problems(),
        ..options
    };
    let is_work = |path: &Path| {
        work.problems.iter().zip(&languages).any(|(problem, table)| match problem.output_only {
            true => may_be_output(path, table),
            false => table.of_file(path).is_some(),
        })
    };
    let class = intake::gather(paths, &options, &is_work)?;
    let how = match (&options.name_pattern, options.layout) {
        (Some(_), _) => ", for the names that --name-pattern does not match",
        (None, Some(_)) => "",
        (None, None) => " (a guess: --list shows who handed in what, and --layout states another)",
    };
    session.tell(Event::Note(format!("layout: {}{how}", class.layout.name())));
    class.findings.iter().for_each(|finding| session.tell(Event::Warning(finding.sentence())));
    Ok(class)
}

/// Fails if the problem, or what the class shows of it, is in doubt before anything is judged.
pub fn refuse_doubts(work: &Coursework, class: &Class) -> Result<()> {
    let first = &work.problems[0];
    let is_bare = work.assignment.is_none() && work.selection.is_empty() && !problem::is_configured(&first.root);
    let of_class = is_bare.then(|| problem::several_in_class(first, class.files.iter().flatten())).flatten();
    doubts::refuse(work.findings().chain(&of_class.map(Finding::from)), Command::Grade)
}

/// What is surely the problem's, should it lie among the students' work. A reference may be meant to get a row.
fn paths_of(problem: &Draft) -> Vec<PathBuf> {
    let of_cases = problem.cases.iter().flat_map(|case| case.input_files().chain(case.answer_files()));
    let given = problem.all_files().map(|(_, path)| path).chain(problem.rules.provided.iter().map(|file| &file.path));
    let given = given.chain(problem.rules.hidden_tests());
    let checkers = problem.checker.programs().into_iter().map(|checker| &checker.source.path);
    let mut all: BTreeSet<_> = checkers.chain(problem.zip()).chain([&problem.root]).cloned().collect();
    for path in of_cases.chain(given.cloned()) {
        let folders = path.ancestors().skip(1).take_while(|above| *above != problem.root && !above.ends_with(".."));
        all.extend(folders.filter(|above| above.starts_with(&problem.root)).map(PathBuf::from));
        all.insert(path);
    }
    all.into_iter().chain(problem::settings_files(&problem.root)).collect()
}

/// A class and the judges of what it handed in.
pub struct Grading<'a> {
    session: &'a Session,
    work: &'a Coursework,
    class: &'a Class,
    /// One for each problem.
    judges: Vec<Judge<'a>>,
}

impl<'a> Grading<'a> {
    pub fn new(session: &'a Session, work: &'a Coursework, class: &'a Class) -> Result<Self> {
        let mut private = class.private_paths();
        private.extend(work.assignment.iter().flat_map(|assignment| assignment.folders.clone()));
        let judges =
            work.problems.iter().map(|problem| Judge::new(session, problem, &private)).collect::<Result<_>>()?;
        Ok(Self { session, work, class, judges })
    }

    /// Who handed in what. Nothing is built or run.
    pub fn list(&self) -> Report {
        let rows = |judge: &Judge| {
            let row = |(submission, files): (_, &Vec<String>)| SubmissionReport {
                files: files.clone(),
                ..judge.listed(submission)
            };
            self.class.submissions.iter().zip(&self.class.files).map(row).collect()
        };
        Report { listing: true, ..self.report(self.problems(self.judges.iter().map(rows).collect())) }
    }

    pub fn fingerprints(&self, policy: Policy) -> Fingerprints {
        let mut all = Fingerprints::new();
        let late_commits = self.class.late_commits.iter().flatten();
        let submissions: Vec<_> = self.class.submissions.iter().chain(late_commits).cloned().collect();
        self.judges.iter().for_each(|judge| shard::add_fingerprints(&mut all, judge, &submissions, policy));
        if self.work.assignment.is_some() {
            shard::add_points(&mut all, &self.work.problems);
        }
        all
    }

    /// The whole class, or one `part` of it. A student's problems stay together.
    pub fn run(&self, policy: Policy, part: Option<Part>) -> Report {
        let everybody = &self.class.submissions;
        let place = part.map(|part| shard::places(&[(&self.work.problems[0], everybody)], part, false).remove(0));
        let shard = part.zip(place.as_ref()).map(|(part, place)| Shard {
            part,
            fingerprints: self.fingerprints(policy),
            places: (0..self.judges.len()).map(|problem| Place { problem, ..place.clone() }).collect(),
        });
        let ours = place.map_or_else(|| (0..everybody.len()).collect(), |place| place.submissions);
        self.judges.iter().for_each(try_checker);
        let mut submissions: Vec<_> = ours.iter().map(|&student| everybody[student].clone()).collect();
        let mut rows = judge_together(&self.judges, &submissions, policy);

        // A late commit is judged as one more student, and then moves into its own student's row.
        let late_commit = |(row, &student): (usize, &usize)| {
            let is_wanted = rows.iter().any(|rows| commits::may_improve(&rows[row]));
            Some((row, self.class.late_commits[student].clone().filter(|_| is_wanted)?))
        };
        let (owners, late): (Vec<_>, Vec<_>) = ours.iter().enumerate().filter_map(late_commit).unzip();
        if !late.is_empty() {
            rows.iter_mut().zip(judge_together(&self.judges, &late, policy)).for_each(|(rows, more)| rows.extend(more));
        }
        submissions.extend(late);
        let mut problems = self.problems(rows);
        self.add_code(&mut problems, &submissions);
        for ProblemReport { submissions: rows, .. } in &mut problems {
            for (late, &owner) in rows.split_off(ours.len()).into_iter().zip(&owners) {
                rows[owner].other_commit = Some(late.into());
            }
        }

        let mut report = self.report(problems);
        for (judge, problem) in self.judges.iter().zip(&mut report.problems) {
            let are_suspect = match shard {
                Some(_) => shared_error::is_possible(problem),
                None => shared_error::decision(problem).is_some(),
            };
            doubts::consult_reference(self.session, judge.problem, problem, are_suspect);
        }
        if shard.is_none() {
            report.problems.iter_mut().for_each(review);
        }
        Report { shard, ..report }
    }

    fn add_code(&self, problems: &mut [ProblemReport], submissions: &[Submission]) {
        for (problem, judge) in problems.iter_mut().zip(&self.judges) {
            for (row, submission) in problem.submissions.iter_mut().zip(submissions) {
                row.code = judge.code(submission);
                if matches!(row.verdict, Verdict::Wa | Verdict::Re) {
                    row.decisions.extend(judge.missing_data(submission));
                }
            }
        }
        for (problem, student) in sources_that_fit(problems, MAX_SOURCE_BYTES, |code| code.bytes) {
            if let Some(code) = problems[problem].submissions[student].code.as_mut().filter(|code| code.bytes > 0) {
                code.sources = self.judges[problem].sources(&submissions[student]).unwrap_or_default();
            }
        }
    }

    fn problems(&self, rows: Vec<Vec<SubmissionReport>>) -> Vec<ProblemReport> {
        let of_problem = |(judge, rows): (&Judge, _)| {
            let mut report = ProblemReport { layout: Some(self.class.layout), ..judge.report(rows) };
            if self.work.assignment.is_some() {
                assignment::scale(&mut report, judge.problem);
            }
            report
        };
        let mut problems: Vec<_> = self.judges.iter().zip(rows).map(of_problem).collect();
        if self.work.assignment.is_some() && self.work.selection.is_empty() {
            assignment::compare_rows(&mut problems);
        }
        problems
    }

    fn report(&self, problems: Vec<ProblemReport>) -> Report {
        let report = self.session.report(Command::Grade, problems);
        Report {
            assignment: self.work.assignment.as_ref().map(|assignment| assignment::totals(&assignment.name, &report)),
            warnings: self.class.findings.iter().map(Finding::sentence).collect(),
            ignored: self.class.ignored.clone(),
            selection: self.work.selection.clone(),
            roster: self.class.roster.as_ref().map(|roster| roster.path.display().to_string()),
            has_moodle_ids: self.class.roster.as_ref().is_some_and(Roster::has_moodle_ids),
            due: self.class.due.map(|due| due.to_string()),
            ..report
        }
    }
}

/// `--sources`: writes a folder for each student or team, for tools that find similar code.
pub fn export_sources(class: &Class, target: &Path) -> Result<()> {
    let export = Export::start("--sources", target)?;
    let names = names::safe_and_distinct(class.unpacked.iter().map(|(name, _)| name), "");
    for (name, (_, folder)) in names.iter().zip(&class.unpacked) {
        for file in tree::files_below(folder, |_| true)? {
            export::copy(&folder.join(&file), &export.draft.join(name).join(&file))?;
        }
    }
    export.finish("--sources")
}
