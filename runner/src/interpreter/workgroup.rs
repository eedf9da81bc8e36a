//! Runs the waves of a workgroup in turn, from one barrier to the next.

use opsmith_ir::Diagnostic;

use super::Run;
use super::datum::Datum;
use super::exchange::exchange;
use super::faults::{Trouble, describe};
use super::image::{Home, Image, Instruction, Object};
use super::memory::{Scratch, Words};
use super::registers::{CHUNK, Lanes};
use super::wave::{Pause, Wave};
use crate::job::Job;

/// What one thread needs to run one workgroup after another.
pub(super) struct Workgroup<'a> {
    image: &'a Image,
    waves: Vec<Wave<'a>>,
    pauses: Vec<Pause>,
    memory: Scratch,
}

impl<'a> Workgroup<'a> {
    /// About how many bytes one takes. Each word of memory has another for its undefined bits.
    pub(super) fn footprint(job: &Job<'_>, image: &Image) -> u64 {
        let lanes = u64::from(job.invocation_count()).next_multiple_of(CHUNK as u64);
        4 * (lanes * (image.rows.len() as u64 + 2 * image.invocation_words as u64) + 2 * image.workgroup_words as u64)
    }

    pub(super) fn new(run: &'a Run<'a>) -> Self {
        let count = run.job.invocation_count();
        let waves = (0..count)
            .step_by(Lanes::BITS as usize)
            .map(|first| Wave::new(run, first, (count - first).min(Lanes::BITS)));
        Workgroup {
            image: run.image,
            waves: waves.collect(),
            pauses: Vec::new(),
            memory: Scratch::new(run.image.workgroup_words),
        }
    }

    /// After an error it cannot run another.
    pub(super) fn run(&mut self, index: u32) -> Result<(), Diagnostic> {
        self.clear_memory();
        self.waves.iter_mut().for_each(|wave| wave.restart(index));
        loop {
            self.pauses.clear();
            for wave in &mut self.waves {
                self.pauses.push(wave.resume(&mut self.memory).map_err(|fault| describe(wave, index, fault))?);
            }
            let Some(first) = self.pauses.iter().position(|&pause| pause == Pause::Waits) else { return Ok(()) };
            let first = &self.waves[first];
            let absent = self.waves.iter().find_map(|wave| {
                let absent = if wave.is_beside(first) { wave.all & !wave.active } else { wave.all };
                (absent != 0).then(|| wave.first + absent.trailing_zeros())
            });
            if let Some(absent) = absent {
                return Err(describe(first, index, first.fault(Trouble::OnlySome { absent })));
            }
            if let Instruction::Exchange(instruction) = first.instruction() {
                exchange(&mut self.waves, instruction);
            }
        }
    }

    fn clear_memory(&mut self) {
        self.memory.forget(0..self.image.workgroup_words, 1);
        for (object, bytes) in &self.image.initialized {
            let Object { home: Home::Workgroup(start), name, .. } = self.image.objects[*object as usize] else {
                continue;
            };
            let mut words = Words::Scratch { memory: &mut self.memory, start, step: 1, name };
            (0..).zip(bytes).for_each(|(offset, &byte)| words.write(offset, 1, Datum::known(byte.into())));
        }
    }
}
