//! The options that name a variable and put something else in its place.

use super::Lowered;
use crate::back::glsl::extensions::Extension;
use crate::back::glsl::{PixelLocal, gates};
use crate::ir::{
    Builder, Decorations, Dimension, Edit, Flags, Global, Module, Op, OpSet, Scalar, Space, Stage, Type, Value,
};
use crate::passes::at_entry;
use crate::passes::epilog::at_exit;
use crate::passes::retype::follow_spaces;
use crate::{Error, Place, Result};

/// Whether text from an option can be written into a shader as one word.
pub(in crate::back::glsl) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn invalid(message: String) -> Error {
    Error::invalid(Place::Module, message)
}

fn find(module: &Module, name: &str, spaces: &[Space]) -> Result<Value> {
    let fits = |&variable: &Value| {
        module.name_of(variable) == name && module.space(variable).is_some_and(|space| spaces.contains(&space))
    };
    let found = module.globals().map(|global| global.value).find(fits);
    found.ok_or_else(|| invalid(format!("an option names the variable {name:?}, which the shader does not have there")))
}

fn attachment_texel(module: &Module, variable: Value) -> Option<Type> {
    let image = module.types.as_image(module.pointee(variable))?;
    (image.dimension == Dimension::Subpass).then(|| Type::of(image.texel))
}

/// A value with as many components as `ty` has. The last one fills any that it lacks.
fn fit(b: &mut Builder, value: Value, ty: Type) -> Value {
    let last = b.type_of(value).rows() as u8 - 1;
    let resized = b.swizzle(value, &[0, 1, 2, 3].map(|index: u8| index.min(last))[..ty.rows() as usize]);
    ty.scalar().map_or(resized, |scalar| b.convert(resized, scalar))
}

/// Declares `variable`'s successor, which takes its name.
fn successor(module: &mut Module, variable: Value, ty: Type, space: Space) -> Value {
    let new = module.add_global(ty, space, Decorations::default());
    (module[new].name, module[new].flags) = (module[variable].name.take(), module[variable].flags & Flags::PRECISION);
    new
}

/// Reads `source` wherever the input attachment `attachment` is read.
fn replace_attachment(module: &mut Module, attachment: Value, source: Value) -> Result<()> {
    module.rewrite_ops(&const { OpSet::of(&[Op::ImageRead]) }, |b, value| {
        if b.root(b.operands(value)[0]) != attachment {
            return Ok(Edit::Keep);
        }
        let (loaded, ty) = (b.load(source), b.type_of(value));
        Ok(Edit::Replace(fit(b, loaded, ty)))
    })?;
    module.remove_global(attachment);
    Ok(())
}

impl Lowered<'_> {
    pub(super) fn remap(&mut self, module: &mut Module) -> Result<()> {
        let options = self.options;
        let words = options.remaps.iter().map(|remap| &remap.replacement).chain(&options.extensions);
        if let Some(word) =
            words.chain(options.variable_types.iter().map(|pair| &pair.1)).find(|word| !is_identifier(word))
        {
            return Err(invalid(format!("an option gives {word:?}, which is not an identifier")));
        }
        for remap in &options.remaps {
            // A build gives every stage the same flags.
            let spaces = [Space::Input, Space::Output, Space::UniformConstant];
            let Ok(mut variable) = find(module, &remap.variable, &spaces) else { continue };
            if let Some(texel) = attachment_texel(module, variable) {
                if !(1..=4).contains(&remap.components) {
                    return Err(invalid(format!("{} must have 1 to 4 components", remap.replacement)));
                }
                let source = successor(module, variable, texel.with_rows(remap.components), Space::Input);
                replace_attachment(module, std::mem::replace(&mut variable, source), source)?;
            }
            module.set_name(variable, &remap.replacement);
            self.notes[variable].is_predeclared = true;
        }
        options
            .fetched_attachments
            .iter()
            .try_for_each(|&(index, location)| self.fetch_attachment(module, index, location))?;
        options.pixel_local_inputs.iter().try_for_each(|member| self.pixel_local(module, member, Space::Input))?;
        options.pixel_local_outputs.iter().try_for_each(|member| self.pixel_local(module, member, Space::Output))
    }

    /// Reads the input attachment `index` from what the colour output at `location` holds when the shader starts.
    fn fetch_attachment(&mut self, module: &mut Module, index: u32, location: u32) -> Result<()> {
        let Some(attachment) = module.globals().find(|global| global.decorations.input_attachment == Some(index))
        else {
            return Ok(());
        };
        let is_there = |global: &&Global| {
            module.space(global.value) == Some(Space::Output)
                && global.decorations.location == Some(location)
                && module.pointee(global.value).is_scalar_or_vector()
        };
        let (attachment, output) = (attachment.value, module.globals().find(is_there).map(|global| global.value));
        let is_single = module.types.as_image(module.pointee(attachment)).is_some_and(|image| !image.multisampled);
        let Some(output) = output.filter(|_| is_single && !self.needs.dialect.is_vulkan) else {
            return Err(invalid(format!(
                "fetching input attachment {index} takes OpenGL, one single-sampled attachment, and a scalar or vector \
                 output at location {location}"
            )));
        };
        let copy = successor(module, attachment, module.pointee(output), Space::Private);
        let mut b = at_entry(module);
        self.needs.require(Extension::EXT_shader_framebuffer_fetch);
        let source = if self.needs.dialect.is_legacy() {
            let ty = b.types.fixed_array(Type::vector(Scalar::F32, 4), location.saturating_add(1));
            let colours = b.add_global(ty, Space::Input, Decorations::default());
            b.set_name(colours, "gl_LastFragData");
            self.notes[colours].is_predeclared = true;
            b.access_part(colours, location)
        } else {
            self.notes[output].is_fetched = true;
            output
        };
        let (loaded, ty) = (b.load(source), b.pointee(copy));
        let fitted = fit(&mut b, loaded, ty);
        b.store(copy, fitted);
        replace_attachment(module, attachment, copy)
    }

    fn pixel_local(&mut self, module: &mut Module, member: &PixelLocal, space: Space) -> Result<()> {
        self.needs.feature(&gates::PIXEL_LOCAL_STORAGE);
        let spaces = [space, if space == Space::Input { Space::UniformConstant } else { space }];
        let old = find(module, &member.variable, &spaces)?;
        let (ty, is_attachment) = (module.pointee(old), attachment_texel(module, old).is_some());
        let is_varying = module.space(old) == Some(space) && ty.is_scalar_or_vector();
        if self.stage != Stage::Fragment || !(is_attachment || is_varying) {
            let name = &member.variable;
            return Err(invalid(format!("{name:?} is not a fragment shader's scalar, vector or input attachment")));
        }
        let new = successor(module, old, member.format.ty(), space);
        self.notes[new].pixel_local = Some(member.format);
        if is_attachment {
            return replace_attachment(module, old, new);
        }
        module.move_global(old, Space::Private);
        follow_spaces(module);
        let (mut b, from, to) = match space {
            Space::Input => (at_entry(module), new, old),
            _ => (at_exit(module), old, new),
        };
        let (loaded, ty) = (b.load(from), b.pointee(to));
        let fitted = fit(&mut b, loaded, ty);
        b.store(to, fitted);
        Ok(())
    }
}
