//! Scores from case results.

use std::collections::HashMap;

use crate::model::{CaseResult, Combine, Group, GroupScore, Member, Problem, Verdict};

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
    let (total, _) = tally.group(all);
    tally.groups.pop();
    (rounded(total), tally.groups)
}

struct Tally<'a> {
    results: &'a [CaseResult],
    passed: HashMap<&'a str, bool>,
    groups: Vec<GroupScore>,
}

impl<'a> Tally<'a> {
    /// The group's score, and whether it and all that it requires are fully accepted.
    fn group(&mut self, group: &'a Group) -> (f64, bool) {
        let unlocked = group.requires.iter().all(|name| self.passed.get(&**name) == Some(&true));
        let members: Vec<(f64, bool)> = (group.members.iter())
            .map(|member| match member {
                Member::Case { index, points } => {
                    (points * share(&self.results[*index]), self.results[*index].verdict == Verdict::Ac)
                }
                Member::Group(inner) => self.group(inner),
            })
            .collect();
        let scores = members.iter().map(|(score, _)| *score);
        let score = match group.combine {
            _ if !unlocked => 0.0,
            Combine::Sum => scores.sum(),
            Combine::Min => scores.reduce(f64::min).unwrap_or(0.0),
        };
        let passed = unlocked && members.iter().all(|(_, passed)| *passed);
        self.passed.insert(&group.name, passed);
        self.groups.push(GroupScore { name: group.name.clone(), score: rounded(score), max_score: group.max_score });
        (score, passed)
    }
}
