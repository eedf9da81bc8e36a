//! The operations that rules are made of.

use crate::{Links, Term};

/// Declares each operation once, by how many operands it takes, as an [`Operation`] and as a [`Node`].
macro_rules! operations {
    (
        nullary { $($(#[$doc0:meta])* $name0:ident $(($held0:ident: $ty0:ty))?,)* }
        unary { $($(#[$doc1:meta])* $name1:ident $(($held1:ident: $ty1:ty))?,)* }
        binary { $($(#[$doc2:meta])* $name2:ident,)* }
        variadic { $($(#[$doc3:meta])* $name3:ident $(($held3:ident: $ty3:ty))?,)* }
    ) => {
        /// What a [`Node`] computes, without its operands. A constraint is a condition on the subject.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Operation<L: Links> {
            $($(#[$doc0])* $name0 $(($ty0))?,)*
            $($(#[$doc1])* $name1 $(($ty1))?,)*
            $($(#[$doc2])* $name2,)*
            $($(#[$doc3])* $name3 $(($ty3))?,)*
        }

        table! {
            /// An [`Operation`] with its operands.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum Node<L: Links> {
                $($(#[$doc0])* $name0 $(($ty0))?,)*
                $($(#[$doc1])* $name1($($ty1,)? Term),)*
                $($(#[$doc2])* $name2(Term, Term),)*
                $($(#[$doc3])* $name3($($ty3,)? &'static [Term]),)*
            }
        }

        #[cfg(feature = "named")]
        impl<L: Links> Operation<L> {
            /// This with its operands.
            ///
            /// # Panics
            /// If they are too few.
            pub fn applied_to(self, operands: Vec<Term>) -> Node<L> {
                match self {
                    $(Operation::$name0 $(($held0))? => Node::$name0 $(($held0))?,)*
                    $(Operation::$name1 $(($held1))? => Node::$name1($($held1,)? operands[0]),)*
                    $(Operation::$name2 => Node::$name2(operands[0], operands[1]),)*
                    $(Operation::$name3 $(($held3))? => Node::$name3($($held3,)? crate::named::keep_list(operands)),)*
                }
            }
        }

        impl<L: Links> Node<L> {
            /// This without its operands.
            pub fn operation(self) -> Operation<L> {
                match self {
                    $(Node::$name0 $(($held0))? => Operation::$name0 $(($held0))?,)*
                    $(Node::$name1($($held1,)? _) => Operation::$name1 $(($held1))?,)*
                    $(Node::$name2(..) => Operation::$name2,)*
                    $(Node::$name3($($held3,)? _) => Operation::$name3 $(($held3))?,)*
                }
            }

            /// Calls `visit` on each operand, in order.
            pub fn visit_operands(&self, visit: &mut dyn FnMut(Term)) {
                match *self {
                    $(Node::$name1(.., a))|* => visit(a),
                    $(Node::$name2(a, b))|* => [a, b].into_iter().for_each(visit),
                    $(Node::$name3(.., all))|* => all.iter().copied().for_each(visit),
                    _ => {}
                }
            }
        }
    };
}

operations! {
    nullary {
        /// The type of an operand field.
        Operand(field: usize),
        /// The value of an operand field.
        OperandValue(field: usize),
        /// The type of a result field.
        Result(field: usize),
        /// What an attribute field holds.
        Attribute(field: usize),
        /// The type being tested or projected.
        Subject,
        /// Which value of the variadic fields is being checked.
        Position,
        /// A number, or an enumerant's.
        Number(number: i64),
        /// The number of an enumerant that no spec shows.
        Enumerant(number: L::Number),
        /// Some text.
        Text(text: &'static str),
        /// The attribute field of this name in the nearest op around that has one.
        Outer(name: &'static str),

        /// The signless integer type of this width.
        MakeInt(width: u32),
        /// The signed integer type of this width.
        MakeSInt(width: u32),
        /// The IEEE float type of this width.
        MakeFloat(width: u32),
        /// `bf16`.
        MakeBFloat,
        /// `index`.
        MakeIndex,
        /// The type with no parameters that has this name in text, whether or not it is registered.
        MakeNamed(name: &'static str),

        /// Always holds.
        True,
        /// The subject is `i1`.
        IsBool,
        /// The subject is an integer of more than one bit.
        IsInt,
        /// The subject is a signed integer.
        IsSInt,
        /// The subject is a float of any format.
        IsFloat,
        /// The subject is a float of one of IEEE 754's binary formats.
        IsIeeeFloat,
        /// The subject is `bf16`.
        IsBFloat,
        /// The subject is `index`.
        IsIndex,
        /// The subject is a vector.
        IsVector,
        /// The subject is a tensor.
        IsTensor,
        /// The subject is a memref.
        IsMemRef,
        /// The subject is of the builtin kind that has this name, or a dialect's type that has.
        IsKind(name: &'static str),
        /// The subject is a function type.
        IsFunction,
        /// The subject is this dialect type.
        IsType(of: L::Definition),
    }
    unary {
        /// How many values a field or a list has.
        Len,
        /// The type of a value or of a typed attribute.
        TypeOf,
        /// A type's element.
        Element,
        /// How many components a type has.
        Count,
        /// The bits in a type's innermost element.
        Width,
        /// How many dimensions a type has.
        Rank,
        /// A type's dimensions.
        Shape,
        /// The projection or the parameter of a dialect type that has this name.
        Project(name: &'static str),
        /// The name of a float type's format.
        FloatFormat,
        /// The field of this name in the op that makes a value.
        OfMaker(name: &'static str),

        /// The condition does not hold.
        Not,
        /// The field is there.
        Present,
        /// The value is a constant, now or once it is specialized.
        Constant,
        /// The value is a constant that is one number.
        Fixed,
        /// The value is an argument of a block.
        Argument,
        /// The value is the result of an op that has the trait of this name.
        MadeBy(name: &'static str),
    }
    binary {
        /// A variadic field's value at a position.
        At,
        /// A list's item at a position.
        Item,
        /// The sum of two numbers.
        Add,
        /// Their difference.
        Subtract,
        /// Their product.
        Multiply,
        /// Their quotient.
        Divide,
        /// The remainder of their division.
        Remainder,
        /// The greater of them.
        Max,
        /// The number that follows some text in the first string of a list that starts with it.
        NumberAfter,

        /// The vector type of an element and a count.
        MakeVector,
        /// The first type's shape with the second as its element.
        Like,

        /// Both hold.
        And,
        /// Either holds.
        Or,
        /// The second holds at each position below the first.
        Each,
        /// Two terms are equal.
        Equal,
        /// The first number is less than the second.
        Less,
        /// The mask has all the bits of the second number.
        Has,
        /// The second holds with the first as its subject.
        Is,
    }
    variadic {
        /// The dialect type with these parameters.
        Make(of: L::Definition),
        /// A list, for a variadic parameter.
        MakeList,
    }
}
