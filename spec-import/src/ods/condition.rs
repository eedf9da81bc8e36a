//! Conditions of the rule language, kept in their simplest form.

/// What a predicate has been translated to.
#[derive(Clone, PartialEq)]
pub(super) enum Condition {
    Constant(bool),
    /// A term, and the constraints of which it meets one.
    Is(String, Vec<String>),
    /// A comparison, as its text.
    Holds(String),
    Not(Box<Condition>),
    /// With `true` all must hold, and otherwise any.
    Join(bool, Vec<Condition>),
}

impl Condition {
    pub(super) fn is(term: &str, constraints: &[&str]) -> Condition {
        Condition::Is(term.to_owned(), constraints.iter().map(|&constraint| constraint.to_owned()).collect())
    }

    pub(super) fn negated(self) -> Condition {
        match self {
            Condition::Constant(holds) => Condition::Constant(!holds),
            Condition::Not(inner) => *inner,
            other => Condition::Not(Box::new(other)),
        }
    }

    pub(super) fn join(needs_all: bool, parts: Vec<Condition>) -> Condition {
        let flat = parts.into_iter().flat_map(|part| match part {
            Condition::Join(same, inner) if same == needs_all => inner,
            other => vec![other],
        });
        let mut kept: Vec<Condition> = Vec::new();
        for part in flat {
            let is_new = !kept.contains(&part);
            let namesake = kept.iter_mut().find_map(|earlier| match (earlier, &part) {
                (Condition::Is(term, choices), Condition::Is(same, _)) if !needs_all && term == same => Some(choices),
                _ => None,
            });
            match (part, namesake) {
                (Condition::Constant(holds), _) if holds == needs_all => {}
                (decisive @ Condition::Constant(_), _) => return decisive,
                (Condition::Is(_, mut more), Some(choices)) => {
                    more.retain(|choice| !choices.contains(choice));
                    choices.append(&mut more);
                }
                (part, _) if is_new => kept.push(part),
                _ => {}
            }
        }
        match kept.len() {
            0 | 1 => kept.pop().unwrap_or(Condition::Constant(needs_all)),
            _ => Condition::Join(needs_all, kept),
        }
    }

    /// The rules that say it together.
    pub(super) fn rules(&self) -> Vec<String> {
        match self {
            Condition::Constant(true) => Vec::new(),
            Condition::Join(true, parts) => parts.iter().map(Condition::text).collect(),
            other => vec![other.text()],
        }
    }

    fn text(&self) -> String {
        let inner = |part: &Condition| match part {
            Condition::Join(..) => format!("({})", part.text()),
            _ => part.text(),
        };
        match self {
            Condition::Constant(holds) => format!("{holds} == true"),
            Condition::Is(term, choices) => format!("{term} is {}", choices.join(" | ")),
            Condition::Holds(text) => text.clone(),
            Condition::Not(part) => format!("not {}", inner(part)),
            Condition::Join(needs_all, parts) => {
                parts.iter().map(inner).collect::<Vec<_>>().join(if *needs_all { " and " } else { " or " })
            }
        }
    }
}
