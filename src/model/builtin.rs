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
}
