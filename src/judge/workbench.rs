//! A session is what a problem is loaded with, since its unit tests must be run to be listed.

use super::session::Session;
use super::suite;
use super::tools::Tools;
use crate::files::cache::Cache;
use crate::problem::{Listing, Problem, Workbench};

impl Workbench for Session {
    fn cache(&self) -> &Cache {
        &self.cache
    }

    fn list_tests(&self, problem: &Problem) -> Option<Listing> {
        Some(Tools::new(self, problem, &[]).map_err(Into::into).and_then(|tools| suite::list(&tools)))
    }
}
