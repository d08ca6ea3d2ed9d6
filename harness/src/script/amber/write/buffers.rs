//! `BUFFER`, `IMAGE`, `STRUCT` and `SAMPLER`. A buffer has one type, which serves its data and all its checks.

use super::{Writer, Written, float, lacks, require, spelt};
use crate::format::{Format, Layout, Number, Numeric, Scalar};
use crate::script::amber::sampler::{ADDRESS_MODES, BORDER_COLORS, FILTERS};
use crate::script::amber::types::numbers;
use crate::script::data::{self, Packing};
use crate::script::keywords::COMPARE_OPS;
use crate::script::write::number;
use crate::script::{
    Action, Buffer, BufferId, Command, Dimension, Filter, ImageShape, Probe, Sampler, SamplerId, Usage,
};

/// The bytes of the largest buffer that is written. A case file can be no larger than this.
const LARGEST: usize = 64 << 20;

/// The most values on a line of data.
const LINE: usize = 16;

/// The type that a buffer is declared with.
#[derive(Clone)]
pub(super) struct Element {
    pub layout: Layout,
    pub format: Option<Format>,
    /// Absent for a struct.
    name: Option<String>,
}

impl Element {
    fn of(layout: &Layout, format: Option<Format>, is_texel: bool) -> Option<Self> {
        let (scalar, count) = (scalar_name(layout.fields[0].scalar), layout.fields.len());
        let named = scalar.map(|scalar| if count == 1 { scalar } else { format!("vec{count}<{scalar}>") });
        let plain = named.and_then(|name| Some((numbers(&name)?, name))).filter(|(numbers, _)| {
            numbers.layout(Packing::Std430) == *layout && format.is_none_or(|own| numbers.format() == Some(own))
        });
        let (format, name) = match (plain, format) {
            (Some((numbers, name)), _) if !is_texel => (numbers.format(), Some(name)),
            (_, Some(format)) if is_texel || data::texel_layout(format) == *layout => {
                (Some(format), Some(format.to_string()))
            }
            _ => {
                let is_member = |field: &crate::format::Field| {
                    scalar_name(field.scalar).is_some() && field.bytes().end <= layout.stride
                };
                (layout.fields.iter().all(is_member) && layout.fields.is_sorted_by_key(|field| field.bit_offset))
                    .then_some((None, None))?
            }
        };
        Some(Self { layout: layout.clone(), format, name })
    }

    /// The values that give `bytes`, if any do: padding is always zero, and a NaN has no payload.
    fn values(&self, bytes: &[u8]) -> Option<Vec<Number>> {
        let Layout { fields, stride } = &self.layout;
        let elements = bytes.chunks_exact(*stride);
        let values = elements.flat_map(|element| fields.iter().map(|field| field.scalar.decode(field.load(element))));
        let plain = |value: Number| if value.to_f64().is_nan() { Number::Float(f64::NAN) } else { value };
        let values = Vec::from_iter(values.map(plain));
        data::encode(values.iter().copied(), &self.layout).is_ok_and(|encoded| encoded == bytes).then_some(values)
    }
}

fn scalar_name(Scalar { numeric, bits }: Scalar) -> Option<String> {
    let name = match (numeric, bits) {
        (Numeric::Sfloat, 32) => "float".to_owned(),
        (Numeric::Sfloat, 64) => "double".to_owned(),
        (Numeric::Sfloat, _) => format!("float{bits}"),
        (Numeric::Sint, _) => format!("int{bits}"),
        (Numeric::Uint, _) => format!("uint{bits}"),
        _ => return None,
    };
    numbers(&name).map(|_| name)
}

/// The layouts in which `commands` judge a buffer.
fn judged_as(commands: &[Command], id: BufferId) -> Vec<Layout> {
    let of = |command: &Command| match &command.action {
        Action::Check(check) => match &check.probe {
            Probe::Values(probe) if check.buffer == id => vec![probe.layout.clone()],
            _ => Vec::new(),
        },
        Action::Repeat { body, .. } => judged_as(body, id),
        _ => Vec::new(),
    };
    commands.iter().flat_map(of).collect()
}

impl Writer {
    /// Declares a buffer, once, and gives its name.
    pub(super) fn buffer(&mut self, id: BufferId) -> Written {
        if !self.buffers.contains_key(&id) {
            require(self.script[id].size <= LARGEST, "a buffer or an image of more than 64 MiB")?;
            let buffer = self.script[id].clone();
            let name = self.fresh(&buffer.name);
            let (element, declaration) =
                if buffer.image.is_some() { self.image(id, &buffer, &name)? } else { self.linear(id, &buffer, &name)? };
            self.resources += &declaration;
            self.buffers.insert(id, (name, element));
        }
        Ok(self.buffers[&id].0.clone())
    }

    /// Adds a buffer that the script does not have.
    pub(super) fn add_buffer(&mut self, name: &str, format: Format, data: Vec<u8>) -> BufferId {
        let (name, layout, usage) = (name.to_owned(), data::texel_layout(format), Usage::empty());
        self.script.buffers.push(Buffer {
            name,
            layout,
            format: Some(format),
            size: data.len(),
            data,
            image: None,
            usage,
        });
        BufferId(self.script.buffers.len() - 1)
    }

    fn linear(&mut self, id: BufferId, buffer: &Buffer, name: &str) -> Written<(Element, String)> {
        let bytes = buffer.contents();
        let is_texel = buffer.usage.intersects(Usage::UNIFORM_TEXEL | Usage::STORAGE_TEXEL);
        let judged = judged_as(&self.script.commands, id);
        let own = Element::of(&buffer.layout, buffer.format, is_texel)
            .filter(|_| is_texel || judged.iter().all(|layout| *layout == buffer.layout));
        let mut scalars = judged.iter().flat_map(|layout| &layout.fields).map(|field| field.scalar);
        let common = scalars.next().filter(|&first| scalars.all(|other| other == first));
        let words = [32, 8].map(|bits| Scalar { numeric: Numeric::Uint, bits });
        let others = common.into_iter().chain(words).filter(|_| !is_texel && !buffer.usage.contains(Usage::INDEX));
        let (mut element, values) = own
            .into_iter()
            .chain(others.filter_map(|scalar| Element::of(&Layout::scalar(scalar), None, false)))
            .find_map(|element| element.values(&bytes).map(|values| (element, values)))
            .ok_or_else(|| lacks(format!("the data of `{}`", buffer.name)))?;
        let type_name = match element.name.take() {
            Some(name) => name,
            None => self.structure(&element.layout, name),
        };
        let size = format!("SIZE {} ", bytes.len() / element.layout.stride);
        let declaration = format!("BUFFER {name} DATA_TYPE {type_name} {}\n", initializer(&values, &element, &size));
        Ok((element, declaration))
    }

    fn structure(&mut self, layout: &Layout, buffer: &str) -> String {
        let name = self.fresh(&format!("{buffer}_element"));
        self.resources += &format!("STRUCT {name} STRIDE {}\n", layout.stride);
        for (index, field) in layout.fields.iter().enumerate() {
            let scalar = scalar_name(field.scalar).unwrap_or_default();
            self.resources += &format!("  {scalar} m{index} OFFSET {}\n", field.bytes().start);
        }
        self.resources += "END\n";
        name
    }

    fn image(&self, id: BufferId, buffer: &Buffer, name: &str) -> Written<(Element, String)> {
        let (shape, format) = buffer.image.zip(buffer.format).ok_or_else(|| lacks("an image without a format"))?;
        let element = Element { layout: buffer.layout.clone(), format: Some(format), name: None };
        let first_level = shape.texels(0) * buffer.layout.stride;
        let is_blank_from = |start| buffer.data.iter().skip(start).all(|&byte| byte == 0);
        let is_sized_by_drawing = self.script.framebuffers.iter().any(|framebuffer| {
            let is_level_0 = framebuffer.colors.iter().all(|color| color.mip_level == 0);
            is_level_0
                && framebuffer.attachments().any(|(image, usage)| image == id && usage != Usage::INPUT_ATTACHMENT)
        });
        if is_sized_by_drawing && is_blank_from(0) && shape.dimension == Dimension::Two {
            return Ok((element, format!("BUFFER {name} FORMAT {format}{}\n", levels_and_samples(shape))));
        }
        let mut bytes = buffer.contents();
        if is_blank_from(first_level) {
            bytes.resize(first_level, 0);
        }
        let values = element.values(&bytes).ok_or_else(|| lacks(format!("the data of `{}`", buffer.name)))?;
        // Only a list goes on through all the levels.
        let data =
            if bytes.len() > first_level { listed(&values, &element) } else { initializer(&values, &element, "") };
        Ok((element, format!("IMAGE {name} FORMAT {format} {} {data}\n", image_size(shape))))
    }

    /// Declares a sampler, once, and gives its name.
    pub(super) fn sampler(&mut self, id: SamplerId) -> Written {
        if let Some(name) = self.samplers.get(&id) {
            return Ok(name.clone());
        }
        let (sampler, usual, name) = (self.script[id], Sampler::default(), self.fresh("sampler"));
        let has_levels = self.script.buffers.iter().any(|it| it.image.is_some_and(|shape| shape.mip_levels > 1));
        require(sampler.mipmap_filter == Filter::Nearest || !has_levels, "filtering between mip levels")?;
        require(sampler.custom_border.is_none(), "a custom border colour")?;
        require(sampler.lod_bias == 0.0, "a sampler's level of detail bias")?;
        let options = |sampler: Sampler| {
            let mode = |axis: usize| spelt(ADDRESS_MODES, sampler.address_modes[axis]);
            let compare = sampler.compare.map(|op| format!(" COMPARE on COMPARE_OP {}", spelt(COMPARE_OPS, op)));
            [
                format!(" MAG_FILTER {}", spelt(FILTERS, sampler.mag_filter)),
                format!(" MIN_FILTER {}", spelt(FILTERS, sampler.min_filter)),
                format!(" ADDRESS_MODE_U {}", mode(0)),
                format!(" ADDRESS_MODE_V {}", mode(1)),
                format!(" ADDRESS_MODE_W {}", mode(2)),
                format!(" BORDER_COLOR {}", spelt(BORDER_COLORS, sampler.border_color)),
                if sampler.normalized_coordinates { "" } else { " UNNORMALIZED_COORDS" }.to_owned(),
                format!(" MIN_LOD {}", float(sampler.min_lod)),
                format!(" MAX_LOD {}", float(sampler.max_lod)),
                compare.unwrap_or_default(),
            ]
        };
        let unusual = options(sampler).into_iter().zip(options(usual)).filter(|(own, usual)| own != usual);
        self.resources += &format!("SAMPLER {name}{}\n", String::from_iter(unusual.map(|pair| pair.0)));
        self.samplers.insert(id, name.clone());
        Ok(name)
    }
}

/// The options of `IMAGE` that give it `shape`.
pub(crate) fn image_size(shape: ImageShape) -> String {
    let axes = shape.dimension.of_layer() as usize + 1;
    let sides = [("WIDTH", shape.width), ("HEIGHT", shape.height), ("DEPTH", shape.depth)];
    let sides = String::from_iter(sides[..axes].iter().map(|(side, size)| format!(" {side} {size}")));
    let size = match shape.dimension {
        Dimension::One | Dimension::Two | Dimension::Three => format!("DIM_{axes}D{sides}"),
        Dimension::OneArray | Dimension::TwoArray => format!("DIM_{axes}D_ARRAY{sides} LAYERS {}", shape.depth),
        Dimension::Cube => format!("DIM_CUBE{sides}"),
        Dimension::CubeArray => format!("DIM_CUBE_ARRAY{sides} LAYERS {}", shape.depth),
    };
    size + &levels_and_samples(shape)
}

fn levels_and_samples(shape: ImageShape) -> String {
    let counts = [("MIP_LEVELS", shape.mip_levels), ("SAMPLES", shape.samples)];
    counts.iter().filter(|it| it.1 > 1).map(|(option, count)| format!(" {option} {count}")).collect()
}

/// `size` comes before an initializer that does not give one.
fn initializer(values: &[Number], element: &Element, size: &str) -> String {
    let fields = &element.layout.fields;
    let is_of_one_type = fields.iter().all(|field| field.scalar == fields[0].scalar);
    let step = |pair: &[Number]| match *pair {
        [Number::Integer(first), Number::Integer(second)] => Some(second - first),
        _ => None,
    };
    let words = Vec::from_iter(values.iter().copied().map(number));
    if is_of_one_type && words.len() > 1 && words.iter().all(|word| *word == words[0]) {
        return format!("{size}FILL {}", words[0]);
    }
    if let Some(first) = values.get(..2).and_then(step).filter(|&step| step > 0 && fields.len() == 1)
        && values.len() > LINE
        && values.windows(2).all(|pair| step(pair) == Some(first))
    {
        return format!("{size}SERIES_FROM {} INC_BY {first}", words[0]);
    }
    listed(values, element)
}

fn listed(values: &[Number], element: &Element) -> String {
    let (words, fields) = (Vec::from_iter(values.iter().copied().map(number)), &element.layout.fields);
    if words.len() <= LINE {
        return format!("DATA {} END", words.join(" "));
    }
    let lines = words.chunks((LINE / fields.len()).max(1) * fields.len()).map(|line| format!("  {}\n", line.join(" ")));
    format!("DATA\n{}END", String::from_iter(lines))
}
