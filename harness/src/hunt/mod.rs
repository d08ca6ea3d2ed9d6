//! Finding a bug and saying whose it is.

pub(crate) mod bisect;
pub mod blame;
pub(crate) mod compare;
