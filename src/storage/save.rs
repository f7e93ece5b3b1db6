//! Writing a file so that it is always whole: the old one, or the new one.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::file::require_regular;
use super::replace::replace;

/// Makes the parent folders, writes a temporary file, syncs it and renames it over `os_path`.
/// A symbolic link is kept, and its target replaced.
pub fn save(os_path: &Path, content: &[u8]) -> Result<(), String> {
    save_with(os_path, |file| file.write_all(content))
}

/// As [`save`], with what `write` writes. If that fails, the old file stays.
pub fn save_with(
    os_path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> Result<(), String> {
    let attempt = || {
        let target = follow_links(os_path)?;
        let old = fs::metadata(&target).ok();
        old.iter().try_for_each(require_regular)?;
        let (folder, name) =
            target.parent().zip(target.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        let folder = Path::new(".").join(folder);
        fs::create_dir_all(&folder)?;
        let prefix = OsString::from_iter([".".as_ref(), name, ".".as_ref()]);
        let create = |path: &Path| File::create_new(path);
        let (file, mut temporary) =
            tempfile::Builder::new().prefix(&prefix).make_in(&folder, create)?.into_parts();
        old.iter().try_for_each(|old| copy_rights(old, &file))?;
        let mut writer = BufWriter::new(&file);
        write(&mut writer)?;
        writer.into_inner()?;
        sync(&file)?;
        drop(file);
        replace(&temporary, &target, &folder)?;
        temporary.disable_cleanup(true);
        // The new file is in place by now, and not every system can open or sync a folder.
        let _unsupported = File::open(&folder).and_then(|folder| sync(&folder));
        Ok(())
    };
    attempt().map_err(|error: io::Error| format!("{}: cannot be saved: {error}", os_path.display()))
}

/// Waits until `file` is on its disk, as far as its file system can tell.
pub fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    // That is `F_FULLFSYNC` there, which network shares lack.
    #[cfg(target_vendor = "apple")]
    if let Err(error) = &synced
        && matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::ENOTTY | libc::EINVAL))
    {
        return Ok(rustix::fs::fsync(file)?);
    }
    synced
}

#[cfg(unix)]
fn copy_rights(old: &Metadata, new: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _only_root_may = fchown(new, Some(old.uid()), Some(old.gid()));
    new.set_permissions(old.permissions())
}

/// On Windows a file takes its rights from its folder.
#[cfg(not(unix))]
fn copy_rights(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

/// The file that writing to `path` would reach, which need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
