//! Turns source files into what ships. Every output is staged first, and the target changes only
//! once all of them are good.

mod archive;
mod convert;
mod folder;
mod manifest;
mod run;
mod single;
mod stand_in;

use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use convert::digest_of;
use manifest::Manifest;

use crate::bytes::Bytes;
use crate::document::Document;
use crate::load::Options;
use crate::storage::Mounts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// To the binary format, except that images and raw files are stored as they are.
    Convert,
    /// To the binary format, whatever it is.
    Encode,
    /// Stored as it is, without a look inside.
    Copy,
    /// Made by [`Driver::build`].
    Build,
}

pub struct Item {
    pub name: String,
    pub action: Action,
    pub options: Options,
    /// All that the output depends on, apart from files and this library.
    pub recipe: Vec<u8>,
}

pub enum Destination {
    Folder(PathBuf),
    Zip(PathBuf),
    /// For a job of one item.
    File(PathBuf),
}

pub struct Job {
    pub source: Mounts,
    pub items: Vec<Item>,
    pub destination: Destination,
    /// The destination's name in the source, if it lies inside it.
    pub own_name: Option<String>,
    /// Whether to make every output again, and to overwrite files that `pack` did not make.
    pub force: bool,
    pub threads: Option<usize>,
}

/// Something that was read, and a digest of what it held.
pub type Input = (String, u64);

pub struct Built {
    pub document: Rc<Document>,
    pub inputs: Vec<Input>,
}

/// The caller's side of a job. It is only used on the calling thread.
pub trait Driver {
    /// Announces the next calls of `build`.
    fn prepare(&self, names: &[&str]);

    fn build(&self, name: &str) -> Result<Built, String>;

    /// Today's digest of something that `build` gave as an input.
    fn digest(&self, input: &str) -> Option<u64>;

    /// Returns whether to go on.
    fn progress(&self, done: usize, name: &str) -> bool;
}

pub struct Report {
    pub packed: usize,
    pub unchanged: usize,
    pub removed: usize,
}

/// Why nothing was changed: one message for each bad file, or one for the target.
pub type Problems = Vec<String>;

const MOVE_OR_FORCE: &str = "move it, or overwrite it with the option force";

fn in_the_way(path: &Path, remedy: &str) -> String {
    format!("{}: is in the way, and pack did not make it; {remedy}", path.display())
}

/// Where outputs go.
trait Target: Sync {
    type Staged: Send;

    /// What the last run left.
    fn previous(&self) -> Option<&Mounts>;

    fn stage(&self, name: &str, bytes: Bytes) -> Result<Self::Staged, String>;

    /// Puts the outputs in place, and counts those that it removed. `staged` has an entry for each
    /// record of `new`, which is `None` where the previous output stays.
    fn commit(
        &self,
        old: &Manifest,
        new: Manifest,
        staged: Vec<Option<Self::Staged>>,
    ) -> Result<usize, Problems>;
}

pub fn pack(mut job: Job, driver: &dyn Driver) -> Result<Report, Problems> {
    job.items.sort_by(|a, b| a.name.cmp(&b.name));
    match &job.destination {
        Destination::Folder(path) => {
            let folder = folder::Folder::open(path, job.force).map_err(|cause| vec![cause])?;
            run::run(&job, &folder, driver)
        }
        Destination::Zip(path) => {
            run::run(&job, &archive::Archive::open(path, job.force, job.threads)?, driver)
        }
        Destination::File(path) => {
            run::run(&job, &single::Single { path, force: job.force }, driver)
        }
    }
}
