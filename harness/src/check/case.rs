//! Writes a rig and its rounds as an AmberScript.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::envelope::Expected;
use super::rig::{CLEAR_DEPTH, CLEAR_LEVEL, Extent, Form, Rig, Store};
use super::subject::Subject;
use crate::format::{Number, Numeric, Scalar};
use crate::script::write::{image_size, shader_code};
use crate::script::{ALLOW_UNDEFINED_OUTPUTS, Source, Stage};

/// The name of the shader that is checked.
pub(super) const SUBJECT: &str = "subject";
/// The most values on a line.
const LINE: usize = 16;

/// One set of inputs, and what must come of it.
#[derive(Clone, Debug)]
pub(super) struct Round {
    /// That of each store.
    pub contents: Vec<Vec<u8>>,
    pub extent: Extent,
    pub is_specialized: bool,
    /// Whether an undefined value reaches an output, where nothing is expected.
    pub spills: bool,
    /// For each store, or for none.
    pub expected: Vec<Vec<Expected>>,
}

pub(super) fn write(subject: &Subject, rig: &Rig, rounds: &[&Round]) -> String {
    let mut text = String::from("#!amber\n");
    if rounds.iter().any(|round| round.spills) {
        _ = writeln!(text, "{ALLOW_UNDEFINED_OUTPUTS}");
    }
    text.push('\n');
    for (name, contents) in &subject.includes {
        _ = writeln!(text, "VIRTUAL_FILE \"{name}\"\n{}\nEND\n", contents.trim_end());
    }
    shader(&mut text, subject.stage, SUBJECT, &rig.source);
    rig.partner.iter().for_each(|(stage, glsl)| shader(&mut text, *stage, "partner", &Source::Glsl(glsl.clone())));
    rig.stores.iter().zip(&rounds[0].contents).for_each(|(store, bytes)| declare(&mut text, store, bytes));

    let kind = if rig.partner.is_some() { "graphics" } else { "compute" };
    let partner = if rig.partner.is_some() { "  ATTACH partner\n" } else { "" };
    let attach =
        format!("  ATTACH {SUBJECT} ENTRY_POINT \"{}\"", subject.entry_point).replace(" ENTRY_POINT \"main\"", "");
    _ = writeln!(text, "{}\nPIPELINE {kind} pipeline\n{attach}\n{partner}{}END", rig.declarations, rig.pipeline);
    if rounds.iter().any(|round| round.is_specialized) {
        _ = writeln!(text, "DERIVE_PIPELINE specialized FROM pipeline\n{attach}{}\nEND", rig.specialization);
    }
    text += &rig.preparation;
    if rig.partner.is_some() {
        _ = writeln!(text, "CLEAR_COLOR pipeline {0} {0} {0} {0}\nCLEAR_DEPTH pipeline {CLEAR_DEPTH}", CLEAR_LEVEL);
    }
    let mut views = BTreeSet::new();
    for (round, number) in rounds.iter().zip(1..) {
        _ = writeln!(text, "\n# Round {number}");
        for (store, bytes) in rig.stores.iter().zip(&round.contents).filter(|(store, _)| store.varies && number > 1) {
            let (name, ty) = (&store.name, listed_type(store));
            _ = write!(text, "BUFFER {name}.{number} DATA_TYPE {ty}");
            data(&mut text, store, bytes);
            _ = writeln!(text, "COPY {name}.{number} TO {name}");
        }
        text += if rig.partner.is_some() { "CLEAR pipeline\n" } else { "" };
        let pipeline = if round.is_specialized { "specialized" } else { "pipeline" };
        _ = writeln!(text, "RUN {pipeline} {}", rig.runs[round.extent as usize]);
        rig.stores
            .iter()
            .zip(&round.expected)
            .for_each(|(store, expected)| expect(&mut text, store, expected, &mut views));
    }
    text
}

fn shader(text: &mut String, stage: Stage, name: &str, source: &Source) {
    let stage = format!("{stage:?}").to_lowercase();
    let Some((format, code)) = shader_code(source) else { return };
    _ = writeln!(text, "SHADER {stage} {name} {format}\n{}\nEND\n", code.trim_end());
}

fn type_name(scalar: Scalar) -> String {
    match (scalar.numeric, scalar.bits) {
        (Numeric::Sfloat, 32) => "float".into(),
        (Numeric::Sfloat, 64) => "double".into(),
        (Numeric::Sfloat, bits) => format!("float{bits}"),
        (Numeric::Sint | Numeric::Snorm, bits) => format!("int{bits}"),
        (_, bits) => format!("uint{bits}"),
    }
}

fn listed_type(store: &Store) -> String {
    match store.form {
        Form::Words => type_name(store.listed_scalar()),
        Form::Texels(format) | Form::Image(format, _) | Form::Attachment(format, _) => format.to_string(),
    }
}

fn declare(text: &mut String, store: &Store, bytes: &[u8]) {
    let (name, ty) = (&store.name, listed_type(store));
    match store.form {
        Form::Words | Form::Texels(_) => _ = write!(text, "BUFFER {name} DATA_TYPE {ty}"),
        Form::Image(_, shape) => _ = write!(text, "IMAGE {name} FORMAT {ty} {}", image_size(shape)),
        Form::Attachment(_, shape) => {
            return text.push_str(&format!("IMAGE {name} FORMAT {ty} {}\n", image_size(shape)));
        }
    }
    data(text, store, bytes);
}

/// A block of several types is listed as words.
fn data(text: &mut String, store: &Store, bytes: &[u8]) {
    let scalar = store.listed_scalar();
    let is_raw = store.cells.iter().any(|cell| cell.scalar != scalar);
    *text += " DATA";
    for (index, element) in bytes.chunks_exact(scalar.size()).enumerate() {
        let bits = element.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        *text += if index % LINE == 0 { "\n  " } else { " " };
        _ = if is_raw && bits > 9 {
            write!(text, "{bits:#x}")
        } else {
            write!(text, "{}", spelled(scalar, scalar.decode(bits)))
        };
    }
    *text += "\nEND\n";
}

/// So that it reads back exactly.
fn spelled(scalar: Scalar, number: Number) -> String {
    match number {
        Number::Float(number) if scalar.bits == 64 => format!("{number:?}"),
        _ => number.to_string(),
    }
}

/// An `EXPECT` reads a buffer in its declared type, so other types are read from copies, which are among `views`.
fn expect(text: &mut String, store: &Store, expected: &[Expected], views: &mut BTreeSet<String>) {
    let cell = |expected: &Expected| &store.cells[expected.cell];
    // A line takes the largest of its tolerances, which is less than twice the least.
    let order = |expected: &Expected| expected.tolerance.log2().floor();
    let lines = expected.chunk_by(|first, second| {
        let is_next = first.scalar == second.scalar && cell(first).offset + first.scalar.size() == cell(second).offset;
        let is_alike = order(first) == order(second);
        let is_idle = !first.is_written && !second.is_written && first.tolerance == second.tolerance;
        is_next && (is_idle || is_alike && cell(first).label == cell(second).label)
    });
    let mut copied = BTreeSet::new();
    for line in lines.flat_map(|line| line.chunks(LINE)) {
        let (scalar, mut name) = (line[0].scalar, store.name.clone());
        if store.form != Form::Words || scalar != store.listed_scalar() {
            let ty = type_name(scalar);
            name = format!("{name}.{ty}");
            if views.insert(name.clone()) {
                _ = writeln!(text, "BUFFER {name} DATA_TYPE {ty} SIZE {} FILL 0", store.size / scalar.size());
            }
            if copied.insert(name.clone()) {
                _ = writeln!(text, "COPY {} TO {name}", store.name);
            }
        }
        _ = write!(text, "EXPECT {name} IDX {}", cell(&line[0]).offset);
        let tolerance = line.iter().map(|expected| expected.tolerance).fold(0.0, f64::max);
        if tolerance > 0.0 {
            // Two digits never round it down.
            _ = write!(text, " TOLERANCE {:.1e}", tolerance * 1.05);
        }
        *text += " EQ";
        line.iter().for_each(|expected| _ = write!(text, " {}", spelled(scalar, expected.value)));
        let label =
            cell(&line[0]).label.as_deref().unwrap_or_default().replace(|it: char| it.is_control() || it == '\\', " ");
        _ = writeln!(text, "  # {label}{}", if line.iter().any(|it| it.is_written) { "" } else { ", as it was" });
    }
}
