//! Replaces the author's names with hashes, so that none reaches a driver's compiler.
//!
//! ```text
//! uniform Light { vec4 colour; } sun;  →  uniform webgl_9c1e… { vec4 webgl_04b7…; } webgl_5f20…;
//! ```
//!
//! One name always gives one hash, so stages that are translated apart still match.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::emulate_draw_id::DRAW_ID;
use crate::ir::{Module, Name, Names, Table, Value};
use crate::{Error, Place, Result};

/// Each of the author's names, and what replaces it.
pub type NameMap = BTreeMap<String, String>;

/// The function that hashes names. The default is 64-bit FNV-1a.
#[derive(Clone)]
pub struct NameHash(Arc<dyn Fn(&str) -> u64 + Send + Sync>);

impl NameHash {
    /// A caller's own function.
    pub fn new(hash: impl Fn(&str) -> u64 + Send + Sync + 'static) -> Self {
        Self(Arc::new(hash))
    }

    /// What replaces a name. The language's own names stay, and so does the one that a host sets the draw by.
    pub fn rename(&self, name: &str) -> Option<String> {
        (!name.is_empty() && !name.starts_with("gl_") && name != DRAW_ID).then(|| format!("webgl_{:x}", self.0(name)))
    }
}

impl Default for NameHash {
    fn default() -> Self {
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self::new(move |name| name.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
    }
}

impl fmt::Debug for NameHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("NameHash")
    }
}

/// Renames every value, struct, member and function but the entry points, and adds each name to `map`.
///
/// Two names with one hash are an error, since the map could not tell them apart.
pub fn hash_names(module: &mut Module, hash: &NameHash, map: &mut NameMap) -> Result<()> {
    let mut renamed = Table::<Name, Option<Name>>::default();
    let mut rename = |names: &mut Names, name: Option<Name>| {
        let name = name?;
        Some(*renamed[name].get_or_insert_with(|| {
            let Some(hashed) = hash.rename(&names[name]) else { return name };
            let new = names.intern(&hashed);
            map.insert(names[name].to_owned(), hashed);
            new
        }))
    };
    for value in (0..module.value_count()).map(Value::new) {
        let name = module[value].name.filter(|_| module.block_of(value).is_some());
        module[value].name = rename(&mut module.names, name);
    }
    for function in module.functions() {
        if module.entry_points.iter().all(|entry| entry.function != function) {
            let name = module[function].name;
            module[function].name = rename(&mut module.names, name);
        }
    }
    for ty in module.types.iter() {
        if let Some(definition) = module.types.as_struct_mut(ty)
            && !module.names.text(definition.name).starts_with("gl_")
        {
            definition.name = rename(&mut module.names, definition.name);
            definition.members.iter_mut().for_each(|member| member.name = rename(&mut module.names, member.name));
        }
    }
    let mut owners = FxHashMap::default();
    match map.iter().find_map(|(name, hashed)| Some((owners.insert(hashed, name)?, name))) {
        Some((first, second)) => {
            Err(Error::invalid(Place::Module, format_args!("the names `{first}` and `{second}` have the same hash")))
        }
        None => Ok(()),
    }
}
