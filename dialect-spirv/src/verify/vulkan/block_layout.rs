//! The offsets and strides of buffers and push constants.

use opsmith_ir::__private::sort_by_key;
use opsmith_ir::{Diagnostic, ErrorKind, Op, Type};
use rustc_hash::FxHashSet;

use crate::enums::{DecorationKind as Kind, StorageClass as Class};
use crate::layout::{Placed, storage_of};
use crate::target::survey::Facts;
use crate::type_model::Parts;
use crate::types::{MatrixType, RuntimeArrayType, StructType, UntypedPointerKHRType};
use crate::verify::{ACCESSES_MEMORY, Checker, DERIVES_POINTER, LAID_OUT};
use crate::{Layout, Layouts, TypeLayout};

/// A vector of up to this many bytes must lie within one aligned run of them.
const STRADDLE: u32 = 16;

/// Checks types against one set of rules.
struct Blocks<'a> {
    checker: &'a Checker<'a>,
    layout: Layout,
    layouts: Layouts,
    /// Each type that has been met, with its offset in a run of [`STRADDLE`] bytes.
    seen: FxHashSet<(Placed, u32)>,
    pending: Vec<(Placed, u32)>,
    /// The op through which the current type is in memory, and the storage class.
    user: (Op, Class),
}

impl Checker<'_> {
    pub(super) fn check_block_layouts(&self) {
        let (features, mut reported) = (self.env.layouts, FxHashSet::default());
        let mut by_layout = [Layout::Std430, Layout::Std140, Layout::Scalar].map(|layout| {
            let (seen, pending) = Default::default();
            Blocks {
                checker: self,
                layout,
                layouts: Layouts::new(layout),
                seen,
                pending,
                user: (self.survey.module.into(), Class::Uniform),
            }
        });
        for (ty, class, user) in self.laid_out_types() {
            let is_uniform = class == Class::Uniform && self.survey.block_kind(ty) != Some(Kind::BufferBlock);
            let is_scalar = if class == Class::Workgroup { features.workgroup_scalar } else { features.scalar };
            let blocks =
                &mut by_layout[if is_scalar { 2 } else { usize::from(is_uniform && !features.uniform_standard) }];
            blocks.user = (user, class);
            blocks.pending.push((Placed::alone(ty), 0));
            // One type can be met under several rules and at several offsets.
            let before = self.found.borrow().len();
            blocks.run();
            let mut found = self.found.borrow_mut();
            let new = found.split_off(before);
            found.extend(
                new.into_iter().filter(|fault| reported.insert((fault.message().to_owned(), fault.place().cloned()))),
            );
        }
    }

    /// Each type that is in memory that the client lays out, with an op that puts it there.
    fn laid_out_types(&self) -> Vec<(Type, Class, Op)> {
        let (ir, survey) = (self.ir, self.survey);
        let is_laid_out = |class| self.is(class, LAID_OUT);
        let variables = survey.globals.iter().filter_map(|global| {
            let block = survey.without_arrays(global.data?);
            let is_checked = is_laid_out(global.class) || global.class == Class::Workgroup;
            (is_checked && survey.block_kind(block).is_some()).then_some((block, global.class, global.op))
        });
        let mut all: Vec<_> = variables.collect();
        if survey.types.iter().any(|&(ty, _)| storage_of(ir, ty) == Some(Class::PhysicalStorageBuffer)) {
            all.extend(survey.with_trait(ACCESSES_MEMORY).chain(survey.with_trait(DERIVES_POINTER)).filter_map(|op| {
                let pointer = self.base_of(op).or(ir.operands(op).first().copied())?;
                let class = survey.class_of(pointer).filter(|&class| class == Class::PhysicalStorageBuffer)?;
                Some((survey.pointee(ir.value_type(pointer))?, class, op))
            }));
        }
        if survey.types.iter().any(|&(ty, _)| ir.cast_type::<UntypedPointerKHRType>(ty).is_some()) {
            all.extend(survey.with_trait(DERIVES_POINTER).filter_map(|op| {
                let class = survey.class_of(ir.result(op)?).filter(|&class| is_laid_out(class))?;
                let base = ir.properties(op).flatten().find_map(|property| property.as_type())?;
                let is_block = survey.facts(base).has_any(Facts::BLOCK);
                Some((if is_block { survey.without_arrays(base) } else { base }, class, op))
            }));
        }
        all
    }
}

impl Blocks<'_> {
    fn run(&mut self) {
        let ir = self.checker.ir;
        while let Some((placed, base)) = self.pending.pop() {
            if !self.seen.insert((placed, base)) {
                continue;
            }
            if let Some(element) = placed.element(ir) {
                self.check_array(placed, element, base);
            } else if let Some(ty) = ir.cast_type(placed.ty) {
                self.check_struct(ty, base);
            }
        }
    }

    /// The layout of `placed`, unless offsets and strides go unchecked or it has none.
    fn layout_of(&mut self, placed: Placed) -> Option<Span> {
        let TypeLayout { alignment, extent, matrix_stride, .. } =
            *self.layouts.of_placed(self.checker.ir, placed).ok()?;
        (!self.checker.env.layouts.unchecked).then_some(Span { alignment, extent, matrix_stride })
    }

    fn check_array(&mut self, array: Placed, element: Placed, base: u32) {
        let (checker, ty) = (self.checker, array.ty);
        let marks = checker.survey.type_marks(ty);
        let stride = marks.number(Kind::ArrayStride);
        let what = match (stride, self.layout_of(array).zip(self.layout_of(element))) {
            (None, _) if marks.has(Kind::ArrayStrideIdEXT) || checker.survey.block_kind(element.ty).is_some() => None,
            (None, _) => Some("needs an ArrayStride".to_owned()),
            (Some(0), _) => Some("cannot have a stride of 0".to_owned()),
            (Some(stride), Some((whole, _))) if stride % whole.alignment != 0 => {
                Some(format!("has a stride of {stride}, which is not a multiple of its alignment, {}", whole.alignment))
            }
            (Some(stride), Some((_, part))) if stride < part.extent => {
                Some(format!("has a stride of {stride}, but each element takes {} bytes", part.extent))
            }
            _ => None,
        };
        what.into_iter().for_each(|what| self.fault(ty, format!("{} {what}", checker.type_name(ty))));
        let count = Parts::of(checker.ir, ty).and_then(Parts::count).unwrap_or(STRADDLE.into());
        let offsets = (0..count.min(STRADDLE.into()) as u32)
            .map(|index| (base + index * (stride.unwrap_or(0) % STRADDLE)) % STRADDLE);
        self.pending.extend(offsets.map(|offset| (element, offset)));
    }

    fn check_struct(&mut self, ty: StructType, base: u32) {
        let (checker, whole) = (self.checker, Type::from(ty));
        let mut members = Vec::new();
        for (position, (member, attrs)) in Placed::members(checker.ir, ty).enumerate() {
            let marks = checker.survey.marks_in(attrs);
            let is_matrix = checker.ir.cast_type::<MatrixType>(checker.survey.innermost(member.ty)).is_some();
            let lack = match marks.number(Kind::Offset) {
                None if marks.has(Kind::OffsetIdEXT) => continue,
                None => "an Offset",
                _ if is_matrix && member.matrix_stride.unwrap_or(0) == 0 => "a MatrixStride above 0",
                _ if is_matrix && !marks.has(Kind::RowMajor) && !marks.has(Kind::ColMajor) => "RowMajor or ColMajor",
                Some(offset) => {
                    members.push((offset, position, member));
                    continue;
                }
            };
            self.fault(whole, format!("{} needs {lack}", checker.member_name(whole, position)));
        }
        sort_by_key(&mut members, |&(offset, position, _)| (offset, position));
        let mut free = 0;
        for (offset, position, member) in members {
            self.pending.push((member, (base + offset % STRADDLE) % STRADDLE));
            let Some(span) = self.layout_of(member) else { continue };
            if let Some(what) = self.misplacement(member, span, offset, base, free) {
                self.fault(whole, format!("{} {what}", checker.member_name(whole, position)));
            }
            free = self.end_of(member, span, offset);
        }
    }

    /// What is wrong with a member at `offset` in a struct at `base`, whose earlier members end at `free`.
    fn misplacement(&self, member: Placed, span: Span, offset: u32, base: u32, free: u64) -> Option<String> {
        let ir = self.checker.ir;
        let is_relaxed = self.checker.env.layouts.relaxed && self.layout != Layout::Scalar;
        let component = match Parts::of(ir, member.ty) {
            Some(Parts::Components(component, _)) if is_relaxed => ir.bit_width(component).map(|bits| bits.div_ceil(8)),
            _ => None,
        };
        let (alignment, start) = (component.unwrap_or(span.alignment), (base + offset % STRADDLE) % STRADDLE);
        if !offset.is_multiple_of(alignment) {
            Some(format!("is at offset {offset}, which is not a multiple of its alignment, {alignment}"))
        } else if free == u64::MAX {
            Some(format!("is at offset {offset}, after a runtime array"))
        } else if u64::from(offset) < free {
            Some(format!("is at offset {offset}, but the member before it takes the bytes up to {free}"))
        } else if component.is_some() && start != 0 && start.saturating_add(span.extent) > STRADDLE {
            Some(format!("is a vector at offset {offset}, where it straddles a multiple of {STRADDLE} bytes"))
        } else {
            let stride = span.matrix_stride.filter(|stride| stride % alignment != 0)?;
            Some(format!("has a matrix stride of {stride}, which is not a multiple of its alignment, {alignment}"))
        }
    }

    /// The first offset that a member leaves for the next.
    fn end_of(&self, member: Placed, span: Span, offset: u32) -> u64 {
        let (ir, end) = (self.checker.ir, u64::from(offset) + u64::from(span.extent));
        match Parts::of(ir, member.ty) {
            _ if ir.cast_type::<RuntimeArrayType>(member.ty).is_some() => u64::MAX,
            // spirv-val lets a member follow the last row directly.
            _ if member.is_row_major && ir.cast_type::<MatrixType>(member.ty).is_some() => end,
            Some(Parts::Elements(..) | Parts::Members(_)) if self.layout != Layout::Scalar => {
                end.next_multiple_of(span.alignment.into())
            }
            _ => end,
        }
    }

    fn fault(&self, ty: Type, message: String) {
        let (checker, (user, class)) = (self.checker, self.user);
        let rules = match self.layout {
            Layout::Std430 => "base (std430)",
            Layout::Std140 => "extended (std140)",
            Layout::Scalar => "scalar",
        };
        let is_variable = checker.ir.result(user).is_some_and(|result| checker.survey.global(result).is_some());
        let through = if is_variable && class != Class::PhysicalStorageBuffer {
            format!(" through {}", checker.variable(user))
        } else {
            String::new()
        };
        let note = format!("it is in {class:?}{through}, where Vulkan's {rules} alignment applies");
        checker.report_type(ty, user, Diagnostic::new(ErrorKind::Target, message).with_note(note));
    }
}

/// What the checks need of a [`TypeLayout`].
#[derive(Clone, Copy)]
struct Span {
    alignment: u32,
    extent: u32,
    matrix_stride: Option<u32>,
}
