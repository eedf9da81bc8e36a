//! What a descriptor says of the way that MLIR holds its fields.

use std::ops::Range;

use opsmith_lean::Gather;

pub(crate) use opsmith_tables::{Form, Storage};

use super::{AttrKind, Category, Descriptor, Field, Quantifier, Trait};
use crate::{Attr, AttrData, Ir, Signedness, Type, TypeData};

/// The generic form always says how its operands are divided.
pub(crate) const SIZED_SEGMENTS: Trait = Trait::named("AttrSizedOperandSegments");
/// Its optional and variadic operands all have as many values.
pub(crate) const SAME_SIZES: Trait = Trait::named("SameVariadicOperandSize");
/// What it passes to its successors is in its operand fields, in a way that only its dialect knows.
pub(crate) const FIELDS_BRANCH: Trait = Trait::named("SuccessorOperandsInFields");
/// The generic form has this symbol's name among the other attributes, and not among the properties.
pub(crate) const NAME_IN_DICTIONARY: Trait = Trait::named("NameInDictionary");
/// It is a symbol with no result, which attributes name by its `sym_name`.
pub(crate) const SYMBOL_BY_NAME: Trait = Trait::named("SymbolByName");
/// It is a type that may have elements and a shape, which only its dialect knows.
pub(crate) const HIDDEN_SHAPE: Trait = Trait::named("HiddenShape");
/// It has no long form, and its generic form has just the properties that its spec declares.
pub(crate) const STRICT_MLIR: Trait = Trait::named("StrictMlir");

impl Descriptor {
    #[inline]
    pub(crate) fn storage(&self, field: usize) -> Option<&'static Storage> {
        self.facts().storage.iter().find(|storage| storage.field == field)
    }

    #[inline]
    pub(crate) fn form(&self, field: usize) -> Form {
        self.storage(field).map_or(Form::Plain, |storage| storage.form)
    }

    /// The name that text gives an attribute field.
    pub(crate) fn property_name(&self, field: usize) -> &'static str {
        self.storage(field).map_or(self.attributes()[field].name, |storage| storage.property)
    }

    /// Whether an attribute field is a list that text holds even if it is empty.
    pub(crate) fn keeps_empty_list(&self, field: usize) -> bool {
        matches!(self.form(field), Form::List | Form::DenseList) && !self.is_optional_list(field)
    }

    /// Whether an attribute field is a list whose absence is not the same as having no items.
    pub(crate) fn is_optional_list(&self, field: usize) -> bool {
        self.storage(field).is_some_and(|storage| storage.is_optional_list)
    }

    /// Whether an attribute field that is given `value` stays absent, as for its default and an op's empty list.
    #[inline]
    pub(crate) fn leaves_out(&self, ir: &Ir, field: usize, value: Attr) -> bool {
        let Field { quantifier, kind, .. } = self.attributes()[field];
        if quantifier == Quantifier::Variadic {
            return self.category() == Category::Op && ir.as_array(value) == Some(&[]) && !self.is_optional_list(field);
        }
        self.default_of(ir, field).is_some_and(|default| match ir.attr_data(value) {
            AttrData::Enum { value, .. } => i64::from(value) == default,
            AttrData::Int { ty: Type::BOOL, bits } => kind == AttrKind::Bool && bits as i64 == default,
            AttrData::Int { ty, .. } => ty == number_type(kind) && ir.as_signed(value) == Some(default),
            _ => false,
        })
    }

    /// The attribute field that has the sizes of the result fields.
    #[inline]
    pub(crate) fn result_sizes(&self) -> Option<usize> {
        self.has(Trait::AttrSizedResultSegments).then(|| self.attributes().len().checked_sub(1))?
    }

    /// Whether a trait says how its results are divided among their fields.
    #[inline]
    pub(crate) fn divides_results(&self) -> bool {
        self.has(Trait::AttrSizedResultSegments) || self.has(Trait::SameVariadicResultSize)
    }

    /// Which of `count` results belong to the result field at `field`. `last` is the op's last attribute field.
    pub(crate) fn result_range(&self, ir: &Ir, last: Option<Attr>, field: usize, count: usize) -> Range<usize> {
        let fields = self.results();
        if !self.divides_results() {
            return Field::range(fields, field, count);
        }
        let required = fields.iter().filter(|field| field.quantifier == Quantifier::One).count();
        let size = |field: usize| match fields[field].quantifier {
            _ if self.has(Trait::AttrSizedResultSegments) => sizes_in(ir, last).nth(field).unwrap_or(0),
            Quantifier::One => 1,
            _ => count.saturating_sub(required) / (fields.len() - required),
        };
        let mut start: usize = 0;
        for before in 0..field {
            start = start.saturating_add(size(before)).min(count);
        }
        start..start.saturating_add(size(field)).min(count)
    }

    /// The bits of what an attribute field's absence stands for, sign-extended.
    #[inline]
    pub(crate) fn default_of(&self, ir: &Ir, field: usize) -> Option<i64> {
        let text = self.storage(field)?.default;
        match self.attributes()[field].kind {
            _ if text.is_empty() => None,
            AttrKind::Enum(of) => Some(ir.registry().find_enumerant(of, text)?.value().into()),
            AttrKind::Bool | AttrKind::Unit => Some((text == "true").into()),
            _ => text.parse().ok(),
        }
    }
}

/// The numbers in an attribute field that holds sizes.
pub(crate) fn sizes_in(ir: &Ir, held: Option<Attr>) -> impl Iterator<Item = usize> {
    let items = held.and_then(|attr| ir.as_array(attr)).unwrap_or_default();
    items.iter().map(|&size| ir.as_unsigned(size).unwrap_or_default() as usize)
}

/// What an attribute field holds for these sizes.
pub(crate) fn sizes_attr(ir: &mut Ir, sizes: &[usize]) -> Option<Attr> {
    let items: Vec<Attr> = sizes.iter().map(|&size| ir.i32_attr(size as u32)).gather();
    (!items.is_empty()).then(|| ir.array_attr(&items))
}

/// The type of one number or boolean of `kind`, in text.
pub(crate) fn number_type(kind: AttrKind) -> Type {
    match kind {
        AttrKind::Bool => Type::BOOL,
        AttrKind::Integer(32) => Type::I32,
        AttrKind::Float(32) => Type::F32,
        AttrKind::Float(_) => Type::F64,
        _ => Type::I64,
    }
}

/// What an attribute of `form` is in words, unless `attr` is one.
pub(crate) fn misfit(ir: &Ir, form: Form, attr: Attr) -> Option<String> {
    use AttrData::{
        AffineMap, Array, Bytes, Dense, DenseArray, DenseResource, Dialect, Dictionary, Elements, Enum, Int,
        IntegerSet, Opaque, Sparse, SymbolRef, WideInt,
    };
    let data = ir.attr_data(attr);
    let (fits, wanted) = match form {
        Form::Plain | Form::List | Form::DenseList | Form::Foreign(_) => return None,
        Form::Integer(width) => {
            let wanted = TypeData::Int { width, signedness: Signedness::Signless };
            return (!matches!(data, Int { ty, .. } if ir.type_data(ty) == wanted)).then(|| format!("an i{width}"));
        }
        Form::Index => (matches!(data, Int { ty: Type::INDEX, .. }), "an index"),
        Form::AnyInteger => (matches!(data, Int { .. } | WideInt { .. }), "an integer"),
        Form::Array => (matches!(data, Array(_)), "an array"),
        Form::DenseArray => (matches!(data, DenseArray { .. }), "an `array<...>`"),
        Form::Dictionary => (matches!(data, Dictionary(_)), "a dictionary"),
        Form::AffineMap => (matches!(data, AffineMap { .. }), "an affine map"),
        Form::IntegerSet => (matches!(data, IntegerSet { .. }), "an integer set"),
        Form::SymbolPath => (matches!(data, SymbolRef(_)), "a reference to a symbol"),
        Form::SymbolName => (matches!(data, SymbolRef([_])), "a symbol's name"),
        Form::Elements => {
            let is_builtin = matches!(data, Dense { .. } | Elements { .. } | Sparse { .. } | DenseResource { .. });
            (is_builtin || matches!(data, Opaque { .. }), "dense or sparse elements")
        }
        // In MLIR a plain string has the type `none`, and a dialect's attribute may work its type out.
        Form::Typed => {
            let may_have_type = matches!(data, AttrData::String(_) | Bytes(_) | Dialect { .. } | Opaque { .. });
            (may_have_type || ir.attr_type(attr).is_some(), "an attribute that has a type")
        }
        Form::Dialect => (matches!(data, Dialect { .. } | Enum { .. } | Opaque { .. }), "an attribute of a dialect"),
    };
    (!fits).then(|| wanted.to_owned())
}
