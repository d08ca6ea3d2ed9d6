//! Results for people and for CI systems.

mod cause;
mod files;
mod html;
mod junit;
mod markdown;
mod overview;
pub mod terminal;
mod text;

pub use files::{FILES, PAGE, SIGNATURE, write};
