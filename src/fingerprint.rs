//! Hashes that are wide enough to stand for what was hashed. They mean nothing to another process.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::num::NonZeroUsize;

use once_cell::race::OnceNonZeroUsize;
use twox_hash::XxHash3_128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(u128);

impl Fingerprint {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        // Random, so that nobody can prepare two files with one fingerprint.
        static SEED: OnceNonZeroUsize = OnceNonZeroUsize::new();
        let seed = SEED.get_or_init(|| NonZeroUsize::MIN | RandomState::new().hash_one(0) as usize);
        Self(XxHash3_128::oneshot_with_seed(seed.get() as u64, bytes))
    }

    pub fn of(value: impl Hash) -> Self {
        let mut recorder = Recorder(Vec::new());
        value.hash(&mut recorder);
        Self::of_bytes(&recorder.0)
    }
}

/// Gathers what a value would feed to a hasher, since a `Hasher` gives only 64 bits.
struct Recorder(Vec<u8>);

impl Hasher for Recorder {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        Fingerprint::of_bytes(&self.0).0 as u64
    }
}
