//! All mounts together: which one has a name, and whether that has changed.

use std::sync::Arc;

use super::file::MapPolicy;
use super::hosted::{Host, NoHost};
use super::mount::Mount;
use super::version::{Reading, Version};
use crate::bytes::Bytes;
use crate::fingerprint::Fingerprint;
use crate::{path, suggest};

/// The mounts at one moment. Cloning is cheap.
#[derive(Clone)]
pub struct Mounts {
    /// The latest first.
    mounts: Arc<[Arc<Mount>]>,
    /// For messages.
    place: &'static str,
}

/// A file whose mount has been found. Reading it needs no host, so any thread may.
pub struct Located {
    name: String,
    place: Place,
}

enum Place {
    Nowhere { cause: String },
    Unread { mount: Arc<Mount>, own_name: String },
    ReadByHost { mount: u32, reading: Reading },
}

/// What one read found, even if that was nothing.
#[derive(Debug)]
pub struct Witness {
    name: String,
    found: Option<(u32, Version)>,
    pub is_empty: bool,
    /// Of the bytes, if there were any.
    pub fingerprint: Option<Fingerprint>,
}

impl Mounts {
    /// Later mounts shadow earlier ones. With none, names are in the current directory.
    pub fn new(mounts: Vec<Arc<Mount>>) -> Self {
        if mounts.is_empty() {
            let mounts = Arc::new([Arc::new(Mount::current_directory())]);
            return Self { mounts, place: "the current directory (nothing is mounted)" };
        }
        Self { mounts: mounts.into_iter().rev().collect(), place: "any mount" }
    }

    /// The sorted names of all files below `dir`.
    pub fn list(&self, dir: &str, host: &dyn Host) -> Result<Vec<String>, String> {
        let folder = path::normalize_folder(dir)?;
        let mut names = Vec::new();
        for mount in self.mounts.iter() {
            names.extend(mount.list(&folder, host)?);
        }
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    /// The bytes of a file as they are.
    pub fn read(&self, name: &str, map: MapPolicy, host: &dyn Host) -> Result<Bytes, String> {
        self.locate(name, host)?.read(map).0
    }

    /// As [`read`](Self::read), without the search for a near match that its error needs.
    pub fn read_if_present(&self, name: &str, map: MapPolicy, host: &dyn Host) -> Option<Bytes> {
        let name = path::normalize(name, None).ok()?;
        Located { place: self.find(&name, host)?, name }.read(map).0.ok()
    }

    /// Whether [`locate`](Self::locate) may call the host.
    pub fn needs_host(&self) -> bool {
        self.mounts.iter().any(|mount| mount.is_hosted())
    }

    /// Fails only for a name that is refused. A missing file fails when it is read.
    pub fn locate(&self, name: &str, host: &dyn Host) -> Result<Located, String> {
        let name = path::normalize(name, None)?;
        let found = self.find(&name, host);
        let place = found.unwrap_or_else(|| Place::Nowhere { cause: self.absence(&name, host) });
        Ok(Located { name, place })
    }

    fn find(&self, name: &str, host: &dyn Host) -> Option<Place> {
        self.candidates(name).find_map(|(mount, own_name)| {
            if mount.is_hosted() {
                let reading = mount.read(&own_name, MapPolicy::Never, host)?;
                return Some(Place::ReadByHost { mount: mount.id(), reading });
            }
            let is_held = mount.holds(&own_name, host, false);
            is_held.then(|| Place::Unread { mount: Arc::clone(mount), own_name })
        })
    }

    fn candidates(&self, name: &str) -> impl Iterator<Item = (&Arc<Mount>, String)> {
        self.mounts.iter().filter_map(move |mount| Some((mount, mount.own_name(name)?)))
    }

    fn absence(&self, name: &str, host: &dyn Host) -> String {
        const MAX_SEARCHED_DEPTH: usize = 16;
        let near = (name.split('/').count() <= MAX_SEARCHED_DEPTH).then(|| self.near(name, host));
        let hint = match near.flatten() {
            Some(near) if near == name => "; it is a folder or a broken link".to_owned(),
            Some(near) => format!("; did you mean '{}'?", path::printable(near.as_bytes())),
            None => String::new(),
        };
        format!("no such file in {}{hint}", self.place)
    }

    /// The file or folder nearest to `name`, which may be misspelt in any of its parts.
    fn near(&self, name: &str, host: &dyn Host) -> Option<String> {
        let children = |folder: &str| -> Vec<String> {
            self.mounts.iter().flat_map(|mount| mount.children(folder, host)).collect()
        };
        let (folder, last) = name.rsplit_once('/').unwrap_or(("", name));
        let (mut folder, mut choices) = (folder.to_owned(), children(folder));
        if choices.is_empty() && !folder.is_empty() {
            folder = self.near(&folder, host)?;
            choices = children(&folder);
        }
        let same_stem = || choices.iter().filter(|it| stem(it) == stem(last)).min().cloned();
        let exact = choices.iter().find(|it| *it == last).cloned();
        let choice = exact.or_else(|| suggest::nearest(last, &choices)).or_else(same_stem)?;
        Some(path::join(&folder, &choice))
    }
}

fn stem(name: &str) -> &str {
    name.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name)
}

impl Located {
    pub fn is_missing(&self) -> bool {
        matches!(self.place, Place::Nowhere { .. })
    }

    /// The size of a source of more than `limit` bytes that is still unread, found without reading
    /// it. A binary file is no source.
    pub fn oversize(&self, limit: u64) -> Option<(u64, Witness)> {
        let Place::Unread { mount, own_name } = &self.place else { return None };
        let (size, version) = mount.oversize(own_name, limit)?;
        let found = Some((mount.id(), version));
        Some((size, Witness { name: self.name.clone(), found, is_empty: false, fingerprint: None }))
    }

    /// Where the file can be saved so that its mount then has the new bytes.
    pub fn writable_path(&self) -> Result<std::path::PathBuf, String> {
        match &self.place {
            Place::Nowhere { cause } => Err(cause.clone()),
            Place::Unread { mount, own_name } => mount.writable_path(own_name),
            Place::ReadByHost { .. } => Err("it is in a table mount, not in a folder".to_owned()),
        }
    }

    /// The bytes that the host has already handed over.
    pub fn held_bytes(&self) -> usize {
        match &self.place {
            Place::ReadByHost { reading, .. } => reading.bytes.as_ref().map_or(0, Bytes::len),
            _ => 0,
        }
    }

    pub fn read(self, map: MapPolicy) -> (Result<Bytes, String>, Witness) {
        let Self { name, place } = self;
        let found = match place {
            Place::Nowhere { cause } => Err(cause),
            Place::ReadByHost { mount, reading } => Ok((mount, reading)),
            Place::Unread { mount, own_name } => {
                let reading = mount.read(&own_name, map, &NoHost);
                reading.map(|it| (mount.id(), it)).ok_or_else(|| "no such file".to_owned())
            }
        };
        let (bytes, found) = match found {
            Ok((mount, Reading { bytes, version })) => {
                (bytes.map_err(|cause| format!("cannot be read: {cause}")), Some((mount, version)))
            }
            Err(cause) => (Err(cause), None),
        };
        let is_empty = bytes.as_ref().is_ok_and(Bytes::is_empty);
        let fingerprint = bytes.as_ref().ok().map(Bytes::fingerprint);
        let bytes = bytes.map_err(|cause| format!("{name}: {cause}"));
        (bytes, Witness { name, found, is_empty, fingerprint })
    }
}

impl Witness {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_missing(&self) -> bool {
        self.found.is_none()
    }

    /// Reads a large file again if it was read just after it was written. See `Doubt`.
    pub fn settle(&self, mounts: &Mounts) {
        if let Some((_, Version::File { doubt: Some(doubt), .. })) = &self.found
            && doubt.len as u64 > super::file::MAX_READ_SIZE
        {
            self.changed(mounts, &super::NoHost, true);
        }
    }

    /// Whether reading again could give something else. It costs one `stat` for each mount down to
    /// the file's own. While `polling`, table mounts without `mtime` are taken to be unchanged.
    pub fn changed(&self, mounts: &Mounts, host: &dyn Host, polling: bool) -> bool {
        for (mount, own_name) in mounts.candidates(&self.name) {
            match &self.found {
                Some((id, version)) if *id == mount.id() => {
                    return mount.changed(&own_name, version, host, polling);
                }
                _ if mount.holds(&own_name, host, polling) => return true,
                _ => {}
            }
        }
        self.found.is_some()
    }
}
