//! `generation_config.json`, read as `transformers` reads it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// When a search with a full set of finished beams ends: `true`, `false` or `"never"`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub(crate) enum Stopping {
    AtOnce,
    WhenBetterIsUnlikely,
    WhenBetterIsImpossible,
}

impl TryFrom<Value> for Stopping {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Bool(true) => Ok(Self::AtOnce),
            Value::Bool(false) => Ok(Self::WhenBetterIsUnlikely),
            _ if value == "never" => Ok(Self::WhenBetterIsImpossible),
            _ => Err(format!("early_stopping is {value}, not true, false or \"never\"")),
        }
    }
}

impl From<Stopping> for Value {
    fn from(stopping: Stopping) -> Self {
        match stopping {
            Stopping::WhenBetterIsImpossible => "never".into(),
            _ => (stopping == Stopping::AtOnce).into(),
        }
    }
}

/// How to search. What the checkpoint leaves out comes from the model card.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Search {
    pub num_beams: usize,
    pub max_new_tokens: usize,
    pub min_new_tokens: usize,
    pub no_repeat_ngram_size: usize,
    pub length_penalty: f32,
    pub early_stopping: Stopping,
    pub pad_token_id: u32,
    pub decoder_start_token_id: u32,
    #[serde(deserialize_with = "one_token")]
    pub eos_token_id: u32,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            num_beams: 4,
            max_new_tokens: 64,
            min_new_tokens: 0,
            no_repeat_ngram_size: 3,
            length_penalty: 1.0,
            early_stopping: Stopping::AtOnce,
            pad_token_id: 0,
            decoder_start_token_id: 0,
            eos_token_id: 1,
        }
    }
}

/// `Trainer` saves the end token as a list, which may repeat it.
fn one_token<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let tokens = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    let only = tokens.first().filter(|first| tokens.iter().all(|token| token == *first));
    only.and_then(|token| u32::deserialize(token).ok())
        .ok_or_else(|| serde::de::Error::custom(format!("eos_token_id is {value}, not one token")))
}

impl Search {
    /// Reads the settings. The model's own config gives the special tokens that they leave out.
    pub(crate) fn parse(
        mut json: Map<String, Value>,
        model: &Map<String, Value>,
        vocab_size: usize,
    ) -> Result<Self, String> {
        json.retain(|_, value| !value.is_null());
        for key in ["pad_token_id", "decoder_start_token_id", "eos_token_id"] {
            if let Some(token) = model.get(key).filter(|token| !token.is_null()) {
                json.entry(key).or_insert_with(|| token.clone());
            }
        }
        for key in ["do_sample", "repetition_penalty", "bad_words_ids", "suppress_tokens"] {
            if json.get(key).is_some_and(|value| *value != false && *value != 1.0) {
                tracing::warn!("the checkpoint's generation setting `{key}` is ignored");
            }
        }
        let search = Self::deserialize(&json).map_err(|cause| cause.to_string())?;
        if !(1..=64).contains(&search.num_beams) || !(1..=1024).contains(&search.max_new_tokens) {
            return Err("num_beams must be 1 to 64, and max_new_tokens 1 to 1024".into());
        }
        if search.decoder_start_token_id.max(search.eos_token_id) as usize >= vocab_size {
            return Err("the start or end token is outside the vocabulary".into());
        }
        Ok(search)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_checkpoint_overrides_the_card() {
        let json = json!({"num_beams": 2, "length_penalty": null, "eos_token_id": [5, 5]});
        let model = json!({"decoder_start_token_id": 3, "eos_token_id": 1});
        let [json, model] = [json, model].map(|value| serde_json::from_value::<Map<_, _>>(value).unwrap());
        let search = Search::parse(json, &model, 9).unwrap();
        assert_eq!((search.num_beams, search.length_penalty), (2, 1.0));
        assert_eq!((search.decoder_start_token_id, search.eos_token_id), (3, 5));
    }
}
