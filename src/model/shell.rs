//! Shell lines that users write, and what can be told of them without running them.

pub const SHELL_SYNTAX: &str = "|&;<>()$`*?~\n#";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ShellLines {
    pub build: Option<String>,
    pub run: String,
    /// Some case has arguments, and `run` does not place them itself.
    pub appends_arguments: bool,
}

impl ShellLines {
    pub fn text(&self) -> String {
        format!("{}\n{}", self.build.as_deref().unwrap_or_default(), self.run)
    }

    pub fn first_word(&self) -> String {
        shlex::Shlex::new(&self.run).next().unwrap_or_default()
    }

    /// Whether `run` is one command, which needs nothing of a shell.
    pub fn is_plain(&self) -> bool {
        !self.run.contains(|character| SHELL_SYNTAX.contains(character)) && !self.first_word().contains('=')
    }
}

/// The commands that a shell line starts, by name.
pub fn commands_in(line: &str) -> impl Iterator<Item = &str> {
    let commands = line.split(['\n', ';', '&', '|', '(']);
    let first_words = commands.filter_map(|command| command.split_whitespace().find(|word| !word.contains('=')));
    first_words.filter(|word| !word.contains('/'))
}

/// The words of a shell line, without its signs and quotes.
pub fn shell_words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || SHELL_SYNTAX.contains(c) || "'\"".contains(c))
        .filter(|word| !word.is_empty())
}
