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
}
