use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the files of a class tell whose they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ClassLayout {
    /// Each file, folder or zip is a student, and bears the name
    Files,
    /// Each folder or zip is a student; loose files are ignored
    Folders,
    /// As Canvas names files: name_USER_FILE_main.py
    Canvas,
    /// As Moodle names files: Name_ID_assignsubmission_file
    Moodle,
    /// As Blackboard names files: Task_user_attempt_DATE_main.py
    Blackboard,
    /// As Brightspace names files: 111-222 - Name - DATE - main.py
    Brightspace,
}

impl ClassLayout {
    pub const PLATFORMS: [Self; 4] = [Self::Canvas, Self::Moodle, Self::Blackboard, Self::Brightspace];

    pub fn name(self) -> &'static str {
        match self {
            Self::Files => "files",
            Self::Folders => "folders",
            Self::Canvas => "canvas",
            Self::Moodle => "moodle",
            Self::Blackboard => "blackboard",
            Self::Brightspace => "brightspace",
        }
    }
}

/// Whether a folder or a zip with this stem holds the work that came in late.
pub fn is_for_late_work(stem: &str) -> bool {
    let letters: String = stem.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect();
    ["late", "latework", "latesubmissions", "latesubmission", "지각", "지각제출"].contains(&&*letters)
}
