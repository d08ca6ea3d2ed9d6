//! Finding a bug and saying whose it is.

pub mod blame;
