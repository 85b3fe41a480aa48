//! Each node's weighted edges: exact in a small graph, and rounded to half the size in a large one.

use std::ops::RangeInclusive;

use rayon::iter::Either;
use serde::{Deserialize, Serialize};

use crate::entry::Entry;
use crate::rows::Rows;

/// The node counts at which an edge is one word. Below them memory is no concern, and above them
/// the id would leave too few bits for the weight.
pub(crate) const PACKED: RangeInclusive<usize> = 200_000..=1 << 22;

/// An edge in 32 bits: from the top, six of exponent, what is left of the mantissa, and the id.
/// Among a million nodes a weight is within 0.8% of its value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Packing {
    id_mask: u32,
}

impl Packing {
    /// The bits of 2⁻³², the least weight. The greatest is just under 2³².
    const LEAST: u32 = (127 - 32) << 23;
    /// The sign and the two bits of exponent that this range does not need.
    const SPARE_BITS: u32 = 3;

    fn for_nodes(nodes: usize) -> Option<Self> {
        PACKED.contains(&nodes).then(|| Self { id_mask: nodes.next_power_of_two() as u32 - 1 })
    }

    #[inline]
    fn pack(self, (id, weight): Entry) -> u32 {
        let bits = weight.to_bits().saturating_sub(Self::LEAST).min(u32::MAX >> Self::SPARE_BITS);
        (bits << Self::SPARE_BITS).saturating_add(self.id_mask / 2) & !self.id_mask | id
    }

    #[inline]
    fn unpack(self, word: u32) -> Entry {
        (word & self.id_mask, f32::from_bits(((word & !self.id_mask) >> Self::SPARE_BITS) + Self::LEAST))
    }
}

/// For each node, a row of `(other node, positive weight)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Edges {
    Exact(Rows),
    Packed(Rows<u32>, Packing),
}

impl Default for Edges {
    fn default() -> Self {
        Self::Exact(Rows::default())
    }
}

impl Edges {
    /// As [`Rows::build_with`].
    pub fn build_with<S: Send>(
        nodes: usize,
        room: usize,
        scratch: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, usize, &mut Vec<Entry>) + Sync,
    ) -> Self {
        Self::build_as(Packing::for_nodes(nodes), nodes, room, scratch, fill)
    }

    /// As [`Rows::build`].
    pub fn build(nodes: usize, room: usize, fill: impl Fn(usize, &mut Vec<Entry>) + Sync) -> Self {
        Self::build_with(nodes, room, || (), |(), node, row| fill(node, row))
    }

    /// Builds a graph with no more nodes or edges than this one, and packs it if this one is packed.
    pub fn derive<S: Send>(
        &self,
        nodes: usize,
        scratch: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, usize, &mut Vec<Entry>) + Sync,
    ) -> Self {
        let packing = if let Self::Packed(_, packing) = self { Some(*packing) } else { None };
        Self::build_as(packing, nodes, self.size(), scratch, fill)
    }

    fn build_as<S: Send>(
        packing: Option<Packing>,
        nodes: usize,
        room: usize,
        scratch: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, usize, &mut Vec<Entry>) + Sync,
    ) -> Self {
        let Some(packing) = packing else { return Self::Exact(Rows::build_with(nodes, room, scratch, fill)) };
        let pack = |(space, row): &mut (S, Vec<Entry>), node, words: &mut Vec<u32>| {
            row.clear();
            fill(space, node, row);
            words.extend(row.iter().map(|&edge| packing.pack(edge)));
        };
        Self::Packed(Rows::build_with(nodes, room, || (scratch(), Vec::new()), pack), packing)
    }

    /// As [`Rows::group`].
    pub fn group<I: Iterator<Item = (u32, Entry)>>(nodes: usize, pairs: impl Fn() -> I) -> Self {
        let Some(packing) = Packing::for_nodes(nodes) else { return Self::Exact(Rows::group(nodes, pairs)) };
        Self::Packed(Rows::group(nodes, || pairs().map(|(node, edge)| (node, packing.pack(edge)))), packing)
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        match self {
            Self::Exact(rows) => rows.len(),
            Self::Packed(rows, _) => rows.len(),
        }
    }

    /// The number of edges.
    pub fn size(&self) -> usize {
        match self {
            Self::Exact(rows) => rows.entries().len(),
            Self::Packed(rows, _) => rows.entries().len(),
        }
    }

    /// The node's edges. An unknown node has none.
    #[inline]
    pub fn row(&self, node: usize) -> impl ExactSizeIterator<Item = Entry> + DoubleEndedIterator + Clone {
        match *self {
            Self::Exact(ref rows) => Either::Left(rows.row(node).iter().copied()),
            Self::Packed(ref rows, packing) => {
                Either::Right(rows.row(node).iter().map(move |&word| packing.unpack(word)))
            }
        }
    }

    /// Every `(from, to, weight)`.
    pub fn triples(&self) -> impl Iterator<Item = (u32, u32, f32)> + Clone {
        (0..self.len()).flat_map(|from| self.row(from).map(move |(to, weight)| (from as u32, to, weight)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_edge_keeps_its_id_and_nearly_its_weight() {
        let packing = Packing::for_nodes(1_000_000).expect("a million nodes are packed");
        let through = |edge| packing.unpack(packing.pack(edge));
        for (id, weight) in (0..1_000_000).rev().step_by(999).zip((-500..).map(|power| 1.04f32.powi(power))) {
            let kept = through((id, weight));
            assert!(kept.0 == id && (kept.1 / weight - 1.0).abs() < 0.008, "{weight} becomes {kept:?}");
        }
        assert_eq!(through((999_999, 1.0)), (999_999, 1.0));
        assert_eq!(through((7, f32::MIN_POSITIVE)), (7, 2f32.powi(-32)));
        assert!(through((7, f32::INFINITY)).1 > 4e9);
    }
}
