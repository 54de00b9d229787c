use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the cases share, unless the problem says what they are worth.
pub const WITHOUT_GROUPS: f64 = 100.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupScore {
    pub name: String,
    pub score: f64,
    pub max_score: f64,
}

/// Removes the rounding error that adding thirds or tenths leaves, and the sign of a zero.
pub fn round_score(score: f64) -> f64 {
    (score * 1e6).round() / 1e6 + 0.0
}

/// Cases and smaller groups, and how their scores combine.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub name: String,
    pub members: Vec<Member>,
    pub combine: Combine,
    /// `None` if the score is unbounded.
    pub max_score: Option<f64>,
    /// Groups, by name and earlier in the tree, whose cases must all be AC for this one to score.
    pub requires: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    /// An index into the problem's cases, and what an AC on it is worth.
    Case {
        index: usize,
        points: f64,
    },
    Group(Group),
    /// Points that every program earns once it is built.
    Build(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Combine {
    Sum,
    /// With every member worth the group's points, this is all or nothing.
    Min,
    Graded(Grader),
}

/// A way to combine members that also says when the group passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grader {
    pub aggregate: Aggregate,
    pub passing: Passing,
    /// The members after the first that fails do not count.
    pub stops_at_failure: bool,
    pub failed_case_score: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Sum,
    Mean,
    Min,
    Max,
}

/// Which members must pass for their group to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    All,
    Any,
    Always,
}

impl Aggregate {
    pub fn of(self, scores: &[f64]) -> f64 {
        let all = scores.iter().copied();
        match self {
            Self::Sum => all.sum(),
            Self::Mean => all.sum::<f64>() / scores.len().max(1) as f64,
            Self::Min => all.reduce(f64::min).unwrap_or(0.0),
            Self::Max => all.reduce(f64::max).unwrap_or(0.0),
        }
    }
}

impl Combine {
    pub fn grader(self) -> Grader {
        let plain =
            |aggregate| Grader { aggregate, passing: Passing::All, stops_at_failure: false, failed_case_score: 0.0 };
        match self {
            Self::Sum => plain(Aggregate::Sum),
            Self::Min => plain(Aggregate::Min),
            Self::Graded(grader) => grader,
        }
    }
}

impl Group {
    /// At any depth.
    pub fn inner_groups(&self) -> Vec<&Self> {
        let groups =
            self.members.iter().filter_map(|member| if let Member::Group(group) = member { Some(group) } else { None });
        groups.flat_map(|group| [group].into_iter().chain(group.inner_groups())).collect()
    }

    /// Cases that share `points` equally, or must all pass to earn them.
    pub fn of_cases(name: &str, cases: &[usize], points: f64, combine: Combine) -> Self {
        let each = if combine == Combine::Sum { points / cases.len() as f64 } else { points };
        let members = cases.iter().map(|&index| Member::Case { index, points: each }).collect();
        Self { name: name.to_owned(), members, combine, max_score: Some(points), requires: Vec::new() }
    }
}
