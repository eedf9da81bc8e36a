//! What each field of an op can be given.

use opsmith_spirv::ir::__private::FieldRead;
use opsmith_spirv::ir::descriptor::{Argument, AttrKind, EnumDescriptor, Quantifier, Spelling};
use opsmith_spirv::ir::{Attr, AttrData, Descriptor, Draft, Ir, Type, Value};

use super::pool::{self, Pool};

/// A part of an op that is chosen as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Operand(usize),
    Attribute(usize),
    /// An enum with its parameters.
    Parameterized {
        attribute: usize,
        literals: usize,
        ids: usize,
    },
    Results,
}

/// What one part is given. Each sort of part uses the members that apply to it.
#[derive(Clone, Default)]
pub(super) struct Choice {
    values: Vec<Value>,
    types: Vec<Type>,
    attr: Option<Attr>,
    literals: Option<Attr>,
    /// It is tried only if nothing else will do.
    pub(super) is_odd: bool,
}

impl Choice {
    pub(super) fn is_absent(&self) -> bool {
        self.values.is_empty() && self.types.is_empty() && self.attr.is_none()
    }
}

impl Part {
    /// The parts of an op. Its blocks are not among them: no rule speaks of those.
    pub(super) fn all(descriptor: &Descriptor) -> Vec<Part> {
        let part = |argument: &Argument| match *argument {
            Argument::Operand(field) => Some(Part::Operand(field)),
            Argument::Attribute(field) if descriptor.attributes()[field].kind != AttrKind::Block => {
                Some(Part::Attribute(field))
            }
            Argument::Parameterized { attribute, literals, ids } => {
                Some(Part::Parameterized { attribute, literals, ids })
            }
            _ => None,
        };
        descriptor
            .arguments()
            .iter()
            .filter_map(part)
            .chain(descriptor.results().first().map(|_| Part::Results))
            .collect()
    }

    pub(super) fn holds(self, field: FieldRead) -> bool {
        match (self, field) {
            (Part::Operand(own) | Part::Parameterized { ids: own, .. }, FieldRead::Operand(field))
            | (Part::Attribute(own), FieldRead::Attribute(field)) => own == field,
            (Part::Parameterized { attribute, literals, .. }, FieldRead::Attribute(field)) => {
                [attribute, literals].contains(&field)
            }
            (Part::Results, FieldRead::Result(_)) => true,
            _ => false,
        }
    }

    pub(super) fn set(self, draft: &mut Draft, choice: &Choice) {
        match self {
            Part::Operand(field) => draft.set_operand_field(field, &choice.values),
            Part::Attribute(field) => draft.set_property(field, choice.attr),
            Part::Parameterized { attribute, literals, ids } => {
                draft.set_property(attribute, choice.attr);
                draft.set_property(literals, choice.literals);
                draft.set_operand_field(ids, &choice.values);
            }
            Part::Results => draft.result_types.clone_from(&choice.types),
        }
    }

    /// All that its choices depend on.
    pub(super) fn sort(self, descriptor: &Descriptor) -> String {
        match self {
            Part::Operand(field) => {
                format!("operand {:?}", descriptor.operands().get(field).map(|it| (it.kind, it.quantifier)))
            }
            Part::Attribute(field) | Part::Parameterized { attribute: field, .. } => {
                let (field, is_plain) = (descriptor.attributes()[field], matches!(self, Part::Attribute(_)));
                // Enums of different sets share names, but not mnemonics.
                let mnemonic = if let AttrKind::Enum(of) = field.kind { of.mnemonic() } else { "" };
                format!("attribute {:?} {mnemonic} {:?} {is_plain}", field.kind, field.quantifier)
            }
            Part::Results => format!("results {:?}", descriptor.results()[0].quantifier),
        }
    }
}

/// The values that operands are chosen from.
pub(super) struct Stock {
    pub(super) pool: Pool,
    /// One for each type of the pool. Each is only reserved, and is defined when an instance uses it.
    pub(super) variables: Vec<Value>,
    /// What the module around every instance defines.
    pub(super) symbols: Vec<Value>,
}

impl Stock {
    pub(super) fn choices(&self, ir: &mut Ir, descriptor: &Descriptor, part: Part) -> Vec<Choice> {
        let is_odd = |ty: Type| self.pool.odd_types.contains(&ty);
        let (mut choices, quantifier) = match part {
            Part::Operand(field) => {
                let field = descriptor.operands()[field];
                let (usual, mut choices) = (self.values(ir, field.kind), Vec::new());
                let others = self.variables.iter().chain(&self.pool.constants).filter(|value| !usual.contains(value));
                for (position, &value) in usual.iter().chain(others).enumerate() {
                    let is_odd =
                        position >= usual.len() || field.kind == Spelling::Value && is_odd(ir.value_type(value));
                    // Some variadic operands are pairs.
                    let counts: &[usize] = if field.quantifier == Quantifier::Variadic { &[2, 1] } else { &[1] };
                    choices.extend(counts.iter().map(|&count| Choice {
                        values: vec![value; count],
                        is_odd: is_odd || count != counts[0],
                        ..Choice::default()
                    }));
                }
                (choices, field.quantifier)
            }
            Part::Attribute(field) => {
                let field = descriptor.attributes()[field];
                let mut attrs = self.attrs(ir, field.kind);
                if field.quantifier == Quantifier::Variadic {
                    attrs =
                        attrs.iter().flat_map(|&attr| [1, 2].map(|count| ir.array_attr(&vec![attr; count]))).collect();
                }
                let choice = |attr: Attr| Choice {
                    attr: Some(attr),
                    is_odd: attr.as_type().is_some_and(is_odd),
                    ..Choice::default()
                };
                (attrs.into_iter().map(choice).collect(), field.quantifier)
            }
            Part::Parameterized { attribute, .. } => {
                let field = descriptor.attributes()[attribute];
                let AttrKind::Enum(of) = field.kind else { panic!("only enums have parameters") };
                (self.with_parameters(ir, of), field.quantifier)
            }
            Part::Results => {
                let types = self.pool.types.iter().chain(&self.pool.odd_types);
                let choices = types.map(|&ty| Choice { types: vec![ty], is_odd: is_odd(ty), ..Choice::default() });
                (choices.collect(), descriptor.results()[0].quantifier)
            }
        };
        choices.extend((quantifier != Quantifier::One).then(Choice::default));
        choices
    }

    fn values(&self, ir: &mut Ir, spelling: Spelling) -> Vec<Value> {
        match spelling {
            Spelling::Symbol => self.symbols.clone(),
            Spelling::String => vec![pool::string(ir, "a \"text\"")],
            Spelling::Enum(of) => enumerants(ir, of).into_iter().map(|value| pool::int(ir, value)).collect(),
            _ => [&self.variables[..], &self.pool.constants].concat(),
        }
    }

    fn attrs(&self, ir: &mut Ir, kind: AttrKind) -> Vec<Attr> {
        match kind {
            AttrKind::Unit => vec![Attr::UNIT],
            AttrKind::Bool => vec![Attr::FALSE, Attr::TRUE],
            AttrKind::Integer(64) => vec![ir.int_attr(Type::I64, 1)],
            AttrKind::Float(_) => {
                vec![ir.intern_attr(AttrData::Float { ty: Type::F32, bits: 1.5f32.to_bits().into() })]
            }
            AttrKind::String => vec![ir.string_attr("name")],
            AttrKind::Type => self.pool.types.iter().chain(&self.pool.odd_types).map(|&ty| ty.into()).collect(),
            AttrKind::Value | AttrKind::Id => vec![pool::int(ir, 2).into()],
            AttrKind::Enum(descriptor) => enumerants(ir, descriptor)
                .into_iter()
                .map(|value| ir.intern_attr(AttrData::Enum { descriptor, value }))
                .collect(),
            _ => [4, 0, 1, 2].map(|number| ir.i32_attr(number)).into(),
        }
    }

    fn with_parameters(&self, ir: &mut Ir, of: &'static EnumDescriptor) -> Vec<Choice> {
        let mut choices = Vec::new();
        for value in enumerants(ir, of) {
            let attr = Some(ir.intern_attr(AttrData::Enum { descriptor: of, value }));
            let taken = of
                .parts(value)
                .flat_map(|part| ir.registry().enumerant(of, part).map_or(&[][..], |it| it.parameters()));
            let (ids, literals): (Vec<AttrKind>, Vec<_>) =
                taken.map(|parameter| parameter.kind).partition(|kind| matches!(kind, AttrKind::Value | AttrKind::Id));
            let literals: Vec<Attr> = literals.iter().map(|&kind| self.attrs(ir, kind)[0]).collect();
            let literals = match literals[..] {
                [] | [_] if of.is_mask() => literals.first().copied(),
                _ => Some(ir.array_attr(&literals)),
            };
            // Only hooks know what types the ids should have, so several are offered.
            let offered = self.pool.constants.iter().chain(&self.symbols[..1]);
            for (position, &id) in offered.take(if ids.is_empty() { 1 } else { usize::MAX }).enumerate() {
                let is_odd = of.parts(value).count() > 1 || position == self.pool.constants.len();
                choices.push(Choice { attr, literals, values: vec![id; ids.len()], types: Vec::new(), is_odd });
            }
        }
        choices
    }
}

/// Each enumerant, and for a mask each pair of bits too.
fn enumerants(ir: &Ir, of: &'static EnumDescriptor) -> Vec<u32> {
    let singles: Vec<u32> = ir.registry().enumerants(of).map(|enumerant| enumerant.value()).collect();
    let others = if of.is_mask() { &singles[..] } else { &[] };
    let mut values: Vec<u32> =
        singles.iter().flat_map(|&one| others.iter().map(move |other| one | other).chain([one])).collect();
    values.sort_unstable();
    values.dedup();
    values
}
