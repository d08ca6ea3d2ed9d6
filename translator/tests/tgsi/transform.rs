//! The transform trait.

use shaderproof_translator::tgsi::{
    Declaration, Emitter, File, Immediate, Instruction, Opcode, Property, Register, SemanticName, Shader, Transform,
    parse, transform,
};

use crate::files;

/// The instructions, without numbers.
fn code(shader: &Shader) -> String {
    shader.instructions.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

/// Emits two texts.
struct Around(&'static str, &'static str);

impl Transform for Around {
    fn prolog(&mut self, out: &mut Emitter) {
        out.code(self.0);
    }

    fn epilog(&mut self, out: &mut Emitter) {
        out.code(self.1);
    }
}

fn around(hooks: &mut Around, text: &str) -> Result<String, String> {
    let shader = parse(format!("FRAG DCL TEMP[0] {text}")).unwrap();
    transform(&shader, hooks).map(|shader| code(&shader)).map_err(|error| error.to_string())
}

#[test]
fn the_default_hooks_copy() {
    for (_, text) in files::shaders("text") {
        assert_eq!(transform(&parse(&text).unwrap(), &mut Around("", "")).unwrap().to_string(), text);
    }
}

#[test]
fn the_epilog_is_on_every_way_out_of_the_main_program_and_no_other() {
    let hooks = &mut Around("NOP", "DEMOTE");
    let cases = [
        ("END", "NOP; DEMOTE; END"),
        ("RET END", "NOP; DEMOTE; RET; END"),
        ("IF TEMP[0] RET ENDIF END", "NOP; IF TEMP[0] :4; DEMOTE; RET; ENDIF; DEMOTE; END"),
        ("BGNLOOP RET ENDLOOP END", "NOP; BGNLOOP; DEMOTE; RET; ENDLOOP; DEMOTE; END"),
        ("CAL :2 END BGNSUB RET ENDSUB", "NOP; CAL :4; DEMOTE; END; BGNSUB; RET; ENDSUB"),
        ("BGNSUB RET ENDSUB CAL :0 END", "NOP; BGNSUB; RET; ENDSUB; CAL :1; DEMOTE; END"),
        ("CAL :2 RET BGNSUB RET ENDSUB END", "NOP; CAL :4; DEMOTE; RET; BGNSUB; RET; ENDSUB; END"),
    ];
    for (before, after) in cases {
        assert_eq!(around(hooks, before).as_deref(), Ok(after));
    }
}

#[test]
fn a_return_of_the_prolog_runs_the_epilog_and_one_of_the_epilog_does_not() {
    let after = around(&mut Around("IF TEMP[0] RET ENDIF", "UIF TEMP[0] RET ENDIF"), "END");
    let expected = "IF TEMP[0] :5; UIF TEMP[0] :3; RET; ENDIF; RET; ENDIF; UIF TEMP[0] :8; RET; ENDIF; END";
    assert_eq!(after.as_deref(), Ok(expected));
}

#[test]
fn a_mistake_of_the_hooks_is_an_error() {
    let looped = "BGNLOOP RET ENDLOOP RET END";
    assert_eq!(around(&mut Around("", "BRK"), looped).unwrap_err(), "in the epilog: BRK outside a loop or a SWITCH");
    assert_eq!(around(&mut Around("MOV TEMP[1], TEMP[0]", ""), "END").unwrap_err(), "TEMP[1] is not declared");
    assert_eq!(around(&mut Around("FOO", ""), "END").unwrap_err(), "in the code \"FOO\": 1:1: unknown opcode `FOO`");
    assert_eq!(around(&mut Around("CAL :9", ""), "END").unwrap_err(), "CAL of subroutine 9, which was not emitted");
}

#[test]
fn every_hook_can_drop_and_add() {
    struct Busy(Option<Instruction>);
    impl Transform for Busy {
        fn property(&mut self, _: &mut Emitter, _: Property) {}

        fn declaration(&mut self, out: &mut Emitter, declaration: Declaration) {
            out.temporary();
            out.declaration(declaration);
        }

        fn immediate(&mut self, out: &mut Emitter, immediate: Immediate) {
            if immediate.bits[0] != 7 {
                out.immediate(immediate);
                out.immediate([5; 4]);
            }
        }

        fn before_vertex(&mut self, out: &mut Emitter) {
            let call = self.0.get_or_insert_with(|| {
                let half = out.immediate([0.5; 4]);
                out.subroutine(|out| {
                    out.instruction(Instruction::new(Opcode::MOV, Register::new(File::Temporary, 0), &[half.into()]))
                })
            });
            out.instruction(call.clone());
        }
    }
    let text = "GEOM PROPERTY GS_INVOCATIONS 2 DCL TEMP[0] IMM INT32 {7} IMM INT32 {0} EMIT IMM[1] EMIT IMM[1] END";
    let expected = "GEOM\nDCL TEMP[1]\nDCL TEMP[0]\nIMM[0] INT32 {0}\nIMM[1] INT32 {5, 5, 5, 5}\n\
        IMM[2] FLT32 {    0.5000,     0.5000,     0.5000,     0.5000}\n  0: CAL :5\n  1: EMIT IMM[0]\n  2: CAL :5\n  \
        3: EMIT IMM[0]\n  4: END\n  5: BGNSUB\n  6:   MOV TEMP[0], IMM[2]\n  7: ENDSUB\n";
    assert_eq!(transform(&parse(text).unwrap(), &mut Busy(None)).unwrap().to_string(), expected);
    let uses_dropped = parse(text.replace("EMIT IMM[1] END", "EMIT IMM[0] END")).unwrap();
    assert_eq!(transform(&uses_dropped, &mut Busy(None)).unwrap_err().to_string(), "1:1: IMM[0] was not emitted");
}

#[test]
fn the_output_grows_as_needed() {
    struct Repeat;
    impl Transform for Repeat {
        fn instruction(&mut self, out: &mut Emitter, instruction: Instruction) {
            (0..20_000).for_each(|_| out.instruction(Opcode::NOP));
            out.instruction(instruction);
        }
    }
    assert_eq!(transform(&parse("VERT NOP END").unwrap(), &mut Repeat).unwrap().instructions.len(), 40_002);
}

/// Sends the colour to a temporary, and adds 0.2 to it there before it is written out.
struct Brighten {
    output: Register,
    temporary: Register,
}

impl Transform for Brighten {
    fn prolog(&mut self, out: &mut Emitter) {
        self.temporary = out.temporary();
    }

    fn instruction(&mut self, out: &mut Emitter, mut instruction: Instruction) {
        instruction.registers_mut().filter(|it| **it == self.output).for_each(|it| *it = self.temporary);
        out.instruction(instruction);
    }

    fn epilog(&mut self, out: &mut Emitter) {
        let (Self { output, temporary }, step) = (self, out.immediate([0.2; 4]));
        out.code(&format!("ADD {temporary}, {temporary}, {step}  MOV {output}, {temporary}"));
    }
}

/// The conformance suite executes these.
#[test]
fn the_epilog_cases_hold_what_the_transform_gives() {
    for name in ["return-in-branch", "return-in-loop", "return-from-subroutine", "in-vertex-shader"] {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../cases/tgsi/epilog-{name}.amber"));
        let case = std::fs::read_to_string(&path).unwrap();
        let (head, rest) = case.split_once(" transformed TGSI\n").unwrap();
        let original = head.split_once(" original TGSI\n").unwrap().1.rsplit_once("END\nSHADER").unwrap().0;
        let original = parse(original).unwrap();
        let output = original.find(File::Output, SemanticName::Color).unwrap();
        let transformed = transform(&original, &mut Brighten { output, temporary: output }).unwrap();
        files::expect(
            &path,
            &format!("{head} transformed TGSI\n{transformed}END\n{}", rest.split_once("\nEND\n").unwrap().1),
        );
    }
}
