//! Finds a struct's or a block's member by its name, in constant time however many it has.

use rustc_hash::FxHashMap;

use super::Parser;
use crate::ir::{Member, Name, Type};

/// The most members that are quicker to look through than to index.
const FEW: usize = 32;

/// Where each name is in one list of members, which may grow between two searches.
#[derive(Default)]
pub(super) struct MemberIndex {
    positions: FxHashMap<Option<Name>, usize>,
    indexed: usize,
}

impl MemberIndex {
    #[inline]
    pub(super) fn find(&mut self, members: &[Member], name: Option<Name>) -> Option<usize> {
        if members.len() <= FEW {
            return members.iter().position(|member| member.name == name);
        }
        for (position, member) in members.iter().enumerate().skip(self.indexed) {
            self.positions.entry(member.name).or_insert(position);
        }
        self.indexed = members.len();
        self.positions.get(&name).copied()
    }
}

impl Parser<'_> {
    pub(super) fn member_position(&mut self, ty: Type, name: Name) -> Option<usize> {
        let (members, mut unkept) = (self.b.types.members(ty), MemberIndex::default());
        let index = if members.len() > FEW { self.member_indices.entry(ty).or_default() } else { &mut unkept };
        index.find(members, Some(name))
    }
}
