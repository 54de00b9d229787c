//! The `[recipes]` of `problem.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, ensure};
use regex_lite::Regex;

use super::layers::Layers;
use super::programs;
use super::settings::RecipeConfig;
use crate::model::{Recipe, Tool};

const MOST_RECIPES: usize = 100_000;

/// By case name.
pub fn all(layers: &Layers) -> Result<BTreeMap<String, Recipe>> {
    let (usual, mut recipes) = (programs::generator(layers)?, BTreeMap::new());
    for (name, config) in layers.file.recipes.iter().flatten() {
        add(&mut recipes, name, config.get_ref(), usual.as_ref(), layers)
            .map_err(|why| layers.error(config.span().start, format!("the recipe {name:?} {why}")))?;
    }
    Ok(recipes)
}

fn add(
    recipes: &mut BTreeMap<String, Recipe>,
    name: &str,
    config: &RecipeConfig,
    usual: Option<&Tool>,
    layers: &Layers,
) -> Result<()> {
    ensure!(
        !name.contains('\0') && !name.split('/').any(|part| matches!(part, "" | "." | "..")),
        "must be named by a path inside the case folder, such as \"large/1\""
    );
    let (generator, line) = match config {
        RecipeConfig::Arguments(line) => {
            (usual.cloned().ok_or_else(|| anyhow!("needs a generator; set generator = \"gen.py\""))?, line)
        }
        RecipeConfig::WithGenerator { generator, args } => {
            (programs::tool(generator, layers.in_file()).map_err(|why| anyhow!("has no generator: {why}"))?, args)
        }
    };
    for (name, line) in expanded(name, line)? {
        let arguments = shlex::split(&line).ok_or_else(|| anyhow!("has an unclosed quote"))?;
        ensure!(!recipes.contains_key(&name), "makes the case {name:?}, as another recipe does");
        ensure!(recipes.len() < MOST_RECIPES, "goes past the limit of {MOST_RECIPES} recipes");
        recipes.insert(name, Recipe { generator: generator.clone(), arguments });
    }
    Ok(())
}

/// A name with `{1..20}` stands for twenty, and `{n}` in the line for the number of each.
fn expanded(name: &str, line: &str) -> Result<Vec<(String, String)>> {
    static RANGE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{(\d+)\.\.(\d+)\}").expect("the pattern is valid"));
    let Some(range) = name.contains('{').then(|| RANGE.captures(name)).flatten() else {
        ensure!(!(name.contains('{') && line.contains("{n}")), "has no range; write one as {{1..20}}");
        return Ok(vec![(name.into(), line.into())]);
    };
    ensure!(RANGE.find_iter(name).count() == 1, "has more than one range");
    let (first, last) = match (range[1].parse::<usize>(), range[2].parse::<usize>()) {
        (Ok(first), Ok(last)) if last.saturating_sub(first) < MOST_RECIPES => (first, last),
        _ => return Err(anyhow!("goes past the limit of {MOST_RECIPES} recipes")),
    };
    ensure!(first <= last, "has a range that ends before it starts");
    ensure!(first == last || line.contains("{n}"), "would make one input many times; put {{n}} in its arguments");
    let digits = if range[1].starts_with('0') { range[1].len() } else { 0 };
    let one = |n: usize| (name.replace(&range[0], &format!("{n:0digits$}")), line.replace("{n}", &n.to_string()));
    Ok((first..=last).map(one).collect())
}
