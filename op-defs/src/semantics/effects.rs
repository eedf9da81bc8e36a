//! Reads one effect.

use opsmith_tables::{Effect, EffectKind};

use super::{Subject, Tokens};
use crate::{Spanned, SpecError};

const KINDS: [(&str, EffectKind); 7] = [
    ("read", EffectKind::Read),
    ("write", EffectKind::Write),
    ("allocate", EffectKind::Allocate),
    ("convergent", EffectKind::Convergent),
    ("pinned", EffectKind::Pinned),
    ("observable", EffectKind::Observable),
    ("regions", EffectKind::Regions),
];

pub(super) fn compile(subject: Subject<'_>, text: &Spanned<String>) -> Result<Effect, SpecError> {
    let (tokens, mut when, mut through) = (&mut Tokens::new(text), None, None);
    if tokens.eat("when") {
        tokens.expect("has")?;
        when = Some(subject.read_has(tokens)?);
        tokens.expect("then")?;
    }
    let (name, origin) = tokens.name("an effect")?;
    let Some(&(_, kind)) = KINDS.iter().find(|(known, _)| *known == name) else {
        let names = KINDS.map(|(known, _)| known);
        let error = SpecError::new(origin, format!("unknown effect `{name}`"));
        return Err(error.help(format!("the effects are {}", names.join(", "))).suggest(name, names));
    };
    if matches!(kind, EffectKind::Read | EffectKind::Write) && tokens.eat("(") {
        through = Some(subject.read_operand(tokens)?);
        tokens.expect(")")?;
    }
    if kind == EffectKind::Regions && subject.definition.regions.is_empty() {
        return Err(SpecError::new(origin, "the op has no regions"));
    }
    tokens.expect_end()?;
    Ok(Effect { kind, through, when })
}
