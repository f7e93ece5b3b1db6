//! Mounts whose files the host reads itself.

use std::time::Duration;

use super::stamp::ambiguous_until;
use super::version::{Doubt, Reading, Version, hash};
use crate::path;

/// The functions of table mounts. They run Lua, so only the Lua thread may call them. `mount` is
/// the mount's id; names are the host's own, with the mount's `root` and without its `at`.
pub trait Host {
    /// `None` if there is no such file.
    fn read(&self, mount: u32, name: &str) -> Result<Option<Vec<u8>>, String>;

    /// In seconds. `None` if there is no such file, or if the mount cannot tell.
    fn mtime(&self, mount: u32, name: &str) -> Result<Option<f64>, String>;

    /// The whole names of all files below `dir`, which is empty for the top.
    fn list(&self, mount: u32, dir: &str) -> Result<Vec<String>, String>;
}

/// For callers that have no table mounts, or are not on the Lua thread.
pub struct NoHost;

const NO_HOST: &str = "a table mount can only be read from Lua";

impl Host for NoHost {
    fn read(&self, _: u32, _: &str) -> Result<Option<Vec<u8>>, String> {
        Err(NO_HOST.to_owned())
    }

    fn mtime(&self, _: u32, _: &str) -> Result<Option<f64>, String> {
        Err(NO_HOST.to_owned())
    }

    fn list(&self, _: u32, _: &str) -> Result<Vec<String>, String> {
        Err(NO_HOST.to_owned())
    }
}

/// One table mount, for the length of a call on the Lua thread.
pub struct Hosted<'a> {
    pub host: &'a dyn Host,
    pub id: u32,
}

impl Hosted<'_> {
    pub fn read(&self, name: &str) -> Option<Reading> {
        // Asked first, so that a write between the two calls shows as a change. It may well raise
        // for a file that is not there, so its error counts only once there is one.
        let mtime = self.mtime(name);
        let content = self.host.read(self.id, name).transpose()?;
        let written = mtime.clone().unwrap_or_default();
        let until =
            written.and_then(|it| Duration::try_from_secs_f64(it).ok()).and_then(ambiguous_until);
        let known = content.as_deref().ok();
        let version = Version::Hosted {
            mtime: written,
            hash: known.map(hash),
            doubt: known.zip(until).map(|(content, until)| Doubt::new(content, until)),
        };
        Some(Reading { bytes: content.and_then(|it| mtime.map(|_| it.into())), version })
    }

    /// While `polling`, a mount that has no `mtime` is never read.
    pub fn holds(&self, name: &str, polling: bool) -> bool {
        (!polling || matches!(self.mtime(name), Ok(Some(_))))
            && !matches!(self.host.read(self.id, name), Ok(None))
    }

    pub fn changed(
        &self,
        name: &str,
        mtime: Option<f64>,
        old_hash: Option<u64>,
        doubt: Option<&Doubt>,
        polling: bool,
    ) -> bool {
        let hash_now = || self.host.read(self.id, name).ok().flatten().as_deref().map(hash);
        if self.mtime(name).unwrap_or_default() != mtime {
            true
        } else if mtime.is_some() && old_hash.is_some() {
            doubt.is_some_and(|doubt| doubt.finds_change(hash_now))
        } else {
            !polling && (old_hash.is_none() || hash_now() != old_hash)
        }
    }

    fn mtime(&self, name: &str) -> Result<Option<f64>, String> {
        Ok(self.host.mtime(self.id, name)?.filter(|seconds| !seconds.is_nan()))
    }

    pub fn list(&self, folder: &str) -> Result<Vec<String>, String> {
        // A name that is refused stays in the list, so that loading it says why.
        let normal = |name: String| path::normalize(&name, None).unwrap_or(name);
        Ok(self.host.list(self.id, folder)?.into_iter().map(normal).collect())
    }
}
