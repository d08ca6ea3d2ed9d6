//! Textures, storage images and texel buffers.

use std::fmt::Write;
use std::rc::Rc;

use shaderproof_translator::ir::{self, Image, ImageFormat};
use shaderproof_translator::passes::image_uses::ImageUse;

use super::store::widened;
use super::{Cell, Fill, Form, Rigger, Room, SIDE, Store};
use crate::check::finding::{Studied, not_checked};
use crate::format::{Format, Numeric, Scalar};
use crate::script::{Dimension, ImageShape};

const SAMPLES: u32 = 4;

impl Rigger<'_> {
    pub(super) fn image(&self, name: &str, image: Image, uses: ImageUse) -> Studied<Store> {
        let format = format(image, uses).ok_or_else(|| not_checked(format_args!("an image holds {}", image.texel)))?;
        let shape = self.shape(image);
        let (form, varies) = match image.dimension {
            _ if image.multisampled => (Form::Attachment(format, shape), false),
            ir::Dimension::Buffer => (Form::Texels(format), true),
            _ => (Form::Image(format, shape), image.storage),
        };
        let mut store = Store { name: name.into(), form, size: 0, cells: Vec::new(), varies };
        let (fields, is_packed) = (&format.layout().fields, format.name().contains("PACK"));
        for level in 0..if image.multisampled { 0 } else { shape.mip_levels } {
            let [width, height, depth] = shape.extent(level);
            for index in 0..width * height * depth {
                let at = [index % width, index / width % height, index / width / height];
                let label = uses.contains(ImageUse::WRITTEN).then(|| Rc::from(format!("texel {at:?}")));
                // A whole number of periods along each side keeps a repeating texture smooth.
                let along = |axis: usize, size: u32| (f64::from(at[axis]) + 0.5) / f64::from(size);
                let phase = along(0, width) - along(1, height) + along(2, depth) + 0.3 * f64::from(level);
                for (channel, field) in fields.iter().enumerate().filter(|_| !is_packed) {
                    let across = if channel % 2 == 0 { 0.0 } else { 2.0 * along(1, height) };
                    let fill = if varies { Fill::Any } else { Fill::Wave { channel, phase: phase + across } };
                    let cell = Cell::new(store.size + field.bytes().start, field.scalar, fill);
                    store.cells.push(Cell { label: label.clone(), ..cell });
                }
                if is_packed {
                    store.cells.push(Cell::new(store.size, Scalar { numeric: Numeric::Uint, bits: 32 }, Fill::Packed));
                }
                store.size += format.size();
            }
        }
        Ok(store)
    }

    /// No two sides are the same, so that mixing them up shows.
    fn shape(&self, image: Image) -> ImageShape {
        let scale: u32 = if self.room == Room::Ample { 8 } else { 1 };
        let (dimension, [width, height, depth]) = match (image.dimension, image.arrayed) {
            (ir::Dimension::Buffer, _) => (Dimension::One, [64 * scale * scale, 1, 1]),
            (ir::Dimension::D1, false) => (Dimension::One, [16 * scale, 1, 1]),
            (ir::Dimension::D1, true) => (Dimension::OneArray, [16 * scale, 1, 4]),
            (ir::Dimension::Subpass, _) => (Dimension::Two, [SIDE, SIDE, 1]),
            (ir::Dimension::D3, _) => (Dimension::Three, [16, 8, 4].map(|side| side * scale.min(2))),
            (ir::Dimension::Cube, false) => (Dimension::Cube, [8, 8, 6]),
            (ir::Dimension::Cube, true) => (Dimension::CubeArray, [4, 4, 12]),
            (_, false) => (Dimension::Two, [16 * scale, 8 * scale, 1]),
            (_, true) => (Dimension::TwoArray, [16 * scale.min(2), 8 * scale.min(2), 4 * scale.min(2)]),
        };
        // WebGPU has no levels in one dimension.
        let has_levels = !image.storage && !image.multisampled && dimension.of_layer() != Dimension::One;
        let mip_levels = if has_levels { width.ilog2().min(3) + 1 } else { 1 };
        ImageShape {
            dimension,
            width,
            height,
            depth,
            mip_levels,
            samples: if image.multisampled { SAMPLES } else { 1 },
        }
    }

    /// Draws a value of its own to each sample of an image, since the host cannot write one.
    pub(super) fn fill_samples(&mut self, name: &str, format: Format, shape: ImageShape) {
        if shape.dimension != Dimension::Two {
            return;
        }
        let (ty, scale) = match format.numeric() {
            Numeric::Sint => ("ivec4", ""),
            Numeric::Uint => ("uvec4", ""),
            _ => ("vec4", " / 32.0"),
        };
        let (ImageShape { width, height, .. }, first) = (shape, self.rig.stores.len());
        _ = write!(
            self.rig.declarations,
            "SHADER vertex {name}.corners PASSTHROUGH
SHADER fragment {name}.samples GLSL
#version 450
layout(location = 0) out {ty} color;
void main() {{
    color = {ty}((ivec4(gl_FragCoord.xyyx) + ivec4(1, 2, 3, 5) * gl_SampleID + {first}) % 32){scale};
}}
END
PIPELINE graphics {name}.fill
  ATTACH {name}.corners
  ATTACH {name}.samples
  FRAMEBUFFER_SIZE {width} {height}
  BIND BUFFER {name} AS color LOCATION 0
END
"
        );
        _ = writeln!(self.rig.preparation, "RUN {name}.fill DRAW_RECT POS 0 0 SIZE {width} {height}");
    }
}

/// The declared format, or else one that every device has for the use.
fn format(image: Image, uses: ImageUse) -> Option<Format> {
    let is_storage = image.storage && image.dimension != ir::Dimension::Subpass;
    let (scalar, components) = match image.format {
        ImageFormat::R11fG11fB10f => return Some(Format::B10G11R11_UFLOAT_PACK32),
        ImageFormat::Rgb10A2 => return Some(Format::A2B10G10R10_UNORM_PACK32),
        ImageFormat::Rgb10a2ui => return Some(Format::A2B10G10R10_UINT_PACK32),
        ImageFormat::Unknown if uses.contains(ImageUse::COMPARED) => return Some(Format::D16_UNORM),
        ImageFormat::Unknown if image.texel.is_float() && !is_storage && image.dimension != ir::Dimension::Buffer => {
            return Some(Format::R16G16B16A16_SFLOAT);
        }
        ImageFormat::Unknown => {
            (widened(image.texel), if uses.contains(ImageUse::ATOMIC) || image.texel.bits() == 64 { 1 } else { 4 })
        }
        declared => {
            let name = declared.name().trim_start_matches(char::is_alphabetic);
            let (bits, suffix) = name.split_at(name.find(char::is_alphabetic).unwrap_or(name.len()));
            let numeric = match suffix {
                "" => Numeric::Unorm,
                "Snorm" => Numeric::Snorm,
                "f" => Numeric::Sfloat,
                "i" => Numeric::Sint,
                _ => Numeric::Uint,
            };
            (Scalar { numeric, bits: bits.parse().ok()? }, declared.components()?)
        }
    };
    Format::from_components(scalar, components as usize)
}
