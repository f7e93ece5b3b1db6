//! A folder as a mount. Symbolic links are followed as long as they lead to somewhere inside it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::file::{MapPolicy, OpenFile};
use super::mapped;
use super::replace::OLD_FOLDER;
use super::spelling::has_right_case;
use super::stamp::Stamp;
use super::version::{Doubt, Reading, Version, hash};
use crate::bytes::Bytes;
use crate::path::join;

/// How much of a mapped file is compared while its timestamp is in doubt. Opening must not touch
/// all of it, and a binary file's content id is in here.
const MAPPED_SAMPLE_LEN: u64 = 4096;
/// A folder's entries that are looked at for a near match.
const MAX_CHILDREN: usize = 20_000;

pub struct Directory {
    top: PathBuf,
    /// The folder that links may not leave.
    fence: PathBuf,
}

impl Directory {
    pub fn new(top: PathBuf) -> Self {
        Self { fence: top.clone(), top }
    }

    /// Keeps links inside `folder`, which is all that is mounted.
    pub fn confine(&mut self, folder: &str) {
        self.fence = self.top.join(folder);
    }

    /// What cannot be looked at counts as held, so that reading it reports the cause.
    pub fn holds(&self, name: &str) -> bool {
        match fs::metadata(self.top.join(name)) {
            Ok(_) if !has_right_case(&self.top, name) => false,
            Ok(metadata) => !metadata.is_dir() || self.resolve(name).is_err(),
            Err(error) => !is_absence(&error),
        }
    }

    /// Fails for a link to a folder outside.
    pub fn has_folder(&self, name: &str) -> io::Result<bool> {
        Ok(self.is_folder(name) && self.resolve(name)?.is_dir())
    }

    fn is_folder(&self, name: &str) -> bool {
        self.top.join(name).is_dir() && has_right_case(&self.top, name)
    }

    pub fn read(&self, name: &str, policy: MapPolicy) -> Reading {
        self.try_read(name, policy).unwrap_or_else(|error| Reading {
            bytes: Err(error.to_string()),
            version: Version::File { stamp: self.stamp(name), doubt: None },
        })
    }

    fn try_read(&self, name: &str, policy: MapPolicy) -> io::Result<Reading> {
        let path = self.resolve(name)?;
        let file = OpenFile::open(&path)?;
        let ambiguous_until = file.stamp.ambiguous_until();
        let whole = 0..file.stamp.len;
        let (bytes, doubt) = if file.should_map(&whole, policy)? {
            let sample = |until| file.read(0..MAPPED_SAMPLE_LEN).map(|it| Doubt::new(&it, until));
            (mapped::map(&file, whole)?, ambiguous_until.map(sample).transpose()?)
        } else {
            let content = file.read(whole)?;
            let doubt = ambiguous_until.map(|until| Doubt::new(&content, until));
            (Bytes::from(content), doubt)
        };
        file.confirm_reads()?;
        Ok(Reading { bytes: Ok(bytes), version: Version::File { stamp: Some(file.stamp), doubt } })
    }

    pub fn changed(&self, name: &str, stamp: Option<Stamp>, doubt: Option<&Doubt>) -> bool {
        let hash_start = |len: usize| {
            let path = self.top.join(name);
            Some(hash(&OpenFile::open(&path).ok()?.read(0..len as u64).ok()?))
        };
        self.stamp(name) != stamp
            || (stamp.is_none() && !self.holds(name))
            || doubt.is_some_and(|doubt| doubt.finds_change(|| hash_start(doubt.len)))
    }

    /// The size, the first bytes and the version of a file of more than `limit` bytes.
    pub fn start_if_over(&self, name: &str, limit: u64) -> Option<(u64, Vec<u8>, Version)> {
        let stamp = self.stamp(name).filter(|stamp| stamp.len > limit)?;
        let path = self.resolve(name).ok()?;
        let start = 0..stamp.len.min(crate::format::HEADER_LEN as u64);
        let start = OpenFile::open(&path).ok()?.read(start).ok()?;
        Some((stamp.len, start, Version::File { stamp: Some(stamp), doubt: None }))
    }

    pub fn stamp(&self, name: &str) -> Option<Stamp> {
        fs::metadata(self.top.join(name)).ok().as_ref().map(Stamp::of)
    }

    /// The path of `name`, unless a link takes it out of the mount.
    pub fn resolve(&self, name: &str) -> io::Result<PathBuf> {
        let mut path = self.top.clone();
        for part in name.split_terminator('/') {
            path.push(part);
            // Windows drops the dots and spaces that end a part, which could leave `..`.
            if part.ends_with(['.', ' ']) || fs::symlink_metadata(&path)?.is_symlink() {
                let target = fs::canonicalize(self.top.join(name))?;
                if target.starts_with(fs::canonicalize(&self.fence)?) {
                    return Ok(target);
                }
                return Err(io::Error::other(
                    "a symbolic link leads out of the mount; mount the link's target as well",
                ));
            }
        }
        Ok(path)
    }

    /// The names of the files and folders directly in `folder`.
    pub fn children(&self, folder: &str) -> Vec<String> {
        let entries = self.is_folder(folder).then(|| self.resolve(folder).and_then(fs::read_dir));
        let entries = entries.into_iter().flatten().flatten().flatten();
        entries.take(MAX_CHILDREN).filter_map(|it| it.file_name().into_string().ok()).collect()
    }

    /// The names of all files below `folder`. A link that leaves the mount is listed as a file, so
    /// that `pack` and `check` report it instead of passing over it.
    pub fn list(&self, folder: &str) -> Result<Vec<String>, String> {
        let mut names = Vec::new();
        if !self.is_folder(folder) {
            return Ok(names);
        }
        let mut pending = vec![(folder.to_owned(), false)];
        while let Some((folder, is_linked)) = pending.pop() {
            let mut visit = || -> io::Result<()> {
                let path = self.resolve(&folder)?;
                for entry in fs::read_dir(&path)? {
                    let entry = entry?;
                    let name = join(&folder, &entry.file_name().to_string_lossy());
                    let kind = entry.file_type()?;
                    if kind.is_dir() {
                        pending
                            .extend((entry.file_name() != OLD_FOLDER).then_some((name, is_linked)));
                    } else if kind.is_file() {
                        names.push(name);
                    } else if kind.is_symlink() && entry.path().exists() {
                        match self.resolve(&name) {
                            // Links to folders within linked folders could multiply without end.
                            Ok(target) if target.is_dir() => {
                                if !is_linked && !is_within(&path, &target)? {
                                    pending.push((name, true));
                                }
                            }
                            _ => names.push(name),
                        }
                    }
                }
                Ok(())
            };
            match visit() {
                Err(error) if !is_absence(&error) => {
                    let path = self.top.join(&folder);
                    return Err(format!("{}: cannot be listed: {error}", path.display()));
                }
                _ => {}
            }
        }
        Ok(names)
    }
}

fn is_within(path: &Path, canonical_folder: &Path) -> io::Result<bool> {
    Ok(fs::canonicalize(path)?.starts_with(canonical_folder))
}

fn is_absence(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename)
}
