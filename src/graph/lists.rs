//! Many short lists in one allocation, as the rows of a sparse matrix are kept.

use std::ops::Index;

pub struct Lists<T> {
    /// The items of one list after another.
    pub items: Vec<T>,
    /// Where each list begins, and then where the next one will.
    pub starts: Vec<usize>,
}

impl<T> Lists<T> {
    /// Makes a list of the items that were added since the last one.
    #[inline(always)]
    pub fn close(&mut self) {
        self.starts.push(self.items.len());
    }
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: vec![0] }
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.starts[list]..self.starts[list + 1]]
    }
}
