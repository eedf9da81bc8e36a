//! Describes types, and gathers the structs that they mention.

use opsmith_ir::{Attr, Diagnostic, ErrorKind, Type, Value};
use opsmith_lean::{Collection, LeanMap};

use super::{Array, Count, DataType, Field, Member, Struct, name_in};
use crate::enums::DecorationKind as Kind;
use crate::layout::{Placed, array_element};
use crate::spec_defaults::SpecDefaults;
use crate::target::survey::Survey;
use crate::types::{ArrayType, StructType};
use crate::{Layout, Layouts};

/// An access chain can take no more indices. Each field lists all its dimensions, so more would be quadratic.
const MAX_DIMENSIONS: usize = 255;

pub(super) struct Types<'a> {
    survey: &'a Survey<'a>,
    defaults: SpecDefaults,
    layouts: Layouts,
    /// The size of each struct that has a layout.
    sizes: LeanMap<Type, u64>,
    /// The structs mentioned so far, and the position of each.
    structs: Vec<StructType>,
    positions: LeanMap<Type, usize>,
}

impl<'a> Types<'a> {
    pub(super) fn new(survey: &'a Survey<'a>) -> Self {
        let (defaults, sizes, structs, positions) = Default::default();
        let mut types = Types { survey, defaults, layouts: Layouts::new(Layout::Scalar), sizes, structs, positions };
        // A struct comes after those that it holds.
        for whole in survey.types.iter().filter_map(|&(ty, _)| survey.ir.cast_type::<StructType>(ty)) {
            let size = types.end_of(whole);
            types.sizes.add_all(size.map(|size| (whole.into(), size)));
        }
        types
    }

    /// Where the member with the highest offset ends. HLSL packs one into the last stride of an array before it.
    fn end_of(&mut self, whole: StructType) -> Option<u64> {
        let survey = self.survey;
        let placed = |(member, attrs)| Some((survey.marks_in(attrs).number(Kind::Offset)?, member));
        let members: Vec<_> = Placed::members(survey.ir, whole).map(placed).collect::<Option<_>>()?;
        match members.into_iter().max_by_key(|&(offset, _)| offset) {
            Some((offset, last)) => Some(u64::from(offset) + self.size_of(last)?),
            None => Some(0),
        }
    }

    fn size_of(&mut self, member: Placed) -> Option<u64> {
        let ir = self.survey.ir;
        if ir.cast_type::<StructType>(member.ty).is_some() {
            return self.sizes.get(&member.ty).copied();
        }
        let has_length = |array: ArrayType| self.defaults.of(ir, array.length(ir)).is_some();
        if !ir.cast_type(member.ty).is_none_or(has_length) {
            return None;
        }
        self.layouts.of_placed(ir, member).ok().map(|layout| layout.size.into())
    }

    pub(super) fn count(&mut self, value: Value) -> Count {
        let ir = self.survey.ir;
        let spec_id = self.survey.marks(ir.resolve(value)).number(Kind::SpecId);
        Count { value: self.defaults.of(ir, value), is_specializable: ir.constant_of(value).is_none(), spec_id }
    }

    /// A variable or a member, from its dictionary and its type.
    pub(super) fn field(&mut self, attrs: Attr, ty: Option<Type>) -> Result<Field, Diagnostic> {
        let marks = self.survey.marks_in(attrs);
        let flags = marks.0.iter().filter(|mark| mark.enumerant.parameters().is_empty());
        Ok(Field {
            name: name_in(self.survey.ir, attrs),
            ty: ty.map(|ty| self.data_type(ty)).transpose()?,
            location: marks.number(Kind::Location),
            component: marks.number(Kind::Component),
            index: marks.number(Kind::Index),
            built_in: marks.built_in(),
            flags: flags.map(|mark| mark.kind()).collect(),
        })
    }

    fn data_type(&mut self, mut ty: Type) -> Result<DataType, Diagnostic> {
        let (survey, ir, mut arrays) = (self.survey, self.survey.ir, Vec::new());
        while let Some(element) = array_element(ir, ty) {
            if arrays.len() == MAX_DIMENSIONS {
                let message = format!("an array of more than {MAX_DIMENSIONS} dimensions cannot be described");
                return Err(Diagnostic::new(ErrorKind::Limit, message));
            }
            let length = match ir.cast_type::<ArrayType>(ty) {
                Some(array) => self.count(array.length(ir)),
                None => Count { value: None, is_specializable: false, spec_id: None },
            };
            arrays.push(Array { length, stride: survey.type_marks(ty).number(Kind::ArrayStride) });
            ty = element;
        }
        let structure = ir.cast_type::<StructType>(survey.pointee(ty).unwrap_or(ty)).map(|found| {
            *self.positions.entry(found.into()).or_insert_with(|| {
                self.structs.push(found);
                self.structs.len() - 1
            })
        });
        Ok(DataType { arrays, element: ty, structure })
    }

    /// Describes each struct that has been mentioned, and those that they mention.
    pub(super) fn into_structs(mut self) -> Result<Vec<Struct>, Diagnostic> {
        let (survey, ir, mut described) = (self.survey, self.survey.ir, Vec::new());
        while let Some(&whole) = self.structs.get(described.len()) {
            let members = Placed::members(ir, whole).map(|(member, attrs)| {
                let offset = survey.marks_in(attrs).number(Kind::Offset);
                let (size, matrix_stride) = (offset.and_then(|_| self.size_of(member)), member.matrix_stride);
                Ok(Member { field: self.field(attrs, Some(member.ty))?, offset, size, matrix_stride })
            });
            let (members, ty) = (members.collect::<Result<_, Diagnostic>>()?, whole.into());
            described.push(Struct {
                name: name_in(ir, ir.type_attrs(ty)),
                size: self.sizes.get(&ty).copied(),
                members,
            });
        }
        Ok(described)
    }
}
