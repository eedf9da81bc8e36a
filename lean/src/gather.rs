//! `collect` and `extend`, each as one loop.

/// What an iterator's items can be [gathered](Gather::gather) into.
pub trait Collection<T>: Sized {
    /// One with nothing in it.
    fn empty() -> Self;

    /// Adds `item`, and tells whether more are wanted.
    fn accept(&mut self, item: T) -> bool;

    /// Adds `items`, as `extend` does.
    #[inline]
    fn add_all(&mut self, items: impl IntoIterator<Item = T>) {
        for item in items {
            if !self.accept(item) {
                break;
            }
        }
    }
}

/// Gives every iterator a cheaper `collect`.
pub trait Gather: Iterator + Sized {
    /// As `collect`, which compiles a dozen functions for each chain of adapters. That one sizes its result at once, so
    /// it still suits a hot path.
    #[inline]
    fn gather<C: Collection<Self::Item>>(mut self) -> C {
        let mut all = C::empty();
        while let Some(item) = self.next()
            && all.accept(item)
        {}
        all
    }
}

impl<I: Iterator> Gather for I {}

impl<T> Collection<T> for Vec<T> {
    #[inline]
    fn empty() -> Self {
        Vec::new()
    }

    #[inline]
    fn accept(&mut self, item: T) -> bool {
        self.push(item);
        true
    }
}

#[cfg(feature = "smallvec")]
impl<A: smallvec::Array> Collection<A::Item> for smallvec::SmallVec<A> {
    #[inline]
    fn empty() -> Self {
        Self::new()
    }

    #[inline]
    fn accept(&mut self, item: A::Item) -> bool {
        self.push(item);
        true
    }
}

/// All the items, or the first error.
impl<T, E, C: Collection<T>> Collection<Result<T, E>> for Result<C, E> {
    #[inline]
    fn empty() -> Self {
        Ok(C::empty())
    }

    #[inline]
    fn accept(&mut self, item: Result<T, E>) -> bool {
        let Ok(all) = self else { return false };
        match item {
            Ok(item) => all.accept(item),
            Err(error) => {
                *self = Err(error);
                false
            }
        }
    }
}

/// All the items, unless one is missing.
impl<T, C: Collection<T>> Collection<Option<T>> for Option<C> {
    #[inline]
    fn empty() -> Self {
        Some(C::empty())
    }

    #[inline]
    fn accept(&mut self, item: Option<T>) -> bool {
        if let (Some(all), Some(item)) = (&mut *self, item) {
            return all.accept(item);
        }
        *self = None;
        false
    }
}

#[cfg(test)]
mod tests {
    use super::Gather;

    #[test]
    fn it_stops_at_the_first_failure() {
        let mut items = [Ok(1), Err("first"), Ok(2), Err("second")].into_iter();
        assert_eq!(items.by_ref().gather::<Result<Vec<_>, _>>(), Err("first"));
        assert_eq!(items.next(), Some(Ok(2)));

        let mut items = [Some(1), None, Some(2)].into_iter();
        assert_eq!(items.by_ref().gather::<Option<Vec<_>>>(), None);
        assert_eq!(items.gather::<Option<Vec<_>>>(), Some(vec![2]));
    }
}
