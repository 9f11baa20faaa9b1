//! Compresses postcard's output as it is produced, so that a large world's payload is never in memory whole.

use std::convert::Infallible;
use std::io::Write;

use postcard::ser_flavors::Flavor;

const COMPRESSION_LEVEL: i32 = 1;
const FAILURE_MESSAGE: &str = "compressing into memory does not fail";
/// One zstd block, which stays in the processor's cache.
const BUFFER_BYTES: usize = 128 << 10;

// A zstd frame (RFC 8878) starts with its magic number, a header descriptor and a window descriptor.
const DESCRIPTOR_OFFSET: usize = 4;
const CONTENT_SIZE_OFFSET: usize = 6;
const HAS_8_BYTE_CONTENT_SIZE: u8 = 0b1100_0000;

/// Its output is one zstd frame that states its decompressed size.
pub(super) struct Compressor {
    buffer: Vec<u8>,
    encoder: zstd::Encoder<'static, Vec<u8>>,
    compressed_count: u64,
}

impl Compressor {
    pub fn new() -> Compressor {
        let mut encoder = zstd::Encoder::new(Vec::new(), COMPRESSION_LEVEL).expect(FAILURE_MESSAGE);
        encoder.include_contentsize(false).expect(FAILURE_MESSAGE);
        Compressor { buffer: Vec::new(), encoder, compressed_count: 0 }
    }

    #[cold]
    fn compress_buffer(&mut self) {
        self.encoder.write_all(&self.buffer).expect(FAILURE_MESSAGE);
        self.compressed_count += self.buffer.len() as u64;
        self.buffer.clear();
    }
}

impl Flavor for Compressor {
    type Output = Vec<u8>;
    type PushError = Infallible;
    type FinalizeError = Infallible;

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> Result<(), Infallible> {
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    /// Only this checks whether the buffer is full: every animal has single bytes, but far fewer than varints.
    #[inline]
    fn try_push(&mut self, byte: u8) -> Result<(), Infallible> {
        if self.buffer.len() >= BUFFER_BYTES {
            self.compress_buffer();
        }
        self.buffer.push(byte);
        Ok(())
    }

    /// zstd writes a size only if it is told in advance, so this adds it to the header.
    fn finalize(mut self) -> Result<Vec<u8>, Infallible> {
        self.compress_buffer();
        let mut frame = self.encoder.finish().expect(FAILURE_MESSAGE);
        assert_eq!(frame[DESCRIPTOR_OFFSET], 0, "the frame has no optional field");
        frame[DESCRIPTOR_OFFSET] = HAS_8_BYTE_CONTENT_SIZE;
        frame.splice(CONTENT_SIZE_OFFSET..CONTENT_SIZE_OFFSET, self.compressed_count.to_le_bytes());
        Ok(frame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frame_states_the_size_of_a_payload_of_any_length() {
        for length in [0, 1, BUFFER_BYTES as u32 / 2, 300_000] {
            let value: (Vec<u32>, _) = ((0..length).collect(), "x".repeat(length as usize));
            let frame = postcard::serialize_with_flavor(&value, Compressor::new()).unwrap();
            let expected = postcard::to_vec(&value).unwrap();
            let size = zstd::zstd_safe::get_frame_content_size(&frame).unwrap();
            assert_eq!(size, Some(expected.len() as u64));
            assert_eq!(zstd::bulk::decompress(&frame, expected.len()).unwrap(), expected);
        }
    }
}
