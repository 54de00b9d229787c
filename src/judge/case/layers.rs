//! Large sets of files are written once and shown through an overlay, instead of being copied for every run.
//!
//! An overlay is not quite a folder: it cannot rename a given folder, and a first write costs the program a copy. So a
//! run that fails on one is repeated with copies.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::build::{FILE_OVERHEAD, Program, SCRATCH_BYTES};
use crate::exec::{Pack, RunSpec, View, fill};
use crate::files::cache::Unfinished;
use crate::judge::tools::Tools;
use crate::model::{MIB, Tier};

/// Copying less than this, with `FILE_OVERHEAD` for each file, costs no more than a short run.
const LEAST_BYTES: u64 = MIB;

/// Copies of up to this size take their room from the program's scratch space.
pub const FILES_WITHOUT_MORE_ROOM: u64 = SCRATCH_BYTES / 16;

/// The layers of one contestant.
#[derive(Default)]
pub struct Layers {
    /// The folder with the program's own files, and the view that shows those below the problem's.
    made: OnceLock<Option<(Unfinished, Arc<View>)>>,
    has_failed: AtomicBool,
}

impl Layers {
    /// Whether the program's next run is to get an overlay.
    pub fn suit(&self, tools: &Tools, program: &Program) -> bool {
        !self.has_failed.load(Ordering::Relaxed) && self.made.get_or_init(|| make(tools, program)).is_some()
    }

    /// From now on the program gets copies, so that one which fails does not run twice on every case.
    pub fn give_up(&self) {
        self.has_failed.store(true, Ordering::Relaxed);
    }

    /// Takes what the layers hold out of `spec`, and returns the view that shows it, with the room that the problem's
    /// files no longer take. Returns `None` if this run needs other files of the program's than the layers have.
    pub fn apply(&self, tools: &Tools, program: &Program, spec: &mut RunSpec) -> Option<(Arc<View>, u64)> {
        let (_, view) = self.made.get()?.as_ref()?;
        let launch = &mut spec.launch;
        if launch.placed != *program.placed() || launch.placed.iter().any(|item| launch.would_collect(item)) {
            return None;
        }
        launch.placed = Arc::default();
        let shared = (!tools.problem.files.is_empty()).then(|| spec.packs.remove(0));
        Some((view.clone(), shared.as_ref().map_or(0, room_of)))
    }
}

fn room_of(pack: &Pack) -> u64 {
    pack.entries.iter().map(|entry| entry.size.unwrap_or(0) + FILE_OVERHEAD).sum()
}

fn make(tools: &Tools, program: &Program) -> Option<(Unfinished, Arc<View>)> {
    let shared = tools.shared_files().ok()?.map(|(pack, _)| pack);
    let bytes = program.placed_bytes + shared.map_or(0, room_of);
    if tools.session.executor.tier() != Tier::Namespaces || bytes < LEAST_BYTES {
        return None;
    }
    let written = |write: &dyn Fn(&Path) -> std::io::Result<()>| {
        tools.session.cache.draft().ok().filter(|draft| write(&draft.folder).is_ok())
    };
    let of_problem = match shared {
        Some(pack) => {
            let unpack = || written(&|folder| fill::unpack(folder, &pack.entries, &pack.bytes));
            Some(tools.layer_of_files.get_or_init(unpack).as_ref()?)
        }
        None => None,
    };
    let own = written(&|folder| fill::place(folder, program.placed().iter()))?;
    let folders = of_problem.into_iter().chain([&own]).map(|layer| &layer.folder);
    // Copies never leave less room than this, so no run passes here for having more.
    let view = program.view.with_scratch(SCRATCH_BYTES - FILES_WITHOUT_MORE_ROOM).with_layers(folders);
    Some((own, view.into()))
}
