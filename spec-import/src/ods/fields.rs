//! Operands, attributes, properties, results, successors and regions.

use heck::ToSnakeCase;

use super::output::{Names, quoted};
use super::records::Record;
use super::{Importer, cpp, enums};

/// What a field is to its op.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Attribute,
    Operand,
    Result,
    Successor,
    Region,
}

/// How a format spells a field as MLIR does.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Spelling {
    #[default]
    Plain,
    /// In this directive.
    In(&'static str),
    /// Right after this keyword.
    After(String),
    /// It cannot.
    Unknown,
}

#[derive(Default)]
pub(super) struct Field<'a> {
    pub(super) ods_name: &'a str,
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) quantifier: &'static str,
    pub(super) kind: String,
    /// Its other keys, as TOML.
    pub(super) keys: Vec<(&'static str, String)>,
    pub(super) spelling: Spelling,
    /// MLIR holds it as no attribute, and so does not look for it in an op's dictionary.
    pub(super) is_property: bool,
    /// Its constraint, without what says how many values it has.
    pub(super) constraint: Option<Record<'a>>,
    /// The effects that the op has on it.
    pub(super) effects: Vec<Record<'a>>,
}

/// The classes that hold any value of one of the forms of `stored`.
const FORMS: [(&str, &str); 13] = [
    ("ArrayAttr", "array"),
    ("DictionaryAttr", "dictionary"),
    ("AffineMapAttr", "affine_map"),
    ("IntegerSetAttr", "affine_set"),
    ("SymbolRefAttr", "symbol_path"),
    ("FlatSymbolRefAttr", "symbol_name"),
    ("ElementsAttr", "elements"),
    ("DenseElementsAttr", "elements"),
    ("DenseIntElementsAttr", "elements"),
    ("DenseFPElementsAttr", "elements"),
    ("DenseIntOrFPElementsAttr", "elements"),
    ("SparseElementsAttr", "elements"),
    ("TypedAttr", "typed"),
];

impl<'a> Field<'a> {
    /// A field with a name that none before it has.
    pub(super) fn new(ods_name: &'a str, role: Role, names: &mut Names) -> Self {
        let name = ods_name.replace(|it: char| !it.is_ascii_alphanumeric(), " ").to_snake_case();
        let noun = ["attribute", "operand", "result", "successor", "region"][role as usize];
        let name = names.free(if name.starts_with(char::is_alphabetic) { name } else { format!("{noun}{name}") }, "_");
        let mut field = Field { ods_name, name, role, ..Field::default() };
        if role == Role::Attribute && field.name != ods_name && !ods_name.is_empty() {
            field.set("property", ods_name);
        }
        field
    }

    /// The names that no field may have.
    pub(super) fn names() -> Names {
        Names::without(
            opsmith_op_defs::RESERVED_MEMBERS.iter().copied().chain([
                "self", "crate", "super", "true", "false", "not", "when", "then", "else", "in", "is", "and", "or",
            ]),
        )
    }

    pub(super) fn is_operand(&self) -> bool {
        self.role == Role::Operand
    }

    pub(super) fn is_result(&self) -> bool {
        self.role == Role::Result
    }

    pub(super) fn set(&mut self, key: &'static str, text: &str) {
        self.keys.push((key, quoted(text)));
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|(own, _)| *own == key)
    }

    /// Whether it is an attribute that is a reference to a symbol.
    pub(super) fn names_a_symbol(&self) -> bool {
        self.keys.iter().any(|(key, form)| *key == "stored" && form.starts_with("\"symbol_"))
    }

    /// Whether it is an attribute that a format may find nothing in.
    pub(super) fn may_be_absent(&self) -> bool {
        self.role == Role::Attribute && self.quantifier.ends_with('?')
    }

    /// Lets its absence stand for `text`.
    pub(super) fn set_default(&mut self, text: &str) {
        self.quantifier = "";
        self.set("default", text);
    }

    pub(super) fn toml(&self) -> String {
        let usual = [("name", self.name.as_str()), ("kind", &self.kind), ("quantifier", self.quantifier)];
        let usual = usual.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key, quoted(text)));
        let pairs: Vec<String> =
            usual.chain(self.keys.iter().cloned()).map(|(key, value)| format!("{key} = {value}")).collect();
        format!("{{ {} }}", pairs.join(", "))
    }

    /// Makes it an operand or a result of this type constraint.
    pub(super) fn hold_values(&mut self, constraint: Record<'a>) {
        self.quantifier = if constraint.is("Variadic") {
            "*"
        } else if constraint.is("Optional") {
            "?"
        } else {
            ""
        };
        self.constraint = if self.quantifier.is_empty() { Some(constraint) } else { constraint.record("baseType") };
    }

    /// Makes it a region of this constraint.
    pub(super) fn hold_blocks(&mut self, constraint: Record<'a>) {
        self.quantifier = if constraint.is("VariadicRegion") { "*" } else { "" };
        let predicate = cpp::normal(constraint.record("predicate").map_or("", |it| it.text("predExpr")));
        let (function, arguments) = cpp::call(cpp::unwrapped(&predicate)).unwrap_or_default();
        let keys: &[_] = match function {
            "hasNItems" => &["min_blocks", "max_blocks"],
            "hasNItemsOrMore" => &["min_blocks"],
            "hasNItemsOrLess" => &["max_blocks"],
            _ => &[],
        };
        match arguments.strip_prefix("$_self,").and_then(|count| count.parse::<u32>().ok()).filter(|_| !keys.is_empty())
        {
            Some(count) => self.keys.extend(keys.iter().map(|&key| (key, count.to_string()))),
            None => self.constraint = Some(constraint),
        }
    }

    fn hold_any(&mut self, form: Option<&str>) {
        self.kind = "Attribute".to_owned();
        form.inspect(|form| self.set("stored", form));
    }
}

/// The kind of an attribute that is one number, string or type.
fn scalar_kind(attribute: Record<'_>) -> Option<&'static str> {
    let value_type = attribute.record("valueType").map_or("", |ty| ty.name);
    Some(match (cpp::normal(attribute.text("storageType")).as_str(), value_type) {
        ("BoolAttr", _) | ("IntegerAttr", "I1") => "Bool",
        ("IntegerAttr", "I32") => "SI32",
        ("IntegerAttr", "I64") => "I64",
        ("FloatAttr", "F32") => "F32",
        ("FloatAttr", "F64") => "F64",
        ("StringAttr", "" | "NoneType") => "String",
        ("TypeAttr", _) => "Type",
        ("UnitAttr", _) => "Unit",
        _ => return None,
    })
}

/// Whether the C++ `text` is also the default of a field of `kind` in a spec.
pub(super) fn can_be_default(kind: &str, text: &str) -> bool {
    match kind {
        "Unit" => text == "false",
        "Bool" => text.parse::<bool>().is_ok(),
        "SI32" | "I64" => text.parse::<i32>().is_ok_and(|number| number.to_string() == text),
        _ => false,
    }
}

/// The kind of a property that MLIR holds and spells as it would an attribute of that kind.
fn property_kind(property: Record<'_>) -> Option<&'static str> {
    let base = property.chain("baseProperty").find(|it| !it.is("DefaultValuedProp") && !it.is("ConfinedProp"))?;
    Some(match base.name {
        "UnitProp" => "Unit",
        "BoolProp" => "Bool",
        "I32Prop" => "SI32",
        "I64Prop" => "I64",
        "StringProp" => "String",
        _ => return None,
    })
}

fn is_enum(record: Record<'_>) -> bool {
    record.is("EnumAttr") || record.is("EnumInfo") || record.is("EnumAttrInfo")
}

impl<'a> Importer<'a> {
    /// Makes `field` an attribute of this constraint.
    pub(super) fn hold_attribute(&mut self, field: &mut Field<'a>, constraint: Record<'a>) {
        let layers = || constraint.chain("baseAttr");
        let base = layers().find(|&it| is_enum(it)).or(layers().last()).unwrap_or(constraint);
        let default = layers().map(|it| it.text("defaultValue")).find(|text| !text.is_empty());
        let is_optional = constraint.flag("isOptional");
        field.quantifier = if is_optional || default.is_some() { "?" } else { "" };
        field.constraint = Some(constraint);
        // MLIR fills in the default of an attribute that is not optional. That of any other only its getter knows.
        let default = default.filter(|_| !is_optional);
        if is_enum(base) {
            let wrapper = Some(base).filter(|base| base.is("EnumAttr"));
            return self.hold_enum(field, base.record("enum").unwrap_or(base), wrapper, default);
        }
        if let Some(kind) = scalar_kind(base) {
            field.kind = kind.to_owned();
            if base.name == "SymbolNameAttr" {
                field.spelling = Spelling::In("symbol");
            }
            default.filter(|text| kind != "Unit" && can_be_default(kind, text)).inspect(|text| field.set_default(text));
        } else if let Some(key) = layers().find_map(|layer| self.attribute_keys.get(layer.name)) {
            (field.kind, field.spelling) = (format!("{key}Attr"), Spelling::In("stripped"));
        } else {
            hold_compound(field, base);
        }
    }

    /// Makes `field` a property that is no attribute in C++.
    pub(super) fn hold_property(&mut self, field: &mut Field<'a>, property: Record<'a>) {
        let default = Some(property.text("defaultValue")).filter(|text| !text.is_empty());
        (field.quantifier, field.is_property) = (if default.is_some() { "?" } else { "" }, true);
        match property.record("enum").filter(|_| property.is("EnumProp")) {
            Some(enumeration) => {
                let wrapper = property.record("attrForm").filter(|_| property.flag("storeInCustomAttribute"));
                self.hold_enum(field, enumeration, wrapper, default);
                let is_named = property.is("NamedEnumPropWithAttrForm") && field.kind != "Attribute";
                field.spelling =
                    if is_named { Spelling::After(property.text("mnemonic").to_owned()) } else { Spelling::Unknown };
            }
            None if let Some(kind) = property_kind(property) => {
                field.kind = kind.to_owned();
                default.filter(|text| can_be_default(kind, text)).inspect(|text| field.set_default(text));
            }
            None => {
                field.hold_any(None);
                field.spelling = Spelling::Unknown;
            }
        }
    }

    fn hold_enum(
        &mut self,
        field: &mut Field<'a>,
        enumeration: Record<'a>,
        wrapper: Option<Record<'a>>,
        default: Option<&str>,
    ) {
        let width = enumeration.number("bitwidth").or_else(|| enumeration.record("valueType")?.number("bitwidth"));
        let can_hold = wrapper.is_some() || matches!(width, Some(32 | 64));
        let Some(key) = can_hold.then(|| self.enumeration(enumeration, wrapper)).flatten() else {
            field.spelling = Spelling::Unknown;
            return field.hold_any(Some(if wrapper.is_some() { "dialect" } else { "integer" }));
        };
        (field.kind, field.constraint) = (key, None);
        field.spelling = match wrapper.and_then(enums::is_bare) {
            Some(false) => Spelling::Plain,
            None if enums::is_mask(enumeration) => Spelling::In("quoted"),
            _ => Spelling::In("bare"),
        };
        match wrapper.map(|wrapper| (wrapper.dialect("dialect"), wrapper.text("mnemonic"))) {
            None => field.set("stored", &format!("i{}", width.unwrap_or_default())),
            Some((owner, mnemonic)) if owner != self.dialect.name => {
                field.set("stored", &format!("#{owner}.{mnemonic}"))
            }
            Some(_) => {}
        }
        default.and_then(|value| enums::text_of(enumeration, value)).inspect(|text| field.set_default(text));
    }
}

/// Makes `field` a list, or else any attribute of the form that `base` has.
fn hold_compound<'a>(field: &mut Field<'a>, base: Record<'a>) {
    let class = cpp::normal(base.text("storageType"));
    let dense = class.strip_prefix("Dense").and_then(|rest| rest.strip_suffix("ArrayAttr"));
    let item = match dense {
        Some("I32") => Some("SI32"),
        Some(kind @ ("I64" | "F32" | "F64" | "Bool")) => Some(kind),
        _ => base.record("elementAttr").filter(|&item| class == "ArrayAttr" && !is_enum(item)).and_then(scalar_kind),
    };
    if let Some(item) = item.filter(|&item| item != "Unit") {
        (field.kind, field.quantifier) = (item.to_owned(), if field.quantifier.is_empty() { "*" } else { "*?" });
        return field.set("stored", if dense.is_some() { "dense" } else { "array" });
    }
    let number = match base.record("valueType").map_or("", |ty| ty.name) {
        "I8" => "i8",
        "I16" => "i16",
        "Index" => "index",
        _ => "integer",
    };
    let form = match class.as_str() {
        "IntegerAttr" => Some(number),
        _ if dense.is_some() => Some("dense"),
        _ if base.is("DialectAttr") && base.dialect("dialect") != "builtin" => Some("dialect"),
        _ => FORMS.iter().find(|(known, _)| *known == class).map(|&(_, form)| form),
    };
    field.hold_any(form);
    // MLIR leaves out a type that the constraint gives.
    let has_own_type = base.record("valueType").is_some_and(|ty| ty.name != "NoneType");
    if dense.is_some() || has_own_type && !matches!(form, Some("i8" | "i16" | "index")) {
        field.spelling = Spelling::Unknown;
    }
}
