//! Types as MLIR spells them: no twins or member names, plain sizes, and one struct to a name.

use opsmith_ir::parts::{Head, Rebuilder, Rules};
use opsmith_ir::{Attr, Diagnostic, FloatKind, Ir, Op, Type, TypeData, View};

use super::dictionaries::{Room, Site};
use super::report::Report;
use super::symbols::Names;
use super::{ops_of, peer};
use crate::enums::DecorationKind;
use crate::ops::ModuleOp;
use crate::types::{ArrayType, ImageType, RuntimeArrayType, StructType};
use crate::{Decorated, Decorations};

struct Converter<'a> {
    report: &'a mut Report,
    /// The op whose types are being converted.
    op: Op,
    names: Names,
}

pub(super) fn convert(ir: &mut Ir, module: ModuleOp, report: &mut Report) {
    let names = names_of_changing_cycles(ir, module);
    let mut types = Rebuilder::new(Converter { report, op: module.into(), names });
    for op in ops_of(ir, module) {
        types.rules.op = op;
        let blocks = ir.blocks_in(op);
        let defined: Vec<_> = ir.results(op).iter().chain(blocks.flat_map(|it| ir.arguments(it))).copied().collect();
        let mut converted = |ir: &mut Ir, ty: Type| types.get(ir, ty).ok().and_then(Attr::as_type).unwrap_or(ty);
        for value in defined {
            let ty = converted(ir, ir.value_type(value));
            ir.set_value_type(value, ty);
        }
        for position in 0..ir.operands(op).len() {
            let operand = ir.operands(op)[position];
            if let Some(held) = ir.constant_of(operand).filter(|_| ir.defining_op(operand).is_none()) {
                let ty = converted(ir, ir.value_type(operand));
                let constant = ir.intern_constant(ty, held);
                ir.set_operand(op, position, constant);
            }
        }
        for field in 0..ir.descriptor(op).attributes().len() {
            if let Some(ty) = ir.property(op, field).and_then(Attr::as_type) {
                let ty = converted(ir, ty);
                ir.set_property(op, field, Attr::from(ty));
            }
        }
    }
}

/// A recursive struct is known by its name, so one whose body changes cannot keep it. A trial run finds those.
fn names_of_changing_cycles(ir: &Ir, module: ModuleOp) -> Names {
    let (mut taken, declared) =
        (Names::default(), ir.types().filter(|&ty| ir.is_declared_type(ty)).collect::<Vec<_>>());
    if declared.is_empty() {
        return taken;
    }
    let (mut trial, report) = (ir.clone(), &mut Report::default());
    let mut types = Rebuilder::new(Converter { report, op: module.into(), names: Names::default() });
    // The newest go first, so that what an earlier export has left unused cannot take their names.
    for ty in declared.into_iter().rev().filter(|&ty| types.get(&mut trial, ty).ok() != Some(ty.into())) {
        taken.claim(ir.name_in(ir.type_attrs(ty)).unwrap_or_default());
    }
    taken
}

impl Converter<'_> {
    fn site(&self, holders: &'static str, room: Room) -> Site {
        Site { op: self.op, holders, room }
    }

    /// The dictionary of a struct, with a name that is an identifier and that no other struct has.
    fn struct_name(&mut self, ir: &mut Ir, ty: Type) -> Attr {
        let old = ir.name_in(ir.type_attrs(ty)).filter(|name| !name.is_empty());
        let Some(wanted) = old.or(ir.is_declared_type(ty).then_some("recursive")) else { return Attr::EMPTY };
        let start = if wanted.starts_with(|first: char| first.is_ascii_digit() || first == '.') { "_" } else { "" };
        let plain = wanted.chars().map(|it| if it.is_ascii_alphanumeric() || it == '.' { it } else { '_' });
        let name = self.names.claim(&start.chars().chain(plain).collect::<String>());
        if old.is_some_and(|old| old != name) {
            self.report.dropped(self.op, "the names of structs that MLIR must know by another");
        }
        let name = ir.string_attr(&name);
        ir.with_entry(Attr::EMPTY, Ir::NAME, Some(name))
    }

    fn rebuild_struct(&mut self, ir: &mut Ir, ty: Type, members: &[Attr]) -> Type {
        let &[_, Some(dictionaries), Some(decorations)] = ir.type_parameters(ty) else { return ty };
        let mut dictionaries = ir.as_array(dictionaries).unwrap_or_default().to_vec();
        for dictionary in &mut dictionaries {
            *dictionary = self.site("members", Room::Member).filter(ir, *dictionary, self.report);
        }
        let placed = dictionaries.iter().filter(|&&dictionary| ir.entry(dictionary, "offset").is_some()).count();
        if placed != 0 && placed != members.len() {
            self.report.lacks(ir, self.op, "struct in which only some members have offsets");
        }
        // MLIR cannot parse the decorations of a struct that has no members, but adds `Block` to a buffer's.
        let room = if members.is_empty() { Room::NoneNeeded(DecorationKind::Block) } else { Room::Usual };
        let decorations = self.site("structs", room).filter(ir, decorations, self.report);
        let parameters = &[ir.array_attr(members), ir.array_attr(&dictionaries), decorations].map(Some);
        let attrs = if ir.is_declared_type(ty) { Attr::EMPTY } else { self.struct_name(ir, ty) };
        ir.intern_type(TypeData::Dialect { descriptor: StructType::DESCRIPTOR, parameters, attrs })
    }

    /// What a parameter that is no type becomes. A number must be a constant of type `i32`.
    fn parameter(&mut self, ir: &mut Ir, ty: Type, parameter: Attr) -> Attr {
        self.report.check_enumerant(ir, self.op, parameter);
        let Some(value) = parameter.as_value() else { return parameter };
        match (ir.constant_of(value), ir.constant_bits(value).map(u32::try_from)) {
            (_, Some(Ok(number))) => {
                let number = ir.i32_attr(number);
                ir.intern_constant(Type::I32, number).into()
            }
            (Some(held), None) => ir.intern_constant(ir.value_type(value), held).into(),
            _ => {
                let what = format!("type whose size is not a plain 32-bit constant, as in {}", ir.show_type(ty));
                self.report.lacks(ir, self.op, what);
                parameter
            }
        }
    }

    fn check_kind(&mut self, ir: &Ir, ty: Type) {
        let is_known = match ir.type_data(ty) {
            TypeData::Int { width, .. } => matches!(width, 1 | 8 | 16 | 32 | 64),
            TypeData::Float(kind) => matches!(kind, FloatKind::F16 | FloatKind::BF16 | FloatKind::F32 | FloatKind::F64),
            TypeData::Vector { shape, .. } => matches!(shape, [2 | 3 | 4 | 8 | 16]),
            TypeData::Function { .. } => true,
            TypeData::Dialect { descriptor, .. } => descriptor.has(peer::IN_MLIR),
            _ => false,
        };
        if !is_known {
            self.report.lacks(ir, self.op, format!("type {}", ir.show_type(ty)));
        } else if ir.decoration_number(Decorated::Type(ty), DecorationKind::ArrayStride) == Some(0) {
            self.report.lacks(ir, self.op, "stride of 0");
        } else if ir.cast_type::<ImageType>(ty).is_some_and(|image| image.access_qualifier(ir).is_some()) {
            self.report.lacks(ir, self.op, "image type with an access qualifier");
        }
    }
}

impl Rules for Converter<'_> {
    type Node = Type;

    fn parts(&mut self, ir: &mut Ir, ty: Type) -> Vec<Type> {
        match ir.type_data(ty) {
            TypeData::Vector { element, .. } => vec![element],
            TypeData::Function { inputs, results } => [inputs, results].concat(),
            _ => {
                let parameters = ir.type_parameters(ty).iter().flatten();
                let items = parameters.flat_map(|it| ir.as_array(*it).unwrap_or(std::slice::from_ref(it)));
                items.filter_map(|item| item.as_type()).collect()
            }
        }
    }

    fn rebuild(&mut self, ir: &mut Ir, ty: Type, parts: &[Attr]) -> Result<Attr, Diagnostic> {
        self.check_kind(ir, ty);
        let is_long =
            |part: &Attr| matches!(part.as_type().and_then(|part| ir.shape(part)), Some(&[count]) if count > 4);
        if ir.type_descriptor(ty).is_some() && parts.iter().any(is_long) {
            self.report.lacks(ir, self.op, "syntax for a vector of more than 4 components inside another type");
        }
        let new = match ir.type_data(ty) {
            TypeData::Function { .. } => return Ok(ir.with_parts(None, ty.into(), parts)),
            _ if ir.cast_type::<StructType>(ty).is_some() => self.rebuild_struct(ir, ty, parts),
            TypeData::Dialect { descriptor, parameters, attrs } if descriptor.has(peer::IN_MLIR) => {
                let (mut parameters, mut parts) = (parameters.to_vec(), parts.iter().copied());
                for parameter in parameters.iter_mut().flatten() {
                    let part = parameter.as_type().and_then(|_| parts.next());
                    *parameter = part.unwrap_or_else(|| self.parameter(ir, ty, *parameter));
                }
                let is_array = descriptor == ArrayType::DESCRIPTOR || descriptor == RuntimeArrayType::DESCRIPTOR;
                // A pointer's stride matters only to the ops that step it, which have been looked at.
                let stride = DecorationKind::ArrayStride;
                let room = if is_array { Room::Only(Some(stride)) } else { Room::NoneNeeded(stride) };
                let attrs = self.site("pointers and arrays", room).filter(ir, attrs, self.report);
                ir.intern_type(TypeData::Dialect { descriptor, parameters: &parameters, attrs })
            }
            _ => ty,
        };
        Ok(new.into())
    }

    fn head(&mut self, ir: &mut Ir, ty: Type) -> Option<Head> {
        Head::of(ir, ty).map(|head| Head { attrs: self.struct_name(ir, ty), ..head })
    }
}
