//! Outputs against those of `transformers`.

use std::collections::BTreeSet;
use std::path::Path;

use proptest::test_runner::{Config, RngSeed, TestRunner};
use rayon::prelude::*;
use serde::Deserialize;
use tagweave_generator::{Generation, Limits, Service, State, Unavailable};

use super::*;

#[derive(Deserialize)]
struct Case {
    post: String,
    input_ids: Vec<u32>,
    output_ids: Vec<u32>,
    decoded: String,
    score: f32,
}

fn cases(path: &Path) -> Vec<Case> {
    let lines = fs::read_to_string(path).expect("the cases exist");
    lines.lines().map(|line| serde_json::from_str(line).expect("a case")).collect()
}

fn generate(generator: &Generator, cases: &[Case]) -> Vec<Generation> {
    generator.generate(&cases.iter().map(|case| &case.post).collect::<Vec<_>>()).expect("it runs")
}

/// How many cases get exactly the expected tokens and score in f32.
fn exact_matches(folder: &Path, cases: &[Case]) -> usize {
    let generator = load(folder, Precision::F32).expect("it loads");
    for case in cases {
        assert_eq!(generator.input_ids(&case.post).ok().as_ref(), Some(&case.input_ids));
    }
    let same = |(ours, case): &(Generation, &Case)| {
        ours.output_ids == case.output_ids && (ours.score - case.score).abs() < 1e-3
    };
    generate(&generator, cases).into_iter().zip(cases).filter(same).count()
}

#[test]
fn f32_writes_the_same_tokens_as_transformers() {
    assert_eq!(exact_matches(TINY.as_ref(), &cases(&tiny_file("expected.jsonl"))), 24);
}

/// A random model drifts apart over 64 tokens at the least rounding, so this looks at the first.
#[test]
fn int8_finds_the_same_first_token_with_nearly_the_same_probability() {
    let (folder, cases) = (tiny_copy(), cases(&tiny_file("expected.jsonl")));
    fs::write(folder.path().join("generation_config.json"), r#"{"max_new_tokens": 1}"#).unwrap();
    let [exact, fast] = [Precision::F32, Precision::Int8].map(|it| generate(&load(&folder, it).unwrap(), &cases));
    let close = |(exact, fast): &(&Generation, &Generation)| {
        exact.output_ids == fast.output_ids && (exact.score - fast.score).abs() < 0.1
    };
    assert!(exact.iter().zip(&fast).filter(close).count() >= 22);
}

#[test]
fn int8_does_not_depend_on_the_batch_or_the_threads() {
    let cases = &cases(&tiny_file("expected.jsonl"))[6..12];
    let alone = load(TINY, Precision::Int8).unwrap();
    let one_by_one: Vec<_> = cases.par_chunks(1).flat_map(|case| generate(&alone, case)).collect();
    let options = Options { threads: NonZeroUsize::new(3), ..options(Precision::Int8) };
    let together = Generator::load(&Source::Folder(TINY.into()), &options).unwrap();
    assert_eq!(generate(&together, cases), one_by_one);
}

#[test]
fn any_text_gets_an_answer_within_the_limits() {
    let generator = load(TINY, Precision::Int8).unwrap();
    let config = Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let check = |text: String| {
        assert!(generator.input_ids(&text.repeat(500))?.len() <= 192);
        assert!((2..=65).contains(&generator.generate(&[text])?[0].output_ids.len()));
        Ok(())
    };
    TestRunner::new(config).run(&r"(.|#|\s|\x00|</s>|<pad>){0,30}", check).unwrap();
}

#[test]
fn a_service_waits_for_a_model_on_disk_and_names_a_missing_one() {
    let limits = Limits { deadline: None, ..Limits::default() };
    let start = |folder: &str| Service::start(Source::Folder(folder.into()), options(Precision::F32), limits.clone());
    let cases = cases(&tiny_file("expected.jsonl"));
    let service = start(TINY);
    let tags = service.tags(&cases.iter().map(|case| case.post.as_str()).collect::<Vec<_>>()).unwrap();
    assert_eq!(service.status().state, State::Ready);
    assert!(tags.iter().any(|tags| !tags.is_empty()));
    for (tags, case) in tags.iter().zip(&cases) {
        assert!(tags.iter().all(|tag| case.decoded.contains(&format!("#{tag}"))));
    }
    let missing = start("/absent").tags(&["a post"]);
    assert_eq!(missing, Err(Unavailable::Failed("/absent: there is no such model folder".into())));
}

fn stand_in() -> (PathBuf, Vec<Case>) {
    let path = |name| PathBuf::from(std::env::var_os(name).expect("the variable is set"));
    (path("STAND_IN"), cases(&path("STAND_IN_CASES")))
}

#[test]
#[ignore = "needs STAND_IN and STAND_IN_CASES"]
fn f32_matches_transformers_on_the_stand_in() {
    let (folder, cases) = stand_in();
    let same = exact_matches(&folder, &cases);
    println!("f32 has the tokens of transformers on {same} of {}", cases.len());
    assert!(same >= 198);
}

#[test]
#[ignore = "needs STAND_IN and STAND_IN_CASES"]
fn int8_keeps_nine_in_ten_tag_sets_on_the_stand_in() {
    let (folder, cases) = stand_in();
    let pattern = regex::Regex::new(r"#([\w\u0080-\uFFFF]+)").unwrap();
    let same = |(ours, case): &(Generation, &Case)| {
        let expected = pattern.captures_iter(&case.decoded).map(|tag| tag[1].to_lowercase());
        ours.tags.iter().map(|tag| tag.to_lowercase()).collect::<BTreeSet<_>>() == expected.collect()
    };
    let generator = load(folder, Precision::Int8).unwrap();
    let same = generate(&generator, &cases).into_iter().zip(&cases).filter(same).count();
    println!("int8 has the tags of f32 on {same} of {}", cases.len());
    assert!(same >= 180);
}
