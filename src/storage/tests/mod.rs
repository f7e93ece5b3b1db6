mod changes;
mod folders;
#[cfg(unix)]
mod mappings;
mod saving;
mod snapshots;
mod zips;

use std::fs;
use std::sync::Arc;

use super::fixtures::*;
use super::*;

fn text(mounts: &Mounts, name: &str, host: &dyn Host) -> Result<String, String> {
    let bytes = mounts.read(name, MapPolicy::Always, host)?;
    Ok(String::from_utf8_lossy(&bytes.read(0..bytes.len())?).into_owned())
}

fn witness(mounts: &Mounts, name: &str, host: &dyn Host) -> Witness {
    mounts.locate(name, host).unwrap().read(MapPolicy::Always).1
}
