//! Finding a bug and saying whose it is.

pub(crate) mod bisect;
pub mod blame;
pub(crate) mod compare;
mod destination;
pub(crate) mod export;
pub(crate) mod reduce;
mod station;
