//! One file as the target. It has no manifest, so it is always made again.

use std::fs;
use std::path::Path;

use super::manifest::Manifest;
use super::{MOVE_OR_FORCE, Problems, Target, in_the_way};
use crate::bytes::Bytes;
use crate::format;
use crate::storage::{self, Mounts};
use crate::syntax::Syntax;

pub struct Single<'a>(&'a Path);

impl<'a> Single<'a> {
    /// Refuses to replace a source file, which its binary form could not give back.
    pub fn open(path: &'a Path, force: bool) -> Result<Self, Problems> {
        let syntax = Syntax::of_name(&path.to_string_lossy());
        let is_source = !matches!(syntax, Syntax::Binary | Syntax::Raw)
            && path.is_file()
            && fs::read(path).is_ok_and(|bytes| !bytes.is_empty() && !format::is_binary(&bytes));
        if is_source && !force {
            Err(vec![in_the_way(path, MOVE_OR_FORCE)])
        } else {
            Ok(Self(path))
        }
    }
}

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
