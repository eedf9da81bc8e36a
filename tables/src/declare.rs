//! Declaring a table, which derives how it is packed and unpacked.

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

/// Gives its second argument. Naming the first lets an optional part of a macro's input decide on a part of its output.
#[cfg(any(feature = "named", feature = "unpack"))]
macro_rules! given {
    ($present:ty, $($output:tt)*) => { $($output)* };
}

/// Declares a struct or an enum as a table. It may take one parameter, `L: Links`.
///
/// Its fields may be numbers, flags, `&'static str`, other tables, links, and options, pairs, references and slices of
/// those. A struct that starts with `#[sparse]` gets `BLANK`.
macro_rules! table {
    (#[sparse] $(#[$meta:meta])* pub struct $name:ident $(<$links:ident: Links>)? {
        $($(#[$doc:meta])* pub $field:ident: $ty:ty,)*
    }) => {
        table!($(#[$meta])* pub struct $name $(<$links: Links>)? { $($(#[$doc])* pub $field: $ty,)* });

        impl$(<$links: Links>)? $name$(<$links>)? {
            /// The one that says nothing.
            pub const BLANK: Self = $name { $($field: $crate::Blank::BLANK),* };
        }
    };

    ($(#[$meta:meta])* pub struct $name:ident $(<$links:ident: Links>)? {
        $($(#[$doc:meta])* pub $field:ident: $ty:ty,)*
    }) => {
        $(#[$meta])*
        pub struct $name$(<$links: Links>)? {
            $($(#[$doc])* pub $field: $ty,)*
        }

        #[cfg(feature = "named")]
        impl $crate::named::Pack for $name$(<given!($links, $crate::named::Named)>)? {
            fn pack(&self, packer: &mut $crate::named::Packer) {
                $($crate::named::Pack::pack(&self.$field, packer);)*
            }
        }

        #[cfg(feature = "unpack")]
        impl<R: $crate::Reader> $crate::Unpack<R> for $name$(<given!($links, R::Links)>)? {
            fn unpack(reader: &mut R) -> Self {
                $name { $($field: $crate::Unpack::unpack(reader)),* }
            }
        }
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

        #[cfg(any(feature = "named", feature = "unpack"))]
        const _: () = {
            /// Numbers the variants.
            enum Tag {
                $($variant),*
            }

            #[cfg(feature = "named")]
            impl $crate::named::Pack for $name$(<given!($links, $crate::named::Named)>)? {
                fn pack(&self, packer: &mut $crate::named::Packer) {
                    match self {$(
                        $name::$variant $((given!($a, a) $(, given!($b, b) $(, given!($c, c))?)?))? $({ $($field),* })? => {
                            packer.variant(
                                Tag::$variant as u64,
                                &[$(given!($a, a) $(, given!($b, b) $(, given!($c, c))?)?)? $($($field),*)?],
                            )
                        }
                    )*}
                }
            }

            #[cfg(feature = "unpack")]
            impl<R: $crate::Reader> $crate::Unpack<R> for $name$(<given!($links, R::Links)>)? {
                fn unpack(reader: &mut R) -> Self {
                    const TAGS: &[Tag] = &[$(Tag::$variant),*];
                    match TAGS[reader.cursor().number() as usize] {$(
                        Tag::$variant => $name::$variant
                            $((
                                given!($a, $crate::Unpack::unpack(reader))
                                $(, given!($b, $crate::Unpack::unpack(reader))
                                $(, given!($c, $crate::Unpack::unpack(reader)))?)?
                            ))?
                            $({ $($field: $crate::Unpack::unpack(reader)),* })?,
                    )*}
                }
            }
        };
    };
}
