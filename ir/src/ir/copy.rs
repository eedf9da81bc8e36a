//! Deep copies of ops, within one [`Ir`] or from another.

use opsmith_lean::{Collection, Gather, LeanMap};

use crate::id::Unpacked;
use crate::parts::{Head, Rebuilder, Rules};
use crate::{Attr, AttrData, Block, Diagnostic, Draft, Ir, Location, LocationData, Op, Region, Trait, Type, Value};

/// Says which value stands for which in a copy.
#[derive(Clone, Debug, Default)]
pub struct ValueMap(LeanMap<Value, Value>);

impl ValueMap {
    /// Lets `new` stand for `old`.
    pub fn insert(&mut self, old: Value, new: Value) {
        self.0.insert(old, new);
    }

    /// The value that stands for `old`, which is `old` itself if no other does.
    pub fn get(&self, old: Value) -> Value {
        self.0.get(&old).copied().unwrap_or(old)
    }
}

impl Ir {
    /// A copy of `op` and all that it holds, in no block yet. Its operands go through `map`, which gains its values.
    pub fn copy_op(&mut self, op: Op, map: &mut ValueMap) -> Op {
        let mut copier = Copier::within(map);
        let copy = copier.copy_op(self, op);
        let made = copier.mentions.rules.made;
        for (old, new) in made.iter() {
            if let (Some(old), Some(new)) = (old.as_value(), new.as_value()) {
                map.insert(old, new);
            }
        }
        copy
    }
}

/// Makes one copy of some ops. Whatever mentions a value or a block of theirs, in an operand, an attribute or a type,
/// mentions its copy in the copies.
pub struct Copier<'a> {
    /// The operands that stand for values from outside.
    given: Option<&'a ValueMap>,
    mentions: Rebuilder<Mentions<'a>>,
    locations: LeanMap<Location, Location>,
    spare_draft: Option<Draft>,
}

/// How many of each thing two arenas have in common, because one started as a copy of the other.
#[derive(Clone, Copy, Default)]
pub(super) struct Common {
    pub(super) values: usize,
    pub(super) types: usize,
    pub(super) attrs: usize,
    pub(super) locations: usize,
}

struct Mentions<'a> {
    /// The `Ir` to read, if that is not the one being written.
    source: Option<&'a Ir>,
    /// The copy of each value and block.
    made: LeanMap<Attr, Attr>,
    /// Types mention only what is at module scope, so a copy of code need not look into them.
    changes_types: bool,
    /// A type or an attribute may hold one of the values or blocks in `made`.
    is_mentioned: bool,
    /// What needs no copy. None of it may hold a value or a block that is copied.
    common: Option<Common>,
}

impl<'a> Copier<'a> {
    /// One that copies within an `Ir`. Operands from outside the copied ops go through `given`.
    pub fn within(given: &'a ValueMap) -> Self {
        Copier::new(None, Some(given))
    }

    /// One that copies from `source` into another `Ir`. A value from outside the copied ops is
    /// [reserved](Ir::reserve_value) there until its op is copied too.
    pub fn from_other(source: &'a Ir) -> Self {
        Copier::new(Some(source), None)
    }

    /// One that copies from `source` into an `Ir` which has some ids in common with it.
    #[cfg(feature = "forks")]
    pub(super) fn from_related(source: &'a Ir, common: Common) -> Self {
        let mut copier = Copier::from_other(source);
        copier.mentions.rules.common = Some(common);
        copier
    }

    fn new(source: Option<&'a Ir>, given: Option<&'a ValueMap>) -> Self {
        let (made, changes_types) = (LeanMap::new(), source.is_some());
        let mentions = Rebuilder::new(Mentions { source, made, changes_types, is_mentioned: false, common: None });
        Copier { given, mentions, locations: LeanMap::new(), spare_draft: None }
    }

    /// A copy of `op` and all that it holds, in no block yet.
    pub fn copy_op(&mut self, to: &mut Ir, op: Op) -> Op {
        self.copy_trees(to, &[op])[0]
    }

    /// Copies the ops of `block` into `destination`, in front of `before` or at the end.
    pub fn copy_ops(&mut self, to: &mut Ir, block: Block, destination: Block, before: Option<Op>) {
        let ops: Vec<Op> = self.source(to).ops(block).gather();
        self.mentions.rules.made.insert(block.into(), destination.into());
        for copy in self.copy_trees(to, &ops) {
            to.move_op(copy, destination, before);
        }
    }

    /// A copy of `region`, in no op yet.
    pub fn copy_region(&mut self, to: &mut Ir, region: Region) -> Region {
        let from = self.source(to);
        let ops: Vec<Op> = from.blocks(region).flat_map(|block| from.ops(block)).gather();
        self.mentions.rules.made.reserve(ops.len());
        self.reserve_blocks(to, region);
        for (copy, op) in self.copy_trees(to, &ops).into_iter().zip(ops) {
            self.place(to, op, copy);
        }
        self.copy_blocks(to, region)
    }

    /// What stands for `attr` in the copy.
    #[inline]
    pub fn attr(&mut self, to: &mut Ir, attr: Attr) -> Attr {
        let known = self.mentions.rules.known(to, attr);
        known.unwrap_or_else(|| self.mentions.get(to, attr).expect("copying cannot fail"))
    }

    /// What stands for `value` as an operand in the copy.
    pub fn value(&mut self, to: &mut Ir, value: Value) -> Value {
        let copy = self.attr(to, value.into()).as_value().unwrap_or(value);
        self.given.filter(|_| copy == value).map_or(copy, |given| given.get(value))
    }

    /// What stands for `block` in the copy.
    pub fn block(&mut self, to: &mut Ir, block: Block) -> Block {
        self.attr(to, block.into()).as_block().unwrap_or(block)
    }

    fn ty(&mut self, to: &mut Ir, ty: Type) -> Type {
        self.attr(to, ty.into()).as_type().unwrap_or(ty)
    }

    /// What stands for `root` in the copy.
    pub fn location(&mut self, to: &mut Ir, root: Location) -> Location {
        let is_common = self.mentions.rules.common.is_some_and(|common| root.is_among_first(common.locations));
        let Some(from) = self.mentions.rules.source.filter(|_| !is_common) else { return root };
        let mut pending = vec![root];
        while let Some(&location) = pending.last() {
            if self.locations.contains_key(&location) {
                pending.pop();
                continue;
            }
            let (mut data, waiting) = (from.location_data(location), pending.len());
            let (attr, parts) = parts_of_location(&mut data);
            for part in parts {
                match self.locations.get(part) {
                    Some(&copy) => *part = copy,
                    None => pending.push(*part),
                }
            }
            if pending.len() == waiting {
                if let Some(attr) = attr {
                    *attr = self.attr(to, *attr);
                }
                self.locations.insert(location, to.add_location(data));
            }
        }
        self.locations[&root]
    }

    fn source<'b>(&self, to: &'b Ir) -> &'b Ir
    where
        'a: 'b,
    {
        self.mentions.rules.source.unwrap_or(to)
    }

    /// Copies of `roots`, in no block yet.
    fn copy_trees(&mut self, to: &mut Ir, roots: &[Op]) -> Vec<Op> {
        let from = self.source(to);
        let mut inner: Vec<Op> = Vec::new();
        for &root in roots {
            if !from.regions(root).is_empty() {
                inner.add_all(from.walk(root).skip(1));
            }
        }
        // Blocks and values come first, since an op may name those that follow it.
        for &op in roots.iter().chain(&inner) {
            self.mentions.rules.changes_types |= self.source(to).has_trait(op, Trait::SymbolTable);
            for position in 0..self.source(to).results(op).len() {
                let result = self.source(to).results(op)[position];
                self.mentions.rules.reserve(to, result.into());
            }
            for position in 0..self.source(to).regions(op).len() {
                self.reserve_blocks(to, self.source(to).regions(op)[position]);
            }
        }
        let copies = roots.iter().map(|&root| self.copy_one(to, root)).gather();
        for op in inner {
            let copy = self.copy_one(to, op);
            self.place(to, op, copy);
        }
        copies
    }

    fn reserve_blocks(&mut self, to: &mut Ir, region: Region) {
        let (from, mut defined) = (self.source(to), Vec::new());
        for block in from.blocks(region) {
            for &argument in from.arguments(block) {
                defined.push(Attr::from(argument));
            }
            defined.push(block.into());
        }
        for attr in defined {
            self.mentions.rules.reserve(to, attr);
        }
    }

    /// Puts `copy` at the end of the copy of the block of `op`.
    fn place(&mut self, to: &mut Ir, op: Op, copy: Op) {
        if let Some(parent) = self.source(to).parent_block(op) {
            let parent = self.block(to, parent);
            to.move_op(copy, parent, None);
        }
    }

    /// A copy of `op` whose blocks are empty.
    fn copy_one(&mut self, to: &mut Ir, op: Op) -> Op {
        let from = self.source(to);
        let mut draft = self.spare_draft.take().unwrap_or_else(|| Draft::new(from.descriptor(op), Location::UNKNOWN));
        draft.reset(from.descriptor(op), from.location(op));
        from.fill_draft(&mut draft, op);
        draft.reserved_results.extend_from_slice(from.results(op));
        for result in &mut draft.reserved_results {
            *result = self.value(to, *result);
        }
        for operand in draft.operands_mut() {
            *operand = self.value(to, *operand);
        }
        for ty in &mut draft.result_types {
            *ty = self.ty(to, *ty);
        }
        for region in &mut draft.regions {
            *region = self.copy_blocks(to, *region);
        }
        for field in 0..draft.properties().len() {
            draft.set_property(field, draft.properties()[field].map(|attr| self.attr(to, attr)));
        }
        (draft.attrs, draft.location) = (self.attr(to, draft.attrs), self.location(to, draft.location));
        let copy = to.create_op(&draft);
        for (position, &successor) in draft.successors().iter().enumerate() {
            let successor = self.block(to, successor);
            to.set_successor(copy, position, successor);
        }
        self.spare_draft = Some(draft);
        copy
    }

    /// A new region with the copies of the blocks of `region`, which get their arguments and dictionaries.
    fn copy_blocks(&mut self, to: &mut Ir, region: Region) -> Region {
        let (blocks, copy) = (self.source(to).blocks(region).gather::<Vec<_>>(), to.create_region());
        for &block in &blocks {
            let (attrs, arguments) = (self.source(to).attrs(block), self.source(to).arguments(block).to_vec());
            let (block, attrs) = (self.block(to, block), self.attr(to, attrs));
            to.move_block(block, copy, None);
            to.set_attrs(block, attrs);
            for argument in arguments {
                self.copy_argument(to, argument, block);
            }
        }
        copy
    }

    fn copy_argument(&mut self, to: &mut Ir, argument: Value, block: Block) {
        let from = self.source(to);
        let (ty, attrs, location) = (from.value_type(argument), from.attrs(argument), from.value_location(argument));
        let (copy, ty) = (self.value(to, argument), self.ty(to, ty));
        to.add_reserved_argument(block, copy, ty);
        if attrs != Attr::EMPTY {
            let attrs = self.attr(to, attrs);
            to.set_attrs(copy, attrs);
        }
        if location != Location::UNKNOWN {
            let location = self.location(to, location);
            to.set_argument_location(copy, location);
        }
    }
}

/// The attribute and the locations that `data` holds.
fn parts_of_location(data: &mut LocationData) -> (Option<&mut Attr>, Vec<&mut Location>) {
    match data {
        LocationData::Unknown => (None, Vec::new()),
        LocationData::File { file, .. } | LocationData::Binary { file, .. } => (Some(file), Vec::new()),
        LocationData::Name { name, child } => (Some(name), vec![child]),
        LocationData::CallSite { callee, caller } => (None, vec![callee, caller]),
        LocationData::Fused { locations, metadata } => (metadata.as_mut(), locations.iter_mut().gather()),
    }
}

impl Mentions<'_> {
    /// The copy of a value or a block, which is yet to be defined if this makes it.
    fn reserve(&mut self, to: &mut Ir, attr: Attr) -> Attr {
        self.is_mentioned |= attr.as_value().map_or(to.mentions_blocks, |value| to.is_mentioned(value));
        *self.made.entry(attr).or_insert_with(|| match attr.as_block() {
            Some(_) => to.create_block().into(),
            None => to.reserve_value(Type::NONE).into(),
        })
    }

    /// The copy of `attr`, if that takes no look at its parts.
    #[inline]
    fn known(&self, to: &Ir, attr: Attr) -> Option<Attr> {
        let is_common = |index, count: fn(Common) -> usize| match self.source {
            Some(_) => self.common.is_some_and(|common| index < count(common)),
            None => !self.is_mentioned && !self.changes_types && to.registry().takes_shortcuts(),
        };
        match attr.unpack() {
            Unpacked::SmallI32(_) => Some(attr),
            Unpacked::Block(_) => self.made.get(&attr).copied(),
            Unpacked::Interned(index) => is_common(index, |common| common.attrs).then_some(attr),
            Unpacked::Type(ty) => is_common(ty.index(), |common| common.types).then_some(attr),
            Unpacked::Value(value) => {
                let outside = || is_common(value.index(), |common| common.values).then_some(attr);
                self.made.get(&attr).copied().or_else(outside)
            }
        }
    }

    fn stays(&self, attr: Attr) -> bool {
        !self.changes_types && attr.as_type().is_some()
    }
}

impl Rules for Mentions<'_> {
    type Node = Attr;

    fn parts(&mut self, to: &mut Ir, attr: Attr) -> Vec<Attr> {
        if self.stays(attr) || self.known(to, attr).is_some() {
            Vec::new()
        } else {
            self.source.unwrap_or(to).parts_of(attr)
        }
    }

    fn rebuild(&mut self, to: &mut Ir, attr: Attr, parts: &[Attr]) -> Result<Attr, Diagnostic> {
        Ok(match self.source.unwrap_or(to).attr_data(attr) {
            _ if let Some(copy) = self.known(to, attr) => copy,
            AttrData::Value(_) | AttrData::Block(_) if parts.is_empty() => match self.source {
                Some(_) => self.reserve(to, attr),
                None => self.made.get(&attr).copied().unwrap_or(attr),
            },
            _ if self.stays(attr) => attr,
            _ => to.with_parts(self.source, attr, parts),
        })
    }

    fn head(&mut self, to: &mut Ir, attr: Attr) -> Option<Head> {
        let head = Head::of(self.source.unwrap_or(to), attr.as_type().filter(|_| self.changes_types)?)?;
        self.known(to, attr).is_none().then_some(())?;
        // A head holds only names and a number, so copying it cannot come back here.
        Some(Head { attrs: Copier::new(self.source, None).attr(to, head.attrs), ..head })
    }
}
