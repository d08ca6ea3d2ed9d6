//! The window and framebuffer objects: clearing, copying and probing them.

use shaderproof_translator::link::FirstRow;

use super::{Context, left_out};
use crate::format::Format;
use crate::outcome::Stop;
use crate::script::opengl::{self, Attachment, Target};
use crate::script::{Action, BufferId, Clear, ColorAttachment, Framebuffer, ImageShape, Margin, PixelProbe, Probe};

/// How far a depth may be from the expected one.
const DEPTH_MARGIN: Margin = Margin::Absolute(0.01);

impl Context<'_> {
    fn window_image(&mut self, name: &str, format: Format) -> BufferId {
        let [width, height] = self.case.window;
        self.own(name, |builder, name| builder.blank_image(name, format, ImageShape::flat(width, height)))
    }

    fn depth_buffer(&mut self) -> BufferId {
        self.window_image("depth", Format::D32_SFLOAT)
    }

    pub(super) fn framebuffer(&mut self, source: &opengl::Framebuffer) -> Result<Framebuffer, Stop> {
        let opengl::Framebuffer::Attachments(attachments) = source else {
            let (image, [width, height]) = (self.window_image("window", Format::R8G8B8A8_UNORM), self.case.window);
            let colors = vec![ColorAttachment { location: 0, image, mip_level: 0, layer: 0, resolve: None }];
            let depth_stencil = self.case.has_depth.then(|| self.depth_buffer());
            return Ok(Framebuffer { width, height, layers: 1, samples: 1, colors, depth_stencil, inputs: Vec::new() });
        };
        let mut all = Framebuffer {
            width: u32::MAX,
            height: u32::MAX,
            layers: 1,
            samples: 1,
            colors: Vec::new(),
            depth_stencil: None,
            inputs: Vec::new(),
        };
        for (attachment, location) in attachments.iter().zip(0..) {
            let &Some(Attachment { texture: id, level, layer }) = attachment else { continue };
            let (texture, image) = (&self.case.textures[id.0], self.image(id));
            let shape = self.builder.script[image].image.filter(|_| texture.target != Target::D3);
            let shape = shape.ok_or_else(|| left_out("drawing to a three-dimensional texture"))?;
            let [width, height, layers] = shape.extent(level);
            (all.width, all.height, all.samples) = (width.min(all.width), height.min(all.height), shape.samples);
            all.layers = if layer.is_some() { 1 } else { layers };
            let resolve = (shape.samples > 1).then(|| {
                let make = |builder: &mut super::Builder, name: &str| {
                    builder.blank_image(name, texture.format, ImageShape::flat(width, height))
                };
                self.own(&format!("texture {} resolved", id.0), make)
            });
            all.colors.push(ColorAttachment { location, image, mip_level: level, layer: layer.unwrap_or(0), resolve });
        }
        Ok(all)
    }

    pub(super) fn clear(&mut self, color: Option<[f32; 4]>, depth: Option<f32>) -> Result<(), Stop> {
        let mut framebuffer = self.framebuffer(&self.draw_to.clone())?;
        framebuffer.colors.retain(|_| color.is_some());
        framebuffer.depth_stencil.take_if(|_| depth.is_none());
        if framebuffer.attachments().next().is_some() {
            let (framebuffer, depth) = (self.builder.framebuffer(framebuffer), depth.unwrap_or(1.0).clamp(0.0, 1.0));
            self.push(Action::Clear(Clear { framebuffer, color: color.unwrap_or_default(), depth, stencil: 0 }));
        }
        Ok(())
    }

    /// The first colour attachment of what is read from, and the height of one of its layers.
    fn source(&mut self) -> Result<(ColorAttachment, u32), Stop> {
        let Framebuffer { colors, height, .. } = self.framebuffer(&self.read_from.clone())?;
        let color = colors.first().filter(|color| color.location == 0 && color.mip_level == 0);
        Ok((*color.ok_or_else(|| left_out("reading from another level or attachment than the first"))?, height))
    }

    pub(super) fn blit(&mut self) -> Result<(), Stop> {
        let (source, _) = self.source()?;
        let from = source.resolve.unwrap_or(source.image);
        for ColorAttachment { image: to, .. } in self.framebuffer(&self.draw_to.clone())?.colors {
            let [first, second] =
                [from, to].map(|id| &self.builder.script[id]).map(|image| (image.format, image.image));
            if first != second || first.1.is_some_and(|shape| shape.layers() > 1 || shape.mip_levels > 1) {
                return Err(left_out("a blit that scales or converts"));
            }
            self.push(Action::Copy { from, to });
        }
        Ok(())
    }

    pub(super) fn probe(&mut self, pixels: &PixelProbe) -> Result<(), Stop> {
        let (ColorAttachment { image, layer, resolve, .. }, height) = self.source()?;
        let [x, y] = self.origin(pixels, height);
        // An image's layers follow one another.
        let probe = PixelProbe { origin: [x, y + layer * height], ..pixels.clone() };
        self.check(resolve.unwrap_or(image), Probe::Pixels(probe));
        Ok(())
    }

    pub(super) fn probe_depth(&mut self, origin: [u32; 2], depth: f32) {
        let probe =
            PixelProbe { origin, size: [1, 1], color: [depth.into(); 3], alpha: None, margins: [DEPTH_MARGIN; 4] };
        let (image, origin) = (self.depth_buffer(), self.origin(&probe, self.case.window[1]));
        self.check(image, Probe::Pixels(PixelProbe { origin, ..probe }));
    }

    fn origin(&self, &PixelProbe { origin: [x, y], size: [_, rows], .. }: &PixelProbe, height: u32) -> [u32; 2] {
        [x, if self.sources.first_key().state.first_row == FirstRow::Top { height - y - rows } else { y }]
    }
}
