//! One file as the target. It has no manifest, so it is always made again.

use std::path::Path;

use super::manifest::Manifest;
use super::{Problems, Target};
use crate::bytes::Bytes;
use crate::storage::{self, Mounts};

pub struct Single<'a>(pub &'a Path);

impl Target for Single<'_> {
    type Staged = Bytes;

    fn previous(&self) -> Option<&Mounts> {
        None
    }

    fn stage(&self, _: &str, bytes: Bytes) -> Result<Bytes, String> {
        Ok(bytes)
    }

    fn commit(
        &self,
        _: &Manifest,
        _: Manifest,
        staged: Vec<Option<Bytes>>,
    ) -> Result<usize, Problems> {
        let save = |bytes: Bytes| storage::save(self.0, bytes.get()?);
        staged.into_iter().flatten().try_for_each(save).map_err(|cause| vec![cause])?;
        Ok(0)
    }
}
