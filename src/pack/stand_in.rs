//! Makes many renames in a folder look like one.
//!
//! A twin that already has the new files, as hard links, takes the folder's place in one exchange.
//! The folder is updated out of sight and then exchanged back, so that it stays the folder that
//! shells, watchers and bind mounts hold. A kill at any moment leaves all the old or all the new.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub struct StandIn<'a> {
    folder: &'a Path,
    aside: PathBuf,
}

impl<'a> StandIn<'a> {
    /// `files` has each of the twin's files, and the file of `folder` that it is. `None` where the
    /// system cannot link files or exchange folders.
    pub fn raise<'f>(
        folder: &'a Path,
        files: impl Iterator<Item = (PathBuf, &'f Path)>,
    ) -> Option<Self> {
        let aside = aside(folder).filter(|_| CAN_EXCHANGE)?;
        fs::create_dir(&aside).ok()?;
        let attempt = || {
            let mut made = aside.clone();
            for (name, original) in files {
                let link = aside.join(name);
                if let Some(parent) = link.parent().filter(|parent| *parent != made) {
                    fs::create_dir_all(parent)?;
                    made = parent.to_owned();
                }
                fs::hard_link(folder.join(original), link)?;
            }
            fs::set_permissions(&aside, fs::metadata(folder)?.permissions())?;
            exchange(folder, &aside)
        };
        if attempt().is_err() {
            Self::clear(folder);
            return None;
        }
        Some(Self { folder, aside })
    }

    /// Has `work` update the folder itself, and puts it back. If either fails the twin stays in
    /// its place, and that is complete.
    pub fn update(self, work: impl FnOnce(&Path) -> io::Result<()>) {
        let _failed = work(&self.aside).and_then(|()| exchange(self.folder, &self.aside));
        Self::clear(self.folder);
    }

    /// Removes the twin of `folder`, if it has one.
    pub fn clear(folder: &Path) {
        let _absent = aside(folder).map(fs::remove_dir_all);
    }
}

fn aside(folder: &Path) -> Option<PathBuf> {
    let mut name = OsString::from(".");
    name.extend([folder.file_name()?, ".resource-twin".as_ref()]);
    Some(folder.with_file_name(name))
}

const CAN_EXCHANGE: bool = cfg!(any(target_os = "linux", target_vendor = "apple"));

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
