//! T5's weights: their names and shapes in a checkpoint, whatever form they take in memory.

use crate::checkpoint::{Checkpoint, FeedForward, Stored};
use crate::error::Result;

/// Turns tensors on disk into the form that one kind of arithmetic works on.
pub(crate) trait Load {
    /// A projection, stored as outputs by inputs.
    type Matrix;
    /// A norm's gain, or position biases stored as buckets by heads.
    type Vector;

    fn matrix(&mut self, stored: &Stored) -> Result<Self::Matrix>;
    fn vector(&mut self, stored: &Stored) -> Result<Self::Vector>;
}

pub(super) struct Attention<M, V> {
    pub norm: V,
    pub query: M,
    pub key: M,
    pub value: M,
    pub output: M,
}

pub(super) struct Layer<M, V> {
    pub own: Attention<M, V>,
    /// Attention to the encoder's output, which only the decoder has.
    pub cross: Option<Attention<M, V>>,
    pub norm: V,
    pub up: M,
    /// What the activation of `up` is multiplied by, in a gated model.
    pub gate: Option<M>,
    pub down: M,
}

pub(super) struct Stack<M, V> {
    pub position_bias: V,
    pub layers: Vec<Layer<M, V>>,
    pub norm: V,
}

/// The encoder and the decoder, without the tables at either end.
pub(crate) struct T5<M, V> {
    pub(super) encoder: Stack<M, V>,
    pub(super) decoder: Stack<M, V>,
}

impl<M, V> T5<M, V> {
    pub(crate) fn load(checkpoint: &Checkpoint, load: &mut impl Load<Matrix = M, Vector = V>) -> Result<Self> {
        let config = &checkpoint.config;
        let mut reader = Reader { checkpoint, load };
        Ok(Self {
            encoder: reader.stack("encoder", config.num_layers)?,
            decoder: reader.stack("decoder", config.decoder_layers())?,
        })
    }
}

struct Reader<'a, L> {
    checkpoint: &'a Checkpoint,
    load: &'a mut L,
}

impl<L: Load> Reader<'_, L> {
    fn matrix(&mut self, name: String, outputs: usize, inputs: usize) -> Result<L::Matrix> {
        self.load.matrix(self.checkpoint.tensors.find(&[&(name + ".weight")], &[outputs, inputs])?)
    }

    fn vector(&mut self, name: String, shape: &[usize]) -> Result<L::Vector> {
        self.load.vector(self.checkpoint.tensors.find(&[&(name + ".weight")], shape)?)
    }

    fn stack(&mut self, side: &str, depth: usize) -> Result<Stack<L::Matrix, L::Vector>> {
        let config = &self.checkpoint.config;
        let bias = format!("{side}.block.0.layer.0.SelfAttention.relative_attention_bias");
        Ok(Stack {
            position_bias: self.vector(bias, &[config.relative_attention_num_buckets, config.num_heads])?,
            layers: (0..depth).map(|index| self.layer(side, index)).collect::<Result<_>>()?,
            norm: self.vector(format!("{side}.final_layer_norm"), &[config.d_model])?,
        })
    }

    fn layer(&mut self, side: &str, index: usize) -> Result<Layer<L::Matrix, L::Vector>> {
        let config = &self.checkpoint.config;
        let (width, wide) = (config.d_model, config.d_ff);
        let part = |number: usize| format!("{side}.block.{index}.layer.{number}");
        let crosses = side == "decoder";
        let gated = config.feed_forward() == FeedForward::GatedGelu;
        let last = part(if crosses { 2 } else { 1 });
        let dense = |name: &str| format!("{last}.DenseReluDense.{name}");
        Ok(Layer {
            own: self.attention(&part(0), "SelfAttention")?,
            cross: crosses.then(|| self.attention(&part(1), "EncDecAttention")).transpose()?,
            norm: self.vector(format!("{last}.layer_norm"), &[width])?,
            up: self.matrix(dense(if gated { "wi_0" } else { "wi" }), wide, width)?,
            gate: gated.then(|| self.matrix(dense("wi_1"), wide, width)).transpose()?,
            down: self.matrix(dense("wo"), width, wide)?,
        })
    }

    fn attention(&mut self, part: &str, kind: &str) -> Result<Attention<L::Matrix, L::Vector>> {
        let config = &self.checkpoint.config;
        let (width, inner) = (config.d_model, config.num_heads * config.d_kv);
        Ok(Attention {
            norm: self.vector(format!("{part}.layer_norm"), &[width])?,
            query: self.matrix(format!("{part}.{kind}.q"), inner, width)?,
            key: self.matrix(format!("{part}.{kind}.k"), inner, width)?,
            value: self.matrix(format!("{part}.{kind}.v"), inner, width)?,
            output: self.matrix(format!("{part}.{kind}.o"), width, inner)?,
        })
    }
}

/// The tables with a row for every token. A checkpoint may store one tensor for several of them.
pub(crate) struct Tables {
    pub source: Stored,
    pub target: Stored,
    pub output: Stored,
}

impl Tables {
    pub(crate) fn find(Checkpoint { config, tensors, .. }: &Checkpoint) -> Result<Self> {
        const SHARED: &str = "shared.weight";
        const ENCODER: &str = "encoder.embed_tokens.weight";
        const DECODER: &str = "decoder.embed_tokens.weight";
        let shape = [config.vocab_size, config.d_model];
        let target = tensors.find(&[SHARED, DECODER, ENCODER], &shape)?.clone();
        // `transformers` 5 sets the tie flag even beside a separate output layer, so the layer wins.
        let mut output = vec!["lm_head.weight"];
        output.extend(config.ties_embeddings().then_some(target.name.as_str()));
        Ok(Self {
            source: tensors.find(&[SHARED, ENCODER, DECODER], &shape)?.clone(),
            output: tensors.find(&output, &shape)?.clone(),
            target,
        })
    }
}
