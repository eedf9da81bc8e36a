//! Built-in variables: their types, storage classes and stages.

use opsmith_ir::{Ir, Op, Type, TypeData};
use rustc_hash::FxHashSet;

use super::built_in_table::{ARRAYED, MODELS, ROWS, Row, Scalar, Shape, Stages};
use crate::enums::{BuiltIn, DecorationKind, ExecutionModel as Model, StorageClass as Class};
use crate::layout::array_element;
use crate::ops::Store;
use crate::target::either;
use crate::target::survey::{Facts, Global};
use crate::type_model::Parts;
use crate::types::MatrixType;
use crate::verify::Checker;
use crate::verify::entry_points::Entry;

fn row_of(built_in: BuiltIn) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.built_ins.contains(&built_in))
}

fn stage_of(model: Model) -> Stages {
    MODELS.iter().position(|&known| known == model).map_or(0, |bit| 1 << bit)
}

impl Checker<'_> {
    pub(super) fn check_built_ins(&self) {
        let (ir, survey) = (self.ir, self.survey);
        for &(ty, user) in survey.types.iter().filter(|&&(ty, _)| survey.facts(ty).has_any(Facts::BUILT_IN)) {
            for (position, member) in survey.members(ty) {
                let what = survey
                    .member_marks(ty, position)
                    .built_in()
                    .and_then(|built_in| self.type_mismatch(built_in, member, false));
                what.into_iter().for_each(|what| {
                    self.type_fault(ty, user, format!("in Vulkan, {} {what}", self.member_name(ty, position)))
                });
            }
        }
        for &op in &survey.decorated_ops {
            let (Some(built_in), Some(value)) = (survey.marks(op).built_in(), ir.result(op)) else { continue };
            let ty = survey.pointee(ir.value_type(value)).unwrap_or(ir.value_type(value));
            let name = || if ir.is_constant(value) { self.named("the constant", value) } else { self.variable(op) };
            let is_level = [BuiltIn::TessLevelOuter, BuiltIn::TessLevelInner].contains(&built_in);
            // Whether the others are arrays depends on the stage that uses them.
            let is_fixed = row_of(built_in).is_some_and(|row| !row.may_be_arrayed());
            if let Some(what) = self.type_mismatch(built_in, ty, false).filter(|_| is_fixed) {
                self.fault(op, format!("in Vulkan, {} {what}", name()));
            } else if is_level && !survey.marks(op).has(DecorationKind::Patch) {
                self.fault(
                    op,
                    format!("in Vulkan, {} is the built-in {built_in:?}, so it needs the decoration Patch", name()),
                );
            }
        }
        survey.globals.iter().for_each(|global| self.check_built_in_class(global));
        let mut checked = FxHashSet::default();
        for (position, function) in survey.functions.iter().enumerate() {
            for entry in self.entries.reaching(position) {
                for &(global, user) in
                    function.globals.iter().filter(|&&(global, _)| checked.insert((global, entry.stage.model)))
                {
                    self.check_built_in_stage(&survey.globals[global], user, entry);
                }
            }
        }
        self.entries.list.iter().for_each(|entry| self.check_repeated_built_ins(entry));
        self.check_depth_writes();
    }

    fn type_mismatch(&self, built_in: BuiltIn, ty: Type, may_be_arrayed: bool) -> Option<String> {
        let (ir, row) = (self.ir, row_of(built_in)?);
        let fits = row.shape.fits(ir, ty)
            || (may_be_arrayed && array_element(ir, ty).is_some_and(|it| row.shape.fits(ir, it)));
        (!fits).then(|| {
            format!("is the built-in {built_in:?}, so it must be {}, not {}", row.shape.in_words(), ir.show_type(ty))
        })
    }

    fn check_built_in_class(&self, global: &Global) {
        let is_misplaced = |&built_in: &BuiltIn| row_of(built_in).is_some_and(|row| row.stages_in(global.class) == 0);
        if let Some(built_in) = self.survey.built_ins_of(global).find(is_misplaced) {
            let (name, class) = (self.variable(global.op), global.class);
            self.fault(
                global.op,
                format!("in Vulkan, {name} has the built-in {built_in:?}, which cannot be in {class:?}"),
            );
        }
    }

    fn check_built_in_stage(&self, global: &Global, user: Op, entry: &Entry) {
        let model = entry.stage.model;
        let own = self.survey.marks(global.op).built_in().filter(|&it| row_of(it).is_some_and(Row::may_be_arrayed));
        let is_arrayed = stage_of(model) & ARRAYED != 0;
        if let Some(what) = own.zip(global.data).and_then(|(own, data)| self.type_mismatch(own, data, is_arrayed)) {
            return self.fault(global.op, format!("in Vulkan, {} {what}", self.variable(global.op)));
        }
        for (built_in, row) in
            self.survey.built_ins_of(global).filter_map(|built_in| Some((built_in, row_of(built_in)?)))
        {
            let (stages, name) = (row.stages_in(global.class), || self.entry_name(entry.op));
            if stages != 0 && stages & stage_of(model) == 0 && stage_of(model) != 0 {
                let models =
                    either(MODELS.iter().filter(|&&it| stages & stage_of(it) != 0).map(|it| format!("{it:?}")));
                let direction = if global.class == Class::Input { "an input" } else { "an output" };
                return self.fault(
                    user,
                    format!(
                        "in Vulkan, the built-in {built_in:?} is {direction} only of {models}, but {} uses it as one",
                        name()
                    ),
                );
            }
        }
    }

    fn check_repeated_built_ins(&self, entry: &Entry) {
        let mut seen = FxHashSet::default();
        for global in self.interface(entry).filter(|global| [Class::Input, Class::Output].contains(&global.class)) {
            if let Some(built_in) =
                self.survey.built_ins_of(&global).find(|&built_in| !seen.insert((built_in, global.class)))
            {
                let (name, class) = (self.entry_name(entry.op), global.class);
                self.fault(
                    entry.op,
                    format!("in Vulkan, {name} cannot have the built-in {built_in:?} twice in {class:?}"),
                );
            }
        }
    }

    fn check_depth_writes(&self) {
        let is_depth = |global: &Global| self.survey.marks(global.op).built_in() == Some(BuiltIn::FragDepth);
        let has_depth = self.survey.globals.iter().any(is_depth);
        for store in self.survey.all::<Store>().filter(|_| has_depth) {
            if self.survey.global(store.ptr(self.ir)).as_ref().is_some_and(is_depth) {
                let reason = "writes FragDepth, which needs the mode DepthReplacing";
                self.forbid(store.into(), |stage| stage.model == Model::Fragment && !stage.replaces_depth, reason);
            }
        }
    }
}

impl Row {
    fn may_be_arrayed(&self) -> bool {
        matches!(self.shape, Shape::One(_) | Shape::Vector(..) | Shape::Array(Scalar::Float, None))
            && self.outputs & ARRAYED != 0
    }

    fn stages_in(&self, class: Class) -> Stages {
        match class {
            Class::Input => self.inputs,
            Class::Output => self.outputs,
            _ => 0,
        }
    }
}

impl Shape {
    fn fits(self, ir: &Ir, ty: Type) -> bool {
        let element_fits = |shape: Shape| array_element(ir, ty).is_some_and(|element| shape.fits(ir, element));
        match (self, Parts::of(ir, ty)) {
            (Shape::One(Scalar::Bool), _) => ty == Type::BOOL,
            (Shape::One(Scalar::Float), _) => ty == Type::F32,
            (Shape::One(Scalar::Int), _) => matches!(ir.type_data(ty), TypeData::Int { width: 32, .. }),
            (Shape::Vector(scalar, wanted), Some(Parts::Components(part, count))) => {
                count == Some(wanted) && Shape::One(scalar).fits(ir, part)
            }
            (Shape::Array(scalar, wanted), Some(Parts::Elements(_, count))) => {
                element_fits(Shape::One(scalar)) && wanted.zip(count).is_none_or(|(wanted, count)| wanted == count)
            }
            (Shape::Vectors(scalar, count), _) => element_fits(Shape::Vector(scalar, count)),
            (Shape::Matrix, Some(Parts::Elements(column, Some(4)))) => {
                ir.cast_type::<MatrixType>(ty).is_some() && Shape::Vector(Scalar::Float, 3).fits(ir, column)
            }
            _ => false,
        }
    }

    fn in_words(self) -> String {
        let noun = |scalar| match scalar {
            Scalar::Bool => "boolean",
            Scalar::Int => "32-bit integer",
            Scalar::Float => "32-bit float",
        };
        match self {
            Shape::One(scalar) => format!("a {}", noun(scalar)),
            Shape::Vector(scalar, count) => format!("a vector of {count} {}s", noun(scalar)),
            Shape::Array(scalar, Some(count)) => format!("an array of {count} {}s", noun(scalar)),
            Shape::Array(scalar, None) => format!("an array of {}s", noun(scalar)),
            Shape::Vectors(scalar, count) => format!("an array of vectors of {count} {}s", noun(scalar)),
            Shape::Matrix => "a matrix of 4 columns of 3 32-bit floats".to_owned(),
        }
    }
}
