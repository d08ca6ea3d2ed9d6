//! Shaders at and past the limits. These run on a test thread's small stack.

use shaderproof_translator::Target;
use shaderproof_translator::front::glsl::{Failure, Options, Resource, Spec};
use shaderproof_translator::ir::Stage;
use shaderproof_translator::limits::Limit;

use crate::compile;

fn verdict(globals: &str, body: &str) -> Result<(), Failure> {
    let text = format!("#version 450\nint x, a[2];\nint f(int y) {{ return y; }}\n{globals}\nvoid main() {{ {body} }}");
    let shader = compile(text.as_bytes(), &Options { spec: Some(Spec::Vulkan), ..Options::new(Stage::Compute) })?;
    Target::Spirv(Default::default()).emit(shader.module).unwrap();
    Ok(())
}

fn limit_of(verdict: Result<(), Failure>) -> Option<Limit> {
    if let Err(Failure::TooLarge(limit, _)) = verdict { Some(limit) } else { None }
}

#[test]
fn every_kind_of_nesting_is_taken_to_a_depth_and_refused_past_the_limit() {
    let kinds = [
        ("x = ", "(", "x", ")"),
        ("x = ", "- ", "x", ""),
        ("x = ", "f(", "x", ")"),
        ("x = ", "abs(", "x", ")"),
        ("x = ", "int(", "x", ")"),
        ("x = ", "a[", "x", "]"),
        ("x = ", "x + x * (", "x", ")"),
        ("x = ", "x > 0 ? f(x) : ", "x", ""),
        ("x = ", "int(x > 0 && x < ", "x", ")"),
        ("x = ", "int[", "1", "](1).length()"),
        ("", "x = ", "x", ""),
        ("", "{", ";", "}"),
        ("", "if (x > 0) ", "x++", ""),
        ("", "for (;;) ", "x++", ""),
        ("", "switch (x) { default: ", "x++;", "}"),
    ];
    for (start, open, middle, close) in kinds {
        let nest = |depth| verdict("", &format!("{start}{}{middle}{};", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nest(60), Ok(()), "{open}");
        assert_eq!(limit_of(nest(20_000)), Some(Limit::SyntaxNesting), "{open}");
    }
}

#[test]
fn chains_need_no_nesting() {
    assert_eq!(verdict("", &format!("x = x{};", " + x".repeat(20_000))), Ok(()));
    let chain = |length| verdict("", &format!("{} x++;", "if (x == 1) x = 2; else ".repeat(length)));
    assert_eq!(chain(900), Ok(()));
    assert_eq!(limit_of(chain(20_000)), Some(Limit::ControlNesting));
}

#[test]
fn huge_types_are_refused_before_anything_is_made_of_them() {
    assert_eq!(verdict("float big[1 << 20], other[1 << 20];", "x = int(big == other);"), Ok(()));
    assert_eq!(limit_of(verdict("float big[65536][65536];", "")), Some(Limit::ArrayElements));
    assert_eq!(limit_of(verdict("float open[];", "open[2000000000] = 1.0;")), Some(Limit::ArrayElements));
    assert_eq!(limit_of(verdict(&format!("float deep{};", "[1]".repeat(1000)), "")), Some(Limit::TypeNesting));
    let doubling: String = (1..40).map(|level| format!("struct S{level} {{ S{} a, b; }};", level - 1)).collect();
    assert_eq!(limit_of(verdict(&format!("struct S0 {{ int a; }}; {doubling}"), "")), Some(Limit::TypeWeight));
}

#[test]
fn constants_that_share_their_parts_are_compared_quickly() {
    let levels: String = (1..27)
        .map(|level| format!("const int c{level}{} = {{ c{1}, c{1} }};", "[2]".repeat(level), level - 1))
        .collect();
    assert_eq!(verdict(&format!("const int c0 = 1; {levels}"), "const bool same = c26 == c26; x = int(same);"), Ok(()));
}

#[test]
fn complexity_limits_hold_where_the_caller_sets_them() {
    let text = b"#version 300 es\nint g(int a, int b) { return a + b + a + b; } int f() { return g(1, 2); } void main() { f(); }";
    for (resource, enough) in
        [(Resource::MaxExpressionComplexity, 3), (Resource::MaxCallStackDepth, 3), (Resource::MaxFunctionParameters, 2)]
    {
        let mut options = Options::new(Stage::Vertex);
        options.resources[resource] = enough;
        assert!(compile(text, &options).is_ok(), "{resource}");
        options.resources[resource] = enough - 1;
        assert!(matches!(compile(text, &options), Err(Failure::Rejected(_))), "{resource}");
    }
}
