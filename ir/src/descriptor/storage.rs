//! What a descriptor says of the way that MLIR holds its fields.

pub(crate) use opsmith_tables::{Form, Storage};

use super::{AttrKind, Descriptor, Trait};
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
        matches!(self.form(field), Form::List | Form::DenseList)
    }

    /// The bits of what an attribute field's absence stands for, sign-extended.
    #[inline]
    pub(crate) fn default_of(&self, ir: &Ir, field: usize) -> Option<i64> {
        let text = self.storage(field)?.default;
        match self.attributes()[field].kind {
            _ if text.is_empty() => None,
            AttrKind::Enum(of) => Some(ir.registry().find_enumerant(of, text)?.value().into()),
            AttrKind::Bool => Some((text == "true").into()),
            _ => text.parse().ok(),
        }
    }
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
