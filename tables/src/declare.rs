//! Declaring a table, which derives how it is printed and how it is loaded.

/// The value of a field that a spec says nothing of.
pub trait Blank {
    /// False, zero, `None` or empty.
    const BLANK: Self;
}

macro_rules! blank {
    ($($({$parameter:ident})? $ty:ty = $value:expr),*) => {
        $(impl$(<$parameter>)? Blank for $ty { const BLANK: Self = $value; })*
    };
}

blank!(bool = false, u32 = 0, u64 = 0, usize = 0, &str = "", {T} Option<T> = None, {T} &[T] = &[]);

/// An empty list. Generated code calls this, since each `&[]` is one more body for rustc to check and evaluate.
pub const fn none<T>() -> &'static [T] {
    &[]
}

/// Gives its second argument. Naming the first lets an optional part of a macro's input decide on a part of its output.
#[cfg(feature = "named")]
macro_rules! given {
    ($present:ty, $($output:tt)*) => { $($output)* };
}

/// Declares a struct or an enum as a table. It may take one parameter, `L: Links`.
///
/// Its fields may be numbers, flags, `&'static str`, other tables, links, and options, pairs, references and slices of
/// those. A struct gets `new`, which takes each field. One that starts with `#[sparse]` gets `BLANK` instead, and
/// generated code leaves its blank fields out, so a rare key costs the other definitions no build time.
macro_rules! table {
    (#[sparse] $(#[$meta:meta])* pub struct $name:ident $(<$links:ident: Links>)? {
        $($(#[$doc:meta])* pub $field:ident: $ty:ty,)*
    }) => {
        table!(@struct true, $(#[$meta])* $name $(<$links>)? { $($(#[$doc])* $field: $ty,)* });

        impl$(<$links: Links>)? $name$(<$links>)? {
            /// The one that says nothing.
            pub const BLANK: Self = $name { $($field: $crate::Blank::BLANK),* };
        }
    };

    ($(#[$meta:meta])* pub struct $name:ident $(<$links:ident: Links>)? {
        $($(#[$doc:meta])* pub $field:ident: $ty:ty,)*
    }) => {
        table!(@struct false, $(#[$meta])* $name $(<$links>)? { $($(#[$doc])* $field: $ty,)* });

        impl$(<$links: Links>)? $name$(<$links>)? {
            #[doc(hidden)]
            #[allow(clippy::too_many_arguments)]
            pub const fn new($($field: $ty),*) -> Self {
                $name { $($field),* }
            }
        }
    };

    (@struct $is_sparse:literal, $(#[$meta:meta])* $name:ident $(<$links:ident>)? {
        $($(#[$doc:meta])* $field:ident: $ty:ty,)*
    }) => {
        $(#[$meta])*
        pub struct $name$(<$links: Links>)? {
            $($(#[$doc])* pub $field: $ty,)*
        }

        #[cfg(feature = "named")]
        const _: () = {
            use $crate::named::*;

            impl Table for $name$(<given!($links, Named)>)? {
                fn parts(&self) -> Parts<'_> {
                    Parts::Record(Record {
                        name: stringify!($name),
                        has_links: false $(|| given!($links, true))?,
                        is_sparse: $is_sparse,
                        fields: vec![$((stringify!($field), &self.$field)),*],
                    })
                }
            }

            impl<R: Resolver> Load<R> for $name$(<given!($links, Named)>)? {
                type Loaded = $name$(<given!($links, R::Links)>)?;

                fn load(&self, resolver: &mut R) -> Result<Self::Loaded, R::Error> {
                    Ok($name { $($field: Load::load(&self.$field, resolver)?),* })
                }
            }
        };
    };

    ($(#[$meta:meta])* pub enum $name:ident $(<$links:ident: Links>)? {
        $($(#[$doc:meta])* $variant:ident
            $(($a:ty $(, $b:ty $(, $c:ty)?)?))?
            $({ $($(#[$field_doc:meta])* $field:ident: $ty:ty,)* })?,
        )*
    }) => {
        $(#[$meta])*
        pub enum $name$(<$links: Links>)? {
            $($(#[$doc])* $variant $(($a $(, $b $(, $c)?)?))? $({ $($(#[$field_doc])* $field: $ty,)* })?,)*
        }

        #[cfg(feature = "named")]
        const _: () = {
            use $crate::named::*;

            impl Table for $name$(<given!($links, Named)>)? {
                fn parts(&self) -> Parts<'_> {
                    match self {$(
                        $name::$variant $((given!($a, a) $(, given!($b, b) $(, given!($c, c))?)?))? $({ $($field),* })? => {
                            Parts::Variant(Variant {
                                of: stringify!($name),
                                name: stringify!($variant),
                                fields: vec![$(given!($a, a) $(, given!($b, b) $(, given!($c, c))?)?)? $($($field),*)?],
                                field_names: &[$($(stringify!($field)),*)?],
                            })
                        }
                    )*}
                }
            }

            impl<R: Resolver> Load<R> for $name$(<given!($links, Named)>)? {
                type Loaded = $name$(<given!($links, R::Links)>)?;

                #[allow(unused_variables)]
                fn load(&self, resolver: &mut R) -> Result<Self::Loaded, R::Error> {
                    Ok(match self {$(
                        $name::$variant $((given!($a, a) $(, given!($b, b) $(, given!($c, c))?)?))? $({ $($field),* })? => {
                            $name::$variant
                                $((
                                    Load::load(given!($a, a), resolver)?
                                    $(, Load::load(given!($b, b), resolver)?
                                    $(, Load::load(given!($c, c), resolver)?)?)?
                                ))?
                                $({ $($field: Load::load($field, resolver)?),* })?
                        }
                    )*})
                }
            }
        };
    };
}
