//! An archive of the classes that a compiler on the JVM loads, which it then maps instead of parsing them again.
//!
//! Only the compiler uses it, so a program's time is still what it would be by hand.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::language::{FLAGS, Language};

/// By then, builds have lost about as much time as making the archive takes.
pub const MADE_BY_BUILD: u64 = 4;
pub const FILE: &str = "classes.jsa";

/// Writes the language's own sample into `folder`, and returns the options that compile it there and make the archive.
pub fn prepare(language: &Language, sample: &str, folder: &Path) -> Result<Vec<OsString>> {
    let name = format!("Main.{}", language.extensions.first().map_or("", |extension| extension));
    fs::write(folder.join(&name), sample)?;
    let words = language.compile[1..].iter().filter(|word| *word != FLAGS);
    let words = words.map(|word| word.replace("{sources}", &name).replace("{entry}", &name).replace("{jars}", ""));
    Ok([format!("-J-XX:ArchiveClassesAtExit={FILE}")].into_iter().chain(words).map(OsString::from).collect())
}

/// Empty if the JVM made no archive in `folder`, which those before Java 13 cannot.
pub fn options(folder: &Path) -> Vec<OsString> {
    let archive = folder.join(FILE);
    let mut option = OsString::from("-J-XX:SharedArchiveFile=");
    option.push(&archive);
    // A JVM that cannot use the archive goes on without it, and its warning must not become part of a compile error.
    if archive.is_file() { vec![option, "-J-Xlog:disable".into()] } else { Vec::new() }
}
