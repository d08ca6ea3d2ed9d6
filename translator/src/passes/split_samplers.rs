//! Leaves only separate images and samplers, each of which always compares depth or never does.
//!
//! ```text
//! sampler2D map;  →  texture2D map; sampler map_sampler;
//! ```
//!
//! Functions must not take images or samplers as arguments, and arrays of them must be split.

use crate::back::Part;
use crate::ir::{Builder, Contents, Edit, Image, Module, Op, Space, TypeKind, Value};
use crate::{Error, Place, Result};

/// A variable that the pass declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    /// The image or the sampler. It has the set and the binding of `source`.
    pub variable: Value,
    /// The variable that it replaces, which is no longer in the module.
    pub source: Value,
    /// How much of `source` it stands for.
    pub part: Part,
    /// Whether it serves the operations that have a reference. An image is then declared as one of depth.
    pub compares: bool,
}

/// Replaces all images and samplers but storage images and input attachments. Those that no code uses go.
pub fn split_samplers(module: &mut Module) -> Result<Vec<Handle>> {
    let old = module.globals_where(|&it| is_replaced(module, it));
    let mut handles = Vec::new();
    module.rewrite(|b, value| {
        let Some(&handle) = b.operands(value).first().filter(|&&first| is_replaced(b, first)) else {
            return Ok(Edit::Keep);
        };
        if is_replaced(b, value) {
            return Ok(Edit::Remove);
        }
        let compares = b.image_arguments(value).is_some_and(|arguments| arguments.reference.is_some());
        let mut new = load(b, &mut handles, b.root(handle), Part::Image, compares)?;
        if let (TypeKind::SampledImage(_), Some(image)) =
            (b.types.kind(b.type_of(handle)), b.types.as_image(b.type_of(new)))
        {
            let own = if b[handle].op == Op::SampledImage { b.operands(handle)[1] } else { handle };
            let (sampler, ty) =
                (load(b, &mut handles, b.root(own), Part::Sampler, compares)?, b.types.sampled_image(image));
            new = b.emit(Op::SampledImage, ty, &[new, sampler]);
        }
        b.operands_mut(value)[0] = new;
        Ok(Edit::Keep)
    })?;
    module.remove_globals(old);
    Ok(handles)
}

/// Whether a value is, holds or points to a sampler or an image that can be sampled.
fn is_replaced(module: &Module, value: Value) -> bool {
    let own = module.type_of(value);
    let ty = module.types.innermost(own.as_pointer().map_or(own, |pointer| pointer.0));
    module.types.holds(ty, Contents::OPAQUE) && !module.types.as_image(ty).is_some_and(|image| image.storage)
}

/// Loads the image or the sampler, as `wanted` says, that stands for `source`.
fn load(b: &mut Builder, handles: &mut Vec<Handle>, source: Value, wanted: Part, compares: bool) -> Result<Value> {
    let (ty, part) = match (b.types.kind(b.pointee(source)), wanted) {
        (TypeKind::Sampler, _) => (b.types.sampler(), Part::Whole),
        (TypeKind::SampledImage(_), Part::Sampler) => (b.types.sampler(), wanted),
        (TypeKind::SampledImage(image), _) => (b.types.image(Image { depth: compares, ..image }), wanted),
        (TypeKind::Image(image), _) => (b.types.image(Image { depth: compares, ..image }), Part::Whole),
        _ => return Err(Error::invalid(Place::Module, "an image or a sampler is not a variable of its own")),
    };
    let known = handles.iter().find(|it| (it.source, it.part, it.compares) == (source, part, compares));
    let variable = known.map(|handle| handle.variable).unwrap_or_else(|| {
        let decorations = b.global(source).map(|global| global.decorations).unwrap_or_default();
        let variable = b.add_global(ty, Space::UniformConstant, decorations);
        let name = [b.name_of(source), if part == Part::Sampler { "_sampler" } else { "" }].concat();
        b.set_name(variable, &name);
        handles.push(Handle { variable, source, part, compares });
        variable
    });
    Ok(b.load(variable))
}
