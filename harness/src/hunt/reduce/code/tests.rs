use super::Language;
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};

/// What the passes leave of `text`, if a candidate need only be `wanted`.
fn shrunk(language: Language, text: &str, wanted: impl Fn(&str) -> bool) -> String {
    let mut best = text.to_owned();
    loop {
        let before = best.clone();
        for (_, pass) in language.passes() {
            let mut from = Some([0; 3]);
            while let Some(rank) = from.take() {
                let current = best.clone();
                let take = &mut |rank, candidate: String| {
                    if candidate == current || !wanted(&candidate) {
                        return GO_ON;
                    }
                    (best, from) = (candidate, Some(rank));
                    Flow::Break(())
                };
                _ = pass(&current, &mut Offer { from: rank, take });
            }
        }
        if best == before {
            return best;
        }
    }
}

fn compiles(text: &str) -> bool {
    use shaderproof_translator::front::glsl;
    let options = glsl::Options::new(shaderproof_translator::ir::Stage::Compute);
    glsl::compile(&[glsl::Source { name: "", text: text.as_bytes() }], &options).is_ok()
}

#[test]
fn macros_functions_and_control_flow_go_from_around_what_matters() {
    let text = "#version 450
        #define TWICE(x) ((x) * 2) // a comment
        layout(binding = 0) buffer Data { int first, values[]; };
        struct Unused { float a; };
        int helper(int a, const int b) { int c = a + 1; if (c > b) { c ^= findMSB(a); } else c = 3; return c; }
        void main() {
        #if 1
            int sum = 0; /* another */
            for (int i = 0; i < 4; i++) switch (i) { case 1: sum += helper(values[i], TWICE(i)); break; default: sum--; }
        #else
            nonsense
        #endif
            do { values[0] = sum > 2 ? sum : -sum; } while (false);
        }";
    let wanted = |text: &str| text.contains("findMSB") && text.contains("main") && compiles(text);
    let smallest = shrunk(Language::Glsl, text, wanted);
    assert_eq!(smallest, "#version 450\nvoid main() {\n    findMSB(1);\n}\n");
}

#[test]
fn no_text_makes_a_pass_panic_or_go_on_for_ever() {
    let pieces = [
        "void ",
        "main",
        "(",
        ")",
        "{",
        "}",
        "[",
        "]",
        ";",
        ",",
        "if ",
        "else ",
        "for ",
        "do ",
        "switch ",
        "case ",
        ":",
        "?",
        "=",
        "+",
        "-",
        ".",
        "x ",
        "int ",
        "1",
        "\n#if ",
        "\n#endif\n",
        "\n#define x",
        "\n",
        "return ",
        "struct ",
        "layout",
        "/*",
        "\"",
        "é",
        "\\",
        " OpLabel ",
        " %a ",
        " OpPhi ",
        " OpBranch ",
        " OpFunction ",
        "IF ",
        "ENDIF\n",
        "IMM[0]",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let text = String::from_iter((0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]));
        for language in [Language::Glsl, Language::SpirvAssembly, Language::Tgsi] {
            shrunk(language, &text, |candidate| crate::Digest::of(candidate).0.is_multiple_of(4));
        }
    }
}
