//! Finds the class to start in Java and Kotlin, whatever it and its package are called.

use super::lexer::Token::{self, Mark, Text, Word};
use crate::language::Naming;

const MAX_PARAMETER_TOKENS: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub package: Vec<String>,
    /// Java insists that the file is named after it.
    pub public_type: Option<String>,
    /// Binary names, without the package, of the classes with a `main`. An empty one stands for the file's own.
    pub mains: Vec<String>,
    /// From Kotlin's `@file:JvmName`.
    pub file_class: Option<String>,
    /// The top-level types and functions that it declares, apart from `main`.
    pub declared: Vec<String>,
}

/// The `tokens` are without spaces and comments.
pub fn outline(tokens: &[Token], naming: Naming) -> Outline {
    let kotlin = naming == Naming::Kotlin;
    let mut outline = Outline::default();
    // For each open brace, the type whose body it starts. A companion object has an empty name.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut public, mut parentheses) = (None, false, 0);
    // In Java, a `main()` without parameters is an ordinary method unless there is no other.
    let mut bare_mains = Vec::new();
    for index in 0..tokens.len() {
        let after_dot = index > 0 && matches!(tokens[index - 1], Mark('.' | ':'));
        if let [Word("class" | "interface" | "enum" | "record" | "object" | "fun"), Word(name), ..] = tokens[index..]
            && open.is_empty()
            && name != "main"
        {
            outline.declared.push(name.into());
        }
        match tokens[index..] {
            [Word("package"), Word(first), ref rest @ ..] if open.is_empty() && outline.package.is_empty() => {
                let more = rest
                    .chunks(2)
                    .map_while(|pair| if let [Mark('.'), Word(part)] = pair { Some(*part) } else { None });
                outline.package = [first].into_iter().chain(more).map(str::to_owned).collect();
            }
            [Word("file"), Mark(':'), Word("JvmName"), Mark('('), Text(name), ..] => {
                outline.file_class = Some(name.into())
            }
            [Word("public"), ..] if open.is_empty() => public = true,
            [Word("companion"), Word("object"), ..] => declared = Some(""),
            [Word("class" | "interface" | "enum" | "record" | "object"), Word(name), ..] if !after_dot => {
                if index == 0 || tokens[index - 1] != Word("companion") {
                    declared = Some(name);
                }
                if std::mem::take(&mut public) && outline.public_type.is_none() {
                    outline.public_type = Some(name.into());
                }
            }
            [Word(before @ ("void" | "fun")), Word("main"), Mark('('), ref parameters @ ..]
                if (before == "fun") == kotlin =>
            {
                let mut parameters =
                    parameters.iter().take(MAX_PARAMETER_TOKENS).take_while(|token| **token != Mark(')')).peekable();
                let is_bare = parameters.peek().is_none();
                let starts = is_bare || parameters.any(|token| *token == Word("String"));
                let owners: Option<Vec<&str>> = open.iter().copied().filter(|name| *name != Some("")).collect();
                let mains = if is_bare && !kotlin { &mut bare_mains } else { &mut outline.mains };
                if starts {
                    mains.extend(owners.map(|owners| owners.join("$")));
                }
                declared = None;
            }
            [Word("fun"), ..] if kotlin => declared = None,
            [Mark('('), ..] => parentheses += 1,
            [Mark(')'), ..] => parentheses -= 1,
            [Mark('{'), ..] if parentheses > 0 => open.push(None),
            [Mark('{'), ..] => {
                open.push(declared.take());
                public = false;
            }
            [Mark('}'), ..] => drop(open.pop()),
            _ => {}
        }
    }
    if outline.mains.is_empty() {
        outline.mains = bare_mains;
    }
    outline
}
