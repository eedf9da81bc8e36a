//! Specs as written, before any check: a tree whose parts remember their origin.
//!
//! A TOML file and a macro's attribute both become one [`Table`] with the same keys.

use opsmith_lean::Gather;

use crate::{Origin, Spanned};

/// A value and its place.
pub type Node = Spanned<Value>;

/// What a key can be given.
#[derive(Clone, Debug)]
pub enum Value {
    /// A string.
    Text(String),
    /// An integer.
    Number(i64),
    /// `true` or `false`.
    Flag(bool),
    /// An array.
    List(Vec<Node>),
    /// A table.
    Table(Table),
}

/// Keys and their values, in the order written.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Each key with its value.
    pub items: Vec<(Spanned<String>, Node)>,
}

impl Table {
    /// The value of `key`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        for (name, node) in &self.items {
            if name.value == key {
                return Some(node);
            }
        }
        None
    }

    /// Adds `key`, which was written at `origin`.
    pub fn push(&mut self, key: &str, origin: Origin, node: Node) {
        self.items.push((Spanned { value: key.to_owned(), origin }, node));
    }

    pub(crate) fn text(&self, key: &str) -> Option<Spanned<String>> {
        self.get(key)?.text()
    }

    pub(crate) fn table_mut(&mut self, key: &str) -> Option<&mut Table> {
        match self.items.iter_mut().find(|(name, _)| name.value == key)? {
            (_, Node { value: Value::Table(table), .. }) => Some(table),
            _ => None,
        }
    }

    /// The items of the table under `key`.
    pub(crate) fn items_of(&self, key: &str) -> &[(Spanned<String>, Node)] {
        self.get(key).and_then(Node::table).map_or(&[], |table| &table.items)
    }
}

impl Node {
    pub(crate) fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn text(&self) -> Option<Spanned<String>> {
        Some(Spanned { value: self.as_str()?.to_owned(), origin: self.origin })
    }

    pub(crate) fn table(&self) -> Option<&Table> {
        match &self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The elements of an array. Anything else stands for an array of one.
    pub(crate) fn list(&self) -> &[Node] {
        match &self.value {
            Value::List(nodes) => nodes,
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn texts(&self) -> Vec<Spanned<String>> {
        self.list().iter().filter_map(Node::text).gather()
    }

    /// Whether both say the same, wherever they were written.
    pub(crate) fn says_the_same_as(&self, other: &Node) -> bool {
        match (&self.value, &other.value) {
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::Flag(a), Value::Flag(b)) => a == b,
            (Value::List(a), Value::List(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.says_the_same_as(b))
            }
            (Value::Table(a), Value::Table(b)) => {
                a.items.len() == b.items.len()
                    && a.items.iter().all(|(key, a)| b.get(&key.value).is_some_and(|b| a.says_the_same_as(b)))
            }
            _ => false,
        }
    }
}
