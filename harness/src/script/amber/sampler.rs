//! `SAMPLER`.

use super::{ON_OFF, Parser, unknown};
use crate::script::keywords::COMPARE_OPS;
use crate::script::{AddressMode, BorderColor, CompareOp, Filter, Parsed, Sampler, SamplerId, require};

pub(super) const FILTERS: &[(&str, Filter)] = &[("nearest", Filter::Nearest), ("linear", Filter::Linear)];

pub(super) const ADDRESS_MODES: &[(&str, AddressMode)] = &[
    ("repeat", AddressMode::Repeat),
    ("mirrored_repeat", AddressMode::MirroredRepeat),
    ("clamp_to_edge", AddressMode::ClampToEdge),
    ("clamp_to_border", AddressMode::ClampToBorder),
    ("mirror_clamp_to_edge", AddressMode::MirrorClampToEdge),
    // The spelling in Amber's manual.
    ("mirrored_clamp_to_edge", AddressMode::MirrorClampToEdge),
];

pub(super) const BORDER_COLORS: &[(&str, BorderColor)] = &[
    ("float_transparent_black", BorderColor::FloatTransparentBlack),
    ("int_transparent_black", BorderColor::IntTransparentBlack),
    ("float_opaque_black", BorderColor::FloatOpaqueBlack),
    ("int_opaque_black", BorderColor::IntOpaqueBlack),
    ("float_opaque_white", BorderColor::FloatOpaqueWhite),
    ("int_opaque_white", BorderColor::IntOpaqueWhite),
];

impl Parser<'_> {
    pub(super) fn sampler(&mut self) -> Parsed {
        let tokens = &mut self.tokens;
        let name = self.samplers.fresh(tokens)?;
        let mut sampler = Sampler::default();
        let (mut compare, mut compare_op) = (false, CompareOp::Never);
        while let Some(option) = tokens.next() {
            match option {
                "MAG_FILTER" => sampler.mag_filter = tokens.choice(FILTERS)?,
                "MIN_FILTER" => sampler.min_filter = tokens.choice(FILTERS)?,
                "ADDRESS_MODE_U" => sampler.address_modes[0] = tokens.choice(ADDRESS_MODES)?,
                "ADDRESS_MODE_V" => sampler.address_modes[1] = tokens.choice(ADDRESS_MODES)?,
                "ADDRESS_MODE_W" => sampler.address_modes[2] = tokens.choice(ADDRESS_MODES)?,
                "BORDER_COLOR" => sampler.border_color = tokens.choice(BORDER_COLORS)?,
                "MIN_LOD" => sampler.min_lod = tokens.float("a level of detail")?,
                "MAX_LOD" => sampler.max_lod = tokens.float("a level of detail")?,
                "NORMALIZED_COORDS" => sampler.normalized_coordinates = true,
                "UNNORMALIZED_COORDS" => {
                    sampler = Sampler { normalized_coordinates: false, min_lod: 0.0, max_lod: 0.0, ..sampler };
                }
                "COMPARE" => compare = tokens.choice(ON_OFF)?,
                "COMPARE_OP" => compare_op = tokens.choice(COMPARE_OPS)?,
                _ => return Err(unknown("SAMPLER option", option)),
            }
        }
        require!(sampler.min_lod <= sampler.max_lod, "MIN_LOD is greater than MAX_LOD");
        sampler.compare = compare.then_some(compare_op);
        self.samplers.add(name, SamplerId(self.builder.script.samplers.len()));
        self.builder.script.samplers.push(sampler);
        Ok(())
    }
}
