//! Changes ops in place: puts values and types for others, and drops entries from dictionaries.

use opsmith_ir::parts::{Head, Rebuilder, Rules, with_attrs, with_new_twin};
use opsmith_ir::{Attr, AttrData, Block, Diagnostic, Holder, Ir, NamedAttr, Op, Type, Value};
use opsmith_lean::{LeanMap, LeanSet};

use crate::types::{ArrayType, StructType};

pub(super) struct Remap<'a>(Rebuilder<Mapper<'a>>);

#[derive(Default)]
struct Mapper<'a> {
    /// Dictionary entries to leave out.
    dropped: &'a [&'a str],
    substitutes: LeanMap<Attr, Attr>,
    /// The structs and arrays made so far, which must stay apart though they lose entries.
    made: LeanSet<Type>,
}

impl<'a> Remap<'a> {
    /// One that [changes](Remap::apply) ops where they are.
    pub(super) fn in_place(dropped: &'a [&'a str]) -> Self {
        Remap(Rebuilder::new(Mapper { dropped, ..Mapper::default() }))
    }

    /// Lets whatever `new` becomes stand for `old`, wherever that is mentioned. `new` must not lead back to `old`,
    /// unless through a recursive struct.
    pub(super) fn substitute(&mut self, old: impl Into<Attr>, new: impl Into<Attr>) {
        self.0.rules.substitutes.insert(old.into(), new.into());
    }

    fn attr(&mut self, ir: &mut Ir, attr: Attr) -> Attr {
        self.0.get(ir, attr).expect("mapping cannot fail")
    }

    fn ty(&mut self, ir: &mut Ir, ty: Type) -> Type {
        self.attr(ir, ty.into()).as_type().unwrap_or(ty)
    }

    fn value(&mut self, ir: &mut Ir, value: Value) -> Value {
        self.attr(ir, value.into()).as_value().unwrap_or(value)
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
    fn without_dropped(&self, ir: &mut Ir, dictionary: Attr) -> Attr {
        let is_kept = |entry: &NamedAttr| !ir.as_str(entry.name).is_some_and(|name| self.dropped.contains(&name));
        let kept: Vec<NamedAttr> = ir.entries(dictionary).iter().copied().filter(is_kept).collect();
        ir.intern_attr(AttrData::Dictionary(&kept))
    }

    /// `new`, or its twin if another struct or array has come out the same.
    fn kept_apart(&mut self, ir: &mut Ir, new: Type) -> Type {
        let is_aggregate = ir.cast_type::<StructType>(new).is_some() || ir.cast_type::<ArrayType>(new).is_some();
        if !is_aggregate || self.made.insert(new) {
            return new;
        }
        let attrs = with_new_twin(ir, ir.type_attrs(new));
        with_attrs(ir, new, attrs)
    }
}

impl Rules for Mapper<'_> {
    type Node = Attr;

    fn parts(&mut self, ir: &mut Ir, attr: Attr) -> Vec<Attr> {
        self.substitutes.get(&attr).map_or_else(|| ir.parts_of(attr), |&substitute| vec![substitute])
    }

    fn rebuild(&mut self, ir: &mut Ir, attr: Attr, parts: &[Attr]) -> Result<Attr, Diagnostic> {
        if self.substitutes.contains_key(&attr) {
            return Ok(parts[0]);
        }
        let new = ir.with_parts(None, attr, parts);
        Ok(match (ir.attr_data(new), attr.as_type()) {
            _ if self.dropped.is_empty() => new,
            (AttrData::Dictionary(_), _) => self.without_dropped(ir, new),
            (AttrData::Type(new), Some(old)) if !ir.is_declared_type(old) => self.kept_apart(ir, new).into(),
            _ => new,
        })
    }

    fn head(&mut self, ir: &mut Ir, attr: Attr) -> Option<Head> {
        let head = Head::of(ir, attr.as_type()?).filter(|_| !self.substitutes.contains_key(&attr))?;
        Some(Head { attrs: self.without_dropped(ir, head.attrs), ..head })
    }
}
