//! Cooperative matrices: the functions that their ops call, their transposition, and the workgroups that share them.

use opsmith_ir::{Ir, Op, Trait, Type, TypeData, Value, View};

use crate::enums::{
    CooperativeMatrixUse, DecorationKind, Scope, StorageClass, TensorAddressingOperandsKind as Addressing,
};
use crate::hooks::function::signature;
use crate::ops::{CooperativeMatrixLoadTensorNV, CooperativeMatrixPerElementOpEXT, CooperativeMatrixReduceEXT};
use crate::type_model::{Parts, storage_of};
use crate::types::{ArrayType, CooperativeMatrixKHRType as MatrixType, TensorLayoutNVType};
use crate::verify::Checker;

const MAY_TRANSPOSE: Trait = Trait::named("MayTranspose");
const SIZES_WORKGROUP: Trait = Trait::named("SizesWorkgroup");
const TRANSPOSE: DecorationKind = DecorationKind::CooperativeMatrixTransposeEXT;

impl Checker<'_> {
    pub(super) fn check_cooperative_ops(&self) {
        let (ir, survey) = (self.ir, self.survey);
        for &op in &survey.decorated_ops {
            if !survey.marks(op).has(TRANSPOSE) {
                continue;
            }
            if converted_matrices(ir, op).is_none() {
                self.fault(
                    op,
                    format!("only a conversion of a cooperative matrix can be decorated with {TRANSPOSE:?}"),
                );
            }
        }
        if survey.types.iter().all(|&(ty, _)| ir.cast_type::<MatrixType>(ty).is_none()) {
            return;
        }
        self.check_workgroup_matrices();
        for op in survey.with_trait(MAY_TRANSPOSE) {
            self.check_transposition(op);
        }
        for op in survey.all::<CooperativeMatrixReduceEXT>() {
            self.check_reduction(op);
        }
        for op in survey.all::<CooperativeMatrixPerElementOpEXT>() {
            self.check_per_element(op);
        }
        for op in survey.all::<CooperativeMatrixLoadTensorNV>() {
            self.check_decoding(op);
        }
    }

    /// The size of a workgroup that shares a matrix must be known where the module is compiled.
    fn check_workgroup_matrices(&self) {
        let ir = self.ir;
        let is_shared =
            |matrix: MatrixType| ir.constant_bits(matrix.scope(ir)) == Some(Scope::Workgroup.value().into());
        let Some(&(ty, user)) = self.survey.types.iter().find(|&&(ty, _)| ir.cast_type(ty).is_some_and(is_shared))
        else {
            return;
        };
        let is_sized = |function| self.entries.modes_of(function).iter().any(|&mode| self.is(mode, SIZES_WORKGROUP));
        for entry in &self.entries.list {
            if is_sized(entry.function) {
                continue;
            }
            let (matrix, entry) = (self.type_name(ty), self.entry_name(entry.op));
            self.type_fault(
                ty,
                user,
                format!("{matrix} has Workgroup scope, so a mode must give the size for {entry}"),
            );
        }
    }

    fn check_transposition(&self, op: Op) {
        let ir = self.ir;
        let Some((from, to)) = converted_matrices(ir, op) else { return };
        let differ = |one, other| ir.constant_bits(one).zip(ir.constant_bits(other)).is_some_and(|(a, b)| a != b);
        let is_accumulator = |matrix: MatrixType| {
            Some(ir.constant_bits(matrix.r#use(ir))? == CooperativeMatrixUse::MatrixAccumulatorKHR.value().into())
        };
        let fault = |what: &str| self.fault(op, format!("{} {what} {TRANSPOSE:?}", self.op_name(op)));
        if !self.survey.marks(op).has(TRANSPOSE) {
            if differ(from.rows(ir), to.rows(ir)) || differ(from.columns(ir), to.columns(ir)) {
                fault("can swap a matrix's rows and columns only if it is decorated with");
            }
        } else if differ(from.rows(ir), to.columns(ir)) || differ(from.columns(ir), to.rows(ir)) {
            fault("must swap the matrix's rows and columns, since it is decorated with");
        } else if is_accumulator(from) == Some(false) || is_accumulator(to) == Some(true) {
            fault("must give an accumulator another use, since it is decorated with");
        }
    }

    fn check_reduction(&self, op: CooperativeMatrixReduceEXT) {
        let (ir, element) = (self.ir, element_of(self.ir, op.matrix(self.ir)));
        if signature(ir, op.combine_func(ir)) != (&[element; 2][..], &[element][..]) {
            let wanted = format!("take two of {} and give one", ir.show_type(element));
            self.callee_fault(op.id(), op.combine_func(ir), &wanted);
        }
    }

    /// The function is given an element of each further matrix, and any other argument as it is.
    fn check_per_element(&self, op: CooperativeMatrixPerElementOpEXT) {
        let (ir, matrix) = (self.ir, op.matrix(self.ir));
        let element = element_of(ir, matrix);
        let is_unlike = |&argument: &Value| {
            let ty = ir.value_type(argument);
            matches!(Parts::of(ir, ty), Some(Parts::Share(_))) && ty != ir.value_type(matrix)
        };
        if op.arguments(ir).iter().any(is_unlike) {
            return self.fault(op, format!("the matrices that {} takes must have one type", self.op_name(op.id())));
        }
        let mut passed = vec![element_of(ir, matrix)];
        for &argument in op.arguments(ir) {
            passed.push(element_of(ir, argument));
        }
        let fits = match signature(ir, op.func(ir)) {
            (&[row, column, ref rest @ ..], &[result]) => {
                is_word(ir, row) && is_word(ir, column) && passed == rest && result == element
            }
            _ => false,
        };
        if !fits {
            let element = ir.show_type(element);
            let wanted =
                format!("take two 32-bit integers, an {element} and the further operands, and give an {element}");
            self.callee_fault(op.id(), op.func(ir), &wanted);
        }
    }

    fn check_decoding(&self, op: CooperativeMatrixLoadTensorNV) {
        let (ir, element) = (self.ir, element_of(self.ir, op.object(self.ir)));
        let mask = op.tensor_addressing_operands(ir).kind();
        let ids = ir.operand_field(op.id(), ir.descriptor(op.id()).operands().len() - 1);
        let layout = ir.cast_type::<TensorLayoutNVType>(ir.value_type(op.tensor_layout(ir)));
        let rank = layout.and_then(|layout| ir.constant_bits(layout.dim(ir)));
        let is_coordinate = |&ty: &Type| match ir.cast_type::<ArrayType>(ty).and(Parts::of(ir, ty)) {
            Some(Parts::Elements(item, count)) => is_word(ir, item) && count.zip(rank).is_none_or(|(a, b)| a == b),
            _ => false,
        };
        let mut ids = ids.iter();
        for bit in [Addressing::TensorView, Addressing::DecodeFunc, Addressing::DecodeVectorFunc] {
            let id = if mask.contains(bit) { ids.next() } else { None };
            let (Some(&function), false) = (id, bit == Addressing::TensorView) else { continue };
            let (inputs, results) = signature(ir, function);
            let gives_elements = match *results {
                [result] if bit == Addressing::DecodeFunc => result == element,
                [result] => match Parts::of(ir, result) {
                    Some(Parts::Components(component, None | Some(2 | 4 | 8))) => component == element,
                    _ => false,
                },
                _ => false,
            };
            let takes_block = inputs.len() == 3
                && storage_of(ir, inputs[0]) == Some(StorageClass::PhysicalStorageBuffer)
                && inputs[1..].iter().all(is_coordinate);
            if !gives_elements {
                let amount = if bit == Addressing::DecodeFunc { "one" } else { "a vector of 2, 4 or 8" };
                self.callee_fault(op.id(), function, &format!("give {amount} of {}", ir.show_type(element)));
            } else if !takes_block {
                let wanted =
                    "take a PhysicalStorageBuffer pointer, and two arrays of a 32-bit integer for each dimension";
                self.callee_fault(op.id(), function, wanted);
            }
        }
    }

    fn callee_fault(&self, op: Op, function: Value, wanted: &str) {
        let (subject, found) = (self.named("the function", function), self.ir.show_type(self.ir.value_type(function)));
        self.fault(op, format!("{subject} that {} calls must {wanted}, but has type {found}", self.op_name(op)));
    }
}

/// The types that `op` converts from and to, if they are cooperative matrices.
fn converted_matrices(ir: &Ir, op: Op) -> Option<(MatrixType, MatrixType)> {
    let matrix = |value| ir.cast_type(ir.value_type(value));
    let operand = *ir.operands(op).first().filter(|_| ir.has_trait(op, MAY_TRANSPOSE))?;
    matrix(operand).zip(matrix(ir.result(op)?))
}

/// The type of a cooperative matrix's elements; that of any other value itself.
fn element_of(ir: &Ir, value: Value) -> Type {
    match Parts::of(ir, ir.value_type(value)) {
        Some(Parts::Share(element)) => element,
        _ => ir.value_type(value),
    }
}

fn is_word(ir: &Ir, ty: Type) -> bool {
    matches!(ir.type_data(ty), TypeData::Int { width: 32, .. })
}
