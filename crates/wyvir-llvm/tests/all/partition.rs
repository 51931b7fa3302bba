//! Split modules, compiled part by part, linked and run.

use std::fmt::Write;

use wyvir_ir::partition::{Grain, Options, Plan};
use wyvir_llvm::jit::{Engine, Object};
use wyvir_llvm::{Compiler, LlvmModule, OptLevel, TargetMachine};

/// What `i64 @main()` returns, and how many parts it took.
fn run(text: &str, level: OptLevel, options: Option<Options>) -> (i64, usize) {
    let module = wyvir_ir::text::parse(text).unwrap();
    let bitcode = match options {
        Some(options) => {
            Plan::new(&module, &options).parts(&module).map(|part| part.bitcode(false)).collect()
        }
        None => vec![wyvir_ir::bitcode::write(&module)],
    };
    let compiler = Compiler::new(&TargetMachine::host().unwrap()).passes(level);
    let compile = |bitcode: Result<Vec<u8>, _>| {
        let part = LlvmModule::parse(bitcode.unwrap(), "part").unwrap();
        Object::new("part.o", compiler.compile_llvm(part).unwrap().objects.remove(0))
    };
    let objects: Vec<_> = bitcode.into_iter().map(compile).collect();
    let code = Engine::new().unwrap().load_objects(&objects).unwrap();
    // SAFETY: the tests' programs are sound, and each has such a `main`.
    let main = unsafe {
        code.run_constructors();
        code.function::<extern "C" fn() -> i64>("main")
    };
    (main.unwrap().call(), objects.len())
}

/// Asserts the result with every function apart, optimised and not.
#[track_caller]
fn assert_survives(text: &str, expected: i64) {
    for (level, optimize) in [(OptLevel::O0, false), (OptLevel::O2, true)] {
        for exports in [None, Some(vec!["main".into()])] {
            let options =
                Options { grain: Grain::Function, optimize, exports, ..Options::default() };
            let (result, parts) = run(text, level, Some(options));
            assert_eq!(result, expected);
            assert!(parts > 1);
        }
    }
}

#[test]
fn shared_internals_keep_one_address_and_one_value() {
    let text = r#"@0 = internal global i64 0
        @text = private unnamed_addr constant [2 x i8] c"a\00"
        @text.part = global i64 40
        define internal ptr @name() {
          ret ptr @text
        }
        define internal void @count() {
          %old = load i64, ptr @0
          %new = add i64 %old, 1
          store i64 %new, ptr @0
          ret void
        }
        define linkonce_odr {ptr, ptr} @elsewhere() noinline {
          call void @count()
          %name = call ptr @name()
          %both = insertvalue {ptr, ptr} {ptr @count, ptr null}, ptr %name, 1
          ret {ptr, ptr} %both
        }
        define i64 @main() {
          call void @count()
          %name = call ptr @name()
          %theirs = call {ptr, ptr} @elsewhere()
          %their.count = extractvalue {ptr, ptr} %theirs, 0
          %their.name = extractvalue {ptr, ptr} %theirs, 1
          %same.count = icmp eq ptr %their.count, @count
          %same.name = icmp eq ptr %their.name, %name
          %same = and i1 %same.count, %same.name
          %counted = load i64, ptr @0
          %base = load i64, ptr @text.part
          %sum = add i64 %counted, %base
          %result = select i1 %same, i64 %sum, i64 -1
          ret i64 %result
        }"#;
    assert_survives(text, 42);
}

#[test]
fn aliases_comdats_constructors_and_block_addresses_hold() {
    let text = "$pair = comdat any
        @state = linkonce_odr global i64 0, comdat($pair)
        @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]
          [{i32, ptr, ptr} {i32 65535, ptr @start, ptr @state}]
        @targets = private constant [2 x ptr] [ptr blockaddress(@jump, %a), ptr blockaddress(@jump, %b)]
        @offset = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr @state to i64),
          i64 ptrtoint (ptr @offset to i64)) to i32)
        @leap = internal alias i64 (i64), ptr @jump
        define linkonce_odr void @pair() comdat {
          store volatile i64 40, ptr @state
          ret void
        }
        define internal void @start() comdat($pair) {
          call void @pair()
          ret void
        }
        define internal i64 @jump(i64 %which) {
          %slot = getelementptr ptr, ptr @targets, i64 %which
          %target = load ptr, ptr %slot
          indirectbr ptr %target, [label %a, label %b]
        a:
          ret i64 1
        b:
          ret i64 2
        }
        define i64 @main() {
          %offset = load volatile i32, ptr @offset
          %at = getelementptr i8, ptr @offset, i32 %offset
          %address = ptrtoint ptr %at to i64
          %pointer = inttoptr i64 %address to ptr
          %state = load volatile i64, ptr %pointer
          %two = call i64 @leap(i64 1)
          %sum = add i64 %state, %two
          ret i64 %sum
        }";
    assert_survives(text, 42);
}

#[test]
fn assembly_and_the_ir_find_each_others_private_symbols() {
    let text = r#"module asm ".pushsection .data"
        module asm ".p2align 3"
        module asm "from_assembly: .quad from_ir"
        module asm ".popsection"
        @from_ir = internal global i64 40
        @llvm.compiler.used = appending global [1 x ptr] [ptr @from_ir], section "llvm.metadata"
        @from_assembly = external dso_local global ptr
        define internal i64 @fetch() {
          %address = load ptr, ptr @from_assembly
          %value = load i64, ptr %address
          ret i64 %value
        }
        define i64 @main() {
          %value = call i64 @fetch()
          %sum = add i64 %value, 2
          ret i64 %sum
        }"#;
    assert_survives(text, 42);
}

#[test]
fn what_compiles_only_when_inlined_is_never_compiled_alone() {
    let text = r#"define internal i64 @immediate(i64 %n) alwaysinline {
          call void asm sideeffect "", "i"(i64 %n)
          ret i64 %n
        }
        define i64 @other() noinline {
          %value = call i64 @immediate(i64 40)
          ret i64 %value
        }
        define i64 @main() {
          %forty = call i64 @other()
          %two = call i64 @immediate(i64 2)
          %sum = add i64 %forty, %two
          ret i64 %sum
        }"#;
    assert_survives(text, 42);
}

/// Functions of every linkage and of many sizes, which call earlier ones and share variables.
fn random_program(rng: &mut fastrand::Rng, functions: usize) -> String {
    let mut text = String::new();
    for index in 0..8 {
        let linkage = rng.choice(["", "internal", "private", "weak", "linkonce_odr"]).unwrap();
        writeln!(text, "@v{index} = {linkage} global i64 {index}").unwrap();
        writeln!(text, "@c{index} = {linkage} constant ptr @f{index}").unwrap();
    }
    for index in 0..functions {
        let linkages = ["", "hidden", "internal", "internal", "weak", "linkonce", "linkonce_odr"];
        let linkage = rng.choice(linkages).unwrap();
        let attribute = rng.choice(["", "", "", "noinline", "alwaysinline"]).unwrap();
        writeln!(text, "define {linkage} i64 @f{index}(i64 %x0) {attribute} {{").unwrap();
        let steps = if rng.bool() { rng.usize(1..8) } else { rng.usize(8..120) };
        for step in 0..steps {
            let (old, new, global) =
                (format!("%x{step}"), format!("%x{}", step + 1), rng.usize(..8));
            match (step, rng.u8(..16)) {
                (0, ..12) | (1, ..4) if index > 0 => {
                    writeln!(text, "{new} = call i64 @f{}(i64 {old})", rng.usize(..index))
                }
                (2, ..4) if index >= 8 => writeln!(
                    text,
                    "%callee = load ptr, ptr @c{global}\n{new} = call i64 %callee(i64 {old})"
                ),
                (_, 0) => {
                    writeln!(text, "{new} = atomicrmw add ptr @v{global}, i64 {old} monotonic")
                }
                (_, choice) => {
                    let op = ["add", "mul", "xor"][usize::from(choice % 3)];
                    writeln!(text, "{new} = {op} i64 {old}, {}", rng.u16(..) | 1)
                }
            }
            .unwrap();
        }
        writeln!(text, "ret i64 %x{steps}\n}}").unwrap();
    }
    text += "define i64 @main() {\n%x0 = add i64 0, 1\n";
    for step in 0..functions {
        writeln!(text, "%r{step} = call i64 @f{}(i64 %x{step})", rng.usize(..functions)).unwrap();
        writeln!(text, "%x{} = add i64 %x{step}, %r{step}", step + 1).unwrap();
    }
    text + &format!("ret i64 %x{functions}\n}}")
}

#[test]
fn random_programs_compute_the_same_however_they_are_split() {
    for seed in 0..3 {
        let text = random_program(&mut fastrand::Rng::with_seed(seed), 140);
        let (expected, _) = run(&text, OptLevel::O0, None);
        for grain in [Grain::Cores, Grain::Function] {
            let exports = (seed == 0).then(|| vec!["main".into()]);
            let options = Options { grain, exports, ..Options::default() };
            let (result, parts) = run(&text, OptLevel::O2, Some(options));
            assert_eq!(result, expected, "seed {seed}, {grain:?}");
            assert!(parts > 1, "seed {seed}, {grain:?}");
        }
    }
}
