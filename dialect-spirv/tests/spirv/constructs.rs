//! Building loops, switches, constants and lines, and changing what has been built.

use opsmith_spirv::prelude::*;

use crate::peers;

fn compute_shader() -> (Module, Func) {
    let mut m = Module::new(&Registry::spirv(), TargetEnv::Vulkan1_1);
    let main = m.func("main", &[], None).unwrap();
    m.entry_point(ExecutionModel::GLCompute, main, [ExecutionMode::LocalSize(1, 1, 1)]).unwrap();
    (m, main)
}

/// Checks `m` here and with spirv-val, and returns it as read back from its binary.
#[track_caller]
fn valid(m: &mut Module) -> Module {
    m.infer_requirements().and_then(|()| m.verify(TargetEnv::Vulkan1_1)).unwrap_or_else(|error| panic!("{error}\n{m}"));
    let bytes = m.to_bytes().unwrap();
    if let Some(Err(complaint)) = peers::run("spirv-val", &["--target-env", "vulkan1.1", "-"], &bytes) {
        panic!("{complaint}\n{m}");
    }
    Module::parse(&Registry::spirv(), &m.to_string()).unwrap_or_else(|error| panic!("{error}\n{m}"));
    Module::from_bytes(&Registry::spirv(), &bytes).unwrap()
}

/// The values that reach the block argument `value`.
fn incoming(ir: &Ir, function: Func, value: Value) -> Vec<Value> {
    let edges = ir.walk(function).flat_map(|op| (0..).zip(ir.successors(op)).map(move |(at, &to)| (op, at, to)));
    let passed = edges.filter_map(|(op, at, to)| {
        Some(ir.successor_arguments(op, at)[ir.arguments(to).iter().position(|&it| it == value)?])
    });
    passed.collect()
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, Error>, complaint: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(complaint) && error.contains(file!()), "{error}");
}

#[test]
fn break_and_continue_carry_values_from_any_depth() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let [zero, seven, nine] = [0u32, 7, 9].map(|number| b.constant(number));
    let mut counter = zero;
    let [last] = b.while_loop(
        [zero],
        |b, [i]| ULessThan::build(b, i, 10u32),
        |b, [i]| {
            counter = i;
            b.if_then(true, |b| b.if_then(false, |b| b.break_out(&[seven])))?;
            b.switch(i, &[&[1, 2], &[3]], |b, case| {
                match case {
                    Some(0) => b.if_then(true, |b| b.continue_loop(&[nine]))?,
                    Some(_) => b.break_loop(&[nine])?,
                    None => b.if_then(true, |b| b.break_out(&[]))?,
                }
                Ok([])
            })?;
            Ok([IAdd::build(b, i, 1u32)?])
        },
    )?;
    Return::build(b)?;
    assert_eq!(incoming(&m, main, last), [counter, seven, nine]);
    let next = incoming(&m, main, counter)[1];
    assert_eq!(incoming(&m, main, next), [nine, m.collect::<IAdd>()[0].result(&m)]);
    valid(&mut m);
    Ok(())
}

#[test]
fn a_loop_with_no_jumps_has_only_the_phis_of_its_header() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let zero = b.constant(0u32);
    b.while_loop([zero], |b, [i]| ULessThan::build(b, i, 4u32), |b, [i]| Ok([IAdd::build(b, i, 1u32)?]))?;
    Return::build(b)?;
    assert_eq!(m.blocks(main.body(&m)).map(|block| m.arguments(block).len()).sum::<usize>(), 1);
    Ok(())
}

#[test]
fn constructs_can_be_begun_and_ended_by_different_builders() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let [one, two] = [1i32, 2].map(|number| b.constant(number));
    let outer = b.begin_loop(&[one])?;
    let mut choice = b.begin_if(true)?;
    let here = b.block().unwrap();

    let helper = m.func("helper", &[], None)?;
    assert_fails(m.body(helper).break_out(&[one]), "no loop or switch");
    Return::build(&mut m.body(helper))?;

    let b = &mut m.at_end(here);
    b.break_loop_unless(false, &[two])?;
    b.begin_else(&mut choice, &[one])?;
    let chosen = b.end_if(choice, &[two])?;
    let mut switch = b.begin_switch(chosen[0])?;
    b.begin_case(&mut switch, &[-1])?;
    b.begin_default(&mut switch)?;
    b.break_out(&[two])?;
    b.begin_case(&mut switch, &[5])?;
    let picked = b.end_switch(switch, outer.values())?;
    let next = b.begin_continuing(&outer, &picked)?;
    assert_fails(b.continue_loop(&next), "continuing part");
    let goes_on = SLessThan::build(b, next[0], two)?;
    let last = b.end_loop_while(outer, goes_on, &next)?;
    Return::build(b)?;
    assert_eq!((incoming(&m, main, chosen[0]), incoming(&m, main, last[0])), (vec![one, two], vec![two, picked[0]]));
    let m = &valid(&mut m);
    assert_eq!(m.show_attr(m.collect::<Switch>()[0].literals(m).unwrap()), "dense<[-1, 5]> : vector<2xsi32>");
    Ok(())
}

#[test]
fn a_construct_that_nothing_leaves_ends_its_function() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let open = b.begin_loop(&[])?;
    b.switch(1u32, &[&[0]], |b, _| Return::build(b).map(|_| []))?;
    assert!(b.is_terminated());
    b.end_loop(open, &[])?;
    assert!(b.is_terminated());
    valid(&mut m);
    Ok(())
}

#[test]
fn a_wrong_jump_or_case_fails_at_the_call() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let (one, half) = (b.constant(1u32), b.constant(0.5f32));
    assert_fails(b.continue_loop(&[]), "no loop");
    let open = b.begin_loop(&[one])?;
    assert_fails(b.break_out(&[half]), "the loop carries values of the types (i32), but is given (f32)");
    let mut switch = b.begin_switch(1u8)?;
    assert_fails(b.begin_case(&mut switch, &[256]), "does not fit");
    assert_fails(b.begin_case(&mut switch, &[255, -1]), "twice");
    assert_fails(b.begin_continuing(&open, &[one]), "not the innermost");
    assert_fails(b.end_switch(switch, &[one]), "needs a default");
    let choice = b.begin_if(true);
    assert_fails(choice, "open block");

    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let (one, choice) = (b.constant(1u32), b.begin_if(true)?);
    assert_fails(b.end_if(choice, &[one]), "needs an `else`");
    Ok(())
}

#[test]
fn a_switch_can_be_built_from_blocks_of_ones_own() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let [first, second, merge] = [(); 3].map(|()| b.new_block());
    SelectionMerge::build(b, merge, SelectionControl::None)?;
    let switch = Switch::build_cases(b, 3u64, merge, &[(1 << 40, first), (2, second)])?;
    for block in [first, second] {
        b.move_to_end(block);
        Branch::build(b, merge)?;
    }
    b.move_to_end(merge);
    Return::build(b)?;
    assert_eq!(switch.targets(&m), [first, second]);
    assert!(valid(&mut m).to_string().contains("1099511627776: ^"));
    Ok(())
}

#[test]
fn constants_compose_and_specialize() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let count = m.spec_constant("COUNT", 3, 4u32)?;
    let length = m.spec_op(|b| {
        let twice = IMul::build(b, count, 2u32)?;
        IAdd::build(b, twice, 1u32)
    })?;
    let shared = types::ArrayType::get(&mut m, Type::F32, length);
    m.global("shared", StorageClass::Workgroup, shared)?;

    let b = &mut m.body(main);
    let (pair, parts) = (b.constant([-1i32, 2]), [-1i32, 2].map(|number| b.constant(number)));
    let vector = b.value_type(pair);
    assert_eq!(b.constant_composite(vector, &parts)?, pair);
    assert_eq!(b.show_attr(b.constant_of(pair).unwrap()), "dense<[-1, 2]> : vector<2xsi32>");
    assert_fails(b.constant_composite(vector, &parts[..1]), "needs 2 constituents");
    let (record, null) = (b.structure("", &[("", vector), ("", Type::I32)]), b.constant_null(Type::I32));
    for last in [null, length] {
        let whole = b.constant_composite(record, &[pair, last])?;
        CompositeExtract::build(b, whole, &[1])?;
    }
    let sum = IAdd::build(b, pair, [3i32, 4])?;
    assert_fails(b.constant_composite(record, &[sum, null]), "must be a constant");
    assert_fails(
        b.spec_op(|b| IAdd::build(b, pair, pair).and_then(|it| IAdd::build(b, it, sum))),
        "must be a constant",
    );
    Return::build(b)?;

    let again = valid(&mut m);
    assert_eq!(
        (again.collect::<SpecConstantOperation>().len(), again.collect::<SpecConstantComposite>().len()),
        (2, 1)
    );
    let read = again.collect::<SpecConstant>()[0];
    assert_eq!((again.name(read), again.decoration_number(read, DecorationKind::SpecId)), (Some("COUNT"), Some(3)));
    assert_eq!(Layout::Std430.of(&m, shared)?.size, 9 * 4);
    Ok(())
}

#[test]
fn each_field_has_a_setter() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    m.set_addressing_model(AddressingModel::PhysicalStorageBuffer64);
    let first = m.global("shared", StorageClass::Workgroup, Type::I32)?;
    let b = &mut m.body(main);
    let (second, scope) = (b.variable(Type::I32)?, b.constant(Scope::Workgroup));
    let loaded = Load::with(first)
        .memory_access(MemoryAccess::MakePointerVisible(scope) | MemoryAccess::NonPrivatePointer)
        .build(b)?;
    let part = CompositeExtract::build(b, [1u32, 2], &[0])?;
    Return::build(b)?;

    let (load, extract) = (m.defined_by::<Load>(loaded).unwrap(), m.defined_by::<CompositeExtract>(part).unwrap());
    load.set_ptr(&mut m, second);
    load.set_memory_access(&mut m, Some(MemoryAccess::Aligned(4)));
    assert_eq!((load.memory_access(&m), m.operands(load.id())), (Some(MemoryAccess::Aligned(4)), &[second][..]));
    assert!(!m.is_used(first) && !m.is_used(scope));
    load.set_memory_access(&mut m, None);
    extract.set_indices(&mut m, &[1]);
    m.collect::<EntryPoint>()[0].set_name(&mut m, Some("start"));

    let m = &valid(&mut m);
    assert_eq!(m.op().addressing_model(m), AddressingModel::PhysicalStorageBuffer64);
    assert_eq!(
        (m.collect::<Load>()[0].memory_access(m), m.collect::<CompositeExtract>()[0].indices(m)),
        (None, vec![1])
    );
    assert_eq!(m.collect::<EntryPoint>()[0].entry_name(m), "start");
    Ok(())
}

#[test]
fn images_have_named_settings() {
    let (m, _) = &mut compute_shader();
    let shadows = m.image(Type::F32, ImageSettings::texture(Dim::Cube).depth().arrayed());
    assert_eq!(m.show_type(shadows), "!spirv.image<f32, Cube, IsDepth, Arrayed, SingleSampled, NeedSampler, Unknown>");
    let target = m.image(Type::I32, ImageSettings::storage(Dim::Dim2D, ImageFormat::R32ui).multisampled());
    assert_eq!(m.show_type(target), "!spirv.image<i32, Dim2D, NoDepth, NonArrayed, MultiSampled, NoSampler, R32ui>");
    let flat = m.cast_type::<types::ImageType>(shadows).unwrap().with_dim(m, Dim::Dim2D);
    assert_eq!(flat, m.image(Type::F32, ImageSettings::texture(Dim::Dim2D).depth().arrayed()));
}

#[test]
fn only_the_locations_of_a_source_become_lines() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    IAdd::build(b, 1u32, 1u32)?;
    let [first, second] = [7, 8].map(|line| b.file_location("a.frag", line, 3));
    b.set_source(first);
    b.variable(Type::I32)?;
    let sum = IAdd::build(b, 1u32, 2u32)?;
    b.if_then(true, |b| {
        b.set_source(second);
        IAdd::build(b, sum, 3u32)
    })?;
    b.set_source(None);
    Return::build(b)?;
    m.insert_lines()?;
    m.insert_lines()?;
    let m = &valid(&mut m);
    let lines: Vec<u32> = m.collect::<Line>().into_iter().map(|line| line.line(m)).collect();
    assert_eq!((lines, m.collect::<NoLine>().len()), (vec![7, 7, 8], 1));
    assert!(!m.to_string().contains(file!()));
    Ok(())
}

#[test]
fn an_entry_point_knows_the_globals_of_its_callees() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let [near, _, far] = ["near", "idle", "far"].map(|name| m.global(name, StorageClass::Private, Type::I32).unwrap());
    let helper = m.func("helper", &[], None)?;
    Load::build(&mut m.body(helper), far)?;
    Return::build(&mut m.body(helper))?;
    let (callee, b) = (helper.result(&m), &mut m.body(main));
    FunctionCall::build(b, callee, &[])?;
    Load::build(b, near)?;
    Return::build(b)?;
    let used = m.collect::<EntryPoint>()[0].globals(&m);
    assert_eq!(used.into_iter().map(|global| global.result(&m)).collect::<Vec<_>>(), [near, far]);
    Ok(())
}
