//! Typed indices into a module's arenas, and dense side tables over them.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use super::Type;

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

/// Unlike `vec!`, this does not come to `calloc`, which passes over glibc's cache of small blocks and takes a lock.
#[inline]
pub(crate) fn defaults<T: Clone + Default>(length: usize) -> Vec<T> {
    // With the exact capacity, the compiler would make a `calloc` of it again.
    let mut entries = Vec::with_capacity(length + 1);
    entries.resize(length, T::default());
    entries
}

/// A value for each handle from `FIRST` on. A handle that was never written reads as the default, so the arena may
/// outgrow it.
#[derive(Clone, Debug)]
pub struct Table<H, T, const FIRST: usize = 0> {
    entries: Vec<T>,
    default: T,
    handle: PhantomData<H>,
}

/// A value for each type that is not numeric, which takes far less room. The others can only be read.
pub type CompositeTable<T> = Table<Type, T, { Type::INLINE }>;

impl<H, T: Default, const FIRST: usize> Default for Table<H, T, FIRST> {
    fn default() -> Self {
        Self { entries: Vec::new(), default: T::default(), handle: PhantomData }
    }
}

impl<H: Handle, T: Clone + Default, const FIRST: usize> Table<H, T, FIRST> {
    /// A table with room for the first `length` handles.
    pub fn with_length(length: usize) -> Self {
        Self { entries: defaults(length - FIRST), ..Self::default() }
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        assert!(index < 1 << 28, "a pointer's type cannot be a table's key");
        let length = (index + 1).next_power_of_two().max(128 / size_of::<T>().max(1)).max(8);
        if self.entries.is_empty() {
            self.entries = Vec::with_capacity(length);
        }
        self.entries.resize(length, T::default());
    }
}

impl<H: Handle, T, const FIRST: usize> Index<H> for Table<H, T, FIRST> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        self.entries.get(handle.index().wrapping_sub(FIRST)).unwrap_or(&self.default)
    }
}

impl<H: Handle, T: Clone + Default, const FIRST: usize> IndexMut<H> for Table<H, T, FIRST> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        let index = handle.index() - FIRST;
        if index >= self.entries.len() {
            self.grow(index);
        }
        &mut self.entries[index]
    }
}

/// A value for each handle of an arena that no longer grows. It is quicker than a [`Table`].
#[derive(Clone, Debug)]
pub struct FixedTable<H, T>(Vec<T>, PhantomData<H>);

impl<H, T: Clone + Default> FixedTable<H, T> {
    /// The default for each of `length` handles.
    pub fn new(length: usize) -> Self {
        Self(defaults(length), PhantomData)
    }
}

impl<H: Handle, T> Index<H> for FixedTable<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        &self.0[handle.index()]
    }
}

impl<H: Handle, T> IndexMut<H> for FixedTable<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.0[handle.index()]
    }
}

/// Like a [`Table`], for large values that few of the handles have.
#[derive(Clone, Debug)]
pub struct SparseTable<H, T> {
    /// Where each handle's entry is, counted from 1.
    places: Table<H, u32>,
    entries: Vec<T>,
    default: T,
}

impl<H, T: Default> Default for SparseTable<H, T> {
    fn default() -> Self {
        Self { places: Table::default(), entries: Vec::new(), default: T::default() }
    }
}

impl<H: Handle, T> Index<H> for SparseTable<H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        self.entries.get((self.places[handle] as usize).wrapping_sub(1)).unwrap_or(&self.default)
    }
}

impl<H: Handle, T: Default> IndexMut<H> for SparseTable<H, T> {
    #[inline]
    fn index_mut(&mut self, handle: H) -> &mut T {
        let place = &mut self.places[handle];
        if *place == 0 {
            self.entries.push(T::default());
            *place = self.entries.len() as u32;
        }
        &mut self.entries[*place as usize - 1]
    }
}

/// What a list that is in the order of its handles has for one of them.
#[inline]
pub(crate) fn find_sorted<H: Ord + Copy, T>(list: &[(H, T)], handle: H) -> Option<&T> {
    list.binary_search_by_key(&handle, |entry| entry.0).ok().map(|index| &list[index].1)
}
