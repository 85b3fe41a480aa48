//! The fast path: 8-bit weights and activations in blocks of 32, under a two-pass output layer.

mod output;
mod quantise;
mod store;

use std::path::Path;

use indicatif::ProgressBar;
use rayon::prelude::*;

use self::output::Output;
use self::store::{Packed, Store};
use crate::beam::Choices;
use crate::checkpoint::{Checkpoint, Stored};
use crate::error::Result;
use crate::infer::{Arithmetic, Engine, Rows};
use crate::simd::{Block, Isa, PANEL, Tile};
use crate::t5::{Load, T5, Tables};

pub(crate) struct Int8 {
    store: Store,
    output: Output,
    inputs: Vec<Block>,
    /// Products by panel and then by row, so that each thread writes a range of its own.
    tiles: Vec<Tile>,
}

/// Gives each matrix its place, in the order in which the model reads them.
#[derive(Default)]
struct Layout {
    matrices: Vec<(Packed<8>, Stored)>,
    end: usize,
}

impl Load for Layout {
    type Matrix = Packed<8>;
    type Vector = Vec<f32>;

    fn matrix(&mut self, stored: &Stored) -> Result<Packed<8>> {
        let packed = Packed::reserve(stored, &mut self.end);
        self.matrices.push((packed.clone(), stored.clone()));
        Ok(packed)
    }

    fn vector(&mut self, stored: &Stored) -> Result<Vec<f32>> {
        stored.read()
    }
}

impl Int8 {
    /// Loads the quantised weights from the `cache` folder, or makes them and leaves them there.
    pub(crate) fn load(checkpoint: &Checkpoint, cache: Option<&Path>, progress: &ProgressBar) -> Result<Engine<Self>> {
        let mut layout = Layout::default();
        let layers = T5::load(checkpoint, &mut layout)?;
        let tables = Tables::find(checkpoint)?;
        let output = Output::reserve(&tables.output, &mut layout.end);
        let store = Store::cached(checkpoint, cache, layout.end, |store| {
            for (packed, stored) in &layout.matrices {
                store.pack(packed, stored, |_| {})?;
                progress.inc(1);
            }
            output.pack(store)
        })?;
        let arithmetic = Self { store, output, inputs: Vec::new(), tiles: Vec::new() };
        Ok(Engine::new(checkpoint, layers, tables, arithmetic))
    }
}

/// The first `count` of `items`, which grows to fit and never shrinks.
fn room<T: Clone + Default>(items: &mut Vec<T>, count: usize) -> &mut [T] {
    if items.len() < count {
        items.resize(count, T::default());
    }
    &mut items[..count]
}

impl Arithmetic for Int8 {
    type Matrix = Packed<8>;

    fn project<const N: usize>(&mut self, rows: &Rows, matrices: [&Packed<8>; N]) -> Result<[Rows; N]> {
        quantise::inputs::<8>(&rows.values, rows.width, &mut self.inputs);
        // Projections of one input have one shape.
        let (count, panels, outputs) = (rows.count(), matrices[0].panels(), matrices[0].outputs);
        let (isa, store, inputs) = (Isa::chosen(), &self.store, &self.inputs);
        let tiles = room(&mut self.tiles, N * panels * count);
        tiles.par_chunks_mut(count).enumerate().for_each(|(index, tiles)| {
            isa.multiply::<8>(store.panel(matrices[index / panels], index % panels), inputs, tiles);
        });
        Ok(std::array::from_fn(|matrix| {
            let mut product = Rows::new(count, outputs);
            for (row, values) in product.iter_mut().enumerate() {
                let tile = |panel: usize| &tiles[(matrix * panels + panel) * count + row];
                let (whole, rest) = values.as_chunks_mut::<PANEL>();
                whole.iter_mut().enumerate().for_each(|(panel, values)| *values = *tile(panel));
                rest.copy_from_slice(&tile(panels - 1)[..outputs % PANEL]);
            }
            product
        }))
    }

    fn choose(&mut self, rows: &Rows, choices: &mut [Choices]) -> Result<()> {
        self.output.choose(&self.store, rows, choices)
    }
}
