//! Descriptions of enums and masks.

use std::any::Any;
use std::sync::OnceLock;

use opsmith_lean::Gather;
use opsmith_tables::{EnumSpelling, EnumerantFacts, EnumerantHead, Unpack};

use super::{AttrKind, Compiled, Field, Pack, Trait};

/// An enum or a mask. Other crates can add enumerants to it, so look them up through the [`Registry`](crate::Registry).
pub struct EnumDescriptor {
    name: &'static str,
    mnemonic: &'static str,
    is_mask: bool,
    pack: &'static Pack,
    place: usize,
    body: OnceLock<(&'static EnumSpelling, &'static [EnumerantDescriptor])>,
}

impl EnumDescriptor {
    #[doc(hidden)]
    pub const fn packed(
        pack: &'static Pack,
        place: usize,
        name: &'static str,
        mnemonic: &'static str,
        is_mask: bool,
    ) -> Self {
        EnumDescriptor { name, mnemonic, is_mask, pack, place, body: OnceLock::new() }
    }

    #[inline]
    fn body(&self) -> &(&'static EnumSpelling, &'static [EnumerantDescriptor]) {
        self.body.get_or_init(|| self.unpack())
    }

    fn unpack(&self) -> (&'static EnumSpelling, &'static [EnumerantDescriptor]) {
        let reader = &mut self.pack.at(self.place);
        let (spelling, count) = Unpack::unpack(reader);
        let enumerants = (0usize..count).map(|_| EnumerantDescriptor::packed(self.pack, EnumerantHead::unpack(reader)));
        (spelling, Vec::leak(enumerants.gather()))
    }

    /// How text spells it.
    #[doc(hidden)]
    pub fn spelling(&self) -> &'static EnumSpelling {
        self.body().0
    }

    /// What stands between the bits of a mask.
    pub(crate) fn separator(&self) -> &'static str {
        if self.spelling().separator.is_empty() { "|" } else { self.spelling().separator }
    }

    /// Its name in specs: `StorageClass`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its name as an attribute in text: `spirv.storage_class`.
    pub fn mnemonic(&self) -> &'static str {
        self.mnemonic
    }

    /// Whether its enumerants are bits that combine.
    #[inline]
    pub fn is_mask(&self) -> bool {
        self.is_mask
    }

    /// The values of the enumerants that make up `value`: a mask's bits in rising order, else `value` itself.
    pub fn parts(&self, value: u32) -> impl Iterator<Item = u32> + use<> {
        let is_mask = self.is_mask;
        let mut rest = (!is_mask || value != 0).then_some(value);
        std::iter::from_fn(move || {
            let bits = rest?;
            let part = if is_mask { bits & bits.wrapping_neg() } else { bits };
            rest = (part != bits).then_some(bits - part);
            Some(part)
        })
    }

    /// Its enumerants by rising value, without those that other crates added.
    #[doc(hidden)]
    #[inline]
    pub fn own_enumerants(&self) -> &'static [EnumerantDescriptor] {
        self.body().1
    }

    /// The enumerant with this value, unless another crate added it.
    #[doc(hidden)]
    pub fn own_enumerant(&self, value: u32) -> Option<&'static EnumerantDescriptor> {
        let all = self.own_enumerants();
        // Most enums start with a run of values from zero.
        let in_run = all.get(value as usize).filter(|enumerant| enumerant.value() == value);
        in_run.or_else(|| all.binary_search_by_key(&value, EnumerantDescriptor::value).ok().map(|at| &all[at]))
    }

    /// Writes `value` by the names of the enum's own enumerants, and by number where it has none.
    #[doc(hidden)]
    pub fn show(&self, value: u32, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(enumerant) = self.own_enumerant(value) {
            return f.write_str(enumerant.name());
        }
        if self.parts(value).count() < 2 {
            return write!(f, "{}({value})", self.name);
        }
        self.parts(value).enumerate().try_for_each(|(position, bit)| {
            f.write_str(if position == 0 { "" } else { "|" })?;
            self.show(bit, f)
        })
    }
}

/// One named value of an enum.
pub struct EnumerantDescriptor {
    head: EnumerantHead,
    pack: &'static Pack,
    facts: OnceLock<&'static EnumerantFacts<Compiled>>,
}

impl EnumerantDescriptor {
    const fn packed(pack: &'static Pack, head: EnumerantHead) -> Self {
        EnumerantDescriptor { head, pack, facts: OnceLock::new() }
    }

    /// One for another crate's enum, whose facts are at `place`.
    #[doc(hidden)]
    pub const fn added(pack: &'static Pack, place: usize, name: &'static str, value: u32) -> Self {
        Self::packed(pack, EnumerantHead { name, value, has_traits: true, has_spellings: true, facts: place })
    }

    /// What else its spec says.
    #[doc(hidden)]
    #[inline]
    pub fn facts(&self) -> &'static EnumerantFacts<Compiled> {
        match self.facts.get() {
            Some(facts) => facts,
            None => self.unpack_facts(),
        }
    }

    #[cold]
    fn unpack_facts(&self) -> &'static EnumerantFacts<Compiled> {
        self.facts.get_or_init(|| self.pack.shared(self.head.facts))
    }

    /// Whether it has a trait.
    #[inline]
    pub fn has(&self, wanted: Trait) -> bool {
        self.head.has_traits && self.facts().traits.contains(wanted)
    }

    /// Its name in specs: `2D`.
    pub fn name(&self) -> &'static str {
        self.head.name
    }

    /// What the printer writes: `Dim2D`.
    #[inline]
    pub fn text(&self) -> &'static str {
        self.other_spellings().first().unwrap_or(&self.head.name)
    }

    /// Every name that the parser accepts.
    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.head.name).chain(self.other_spellings().iter().copied())
    }

    #[inline]
    fn other_spellings(&self) -> &'static [&'static str] {
        if self.head.has_spellings { self.facts().spellings } else { &[] }
    }

    /// Its number, or its bit.
    #[inline]
    pub fn value(&self) -> u32 {
        self.head.value
    }

    /// What follows it.
    #[inline]
    pub fn parameters(&self) -> &'static [Field<AttrKind>] {
        self.facts().parameters
    }

    /// What its dialect attached, if that is a `P`.
    #[doc(hidden)]
    pub fn payload<P: Any>(&self) -> Option<&'static P> {
        let payload: &'static dyn Any = self.facts().availability.as_ref()?;
        payload.downcast_ref()
    }
}
