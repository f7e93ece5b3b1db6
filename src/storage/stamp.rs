//! What a file's metadata says of its content.

use std::fs::Metadata;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

/// Longer than a clock tick of any file system that keeps fractions of a second.
const FINE_TICK: Duration = Duration::from_millis(50);
/// The same for those that do not. FAT counts in twos.
const COARSE_TICK: Duration = Duration::from_millis(2500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub len: u64,
    /// Since the Unix epoch.
    pub modified: Duration,
    /// The device and inode, where the system tells them.
    pub identity: Option<(u64, u64)>,
    /// The last change of any kind, which tools that preserve `modified` cannot hide.
    touched: Duration,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map(since_epoch).unwrap_or_default();
        #[cfg(unix)]
        let (identity, touched) = {
            use std::os::unix::fs::MetadataExt;
            let touched = Duration::from_secs(metadata.ctime().max(0) as u64)
                + Duration::from_nanos(metadata.ctime_nsec() as u64);
            (Some((metadata.dev(), metadata.ino())), touched)
        };
        #[cfg(not(unix))]
        let (identity, touched) = (None, modified);
        Self { len: metadata.len(), modified, identity, touched }
    }

    /// Unlike `==`, it lets a new link, name or owner pass.
    pub fn is_unwritten_since(&self, earlier: &Self) -> bool {
        (self.len, self.modified) == (earlier.len, earlier.modified)
    }

    /// Whether any other content, at the same path, is sure to have another stamp.
    pub fn is_conclusive(&self) -> bool {
        self.identity.is_some() && self.ambiguous_until().is_none()
    }

    /// See [`ambiguous_until`].
    pub fn ambiguous_until(&self) -> Option<Instant> {
        ambiguous_until(self.touched)
    }
}

/// For a file last written at `written`, the moment until which another write could get the same
/// timestamp, unless that moment has passed.
pub fn ambiguous_until(written: Duration) -> Option<Instant> {
    let tick = if written.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
    let age = since_epoch(SystemTime::now()).saturating_sub(written);
    (age < tick).then(|| Instant::now() + tick)
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}
