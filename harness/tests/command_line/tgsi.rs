//! TGSI in AmberScript, and random control flow through the TGSI front end.

use std::fmt::Write;

use fastrand::Rng;
use shaderproof_translator::tgsi::{self, Emitter, File, Instruction, Opcode, Register, Shader, Transform};

use crate::fixture::Scratch;

const HEAD: &str = "COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH 1\nDCL BUFFER[0]\n";

fn script(shader: &str, words: usize, expected: &str) -> String {
    format!(
        "#!amber\nSHADER compute cs TGSI\n{shader}\nBUFFER out DATA_TYPE uint32 SIZE {words} SERIES_FROM 1 INC_BY 7\n\
         PIPELINE compute p\n  ATTACH cs\n  BIND BUFFER out AS storage DESCRIPTOR_SET 2 BINDING 0\nEND\nRUN p 1 1 1\n\
         EXPECT out IDX 0 EQ {expected}\n"
    )
}

#[test]
fn the_end_of_a_program_is_told_from_the_end_of_its_block() {
    let store = "STORE BUFFER[0].x, IMM[0].xxxx, IMM[0].yyyy";
    let endings = [
        format!("{store}\nEND"),
        format!("{store}\nEND\n\n# The block's.\nEND"),
        format!("0: {store}\n  1: END\nEND"),
        format!("{store} # no END yet\nend\nEND"),
        format!("CAL :2\nEND\nBGNSUB\n{store}\nENDSUB\nEND"),
        format!("CAL :9\nEND\n9: BGNSUB\n{store}\nENDSUB\nEND"),
    ];
    let scratch = Scratch::with(&[]);
    for (index, ending) in endings.iter().enumerate() {
        let case = script(&format!("{HEAD}IMM UINT32 {{0, 5}}\n{ending}"), 1, "5");
        scratch.write(&format!("{index}.amber"), &case);
        scratch.write(&format!("{index}-crlf.amber"), case.replace('\n', "\r\n"));
    }
    scratch.expect(0, "run . --target reference");
    assert_eq!(scratch.summary(), ["Pass"; 12].join(" "));
}

#[test]
fn a_mistake_is_reported_at_its_line_in_the_case() {
    let undeclared = script(&format!("{HEAD}NOP\nMOV TEMP[0], TEMP[0]\nEND"), 1, "1");
    let scratch = Scratch::with(&[("a.amber", &undeclared), ("b.amber", &script("VERT\nEND", 1, "1"))]);
    let printed = scratch.expect(1, "run . --target reference");
    printed.says("a.amber:7: TEMP[0] is not declared").says("attached as Compute, and its text says Vertex");
}

/// Writes programs whose four registers cross every kind of join in every type.
struct Writer {
    random: Rng,
    text: String,
    loops: u32,
}

impl Writer {
    fn source(&mut self) -> String {
        let swizzle: String =
            (0..4).map(|_| self.random.choice("xyzw".as_bytes()).map_or('x', |&it| it.into())).collect();
        format!("{}.{swizzle}", ["TEMP[0]", "TEMP[1]", "TEMP[2]", "TEMP[3]", "IMM[0]"][self.random.usize(..5)])
    }

    /// `jumps` are the ways to leave, and `callee` the label of a subroutine that may be called.
    fn block(&mut self, depth: u32, jumps: &[&str], callee: Option<u32>) {
        for _ in 0..self.random.u32(1..5) {
            let [a, b, c] = [(); 3].map(|()| self.source());
            let mask = ["x", "y", "zw", "xy", "xz", "yzw", "xyzw"][self.random.usize(..7)];
            let to = format!("TEMP[{}].{mask}", self.random.u32(..4));
            let test = format!("AND TEMP[4].x, {a}, IMM[0].yyyy UIF TEMP[4].xxxx\n");
            match self.random.u32(..if depth == 0 { 8 } else { 14 }) {
                0 => self.text += &format!("MOV {to}, {a}\n"),
                1 | 2 => self.text += &format!("UMAD {to}, {a}, IMM[0].wwww, {b}\n"),
                3 => {
                    self.text += &format!("{} {to}, {a}, {b}\n", ["ISLT", "XOR", "AND", "IMAX"][self.random.usize(..4)])
                }
                4 => self.text += &format!("UCMP {to}, {a}, {b}, {c}\n"),
                5 => self.text += &format!("I2F {to}, {a}\n"),
                6 => self.text += &format!("{test}{} ENDIF\n", jumps[self.random.usize(..jumps.len())]),
                7 => self.text += &callee.map_or(format!("NOT {to}, {a}\n"), |label| format!("CAL :{label}\n")),
                8..=10 => {
                    self.text += &if self.random.bool() { test } else { format!("UIF {a}\n") };
                    self.block(depth - 1, jumps, callee);
                    if self.random.bool() {
                        self.text += "ELSE\n";
                        self.block(depth - 1, jumps, callee);
                    }
                    self.text += "ENDIF\n";
                }
                11 | 12 => {
                    self.loops += 1;
                    let counter = format!("TEMP[{}]", 4 + self.loops);
                    self.text += &format!(
                        "MOV {counter}, IMM[0].xxxx BGNLOOP UADD {counter}, {counter}, IMM[0].yyyy \
                         USGE TEMP[4].x, {counter}, IMM[0].wwww UIF TEMP[4] BRK ENDIF\n"
                    );
                    self.block(depth - 1, &["BRK", "CONT", "BRK", "CONT", "RET"], callee);
                    self.text += "ENDLOOP\n";
                }
                _ => {
                    self.text += &format!("AND TEMP[4].x, {a}, IMM[0].wwww SWITCH TEMP[4]\n");
                    let mut labels = ["CASE IMM[0].x\n", "CASE IMM[0].y\n", "CASE IMM[0].w\n", "DEFAULT\n"];
                    self.random.shuffle(&mut labels);
                    for label in &labels[..self.random.usize(1..5)] {
                        self.text += label;
                        self.block(depth - 1, &[jumps, &["BRK"]].concat(), callee);
                        self.text += if self.random.bool() { "BRK\n" } else { "" };
                    }
                    self.text += "ENDSWITCH\n";
                }
            }
        }
    }
}

/// Loads the four registers first, and stores them on every way out.
struct Keep;

impl Transform for Keep {
    fn prolog(&mut self, out: &mut Emitter) {
        (0..4).for_each(|index| out.code(&format!("LOAD TEMP[{index}], BUFFER[0], IMM[1].{}", &"xyzw"[index..=index])));
    }

    fn epilog(&mut self, out: &mut Emitter) {
        (0..4)
            .for_each(|index| out.code(&format!("STORE BUFFER[0], IMM[1].{}, TEMP[{index}]", &"xyzw"[index..=index])));
    }
}

/// The next of `wanted` from `start` on that is not inside a further construct of the same kind.
fn find(
    code: &[Instruction],
    start: usize,
    [open, close]: [Opcode; 2],
    wanted: impl Fn(&Instruction) -> bool,
) -> usize {
    let mut depth = 0;
    let is_found = |instruction: &Instruction| {
        let is_found = depth == 0 && wanted(instruction);
        depth += i32::from(instruction.opcode == open) - i32::from(instruction.opcode == close);
        is_found
    };
    start + code[start..].iter().position(is_found).unwrap()
}

/// The four registers that the program leaves, by stepping through it.
fn interpret(shader: &Shader) -> Vec<u32> {
    use Opcode::*;
    let (code, immediates) = (&shader.instructions[..], shader.immediates().map(|it| it.bits).collect::<Vec<_>>());
    let mut registers: Vec<[u32; 4]> = (0..1000).map(|row| [0, 1, 2, 3].map(|it| 1 + 7 * (row * 4 + it))).collect();
    // The loops, switches and calls that are open.
    let (mut next, mut open) = (0, Vec::<usize>::new());
    loop {
        let (at, instruction) = (next, &code[next]);
        let read = |source: &tgsi::Source| {
            let Register { file, index, .. } = source.register;
            let file = if file == File::Immediate { &immediates } else { &registers };
            source.swizzle.map(|channel| file[index.offset as usize][channel as usize])
        };
        let [a, b, c] = [0, 1, 2].map(|index| instruction.sources.get(index).map_or([0; 4], read));
        let end_of = |start: usize| match code[start].opcode {
            SWITCH => find(code, start + 1, [SWITCH, ENDSWITCH], |it| it.opcode == ENDSWITCH),
            _ => find(code, start + 1, [BGNLOOP, ENDLOOP], |it| it.opcode == ENDLOOP),
        };
        let mut leave = |until: Opcode| std::iter::from_fn(|| open.pop()).find(|&start| code[start].opcode == until);
        next = match instruction.opcode {
            UIF if a[0] == 0 => 1 + find(code, at + 1, [UIF, ENDIF], |it| matches!(it.opcode, ELSE | ENDIF)),
            ELSE => find(code, at + 1, [UIF, ENDIF], |it| it.opcode == ENDIF),
            CONT | ENDLOOP => leave(BGNLOOP).unwrap(),
            BRK | ENDSWITCH => 1 + end_of(open.pop().unwrap()),
            RET | ENDSUB | END => match leave(CAL) {
                Some(call) => call + 1,
                None => return registers[..4].concat(),
            },
            SWITCH => {
                let label = |is_wanted: &dyn Fn(&Instruction) -> bool| {
                    find(code, at + 1, [SWITCH, ENDSWITCH], |it| it.opcode == ENDSWITCH || is_wanted(it))
                };
                let case = label(&|it| it.opcode == CASE && read(&it.sources[0])[0] == a[0]);
                if code[case].opcode == CASE { case } else { label(&|it| it.opcode == DEFAULT) }
            }
            CAL => instruction.label.unwrap() as usize,
            _ => at + 1,
        };
        open.extend(matches!(instruction.opcode, BGNLOOP | SWITCH | CAL).then_some(at));
        for destination in &instruction.destinations {
            for channel in destination.mask.positions().iter().map(|&channel| usize::from(channel)) {
                let [a, b, c] = [a[channel], b[channel], c[channel]];
                registers[destination.register.index.offset as usize][channel] = match instruction.opcode {
                    UMAD => a.wrapping_mul(b).wrapping_add(c),
                    UADD => a.wrapping_add(b),
                    ISLT => u32::from((a as i32) < b as i32).wrapping_neg(),
                    USGE => u32::from(a >= b).wrapping_neg(),
                    IMAX => (a as i32).max(b as i32) as u32,
                    XOR => a ^ b,
                    AND => a & b,
                    NOT => !a,
                    UCMP => {
                        if a != 0 {
                            b
                        } else {
                            c
                        }
                    }
                    I2F => (a as i32 as f32).to_bits(),
                    _ => a,
                };
            }
        }
    }
}

/// `SHADERPROOF_ROUNDS` sets the number of programs.
#[test]
fn random_programs_under_an_epilog_give_what_stepping_through_them_does() {
    let rounds = std::env::var("SHADERPROOF_ROUNDS").map_or(150, |text| text.parse().expect("it is a number"));
    let scratch = Scratch::with(&[]);
    for seed in 0..rounds {
        let mut writer = Writer { random: Rng::with_seed(seed), text: String::new(), loops: 0 };
        // A register that a subroutine names is a variable, so most programs have none.
        let callee = (seed % 4 == 0).then_some(9999);
        (0..3).for_each(|_| writer.block(3, &["RET"], callee));
        writer.text += "END 9999: BGNSUB\n";
        if callee.is_some() {
            writer.block(1, &["RET"], None);
        }
        let declarations = "DCL TEMP[0..999] IMM INT32 {0, 1, -1, 3} IMM UINT32 {0, 16, 32, 48}";
        let shader = tgsi::parse(format!("{HEAD}{declarations}\n{}ENDSUB", writer.text)).unwrap();
        let expected = interpret(&shader).iter().fold(String::new(), |mut text, word| {
            write!(text, "{word} ").unwrap();
            text
        });
        let kept = tgsi::transform(&shader, &mut Keep).unwrap();
        scratch.write(&format!("{seed}.amber"), script(&format!("{kept}END"), 16, &expected));
    }
    scratch.expect(0, "run . --target reference").says(&format!("Pass: {rounds} "));
}
