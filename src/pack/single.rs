//! One file as the target. It has no manifest, so it is always made again.

use std::fs;
use std::path::Path;

use super::manifest::Manifest;
use super::{MOVE_OR_FORCE, Problems, Target, in_the_way};
use crate::bytes::Bytes;
use crate::format;
use crate::storage::{self, Mounts};
use crate::syntax::Syntax;

pub struct Single<'a> {
    pub path: &'a Path,
    pub force: bool,
}

impl Single<'_> {
    /// Whether the file at the target could be what an earlier run made of the source `name`.
    fn may_replace(&self, name: &str, new: &Bytes) -> bool {
        let is_namesake = self.path.file_name() == Path::new(name).file_name();
        let is_output = |old: Vec<u8>| {
            old.is_empty() || format::is_binary(&old) || new.equals(&old.into()) == Ok(true)
        };
        self.force
            || !self.path.is_file()
            || Syntax::of_name(&self.path.to_string_lossy()) == Syntax::Binary
            || is_namesake && format::starts_binary(new) == Ok(false)
            || fs::read(self.path).is_ok_and(is_output)
    }
}

impl Target for Single<'_> {
    type Staged = Bytes;

    fn previous(&self) -> Option<&Mounts> {
        None
    }

    fn stage(&self, name: &str, bytes: Bytes) -> Result<Bytes, String> {
        if !self.may_replace(name, &bytes) {
            return Err(in_the_way(self.path, MOVE_OR_FORCE));
        }
        Ok(bytes)
    }

    fn commit(
        &self,
        _: &Manifest,
        _: Manifest,
        staged: Vec<Option<Bytes>>,
    ) -> Result<usize, Problems> {
        let save = |bytes: Bytes| storage::save_with(self.path, |file| bytes.write_to(file));
        staged.into_iter().flatten().try_for_each(save).map_err(|cause| vec![cause])?;
        Ok(0)
    }
}
