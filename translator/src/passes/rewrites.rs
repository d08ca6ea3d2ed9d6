//! The passes that a caller can switch on. Each is also a command-line flag.

use std::fmt;
use std::sync::Arc;

/// The optional passes.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Rewrites {
    /// Replace the author's names with `webgl_` and a hash
    #[arg(long, num_args = 0, default_missing_value = "", value_parser = |_: &str| Ok::<_, String>(NameHash::default()))]
    pub hash_names: Option<NameHash>,
    /// Read gl_DrawID from a uniform
    #[arg(long)]
    pub emulate_draw_id: bool,
    /// Keep indices of arrays, matrices and vectors in range
    #[arg(long, value_enum, value_name = "HOW", num_args = 0..=1, require_equals = true, default_missing_value = "clamp")]
    pub clamp_indices: Option<Clamping>,
    /// Round mediump and lowp results as the least precise device would
    #[arg(long)]
    pub emulate_precision: bool,
    /// Start local and global variables that have no initializer at zero
    #[arg(long)]
    pub zero_locals: bool,
    /// Start outputs at zero
    #[arg(long)]
    pub zero_outputs: bool,
    /// Give a name to each anonymous struct of a uniform
    #[arg(long)]
    pub name_structs: bool,
    /// Move samplers out of structs, as `variable_field`
    #[arg(long)]
    pub extract_samplers: bool,
    /// Gather loose uniforms into a block, after moving samplers out of structs
    #[arg(long)]
    pub gather_uniforms: bool,
}

/// How an index is kept in range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Clamping {
    /// With the built-in clamp()
    Clamp,
    /// With a function of integer comparisons, for languages whose clamp() takes only floats
    Function,
}

/// The function that hashes names. The default is 64-bit FNV-1a.
#[derive(Clone)]
pub struct NameHash(Arc<dyn Fn(&str) -> u64 + Send + Sync>);

impl NameHash {
    /// A caller's own function.
    pub fn new(hash: impl Fn(&str) -> u64 + Send + Sync + 'static) -> Self {
        Self(Arc::new(hash))
    }

    /// The hash of a name.
    pub fn of(&self, name: &str) -> u64 {
        self.0(name)
    }
}

impl Default for NameHash {
    fn default() -> Self {
        Self::new(|name| {
            name.bytes()
                .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        })
    }
}

impl fmt::Debug for NameHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("NameHash")
    }
}
