//! `wyvir run`.

use std::fs;
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// Prints `start`, its arguments, `exit` and `end`, and returns their number.
const ECHO: &str = r#"@start = private constant [6 x i8] c"start\00"
    @exit_word = private constant [5 x i8] c"exit\00"
    @end = private constant [4 x i8] c"end\00"
    @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]
      [{i32, ptr, ptr} {i32 65535, ptr @construct, ptr null}]
    @llvm.global_dtors = appending global [1 x {i32, ptr, ptr}]
      [{i32, ptr, ptr} {i32 65535, ptr @destruct, ptr null}]
    declare i32 @puts(ptr)
    declare i32 @atexit(ptr)
    define internal void @construct() { call i32 @puts(ptr @start)  ret void }
    define internal void @handler() { call i32 @puts(ptr @exit_word)  ret void }
    define internal void @destruct() { call i32 @puts(ptr @end)  ret void }
    define i32 @main(i32 %count, ptr %vector) {
    entry:
      call i32 @atexit(ptr @handler)
      br label %test
    test:
      %i = phi i32 [1, %entry], [%next, %print]
      %more = icmp slt i32 %i, %count
      br i1 %more, label %print, label %done
    print:
      %at = getelementptr ptr, ptr %vector, i32 %i
      %word = load ptr, ptr %at
      call i32 @puts(ptr %word)
      %next = add i32 %i, 1
      br label %test
    done:
      %r = sub i32 %count, 1
      ret i32 %r
    }"#;

const MODES: [&[&str]; 4] = [&[], &["-O0"], &["--lazy"], &["--lazy", "-O0"]];

/// A directory that holds `main.ll`.
struct Program(TempDir);

impl Program {
    fn new(text: &str) -> Self {
        let directory = TempDir::new().unwrap();
        fs::write(directory.path().join("main.ll"), text).unwrap();
        Self(directory)
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wyvir"));
        command.current_dir(&self.0).arg("run").args(options).arg("main.ll");
        command
    }

    /// The status, the output and the errors.
    fn run(&self, options: &[&str], arguments: &[&str]) -> (i32, String, String) {
        let Output { status, stdout, stderr } =
            self.command(options).args(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (status.code().unwrap_or_else(|| 128 + status.signal().unwrap()), stdout, stderr)
    }

    #[track_caller]
    fn assert_refused(&self, options: &[&str], causes: &[&str]) {
        let (status, output, errors) = self.run(options, &[]);
        assert_eq!((status, &*output), (1, ""), "{errors}");
        assert!(causes.iter().all(|cause| errors.contains(cause)), "{errors}");
    }
}

#[test]
fn a_program_gets_its_arguments_constructors_and_exit_handlers() {
    let program = Program::new(ECHO);
    for mode in MODES {
        let expected = (3, "start\none\n--lazy\n-O9\nexit\nend\n".into(), String::new());
        assert_eq!(program.run(mode, &["one", "--lazy", "-O9"]), expected);
    }
}

#[test]
fn a_program_may_exit_by_itself() {
    let text = ECHO.replace("ret i32 %r", "call void @exit(i32 7)\n unreachable");
    let program = Program::new(&(text + "declare void @exit(i32)"));
    for mode in MODES {
        assert_eq!(program.run(mode, &[]), (7, "start\nexit\nend\n".into(), String::new()));
    }
    let (_, _, times) = program.run(&["--lazy", "--time"], &[]);
    assert_eq!(times.matches("generate code").count(), 2, "{times}");
}

#[test]
fn an_uncaught_exception_is_reported_by_its_runtime() {
    let program = Program::new(
        "@_ZTIl = external constant ptr
         declare ptr @__cxa_allocate_exception(i64)
         declare void @__cxa_throw(ptr, ptr, ptr)
         define i32 @main() {
           %exception = call ptr @__cxa_allocate_exception(i64 8)
           call void @__cxa_throw(ptr %exception, ptr @_ZTIl, ptr null)
           unreachable
         }",
    );
    let (status, _, errors) = program.run(&[], &[]);
    assert_eq!(
        (status, errors.trim()),
        (134, "terminate called after throwing an instance of 'long'")
    );
}

#[test]
fn a_closed_pipe_ends_the_program() {
    let program = Program::new(
        "declare i32 @putchar(i32)
         define i32 @main() {
           br label %again
         again:
           %written = call i32 @putchar(i32 121)
           %failed = icmp slt i32 %written, 0
           br i1 %failed, label %done, label %again
         done:
           ret i32 0
         }",
    );
    let mut child = program.command(&[]).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(13));
}

#[test]
fn nothing_runs_if_anything_is_wrong() {
    let unresolved =
        "declare void @nobody()\ndefine void @never() { call void @nobody()  ret void }";
    let typo = r#"define void @never() { call void asm "nopp", ""()  ret void }"#;
    for mode in MODES {
        Program::new(&format!("{ECHO}\n{unresolved}"))
            .assert_refused(mode, &["`nobody`", "`never`"]);
        Program::new(&format!("{ECHO}\n{typo}")).assert_refused(mode, &["nopp"]);
        Program::new(&ECHO.replace("@main", "@other")).assert_refused(mode, &["`main`"]);
    }
    Program::new("\ndefine i32 @main() { oops }").assert_refused(&[], &["main.ll:2:22"]);
    Program::new(ECHO).assert_refused(&["--load", "libnowhere.so"], &["libnowhere.so"]);
    Program::new(ECHO).assert_refused(&["--passes", "nonesuch"], &["nonesuch"]);
}

#[test]
fn libraries_and_objects_are_loaded() {
    let program = Program::new(
        "declare i32 @answer()\ndefine i32 @main() { %r = call i32 @answer()  ret i32 %r }",
    );
    fs::write(program.0.path().join("answer.c"), "int answer(void) { return 42; }").unwrap();
    for (flag, output) in [("-shared", "libanswer.so"), ("-c", "answer.o")] {
        let mut cc = Command::new("cc");
        cc.current_dir(&program.0).args(["-fPIC", flag, "answer.c", "-o", output]);
        assert!(cc.status().unwrap().success());
        assert_eq!(program.run(&["--load", output], &[]).0, 42);
    }
}

#[test]
fn the_interpreter_runs_plain_code_and_refuses_the_rest() {
    let program = Program::new(
        r#"@pattern = private constant [4 x i8] c"%d\0A\00"
           declare i32 @printf(ptr, ...)
           define i32 @main(i32 %count) {
             call i32 (ptr, ...) @printf(ptr @pattern, i32 %count)
             ret i32 42
           }"#,
    );
    assert_eq!(program.run(&["--interpret"], &["a", "b"]), (42, "3\n".into(), String::new()));
    Program::new(ECHO).assert_refused(&["--interpret"], &["`puts`", "`construct`"]);
    assert_eq!(program.run(&["--interpret", "--lazy"], &[]).0, 2);
}

#[test]
fn a_warm_cache_compiles_nothing_and_follows_the_file() {
    for mode in MODES {
        let program = Program::new("define i32 @main() { ret i32 1 }");
        let run = || {
            let (status, _, times) =
                program.run(&[mode, &["--cache", "cache", "--time"]].concat(), &[]);
            (status, times.contains("generate code"))
        };
        assert_eq!([run(), run()], [(1, true), (1, false)]);
        fs::write(program.0.path().join("main.ll"), "define i32 @main() { ret i32 2 }").unwrap();
        assert_eq!([run(), run()], [(2, true), (2, false)]);
    }
}

#[test]
fn a_program_can_mix_the_c_and_cxx_allocators_as_usual() {
    let pairs = [
        ("malloc(i64 8)", "free"),
        ("calloc(i64 8, i64 8)", "free"),
        ("aligned_alloc(i64 64, i64 64)", "free"),
        ("memalign(i64 64, i64 64)", "free"),
        ("valloc(i64 8)", "free"),
        ("reallocarray(ptr null, i64 8, i64 8)", "free"),
        ("getcwd(ptr null, i64 0)", "free"),
        ("_Znwm(i64 8)", "_ZdlPv"),
        ("_Znam(i64 8)", "_ZdaPv"),
    ];
    let mut text = "declare void @free(ptr)  declare void @_ZdlPv(ptr)  declare void @_ZdaPv(ptr)
        declare i64 @malloc_usable_size(ptr)\n"
        .to_owned();
    let mut body = String::new();
    for (n, (allocate, free)) in pairs.iter().enumerate() {
        text += &format!("declare ptr @{}(...)\n", allocate.split('(').next().unwrap());
        body += &format!(
            "%p{n} = call ptr @{allocate}  call i64 @malloc_usable_size(ptr %p{n})  call void @{free}(ptr %p{n})\n"
        );
    }
    let program = Program::new(&format!("{text}define i32 @main() {{ {body} ret i32 42 }}"));
    assert_eq!(program.run(&["-O0"], &[]), (42, String::new(), String::new()));
}
