//! Runs the examples, which `cargo test` builds before it runs any test.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

const TOUR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/kaleidoscope/tour.ks");
const TOUR_PRINTS: &str = "6765\n5\n1\n5050\n1\n*****\n5\n";

fn example(name: &str) -> Command {
    let tests = std::env::current_exe().unwrap();
    let path = tests.ancestors().nth(2).unwrap().join("examples").join(name);
    assert!(path.exists(), "run `cargo build --examples`, or `cargo test` with no target named");
    Command::new(path)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout)
}

fn repl(input: &str) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    example("kaleidoscope").stdin(file).output().unwrap()
}

#[test]
fn sum_prints_ir_assembly_and_the_answer() {
    let out = printed(&mut example("sum"));
    assert!(out.contains("%total = add i64 %x, %y") && out.contains("\nsum:"), "{out}");
    assert!(out.ends_with("\n59\n"), "{out}");
}

#[test]
fn factorial_loops_and_counts_its_calls() {
    let out = printed(&mut example("factorial"));
    assert!(out.contains("%i = phi i64 [ 1, %entry ], [ %next, %again ]"), "{out}");
    assert!(out.ends_with("10! = 3628800\nafter 10 calls\n"), "{out}");
}

#[test]
fn a_rust_pass_runs_between_pipelines() {
    let out = printed(&mut example("pass"));
    assert!(out.starts_with("divisions guarded: 1\n"), "{out}");
    assert!(out.ends_with("share(100, 5) = 10\nshare(100, 0) = 0\n"), "{out}");
}

#[test]
fn kaleidoscope_runs_a_file() {
    assert_eq!(printed(example("kaleidoscope").arg(TOUR)), TOUR_PRINTS);
}

#[test]
fn kaleidoscope_compiles_a_program_with_and_without_debug_info() {
    let folder = tempfile::tempdir().unwrap();
    let (object, program) = (folder.path().join("tour.o"), folder.path().join("tour"));
    for flags in [&[][..], &["-g"]] {
        printed(example("kaleidoscope").args(flags).arg(TOUR).arg("-o").arg(&object));
        let bytes = text(&fs::read(&object).unwrap());
        let is_described = bytes.contains(".debug_line") && bytes.contains("\0total\0");
        assert_eq!(is_described, !flags.is_empty());
        printed(Command::new("cc").arg(&object).arg("-lm").arg("-o").arg(&program));
        assert_eq!(printed(&mut Command::new(&program)), TOUR_PRINTS);
    }
}

#[test]
fn the_repl_redefines_functions_and_survives_mistakes() {
    let deep = "(".repeat(100_000);
    let long = "1+".repeat(100_000);
    let output = repl(&format!(
        "def f(x)\n x + 1\nf(1)\ndef g(x) y\ng(1)\nf(1, 2)\ndef f(x) x * 10\nf(2)\n1 = 2\n1.2.3\n\
         extern nowhere()\nnowhere()\n{deep}\n{long}1\nf(3)\n4 +"
    ));
    assert_eq!(text(&output.stdout), "2\n20\n30\n");
    let errors = text(&output.stderr);
    for expected in [
        "1:10: there is no variable `y`",
        "`g` is not defined",
        "`f` takes 1 arguments, not 2",
        "only a variable can be assigned to",
        "`1.2.3` is not a number",
        "nowhere",
        "nested too deeply",
        "expected an expression",
    ] {
        assert!(errors.contains(expected), "no {expected:?} in {errors}");
    }
}

#[test]
fn a_mistake_in_a_file_names_its_place() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bad.ks"), "def f(x)\n  x + y").unwrap();
    let output = example("kaleidoscope").arg("bad.ks").current_dir(&folder).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(text(&output.stderr), "bad.ks:2:7: there is no variable `y`\n");
}

/// In the tutorial, `# => N` follows each line that prints `N`.
#[test]
fn the_tutorials_programs_print_what_it_says() {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/kaleidoscope.md");
    let page = fs::read_to_string(page).unwrap();
    let programs = Vec::from_iter(page.split("```kaleidoscope\n").skip(1));
    assert!(!programs.is_empty());
    for program in programs.iter().filter_map(|rest| rest.split("```").next()) {
        let answers = program.lines().filter_map(|line| line.split_once("# => "));
        let expected = String::from_iter(answers.map(|(_, answer)| format!("{answer}\n")));
        let output = repl(program);
        assert_eq!((text(&output.stdout), text(&output.stderr)), (expected, String::new()));
    }
}
