//! Hashes that show whether data have changed.

use twox_hash::XxHash3_128;

/// A hash of what has been read. XXH3's values are fixed by its specification.
#[derive(Default)]
pub(crate) struct Digest(Box<XxHash3_128>);

impl Digest {
    pub fn add(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    pub fn text(&self) -> String {
        format!("{:032x}", self.0.finish_128())
    }
}

/// Whether two digests show that the data have changed.
///
/// Nothing is shown by an empty digest, or by the shorter kind that version 0.1.0 wrote.
pub fn has_changed(earlier: &str, now: &str) -> bool {
    earlier.len() == now.len() && earlier != now
}
