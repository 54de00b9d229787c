//! Scores from case results.

use std::collections::HashMap;

use crate::model::{
    Aggregate, CaseResult, Group, GroupScore, Member, NO_MAXIMUM, Passing, SubmissionReport, Verdict, WITHOUT_GROUPS,
    round_score,
};

/// Scores that are closer than this are equal.
pub const PRECISION: f64 = 1e-6;

pub struct Score {
    pub total: f64,
    pub groups: Vec<GroupScore>,
    /// Whether the results pass as a whole, which the scoring may allow in spite of failed cases.
    pub passes: bool,
}

pub fn maximum(scoring: Option<&Group>) -> f64 {
    scoring.map_or(WITHOUT_GROUPS, |all| all.max_score.unwrap_or(NO_MAXIMUM))
}

/// A score above the stated maximum is the problem's fault.
pub fn excess(report: &SubmissionReport) -> Option<String> {
    let groups = report.groups.iter().map(|group| (&*group.name, group.score, group.max_score));
    let mut all = groups.chain([("all", report.score?, report.max_score)]);
    let (name, score, most) = all.find(|&(_, score, most)| most != NO_MAXIMUM && score > most + PRECISION)?;
    Some(format!("the problem gives it {score} in {name}, above its own maximum of {most}"))
}

/// Whether each group of this case is all or nothing, and has an earlier case that `has_failed`.
pub fn is_lost(all: &Group, case: usize, has_failed: impl Fn(usize) -> bool) -> bool {
    all.inner_groups().into_iter().chain([all]).all(|group| {
        let (grader, cases) = (group.combine.grader(), direct_cases(group));
        let is_strict =
            grader.aggregate == Aggregate::Min && grader.passing == Passing::All && grader.failed_case_score == 0.0;
        !cases.contains(&case)
            || ((is_strict || grader.stops_at_failure) && cases.iter().any(|&other| other < case && has_failed(other)))
    })
}

fn direct_cases(group: &Group) -> Vec<usize> {
    let index = |member: &Member| if let Member::Case { index, .. } = member { Some(*index) } else { None };
    group.members.iter().filter_map(index).collect()
}

fn share(result: &CaseResult) -> f64 {
    result.share.unwrap_or(f64::from(result.verdict == Verdict::Ac))
}

pub fn of(scoring: Option<&Group>, results: &[CaseResult]) -> Score {
    let mut tally = Tally { results, passed: HashMap::new(), groups: Vec::new() };
    let (total, passes) = match scoring {
        Some(all) if !results.is_empty() => tally.group(all, true),
        _ => (
            results.iter().map(share).sum::<f64>() * WITHOUT_GROUPS / results.len().max(1) as f64,
            results.iter().all(|result| result.verdict == Verdict::Ac),
        ),
    };
    // The last entry is the outermost group, whose score is the total.
    tally.groups.pop();
    Score { total: round_score(total), groups: tally.groups, passes }
}

struct Tally<'a> {
    results: &'a [CaseResult],
    passed: HashMap<&'a str, bool>,
    groups: Vec<GroupScore>,
}

impl<'a> Tally<'a> {
    /// The group's score, and whether it and all that it requires pass. A group that is not reached scores nothing.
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
                    (if passed { result.points.unwrap_or(usual) } else { usual }, passed)
                }
                Member::Group(inner) => self.group(inner, counts),
                Member::Build(points) => (*points, true),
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
        self.groups.push(GroupScore {
            name: group.name.clone(),
            score: round_score(score),
            max_score: maximum(Some(group)),
        });
        (score, passed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Combine, Grader};

    /// A character for each case: `.` is AC, `%` earns half, and any other is WA.
    fn score(scoring: Option<&Group>, marks: &str) -> (f64, bool) {
        let result = |mark| match mark {
            '.' => CaseResult { verdict: Verdict::Ac, ..CaseResult::default() },
            '%' => CaseResult { verdict: Verdict::Pc, share: Some(0.5), ..CaseResult::default() },
            _ => CaseResult { verdict: Verdict::Wa, ..CaseResult::default() },
        };
        let score = of(scoring, &marks.chars().map(result).collect::<Vec<_>>());
        (score.total, score.passes)
    }

    #[test]
    fn without_groups_cases_share_100() {
        assert_eq!(
            ["...", ".x.", "%x"].map(|marks| score(None, marks)),
            [(100.0, true), (66.666667, false), (25.0, false)]
        );
    }

    #[test]
    fn a_group_scores_only_if_those_it_requires_pass() {
        let small = Group::of_cases("small", &[0, 1], 30.0, Combine::Sum);
        let large = Group { requires: vec!["small".into()], ..Group::of_cases("large", &[2, 3], 70.0, Combine::Min) };
        let all = Group {
            members: [small, large].map(Member::Group).into(),
            ..Group::of_cases("", &[], 100.0, Combine::Sum)
        };
        assert_eq!(["....", "...x", "...%", "x..."].map(|marks| score(Some(&all), marks).0), [100.0, 30.0, 65.0, 15.0]);
    }

    #[test]
    fn a_grader_may_stop_at_a_failure_and_pass_in_spite_of_it() {
        let grader = Grader {
            aggregate: Aggregate::Mean,
            passing: Passing::Any,
            stops_at_failure: true,
            failed_case_score: 2.0,
        };
        let all = Group::of_cases("", &[0, 1, 2], 10.0, Combine::Graded(grader));
        assert_eq!([".x.", "x.."].map(|marks| score(Some(&all), marks)), [(6.0, true), (2.0, false)]);
    }
}
