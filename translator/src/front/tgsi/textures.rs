//! Sampling, fetches, gathers and queries: the `TEX` opcodes, whose sampler comes with its texture, and the `SAMPLE`
//! opcodes, which name the two apart.

use smallvec::SmallVec;

use super::images::{have_one_shape, image_of};
use super::lanes::{Lane, Lanes, XYZW, ZEROS};
use super::resources::Kind;
use super::{Reader, deferred};
use crate::Result;
use crate::ir::{Dimension, Image, ImageArguments, ImageFlags, Op, Scalar, Stage, Type, TypeKind, Value};
use crate::tgsi::Opcode::{self, *};
use crate::tgsi::{Channel, Declaration, File, Mask, Register, ReturnType, Source, TexelOffset};

/// A texture as the current instruction uses it.
#[derive(Clone, Copy)]
struct Texture {
    /// The image, with its sampler if it has one.
    handle: Value,
    /// Its `depth` says whether this instruction compares.
    image: Image,
}

fn has_levels(image: Image) -> bool {
    !image.multisampled && !matches!(image.dimension, Dimension::Buffer | Dimension::Rectangle)
}

impl Reader<'_> {
    pub(super) fn texture(&mut self) -> Result<()> {
        let instruction = self.current();
        let (opcode, sources) = (instruction.opcode, &instruction.sources);
        let (file, source) = match opcode {
            _ if opcode < SAMPLE => (File::Sampler, &sources[sources.len() - 1]),
            SAMPLE_INFO => (File::SamplerView, &sources[0]),
            _ => (File::SamplerView, &sources[1]),
        };
        self.require_file(&source.register, file)?;
        // An address picks among the textures that this instruction can sample.
        let (shader, target) = (self.shader, instruction.target);
        let mut others = SmallVec::<[&Declaration; 4]>::new();
        if source.register.index.indirect.is_some() && target.is_some() {
            others.extend(shader.declarations().filter(|it| it.file == File::SamplerView && it.target != target));
        }
        let lanes = self.choose(
            file,
            source.register.index,
            |_| true,
            |this, index| {
                this.spend(others.len())?;
                if others.iter().any(|other| other.indices().contains(&index)) {
                    return Ok(ZEROS);
                }
                let texture = this.texture_at(index, file == File::Sampler)?;
                if file == File::Sampler || matches!(opcode, SAMPLE_I | SAMPLE_I_MS | SVIEWINFO | SAMPLE_INFO) {
                    return this.texture_operation(texture);
                }
                let sampler = &sources[2].register;
                this.require_file(sampler, File::Sampler)?;
                this.choose(
                    File::Sampler,
                    sampler.index,
                    |_| true,
                    |this, index| {
                        let combined = this.combine(texture, index)?;
                        this.texture_operation(combined)
                    },
                )
            },
        )?;
        let is_swizzled = file == File::SamplerView && opcode != SVIEWINFO;
        self.result(if is_swizzled { source.swizzle.map(|channel| lanes[channel as usize]) } else { lanes })
    }

    fn require_file(&self, register: &Register, file: File) -> Result<()> {
        match (register.file, self.current().opcode) {
            (own, _) if own == file => Ok(()),
            (File::Temporary, SAMPLE_INFO) => Err(deferred("SAMPLE_INFO of the render target")),
            (File::Temporary | File::Constant | File::Input, opcode) if opcode < SAMPLE => {
                Err(deferred("bindless handles"))
            }
            (_, opcode) => Err(self.error(format_args!("{opcode} takes a {file} register here, and not {register}"))),
        }
    }

    fn texture_at(&mut self, index: u16, has_sampler: bool) -> Result<Texture> {
        let (instruction, view) = (self.current(), self.declaration_of(File::SamplerView, index)?);
        let (own, declared) = (instruction.target.and_then(image_of), view.and_then(|it| it.target).and_then(image_of));
        let Some(mut image) = own.or(declared) else {
            return Err(self.error(format_args!("texture {index} needs a target, such as 2D")));
        };
        // `tgsi.rst` forbids fetching from a cube, and Mesa's blitter has shaders that do. A face is then a layer.
        if image.dimension == Dimension::Cube && matches!(instruction.opcode, TXF | TXF_LZ) {
            (image.dimension, image.arrayed) = (Dimension::D2, true);
        }
        image.texel = match view.and_then(|view| view.return_types) {
            Some([ReturnType::Signed, ..]) => Scalar::I32,
            Some([ReturnType::Unsigned, ..]) => Scalar::U32,
            _ => Scalar::F32,
        };
        let compares = if has_sampler { image.depth } else { matches!(instruction.opcode, SAMPLE_C | SAMPLE_C_LZ) };
        // Vulkan binds a texel buffer without a sampler.
        let has_sampler = has_sampler && (image.dimension != Dimension::Buffer || self.options.is_for_opengl);
        let variable = match self.resources.variables.get(&(Kind::Texture, index)) {
            Some(&variable) => variable,
            None => {
                image.depth = compares || declared.is_some_and(|declared| declared.depth);
                let ty = if has_sampler { self.b.types.sampled_image(image) } else { self.b.types.image(image) };
                self.bind(Kind::Texture, index, ty)?
            }
        };
        match (self.b.types.kind(self.b.pointee(variable)), has_sampler) {
            (TypeKind::SampledImage(earlier), true) | (TypeKind::Image(earlier), false)
                if have_one_shape(earlier, image) =>
            {
                if compares && (earlier.texel != Scalar::F32 || earlier.dimension == Dimension::D3) {
                    return Err(self.error("only a texture of floats that is not 3D can be compared with"));
                }
                Ok(Texture { handle: self.b.load(variable), image: Image { depth: compares, ..earlier } })
            }
            _ => Err(self.error(format_args!("texture {index} was used with another target or family of opcodes"))),
        }
    }

    fn combine(&mut self, texture: Texture, index: u16) -> Result<Texture> {
        let (known, ty) = (self.resources.variables.get(&(Kind::Sampler, index)).copied(), self.b.types.sampler());
        let variable = known.map_or_else(|| self.bind(Kind::Sampler, index, ty), Ok)?;
        let (sampler, ty) = (self.b.load(variable), self.b.types.sampled_image(texture.image));
        Ok(Texture { handle: self.b.emit(Op::SampledImage, ty, &[texture.handle, sampler]), ..texture })
    }

    /// The image without its sampler.
    fn alone(&mut self, Texture { handle, .. }: Texture) -> Value {
        let TypeKind::SampledImage(image) = self.b.types.kind(self.b.type_of(handle)) else { return handle };
        let ty = self.b.types.image(image);
        self.b.emit(Op::Image, ty, &[handle])
    }

    fn texture_operation(&mut self, texture: Texture) -> Result<Lanes> {
        let (instruction, image) = (self.current(), texture.image);
        let opcode = instruction.opcode;
        let is_possible = match opcode {
            TXQ | SVIEWINFO | TXQS | SAMPLE_INFO => true,
            TXF | TXF_LZ | SAMPLE_I | SAMPLE_I_MS => image.dimension != Dimension::Cube,
            LODQ | LOD => has_levels(image),
            TG4 | GATHER4 => {
                !image.multisampled && matches!(image.dimension, Dimension::D2 | Dimension::Rectangle | Dimension::Cube)
            }
            _ => !image.multisampled && image.dimension != Dimension::Buffer,
        };
        let most_offsets = match (opcode, image.dimension) {
            (_, Dimension::Cube | Dimension::Buffer) => 0,
            (TG4 | GATHER4, _) if instruction.offsets.len() == 4 => 4,
            _ => 1,
        };
        if !is_possible {
            return Err(self.error(format_args!("{opcode} cannot take a texture with this target")));
        } else if instruction.offsets.len() > most_offsets {
            return Err(self.error(format_args!("{opcode} cannot take {} offsets here", instruction.offsets.len())));
        }
        let value = match opcode {
            TXQ | SVIEWINFO => return self.query_size(texture),
            TXQS | SAMPLE_INFO if image.multisampled => {
                let alone = self.alone(texture);
                let samples = self.b.emit(Op::ImageQuerySamples, Type::I32, &[alone]);
                return Ok(self.size_lanes(samples));
            }
            TXQS | SAMPLE_INFO => return Ok([1, 0, 0, 0].map(Lane::Bits)),
            LODQ | LOD => {
                let coordinate = self.leading(0, image.axes(), Scalar::F32)?;
                self.b.emit(Op::ImageQueryLod, Type::vector(Scalar::F32, 2), &[texture.handle, coordinate])
            }
            TXF | TXF_LZ | SAMPLE_I | SAMPLE_I_MS => self.fetch(texture)?,
            _ => self.sample(texture, opcode)?,
        };
        Ok(self.lanes_of(value))
    }

    fn channel(&mut self, source: usize, channel: u8, scalar: Scalar) -> Result<Value> {
        let operand = self.source(source, Mask::from_bits_truncate(1 << channel))?;
        Ok(self.value(&operand, &[channel], scalar))
    }

    fn offset(&mut self, &TexelOffset { register, swizzle: [x, y, z] }: &TexelOffset, image: Image) -> Result<Value> {
        let operand = self.operand(&register.swizzled([x, y, z, z]), Mask::all())?;
        Ok(self.value(&operand, &XYZW[..image.axes() as usize], Scalar::I32))
    }

    fn size(&mut self, alone: Value, image: Image, level: Option<Value>) -> Value {
        match level {
            Some(level) => self.b.emit(Op::ImageQuerySizeLod, image.size(), &[alone, level]),
            None => self.b.emit(Op::ImageQuerySize, image.size(), &[alone]),
        }
    }

    /// Whether each integer is at least 0 and below its bound.
    fn is_below(&mut self, numbers: Value, bounds: Value) -> Value {
        let ty = self.b.type_of(numbers).unsigned();
        let both = [numbers, bounds].map(|value| self.b.bitcast(value, ty));
        let is_below = self.b.apply(Op::ULessThan, &both);
        if ty.is_vector() { self.b.apply(Op::All, &[is_below]) } else { is_below }
    }

    fn or_zero(&mut self, condition: Value, value: Value) -> Value {
        let ty = self.b.type_of(value);
        let zero = self.b.zero(ty);
        self.b.select(condition, value, zero)
    }

    /// Whether the image has `level`, and that or else the first.
    fn existing_level(&mut self, alone: Value, level: Value) -> (Value, Value) {
        let levels = self.b.emit(Op::ImageQueryLevels, Type::I32, &[alone]);
        let exists = self.is_below(level, levels);
        (exists, self.or_zero(exists, level))
    }

    fn query_size(&mut self, texture: Texture) -> Result<Lanes> {
        let (instruction, image, alone) = (self.current(), texture.image, self.alone(texture));
        let mut lanes = ZEROS;
        if instruction.destinations[0].mask != Mask::W {
            let level = has_levels(image).then(|| self.channel(0, 0, Scalar::I32)).transpose()?;
            let guard = level.filter(|&it| instruction.opcode == SVIEWINFO && !self.b.is_zero(it));
            let guard = guard.map(|level| self.existing_level(alone, level));
            let size = self.size(alone, image, guard.map(|(_, level)| level).or(level));
            let size = guard.map_or(size, |(exists, _)| self.or_zero(exists, size));
            lanes = self.size_lanes(size);
        }
        lanes[3] = match has_levels(image) && instruction.destinations[0].mask.contains(Mask::W) {
            true => Lane::Part(self.b.emit(Op::ImageQueryLevels, Type::I32, &[alone]), 0),
            false => Lane::Bits(1),
        };
        Ok(lanes)
    }

    fn fetch(&mut self, texture: Texture) -> Result<Value> {
        let (instruction, image, alone) = (self.current(), texture.image, self.alone(texture));
        let (opcode, rows) = (instruction.opcode, image.address().rows());
        let mut arguments = ImageArguments::new(alone, self.leading(0, rows, Scalar::I32)?);
        if let Some(offset) = instruction.offsets.first() {
            let offset = self.offset(offset, image)?;
            let offset = self.b.resize(offset, rows);
            arguments.coordinate = self.b.apply(Op::IAdd, &[arguments.coordinate, offset]);
        }
        let last = match opcode {
            _ if !image.multisampled && !has_levels(image) => None,
            TXF_LZ if !image.multisampled => Some(self.b.i32(0)),
            SAMPLE_I_MS if image.multisampled => Some(self.channel(2, 0, Scalar::I32)?),
            _ => Some(self.channel(0, 3, Scalar::I32)?),
        };
        *if image.multisampled { &mut arguments.sample } else { &mut arguments.lod } = last;
        if matches!(opcode, TXF | TXF_LZ) {
            return Ok(self.b.image(Op::ImageFetch, image.texel_type(), arguments));
        }
        // Direct3D's fetch gives zero outside the texture.
        let guard = arguments.lod.filter(|&it| !self.b.is_zero(it)).map(|level| self.existing_level(alone, level));
        arguments.lod = guard.map(|(_, level)| level).or(arguments.lod);
        let size = self.size(alone, image, arguments.lod);
        let is_inside = self.is_below(arguments.coordinate, size);
        let is_inside = guard.map_or(is_inside, |(exists, _)| self.b.apply(Op::LogicalAnd, &[exists, is_inside]));
        arguments.coordinate = self.or_zero(is_inside, arguments.coordinate);
        let texel = self.b.image(Op::ImageFetch, image.texel_type(), arguments);
        Ok(self.or_zero(is_inside, texel))
    }

    fn sample(&mut self, Texture { handle, image }: Texture, opcode: Opcode) -> Result<Value> {
        let (instruction, rows) = (self.current(), image.coordinate(false).rows());
        let first = self.source(0, Mask::all())?;
        let is_projective = opcode == TXP && !image.arrayed && image.dimension != Dimension::Cube;
        let channels: SmallVec<[u8; 4]> = (0..rows as u8).chain(is_projective.then_some(3)).collect();
        let mut arguments = ImageArguments::new(handle, self.value(&first, &channels, Scalar::F32));
        arguments.flags.set(ImageFlags::PROJECTIVE, is_projective);
        let place = match (opcode, rows) {
            _ if !image.depth => None,
            (SAMPLE_C | SAMPLE_C_LZ, _) => Some((3, 0)),
            (TEX2 | TG4, 4) => Some((1, 0)),
            (TXB2 | TXL2, 4) => Some((1, 1)),
            (_, 4) => return Err(self.error(format_args!("{opcode} has no room for this target's reference value"))),
            _ => Some((0, rows.max(2) as u8)),
        };
        arguments.reference = place.map(|(source, channel)| self.channel(source, channel, Scalar::F32)).transpose()?;
        if opcode == TXP && !is_projective {
            let divisor = self.value(&first, &[3], Scalar::F32);
            for value in [&mut arguments.coordinate].into_iter().chain(&mut arguments.reference) {
                let divisor = self.b.splat(divisor, self.b.type_of(*value).rows());
                *value = self.b.apply(Op::FDiv, &[*value, divisor]);
            }
        }
        if matches!(opcode, TG4 | GATHER4) {
            return self.gather_texels(image, arguments);
        }
        match opcode {
            TXB => arguments.bias = Some(self.value(&first, &[3], Scalar::F32)),
            TXL => arguments.lod = Some(self.value(&first, &[3], Scalar::F32)),
            TXB2 | SAMPLE_B => {
                arguments.bias = Some(self.channel(if opcode == TXB2 { 1 } else { 3 }, 0, Scalar::F32)?)
            }
            TXL2 | SAMPLE_L => {
                arguments.lod = Some(self.channel(if opcode == TXL2 { 1 } else { 3 }, 0, Scalar::F32)?)
            }
            TEX_LZ | SAMPLE_C_LZ => arguments.lod = Some(self.b.zero(Type::F32)),
            TXD | SAMPLE_D => {
                let source = if opcode == TXD { 1 } else { 3 };
                arguments.gradient_x = Some(self.leading(source, image.axes(), Scalar::F32)?);
                arguments.gradient_y = Some(self.leading(source + 1, image.axes(), Scalar::F32)?);
            }
            _ => {}
        }
        if !has_levels(image) {
            (arguments.bias, arguments.lod) = (None, None);
        }
        // Other stages have no derivatives, so they start from the first level.
        if self.stage != Stage::Fragment && arguments.has_implicit_lod() {
            arguments.lod = Some(arguments.bias.take().unwrap_or_else(|| self.b.zero(Type::F32)));
        }
        if let Some(offset) = instruction.offsets.first() {
            arguments.offset = Some(self.offset(offset, image)?).filter(|&offset| self.b[offset].op.is_constant());
            if arguments.offset.is_none() {
                return Err(self.error(format_args!("the offset of {opcode} must be a constant")));
            }
        }
        Ok(self.b.image(Op::ImageSample, if image.depth { Type::F32 } else { image.texel_type() }, arguments))
    }

    fn gather_texels(&mut self, image: Image, mut arguments: ImageArguments) -> Result<Value> {
        let instruction = self.current();
        if !image.depth {
            let sampler: &Source = &instruction.sources[2];
            let component = match instruction.opcode == GATHER4 || sampler.swizzle != Channel::ALL {
                true => Some(sampler.swizzle[0] as u32),
                false => self.source(1, Mask::X)?.bits(0).filter(|&component| component < 4),
            };
            let component = component.ok_or_else(|| self.error("TG4's component must be a constant from 0 to 3"))?;
            arguments.component = Some(self.b.i32(component.cast_signed()));
        }
        let mut gathered = SmallVec::<[Value; 4]>::new();
        for index in 0..instruction.offsets.len().max(1) {
            arguments.offset = instruction.offsets.get(index).map(|offset| self.offset(offset, image)).transpose()?;
            gathered.push(self.b.image(Op::ImageGather, image.texel_type(), arguments));
        }
        // Each of four offsets gives the texel at its own footprint's origin, which a gather puts last.
        Ok(match gathered[..] {
            [only] => only,
            _ => self.b.construct_with(image.texel_type(), |b, index| b.extract(gathered[index as usize], 3)),
        })
    }
}
