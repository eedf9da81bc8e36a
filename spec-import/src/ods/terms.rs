//! Translates the C++ that stands for a type, a shape or a number.

use heck::ToSnakeCase;

use super::cpp;
use super::fields::Field;
use super::predicates::{Translator, is_builtin_type};

/// The methods of MLIR's builder that give a type and take nothing.
const BUILT: [(&str, &str); 10] = [
    ("getI1Type", "Bool"),
    ("getI8Type", "UInt<8>"),
    ("getI16Type", "UInt<16>"),
    ("getI32Type", "UInt<32>"),
    ("getI64Type", "UInt<64>"),
    ("getF16Type", "Float<16>"),
    ("getF32Type", "Float<32>"),
    ("getF64Type", "Float<64>"),
    ("getBF16Type", "BFloat"),
    ("getIndexType", "Index"),
];

impl<'a> Translator<'_, 'a> {
    /// A type, a shape or a number.
    pub(super) fn term(&mut self, text: &str) -> Option<String> {
        let text = cpp::unwrapped(text);
        self.within_limits(|this| {
            if text == "$_self" {
                return Some(this.subject.clone());
            } else if cpp::is_number(text) {
                return Some(text.to_owned());
            } else if let Some(field) = this.fields.iter().find(|field| Some(field.ods_name) == text.strip_prefix('$'))
            {
                return Some(field.name.clone());
            } else if let Some((_, argument)) = cpp::templated(text, "cast") {
                return this.term(argument);
            }
            match cpp::call(text)? {
                ("getElementTypeOrSelf", argument) => Some(format!("element({})", this.term(argument)?)),
                ("getI1SameShape", argument) => Some(format!("like({}, Bool)", this.term(argument)?)),
                ("$_op.getOperand", position) => this.by_position(Field::is_operand, position),
                ("$_op.getResult", position) => this.by_position(Field::is_result, position),
                (callee, arguments) => this.made_type(callee, arguments).or_else(|| this.getter(text)),
            }
        })
    }

    /// The number and the type in a list of copies of one type.
    pub(super) fn repeated_type(&mut self, text: &str) -> Option<(String, String)> {
        let (class, arguments) = cpp::call(text)?;
        let [count, ty] = cpp::split(arguments, ",")[..] else { return None };
        class.starts_with("SmallVector<Type").then(|| self.term(count).zip(self.term(ty)))?
    }

    /// The type that a call makes.
    fn made_type(&mut self, callee: &str, arguments: &str) -> Option<String> {
        let mut arguments = cpp::split(arguments, ",");
        arguments.retain(|it| !it.is_empty() && *it != "$_ctxt" && !it.ends_with(".getContext()"));
        let method = callee.strip_prefix("$_builder.");
        if let Some(&(_, ty)) = BUILT.iter().find(|(name, _)| Some(*name) == method) {
            return Some(ty.to_owned());
        }
        let class = match method {
            Some("getIntegerType") => Some("IntegerType"),
            Some(method) => method.strip_prefix("getType<").and_then(|rest| rest.strip_suffix('>')),
            None => callee.strip_suffix("::get"),
        };
        Some(match (class, &arguments[..]) {
            (Some("IntegerType"), ["1"]) => "Bool".to_owned(),
            (Some("IntegerType"), [width]) if cpp::is_number(width) => format!("UInt<{width}>"),
            (Some("IndexType"), []) => "Index".to_owned(),
            (Some("BFloat16Type"), []) => "BFloat".to_owned(),
            (Some("VectorType"), [shape, element]) => {
                let count = shape.strip_prefix('{')?.strip_suffix('}').filter(|count| cpp::is_number(count))?;
                format!("vector({}, {count})", self.term(element)?)
            }
            // A builder of the class's own may take other arguments than its parameters.
            (Some(class), _) => {
                let ty = self
                    .dialect
                    .type_of(class)
                    .filter(|ty| ty.record.dag("parameters").count() == ty.parameters.len())?;
                let is_usual = arguments.len() == ty.parameters.len() && !ty.record.flag("skipDefaultBuilders");
                let terms = arguments.iter().map(|argument| self.term(argument)).collect::<Option<Vec<_>>>()?;
                is_usual.then(|| format!("{}({})", ty.key, terms.join(", ")))?
            }
            (None, _) => {
                let (model, element) = match (callee.rsplit_once('.')?, &arguments[..]) {
                    ((model, "clone"), &[element]) | ((model, "cloneWith"), &["{}" | "std::nullopt", element]) => {
                        (model, element)
                    }
                    _ => return None,
                };
                format!(
                    "like({}, {})",
                    self.term(model)?,
                    self.term(element).filter(|ty| ty.starts_with(char::is_uppercase))?
                )
            }
        })
    }

    fn by_position(&self, is_counted: fn(&Field<'a>) -> bool, position: &str) -> Option<String> {
        let mut fixed =
            self.fields.iter().filter(|field| is_counted(field)).take_while(|field| field.quantifier.is_empty());
        Some(fixed.nth(position.parse().ok()?)?.name.clone())
    }

    fn getter(&mut self, text: &str) -> Option<String> {
        let (receiver, name, "") = cpp::method(text)? else { return None };
        let class =
            cpp::templated(cpp::unwrapped(receiver), "cast").map_or("", |(class, _)| class.trim_start_matches("::"));
        let whole = self.term(receiver)?;
        let is_shaped = class == "ShapedType" || is_builtin_type(class);
        let parameter = name.strip_prefix("get").unwrap_or_default().to_snake_case();
        Some(match (class, name) {
            ("", "getType") => format!("type({whole})"),
            ("IntegerAttr", "getInt" | "getValue") => whole,
            ("ArrayAttr" | "DenseArrayAttr", "size") => format!("len({whole})"),
            ("ComplexType", "getElementType") => format!("{whole}.part"),
            (_, "getElementType") if is_shaped => format!("element({whole})"),
            (_, "getRank") if is_shaped => format!("rank({whole})"),
            (_, "getShape") if is_shaped => format!("shape({whole})"),
            (_, "getNumElements") if is_shaped => format!("count({whole})"),
            _ if self.dialect.has_parameter(class, &parameter) => format!("{whole}.{parameter}"),
            _ => return None,
        })
    }
}
