//! The frame around a snapshot's payload: versioned, checksummed and compressed.
//!
//! Eight bytes of magic; the format, the length of the rest and its XXH3 hash, each as a little-endian
//! `u64`; then one zstd frame that states its decompressed size.

use refugium_scenario::format::format_thousands;
use refugium_scenario::{Error, Result};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::compressor::Compressor;

/// The format that this release writes. It reads all earlier ones.
pub const SNAPSHOT_FORMAT: u64 = 2;

const MAGIC: &[u8; 8] = b"\x89REFUGE\n";
const HEADER_SIZE: usize = 32;

/// Whether a file that starts with `prefix` is a snapshot, possibly a truncated one.
pub fn is_snapshot(prefix: &[u8]) -> bool {
    !prefix.is_empty() && MAGIC.starts_with(&prefix[..prefix.len().min(MAGIC.len())])
}

pub(super) fn encode_frame(payload: &impl Serialize) -> Vec<u8> {
    let compressed = postcard::serialize_with_flavor(payload, Compressor::new()).expect("plain data");
    let header = [SNAPSHOT_FORMAT, compressed.len() as u64, xxh3_64_with_seed(&compressed, SNAPSHOT_FORMAT)];
    [MAGIC, header.map(u64::to_le_bytes).as_flattened(), &compressed].concat()
}

/// Returns the format and the payload, which must not exceed `max_bytes`.
pub(super) fn decode_frame(bytes: &[u8], max_bytes: u64) -> Result<(u64, Vec<u8>)> {
    if !is_snapshot(bytes) {
        return Err(Error::input("this is not a snapshot"));
    }
    let Some((header, compressed)) = bytes.split_first_chunk::<HEADER_SIZE>() else {
        return Err(Error::input("the snapshot is truncated"));
    };
    let [format, length, hash] = [1, 2, 3].map(|index| u64::from_le_bytes(header.as_chunks().0[index]));
    if format > SNAPSHOT_FORMAT {
        return Err(build_newer_release_error(format!(
            "is of format {format}, and this release reads up to {SNAPSHOT_FORMAT}"
        )));
    }
    if (compressed.len() as u64) < length {
        let actual = format_thousands(bytes.len() as u64);
        let expected = format_thousands(length.saturating_add(HEADER_SIZE as u64));
        return Err(Error::input(format!(
            "the snapshot is truncated: it has {actual} of its {expected} bytes"
        )));
    }
    if compressed.len() as u64 != length || xxh3_64_with_seed(compressed, format) != hash {
        return Err(Error::input("the snapshot has been altered: its checksum does not match"));
    }
    let Ok(Some(size)) = zstd::zstd_safe::get_frame_content_size(compressed) else {
        return Err(build_corruption_error("its zstd frame has no content size"));
    };
    if size > max_bytes {
        let limit = format_thousands(max_bytes);
        return Err(Error::input(format!("the snapshot unpacks to more than the limit of {limit} bytes")));
    }
    let mut payload = Vec::new();
    if payload.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX)).is_err() {
        let size = format_thousands(size);
        return Err(Error::system(format!("there is no memory for the snapshot's {size} bytes")));
    }
    let mut decompressor = zstd::bulk::Decompressor::new().map_err(Error::system)?;
    decompressor.decompress_to_buffer(compressed, &mut payload).map_err(build_corruption_error)?;
    Ok((format, payload))
}

pub(super) fn build_corruption_error(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("the snapshot is damaged: {cause}"))
}

pub(super) fn build_newer_release_error(evidence: String) -> Error {
    Error::input(format!("the snapshot is from a newer release: it {evidence}"))
        .help("open it with the newer release")
}
