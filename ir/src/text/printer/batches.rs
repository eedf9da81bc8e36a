//! Prints the ops of a large symbol table on several threads, a batch at a time, and writes them in order.

use std::io;
use std::sync::Mutex;

use opsmith_lean::LeanMap;

use super::{Output, Printer};
use crate::Op;
use crate::workers::{Claims, Workers, lock};

/// Enough that each of a large program stays in a core's cache, even where a few of its ops hold all the others.
const BATCHES: usize = 256;
/// With more texts than this unwritten, a worker waits for the writer.
const MOST_WAITING: usize = 4;

#[derive(Default)]
struct Queue {
    /// The text of each batch that is yet to be written.
    waiting: LeanMap<usize, Vec<u8>>,
    written: usize,
    /// Buffers that have been written. Fresh memory costs more than the text that fills it.
    spare: Vec<Vec<u8>>,
    long_forms: Vec<Op>,
    error: Option<io::Error>,
}

impl Queue {
    fn take_next(&mut self) -> Option<Vec<u8>> {
        let text = self.waiting.remove(&self.written).filter(|_| self.error.is_none())?;
        self.written += 1;
        Some(text)
    }
}

/// Writes the texts that are due. The other workers can hand theirs in meanwhile.
fn drain(queue: &Mutex<Queue>, writer: &mut dyn io::Write) {
    let next = || lock(queue).take_next();
    while let Some(mut text) = next() {
        let (outcome, mut queue) = (writer.write_all(&text), lock(queue));
        text.clear();
        queue.spare.push(text);
        queue.error = outcome.err();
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
        let (queue, writer) = (Mutex::new(Queue { long_forms, ..Queue::default() }), Mutex::new(writer));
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
                let mut open = lock(&queue);
                open.long_forms.append(&mut printer.long_forms);
                open.waiting.insert(batch, std::mem::take(&mut printer.out));
                let is_full = open.waiting.len() > MOST_WAITING;
                drop(open);
                if let Some(mut writer) = if is_full { Some(lock(&writer)) } else { writer.try_lock().ok() } {
                    drain(&queue, *writer);
                }
                let mut open = lock(&queue);
                printer.out = open.spare.pop().unwrap_or_default();
                if open.error.is_some() {
                    return;
                }
            }
        });
        drain(&queue, *lock(&writer));
        let mut queue = lock(&queue);
        self.long_forms.append(&mut queue.long_forms);
        queue.error.take().map_or(Ok(()), Err)
    }
}
