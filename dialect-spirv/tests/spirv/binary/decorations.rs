//! Decorations as typed values.

use opsmith_spirv::enums::{BuiltIn, Decoration, DecorationKind, LinkageType, LoadCacheControl, StorageClass};
use opsmith_spirv::ir::{Enumeration, Registry, Type};
use opsmith_spirv::ops::GlobalVariable;
use opsmith_spirv::types::PointerType;
use opsmith_spirv::{Decorated, Decorations, Module, SpirvRegistry};

use super::{count, find, read};

const GLOBAL: &str = "
    OpDecorate %global Binding 3
    OpDecorate %global NonWritable
    OpDecorate %struct Block
    OpMemberDecorate %struct 0 BuiltIn Position
    %float = OpTypeFloat 32
    %struct = OpTypeStruct %float
    %pointer = OpTypePointer Uniform %struct
    %global = OpVariable %pointer Uniform";

fn global(module: &Module) -> (GlobalVariable, Type) {
    let global = module.collect::<GlobalVariable>()[0];
    (global, module.cast_type::<PointerType>(global.r#type(module)).unwrap().pointee(module))
}

#[test]
fn they_are_read_from_ops_types_and_members() {
    let module = read(GLOBAL);
    let (global, block) = global(&module);
    assert_eq!(module.decorations(global), [Decoration::Binding(3), Decoration::NonWritable]);
    assert_eq!(module.decoration_number(global.result(&module), DecorationKind::Binding), Some(3));
    assert!(module.has(Decorated::Type(block), Decoration::Block) && !module.has(global, Decoration::Block));
    let built_in = module.decoration(Decorated::Member(block, 0), DecorationKind::BuiltIn);
    assert_eq!(built_in, Some(Decoration::BuiltIn(BuiltIn::Position)));
    assert_eq!(module.decorations(Decorated::Member(block, 1)), []);
}

#[test]
fn they_replace_those_of_their_kind_and_survive_a_binary() {
    let mut module = read(GLOBAL);
    let given = [
        Decoration::BankBitsALTERA(&[4, 5]),
        Decoration::Binding(9),
        Decoration::CacheControlLoadINTEL(1, LoadCacheControl::CachedINTEL),
        Decoration::LinkageAttributes("name", LinkageType::Export),
        Decoration::MergeALTERA("a", "b"),
        Decoration::MergeALTERA("c", "d"),
        Decoration::UserSemantic("A"),
        Decoration::UserSemantic("B"),
    ];
    let (target, _) = global(&module);
    module.decorate(target, given.clone());
    module.undecorate(target, Decoration::NonWritable);
    let module = Module::from_words(&Registry::spirv(), &module.to_words().unwrap()).unwrap();
    assert_eq!(module.decorations(global(&module).0), given);
}

#[test]
fn a_decorated_type_is_another_type() {
    let mut module = read(GLOBAL);
    let (_, block) = global(&module);
    let placed = module.decorated_member(block, 0, [Decoration::Offset(16)]).unwrap();
    assert_eq!(module.decorations(Decorated::Member(placed, 0)).len(), 2);
    assert_eq!(module.decorations(Decorated::Member(block, 0)).len(), 1);
    assert_eq!(module.decorated_member(block, 1, []), None);
    assert_eq!(module.decorated_type(Type::F32, [Decoration::Block]), None);
    let pointer = PointerType::get(&mut module, StorageClass::Workgroup, Type::F32);
    let strided = module.decorated_type(pointer, [Decoration::ArrayStride(4)]).unwrap();
    assert_eq!(module.decorations(Decorated::Type(strided)), [Decoration::ArrayStride(4)]);
}

#[test]
fn every_kind_has_a_key_of_its_own() {
    let mut module = read(GLOBAL);
    let (target, _) = global(&module);
    let registry = Registry::spirv();
    let kinds: Vec<u32> = registry.enumerants(DecorationKind::DESCRIPTOR).map(|kind| kind.value()).collect();
    module.decorate(target, kinds.iter().map(|&kind| opsmith_spirv::ir::Enumerant::plain(kind).into()));
    assert_eq!(module.entries(module.attrs(target)).len(), kinds.len());
    assert!(kinds.iter().all(|&kind| module.has(target, DecorationKind::from_value(kind))));
}

#[test]
fn a_repeat_is_kept_for_the_verifier_to_see() {
    let module = read(&["OpDecorate %global NonWritable", GLOBAL].concat());
    assert_eq!(count(&module.to_words().unwrap(), "OpDecorate"), 4);
}

#[test]
fn unused_decorated_types_keep_their_order() {
    let text = "OpDecorate %a ArrayStride 4\nOpDecorate %b ArrayStride 8\n%int = OpTypeInt 32 0\n\
        %a = OpTypeRuntimeArray %int\n%b = OpTypeRuntimeArray %int";
    let binary = read(text).to_words().unwrap();
    let stride_of = |array: &[u32]| find(&binary, "OpDecorate").iter().find(|it| it[1] == array[1]).unwrap()[3];
    assert_eq!(find(&binary, "OpTypeRuntimeArray").into_iter().map(stride_of).collect::<Vec<_>>(), [4, 8]);
}
