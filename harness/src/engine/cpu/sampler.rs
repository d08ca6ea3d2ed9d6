//! The texture sampler, as the chapter "Image Operations" of Vulkan's specification defines it, without anisotropy.

use super::texel::{self, float_bits};
use super::{ImageView, Vector};
use crate::format::Numeric;
use crate::script::{AddressMode, BorderColor, CompareOp, Dimension, Filter, Sampler};

/// The largest bias of a level of detail.
const MAX_BIAS: f32 = 16.0;

/// What a shader asks of a sampler. Components that the image has no use for are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lookup {
    /// The coordinate after any projection, and then the layer.
    pub coordinate: [f32; 4],
    /// Where the level of detail comes from.
    pub level: Level,
    /// Added to the level of detail.
    pub bias: f32,
    /// The lowest level of detail.
    pub minimum_lod: Option<f32>,
    /// Texels to add to the coordinate.
    pub offset: [i32; 3],
    /// What depth is compared with. The result is then in the first component.
    pub reference: Option<f32>,
}

/// Where a level of detail comes from. An implicit one is the gradient that `DPdx` and `DPdy` give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// The shader gives it.
    Explicit(f32),
    /// The coordinate's derivatives in x and in y.
    Gradient([[f32; 3]; 2]),
}

impl Default for Level {
    fn default() -> Self {
        Self::Explicit(0.0)
    }
}

/// What a gather takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gathered {
    /// The component, from 0 to 3. It is 0 for a comparison.
    pub component: usize,
    /// An offset for each texel, in place of the lookup's.
    pub offsets: Option<[[i32; 2]; 4]>,
}

/// For each face of a cube, the axis and the sign of its s, its t and its direction.
const FACES: [[(usize, i32); 3]; 6] = [
    [(2, -1), (1, -1), (0, 1)],
    [(2, 1), (1, -1), (0, -1)],
    [(0, 1), (2, 1), (1, 1)],
    [(0, 1), (2, -1), (1, -1)],
    [(0, 1), (1, -1), (2, 1)],
    [(0, -1), (1, -1), (2, -1)],
];

fn face_of(direction: [f64; 3]) -> usize {
    let [x, y, z] = direction.map(f64::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    2 * axis + usize::from(direction[axis] < 0.0)
}

fn onto_face(face: usize, vector: [f64; 3]) -> [f64; 3] {
    FACES[face].map(|(axis, sign)| vector[axis] * f64::from(sign))
}

/// Compares a new value with a stored one.
pub(super) fn passes<T: PartialOrd>(op: CompareOp, new: T, stored: T) -> bool {
    match op {
        CompareOp::Never => false,
        CompareOp::Less => new < stored,
        CompareOp::Equal => new == stored,
        CompareOp::LessOrEqual => new <= stored,
        CompareOp::Greater => new > stored,
        CompareOp::NotEqual => new != stored,
        CompareOp::GreaterOrEqual => new >= stored,
        CompareOp::Always => true,
    }
}

impl ImageView<'_> {
    /// A filtered texel.
    pub fn sample(&self, sampler: &Sampler, lookup: &Lookup) -> Vector {
        let sampling = Sampling::new(self, sampler, lookup);
        let (lod, level) = sampling.levels();
        let filter = if lod <= 0.0 { sampler.mag_filter } else { sampler.min_filter };
        let mut color = sampling.filtered(level as u32, filter);
        if level.fract() > 0.0 && !self.codec.is_integer {
            color = mix(color, sampling.filtered(level as u32 + 1, filter), level.fract());
        }
        color.map(|component| sampling.bits(component))
    }

    /// One component of each of the four texels that linear filtering would use in the first level.
    pub fn gather(&self, sampler: &Sampler, lookup: &Lookup, gathered: &Gathered) -> Vector {
        let sampling = Sampling::new(self, sampler, lookup);
        let [i, j, _] = sampling.unnormalized(0).map(|position| (position - 0.5).floor() as i32);
        let offsets = gathered.offsets.unwrap_or([[0, 1], [1, 1], [1, 0], [0, 0]]);
        offsets.map(|[x, y]| {
            sampling.bits(sampling.texel([i.saturating_add(x), j.saturating_add(y), 0], 0)[gathered.component % 4])
        })
    }

    /// The level that a sample would read, and its level of detail before any clamping.
    pub fn query_lod(&self, sampler: &Sampler, lookup: &Lookup) -> [f32; 2] {
        let sampling = Sampling::new(self, sampler, lookup);
        [sampling.levels().1 as f32, sampling.biased_lod() as f32]
    }
}

fn mix(from: [f64; 4], to: [f64; 4], weight: f64) -> [f64; 4] {
    std::array::from_fn(|index| from[index] * (1.0 - weight) + to[index] * weight)
}

/// One lookup, in one layer or face.
struct Sampling<'a> {
    image: &'a ImageView<'a>,
    sampler: &'a Sampler,
    lookup: &'a Lookup,
    axes: usize,
    coordinate: [f64; 3],
    level: Level,
    /// The layer, or the first face of the cube.
    layer: i32,
    face: Option<usize>,
}

impl<'a> Sampling<'a> {
    fn new(image: &'a ImageView<'a>, sampler: &'a Sampler, lookup: &'a Lookup) -> Self {
        let (shape, [s, t, r, q]) = (image.shape, lookup.coordinate);
        let nearest = |layer: f32, count: u32| (layer.round_ties_even() as i32).min(count as i32 - 1).max(0);
        let layer = match shape.dimension {
            Dimension::OneArray => nearest(t, shape.depth),
            Dimension::TwoArray => nearest(r, shape.depth),
            Dimension::CubeArray => 6 * nearest(q, shape.depth / 6),
            _ => 0,
        };
        let (axes, coordinate) = (shape.dimension.of_layer() as usize + 1, [s, t, r].map(f64::from));
        let mut this = Self { image, sampler, lookup, axes, coordinate, level: lookup.level, layer, face: None };
        if matches!(shape.dimension, Dimension::Cube | Dimension::CubeArray) {
            let face = face_of(coordinate);
            let [s, t, major] = onto_face(face, coordinate);
            (this.face, this.coordinate) = (Some(face), [0.5 * s / major + 0.5, 0.5 * t / major + 0.5, 0.0]);
            if let Level::Gradient(gradients) = &mut this.level {
                for gradient in gradients {
                    let [ds, dt, growth] = onto_face(face, gradient.map(f64::from));
                    let projected =
                        |slope: f64, value: f64| (0.5 * (major * slope - value * growth) / (major * major)) as f32;
                    *gradient = [projected(ds, s), projected(dt, t), 0.0];
                }
            }
        }
        this
    }

    fn biased_lod(&self) -> f64 {
        let base = match self.level {
            Level::Explicit(lod) => lod.into(),
            Level::Gradient(gradients) => {
                let extent = self.image.shape.extent(0);
                let squared = |gradient: [f32; 3]| -> f64 {
                    (0..self.axes).map(|axis| (f64::from(gradient[axis]) * f64::from(extent[axis])).powi(2)).sum()
                };
                0.5 * squared(gradients[0]).max(squared(gradients[1])).log2()
            }
        };
        base + f64::from((self.sampler.lod_bias + self.lookup.bias).clamp(-MAX_BIAS, MAX_BIAS))
    }

    /// The level of detail, and the level to read, with a fraction if it lies between two.
    fn levels(&self) -> (f64, f64) {
        let least = self.lookup.minimum_lod.map_or(self.sampler.min_lod, |least| least.max(self.sampler.min_lod));
        let lod = self.biased_lod().max(least.into()).min(self.sampler.max_lod.into());
        let level = lod.max(0.0).min((self.image.levels() - 1).into());
        (lod, if self.sampler.mipmap_filter == Filter::Nearest { (level + 0.5).ceil() - 1.0 } else { level })
    }

    fn unnormalized(&self, level: u32) -> [f64; 3] {
        let scale = if self.sampler.normalized_coordinates { self.image.shape.extent(level) } else { [1; 3] };
        // A device multiplies in single precision, which decides the texel of a coordinate such as 0.7 of 10.
        let scaled = |axis: usize| f64::from((self.coordinate[axis] * f64::from(scale[axis])) as f32);
        std::array::from_fn(|axis| scaled(axis) + f64::from(self.lookup.offset[axis]))
    }

    fn filtered(&self, level: u32, filter: Filter) -> [f64; 4] {
        let position = self.unnormalized(level);
        if filter == Filter::Nearest || self.image.codec.is_integer {
            let last = if self.face.is_some() { self.image.shape.extent(level)[0] as i32 - 1 } else { i32::MAX };
            return self.texel(position.map(|position| (position.floor() as i32).min(last)), level);
        }
        let corner = position.map(|position| (position - 0.5).floor());
        let mut sum = [0.0; 4];
        for neighbour in 0..1 << self.axes {
            let (mut weight, mut address) = (1.0, [0; 3]);
            for axis in 0..self.axes {
                let (step, fraction) = (neighbour >> axis & 1, position[axis] - 0.5 - corner[axis]);
                weight *= if step == 1 { fraction } else { 1.0 - fraction };
                address[axis] = (corner[axis] as i32).saturating_add(step);
            }
            if weight != 0.0 {
                sum.iter_mut().zip(self.texel(address, level)).for_each(|(sum, component)| *sum += weight * component);
            }
        }
        sum
    }

    /// The texel at an address that may lie outside the image.
    fn texel(&self, mut address: [i32; 3], level: u32) -> [f64; 4] {
        let extent = self.image.shape.extent(level);
        if let Some(face) = self.face {
            return self.cube_texel(face, [address[0], address[1]], extent[0] as i32, level);
        }
        for axis in 0..3 {
            let (position, size) = (address[axis], extent[axis] as i32);
            let mirror = |position: i32| if position < 0 { !position } else { position };
            address[axis] = match self.sampler.address_modes[axis] {
                _ if axis >= self.axes => self.layer * i32::from(axis == 2),
                _ if (0..size).contains(&position) => position,
                AddressMode::Repeat => position.rem_euclid(size),
                AddressMode::MirroredRepeat => size - 1 - mirror(position.rem_euclid(2 * size) - size),
                AddressMode::ClampToEdge => position.clamp(0, size - 1),
                AddressMode::ClampToBorder => position,
                AddressMode::MirrorClampToEdge => mirror(position).min(size - 1),
            };
        }
        self.stored(address, level)
    }

    /// Past an edge lies the next face, and past a corner the mean of the three texels that meet there.
    fn cube_texel(&self, face: usize, address: [i32; 2], size: i32, level: u32) -> [f64; 4] {
        let inside = address.map(|position| position.clamp(0, size - 1));
        if address[0] != inside[0] && address[1] != inside[1] {
            let [a, b, c] = [inside, [address[0], inside[1]], [inside[0], address[1]]]
                .map(|address| self.cube_texel(face, address, size, level));
            return if self.image.codec.is_integer { a } else { mix(mix(a, b, 0.5), c, 1.0 / 3.0) };
        }
        // The texel's centre, in half texels from the centre of the cube.
        let [s, t] = address.map(|position| 2 * position.clamp(-1, size) + 1 - size);
        let mut centre = [0.0; 3];
        for ((axis, sign), length) in FACES[face].into_iter().zip([s, t, size]) {
            centre[axis] = f64::from(sign * length);
        }
        let face = face_of(centre);
        let [i, j, _] = onto_face(face, centre).map(|length| ((length as i32 + size) / 2).clamp(0, size - 1));
        self.stored([i, j, self.layer + face as i32], level)
    }

    /// A texel or the border, after any comparison.
    fn stored(&self, address: [i32; 3], level: u32) -> [f64; 4] {
        let codec = self.image.codec;
        let mut color = match self.image.at(address, level as i32, 0) {
            Some(bytes) => codec.color(&texel::load(bytes)),
            None => self.border(),
        };
        if let Some(mut reference) = self.lookup.reference {
            if codec.layout.fields[0].scalar.numeric == Numeric::Unorm {
                reference = reference.clamp(0.0, 1.0);
            }
            // A sampler that does not compare leaves the result undefined, and drivers then give the depth.
            if let Some(op) = self.sampler.compare {
                color[0] = u8::from(passes(op, reference, color[0] as f32)).into();
            }
        }
        color
    }

    fn border(&self) -> [f64; 4] {
        let border = self.sampler.custom_border.unwrap_or(match self.sampler.border_color {
            BorderColor::FloatTransparentBlack | BorderColor::IntTransparentBlack => [0.0; 4],
            BorderColor::FloatOpaqueBlack | BorderColor::IntOpaqueBlack => [0.0, 0.0, 0.0, 1.0],
            BorderColor::FloatOpaqueWhite | BorderColor::IntOpaqueWhite => [1.0; 4],
        });
        let mut color = [0.0, 0.0, 0.0, 1.0];
        self.image.codec.fields().for_each(|(_, component)| color[component] = border[component].into());
        color
    }

    fn bits(&self, component: f64) -> u64 {
        if self.image.codec.is_integer { component as i64 as u64 } else { float_bits(component) }
    }
}
