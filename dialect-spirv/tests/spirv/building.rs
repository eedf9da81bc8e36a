//! Building modules from Rust.

use opsmith_spirv::ir::{FloatKind, Place};
use opsmith_spirv::prelude::*;

fn compute_shader() -> (Module, Func) {
    let mut m = Module::new(&Registry::spirv(), TargetEnv::Vulkan1_1);
    let main = m.func("main", &[], None).unwrap();
    m.entry_point(ExecutionModel::GLCompute, main, [ExecutionMode::LocalSize(1, 1, 1)]).unwrap();
    (m, main)
}

#[track_caller]
fn assert_valid(m: &mut Module) {
    m.infer_requirements().and_then(|()| m.verify(TargetEnv::Vulkan1_1)).unwrap_or_else(|error| panic!("{error}\n{m}"));
    let again = Module::from_words(&Registry::spirv(), &m.to_words().unwrap()).unwrap();
    again.verify(TargetEnv::Vulkan1_1).unwrap();
}

#[test]
fn a_wrong_operand_fails_at_the_call_and_inserts_nothing() {
    let (mut m, main) = compute_shader();
    let (error, line) = (FAdd::build(&mut m.body(main), 1u32, 2u32).unwrap_err(), line!());
    assert_eq!(error.kind(), ErrorKind::Rule);
    let place = error.diagnostics()[0].place();
    assert!(matches!(place, Some(Place::Text { file, line: at, .. }) if file == file!() && *at == line), "{error}");
    assert!(error.to_string().contains("'spirv.FAdd' op"), "{error}");
    assert!(m.collect::<FAdd>().is_empty());
}

#[test]
fn an_error_in_a_rewrite_names_the_call_as_well_as_the_source() {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let source = b.file_location("shader.frag", 7, 3);
    b.set_source(source);
    let text = Load::build(b, 1u32).unwrap_err().to_string();
    assert!(text.starts_with("shader.frag:7:3: error:") && text.contains(file!()), "{text}");
}

#[test]
fn nothing_is_built_after_a_terminator() {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    Return::build(b).unwrap();
    assert_eq!(IAdd::build(b, 1u32, 2u32).unwrap_err().kind(), ErrorKind::Structure);
    assert_eq!(b.if_then(true, |_| Ok(())).unwrap_err().kind(), ErrorKind::Structure);
    assert_valid(&mut m);
}

#[test]
fn a_missing_capability_is_found_and_then_inferred() {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    GroupNonUniformAny::build(b, Scope::Subgroup, true).unwrap();
    let error = GroupNonUniformAny::build(b, Scope::Device, true).unwrap_err();
    assert!(error.to_string().contains("execution_scope must be Scope of value Subgroup"), "{error}");
    Return::build(b).unwrap();
    assert_eq!(m.verify(TargetEnv::Vulkan1_1).unwrap_err().kind(), ErrorKind::Availability);
    assert_valid(&mut m);
}

#[test]
fn control_flow_nests_and_may_leave_early() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let zero = b.constant(0u32);
    let last = b.while_loop(
        vec![zero],
        |b, carried| {
            let small = ULessThan::build(b, carried[0], 3u32)?;
            let [goes_on] =
                b.if_else(small, |b| Ok([b.constant(true)]), |b| Ok([IEqual::build(b, carried[0], 7u32)?]))?;
            Ok(goes_on)
        },
        |b, carried| {
            let counter = b.variable(Type::I32)?;
            Store::build(b, counter, carried[0])?;
            let is_zero = IEqual::build(b, carried[0], 0u32)?;
            b.if_else(is_zero, |b| Return::build(b).map(|_| vec![]), |b| Ok(vec![IAdd::build(b, carried[0], 1u32)?]))
        },
    )?;
    let is_last = IEqual::build(b, last[0], 9u32)?;
    b.if_else(is_last, |b| Return::build(b).map(|_| []), |b| Return::build(b).map(|_| []))?;
    assert_valid(&mut m);
    Ok(())
}

#[test]
fn a_selection_in_the_middle_of_a_block_keeps_what_follows_after_it() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let end = Return::build(&mut m.body(main))?;
    let b = &mut m.before(end);
    let [chosen] = b.if_else(true, |b| Ok([b.constant(1u32)]), |b| Ok([b.constant(2u32)]))?;
    let sum = IAdd::build(b, chosen, chosen)?;
    assert_eq!(m.previous_op(end.into()), m.defining_op(sum));
    assert_valid(&mut m);
    Ok(())
}

#[test]
fn a_block_is_laid_out_at_every_depth() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let (vec3, vec2) = (m.type_of::<[f32; 3]>(), m.type_of::<[f32; 2]>());
    let (matrix, floats) = (m.matrix(vec2, 2), m.array(Type::F32, 2));
    let light = m.structure("Light", &[("power", Type::F32), ("turn", matrix)]);
    let members = [("a", Type::F32), ("b", vec3), ("c", floats), ("d", light)];
    for (layout, offsets) in
        [(Layout::Std430, [0, 16, 28, 40]), (Layout::Std140, [0, 16, 32, 64]), (Layout::Scalar, [0, 4, 16, 24])]
    {
        let block = m.block_struct("Scene", &members, layout)?;
        // Another layout would move any offset that the type did not carry itself.
        assert_eq!(Layout::Std140.of(&m, block)?.offsets, offsets);
    }
    let block = m.block_struct("Scene", &members, Layout::Std140)?;
    let scene = m.global("scene", StorageClass::Uniform, block)?;
    m.decorate(scene, [Decoration::DescriptorSet(0), Decoration::Binding(0)]);
    let b = &mut m.body(main);
    Load::build(b, scene)?;
    Return::build(b)?;
    assert_valid(&mut m);
    Ok(())
}

#[test]
fn zero_and_one_exist_for_every_number_type() {
    let (m, _) = &mut compute_shader();
    use FloatKind::*;
    for kind in [F16, F32, F64, BF16, F8E4M3FN, F8E5M2, F8E8M0FNU, F6E2M3FN, F6E3M2FN, F4E2M1FN] {
        let ty = m.float_type(kind);
        assert_eq!(m.one(ty).unwrap(), m.splat(ty, kind.bits_of(1.0).unwrap()), "{kind:?}");
    }
    let (vector, signed) = (m.type_of::<[bool; 2]>(), m.type_of::<i16>());
    let shown = [m.one(vector), m.zero(signed)].map(|value| m.show_attr(m.constant_of(value.unwrap()).unwrap()));
    assert_eq!(shown, ["dense<true> : vector<2xi1>", "0 : si16"]);
    let array = m.array(Type::F32, 2);
    assert!(m.zero(array).is_err());
}

#[test]
fn a_mask_gives_its_parameters_back_in_the_order_of_its_bits() -> Result<(), Error> {
    let (mut m, main) = compute_shader();
    let b = &mut m.body(main);
    let (pointer, scope) = (b.variable(Type::I32)?, b.constant(Scope::Workgroup));
    let access = MemoryAccess::MakePointerVisible(scope) | MemoryAccess::NonPrivatePointer | MemoryAccess::Aligned(8);
    let shared = m.global("shared", StorageClass::Workgroup, Type::I32)?;
    let b = &mut m.body(main);
    let value = Load::with(shared).memory_access(access.clone()).build(b)?;
    let store = Store::build(b, pointer, value)?;
    assert_eq!(m.defined_by::<Load>(value).unwrap().memory_access(&m), Some(access.clone()));
    assert_eq!(access.parameters().next().and_then(|first| first.number()), Some(8));
    assert_eq!(store.memory_access(&m), None);
    Ok(())
}

#[test]
fn errors_modules_and_registries_cross_threads() {
    fn shared<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(move || value).join().unwrap()
    }
    let (mut m, main) = shared(compute_shader());
    let error = shared(FAdd::build(&mut m.body(main), 1u32, 2u32).unwrap_err());
    drop(m);
    assert!(Box::<dyn std::error::Error + Send + Sync>::from(error).to_string().contains("i32"));
    assert!(shared(Registry::spirv()).has_dialect("spirv"));
}

/// Builds ops at random, many of them wrong, and gives what each call said and the module's text.
fn build_at_random(registry: &Registry, seed: u64) -> (Vec<String>, String) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut m = Module::new(registry, TargetEnv::Vulkan1_1);
    let cell = m.global("cell", StorageClass::Private, Type::I32).unwrap();
    let (mut function, mut said) = (m.func("f", &[], None).unwrap(), Vec::new());
    let given = [cell, m.constant(1u32), m.constant(2i32), m.constant(0.5f32), m.constant(true)];
    let mut values = given.to_vec();
    for step in 0..1500 {
        let [x, y, z] = [(); 3].map(|()| values[random.usize(..values.len())]);
        let (ty, near) = (m.value_type(z), m.defining_op(z).filter(|_| z != cell));
        let b = &mut match (random.u8(..12), near) {
            (0, _) => m.module_scope(),
            (1, Some(near)) => m.before(near),
            _ => m.body(function),
        };
        let built = match random.u8(..40) {
            0..8 => IAdd::build(b, x, y).map(Some),
            8..16 => IAdd::build_as(b, ty, x, y).map(Some),
            16..20 => Select::build(b, x, y, z).map(Some),
            20..22 => Load::build(b, x).map(Some),
            22..24 => Load::build(b, cell).map(Some),
            24..26 => IsHelperInvocationEXT::build_as(b, Type::BOOL).map(Some),
            26..30 => Load::with(cell).memory_access(MemoryAccess::Aligned(4)).build(b).map(Some),
            30..36 => Store::build(b, cell, y).map(|_| None),
            36 => Return::build(&mut m.body(function)).map(|_| None),
            37 => Ok(near.filter(|&op| !m.is_erased(op)).and_then(|op| m.erase_if_unused(op).then_some(z))),
            _ => {
                (function, values) = (m.func(&format!("f{step}"), &[], None).unwrap(), given.to_vec());
                Ok(None)
            }
        };
        said.push(format!("{:?}", built.as_ref().map_err(ToString::to_string)));
        values.extend(built.ok().flatten());
    }
    (said, m.to_string())
}

#[test]
fn a_repeated_call_gives_what_it_gives_without_shortcuts() {
    let mut all_said = Vec::new();
    for seed in 0..8 {
        let built = build_at_random(&Registry::spirv(), seed);
        assert!(built == build_at_random(&Registry::spirv().without_shortcuts(), seed), "seed {seed}");
        all_said.extend(built.0);
    }
    for outcome in ["Ok(Some", "after the terminator", "inside a function", "has been erased", "must be"] {
        assert!(all_said.iter().any(|it| it.contains(outcome)), "no call said `{outcome}`");
    }
}

#[test]
fn a_repeated_call_refuses_an_erased_operand() {
    let (mut m, main) = compute_shader();
    let sums = [(); 3].map(|()| IAdd::build(&mut m.body(main), 1u32, 2u32).unwrap());
    let last = m.defining_op(sums[2]).unwrap();
    m.erase(last);
    assert!(IAdd::build(&mut m.body(main), sums[2], 2u32).unwrap_err().to_string().contains("erased"));
}
