//! A folder as the target. Files in it that `pack` did not make are never touched.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::convert::{digest, digest_of};
use super::manifest::{Manifest, Record};
use super::stand_in::StandIn;
use super::{MOVE_OR_FORCE, Problems, Target, in_the_way};
use crate::bytes::Bytes;
use crate::format;
use crate::storage::{self, MapPolicy, Mount, Mounts, NoHost, PACK_FOLDER, PACK_UNFINISHED};

const STAGED: &str = "staged";
const LOCK: &str = "lock";

pub struct Folder<'a> {
    path: &'a Path,
    files: Mounts,
    force: bool,
    is_new: bool,
    staged_count: AtomicUsize,
    lock: Option<File>,
}

/// A file that waits in the staging folder, as a path from the top of the target.
pub struct Staged(PathBuf);

/// What a commit does, by name.
struct Changes<'a> {
    stale: BTreeSet<&'a str>,
    fresh: BTreeMap<&'a str, Staged>,
    manifest: Staged,
}

impl<'a> Folder<'a> {
    /// Takes the target's lock, and clears away what a killed run left.
    pub fn open(path: &'a Path, force: bool) -> Result<Self, String> {
        let (own, is_new) = (path.join(PACK_FOLDER), !path.exists());
        let prepare = || {
            fs::create_dir_all(&own)?;
            if own.is_symlink() {
                return Err(io::Error::other(format!("its {PACK_FOLDER} is a symbolic link")));
            }
            // Windows cannot lock a file that is open only for appending.
            let lock =
                File::options().create(true).write(true).truncate(false).open(own.join(LOCK))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    return Err(io::Error::other("another pack is writing to it"));
                }
                Err(TryLockError::Error(error)) if !lacks_locks(&error) => return Err(error),
                _ => {}
            }
            StandIn::clear(path);
            let _absent = fs::remove_dir_all(own.join(STAGED));
            fs::create_dir(own.join(STAGED))?;
            Ok(lock)
        };
        let lock = Some(prepare().map_err(|error| cannot_write(path, &error))?);
        let files = Mounts::new(vec![Mount::open(0, path, "", "")?.into()]);
        Ok(Self { path, files, force, is_new, staged_count: 0.into(), lock })
    }

    fn write(&self, content: &Bytes) -> Result<Staged, String> {
        let number = self.staged_count.fetch_add(1, Ordering::Relaxed);
        let staged: PathBuf = [PACK_FOLDER, STAGED, &number.to_string()].iter().collect();
        let written = File::create_new(self.path.join(&staged)).and_then(|mut file| {
            content.write_to(&mut file)?;
            storage::sync(&file)
        });
        written.map(|()| Staged(staged)).map_err(|error| cannot_write(self.path, &error))
    }

    /// The old outputs that `new` has no use for. One that was edited since is no longer ours.
    fn stale<'m>(&self, old: &'m Manifest, new: &Manifest) -> BTreeSet<&'m str> {
        let is_stale = |&(name, output): &(&str, u64)| {
            new.find(name).is_none() && digest_of(&self.files, name, &NoHost) == Some(output)
        };
        old.outputs().filter(is_stale).map(|(name, _)| name).collect()
    }

    /// Whether `record`'s output may replace a file that no manifest names.
    fn may_replace(&self, record: &Record) -> bool {
        let is_expendable = |bytes: Bytes| {
            format::starts_binary(&bytes) == Ok(true)
                || digest(&record.name, &bytes) == Ok(record.output)
        };
        self.force
            || self.files.read(&record.name, MapPolicy::Binary, &NoHost).is_ok_and(is_expendable)
    }

    /// The files among `present` that are in the way of an output, and that `pack` did not make.
    fn obstacles(&self, present: &[&str], old: &Manifest, new: &Manifest) -> Problems {
        let owned: BTreeSet<_> = old.outputs().map(|(name, _)| name).collect();
        let folders: BTreeSet<_> = new.records.iter().flat_map(|it| folders_of(&it.name)).collect();
        let obstacle = |&name: &&str| {
            let remedy = match new.find(name) {
                Some(record) if owned.contains(name) || self.may_replace(record) => return None,
                Some(_) => MOVE_OR_FORCE,
                None if folders.contains(name) => "a folder must go there",
                None => folders_of(name)
                    .any(|folder| new.find(folder).is_some())
                    .then_some("a file must go where its folder is")?,
            };
            Some(in_the_way(&self.path.join(name), remedy))
        };
        present.iter().filter_map(obstacle).collect()
    }

    /// Makes the changes in the target, which is at `top` for the moment.
    fn apply(top: &Path, changes: &Changes<'_>) -> io::Result<()> {
        let own = top.join(PACK_FOLDER);
        let put =
            |staged: &Staged, output: &Path| storage::replace(&top.join(&staged.0), output, &own);
        // Keeps a snapshot from taking some old files and some new.
        let marker = own.join(PACK_UNFINISHED);
        match File::create_new(&marker) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        for name in &changes.stale {
            storage::remove(&top.join(name), &own)?;
            folders_of(name).rev().all(|folder| fs::remove_dir(top.join(folder)).is_ok());
        }
        for (name, staged) in &changes.fresh {
            let output = top.join(name);
            if let Some(folder) = output.parent().filter(|folder| !folder.is_dir()) {
                fs::create_dir_all(folder)?;
            }
            put(staged, &output).or_else(|error| {
                remove_empty_folders(&output).map_err(|_| error)?;
                put(staged, &output)
            })?;
        }
        storage::remove(&marker, &own)?;
        put(&changes.manifest, &top.join(Manifest::name()))
    }

    /// The folders and files that would stop `apply` halfway.
    fn unwritable(&self, changes: &Changes<'_>) -> Problems {
        let names = || changes.stale.iter().chain(changes.fresh.keys());
        let folders: BTreeSet<_> =
            names().map(|name| folders_of(name).next_back().unwrap_or_default()).collect();
        let paths = folders.into_iter().map(|folder| self.path.join(folder));
        let denied = ErrorKind::PermissionDenied.into();
        let read_only = paths.filter(|path| is_read_only(path));
        let held = names().map(|name| self.path.join(name)).find_map(|path| {
            storage::check_replaceable(&path).err().map(|error| cannot_write(&path, &error))
        });
        read_only.map(|path| cannot_write(&path, &denied)).chain(held).collect()
    }

    /// Does first what needs room on the disk, so that a full one changes no output.
    fn make_folders(&self, changes: &Changes<'_>) -> io::Result<()> {
        let folders = changes.fresh.keys().filter_map(|name| folders_of(name).next_back());
        for folder in folders.collect::<BTreeSet<_>>() {
            match fs::create_dir_all(self.path.join(folder)).map_err(|it| (it.kind(), it)) {
                // A stale output is there, and `apply` removes it.
                Ok(()) | Err((ErrorKind::AlreadyExists | ErrorKind::NotADirectory, _)) => {}
                Err((_, error)) => return Err(error),
            }
        }
        Ok(())
    }

    fn stand_in(&self, new: &Manifest, changes: &Changes<'_>) -> Option<StandIn<'_>> {
        let outputs = new.records.iter().map(|record| {
            let staged = changes.fresh.get(record.name.as_str());
            (PathBuf::from(&record.name), staged.map_or(Path::new(&record.name), |it| &it.0))
        });
        let lock = Path::new(PACK_FOLDER).join(LOCK);
        let own = [(Manifest::name().into(), changes.manifest.0.as_path()), (lock.clone(), &lock)];
        StandIn::raise(self.path, outputs.chain(own))
    }
}

impl Target for Folder<'_> {
    type Staged = Staged;

    fn previous(&self) -> Option<&Mounts> {
        Some(&self.files)
    }

    fn stage(&self, name: &str, bytes: Bytes) -> Result<Staged, String> {
        // A source that changed under the copy is not the target's fault.
        let blame =
            |error| bytes.check().map_or_else(|cause| format!("{name}: {cause}"), |()| error);
        self.write(&bytes).map_err(blame)
    }

    fn commit(
        &self,
        old: &Manifest,
        new: Manifest,
        staged: Vec<Option<Staged>>,
    ) -> Result<usize, Problems> {
        let manifest_path = self.path.join(Manifest::name());
        if new == *old && staged.iter().all(Option::is_none) && manifest_path.exists() {
            return Ok(0);
        }
        let stale = self.stale(old, &new);
        let listed = self.files.list("", &NoHost).map_err(|cause| vec![cause])?;
        let present: Vec<_> =
            listed.iter().map(String::as_str).filter(|name| !stale.contains(name)).collect();
        let obstacles = self.obstacles(&present, old, &new);
        if !obstacles.is_empty() {
            return Err(obstacles);
        }
        // While files are renamed, the manifest owns both the old outputs and the new.
        let retired = old.outputs().map(|(name, output)| (name.to_owned(), output)).collect();
        let interim = Manifest { records: new.records.clone(), retired };
        let write =
            |manifest: &Manifest| self.write(&manifest.to_bytes().into()).map_err(|it| vec![it]);
        let (interim, manifest) = (write(&interim)?, write(&new)?);
        let names = new.records.iter().map(|record| record.name.as_str());
        let fresh = names.zip(staged).filter_map(|(name, own)| Some((name, own?))).collect();
        let changes = Changes { stale, fresh, manifest };
        let unwritable = self.unwritable(&changes);
        if !unwritable.is_empty() {
            return Err(unwritable);
        }
        let needs_stand_in = changes.stale.len() + changes.fresh.len() > 1
            && !listed.is_empty()
            && present.iter().all(|name| new.find(name).is_some());
        let put_in_place = || {
            self.make_folders(&changes)?;
            storage::replace(
                &self.path.join(&interim.0),
                &manifest_path,
                &self.path.join(PACK_FOLDER),
            )?;
            match needs_stand_in.then(|| self.stand_in(&new, &changes)).flatten() {
                Some(stand_in) => stand_in.update(|original| Self::apply(original, &changes)),
                None => Self::apply(self.path, &changes)?,
            }
            Ok(())
        };
        put_in_place().map_err(|error| vec![cannot_write(self.path, &error)])?;
        Ok(changes.stale.len())
    }
}

impl Drop for Folder<'_> {
    /// A first run that failed leaves nothing behind. What cannot be removed, the next run clears.
    fn drop(&mut self) {
        let own = self.path.join(PACK_FOLDER);
        let _left = fs::remove_dir_all(own.join(STAGED));
        if !self.path.join(Manifest::name()).exists() {
            let _left = fs::remove_file(own.join(LOCK));
            // On Windows the name may stay for as long as the file is open.
            self.lock = None;
            let _left = fs::remove_dir(own);
            let _left = self.is_new.then(|| fs::remove_dir(self.path));
        }
    }
}

/// Unix has many ways to say that a file system cannot lock, and Windows two.
fn lacks_locks(error: &io::Error) -> bool {
    const INVALID_FUNCTION: i32 = 1;
    const NOT_SUPPORTED: i32 = 50;
    cfg!(unix) || matches!(error.raw_os_error(), Some(INVALID_FUNCTION | NOT_SUPPORTED))
}

/// The folders that lead to `name`, outermost first.
fn folders_of(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.match_indices('/').map(|(slash, _)| &name[..slash])
}

/// Fails at the first thing in `path` that is no folder.
fn remove_empty_folders(path: &Path) -> io::Result<()> {
    if !fs::symlink_metadata(path)?.is_dir() {
        return Err(ErrorKind::NotADirectory.into());
    }
    fs::read_dir(path)?.try_for_each(|entry| remove_empty_folders(&entry?.path()))?;
    fs::remove_dir(path)
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn is_read_only(folder: &Path) -> bool {
    use rustix::fs::{Access, access};
    use rustix::io::Errno;
    folder.is_dir() && matches!(access(folder, Access::WRITE_OK), Err(Errno::ACCESS | Errno::ROFS))
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn is_read_only(folder: &Path) -> bool {
    cfg!(unix) && fs::metadata(folder).is_ok_and(|it| it.is_dir() && it.permissions().readonly())
}

fn cannot_write(path: &Path, error: &io::Error) -> String {
    format!("{}: cannot be written: {error}", path.display())
}
