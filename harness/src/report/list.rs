//! Values that many results share, kept once.

use std::collections::HashMap;
use std::hash::Hash;

/// Distinct values, each known by its position.
pub struct List<T> {
    pub items: Vec<T>,
    positions: HashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> List<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), positions: HashMap::new() }
    }

    pub fn position(&mut self, item: T) -> u32 {
        *self.positions.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() as u32 - 1
        })
    }
}
