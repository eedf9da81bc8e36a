//! Registering several definitions at once.

/// A registry with each op, type, attribute, enum or enumerant of a list, as [`with`](crate::Registry::with) gives for
/// one: `register!(Registry::new(), [Print, Add, Tensor])`.
#[macro_export]
macro_rules! register {
    ($registry:expr, [$($definition:ty),* $(,)?] $(,)?) => {
        $registry.with_entries($crate::__private::Vec::from([$(<$definition as $crate::Definition>::entry()),*]))
    };
}
