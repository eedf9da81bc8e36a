//! Keeps an iterator that many functions use cheap to compile.

/// `items`, with nothing but `next`.
///
/// The standard adapters each have their own `fold`, `try_fold` and `size_hint`. So a chain of them is compiled again,
/// link by link, for each closure that a caller gives it, at every user's cost. Behind this it is compiled once.
#[inline]
pub fn stepwise<I: Iterator>(items: I) -> impl Iterator<Item = I::Item> {
    Stepwise(items)
}

struct Stepwise<I>(I);

impl<I: Iterator> Iterator for Stepwise<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }

    // The provided forms of these each go through several closures and `try_fold`.

    #[inline]
    fn any<F: FnMut(I::Item) -> bool>(&mut self, mut holds: F) -> bool {
        for item in &mut self.0 {
            if holds(item) {
                return true;
            }
        }
        false
    }

    #[inline]
    fn find<F: FnMut(&I::Item) -> bool>(&mut self, mut holds: F) -> Option<I::Item> {
        loop {
            let item = self.0.next()?;
            if holds(&item) {
                return Some(item);
            }
        }
    }

    #[inline]
    fn find_map<T, F: FnMut(I::Item) -> Option<T>>(&mut self, mut pick: F) -> Option<T> {
        loop {
            if let Some(picked) = pick(self.0.next()?) {
                return Some(picked);
            }
        }
    }
}
