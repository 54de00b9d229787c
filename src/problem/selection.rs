//! Chooses cases by glob, for `--case`, groups and hidden cases alike.

use anyhow::{Result, anyhow, bail};
use glob::{MatchOptions, Pattern};

use crate::model::Case;

/// The cases whose name or folder matches; there must be one. `setting` says where the glob was given.
pub fn matching(cases: &[Case], glob: &str, setting: &str) -> Result<Vec<usize>> {
    let text = glob.trim_end_matches('/');
    let pattern = Pattern::new(text);
    let matches = |name: &str| {
        name == text || pattern.as_ref().is_ok_and(|pattern| pattern.matches_with(name, MatchOptions::new()))
    };
    let is_chosen = |name: &str| matches(name) || name.match_indices('/').any(|(end, _)| matches(&name[..end]));
    let chosen: Vec<_> = (0..cases.len()).filter(|&index| is_chosen(&cases[index].name)).collect();
    if chosen.is_empty() {
        pattern.map_err(|error| anyhow!("{setting} {glob:?} is not a glob: {}", error.msg))?;
        let examples: Vec<_> = cases.iter().take(3).map(|case| &*case.name).collect();
        bail!("no case matches {setting} {glob:?}; cases have names such as {}", examples.join(", "));
    }
    Ok(chosen)
}
