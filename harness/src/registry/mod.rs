//! What a program adds to the harness: its own passes and emitters.

mod choice;
mod emitter;
mod file;
pub(crate) mod guest;
mod name;

use std::fmt;
use std::sync::Arc;

use shaderproof_translator::ir::Module;
use shaderproof_translator::passes::Custom;

pub use self::choice::Choice;
pub use self::emitter::{Base, Bindings, Convention, Emitter, Input, Refusal, Request};
pub(crate) use self::file::CommandEmitter;
pub use self::name::{InvalidName, Name};

/// The passes and emitters that a program offers by name, for [`enter_with`](crate::enter_with).
///
/// The runner and each of its workers build it anew, so it must come out the same every time.
#[derive(Clone, Default)]
pub struct Registry {
    passes: Vec<(Name, Custom)>,
    emitters: Vec<(Name, Arc<dyn Emitter>)>,
}

impl fmt::Debug for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.passes()).entries(self.emitters().map(|(name, _)| name)).finish()
    }
}

impl Registry {
    /// That of the stock program.
    pub const fn new() -> Self {
        Self { passes: Vec::new(), emitters: Vec::new() }
    }

    /// Adds a pass, which gets each stage's module between the front end and the emitter. The module is verified after it.
    ///
    /// # Panics
    ///
    /// If `name` is not a valid [`Name`], or is taken.
    #[must_use]
    pub fn pass(
        mut self,
        name: &'static str,
        run: impl Fn(&mut Module) -> shaderproof_translator::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.passes.push((self.new_name(name), Custom::new(name, run)));
        self
    }

    /// Adds an emitter, for `--emitter NAME` or a [`Route`](crate::route::Route).
    ///
    /// # Panics
    ///
    /// If `name` is not a valid [`Name`], or is taken.
    #[must_use]
    pub fn emitter(mut self, name: &str, emitter: impl Emitter + 'static) -> Self {
        self.emitters.push((self.new_name(name), Arc::new(emitter)));
        self
    }

    fn new_name(&self, name: &str) -> Name {
        let name = name.parse().unwrap_or_else(|error| panic!("{error}"));
        assert!(!self.is_taken(name), "`{name}` is registered twice");
        name
    }

    /// Results would not tell a pass from an emitter of the same name.
    pub(crate) fn is_taken(&self, name: Name) -> bool {
        self.passes().chain(self.emitters().map(|(name, _)| name)).any(|taken| taken == name)
    }

    /// The emitters, in the order that they were added.
    pub fn emitters(&self) -> impl Iterator<Item = (Name, &Arc<dyn Emitter>)> {
        self.emitters.iter().map(|(name, emitter)| (*name, emitter))
    }

    pub(crate) fn find_emitter(&self, name: Name) -> Result<Arc<dyn Emitter>, String> {
        let found = self.emitters().find(|own| own.0 == name).map(|own| Arc::clone(own.1));
        found.ok_or_else(|| format!("there is no emitter `{name}`"))
    }

    /// The names of the passes, in the order that they were added.
    pub fn passes(&self) -> impl Iterator<Item = Name> {
        self.passes.iter().map(|pass| pass.0)
    }

    /// The pass of this name, or a message that lists those that there are.
    pub(crate) fn find_pass(&self, name: Name) -> Result<&Custom, String> {
        self.passes.iter().find(|pass| pass.0 == name).map(|pass| &pass.1).ok_or_else(|| {
            match Vec::from_iter(self.passes().map(|name| name.to_string())).join(", ").as_str() {
                "" => format!("there is no pass `{name}`: this program registers none"),
                names => format!("there is no pass `{name}`; this program's are {names}"),
            }
        })
    }
}
