//! Copies of ops, and the rebuilding of recursive types.

use opsmith_spirv::ir::__private::Copier;
use opsmith_spirv::ir::{Ir, LocationData, Type, ValueMap};
use opsmith_spirv::prelude::*;

const LISTS: &str = r#"
    spirv.module PhysicalStorageBuffer64 GLSL450 {
      spirv.SpecConstant @count = 4 : i32
      spirv.GlobalVariable @table : !spirv.ptr<!spirv.array<@count x i32>, Private>
      spirv.GlobalVariable @tree : !spirv.ptr<!spirv.struct<Tree, (f64,
          !spirv.ptr<!spirv.struct<Tree>, PhysicalStorageBuffer>,
          !spirv.ptr<!spirv.struct<List, (i32, !spirv.ptr<!spirv.struct<List>, PhysicalStorageBuffer>)>, PhysicalStorageBuffer>
      )>, Private>
      spirv.func @f(%x: i32 loc("x"("a.glsl":1:2))) -> i32 "None" {
        %0 = spirv.IAdd %x, %x : i32 loc(callsite("a.glsl":3:4 at "b.glsl":5:6))
        spirv.Branch ^end(%0 : i32)
      ^end(%1: i32):
        spirv.ReturnValue %1 : i32
      }
    }"#;

fn module() -> Module {
    Module::parse(&Registry::spirv(), LISTS).unwrap()
}

#[test]
fn the_types_of_a_copied_module_mention_its_own_constants() {
    let m = &mut module();
    let (before, old) = (m.to_string(), m.root().unwrap());
    let ir: &mut Ir = m;
    let copy = ir.copy_op(old, &mut ValueMap::default());
    ir.set_root(copy);
    ir.erase(old);
    ir.verify_ops().unwrap();
    assert_eq!(ir.to_string(), before);
}

#[test]
fn a_copy_in_another_arena_keeps_whole_locations() {
    let (m, mut ir) = (module(), Ir::empty(&Registry::spirv()));
    let copy = Copier::from_other(&m).copy_op(&mut ir, m.root().unwrap());
    ir.set_root(copy);
    ir.verify_ops().unwrap();
    assert_eq!(ir.to_string(), m.to_string());
    let (sum, x) = (ir.collect::<IAdd>()[0], ir.collect::<Func>()[0].parameters(&ir)[0]);
    let LocationData::CallSite { caller, .. } = ir.location_data(ir.location(sum.into())) else {
        panic!("no call site")
    };
    assert_eq!(ir.place(caller).unwrap().to_string(), "b.glsl:5:6");
    let LocationData::Name { name, .. } = ir.location_data(ir.value_location(x)) else { panic!("no name") };
    assert_eq!(ir.as_str(name), Some("x"));
}

#[test]
fn a_copied_region_follows_the_blocks_and_values_in_its_attributes() {
    let m = &mut module();
    let (function, sum) = (m.collect::<Func>()[0], m.collect::<IAdd>()[0]);
    let (body, x) = (m.regions(function.into())[0], function.parameters(m)[0]);
    let end = m.last_block(body).unwrap();
    let mentions = m.array_attr(&[x.into(), end.into()]);
    m.set_attr(sum, "test.mentions", mentions);

    let given = ValueMap::default();
    let mut copier = Copier::within(&given);
    let copy = copier.copy_region(m, body);
    let [entry, last] = m.blocks(copy).collect::<Vec<_>>()[..] else { panic!("the copy has other blocks") };
    assert_eq!((copier.block(m, end), m.block_successors(entry)), (last, &[last][..]));
    let (new_sum, new_x) = (m.first_op(entry).unwrap(), m.arguments(entry)[0]);
    assert_eq!(m.operands(new_sum), [new_x; 2]);
    assert_eq!(m.as_array(m.attr(new_sum, "test.mentions").unwrap()).unwrap(), [new_x.into(), Attr::from(last)]);
}

#[test]
fn a_conversion_reaches_into_a_recursive_struct_and_renames_no_other() {
    let m = &mut module();
    let narrowing = Conversion::from_dialect("none").map_types(|_, ty| Ok((ty == Type::F64).then_some(Type::F32)));
    narrowing.run(m).unwrap();
    m.verify_ops().unwrap();
    let text = m.to_string();
    assert!(text.contains(", (f32, !spirv.ptr<!spirv.struct<Tree#") && !text.contains("f64"), "{text}");
    assert!(text.contains("!spirv.struct<List, (") && !text.contains("List#"), "{text}");
}
