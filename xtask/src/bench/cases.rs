//! What is compared with what.
//!
//! Each side is a line of shell that runs in a scratch folder, with `wyvir` on the path, the inputs in
//! `$IN` and the workspace in `$ROOT`.

use super::measure::Output;

pub struct Case {
    pub name: String,
    /// Runs once beforehand, untimed.
    pub setup: String,
    pub ours: String,
    pub peer: String,
    pub output: Output,
}

impl Case {
    fn new(name: impl Into<String>, ours: impl Into<String>, peer: impl Into<String>) -> Self {
        let (name, ours, peer) = (name.into(), ours.into(), peer.into());
        Self { name, setup: String::new(), ours, peer, output: Output::Is("") }
    }

    fn after(self, setup: impl Into<String>) -> Self {
        Self { setup: setup.into(), ..self }
    }

    fn printing(self, output: Output) -> Self {
        Self { output, ..self }
    }
}

pub fn all() -> Vec<Case> {
    let mut cases = Vec::new();
    for program in ["sqlite", "lua-O2-g"] {
        let text = format!(r#""$IN/{program}.ll""#);
        cases.extend([
            Case::new(
                format!("check {program}.ll, against opt"),
                format!("wyvir check {text}"),
                format!("opt-22 -passes=verify -disable-output {text}"),
            ),
            Case::new(
                format!("convert {program}.ll, against llvm-as"),
                format!("wyvir convert {text} -o ours.bc"),
                format!("llvm-as-22 {text} -o peer.bc"),
            ),
            Case::new(
                format!("convert {program}.bc, against llvm-dis"),
                "wyvir convert in.bc -o ours.ll",
                "llvm-dis-22 in.bc -o peer.ll",
            )
            .after(format!("llvm-as-22 {text} -o in.bc")),
        ]);
    }
    for (program, argument) in [("lua", "print(6*7)"), ("sqlite", "select 6*7")] {
        let case = Case::new(
            format!("run -O2 {program}.ll, against opt and lli"),
            format!(r#"wyvir run -O2 "$IN/{program}.ll" '{argument}'"#),
            format!(r#"opt-22 -O2 "$IN/{program}.ll" | lli-22 - '{argument}'"#),
        );
        cases.push(case.printing(Output::Is("42")));
    }
    let script = r#""dofile('$ROOT/benches/programs/busy.lua')""#;
    let sqlite = |flags| format!(r#"wyvir run -O2 {flags} "$IN/sqlite.ll" 'select 1'"#);
    cases.extend([
        Case::new(
            "a busy script in the compiled Lua, against opt and lli's code",
            format!(r#"wyvir run -O2 --cache cache "$IN/lua.ll" {script}"#),
            format!("lli-22 lua-O2.bc {script}"),
        )
        .after(r#"opt-22 -O2 "$IN/lua.ll" -o lua-O2.bc"#)
        .printing(Output::Seconds),
        Case::new(
            "build -O2 lua.ll, against clang",
            r#"wyvir build -O2 "$IN/lua.ll" -o ours"#,
            r#"clang-22 -w -O2 "$IN/lua.ll" -lm -o peer"#,
        ),
        Case::new("run --lazy sqlite.ll, against without", sqlite("--lazy"), sqlite(""))
            .printing(Output::Is("1")),
        Case::new(
            "run --cache sqlite.ll, warm, against without",
            sqlite("--cache cache"),
            sqlite(""),
        )
        .after(sqlite("--cache cache"))
        .printing(Output::Is("1")),
    ]);
    cases.push(
        Case::new("build a million instructions, against inkwell", built("with-wyvir"), built("with-inkwell"))
            .after(r#"cd "$ROOT/benches/inkwell" && LLVM_SYS_221_PREFIX=$(llvm-config-22 --prefix) cargo build --release --target-dir "$ROOT/target/inkwell""#)
            .printing(Output::Seconds),
    );
    let python =
        |args: &str| format!(r#"PYTHONPATH="$ROOT/python" "$ROOT/target/venv/bin/python" {args}"#);
    let script = |name, side| python(&format!(r#""$ROOT/benches/python/{name}.py" {side}"#));
    let import = |package| python(&format!("-c 'import {package}.ir, {package}.binding'"));
    cases.extend([
        Case::new(
            "python: build and print a module, against llvmlite",
            script("build_ir", "wyvir"),
            script("build_ir", "llvmlite"),
        )
        .printing(Output::Seconds),
        Case::new(
            "python: start and import, against llvmlite",
            import("wyvir"),
            import("llvmlite"),
        )
        .after(import("wyvir")),
        Case::new(
            "python: a million calls, against ctypes",
            script("call", "jit"),
            script("call", "ctypes"),
        )
        .printing(Output::Seconds),
    ]);
    cases
}

/// A program of the package `benches/inkwell`.
fn built(program: &str) -> String {
    format!(r#""$ROOT/target/inkwell/release/{program}""#)
}
