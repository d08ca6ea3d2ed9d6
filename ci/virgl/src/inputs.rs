//! Seeded inputs that suit a shader, so that it does little that is undefined.

use std::collections::HashSet;

use fastrand::Rng;
use shaderproof_translator::tgsi::{File, Opcode, Shader};

pub struct Inputs {
    random: Rng,
    /// The channels that are read as integers: a file, a buffer, a register and a channel.
    integers: HashSet<(File, i32, i32, usize)>,
    /// Whether numbers may become addresses, and so must be small and not negative.
    has_addresses: bool,
    has_atomics: bool,
}

impl Inputs {
    pub fn new(shader: &Shader, seed: u64) -> Self {
        let mut integers = HashSet::new();
        for instruction in &shader.instructions {
            let opcode = instruction.opcode;
            for (position, source) in instruction.sources.iter().enumerate() {
                let is_integer = match opcode {
                    Opcode::UCMP => position == 0,
                    Opcode::LDEXP | Opcode::DLDEXP | Opcode::INTERP_SAMPLE => position == 1,
                    Opcode::STORE => position == 0,
                    _ => opcode.source_type().map_or(opcode >= Opcode::LOAD, |scalar| scalar.is_integer()),
                };
                let register = source.register;
                let buffer = register.dimension.filter(|_| register.file == File::Constant).map_or(0, |it| it.offset);
                let channels = instruction.destinations.first().map_or(&[0][..], |it| it.mask.positions());
                for &channel in channels.iter().filter(|_| is_integer) {
                    integers.insert((
                        register.file,
                        buffer,
                        register.index.offset,
                        source.swizzle[usize::from(channel)] as usize,
                    ));
                }
            }
        }
        let has_addresses = shader.declarations().any(|it| matches!(it.file, File::Address | File::Image));
        let has_atomics = shader.instructions.iter().any(|it| it.opcode.name().starts_with("ATOM"));
        Self { random: Rng::with_seed(seed), integers, has_addresses, has_atomics }
    }

    /// An odd multiple of 1/16, which is never zero or on the edge of a texel.
    pub fn float(&mut self) -> f32 {
        let sixteenths =
            if self.has_addresses || self.random.u8(..4) != 0 { self.random.i8(0..14) } else { -self.random.i8(1..14) };
        f32::from(sixteenths * 2 + 1) / 16.0
    }

    pub fn is_integer(&self, file: File, buffer: u32, register: u32, channel: usize) -> bool {
        self.integers.contains(&(file, buffer as i32, register as i32, channel))
    }

    pub fn register(&mut self, file: File, buffer: u32, register: u32) -> [u32; 4] {
        std::array::from_fn(|channel| match self.is_integer(file, buffer, register, channel) {
            true => self.random.u32(..if self.has_addresses { 2 } else { 6 }),
            false => self.float().to_bits(),
        })
    }

    pub fn buffer(&mut self, words: usize) -> Vec<u32> {
        (0..words).map(|_| if self.has_atomics { self.random.u32(..4) } else { self.float().to_bits() }).collect()
    }

    pub fn bits(&mut self) -> u32 {
        self.random.u32(..)
    }
}
