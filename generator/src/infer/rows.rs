//! Activations, in buffers that are reused so that a decoding step allocates none.

use std::cell::RefCell;
use std::slice::{ChunksExact, ChunksExactMut};

thread_local! {
    static SPARE: RefCell<Vec<Vec<f32>>> = const { RefCell::new(Vec::new()) };
}

/// A row of values for each token.
pub(crate) struct Rows {
    pub values: Vec<f32>,
    pub width: usize,
}

impl Rows {
    /// Rows with arbitrary contents, for the caller to fill.
    pub(crate) fn new(count: usize, width: usize) -> Self {
        let mut values = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        values.resize(count * width, 0.0);
        Self { values, width }
    }

    pub(crate) fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub(crate) fn iter(&self) -> ChunksExact<'_, f32> {
        self.values.chunks_exact(self.width)
    }

    pub(crate) fn iter_mut(&mut self) -> ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.width)
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.values)));
    }
}
