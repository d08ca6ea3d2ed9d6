//! A new pass: it paints a fragment magenta if its shader divided a float by zero.
//!
//! ```sh
//! cargo run --example mark_divisions -- shader.frag
//! ```

use shaderproof_translator::compiler::{Compiler, Options};
use shaderproof_translator::front::glsl::Source;
use shaderproof_translator::ir::{Decorations, Edit, Module, Op, OpSet, Scalar, Space, Stage, Type};
use shaderproof_translator::passes::colors::written_colors;
use shaderproof_translator::passes::{Custom, at_entry, edit_output};
use shaderproof_translator::{Result, Target};

const VEC4: Type = Type::vector(Scalar::F32, 4);

/// The pass.
pub fn mark_divisions(module: &mut Module) -> Result<()> {
    if module.entry_points[0].stage != Stage::Fragment {
        return Ok(());
    }
    let flag = module.add_global(Type::BOOL, Space::Private, Decorations::default());
    module.set_name(flag, "has_divided_by_zero");

    // The prolog.
    let mut b = at_entry(module);
    let no = b.bool(false);
    b.store(flag, no);

    // The builder stands just before each division, in whichever function that is.
    module.rewrite_ops(&OpSet::of(&[Op::FDiv]), |b, division| {
        let [_, divisor] = b.arguments(division);
        let mut is_zero = b.apply_number(Op::FOrdEqual, divisor, 0.0);
        if b.type_of(is_zero).is_vector() {
            is_zero = b.emit(Op::Any, Type::BOOL, &[is_zero]);
        }
        let so_far = b.load(flag);
        let now = b.apply(Op::LogicalOr, &[so_far, is_zero]);
        b.store(flag, now);
        Ok(Edit::Keep)
    })?;

    // The epilog, which an early return reaches too.
    for color in written_colors(module) {
        if module.pointee(color) == VEC4 {
            edit_output(module, color, |b, own| {
                let parts = [1.0, 0.0, 1.0, 1.0].map(|level| b.constant(Type::F32, level));
                let (is_marked, magenta) = (b.load(flag), b.construct(VEC4, &parts));
                b.select(is_marked, magenta, own)
            })?;
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let name = std::env::args().nth(1).ok_or("give a fragment shader in GLSL")?;
    let mut options = Options::new(Target::Glsl(Box::default()));
    options.link.rewrites.custom.push(Custom::new("mark_divisions", mark_divisions));
    let source = Source { name: &name, text: &std::fs::read(&name)? };
    let compiled = Compiler::new(options).compile(Stage::Fragment, &[source]).map_err(|failure| failure.to_string())?;
    print!("{}", str::from_utf8(compiled.output.ok_or("there is no output")?.code.as_bytes())?);
    Ok(())
}
