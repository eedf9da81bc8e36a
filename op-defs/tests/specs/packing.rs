//! Compiled and loaded descriptors both come from packed tables, so only the lowered ones can show that those are right.

use opsmith_tables::named::{Directive, EnumRef, Name, Named, Number, Packed, RustPath, Traits};
use opsmith_tables::{
    Cursor, Definition, DefinitionHead, EnumSpelling, EnumerantFacts, EnumerantHead, Extension, Instruction, Reader,
    Shape, Shared, Unpack,
};

/// Reads links back as the names that they were.
struct ByName {
    packed: &'static Packed,
    cursor: Cursor,
}

fn at(packed: &'static Packed, place: usize) -> ByName {
    ByName { packed, cursor: Cursor { bytes: &packed.bytes[place..], text: &packed.text } }
}

impl Reader for ByName {
    type Links = Named;

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursor
    }

    fn linked_number(&self, index: usize) -> u32 {
        panic!("the built-in specs show every number, but {:?} is linked", self.packed.links[index])
    }

    fn shared(&mut self, place: usize, unpack: fn(&mut Self) -> Shared) -> Shared {
        unpack(&mut at(self.packed, place))
    }
}

macro_rules! links {
    ($($kind:ident($ty:ty)),*) => {
        $(impl Unpack<ByName> for $ty {
            fn unpack(reader: &mut ByName) -> Self {
                match &reader.packed.links[usize::unpack(reader)] {
                    Name::$kind(name) => name.clone(),
                    other => panic!("{other:?} is another kind of link"),
                }
            }
        })*
    };
}

links!(Enum(EnumRef), Definition(RustPath), Directive(Directive));

impl Unpack<ByName> for Number {
    fn unpack(reader: &mut ByName) -> Self {
        Number::Known(u32::unpack(reader))
    }
}

impl Unpack<ByName> for Traits {
    fn unpack(reader: &mut ByName) -> Self {
        Traits(Unpack::unpack(reader))
    }
}

#[test]
fn the_built_in_tables_unpack_as_they_were_lowered() {
    let tables = opsmith_op_defs::lower(opsmith_op_defs::spirv().unwrap());
    let packed = &*Box::leak(Box::new(tables.pack()));
    assert_eq!((packed.definitions.len(), packed.enums.len()), (tables.definitions.len(), tables.enums.len()));

    for (lowered, placed) in tables.definitions.iter().zip(&packed.definitions) {
        let head = DefinitionHead::unpack(&mut at(packed, placed.place));
        assert_eq!(&Definition::unpack(&mut at(packed, head.whole)), lowered);
        assert_eq!(Traits::unpack(&mut at(packed, head.traits)), lowered.traits);
        assert_eq!(&Shape::unpack(&mut at(packed, head.shape)), lowered.shape);
        assert_eq!(Option::<Instruction<Named>>::unpack(&mut at(packed, head.instruction)), lowered.instruction);
        assert_eq!((head.category, head.name), (lowered.category, lowered.name));
        assert_eq!(head.aliases.split_terminator(' ').collect::<Vec<_>>(), lowered.facts.aliases);
    }
    for (lowered, placed) in tables.enums.iter().zip(&packed.enums) {
        let (spelling, heads): (&EnumSpelling, &[EnumerantHead]) = Unpack::unpack(&mut at(packed, placed.place));
        assert_eq!((spelling, heads.len()), (lowered.spelling, lowered.enumerants.len()));
        for (head, lowered) in heads.iter().zip(lowered.enumerants) {
            let facts = EnumerantFacts::unpack(&mut at(packed, head.facts));
            assert_eq!((head.name, head.value, &facts), (lowered.name, lowered.value, lowered.facts));
        }
    }
    assert_eq!(<&[Extension]>::unpack(&mut at(packed, packed.extensions)), tables.extensions);
}
