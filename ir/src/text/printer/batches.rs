//! Prints the ops of a large symbol table on several threads, a batch at a time, and writes them in order.

use std::io;
use std::sync::Mutex;

use super::{Output, Printer};
use crate::Op;
use crate::workers::{Claims, Workers, lock};

/// Enough that the batches of a large program stay in a core's cache.
const BATCHES: usize = 256;

struct Queue<'w> {
    writer: Output<'w>,
    /// The text of each batch that waits for an earlier one.
    waiting: Vec<Option<Vec<u8>>>,
    written: usize,
    /// Buffers that have been written. Fresh memory costs more than the text that fills it.
    spare: Vec<Vec<u8>>,
    long_forms: Vec<Op>,
    outcome: io::Result<()>,
}

impl Queue<'_> {
    /// Takes the text of a batch, and gives an empty buffer for the next.
    fn hand_in(&mut self, batch: usize, text: Vec<u8>) -> Vec<u8> {
        self.waiting[batch] = Some(text);
        while self.outcome.is_ok()
            && let Some(mut text) = self.waiting.get_mut(self.written).and_then(Option::take)
        {
            self.outcome = self.writer.write_all(&text);
            self.written += 1;
            text.clear();
            self.spare.push(text);
        }
        self.spare.pop().unwrap_or_default()
    }
}

impl Printer<'_> {
    /// A printer that stands where this one does, and keeps all its output.
    fn for_worker(&self) -> Self {
        Printer {
            workers: None,
            flush_at: usize::MAX,
            indent: self.indent,
            names: self.names.clone(),
            locations: self.locations.clone(),
            mentioned_entries: self.mentioned_entries.clone(),
            spelled: self.spelled.clone(),
            type_spans: self.type_spans.clone(),
            attr_spans: self.attr_spans.clone(),
            ..Printer::new(self.ir, self.options.clone())
        }
    }

    /// Writes `ops`, which are neighbours, with all that they hold.
    pub(super) fn batches(
        &mut self,
        workers: Workers,
        ops: &[Op],
        dialect: &str,
        writer: Output<'_>,
    ) -> io::Result<()> {
        writer.write_all(&std::mem::take(&mut self.out))?;
        let (size, long_forms) = (ops.len().div_ceil(BATCHES), std::mem::take(&mut self.long_forms));
        let (waiting, spare) = (vec![None; BATCHES], Vec::new());
        let queue = Mutex::new(Queue { writer, waiting, written: 0, spare, long_forms, outcome: Ok(()) });
        let claims = Claims::default();
        workers(&|| {
            let mut printer = self.for_worker();
            for (batch, ops) in ops.chunks(size).enumerate() {
                if !claims.take(batch) {
                    continue;
                }
                for &op in ops {
                    printer.tree(op, dialect, &mut io::sink()).expect("a sink takes all that is written");
                }
                let mut queue = lock(&queue);
                queue.long_forms.append(&mut printer.long_forms);
                printer.out = queue.hand_in(batch, std::mem::take(&mut printer.out));
                if queue.outcome.is_err() {
                    return;
                }
            }
        });
        let mut queue = lock(&queue);
        self.long_forms.append(&mut queue.long_forms);
        std::mem::replace(&mut queue.outcome, Ok(()))
    }
}
