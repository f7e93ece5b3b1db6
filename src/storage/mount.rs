//! One source of files, and where its names appear.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::directory::Directory;
use super::file::MapPolicy;
use super::hosted::{Host, Hosted, NoHost};
use super::snapshot::Snapshot;
use super::version::{Reading, Version};
use super::zip::Zip;
use crate::fingerprint::Fingerprint;
use crate::path::{join, normalize_folder, strip_folder};

/// Where `pack` keeps its manifest, in a folder or a zip. No list shows what is in it.
pub const PACK_FOLDER: &str = ".resource-pack";
/// A file in there while `pack` has replaced some of a folder's files, and not yet all.
pub const PACK_UNFINISHED: &str = "unfinished";

pub struct Mount {
    id: u32,
    source: Source,
    /// The folder of the source that is mounted.
    root: String,
    /// The folder in which its names appear.
    at: String,
    /// For a snapshot, the folder or zip that it was taken of, and how.
    taken_of: Option<(PathBuf, Opening)>,
}

#[derive(Clone, Copy, Default)]
pub struct Opening {
    /// Serves the files as they are now, whatever replaces them.
    pub is_snapshot: bool,
    /// Of a zip's names.
    pub encoding: Option<&'static Encoding>,
}

enum Source {
    Directory(Directory),
    Snapshot(Snapshot),
    Zip(Zip),
    Hosted,
}

impl Mount {
    /// Mounts a folder, or a zip whatever its name and whatever comes before it in its file. `id`
    /// tells this mount from all others that its manager has had.
    pub fn open(id: u32, os_path: &Path, root: &str, at: &str) -> Result<Self, String> {
        Self::open_as(id, os_path, root, at, Opening::default())
    }

    /// A new snapshot to take this one's place, or `None` if this is no snapshot.
    pub fn refreshed(&self) -> Option<Result<Self, String>> {
        let (os_path, how) = self.taken_of.as_ref()?;
        Some(Self::open_as(self.id, os_path, &self.root, &self.at, *how))
    }

    /// A name in a zip that is in neither UTF-8 nor the encoding given.
    pub fn guessed_name(&self) -> Option<String> {
        match &self.source {
            Source::Zip(zip) => zip.guessed_name(),
            _ => None,
        }
    }

    /// The sorted names that two snapshots of one source do not serve alike.
    pub fn differences(&self, other: &Self) -> Result<Vec<String>, String> {
        let mut names = [self.list("", &NoHost)?, other.list("", &NoHost)?].concat();
        names.sort_unstable();
        names.dedup();
        names.retain(|name| self.fingerprint(name) != other.fingerprint(name));
        Ok(names)
    }

    fn fingerprint(&self, name: &str) -> Option<Fingerprint> {
        match &self.source {
            Source::Snapshot(snapshot) => snapshot.fingerprint(&self.own_name(name)?),
            Source::Zip(zip) => zip.content(&self.own_name(name)?).map(Fingerprint::of),
            Source::Directory(_) | Source::Hosted => None,
        }
    }

    pub fn open_as(
        id: u32,
        os_path: &Path,
        root: &str,
        at: &str,
        how: Opening,
    ) -> Result<Self, String> {
        let refuse = |cause: String| refusal(os_path, &cause);
        let path = std::path::absolute(os_path).map_err(|error| refuse(error.to_string()))?;
        let open_zip = if how.is_snapshot { Zip::snapshot } else { Zip::open };
        let source = std::fs::metadata(&path).and_then(|found| match found.is_dir() {
            true => Ok(Source::Directory(Directory::new(path.clone()))),
            false => open_zip(path.clone(), how.encoding).map(Source::Zip),
        });
        let source = source.map_err(|error| refuse(error.to_string()))?;
        let mut mount = Self::new(id, source, root, at).map_err(refuse)?;
        let has_root = mount.root.is_empty()
            || match &mount.source {
                Source::Directory(directory) => {
                    directory.has_folder(&mount.root).map_err(|error| refuse(error.to_string()))?
                }
                Source::Zip(zip) => !zip.list(&mount.root)?.is_empty(),
                Source::Snapshot(_) | Source::Hosted => true,
            };
        if !has_root {
            return Err(refuse(format!("it has no folder '{root}'")));
        }
        if let Source::Directory(directory) = &mut mount.source {
            directory.confine(&mount.root);
            if how.is_snapshot {
                mount.source =
                    Source::Snapshot(Snapshot::take(directory, &mount.root).map_err(refuse)?);
            }
        }
        mount.taken_of = how.is_snapshot.then_some((path, how));
        Ok(mount)
    }

    /// A mount whose files come from [`Host`], which is given `id`.
    pub fn hosted(id: u32, root: &str, at: &str) -> Result<Self, String> {
        Self::new(id, Source::Hosted, root, at)
    }

    /// What stands in while nothing is mounted. It follows the process as that changes folder.
    pub(super) fn current_directory() -> Self {
        let source = Source::Directory(Directory::new(".".into()));
        Self { id: u32::MAX, source, root: String::new(), at: String::new(), taken_of: None }
    }

    fn new(id: u32, source: Source, root: &str, at: &str) -> Result<Self, String> {
        let (root, at) = (normalize_folder(root)?, normalize_folder(at)?);
        Ok(Self { id, source, root, at, taken_of: None })
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub(super) fn is_hosted(&self) -> bool {
        matches!(self.source, Source::Hosted)
    }

    /// What the source calls the file `name`, if that is within this mount.
    pub(super) fn own_name(&self, name: &str) -> Option<String> {
        let rest = strip_folder(name, &self.at).filter(|rest| !rest.is_empty())?;
        Some(join(&self.root, rest))
    }

    pub(super) fn writable_path(&self, own_name: &str) -> Result<PathBuf, String> {
        let Source::Directory(directory) = &self.source else {
            return Err("it is in a zip or a snapshot, not in a folder".to_owned());
        };
        let path = directory.resolve(own_name).map_err(|error| error.to_string())?;
        // A rename would replace it all the same, behind the back of a version control system.
        match std::fs::metadata(&path).map_err(|error| error.to_string())?.permissions().readonly()
        {
            true => Err("it is read-only".to_owned()),
            false => Ok(path),
        }
    }

    pub(super) fn holds(&self, own_name: &str, host: &dyn Host, polling: bool) -> bool {
        match &self.source {
            Source::Directory(directory) => directory.holds(own_name),
            Source::Snapshot(snapshot) => snapshot.holds(own_name),
            Source::Zip(zip) => zip.holds(own_name),
            Source::Hosted => self.through(host).holds(own_name, polling),
        }
    }

    /// `None` if the host has no such file. The other sources are asked `holds` first.
    pub(super) fn read(&self, own_name: &str, map: MapPolicy, host: &dyn Host) -> Option<Reading> {
        match &self.source {
            Source::Directory(directory) => Some(directory.read(own_name, map)),
            Source::Snapshot(snapshot) => snapshot.read(own_name, map),
            Source::Zip(zip) => Some(zip.read(own_name, map)),
            Source::Hosted => self.through(host).read(own_name),
        }
    }

    pub(super) fn changed(
        &self,
        own_name: &str,
        version: &Version,
        host: &dyn Host,
        polling: bool,
    ) -> bool {
        match (&self.source, version) {
            (Source::Directory(directory), Version::File { stamp, doubt }) => {
                directory.changed(own_name, *stamp, doubt.as_ref())
            }
            (Source::Snapshot(snapshot), Version::Pinned(fingerprint)) => {
                snapshot.fingerprint(own_name) != Some(*fingerprint)
            }
            (Source::Zip(zip), Version::Entry { content, tied_to }) => {
                zip.changed(own_name, *content, *tied_to)
            }
            (Source::Hosted, Version::Hosted { mtime, hash, doubt }) => {
                self.through(host).changed(own_name, *mtime, *hash, doubt.as_ref(), polling)
            }
            _ => true,
        }
    }

    pub(super) fn oversize(&self, own_name: &str, limit: u64) -> Option<(u64, Version)> {
        let (size, start, version) = match &self.source {
            Source::Directory(directory) => directory.start_if_over(own_name, limit)?,
            Source::Snapshot(snapshot) => snapshot.start_if_over(own_name, limit)?,
            Source::Zip(zip) => zip.start_if_over(own_name, limit)?,
            Source::Hosted => return None,
        };
        (!crate::format::is_binary(&start)).then_some((size, version))
    }

    /// The names of this mount's files below `folder`.
    pub(super) fn list(&self, folder: &str, host: &dyn Host) -> Result<Vec<String>, String> {
        let own_folder = match strip_folder(folder, &self.at) {
            Some(rest) => join(&self.root, rest),
            None if strip_folder(&self.at, folder).is_some() => self.root.clone(),
            None => return Ok(Vec::new()),
        };
        let own_names = match &self.source {
            Source::Directory(directory) => directory.list(&own_folder),
            Source::Snapshot(snapshot) => Ok(snapshot.list(&own_folder)),
            Source::Zip(zip) => zip.list(&own_folder),
            Source::Hosted => self.through(host).list(&own_folder),
        }?;
        let is_below =
            |name: &&String| strip_folder(name, &own_folder).is_some_and(|it| !it.is_empty());
        let is_listed = |name: &&String| !name.split('/').any(|part| part == PACK_FOLDER);
        let below = own_names.iter().filter(is_below).filter(is_listed);
        Ok(below.filter_map(|name| Some(join(&self.at, strip_folder(name, &self.root)?))).collect())
    }

    /// The last parts of the names of the files and folders directly in `folder`, as far as known.
    pub(super) fn children(&self, folder: &str, host: &dyn Host) -> Vec<String> {
        let below = match (&self.source, strip_folder(folder, &self.at)) {
            (Source::Directory(directory), Some(rest)) => {
                return directory.children(&join(&self.root, rest));
            }
            (_, Some(_)) => self.list(folder, host).unwrap_or_default(),
            (_, None) => vec![self.at.clone()],
        };
        let parts = below.iter().filter_map(|name| strip_folder(name, folder)?.split('/').next());
        let mut children: Vec<_> = parts.map(str::to_owned).collect();
        children.dedup();
        children
    }

    fn through<'a>(&self, host: &'a dyn Host) -> Hosted<'a> {
        Hosted { host, id: self.id }
    }
}

fn refusal(os_path: &Path, cause: &str) -> String {
    format!("{}: cannot be mounted: {cause}", os_path.display())
}
