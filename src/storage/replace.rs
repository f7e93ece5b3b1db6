//! Renaming over a file and removing one, while it is being read.
//!
//! Windows may refuse both, but lets the file itself be renamed. So there it is moved into a hidden
//! folder, which each later change tries to clear.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// The hidden folder's name. No list shows what is in it.
pub const OLD_FOLDER: &str = ".resource-old";

/// Virus scanners and indexers hold a new file for a moment. These are the waits for them.
const PAUSES: [u64; 6] = [1, 4, 15, 40, 140, 300];

/// Renames `from` over `to`. The hidden folder goes into `shelter`, on the same volume.
pub fn replace(from: &Path, to: &Path, shelter: &Path) -> io::Result<()> {
    if !cfg!(windows) {
        return fs::rename(from, to);
    }
    with_old_folder(shelter, |old_folder| match fs::rename(from, to) {
        Err(error) if is_refusal(&error) && to.is_file() => {
            let old = move_into(old_folder, to)?;
            fs::rename(from, to).inspect_err(|_| drop(fs::rename(&old, to)))
        }
        done => done,
    })
}

/// Removes the file at `path`, whose name is free at once. See [`replace`] for `shelter`.
pub fn remove(path: &Path, shelter: &Path) -> io::Result<()> {
    if !cfg!(windows) {
        return fs::remove_file(path);
    }
    with_old_folder(shelter, |old_folder| move_into(old_folder, path).map(drop))
}

/// Fails if another program holds the file at `path` so that it cannot be replaced or removed.
pub fn check_replaceable(#[cfg_attr(unix, allow(unused))] path: &Path) -> io::Result<()> {
    #[cfg(windows)]
    if path.is_file() {
        use std::os::windows::fs::OpenOptionsExt;
        let access = windows_sys::Win32::Storage::FileSystem::DELETE;
        patiently(|| fs::File::options().access_mode(access).open(path).map(drop))?;
    }
    Ok(())
}

fn with_old_folder(shelter: &Path, change: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let old_folder = shelter.join(OLD_FOLDER);
    if old_folder.is_symlink() {
        return Err(io::Error::other(format!("{OLD_FOLDER} is a symbolic link")));
    }
    patiently(|| change(&old_folder))?;
    if let Ok(entries) = fs::read_dir(&old_folder) {
        entries.flatten().for_each(|entry| drop(fs::remove_file(entry.path())));
        let _in_use = fs::remove_dir(&old_folder);
    }
    Ok(())
}

fn move_into(folder: &Path, file: &Path) -> io::Result<PathBuf> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let name = format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
    let moved = folder.join(name);
    fs::create_dir_all(folder)?;
    fs::rename(file, &moved).inspect_err(|_| drop(fs::remove_dir(folder))).map(|()| moved)
}

fn patiently(attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for pause in PAUSES {
        match attempt() {
            Err(error) if is_refusal(&error) => std::thread::sleep(Duration::from_millis(pause)),
            done => return done,
        }
    }
    attempt()
}

fn is_refusal(error: &io::Error) -> bool {
    const SHARING_VIOLATION: i32 = 32;
    const USER_MAPPED_FILE: i32 = 1224;
    error.kind() == ErrorKind::PermissionDenied
        || matches!(error.raw_os_error(), Some(SHARING_VIOLATION | USER_MAPPED_FILE))
}
