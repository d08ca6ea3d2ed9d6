//! The inputs. Most floats are short binary fractions, so that every precision holds them and many results are exact.

use std::f64::consts::TAU;

use fastrand::Rng;
use shaderproof_translator::ir::{Flags, Module, Op};

use super::rig::{Extent, Fill, SIDE, Store};
use crate::format::{Number, Numeric, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Floats {
    /// Between 0 and 1.
    Unit,
    /// The same with every bit in use, so that a loss of precision shows.
    Fine,
    /// Up to 2 on either side of 0.
    Signed,
    /// Up to 32.
    Wide,
    /// The shader's own constants and their neighbours, which is where its branches turn.
    Constants,
    /// A few, so that operands are often equal, zero or halfway between integers.
    Few,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Integers {
    /// From the first to the second, where a type without a sign takes the magnitude.
    Within(i64, i64),
    /// Any bits.
    Wide,
    /// Any bits, counts of bits, and the ends of each width's range, side by side.
    Mixed,
    Constants,
    /// The bits of a float, for a shader that keeps floats in a buffer of words.
    Floats,
}

/// The first so many styles are each of another kind, and the rest are for shaders that take only tame inputs.
pub(super) const KINDS: usize = 7;

/// The kind of numbers that one set of inputs has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Style(Floats, Integers);

impl Style {
    /// Whether a loop may well run too long with it.
    pub fn is_wild(self) -> bool {
        matches!(self.1, Integers::Wide | Integers::Mixed | Integers::Constants | Integers::Floats)
    }
}

/// Makes the inputs of one shader.
pub(super) struct Inputs {
    seed: u64,
    styles: Vec<Style>,
    floats: Vec<f64>,
    integers: Vec<i64>,
}

impl Inputs {
    pub fn new(module: &Module, seed: u64) -> Self {
        use {Floats::*, Integers::Within};
        let (mut floats, mut integers) = (vec![0.0, 1.0], vec![0, 1]);
        module.walk_all(|value| {
            let labels = module.cases(value).iter().flat_map(|case| &case.values);
            for &operand in module.operands(value).iter().filter(|_| module[value].op != Op::Access).chain(labels) {
                match module.type_of(operand).scalar().zip(module.as_splat_bits(operand)) {
                    Some((scalar, bits)) if scalar.is_float() => floats.push(scalar.decode(bits)),
                    Some((scalar, bits)) => integers.push(scalar.sign_extend(bits)),
                    None => {}
                }
            }
        });
        floats.retain(|number| *number == 0.0 || (1.0 / 1024.0..=1024.0).contains(&number.abs()));
        integers.retain(|number| number.unsigned_abs() < 1 << 15);
        floats.sort_by(f64::total_cmp);
        floats.dedup();
        integers.sort_unstable();
        integers.dedup();
        // `mediump` may have 16 bits.
        let is_relaxed = module.features().flags.intersects(Flags::PRECISION);
        let fine = if is_relaxed { Unit } else { Fine };
        // The interpreter does not see that a saturating dot product is undefined if a partial sum overflows.
        let is_small = is_relaxed || module.uses(Op::IntegerDot);
        let [wide, mixed] =
            if is_small { [Within(-120, 120), Within(-33, 33)] } else { [Integers::Wide, Integers::Mixed] };
        let mut casts = false;
        module.walk_all(|value| casts |= module[value].op == Op::Bitcast && module[value].ty.is_float());
        let styles = vec![
            Style(Signed, Within(0, 3)),
            Style(fine, if casts { Integers::Floats } else { Within(1, 7) }),
            Style(Wide, wide),
            Style(Signed, Within(-8, 8)),
            Style(Constants, Integers::Constants),
            Style(Few, Within(-1, 1)),
            Style(fine, mixed),
            Style(Unit, Within(0, 1)),
            Style(Unit, Within(1, 2)),
            Style(Wide, Within(0, 3)),
            Style(Constants, Within(0, 1)),
            Style(Unit, Within(0, 0)),
        ];
        Self { seed, styles, floats, integers }
    }

    pub fn style(&self, attempt: usize) -> Style {
        self.styles[attempt % self.styles.len()]
    }

    /// The first attempt in which every integer is zero.
    pub fn attempt_with_zeros(&self) -> usize {
        self.styles.iter().position(|style| style.1 == Integers::Within(0, 0)).unwrap_or(0)
    }

    /// The first contents of each store. Those that do not vary are the same in every attempt.
    pub fn contents(&self, stores: &[Store], attempt: usize, extent: Extent) -> Vec<Vec<u8>> {
        let contents = |(index, store): (usize, &Store)| {
            let stream = (index as u64) << 32 | if store.varies { 1 + attempt as u64 } else { 0 };
            let mut rng = Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ stream).fork();
            self.fill(store, attempt, extent, &mut rng)
        };
        stores.iter().enumerate().map(contents).collect()
    }

    fn fill(&self, store: &Store, attempt: usize, extent: Extent, rng: &mut Rng) -> Vec<u8> {
        let style = self.style(attempt);
        let (mut bytes, phases) = (vec![0; store.size], [(); 4].map(|()| rng.f64()));
        for (index, cell) in store.cells.iter().enumerate() {
            let (scalar, earlier) = (cell.scalar, |back: usize| store.cells[index - back].load(&bytes));
            let bits = match cell.fill {
                Fill::Any => self.any(scalar, style, rng),
                Fill::Narrow(narrow) => scalar.nearest(narrow.value(self.any(narrow, style, rng))),
                Fill::Diagonal => {
                    let number = self.float(style, rng);
                    scalar.nearest(number + 2_f64.copysign(number))
                }
                // A float holds 24 bits.
                Fill::Integer { is_signed } => scalar.nearest((self.integer(style, is_signed, rng) % (1 << 24)) as f64),
                Fill::Near(back) => scalar.nearest(scalar.value(earlier(back)) + f64::from(rng.i8(-6..=6)) / 64.0),
                Fill::Same(back) => earlier(back),
                Fill::Fixed(numbers) => scalar.nearest(numbers[extent as usize]),
                Fill::Roaming { numbers: [many, _], .. } if extent == Extent::Many => scalar.nearest(many),
                Fill::Roaming { numbers: [_, one], pixels } => {
                    scalar.nearest(one + (attempt % pixels) as f64 * 2.0 / f64::from(SIDE))
                }
                Fill::Wave { channel, phase } => wave(scalar, phase + phases[channel]),
                Fill::Packed => rng.u64(..) & 0x7fdf_fbff,
            };
            cell.store(&mut bytes, bits);
        }
        bytes
    }

    fn any(&self, scalar: Scalar, style: Style, rng: &mut Rng) -> u64 {
        let style = if scalar.bits < 32 && style.0 == Floats::Fine { Style(Floats::Unit, style.1) } else { style };
        if scalar.is_normalized() {
            rng.u64(..) & scalar.mask()
        } else if scalar.is_float() {
            scalar.nearest(self.float(style, rng))
        } else if style.1 == Integers::Floats && scalar.bits == 32 {
            (self.float(style, rng) as f32).to_bits().into()
        } else {
            scalar.encode(Number::Integer(self.integer(style, scalar.numeric == Numeric::Sint, rng).into()))
        }
    }

    fn float(&self, style: Style, rng: &mut Rng) -> f64 {
        let (steps, sign) = (f64::from(rng.u8(1..64)), if rng.bool() { 1.0 } else { -1.0 });
        match style.0 {
            Floats::Unit => steps / 64.0,
            Floats::Fine => (steps + rng.f64()) / 64.0,
            Floats::Few => [-1.0, 0.0, 0.5, 1.0, 2.5][rng.usize(..5)],
            Floats::Signed => sign * steps / 32.0,
            Floats::Wide => sign * (steps / 2.0 + f64::from(rng.u8(..4)) / 8.0),
            Floats::Constants => {
                let whole = self.integers[rng.usize(..self.integers.len())] as f64;
                let constant = if rng.u8(..4) == 0 { whole } else { self.floats[rng.usize(..self.floats.len())] };
                constant + [0.0, 0.0, 0.25, -0.25][rng.usize(..4)]
            }
        }
    }

    fn integer(&self, style: Style, is_signed: bool, rng: &mut Rng) -> i64 {
        let number = match style.1 {
            Integers::Within(low, high) => rng.i64(low..=high),
            Integers::Wide => return rng.i64(..),
            Integers::Mixed => match rng.u8(..8) {
                0..3 => rng.i64(0..=32),
                3 => rng.i64(32..64),
                4 => return rng.i64(..),
                _ => return (1_i64 << [0, 7, 8, 15, 16, 31, 32, 63][rng.usize(..8)]).wrapping_sub(rng.i64(0..=2)),
            },
            Integers::Constants => self.integers[rng.usize(..self.integers.len())] + [0, 0, 1, -1][rng.usize(..4)],
            Integers::Floats => rng.i64(1..=7),
        };
        if is_signed { number } else { number.abs() }
    }
}

/// A texel between 0 and 1, or an integer below 8.
fn wave(scalar: Scalar, phase: f64) -> u64 {
    let height = 0.5 + 0.4375 * (TAU * phase).sin();
    let is_fraction = scalar.is_float() || scalar.is_normalized();
    scalar.nearest(if is_fraction { (height * 256.0).round() / 256.0 } else { (height * 8.0).floor() })
}
