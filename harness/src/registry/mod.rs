//! What a program adds to the harness: its own passes.

pub(crate) mod guest;
mod name;

use shaderproof_translator::ir::Module;
use shaderproof_translator::passes::Custom;

pub use self::name::{InvalidName, Name};

/// The passes that a program offers by name, for [`enter_with`](crate::enter_with).
///
/// The runner and each of its workers build it anew, so it must come out the same every time.
#[derive(Clone, Debug, Default)]
pub struct Registry {
    passes: Vec<(Name, Custom)>,
}

impl Registry {
    /// That of the stock program.
    pub const fn new() -> Self {
        Self { passes: Vec::new() }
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

    fn new_name(&self, name: &str) -> Name {
        let name = name.parse().unwrap_or_else(|error| panic!("{error}"));
        assert!(self.passes().all(|taken| taken != name), "`{name}` is registered twice");
        name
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
