//! Mutations that keep most of an input's syntax, and so reach what is behind the parser.

use fastrand::Rng;

type Record<'a> = Vec<&'a [u8]>;

/// A format that is a list of records, each a list of fields.
pub trait Records {
    /// The records of any bytes.
    fn split(input: &[u8]) -> Vec<Record<'_>>;
    /// The bytes of records.
    fn join(records: &[Record]) -> Vec<u8>;
    /// Whether one field is likely to fit where the other was.
    fn are_alike(field: &[u8], other: &[u8]) -> bool;
    /// Something close to a field, or at the edge of its range.
    fn vary(field: &[u8], random: &mut Rng) -> Vec<u8>;

    /// For `fuzz_mutator!`. A third of the time it leaves the work to libFuzzer.
    fn mutate(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
        let random = &mut Rng::with_seed(seed.into());
        let mut records = Self::split(&data[..size]);
        if records.is_empty() || random.u32(..3) == 0 {
            return libfuzzer_sys::fuzzer_mutate(data, size, most);
        }
        let [at, other] = [(); 2].map(|()| random.usize(..records.len()));
        let (field, near) = (random.usize(..records[at].len()), (at + random.usize(1..6)) % records.len());
        let (old, varied) = (records[at][field], Self::vary(records[at][field], random));
        match random.u32(..16) {
            0 => _ = records.remove(at),
            1 => records.insert(other, records[at].clone()),
            2 => records.swap(at, near),
            3 => {
                let run = records[at.min(near)..at.max(near)].to_vec();
                records.splice(other..other, run);
            }
            4 => _ = records[at].remove(field),
            5 => records[at].insert(field, old),
            6 => records.iter_mut().flatten().filter(|it| **it == old).for_each(|it| *it = &varied),
            7..=10 => records[at][field] = &varied,
            11 => records[at][field] = records[near].get(field).unwrap_or(&old),
            _ => replace::<Self>(&mut records, other, None, random),
        }
        let mutant = Self::join(&records);
        fill(&mut data[..most], &mutant)
    }

    /// For `fuzz_crossover!`: the first input with some records or one field of the second.
    fn cross(first: &[u8], second: &[u8], out: &mut [u8], seed: u32) -> usize {
        let random = &mut Rng::with_seed(seed.into());
        let (mut records, others) = (Self::split(first), Self::split(second));
        if !records.is_empty() && !others.is_empty() {
            let (at, from) = (random.usize(..records.len()), random.usize(..others.len()));
            if random.bool() {
                records.splice(at..at, others[from..].iter().take(random.usize(1..5)).cloned());
            } else {
                replace::<Self>(&mut records, at, random.choice(&others[from]).copied(), random);
            }
        }
        fill(out, &Self::join(&records))
    }
}

/// Puts `new`, or else a field of the record `at`, in place of one that is like it. Half the time it replaces them all.
fn replace<'a, R: Records + ?Sized>(records: &mut [Record<'a>], at: usize, new: Option<&'a [u8]>, random: &mut Rng) {
    let new = new.unwrap_or(records[at][random.usize(..records[at].len())]);
    let mut alike: Vec<_> = records.iter_mut().flatten().filter(|it| **it != new && R::are_alike(it, new)).collect();
    if !alike.is_empty() {
        let chosen = random.usize(..alike.len());
        let old = std::mem::replace(alike[chosen], new);
        if random.bool() {
            alike.into_iter().filter(|it| **it == old).for_each(|it| *it = new);
        }
    }
}

fn fill(out: &mut [u8], bytes: &[u8]) -> usize {
    let length = out.len().min(bytes.len());
    out[..length].copy_from_slice(&bytes[..length]);
    length
}

/// Lines of words, numbers and other characters.
pub struct Text;

impl Records for Text {
    fn split(input: &[u8]) -> Vec<Record<'_>> {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let lines = input.split_inclusive(|&byte| byte == b'\n');
        lines.map(|line| line.chunk_by(|a, b| is_word(a) && is_word(b) || [*a, *b] == *b"  ").collect()).collect()
    }

    fn join(records: &[Record]) -> Vec<u8> {
        records.concat().concat()
    }

    fn are_alike(field: &[u8], other: &[u8]) -> bool {
        let kind = |first: u8| (first.is_ascii_digit(), first.is_ascii_lowercase(), first.is_ascii_uppercase());
        field[0].is_ascii_alphanumeric() && kind(field[0]) == kind(other[0])
    }

    fn vary(field: &[u8], random: &mut Rng) -> Vec<u8> {
        const EDGES: [i64; 14] = [0, 1, 2, 3, 4, 5, -1, 32, 256, 65_536, 1 << 24, 1 << 31, 1 << 32, i64::MAX];
        let Some(start) = field.iter().position(u8::is_ascii_digit) else { return field.to_vec() };
        let end = start + field[start..].iter().take_while(|it| it.is_ascii_digit()).count();
        let number = EDGES[random.usize(..if start == 0 { EDGES.len() } else { 6 })] - random.i64(0..2);
        [&field[..start], number.to_string().as_bytes(), &field[end..]].concat()
    }
}

/// SPIR-V's instructions and their words, after a header that counts as one.
pub struct Words;

impl Records for Words {
    fn split(mut input: &[u8]) -> Vec<Record<'_>> {
        let mut records = Vec::new();
        while let [_, _, low, high, ..] = *input {
            let count = if records.is_empty() { 5 } else { usize::from(u16::from_le_bytes([low, high])).max(1) };
            records.push(input.split_off(..input.len().min(4 * count)).unwrap().chunks_exact(4).collect());
        }
        records
    }

    fn join(records: &[Record]) -> Vec<u8> {
        let mut bytes = records.first().map(|header| header.concat()).unwrap_or_default();
        for record in records.iter().skip(1).filter(|record| !record.is_empty()) {
            bytes.extend(record[0][..2].iter().chain(&(record.len() as u16).to_le_bytes()));
            bytes.extend(record[1..].iter().copied().flatten());
        }
        bytes
    }

    fn are_alike(field: &[u8], other: &[u8]) -> bool {
        field[2..] == other[2..]
    }

    fn vary(field: &[u8], random: &mut Rng) -> Vec<u8> {
        let word = u32::from_le_bytes(field.try_into().unwrap());
        let varied = match random.u32(..6) {
            0 => word ^ 1 << random.u32(..32),
            1 => [0, 0xffff, 1 << 24, (1 << 31) - 1, 1 << 31, u32::MAX][random.usize(..6)],
            2 => random.u32(..64),
            _ => word.wrapping_add_signed(random.i32(-4..=4)),
        };
        varied.to_le_bytes().into()
    }
}
