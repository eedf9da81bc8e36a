//! Runs every op that has a `value` on both engines, and compares them.
//!
//! One shader holds some instances of each op. Each invocation has a row of its buffer, with all their operands and
//! results. Set `SEED` for other types and inputs.

mod instances;
#[path = "../run/llvm_peer.rs"]
mod llvm_peer;

use fastrand::Rng;
use opsmith_execution::Cell;
use opsmith_ir::semantics::{Scalar, Source, from_f64, has_value, to_f64};
use opsmith_runner::{Contents, Engine, Shader};
use opsmith_spirv::prelude::*;
use opsmith_tables::Gives;

use self::instances::{Instance, Search, build};

const INSTANCES_PER_OP: usize = 3;
const ROWS: u32 = 48;

/// An instance, and where its scalars are in a row.
struct Case {
    instance: Instance,
    operands: Vec<Vec<Cell>>,
    results: Vec<Cell>,
}

#[test]
fn every_op_with_a_value_gives_the_same_on_both_engines() {
    if !llvm_peer::is_installed() {
        return;
    }
    let mut random = Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let mut module = Module::new(&Registry::spirv(), TargetEnv::Vulkan1_1);
    let instances = find_all(&mut module, &mut random);
    add_shader(&mut module, &instances).unwrap();
    let shader = Shader::new(&module).unwrap();
    let (cases, row_size) = locate(&shader, instances);

    // The second half of the rows may leave ops undefined. LLVM must still give what the primitives do.
    let mut rows = vec![0u8; 2 * ROWS as usize * row_size];
    for (position, row) in rows.chunks_mut(row_size).enumerate() {
        for case in &cases {
            let is_ready = |row: &[u8]| position >= ROWS as usize || case.evaluate(row).1;
            let found = (0..5000).any(|_| {
                case.operands.iter().flatten().for_each(|&cell| write(row, cell, input(cell.scalar, &mut random)));
                is_ready(row)
            });
            assert!(found, "no input was found for {}", case.instance.kind.name());
        }
    }
    let (mut interpreted, mut compiled) = (rows.clone(), rows);
    shader.dispatch([ROWS, 1, 1]).bind_mut((0, 0), &mut interpreted).run().unwrap();
    shader.dispatch([2 * ROWS, 1, 1]).engine(Engine::Llvm).bind_mut((0, 0), &mut compiled).run().unwrap();

    let mut differences = Vec::new();
    for case in &cases {
        let rows = interpreted.chunks(row_size).zip(compiled.chunks(row_size));
        differences.extend(rows.enumerate().find_map(|(position, (theirs, ours))| {
            let wanted = if position < ROWS as usize { read(theirs, &case.results) } else { case.evaluate(theirs).0 };
            let found = read(ours, &case.results);
            let agree = case
                .results
                .iter()
                .zip(wanted.iter().zip(&found))
                .all(|(cell, (&a, &b))| case.agree(cell.scalar, a, b));
            (!agree).then(|| {
                let (name, inputs) = (case.instance.kind.name(), read(ours, &case.operands.concat()));
                let types: Vec<String> = case.instance.types.iter().map(|&ty| module.show_type(ty)).collect();
                format!("{name} {types:?} of {inputs:x?}: LLVM gives {found:x?}, not {wanted:x?}")
            })
        }));
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn find_all(module: &mut Module, random: &mut Rng) -> Vec<Instance> {
    let (search, mut all, mut missed) = (Search::new(module), Vec::new(), Vec::new());
    for kind in module.registry().definitions().to_vec().into_iter().filter(|kind| has_value(kind)) {
        let found = search.find(module, kind, INSTANCES_PER_OP, random);
        missed.extend(found.is_empty().then_some(kind.name()));
        all.extend(found);
    }
    assert_eq!(missed, [""; 0], "no instance of these ops was found");
    assert!(all.len() > 600, "only {} instances were found", all.len());
    all
}

fn add_shader(m: &mut Module, instances: &[Instance]) -> Result<(), Error> {
    let members: Vec<(&str, Type)> = instances.iter().flat_map(|it| &it.types).map(|&ty| ("", ty)).collect();
    let row = m.structure("Row", &members);
    let rows = m.runtime_array(row);
    let (block, ids) = (m.structure("Rows", &[("rows", rows)]), m.type_of::<[u32; 3]>());
    let (data, id) = (m.global("data", StorageClass::StorageBuffer, block)?, m.global("id", StorageClass::Input, ids)?);
    m.decorate(data, [Decoration::DescriptorSet(0), Decoration::Binding(0)]);
    m.decorate(id, [Decoration::BuiltIn(BuiltIn::GlobalInvocationId)]);
    let main = m.func("main", &[], None)?;
    m.entry_point(ExecutionModel::GLCompute, main, [ExecutionMode::LocalSize(1, 1, 1)])?;

    let b = &mut m.body(main);
    let (zero, id, mut positions) = (b.constant(0u32), Load::build(b, id)?, 0u32..);
    let index = CompositeExtract::build(b, id, &[0])?;
    let row = AccessChain::build(b, data, &[zero, index])?;
    let mut member = |b: &mut Builder<'_>| {
        let position = b.constant(positions.next().unwrap());
        AccessChain::build(b, row, &[position])
    };
    for Instance { kind, types, .. } in instances {
        let operands = types[1..].iter().map(|_| member(b).and_then(|pointer| Load::build(b, pointer)));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        let (op, place) = (build(b, kind, &operands, types[types.len() - 1])?, member(b)?);
        Store::build(b, place, b.results(op)[0])?;
    }
    Return::build(b).map(drop)
}

/// The cases, and the size of a row.
fn locate(shader: &Shader, instances: Vec<Instance>) -> (Vec<Case>, usize) {
    let Some(Contents::One(block)) = shader.contents((0, 0).into()) else { panic!("the shader has a buffer") };
    let (_, stride, row) = block.tail().unwrap();
    let mut members = row.children().map(|(start, member)| {
        member.cells().into_iter().map(|cell| Cell { offset: start + cell.offset, ..cell }).collect::<Vec<_>>()
    });
    let case = |instance: Instance| {
        let operands = members.by_ref().take(instance.types.len() - 1).collect();
        Case { instance, operands, results: members.next().unwrap() }
    };
    (instances.into_iter().map(case).collect(), stride as usize)
}

impl Case {
    /// What the primitives give for the operands in `row`, and whether the op is defined for those.
    fn evaluate(&self, row: &[u8]) -> (Vec<u64>, bool) {
        let (program, mut registers) = (&self.instance.program, Vec::new());
        program.fill(&mut registers, &|operand, leaf| Some(self.operands[operand][leaf].read(row)));
        let results = program.results.iter().map(|&at| registers[at as usize].unwrap_or(0)).collect();
        (results, program.outputs(&registers).all(|bits| bits.is_some()))
    }

    /// Any NaN is as good as another, and two libraries may differ in the last bits of an approximate function.
    fn agree(&self, scalar: Scalar, a: u64, b: u64) -> bool {
        let is_approximate =
            |source| matches!(source, Source::Apply(it, _) if it.signature().2 == Gives::Approximation);
        let (x, y) = (to_f64(scalar, a), to_f64(scalar, b));
        // OpenCL allows its loosest functions, such as `tgamma`, 16 units in the last place.
        let is_near = a.abs_diff(b) <= 16 || (x - y).abs() < 1e-14;
        let may_differ = self.instance.program.steps.iter().any(|step| is_approximate(step.source));
        a == b || scalar.is_float() && (x.is_nan() && y.is_nan() || may_differ && is_near)
    }
}

fn read(row: &[u8], cells: &[Cell]) -> Vec<u64> {
    cells.iter().map(|cell| cell.read(row)).collect()
}

fn write(row: &mut [u8], cell: Cell, bits: u64) {
    let size = cell.scalar.width().div_ceil(8) as usize;
    row[cell.offset as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
}

/// An edge case, a small number, or any bits.
fn input(scalar: Scalar, random: &mut Rng) -> u64 {
    let floats = [0.0, -0.0, 0.5, 1.0, -1.0, 2.5, 65520.0, 2147483648.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let integers = [0, 1, 2, u64::MAX, scalar.mask() >> 1, !(scalar.mask() >> 1), scalar.width().into()];
    let bits = match (random.u8(..3), scalar.is_float()) {
        (0, true) => from_f64(scalar, floats[random.usize(..floats.len())]),
        (0, false) => integers[random.usize(..integers.len())],
        (1, true) => from_f64(scalar, random.f64() * 6.0 - 3.0),
        (1, false) => random.i64(-3..12).cast_unsigned(),
        _ => random.u64(..),
    };
    bits & scalar.mask()
}
