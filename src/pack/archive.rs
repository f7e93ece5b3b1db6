//! A zip as the target. It is replaced whole, or not at all. Entries that another program added
//! to it are kept, unless the run is forced.

use std::path::Path;

use super::convert::{digest, digest_of};
use super::manifest::{Manifest, Record};
use super::{MOVE_OR_FORCE, Problems, Target, in_the_way};
use crate::bytes::Bytes;
use crate::pool::parallel_map;
use crate::storage::{MapPolicy, Mount, Mounts, NoHost, ZipEntry, save_zip};

/// How many unchanged entries are held in memory on their way to the new zip.
const BATCH: usize = 256;

pub struct Archive<'a> {
    path: &'a Path,
    previous: Option<Mounts>,
    force: bool,
    threads: Option<usize>,
}

impl<'a> Archive<'a> {
    /// Refuses a zip that another program made, as all that it holds would be lost.
    pub fn open(path: &'a Path, force: bool, threads: Option<usize>) -> Result<Self, Problems> {
        let previous = Mount::open(0, path, "", "").ok().map(|zip| Mounts::new(vec![zip.into()]));
        let is_foreign = |zip: &Mounts| {
            zip.read_if_present(&Manifest::name(), MapPolicy::Never, &NoHost).is_none()
        };
        if !force && previous.as_ref().is_some_and(is_foreign) {
            return Err(vec![in_the_way(path, MOVE_OR_FORCE)]);
        }
        Ok(Self { path, previous, force, threads })
    }

    fn carry_over(&self, record: &Record) -> Result<ZipEntry, String> {
        let name = &record.name;
        let previous = self.previous.as_ref();
        match previous.and_then(|zip| zip.read_if_present(name, MapPolicy::Binary, &NoHost)) {
            Some(bytes) if digest(name, &bytes)? == record.output => ZipEntry::new(name, bytes),
            _ => Err("another program changed it while it was being packed".to_owned()),
        }
    }

    /// The entries that were added or edited since the last run, and that `new` does not replace.
    fn others(&self, old: &Manifest, new: &Manifest) -> Result<Vec<String>, String> {
        let Some(zip) = self.previous.as_ref().filter(|_| !self.force) else {
            return Ok(Vec::new());
        };
        let is_ours = |name: &str| {
            let is_intact =
                |it: &Record| digest_of(zip, name, &NoHost).is_none_or(|d| d == it.output);
            new.find(name).is_some() || old.find(name).is_some_and(is_intact)
        };
        Ok(zip.list("", &NoHost)?.into_iter().filter(|name| !is_ours(name)).collect())
    }
}

impl Target for Archive<'_> {
    type Staged = ZipEntry;

    fn previous(&self) -> Option<&Mounts> {
        self.previous.as_ref()
    }

    fn stage(&self, name: &str, bytes: Bytes) -> Result<ZipEntry, String> {
        ZipEntry::new(name, bytes)
    }

    fn commit(
        &self,
        old: &Manifest,
        new: Manifest,
        staged: Vec<Option<ZipEntry>>,
    ) -> Result<usize, Problems> {
        let is_same = new == *old && staged.iter().all(Option::is_none);
        if is_same && self.previous.is_some() && !self.force {
            return Ok(0);
        }
        let others = self.others(old, &new).map_err(|cause| vec![cause])?;
        let added = self.previous.iter().flat_map(|zip| {
            let entry = |name| ZipEntry::new(name, zip.read(name, MapPolicy::Binary, &NoHost)?);
            others.iter().map(String::as_str).map(entry)
        });
        let kept: Vec<_> =
            new.records.iter().zip(&staged).filter(|it| it.1.is_none()).map(|it| it.0).collect();
        let mut carried = kept.chunks(BATCH).flat_map(|batch| {
            parallel_map(self.threads, batch, |record| self.carry_over(record), |_, _| {})
        });
        let entries = staged.into_iter().filter_map(|own| own.map(Ok).or_else(|| carried.next()));
        let manifest = ZipEntry::new(&Manifest::name(), new.to_bytes().into());
        save_zip(self.path, entries.chain(added).chain([manifest])).map_err(|cause| vec![cause])?;
        let is_removed = |it: &&Record| new.find(&it.name).is_none() && !others.contains(&it.name);
        Ok(old.records.iter().filter(is_removed).count())
    }
}
