//! Text as people write and save it.

use shaderproof_translator::tgsi::{Definition, Immediate, ImmediateType, parse};

const CLEAN: &str = "FRAG\nDCL OUT[0], COLOR\nIMM[0] FLT32 {    0.5000,     1.0000,   100.0000,    -0.2500}\n  \
    0: MOV_SAT OUT[0].xy, -IMM[0].wwww\n  1: END\n";

#[test]
fn spellings_of_one_shader_print_alike() {
    let by_hand = "# a colour\n frag dcl out [ 0 ] ,color[0] ; red\nimm flt32 { .5,1 , 1e2,-0.25 }\n\n\
        \tmov_sat out[0].XY,\n\t\t- imm[0].w // all four\nEnd";
    for text in [
        CLEAN,
        by_hand,
        &CLEAN.replace(' ', "\u{a0}"),
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &format!("\u{feff}{CLEAN}"),
    ] {
        assert_eq!(parse(text).unwrap().to_string(), CLEAN, "{text:?}");
    }
}

#[test]
fn attributes_in_any_order_print_in_one_that_parses() {
    for attributes in ["SVIEW[0], 2D, LOCAL, FLOAT", "SVIEW[0], 2D, ARRAY(1)", "IMAGE[0], 2D, WR, LOCAL"] {
        let printed = parse(format!("VERT DCL {attributes} END")).unwrap().to_string();
        assert_eq!(parse(&printed).unwrap().to_string(), printed);
    }
    assert!(parse("VERT DCL SVIEW[0], 2D, INVARIANT, FLOAT END").is_err());
}

#[test]
fn every_line_ending_counts_once() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = ["VERT", "# nothing", "", "  0: FOO"].join(ending);
        assert_eq!(parse(text).unwrap_err().to_string(), "4:6: unknown opcode `FOO`");
    }
}

#[test]
fn a_dump_with_an_added_line_keeps_its_calls() {
    let shader = parse("VERT DCL TEMP[0] NOP 0: IF TEMP[0] :2 1: CAL :4 2: ENDIF 3: END 4: BGNSUB 5: ENDSUB").unwrap();
    let labels: Vec<_> = shader.instructions.iter().filter_map(|instruction| instruction.label).collect();
    assert_eq!(labels, [3, 5]);
}

#[test]
fn no_immediate_loses_a_bit() {
    let (mut random, mut shader) = (fastrand::Rng::with_seed(1), parse("VERT END").unwrap());
    let edges = [0, 1, 1 << 31, 0x7f80_0000, 0x7fc0_0000, 0xffc0_0000, 0x7ff0_0000, 0x7ff8_0000, u32::MAX];
    for &ty in ImmediateType::ALL.iter().cycle().take(3000) {
        let bits = [(); 4].map(|()| if random.bool() { random.u32(..) } else { edges[random.usize(..edges.len())] });
        shader.definitions.push(Definition::Immediate(Immediate { ty, ..bits.into() }));
    }
    let again = parse(shader.to_string()).unwrap();
    assert!(shader.immediates().map(|it| it.bits).eq(again.immediates().map(|it| it.bits)));
}
