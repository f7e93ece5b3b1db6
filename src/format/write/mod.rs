//! Writes a [`Tree`]. The bytes depend on the value alone, not on how it was built.

mod census;
mod column;
mod numbers;

use census::Census;
use column::Columns;
use numbers::{bit_width, put_bits, put_fields, put_string, put_varint};
use twox_hash::XxHash3_64;

use super::error::Error;
use super::header::{BUILT, Fields, HEADER_LEN, Header, MAGIC, VERSION};
use super::tree::{Blob, ShapeNode, TableId, Tree, Value};
use super::values::{Values, reserve};
use super::wire::{
    BLOCK, CHECKSUM, EMPTY_TABLE_AT, HEAD_BITS, NARROW, SHAPED, block_checksum, bucket_count,
    bucket_of,
};
use crate::bytes::{ALIGNMENT, Bytes};

/// About what a table takes in a file beyond its size in the tree.
const ROOM_FOR_HEAD: usize = 64;

/// A file that stays in this process: it has no checksums, and its blobs are left where they are.
pub struct Unsealed {
    pub bytes: Vec<u8>,
    pub header: Header,
    pub blobs: Vec<Bytes>,
}

/// The file for `tree`. `is_built` records that its type's `build` has run.
pub fn write(tree: &Tree, is_built: bool) -> Result<Vec<u8>, Error> {
    let (mut file, mut fields, blobs) = write_values(tree)?;
    let blob_bytes: usize = blobs.iter().map(|blob| blob.len() + ALIGNMENT).sum();
    let room = blob_bytes + (file.len() + blob_bytes).div_ceil(BLOCK) * CHECKSUM;
    file.try_reserve_exact(room).map_err(|_| Error::Unreadable("not enough memory"))?;
    for blob in &blobs {
        file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
        for piece in blob.pieces() {
            file.extend_from_slice(&piece.map_err(Error::Unreadable)?);
        }
    }
    fields.flags = if is_built { BUILT } else { 0 };
    seal(&mut file, fields);
    Ok(file)
}

pub fn write_unsealed(tree: &Tree) -> Result<Unsealed, Error> {
    let (mut bytes, mut fields, blobs) = write_values(tree)?;
    fields.body_len = (bytes.len() - HEADER_LEN) as u64;
    // The reader loads 8 bytes at a time, and counts on a checksum after the body for that.
    bytes.extend([0; CHECKSUM]);
    bytes.shrink_to_fit();
    Ok(Unsealed { bytes, header: Header(fields), blobs })
}

/// Gives an edited file valid checksums again, so that a test of the reader gets past them.
pub fn reseal(file: &mut Vec<u8>) {
    if let Some(fields) = Fields::from_bytes(file).filter(|_| file.len() >= HEADER_LEN) {
        let body_len = usize::try_from(fields.body_len).unwrap_or(usize::MAX);
        file.truncate(body_len.saturating_add(HEADER_LEN));
        seal(file, fields);
    }
}

/// Completes the header of `file` and adds the checksums of its body.
fn seal(file: &mut Vec<u8>, mut fields: Fields) {
    let body = &file[HEADER_LEN..];
    fields.body_len = body.len() as u64;
    fields.content_id = XxHash3_64::oneshot(body);
    let blocks = body.chunks(BLOCK).enumerate();
    let checksums: Vec<_> =
        blocks.map(|(index, block)| block_checksum(fields.content_id, index, block)).collect();
    file.extend_from_slice(checksums.as_flattened());
    file[..HEADER_LEN].copy_from_slice(&fields.to_bytes());
}

/// Room for the header, then all of the body but the blobs' bytes.
fn write_values(tree: &Tree) -> Result<(Vec<u8>, Fields, Vec<Bytes>), Error> {
    let census = Census::of(tree);
    let blob_bytes = |&id: &u32| match &tree.blobs[id as usize] {
        Blob::Bytes(bytes) => Ok(bytes.clone()),
        Blob::File(_) => Err(Error::Unreadable("a $blob can only be read from a mounted file")),
    };
    let blobs = census.blobs.ids.iter().map(blob_bytes).collect::<Result<Vec<_>, _>>()?;
    let mut columns = Columns::new(tree, &census);

    let mut file = Vec::with_capacity(HEADER_LEN + tree.strings.total_bytes() + tree.value_count);
    file.resize(HEADER_LEN + EMPTY_TABLE_AT + 1, 0);
    let entry_bits = put_records(&mut file, &mut columns, &blobs);
    for &id in &census.tables {
        let node = tree.node(id);
        let values = node.values;
        if !values.is_empty() || tree.is_empty_array(Value::Table(TableId(id))) {
            let at = (file.len() - HEADER_LEN) as u64;
            let head = match node.shape {
                Some(shape) => u64::from(census.shapes.index(shape)) << HEAD_BITS | SHAPED,
                None => (values.len() as u64) << HEAD_BITS,
            };
            reserve(&mut file, values.bytes.len() + ROOM_FOR_HEAD);
            let head_at = file.len();
            put_varint(&mut file, head);
            columns.put(&mut file, head_at, at, values);
            columns.table_offsets[id as usize] = at;
        }
    }
    let root = (file.len() - HEADER_LEN) as u64;
    columns.put_tagged(&mut file, root, tree.root);
    if !blobs.is_empty() {
        file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
    }
    let fields = Fields {
        magic: MAGIC,
        version: VERSION,
        flags: 0,
        content_id: 0,
        body_len: 0,
        root,
        blobs_at: (file.len() - HEADER_LEN) as u64,
        entry_bits: entry_bits.into(),
        strings: census.strings.ids.len() as u32,
        links: census.links.ids.len() as u32,
        shapes: census.shapes.ids.len() as u32,
        blobs: blobs.len() as u32,
    };
    Ok((file, fields, blobs))
}

/// Writes the directory and the records that it points to, and returns the width of its entries.
fn put_records(file: &mut Vec<u8>, columns: &mut Columns<'_>, blobs: &[Bytes]) -> u8 {
    let (tree, census) = (columns.tree, columns.census);
    let mut records = Vec::new();
    let mut directory = Vec::new();
    for &id in census.strings.ids.iter().chain(&census.links.ids) {
        directory.push(records.len() as u64);
        put_string(&mut records, tree.string(super::tree::StrId(id)));
    }
    for &id in &census.shapes.ids {
        directory.push(records.len() as u64);
        put_shape(&mut records, columns, &tree.shape(id));
    }
    let mut blob_at = 0;
    for blob in blobs {
        directory.push(records.len() as u64);
        put_varint(&mut records, blob_at as u64);
        put_varint(&mut records, blob.len() as u64);
        blob_at = (blob_at + blob.len()).next_multiple_of(ALIGNMENT);
    }
    let entry_bits = bit_width(directory.last().copied().unwrap_or(0));
    put_fields(file, entry_bits, directory.into_iter());
    file.extend_from_slice(&records);
    entry_bits
}

fn put_shape(out: &mut Vec<u8>, columns: &mut Columns<'_>, shape: &ShapeNode<'_>) {
    let tree = columns.tree;
    let keys = shape.keys;
    put_varint(out, shape.len as u64);
    let head_at = out.len();
    put_varint(out, (keys.len() as u64) << HEAD_BITS);
    if keys.len() > NARROW {
        put_buckets(out, tree, keys);
    }
    columns.put(out, head_at, 0, keys);
}

fn put_buckets(out: &mut Vec<u8>, tree: &Tree, keys: Values<'_>) {
    let string_keys = keys.filter(|key| matches!(key, Value::Str(_))).count();
    put_varint(out, string_keys as u64);
    if string_keys == 0 {
        return;
    }
    let buckets = bucket_count(string_keys);
    let place = |(position, key): (usize, Value)| match key {
        Value::Str(id) => Some((bucket_of(tree.string(id), buckets) as u32, position as u32)),
        _ => None,
    };
    let placed = || keys.enumerate().filter_map(place);
    // A counting sort: each count becomes its bucket's start, and then steps up to its end.
    let mut starts = vec![0u32; buckets + 1];
    for (bucket, _) in placed() {
        starts[bucket as usize + 1] += 1;
    }
    for bucket in 1..=buckets {
        starts[bucket] += starts[bucket - 1];
    }
    let mut positions = vec![0u32; string_keys];
    put_bits(out, string_keys as u64, starts.iter().copied().map(u64::from));
    for (bucket, position) in placed() {
        positions[starts[bucket as usize] as usize] = position;
        starts[bucket as usize] += 1;
    }
    put_bits(out, keys.len() as u64 - 1, positions.into_iter().map(u64::from));
}
