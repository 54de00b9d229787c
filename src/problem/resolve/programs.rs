//! The settings that name a reference, a generator and validators.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use log::info;

use crate::model::{Builtin, Comparison, Draft, Source, Tool, Validator};
use crate::problem::settings::keys::CONFIG_FILE;
use crate::problem::settings::layers::{Layers, Origin, field};

/// With `needs_reference` or unit tests, a problem that names none gets its first accepted submission.
pub fn apply(draft: &mut Draft, layers: &Layers, needs_reference: bool) -> Result<()> {
    draft.reference = layers.last(field!(reference), |name, origin| tool(name, origin))?.or(draft.reference.take());
    if (needs_reference || layers.plain(field!(tests)).is_some()) && draft.reference.is_none() {
        let mut accepted = draft.labelled.iter().filter(|submission| submission.is_labelled_accepted());
        draft.reference = accepted.find_map(|submission| submission.tool().cloned());
        if let Some(reference) = &draft.reference {
            info!("the reference is {}, the first accepted submission", reference.name());
        }
    }
    draft.generator = generator(layers)?.or(draft.generator.take());
    // A built-in reference checks all of its input, and knows its problem.
    draft.builtin = draft.reference.as_ref().and_then(Tool::builtin);
    let builtin: Vec<_> = draft.builtin.map(Tool::Builtin).map(Validator::accepting_0_or_42).into_iter().collect();
    let named = layers.all(field!(validator), |name, origin| validator(name, origin))?;
    draft.validators = [&builtin[..], &draft.validators, &named].concat();
    for validators in draft.cases.iter_mut().filter_map(|case| case.validators.as_mut()) {
        *validators = [&builtin[..], validators, &named].concat().into();
    }
    Ok(())
}

pub fn validator(name: &Path, origin: Origin) -> Result<Validator> {
    existing(name, origin, "validator").map(|source| Validator::accepting_0_or_42(Tool::Program(source)))
}

/// The generator that is named, else a built-in reference.
pub fn generator(layers: &Layers) -> Result<Option<Tool>> {
    let references = layers.all(field!(reference), |name, origin| tool(name, origin))?;
    let named = layers.last(field!(generator), |name, origin| tool(name, origin))?;
    Ok(named.or(references.into_iter().find(|reference| reference.builtin().is_some())))
}

pub fn existing(name: &Path, origin: Origin, role: &str) -> Result<Source> {
    let path = origin.folder.join(name);
    ensure!(!name.as_os_str().is_empty(), "the name of the {role} is empty");
    ensure!(path.exists(), "the {role} {} does not exist", path.display());
    Ok(Source::at(path))
}

/// A problem's folder is often named after its built-in, and is no program.
fn is_program(name: &Path, path: &Path) -> bool {
    path.exists() && !(name.to_str().and_then(Builtin::from_name).is_some() && path.join(CONFIG_FILE).exists())
}

/// Whether a flag's value stands for a file, rather than for something built in.
pub fn names_a_file(value: &str) -> bool {
    Comparison::parse(value).is_none() && is_program(value.as_ref(), value.as_ref())
}

/// The program at a path that exists, else the built-in of that name.
pub fn tool(name: &Path, origin: Origin) -> Result<Tool> {
    ensure!(!name.as_os_str().is_empty(), "the name of a program is empty");
    let path = origin.folder.join(name);
    if is_program(name, &path) { Ok(Tool::at(path)) } else { builtin_named(name, &path).map(Tool::Builtin) }
}

pub fn builtin_named(name: &Path, missing: &Path) -> Result<Builtin> {
    name.to_str().and_then(Builtin::from_name).ok_or_else(|| {
        let names = Builtin::ALL.map(Builtin::name).join(", ");
        anyhow!("{} does not exist, and is not a built-in name ({names})", missing.display())
    })
}
