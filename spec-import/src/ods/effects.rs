//! What an op does to memory.

use super::fields::Field;
use super::records::Record;
use super::{cpp, traits};

/// The op's `effects`, if its records say them all.
pub(super) fn of<'a>(all_traits: &[Record<'a>], fields: &[Field<'a>]) -> Option<Vec<String>> {
    let has = |class: &str| all_traits.iter().any(|&it| traits::class_of(it) == class);
    let in_cpp =
        |it: &Record| it.is("DeclareInterfaceMethods") && it.text("cppInterfaceName") == "MemoryEffectOpInterface";
    let lists: Vec<Record> = all_traits.iter().copied().filter(|it| it.is("MemoryEffects")).collect();
    let on_op = lists.iter().flat_map(|list| list.records("effects")).map(|effect| (effect, None));
    let on_fields = fields.iter().flat_map(|field| field.effects.iter().map(move |&effect| (effect, Some(field))));

    let mut effects = Vec::from_iter(has("HasRecursiveMemoryEffects").then(|| "regions".to_owned()));
    for (effect, field) in on_op.chain(on_fields) {
        let through = field.filter(|field| field.is_operand() && field.quantifier.is_empty());
        let through = through.map_or(String::new(), |field| format!("({})", field.name));
        let effect = match cpp::normal(effect.text("effect")).strip_prefix("MemoryEffects::")? {
            "Read" => format!("read{through}"),
            "Write" | "Free" => format!("write{through}"),
            "Allocate" => "allocate".to_owned(),
            _ => return None,
        };
        effects.extend((!effects.contains(&effect)).then_some(effect));
    }
    if effects.is_empty() && lists.is_empty() || all_traits.iter().any(in_cpp) {
        return None;
    }
    // It may be undefined to run it where it would not have run.
    effects.extend((effects.is_empty() && !has("AlwaysSpeculatableImplTrait")).then(|| "pinned".to_owned()));
    Some(effects)
}
