//! Typed indices into a module's arenas, and dense side tables over them.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

/// An index into an arena.
pub trait Handle: Copy {
    /// The position in the arena.
    fn index(self) -> usize;
}

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident;)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl Handle for $name {
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

handles! {
    /// An instruction, and its result if it has one.
    Value;
    /// A sequence of instructions.
    Block;
    /// A function.
    FunctionId;
    /// The record of a module-scope variable.
    GlobalId;
    /// A struct's definition.
    StructId;
    /// The cases of one switch.
    SwitchId;
    /// An interned string.
    Name;
}

impl Block {
    /// The scope outside all functions. Its instructions are the specialization constants and their expressions.
    pub const MODULE: Self = Self::new(0);
}

/// A value for each handle. A handle that was never written reads as the default, so the arena may outgrow it.
#[derive(Clone, Debug)]
pub struct Table<H, T> {
    entries: Vec<T>,
    default: T,
    handle: PhantomData<H>,
}

impl<H, T: Default> Default for Table<H, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), default: T::default(), handle: PhantomData }
    }
}

impl<H: Handle, T: Clone + Default> Table<H, T> {
    /// A table with room for the first `length` handles.
    pub fn with_length(length: usize) -> Self {
        Self { entries: vec![T::default(); length], ..Self::default() }
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.entries.resize((index + 1).next_power_of_two().max(32), T::default());
    }
}

impl<H: Handle, T> Index<H> for Table<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        self.entries.get(handle.index()).unwrap_or(&self.default)
    }
}

impl<H: Handle, T: Clone + Default> IndexMut<H> for Table<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        if handle.index() >= self.entries.len() {
            self.grow(handle.index());
        }
        &mut self.entries[handle.index()]
    }
}
