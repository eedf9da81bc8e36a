//! The built-ins of compute shaders and kernels, from the facts of an invocation.

use opsmith_ir::semantics::{Primitive, Scalar};
use opsmith_spirv::enums::BuiltIn;

use crate::writer::{I32, I64, Writer};
use crate::{Fact, Register};

impl Writer {
    /// The components of `built_in`, as integers of the type `scalar`.
    pub(super) fn built_in(&mut self, built_in: BuiltIn, scalar: Scalar, is_kernel: bool) -> Option<Vec<Register>> {
        let mut axes = |each: &dyn Fn(&mut Writer, u8) -> Register| (0..3).map(|axis| each(self, axis)).collect();
        let components: Vec<Register> = match built_in {
            BuiltIn::NumWorkgroups => axes(&|out, axis| out.fact(Fact::GroupCount(axis))),
            BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => {
                axes(&|out, axis| out.fact(Fact::GroupSize(axis)))
            }
            BuiltIn::WorkgroupId => axes(&|out, axis| out.fact(Fact::GroupId(axis))),
            BuiltIn::LocalInvocationId => axes(&|out, axis| out.fact(Fact::LocalId(axis))),
            BuiltIn::GlobalInvocationId => axes(&Writer::global_id),
            BuiltIn::GlobalSize => axes(&Writer::global_size),
            BuiltIn::GlobalOffset => axes(&|out, _| out.constant(I32, 0)),
            BuiltIn::LocalInvocationIndex => vec![self.fact(Fact::LocalIndex)],
            BuiltIn::GlobalLinearId => vec![self.global_index()],
            BuiltIn::WorkDim => vec![self.dimensions()],
            BuiltIn::DeviceIndex => vec![self.constant(I32, 0)],
            BuiltIn::SubgroupSize if is_kernel => vec![self.own_subgroup_size()],
            BuiltIn::SubgroupSize | BuiltIn::SubgroupMaxSize => vec![self.fact(Fact::SubgroupSize)],
            BuiltIn::SubgroupLocalInvocationId => vec![self.lane()],
            BuiltIn::SubgroupId => {
                let (index, size) = (self.fact(Fact::LocalIndex), self.fact(Fact::SubgroupSize));
                vec![self.binary(Primitive::UDiv, index, size)]
            }
            BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => {
                let (all, size) = (self.invocations(), self.fact(Fact::SubgroupSize));
                let last = self.with(Primitive::Sub, all, 1);
                let last = self.binary(Primitive::UDiv, last, size);
                vec![self.with(Primitive::Add, last, 1)]
            }
            BuiltIn::SubgroupEqMask => {
                let lane = self.lane();
                let own = self.bit(lane);
                self.ballot(own)
            }
            BuiltIn::SubgroupLtMask | BuiltIn::SubgroupLeMask => {
                let before = self.lanes_before(built_in == BuiltIn::SubgroupLeMask);
                self.ballot(before)
            }
            BuiltIn::SubgroupGeMask | BuiltIn::SubgroupGtMask => {
                let before = self.lanes_before(built_in == BuiltIn::SubgroupGtMask);
                let after = self.not(before);
                let after = self.within_subgroup(after);
                self.ballot(after)
            }
            _ => return None,
        };
        Some(components.into_iter().map(|component| self.resize(component, scalar)).collect())
    }

    fn global_id(&mut self, axis: u8) -> Register {
        let [group, size, local] = [Fact::GroupId, Fact::GroupSize, Fact::LocalId].map(|fact| self.fact(fact(axis)));
        let before = self.binary(Primitive::Mul, group, size);
        self.binary(Primitive::Add, before, local)
    }

    fn global_size(&mut self, axis: u8) -> Register {
        let (count, size) = (self.fact(Fact::GroupCount(axis)), self.fact(Fact::GroupSize(axis)));
        self.binary(Primitive::Mul, count, size)
    }

    fn global_index(&mut self) -> Register {
        (0..3).rev().fold(self.constant(I64, 0), |index, axis| {
            let [size, id] = [self.global_size(axis), self.global_id(axis)].map(|number| self.resize(number, I64));
            let before = self.binary(Primitive::Mul, index, size);
            self.binary(Primitive::Add, before, id)
        })
    }

    /// The axes up to the last that has more than one invocation.
    fn dimensions(&mut self) -> Register {
        (1..3).fold(self.constant(I32, 1), |fewer, axis| {
            let (size, more) = (self.global_size(axis), self.constant(I32, u64::from(axis) + 1));
            let is_flat = self.with(Primitive::Eq, size, 1);
            self.select(is_flat, fewer, more)
        })
    }

    /// How many a workgroup has.
    fn invocations(&mut self) -> Register {
        let [x, y, z] = [0, 1, 2].map(|axis| self.fact(Fact::GroupSize(axis)));
        let plane = self.binary(Primitive::Mul, x, y);
        self.binary(Primitive::Mul, plane, z)
    }

    /// In OpenCL, the last subgroup of a workgroup knows that it is short.
    fn own_subgroup_size(&mut self) -> Register {
        let (all, index, lane) = (self.invocations(), self.fact(Fact::LocalIndex), self.lane());
        let (first, full) = (self.binary(Primitive::Sub, index, lane), self.fact(Fact::SubgroupSize));
        let rest = self.binary(Primitive::Sub, all, first);
        let is_short = self.binary(Primitive::ULess, rest, full);
        self.select(is_short, rest, full)
    }
}
