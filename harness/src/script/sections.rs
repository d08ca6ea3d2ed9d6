//! The sections in square brackets that VkScript, VkRunner and piglit all split a file into.

use super::Stage;

/// Each stage by the name that a section gives it.
pub(super) const STAGES: &[(&str, Stage)] = &[
    ("vertex", Stage::Vertex),
    ("tessellation control", Stage::TessellationControl),
    ("tessellation evaluation", Stage::TessellationEvaluation),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];

#[derive(Clone, Copy)]
pub(crate) struct Section<'a> {
    /// The line that opens it.
    pub header: &'a str,
    /// The number of that line, counting from 1.
    pub line: u32,
    pub body: &'a str,
}

impl<'a> Section<'a> {
    /// What stands between the brackets. It is empty if they do not close.
    pub fn name(&self) -> &'a str {
        self.header[1..].split_once(']').map_or("", |parts| parts.0.trim())
    }

    pub fn unknown(&self) -> String {
        format!("unknown section `{}`", self.header.trim_end())
    }
}

/// What comes before the first section, and the sections.
pub(crate) fn split(text: &str) -> (&str, Vec<Section<'_>>) {
    let (mut preamble, mut sections) = ("", Vec::<Section<'_>>::new());
    let (mut start, mut end) = (0, 0);
    for (header, line) in text.split_inclusive('\n').zip(1..) {
        end += header.len();
        // Two brackets open a GLSL attribute.
        if header.starts_with('[') && !header.starts_with("[[") {
            sections.push(Section { header, line, body: "" });
            start = end;
        } else {
            *sections.last_mut().map_or(&mut preamble, |section| &mut section.body) = &text[start..end];
        }
    }
    (preamble, sections)
}
