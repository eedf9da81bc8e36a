//! The ops that invocations run together, as barriers, reductions and reads of another's value.

use opsmith_ir::Trait;
use opsmith_ir::semantics::{Primitive, Program, Scalar, has_update};
use opsmith_spirv::enums::{GroupOperation, Scope};
use opsmith_spirv::ops::{
    GroupBroadcast, GroupNonUniformAllEqual, GroupNonUniformBallot, GroupNonUniformBallotBitCount,
    GroupNonUniformBallotBitExtract, GroupNonUniformBallotFindLSB, GroupNonUniformBallotFindMSB,
    GroupNonUniformBroadcast, GroupNonUniformBroadcastFirst, GroupNonUniformElect, GroupNonUniformInverseBallot,
    GroupNonUniformQuadBroadcast, GroupNonUniformQuadSwap, GroupNonUniformRotateKHR, GroupNonUniformShuffle,
    GroupNonUniformShuffleDown, GroupNonUniformShuffleUp, GroupNonUniformShuffleXor, SubgroupAllEqualKHR,
    SubgroupBallotKHR, SubgroupFirstInvocationKHR, SubgroupReadInvocationKHR,
};

use super::{Outcome, Translation};
use crate::writer::{I32, I64, Writer};
use crate::{Among, Does, Fact, MAX_SUBGROUP_SIZE, Register, Span, unsupported};

const WAITS_FOR_SCOPE: Trait = Trait::named("WaitsForScope");

/// Gives the position to read from, by the invocation's own and the op's operand.
type Source = fn(&mut Writer, Register, Register) -> Register;

impl Writer {
    /// The position of the invocation in its subgroup.
    pub(super) fn lane(&mut self) -> Register {
        let (index, size) = (self.fact(Fact::LocalIndex), self.fact(Fact::SubgroupSize));
        let low_bits = self.with(Primitive::Sub, size, 1);
        self.binary(Primitive::And, index, low_bits)
    }

    /// A 64-bit mask with only the bit at `position`.
    pub(super) fn bit(&mut self, position: Register) -> Register {
        let (one, position) = (self.constant(I64, 1), self.resize(position, I64));
        self.binary(Primitive::Shl, one, position)
    }

    /// The mask of the positions before this invocation's, or also of its own.
    pub(super) fn lanes_before(&mut self, with_own: bool) -> Register {
        let lane = self.lane();
        let own = self.bit(lane);
        let before = self.with(Primitive::Sub, own, 1);
        if with_own { self.binary(Primitive::Or, before, own) } else { before }
    }

    /// `mask`, without the bits that are past a subgroup's.
    pub(super) fn within_subgroup(&mut self, mask: Register) -> Register {
        let size = self.fact(Fact::SubgroupSize);
        let last = self.with(Primitive::Sub, size, 1);
        let last = self.bit(last);
        let past = self.binary(Primitive::Add, last, last);
        let all = self.with(Primitive::Sub, past, 1);
        self.binary(Primitive::And, mask, all)
    }

    /// A 64-bit mask as the four words of a ballot.
    pub(super) fn ballot(&mut self, mask: Register) -> Vec<Register> {
        let (high, zero) = (self.with(Primitive::LShr, mask, 32), self.constant(I32, 0));
        vec![self.resize(mask, I32), self.resize(high, I32), zero, zero]
    }

    /// Combines `value` over the subgroup by `And` or by `Or`.
    fn gather(&mut self, primitive: Primitive, value: Register) -> Register {
        let (scalar, mut combine) = (self.scalar(value), Writer::default());
        let (total, next) = (combine.input(scalar, 0, 0), combine.input(scalar, 1, 0));
        let result = combine.binary(primitive, total, next);
        let (combine, identity) =
            (combine.finish(vec![result]), if primitive == Primitive::And { scalar.mask() } else { 0 });
        self.add(scalar, Does::Reduce { among: Among::Subgroup, span: Span::All, value, combine, identity })
    }

    /// The mask of the active invocations in which `predicate` holds.
    fn vote(&mut self, predicate: Register) -> Register {
        let (lane, predicate) = (self.lane(), self.resize(predicate, I64));
        let lane = self.resize(lane, I64);
        let own = self.binary(Primitive::Shl, predicate, lane);
        self.gather(Primitive::Or, own)
    }

    fn first_active(&mut self) -> Register {
        let always = self.constant(Scalar::BOOL, 1);
        let active = self.vote(always);
        let first = self.unary(Primitive::TrailingZeros, active);
        self.resize(first, I32)
    }

    fn read(&mut self, among: Among, values: &[Register], lane: Register) -> Vec<Register> {
        values.iter().map(|&value| self.add(self.scalar(value), Does::ReadLane { among, value, lane })).collect()
    }

    /// The position in the invocation's own run of `size` that the low bits of `position` give.
    fn in_cluster(&mut self, position: Register, size: Register) -> Register {
        let (lane, low_bits) = (self.lane(), self.with(Primitive::Sub, size, 1));
        let change = self.binary(Primitive::Xor, lane, position);
        let change = self.binary(Primitive::And, change, low_bits);
        self.binary(Primitive::Xor, lane, change)
    }
}

impl Translation<'_, '_> {
    /// Nothing if it is another kind of op.
    pub(super) fn lanes(&mut self) -> Option<Outcome> {
        let (ir, op) = (self.ir, self.op);
        macro_rules! is {
            ($($view:ty),*) => { $(ir.is::<$view>(op))||* };
        }
        Some(if ir.has_trait(op, WAITS_FOR_SCOPE) {
            self.among().map(|among| {
                self.out.run(Does::Fence);
                self.out.run(Does::Barrier(among));
                Vec::new()
            })
        } else if has_update(ir.descriptor(op)) && self.pointer_position().is_none() {
            self.reduce()
        } else if is!(GroupNonUniformBroadcast, GroupNonUniformShuffle, SubgroupReadInvocationKHR) {
            self.shuffle(|_, _, id| id)
        } else if is!(GroupNonUniformShuffleXor) {
            self.shuffle(|out, lane, mask| out.binary(Primitive::Xor, lane, mask))
        } else if is!(GroupNonUniformShuffleUp) {
            self.shuffle(|out, lane, delta| out.binary(Primitive::Sub, lane, delta))
        } else if is!(GroupNonUniformShuffleDown) {
            self.shuffle(|out, lane, delta| out.binary(Primitive::Add, lane, delta))
        } else if is!(GroupNonUniformQuadBroadcast) {
            self.shuffle(|out, lane, index| {
                let quad = out.with(Primitive::And, lane, !3);
                out.binary(Primitive::Add, quad, index)
            })
        } else if is!(GroupNonUniformQuadSwap) {
            self.shuffle(|out, lane, direction| {
                let mask = out.with(Primitive::Add, direction, 1);
                out.binary(Primitive::Xor, lane, mask)
            })
        } else if is!(GroupNonUniformRotateKHR) {
            self.rotate()
        } else if is!(GroupBroadcast) {
            self.broadcast()
        } else if is!(GroupNonUniformBroadcastFirst, SubgroupFirstInvocationKHR) {
            self.of_first().map(|(_, first)| first)
        } else if is!(GroupNonUniformAllEqual, SubgroupAllEqualKHR) {
            self.all_equal()
        } else if is!(GroupNonUniformElect) {
            self.subgroup_data().map(|_| {
                let (lane, first) = (self.out.lane(), self.out.first_active());
                vec![self.out.binary(Primitive::Eq, lane, first)]
            })
        } else if is!(GroupNonUniformBallot, SubgroupBallotKHR) {
            self.subgroup_data().and_then(|data| self.scalar_operand(data)).map(|predicate| {
                let mask = self.out.vote(predicate);
                self.out.ballot(mask)
            })
        } else if is!(GroupNonUniformInverseBallot, GroupNonUniformBallotBitExtract) {
            self.test_bit()
        } else if is!(GroupNonUniformBallotBitCount) {
            self.count_bits()
        } else if is!(GroupNonUniformBallotFindLSB, GroupNonUniformBallotFindMSB) {
            self.find_bit(is!(GroupNonUniformBallotFindMSB))
        } else {
            return None;
        })
    }

    fn among(&self) -> Outcome<Among> {
        let Some(position) = self.position("execution_scope") else { return Ok(Among::Subgroup) };
        match self.ir.constant_bits(self.operand_value(position)?).map(|scope| Scope::from_value(scope as u32)) {
            Some(Scope::Subgroup) => Ok(Among::Subgroup),
            Some(Scope::Workgroup) => Ok(Among::Workgroup),
            Some(scope) => Err(unsupported(format_args!("the execution scope {scope:?}"))),
            None => Err(unsupported("an execution scope that is no constant")),
        }
    }

    /// The position of the operand after the scope.
    fn data(&self) -> usize {
        self.position("execution_scope").map_or(0, |scope| scope + 1)
    }

    /// The same, for an op that only a subgroup can run.
    fn subgroup_data(&self) -> Outcome<usize> {
        let refusal = || unsupported(format_args!("'{}' in a whole workgroup", self.ir.descriptor(self.op).name()));
        if self.among()? == Among::Subgroup { Ok(self.data()) } else { Err(refusal()) }
    }

    fn word(&mut self, position: usize) -> Outcome<Register> {
        self.scalar_operand(position).map(|number| self.out.resize(number, I32))
    }

    fn cluster_size(&self) -> Outcome<Option<u32>> {
        let Some(position) = self.position("cluster_size") else { return Ok(None) };
        let size = self.ir.constant_bits(self.operand_value(position)?).and_then(|size| u32::try_from(size).ok());
        let size = size.filter(|size| size.is_power_of_two());
        size.map(Some).ok_or_else(|| unsupported("a cluster size that is no constant power of two"))
    }

    /// `results`, which are undefined if a cluster of `size` does not fit in a subgroup.
    fn if_cluster_fits(&mut self, results: Vec<Register>, size: u32) -> Vec<Register> {
        let lanes = self.out.fact(Fact::SubgroupSize);
        let is_too_large = self.out.with(Primitive::ULess, lanes, size.into());
        results.into_iter().map(|result| self.out.undefined_if(result, is_too_large)).collect()
    }

    fn span(&self) -> Outcome<Span> {
        match self.ir.properties(self.op).find_map(|attr| self.ir.as_enum(attr?)) {
            None | Some(GroupOperation::Reduce) => Ok(Span::All),
            Some(GroupOperation::InclusiveScan) => Ok(Span::Inclusive),
            Some(GroupOperation::ExclusiveScan) => Ok(Span::Exclusive),
            Some(GroupOperation::ClusteredReduce) => {
                self.cluster_size()?.map(Span::Cluster).ok_or_else(|| self.refusal())
            }
            Some(other) => Err(unsupported(format_args!("the group operation {other:?}"))),
        }
    }

    /// An op with an `update` and an `identity`. Each component has a total of its own.
    fn reduce(&mut self) -> Outcome {
        let (ir, op, state) = (self.ir, self.op, self.result_type()?);
        let (among, span, data) = (self.among()?, self.span()?, self.data());
        let (values, scalars) = (self.operand(data)?, self.result_scalars()?);
        let programs = Program::updating(ir, op, state).zip(Program::identity(ir, op, state));
        let is_alike = values.iter().map(|&value| self.out.scalar(value)).eq(scalars);
        let (program, start) = programs.filter(|_| is_alike).ok_or_else(|| self.wrong_types())?;
        let (mut known, mut totals) = (Vec::new(), Vec::new());
        start.fill(&mut known, &|_, _| None);
        for ((leaf, value), identity) in values.into_iter().enumerate().zip(start.outputs(&known)) {
            let (mut combine, mut is_of_others) = (Writer::default(), false);
            let total = combine.part_of(&program, leaf, &mut |combine, scalar, operand, part| {
                is_of_others |= part != leaf || operand != data && operand != ir.operands(op).len();
                combine.input(scalar, usize::from(operand == data), 0)
            });
            let (combine, identity) = (combine.finish(vec![total]), identity.filter(|_| !is_of_others));
            let identity = identity.ok_or_else(|| self.wrong_types())?;
            totals.push(self.out.add(self.out.scalar(value), Does::Reduce { among, span, value, combine, identity }));
        }
        Ok(if let Span::Cluster(size) = span { self.if_cluster_fits(totals, size) } else { totals })
    }

    fn shuffle(&mut self, source: Source) -> Outcome {
        let data = self.subgroup_data()?;
        let (values, operand, lane) = (self.operand(data)?, self.word(data + 1)?, self.out.lane());
        let lane = source(&mut self.out, lane, operand);
        Ok(self.out.read(Among::Subgroup, &values, lane))
    }

    fn rotate(&mut self) -> Outcome {
        let (data, cluster) = (self.subgroup_data()?, self.cluster_size()?);
        let (values, delta, lane) = (self.operand(data)?, self.word(data + 1)?, self.out.lane());
        let size = match cluster {
            Some(size) => self.out.constant(I32, size.into()),
            None => self.out.fact(Fact::SubgroupSize),
        };
        let ahead = self.out.binary(Primitive::Add, lane, delta);
        let source = self.out.in_cluster(ahead, size);
        let results = self.out.read(Among::Subgroup, &values, source);
        Ok(self.if_cluster_fits(results, cluster.unwrap_or(1)))
    }

    fn broadcast(&mut self) -> Outcome {
        let (among, data) = (self.among()?, self.data());
        let (values, mut index) = (self.operand(data)?, self.out.constant(I32, 0));
        for (axis, coordinate) in self.operand(data + 1)?.into_iter().enumerate().rev() {
            let (size, coordinate) = (self.out.fact(Fact::GroupSize(axis as u8)), self.out.resize(coordinate, I32));
            let before = self.out.binary(Primitive::Mul, index, size);
            index = self.out.binary(Primitive::Add, before, coordinate);
        }
        Ok(self.out.read(among, &values, index))
    }

    /// The invocation's own operand, and that of the first active one.
    fn of_first(&mut self) -> Outcome<(Vec<Register>, Vec<Register>)> {
        let (own, lane) = (self.operand(self.subgroup_data()?)?, self.out.first_active());
        let first = self.out.read(Among::Subgroup, &own, lane);
        Ok((own, first))
    }

    fn all_equal(&mut self) -> Outcome {
        let ((own, first), mut all) = (self.of_first()?, self.out.constant(Scalar::BOOL, 1));
        for (own, first) in own.into_iter().zip(first) {
            let is_equal = self.out.binary(Primitive::Eq, own, first);
            all = self.out.binary(Primitive::And, all, is_equal);
        }
        Ok(vec![self.out.gather(Primitive::And, all)])
    }

    /// The bits of the op's ballot that stand for invocations.
    fn mask(&mut self) -> Outcome<Register> {
        let [low, high, ..] = self.operand(self.subgroup_data()?)?[..] else { return Err(self.wrong_types()) };
        let whole = self.join(low, high);
        Ok(self.out.within_subgroup(whole))
    }

    fn test_bit(&mut self) -> Outcome {
        let mask = self.mask()?;
        let position = match self.position("index") {
            Some(index) => self.word(index)?,
            None => self.out.lane(),
        };
        let (bit, size) = (self.out.bit(position), self.out.fact(Fact::SubgroupSize));
        let kept = self.out.binary(Primitive::And, mask, bit);
        let (is_set, is_inside) =
            (self.out.binary(Primitive::Eq, kept, bit), self.out.binary(Primitive::ULess, position, size));
        let is_outside = self.out.not(is_inside);
        Ok(vec![self.out.undefined_if(is_set, is_outside)])
    }

    fn count_bits(&mut self) -> Outcome {
        let mut mask = self.mask()?;
        if let span @ (Span::Inclusive | Span::Exclusive) = self.span()? {
            let counted = self.out.lanes_before(span == Span::Inclusive);
            mask = self.out.binary(Primitive::And, mask, counted);
        }
        let count = self.out.unary(Primitive::PopCount, mask);
        self.count_as_result(count)
    }

    fn find_bit(&mut self, is_highest: bool) -> Outcome {
        let mask = self.mask()?;
        let mut position =
            self.out.unary(if is_highest { Primitive::LeadingZeros } else { Primitive::TrailingZeros }, mask);
        if is_highest {
            position = self.out.with(Primitive::Xor, position, u64::from(MAX_SUBGROUP_SIZE - 1));
        }
        let is_empty = self.out.with(Primitive::Eq, mask, 0);
        let position = self.out.undefined_if(position, is_empty);
        self.count_as_result(position)
    }
}
