//! Carries ops from one `Ir` into another, or changes them in place, through maps of values and types.

use opsmith_ir::{Attr, AttrData, Block, Diagnostic, Holder, Ir, Location, LocationData, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rebuild::{Rebuilder, Rules, with_attrs, with_new_twin};
use crate::types::{ArrayType, StructType};

pub(super) struct Remap<'a>(Rebuilder<Mapper<'a>>);

#[derive(Default)]
struct Mapper<'a> {
    /// The `Ir` to read, if that is not the one being written. Its values and blocks then get new ones.
    source: Option<&'a Ir>,
    /// Dictionary entries to leave out.
    dropped: &'a [&'a str],
    substitutes: FxHashMap<Attr, Attr>,
    /// The structs and arrays made so far, which must stay apart though they lose entries.
    made: FxHashSet<Type>,
    blocks: FxHashMap<Block, Block>,
}

impl<'a> Remap<'a> {
    /// One that [copies](Remap::copy) ops of `source`.
    pub(super) fn copying(source: &'a Ir) -> Self {
        Remap(Rebuilder::new(Mapper { source: Some(source), ..Mapper::default() }))
    }

    /// One that [changes](Remap::apply) ops where they are.
    pub(super) fn in_place(dropped: &'a [&'a str]) -> Self {
        Remap(Rebuilder::new(Mapper { dropped, ..Mapper::default() }))
    }

    /// Lets whatever `new` becomes stand for `old`, wherever that is mentioned. `new` must not lead back to `old`,
    /// unless through a recursive struct.
    pub(super) fn substitute(&mut self, old: impl Into<Attr>, new: impl Into<Attr>) {
        self.0.rules.substitutes.insert(old.into(), new.into());
    }

    fn source(&self) -> &'a Ir {
        self.0.rules.source.expect("it was made for copying")
    }

    pub(super) fn attr(&mut self, to: &mut Ir, attr: Attr) -> Attr {
        self.0.get(to, attr).expect("mapping cannot fail")
    }

    fn ty(&mut self, to: &mut Ir, ty: Type) -> Type {
        self.attr(to, ty.into()).as_type().unwrap_or(ty)
    }

    fn value(&mut self, to: &mut Ir, value: Value) -> Value {
        self.attr(to, value.into()).as_value().unwrap_or(value)
    }

    /// Maps the operands, types and attributes of `root` and all that it holds.
    pub(super) fn apply(&mut self, ir: &mut Ir, root: Op) {
        for op in ir.walk(root).collect::<Vec<_>>() {
            for position in 0..ir.operands(op).len() {
                let operand = self.value(ir, ir.operands(op)[position]);
                ir.set_operand(op, position, operand);
            }
            for field in 0..ir.descriptor(op).attributes().len() {
                let property = ir.property(op, field).map(|attr| self.attr(ir, attr));
                ir.set_property(op, field, property);
            }
            for position in 0..ir.results(op).len() {
                self.retype(ir, ir.results(op)[position]);
            }
            self.map_attrs(ir, op.into());
            for block in blocks_of(ir, op) {
                self.map_attrs(ir, block.into());
                for argument in ir.arguments(block).to_vec() {
                    self.retype(ir, argument);
                    self.map_attrs(ir, argument.into());
                }
            }
        }
    }

    fn retype(&mut self, ir: &mut Ir, value: Value) {
        let ty = self.ty(ir, ir.value_type(value));
        ir.set_value_type(value, ty);
    }

    fn map_attrs(&mut self, ir: &mut Ir, holder: Holder) {
        let attrs = self.attr(ir, ir.attrs(holder));
        if attrs != ir.attrs(holder) {
            ir.set_attrs(holder, attrs);
        }
    }

    /// Appends a copy of each op of `source`, with all that it holds, to `destination`.
    pub(super) fn copy(&mut self, to: &mut Ir, source: Block, destination: Block) {
        let from = self.source();
        self.0.rules.blocks.insert(source, destination);
        for op in from.ops(source).flat_map(|op| from.walk(op)) {
            let mut draft = from.draft_of(op);
            draft.operands_mut().for_each(|operand| *operand = self.value(to, *operand));
            draft.result_types.iter_mut().for_each(|ty| *ty = self.ty(to, *ty));
            draft.reserved_results.extend(from.results(op).iter().map(|&result| self.value(to, result)));
            for (field, property) in from.properties(op).enumerate() {
                draft.set_property(field, property.map(|attr| self.attr(to, attr)));
            }
            (draft.attrs, draft.location) = (self.attr(to, draft.attrs), self.location(to, draft.location));
            for region in &mut draft.regions {
                for block in from.blocks(std::mem::replace(region, to.create_region())) {
                    let copy = self.0.rules.block(to, block);
                    to.move_block(copy, *region, None);
                    self.copy_block_head(to, block, copy);
                }
            }
            let copy = to.create_op(&draft);
            for (position, &successor) in from.successors(op).iter().enumerate() {
                let successor = self.0.rules.block(to, successor);
                to.set_successor(copy, position, successor);
            }
            let parent = from.parent_block(op).map_or(destination, |parent| self.0.rules.block(to, parent));
            to.move_op(copy, parent, None);
        }
    }

    fn copy_block_head(&mut self, to: &mut Ir, old: Block, new: Block) {
        let from = self.source();
        let attrs = self.attr(to, from.attrs(old));
        to.set_attrs(new, attrs);
        for &argument in from.arguments(old) {
            let (value, ty) = (self.value(to, argument), self.ty(to, from.value_type(argument)));
            to.add_reserved_argument(new, value, ty);
            let attrs = self.attr(to, from.attrs(argument));
            if attrs != to.attrs(value) {
                to.set_attrs(value, attrs);
            }
        }
    }

    /// The place in a file that `location` names. Names and call sites around it are not kept.
    pub(super) fn location(&mut self, to: &mut Ir, location: Location) -> Location {
        let from = self.source();
        let data = match from.location_data(location) {
            LocationData::Binary { file, word } => LocationData::Binary { file: self.attr(to, file), word },
            LocationData::File { file, line, column, end } => {
                LocationData::File { file: self.attr(to, file), line, column, end }
            }
            _ => match from.place(location) {
                Some(opsmith_ir::Place::Text { file, line, column }) => return to.file_location(&file, line, column),
                _ => LocationData::Unknown,
            },
        };
        to.add_location(data)
    }
}

/// The blocks of every region of `op`.
pub(super) fn blocks_of(ir: &Ir, op: Op) -> Vec<Block> {
    let mut blocks = Vec::new();
    for &region in ir.regions(op) {
        blocks.extend(ir.blocks(region));
    }
    blocks
}

impl Mapper<'_> {
    fn block(&mut self, to: &mut Ir, block: Block) -> Block {
        *self.blocks.entry(block).or_insert_with(|| to.create_block())
    }

    /// `new`, or its twin if another struct or array has come out the same.
    fn kept_apart(&mut self, to: &mut Ir, new: Type) -> Type {
        let is_aggregate = to.cast_type::<StructType>(new).is_some() || to.cast_type::<ArrayType>(new).is_some();
        if !is_aggregate || self.made.insert(new) {
            return new;
        }
        let attrs = with_new_twin(to, to.type_attrs(new));
        with_attrs(to, new, attrs)
    }
}

impl Rules for Mapper<'_> {
    type Node = Attr;

    fn parts(&mut self, to: &mut Ir, attr: Attr) -> Vec<Attr> {
        if let Some(&substitute) = self.substitutes.get(&attr) {
            return vec![substitute];
        }
        let from = self.source.unwrap_or(to);
        let AttrData::Dictionary(entries) = from.attr_data(attr) else { return from.parts_of(attr) };
        let mut kept = Vec::new();
        for entry in entries {
            if !from.as_str(entry.name).is_some_and(|name| self.dropped.contains(&name)) {
                kept.extend_from_slice(&[entry.name, entry.value]);
            }
        }
        kept
    }

    fn rebuild(&mut self, to: &mut Ir, attr: Attr, parts: &[Attr]) -> Result<Attr, Diagnostic> {
        let from = self.source.unwrap_or(to);
        Ok(match from.attr_data(attr) {
            _ if self.substitutes.contains_key(&attr) => parts[0],
            AttrData::Value(_) if self.source.is_some() && parts.is_empty() => to.reserve_value(Type::NONE).into(),
            AttrData::Block(block) if self.source.is_some() => self.block(to, block).into(),
            AttrData::Type(old) if !self.dropped.is_empty() && !from.is_declared_type(old) => {
                let new = to.with_parts(self.source, attr, parts).as_type().unwrap_or(old);
                self.kept_apart(to, new).into()
            }
            _ => to.with_parts(self.source, attr, parts),
        })
    }

    fn head(&mut self, to: &mut Ir, attr: Attr) -> Option<Attr> {
        let from = self.source.unwrap_or(to);
        let ty = attr.as_type().filter(|&ty| from.is_declared_type(ty) && !self.substitutes.contains_key(&attr))?;
        let head = from.type_attrs(ty);
        // A head holds only names and a number, so mapping it cannot come back here.
        let plain = Mapper { source: self.source, dropped: self.dropped, ..Mapper::default() };
        Some(Remap(Rebuilder::new(plain)).attr(to, head))
    }
}
