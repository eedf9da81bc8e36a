//! Makes descriptors of packed tables and resolves their links, as generated code and rustc do for compiled ones.

use opsmith_ir::__private::Directive;
use opsmith_ir::descriptor::{Category, EnumDescriptor, EnumerantDescriptor, Extras, Link, Pack};
use opsmith_ir::text::Declined;
use opsmith_ir::{Descriptor, Diagnostic, ErrorKind};
use opsmith_op_defs::model::{Dialect, Hooks, RustPath};
use opsmith_op_defs::{Origin, SpecError};
use opsmith_spirv::__private::{BinaryHooks, DecodeHook, EncodeHook, Extensions, payload};
use opsmith_tables::RELEASE;
use opsmith_tables::named::{Name, Number, Packed, Placed, keep_text};

use crate::names::{Names, Registered};

/// All that a dialect defines, in the order of its model.
pub(crate) struct Descriptors {
    pub(crate) definitions: &'static [Descriptor],
    pub(crate) enums: &'static [EnumDescriptor],
    /// Each with the enum that it is added to.
    pub(crate) added_enumerants: Vec<(&'static EnumDescriptor, &'static EnumerantDescriptor)>,
    pub(crate) extensions: &'static Extensions,
}

impl Descriptors {
    pub(crate) fn link(
        dialect: &Dialect,
        packed: &'static Packed,
        registered: &Registered,
    ) -> Result<Descriptors, Vec<SpecError>> {
        let tables = || dialect.definitions.iter().zip(&packed.definitions);
        let extras = Vec::leak(tables().filter_map(|(it, table)| Some((table.place, extras(&it.hooks)?))).collect());
        let pack = leak(Pack::new(RELEASE, &packed.bytes, &packed.text, &[], extras, Some(payload)));
        let definitions = &*Vec::leak(tables().map(|(_, table)| Descriptor::packed(pack, table.place)).collect());
        let enums = dialect.enums.iter().zip(&packed.enums).map(|(of, table)| {
            EnumDescriptor::packed(pack, table.place, keep_text(&of.name), keep_text(&of.mnemonic), of.is_mask)
        });
        let enums = &*Vec::leak(enums.collect());

        let names = names(dialect, definitions, enums, registered);
        let links: Vec<_> = packed.links.iter().map(|name| resolve(name, &names)).collect();
        let fault = |origin, table: &Placed| {
            Some(unresolved(origin, table.links.iter().find_map(|&it| links[it].as_ref().err())?))
        };
        let mut errors: Vec<_> = tables().filter_map(|(it, table)| fault(it.origin, table)).collect();
        errors.extend(dialect.enums.iter().zip(&packed.enums).filter_map(|(it, table)| fault(it.origin, table)));
        let mut added_enumerants = Vec::new();
        for ((of, added), table) in dialect.added_enumerants.iter().zip(&packed.added_enumerants) {
            let descriptor = leak(EnumerantDescriptor::added(pack, table.place, keep_text(&added.name), added.value));
            match (names.enums.get(&of.path), fault(added.origin, table)) {
                (Some(&of), None) => added_enumerants.push((of, descriptor)),
                (Some(_), Some(error)) => errors.push(error),
                (None, _) => errors.push(unresolved(added.origin, &of.path)),
            }
        }
        pack.link(links.into_iter().collect::<Result<_, _>>().ok().filter(|_| errors.is_empty()).ok_or(errors)?);
        Ok(Descriptors {
            definitions,
            enums,
            added_enumerants,
            extensions: leak(Extensions::packed(pack, packed.extensions)),
        })
    }
}

pub(crate) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn names(
    dialect: &Dialect,
    definitions: &'static [Descriptor],
    enums: &'static [EnumDescriptor],
    registered: &Registered,
) -> Names {
    let mut names = Names::default();
    for (it, descriptor) in dialect.definitions.iter().zip(definitions).filter(|(it, _)| it.category != Category::Op) {
        names.definitions.insert(RustPath::Local(dialect.path(it)), descriptor);
    }
    names.enums.extend(dialect.enums.iter().map(|it| RustPath::Local(dialect.enum_path(it))).zip(enums));
    names.add_registered(dialect, RustPath::Local, registered);
    if dialect.builds_on_spirv {
        let base = opsmith_op_defs::spirv_outline().expect("the dialect was checked against it");
        names.add_registered(base, RustPath::Spirv, registered);
    }
    names
}

/// Fails with the path that stands for nothing.
fn resolve(name: &Name, names: &Names) -> Result<Link, RustPath> {
    match name {
        Name::Enum(of) => names.enums.get(&of.path).map(|&of| Link::Enum(of)).ok_or_else(|| of.path.clone()),
        Name::Definition(path) => {
            names.definitions.get(path).map(|&it| Link::Definition(it)).ok_or_else(|| path.clone())
        }
        Name::Number(Number::Known(value)) => Ok(Link::Number(*value)),
        Name::Number(Number::Added(path) | Number::AddedTo(_, path)) => Err(RustPath::User(path.clone())),
        Name::Number(Number::Member(of, _)) => Err(of.path.clone()),
        Name::Directive(_) => Ok(Link::Directive(ABSENT_DIRECTIVE)),
    }
}

fn unresolved(origin: Origin, path: &RustPath) -> SpecError {
    match path {
        RustPath::User(path) => {
            SpecError::new(origin, format!("`{path}` is a Rust path, which loaded specs cannot follow"))
                .help("load the specs that define it too, and call it by its key there")
        }
        RustPath::Spirv(path) | RustPath::Local(path) => {
            SpecError::new(origin, format!("this needs SPIR-V's `{path}`, which is not registered"))
        }
    }
}

/// A format keeps its other steps. Where it comes to this one, the printer takes the long form.
const ABSENT_DIRECTIVE: Directive = Directive {
    parse: |_| Err(Diagnostic::error("this syntax needs a Rust hook, which loaded specs lack; write the generic form")),
    print: |_| Err(Declined),
};

/// What stands in for the hooks of a binary form. The words of such an instruction do not follow from its fields, so
/// to go by those would change the module.
fn extras(hooks: &Hooks) -> Option<&'static Extras> {
    hooks.decode.as_ref().or(hooks.encode.as_ref())?;
    let (decode, encode): (DecodeHook, EncodeHook) = (|_| Err(absent("read")), |_| Err(absent("written")));
    let (decode, encode) = (hooks.decode.is_some().then_some(decode), hooks.encode.is_some().then_some(encode));
    Some(leak(Extras { binary: Some(leak(BinaryHooks { decode, encode })), ..Extras::NONE }))
}

fn absent(done: &str) -> Diagnostic {
    Diagnostic::new(ErrorKind::Binary, format!("it is {done} by a Rust hook, which loaded specs lack"))
}
