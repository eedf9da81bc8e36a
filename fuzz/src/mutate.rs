//! Mutators that move whole lines, words and instructions. Most changes of single bytes die in the first stage.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;

const HEADER_WORDS: usize = 5;

/// Mutates the text in `data[..size]`, and gives its new size.
pub fn text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    if size == 0 || random.bool() {
        return fuzzer_mutate(data, size, max_size);
    }
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces: Vec<&[u8]> = match random.bool() {
        true => data[..size].split_inclusive(|&byte| byte == b'\n').collect(),
        false => data[..size].chunk_by(|left, right| is_word(left) && is_word(right)).collect(),
    };
    let at = random.usize(..pieces.len());
    if random.bool() {
        let is_alike = |piece: &&[u8]| is_word(&piece[0]) == is_word(&pieces[at][0]);
        let alike: Vec<&[u8]> = pieces.iter().copied().filter(is_alike).collect();
        pieces[at] = alike[random.usize(..alike.len())];
    } else {
        rearrange(&mut pieces, &mut random);
    }
    let mutated = pieces.concat();
    store(&mutated, data, max_size)
}

/// Mutates the little-endian SPIR-V binary in `data[..size]`, and gives its new size.
pub fn binary(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let words: Vec<u32> = data[..size].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    if words.len() <= HEADER_WORDS || random.u8(..4) == 0 {
        return fuzzer_mutate(data, size, max_size);
    }
    let (header, body) = words.split_at(HEADER_WORDS);
    let mut instructions = split_instructions(body);
    let (at, other) = (random.usize(..instructions.len()), random.usize(..instructions.len()));
    let other_opcode = instructions[other][0];
    let instruction = &mut instructions[at];
    let place = random.usize(1..=instruction.len());
    let word = match random.u8(..4) {
        0 => random.u32(..8),
        1 => body[random.usize(..body.len())],
        _ => random.u32(..=header[3]),
    };
    match random.u8(..10) {
        0..4 if place < instruction.len() => instruction[place] = word,
        4 if place < instruction.len() => drop(instruction.remove(place)),
        5 => instruction.insert(place, word),
        6 => instruction[0] = if random.bool() { other_opcode } else { random.u32(..410) },
        _ => rearrange(&mut instructions, &mut random),
    }
    for instruction in &mut instructions {
        instruction[0] = (instruction.len() as u32) << 16 | instruction[0] & 0xFFFF;
    }
    let words = header.iter().chain(instructions.iter().flatten());
    store(&words.flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(), data, max_size)
}

fn split_instructions(mut words: &[u32]) -> Vec<Vec<u32>> {
    let mut instructions = Vec::new();
    while let Some(first) = words.first() {
        let (instruction, rest) = words.split_at((*first as usize >> 16).clamp(1, words.len()));
        instructions.push(instruction.to_vec());
        words = rest;
    }
    instructions
}

/// Removes, copies or moves one piece. There must be one.
fn rearrange<T: Clone>(pieces: &mut Vec<T>, random: &mut Rng) {
    let (from, to) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
    match random.u8(..3) {
        0 => drop(pieces.remove(from)),
        1 => pieces.insert(to, pieces[from].clone()),
        _ => {
            let piece = pieces.remove(from);
            pieces.insert(to, piece);
        }
    }
}

fn store(mutated: &[u8], data: &mut [u8], max_size: usize) -> usize {
    let size = mutated.len().min(max_size);
    data[..size].copy_from_slice(&mutated[..size]);
    size
}
