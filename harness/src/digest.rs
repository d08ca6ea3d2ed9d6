//! Hashes that are stored, and so must be the same on every machine.

use std::fmt::{self, Debug, Write};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// A 64-bit XXH3 hash. It is stored as text, since many readers of JSON round numbers to 53 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub u64);

impl Digest {
    /// The hash of `bytes`.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(xxh3_64(bytes.as_ref()))
    }

    /// The hash of what this one stands for, followed by `bytes`.
    pub fn and(self, bytes: impl AsRef<[u8]>) -> Self {
        self.and_digest(Self::of(bytes))
    }

    /// The hash of two hashes.
    pub fn and_digest(self, next: Self) -> Self {
        Self::of([self.0, next.0].map(u64::to_le_bytes).as_flattened())
    }

    /// Like [`and`](Self::and), for the `Debug` text of a value. That holds only within one build of the harness.
    pub(crate) fn and_value(self, value: &impl Debug) -> Self {
        struct Text(Xxh3Default);

        impl Write for Text {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.update(text.as_bytes());
                Ok(())
            }
        }

        let mut text = Text(Xxh3Default::new());
        let _ = write!(text, "{value:?}");
        self.and_digest(Self(text.0.digest()))
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0))
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::from_str_radix(&String::deserialize(deserializer)?, 16).map(Self).map_err(de::Error::custom)
    }
}

/// The hash of a set, which does not depend on its order.
impl std::iter::Sum for Digest {
    fn sum<I: Iterator<Item = Self>>(members: I) -> Self {
        Self(members.fold(0, |sum, member| sum.wrapping_add(member.0)))
    }
}
