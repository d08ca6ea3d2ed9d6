//! A caller's own pass, for [`Rewrites`](super::Rewrites) to run wherever it runs the built-in ones.

use std::fmt;
use std::sync::Arc;

use crate::ir::{Module, verify};
use crate::{Error, Place, Result};

type Run = dyn Fn(&mut Module) -> Result<()> + Send + Sync;

/// A function that changes a module, and the name that errors give it.
#[derive(Clone)]
pub struct Custom {
    name: &'static str,
    run: Arc<Run>,
}

impl Custom {
    /// `run` gets each stage's module, which has at least one entry point.
    pub fn new(name: &'static str, run: impl Fn(&mut Module) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { name, run: Arc::new(run) }
    }

    /// Runs the pass and verifies what it leaves, so that its mistakes never reach an emitter.
    pub fn apply(&self, module: &mut Module) -> Result<()> {
        (self.run)(module)?;
        verify(module).map_err(|error| {
            Error::invalid(Place::Module, format_args!("the pass `{}` left an invalid module: {error}", self.name))
        })
    }
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
