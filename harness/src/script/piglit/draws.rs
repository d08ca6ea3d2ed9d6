//! The commands that draw.

use std::ops::Range;

use super::Parser;
use crate::script::build::Rectangle;
use crate::script::opengl::{Action, Attribute, Draw, Input, Primitive, Shape, State, Vertices};
use crate::script::tokens::{Tokens, expected};
use crate::script::{Parsed, require};

pub(in crate::script) const PRIMITIVES: &[(&str, Primitive)] = &[
    ("POINTS", Primitive::Points),
    ("LINES", Primitive::Lines),
    ("LINE_LOOP", Primitive::LineLoop),
    ("LINE_STRIP", Primitive::LineStrip),
    ("TRIANGLES", Primitive::Triangles),
    ("TRIANGLE_STRIP", Primitive::TriangleStrip),
    ("TRIANGLE_FAN", Primitive::TriangleFan),
    ("QUADS", Primitive::Quads),
    ("QUAD_STRIP", Primitive::QuadStrip),
    ("POLYGON", Primitive::Polygon),
    ("LINES_ADJACENCY", Primitive::LinesAdjacency),
    ("LINE_STRIP_ADJACENCY", Primitive::LineStripAdjacency),
    ("TRIANGLES_ADJACENCY", Primitive::TrianglesAdjacency),
    ("TRIANGLE_STRIP_ADJACENCY", Primitive::TriangleStripAdjacency),
    ("PATCHES", Primitive::Patches),
];

impl Parser {
    pub(super) fn draw_command(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Parsed {
        let draw = self.draw(word, tokens)?;
        // A rectangle is one patch of four, whatever size other draws have.
        let is_rectangle = draw.attributes.first().is_some_and(|first| first.input == Input::Position);
        if is_rectangle && draw.primitive == Primitive::Patches {
            let [four, former] = [4, self.patch_vertices].map(|count| Action::Set(State::PatchVertices(count)));
            [four, Action::Draw(draw), former].into_iter().for_each(|action| self.push(action));
        } else {
            self.push(Action::Draw(draw));
        }
        Ok(())
    }

    fn draw(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Parsed<Draw> {
        let is_captured = word == "xfb";
        if is_captured {
            tokens.expect("draw")?;
        }
        let form = tokens.next();
        match (word, form) {
            ("draw", Some("rect")) => return self.rectangle(tokens, false),
            ("draw", Some("instanced")) if tokens.accept("rect") => return self.rectangle(tokens, true),
            ("draw", Some("elements")) | (_, Some("arrays")) => {}
            _ => return Err(expected("`rect`, `instanced rect`, `arrays` or `elements`", form)),
        }
        let is_instanced = word == "draw" && form == Some("arrays") && tokens.accept("instanced");
        let has_base = is_instanced && tokens.accept("base");
        let primitive = tokens.keyword("GL_", PRIMITIVES)?;
        let vertices = if word == "multidraw" {
            let count = tokens.within("a number of draws", 1, 1024)?;
            let firsts = (0..count).map(|_| tokens.count()).collect::<Parsed<Vec<_>>>()?;
            Vertices::Ranges(firsts.into_iter().map(|first| self.rows(first, tokens.count()?)).collect::<Parsed<_>>()?)
        } else if form == Some("elements") {
            let [count, base_vertex] = tokens.array(Tokens::count)?;
            let indices =
                self.elements.get(..count as usize).ok_or_else(|| format!("there are not {count} elements"))?;
            self.rows(base_vertex, indices.iter().max().map_or(0, |highest| highest + 1))?;
            Vertices::Indexed { indices: indices.to_vec(), base_vertex }
        } else {
            Vertices::Range(self.rows(tokens.count()?, tokens.count()?)?)
        };
        let count = if is_instanced { tokens.count()? } else { 1 };
        let base = if has_base { tokens.count()? } else { 0 };
        Ok(Draw {
            instances: base..base + count,
            is_captured,
            ..Draw::new(primitive, vertices, self.attributes.clone())
        })
    }

    /// Rows that the vertex data has, if there is any.
    fn rows(&self, first: u32, count: u32) -> Parsed<Range<u32>> {
        require!(count > 0, "the draw has no vertices");
        if let Some(attribute) = self.attributes.first() {
            let (rows, end) = (attribute.data.len() / attribute.shape.components(), first + count);
            require!(end as usize <= rows, "the draw needs {end} rows of vertex data, but there are {rows}");
        }
        Ok(first..first + count)
    }

    fn rectangle(&self, tokens: &mut Tokens<'_>, is_instanced: bool) -> Parsed<Draw> {
        let [is_textured, in_pixels, is_patch] = ["tex", "ortho", "patch"].map(|word| tokens.accept(word));
        let instances = if is_instanced { tokens.count()? } else { 1 };
        let mut read =
            || tokens.floats().map(|[x, y, width, height]| Rectangle { origin: [x, y], size: [width, height] });
        let rectangle = read()?;
        let rectangle = if in_pixels { rectangle.pixels_to_clip_space(self.case.window) } else { rectangle };
        let positions = rectangle.rows().map(|[x, y]| [x, y, 0.0, 1.0]);
        let mut attributes =
            vec![Attribute::floats(Input::Position, Shape { columns: 1, rows: 4 }, positions.as_flattened())];
        if is_textured {
            attributes.push(Attribute::floats(
                Input::TexCoord,
                Shape { columns: 1, rows: 2 },
                read()?.rows().as_flattened(),
            ));
        }
        let primitive = if is_patch { Primitive::Patches } else { Primitive::TriangleStrip };
        Ok(Draw { instances: 0..instances, ..Draw::new(primitive, Vertices::Range(0..4), attributes) })
    }
}
