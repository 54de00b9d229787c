//! Elements of `problem.xml`, for errors that name a line.

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow};
use roxmltree::Node;

use crate::files::text;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    node: Node<'a, 'a>,
    pub file: &'a Path,
}

impl<'a> Element<'a> {
    pub fn root(document: &'a roxmltree::Document<'a>, file: &'a Path) -> Self {
        Self { node: document.root_element(), file }
    }

    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn error(self, message: impl Display) -> anyhow::Error {
        let line = text::line_at(self.node.document().input_text(), self.node.range().start);
        anyhow!("{}, line {line}: {message}", self.file.display())
    }

    pub fn unsupported(self, what: impl Display) -> anyhow::Error {
        self.error(format!("{what} is not supported"))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.node.children().filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    /// The elements at a path such as `tests/test`.
    pub fn all(self, path: &str) -> Vec<Self> {
        path.split('/').fold(vec![self], |found, name| {
            found.into_iter().flat_map(Self::children).filter(|child| child.name() == name).collect()
        })
    }

    pub fn optional(self, name: &str) -> Result<Option<Self>> {
        match self.all(name)[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            [_, second, ..] => Err(second.error(format!("<{}> has more than one <{name}>", self.name()))),
        }
    }

    pub fn child(self, name: &str) -> Result<Self> {
        self.optional(name)?.ok_or_else(|| self.error(format!("<{}> has no <{name}>", self.name())))
    }

    /// Refuses any child but those of the space-separated `names`, since it might affect judging.
    pub fn allow_only(self, names: &str) -> Result<()> {
        match self.children().find(|child| !names.split(' ').any(|name| name == child.name())) {
            Some(other) => Err(other.unsupported(format!("<{}> in <{}>", other.name(), self.name()))),
            None => Ok(()),
        }
    }

    pub fn text(self) -> String {
        self.node.children().filter(Node::is_text).filter_map(|node| node.text()).collect::<String>().trim().to_owned()
    }

    /// Polygon writes an empty attribute for one that is not set.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.node.attribute(name).map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn required(self, name: &str) -> Result<&'a str> {
        self.attribute(name).ok_or_else(|| self.error(format!("<{}> has no {name}", self.name())))
    }

    pub fn flag(self, name: &str) -> Result<bool> {
        let value = self.attribute(name).unwrap_or("false");
        value.to_ascii_lowercase().parse().map_err(|_| self.error(format!("{name}={value:?} must be true or false")))
    }

    pub fn whole_number(self) -> Result<u64> {
        let text = self.text();
        text.parse().map_err(|_| self.error(format!("<{}> is {text:?}, not a whole number", self.name())))
    }

    /// Resolves a path that this element gives. The path must stay inside the package.
    pub fn resolve(self, path: &str) -> Result<PathBuf> {
        let relative = PathBuf::from(path.replace('\\', "/"));
        if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(self.error(format!("the path {path:?} leads out of the package")));
        }
        Ok(self.file.with_file_name(relative))
    }

    pub fn path(self) -> Result<PathBuf> {
        self.resolve(self.required("path")?)
    }
}
