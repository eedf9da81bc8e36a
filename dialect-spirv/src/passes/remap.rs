//! Carries ops from one `Ir` into another, or changes them in place, through maps of values and types.

use opsmith_ir::{
    Attr, AttrData, Block, Diagnostic, Ir, Location, LocationData, NamedAttr, Op, Type, TypeData, Value, ValueDef,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::rebuild::{Rebuilder, Rules, with_attrs, with_new_twin};
use crate::types::{ArrayType, StructType};

/// Reads `from`, and writes to another `Ir`. To change a program in place, let `from` be a clone of it.
pub(super) struct Remap<'a>(Rebuilder<Mapper<'a>>);

struct Mapper<'a> {
    from: &'a Ir,
    /// Whether values and blocks that have no entry stand for themselves.
    in_place: bool,
    /// Dictionary entries to leave out.
    dropped: &'a [&'a str],
    /// The structs and arrays made so far, which must stay apart though they lose entries.
    made: FxHashSet<Type>,
    blocks: FxHashMap<Block, Block>,
}

impl<'a> Remap<'a> {
    /// One that [copies](Remap::copy) ops of `from`.
    pub(super) fn copying(from: &'a Ir) -> Self {
        Remap(Rebuilder::new(Mapper {
            from,
            in_place: false,
            dropped: &[],
            made: Default::default(),
            blocks: Default::default(),
        }))
    }

    /// One that [changes](Remap::apply) the `Ir` that `snapshot` is a clone of.
    pub(super) fn in_place(snapshot: &'a Ir, dropped: &'a [&'a str]) -> Self {
        let mut remap = Remap::copying(snapshot);
        (remap.0.rules.in_place, remap.0.rules.dropped) = (true, dropped);
        remap
    }

    /// Lets one value or type stand for another, wherever it is mentioned.
    pub(super) fn substitute(&mut self, old: impl Into<Attr>, new: impl Into<Attr>) {
        self.0.set(old.into(), new.into());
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
        let from = self.0.rules.from;
        for op in from.walk(root) {
            for (position, &operand) in from.operands(op).iter().enumerate() {
                let operand = self.value(ir, operand);
                ir.set_operand(op, position, operand);
            }
            for (field, property) in from.properties(op).enumerate() {
                let property = property.map(|attr| self.attr(ir, attr));
                ir.set_property(op, field, property);
            }
            for &result in from.results(op) {
                let ty = self.ty(ir, from.value_type(result));
                ir.set_value_type(result, ty);
            }
            let attrs = self.attr(ir, from.attrs(op));
            ir.set_attrs(op, attrs);
            for block in from.regions(op).iter().flat_map(|&region| from.blocks(region)) {
                self.map_block(ir, block, block);
            }
        }
    }

    /// Appends a copy of each op of `source`, with all that it holds, to `destination`.
    pub(super) fn copy(&mut self, to: &mut Ir, source: Block, destination: Block) {
        let from = self.0.rules.from;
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
                    self.map_block(to, block, copy);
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

    fn map_block(&mut self, to: &mut Ir, old: Block, new: Block) {
        let from = self.0.rules.from;
        let attrs = self.attr(to, from.attrs(old));
        to.set_attrs(new, attrs);
        for &argument in from.arguments(old) {
            let (value, ty) = (self.value(to, argument), self.ty(to, from.value_type(argument)));
            if self.0.rules.in_place {
                to.set_value_type(value, ty)
            } else {
                to.add_reserved_argument(new, value, ty)
            }
            let attrs = self.attr(to, from.attrs(argument));
            if attrs != to.attrs(value) {
                to.set_attrs(value, attrs);
            }
        }
    }

    /// The place in a file that `location` names. Names and call sites around it are not kept.
    pub(super) fn location(&mut self, to: &mut Ir, location: Location) -> Location {
        let from = self.0.rules.from;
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

impl Mapper<'_> {
    fn block(&mut self, to: &mut Ir, block: Block) -> Block {
        if self.in_place { block } else { *self.blocks.entry(block).or_insert_with(|| to.create_block()) }
    }

    fn kept_entries(&self, entries: &[NamedAttr]) -> Vec<NamedAttr> {
        let is_dropped =
            |entry: &NamedAttr| self.from.as_str(entry.name).is_some_and(|name| self.dropped.contains(&name));
        entries.iter().copied().filter(|entry| !is_dropped(entry)).collect()
    }

    fn rebuild_type(&mut self, to: &mut Ir, ty: Type, parts: &[Attr]) -> Type {
        let types: Vec<Type> = parts.iter().filter_map(|part| part.as_type()).collect();
        let parameters = &refill(self.from.type_parameters(ty), parts);
        let new = to.intern_type(match self.from.type_data(ty) {
            TypeData::Vector { shape, .. } => TypeData::Vector { shape, element: types[0] },
            TypeData::Tensor { shape, .. } => TypeData::Tensor { shape, element: types[0] },
            TypeData::MemRef { shape, .. } => {
                TypeData::MemRef { shape, element: types[0], space: parts.get(1).copied() }
            }
            TypeData::Function { inputs, .. } => {
                TypeData::Function { inputs: &types[..inputs.len()], results: &types[inputs.len()..] }
            }
            TypeData::Dialect { descriptor, .. } => {
                TypeData::Dialect { descriptor, parameters, attrs: parts[parts.len() - 1] }
            }
            leaf => leaf,
        });
        let is_aggregate = to.cast_type::<StructType>(new).is_some() || to.cast_type::<ArrayType>(new).is_some();
        if self.dropped.is_empty() || !is_aggregate || self.from.is_declared_type(ty) || self.made.insert(new) {
            return new;
        }
        let attrs = with_new_twin(to, to.type_attrs(new));
        with_attrs(to, new, attrs)
    }
}

/// `parameters` with the first of `parts` in place of those that are present.
fn refill(parameters: &[Option<Attr>], parts: &[Attr]) -> Vec<Option<Attr>> {
    let mut parts = parts.iter().copied();
    parameters.iter().map(|parameter| parameter.and_then(|_| parts.next())).collect()
}

impl Rules for Mapper<'_> {
    type Node = Attr;

    fn parts(&mut self, _: &mut Ir, attr: Attr) -> Vec<Attr> {
        let from = self.from;
        match from.attr_data(attr) {
            AttrData::Int { ty, .. } | AttrData::Float { ty, .. } | AttrData::Dense { ty, .. } => vec![ty.into()],
            AttrData::DenseArray { element: ty, .. } | AttrData::Opaque { ty: Some(ty), .. } => vec![ty.into()],
            AttrData::Array(items) | AttrData::SymbolRef(items) => items.to_vec(),
            AttrData::Dictionary(entries) => {
                self.kept_entries(entries).iter().flat_map(|it| [it.name, it.value]).collect()
            }
            AttrData::Dialect { parameters, .. } => parameters.iter().flatten().copied().collect(),
            AttrData::Value(value) => match from.value_def(value) {
                ValueDef::Constant(held) => vec![from.value_type(value).into(), held],
                _ => Vec::new(),
            },
            AttrData::Type(ty) => match from.type_data(ty) {
                TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } => vec![element.into()],
                TypeData::MemRef { element, space, .. } => [element.into()].into_iter().chain(space).collect(),
                TypeData::Function { inputs, results } => inputs.iter().chain(results).map(|&ty| ty.into()).collect(),
                TypeData::Dialect { parameters, attrs, .. } => {
                    parameters.iter().flatten().copied().chain([attrs]).collect()
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn rebuild(&mut self, to: &mut Ir, attr: Attr, parts: &[Attr]) -> Result<Attr, Diagnostic> {
        let first = parts.first().and_then(|part| part.as_type());
        let ty = first.unwrap_or(Type::NONE);
        let (entries, filled): (Vec<NamedAttr>, _);
        let data = match self.from.attr_data(attr) {
            AttrData::Type(old) => AttrData::Type(self.rebuild_type(to, old, parts)),
            AttrData::Value(_) if first.is_some() => AttrData::Value(to.intern_constant(ty, parts[1])),
            AttrData::Value(_) if !self.in_place => AttrData::Value(to.reserve_value(Type::NONE)),
            AttrData::Block(block) => AttrData::Block(self.block(to, block)),
            AttrData::Int { bits, .. } => AttrData::Int { ty, bits },
            AttrData::Float { bits, .. } => AttrData::Float { ty, bits },
            AttrData::Dense { bits, .. } => AttrData::Dense { ty, bits },
            AttrData::DenseArray { bits, .. } => AttrData::DenseArray { element: ty, bits },
            AttrData::Opaque { text, .. } => AttrData::Opaque { text, ty: first },
            AttrData::Array(_) => AttrData::Array(parts),
            AttrData::SymbolRef(_) => AttrData::SymbolRef(parts),
            AttrData::Dictionary(_) => {
                entries = parts.chunks(2).map(|entry| NamedAttr { name: entry[0], value: entry[1] }).collect();
                AttrData::Dictionary(&entries)
            }
            AttrData::Dialect { descriptor, parameters } => {
                filled = refill(parameters, parts);
                AttrData::Dialect { descriptor, parameters: &filled }
            }
            leaf => leaf,
        };
        Ok(to.intern_attr(data))
    }

    fn head(&mut self, to: &mut Ir, attr: Attr) -> Option<Attr> {
        let ty = attr.as_type().filter(|&ty| self.from.is_declared_type(ty))?;
        // A head holds only names and a number, so mapping it cannot come back here.
        let mut plain = Remap::copying(self.from);
        plain.0.rules.dropped = self.dropped;
        Some(plain.attr(to, self.from.type_attrs(ty)))
    }
}
