//! The one place where a draft becomes a problem: settings are checked and applied, and the rest is derived.

mod building;
pub mod checking;
pub mod data_files;
mod given;
pub mod groups;
pub mod hidden;
mod limits;
pub mod missing_data;
pub mod programs;
pub mod secrets;
pub mod selection;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use log::info;

use self::secrets::{LoadProblem, Secrets};
use super::formats;
use super::settings::layers::{Layers, field};
use super::settings::request::Request;
use crate::files::{text, tree};
use crate::language::Languages;
use crate::model::{
    Case, Checker, Demand, Draft, Finding, FindingKind, Limits, MissingAnswers, Original, Submission, show_size,
    show_time,
};

/// Everything needed to judge. It can be read like its draft, but not changed.
#[derive(Clone, Debug)]
pub struct Problem {
    selected: Arc<Draft>,
    /// With the cases that `--case` leaves out, which are no less secret.
    whole: Arc<Draft>,
}

impl std::ops::Deref for Problem {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        &self.selected
    }
}

impl Problem {
    /// As it is without `--case`.
    pub fn whole(&self) -> &Draft {
        &self.whole
    }

    /// Whether some of its cases are left out.
    pub fn is_partial(&self) -> bool {
        self.cases.len() < self.whole.cases.len()
    }

    pub fn with_time_limit(&self, time: Duration) -> Self {
        Self { selected: Draft { limits: Limits { time, ..self.limits }, ..Draft::clone(self) }.into(), ..self.clone() }
    }

    pub fn with_finding(&self, finding: Finding) -> Self {
        self.changed(|draft| draft.findings.push(finding.clone()))
    }

    /// With these sources to be accepted too, unless they are its programs already. A bare folder takes the `name`.
    pub fn with_solutions(&self, name: &Path, sources: &[PathBuf]) -> Self {
        let provided = self.rules.provided.iter().map(|own| &own.path);
        let own: Vec<_> =
            self.programs().map(|own| &own.path).chain(provided).map(|own| tree::real_path(own)).collect();
        let is_new = |source: &&PathBuf| !own.iter().any(|own| tree::real_path(source).starts_with(own));
        let is_bare = !sources.is_empty() && (self.copy_of.is_some() || !formats::is_configured(&self.root));
        self.changed(|draft| {
            draft.labelled.extend(sources.iter().filter(is_new).map(|source| Submission::solution(source)));
            if is_bare && name != Path::new(".") {
                draft.name = name.display().to_string();
            }
        })
    }

    /// Without an answer or a way to make one, nothing could be said about a program's output.
    pub fn require_answers(&self) -> Result<()> {
        let mut unanswered = self.cases.iter().filter(|case| self.lacks_answer(case));
        if let Some(case) = unanswered.next() {
            let others = match unanswered.count() {
                0 => String::new(),
                count => format!(" (and so for {})", text::counted(count, "more input")),
            };
            if let Some(zip) = self.zip() {
                bail!(
                    "the case {} in {} has no answer file{others}; name a solution with --reference{}",
                    case.name,
                    zip.display(),
                    self.unread_files()
                );
            }
            bail!(
                "{} has no answer file{others}; add {}, or name a solution with --reference{}",
                case.chief_file().display(),
                case.answer.display(),
                self.unread_files()
            );
        }
        Ok(())
    }

    /// For each case that lacks an answer, a finding that says how to give it one.
    pub fn missing_answers_to_add(&self) -> Vec<Finding> {
        let finding = |case: &Case| {
            let file = case.chief_file();
            let (place, advice) = match &self.copy_of {
                Some(Original::Cph(saved)) => (&**saved, "fill in its expected output".to_owned()),
                Some(Original::Zip(zip)) => (&**zip, "name a solution with --reference".to_owned()),
                _ => (
                    &*file,
                    format!("add {}, or name a solution with --reference", tree::without_dot(&case.answer).display()),
                ),
            };
            let message = format!("{} has no answer file; {advice}", tree::name_of(&file));
            Finding::new(FindingKind::MissingAnswer, tree::without_dot(place), message)
        };
        self.cases.iter().filter(|case| self.lacks_answer(case)).map(finding).collect()
    }

    pub fn changed(&self, change: impl Fn(&mut Draft)) -> Self {
        let changed = |draft: &Draft| {
            let mut draft = draft.clone();
            change(&mut draft);
            Arc::new(draft)
        };
        Self { selected: changed(&self.selected), whole: changed(&self.whole) }
    }

    /// The same problem with only these of all its cases.
    pub fn with_cases(&self, indices: &[usize]) -> Self {
        Self { selected: selection::keep(&self.whole, indices).into(), ..self.clone() }
    }
}

pub fn resolve(
    mut draft: Draft,
    layers: &Layers,
    languages: &Languages,
    request: &Request,
    load_other: LoadProblem,
) -> Result<Problem> {
    let hidden_by_groups = groups::apply(&mut draft, layers)?;
    ensure!(
        request.may_lack_cases || !draft.cases.is_empty(),
        "no cases in {}; a case is a pair of files such as 1.in and 1.out{}",
        draft.root.display(),
        draft.unread_files()
    );
    limits::apply(&mut draft, layers, languages)?;
    programs::apply(&mut draft, layers, request.needs_reference)?;
    checking::apply(&mut draft, layers)?;
    draft.name = layers.plain(field!(name)).cloned().unwrap_or(draft.name);
    draft.raw_input = layers.plain(field!(normalize_input)).map_or(draft.raw_input, |normalize| !normalize);
    draft.encoding = layers.last(field!(encoding), |name, _| encoding(name))?;
    draft.readable = layers.all(field!(allow_read), |path, origin| tree::expanded(path, origin.folder))?;
    hidden::apply(&mut draft, layers, &hidden_by_groups)?;
    let secrets = |draft: &Draft| Secrets::new(draft, &request.private, languages, load_other);
    let provided = given::apply(&mut draft, layers, languages, secrets)?;
    building::apply(&mut draft, provided, layers, languages)?;
    draft.points = layers.last(field!(points), |&points, _| groups::points(points))?;
    let decisions = missing_data::decisions(&draft, layers, languages);
    draft.findings.extend(decisions.into_iter().map(Finding::from));
    draft.missing_answers = missing_answers(&draft);
    draft.sought_messages = sought_messages(&draft);

    let kept = selection::asked_for(&draft.cases, &request.selection)?;
    let whole = Arc::new(draft);
    let mut problem = Problem { selected: whole.clone(), whole };
    if !kept.is_empty() && kept.len() < problem.cases.len() {
        problem = problem.with_cases(&kept);
    }
    explain(&problem);
    Ok(problem)
}

fn missing_answers(draft: &Draft) -> MissingAnswers {
    match (&draft.checker, &draft.reference) {
        // A checker of the interactor's log may compare it with the reference's.
        (Checker::Interactive { then: Some(_), .. }, Some(_)) => MissingAnswers::ComeFromReference,
        (Checker::Interactive { .. }, _) => MissingAnswers::AreEmpty,
        (_, Some(_)) => draft.missing_answers,
        (_, None) => MissingAnswers::AreFaults,
    }
}

fn sought_messages(draft: &Draft) -> Vec<String> {
    let rules = draft.labelled.iter().flat_map(|submission| &submission.label).flat_map(|label| &label.rules);
    let message = |demand: &Demand| if let Demand::Message(words) = demand { Some(words.clone()) } else { None };
    rules.flat_map(|rule| &rule.demands).filter_map(message).collect::<BTreeSet<_>>().into_iter().collect()
}

fn encoding(name: &str) -> Result<&'static Encoding> {
    let label = name.to_lowercase().replace('_', "-");
    // The web's list of labels lacks these names, which Windows and Python use.
    let label = match &*label {
        "cp949" | "ms949" | "uhc" => "windows-949",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp950" => "big5",
        "cp874" => "windows-874",
        "latin-1" => "latin1",
        "utf-16-le" | "utf16" => "utf-16le",
        "utf-16-be" => "utf-16be",
        other => other,
    };
    Encoding::for_label_no_replacement(label.as_bytes()).with_context(|| {
        format!("{name:?} is not a known encoding; try cp949, windows-1252, shift_jis, gbk or utf-16le")
    })
}

fn explain(problem: &Problem) {
    let Draft { name, cases, limits, checker, .. } = &**problem;
    info!("{name}: {} of {} selected", cases.len(), text::counted(problem.whole.cases.len(), "case"));
    for case in cases {
        let input = if case.recipe.is_some() && !case.input.exists() {
            "a recipe".into()
        } else if !case.has_input {
            "no file".into()
        } else {
            case.input.to_string_lossy()
        };
        let answer = if case.has_answer { case.answer.to_string_lossy() } else { "no file".into() };
        info!(target: case.log(), "case {}: input from {input}, answer from {answer}", case.name);
        if !case.arguments.is_empty() || !case.files.is_empty() || case.exit_code.is_some() {
            let (files, code) = (text::counted(case.files.len(), "file"), case.exit_code.unwrap_or(0));
            info!(target: case.log(), "case {}: arguments {:?}, {files}, exit code {code}", case.name, case.arguments);
        }
    }
    let time =
        if problem.time_inference.is_some() { "a time limit to be inferred".into() } else { show_time(limits.time) };
    info!("{name}: {time}, {}, {checker} checker", show_size(limits.memory));
}
