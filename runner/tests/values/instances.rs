//! Finds valid instances of an op, by offering its verifier mixes of types.

use fastrand::Rng;
use opsmith_ir::descriptor::{AttrKind, Quantifier};
use opsmith_ir::semantics::Program;
use opsmith_ir::{Descriptor, Draft, FloatKind, Signedness};
use opsmith_spirv::prelude::*;

/// An op that passes its rules, before it has operands.
pub(crate) struct Instance {
    pub(crate) kind: &'static Descriptor,
    /// The types of its operands, and last that of its result.
    pub(crate) types: Vec<Type>,
    pub(crate) program: Program,
}

/// The types of one scalar, in a fixed order of shapes.
type Family = Vec<Type>;

pub(crate) struct Search {
    families: Vec<Family>,
    /// A function that attempts are built in.
    scratch: Func,
}

impl Search {
    pub(crate) fn new(m: &mut Module) -> Search {
        let mut scalars = Vec::from([1, 8, 16, 32, 64].map(|width| m.int_type(width, Signedness::Signless)));
        scalars
            .extend([FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64].map(|kind| m.float_type(kind)));
        let family = |scalar| {
            let [two, three, four] = [2, 3, 4].map(|count| m.vector(scalar, count));
            let structs = [("", scalar), ("", Type::I32), ("Twin", scalar)]
                .map(|(name, second)| m.structure(name, &[("", scalar), ("", second)]));
            let matrices = (m.bit_width(scalar) == Some(32) && scalar != Type::I32)
                .then(|| [m.matrix(two, 2), m.matrix(three, 3)]);
            [scalar, two, three, four].into_iter().chain(structs).chain(matrices.into_iter().flatten()).collect()
        };
        Search { families: scalars.into_iter().map(family).collect(), scratch: m.func("scratch", &[], None).unwrap() }
    }

    /// At most `wanted` instances, on different scalars. Each has at most two types.
    pub(crate) fn find(
        &self,
        m: &mut Module,
        kind: &'static Descriptor,
        wanted: usize,
        random: &mut Rng,
    ) -> Vec<Instance> {
        let count = kind.operands().iter().map(|field| operand_count(field.quantifier)).sum::<usize>() + 1;
        let mut families: Vec<&Family> = self.families.iter().collect();
        random.shuffle(&mut families);
        // Most ops have one type, and most others a second that shares its scalar or its shape.
        for reach in 0..3 {
            let mut find_in = |family: &&Family| {
                let mut shapes: Vec<usize> = (0..family.len()).collect();
                random.shuffle(&mut shapes);
                shapes.into_iter().find_map(|shape| {
                    let mut others: Vec<Type> = match reach {
                        0 => vec![family[shape]],
                        1 => self.families.iter().filter_map(|it| it.get(shape)).chain(*family).copied().collect(),
                        _ => self.families.iter().flat_map(|it| &it[..4]).copied().collect(),
                    };
                    random.shuffle(&mut others);
                    // The first operand has the family's type. Each bit says whether a later place has the other.
                    let mixes = if reach == 0 { 0..1 } else { 1..1 << (count - 1) };
                    others.into_iter().flat_map(|other| mixes.clone().map(move |mix| (other, mix << 1))).find_map(
                        |(other, mix)| {
                            let types =
                                (0..count).map(|place| if mix >> place & 1 == 1 { other } else { family[shape] });
                            self.attempt(m, kind, types.collect())
                        },
                    )
                })
            };
            let found: Vec<Instance> = families.iter().filter_map(&mut find_in).take(wanted).collect();
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    fn attempt(&self, m: &mut Module, kind: &'static Descriptor, types: Vec<Type>) -> Option<Instance> {
        let b = &mut m.body(self.scratch);
        let operands: Vec<Value> = types[..types.len() - 1].iter().map(|&ty| b.reserve_value(ty)).collect();
        let op = build(b, kind, &operands, types[types.len() - 1]).ok()?;
        let program = Program::of(b, op);
        b.erase(op);
        Some(Instance { kind, types, program: program? })
    }
}

fn operand_count(quantifier: Quantifier) -> usize {
    if quantifier == Quantifier::Variadic { 2 } else { 1 }
}

/// Builds the op. A list of indices names the second part, or for two operands of one type some of each.
pub(crate) fn build(
    b: &mut Builder<'_>,
    kind: &'static Descriptor,
    operands: &[Value],
    result: Type,
) -> Result<Op, Error> {
    let mut draft = Draft::new(kind, Location::UNKNOWN);
    for (position, &operand) in operands.iter().enumerate() {
        draft.add_operand(position.min(kind.operands().len() - 1), operand);
    }
    for (position, field) in kind.attributes().iter().enumerate() {
        if field.quantifier == Quantifier::Variadic && matches!(field.kind, AttrKind::Integer(_)) {
            let is_shuffle = matches!(*operands, [lhs, rhs] if b.value_type(lhs) == b.value_type(rhs));
            let indices: Vec<Attr> =
                if is_shuffle { &[3, 0, 2][..] } else { &[1] }.iter().map(|&it| b.i32_attr(it)).collect();
            draft.set_property(position, b.array_attr(&indices));
        }
    }
    draft.result_types.push(result);
    b.insert(&draft)
}
