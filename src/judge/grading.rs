//! The judge of one problem: builds submissions, and turns their results into reports.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use log::info;

use super::case::outputs::Outputs;
use super::case::run::{Contestant, Runnable};
use super::case_data::CaseData;
use super::data::{Data, Defect};
use super::diagnose::mistakes::MistakeFinder;
use super::diagnose::{cargo, choices, driver_lines, repeat};
use super::session::Session;
use super::store::Store;
use super::tools::Tools;
use super::{code, constant, grader, score};
use crate::build::{Blueprint, Program};
use crate::bundle::Bundle;
use crate::files::memo::Memo;
use crate::files::{text, tree};
use crate::language::{Language, NotBuilt};
use crate::model::{
    Case, CaseInfo, CaseResult, Code, Content, Decision, Excerpt, Finding, FindingKind, Limits, ProblemReport,
    SkipReason, Source, SourceText, Submission, SubmissionReport, Tool, Verdict,
};
use crate::problem::Problem;
use crate::problem::resolve::missing_data;

const INPUT_LINES_SHOWN: usize = 12;
const MAX_KEPT_BUNDLE_BYTES: usize = 256 << 10;

/// What is known of how a submission was built.
#[derive(Clone, Default)]
pub struct BuiltAs {
    pub language: Option<String>,
    pub standard: Option<String>,
    pub is_debug: bool,
    /// Those that may explain a failure or, for a debug build, all that the compiler said.
    pub warnings: String,
}

impl BuiltAs {
    pub fn of_language(language: Option<&Language>) -> Self {
        Self {
            language: language.map(|known| known.id.clone()),
            standard: language.and_then(Language::standard),
            is_debug: language.is_some_and(|language| language.is_debug),
            warnings: String::new(),
        }
    }

    pub fn of_report(report: &SubmissionReport) -> Self {
        Self {
            language: report.language.clone(),
            standard: report.standard.clone(),
            is_debug: report.debug,
            warnings: report.compiler_warnings.clone(),
        }
    }

    fn of_program(program: &Program) -> Self {
        Self { warnings: program.warnings.clone(), ..Self::of_language(program.language.as_deref()) }
    }

    fn limits(&self, problem: &Problem) -> Limits {
        problem.limits_of_build(self.language.as_deref(), self.is_debug, None)
    }
}

impl Contestant {
    pub fn built_as(&self) -> BuiltAs {
        match &self.runnable {
            Runnable::Builtin(_) => BuiltAs { language: Some("builtin".into()), ..BuiltAs::default() },
            Runnable::Program(program) => BuiltAs::of_program(program),
            Runnable::Outputs(_) => BuiltAs::default(),
        }
    }
}

/// What the reports say of a submission's program, which is kept when its bundle is not.
#[derive(Clone)]
struct ProgramFacts {
    file: String,
    /// As its author would type it.
    command: String,
    code: Code,
    followed_files: Vec<String>,
    doubt: Option<Decision>,
}

pub struct Judge<'a> {
    pub session: &'a Session,
    pub problem: &'a Problem,
    pub tools: Arc<Tools<'a>>,
    pub data: CaseData<'a>,
    pub store: Store<'a>,
    builtin: Option<MistakeFinder>,
    findings: Mutex<HashSet<Finding>>,
    /// By the path of a submission's program.
    facts: Memo<PathBuf, Option<ProgramFacts>>,
    /// A large bundle is `None` here, and is assembled whenever it is needed, so that a class fits in memory.
    bundles: Memo<Source, Option<Result<Arc<Bundle>, NotBuilt>>>,
    grader_answers: Memo<String, Result<score::Outcome, Defect>>,
}

impl<'a> Judge<'a> {
    /// Programs will see nothing of the problem, nor of the `private` paths.
    pub fn new(session: &'a Session, problem: &'a Problem, private: &[PathBuf]) -> Result<Self> {
        let tools = Arc::new(Tools::new(session, problem, private)?);
        let (data, store) = (CaseData::new(tools.clone()), Store::new(tools.clone()));
        let findings = Mutex::new(problem.findings.iter().cloned().collect());
        let builtin = problem.builtin.map(MistakeFinder::new);
        let (facts, bundles, grader_answers) = Default::default();
        Ok(Self { session, problem, tools, data, store, builtin, findings, facts, bundles, grader_answers })
    }

    pub fn note(&self, finding: Finding) {
        self.findings.lock().expect("no panic holds this lock").insert(finding);
    }

    /// Reads the program of a submission.
    pub fn bundle(&self, source: &Source) -> Result<Arc<Bundle>, NotBuilt> {
        if self.tools.takes_for_outputs(source) {
            return Err(NotBuilt::Rejected("outputs, and no program".into()));
        }
        let (assemble, mut large) =
            (|| self.tools.builder.bundle(&self.problem.with_rules(source)).map(Arc::new), None);
        let kept = self.bundles.get(source.clone(), || match assemble() {
            Ok(bundle) if bundle.files.iter().map(|file| file.bytes.len()).sum::<usize>() > MAX_KEPT_BUNDLE_BYTES => {
                large = Some(Ok(bundle));
                None
            }
            small => Some(small),
        });
        kept.or(large).unwrap_or_else(assemble)
    }

    fn facts(&self, submission: &Submission) -> Option<ProgramFacts> {
        let source = submission.tool()?.source()?;
        self.facts.get(source.path.clone(), || {
            let bundle = &*(!self.session.stopped()).then(|| self.bundle(source))?.ok()?;
            let findings = choices::findings(submission, bundle, &self.problem.rules.provided);
            findings.into_iter().for_each(|finding| self.note(finding));
            Some(ProgramFacts {
                file: bundle.lead().own_name.display().to_string(),
                command: code::command_by_hand(bundle),
                code: code::of(bundle),
                followed_files: bundle.followed_files().map(|name| name.display().to_string()).collect(),
                doubt: choices::rivals(bundle),
            })
        })
    }

    /// The digest and the size of a submission's code.
    pub fn code(&self, submission: &Submission) -> Option<Code> {
        self.facts(submission).map(|facts| facts.code)
    }

    pub fn sources(&self, submission: &Submission) -> Option<Vec<SourceText>> {
        let bundle = self.bundle(submission.tool()?.source()?).ok()?;
        Some(code::sources(&bundle))
    }

    /// The doubt about a submission whose code names a data file of the problem that it does not get.
    pub fn missing_data(&self, submission: &Submission) -> Option<Decision> {
        let (problem, languages) = (self.problem, &*self.tools.builder.languages);
        let in_source = |source: SourceText| {
            missing_data::in_code(&source.text, source.name.as_ref(), &problem.root, problem, languages)
        };
        self.sources(submission)?.into_iter().find_map(in_source)
    }

    /// The row of a submission that is neither built nor run.
    pub fn listed(&self, submission: &Submission) -> SubmissionReport {
        let (language, message) = match (&submission.content, submission.tool().and_then(Tool::source)) {
            (Content::Nothing(_, why), _) => (None, why.clone()),
            (_, Some(source)) => match self.bundle(source) {
                Ok(bundle) => (bundle.kind.language().map(|language| language.id.clone()), String::new()),
                Err(why) => (None, choices::misnamed(&why).map_or(why.to_string(), |decision| decision.why)),
            },
            _ => (None, String::new()),
        };
        SubmissionReport { message, ..self.blank(submission, BuiltAs { language, ..BuiltAs::default() }) }
    }

    /// Builds what a submission holds. The error is its report: it cannot be built or, with `reuse`, need not be.
    pub fn contestant(&self, submission: &Submission, reuse: bool) -> Result<Contestant, Box<SubmissionReport>> {
        let builder = &self.tools.builder;
        let unbuilt = |language: Option<&Arc<Language>>, why| {
            self.unbuilt(submission, BuiltAs::of_language(language.map(|language| &**language)), why)
        };
        let program = match (&submission.content, self.suite_fault(submission)) {
            _ if self.session.stopped() => return Err(unbuilt(None, NotBuilt::Stopped)),
            (Content::Nothing(_, why), _) => return Err(unbuilt(None, NotBuilt::Rejected(why.clone()))),
            (_, Some(fault)) => return Err(unbuilt(None, NotBuilt::Fault(fault))),
            (Content::Tool(Tool::Builtin(builtin)), None) => {
                return Ok(Contestant::new(Runnable::Builtin(*builtin), self.problem.limits));
            }
            (Content::Tool(Tool::Program(source)), None) if self.tools.takes_for_outputs(source) => {
                let outputs =
                    Outputs::read(&source.path, self.problem.whole(), &builder.languages, &self.session.cache);
                let outputs = outputs.map_err(|why| unbuilt(None, why))?;
                return Ok(Contestant::new(Runnable::Outputs(outputs.into()), self.problem.limits));
            }
            (Content::Command(line), None) => builder.command(line).map_err(|why| unbuilt(None, why))?,
            (Content::Tool(Tool::Program(source)), None) => {
                let bundle = self.bundle(source).map_err(|why| match why {
                    NotBuilt::LeftOut { .. } => unbuilt(None, why),
                    _ => unbuilt(builder.languages.of_file(&source.path), why),
                })?;
                let language = bundle.kind.language().cloned();
                let blueprint = builder
                    .blueprint(&submission.name, Arc::unwrap_or_clone(bundle))
                    .map_err(|why| unbuilt(language.as_ref(), why))?;
                if reuse && let Some(report) = self.recall(submission, &blueprint, language.as_deref()) {
                    return Err(report.into());
                }
                let advised = |why: NotBuilt| {
                    let advice = self.session.is_for_author().then(|| cargo::advice(&source.path, &why.to_string()));
                    advice.flatten().map_or_else(|| self.unless_tests_fail(why), NotBuilt::Fault)
                };
                builder.build(blueprint).map_err(|why| unbuilt(language.as_ref(), advised(why)))?
            }
        };
        let limits = BuiltAs::of_program(&program).limits(self.problem);
        Ok(Contestant::new(Runnable::Program(Arc::new(program)), limits))
    }

    /// Why the problem's unit tests cannot judge this submission, if they cannot.
    fn suite_fault(&self, submission: &Submission) -> Option<String> {
        let lacks_sources = self.problem.rules.suite.is_some() && submission.tool().and_then(Tool::source).is_none();
        self.problem.suite_fault.clone().or(lacks_sources.then(|| "unit tests need a submission's source files".into()))
    }

    /// A submission is not blamed for a build that fails with the reference too, as when it needs a hidden file.
    fn unless_tests_fail(&self, why: NotBuilt) -> NotBuilt {
        let reference =
            self.problem.reference.as_ref().and_then(Tool::source).filter(|_| self.problem.rules.suite.is_some());
        match reference
            .filter(|_| matches!(why, NotBuilt::Rejected(_)))
            .map(|source| (source, self.tools.built(source)))
        {
            Some((source, Err(fault))) => {
                let message = "the reference does not build without the files of the hidden tests";
                self.note(Finding::new(FindingKind::ReferenceFailed, &source.path, format!("{message}: {fault}")));
                NotBuilt::Fault(message.into())
            }
            _ => why,
        }
    }

    /// The report of a program whose results are all stored.
    fn recall(
        &self,
        submission: &Submission,
        blueprint: &Blueprint,
        language: Option<&Language>,
    ) -> Option<SubmissionReport> {
        let log = self.store.existing_log(self.tools.builder.fingerprint(blueprint), blueprint.likeness)?;
        let cases = (0..self.problem.cases.len()).map(|index| log.find(&self.data.expected(index).ok()?));
        let cases: Vec<_> = cases.collect::<Option<_>>()?;
        info!("{}: using {}", submission.name, text::counted(cases.len(), "stored result"));
        let built_as = BuiltAs { standard: log.standard, warnings: log.warnings, ..BuiltAs::of_language(language) };
        Some(self.graded(submission, built_as, cases))
    }

    fn blank(&self, submission: &Submission, built_as: BuiltAs) -> SubmissionReport {
        let facts = self.facts(submission);
        let doubt = facts.as_ref().and_then(|facts| facts.doubt.clone());
        let (entry, followed_files) = facts.map(|facts| (facts.file, facts.followed_files)).unzip();
        SubmissionReport {
            name: submission.name.clone(),
            person: submission.person.clone(),
            path: submission.path_of(entry.as_deref()).into(),
            entry,
            followed_files: followed_files.unwrap_or_default(),
            limits: built_as.limits(self.problem).into(),
            language: built_as.language,
            standard: built_as.standard,
            debug: built_as.is_debug,
            compiler_warnings: built_as.warnings,
            max_score: score::maximum(self.problem.scoring.as_ref()),
            late: submission.late,
            commit: submission.commit.clone(),
            decisions: submission.decisions.iter().cloned().chain(doubt).collect(),
            label: submission.label.as_ref().map(|label| label.name.clone()),
            ..SubmissionReport::default()
        }
    }

    fn unbuilt(&self, submission: &Submission, built_as: BuiltAs, why: NotBuilt) -> Box<SubmissionReport> {
        let (verdict, skip_reason) = match (&why, &submission.content) {
            (NotBuilt::Stopped, _) => (Verdict::Skip, Some(SkipReason::Interrupted)),
            (NotBuilt::LeftOut { .. }, _) | (_, Content::Nothing(Verdict::Skip, _)) => {
                (Verdict::Skip, Some(SkipReason::NoSubmission))
            }
            (_, Content::Nothing(verdict, _)) => (*verdict, None),
            (NotBuilt::Rejected(_), _) => (Verdict::Ce, None),
            _ if self.session.stopped() => (Verdict::Skip, Some(SkipReason::Interrupted)),
            (NotBuilt::NoToolchain(_), _) => (Verdict::Je, Some(SkipReason::NoToolchain)),
            (NotBuilt::Fault(_), _) => (Verdict::Je, None),
        };
        let score =
            (verdict != Verdict::Je && matches!(why, NotBuilt::Rejected(_) | NotBuilt::LeftOut { .. })).then_some(0.0);
        let message = why.to_string();
        let mut report = SubmissionReport { verdict, skip_reason, score, message, ..self.blank(submission, built_as) };
        report.decisions.extend(choices::misnamed(&why));
        report.student_message = self.without_driver_lines(submission, &report.message);
        report.into()
    }

    /// The message for students, if that must differ because the problem has hidden cases.
    fn without_driver_lines(&self, submission: &Submission, message: &str) -> Option<String> {
        let rules = &self.problem.rules;
        let has_code =
            !message.is_empty() && rules.suite.is_none() && (!rules.provided.is_empty() || !rules.overlays.is_empty());
        let hides_cases = || self.problem.whole().cases.iter().any(|case| case.hidden);
        let source = submission.tool()?.source().filter(|_| has_code && hides_cases())?;
        let bundle = self.bundle(source).ok()?;
        let [provided, own] = [true, false].map(|is_provided| {
            let code = bundle.files.iter().filter(|file| file.is_provided() == is_provided && file.language.is_some());
            code.map(|file| text::printable(&file.text())).collect::<Vec<_>>().join("\n")
        });
        Some(driver_lines::without_provided(message, &provided, &own)).filter(|shown| shown != message)
    }

    /// The result of a case that could not be judged.
    pub fn defective(&self, case: &Case, defect: Defect) -> CaseResult {
        if defect.kind != FindingKind::JudgeError {
            self.note(defect.finding(case));
        }
        let message = self.session.executor.explain(anyhow!(defect.message)).to_string();
        CaseResult { name: case.name.clone(), verdict: Verdict::Je, message, ..CaseResult::default() }
    }

    pub fn score(&self, results: &[CaseResult]) -> Result<score::Score, Defect> {
        score::of(self.problem.scoring.as_ref(), results, &|arguments, members| {
            let question = format!("{arguments:?} {members:?}");
            self.grader_answers.get(question, || grader::ask(&self.tools, arguments, members))
        })
    }

    pub fn graded(&self, submission: &Submission, built_as: BuiltAs, mut cases: Vec<CaseResult>) -> SubmissionReport {
        self.add_commands(submission, &mut cases);
        let is_only_shown = |(result, case): &(&CaseResult, &Case)| {
            result.skip_reason == Some(SkipReason::NoAnswer) && self.problem.whole().is_own_input(case)
        };
        let judged = cases.iter().zip(&self.problem.cases).filter(|pair| !is_only_shown(pair));
        let verdict = match judged.clone().next() {
            None if !cases.is_empty() => Verdict::Skip,
            _ => Verdict::overall(judged.map(|(result, _)| result.verdict)),
        };
        let skips = |reason| cases.iter().any(|case| case.skip_reason == Some(reason));
        let cut_short = skips(SkipReason::Interrupted);
        let (scored, subtasks) = (self.score(&cases), score::of_subtasks(&self.problem.cases, &cases));
        let is_whole = verdict != Verdict::Je && !cut_short && !skips(SkipReason::NoAnswer);
        let fault = scored.as_ref().err().filter(|_| is_whole).map(|defect| defect.message.clone());
        let score::Score { total, groups, .. } = scored.unwrap_or_default();
        let score = (is_whole && subtasks.is_empty()).then_some(total);
        let hint = self.hint(&cases).or_else(|| cases.iter().find_map(|case| case.detail.as_ref()?.hint.clone()));
        let mut report =
            SubmissionReport { verdict, score, hint, groups, subtasks, cases, ..self.blank(submission, built_as) };
        if !report.debug && !report.cases.iter().any(|case| case.verdict.is_failure()) {
            report.compiler_warnings.clear();
        }
        // A warning about the student's line may hold a value that the driver passed.
        if !report.debug
            && let Some(warnings) = self.without_driver_lines(submission, &report.compiler_warnings)
        {
            report.compiler_warnings = warnings;
        }
        if let Some(case) = report.deciding_case().map(|index| &report.cases[index]) {
            report.message = match case.verdict {
                Verdict::Skip if cut_short => "interrupted".into(),
                _ => format!("case {}: {}", case.name, case.message),
            };
        }
        if report.cases.iter().any(|case| case.points.is_some()) && self.problem.whole().scoring.is_none() {
            let why = "the checker gives points, but nothing says how many a case can earn";
            let settled_by = "state that with --checker-scale";
            let decision = Decision::without_path(FindingKind::UnscaledPoints, why, settled_by);
            // A label asks for a verdict, which the points do not change.
            report.decisions.extend(submission.label.is_none().then_some(decision));
        }
        report.decisions.extend(constant::decision(self.problem, &self.data, &report.cases));
        match fault.or_else(|| score::excess(&report)) {
            Some(message) => {
                SubmissionReport { verdict: Verdict::Je, score: None, groups: Vec::new(), message, ..report }
            }
            None => report,
        }
    }

    /// These are not stored with the results, since programs and cases with other names share those.
    fn add_commands(&self, submission: &Submission, results: &mut [CaseResult]) {
        let program = match &submission.content {
            Content::Command(line) => line.clone(),
            _ => self.facts(submission).map(|facts| facts.command).unwrap_or_default(),
        };
        let by_name = self.tools.builder.access.rules.hides_host_paths;
        for (case, result) in self.problem.cases.iter().zip(results).filter(|(_, result)| result.verdict.is_failure()) {
            if let Some(line) = repeat::command(self.problem, case, &program, by_name) {
                result.detail.get_or_insert_default().command = Some(line);
            }
        }
    }

    fn hint(&self, results: &[CaseResult]) -> Option<String> {
        if !results.iter().any(|result| result.verdict == Verdict::Wa) {
            return None;
        }
        let trials = results.iter().enumerate().map(|(index, result)| Some((self.data.expected(index).ok()?, result)));
        self.builtin.as_ref()?.hint(trials.collect::<Option<_>>()?)
    }

    pub fn report(&self, submissions: Vec<SubmissionReport>) -> ProblemReport {
        let describe = |(index, case): (usize, &Case)| {
            let mut runs = submissions.iter().filter_map(|submission| submission.cases.get(index));
            let failed = runs.any(|run| run.verdict.is_failure() || run.skip_reason == Some(SkipReason::NoAnswer));
            let input = if failed { self.data.input(case).ok() } else { None };
            let path_of = |data: Option<&Data>| match data {
                Some(Data::File(path, _)) if self.session.is_for_author() => {
                    Some(tree::without_dot(path).display().to_string())
                }
                _ => None,
            };
            let answer = if failed { self.data.expected(index).ok().map(|expected| expected.answer) } else { None };
            let (input_path, answer_path) = (path_of(input.as_ref()), path_of(answer.as_ref()));
            // What a checker program reads there may be no output at all, or a secret.
            let shown = answer.filter(|_| self.problem.checker_of(case).comparison().is_some() && !case.lacks_output());
            let (answer, answer_extent) = Excerpt::into_fields(shown.and_then(|data| data.shown()));
            let lacks_answer = self.session.is_for_author() && self.problem.lacks_answer(case);
            CaseInfo { answer, answer_extent, input_path, answer_path, lacks_answer, ..self.describe(case, input) }
        };
        let cases = self.problem.cases.iter().enumerate().map(describe).collect();
        let mut findings: Vec<_> = self.findings.lock().expect("no panic holds this lock").iter().cloned().collect();
        if !findings.is_empty() && self.problem.cases.iter().any(|case| case.hidden) {
            let visible = self.problem.cases.iter().filter(|case| !case.hidden);
            let files: HashSet<_> = visible.flat_map(|case| case.input_files().chain(case.answer_files())).collect();
            findings
                .iter_mut()
                .for_each(|finding| finding.is_of_visible_case = files.contains(Path::new(&finding.path)));
        }
        Finding::put_in_order(&mut findings);
        ProblemReport {
            name: self.problem.name.clone(),
            limits: self.problem.limits.into(),
            checker: self.problem.checker.to_string(),
            tests: self.problem.rules.suite.as_ref().map(|suite| suite.framework.clone()),
            max_score: Some(score::maximum(self.problem.scoring.as_ref())),
            cases,
            findings,
            submissions,
            ..ProblemReport::default()
        }
    }

    /// With an input: its start, and a drawing if the problem is built in and the input is small.
    pub fn describe(&self, case: &Case, input: Option<Data>) -> CaseInfo {
        let files = if input.is_some() { repeat::files(self.problem, case) } else { Vec::new() };
        let input = input.filter(|_| case.has_input);
        let start = input.as_ref().and_then(|input| input.preview(INPUT_LINES_SHOWN));
        let drawing = self.problem.builtin.and_then(|builtin| builtin.explain(&input?.bytes(16 << 10)?));
        let ((input, input_extent), (explanation, picture)) = (Excerpt::into_fields(start), drawing.unzip());
        let (name, hidden) = (case.name.clone(), case.hidden);
        CaseInfo { name, hidden, input, input_extent, files, explanation, picture, ..CaseInfo::default() }
    }
}
