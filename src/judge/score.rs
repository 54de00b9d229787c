//! Scores from case results.

use std::collections::HashMap;

use super::Judge;
use crate::model::{CaseResult, Group, GroupScore, Member, Passing, Problem, Verdict};

const WITHOUT_GROUPS: f64 = 100.0;

pub fn maximum(problem: &Problem) -> f64 {
    problem.scoring.as_ref().map_or(WITHOUT_GROUPS, |all| all.max_score)
}

fn share(result: &CaseResult) -> f64 {
    result.share.unwrap_or(f64::from(result.verdict == Verdict::Ac))
}

/// Removes the dust that adding thirds leaves.
fn rounded(score: f64) -> f64 {
    (score * 1e6).round() / 1e6 + 0.0
}

/// The total, and the score of each group.
pub fn of(problem: &Problem, results: &[CaseResult]) -> (f64, Vec<GroupScore>) {
    let Some(all) = &problem.scoring else {
        return (
            rounded(results.iter().map(share).sum::<f64>() * WITHOUT_GROUPS / results.len().max(1) as f64),
            Vec::new(),
        );
    };
    let mut tally = Tally { results, passed: HashMap::new(), groups: Vec::new() };
    let (total, _) = tally.group(all, true);
    tally.groups.pop();
    (rounded(total), tally.groups)
}

impl Judge<'_> {
    /// Whether results pass as a whole, which the problem's scoring may allow in spite of failed cases.
    pub fn passes(&self, results: &[CaseResult]) -> bool {
        match &self.problem.scoring {
            Some(all) => Tally { results, passed: HashMap::new(), groups: Vec::new() }.group(all, true).1,
            None => results.iter().all(|result| result.verdict == Verdict::Ac),
        }
    }
}

struct Tally<'a> {
    results: &'a [CaseResult],
    passed: HashMap<&'a str, bool>,
    groups: Vec<GroupScore>,
}

impl<'a> Tally<'a> {
    /// The group's score, and whether it and all that it requires pass. One not reached scores nothing.
    fn group(&mut self, group: &'a Group, is_reached: bool) -> (f64, bool) {
        let unlocked = is_reached && group.requires.iter().all(|name| self.passed.get(&**name) == Some(&true));
        let grader = group.combine.grader();
        let (mut scores, mut passes) = (Vec::new(), Vec::new());
        let mut counts = unlocked;
        for member in &group.members {
            let (score, passed) = match member {
                Member::Case { index, points } => {
                    let result = &self.results[*index];
                    let passed = result.verdict == Verdict::Ac;
                    let usual = if passed || result.share.is_some() {
                        points * share(result)
                    } else {
                        grader.failed_case_score
                    };
                    (result.points.filter(|_| passed).unwrap_or(usual), passed)
                }
                Member::Group(inner) => self.group(inner, counts),
            };
            if counts {
                scores.push(score);
                passes.push(passed);
            }
            counts &= passed || !grader.stops_at_failure;
        }
        let score = grader.aggregate.of(&scores);
        let passed = unlocked
            && match grader.passing {
                Passing::Always => true,
                Passing::Any if !passes.is_empty() => passes.contains(&true),
                Passing::All | Passing::Any => !passes.contains(&false),
            };
        self.passed.insert(&group.name, passed);
        self.groups.push(GroupScore { name: group.name.clone(), score: rounded(score), max_score: group.max_score });
        (score, passed)
    }
}
