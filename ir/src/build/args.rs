//! The one function behind every generated builder: from a list of arguments to a checked op.
#![expect(missing_docs, reason = "only generated code calls these")]

use opsmith_lean::{Collection, Gather};

use super::repeats::Call;
use super::{Builder, Input, Successor};
use crate::descriptor::storage::sizes_attr;
use crate::descriptor::{Argument, AttrKind, Quantifier};
use crate::view::access::required;
use crate::{
    Attr, AttrData, Descriptor, Draft, Enumerant, Error, Ir, Location, Op, Parameter, Type, TypeData, Value, View,
};

/// What a caller gave for one of a descriptor's arguments.
pub enum Arg<'a> {
    Absent,
    Input(Input),
    Values(&'a [Value]),
    Groups(&'a [&'a [Value]]),
    Attr(Attr),
    Attrs(&'a [Attr]),
    /// The bits of an integer or a float, or an enumerant's number.
    Number(u64),
    Numbers(&'a [u32]),
    Str(&'a str),
    Types(&'a [Type]),
    List(Vec<Arg<'a>>),
    Enumerant(Enumerant),
    Successor(Successor<'a>),
    Successors(&'a [Successor<'a>]),
}

pub type Built<T> = Result<T, Error>;

impl Arg<'_> {
    pub fn flag(is_set: bool) -> Self {
        if is_set { Arg::Attr(Attr::UNIT) } else { Arg::Absent }
    }

    /// The attribute for a field that holds `kind`.
    pub fn to_attr(&self, ir: &mut Ir, kind: AttrKind) -> Option<Attr> {
        let items: Vec<Attr> = match *self {
            Arg::Attr(attr) => return Some(attr),
            Arg::Number(bits) => return Some(number(ir, kind, bits)),
            Arg::Str(text) => return Some(ir.string_attr(text)),
            Arg::Input(ref input) => return Some(ir.input_value(input).into()),
            Arg::Attrs(items) => items.to_vec(),
            Arg::Numbers(numbers) => numbers.iter().map(|&bits| number(ir, kind, bits.into())).gather(),
            Arg::List(ref items) => items.iter().filter_map(|item| item.to_attr(ir, kind)).gather(),
            Arg::Types(types) => types.iter().map(|&ty| ty.into()).gather(),
            Arg::Values(values) => values.iter().map(|&value| value.into()).gather(),
            Arg::Absent | Arg::Groups(_) | Arg::Enumerant(_) | Arg::Successor(_) | Arg::Successors(_) => return None,
        };
        Some(ir.array_attr(&items))
    }

    /// What the attribute field at `field` holds for it.
    pub(super) fn to_field(&self, ir: &mut Ir, descriptor: &Descriptor, field: usize) -> Option<Attr> {
        self.to_attr(ir, descriptor.attributes()[field].kind).filter(|&attr| !descriptor.leaves_out(ir, field, attr))
    }

    /// Stores it in `draft` as the given argument.
    pub(super) fn store(&self, ir: &mut Ir, draft: &mut Draft, argument: Argument) {
        let attributes = draft.descriptor().attributes();
        match (argument, self) {
            (Argument::Operand(field), Arg::Input(input)) => draft.add_operand(field, ir.input_value(input)),
            (Argument::Operand(field), Arg::Values(values)) => draft.set_operand_field(field, values),
            (Argument::Operand(field), Arg::Groups(groups)) => {
                draft.set_operand_field(field, &groups.concat());
                let sizes: Vec<usize> = groups.iter().map(|group| group.len()).gather();
                for &(_, holder) in draft.descriptor().facts().groups.iter().filter(|group| group.0 == field) {
                    draft.set_property(holder, sizes_attr(ir, &sizes));
                }
            }
            (Argument::Attribute(field), _) => draft.set_property(field, self.to_field(ir, draft.descriptor(), field)),
            (Argument::Successor(_), Arg::Successor(to)) => draft.add_successor(to.block, to.arguments),
            (Argument::Successor(_), Arg::Successors(all)) => {
                for to in *all {
                    draft.add_successor(to.block, to.arguments);
                }
            }
            (Argument::Parameterized { attribute, literals, ids }, Arg::Enumerant(enumerant)) => {
                let kind = attributes[attribute].kind;
                draft.set_property(attribute, number(ir, kind, enumerant.value().into()));
                let mut items = Vec::new();
                for parameter in enumerant.parameters() {
                    match *parameter {
                        Parameter::Value(value) => draft.add_operand(ids, value),
                        _ => items.push(parameter.to_attr(ir)),
                    }
                }
                let stored = match (kind, &items[..]) {
                    (AttrKind::Enum(of), [] | [_]) if of.is_mask() => items.first().copied(),
                    _ => Some(ir.array_attr(&items)),
                };
                draft.set_property(literals, stored);
            }
            _ => {}
        }
    }
}

fn number(ir: &mut Ir, kind: AttrKind, bits: u64) -> Attr {
    match kind {
        AttrKind::Enum(descriptor) => ir.intern_attr(AttrData::Enum { descriptor, value: bits as u32 }),
        AttrKind::Float(width) => {
            ir.intern_attr(AttrData::Float { ty: if width == 64 { Type::F64 } else { Type::F32 }, bits })
        }
        AttrKind::Integer(64) => ir.int_attr(Type::I64, bits),
        _ => ir.i32_attr(bits as u32),
    }
}

/// Builds an op from `args`, which follow the descriptor's arguments and may stop early. With no `result_types` they
/// are inferred; otherwise they are a list for all result fields, or for an op that holds their sizes, one for each.
#[track_caller]
fn build_op(
    builder: &mut Builder<'_>,
    descriptor: &'static Descriptor,
    result_types: Option<&[&[Type]]>,
    args: &[Arg<'_>],
) -> Result<Op, Error> {
    let location = builder.source();
    let call = Call::of(builder, descriptor, result_types, args);
    if let Some(op) = call.as_ref().and_then(|call| builder.repeat(call, location)) {
        return Ok(op);
    }
    let op = build_in_full(builder, descriptor, location, result_types, args)?;
    if let Some(call) = &call {
        builder.remember(call, op);
    }
    Ok(op)
}

#[inline(never)]
#[track_caller]
fn build_in_full(
    builder: &mut Builder<'_>,
    descriptor: &'static Descriptor,
    location: Location,
    result_types: Option<&[&[Type]]>,
    args: &[Arg<'_>],
) -> Result<Op, Error> {
    let mut draft = builder.building.draft.take().unwrap_or_else(|| Box::new(Draft::new(descriptor, location)));
    draft.reset(descriptor, location);
    for (arg, &argument) in args.iter().zip(descriptor.arguments()) {
        // The sizes of groups are given as absent, and must stay as the groups have set them.
        if !matches!(arg, Arg::Absent) {
            arg.store(builder, &mut draft, argument);
        }
    }
    let regions = descriptor.regions().iter().filter(|field| field.quantifier == Quantifier::One);
    draft.regions.add_all(regions.map(|_| builder.create_region()));
    if let Some(lists) = result_types {
        for types in lists {
            draft.result_types.extend_from_slice(types);
        }
        draft.set_result_sizes(builder, &|field| lists[field].len());
    }
    let needs_types = result_types.is_none() && !descriptor.results().is_empty();
    let inferred = if needs_types { super::inferred::infer_results(builder, &mut draft) } else { Ok(()) };
    let built = match inferred {
        Ok(()) => builder.insert(&draft),
        Err(error) => Err(builder.blame_caller(error.at_location(builder, location).into())),
    };
    builder.building.draft = Some(draft);
    built
}

#[track_caller]
pub fn build_view<V: View<Id = Op>>(
    builder: &mut Builder<'_>,
    result_types: Option<&[Type]>,
    args: &[Arg<'_>],
) -> Built<V> {
    build_op(builder, V::DESCRIPTOR, result_types.as_ref().map(std::slice::from_ref), args).map(V::wrap)
}

#[track_caller]
pub fn build_sized<V: View<Id = Op>>(
    builder: &mut Builder<'_>,
    result_types: &[&[Type]],
    args: &[Arg<'_>],
) -> Built<V> {
    build_op(builder, V::DESCRIPTOR, Some(result_types), args).map(V::wrap)
}

#[track_caller]
pub fn build_value(
    builder: &mut Builder<'_>,
    descriptor: &'static Descriptor,
    result_type: Option<Type>,
    args: &[Arg<'_>],
) -> Result<Value, Error> {
    let lists = [result_type.as_slice()];
    let op = build_op(builder, descriptor, result_type.map(|_| &lists[..]), args)?;
    Ok(required(builder.result(op)))
}

/// Most ops take one to three values and no more. rustc checks a builder that only hands them on in half the time.
macro_rules! build_value_of {
    ($name:ident: $($input:ident),*) => {
        #[inline]
        #[track_caller]
        pub fn $name(
            builder: &mut Builder<'_>,
            descriptor: &'static Descriptor,
            result_type: Option<Type>,
            $($input: impl Into<Input>),*
        ) -> Built<Value> {
            build_value(builder, descriptor, result_type, &[$(Arg::Input($input.into())),*])
        }
    };
}

build_value_of!(build_value_of_1: first);
build_value_of!(build_value_of_2: first, second);
build_value_of!(build_value_of_3: first, second, third);

fn parameters(ir: &mut Ir, descriptor: &Descriptor, args: &[Arg<'_>]) -> Vec<Option<Attr>> {
    (0..descriptor.attributes().len()).map(|field| args.get(field)?.to_field(ir, descriptor, field)).gather()
}

/// The dialect type with these parameters.
pub fn intern_type(ir: &mut Ir, descriptor: &'static Descriptor, args: &[Arg<'_>]) -> Type {
    let parameters = &parameters(ir, descriptor, args);
    ir.intern_type(TypeData::Dialect { descriptor, parameters, attrs: Attr::EMPTY })
}

/// The dialect attribute with these parameters.
pub fn intern_attr(ir: &mut Ir, descriptor: &'static Descriptor, args: &[Arg<'_>]) -> Attr {
    let parameters = &parameters(ir, descriptor, args);
    ir.intern_attr(AttrData::Dialect { descriptor, parameters })
}
