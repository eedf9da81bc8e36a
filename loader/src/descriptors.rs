//! Makes descriptors of loaded tables, as generated code does of compiled ones.

use opsmith_ir::__private::Syntax;
use opsmith_ir::descriptor::{Compiled, EnumDescriptor, EnumerantDescriptor, Extras, Payload};
use opsmith_ir::{Descriptor, Diagnostic, ErrorKind};
use opsmith_op_defs::model::Hooks;
use opsmith_spirv::__private::{DecodeHook, EncodeHook, InstructionExtras};
use opsmith_spirv::{Instruction, InstructionSet};
use opsmith_tables as tables;
use opsmith_tables::named::Named;

pub(crate) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// `hooks` are those that its spec names, none of which is there.
pub(crate) fn descriptor(table: tables::Definition<Compiled>, hooks: &Hooks) -> &'static Descriptor {
    let tables::Definition { category, name, shape, traits, rules, format, facts, instruction } = table;
    let syntax = leak(Syntax { format: format.cloned(), ..Syntax::LONG });
    let extras = leak(Extras { facts: facts.clone(), ..Extras::NONE });
    let payload = instruction.map(|table| leak(binary_form(table, hooks)) as &dyn Payload);
    leak(Descriptor::new(category, name, shape, traits, rules, syntax, extras, payload))
}

fn binary_form(table: tables::Instruction<Compiled>, hooks: &Hooks) -> Instruction {
    let tables::Instruction { opcode, name, set, encoding, availability } = table;
    // The words of such an instruction do not follow from its fields, so to go by those would change the module.
    let (decode, encode): (DecodeHook, EncodeHook) = (|_| Err(absent("read")), |_| Err(absent("written")));
    let extras = InstructionExtras {
        set: set.map(|set| leak(InstructionSet::new(set))),
        encoding: encoding.clone(),
        decode: hooks.decode.is_some().then_some(decode),
        encode: hooks.encode.is_some().then_some(encode),
    };
    Instruction::new(opcode, name, leak(extras), availability)
}

fn absent(done: &str) -> Diagnostic {
    Diagnostic::new(ErrorKind::Binary, format!("it is {done} by a Rust hook, which loaded specs lack"))
}

pub(crate) fn enumeration(table: &tables::Enum<Named>, loaded: Vec<EnumerantDescriptor>) -> &'static EnumDescriptor {
    let &tables::Enum { name, mnemonic, is_mask, spelling, enumerants: _ } = table;
    leak(EnumDescriptor::new(name, mnemonic, is_mask, spelling, loaded.leak()))
}

pub(crate) fn enumerant(table: &tables::Enumerant<Compiled>) -> EnumerantDescriptor {
    EnumerantDescriptor::new(table.name, table.value, table.facts)
}
