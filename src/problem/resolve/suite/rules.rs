//! The rules by which submissions are built with unit tests.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::bundle::{BundleFile, FileRole, is_unit_test};
use crate::files::tooling::Project;
use crate::files::{text, tree};
use crate::language::{Framework, Languages};
use crate::model::{BuildRules, Draft, PROGRAM, Provided, Source, Suite, Tool};
use crate::problem::resolve::building::shell_line;
use crate::problem::settings::layers::{Layers, field};
use crate::problem::settings::tests_table::TestsTable;

/// Where provided folders go among a submission's files.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Placement {
    /// They keep their paths in the problem.
    #[default]
    Kept,
    /// What is in them lies beside the submission.
    Flat,
}

/// Adds the suite to the draft's other rules, which must be known by now.
pub fn apply(draft: &mut Draft, layers: &Layers, placement: Placement, languages: &Languages) -> Result<()> {
    let Some(table) = layers.plain(field!(tests)).map(|config| config.table()) else { return Ok(()) };
    let rules = with_suite(draft, &table, placement, languages).map_err(|why| layers.error_in(field!(tests), why))?;
    let run = rules.lines.as_ref().map(|lines| lines.run.clone()).unwrap_or_default();
    // The build makes the tests, so other cases reach the submission only through the line that `run` states.
    for case in draft.cases.iter_mut().filter(|case| case.test.is_none()) {
        let command = case.command.take().unwrap_or(PROGRAM.into());
        ensure!(
            !run.is_empty() || !command.contains(PROGRAM),
            layers.error_in(
                field!(tests),
                format!("the case {} is no unit test, so set `run` to what starts it", case.name)
            )
        );
        let arguments = std::mem::take(&mut case.arguments).into_iter().map(|word| text::shell_word(&word));
        case.command =
            Some(command.replace(PROGRAM, &[run.clone()].into_iter().chain(arguments).collect::<Vec<_>>().join(" ")));
    }
    draft.rules = Arc::new(rules);
    share_with_reference(draft);
    Ok(())
}

/// The reference is built just as a submission is, since only that shows the tests to be sound.
pub fn share_with_reference(draft: &mut Draft) {
    if let Some(Tool::Program(reference)) = &draft.reference {
        draft.reference = Some(Tool::Program(Source { rules: draft.rules.clone(), ..reference.clone() }));
    }
}

fn with_suite(draft: &Draft, table: &TestsTable, placement: Placement, languages: &Languages) -> Result<BuildRules> {
    let (mut rules, framework) = (BuildRules::clone(&draft.rules), framework(table)?);
    ensure!(!draft.is_dialogue(), "a problem with unit tests cannot be interactive");
    ensure!(
        !rules.provided.is_empty() || framework.language.is_none(),
        "say where the tests are, as in provide = [\"tests\"]"
    );
    if placement == Placement::Kept {
        rules.provided.iter_mut().for_each(|file| file.name = file.full_name.clone());
    }
    let arguments = table.args.as_ref().map(|words| words.list()).transpose().map_err(anyhow::Error::msg)?;
    let reference = draft.reference.as_ref().and_then(Tool::source).map(|source| &*source.path);
    // A file of tests may be named after the code that it tests.
    let has_tests = |file: &Provided| {
        BundleFile::read(&file.path, &file.full_name, FileRole::Provided, languages)
            .is_ok_and(|file| is_unit_test(&file))
    };
    let layout = match (&table.files, reference) {
        (Some(files), _) => files.iter().map(|name| inside(name)).collect::<Result<_>>()?,
        (None, Some(reference)) => layout(reference, &rules, framework, &has_tests)?,
        (None, None) => bail!("the reference fixes the list of tests, so name a right solution with `reference`"),
    };
    // The file that students start from may lie among the provided ones, and must not replace their work.
    let entry = rules.entry.as_ref().and_then(|rule| glob::Pattern::new(rule.glob.as_ref()?).ok());
    let is_starter = |name: &Path| match &layout[..] {
        [only] if !name.ends_with("mod.rs") && !name.ends_with("__init__.py") => only.file_name() == name.file_name(),
        _ => {
            layout.iter().any(|own| own == name)
                && entry.as_ref().is_some_and(|glob| tree::ends_in_match(name, glob, true))
        }
    };
    rules.provided.retain(|file| !is_starter(&file.name) || has_tests(file));
    for name in framework.candidates().flat_map(|framework| &framework.manifest).map(PathBuf::from) {
        let found = [Some(&*draft.root), reference]
            .into_iter()
            .flatten()
            .map(|folder| folder.join(&name))
            .find(|path| path.is_file());
        if let Some(path) = found.filter(|_| rules.provided.iter().all(|file| file.name != name)) {
            rules.provided.push(Provided { path, full_name: name.clone(), name });
        }
    }
    rules.provided.sort_by(|a, b| a.name.cmp(&b.name));
    let results = table.results.as_ref().map(|glob| inside(glob.as_ref())).transpose()?;
    rules.suite = Some(Suite {
        framework: framework.id.clone(),
        run: table.run.as_deref().map(shell_line).transpose()?,
        results: results.map(|glob| glob.display().to_string()),
        arguments: arguments.unwrap_or_default(),
        layout: layout.into_iter().filter(|name| rules.provided.iter().all(|file| file.name != *name)).collect(),
        ..Suite::default()
    });
    Ok(rules)
}

fn framework(table: &TestsTable) -> Result<&'static Framework> {
    let Some(name) = &table.framework else {
        ensure!(
            table.run.is_some() && table.results.is_some() && table.args.is_none(),
            "name a framework, or give both run and results, as in {{ run = \"make test\", results = \"out/*.xml\" }}"
        );
        return Ok(Framework::of(Framework::COMMAND));
    };
    let framework = Framework::named(name)?;
    ensure!(table.results.is_none(), "results go with a command of your own, and not with a framework");
    ensure!(
        table.run.is_none() || framework.has_tests.is_some(),
        "{name} is started by judgekit; give its arguments as args"
    );
    ensure!(
        table.run.as_ref().is_none_or(|run| run.split_whitespace().count() == 1 && run.contains('/')),
        "with {name}, run is only the path of the tests' program, such as \"./tests\"; its arguments are args"
    );
    ensure!(table.args.is_none() || !framework.takes_no_arguments, "{name} takes no args");
    Ok(framework)
}

fn inside(name: &Path) -> Result<PathBuf> {
    let name = tree::without_dot(name);
    let is_inside = name.iter().count() > 0 && name.components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_inside, "{name:?} must lie in the folder that the tests run in");
    Ok(name.to_owned())
}

/// The names that the reference's files have when the tests run.
fn layout(
    reference: &Path,
    rules: &BuildRules,
    framework: &Framework,
    has_tests: &dyn Fn(&Provided) -> bool,
) -> Result<Vec<PathBuf>> {
    if reference.is_dir() {
        let project = Project { exists: &Path::exists, keeps_hidden_files: false };
        let mut names = tree::walk(reference, |path, is_folder| !project.is_tooling(path, is_folder))?;
        names.retain(|name| !framework.is_settings(&name.to_string_lossy()));
        return Ok(names);
    }
    let own = PathBuf::from(reference.file_name().context("the reference has no name")?);
    let rule = rules.entry.as_ref().filter(|rule| rule.glob.is_some());
    let name = match rule.and_then(|rule| Some((Path::new(rule.glob.as_ref()?), rule.stem()?))) {
        Some((glob, _)) if !glob.to_string_lossy().contains(['*', '?', '[']) && glob.extension().is_some() => {
            inside(glob)?
        }
        Some((_, stem)) => Path::new(stem).with_added_extension(own.extension().unwrap_or_default()),
        None => own,
    };
    let starters: Vec<_> =
        rules.provided.iter().filter(|file| file.name.ends_with(&name) && !has_tests(file)).collect();
    if let [starter] = starters[..] {
        return Ok(vec![starter.name.clone()]);
    }
    // A framework that has a place for a lone file decides its folder, and its name too unless that is stated.
    Ok(vec![match framework.entry.as_deref().map(Path::new) {
        Some(usual) if name.iter().count() == 1 && (rule.is_some() || name.ends_with("main.rs")) => {
            usual.with_file_name(name)
        }
        Some(usual) if name.iter().count() == 1 => usual.to_owned(),
        _ => name,
    }])
}
