//! Storage images and the framebuffer's attachments.

use super::Reader;
use super::lanes::{Lane, Lanes, Operand, XYZW, ZEROS};
use super::resources::Kind;
use crate::Result;
use crate::ir::{Dimension, Image, ImageArguments, ImageFormat, Op, Qualifiers, Scalar, Space, Type, Value};
use crate::tgsi::{Declaration, File, Format, Index, Opcode, TextureTarget};

/// The image of floats that a target means.
pub(super) fn image_of(target: TextureTarget) -> Option<Image> {
    use TextureTarget::*;
    let dimension = match target {
        Buffer => Dimension::Buffer,
        D1 | Shadow1D | Array1D | ShadowArray1D => Dimension::D1,
        D2 | Shadow2D | Array2D | ShadowArray2D | Multisampled | MultisampledArray => Dimension::D2,
        D3 => Dimension::D3,
        Cube | ShadowCube | CubeArray | ShadowCubeArray => Dimension::Cube,
        Rectangle | ShadowRectangle => Dimension::Rectangle,
        Unknown => return None,
    };
    Some(Image {
        dimension,
        texel: Scalar::F32,
        arrayed: target.name().contains("ARRAY"),
        multisampled: matches!(target, Multisampled | MultisampledArray),
        depth: target.name().starts_with("SHADOW"),
        storage: false,
        format: ImageFormat::Unknown,
    })
}

/// Whether two images take the same coordinates.
pub(super) fn have_one_shape(a: Image, b: Image) -> bool {
    (a.dimension, a.arrayed, a.multisampled) == (b.dimension, b.arrayed, b.multisampled)
}

/// The format that shading languages have for one of Gallium's, if any, and the type of its texels.
fn texel_format(format: &Format) -> Option<(ImageFormat, Scalar)> {
    let (channels, kind) = format.0.strip_prefix("PIPE_FORMAT_")?.rsplit_once('_')?;
    let (suffix, scalar) = match kind {
        "UINT" => ("ui", Scalar::U32),
        "SINT" => ("i", Scalar::I32),
        "FLOAT" => ("f", Scalar::F32),
        "SNORM" => ("Snorm", Scalar::F32),
        "UNORM" => ("", Scalar::F32),
        _ => return Some((ImageFormat::Unknown, Scalar::F32)),
    };
    let bits = channels.get(1..).and_then(|rest| rest.split('G').next()).unwrap_or("");
    let layouts = [("R", "R#"), ("Rg", "R#G#"), ("Rgba", "R#G#B#A#")];
    let name = match (channels, layouts.iter().find(|(_, pattern)| pattern.replace('#', bits) == channels)) {
        ("R11G11B10", _) => "R11fG11fB10f".to_owned(),
        ("R10G10B10A2", _) => if kind == "UINT" { "Rgb10a2ui" } else { "Rgb10A2" }.to_owned(),
        (_, layout) => layout.map(|(start, _)| [start, bits, suffix].concat()).unwrap_or_default(),
    };
    Some((ImageFormat::from_name(&name).filter(|_| bits != "64").unwrap_or(ImageFormat::Unknown), scalar))
}

impl Reader<'_> {
    /// The current instruction on the image that `index` picks.
    pub(super) fn image(&mut self, index: Index, operands: &[Operand; 3]) -> Result<Lanes> {
        let instruction = self.current();
        let format = instruction.format.as_ref();
        let fits = |it: &Declaration| {
            instruction.target.is_none_or(|target| it.target == Some(target))
                && format.is_none_or(|format| it.format.as_ref().is_none_or(|own| own == format))
        };
        self.choose(File::Image, index, fits, |this, index| {
            let (variable, image) = this.image_variable(index, &operands[1])?;
            this.image_operation(variable, image, operands)
        })
    }

    /// `data` is what the instruction writes, which tells the type of an image that has no format.
    fn image_variable(&mut self, index: u16, data: &Operand) -> Result<(Value, Image)> {
        let (instruction, declaration) = (self.current(), self.declaration_of(File::Image, index)?);
        let declared = declaration.and_then(|declaration| declaration.target);
        let Some(mut image) = declared.or(instruction.target).and_then(image_of) else {
            return Err(self.error(format_args!("IMAGE[{index}] needs a target, such as 2D")));
        };
        if let Some(&variable) = self.resources.variables.get(&(Kind::Image, index)) {
            return Ok((variable, self.b.types.as_image(self.b.pointee(variable)).unwrap_or(image)));
        }
        let mut formats = declaration.and_then(|it| it.format.as_ref()).into_iter().chain(&instruction.format);
        (image.format, image.texel) = formats.find_map(texel_format).unwrap_or_else(|| match instruction.opcode {
            Opcode::STORE => (ImageFormat::Unknown, self.natural_number(&data.lanes).unwrap_or(Scalar::F32)),
            Opcode::LOAD | Opcode::RESQ => (ImageFormat::Unknown, Scalar::F32),
            Opcode::ATOMFADD => (ImageFormat::R32f, Scalar::F32),
            Opcode::ATOMIMIN | Opcode::ATOMIMAX => (ImageFormat::R32i, Scalar::I32),
            _ => (ImageFormat::R32ui, Scalar::U32),
        });
        (image.storage, image.depth) = (true, false);
        let ty = self.b.types.image(image);
        Ok((self.bind(Kind::Image, index, ty)?, image))
    }

    fn image_operation(&mut self, variable: Value, image: Image, operands: &[Operand; 3]) -> Result<Lanes> {
        let opcode = self.current().opcode;
        self.note_access(
            variable,
            match opcode {
                Opcode::RESQ => Qualifiers::empty(),
                Opcode::LOAD => Qualifiers::NON_READABLE,
                Opcode::STORE => Qualifiers::NON_WRITABLE,
                _ => Qualifiers::NON_READABLE | Qualifiers::NON_WRITABLE,
            },
        );
        if opcode == Opcode::RESQ {
            let handle = self.b.load(variable);
            let size = self.b.emit(Op::ImageQuerySize, image.size(), &[handle]);
            let mut lanes = self.size_lanes(size);
            if image.multisampled {
                lanes[3] = Lane::Part(self.b.emit(Op::ImageQuerySamples, Type::I32, &[handle]), 0);
            }
            return Ok(lanes);
        }
        let address = self.value(&operands[0], &XYZW[..image.address().rows() as usize], Scalar::I32);
        let sample = image.multisampled.then(|| self.value(&operands[0], &[3], Scalar::I32));
        let value = if matches!(opcode, Opcode::LOAD | Opcode::STORE) {
            let mut arguments = ImageArguments { sample, ..ImageArguments::new(self.b.load(variable), address) };
            if opcode == Opcode::STORE {
                arguments.texel = Some(self.gather(&operands[1].lanes, image.texel));
                self.b.image(Op::ImageWrite, Type::VOID, arguments);
                return Ok(ZEROS);
            }
            self.b.image(Op::ImageRead, image.texel_type(), arguments)
        } else if matches!(image.format, ImageFormat::R32ui | ImageFormat::R32i | ImageFormat::R32f) {
            let (ty, first) = (Type::of(image.texel).pointer(Space::Image), self.b.i32(0));
            let pointer = self.b.emit(Op::TexelPointer, ty, &[variable, address, sample.unwrap_or(first)]);
            self.atomic(pointer, operands)?
        } else {
            return Err(self.error(format_args!("{opcode} needs an image with one channel of 32 bits")));
        };
        Ok(self.lanes_of(value))
    }

    /// A size in the first channels, and zero in the others.
    pub(super) fn size_lanes(&self, size: Value) -> Lanes {
        let rows = self.b.type_of(size).rows() as u8;
        [0, 1, 2, 3].map(|index| if index < rows { Lane::Part(size, index) } else { Lane::Bits(0) })
    }

    /// `FBFETCH`, which reads the colour buffer as an input attachment.
    pub(super) fn fetch_framebuffer(&mut self) -> Result<()> {
        let source = &self.current().sources[0];
        let Some((buffer, texel)) = self.color_buffer(&source.register) else {
            return Err(self.error(format_args!("FBFETCH takes a COLOR output, and not {source}")));
        };
        let (dimension, format) = (Dimension::Subpass, ImageFormat::Unknown);
        let image =
            Image { dimension, texel, arrayed: false, multisampled: false, depth: false, storage: true, format };
        let ty = self.b.types.image(image);
        let known = self.resources.variables.get(&(Kind::Attachment, buffer)).copied();
        let variable = known.map_or_else(|| self.bind(Kind::Attachment, buffer, ty), Ok)?;
        let arguments = ImageArguments::new(self.b.load(variable), self.b.zero(image.address()));
        let color = self.b.image(Op::ImageRead, image.texel_type(), arguments);
        self.result(source.swizzle.map(|channel| Lane::Part(color, channel as u8)))
    }
}
