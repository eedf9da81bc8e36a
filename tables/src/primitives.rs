//! The closed set of operations on scalars that every `value` comes down to.

table! {
    /// The type of one number.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Scalar {
        /// An integer of 1 to 64 bits. The one of 1 bit is the boolean.
        Int(u8),
        /// IEEE 754 binary16.
        F16,
        /// The upper half of binary32.
        BF16,
        /// IEEE 754 binary32.
        F32,
        /// IEEE 754 binary64.
        F64,
        /// What can only be moved, such as a pointer.
        Opaque,
    }
}

impl Scalar {
    /// The boolean.
    pub const BOOL: Scalar = Scalar::Int(1);

    /// Its size in bits.
    #[inline]
    pub const fn width(self) -> u32 {
        match self {
            Scalar::Int(width) => width as u32,
            Scalar::F16 | Scalar::BF16 => 16,
            Scalar::F32 => 32,
            Scalar::F64 | Scalar::Opaque => 64,
        }
    }

    /// All its bits, set.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// Whether it is a float.
    #[inline]
    pub const fn is_float(self) -> bool {
        !matches!(self, Scalar::Int(_) | Scalar::Opaque)
    }
}

/// The scalars that a primitive takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Integers and booleans.
    Int,
    /// Floats.
    Float,
    /// Either.
    Any,
}

/// How the type of what a primitive gives follows from its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    /// It is theirs.
    Same,
    /// It is theirs, and implementations differ in the last bits.
    Approximation,
    /// It is the boolean.
    Bool,
    /// It is named beside the argument.
    Cast(Domain),
}

macro_rules! primitives {
    ($($domain:ident, $arity:literal, $gives:expr => $($variant:ident $name:literal),*;)*) => {
        table! {
            /// One operation on scalars.
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum Primitive {
                $($(#[doc = concat!("`", $name, "`.")] $variant,)*)*
            }
        }

        impl Primitive {
            /// Every one.
            pub const ALL: &[Primitive] = &[$($(Primitive::$variant,)*)*];

            /// Its name in specs.
            pub const fn name(self) -> &'static str {
                match self {
                    $($(Primitive::$variant => $name,)*)*
                }
            }

            /// What it takes, how many, and what it gives.
            pub const fn signature(self) -> (Domain, usize, Gives) {
                match self {
                    $($(Primitive::$variant)|* => (Domain::$domain, $arity, $gives),)*
                }
            }
        }
    };
}

primitives! {
    Any, 2, Gives::Same => Add "add", Sub "sub", Mul "mul";
    Any, 2, Gives::Bool => Eq "eq";
    Any, 3, Gives::Same => Select "select";
    Int, 2, Gives::Same => UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem", And "and", Or "or", Xor "xor",
        Shl "shl", LShr "lshr", AShr "ashr", UMulHigh "umul_high", SMulHigh "smul_high";
    Int, 1, Gives::Same => PopCount "popcount", LeadingZeros "leading_zeros", TrailingZeros "trailing_zeros",
        Reverse "reverse";
    Int, 2, Gives::Bool => ULess "ult", SLess "slt";
    Float, 1, Gives::Same => Neg "fneg", Abs "abs", Sqrt "sqrt", Floor "floor", Ceil "ceil", Trunc "trunc",
        Round "round", RoundEven "round_even";
    Float, 2, Gives::Same => Div "div", Rem "rem", Ldexp "ldexp";
    Float, 3, Gives::Same => Fma "fma";
    Float, 2, Gives::Bool => Less "less", LessEq "less_eq";
    Float, 1, Gives::Approximation => Sin "sin", Cos "cos", Tan "tan", Asin "asin", Acos "acos", Atan "atan",
        Sinh "sinh", Cosh "cosh", Tanh "tanh", Asinh "asinh", Acosh "acosh", Atanh "atanh", Exp "exp", Exp2 "exp2",
        Expm1 "expm1", Log "log", Log2 "log2", Log10 "log10", Log1p "log1p", Cbrt "cbrt", Erf "erf", Erfc "erfc",
        Lgamma "lgamma", Tgamma "tgamma";
    Float, 2, Gives::Approximation => Atan2 "atan2", Pow "pow", Hypot "hypot";
    Int, 1, Gives::Cast(Domain::Int) => ZExt "zext", SExt "sext";
    Int, 1, Gives::Cast(Domain::Float) => SToF "stof", UToF "utof";
    Float, 1, Gives::Cast(Domain::Int) => FToS "ftos", FToU "ftou";
    Float, 1, Gives::Cast(Domain::Float) => FConvert "fconvert";
    Any, 1, Gives::Cast(Domain::Any) => Bitcast "bitcast";
}

impl Primitive {
    /// How many arguments it takes.
    pub const fn arity(self) -> usize {
        self.signature().1
    }
}
