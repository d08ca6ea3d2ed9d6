//! From a primitive to the polygons that it covers in the framebuffer: culling, clipping, the viewport and depth bias.

use shaderproof_translator::ir::BuiltIn;
use smallvec::SmallVec;

use super::assembly::Primitive;
use super::clip::{Corner, Corners, clip};
use super::raster::{Bounds, Outline, snap};
use super::vertices::Vertices;
use super::{Attachments, Context};
use crate::engine::EngineError;
use crate::engine::cpu::texel::float;
use crate::engine::cpu::{Consequence, Interface, Slot};
use crate::format::Scalar;
use crate::script::{CullMode, DepthBias, FrontFace, PolygonMode, Viewport};

/// How far from the viewport's centre, in pixels, a triangle may reach before it is cut. The rest is scissored.
const GUARD_BAND: f64 = 262_144.0;
/// The largest point and the widest line.
const MAX_SIZE: f64 = 1024.0;
/// The least `w` of what is drawn, as a share of the primitive's greatest.
const LEAST_W: f64 = 1e-12;

/// What varies linearly across the framebuffer: depth, and the weight of each vertex over `w`.
type Linear = [f64; 4];

/// A part of a primitive in the framebuffer.
pub(super) struct Polygon<'a> {
    pub outline: Outline,
    pub shared: &'a Shared<'a>,
    pub is_front: bool,
    /// The centre and the size of a point.
    pub point: Option<([f64; 2], f64)>,
    origin: Projected,
    gradients: [Linear; 2],
}

/// What all polygons of a primitive have in common.
pub(super) struct Shared<'a> {
    pub primitive: &'a Primitive,
    /// The `w` of each vertex.
    pub w: [f64; 3],
    pub layer: u32,
    pub viewport_index: u32,
    pub viewport: Viewport,
    point_sizes: [f64; 3],
    bounds: Bounds,
}

impl Polygon<'_> {
    /// Depth and the vertices' weights at a place in the framebuffer.
    #[inline]
    pub fn at(&self, [x, y]: [f64; 2]) -> Linear {
        let (x, y) = (x - self.origin.point[0], y - self.origin.point[1]);
        std::array::from_fn(|at| self.origin.values[at] + x * self.gradients[0][at] + y * self.gradients[1][at])
    }
}

#[derive(Clone, Copy)]
struct Projected {
    point: [f64; 2],
    values: Linear,
}

type Fill<'a> = dyn FnMut(&Polygon<'_>) -> Result<(), EngineError> + 'a;

/// Knows which of the vertex shader's outputs steer its primitives.
pub(super) struct Setup<'a> {
    context: Context<'a>,
    position: [Option<usize>; 4],
    point_size: Option<usize>,
    layer: Option<usize>,
    viewport_index: Option<usize>,
    clip_distances: Vec<usize>,
    cull_distances: Vec<usize>,
    /// With the format of the depth attachment.
    depth_bias: Option<(DepthBias, Scalar)>,
}

impl<'a> Setup<'a> {
    pub fn new(context: Context<'a>, interface: &Interface, attachments: &Attachments<'_>) -> Self {
        let state = &context.graphics.state;
        let depth = attachments.depth.filter(|_| state.depth_bias_enable);
        let one = |built_in, element| interface.output(Slot::BuiltIn(built_in, element));
        let all = |wanted| {
            let is_wanted =
                |&index: &usize| matches!(interface.outputs[index].slot, Slot::BuiltIn(it, _) if it == wanted);
            (0..interface.outputs.len()).filter(is_wanted).collect()
        };
        Self {
            context,
            position: [0, 1, 2, 3].map(|axis| one(BuiltIn::Position, axis)),
            point_size: one(BuiltIn::PointSize, 0),
            layer: one(BuiltIn::Layer, 0),
            viewport_index: one(BuiltIn::ViewportIndex, 0),
            clip_distances: all(BuiltIn::ClipDistance),
            cull_distances: all(BuiltIn::CullDistance),
            depth_bias: depth.map(|depth| (state.depth_bias, depth.codec.layout.fields[0].scalar)),
        }
    }

    /// Calls `fill` on each polygon that is left of `primitive`.
    pub fn polygons(&self, vertices: &Vertices, primitive: &Primitive, fill: &mut Fill<'_>) -> Result<(), EngineError> {
        let Context { memory, graphics, resources, .. } = self.context;
        let (state, count) = (&graphics.state, primitive.vertices.len());
        let output = |vertex: usize, output: Option<usize>| {
            let bits = output.map_or(Ok(0), |output| vertices.output(vertex, output));
            bits.map_err(|origin| resources.report(origin, Consequence::Output, None))
        };
        let of_each = |index: Option<usize>| {
            let mut values = [0.0; 3];
            for (value, &vertex) in values.iter_mut().zip(&primitive.vertices) {
                *value = f64::from(float(output(vertex, index)?));
            }
            Ok::<_, EngineError>(values)
        };
        let [x, y, z, w] = self.position.map(of_each);
        let (x, y, z, w) = (x?, y?, z?, w?);
        for &index in &self.cull_distances {
            if of_each(Some(index))?[..count].iter().all(|&distance| distance < 0.0) {
                return Ok(());
            }
        }

        let framebuffer = &memory.script[graphics.framebuffer];
        let (width, height) = (framebuffer.width as f32, framebuffer.height as f32);
        let whole = Viewport { x: 0.0, y: 0.0, width, height, min_depth: 0.0, max_depth: 1.0 };
        let viewport_index = output(primitive.provoking, self.viewport_index)? as u32;
        let further = viewport_index.checked_sub(1).and_then(|index| graphics.further_viewports.get(index as usize));
        let viewport = further.copied().or(state.viewport).unwrap_or(whole);
        let pixels = |start: f32, length: f32, most: u32| {
            let edge = |edge: f32| ((edge - 0.5).ceil() as i64).clamp(0, most.into());
            edge(start.min(start + length))..edge(start.max(start + length))
        };
        let is_sized =
            self.point_size.is_some() && (count == 1 || count == 3 && state.polygon_mode == PolygonMode::Point);
        let shared = Shared {
            primitive,
            w,
            layer: output(primitive.provoking, self.layer)? as u32,
            viewport_index,
            viewport,
            point_sizes: if is_sized { of_each(self.point_size)? } else { [1.0; 3] },
            bounds: Bounds {
                columns: pixels(viewport.x, viewport.width, framebuffer.width),
                rows: pixels(viewport.y, viewport.height, framebuffer.height),
            },
        };

        let corner = |vertex: usize| Corner {
            position: [x[vertex], y[vertex], z[vertex], w[vertex]],
            weights: std::array::from_fn(|other| u8::from(other == vertex).into()),
        };
        let mut corners: Corners = (0..count).map(corner).collect();
        self.clip_to_view(&mut corners, &shared);
        for &index in &self.clip_distances {
            let distances = of_each(Some(index))?;
            clip(&mut corners, |corner| dot(corner.weights, distances));
        }
        let mut projected: SmallVec<[_; 4]> = corners.iter().map(|corner| project(corner, &viewport)).collect();
        if shared.layer >= framebuffer.layers || projected.iter().flat_map(|it| it.point).any(|it| !it.is_finite()) {
            return Ok(());
        }
        let mut drawer = Drawer { shared: &shared, is_front: true, fill };
        match (count, &projected[..]) {
            (1, [point]) => drawer.point(point),
            (2, [from, to]) => drawer.line(from, to, state.line_width),
            (3, [_, _, _, ..]) => {
                self.bias(&mut projected);
                self.polygon(&mut drawer, &projected)
            }
            _ => Ok(()),
        }
    }

    fn clip_to_view(&self, corners: &mut Corners, shared: &Shared<'_>) {
        let is_filled = corners.len() == 3 && self.context.graphics.state.polygon_mode == PolygonMode::Fill;
        let least_w = shared.w.into_iter().fold(f64::MIN_POSITIVE, |least, w| least.max(w * LEAST_W));
        if !self.context.graphics.state.depth_clamp {
            clip(corners, |corner| corner.position[2]);
            clip(corners, |corner| corner.position[3] - corner.position[2]);
        }
        for (axis, size) in [shared.viewport.width, shared.viewport.height].into_iter().enumerate() {
            let reach = if is_filled { (2.0 * GUARD_BAND / f64::from(size.abs())).max(1.0) } else { 1.0 };
            clip(corners, |corner| reach * corner.position[3] - corner.position[axis]);
            clip(corners, |corner| reach * corner.position[3] + corner.position[axis]);
        }
        clip(corners, |corner| corner.position[3] - least_w);
    }

    /// Adds the depth bias to the corners of a polygon.
    fn bias(&self, corners: &mut [Projected]) {
        let Some((bias, format)) = self.depth_bias else { return };
        let gradients = plane([&corners[0], &corners[1], &corners[2]]);
        let slope = gradients[0][0].abs().max(gradients[1][0].abs());
        let deepest = corners.iter().fold(0.0, |deepest, corner| corner.values[0].abs().max(deepest));
        let least_step = match format.is_float() {
            true => f64::from(deepest as f32).log2().floor().exp2() * f64::from(f32::EPSILON),
            false => (format.mask() as f64).recip(),
        };
        let by_slope = if slope.is_finite() { slope * f64::from(bias.slope_factor) } else { 0.0 };
        let offset = by_slope + least_step * f64::from(bias.constant_factor);
        let offset = match f64::from(bias.clamp) {
            most if most > 0.0 => offset.min(most),
            least if least < 0.0 => offset.max(least),
            _ => offset,
        };
        corners.iter_mut().for_each(|corner| corner.values[0] += offset);
    }

    fn polygon(&self, drawer: &mut Drawer<'_, '_>, corners: &[Projected]) -> Result<(), EngineError> {
        let state = &self.context.graphics.state;
        let mut sides = corners.iter().zip(corners.iter().cycle().skip(1));
        let area: f64 = sides.clone().map(|(from, to)| to.point[0] * from.point[1] - from.point[0] * to.point[1]).sum();
        drawer.is_front = if state.front_face == FrontFace::CounterClockwise { area > 0.0 } else { area < 0.0 };
        match (state.cull_mode, drawer.is_front, state.polygon_mode) {
            (CullMode::FrontAndBack, ..) | (CullMode::Front, true, _) | (CullMode::Back, false, _) => Ok(()),
            (.., PolygonMode::Point) => corners.iter().try_for_each(|corner| drawer.point(corner)),
            (.., PolygonMode::Line) => sides.try_for_each(|(from, to)| drawer.line(from, to, state.line_width)),
            (.., PolygonMode::Fill) => {
                corners[1..].windows(2).try_for_each(|side| drawer.triangle([&corners[0], &side[0], &side[1]]))
            }
        }
    }
}

fn dot(x: [f64; 3], y: [f64; 3]) -> f64 {
    x[0] * y[0] + x[1] * y[1] + x[2] * y[2]
}

fn project(&Corner { position: [x, y, z, w], weights: [a, b, c] }: &Corner, viewport: &Viewport) -> Projected {
    let place =
        |coordinate: f64, start: f32, size: f32| f64::from(start) + f64::from(size) * 0.5 * (coordinate / w + 1.0);
    let (near, far) = (f64::from(viewport.min_depth), f64::from(viewport.max_depth));
    Projected {
        point: snap([place(x, viewport.x, viewport.width), place(y, viewport.y, viewport.height)]),
        values: [near + (far - near) * (z / w), a / w, b / w, c / w],
    }
}

/// Hands on the polygons of one primitive.
struct Drawer<'a, 'f> {
    shared: &'a Shared<'a>,
    is_front: bool,
    fill: &'a mut Fill<'f>,
}

impl Drawer<'_, '_> {
    fn emit(
        &mut self,
        corners: &[[f64; 2]],
        (origin, gradients): (Projected, [Linear; 2]),
        point: Option<([f64; 2], f64)>,
    ) -> Result<(), EngineError> {
        let Self { shared, is_front, .. } = *self;
        let Some(outline) = Outline::new(corners, &shared.bounds) else { return Ok(()) };
        (self.fill)(&Polygon { outline, shared, is_front, point, origin, gradients })
    }

    fn point(&mut self, centre: &Projected) -> Result<(), EngineError> {
        let ([x, y], [_, weights @ ..]) = (centre.point, centre.values);
        let size = (dot(weights, self.shared.point_sizes) / dot(weights, [1.0; 3])).clamp(1.0, MAX_SIZE);
        let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[s, t]| [x + s * size, y + t * size]);
        self.emit(&corners, (*centre, [[0.0; 4]; 2]), Some((centre.point, size)))
    }

    /// A strict line: a rectangle around it.
    fn line(&mut self, from: &Projected, to: &Projected, width: f32) -> Result<(), EngineError> {
        let [x, y] = [0, 1].map(|axis| to.point[axis] - from.point[axis]);
        let squared = x * x + y * y;
        if squared == 0.0 {
            return Ok(());
        }
        let reach = 0.5 * f64::from(width).clamp(1.0, MAX_SIZE) / squared.sqrt();
        let [dx, dy] = snap([-y * reach, x * reach]);
        let corners = [(from, -1.0), (to, -1.0), (to, 1.0), (from, 1.0)]
            .map(|(end, side)| [end.point[0] + side * dx, end.point[1] + side * dy]);
        let gradients =
            [x, y].map(|along| std::array::from_fn(|at| (to.values[at] - from.values[at]) * along / squared));
        self.emit(&corners, (*from, gradients), None)
    }

    fn triangle(&mut self, [a, b, c]: [&Projected; 3]) -> Result<(), EngineError> {
        self.emit(&[a.point, b.point, c.point], (*a, plane([a, b, c])), None)
    }
}

/// The gradients in x and in y of what is linear over a triangle.
fn plane([a, b, c]: [&Projected; 3]) -> [Linear; 2] {
    let [[bx, by], [cx, cy]] = [b, c].map(|corner| [0, 1].map(|axis| corner.point[axis] - a.point[axis]));
    [[cy, -by], [-cx, bx]].map(|[of_b, of_c]| {
        let change = |at: usize| of_b * (b.values[at] - a.values[at]) + of_c * (c.values[at] - a.values[at]);
        std::array::from_fn(|at| change(at) / (bx * cy - cx * by))
    })
}
