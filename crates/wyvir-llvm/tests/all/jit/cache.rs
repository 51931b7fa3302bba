//! Code that is kept on disk, or sent to another process.

use std::fs;
use std::path::{Path, PathBuf};

use wyvir_llvm::Phase;
use wyvir_llvm::jit::{Cache, Compiled, JitError};

use super::*;
use crate::support::assert_fails;

fn cached(cache: &Cache, level: OptLevel) -> Engine {
    Engine::builder().opt_level(level).cache(cache.clone()).build().unwrap()
}

fn files(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Whether LLVM generated code for a module that returns `value`, which it must.
#[track_caller]
fn compiles(engine: &Engine, value: i64) -> bool {
    let code = compile(engine, &returning("f", value));
    assert_eq!(call(&code, "f", &[]), Value::from(value));
    !code.take_report().timings.get(Phase::Generate).is_zero()
}

#[test]
fn only_the_same_module_and_settings_hit() {
    let directory = tempfile::tempdir().unwrap();
    let cache = Cache::open(directory.path().join("made/on/demand")).unwrap();
    let [plain, optimising] = [OptLevel::O0, OptLevel::O2].map(|level| cached(&cache, level));
    assert!(compiles(&plain, 1) && compiles(&plain, 2) && compiles(&optimising, 1));
    assert!(!compiles(&cached(&cache, OptLevel::O0), 1) && !compiles(&optimising, 1));
}

#[test]
fn a_hit_on_the_source_makes_no_module() {
    let directory = tempfile::tempdir().unwrap();
    let engine = cached(&Cache::open(directory.path()).unwrap(), OptLevel::O0);
    let load = |source: &str, value| {
        let make = || Ok::<_, JitError>(parse(&returning("f", value)));
        get(&engine.compile_from(source.as_bytes(), make).unwrap(), "f")
    };
    assert_eq!([load("one", 1), load("one", 0), load("two", 2)], [1, 1, 2]);
}

#[test]
fn a_damaged_or_misplaced_entry_is_rebuilt() {
    let directory = tempfile::tempdir().unwrap();
    let engine = cached(&Cache::open(directory.path()).unwrap(), OptLevel::O0);
    assert!(compiles(&engine, 1));
    let entry = files(directory.path()).remove(0);
    let whole = fs::read(&entry).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..20 {
        let (mut bytes, at) = (whole.clone(), random.usize(..whole.len()));
        if round % 2 == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= 1 << random.u8(..8)
        }
        fs::write(&entry, bytes).unwrap();
        assert!(compiles(&engine, 1) && !compiles(&engine, 1));
    }
    assert!(compiles(&engine, 2));
    files(directory.path()).iter().for_each(|file| fs::write(file, &whole).unwrap());
    assert!(compiles(&engine, 2));
}

#[test]
fn the_size_is_bounded_and_other_files_are_left() {
    const LIMIT: u64 = 20_000;
    let directory = tempfile::tempdir().unwrap();
    let notes = directory.path().join("notes.txt");
    fs::write(&notes, "").unwrap();
    let engine = cached(&Cache::open(directory.path()).unwrap().with_limit(LIMIT), OptLevel::O0);
    for value in 0..40 {
        assert!(compiles(&engine, value) && !compiles(&engine, value));
        let sizes = files(directory.path()).into_iter().map(|file| file.metadata().unwrap().len());
        assert!(sizes.sum::<u64>() <= LIMIT);
    }
    assert!(notes.exists() && compiles(&engine, 0));
}

#[test]
fn a_cache_that_cannot_be_written_is_a_warning() {
    let directory = tempfile::tempdir().unwrap();
    let engine = cached(&Cache::open(directory.path()).unwrap(), OptLevel::O0);
    drop(directory);
    let warnings = compile(&engine, &returning("f", 1)).take_report().warnings;
    assert!(warnings[0].starts_with("cannot write to the cache"), "{warnings:?}");
    assert_fails(Cache::open("/dev/null/cache"), &["/dev/null/cache"]);
}

#[test]
fn precompiled_code_travels_as_bytes() {
    let bytes = engine().precompile(parse(&calling("f", "later"))).unwrap().to_bytes();
    let other = Engine::new().unwrap();
    other.add(parse(&returning("later", 41))).unwrap();
    let code = other.load(&[Compiled::from_bytes(&bytes).unwrap()]).unwrap();
    assert_eq!(call(&code, "f", &[]), Value::Int(42));
    assert_fails(Compiled::from_bytes(&bytes[1..]), &["damaged"]);
}
