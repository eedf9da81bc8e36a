//! Building ops at a place in a block, with inferred result types and checks at the call.

mod args;
mod constants;
mod inferred;
mod input;
mod repeats;
pub(crate) mod setters;

use std::ops::{Deref, DerefMut};
use std::panic::Location as Caller;

use opsmith_lean::LeanMap;

pub use args::{
    Arg, Built, build_sized, build_value, build_value_of_1, build_value_of_2, build_value_of_3, build_view,
    intern_attr, intern_type,
};
pub use constants::HasType;
pub use input::{Input, Successor};

use crate::{Block, Diagnostic, Draft, Error, ErrorKind, Ir, Location, Op, Trait};

/// What builders keep between calls.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    draft: Option<Box<Draft>>,
    inferred: inferred::Inferred,
    repeats: repeats::Repeats,
    pub(crate) verified: crate::verify::Verified,
    /// By the address of the caller's record.
    callers: LeanMap<usize, Location>,
    breakables: Vec<Breakable>,
}

/// A loop or a switch that is being built, as a `break` or a `continue` inside it needs to know it.
#[derive(Clone, Copy, Debug)]
pub struct Breakable {
    /// Where a `break` goes.
    pub exit: Block,
    /// For a loop, the block that each round starts in, and the one where a `continue` goes.
    pub repeat: Option<(Block, Block)>,
    /// Something branches to `exit`.
    pub is_left: bool,
    /// Its body is done, and the step to the next round is being built.
    pub is_continuing: bool,
}

/// A place in a block where ops are built. It dereferences to its [`Ir`].
///
/// An op takes the location of the Rust call that built it, unless [`Builder::set_source`] gives another.
pub struct Builder<'a> {
    ir: &'a mut Ir,
    block: Option<Block>,
    before: Option<Op>,
    source: Option<Location>,
}

impl Ir {
    /// A builder that appends to `block`.
    pub fn at_end(&mut self, block: Block) -> Builder<'_> {
        Builder { ir: self, block: Some(block), before: None, source: None }
    }

    /// A builder that inserts in front of the ops that `block` has now.
    pub fn at_start(&mut self, block: Block) -> Builder<'_> {
        Builder { before: self.first_op(block), ..self.at_end(block) }
    }

    /// A builder that inserts in front of `op`. What it builds takes the location of `op`.
    pub fn before(&mut self, op: impl Into<Op>) -> Builder<'_> {
        let op = op.into();
        Builder { block: self.parent_block(op), before: Some(op), source: Some(self.location(op)), ir: self }
    }

    /// A builder that inserts after `op`. What it builds takes the location of `op`.
    pub fn after(&mut self, op: impl Into<Op>) -> Builder<'_> {
        let op = op.into();
        Builder { before: self.next_op(op), ..self.before(op) }
    }

    /// The loops and switches that are being built, outermost first. They outlast any one builder.
    #[doc(hidden)]
    pub fn breakables(&mut self) -> &mut Vec<Breakable> {
        &mut self.building.breakables
    }

    /// The locations that stand for the Rust calls that have built ops.
    #[doc(hidden)]
    pub fn caller_locations(&self) -> impl Iterator<Item = Location> {
        self.building.callers.values().copied()
    }

    #[track_caller]
    fn caller_location(&mut self) -> Location {
        let caller = Caller::caller();
        let key = std::ptr::from_ref(caller).addr();
        self.building.callers.get(&key).copied().unwrap_or_else(|| {
            let location = self.file_location(caller.file(), caller.line(), caller.column());
            self.building.callers.insert(key, location);
            location
        })
    }
}

impl Builder<'_> {
    /// The block that it builds in; none if it was placed by an op that is in no block.
    pub fn block(&self) -> Option<Block> {
        self.block
    }

    /// The op that it builds in front of; none at the end of the block.
    pub fn next(&self) -> Option<Op> {
        self.before
    }

    /// A new empty block at the end of the region that it builds in, or in no region if it has none. It stays where
    /// it is.
    pub fn new_block(&mut self) -> Block {
        match self.block.and_then(|block| self.ir.parent_region(block)) {
            Some(region) => self.ir.append_block(region),
            None => self.ir.create_block(),
        }
    }

    /// Goes on at the end of `block`.
    pub fn move_to_end(&mut self, block: Block) {
        (self.block, self.before) = (Some(block), None);
    }

    /// Goes on in front of `op`.
    pub fn move_before(&mut self, op: impl Into<Op>) {
        let op = op.into();
        (self.block, self.before) = (self.ir.parent_block(op), Some(op));
    }

    /// Gives the ops that it builds from now on this location, or with `None` that of each Rust call.
    pub fn set_source(&mut self, location: impl Into<Option<Location>>) {
        self.source = location.into();
    }

    /// The location that an op built by the caller gets.
    #[track_caller]
    pub fn source(&mut self) -> Location {
        match self.source {
            Some(location) => location,
            None => self.ir.caller_location(),
        }
    }

    /// Whether it stands right after a terminator, where nothing more can be built.
    pub fn is_terminated(&self) -> bool {
        let previous = match self.before {
            Some(next) => self.ir.previous_op(next),
            None => self.block.and_then(|block| self.ir.last_op(block)),
        };
        previous.is_some_and(|op| self.ir.has_trait(op, Trait::Terminator))
    }

    /// Makes the op that `draft` describes, checks it against its spec, and inserts it. On an error nothing is inserted.
    #[track_caller]
    pub fn insert(&mut self, draft: &Draft) -> Result<Op, Error> {
        let is_placed = |&block: &Block| self.before.is_none_or(|next| self.ir.parent_block(next) == Some(block));
        let Some(block) = self.block.filter(is_placed) else {
            return Err(self.misplaced(draft, "next to an op that has been erased or moved"));
        };
        if self.is_terminated() {
            return Err(self.misplaced(draft, "after the terminator of its block"));
        }
        let op = self.ir.create_op(draft);
        self.ir.move_op(op, block, self.before);
        if let Err(error) = self.ir.verify_new_op(op) {
            self.ir.erase(op);
            return Err(self.blame_caller(error));
        }
        Ok(op)
    }

    #[cold]
    #[track_caller]
    fn misplaced(&mut self, draft: &Draft, place: &str) -> Error {
        let message = format!("'{}' op cannot be built {place}", draft.descriptor().name());
        self.blame_caller(Diagnostic::new(ErrorKind::Structure, message).at_location(self.ir, draft.location).into())
    }

    /// Makes sure that `error` names the Rust call, whatever location the op was given.
    #[cold]
    #[track_caller]
    fn blame_caller(&mut self, error: Error) -> Error {
        let caller = self.ir.caller_location();
        let place = self.ir.place(caller);
        error.map(|diagnostic| match diagnostic.place() {
            None => diagnostic.at_location(self.ir, caller),
            Some(own) if Some(own) == place.as_ref() => diagnostic,
            Some(_) => diagnostic.with_note_at(place.clone(), "built by this call"),
        })
    }
}

impl Deref for Builder<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}
