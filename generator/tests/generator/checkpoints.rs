//! Checkpoints in other forms, broken ones, and the cache of quantised weights.

use std::collections::HashMap;

use candle_core::{DType, Device, Tensor};
use serde_json::{Value, json};
use tagweave_generator::Generation;

use super::*;

type Weights = HashMap<String, Tensor>;

fn edit_weights(folder: &Path, edit: impl FnOnce(&mut Weights) -> candle_core::Result<()>) {
    let path = folder.join("model.safetensors");
    let mut weights = candle_core::safetensors::load(&path, &Device::Cpu).expect("it loads");
    edit(&mut weights).and_then(|()| candle_core::safetensors::save(&weights, &path)).expect("it saves");
}

fn edit_all(folder: &Path, edit: impl Fn(&str, &Tensor) -> candle_core::Result<Tensor>) {
    edit_weights(folder, |all| all.iter_mut().try_for_each(|(name, it)| edit(name, it).map(|new| *it = new)));
}

fn set(folder: &Path, file: &str, key: &str, value: Value) {
    let text = fs::read(folder.join(file)).expect("the file exists");
    let mut json: Value = serde_json::from_slice(&text).expect("it is JSON");
    json[key] = value;
    fs::write(folder.join(file), json.to_string()).expect("it is written");
}

fn sample(generator: Result<Generator>) -> Vec<Generation> {
    generator.and_then(|it| it.generate(&["Heavy rain tonight"])).expect("it runs")
}

#[test]
fn a_broken_checkpoint_names_its_fault() {
    let check = |expected: &str, damage: &dyn Fn(&Path)| {
        let folder = tiny_copy();
        damage(folder.path());
        for precision in [Precision::F32, Precision::Int8] {
            let message = failure(load(&folder, precision));
            assert!(message.contains(expected), "`{message}` lacks `{expected}`");
        }
    };
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        check(&format!("there is no {name}"), &|at| fs::remove_file(at.join(name)).unwrap());
    }
    let weights = fs::read(tiny_file("model.safetensors")).unwrap();
    for (expected, name, bytes) in [
        ("incomplete", "model.safetensors", &weights[..weights.len() - 1]),
        ("too short", "model.safetensors", b""),
        ("Git LFS", "model.safetensors", b"version https://git-lfs.github.com/spec/v1"),
        ("header is damaged", "model.safetensors", b"\x02\0\0\0\0\0\0\0[]"),
        ("JSON is damaged", "config.json", b"{"),
        ("not a usable tokenizer", "tokenizer.json", b"{}"),
        ("num_beams must be", "generation_config.json", br#"{"num_beams": 0}"#),
    ] {
        check(expected, &|at| fs::write(at.join(name), bytes).unwrap());
    }
    for (expected, key, value) in [
        ("`bert` models are not supported", "model_type", json!("bert")),
        ("gated-silu", "feed_forward_proj", json!("gated-silu")),
        ("but config.json says [65, 32]", "d_ff", json!(65)),
        ("lack `encoder.block.2.", "num_layers", json!(3)),
        ("a size is zero", "num_heads", json!(0)),
        ("the model knows only 300", "vocab_size", json!(300)),
    ] {
        check(expected, &|at| set(at, "config.json", key, value.clone()));
    }
    check("NaN or infinity", &|at| edit_all(at, |_, it| it * f64::NAN));
    check("is F64", &|at| edit_all(at, |_, it| it.to_dtype(DType::F64)));
}

#[test]
fn half_precision_weights_are_widened_exactly() {
    for dtype in [DType::BF16, DType::F16] {
        let folder = tiny_copy();
        edit_all(folder.path(), |_, it| it.to_dtype(dtype));
        let narrow = sample(load(&folder, Precision::Int8));
        edit_all(folder.path(), |_, it| it.to_dtype(DType::F32));
        assert_eq!(narrow, sample(load(&folder, Precision::Int8)));
    }
}

#[test]
fn shards_load_like_a_single_file() {
    let folder = tiny_copy();
    let at = |name: &str| folder.path().join(name);
    edit_weights(folder.path(), |all| {
        all.remove("lm_head.weight").unwrap().save_safetensors("lm_head.weight", at("b"))
    });
    fs::rename(at("model.safetensors"), at("a")).unwrap();
    let index = json!({"weight_map": {"shared.weight": "a", "lm_head.weight": "b"}});
    fs::write(at("model.safetensors.index.json"), index.to_string()).unwrap();
    assert_eq!(sample(load(&folder, Precision::Int8)), sample(load(TINY, Precision::Int8)));
    fs::remove_file(at("b")).unwrap();
    assert!(failure(load(&folder, Precision::Int8)).contains("there is no b "));
}

#[test]
fn the_quantised_cache_is_reused_until_it_is_damaged_or_stale() {
    // Wider feed-forward blocks make the model large enough to be cached.
    let (folder, cache) = (tiny_copy(), scratch());
    set(folder.path(), "config.json", "d_ff", json!(64 * 48));
    edit_all(folder.path(), |name, it| match name.split_once("DenseReluDense.") {
        Some((_, "wo.weight")) => it.repeat((1, 48))? / 48.0,
        Some(_) => it.repeat((48, 1)),
        None => Ok(it.clone()),
    });
    let options = Options { quantised_cache: Some(cache.path().into()), ..options(Precision::Int8) };
    let cached = || sample(Generator::load(&Source::Folder(folder.path().into()), &options));
    let first = cached();
    let path = fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&path).unwrap();

    let epoch = std::time::SystemTime::UNIX_EPOCH;
    fs::File::options().write(true).open(&path).unwrap().set_modified(epoch).unwrap();
    assert_eq!(cached(), first);
    assert_eq!(fs::metadata(&path).unwrap().modified().unwrap(), epoch, "it was written again");

    let zeroed = [&whole[..100], &vec![0; whole.len() - 104], &whole[whole.len() - 4..]].concat();
    for damaged in [&zeroed[..], &whole[..1000]] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(cached(), first);
        assert!(fs::read(&path).unwrap() == whole);
    }

    edit_all(folder.path(), |_, it| it * 0.5);
    assert_eq!(cached(), sample(load(&folder, Precision::Int8)));
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 1);
}
