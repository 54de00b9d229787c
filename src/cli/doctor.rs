//! `doctor`: what this machine can judge, and how safely.

use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;

use super::arguments::Doctor;
use super::exit::{Exit, Failure, OurFault};
use super::{job, output};
use crate::build::{AccessRules, Builder};
use crate::files::cache;
use crate::language::{Framework, Languages};
use crate::model::{Tier, show_size};
use crate::report::style::{self, Cell, ERROR, FAINT, GOOD, WARNING};
use crate::report::{Format, Progress};

const HOW_TO_GET_NAMESPACES: &str = "\
           to get namespaces on Ubuntu and on GitHub's runners:
             sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
           in Docker, add to `docker run`:
             --security-opt seccomp=unconfined --security-opt apparmor=unconfined
             --security-opt systempaths=unconfined";

#[derive(Serialize)]
struct Health {
    sandbox: Tier,
    sandbox_warning: Option<&'static str>,
    /// Stronger tiers, and why each does not work.
    unavailable: Vec<(Tier, String)>,
    jobs: usize,
    cache: String,
    cache_bytes: u64,
    languages_file: Option<String>,
    languages: Vec<LanguageHealth>,
    frameworks: Vec<FrameworkHealth>,
}

#[derive(Serialize)]
struct FrameworkHealth {
    id: &'static str,
    status: &'static str,
    /// Its version, or how to get it.
    message: String,
}

#[derive(Serialize)]
struct LanguageHealth {
    id: String,
    extensions: Vec<String>,
    status: &'static str,
    /// The compiler's version, or what is wrong.
    message: String,
}

pub fn run(arguments: &Doctor) -> Result<Exit, Failure> {
    let session = job::start_session(arguments.machine.options(), &Progress::new(true))?;
    let languages = Languages::load(None, session.options.languages.as_deref())?;
    let builder =
        Builder::new(session.runtime(), &session.listings, &session.warm_compilers, languages, AccessRules::default())?;
    let examined = builder.languages.all().par_iter().map(|language| {
        let (status, message) = match builder.toolchains.version_of(language) {
            Err(why) => ("missing", why.to_string()),
            Ok(version) => builder.toolchain_fault(language).map_or(("ok", version), |fault| ("broken", fault)),
        };
        LanguageHealth { id: language.id.clone(), extensions: language.extensions.clone(), status, message }
    });
    let frameworks = Framework::presets().collect::<Vec<_>>().into_par_iter().map(|framework| {
        let found = builder.version_of(framework);
        let (status, message) = found.map_or_else(|why| ("missing", why.to_string()), |version| ("ok", version));
        FrameworkHealth { id: &framework.id, status, message }
    });
    let location = session.cache.location();
    let health = Health {
        languages: session.pool.install(|| examined.collect()),
        frameworks: session.pool.install(|| frameworks.collect()),
        sandbox: session.executor.tier(),
        sandbox_warning: session.executor.tier().weakness(),
        unavailable: session.executor.rejected().iter().map(|tried| (tried.tier, tried.reason.clone())).collect(),
        jobs: session.jobs,
        cache: location.display().to_string(),
        cache_bytes: cache::size(location),
        languages_file: Languages::user_file().map(|path| path.display().to_string()),
    };
    if session.stopped() {
        return Ok(Exit::Interrupted);
    }
    match arguments.format {
        Format::Json => output::say(&serde_json::to_string_pretty(&health).our_fault()?)?,
        _ => output::print_styled(|out| write_table(&health, out))?,
    }
    Ok(Exit::Fine)
}

fn write_table(health: &Health, out: &mut dyn Write) -> io::Result<()> {
    let colour = if health.sandbox_warning.is_some() { WARNING } else { GOOD };
    writeln!(out, "sandbox    {}", style::paint(colour, health.sandbox.name()))?;
    for (tier, why) in &health.unavailable {
        writeln!(out, "           not {}: {}", tier.name(), style::one_line(why))?;
    }
    if cfg!(target_os = "linux") && health.unavailable.iter().any(|(tier, _)| *tier == Tier::Namespaces) {
        writeln!(out, "           {HOW_TO_GET_NAMESPACES}")?;
    }
    writeln!(out, "jobs       {}", health.jobs)?;
    writeln!(out, "cache      {} ({})", style::one_line(&health.cache), show_size(health.cache_bytes))?;
    writeln!(out, "languages  {}\n", style::one_line(health.languages_file.as_deref().unwrap_or("-")))?;
    let row = |id: &str, status: &str, message: &str| {
        let colour = match status {
            "ok" => GOOD,
            "missing" => FAINT,
            _ => ERROR,
        };
        vec![Cell::plain(id), Cell::new(colour, status), Cell::plain(message.lines().next().unwrap_or_default())]
    };
    let rows = health.languages.iter().map(|language| row(&language.id, language.status, &language.message));
    style::write_table(out, [&["language", "status", "toolchain"], &[], &[]], rows.collect())?;
    writeln!(out)?;
    let rows = health.frameworks.iter().map(|framework| row(framework.id, framework.status, &framework.message));
    style::write_table(out, [&["tests", "status", "framework"], &[], &[]], rows.collect())?;
    for language in health.languages.iter().filter(|language| language.status == "broken") {
        writeln!(out, "\n{}", style::wrap(&language.message, 80, "  "))?;
    }
    Ok(())
}
