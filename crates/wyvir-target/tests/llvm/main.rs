//! Our answers against LLVM 22's, which `cargo xtask generate` records beside this file.

mod subtargets;
mod triples;

/// The cases of a record, each with LLVM's answer.
fn cases(record: &str) -> impl Iterator<Item = (&str, &str)> {
    record.lines().map(|line| line.split_once(" => ").expect("a line is `CASE => ANSWER`"))
}
