//! The traits of an op.

use std::collections::HashSet;

use super::fields::Field;
use super::output::{Hook, Lines, quoted, quoted_list};
use super::predicates::Translator;
use super::records::Record;
use super::{Importer, cpp, known};

/// The native traits that have an equal here.
const EQUALS: [(&str, &str); 19] = [
    ("IsTerminator", "Terminator"),
    ("IsCommutative", "Commutative"),
    ("IsIsolatedFromAbove", "IsolatedFromAbove"),
    ("NoTerminator", "NoTerminator"),
    ("SingleBlock", "SingleBlock"),
    ("NoRegionArguments", "NoRegionArguments"),
    ("SymbolTable", "SymbolTable"),
    ("SymbolOpInterface::Trait", "SymbolByName"),
    ("HasOnlyGraphRegion", "GraphRegion"),
    // C++ says which of its regions are graphs, so any may be.
    ("RegionKindInterface::Trait", "GraphRegion"),
    ("AttrSizedOperandSegments", "AttrSizedOperandSegments"),
    ("SameVariadicOperandSize", "SameVariadicOperandSize"),
    ("AttrSizedResultSegments", "AttrSizedResultSegments"),
    ("SameVariadicResultSize", "SameVariadicResultSize"),
    ("ReturnLike", "ReturnLike"),
    ("SameOperandsAndResultType", "CompatibleOperandsAndResultType"),
    ("SameOperandsAndResultShape", "SameOperandsAndResultShape"),
    ("SameTypeOperands", "SameTypeOperands"),
    ("ConstantLike", "ConstantLike"),
];

/// The native traits that check nothing.
const INFORMATIVE: [&str; 10] = [
    "AlwaysSpeculatableImplTrait",
    "RecursivelySpeculatableImplTrait",
    "HasRecursiveMemoryEffects",
    "MemRefsNormalizable",
    "AutomaticAllocationScope",
    "AffineScope",
    "Scalarizable",
    "Vectorizable",
    "Tensorizable",
    "HasParallelRegion",
];

const MAPPABLE: &str = "Vector | TypeKind<scalable> | Tensor";

/// The traits of `op`, with lists opened and with those that they depend on.
pub(super) fn all_of(op: Record<'_>) -> Vec<Record<'_>> {
    let (mut pending, mut seen, mut found) = (op.records("traits").collect::<Vec<_>>(), HashSet::new(), Vec::new());
    pending.reverse();
    while let Some(next) = pending.pop() {
        if seen.insert(next.name) {
            pending.extend(
                next.records("traits").chain(next.records("dependentTraits")).chain(next.records("baseInterfaces")),
            );
            found.extend((!next.is("TraitList")).then_some(next));
        }
    }
    found
}

/// The name of a native trait's class.
pub(super) fn class_of(native: Record<'_>) -> String {
    cpp::normal(native.text("trait")).trim_start_matches("OpTrait::").to_owned()
}

/// What an op's traits come to.
#[derive(Default)]
pub(super) struct Said {
    pub(super) traits: Vec<String>,
    pub(super) rules: Vec<String>,
    /// The native traits and interfaces whose checks are C++.
    unchecked: Vec<String>,
}

impl Said {
    /// Writes the keys `traits` and `rules`.
    pub(super) fn write(self, out: &mut Lines) {
        let (markers, checks): (Vec<_>, Vec<_>) = self.traits.into_iter().partition(|name| !name.contains('('));
        if checks.is_empty() {
            out.line(format!("traits = {}", quoted_list(&markers)));
        } else {
            out.checks("traits", &[markers, checks].concat());
        }
        out.checks("rules", &self.rules);
    }
}

impl<'a> Importer<'a> {
    /// Translates `traits`. The key `terminator`, and what is left out, go to `out`.
    pub(super) fn traits(&mut self, traits: &[Record<'a>], fields: &[Field<'a>], out: &mut Lines) -> Said {
        let mut said = Said::default();
        for &record in traits {
            if record.is("PredTrait") {
                self.predicate_trait(record, fields, &mut said, out);
            } else if !self.native_trait(record, fields, &mut said, out) {
                said.unchecked.push(class_of(record).replace("::Trait", "").replace("::Impl", ""));
            }
        }
        if self.resolves_a_symbol(traits, fields) {
            said.traits.push("UsesSymbolsByName".to_owned());
        }
        if !said.unchecked.is_empty() {
            out.gap(&format!("the checks of {}", said.unchecked.join(", ")), Hook::Verify);
        }
        said
    }

    /// Whether MLIR is known to want the one symbol that an op names to be defined.
    fn resolves_a_symbol(&self, traits: &[Record<'a>], fields: &[Field<'a>]) -> bool {
        let has = |class: &str| traits.iter().any(|&it| class_of(it) == class);
        has("SymbolUserOpInterface::Trait")
            && (has("CallOpInterface::Trait") || known::RESOLVING_DIALECTS.contains(&self.dialect.name))
            && fields.iter().filter(|field| field.names_a_symbol()).count() == 1
    }

    fn predicate_trait(&mut self, record: Record<'a>, fields: &[Field<'a>], said: &mut Said, out: &mut Lines) {
        let name_of =
            |ods_name: &str| fields.iter().find(|field| field.ods_name == ods_name).map(|field| field.name.clone());
        let members: Option<Vec<String>> = record.texts("values").map(name_of).collect();
        let equal = ["AllTypesMatch", "AllElementTypesMatch"].into_iter().find(|&name| record.is(name));
        if let (Some(name), Some(members)) = (equal, members) {
            // One variadic field is compared with its own first value.
            let first = members.first().filter(|_| members.len() == 1).map(|only| format!("{only}[0]"));
            return said.traits.push(format!("{name}({})", [members, Vec::from_iter(first)].concat().join(", ")));
        }
        let (source, target) = (name_of(record.text("lhs")), name_of(record.text("rhs")));
        let mut translator =
            Translator::new(&self.dialect, &format!("type({})", source.as_deref().unwrap_or_default()), fields);
        if record.is("TypesMatchWith") {
            let transformer = cpp::normal(record.text("transformer"));
            if let (Some(target), Some((count, ty))) =
                (&target, translator.repeated_type(&transformer).filter(|_| source.is_some()))
            {
                return said.rules.extend([format!("type({target}) == {ty}"), format!("len({target}) == {count}")]);
            }
            match (source.and_then(|_| translator.term(&transformer)), target) {
                (Some(term), Some(target)) => said.rules.push(format!("type({target}) == {term}")),
                _ => translator.unknown.push(transformer),
            }
        } else {
            said.rules.extend(translator.predicate_of(record).rules());
        }
        out.unknown(&quoted(record.text("summary")), &translator.unknown);
        self.widths.extend(translator.widths);
    }

    /// Returns false if the trait checks what no spec says.
    fn native_trait(&self, record: Record<'a>, fields: &[Field<'a>], said: &mut Said, out: &mut Lines) -> bool {
        let class = class_of(record);
        let named = |wanted: fn(&Field<'a>) -> bool| {
            fields.iter().filter(|field| wanted(field)).map(|field| field.name.as_str()).collect::<Vec<_>>()
        };
        let (operands, results) = (named(Field::is_operand), named(Field::is_result));
        let values = [&operands[..], &results].concat();
        let ops_in = |template: &str| {
            let classes = class.strip_prefix(template)?.strip_prefix('<')?.strip_suffix(">::Impl")?;
            classes.split(',').map(|class| self.op_name(class)).collect::<Option<Vec<_>>>()
        };
        // Rules walk several variadic fields in step, so each is compared with one value that is always there.
        let anchor = fields.iter().rfind(|field| field.quantifier.is_empty() && values.contains(&field.name.as_str()));
        let mut each = |members: &[&str], rule: &dyn Fn(&str, &str) -> String| {
            let anchor = anchor.map(|field| field.name.as_str()).filter(|name| members.contains(name));
            let others = anchor.iter().flat_map(|anchor| {
                members.iter().filter(move |name| *name != anchor).map(move |name| (*name, *anchor))
            });
            said.rules.extend(others.map(|(name, anchor)| rule(name, anchor)));
            anchor.is_some()
        };
        match class.as_str() {
            "SameOperandsAndResultElementType" | "SameOperandsElementType" => {
                let members = if class.contains("Result") { &values } else { &operands };
                said.traits
                    .extend((members.len() > 1).then(|| format!("AllElementTypesMatch({})", members.join(", "))));
            }
            "SameOperandsAndResultRank" => {
                return each(&values, &|a, b| {
                    format!("when {a} is TypeKind<ranked> and {b} is TypeKind<ranked> then rank({a}) == rank({b})")
                });
            }
            "Elementwise" if !results.is_empty() => {
                return each(&values, &|a, b| {
                    format!("when {a} is {MAPPABLE} then {b} is {MAPPABLE} and shape({a}) == shape({b})")
                });
            }
            "ResultsAreFloatLike" => {
                said.rules.extend(results.iter().map(|name| format!("element({name}) is AnyFloat")))
            }
            // Here it says that the first attribute is the value.
            "ConstantLike" if !matches!(fields, [Field { kind, quantifier: "", .. }, _] if kind == "Attribute") => {}
            _ if let Some(&(_, name)) = EQUALS.iter().find(|(known, _)| *known == class) => {
                said.traits.extend((!said.traits.iter().any(|known| known == name)).then(|| name.to_owned()));
            }
            _ if let Some(parents) = ops_in("HasParent") => {
                said.traits.push(format!(
                    "HasParent({})",
                    parents.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ")
                ));
            }
            _ if let Some([terminator]) = ops_in("SingleBlockImplicitTerminator").as_deref() => {
                out.set("terminator", terminator)
            }
            _ if record.is("Interface") || record.is("SideEffectsTraitBase") => {
                return record.text("verify").is_empty();
            }
            _ => return class.is_empty() || INFORMATIVE.contains(&class.as_str()),
        }
        true
    }

    /// The mnemonic of the op whose C++ class this is.
    fn op_name(&self, class: &str) -> Option<String> {
        let is_named = |op: &Record| {
            op.short_name().is_some_and(|name| {
                class.ends_with(name)
                    && cpp::names(class, self.dialect.namespace, &format!("{}::{name}", op.text("cppNamespace")))
            })
        };
        let op = self.records.of_class("Op").find(is_named)?;
        Some(format!("{}.{}", op.dialect("opDialect"), op.text("opName")))
    }
}
