//! The textures that `texture` generates, and their parameters.

use std::collections::HashMap;

use super::Parser;
use super::state::COMPARISONS;
use crate::format::{Channel, Format, Numeric};
use crate::script::opengl::{Action, DepthMode, GlEnum, Profile, Sampling, State, Target, Texture, TextureId};
use crate::script::tokens::{Tokens, expected};
use crate::script::{AddressMode, CompareOp, Filter, Parsed, Stage, require};

pub(super) const TARGETS: &[(&str, Target)] = &[
    ("1D", Target::D1),
    ("2D", Target::D2),
    ("3D", Target::D3),
    ("Rect", Target::Rectangle),
    ("Cube", Target::Cube),
    ("1DArray", Target::D1Array),
    ("2DArray", Target::D2Array),
    ("CubeArray", Target::CubeArray),
];
pub(super) const FILTERS: &[(&str, Filter)] = &[("nearest", Filter::Nearest), ("linear", Filter::Linear)];
const MIN_FILTERS: &[(&str, (Filter, Option<Filter>))] = &[
    ("nearest", (Filter::Nearest, None)),
    ("linear", (Filter::Linear, None)),
    ("nearest_mipmap_nearest", (Filter::Nearest, Some(Filter::Nearest))),
    ("linear_mipmap_nearest", (Filter::Linear, Some(Filter::Nearest))),
    ("nearest_mipmap_linear", (Filter::Nearest, Some(Filter::Linear))),
    ("linear_mipmap_linear", (Filter::Linear, Some(Filter::Linear))),
];
const WRAPS: &[(&str, AddressMode)] = &[
    ("repeat", AddressMode::Repeat),
    ("clamp_to_edge", AddressMode::ClampToEdge),
    ("clamp_to_border", AddressMode::ClampToBorder),
];
const DEPTH_MODES: &[(&str, DepthMode)] = &[
    ("red", DepthMode::Red),
    ("alpha", DepthMode::Alpha),
    ("luminance", DepthMode::Luminance),
    ("intensity", DepthMode::Intensity),
];
const CHANNELS: &[(&str, Channel)] =
    &[("red", Channel::Red), ("green", Channel::Green), ("blue", Channel::Blue), ("alpha", Channel::Alpha)];

const RGBA8: Format = Format::R8G8B8A8_UNORM;
const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];
/// Red, green, blue and white, then the back half of the three-dimensional texture.
const COLORS: [[f64; 4]; 8] = [
    RED,
    [0.0, 1.0, 0.0, 1.0],
    [0.0, 0.0, 1.0, 1.0],
    [1.0, 1.0, 1.0, 1.0],
    [1.0, 1.0, 0.0, 1.0],
    [1.0, 0.0, 1.0, 1.0],
    [0.0, 1.0, 1.0, 1.0],
    [0.0, 0.0, 0.0, 1.0],
];

/// What the texture units hold.
#[derive(Default)]
pub(super) struct Units {
    /// The unit of the last `texture` command, which `texparameter` applies to.
    active: u32,
    bound: HashMap<(u32, Target), (TextureId, Sampling)>,
    last: HashMap<u32, TextureId>,
}

impl Units {
    /// The texture that was last made on a unit, which other commands name it by.
    pub fn last(&self, unit: u32) -> Parsed<TextureId> {
        Ok(*self.last.get(&unit).ok_or_else(|| format!("no texture has been made on unit {unit}"))?)
    }
}

impl Parser {
    pub(super) fn texture(&mut self, tokens: &mut Tokens<'_>) -> Parsed {
        let kind = tokens.word("a kind of texture")?;
        let target = match kind.strip_prefix("shadow") {
            Some(target) => Tokens::new(target, 0).choice(TARGETS)?,
            None if tokens.peek().is_some_and(|word| word.parse::<i64>().is_err()) => tokens.choice(TARGETS)?,
            None => Target::D2,
        };
        let unit = tokens.unit()?;
        let mut sampling = Sampling::nearest();
        let texture = match (kind, target) {
            ("rgbw", _) => self.rgbw(target, tokens)?,
            ("miptree", Target::D2) => {
                sampling.mipmap_filter = Some(Filter::Nearest);
                let level = |level: usize| RGBA8.texel(COLORS[level]).repeat(64 >> (2 * level));
                Texture { levels: (0..4).map(level).collect(), ..Texture::new(target, RGBA8, [8, 8, 1], Vec::new()) }
            }
            ("checkerboard" | "quads", Target::D2) => {
                if self.case.profile != Profile::Es {
                    (sampling.wrap, sampling.border_color) =
                        ([AddressMode::ClampToBorder; 3], RED.map(|value| value as f32));
                }
                self.tiles(kind == "quads", tokens)?
            }
            ("integer", Target::D2) => self.integers(tokens)?,
            ("junk", _) => {
                sampling = Sampling::default();
                self.generate(target, RGBA8, size(target, tokens)?, |_| [0.0; 4])?
            }
            ("storage", _) => {
                let texture = self.storage(tokens)?;
                sampling = if texture.target == Target::Rectangle { Sampling::nearest() } else { Sampling::default() };
                texture
            }
            _ if kind.starts_with("shadow") => {
                sampling.compare = Some(CompareOp::Greater);
                let size = size(target, tokens)?;
                self.generate(target, Format::D16_UNORM, size, |[x, ..]| {
                    [f64::from(x) / f64::from(size[0].max(2) - 1); 4]
                })?
            }
            _ => return Err(expected("a kind of texture", Some(kind))),
        };
        let (id, target) = (TextureId(self.case.textures.len()), texture.target);
        self.case.textures.push(texture);
        self.units.active = unit;
        self.units.last.insert(unit, id);
        self.units.bound.insert((unit, target), (id, sampling));
        self.push(Action::BindTexture { unit, texture: id, sampling });
        // Only fixed function looks at this switch.
        let is_fixed = self.case.profile == Profile::Compatibility && !self.case.has_stage(Stage::Fragment);
        if is_fixed && target == Target::D2 && !matches!(kind, "integer" | "storage") {
            let switch = GlEnum::find("GL_TEXTURE_2D", GlEnum::CAPABILITIES);
            switch.into_iter().for_each(|switch| self.push(Action::Set(State::Enabled(switch, true))));
        }
        Ok(())
    }

    /// A texture of one level, whose texel at each place is `color`.
    fn generate(
        &mut self,
        target: Target,
        format: Format,
        size: [u32; 3],
        color: impl Fn([u32; 3]) -> [f64; 4],
    ) -> Parsed<Texture> {
        let bytes = self.spend(size.iter().map(|&side| side as usize).product(), format.size())?;
        if !self.budget.makes_data() {
            return Ok(Texture::new(target, format, size, Vec::new()));
        }
        let mut texels = Vec::with_capacity(bytes);
        let mut last = ([f64::NAN; 4], Vec::new());
        for (y, z) in (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| (y, z))) {
            for color in (0..size[0]).map(|x| color([x, y, z])) {
                if color != last.0 {
                    last = (color, format.texel(color));
                }
                texels.extend_from_slice(&last.1);
            }
        }
        Ok(Texture::new(target, format, size, texels))
    }

    fn rgbw(&mut self, target: Target, tokens: &mut Tokens<'_>) -> Parsed<Texture> {
        let size = match target {
            Target::D1 => [4, 1, 1],
            Target::D3 => [2; 3],
            Target::D2 | Target::D1Array | Target::D2Array => size(target, tokens)?,
            _ => return Err("`texture rgbw` has no such target".to_owned().into()),
        };
        let format = if target == Target::D2 && tokens.peek().is_some() { tokens.internal_format()? } else { RGBA8 };
        self.generate(target, format, size, |[x, y, z]| {
            COLORS[match target {
                Target::D2 => u32::from(x >= size[0] / 2) + 2 * u32::from(y >= size[1] / 2),
                Target::D1Array => y % 4,
                Target::D2Array => z % 4,
                _ => x + 2 * y + 4 * z,
            } as usize]
        })
    }

    fn tiles(&mut self, has_four_colors: bool, tokens: &mut Tokens<'_>) -> Parsed<Texture> {
        let (first_level, [width, height]) = (tokens.within("a level", 0, 14)?, tokens.sides()?);
        let tile = if has_four_colors { tokens.sides()? } else { [width, height].map(|side| (side / 2).max(1)) };
        let mut color = || tokens.floats::<4>().map(|color| color.map(f64::from));
        let [first, second] = [color()?, color()?];
        let colors = if has_four_colors { [first, second, color()?, color()?] } else { [first, second, second, first] };
        let color = |[x, y, _]: [u32; 3]| colors[(x / tile[0] % 2 + y / tile[1] % 2 * 2) as usize];
        Ok(Texture { first_level, ..self.generate(Target::D2, RGBA8, [width, height, 1], color)? })
    }

    /// Each texel mixes its coordinates with two numbers, in as many channels as it has.
    fn integers(&mut self, tokens: &mut Tokens<'_>) -> Parsed<Texture> {
        let size = size(Target::D2, tokens)?;
        let [b, a] = tokens.array(|tokens| tokens.integer::<i32>("an integer").map(f64::from))?;
        let format = tokens.internal_format()?;
        require!(format.numeric() == Numeric::Sint, "`texture integer` needs a format such as GL_RGBA32I");
        let texture = self.generate(Target::D2, format, size, |place| {
            let [x, y, _] = place.map(f64::from);
            match format.layout().fields.len() {
                1 => [x + y * b + a; 4],
                2 => [x + b, y + a, 0.0, 0.0],
                3 => [x, y, b + a, 0.0],
                _ => [x, y, b, a],
            }
        })?;
        Ok(Texture { is_immutable: true, ..texture })
    }

    fn storage(&mut self, tokens: &mut Tokens<'_>) -> Parsed<Texture> {
        let (target, format) = (tokens.choice(TARGETS)?, tokens.internal_format()?);
        let (levels, size) = (tokens.within("a number of levels", 1, 15)?, size(target, tokens)?);
        let longest = size[..target.axes()].iter().fold(1, |longest, &side| side.max(longest));
        require!(levels <= longest.ilog2() + 1, "the texture is too small for {levels} levels");
        let texture = Texture::new(target, format, size, Vec::new());
        let level = |level| {
            let texels = texture.extent(level).iter().map(|&side| side as usize).product();
            let bytes = self.spend(texels, format.size())?;
            Ok(if self.budget.makes_data() { vec![0; bytes] } else { Vec::new() })
        };
        Ok(Texture { levels: (0..levels).map(level).collect::<Parsed<_>>()?, is_immutable: true, ..texture })
    }

    pub(super) fn texture_parameter(&mut self, tokens: &mut Tokens<'_>) -> Parsed<Action> {
        let (unit, target) = (self.units.active, tokens.choice(TARGETS)?);
        let bound = self.units.bound.get_mut(&(unit, target));
        let (texture, sampling) = bound.ok_or_else(|| format!("unit {unit} has no such texture"))?;
        match tokens.word("a parameter")? {
            "min" => (sampling.min_filter, sampling.mipmap_filter) = tokens.choice(MIN_FILTERS)?,
            "mag" => sampling.mag_filter = tokens.choice(FILTERS)?,
            "wrap_s" => sampling.wrap[0] = tokens.choice(WRAPS)?,
            "wrap_t" => sampling.wrap[1] = tokens.choice(WRAPS)?,
            "wrap_r" => sampling.wrap[2] = tokens.choice(WRAPS)?,
            "compare_func" => sampling.compare = sampling.compare.and(Some(tokens.choice(COMPARISONS)?)),
            "depth_mode" => sampling.depth_mode = Some(tokens.choice(DEPTH_MODES)?),
            "lod_bias" => sampling.lod_bias = tokens.float("a bias")?,
            "base_level" => sampling.base_level = tokens.count()?,
            "max_level" => sampling.max_level = tokens.count()?,
            "border_color" => sampling.border_color = tokens.floats()?,
            "swizzle_r" => sampling.red = tokens.choice(CHANNELS)?,
            other => return Err(expected("a texture parameter", Some(other))),
        }
        Ok(Action::BindTexture { unit, texture: *texture, sampling: *sampling })
    }

    pub(super) fn image(&self, tokens: &mut Tokens<'_>) -> Parsed<Action> {
        let unit = tokens.unit()?;
        Ok(Action::BindImage { unit, texture: self.units.last(unit)?, format: tokens.internal_format()? })
    }
}

/// Reads as many sides as `glTexImage` takes for a target.
fn size(target: Target, tokens: &mut Tokens<'_>) -> Parsed<[u32; 3]> {
    Ok(match target {
        Target::D1 => [tokens.sides::<1>()?[0], 1, 1],
        Target::D3 | Target::D2Array | Target::CubeArray => tokens.sides()?,
        _ => tokens.sides().map(|[width, height]| [width, height, if target == Target::Cube { 6 } else { 1 }])?,
    })
}
