//! Does atomic operations on images in a buffer, for the versions before 3.1, whose textures have none.
//!
//! The application makes the texture from a buffer and binds both. A function constant tells how its rows are aligned.

use super::textures::Texture;
use super::{Lowering, other};
use crate::Result;
use crate::ir::{
    Array, Builder, Decorations, Dimension, Immediate, Length, Member, Op, Scalar, Space, Struct, Type, Value,
};

/// The index of the function constant that holds the device's `minimumLinearTextureAlignment`, in bytes.
const ROW_ALIGNMENT: u32 = 65_535;

/// The buffers behind textures.
#[derive(Default)]
pub struct LinearTextures {
    /// Each buffer, with its texture's variable.
    pub buffers: Vec<(Value, Value)>,
    row_alignment: Option<Value>,
}

impl Lowering<'_> {
    /// The pointer to a texel in its texture's buffer. Only these textures can be made from a buffer.
    pub(super) fn linear_texel(
        &mut self,
        b: &mut Builder,
        texture: Texture,
        coordinate: Value,
    ) -> Result<Option<Value>> {
        let Texture { pointer, source, .. } = texture;
        let is_linear = matches!(source.dimension, Dimension::D2 | Dimension::Buffer) && !source.arrayed;
        if !is_linear || b[pointer].op != Op::Global {
            return Ok(None);
        }
        let mut index = b.convert(coordinate, Scalar::U32);
        if source.dimension == Dimension::D2 {
            let alignment = self.row_alignment(b)?;
            let texels = b.apply_number(Op::UDiv, alignment, 4.0);
            let width = b.intrinsic(Op::Intrinsic, ".get_width", Type::U32, &[pointer]);
            let last = b.apply_number(Op::ISub, width, 1.0);
            let mask = b.apply_number(Op::ISub, texels, 1.0);
            let last = b.apply(Op::BitwiseOr, &[last, mask]);
            let factors = [b.extract(index, 1), b.apply_number(Op::IAdd, last, 1.0)];
            let terms = [b.apply(Op::IMul, &factors), b.extract(index, 0)];
            index = b.apply(Op::IAdd, &terms);
        }
        let known = self.linear_textures.buffers.iter().find(|known| known.1 == pointer).map(|known| known.0);
        let buffer = known.unwrap_or_else(|| {
            let buffer = declare_buffer(b, pointer, source.texel);
            self.linear_textures.buffers.push((buffer, pointer));
            buffer
        });
        let indices = [b.i32(0), index];
        Ok(Some(b.access(buffer, &indices)))
    }

    fn row_alignment(&mut self, b: &mut Builder) -> Result<Value> {
        if let Some(known) = self.linear_textures.row_alignment {
            return Ok(known);
        } else if self.interface.function_constants.iter().any(|constant| constant.0 == ROW_ALIGNMENT) {
            return other("specialization constant 65535 beside atomic operations on images, before version 3.1");
        }
        let (default, id) = (b.u32(4), Immediate::SpecializationId(ROW_ALIGNMENT));
        let constant = Builder::at_module_scope(b).emit_with(Op::SpecializationConstant, Type::U32, &[default], id);
        b.set_name(constant, "texture_row_alignment");
        self.interface.function_constants.push((ROW_ALIGNMENT, Scalar::U32));
        Ok(*self.linear_textures.row_alignment.insert(constant))
    }
}

fn declare_buffer(b: &mut Builder, texture: Value, texel: Scalar) -> Value {
    let array = b.types.array(Array { element: Type::of(texel), length: Length::Runtime, stride: Some(4) });
    let members = vec![Member { offset: Some(0), ..Member::new(Some(b.names.intern("texels")), array) }];
    let block = Struct { name: Some(b.names.intern("Texels")), members, is_block: true, source_id: None };
    let block = b.types.add_struct(block);
    let (buffer, name) =
        (b.add_global(block, Space::Storage, Decorations::default()), [b.name_of(texture), "_atomic"].concat());
    b.set_name(buffer, &name);
    buffer
}
