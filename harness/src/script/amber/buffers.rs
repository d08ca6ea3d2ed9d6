//! `BUFFER` and `IMAGE`, with their initializers.

use std::iter;

use super::{Parser, unknown};
use crate::format::{Number, Scalar, png_size, read_png};
use crate::script::data::{self, Packing};
use crate::script::tokens::{Tokens, expected};
use crate::script::{BufferId, Dimension, ImageShape, Parsed, Problem, files, limits, require};

/// A buffer, with what it would be as an image once something gives it a size.
#[derive(Clone, Copy)]
pub(super) struct DeclaredBuffer {
    pub id: BufferId,
    pub mip_levels: u32,
    pub samples: u32,
}

impl DeclaredBuffer {
    pub fn new(id: BufferId) -> Self {
        Self { id, mip_levels: 1, samples: 1 }
    }

    pub fn shape(self, width: u32, height: u32) -> ImageShape {
        ImageShape { mip_levels: self.mip_levels, samples: self.samples, ..ImageShape::flat(width, height) }
    }
}

impl Parser<'_> {
    pub(super) fn buffer(&mut self) -> Parsed {
        let name = self.buffers.fresh(&mut self.tokens)?;
        let declared = match self.tokens.next() {
            Some("DATA_TYPE") => self.typed_buffer(name)?,
            Some("FORMAT") => self.format_buffer(name)?,
            other => return Err(expected("DATA_TYPE or FORMAT", other)),
        };
        self.buffers.add(name, declared);
        Ok(())
    }

    fn typed_buffer(&mut self, name: &str) -> Parsed<DeclaredBuffer> {
        let type_name = self.tokens.word("a data type")?;
        let packing = if self.tokens.accept("STD140") { Packing::Std140 } else { Packing::Std430 };
        self.tokens.accept("STD430");
        let (layout, format) = self.element(type_name, packing)?;
        let declared = DeclaredBuffer::new(self.builder.buffer(name, layout, format));
        match self.tokens.next() {
            Some("DATA") => self.listed_data(declared.id)?,
            Some("SIZE") => {
                let count = self.tokens.integer("a number of elements")?;
                // As in Amber, a file's length overrides the size.
                if self.tokens.accept("FILE") {
                    self.file_data(declared)?;
                } else {
                    self.generated_data(declared.id, count)?;
                }
            }
            Some("WIDTH") => {
                let width = self.image_side()?;
                self.tokens.expect("HEIGHT")?;
                let height = self.image_side()?;
                self.image_data(declared.id, ImageShape::flat(width, height))?;
            }
            other => return Err(expected("DATA, SIZE or WIDTH", other)),
        }
        Ok(declared)
    }

    fn format_buffer(&mut self, name: &str) -> Parsed<DeclaredBuffer> {
        let format = self.tokens.format()?;
        let mut declared = DeclaredBuffer::new(self.builder.texel_buffer(name, format));
        while let Some(option) = self.tokens.next() {
            match option {
                "MIP_LEVELS" => declared.mip_levels = self.mip_levels()?,
                "SAMPLES" => declared.samples = self.samples()?,
                "FILE" => self.file_data(declared)?,
                _ => return Err(unknown("BUFFER option", option)),
            }
        }
        if let Some(shape) = self.builder.script[declared.id].image {
            self.builder.shape(declared.id, declared.shape(shape.width, shape.height))?;
        }
        Ok(declared)
    }

    pub(super) fn image(&mut self) -> Parsed {
        let name = self.buffers.fresh(&mut self.tokens)?;
        let mut element = None;
        let mut dimension = None;
        let mut shape = ImageShape::flat(1, 1);
        let [mut width, mut height, mut depth, mut layers] = [None; 4];
        while let Some(option) = self.tokens.peek().filter(|word| !matches!(*word, "DATA" | "FILL" | "SERIES_FROM")) {
            self.tokens.next();
            match option {
                "DATA_TYPE" | "FORMAT" => {
                    let type_name = self.tokens.word("a format or data type")?;
                    element = Some(self.element(type_name, Packing::Std430)?);
                }
                "DIM_1D" => dimension = Some(Dimension::One),
                "DIM_2D" => dimension = Some(Dimension::Two),
                "DIM_3D" => dimension = Some(Dimension::Three),
                "DIM_CUBE" => dimension = Some(Dimension::Cube),
                "DIM_1D_ARRAY" => dimension = Some(Dimension::OneArray),
                "DIM_2D_ARRAY" => dimension = Some(Dimension::TwoArray),
                "DIM_CUBE_ARRAY" => dimension = Some(Dimension::CubeArray),
                "LAYERS" => layers = Some(self.image_side()?),
                "WIDTH" => width = Some(self.image_side()?),
                "HEIGHT" => height = Some(self.image_side()?),
                "DEPTH" => depth = Some(self.image_side()?),
                "MIP_LEVELS" => shape.mip_levels = self.mip_levels()?,
                "SAMPLES" => shape.samples = self.samples()?,
                _ => return Err(unknown("IMAGE option", option)),
            }
        }
        let (layout, format) = element.ok_or_else(|| format!("the image `{name}` needs a FORMAT or DATA_TYPE"))?;
        shape.dimension = dimension.unwrap_or(Dimension::Two);
        let needed = dimension.map_or(1, |dimension| dimension.of_layer() as usize + 1);
        let sides = [
            ("WIDTH", width, &mut shape.width),
            ("HEIGHT", height, &mut shape.height),
            ("DEPTH", depth, &mut shape.depth),
        ];
        for (axis, (side, given, size)) in sides.into_iter().enumerate() {
            require!(given.is_some() || axis >= needed, "the image `{name}` needs a {side}");
            *size = given.unwrap_or(1);
            require!(
                *size == 1 || axis <= shape.dimension.of_layer() as usize,
                "the image `{name}` has too few dimensions for a {side}"
            );
        }
        let is_square = shape.width == shape.height;
        let (layers, rule) = match shape.dimension {
            Dimension::One | Dimension::Two | Dimension::Three => {
                (layers.is_none().then_some(shape.depth), "no LAYERS")
            }
            Dimension::OneArray | Dimension::TwoArray => (layers, "LAYERS"),
            Dimension::Cube => (layers.or(Some(6)).filter(|&it| it == 6 && is_square), "six square LAYERS"),
            Dimension::CubeArray => (layers.filter(|it| it % 6 == 0 && is_square), "square LAYERS in sixes"),
        };
        shape.depth = layers.ok_or_else(|| format!("the image `{name}` must have {rule}"))?;
        let id = self.builder.buffer(name, layout, format);
        self.image_data(id, shape)?;
        self.buffers.add(name, DeclaredBuffer { id, mip_levels: shape.mip_levels, samples: shape.samples });
        Ok(())
    }

    pub(super) fn image_side(&mut self) -> Parsed<u32> {
        self.tokens.within("a size in pixels", 1, limits::IMAGE_SIDE)
    }

    fn mip_levels(&mut self) -> Parsed<u32> {
        self.tokens.within("a number of mip levels", 1, limits::IMAGE_SIDE.ilog2() + 1)
    }

    fn samples(&mut self) -> Parsed<u32> {
        let samples = self.tokens.within("a sample count", 1, 64)?;
        require!(samples.is_power_of_two(), "the sample count {samples} is not a power of two");
        Ok(samples)
    }

    /// Reads the optional initializer of an image's first level. A list may go on through all the levels.
    fn image_data(&mut self, id: BufferId, shape: ImageShape) -> Parsed {
        let texels = shape.texels(0);
        if self.tokens.accept("DATA") {
            self.listed_data(id)?;
            let listed = self.builder.script[id].size / self.builder.script[id].layout.stride;
            let all: usize = (0..shape.mip_levels).map(|level| shape.texels(level)).sum();
            require!(listed == texels || listed == all, "the image has {texels} texels, but its data has {listed}");
        } else if self.tokens.peek().is_some() {
            self.generated_data(id, texels)?;
        }
        self.builder.shape(id, shape)
    }

    /// Reads values up to `END`.
    fn listed_data(&mut self, id: BufferId) -> Parsed {
        let layout = &self.builder.script[id].layout;
        let mut values = Vec::new();
        for field in layout.fields.iter().cycle() {
            let Some(word) = self.tokens.next_in_block("DATA")? else { break };
            values.push(data::number(word, field.scalar)?);
        }
        self.builder.fill(id, data::encode(values.into_iter(), layout)?)
    }

    /// Reads `FILL` or `SERIES_FROM` for `count` elements.
    fn generated_data(&mut self, id: BufferId, count: usize) -> Parsed {
        let layout = self.builder.script[id].layout.clone();
        self.builder.resize(id, data::size(count, layout.stride)?)?;
        let bytes = match self.tokens.next() {
            Some("FILL") => {
                let word = self.tokens.word("a value")?;
                let values = data::numbers(iter::repeat_n(word, layout.fields.len()), &layout)?;
                let element = data::encode(values.into_iter(), &layout)?;
                if element.iter().all(|&byte| byte == 0) || !self.builder.budget.makes_data() {
                    return Ok(());
                }
                element.repeat(count)
            }
            Some("SERIES_FROM") => {
                require!(layout.fields.len() == 1, "SERIES_FROM needs a scalar type");
                let scalar = layout.fields[0].scalar;
                // Floats are summed as doubles and rounded when stored.
                let scalar = if scalar.is_float() { Scalar { bits: 64, ..scalar } } else { scalar };
                let mut next = data::number(self.tokens.word("the first value")?, scalar)?;
                self.tokens.expect("INC_BY")?;
                let step = data::number(self.tokens.word("the step")?, scalar)?;
                if !self.builder.budget.makes_data() {
                    return Ok(());
                }
                let advance = |_| {
                    let after = match (next, step) {
                        (Number::Integer(value), Number::Integer(step)) => Number::Integer(value + step),
                        _ => Number::Float(next.to_f64() + step.to_f64()),
                    };
                    std::mem::replace(&mut next, after)
                };
                data::encode((0..count).map(advance), &layout)?
            }
            other => return Err(expected("FILL or SERIES_FROM", other)),
        };
        self.builder.fill(id, bytes)
    }

    /// Reads `[TEXT | BINARY | PNG] name`.
    fn file_data(&mut self, declared: DeclaredBuffer) -> Parsed {
        let kind = ["TEXT", "BINARY", "PNG"].into_iter().find(|kind| self.tokens.accept(kind));
        let (path, bytes) = self.files.read(self.tokens.word("a file name")?)?;
        let (id, path) = (declared.id, path.display());
        let layout = &self.builder.script[id].layout;
        match kind {
            Some("TEXT") => {
                let text = files::text(&bytes).map_err(|error| format!("{path}:{}: {error}", error.line))?;
                let mut tokens = Tokens::new(&text, 1);
                let values =
                    data::numbers(iter::from_fn(|| tokens.next_anywhere().filter(|word| *word != "END")), layout);
                match values.and_then(|values| data::encode(values.into_iter(), layout)) {
                    Err(Problem::Invalid(message)) => Err(format!("{path}:{}: {message}", tokens.line()).into()),
                    bytes => self.builder.fill(id, bytes?),
                }
            }
            Some("BINARY") => {
                let stride = layout.stride;
                require!(bytes.len().is_multiple_of(stride), "{path} does not hold whole elements of {stride} bytes");
                self.builder.fill(id, bytes)
            }
            _ => {
                require!(
                    layout.stride == 4,
                    "a PNG file gives four bytes for each texel, which the buffer's type does not take"
                );
                let unreadable = |error| format!("{path}: {error}");
                let [width, height] = png_size(&bytes).map_err(unreadable)?;
                let shape = ImageShape::flat(width, height);
                self.builder.resize(id, data::size(shape.texels(0), 4)?)?;
                if self.builder.budget.makes_data() {
                    self.builder.fill(id, read_png(&bytes).map_err(unreadable)?.into_rgba8().into_raw())?;
                }
                self.builder.shape(id, shape)
            }
        }
    }
}
