//! Static descriptions of ops, types, attributes and enums. The generator writes them; the rest of the crate reads them.

mod body;
mod enums;
mod pack;
pub(crate) mod storage;
mod traits;

use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

#[doc(hidden)]
pub use body::Body;
pub use enums::{EnumDescriptor, EnumerantDescriptor};
pub use opsmith_tables::{Argument, Category, Field, Quantifier};
pub use pack::{AttrKind, Spelling};
#[doc(hidden)]
pub use pack::{Compiled, Link, MakePayload, Pack, Unpacker};
pub use traits::Trait;
#[doc(hidden)]
pub use traits::TraitSet;
pub(crate) use traits::same_text;

use crate::registry::Entry;
use crate::rules::Infer;
use crate::text::format::{NameHook, ParseHook, PrintHook};
use crate::{Diagnostic, Ir, NamedAttr, Op, Type};

pub(crate) type Shape = opsmith_tables::Shape<Compiled>;
type Facts = opsmith_tables::Facts<Compiled>;

/// Gives the decoration that a dictionary's entry stands for.
#[doc(hidden)]
pub type DecorationReader = fn(&Ir, NamedAttr) -> Option<&'static EnumerantDescriptor>;

/// What a dialect attaches to a descriptor for its own use: for SPIR-V, the opcode and availability.
#[doc(hidden)]
pub trait Payload: Any + Sync {
    /// The name that a binary form knows the definition by.
    fn name(&self) -> Option<&'static str> {
        None
    }

    /// Edits ask the payloads that were registered on their own.
    fn decoration_reader(&self) -> Option<DecorationReader> {
        None
    }
}

/// A function that checks what a spec's rules cannot say.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum VerifyHook {
    Op(fn(Op, &Ir) -> Result<(), Diagnostic>),
    Type(fn(Type, &Ir) -> Result<(), Diagnostic>),
    Attribute(fn(crate::Attr, &Ir) -> Result<(), Diagnostic>),
}

/// A function that works out an op's result type.
#[doc(hidden)]
pub type InferHook = fn(&mut Infer<'_>) -> Result<Type, Diagnostic>;

/// How to see an op, a type or an attribute as the trait object `I`.
#[doc(hidden)]
pub struct Interface<I: ?Sized, Id>(pub fn(Id) -> Box<I>);

/// The Rust that a definition's spec names.
#[doc(hidden)]
pub struct Extras {
    pub verify: Option<VerifyHook>,
    pub infer: Option<InferHook>,
    pub semantics: Option<&'static crate::semantics::Hooks>,
    pub parse: Option<ParseHook>,
    pub print: Option<PrintHook>,
    pub name: Option<NameHook>,
    /// The hooks of its binary form, which only its dialect knows the type of.
    pub binary: Option<&'static (dyn Any + Sync)>,
    /// An [`Interface`] for each trait that the op's view implements.
    pub interfaces: &'static [&'static (dyn Any + Sync)],
    /// What must be registered with it.
    pub needs: &'static [fn() -> Entry],
}

impl Extras {
    pub const NONE: Extras = Extras {
        verify: None,
        infer: None,
        semantics: None,
        parse: None,
        print: None,
        name: None,
        binary: None,
        interfaces: &[],
        needs: &[],
    };
}

/// Everything that is known of one kind of op, type or attribute. Descriptors are equal only if they are the same one.
pub struct Descriptor {
    /// `None` if no spec defines it.
    pack: Option<&'static Pack>,
    /// That of its head.
    place: usize,
    /// Boxed, since a program pays at start-up for each page of descriptors, and unpacks few of them.
    body: OnceLock<Box<Body>>,
    payload: OnceLock<Option<&'static dyn Payload>>,
}

impl Descriptor {
    /// Whether it describes an op, a type or an attribute.
    #[inline]
    pub fn category(&self) -> Category {
        match self.body.get() {
            Some(body) => body.category,
            None => self.head().category,
        }
    }

    /// Its name in text, with its dialect: `spirv.IAdd`.
    #[inline]
    pub fn name(&self) -> &'static str {
        match self.body.get() {
            Some(body) => body.name,
            None => self.head().name,
        }
    }

    /// Other names that the parser accepts.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.facts().aliases
    }

    /// What else its spec says.
    #[doc(hidden)]
    #[inline]
    pub fn facts(&self) -> &'static Facts {
        self.facts
    }

    /// The name of its dialect.
    #[inline]
    pub fn dialect(&self) -> &'static str {
        match self.body.get() {
            Some(body) => &body.name[..body.dialect_end as usize],
            None => dialect_of(self.head().name),
        }
    }

    /// Its operand fields.
    #[inline]
    pub fn operands(&self) -> &'static [Field<Spelling>] {
        self.shape.operands
    }

    /// Its attribute fields: an op's properties, or a type's parameters.
    #[inline]
    pub fn attributes(&self) -> &'static [Field<AttrKind>] {
        self.shape.attributes
    }

    /// Its result fields.
    #[inline]
    pub fn results(&self) -> &'static [Field] {
        self.shape.results
    }

    /// Its successor fields.
    #[inline]
    pub fn successors(&self) -> &'static [Field] {
        self.shape.successors
    }

    /// Its region fields.
    #[inline]
    pub fn regions(&self) -> &'static [Field] {
        self.shape.regions
    }

    /// Its operands, attributes and successors in the order declared.
    #[inline]
    pub fn arguments(&self) -> &'static [Argument] {
        self.shape.arguments
    }

    /// The position of the operand field called `name`.
    pub fn operand_index(&self, name: &str) -> Option<usize> {
        self.operands().iter().position(|field| field.is_named(name))
    }

    /// The position of the attribute field called `name`.
    pub fn attribute_index(&self, name: &str) -> Option<usize> {
        self.attributes().iter().position(|field| field.is_named(name))
    }

    /// Whether it has a trait.
    #[inline]
    pub fn has(&self, wanted: Trait) -> bool {
        match self.body.get() {
            Some(body) => body.traits.contains(wanted),
            None => self.is_packed_with(wanted),
        }
    }

    /// Its traits.
    pub fn traits(&self) -> &'static [Trait] {
        self.traits.all
    }

    /// Whether its spec says anything about its types, by a rule or a hook.
    #[doc(hidden)]
    pub fn has_checks(&self) -> bool {
        !self.rules.checks.is_empty() || self.extras.verify.is_some()
    }

    /// What its dialect attached, if that is a `P`.
    #[inline]
    #[doc(hidden)]
    pub fn payload<P: Payload>(&self) -> Option<&'static P> {
        let payload: &'static dyn Any = match self.payload.get() {
            Some(payload) => (*payload)?,
            None => self.unpack_payload()?,
        };
        payload.downcast_ref()
    }

    pub(crate) fn name_in_binary(&self) -> &'static str {
        self.unpack_payload().and_then(Payload::name).unwrap_or(self.name())
    }

    /// `id`, which this describes, as the trait object `I`.
    pub(crate) fn interface<I: ?Sized + 'static, Id: Copy + 'static>(&self, id: Id) -> Option<Box<I>> {
        let mut interfaces = self.extras.interfaces.iter();
        interfaces.find_map(|&entry| (entry as &dyn Any).downcast_ref::<Interface<I, Id>>()).map(|cast| cast.0(id))
    }
}

/// The specs that some definitions were generated from, registered with them.
#[doc(hidden)]
pub struct SpecText(pub &'static str);

impl SpecText {
    /// Only a program that can show specs keeps them.
    pub const fn new(text: &'static str) -> Self {
        SpecText(if cfg!(feature = "spec-text") { text } else { "" })
    }
}

impl Payload for SpecText {}

pub(crate) fn dialect_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(dialect, _)| dialect)
}

/// Everything that one set of specs defines, for [`Registry::with_dialect`](crate::Registry::with_dialect).
pub struct DialectDescriptor {
    generated: &'static [Descriptor],
    listed: &'static [&'static Descriptor],
    pub(crate) entries: &'static [Entry],
}

impl DialectDescriptor {
    #[doc(hidden)]
    pub const fn new(listed: &'static [&'static Descriptor], entries: &'static [Entry]) -> Self {
        DialectDescriptor { generated: &[], listed, entries }
    }

    #[doc(hidden)]
    pub const fn generated(generated: &'static [Descriptor], entries: &'static [Entry]) -> Self {
        DialectDescriptor { generated, listed: &[], entries }
    }

    pub(crate) fn contains(&self, descriptor: &Descriptor) -> bool {
        self.generated.as_ptr_range().contains(&std::ptr::from_ref(descriptor)) || self.listed.contains(&descriptor)
    }

    pub(crate) fn definitions(&self) -> impl Iterator<Item = &'static Descriptor> {
        self.generated.iter().chain(self.listed.iter().copied())
    }
}

/// Compares, hashes and shows a descriptor by its address and name, since each is a static that exists once.
macro_rules! identity_by_address {
    ($descriptor:ty) => {
        impl PartialEq for $descriptor {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $descriptor {}

        impl std::hash::Hash for $descriptor {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        impl fmt::Debug for $descriptor {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

identity_by_address!(Descriptor);
identity_by_address!(EnumDescriptor);
