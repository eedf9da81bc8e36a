//! What earlier instructions say of ids, which decides how later ones are spelled.

use opsmith_ir::descriptor::Category;
use opsmith_spirv::__private::opcode;
use rustc_hash::FxHashMap;

use crate::float::FloatFormat;
use crate::grammar::{Form, Grammar, Import};

/// A value for every id. It is a vector up to a limit that the input's size sets, so a huge id costs no memory.
pub(crate) struct IdMap<T> {
    dense: Vec<T>,
    limit: usize,
    sparse: FxHashMap<u32, T>,
}

impl<T: Copy + Default> IdMap<T> {
    pub(crate) fn new(limit: usize) -> Self {
        IdMap { dense: Vec::new(), limit, sparse: FxHashMap::default() }
    }

    #[inline]
    pub(crate) fn get(&self, id: u32) -> T {
        self.dense.get(id as usize).or_else(|| self.sparse.get(&id)).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn entry(&mut self, id: u32) -> &mut T {
        let index = id as usize;
        if index >= self.dense.len() {
            if index >= self.limit {
                return self.sparse.entry(id).or_default();
            }
            self.dense.resize((index + 1024).min(self.limit), T::default());
        }
        &mut self.dense[index]
    }
}

/// The type of a literal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Number {
    Integer {
        width: u32,
        is_signed: bool,
    },
    Float(FloatFormat),
    /// Assembly has no spelling for one of this width but raw words.
    Opaque {
        width: u32,
    },
}

impl Number {
    pub(crate) fn integer(width: u32, is_signed: bool) -> Number {
        if (1..=64).contains(&width) { Number::Integer { width, is_signed } } else { Number::Opaque { width } }
    }

    pub(crate) fn float(width: u32, encoding: Option<u32>) -> Number {
        FloatFormat::of(width, encoding).map_or(Number::Opaque { width }, Number::Float)
    }

    pub(crate) fn words(self) -> usize {
        match self {
            Number::Integer { width, .. } | Number::Opaque { width } => width.div_ceil(32) as usize,
            Number::Float(format) => format.width().div_ceil(32) as usize,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Meaning {
    #[default]
    Undefined,
    Type(Option<Number>),
    Value {
        ty: u32,
    },
    Import(Import),
    /// Its instruction has a fault, which has been reported.
    Faulty,
}

impl IdMap<Meaning> {
    /// Takes note of what an instruction defines, unless an earlier one has. `words` are all but its first.
    #[inline]
    pub(crate) fn define(&mut self, grammar: &Grammar, form: &Form, words: &[u32]) {
        let (id, meaning) = match (form.opcode, words) {
            _ if !form.encoding.has_result => return,
            (_, &[ty, id, ..]) if form.encoding.has_type => (id, Meaning::Value { ty }),
            (opcode::TYPE_INT, &[id, width, sign, ..]) => (id, Meaning::Type(Some(Number::integer(width, sign != 0)))),
            (opcode::TYPE_FLOAT, &[id, width, ref encoding @ ..]) => {
                (id, Meaning::Type(Some(Number::float(width, encoding.first().copied()))))
            }
            (opcode::EXT_INST_IMPORT, &[id, ref name @ ..]) => {
                (id, Meaning::Import(grammar.import(&string_bytes(name).collect::<Vec<_>>())))
            }
            (_, &[id, ..]) if form.descriptor.category() == Category::Type => (id, Meaning::Type(None)),
            _ => return,
        };
        if let known @ Meaning::Undefined = self.entry(id) {
            *known = meaning;
        }
    }

    /// The type of a value; zero for anything else.
    pub(crate) fn type_of(&self, value: u32) -> u32 {
        if let Meaning::Value { ty } = self.get(value) { ty } else { 0 }
    }

    pub(crate) fn number(&self, ty: u32) -> Option<Number> {
        if let Meaning::Type(number) = self.get(ty) { number } else { None }
    }
}

/// The bytes of the string that `words` start with.
pub(crate) fn string_bytes(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
}
