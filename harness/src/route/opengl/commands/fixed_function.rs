//! OpenGL's fixed-function state, and the uniforms and attributes through which a shader sees it.

use std::collections::HashMap;

use super::left_out;
use crate::outcome::Stop;
use crate::script::opengl::State;
use crate::script::{CompareOp, FrontFace, PolygonMode};

const IDENTITY: [f32; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];
const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Each member of `gl_LightSource` that `glLight` sets, in the order of the enumerants, with its first value.
const LIGHT: [(&str, [f32; 4]); 10] = [
    ("ambient", BLACK),
    ("diffuse", BLACK),
    ("specular", BLACK),
    ("position", [0.0, 0.0, 1.0, 0.0]),
    ("spotDirection", [0.0, 0.0, -1.0, 0.0]),
    ("spotExponent", [0.0; 4]),
    ("spotCutoff", [180.0; 4]),
    ("constantAttenuation", [1.0; 4]),
    ("linearAttenuation", [0.0; 4]),
    ("quadraticAttenuation", [0.0; 4]),
];
const GL_AMBIENT: u32 = 0x1200;

/// What a shader can see of the draw that is under way.
#[derive(Default)]
pub(super) struct DrawState {
    pub id: u32,
    pub base_instance: u32,
    pub height: u32,
    pub samples: u32,
}

pub(super) struct FixedFunction {
    pub draw: DrawState,
    pub clip_mask: u8,
    pub has_program_point_size: bool,
    pub is_two_sided: bool,
    pub is_flat_shaded: bool,
    pub is_provoking_first: bool,
    pub tests_depth: bool,
    pub clamps_depth: bool,
    pub depth_function: CompareOp,
    pub front_face: FrontFace,
    pub polygon_mode: PolygonMode,
    pub viewports: [[f32; 4]; 16],
    pub patch_vertices: u32,
    pub outer_levels: [f32; 4],
    pub inner_levels: [f32; 2],
    projection: [f32; 16],
    clip_planes: [[f32; 4]; 8],
    color: [f32; 4],
    texture_coordinates: [[f32; 4]; 8],
    /// What has been set, by light and position in [`LIGHT`].
    lights: HashMap<(usize, usize), [f32; 4]>,
}

impl FixedFunction {
    pub fn new([width, height]: [u32; 2]) -> Self {
        Self {
            draw: DrawState::default(),
            clip_mask: 0,
            has_program_point_size: false,
            is_two_sided: false,
            is_flat_shaded: false,
            is_provoking_first: false,
            tests_depth: false,
            clamps_depth: false,
            depth_function: CompareOp::Less,
            front_face: FrontFace::CounterClockwise,
            polygon_mode: PolygonMode::Fill,
            viewports: [[0.0, 0.0, width as f32, height as f32]; 16],
            patch_vertices: 3,
            outer_levels: [1.0; 4],
            inner_levels: [1.0; 2],
            projection: IDENTITY,
            clip_planes: [[0.0; 4]; 8],
            color: [1.0; 4],
            texture_coordinates: [BLACK; 8],
            lights: HashMap::new(),
        }
    }

    pub fn set(&mut self, state: &State) -> Result<(), Stop> {
        match *state {
            State::Enabled(capability, is_on) => match capability.value {
                plane @ glow::CLIP_DISTANCE0..=glow::CLIP_DISTANCE7 => {
                    let plane = plane - glow::CLIP_DISTANCE0;
                    self.clip_mask = self.clip_mask & !(1 << plane) | u8::from(is_on) << plane;
                }
                glow::PROGRAM_POINT_SIZE => self.has_program_point_size = is_on,
                glow::DEPTH_TEST => self.tests_depth = is_on,
                glow::DEPTH_CLAMP => self.clamps_depth = is_on,
                _ if capability.name == "GL_VERTEX_PROGRAM_TWO_SIDE" => self.is_two_sided = is_on,
                _ if is_on => return Err(left_out(capability.name)),
                _ => {}
            },
            State::Projection(matrix) => self.projection = matrix,
            State::ClipPlane(index, plane) => self.clip_planes[index as usize] = plane.map(|value| value as f32),
            State::Color(color) => self.color = color,
            State::TexCoord(index, value) => self.texture_coordinates[index as usize] = value,
            State::Light { index, parameter, values } => {
                self.lights.insert((index as usize, (parameter.value - GL_AMBIENT) as usize), values);
            }
            State::FlatShading(is_flat) => self.is_flat_shaded = is_flat,
            State::ProvokingFirst(is_first) => self.is_provoking_first = is_first,
            State::FrontFace(face) => self.front_face = face,
            State::DepthFunction(function) => self.depth_function = function,
            State::PolygonMode { face, mode } => {
                self.polygon_mode = match (face.value, mode.value) {
                    (glow::FRONT_AND_BACK, glow::FILL) => PolygonMode::Fill,
                    (glow::FRONT_AND_BACK, glow::LINE) => PolygonMode::Line,
                    (glow::FRONT_AND_BACK, glow::POINT) => PolygonMode::Point,
                    _ => return Err(left_out(&format!("the polygon mode {mode} for {face}"))),
                }
            }
            // An implementation may ignore any hint.
            State::Hint { .. } => {}
            State::Viewport(index, area) => self.viewports[index as usize] = area,
            State::PatchVertices(count) => self.patch_vertices = count,
            State::DefaultOuterLevels(levels) => self.outer_levels = levels,
            State::DefaultInnerLevels(levels) => self.inner_levels = levels,
        }
        Ok(())
    }

    /// The current value of an attribute, which it has where no array feeds it.
    pub fn attribute(&self, name: &str) -> [f32; 4] {
        let unit = name
            .strip_prefix("gl_MultiTexCoord")
            .and_then(|unit| self.texture_coordinates.get(unit.parse::<usize>().ok()?));
        match name {
            "gl_Color" => self.color,
            "gl_Normal" => [0.0, 0.0, 1.0, 1.0],
            _ => unit.copied().unwrap_or(BLACK),
        }
    }

    /// The components of a built-in uniform such as `gl_LightSource[1].diffuse`, to repeat as often as it needs.
    pub fn uniform(&self, name: &str) -> Option<Vec<f32>> {
        let (variable, member) = name.strip_prefix("gl_")?.split_once('.').unwrap_or((&name["gl_".len()..], ""));
        let (variable, index) =
            variable.strip_suffix(']').and_then(|rest| rest.split_once('[')).unwrap_or((variable, "0"));
        let index = index.parse().ok()?;
        if let Some((kind, form)) = variable.split_once("Matrix") {
            let matrix = if kind.ends_with("Projection") { self.projection } else { IDENTITY };
            let matrix = if form.starts_with("Inverse") { inverse(matrix) } else { matrix };
            let at = |at: usize| matrix[if form.ends_with("Transpose") { at % 4 * 4 + at / 4 } else { at }];
            let size = if kind == "Normal" { 3 } else { 4 };
            return Some((0..16).filter(|place| place % 4 < size && place / 4 < size).map(at).collect());
        }
        let product = |first: [f32; 4], second: [f32; 4]| {
            [first[0] * second[0], first[1] * second[1], first[2] * second[2], second[3]]
        };
        let ambient = [0.2, 0.2, 0.2, 1.0];
        let value = match (variable, member) {
            ("ClipPlane", _) => return Some(self.clip_planes.concat()),
            ("LightSource", _) => self.light(index, member)?,
            ("FrontMaterial" | "BackMaterial", _) => material(member),
            ("FrontLightProduct" | "BackLightProduct", _) => product(self.light(index, member)?, material(member)),
            ("LightModel", _) => ambient,
            ("FrontLightModelProduct" | "BackLightModelProduct", _) => product(ambient, material("ambient")),
            ("EyePlaneS" | "ObjectPlaneS", _) => [1.0, 0.0, 0.0, 0.0],
            ("EyePlaneT" | "ObjectPlaneT", _) => [0.0, 1.0, 0.0, 0.0],
            ("NormalScale", _) | ("Fog", "density" | "end" | "scale") => [1.0; 4],
            ("Point", "size" | "sizeMax" | "fadeThresholdSize" | "distanceConstantAttenuation") => [1.0; 4],
            ("TextureEnvColor" | "Fog" | "Point" | "EyePlaneR" | "EyePlaneQ" | "ObjectPlaneR" | "ObjectPlaneQ", _) => {
                [0.0; 4]
            }
            _ => return None,
        };
        Some(value.to_vec())
    }

    fn light(&self, index: usize, member: &str) -> Option<[f32; 4]> {
        let normalize = |[x, y, z, _]: [f32; 4]| [x, y, z, 0.0].map(|value| value / (x * x + y * y + z * z).sqrt());
        match member {
            "spotCosCutoff" => Some(self.light(index, "spotCutoff")?.map(|angle| angle.to_radians().cos())),
            "halfVector" => {
                let [x, y, z, _] = normalize(self.light(index, "position")?);
                let [x, y, z, _] = normalize([x, y, z + 1.0, 0.0]);
                Some([x, y, z, 1.0])
            }
            _ => {
                let position = LIGHT.iter().position(|row| row.0 == member)?;
                let is_white = index == 0 && matches!(member, "diffuse" | "specular");
                Some(self.lights.get(&(index, position)).copied().unwrap_or(if is_white {
                    [1.0; 4]
                } else {
                    LIGHT[position].1
                }))
            }
        }
    }
}

fn material(member: &str) -> [f32; 4] {
    match member {
        "ambient" => [0.2, 0.2, 0.2, 1.0],
        "diffuse" => [0.8, 0.8, 0.8, 1.0],
        _ => BLACK,
    }
}

/// The inverse, by cofactors.
fn inverse(matrix: [f32; 16]) -> [f32; 16] {
    let cofactor = |column: usize, row: usize| {
        let at = |x: usize, y: usize| matrix[(column + 1 + x % 3) % 4 * 4 + (row + 1 + y) % 4];
        let minor: f32 = (0..3).map(|x| at(x, 0) * (at(x + 1, 1) * at(x + 2, 2) - at(x + 2, 1) * at(x + 1, 2))).sum();
        if (column + row).is_multiple_of(2) { minor } else { -minor }
    };
    let determinant: f32 = (0..4).map(|row| matrix[row] * cofactor(0, row)).sum();
    std::array::from_fn(|at| cofactor(at % 4, at / 4) / determinant)
}
