//! What a run made, and from what. It holds no time or path of the machine, so equal sources give
//! equal manifests.

use twox_hash::XxHash3_64;

use super::Input;
use crate::storage::{MapPolicy, Mounts, NoHost, PACK_FOLDER};

const MAGIC: &[u8; 8] = b"RESPACK1";
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, PartialEq, bincode::Encode, bincode::Decode)]
pub struct Record {
    pub name: String,
    pub recipe: u64,
    pub inputs: Vec<Input>,
    pub output: u64,
}

#[derive(Default, PartialEq, bincode::Encode, bincode::Decode)]
pub struct Manifest {
    /// Sorted by name.
    pub records: Vec<Record>,
    /// The names and digests of older outputs, which a run that was cut short may have left.
    pub retired: Vec<(String, u64)>,
}

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MAX_BYTES>()
}

impl Manifest {
    pub fn name() -> String {
        format!("{PACK_FOLDER}/manifest")
    }

    /// One that is missing or damaged is empty, so that everything is made again.
    pub fn read(target: &Mounts) -> Self {
        let bytes = target.read(&Self::name(), MapPolicy::Never, &NoHost).ok();
        bytes.and_then(|bytes| Self::from_bytes(bytes.get().ok()?)).unwrap_or_default()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (checksum, body) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
        if u64::from_le_bytes(*checksum) != XxHash3_64::oneshot(body) {
            return None;
        }
        bincode::decode_from_slice(body, config()).ok().map(|(manifest, _)| manifest)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = bincode::encode_to_vec(self, config()).expect("a vector takes any size");
        [MAGIC, &XxHash3_64::oneshot(&body).to_le_bytes(), &body[..]].concat()
    }

    pub fn find(&self, name: &str) -> Option<&Record> {
        let position = self.records.binary_search_by(|record| record.name.as_str().cmp(name));
        position.ok().map(|position| &self.records[position])
    }

    /// The name and digest of every output that may be in the target.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, u64)> {
        let current = self.records.iter().map(|record| (record.name.as_str(), record.output));
        current.chain(self.retired.iter().map(|(name, digest)| (name.as_str(), *digest)))
    }
}
