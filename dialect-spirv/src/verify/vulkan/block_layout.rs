//! The offsets and strides of buffers and push constants.

use opsmith_ir::{Op, Trait, Type, Value, View};
use opsmith_lean::{Collection, LeanSet, sort_by_key};

use super::storage::{EXPLICIT_LAYOUT, RUNTIME_ARRAYS};
use crate::enums::{DecorationKind as Kind, StorageClass as Class};
use crate::layout::Placed;
use crate::ops::{AbortKHR, BufferPointerEXT, Load, Store};
use crate::target::survey::{Facts, named_type};
use crate::type_model::Parts;
use crate::types::{MatrixType, RuntimeArrayType, StructType, UntypedPointerKHRType};
use crate::verify::{Checker, DERIVES_POINTER, LAID_OUT};
use crate::{Layout, Layouts, TypeLayout};

/// A vector of up to this many bytes must lie within one aligned run of them.
const STRADDLE: u32 = 16;

/// Checks types against one set of rules.
struct Blocks<'a> {
    checker: &'a Checker<'a>,
    layout: Layout,
    layouts: Layouts,
    /// Each type that has been met, with its offset in a run of [`STRADDLE`] bytes.
    seen: LeanSet<(Placed, u32)>,
    pending: Vec<(Placed, u32)>,
    /// The op through which the current type is in memory, and the storage class. A message is in none.
    user: (Op, Option<Class>),
}

impl Checker<'_> {
    pub(super) fn check_block_layouts(&self) {
        let (features, mut reported) = (self.env.layouts, LeanSet::new());
        let mut by_layout = [Layout::Std430, Layout::Std140, Layout::Scalar].map(|layout| {
            let (seen, pending) = Default::default();
            Blocks {
                checker: self,
                layout,
                layouts: Layouts::new(layout),
                seen,
                pending,
                user: (self.survey.module.into(), None),
            }
        });
        let mut laid_out = Vec::new();
        for &(ty, class, user) in &self.laid_out_types() {
            laid_out.push((ty, Some(class), user));
        }
        for abort in self.survey.all::<AbortKHR>() {
            laid_out.push((abort.message_type(self.ir), None, abort.id()));
        }
        for &(ty, class, user) in &laid_out {
            let is_uniform = class == Some(Class::Uniform) && self.survey.block_kind(ty) != Some(Kind::BufferBlock);
            let is_scalar =
                class.is_none_or(
                    |class| if class == Class::Workgroup { features.workgroup_scalar } else { features.scalar },
                );
            let blocks =
                &mut by_layout[if is_scalar { 2 } else { usize::from(is_uniform && !features.uniform_standard) }];
            blocks.user = (user, class);
            blocks.pending.push((Placed::alone(ty), 0));
            // One type can be met under several rules and at several offsets.
            let before = self.found.borrow().len();
            blocks.run();
            let mut found = self.found.borrow_mut();
            for fault in found.split_off(before) {
                if reported.insert((fault.message().to_owned(), fault.place().cloned())) {
                    found.push(fault);
                }
            }
        }
    }

    /// Each op that may take what an untyped pointer leads to for some type, and that type.
    fn untyped_views(&self) -> Vec<(Op, Type)> {
        let (ir, survey, mut views) = (self.ir, self.survey, Vec::new());
        if !survey.types.iter().any(|&(ty, _)| ir.cast_type::<UntypedPointerKHRType>(ty).is_some()) {
            return views;
        }
        for op in survey.with_trait(DERIVES_POINTER).chain(survey.with_trait(Trait::named("TakesWholeBuffer"))) {
            if let Some(named) = named_type(ir, op) {
                views.push((op, named));
            }
        }
        let mut add = |op: Op, moved: Value| {
            if survey.pointee(ir.value_type(ir.operands(op)[0])).is_none() {
                views.push((op, ir.value_type(moved)));
            }
        };
        for load in survey.all::<Load>() {
            add(load.id(), load.result(ir));
        }
        for store in survey.all::<Store>() {
            add(store.id(), store.value(ir));
        }
        views
    }

    /// Each type that is in memory that the client lays out, with an op that puts it there.
    fn laid_out_types(&self) -> Vec<(Type, Class, Op)> {
        let (ir, survey, mut all) = (self.ir, self.survey, Vec::new());
        for global in &survey.globals {
            let Some(data) = global.data else { continue };
            let is_checked = self.is(global.class, LAID_OUT) || global.class == Class::Workgroup;
            if is_checked && survey.block_kind(survey.without_arrays(data)).is_some() {
                all.push((survey.without_arrays(data), global.class, global.op));
            }
        }
        let mut pointers = survey.values_with(Facts::ADDRESS);
        for &(value, op) in &survey.constants {
            if survey.facts_of(value).has_any(Facts::ADDRESS) {
                pointers.push((value, op));
            }
        }
        for buffer in survey.all::<BufferPointerEXT>() {
            pointers.push((buffer.result(ir), buffer.id()));
        }
        for &(pointer, op) in &pointers {
            if let (Some(data), Some(class)) = (survey.pointee(ir.value_type(pointer)), survey.class_of(pointer)) {
                all.push((data, class, op));
            }
        }
        for &(op, data) in &self.untyped_views() {
            if let Some(class) = survey.class_of(ir.operands(op)[0])
                && !self.is(class, Trait::named("OwnedByInvocation"))
            {
                all.push((if self.is_block_array(data) { survey.without_arrays(data) } else { data }, class, op));
            }
        }
        // Only the member around a matrix says how that is laid out.
        let mut seen = LeanSet::new();
        all.retain(|&(ty, class, _)| {
            ir.cast_type::<MatrixType>(survey.innermost(ty)).is_none() && seen.insert((ty, class))
        });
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
        let TypeLayout { alignment, relaxed_alignment, extent, matrix_stride, .. } =
            *self.layouts.of_placed(self.checker.ir, placed).ok()?;
        let alignment = if self.checker.env.layouts.relaxed { relaxed_alignment } else { alignment };
        (!self.checker.env.layouts.unchecked).then_some(Span { alignment, extent, matrix_stride })
    }

    fn check_array(&mut self, array: Placed, element: Placed, base: u32) {
        let (checker, ty) = (self.checker, array.ty);
        let marks = checker.survey.type_marks(ty);
        let stride = marks.stride().and_then(|stride| stride.number);
        let what = match (stride, self.layout_of(array).zip(self.layout_of(element))) {
            (None, _) if marks.stride().is_some() || checker.survey.block_kind(element.ty).is_some() => None,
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
        if let Some(what) = what {
            self.fault(ty, format!("{} {what}", checker.type_name(ty)));
        }
        // Only the first element of an array of unknown length is sure to be there.
        let count = Parts::of(checker.ir, ty).and_then(Parts::count).unwrap_or(1);
        let offsets = (0..count.min(STRADDLE.into()) as u32)
            .map(|index| (base + index * (stride.unwrap_or(0) % STRADDLE)) % STRADDLE);
        self.pending.add_all(offsets.map(|offset| (element, offset)));
    }

    fn check_struct(&mut self, ty: StructType, base: u32) {
        let (checker, whole) = (self.checker, Type::from(ty));
        let mut members = Vec::new();
        for (position, (member, attrs)) in Placed::members(checker.ir, ty).enumerate() {
            let marks = checker.survey.marks_in(attrs);
            let is_matrix = checker.ir.cast_type::<MatrixType>(checker.survey.innermost(member.ty)).is_some();
            let lack = match marks.offset().and_then(|offset| offset.number) {
                None if marks.offset().is_some() => continue,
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
        for &(offset, position, member) in &members {
            self.pending.push((member, (base + offset % STRADDLE) % STRADDLE));
            let Some(span) = self.layout_of(member) else { continue };
            if let Some(what) = self.misplacement(member, span, offset, base, free) {
                let vuid = if free == u64::MAX { RUNTIME_ARRAYS } else { EXPLICIT_LAYOUT };
                self.fault_as(vuid, whole, format!("{} {what}", checker.member_name(whole, position)));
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
            let (stride, line) = span.matrix_stride.zip(self.line_size(member))?;
            if !stride.is_multiple_of(alignment) {
                Some(format!("has a matrix stride of {stride}, which is not a multiple of its alignment, {alignment}"))
            } else {
                (u64::from(stride) < line)
                    .then(|| format!("has a matrix stride of {stride}, but each row or column takes {line} bytes"))
            }
        }
    }

    /// The bytes in a column of the matrices of `member`, or in a row if they are row-major.
    fn line_size(&self, member: Placed) -> Option<u64> {
        let ir = self.checker.ir;
        let matrix = ir.cast_type::<MatrixType>(self.checker.survey.innermost(member.ty))?;
        let (column, columns) = (matrix.column_type(ir), matrix.column_count(ir).into());
        let count = if member.is_row_major { columns } else { Parts::of(ir, column)?.count()? };
        Some(count * u64::from(ir.bit_width(column)? / 8))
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
        self.fault_as(EXPLICIT_LAYOUT, ty, message);
    }

    fn fault_as(&self, vuid: &'static str, ty: Type, message: String) {
        let (checker, (user, class)) = (self.checker, self.user);
        let rules = match self.layout {
            Layout::Std430 => "base (std430)",
            Layout::Std140 => "extended (std140)",
            Layout::Scalar => "scalar",
        };
        let is_variable = checker.ir.result(user).is_some_and(|result| checker.survey.global(result).is_some());
        let through = if is_variable && class != Some(Class::PhysicalStorageBuffer) {
            format!(" through {}", checker.variable(user))
        } else {
            String::new()
        };
        let place = class.map_or("a message".to_owned(), |class| format!("{class:?}"));
        let note = format!("it is in {place}{through}, where Vulkan's {rules} alignment applies");
        checker.report_type(ty, user, checker.breach(vuid, message).with_note(note));
    }
}

/// What the checks need of a [`TypeLayout`].
#[derive(Clone, Copy)]
struct Span {
    alignment: u32,
    extent: u32,
    matrix_stride: Option<u32>,
}
