//! Fine-tuning the tiny model.

use std::ops::ControlFlow;

use tagweave_generator::{Example, Recipe, Report, Training};

use super::*;

fn examples() -> Vec<Example> {
    let posts =
        [("rain and floods", "in"), ("the cup final", "the"), ("more heavy rain", "in"), ("a late goal", "the")];
    posts.map(|(text, tag)| Example { text: text.into(), tags: vec![tag.into()] }).into()
}

/// Trains until the end, or stops after step `stop`.
fn train(recipe: &Recipe, output: &Path, stop: usize) -> Result<Report> {
    let (base, examples) = (Source::Folder(TINY.into()), examples());
    let options = &options(Precision::Int8);
    let training = Training { base: &base, train: &examples, validation: &examples, recipe, output, options };
    training.run(|report| if report.step == stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
}

#[test]
fn training_teaches_the_tags_and_keeps_the_best_model() {
    for lora in [None, NonZeroUsize::new(8)] {
        let (folder, validate_every) = (scratch(), NonZeroUsize::new(20));
        let recipe =
            Recipe { lora, validate_every, learning_rate: Some(0.01), epochs: 60, dropout: 0.0, ..Recipe::default() };
        let report = train(&recipe, folder.path(), usize::MAX).unwrap();
        assert_eq!((report.base_f1, report.best_f1), (0.0, Some(1.0)), "{lora:?}");
        let scores = load(&folder, Precision::F32).unwrap().evaluate(&examples(), false).unwrap();
        assert_eq!(scores.exact_match, 1.0);
        assert!(!folder.path().join("training").exists());
    }
}

#[test]
fn a_resumed_run_ends_with_the_same_weights() {
    for lora in [None, NonZeroUsize::new(2)] {
        let recipe = Recipe { lora, epochs: 2, batch_size: 2, validate_on: 1, ..Recipe::default() };
        let (straight, stopped) = (scratch(), scratch());
        let report = train(&recipe, straight.path(), usize::MAX).unwrap();
        assert_eq!(train(&recipe, stopped.path(), 3).unwrap().step, 3);
        let other = Recipe { seed: 1, ..recipe.clone() };
        assert!(failure(train(&other, stopped.path(), usize::MAX)).contains("unfinished run"));
        // A run that started over would stop at its first step.
        assert_eq!(train(&recipe, stopped.path(), 1).unwrap(), report);
        let weights = |folder: &TempDir| fs::read(folder.path().join("model.safetensors")).unwrap();
        assert!(weights(&straight) == weights(&stopped));
    }
}

#[test]
fn a_finished_model_is_never_overwritten_and_bad_settings_are_named() {
    assert!(failure(train(&Recipe::default(), tiny_copy().path(), 1)).contains("is not empty"));
    let recipe = Recipe { dropout: 1.0, ..Recipe::default() };
    assert!(failure(train(&recipe, scratch().path(), 1)).contains("dropout"));
}
