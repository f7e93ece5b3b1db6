//! Writing a file so that it is always whole: the old one, or the new one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::file::require_regular;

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
        match (fs::metadata(&target), target.parent()) {
            (Ok(old), _) => require_regular(&old)?,
            (Err(_), Some(folder)) => fs::create_dir_all(folder)?,
            (Err(error), None) => return Err(error),
        }
        let temporary = AtomicWriteFile::open(&target)?;
        let mut writer = BufWriter::new(temporary.as_file());
        write(&mut writer)?;
        writer.into_inner()?;
        temporary.commit()
    };
    attempt().map_err(|error| format!("{}: cannot be saved: {error}", os_path.display()))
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
