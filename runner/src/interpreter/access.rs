//! The instructions that work on pointers and memory. Aligned words go a row at a time, and all else lane by lane.

use std::array::from_fn;
use std::sync::atomic::Ordering;

use opsmith_ir::semantics::Scalar;

use super::datum::{Cause, Datum};
use super::faults::{Fault, Trouble, Use};
use super::image::{Atomic, Home, Leaf, Object};
use super::memory::{Scratch, Words, pieces};
use super::registers::{CHUNK, Lanes, chunks, each, lanes_where};
use super::wave::Wave;

type Outcome<T = ()> = Result<T, Fault>;

/// The bytes that hold a scalar.
fn size_of(scalar: Scalar) -> u32 {
    scalar.width().div_ceil(8).next_power_of_two()
}

impl<'a> Wave<'a> {
    pub(super) fn index(&mut self, to: Leaf, pointer: Leaf, index: Leaf, stride: u32, first: i32, count: u32) {
        let (op, registers, mut outside) = (self.op(), &mut self.registers, 0);
        for (at, mask) in chunks(self.active) {
            let (offsets, indices) = (registers.chunk(pointer.low, at), registers.chunk(index.low, at));
            registers.blend(
                to.low,
                at,
                mask,
                from_fn(|lane| offsets[lane].wrapping_add(indices[lane].wrapping_mul(stride))),
            );
            outside |= lanes_where(at, |lane| indices[lane].wrapping_sub(first as u32) >= count);
            if index.scalar.width() > 32 {
                let highs = registers.chunk(index.high, at);
                outside |= lanes_where(at, |lane| highs[lane] as i32 != indices[lane] as i32 >> 31);
            }
        }
        registers.define(to, self.active);
        for lane in each((outside | registers.undefined(pointer) | registers.undefined(index)) & self.active) {
            let spare = 64 - index.scalar.width();
            let cause = match registers.get(pointer, lane).defined().and(registers.get(index, lane).defined()) {
                Ok(bits) => {
                    Cause::Index { op, index: (bits << spare) as i64 >> spare, count: count.wrapping_add_signed(first) }
                }
                Err(cause) => cause,
            };
            registers.set_doubt(to, lane, Datum::undefined(Scalar::Opaque, cause));
        }
    }

    /// Gives `to` what `convert` makes of the bits of `from`.
    pub(super) fn convert(&mut self, to: Leaf, from: Leaf, convert: impl Fn(u64) -> u64) {
        for lane in each(self.active) {
            let datum =
                self.registers.get(from, lane).defined().map(|bits| Datum::known(convert(bits) & to.scalar.mask()));
            self.registers.set(to, lane, datum.unwrap_or_else(|cause| Datum::undefined(to.scalar, cause)));
        }
    }

    /// Makes one of each invocation's objects unwritten.
    pub(super) fn allocate(&mut self, object: u32) {
        let Object { home: Home::Invocation(start), size, .. } = self.run.image.objects[object as usize] else {
            return;
        };
        let (start, end) = (start * self.width, (start + size.div_ceil(4) as usize) * self.width);
        if self.active == self.all {
            return self.memory.forget(start..end, 1);
        }
        each(self.active).for_each(|lane| self.memory.forget((start + lane).min(end)..end, self.width));
    }

    /// The object that the first of `lanes` points into, and those of them whose pointers do and are defined.
    #[inline]
    fn common_object(&self, pointer: Leaf, lanes: Lanes) -> (&'a Object, Lanes) {
        let number = self.registers.row(pointer.high)[lanes.trailing_zeros() as usize];
        let lanes = lanes & !self.registers.undefined(pointer);
        let same =
            if self.is_constant(pointer.high) { lanes } else { self.registers.holding(pointer.high, number, lanes) };
        (self.run.image.objects.get(number as usize).unwrap_or(&self.run.image.objects[0]), same)
    }

    /// The word that each lane of a chunk points to, and the lanes for which that is all or part of no word of `object`.
    #[inline]
    fn words_at(&self, pointer: Leaf, offset: u32, at: usize, object: &Object) -> ([u32; CHUNK], Lanes) {
        let offsets = self.registers.chunk(pointer.low, at);
        // A rotation takes a misaligned offset past every end.
        let words = from_fn(|lane| offsets[lane].wrapping_add(offset).rotate_right(2));
        (words, lanes_where(at, |lane| words[lane] >= object.size / 4))
    }

    pub(super) fn load(&mut self, group: &mut Scratch, to: Leaf, pointer: Leaf, offset: u32) -> Outcome {
        let (object, same) = self.common_object(pointer, self.active);
        let mut done = if to.scalar.width().is_multiple_of(32) { same } else { 0 };
        for (row, half) in [to.low, to.high].into_iter().zip(0..to.scalar.width() / 32) {
            for (at, mask) in chunks(done) {
                let (words, outside) = self.words_at(pointer, offset.wrapping_add(4 * half), at, object);
                let loaded = match object.home {
                    Home::Shared(buffer) => {
                        let all = &*self.run.shared.buffers[buffer];
                        from_fn(|lane| all.get(words[lane] as usize).map_or(0, |word| word.load(Ordering::Relaxed)))
                    }
                    home => {
                        let (memory, start, step, apart) = match home {
                            Home::Invocation(start) => (&self.memory, start * self.width + at * CHUNK, self.width, 1),
                            Home::Workgroup(start) | Home::Shared(start) => (&*group, start, 1, 0),
                        };
                        let positions: [usize; CHUNK] =
                            from_fn(|lane| start + words[lane] as usize * step + lane * apart);
                        done &= !lanes_where(at, |lane| memory.unknown.get(positions[lane]) != Some(&0));
                        from_fn(|lane| memory.words.get(positions[lane]).copied().unwrap_or(0))
                    }
                };
                self.registers.blend(row, at, mask, loaded);
                done &= !outside;
            }
        }
        self.registers.define(to, done);
        for lane in each(self.active & !done) {
            let size = size_of(to.scalar);
            let (words, offset) = self.locate(group, pointer, lane, offset, size.into(), false)?;
            let Datum { bits, unknown, cause } = words.read(offset, size);
            self.registers.set(
                to,
                lane,
                Datum { bits: bits & to.scalar.mask(), unknown: unknown & to.scalar.mask(), cause },
            );
        }
        Ok(())
    }

    pub(super) fn store(&mut self, group: &mut Scratch, pointer: Leaf, offset: u32, value: Leaf) -> Outcome {
        let (object, same) = self.common_object(pointer, self.active);
        let is_plain = object.is_writable && value.scalar.width().is_multiple_of(32);
        let mut done = if is_plain { same & !self.registers.undefined(value) } else { 0 };
        for (row, half) in [value.low, value.high].into_iter().zip(0..value.scalar.width() / 32) {
            for (at, _) in chunks(done) {
                let (words, outside) = self.words_at(pointer, offset.wrapping_add(4 * half), at, object);
                done &= !outside;
                let (values, lanes) =
                    (self.registers.chunk(row, at), each(done >> (at * CHUNK) & 0xff).map(|lane| lane % CHUNK));
                let (memory, start, step, apart) = match object.home {
                    Home::Shared(buffer) => {
                        let all = &*self.run.shared.buffers[buffer];
                        lanes.for_each(|lane| all[words[lane] as usize].store(values[lane], Ordering::Relaxed));
                        continue;
                    }
                    Home::Workgroup(start) => (&mut *group, start, 1, 0),
                    Home::Invocation(start) => (&mut self.memory, start * self.width + at * CHUNK, self.width, 1),
                };
                for lane in lanes {
                    let position = start + words[lane] as usize * step + lane * apart;
                    (memory.words[position], memory.unknown[position]) = (values[lane], 0);
                }
            }
        }
        for lane in each(self.active & !done) {
            let (datum, size) = (self.registers.get(value, lane), size_of(value.scalar));
            match self.locate(group, pointer, lane, offset, size.into(), true)? {
                (Words::Shared(_), _) if datum.unknown != 0 => {
                    return Err(self.undefined_store(pointer, lane, datum.cause));
                }
                (mut words, offset) => words.write(offset, size, datum),
            }
        }
        Ok(())
    }

    fn object_of(&self, pointer: Leaf, lane: usize) -> &'a Object {
        &self.run.image.objects[self.registers.row(pointer.high)[lane] as usize]
    }

    fn undefined_store(&self, pointer: Leaf, lane: usize, cause: Cause) -> Fault {
        Fault::new(lane, Trouble::Undefined(Use::Store(self.object_of(pointer, lane).name), cause))
    }

    /// Checks an access of `size` bytes that is `offset` past a pointer, and gives its memory and its offset there.
    fn locate<'m>(
        &'m mut self,
        group: &'m mut Scratch,
        pointer: Leaf,
        lane: usize,
        offset: u32,
        size: u64,
        writes: bool,
    ) -> Outcome<(Words<'m>, u32)> {
        let offset = (self.defined(pointer, lane, Use::Address)? as u32).wrapping_add(offset);
        let object = *self.object_of(pointer, lane);
        if u64::from(offset).saturating_add(size) > object.size.into() {
            return Err(Fault::new(lane, Trouble::OutOfBounds { object, offset: offset as i32, size, writes }));
        } else if writes && !object.is_writable {
            return Err(Fault::new(lane, Trouble::ReadOnly(object.name)));
        }
        let name = object.name;
        let words = match object.home {
            Home::Shared(buffer) => Words::Shared(&self.run.shared.buffers[buffer]),
            Home::Workgroup(start) => Words::Scratch { memory: group, start, step: 1, name },
            Home::Invocation(start) => {
                Words::Scratch { memory: &mut self.memory, start: start * self.width + lane, step: self.width, name }
            }
        };
        Ok((words, offset))
    }

    /// Undefined bytes may go to a buffer this way, since they may be a struct's padding.
    pub(super) fn copy_memory(&mut self, group: &mut Scratch, to: Leaf, from: Leaf, size: Leaf) -> Outcome {
        for lane in each(self.active) {
            let size = self.defined(size, lane, Use::Size)?;
            if size != 0 {
                self.locate(group, from, lane, 0, size, false)?;
                self.locate(group, to, lane, 0, size, true)?;
            }
            for start in (0..size as u32).step_by(4) {
                let count = (size as u32 - start).min(4);
                let datum = self
                    .locate(group, from, lane, start, count.into(), false)
                    .map(|(words, at)| words.read(at, count))?;
                self.locate(group, to, lane, start, count.into(), true)
                    .map(|(mut words, at)| words.write(at, count, datum))?;
            }
        }
        Ok(())
    }

    pub(super) fn atomic(&mut self, group: &mut Scratch, atomic: &Atomic) -> Outcome {
        let (Atomic { to, pointer, update, arguments }, shared) = (atomic, self.run.shared);
        let (size, mut operands, mut room) = (size_of(to.scalar), Vec::new(), Vec::new());
        for lane in each(self.active) {
            operands.clear();
            operands.extend(arguments.iter().map(|&argument| self.registers.get(argument, lane)));
            let (mut words, offset) = self.locate(group, *pointer, lane, 0, size.into(), update.is_some())?;
            let mut new = Datum::known(0);
            let mut next = |old: Datum| {
                let operand = |position: usize| position.checked_sub(1).map_or(old, |position| operands[position]);
                new = Datum::evaluate(update.as_ref()?, operand, &mut room);
                Some(new)
            };
            let (is_shared, piece) =
                (matches!(words, Words::Shared(_)), pieces(offset, size).next().filter(|_| offset % 4 + size <= 4));
            let old = if let (Words::Shared(words), Some(piece)) = (&words, piece) {
                let change = |word| Some(piece.put(word, next(Datum::known(piece.take(word)))?.bits));
                let (Ok(word) | Err(word)) = words[piece.word].try_update(Ordering::SeqCst, Ordering::SeqCst, change);
                Datum::known(piece.take(word))
            } else {
                let _alone = is_shared.then(|| shared.wide_atomics.lock());
                let old = words.read(offset, size);
                next(old).into_iter().for_each(|new| words.write(offset, size, new));
                old
            };
            if is_shared && new.unknown != 0 {
                return Err(self.undefined_store(*pointer, lane, new.cause));
            }
            self.registers.set(*to, lane, old);
        }
        Ok(())
    }
}
