//! What is handed in to be judged, and what a labelled one is meant to get.

use std::path::Path;

use super::{CaseResult, Commit, Decision, Person, Role, Source, Tool, Verdict};

pub const SOLUTION_LABEL: &str = "must_pass";
pub const NO_SUBMISSION: &str = "no submission";

#[derive(Clone, Debug)]
pub enum Content {
    Tool(Tool),
    /// A command line from the user.
    Command(String),
    /// Nothing can be run: the verdict that earns, and why.
    Nothing(Verdict, String),
}

#[derive(Clone, Debug)]
pub struct Submission {
    pub name: String,
    /// Where the user would look for it.
    pub path: String,
    /// If its sources were handed in one by one: the name of each, and where the user would look for it.
    pub uploads: Vec<(String, String)>,
    pub content: Content,
    pub person: Person,
    pub late: bool,
    pub label: Option<Label>,
    /// What was in doubt when the class was read.
    pub decisions: Vec<Decision>,
    pub commit: Option<Commit>,
}

impl Submission {
    pub fn new(name: impl Into<String>, path: impl Into<String>, content: Content) -> Self {
        let (name, path) = (name.into(), path.into());
        Self {
            name,
            path,
            uploads: Vec::new(),
            content,
            person: Person::default(),
            late: false,
            label: None,
            decisions: Vec::new(),
            commit: None,
        }
    }

    pub fn absent() -> Self {
        Self::new("", "", Content::Nothing(Verdict::Skip, NO_SUBMISSION.into()))
    }

    /// One of a problem's own, named after its label and its file.
    pub fn labelled(label: Label, source: Source) -> Self {
        let name = format!("{}/{}", label.name, source.path.file_name().unwrap_or_default().display());
        let path = source.path.display().to_string();
        let program = Tool::Program(Source { role: Role::Author, ..source });
        Self { label: Some(label), ..Self::new(name, path, Content::Tool(program)) }
    }

    /// One that `check --solutions` matches.
    pub fn solution(path: &Path) -> Self {
        let label = Label::new(SOLUTION_LABEL, vec![Expectation::default()]);
        Self { name: path.display().to_string(), ..Self::labelled(label, Source::at(path)) }
    }

    /// It must pass, but unlike an accepted submission it says nothing about the answers.
    pub fn is_solution(&self) -> bool {
        self.label.as_ref().is_some_and(|label| label.name == SOLUTION_LABEL)
    }

    /// Where the user would look for the program that starts in `entry`.
    pub fn path_of(&self, entry: Option<&str>) -> &str {
        let upload = self.uploads.iter().find(|(name, _)| entry.is_some_and(|entry| Path::new(name).ends_with(entry)));
        upload.map_or(&self.path, |(_, path)| path)
    }

    pub fn tool(&self) -> Option<&Tool> {
        if let Content::Tool(tool) = &self.content { Some(tool) } else { None }
    }

    pub fn is_labelled_accepted(&self) -> bool {
        self.label.as_ref().is_some_and(Label::is_accepted) && !self.is_solution()
    }
}

/// What a problem's own submission is meant to get.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub name: String,
    /// All must hold.
    pub rules: Vec<Expectation>,
    /// The score that it must earn, whatever its verdicts.
    pub score: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectation {
    /// Indices of the cases that this is about; all of them if `None`.
    pub cases: Option<Vec<usize>>,
    /// Every case gets AC or one of these.
    pub permitted: Vec<Verdict>,
    /// Unless empty, some case gets one of these.
    pub required: Vec<Verdict>,
    /// Only the cases up to the first failure count.
    pub until_first_failure: bool,
    pub demands: Vec<Demand>,
    /// What the run times on these cases say about a time limit that is inferred.
    pub bound: Option<TimeBound>,
}

/// What an expectation may ask for besides verdicts. With any, no single case proves a label.
#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
    /// Every case is run.
    EveryCase,
    /// Not even AC is permitted.
    NoneAccepted,
    /// The checker says this about some case.
    Message(String),
    /// The score of a group, or else the total, is in this interval.
    Score {
        group: Option<String>,
        least: f64,
        most: f64,
    },
    ScoreOtherThan(f64),
    /// The problem's scoring lets the submission pass as a whole.
    Passes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeBound {
    Lower,
    Upper,
}

impl Expectation {
    /// Some of these cases gets one of the `required` verdicts, whatever the others get. With none required, all pass.
    pub fn on_cases(cases: Vec<usize>, required: &[Verdict]) -> Self {
        let permitted = if required.is_empty() { Vec::new() } else { Verdict::FAILURES.to_vec() };
        Self { cases: Some(cases), permitted, required: required.to_vec(), ..Self::default() }
    }

    /// Those of a submission's results that this is about.
    pub fn results<'a>(&self, all: &'a [CaseResult]) -> Vec<&'a CaseResult> {
        match &self.cases {
            Some(indices) => indices.iter().filter_map(|&index| all.get(index)).collect(),
            None => all.iter().collect(),
        }
    }
}

impl Label {
    pub fn new(name: &str, rules: Vec<Expectation>) -> Self {
        Self { name: name.to_owned(), rules, score: None }
    }

    /// The label that a folder of this name gives to the programs in it.
    pub fn of_folder(name: &str) -> Option<Self> {
        use Verdict::*;
        let required: &[Verdict] = match &*name.to_ascii_lowercase().replace('-', "_") {
            "accepted" => &[],
            "partially_accepted" | "rejected" => &Verdict::FAILURES,
            "wrong_answer" => &[Wa, Pe],
            "presentation_error" => &[Pe],
            "time_limit_exceeded" | "time_limit" | "too_slow" => &[Tle],
            "memory_limit_exceeded" | "memory_limit" => &[Mle],
            "output_limit_exceeded" | "output_limit" => &[Ole],
            "run_time_error" | "runtime_error" => &[Re, Mle],
            "compile_error" | "compilation_error" | "compiler_error" => &[Ce],
            "brute_force" => &[Tle, Mle, Re],
            _ => return None,
        };
        let mut permitted = required.to_vec();
        // A solution that is too slow is often wrong somewhere too.
        if required == [Tle] {
            permitted.extend([Wa, Pe]);
        }
        let rule = Expectation { permitted, required: required.to_vec(), ..Expectation::default() };
        Some(Self::new(name, vec![rule]))
    }

    /// Whether one case with this verdict settles that the label is earned.
    pub fn is_proven_by(&self, verdict: Verdict) -> bool {
        matches!(&self.rules[..], [rule] if rule.cases.is_none() && rule.demands.is_empty() && rule.required.contains(&verdict))
    }

    /// Whether one case with this verdict settles that the label is not earned.
    pub fn is_refuted_by(&self, verdict: Verdict) -> bool {
        verdict.is_failure() && self.rules.iter().any(|rule| rule.cases.is_none() && !rule.permitted.contains(&verdict))
    }

    pub fn is_accepted(&self) -> bool {
        self.rules.iter().any(|rule| {
            rule.cases.is_none()
                && rule.permitted.iter().all(|&verdict| verdict == Verdict::Pc)
                && rule.required.is_empty()
        })
    }
}
