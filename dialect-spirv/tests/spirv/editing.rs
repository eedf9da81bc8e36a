//! Use lists, replacing, erasing, copying, and the drivers.

use opsmith_spirv::ir::{Use, ValueMap};
use opsmith_spirv::prelude::*;

fn module() -> Module {
    let text = r#"
        spirv.module Logical GLSL450 {
          spirv.func @f(%x: f32, %y: f32) -> f32 "None" {
            %0 = spirv.FNegate %x : f32
            %1 = spirv.FNegate %0 {debug_name = "twice", no_contraction, relaxed_precision} : f32
            %2 = spirv.FMul %1, %y : f32
            spirv.Branch ^end(%2 : f32)
          ^end(%3: f32):
            spirv.ReturnValue %3 : f32
          }
        }"#;
    Module::parse(&Registry::spirv(), text).unwrap()
}

#[test]
fn use_lists_stay_current_through_random_edits() {
    let (mut m, mut random) = (module(), fastrand::Rng::with_seed(1));
    let (function, end) = (m.collect::<Func>()[0], m.collect::<Branch>()[0]);
    let mut values = function.parameters(&m).to_vec();
    for _ in 0..300 {
        let [x, y] = [(); 2].map(|()| random.choice(&values).copied().unwrap());
        match (random.u8(..5), m.defining_op(x).filter(|&op| !m.is_erased(op))) {
            (0, Some(op)) => m.erase(op),
            (1, Some(op)) => m.set_operand(op, random.usize(..2), y),
            (2, Some(op)) => {
                let mut draft = m.draft_of(op);
                draft.set_operand_field(1, &[y]);
                m.update_op(op, &draft);
            }
            (3, _) => m.replace_uses(x, y),
            _ => values.push(FAdd::build(&mut m.before(end), x, y).unwrap()),
        }
        for &value in &values {
            let holds = |op| {
                m.operands(op)
                    .iter()
                    .enumerate()
                    .filter(move |&(_, &it)| it == value)
                    .map(move |(position, _)| Use { op, position })
            };
            let (mut listed, mut found): (Vec<Use>, Vec<Use>) =
                (m.uses(value).collect(), m.walk(function).flat_map(holds).collect());
            [&mut listed, &mut found].into_iter().for_each(|uses| uses.sort_by_key(|it| (it.op, it.position)));
            assert_eq!(listed, found);
        }
        values.retain(|&value| m.defining_op(value).is_none_or(|op| !m.is_erased(op)));
    }
}

#[test]
fn only_a_fresh_value_takes_over_the_name_and_precision() {
    let m = &mut module();
    let (twice, x) = (m.collect::<FNegate>()[1], m.collect::<Func>()[0].parameters(m)[0]);
    let shared = &mut m.clone();
    shared.replace(twice, &[x]).unwrap();
    assert_eq!(shared.attrs(x), Attr::EMPTY);

    let fresh = FAdd::build(&mut m.before(twice), x, 0f32).unwrap();
    m.replace(twice, &[fresh]).unwrap();
    assert_eq!(
        (m.name(fresh), m.decorations(fresh)),
        (Some("twice"), vec![Decoration::NoContraction, Decoration::RelaxedPrecision])
    );
    m.verify_ops().unwrap();
}

#[test]
fn the_arithmetic_of_a_replacement_stays_uncontracted() {
    let m = &mut module();
    let (once, twice) = (m.collect::<FNegate>()[0].result(m), m.collect::<FNegate>()[1]);
    let b = &mut m.before(twice);
    let product = FMul::build(b, once, 2f32).unwrap();
    let copy = CopyObject::build(b, product).unwrap();
    let difference = FSub::build(b, once, copy).unwrap();
    m.replace(twice, &[difference]).unwrap();
    let marked = [once, product, copy, difference].map(|value| m.has(value, Decoration::NoContraction));
    assert_eq!(marked, [false, true, false, true]);
}

/// A function that sums `%a` and `%b`, which `body` defines. `%b` is a copy, with these attributes, of `source`.
fn with_copy(body: &str, source: &str, attributes: &str) -> (Module, CopyObject) {
    let text = format!(
        r#"spirv.module Logical GLSL450 requires #spirv.vce<v1.5, [Shader, ShaderNonUniform, Linkage], []> {{
          spirv.SpecConstant @size = 1 : i32
          spirv.func @f(%x: i32) -> i32 "None" {{
            {body}
            %b = spirv.CopyObject {source} : i32 {{{attributes}}}
            %sum = spirv.IAdd %a, %b : i32
            spirv.ReturnValue %sum : i32
          }}
        }}"#
    );
    let m = Module::parse(&Registry::spirv(), &text).unwrap();
    let copy = m.collect::<CopyObject>()[0];
    (m, copy)
}

/// The decorations of the copy's replacement, as a binary has them.
fn decorations_after_forwarding((mut m, copy): (Module, CopyObject)) -> Vec<Decoration> {
    let source = copy.operand(&m);
    m.replace(copy, &[source]).unwrap();
    m.verify_ops().unwrap();
    let m = Module::from_words(&Registry::spirv(), &m.to_words().unwrap()).unwrap();
    m.decorations(m.collect::<IAdd>()[0].rhs(&m))
}

#[test]
fn a_replacement_that_has_other_uses_gets_non_uniform_and_keeps_its_precision() {
    let negated = "%a = spirv.SNegate %x : i32";
    let marked = "%a = spirv.SNegate %x {non_uniform_ext} : i32";
    let yielded = "%a = spirv.mlir.selection -> i32 {
        spirv.Branch ^end
      ^end:
        %n = spirv.SNegate %x : i32
        spirv.Branch ^merge
      ^merge:
        spirv.mlir.merge %n : i32
      }";
    for (body, source) in [(negated, "%a"), (negated, "%x"), (marked, "%a"), (yielded, "%a")] {
        for spelling in ["non_uniform", "non_uniform_ext"] {
            let module = with_copy(body, source, &format!("{spelling}, relaxed_precision"));
            assert_eq!(decorations_after_forwarding(module), [Decoration::NonUniform], "{body}");
        }
    }
}

#[test]
fn a_constant_is_uniform_whatever_it_replaces() {
    for body in ["%a = spirv.Constant 1 : i32", "%a = spirv.mlir.referenceof @size : i32"] {
        assert_eq!(decorations_after_forwarding(with_copy(body, "%a", "non_uniform")), []);
    }
}

#[test]
fn dead_code_removal_keeps_what_has_a_meaning_beyond_its_uses() {
    let text = r#"
        !image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
        spirv.module Logical Vulkan {
          spirv.func @f(%image: !image, %at: vector<2xsi32>, %x: i32) "None" {
            %size = spirv.Constant dense<8> : vector<3xi32> {built_in = "WorkgroupSize"}
            %scope = spirv.Constant 3 : i32
            %dead = spirv.Constant 4 : i32 {debug_name = "dead", relaxed_precision}
            %volatile = spirv.ImageFetch %image, %at ["VolatileTexel"] : !image, vector<2xsi32> -> vector<4xf32>
            %plain = spirv.ImageFetch %image, %at : !image, vector<2xsi32> -> vector<4xf32>
            spirv.Return
          }
        }"#;
    let m = &mut Module::parse(&Registry::spirv(), text).unwrap();
    let (constants, fetches) = (m.collect::<Constant>(), m.collect::<ImageFetch>());
    let (x, scope) = (m.collect::<Func>()[0].parameters(m)[2], constants[1].result(m));
    m.set_attr(x, "uniform_id", Attr::from(scope));
    assert!(Patterns::new().apply(m).unwrap());
    assert_eq!(constants.iter().map(|&op| m.is_erased(op)).collect::<Vec<_>>(), [false, false, true]);
    assert_eq!(fetches.iter().map(|&op| m.is_erased(op)).collect::<Vec<_>>(), [false, true]);
    m.verify_ops().unwrap();
}

#[test]
fn a_builder_checks_an_op_that_is_like_an_earlier_one() {
    let m = &mut module();
    let product = m.collect::<FMul>()[0];
    let [first, second] = [1f32, 2f32].map(|number| FNegate::build(&mut m.before(product), number).unwrap());
    let wide = FNegate::build(&mut m.before(product), 1f64).unwrap();
    assert_eq!([first, second, wide].map(|value| m.value_type(value)), [Type::F32, Type::F32, Type::F64]);
    let source = m.defining_op(first).unwrap();
    m.erase(source);
    assert!(FNegate::build(&mut m.before(product), first).unwrap_err().to_string().contains("erased"));
    for _ in 0..2 {
        assert!(FNegate::build(&mut m.before(product), 1u32).is_err());
    }
}

#[test]
fn an_erased_op_is_never_another_op() {
    let m = &mut module();
    let (first, product) = (m.collect::<FNegate>()[0], m.collect::<FMul>()[0]);
    assert!(!m.erase_if_unused(first));
    m.erase(first);
    let new = FNegate::build(&mut m.before(product), 1f32).unwrap();
    assert!(m.defining_op(new) != Some(first.into()) && m.cast::<FNegate>(first.into()).is_none());
    assert!(m.replace(first, &[new]).unwrap_err().to_string().contains("erased"));
    assert!(FNegate::build(&mut m.before(first), 1f32).unwrap_err().to_string().contains("erased"));
    assert!(m.verify_ops().unwrap_err().to_string().contains("erased"));
}

#[test]
fn a_replacement_of_another_type_changes_nothing() {
    let m = &mut module();
    let (before, product, one) = (m.to_string(), m.collect::<FMul>()[0], m.constant(1u32));
    assert_eq!(m.replace(product, &[one]).unwrap_err().kind(), ErrorKind::Transform);
    assert_eq!(m.to_string(), before);
}

#[test]
fn a_copy_has_its_own_values_and_blocks() {
    let m = &mut module();
    let (before, function) = (m.to_string(), m.collect::<Func>()[0]);
    let (copy, body) = (m.copy_op(function.into(), &mut ValueMap::default()), m.parent_block(function.into()).unwrap());
    m.move_op(copy, body, None);
    m.erase(function);
    m.verify_ops().unwrap();
    assert_eq!(m.to_string(), before);
}

#[test]
fn patterns_run_to_a_fixed_point_and_dead_code_goes() {
    let m = &mut module();
    let patterns = Patterns::new().on::<FNegate>(|b, outer| {
        Ok(b.defined_by::<FNegate>(outer.operand(b)).map_or(Rewrite::Unchanged, |inner| inner.operand(b).into()))
    });
    assert!(patterns.apply(m).unwrap());
    assert!(m.collect::<FNegate>().is_empty() && m.collect::<FMul>().len() == 1);
    assert!(!patterns.apply(m).unwrap());
}

#[test]
fn patterns_that_undo_each_other_are_stopped() {
    let swap = Patterns::new().on::<FMul>(|b, op| {
        let (lhs, rhs) = (op.lhs(b), op.rhs(b));
        FMul::build(b, rhs, lhs).map(Rewrite::from)
    });
    assert!(swap.apply(&mut module()).unwrap_err().to_string().contains("keep rewriting 'spirv.FMul'"));
}

#[test]
fn a_conversion_takes_the_best_pattern_that_the_target_allows() {
    let convert = |allows_product: bool| {
        let mut m = module();
        let conversion =
            Conversion::from_dialect("spirv").keep::<Func>().keep::<ModuleOp>().keep::<Branch>().keep::<ReturnValue>();
        conversion
            .keep::<FMul>()
            .keep::<FSub>()
            .map_descriptor(FNegate::DESCRIPTOR, |b, op| Ok(vec![FSub::build(b, 0f32, op[0])?]))
            .map_descriptor(FNegate::DESCRIPTOR, |b, op| Ok(vec![FMul::build(b, op[0], -1f32)?]))
            .benefit(2)
            .require(
                |ir, op| {
                    if ir.is::<FMul>(op) && !allows_product { Err(Diagnostic::error("no products")) } else { Ok(()) }
                },
            )
            .run(&mut m)
            .unwrap();
        m.verify_ops().unwrap();
        (m.collect::<FMul>().len(), m.collect::<FSub>().len())
    };
    assert_eq!((convert(true), convert(false)), ((3, 0), (1, 2)));
}
