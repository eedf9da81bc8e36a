//! Gives types the offsets, strides and majorness that they lack, or takes those away.

use opsmith_ir::parts::{Head, Rebuilder, Rules, with_attrs};
use opsmith_ir::{Attr, Diagnostic, Ir, Trait, Type, TypeData};
use opsmith_lean::{Gather, LeanMap, sort_by_key};

use super::measure::{Placed, array_element, fault, fit};
use crate::enums::{Decoration, DecorationKind, StorageClass};
use crate::types::{ArrayType, PointerType, RuntimeArrayType, StructType};
use crate::{Decorated, Decorations, Layout, Layouts, decoration};

const LAID_OUT: Trait = Trait::named("LaidOut");
const LAYS_OUT_BLOCKS: Trait = Trait::named("LaysOutBlocks");
const HOLDS_ADDRESSED_DATA: Trait = Trait::named("HoldsAddressedData");
const EXTENDED_ALIGNMENT: Trait = Trait::named("ExtendedAlignment");
const OWNED_BY_INVOCATION: Trait = Trait::named("OwnedByInvocation");
const GIVES_LAYOUT: Trait = Trait::named("GivesLayout");

/// What is to become of the types behind pointers.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// Those in buffers get this layout. [`Layout::Std140`] is for uniform blocks; the others get [`Layout::Std430`].
    LayOut(Layout),
    /// Those in an invocation's own variables lose their layout.
    ClearVariables,
}

/// Where a type stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// Where it is fine as it is. Only the pointers in it change.
    Plain,
    /// Where it must have no layout.
    Bare,
    /// In a buffer.
    Data(Layout),
    /// The type of a buffer's variable: its outer arrays hold descriptors, which have no stride.
    Descriptors(Layout),
}

/// Rebuilds types to suit their roles, and with them what their pointers point at.
pub(crate) struct TypeDecorator(Rebuilder<Decorator>);

struct Decorator {
    goal: Goal,
    tables: LeanMap<Layout, Layouts>,
    /// For each array that has been asked about, what is inside all its dimensions.
    innermost: LeanMap<Type, Type>,
    /// The pointer types that need a stride, with that of the array which they point into, if it has one.
    stepped: LeanMap<Type, Option<u32>>,
}

impl TypeDecorator {
    pub(crate) fn new(goal: Goal) -> Self {
        let (tables, innermost, stepped) = Default::default();
        TypeDecorator(Rebuilder::new(Decorator { goal, tables, innermost, stepped }))
    }

    /// Also gives a stride to each of these pointer types: the one that is given, or else that of a new array.
    pub(super) fn with_strides(mut self, stepped: LeanMap<Type, Option<u32>>) -> Self {
        self.0.rules.stepped = stepped;
        self
    }

    pub(crate) fn of(&mut self, ir: &mut Ir, ty: Type, role: Role) -> Result<Type, Diagnostic> {
        Ok(self.0.get(ir, (Placed::alone(ty), role))?.as_type().unwrap_or(ty))
    }

    /// The role of a `pointee` in `storage`. The struct of a variable is a block whether or not it says so.
    pub(super) fn role(&mut self, ir: &Ir, storage: StorageClass, pointee: Type, is_variable: bool) -> Role {
        self.0.rules.role(ir, storage, pointee, is_variable)
    }
}

impl Decorator {
    fn role(&mut self, ir: &Ir, storage: StorageClass, pointee: Type, is_variable: bool) -> Role {
        let is = |wanted| ir.registry().marks(storage, wanted);
        let Goal::LayOut(chosen) = self.goal else {
            return if is(OWNED_BY_INVOCATION) { Role::Bare } else { Role::Plain };
        };
        let innermost = self.innermost(ir, pointee);
        let has = |kind| ir.has(Decorated::Type(innermost), kind);
        if !(is(LAID_OUT) || is(LAYS_OUT_BLOCKS) && has(DecorationKind::Block)) {
            return Role::Plain;
        }
        let is_uniform = is(EXTENDED_ALIGNMENT) && !has(DecorationKind::BufferBlock);
        let layout = if chosen == Layout::Std140 && !is_uniform { Layout::Std430 } else { chosen };
        let is_implied = is_variable && ir.cast_type::<StructType>(innermost).is_some();
        let is_block = is_implied || has(DecorationKind::Block) || has(DecorationKind::BufferBlock);
        if is_block && !is(HOLDS_ADDRESSED_DATA) { Role::Descriptors(layout) } else { Role::Data(layout) }
    }

    fn innermost(&mut self, ir: &Ir, mut ty: Type) -> Type {
        let mut arrays = Vec::new();
        while let Some(element) = self.innermost.get(&ty).copied().or_else(|| array_element(ir, ty)) {
            arrays.push(std::mem::replace(&mut ty, element));
        }
        for array in arrays {
            self.innermost.insert(array, ty);
        }
        ty
    }

    fn table(&mut self, layout: Layout) -> &mut Layouts {
        self.tables.entry(layout).or_insert_with(|| Layouts::new(layout))
    }

    fn array(&mut self, ir: &mut Ir, (placed, role): (Placed, Role), element: Type) -> Result<Type, Diagnostic> {
        let mut attrs = ir.type_attrs(placed.ty);
        if role == Role::Bare {
            attrs = without_layout(ir, attrs);
        } else if let Role::Data(layout) = role
            && let Some(stride) = self.table(layout).of_placed(ir, placed)?.stride
        {
            if !ir.has(Decorated::Type(placed.ty), DecorationKind::ArrayStride) {
                attrs = decoration::with(ir, attrs, vec![Decoration::ArrayStride(stride)]);
            } else if let Some(old) = placed.element(ir).filter(|old| old.ty != element)
                && let needed = self.table(layout).of_placed(ir, old)?.extent
                && needed > stride
            {
                let array = ir.show_type(placed.ty);
                return Err(fault(format!("the stride of {array} leaves no room for elements of {needed} bytes")));
            }
        }
        let plain = match ir.cast_type::<ArrayType>(placed.ty).map(|array| array.length(ir)) {
            Some(length) => ArrayType::get(ir, element, length),
            None => RuntimeArrayType::get(ir, element),
        };
        Ok(with_attrs(ir, plain, attrs))
    }

    fn structure(&mut self, ir: &mut Ir, ty: StructType, role: Role, members: &[Type]) -> Result<Type, Diagnostic> {
        let (mut member_attrs, mut decorations) = (ty.member_attrs(ir), ty.decorations(ir));
        match role {
            Role::Plain => {}
            Role::Bare => {
                for attrs in &mut member_attrs {
                    *attrs = without_layout(ir, *attrs);
                }
                decorations = without_layout(ir, decorations);
            }
            Role::Data(layout) | Role::Descriptors(layout) => {
                member_attrs = self.place_members(ir, ty, layout, members)?;
            }
        }
        let plain = StructType::get(ir, members, &member_attrs, decorations);
        Ok(with_attrs(ir, plain, ir.type_attrs(ty.into())))
    }

    /// The dictionaries of the members of `ty`, whose types have become `members`.
    fn place_members(
        &mut self,
        ir: &mut Ir,
        ty: StructType,
        layout: Layout,
        members: &[Type],
    ) -> Result<Vec<Attr>, Diagnostic> {
        let (table, own) = (self.table(layout), Placed::members(ir, ty).gather::<Vec<_>>());
        let (offsets, mut dictionaries, mut spans) = (table.of(ir, ty)?.offsets.clone(), Vec::new(), Vec::new());
        for (index, ((member, given), offset)) in own.into_iter().zip(offsets).enumerate() {
            let (part, lacks) = (table.of_placed(ir, member)?, |key| ir.entry(given, key).is_none());
            let added = [
                Some(Decoration::Offset(offset)).filter(|_| lacks("offset")),
                part.matrix_stride.map(Decoration::MatrixStride).filter(|_| lacks("matrix_stride")),
                part.matrix_stride.map(|_| Decoration::ColMajor).filter(|_| lacks("row_major") && lacks("col_major")),
            ];
            let attrs = decoration::with(ir, given, added.into_iter().flatten().gather());
            let is_new = attrs != given || members[index] != member.ty;
            let size = if layout == Layout::Scalar { part.extent } else { part.size };
            let end = if part.is_sized { u64::from(offset) + u64::from(size) } else { u64::MAX };
            spans.push(Span { start: offset.into(), end, index, is_new });
            dictionaries.push(attrs);
        }
        match overlap(spans) {
            Some([first, second]) => Err(fault(format!(
                "members {first} and {second} of {} would overlap: the offsets that it has leave no room",
                ir.show_type(ty.into())
            ))),
            None => Ok(dictionaries),
        }
    }

    fn pointer(&mut self, ir: &mut Ir, old: PointerType, pointee: Type) -> Result<Type, Diagnostic> {
        let new = with_pointee(ir, old, pointee);
        let (Some(given), Role::Data(layout)) =
            (self.stepped.get(&old.into()).copied(), self.role(ir, old.storage_class(ir), old.pointee(ir), false))
        else {
            return Ok(new);
        };
        let natural = fit(layout.stride_of(self.table(layout).of(ir, old.pointee(ir))?))?;
        Ok(ir.decorated_type(new, [Decoration::ArrayStride(given.unwrap_or(natural))]).unwrap_or(new))
    }
}

/// The bytes that a member takes.
#[derive(Clone, Copy)]
struct Span {
    start: u64,
    end: u64,
    index: usize,
    /// Whether its place or its size has just been chosen.
    is_new: bool,
}

/// Two members that share bytes, unless they came that way.
fn overlap(mut spans: Vec<Span>) -> Option<[usize; 2]> {
    sort_by_key(&mut spans, |span| (span.start, span.end));
    let mut neighbours = spans.iter().zip(spans.iter().skip(1));
    let (first, second) =
        neighbours.find(|(first, second)| first.end > second.start && (first.is_new || second.is_new))?;
    Some([first.index, second.index])
}

fn without_layout(ir: &mut Ir, dictionary: Attr) -> Attr {
    let mut kinds = Vec::new();
    for (kind, _) in decoration::entries(ir, dictionary) {
        if kind.has(GIVES_LAYOUT) {
            kinds.push(kind.value());
        }
    }
    kinds.iter().fold(dictionary, |rest, &kind| decoration::without(ir, rest, DecorationKind::from_value(kind)))
}

impl Rules for Decorator {
    type Node = (Placed, Role);

    fn parts(&mut self, ir: &mut Ir, (placed, role): Self::Node) -> Vec<Self::Node> {
        if let Some(element) = placed.element(ir) {
            vec![(element, role)]
        } else if let Some(structure) = ir.cast_type(placed.ty) {
            let role = if let Role::Descriptors(layout) = role { Role::Data(layout) } else { role };
            Placed::members(ir, structure).map(|(member, _)| (member, role)).gather()
        } else if let Some(pointer) = ir.cast_type::<PointerType>(placed.ty) {
            let pointee = pointer.pointee(ir);
            vec![(Placed::alone(pointee), self.role(ir, pointer.storage_class(ir), pointee, false))]
        } else if let TypeData::Function { inputs, results } = ir.type_data(placed.ty) {
            inputs.iter().chain(results).map(|&ty| (Placed::alone(ty), Role::Plain)).gather()
        } else {
            Vec::new()
        }
    }

    fn rebuild(&mut self, ir: &mut Ir, (placed, role): Self::Node, attrs: &[Attr]) -> Result<Attr, Diagnostic> {
        let (ty, parts) = (placed.ty, attrs.iter().filter_map(|part| part.as_type()).gather::<Vec<_>>());
        if matches!(role, Role::Data(_) | Role::Descriptors(_)) && ir.element_type(ty) == Type::BOOL {
            let fault = fault("a boolean has no size, so it cannot be in a buffer".into());
            return Err(fault.with_note("store an integer in its place"));
        }
        Ok(Attr::from(if array_element(ir, ty).is_some() {
            self.array(ir, (placed, role), parts[0])?
        } else if let Some(structure) = ir.cast_type(ty) {
            self.structure(ir, structure, role, &parts)?
        } else if let Some(pointer) = ir.cast_type(ty) {
            self.pointer(ir, pointer, parts[0])?
        } else if let TypeData::Function { .. } = ir.type_data(ty) {
            return Ok(ir.with_parts(None, ty.into(), attrs));
        } else {
            ty
        }))
    }

    fn head(&mut self, ir: &mut Ir, (placed, _): Self::Node) -> Option<Head> {
        Head::of(ir, placed.ty)
    }
}

/// `pointer`, with its storage class and dictionary, to another type.
pub(super) fn with_pointee(ir: &mut Ir, pointer: PointerType, pointee: Type) -> Type {
    let (storage, attrs) = (pointer.storage_class(ir), ir.type_attrs(pointer.into()));
    let plain = PointerType::get(ir, storage, pointee);
    with_attrs(ir, plain, attrs)
}
