//! Decorations as typed values. The IR keeps them in dictionaries, under MLIR's names and with MLIR's values.
//!
//! | Parameters | Entry |
//! |---|---|
//! | none | `flat` |
//! | one | `binding = 0 : i32`, `built_in = "Position"` |
//! | several | an array, or a dialect attribute such as `#spirv.linkage_attributes` |
//!
//! A decoration that is given more than once is an array of those.

use std::borrow::Cow;
use std::sync::OnceLock;

use opsmith_ir::__private::Entry;
use opsmith_ir::descriptor::{
    AttrKind, Category, Compiled, DialectDescriptor, EnumDescriptor, EnumerantDescriptor, Payload, Quantifier,
};
use opsmith_ir::parts::TWIN;
use opsmith_ir::{
    Attr, AttrData, Descriptor, Enumerant, Enumeration, Holder, Ir, NamedAttr, Parameter, Registry, Trait, Type,
    TypeData, View,
};
use opsmith_lean::{Collection, Gather, LeanMap, sort_by_key, stepwise};
use opsmith_tables::Availability;
use smallvec::{SmallVec, smallvec};

use crate::enums::{BuiltIn, Decoration, DecorationKind};
use crate::types::StructType;

pub(crate) const DECORATION: &EnumDescriptor = DecorationKind::DESCRIPTOR;

/// The entry that lists the decorations whose [`Form`] is not the usual one.
pub(crate) const ALTERNATE_OPCODE: &str = "alternate_opcode";
/// The entry under which MLIR gives a function's parameter one decoration.
pub(crate) const INDIRECT: &str = "spirv.decoration";

/// MLIR sorts the decorations of a struct that has no name, and keeps those of a named one as they were written.
/// Where that is not by rising number, this entry beside them lists their numbers.
pub(crate) const ORDER: &str = "spirv.order";

const HELD_IN_ATTRIBUTE: Trait = Trait::named("HeldInAttribute");
const ALWAYS_LISTED: Trait = Trait::named("AlwaysListed");

/// The parameters of one decoration.
type Parameters = SmallVec<[Attr; 2]>;

/// Something whose decorations can be read: an op, a value, a block, a type, or a struct's member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Decorated {
    /// An op, a value or a block.
    Holder(Holder),
    /// A struct, an array or a pointer. Other types' decorations are in [`TypeAnnotation`](crate::ops::TypeAnnotation)s.
    Type(Type),
    /// A struct, and the position of one of its members.
    Member(Type, usize),
}

impl<H: Into<Holder>> From<H> for Decorated {
    fn from(holder: H) -> Self {
        Decorated::Holder(holder.into())
    }
}

/// Reads and changes decorations. A [`Module`](crate::Module) and a builder have these methods, through their [`Ir`].
pub trait Decorations: crate::sealed::Sealed {
    /// Whether `target` has a decoration of this kind, with any parameters.
    fn has(&self, target: impl Into<Decorated>, kind: impl Into<DecorationKind>) -> bool;

    /// The first decoration of this kind on `target`.
    fn decoration(&self, target: impl Into<Decorated>, kind: impl Into<DecorationKind>) -> Option<Decoration>;

    /// The first parameter of that decoration, where it is a number or an enumerant: a binding, an offset, a built-in.
    fn decoration_number(&self, target: impl Into<Decorated>, kind: impl Into<DecorationKind>) -> Option<u32>;

    /// Every decoration on `target`.
    fn decorations(&self, target: impl Into<Decorated>) -> Vec<Decoration>;

    /// Gives an op, a value or a block these decorations, in place of any that it has of the same kinds.
    ///
    /// # Panics
    /// On an interned constant, which all its users share.
    fn decorate(&mut self, target: impl Into<Holder>, decorations: impl IntoIterator<Item = Decoration>);

    /// Removes the decorations of one kind from an op, a value or a block.
    fn undecorate(&mut self, target: impl Into<Holder>, kind: impl Into<DecorationKind>);

    /// The type that is `ty` with these decorations, in place of any that it has of the same kinds. `None` if `ty` is
    /// not a struct, an array or a pointer, or is a struct that refers to itself.
    fn decorated_type(&mut self, ty: Type, decorations: impl IntoIterator<Item = Decoration>) -> Option<Type>;

    /// The same for the member at `position` of a struct. `None` if there is none, or the struct refers to itself.
    fn decorated_member(
        &mut self,
        ty: Type,
        position: usize,
        decorations: impl IntoIterator<Item = Decoration>,
    ) -> Option<Type>;
}

impl Decorations for Ir {
    fn has(&self, target: impl Into<Decorated>, kind: impl Into<DecorationKind>) -> bool {
        find(self, target.into(), kind.into()).is_some()
    }

    fn decoration(&self, target: impl Into<Decorated>, kind: impl Into<DecorationKind>) -> Option<Decoration> {
        let (enumerant, value) = find(self, target.into(), kind.into())?;
        typed(self, enumerant, unpack(self, enumerant, value).first()?)
    }

    fn decoration_number(&self, target: impl Into<Decorated>, kind: impl Into<DecorationKind>) -> Option<u32> {
        let (enumerant, value) = find(self, target.into(), kind.into())?;
        let first = *unpack(self, enumerant, value).first()?.first()?;
        parameter(self, enumerant.parameters().first()?.kind, first)?.number()
    }

    fn decorations(&self, target: impl Into<Decorated>) -> Vec<Decoration> {
        all(self, dictionary_of(self, target.into()))
    }

    fn decorate(&mut self, target: impl Into<Holder>, decorations: impl IntoIterator<Item = Decoration>) {
        let target = target.into();
        let dictionary = with(self, self.attrs(target), decorations.into_iter().gather());
        self.set_attrs(target, dictionary);
    }

    fn undecorate(&mut self, target: impl Into<Holder>, kind: impl Into<DecorationKind>) {
        let (target, kind) = (target.into(), kind.into());
        if self.has(target, kind) {
            let dictionary = without(self, self.attrs(target), kind);
            self.set_attrs(target, dictionary);
        }
    }

    fn decorated_type(&mut self, ty: Type, decorations: impl IntoIterator<Item = Decoration>) -> Option<Type> {
        redecorated(self, ty, None, decorations.into_iter().gather())
    }

    fn decorated_member(
        &mut self,
        ty: Type,
        position: usize,
        decorations: impl IntoIterator<Item = Decoration>,
    ) -> Option<Type> {
        redecorated(self, ty, Some(position), decorations.into_iter().collect())
    }
}

/// The dictionary that holds the decorations of `target`.
pub(crate) fn dictionary_of(ir: &Ir, target: Decorated) -> Attr {
    let of_struct =
        |ty, parameter: usize| *ir.type_parameters(ir.cast_type::<StructType>(ty)?.into()).get(parameter)?;
    match target {
        Decorated::Holder(Holder::Value(value)) => ir.attrs(ir.resolve(value)),
        Decorated::Holder(holder) => ir.attrs(holder),
        Decorated::Type(ty) => of_struct(ty, 2).unwrap_or_else(|| ir.type_attrs(ty)),
        Decorated::Member(ty, position) => {
            of_struct(ty, 1).and_then(|members| ir.as_array(members)?.get(position).copied()).unwrap_or(Attr::EMPTY)
        }
    }
}

fn redecorated(ir: &mut Ir, ty: Type, member: Option<usize>, decorations: Vec<Decoration>) -> Option<Type> {
    let TypeData::Dialect { descriptor, parameters, mut attrs } = ir.type_data(ty) else { return None };
    if ir.is_declared_type(ty) || !descriptor.has(ALLOWS_TWINS) {
        return None;
    }
    let mut parameters = parameters.to_vec();
    match (descriptor == StructType::DESCRIPTOR, member) {
        (true, Some(position)) => {
            let mut members = ir.as_array(parameters[1]?)?.to_vec();
            members[position] = with(ir, *members.get(position)?, decorations);
            parameters[1] = Some(ir.array_attr(&members));
        }
        (true, None) => parameters[2] = Some(with(ir, parameters[2]?, decorations)),
        (false, None) => attrs = with(ir, attrs, decorations),
        (false, Some(_)) => return None,
    }
    Some(ir.intern_type(TypeData::Dialect { descriptor, parameters: &parameters, attrs }))
}

/// Marks the types that have dictionaries, and that a module may declare more than once.
pub(crate) const ALLOWS_TWINS: Trait = Trait::named("AllowsTwins");

/// Each decoration in a dictionary, with its entry's value.
pub(crate) fn entries(ir: &Ir, dictionary: Attr) -> impl Iterator<Item = (&'static EnumerantDescriptor, Attr)> {
    stepwise(ir.entries(dictionary).iter().filter_map(|&entry| of_entry(ir, entry)))
}

/// The decoration that an entry stands for, and its value.
fn of_entry(ir: &Ir, entry: NamedAttr) -> Option<(&'static EnumerantDescriptor, Attr)> {
    match (ir.as_str(entry.name)?, ir.attr_data(entry.value)) {
        (INDIRECT, AttrData::Enum { value, .. }) => Some((ir.registry().enumerant(DECORATION, value)?, Attr::UNIT)),
        (key, _) => Some((enumerant_of(ir, key)?, entry.value)),
    }
}

/// Tells edits which entries are decorations, so that they can ask for their traits.
pub(crate) static FOR_EDITS: DialectDescriptor = DialectDescriptor::new(&[], &[Entry::Payload(&KeyReader)]);

struct KeyReader;

impl Payload for KeyReader {
    fn decoration_reader(&self) -> Option<opsmith_ir::descriptor::DecorationReader> {
        Some(|ir, entry| of_entry(ir, entry).map(|(decoration, _)| decoration))
    }
}

fn find(ir: &Ir, target: Decorated, kind: DecorationKind) -> Option<(&'static EnumerantDescriptor, Attr)> {
    entries(ir, dictionary_of(ir, target)).find(|(enumerant, _)| enumerant.value() == kind.value())
}

/// Every decoration in a dictionary.
pub(crate) fn all(ir: &Ir, dictionary: Attr) -> Vec<Decoration> {
    let mut all = Vec::new();
    for (enumerant, value) in entries(ir, dictionary) {
        for parameters in unpack(ir, enumerant, value) {
            all.add_all(typed(ir, enumerant, &parameters));
        }
    }
    all
}

/// `dictionary` with these decorations, in place of any of the same kinds.
pub(crate) fn with(ir: &mut Ir, mut dictionary: Attr, mut decorations: Vec<Decoration>) -> Attr {
    sort_by_key(&mut decorations, |decoration| decoration.value());
    for same in decorations.chunk_by(|a, b| a.value() == b.value()) {
        let number = same[0].value();
        let instance = |decoration: &Decoration| {
            let parameters: Parameters = decoration.parameters().map(|parameter| parameter.to_attr(ir)).gather();
            match ir.registry().enumerant(DECORATION, number) {
                Some(enumerant) => pack(ir, enumerant, &parameters),
                None => ir.array_attr(&parameters),
            }
        };
        let instances: Vec<Attr> = same.iter().map(instance).gather();
        let value = gather(ir, Some(number), &instances);
        // One that the registry lacks is kept under a key that the encoder will refuse by name.
        let key = key_of(ir, number).unwrap_or_else(|| format!("unregistered_decoration_{number}").into());
        dictionary = without(ir, dictionary, same[0].kind());
        dictionary = ir.with_entry(dictionary, &key, Some(value));
    }
    dictionary
}

/// `dictionary` with no decoration of this kind, under any of its spellings.
pub(crate) fn without(ir: &mut Ir, dictionary: Attr, kind: DecorationKind) -> Attr {
    let mut kept = ir.entries(dictionary).to_vec();
    kept.retain(|entry| match ir.as_str(entry.name).unwrap_or_default() {
        INDIRECT => ir.as_enum(entry.value) != Some(kind),
        key => enumerant_of(ir, key).is_none_or(|enumerant| enumerant.value() != kind.value()),
    });
    ir.dictionary(kept)
}

fn typed(ir: &Ir, enumerant: &EnumerantDescriptor, given: &[Attr]) -> Option<Decoration> {
    let (fields, mut parameters) = (enumerant.parameters(), Vec::new());
    for (position, &attr) in given.iter().enumerate() {
        let Some(field) = fields.get(position).or(fields.last()) else { break };
        parameters.push(parameter(ir, field.kind, attr)?);
    }
    Some(Enumerant::new(enumerant.value(), parameters).into())
}

fn parameter(ir: &Ir, kind: AttrKind, attr: Attr) -> Option<Parameter> {
    match (kind, named_enumerant(ir, kind, attr)) {
        (AttrKind::Enum(of), Some(value)) => Some(Parameter::Enum(of, value)),
        _ => Parameter::from_attr(ir, kind, attr),
    }
}

/// The number of an enumerant that is given by its name, as a built-in is.
pub(crate) fn named_enumerant(ir: &Ir, kind: AttrKind, attr: Attr) -> Option<u32> {
    let (AttrKind::Enum(of), Some(name)) = (kind, ir.as_str(attr)) else { return None };
    // The registry's table of names would cost a small module more than all the rest of its reading.
    let mut known = ir.registry().enumerants(of);
    known.find(|enumerant| enumerant.spellings().any(|spelling| spelling == name)).map(EnumerantDescriptor::value)
}

/// Which of the three kinds of instruction gives a decoration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    Strings,
    Ids,
}

impl Form {
    /// The usual one. Decorations of kernels that take strings came before `OpDecorateString`, and need a capability.
    pub(crate) fn of(enumerant: &EnumerantDescriptor) -> Form {
        let fields = enumerant.parameters();
        let is_free =
            || enumerant.payload::<Availability<Compiled>>().is_none_or(|needs| needs.capabilities.is_empty());
        if fields.iter().any(|field| matches!(field.kind, AttrKind::Value | AttrKind::Type | AttrKind::Id)) {
            Form::Ids
        } else if !fields.is_empty() && fields.iter().all(|field| field.kind == AttrKind::String) && is_free() {
            Form::Strings
        } else {
            Form::Plain
        }
    }
}

/// The attributes that hold the parameters of decorations, by the decoration's number.
struct Holders(LeanMap<u32, &'static Descriptor>);

impl Holders {
    fn new(registry: &Registry) -> Holders {
        let holder = |enumerant: &EnumerantDescriptor| {
            let name = format!("spirv.{}", snake_case(enumerant.text()));
            let mut all = registry.definitions().iter().rev();
            Some((enumerant.value(), *all.find(|it| it.category() == Category::Attribute && it.name() == name)?))
        };
        Holders(registry.enumerants(DECORATION).filter(|it| it.has(HELD_IN_ATTRIBUTE)).filter_map(holder).gather())
    }
}

fn takes_one(enumerant: &EnumerantDescriptor) -> bool {
    matches!(enumerant.parameters(), [only] if only.quantifier == Quantifier::One)
}

/// The attribute for one decoration's parameters.
pub(crate) fn pack(ir: &mut Ir, enumerant: &EnumerantDescriptor, parameters: &[Attr]) -> Attr {
    if enumerant.has(HELD_IN_ATTRIBUTE)
        && let Some(&descriptor) = ir.registry().derived(Holders::new).0.get(&enumerant.value())
    {
        let parameters: SmallVec<[_; 2]> = parameters.iter().copied().map(Some).gather();
        return ir.intern_attr(AttrData::Dialect { descriptor, parameters: &parameters });
    }
    match *parameters {
        [] if enumerant.parameters().is_empty() => Attr::UNIT,
        [only] if takes_one(enumerant) => {
            let built_in =
                ir.as_enum(only).and_then(|it: BuiltIn| ir.registry().enumerant(BuiltIn::DESCRIPTOR, it.value()));
            built_in.map_or(only, |built_in| ir.string_attr(built_in.text()))
        }
        _ => ir.array_attr(parameters),
    }
}

/// The entry for one or more decorations of a kind, or with `None` for names.
pub(crate) fn gather(ir: &mut Ir, number: Option<u32>, instances: &[Attr]) -> Attr {
    match *instances {
        [only] if !number.is_some_and(|number| is_always_listed(ir, number)) => only,
        _ => ir.array_attr(instances),
    }
}

/// Whether the entry of this decoration is an array even where there is only one.
pub(crate) fn is_always_listed(ir: &Ir, number: u32) -> bool {
    ir.registry().marks(DecorationKind::from_value(number), ALWAYS_LISTED)
}

/// The parameters of each decoration that an entry stands for.
pub(crate) fn unpack(ir: &Ir, enumerant: &EnumerantDescriptor, value: Attr) -> SmallVec<[Parameters; 1]> {
    let parameters = |instance: Attr| match ir.attr_data(instance) {
        AttrData::Unit => Parameters::new(),
        AttrData::Array(items) => items.into(),
        AttrData::Dialect { parameters, .. } => parameters.iter().flatten().copied().gather(),
        _ => smallvec![instance],
    };
    let is_instance =
        |&item: &Attr| matches!(ir.attr_data(item), AttrData::Unit | AttrData::Array(_) | AttrData::Dialect { .. });
    match ir.as_array(value) {
        Some(items) if takes_one(enumerant) || items.first().is_some_and(is_instance) => {
            items.iter().map(|&item| parameters(item)).gather()
        }
        _ => smallvec![parameters(value)],
    }
}

/// The built-in decorations' keys.
struct Keys {
    by_number: LeanMap<u32, &'static str>,
    by_key: LeanMap<&'static str, &'static EnumerantDescriptor>,
}

fn keys() -> &'static Keys {
    static TEXT: OnceLock<Vec<(String, &EnumerantDescriptor)>> = OnceLock::new();
    static KEYS: OnceLock<Keys> = OnceLock::new();
    KEYS.get_or_init(|| {
        let key = |enumerant: &'static EnumerantDescriptor| (snake_case(enumerant.text()), enumerant);
        let text = TEXT.get_or_init(|| Registry::new().enumerants(DECORATION).map(key).gather());
        let mut keys = Keys { by_number: LeanMap::new(), by_key: LeanMap::new() };
        for (key, enumerant) in text {
            keys.by_number.insert(enumerant.value(), key);
            keys.by_key.insert(key, enumerant);
        }
        keys
    })
}

/// The key of the decoration with this number.
pub(crate) fn key_of(ir: &Ir, number: u32) -> Option<Cow<'static, str>> {
    let built_in = keys().by_number.get(&number).map(|&key| key.into());
    built_in.or_else(|| Some(snake_case(ir.registry().enumerant(DECORATION, number)?.text()).into()))
}

/// The decoration that a key stands for. Aliases count, and underscores do not: MLIR reads `per_primitive_e_x_t`.
pub(crate) fn enumerant_of(ir: &Ir, key: &str) -> Option<&'static EnumerantDescriptor> {
    if let Some(known) = keys().by_key.get(key) {
        return ir.registry().enumerant(DECORATION, known.value());
    }
    if key == Ir::NAME || key == TWIN || key.contains('.') {
        return None;
    }
    let is_spelled = |name: &str| {
        let mut rest = key.trim_start_matches('_');
        for letter in name.bytes() {
            match rest.strip_prefix(char::from(letter.to_ascii_lowercase())) {
                Some(after) => rest = after.trim_start_matches('_'),
                None if letter == b'_' => {}
                None => return false,
            }
        }
        rest.is_empty()
    };
    ir.registry().enumerants(DECORATION).find(|enumerant| enumerant.spellings().any(is_spelled))
}

/// `FPRoundingMode` gives `fp_rounding_mode`, and `PerPrimitiveEXT` gives `per_primitive_ext`, as in MLIR.
fn snake_case(name: &str) -> String {
    let (mut key, mut previous, mut letters) = (String::with_capacity(name.len() + 8), '_', name.chars());
    while let Some(letter) = letters.next() {
        if letter.is_ascii_uppercase() {
            let ends_capitals =
                previous.is_ascii_uppercase() && matches!(letters.as_str().as_bytes(), [b'a'..=b'z', ..]);
            if previous.is_ascii_lowercase() || previous.is_ascii_digit() || ends_capitals {
                key.push('_');
            }
        }
        key.push(letter.to_ascii_lowercase());
        previous = letter;
    }
    key
}
