//! Finds clashes between users' definitions.

use opsmith_lean::{LeanMap, LeanSet};

use super::{Contents, Entry};
use crate::Descriptor;
use crate::descriptor::{Category, EnumDescriptor, EnumerantDescriptor};

/// What a registry holds beside its built-in definitions, and the names and numbers that users' definitions have taken in it.
#[derive(Clone, Default)]
pub(super) struct Taken {
    held: LeanSet<(u8, usize)>,
    definitions: LeanMap<Key, &'static Descriptor>,
    enumerants: LeanMap<Key, &'static EnumerantDescriptor>,
}

/// What no two definitions may share.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Name(Category, &'static str),
    Opcode(&'static str, u32),
    EnumerantName(&'static EnumDescriptor, &'static str),
    EnumerantValue(&'static EnumDescriptor, u32),
}

impl Taken {
    pub(super) fn by(contents: &Contents) -> Self {
        let (mut taken, users) = (Taken::default(), &contents.definitions[contents.built_in..]);
        for &it in users {
            taken.take(Entry::Definition(it));
        }
        for &it in &contents.enums {
            taken.take(Entry::Enum(it));
        }
        for &(of, it) in &contents.enumerants {
            taken.take(Entry::Enumerant(of, it));
        }
        for &it in &contents.payloads {
            taken.take(Entry::Payload(it));
        }
        taken
    }

    pub(super) fn holds(&self, entry: Entry) -> bool {
        self.held.contains(&identity(entry))
    }

    /// Notes `entry`, and says which of the users' definitions it clashes with.
    pub(super) fn take(&mut self, entry: Entry) -> Option<String> {
        self.held.insert(identity(entry));
        match entry {
            Entry::Definition(new) => {
                let head = new.head();
                if self.definitions.insert(Key::Name(head.category, head.name), new).is_some() {
                    return Some(format!("`{}` is defined twice", new.name()));
                }
                let code = head.code?;
                let old = self.definitions.insert(Key::Opcode(code.space, code.number), new)?;
                Some(format!("`{}` and `{}` both have opcode {}", old.name(), new.name(), code.number))
            }
            Entry::Enumerant(of, new) => {
                let by_name = self.enumerants.insert(Key::EnumerantName(of, new.name()), new);
                let old = by_name.or(self.enumerants.insert(Key::EnumerantValue(of, new.value()), new))?;
                let show = |enumerant: &EnumerantDescriptor| format!("`{}` ({})", enumerant.name(), enumerant.value());
                Some(format!("{} and {} clash in `{}`", show(old), show(new), of.name()))
            }
            Entry::Needing(&entry, _) => self.take(entry),
            Entry::Enum(_) | Entry::Payload(_) => None,
        }
    }
}

/// The kind and the address of what `entry` registers.
fn identity(entry: Entry) -> (u8, usize) {
    match entry {
        Entry::Definition(it) => (0, std::ptr::from_ref(it).addr()),
        Entry::Enum(it) => (1, std::ptr::from_ref(it).addr()),
        Entry::Enumerant(_, it) => (2, std::ptr::from_ref(it).addr()),
        Entry::Payload(it) => (3, std::ptr::from_ref(it).addr()),
        Entry::Needing(&entry, _) => identity(entry),
    }
}
