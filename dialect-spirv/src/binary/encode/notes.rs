//! Names and decorations, from dictionaries. They are written last, when every id that they may hold is known.

use opsmith_ir::descriptor::{EnumerantDescriptor, Quantifier};
use opsmith_ir::text::DEBUG_NAMES;
use opsmith_ir::{Attr, AttrData, Diagnostic, Ir, NamedAttr, Op};
use opsmith_lean::{Collection, LeanMap};

use super::Encoder;
use crate::attrs::{EntryPointAbiAttr, InterfaceVarAbiAttr};
use crate::binary::table::Section;
use crate::binary::{
    AFTER_OPS, AFTER_PARAMETERS, AFTER_TERMINATOR, CONTINUED_AFTER, EXPLICIT_BLOCKS, FORWARD_REFS, Result, TARGET_ENV,
    TWIN, fault, opcode,
};
use crate::decoration::{self, ALTERNATE_OPCODE, DECORATION, Form, ORDER};

/// An attribute whose name starts so says something about the module, so it cannot just be left out.
const OWN_PREFIX: &str = "spirv.";

#[derive(Default)]
pub(super) struct Notes {
    queue: Vec<Queued>,
    keys: LeanMap<Attr, Key>,
}

#[derive(Clone, Copy)]
struct Queued {
    id: u32,
    member: Option<u32>,
    dictionary: Attr,
    /// The op to blame.
    op: Op,
}

/// What a dictionary's key means for the binary.
#[derive(Clone, Copy)]
enum Key {
    Name,
    /// With its usual form.
    Decoration(&'static EnumerantDescriptor, Form),
    /// MLIR's way to decorate a parameter: the value is the decoration.
    Indirect,
    /// It is about the IR, or belongs to another dialect.
    Silent,
}

impl Encoder<'_> {
    #[inline]
    pub(super) fn annotate(&mut self, id: u32, dictionary: Attr) {
        if dictionary != Attr::EMPTY {
            self.notes.queue.push(Queued { id, member: None, dictionary, op: self.op });
        }
    }

    pub(super) fn annotate_member(&mut self, id: u32, member: u32, dictionary: Attr) {
        if dictionary != Attr::EMPTY {
            self.notes.queue.push(Queued { id, member: Some(member), dictionary, op: self.op });
        }
    }

    /// Refuses a decoration on an op that has no id to hang it on.
    #[inline]
    pub(super) fn refuse_notes(&mut self, op: Op) -> Result {
        let dictionary = self.ir.attrs(op);
        self.ir.entries(dictionary).iter().try_for_each(|entry| self.key(entry.name).map(drop))?;
        self.refuse_lost(dictionary, "an op with no result")
    }

    /// Refuses what SPIR-V would care about on an op that the binary has no instruction for.
    #[inline]
    pub(super) fn pass_over(&mut self, op: Op) -> Result {
        self.refuse_lost(self.ir.attrs(op), "an op that is no instruction")
    }

    /// Refuses a decoration or a `spirv.` attribute in the dictionary of `holder`, which is not written.
    pub(super) fn refuse_lost(&mut self, dictionary: Attr, holder: &str) -> Result {
        for entry in self.ir.entries(dictionary) {
            let name = self.ir.as_str(entry.name).unwrap_or_default();
            let decoration = match self.key(entry.name) {
                Ok(Key::Decoration(enumerant, _)) => enumerant.name(),
                Ok(Key::Indirect) => name,
                Err(error) if name.starts_with(OWN_PREFIX) => return Err(error),
                _ => continue,
            };
            return Err(fault(format!("{holder} cannot be decorated with {decoration}")));
        }
        Ok(())
    }

    /// The ids in a declaration's decorations must be declared before it.
    pub(super) fn need_decoration_ids(&mut self, dictionary: Attr) -> Result {
        let (ir, before) = (self.ir, self.declarations.missing_count());
        for entry in ir.entries(dictionary) {
            if let Key::Decoration(enumerant, Form::Ids) = self.key(entry.name)? {
                for parameter in decoration::unpack(ir, enumerant, entry.value).into_iter().flatten() {
                    parameter.as_value().map(|value| self.value_id(value)).transpose()?;
                    parameter.as_type().map(|ty| self.type_id(ty)).transpose()?;
                }
            }
        }
        self.declarations.excuse_cycles(before);
        Ok(())
    }

    #[inline]
    fn key(&mut self, name: Attr) -> Result<Key> {
        self.notes.keys.get(&name).copied().map_or_else(|| self.new_key(name), Ok)
    }

    #[cold]
    fn new_key(&mut self, name: Attr) -> Result<Key> {
        let key = match self.ir.as_str(name).unwrap_or_default() {
            Ir::NAME => Key::Name,
            decoration::INDIRECT => Key::Indirect,
            DEBUG_NAMES | EXPLICIT_BLOCKS | TWIN | CONTINUED_AFTER | FORWARD_REFS | ALTERNATE_OPCODE => Key::Silent,
            AFTER_OPS | AFTER_PARAMETERS | AFTER_TERMINATOR => Key::Silent,
            ORDER | TARGET_ENV => Key::Silent,
            text if text.starts_with(OWN_PREFIX) => return Err(unwritable(text)),
            text if text.contains('.') => Key::Silent,
            text => {
                let enumerant = decoration::enumerant_of(self.ir, text).ok_or_else(|| {
                    fault(format!("the attribute `{text}` is not a decoration, so a binary cannot hold it")).with_note(
                        "an attribute whose name starts with another dialect, as in `tool.note`, is left out",
                    )
                })?;
                Key::Decoration(enumerant, Form::of(enumerant))
            }
        };
        self.notes.keys.insert(name, key);
        Ok(key)
    }

    pub(super) fn write_notes(&mut self) -> Result {
        // A decoration may name a constant that has notes of its own.
        while !self.notes.queue.is_empty() {
            for &queued in &std::mem::take(&mut self.notes.queue) {
                self.op = queued.op;
                self.ir.entries(queued.dictionary).iter().try_for_each(|&entry| self.write_entry(queued, entry))?;
            }
        }
        Ok(())
    }

    fn write_entry(&mut self, target: Queued, entry: NamedAttr) -> Result {
        let ir = self.ir;
        match (self.key(entry.name)?, ir.attr_data(entry.value)) {
            (Key::Name, _) => self.within(Section::Name, |cx| {
                ir.as_array(entry.value).unwrap_or(&[entry.value]).iter().try_for_each(|&name| {
                    let start = cx.begin_note(target, [opcode::NAME, opcode::MEMBER_NAME]);
                    cx.string_attr(name)?;
                    cx.end(start)
                })
            }),
            (Key::Decoration(enumerant, usual), _) => {
                let alternates = ir.entry(target.dictionary, ALTERNATE_OPCODE).and_then(|list| ir.as_array(list));
                let form = match usual {
                    _ if !alternates.is_some_and(|names| names.contains(&entry.name)) => usual,
                    Form::Plain => Form::Strings,
                    Form::Strings => Form::Plain,
                    Form::Ids => Form::Ids,
                };
                let instances = decoration::unpack(ir, enumerant, entry.value);
                instances.iter().try_for_each(|parameters| self.write_decoration(target, enumerant, form, parameters))
            }
            (Key::Indirect, AttrData::Enum { descriptor, value })
                if descriptor == DECORATION
                    && let Some(enumerant) = ir.registry().enumerant(descriptor, value) =>
            {
                self.write_decoration(target, enumerant, Form::Plain, &[])
            }
            (Key::Indirect, _) => Err(fault(format!("`{}` must hold a `#spirv.decoration`", decoration::INDIRECT))),
            (Key::Silent, _) => Ok(()),
        }
    }

    fn begin_note(&mut self, target: Queued, [of_id, of_member]: [u32; 2]) -> usize {
        let start = self.begin(if target.member.is_some() { of_member } else { of_id });
        self.words.add_all([target.id].into_iter().chain(target.member));
        start
    }

    fn write_decoration(
        &mut self,
        target: Queued,
        enumerant: &EnumerantDescriptor,
        form: Form,
        given: &[Attr],
    ) -> Result {
        let (fields, name) = (enumerant.parameters(), enumerant.name());
        let least = fields.iter().filter(|field| field.quantifier == Quantifier::One).count();
        let is_open = fields.last().is_some_and(|field| field.quantifier == Quantifier::Variadic);
        if given.len() < least || (given.len() > fields.len() && !is_open) {
            return Err(fault(format!("the decoration {name} takes {least} parameters, but has {}", given.len())));
        }
        // An id may have to be declared first, and with it a `Block`, so the section cannot be held meanwhile.
        let start = self.begin_note(
            target,
            match form {
                Form::Plain => [opcode::DECORATE, opcode::MEMBER_DECORATE],
                Form::Strings => [opcode::DECORATE_STRING, opcode::MEMBER_DECORATE_STRING],
                Form::Ids => [opcode::DECORATE_ID, opcode::MEMBER_DECORATE_ID],
            },
        );
        self.word(enumerant.value());
        for (position, &attr) in given.iter().enumerate() {
            let kind = fields[position.min(fields.len() - 1)].kind;
            match decoration::named_enumerant(self.ir, kind, attr) {
                Some(value) => self.word(value),
                None => self
                    .attribute(kind, attr)
                    .map_err(|error| error.prefixed(&format!("in the decoration {name}: ")))?,
            }
        }
        self.end(start)?;
        self.commit(Section::Annotation)
    }
}

#[cold]
fn unwritable(name: &str) -> Diagnostic {
    let error = fault(format!("a binary cannot hold the attribute `{name}`"));
    match name {
        EntryPointAbiAttr::ATTRIBUTE | InterfaceVarAbiAttr::ATTRIBUTE => {
            error.with_note("`--spirv-lower-abi-attrs` turns it into an entry point and its variables")
        }
        _ => error,
    }
}
