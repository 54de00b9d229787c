use std::path::Path;

/// A problem whose reference, validator and generator are compiled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Boj2206,
}

impl Builtin {
    pub const ALL: [Self; 1] = [Self::Boj2206];

    pub fn name(self) -> &'static str {
        match self {
            Self::Boj2206 => "boj-2206",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|builtin| builtin.name() == name)
    }

    /// The problem whose number stands in the name of the source, or of the folder that it lies in.
    pub fn named_in(source: &Path) -> Option<Self> {
        let names: Vec<_> =
            source.iter().rev().filter(|name| *name != "src").take(2).map(|name| name.to_string_lossy()).collect();
        let numbers: Vec<_> = names.iter().flat_map(|name| name.split(|c: char| !c.is_ascii_digit())).collect();
        Self::ALL
            .into_iter()
            .find(|builtin| builtin.name().rsplit('-').next().is_some_and(|number| numbers.contains(&number)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_named_for_a_problem_by_its_whole_number() {
        for (path, is_named) in [
            ("/boj/2206.py", true),
            ("/boj/2206. 벽 부수고 이동하기/a.py", true),
            ("/BOJ_2206/src/Main.java", true),
            ("/boj/12206.py", false),
            ("/2206/contest/a.py", false),
        ] {
            assert_eq!(Builtin::named_in(path.as_ref()).is_some(), is_named, "{path}");
        }
    }
}
