//! Every opcode is read, printed and translated to a module that verifies.

use shaderproof_translator::front::tgsi::{Options, translate};
use shaderproof_translator::tgsi::Opcode::{self, *};
use shaderproof_translator::tgsi::{TextureTarget, parse};
use shaderproof_translator::{Error, Target};

/// A shader around `opcode`, unless it only opens or closes control flow.
pub fn shader_with(opcode: Opcode, target: TextureTarget) -> Option<String> {
    let mut operands = [vec!["TEMP[0]"; opcode.destinations()], vec!["CONST[0][0]"; opcode.sources()]].concat();
    let last = operands.len().saturating_sub(1);
    match opcode {
        _ if (IF..=END).contains(&opcode) || matches!(opcode, SWITCH | CASE) => return None,
        EMIT | ENDPRIM | MEMBAR => operands[0] = "IMM[0].yyyy",
        INTERP_CENTROID | INTERP_SAMPLE | INTERP_OFFSET => operands[1] = "IN[0]",
        FBFETCH => operands[1] = "OUT[0]",
        STORE => operands[0] = "BUFFER[0]",
        SAMPLE_INFO => operands[1] = "SVIEW[0]",
        SAMPLE_I | SAMPLE_I_MS | SVIEWINFO | SAMPLE_POS => operands[2] = "SVIEW[0]",
        _ if (SAMPLE..SAMPLE_I).contains(&opcode) => operands[2..4].copy_from_slice(&["SVIEW[0]", "SAMP[0]"]),
        _ if (RESQ..=ATOMCAS).contains(&opcode) => operands[1] = "BUFFER[0]",
        _ if (TEX..SAMPLE).contains(&opcode) => {
            operands[last] = "SAMP[0]";
            operands[2.min(last)] = if opcode == TG4 { "IMM[0]" } else { operands[2.min(last)] };
            operands.push(target.name());
        }
        _ => {}
    }
    let stage = match opcode {
        EMIT | ENDPRIM => {
            "GEOM PROPERTY GS_INPUT_PRIMITIVE 0 PROPERTY GS_OUTPUT_PRIMITIVE 0 PROPERTY GS_MAX_OUTPUT_VERTICES 1"
        }
        BARRIER => "COMP",
        _ => "FRAG DCL IN[0], GENERIC[0], LINEAR DCL OUT[0], COLOR",
    };
    Some(format!(
        "{stage} DCL SAMP[0] DCL SVIEW[0], {target}, FLOAT DCL BUFFER[0] DCL CONST[0][0] DCL TEMP[0] IMM INT32 {{0, 1}}\n\
         {opcode} {}\nSTORE BUFFER[0], IMM[0].xxxx, TEMP[0] END",
        operands.join(", ")
    ))
}

#[test]
fn every_opcode_round_trips_and_translates() {
    let mut deferred = Vec::new();
    for (opcode, text) in Opcode::ALL.iter().filter_map(|&it| Some((it, shader_with(it, TextureTarget::D2)?))) {
        let shader = parse(&text).unwrap_or_else(|error| panic!("{text}\n{error}"));
        assert!(shader.to_string().contains(text.lines().nth(1).unwrap().trim()), "{text}");
        match translate(&shader, &Options::default()) {
            Err(Error::Unsupported(_)) => deferred.push(opcode),
            module => _ = module.and_then(|it| Target::Spirv(Default::default()).emit(it)).expect(&text),
        }
    }
    assert_eq!(deferred, [SAMP2HND, SAMPLE_POS, IMG2HND]);
}

#[test]
fn a_target_that_an_opcode_cannot_take_is_named_as_the_cause() {
    let (mut accepted, mut refused) = (0, 0);
    for &opcode in Opcode::ALL.iter().filter(|it| (TEX..=TXQS).contains(it) || (SAMPLE..SAMPLE_POS).contains(it)) {
        for text in TextureTarget::ALL.iter().filter_map(|&target| shader_with(opcode, target)) {
            match translate(&parse(&text).unwrap(), &Options::default()) {
                Ok(_) => accepted += 1,
                Err(error) if ["target", "compared"].iter().any(|it| error.to_string().contains(it)) => refused += 1,
                Err(error) => panic!("{text}\n{error}"),
            }
        }
    }
    assert!(accepted > 300 && refused > 50, "{accepted} accepted, {refused} refused");
}
