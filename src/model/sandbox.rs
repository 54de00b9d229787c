use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How strongly programs are contained, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    /// Namespaces, seccomp, and Landlock where the kernel has it.
    Namespaces,
    /// Landlock and seccomp.
    Landlock,
    /// Time, memory and output limits only.
    Limits,
}

impl Tier {
    pub fn name(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Limits => "limits",
        }
    }

    /// What this tier leaves open that the strongest does not.
    pub fn weakness(self) -> Option<&'static str> {
        match self {
            Self::Namespaces => None,
            Self::Landlock => Some(
                "containment is by Landlock alone: programs cannot read or change your files, but can see their \
                 sizes and your process list",
            ),
            Self::Limits => Some(
                "programs are not contained: they can read the answers, read and change your files, and use the \
                 network",
            ),
        }
    }
}

/// Which tiers the user accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sandbox {
    #[default]
    Auto,
    Require,
    Only(Tier),
}

impl Sandbox {
    /// Strongest first.
    pub fn tiers(&self) -> &[Tier] {
        match self {
            Self::Auto => &[Tier::Namespaces, Tier::Landlock, Tier::Limits],
            Self::Require => &[Tier::Namespaces, Tier::Landlock],
            Self::Only(tier) => std::slice::from_ref(tier),
        }
    }
}
