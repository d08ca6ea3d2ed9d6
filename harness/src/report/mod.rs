//! Results for people and for CI systems.

pub mod bisection;
mod cause;
pub mod changes;
mod files;
mod html;
mod junit;
mod list;
mod markdown;
mod overview;
pub mod terminal;
mod text;

pub use cause::cause;
pub use files::{FILES, PAGE, SIGNATURE, write};
pub use list::List;
