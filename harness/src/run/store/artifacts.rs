//! Where the files of a failure go, in names that every file system and artifact store takes.

use std::path::{Path, PathBuf};

use crate::digest::Digest;
use crate::run::results::Record;

/// The most bytes in one name. File systems allow 255.
const NAME_BYTES: usize = 200;
/// How many bytes are kept from each end of a longer name.
const END_BYTES: usize = 80;

/// The path from the output folder of the file `name` of `record`.
pub(super) fn path(record: &Record, name: &str) -> PathBuf {
    let case = record.case.to_folder();
    let case = case.iter().map(|part| part.to_string_lossy());
    let parts = case.chain([&record.target, record.driver.as_str(), name].map(Into::into));
    Path::new("artifacts").join(parts.map(|part| portable(&part)).collect::<PathBuf>())
}

/// `name` has its `%` encoded already. A leading dot would make CI systems leave the file out.
fn portable(name: &str) -> String {
    let mut encoded = String::new();
    for (index, character) in name.char_indices() {
        if "\"<>|*?:\\/".contains(character) || (index == 0 && character == '.') {
            encoded += &format!("%{:02X}", u32::from(character));
        } else {
            encoded.push(character);
        }
    }
    if encoded.len() <= NAME_BYTES {
        return encoded;
    }
    let boundary = |from: usize| (from..).find(|&index| encoded.is_char_boundary(index)).unwrap_or(from);
    let (start, end) = (&encoded[..boundary(END_BYTES)], &encoded[boundary(encoded.len() - END_BYTES)..]);
    format!("{start}~{:016x}~{end}", Digest::of(name).0)
}
