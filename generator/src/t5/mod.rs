//! The one definition of T5 and mT5. Inference in f32, inference in int8 and training all run it,
//! each with its own [`Ops`].

mod position;
mod weights;

pub(crate) use self::position::Buckets;
use self::weights::Stack;
pub(crate) use self::weights::{Load, T5, Tables};
use crate::error::Result;

/// The operations that the model is written in. They work on one row of values for each token.
pub(crate) trait Ops {
    type Rows;
    type Matrix;
    type Vector;

    /// Root-mean-square norm.
    fn norm(&mut self, rows: &Self::Rows, gain: &Self::Vector) -> Result<Self::Rows>;

    /// Several projections of one input, which lets them share its preparation.
    fn project<const N: usize>(&mut self, rows: &Self::Rows, matrices: [&Self::Matrix; N]) -> Result<[Self::Rows; N]>;

    /// Attention within the sequence, given queries, keys and values.
    fn attend(
        &mut self,
        side: Side,
        layer: usize,
        position_bias: &Self::Vector,
        projections: [Self::Rows; 3],
    ) -> Result<Self::Rows>;

    /// Keeps the keys and values that a decoder layer makes of the encoder's output.
    fn keep_source(&mut self, layer: usize, keys_and_values: [Self::Rows; 2]) -> Result<()>;

    /// Attention to what [`Ops::keep_source`] kept.
    fn attend_to_source(&mut self, layer: usize, queries: Self::Rows) -> Result<Self::Rows>;

    /// `gelu(up) * gate`, or `relu(up)` without a gate.
    fn activate(&mut self, up: Self::Rows, gate: Option<Self::Rows>) -> Result<Self::Rows>;

    /// Adds a block's output to the residual stream.
    fn add(&mut self, stream: Self::Rows, update: Self::Rows) -> Result<Self::Rows>;

    /// Dropout at either end of a stack. Only training has any.
    fn dropout(&mut self, rows: Self::Rows) -> Result<Self::Rows> {
        Ok(rows)
    }
}

/// Which stack is running: the encoder sees both ways, and the decoder only back.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Encoder,
    Decoder,
}

impl<M, V> T5<M, V> {
    /// Encodes embedded prompts, and leaves with `ops` what the decoder needs of them.
    pub(crate) fn encode<O>(&self, ops: &mut O, embedded: O::Rows) -> Result<()>
    where
        O: Ops<Matrix = M, Vector = V>,
    {
        let encoded = run(&self.encoder, Side::Encoder, ops, embedded)?;
        for (index, cross) in self.decoder.layers.iter().flat_map(|it| &it.cross).enumerate() {
            let keys_and_values = ops.project(&encoded, [&cross.key, &cross.value])?;
            ops.keep_source(index, keys_and_values)?;
        }
        Ok(())
    }

    /// Turns embedded target tokens into the input of the output layer.
    pub(crate) fn decode<O>(&self, ops: &mut O, embedded: O::Rows) -> Result<O::Rows>
    where
        O: Ops<Matrix = M, Vector = V>,
    {
        run(&self.decoder, Side::Decoder, ops, embedded)
    }
}

fn run<O: Ops>(stack: &Stack<O::Matrix, O::Vector>, side: Side, ops: &mut O, embedded: O::Rows) -> Result<O::Rows> {
    let mut stream = ops.dropout(embedded)?;
    let add_projected = |ops: &mut O, stream, rows, matrix| {
        let [update] = ops.project(&rows, [matrix])?;
        ops.add(stream, update)
    };
    for (index, layer) in stack.layers.iter().enumerate() {
        let own = &layer.own;
        let normed = ops.norm(&stream, &own.norm)?;
        let projections = ops.project(&normed, [&own.query, &own.key, &own.value])?;
        let attended = ops.attend(side, index, &stack.position_bias, projections)?;
        stream = add_projected(ops, stream, attended, &own.output)?;

        if let Some(cross) = &layer.cross {
            let normed = ops.norm(&stream, &cross.norm)?;
            let [queries] = ops.project(&normed, [&cross.query])?;
            let attended = ops.attend_to_source(index, queries)?;
            stream = add_projected(ops, stream, attended, &cross.output)?;
        }

        let normed = ops.norm(&stream, &layer.norm)?;
        let activated = if let Some(gate) = &layer.gate {
            let [up, gate] = ops.project(&normed, [&layer.up, gate])?;
            ops.activate(up, Some(gate))?
        } else {
            let [up] = ops.project(&normed, [&layer.up])?;
            ops.activate(up, None)?
        };
        stream = add_projected(ops, stream, activated, &layer.down)?;
    }
    let normed = ops.norm(&stream, &stack.norm)?;
    ops.dropout(normed)
}
