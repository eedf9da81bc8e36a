//! What a module's types and decorations say about its values and its memory.

use std::cell::RefCell;

use opsmith_ir::parts::{Step, Walk};
use opsmith_ir::semantics::part_type;
use opsmith_ir::{Attr, AttrData, Ir, Op, Trait, Type, TypeData, Value, View};
use opsmith_spirv::Decorations;
use opsmith_spirv::enums::{BuiltIn, DecorationKind, StorageClass};
use opsmith_spirv::ops::ModuleOp;
use opsmith_spirv::types::{ArrayType, PointerType, StructType};
use opsmith_transforms::Memory;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) const DESCRIBES_ALIASING: Trait = Trait::named("DescribesAliasing");
pub(crate) const HINT: Trait = Trait::named("Hint");
pub(crate) const NEEDED_BY_USES: Trait = Trait::named("NeededByUses");
const CLIENT_WRITTEN: Trait = Trait::named("ClientWritten");
const DECLARES_VARIABLE: Trait = Trait::named("DeclaresVariable");
const FORBIDS_CACHING: Trait = Trait::named("ForbidsCaching");
const HAS_LOGICAL_POINTERS: Trait = Trait::named("HasLogicalPointers");
const HOLDS_ADDRESSED_DATA: Trait = Trait::named("HoldsAddressedData");
const MAKES_WRITABLE: Trait = Trait::named("MakesWritable");
const NEVER_ALIASED: Trait = Trait::named("NeverAliased");
const READ_ONLY: Trait = Trait::named("ReadOnly");
const OF_ONE_PART: [Trait; 3] = [Trait::named("HasElements"), Trait::named("HasComponents"), Trait::named("HasShares")];
const NO_DATA: [Trait; 2] = [Trait::named("Unsized"), Trait::named("Handle")];

#[derive(Clone)]
pub(crate) struct Facts {
    has_logical_pointers: bool,
    has_volatile_memory: bool,
    is_data: RefCell<FxHashMap<Type, bool>>,
    type_notes: RefCell<FxHashMap<Type, TypeNotes>>,
}

/// What the decorations of a type and of its parts say.
#[derive(Clone, Copy, Default)]
struct TypeNotes {
    is_volatile: bool,
    is_writable: bool,
}

impl Facts {
    pub(crate) fn new(ir: &Ir, module: ModuleOp, types: AllTypes) -> Self {
        Facts {
            has_logical_pointers: ir.registry().marks(module.addressing_model(ir), HAS_LOGICAL_POINTERS),
            has_volatile_memory: types.0.is_volatile || has_volatile_value(ir, module),
            is_data: RefCell::default(),
            type_notes: RefCell::default(),
        }
    }

    /// Whether `ty` is made only of numbers and addresses.
    pub(crate) fn holds_only_data(&self, ir: &Ir, ty: Type) -> bool {
        if let TypeData::Int { .. } | TypeData::Float(_) = ir.type_data(ir.element_type(ty)) {
            return true;
        }
        *self.is_data.borrow_mut().entry(ty).or_insert_with(|| {
            let mut walk = Walk::from_root(ty);
            while let Some(part) = walk.next_type(ir) {
                let Some(descriptor) = ir.type_descriptor(part) else { continue };
                let has_any = |traits: &[Trait]| traits.iter().any(|&wanted| descriptor.has(wanted));
                match storage_class(ir, part) {
                    Some(class) if !self.has_logical_pointers || ir.registry().marks(class, HOLDS_ADDRESSED_DATA) => {
                        walk.skip_parts();
                    }
                    _ if descriptor == StructType::DESCRIPTOR || has_any(&OF_ONE_PART) && !has_any(&NO_DATA) => {}
                    _ => return false,
                }
            }
            true
        })
    }

    pub(crate) fn memory_behind(&self, ir: &Ir, root: Option<Value>) -> Memory {
        let variable = root.filter(|&root| ir.defining_op(root).is_some_and(|op| ir.has_trait(op, DECLARES_VARIABLE)));
        let Some((variable, class)) = variable.and_then(|it| Some((it, storage_class(ir, ir.value_type(it))?))) else {
            return match root.and_then(|root| storage_class(ir, ir.value_type(root))) {
                _ if self.has_volatile_memory => Memory::Volatile,
                Some(class) if ir.registry().marks(class, READ_ONLY) => Memory::Constant,
                _ => Memory::Unknown,
            };
        };
        let (notes, has) = (self.type_notes(ir, ir.value_type(variable)), |wanted| ir.registry().marks(class, wanted));
        let is_aliased = || has_decoration(ir, ir.attrs(variable), DESCRIBES_ALIASING);
        if notes.is_volatile || is_volatile(ir, variable) {
            Memory::Volatile
        } else if has(READ_ONLY) || has(CLIENT_WRITTEN) && !notes.is_writable && !is_aliased() {
            Memory::Constant
        } else if has(NEVER_ALIASED) {
            Memory::Own
        } else {
            Memory::Shared
        }
    }

    fn type_notes(&self, ir: &Ir, ty: Type) -> TypeNotes {
        *self.type_notes.borrow_mut().entry(ty).or_insert_with(|| notes_within(ir, Walk::from_root(ty)))
    }
}

/// What holds of all the types of a program, and so is found once for all its modules.
#[derive(Clone, Copy)]
pub(crate) struct AllTypes(TypeNotes);

impl AllTypes {
    pub(crate) fn of(ir: &Ir) -> AllTypes {
        let mut types = Walk::default();
        ir.types().for_each(|ty| types.add_root(ty));
        AllTypes(notes_within(ir, types))
    }
}

fn has_volatile_value(ir: &Ir, module: ModuleOp) -> bool {
    let mut seen = FxHashSet::default();
    let mut is_new_and_volatile =
        |&it: &Value| ir.attrs(it) != Attr::EMPTY && seen.insert(ir.attrs(it)) && is_volatile(ir, it);
    ir.walk(module).any(|op| {
        ir.attrs(op) != Attr::EMPTY && ir.results(op).iter().any(&mut is_new_and_volatile)
            || ir.body_block(op).is_some_and(|entry| ir.arguments(entry).iter().any(&mut is_new_and_volatile))
    })
}

fn notes_within(ir: &Ir, mut walk: Walk) -> TypeNotes {
    let mut notes = TypeNotes::default();
    while let Some(step) = walk.step(ir) {
        if let Step::Enter(attr) = step {
            notes.is_volatile |= has_decoration(ir, attr, FORBIDS_CACHING);
            notes.is_writable |= has_decoration(ir, attr, MAKES_WRITABLE);
        }
    }
    notes
}

fn is_volatile(ir: &Ir, variable: Value) -> bool {
    let built_in = || ir.decoration_number(variable, DecorationKind::BuiltIn).map(BuiltIn::from_value);
    ir.attrs(variable) != Attr::EMPTY
        && (has_decoration(ir, ir.attrs(variable), FORBIDS_CACHING)
            || built_in().is_some_and(|built_in| ir.registry().marks(built_in, FORBIDS_CACHING)))
}

/// That of a typed pointer.
pub(crate) fn storage_class(ir: &Ir, pointer: Type) -> Option<StorageClass> {
    Some(ir.cast_type::<PointerType>(pointer)?.storage_class(ir))
}

/// Whether `ty` is a pointer into a physical storage buffer, or an array of them.
pub(crate) fn holds_buffer_addresses(ir: &Ir, ty: Type) -> bool {
    let element = |&ty: &Type| ir.cast_type::<ArrayType>(ty).and_then(|_| part_type(ir, ty, 0));
    let innermost = std::iter::successors(Some(ty), element).last();
    innermost.and_then(|ty| storage_class(ir, ty)) == Some(StorageClass::PhysicalStorageBuffer)
}

pub(crate) fn pointee(ir: &Ir, pointer: Type) -> Option<Type> {
    Some(ir.cast_type::<PointerType>(pointer)?.pointee(ir))
}

pub(crate) fn has_decoration(ir: &Ir, dictionary: Attr, wanted: Trait) -> bool {
    ir.entries(dictionary).iter().any(|&entry| ir.registry().decoration(ir, entry).is_some_and(|it| it.has(wanted)))
}

/// Whether each entry of `dictionary` is a name, or a decoration with one of the `allowed` traits.
pub(crate) fn has_only(ir: &Ir, dictionary: Attr, allowed: &[Trait]) -> bool {
    ir.entries(dictionary).iter().all(|&entry| {
        ir.as_str(entry.name) == Some(Ir::NAME)
            || ir.registry().decoration(ir, entry).is_some_and(|it| allowed.iter().any(|&wanted| it.has(wanted)))
    })
}

/// Whether an attribute field of `op` holds an enumerant with a trait.
pub(crate) fn has_enumerant(ir: &Ir, op: Op, wanted: Trait) -> bool {
    ir.properties(op).flatten().any(|attr| is_enumerant(ir, attr, wanted))
}

/// The same for any part of `dictionary`.
pub(crate) fn holds_enumerant(ir: &Ir, dictionary: Attr, wanted: Trait) -> bool {
    let mut walk = Walk::default();
    for entry in ir.entries(dictionary).iter().filter(|entry| ir.as_str(entry.value).is_none()) {
        walk.add_root(entry.value);
    }
    std::iter::from_fn(|| walk.step(ir)).any(|step| matches!(step, Step::Enter(part) if is_enumerant(ir, part, wanted)))
}

fn is_enumerant(ir: &Ir, attr: Attr, wanted: Trait) -> bool {
    let AttrData::Enum { descriptor, value } = ir.attr_data(attr) else { return false };
    ir.registry().any_marks(descriptor, value, wanted)
}
