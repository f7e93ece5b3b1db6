//! A folder as it was at one moment.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::Bound;
use std::time::Duration;

use super::directory::Directory;
use super::file::{CHANGED, MapPolicy};
use super::mount::{PACK_FOLDER, PACK_UNFINISHED};
use super::pinned::Pinned;
use super::stamp::Stamp;
use super::version::{Reading, Version};
use crate::fingerprint::Fingerprint;
use crate::path::join;
use crate::registry::{Registry, Shared};

/// The pauses before a folder that is being written is looked at again: about a second in all.
const PAUSES_IN_MS: [u64; 16] = [0, 1, 1, 2, 2, 4, 4, 8, 16, 32, 64, 64, 128, 128, 256, 256];

static SNAPSHOTS: Registry<Files> = Registry::new();

/// A file that could not be read keeps the cause.
type Files = BTreeMap<String, Result<Shared<Pinned>, String>>;
type Listing = BTreeMap<String, Option<Stamp>>;

pub struct Snapshot(Shared<Files>);

impl Snapshot {
    /// Takes all files below `root`, at a moment when none of them is being replaced.
    pub fn take(directory: &Directory, root: &str) -> Result<Self, String> {
        let (mut files, mut cause) = (Files::new(), String::new());
        for pause in PAUSES_IN_MS {
            std::thread::sleep(Duration::from_millis(pause));
            let before = survey(directory, root);
            // The last attempt's files are held meanwhile, so that they are not read again.
            if let Ok(listing) = &before {
                files = pin_all(directory, listing)?;
            }
            cause = match before.and_then(|before| Ok((before, survey(directory, root)?))) {
                Ok((before, after)) => {
                    match first_difference(&before, &after).or(first_missed(&files)) {
                        Some(name) => format!("{name} keeps changing"),
                        None => return Ok(Self::share(files)),
                    }
                }
                Err(cause) => cause,
            };
        }
        Err(cause)
    }

    fn share(files: Files) -> Self {
        let keys = files.iter().map(|(name, file)| (name, file.as_ref().map(Shared::key)));
        let key = Fingerprint::of(keys.collect::<Vec<_>>());
        let Ok(files) = SNAPSHOTS.get_or_make(key, || Ok::<_, std::convert::Infallible>(files));
        Self(files)
    }

    pub fn holds(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn read(&self, name: &str, policy: MapPolicy) -> Option<Reading> {
        let file = self.0.get(name)?.as_ref().map_err(String::clone);
        let bytes = file.and_then(|file| Ok(file.read(policy)?));
        Some(Reading { bytes, version: Version::Pinned(self.fingerprint(name)?) })
    }

    /// The size, the first bytes and the version of a file of more than `limit` bytes.
    pub fn start_if_over(&self, name: &str, limit: u64) -> Option<(u64, Vec<u8>, Version)> {
        let file = self.0.get(name)?.as_ref().ok().filter(|file| file.stamp.len > limit)?;
        Some((file.stamp.len, file.start().ok()?, Version::Pinned(file.fingerprint)))
    }

    pub fn fingerprint(&self, name: &str) -> Option<Fingerprint> {
        Some(self.0.get(name)?.as_ref().map_or_else(Fingerprint::of, |file| file.fingerprint))
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        names_below(&self.0, folder)
    }
}

/// The keys of `files` that are below `folder`.
pub fn names_below<T>(files: &BTreeMap<String, T>, folder: &str) -> Vec<String> {
    let prefix = if folder.is_empty() { "" } else { &format!("{folder}/") };
    let from = files.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
    from.map(|(name, _)| name).take_while(|it| it.starts_with(prefix)).cloned().collect()
}

/// Two equal listings, one after the other, show that the folder was so at a moment between them.
fn survey(directory: &Directory, root: &str) -> Result<Listing, String> {
    let marker = join(PACK_FOLDER, PACK_UNFINISHED);
    let names = directory.list(root)?;
    if !directory.has_folder(root).map_err(|error| error.to_string())? {
        return Err("the folder is gone".to_owned());
    }
    if directory.stamp(&marker).is_some() || names.iter().any(|name| name.ends_with(&marker)) {
        return Err(
            "a pack has replaced only some of its files; let it end, or run it again".into()
        );
    }
    let names = names.into_iter().filter(|name| !name.split('/').any(|part| part == PACK_FOLDER));
    Ok(names.map(|name| (name.clone(), directory.stamp(&name))).collect())
}

fn pin_all(directory: &Directory, listing: &Listing) -> Result<Files, String> {
    let pin = |name: &str, stamp: Option<Stamp>| {
        let stamp = stamp.ok_or(ErrorKind::NotFound)?;
        let pinned = directory.resolve(name).and_then(|path| Pinned::of(&path, stamp));
        pinned.map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => io::Error::other(CHANGED),
            _ => error,
        })
    };
    let entry = |(name, &stamp): (&String, _)| match pin(name, stamp) {
        Err(error) if !is_about_the_file(&error) => Err(format!("{name}: {error}")),
        pinned => Ok((name.clone(), pinned.map_err(|error| error.to_string()))),
    };
    listing.iter().map(entry).collect()
}

/// A shortage of memory or of descriptors must not be kept as if it were the file's state.
fn is_about_the_file(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied | ErrorKind::Other)
}

fn first_difference<'a>(before: &'a Listing, after: &'a Listing) -> Option<&'a String> {
    before.keys().chain(after.keys()).find(|&name| before.get(name) != after.get(name))
}

/// A link that is switched away and back leaves the listings equal, but not what was read between.
fn first_missed(files: &Files) -> Option<&String> {
    let is_missed = |cause: &String| cause == CHANGED;
    files.iter().find(|(_, file)| file.as_ref().is_err_and(is_missed)).map(|(name, _)| name)
}
