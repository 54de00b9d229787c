/// Cases and smaller groups, and how their scores combine.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub name: String,
    pub members: Vec<Member>,
    pub combine: Combine,
    pub max_score: f64,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Sum,
    /// With every member worth the group's points, this is all or nothing.
    Min,
}

impl Group {
    /// Cases that share `points` equally, or must all pass to earn them.
    pub fn of_cases(name: &str, cases: &[usize], points: f64, combine: Combine) -> Self {
        let each = if combine == Combine::Sum { points / cases.len() as f64 } else { points };
        let members = cases.iter().map(|&index| Member::Case { index, points: each }).collect();
        Self { name: name.to_owned(), members, combine, max_score: points, requires: Vec::new() }
    }
}
