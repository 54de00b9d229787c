//! Finds the class to start in Java and Kotlin, whatever it and its package are called.

use std::collections::HashSet;

use crate::language::Naming;

#[derive(Debug, Default, PartialEq)]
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
    /// All that it says outside comments and strings.
    pub words: HashSet<String>,
}

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(&'a str),
    Mark(char),
}

/// The length of the comment or literal at the start of `rest`.
fn opaque_length(rest: &str, kotlin: bool, depth: usize) -> Option<usize> {
    const MAX_TEMPLATE_DEPTH: usize = 32;
    if rest.starts_with("//") {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    }
    let bytes = rest.as_bytes();
    let at = |index: usize, mark: &str| bytes[index..].starts_with(mark.as_bytes());
    if rest.starts_with("/*") {
        let (mut index, mut open) = (2, 1);
        while index < bytes.len() && open > 0 {
            let change = if at(index, "*/") { -1 } else { i32::from(kotlin && at(index, "/*")) };
            open += change;
            index += if change == 0 { 1 } else { 2 };
        }
        return Some(index.min(bytes.len()));
    }
    let quote = ["\"\"\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote))?;
    let raw = kotlin && quote.len() == 3;
    let (mut index, mut braces) = (quote.len(), 0);
    while index < bytes.len() {
        if braces > 0 {
            braces += i32::from(at(index, "{")) - i32::from(at(index, "}"));
            let inner = if depth < MAX_TEMPLATE_DEPTH { rest.get(index..) } else { None };
            index += inner.and_then(|inner| opaque_length(inner, kotlin, depth + 1)).unwrap_or(1);
        } else if kotlin && quote != "'" && at(index, "${") {
            (index, braces) = (index + 2, 1);
        } else if at(index, quote) && !(raw && at(index, "\"\"\"\"")) {
            return Some(index + quote.len());
        } else {
            index += if at(index, "\\") && !raw { 2 } else { 1 };
        }
    }
    Some(bytes.len())
}

fn tokens(mut rest: &str, kotlin: bool) -> Vec<Token<'_>> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let length = if let Some(length) = opaque_length(rest, kotlin, 0) {
            tokens.extend((first == '"').then(|| Token::Text(rest[..length].trim_matches('"'))));
            length
        } else if let Some((name, _)) = rest.strip_prefix('`').and_then(|quoted| quoted.split_once('`')) {
            tokens.push(Token::Word(name));
            name.len() + 2
        } else if in_word(first) {
            let length = rest.find(|c| !in_word(c)).unwrap_or(rest.len());
            tokens.push(Token::Word(&rest[..length]));
            length
        } else {
            tokens.extend((!first.is_whitespace()).then_some(Token::Mark(first)));
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    tokens
}

pub fn outline(source: &str, naming: Naming) -> Outline {
    use Token::{Mark, Text, Word};
    let kotlin = naming == Naming::Kotlin;
    let tokens = tokens(source, kotlin);
    let mut outline = Outline::default();
    // For each open brace, the type whose body it starts. A companion object has an empty name.
    let mut open: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut public, mut parentheses) = (None, false, 0);
    // In Java, a `main()` without parameters is an ordinary method unless there is no other.
    let mut bare_mains = Vec::new();
    for index in 0..tokens.len() {
        let after_dot = index > 0 && matches!(tokens[index - 1], Mark('.' | ':'));
        if let Word(word) = tokens[index] {
            outline.words.insert(word.into());
            let is_declared = index > 0 && matches!(tokens[index - 1], Word("class" | "interface" | "object" | "fun"));
            if is_declared && open.is_empty() && word != "main" {
                outline.declared.push(word.into());
            }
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
                let mut parameters = parameters.iter().take_while(|token| **token != Mark(')')).peekable();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_strings_do_not_fool_java() {
        let source = r#"// package wrong; public class A { void main(String[] a) }
            package boj.g3; /* public class B { */
            class Helper { String s = "public class C { \" static void main(String[] a) {"; char c = '{'; Object o = Helper.class; }
            @SuppressWarnings({"x"}) public final class 벽 { static class Inner { public static void main(String... a) {} } }"#;
        let found = outline(source, Naming::Java);
        assert_eq!(found.package, ["boj", "g3"]);
        assert_eq!(found.public_type.as_deref(), Some("벽"));
        assert_eq!(found.mains, ["벽$Inner"]);
    }

    #[test]
    fn a_java_main_without_parameters_is_the_last_resort() {
        let mains = |source| outline(source, Naming::Java).mains;
        assert_eq!(mains("class A { void main() {} } class B { static void main(String[] a) {} }"), ["B"]);
        assert_eq!(mains("class A { void main() {} }"), ["A"]);
    }

    #[test]
    fn kotlin_mains_are_found_in_files_objects_and_companions() {
        let mains = |source| outline(source, Naming::Kotlin).mains;
        assert_eq!(mains("data class P(val x: Int)\nfun main() { println(\"${\"}\"}\") }"), [""]);
        assert_eq!(mains("/* /* */ fun main() {} */ object App { @JvmStatic fun main(a: Array<String>) {} }"), ["App"]);
        assert_eq!(mains("class A { companion object { @JvmStatic fun main(a: Array<String>) {} } }"), ["A"]);
        assert_eq!(outline("package `백준`.bfs\nimport a.b", Naming::Kotlin).package, ["백준", "bfs"]);
    }
}
