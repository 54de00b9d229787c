//! Splits a run into parts that any machine works out alike, and fingerprints what the run was given.

use std::fs::File;
use std::path::Path;

use crate::files::digest::{Digest, Key};
use crate::files::tree;
use crate::judge::Policy;
use crate::model::{Checker, Content, Fingerprints, Label, Part, Place, Problem, Submission, Tool};

/// A problem, with the submissions to judge on it.
pub type Work<'a> = (&'a Problem, &'a [Submission]);

/// Whether results of one submission can change those of another.
fn is_indivisible(problem: &Problem, submissions: &[Submission]) -> bool {
    let accepted = submissions.iter().filter(|submission| submission.label.as_ref().is_some_and(Label::is_accepted));
    problem.time_inference.is_some() || (problem.reference.is_none() && accepted.count() > 1)
}

/// The share of `part`. With `checking`, a problem whose submissions depend on each other stays in one piece.
pub fn places(work: &[Work], part: Part, checking: bool) -> Vec<Place> {
    let mut loads = vec![0; part.count];
    let mut is_ours = |weight: usize| {
        let lightest = (0..loads.len()).min_by_key(|&shard| loads[shard]).unwrap_or(0);
        loads[lightest] += weight.max(1);
        lightest + 1 == part.number
    };
    let mut places = Vec::new();
    for (index, &(problem, submissions)) in work.iter().enumerate() {
        let mut order: Vec<_> = (0..submissions.len()).collect();
        if checking && (submissions.is_empty() || is_indivisible(problem, submissions)) {
            if is_ours(problem.cases.len() * (submissions.len() + 1)) {
                places.push(Place { problem: index, submissions: order });
            }
            continue;
        }
        // Programs of one label and language cost about the same, so dealing them out in turn evens the load.
        order.sort_by_key(|&number| {
            let submission = &submissions[number];
            let is_empty = matches!(submission.content, Content::Nothing(..));
            (is_empty, submission.label.as_ref().map(|label| &label.name), Path::new(&submission.path).extension())
        });
        order.retain(|_| is_ours(problem.cases.len()));
        order.sort_unstable();
        if !order.is_empty() || !checking {
            places.push(Place { problem: index, submissions: order });
        }
    }
    places
}

impl Place {
    pub fn pick(&self, submissions: &[Submission]) -> Vec<Submission> {
        self.submissions.iter().map(|&number| submissions[number].clone()).collect()
    }
}

/// Adds contents but not the path, which differs between machines.
fn add_contents(key: &mut Key, path: &Path) {
    if path.is_dir() {
        for name in tree::files_below(path, |_| true).unwrap_or_default() {
            add_contents(key.path(&name), &path.join(&name));
        }
    } else {
        key.setting(&path.is_file().then(|| File::open(path).and_then(Digest::of_stream).ok()));
    }
}

fn add_tool(key: &mut Key, tool: &Tool) {
    match tool {
        Tool::Builtin(builtin) => drop(key.add(builtin.name())),
        Tool::Program(source) => {
            source.standard.iter().for_each(|standard| _ = key.add(standard));
            add_contents(key.setting(&(source.path.extension(), &source.language)), &source.path)
        }
    }
}

fn add_checker(key: &mut Key, checker: &Checker) {
    if let Checker::Compare(comparison) = checker {
        key.setting(comparison);
    }
    for program in checker.programs() {
        add_contents(
            key.add(checker.to_string()).setting(&(program.convention, &program.arguments)),
            &program.source.path,
        );
    }
}

pub fn fingerprints(work: &[Work], policy: Policy) -> Fingerprints {
    let [mut cases, mut limits, mut rules, mut programs] = std::array::from_fn(|_| Key::new("shard"));
    rules.setting(&policy.fail_fast);
    for &(problem, submissions) in work {
        limits.setting(&(problem.limits, &problem.allowances));
        rules.setting(&(
            &problem.scoring,
            problem.raw_input,
            &problem.input_file,
            &problem.output_file,
            problem.further_passes,
        ));
        add_checker(&mut rules, &problem.checker);
        problem.reference.iter().for_each(|reference| add_tool(&mut rules, reference));
        for case in &problem.cases {
            cases.add(&*case.name).setting(&(case.hidden, case.scale, &case.arguments));
            for path in [&case.input, &case.answer].into_iter().chain(case.files.iter().map(|(_, path)| path)) {
                add_contents(&mut cases, path);
            }
            case.recipe.iter().for_each(|recipe| add_tool(cases.setting(&recipe.arguments), &recipe.generator));
            case.checker.iter().for_each(|checker| add_checker(&mut rules, checker));
        }
        for submission in submissions {
            programs.add(&submission.name).setting(&(submission.late, &submission.label));
            if let Content::Tool(tool) = &submission.content {
                add_tool(&mut programs, tool);
            }
        }
    }
    let all = [("cases", cases), ("limits", limits), ("checkers or scoring rules", rules), ("submissions", programs)];
    all.into_iter().map(|(name, key)| (name.to_owned(), key.finish().to_string())).collect()
}
