//! How much a table says, and how wide it may be.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub columns: usize,
    pub verbosity: Verbosity,
}
