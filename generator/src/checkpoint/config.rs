//! `config.json`, read as `transformers` reads it.

use serde::Deserialize;
use serde_json::{Map, Value};

/// The feed-forward block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FeedForward {
    /// The first T5.
    Relu,
    /// T5 1.1, Flan-T5 and mT5.
    GatedGelu,
}

/// The model's shape. The names are those of `config.json`.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Config {
    model_type: String,
    pub vocab_size: usize,
    pub d_model: usize,
    pub d_kv: usize,
    pub d_ff: usize,
    pub num_heads: usize,
    pub num_layers: usize,
    num_decoder_layers: Option<usize>,
    #[serde(default = "number::<32>")]
    pub relative_attention_num_buckets: usize,
    #[serde(default = "number::<128>")]
    pub relative_attention_max_distance: usize,
    layer_norm_epsilon: Option<f32>,
    feed_forward_proj: Option<FeedForward>,
    tie_word_embeddings: Option<bool>,
    scale_decoder_outputs: Option<bool>,
}

fn number<const N: usize>() -> usize {
    N
}

impl Config {
    pub(crate) fn parse(json: &Map<String, Value>) -> Result<Self, String> {
        match json.get("model_type").and_then(Value::as_str) {
            Some("mt5" | "t5") => {}
            Some(other) => {
                return Err(format!("`{other}` models are not supported, only mt5 and t5"));
            }
            None => return Err("it names no `model_type`".into()),
        }
        let config = Self::deserialize(json).map_err(|cause| cause.to_string())?;
        let Self { vocab_size, d_model, d_kv, d_ff, num_heads, num_layers, .. } = config;
        let buckets = config.relative_attention_num_buckets;
        let distance = config.relative_attention_max_distance;
        let layers = [num_layers, config.decoder_layers()];
        let mut sizes = [vocab_size, d_model, d_kv, d_ff, num_heads, distance].into_iter().chain(layers);
        if sizes.any(|size| !(1..=1 << 24).contains(&size)) {
            return Err("a size is zero or impossibly large".into());
        }
        if buckets < 4 || distance <= buckets / 2 {
            return Err(format!("{buckets} position buckets cannot cover a distance of {distance}"));
        }
        Ok(config)
    }

    pub(crate) fn decoder_layers(&self) -> usize {
        self.num_decoder_layers.unwrap_or(self.num_layers)
    }

    pub(crate) fn epsilon(&self) -> f32 {
        self.layer_norm_epsilon.unwrap_or(1e-6)
    }

    pub(crate) fn feed_forward(&self) -> FeedForward {
        let usual = if self.is_mt5() { FeedForward::GatedGelu } else { FeedForward::Relu };
        self.feed_forward_proj.unwrap_or(usual)
    }

    /// Whether the embeddings may stand in for a missing output layer.
    pub(crate) fn ties_embeddings(&self) -> bool {
        self.tie_word_embeddings.unwrap_or(!self.is_mt5())
    }

    /// What the decoder's output is multiplied by. mT5 never scales it, although `transformers` 5
    /// saves mT5 with the tie flag that means scaling in a T5.
    pub(crate) fn output_scale(&self) -> f32 {
        let scaled = !self.is_mt5() && self.scale_decoder_outputs.unwrap_or(self.ties_embeddings());
        if scaled { (self.d_model as f32).sqrt().recip() } else { 1.0 }
    }

    fn is_mt5(&self) -> bool {
        self.model_type == "mt5"
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(value: Value) -> Map<String, Value> {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn only_a_t5_with_tied_embeddings_scales_its_output() {
        let scale = |extra: Value| {
            let mut json = object(json!({"vocab_size": 9, "d_model": 16, "d_kv": 4, "d_ff": 8,
                "num_heads": 2, "num_layers": 1}));
            json.extend(object(extra));
            Config::parse(&json).unwrap().output_scale()
        };
        assert_eq!(scale(json!({"model_type": "t5"})), 0.25);
        assert_eq!(scale(json!({"model_type": "t5", "tie_word_embeddings": false})), 1.0);
        assert_eq!(scale(json!({"model_type": "t5", "scale_decoder_outputs": false})), 1.0);
        assert_eq!(scale(json!({"model_type": "mt5", "tie_word_embeddings": true})), 1.0);
    }
}
