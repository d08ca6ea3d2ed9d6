//! The IR as text, for tests and for reading. `docs/ir.md` describes the syntax.
//!
//! ```
//! use shaderproof_translator::ir::text;
//!
//! let module = text::parse("function @twice(%x: f32) -> f32 {\n  %9 = FMul %x, 2.0\n  Return %9\n}")?;
//! assert!(text::print(&module).contains("%0: f32 = FMul %x, 2.0"));
//! # Ok::<(), shaderproof_translator::Error>(())
//! ```

mod lexer;
mod literal;
mod parse;
mod print;

pub use parse::parse;
pub use print::print;

use super::{Decorations, Image, MemoryAccess};

/// The decorations that are one number, with their spellings.
fn numbered_decorations(decorations: &mut Decorations) -> [(&'static str, &mut Option<u32>); 10] {
    [
        ("location", &mut decorations.location),
        ("component", &mut decorations.component),
        ("index", &mut decorations.index),
        ("set", &mut decorations.set),
        ("binding", &mut decorations.binding),
        ("input_attachment", &mut decorations.input_attachment),
        ("stream", &mut decorations.stream),
        ("xfb_buffer", &mut decorations.xfb_buffer),
        ("xfb_stride", &mut decorations.xfb_stride),
        ("buffer_offset", &mut decorations.offset),
    ]
}

/// The properties of an image type that are one word.
fn image_words(image: &mut Image) -> [(&'static str, &mut bool); 4] {
    [
        ("arrayed", &mut image.arrayed),
        ("multisampled", &mut image.multisampled),
        ("depth", &mut image.depth),
        ("storage", &mut image.storage),
    ]
}

/// The properties of a memory access that are one word.
fn access_words(access: &mut MemoryAccess) -> [(&'static str, &mut bool); 3] {
    [
        ("volatile", &mut access.volatile),
        ("nontemporal", &mut access.nontemporal),
        ("non_private", &mut access.non_private),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::Limit;
    use crate::{Error, Place};

    fn nested_loops(depth: usize) -> String {
        format!("function @f() {{ {} {} }}", "Loop {".repeat(depth), "}".repeat(depth))
    }

    fn nested_arrays(depth: usize) -> String {
        format!("global %x: private {}f32{}", "[".repeat(depth), "; 1]".repeat(depth))
    }

    #[test]
    fn nesting_is_accepted_up_to_the_limits() {
        let nestings = [(nested_loops as fn(_) -> _, Limit::ControlNesting), (nested_arrays, Limit::TypeNesting)];
        for (text, limit) in nestings {
            let printed = print(&parse(&text(limit.maximum())).unwrap());
            assert_eq!(print(&parse(&printed).unwrap()), printed);
            for depth in [limit.maximum() + 1, 100_000] {
                assert_eq!(parse(&text(depth)).unwrap_err(), Error::Limit(limit));
            }
        }
        let constants = format!("constant %x = {}", "f32x2(".repeat(100_000));
        assert_eq!(parse(&constants).unwrap_err(), Error::Limit(Limit::TypeNesting));
    }

    #[test]
    fn a_type_that_doubles_at_each_level_is_refused() {
        let levels = (0..40).map(|level| format!("struct ${} {{ ${level}, ${level} }}\n", level + 1));
        let text = "struct $0 { f32 }\n".to_owned() + &levels.collect::<String>();
        assert_eq!(parse(&text).unwrap_err(), Error::Limit(Limit::TypeWeight));
    }

    #[test]
    fn an_editors_marks_change_nothing() {
        let clean = "function @f() {\n    Return\n}\n";
        assert_eq!(print(&parse("\u{feff}function @f() { \r\n\tReturn // done\r\n\r\n}").unwrap()), clean);
        assert!(parse("// one\rfunction @f() {}\r").unwrap_err().to_string().ends_with(r#"found "\r""#));
    }

    #[test]
    fn errors_have_a_column() {
        for (line, column) in [("  Return %x", 10), ("   Return 1", 4)] {
            let Err(Error::Invalid(found)) = parse(&format!("function @f() {{\n{line}\n}}")) else { panic!("{line}") };
            assert_eq!(found.place, Place::Line { line: 2, column });
        }
    }
}
