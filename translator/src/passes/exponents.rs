//! Gives `Ldexp` the 32-bit exponent that text languages take.

use crate::ir::{Builder, Op, Scalar, Value};

/// Converts the exponent of `ldexp`. A 64-bit one saturates, since its low half may have any size and either sign.
pub fn narrow_exponent(b: &mut Builder, ldexp: Value) -> Value {
    let mut exponent = b.operands(ldexp)[1];
    if b.type_of(exponent).bits() > 32 {
        exponent = b.apply_number(Op::SMax, exponent, i32::MIN.into());
        exponent = b.apply_number(Op::SMin, exponent, i32::MAX.into());
    }
    b.operands_mut(ldexp)[1] = b.convert(exponent, Scalar::I32);
    ldexp
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use crate::back::glsl;
    use crate::ir::text;

    #[test]
    fn a_wide_exponent_saturates_in_glsl() {
        let module = text::parse(
            r#"global %exponent: private i64
            global %result: private f32
            entry Compute "main" @0 workgroup_size(1u, 1u, 1u)
            function @0() {
                %0: i64 = Load %exponent
                %1: f32 = Load %result
                %2: f32 = Ldexp %1, %0
                Store %result, %2
            }"#,
        );
        let code = glsl::emit(module.unwrap(), &glsl::Options::vulkan()).unwrap().0.code;
        assert!(code.contains("ldexp(result, int(min(max(exponent, -2147483648l), 2147483647l)))"), "{code}");
    }
}
