//! Lowers what SPIR-V attaches to definitions: opcodes, extended sets and availability.

use opsmith_tables::named::{Named, Number, keep, keep_text};
use opsmith_tables::{Availability, Client, Encoding, Extension, Instruction, Set, Version};

use super::{list, texts, traits};
use crate::model::{self, CapabilityRef, Definition, Dialect};

/// The binary form of a definition that has an opcode or a hook for one.
pub(super) fn instruction(dialect: &Dialect, definition: &Definition) -> Option<Instruction<Named>> {
    let set = definition.set.map(|index| keep(set(&dialect.sets[index])));
    let Some(written) = &definition.encoding else {
        return (definition.hooks.decode.is_some() || definition.hooks.encode.is_some()).then(|| Instruction {
            opcode: 0,
            name: keep_text(&definition.mnemonic),
            set,
            encoding: keep(Encoding::BLANK),
            availability: keep(Availability::ALWAYS),
        });
    };
    Some(Instruction {
        opcode: written.opcode,
        name: keep_text(&written.name),
        set,
        encoding: keep(encoding(written)),
        availability: keep(availability(&written.availability)),
    })
}

fn encoding(written: &model::Encoding) -> Encoding {
    Encoding {
        has_opcode: true,
        has_type: written.has_type,
        has_result: written.has_result,
        words: list(&written.words, |&operand| operand),
        aliases: texts(&written.aliases),
        id_name: keep_text(&written.id_name),
        section: written.section.as_deref().or(written.is_left_open.then_some("any")).map(keep_text),
        any_ids: written.any_ids,
        execution_scopes: list(&written.execution_scopes, |&field| field),
        memory_scopes: list(&written.memory_scopes, |&field| field),
    }
}

fn set(set: &model::Set) -> Set<Named> {
    Set {
        import: keep_text(&set.import),
        import_version: set.import_version.as_deref().map(keep_text),
        traits: traits(&set.traits),
    }
}

pub(super) fn availability(written: &model::Availability) -> Availability<Named> {
    Availability {
        min_version: written.min_version.map(version),
        last_version: written.last_version.map(version),
        capabilities: list(&written.capabilities, |capability| match capability {
            CapabilityRef::Known { value, .. } => Number::Known(*value),
            CapabilityRef::Path(path) => Number::Added(path.clone()),
        }),
        extensions: texts(&written.extensions),
        provisional: written.provisional,
        models: list(&written.models, |&(_, value)| value),
        unsupported_in: clients(&written.unsupported_in),
        waived_by: texts(&written.waived_by),
        enforced_in: written.enforced_in.as_deref().map(clients),
        needs: list(&written.needs, |need| keep(availability(need))),
        situation: written.situation,
        reached_from: list(&written.reached_from, |&(_, value)| value),
    }
}

pub(super) fn extension(written: &model::Extension) -> Extension {
    Extension {
        name: keep_text(&written.name),
        min_version: written.min_version.map(version),
        enforced_in: written.enforced_in.as_deref().map(clients),
        implies: texts(&written.implies),
    }
}

fn version((major, minor): (u8, u8)) -> Version {
    Version(major, minor)
}

fn clients(names: &[String]) -> &'static [Client] {
    list(names, |name| Client::BY_NAME.iter().find(|known| known.0 == name).expect("the checker knows the clients").1)
}
