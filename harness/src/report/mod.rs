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
mod scorecard;
pub mod terminal;
mod text;

pub use cause::cause;
pub use files::{FILES, PAGE, SIGNATURE, write};
pub use list::List;
pub use scorecard::Scorecard;
