//! Disassembly of bare bytes, and of the objects that we emit.

use wyvir_llvm::disasm::{DisasmError, Disassembler, DisassemblerBuilder, ObjectFile};
use wyvir_llvm::{LlvmModule, Target, TargetMachine};
use wyvir_target::{Arch, Triple};

const PROGRAM: &str = "
    declare i32 @outside(i32)
    define i32 @answer() { ret i32 42 }
    define i32 @caller(i32 %x) {
      %y = call i32 @outside(i32 %x)
      %z = xor i32 %y, 5
      ret i32 %z
    }";

fn object(triple: &str, source: &str) -> Vec<u8> {
    let machine = TargetMachine::builder().triple(triple).build().unwrap();
    machine.emit_object(&LlvmModule::parse(source, "test").unwrap()).unwrap()
}

fn listing(bytes: &[u8]) -> Result<String, DisasmError> {
    let file = ObjectFile::parse(bytes)?;
    let mut listing = Vec::new();
    file.write_listing(&file.disassembler()?.build()?, &mut listing)?;
    Ok(String::from_utf8(listing).unwrap())
}

fn texts(builder: DisassemblerBuilder, code: &[u8]) -> Vec<String> {
    let instructions = builder.build().unwrap().instructions(code, 0x1000).unwrap();
    instructions.map(|instruction| instruction.to_string()).collect()
}

#[test]
fn emitted_objects_are_recognised_labelled_and_decoded() {
    for (triple, prefix, first, call) in [
        ("x86_64-unknown-linux-gnu", "", "movl $42, %eax", "callq"),
        ("x86_64-apple-darwin", "_", "movl $42, %eax", "callq"),
        ("x86_64-pc-windows-msvc", "", "movl $42, %eax", "callq"),
        ("i686-pc-windows-msvc", "_", "movl $42, %eax", "calll"),
        ("aarch64-unknown-linux-gnu", "", "mov w0, #42", "bl"),
        ("aarch64-apple-darwin", "_", "mov w0, #42", "bl"),
        ("aarch64-pc-windows-msvc", "", "mov w0, #42", "bl"),
        ("armv7-unknown-linux-gnueabihf", "", "mov r0, #42", "bl"),
        ("thumbv7-unknown-linux-gnueabihf", "", "movs r0, #42", "bl"),
        ("thumbv7em-none-eabi", "", "movs r0, #42", "bl"),
        ("riscv32-unknown-none-elf", "", "li a0, 42", "auipc"),
        ("riscv64-unknown-linux-gnu", "", "li a0, 42", "auipc"),
        ("powerpc64le-unknown-linux-gnu", "", "li 3, 42", "bl"),
        ("s390x-unknown-linux-gnu", "", "lhi %r2, 42", "brasl"),
        ("wasm32-unknown-unknown", "", "i32.const 42", "call"),
    ] {
        let bytes = object(triple, PROGRAM);
        let file = ObjectFile::parse(&bytes).unwrap();
        let target = Triple::new(triple).normalize();
        assert_eq!(file.triple().backend(), target.backend(), "{triple}");
        assert_eq!(file.triple().object_format(), target.object_format(), "{triple}");
        let names: Vec<_> = file.symbols().map(|symbol| symbol.name).collect();
        assert_eq!(names, [format!("{prefix}answer"), format!("{prefix}caller")], "{triple}");

        let listing = listing(&bytes).unwrap();
        let mut body = listing.lines().skip_while(|line| *line != format!("{prefix}answer:"));
        assert!(body.nth(1).unwrap().ends_with(first), "{triple}: {listing}");
        let target = format!(" <{prefix}outside");
        assert!(body.any(|l| l.contains(call) && l.contains(&target)), "{triple}: {listing}");
        // PowerPC ends each function with a table of zeros.
        let undecoded = |line: &str| line.contains("<unknown>") && !line.contains(": 00 00 00 00");
        assert!(!listing.lines().any(undecoded), "{triple}: {listing}");
    }
}

#[test]
fn branches_name_their_targets() {
    let source = r#"module asm "start: nop; again: nop; nop; jmp again+1; jmp start""#;
    let expected = "\
section .text

start:
       0: 90                       nop

again:
       1: 90                       nop
       2: 90                       nop
       3: eb fd                    jmp 0x2 <again+0x1>
       5: eb f9                    jmp 0x0 <start>
";
    assert_eq!(listing(&object("x86_64-unknown-linux-gnu", source)).unwrap(), expected);
}

#[test]
fn arm_files_switch_between_arm_thumb_and_data() {
    let source = r#"module asm ".arm; f: bx lr; .word 7; .thumb; g: bx lr""#;
    let listing = listing(&object("armv7-unknown-linux-gnueabihf", source)).unwrap();
    let lines: Vec<_> = listing.lines().filter(|line| line.starts_with(' ')).collect();
    let expected = [
        "       0: 1e ff 2f e1              bx lr",
        "       4: 07 00 00 00              <data>",
        "       8: 70 47                    bx lr",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn options_change_the_text() {
    let x86 = || Disassembler::builder("x86_64");
    let add = [0x83, 0xc0, 0x2a];
    assert_eq!(texts(x86(), &add), ["addl $42, %eax"]);
    assert_eq!(texts(x86().hex_immediates(true), &add), ["addl $0x2a, %eax"]);
    assert_eq!(texts(x86().alternate_syntax(true), &add), ["add eax, 42"]);
    let shuffle = [0x66, 0x0f, 0x70, 0xc1, 0x1b];
    assert_eq!(texts(x86(), &shuffle), ["pshufd $27, %xmm1, %xmm0"]);
    let commented = ["pshufd $27, %xmm1, %xmm0 # xmm0 = xmm1[3,2,1,0]"];
    assert_eq!(texts(x86().comments(true), &shuffle), commented);
}

#[test]
fn the_cpu_and_features_decide_what_is_an_instruction() {
    let riscv = || Disassembler::builder("riscv64");
    let andn = [0x33, 0x75, 0xb5, 0x40];
    assert_eq!(texts(riscv(), &andn), ["andn a0, a0, a1"]);
    assert_eq!(texts(riscv().features("+zbb"), &andn), ["andn a0, a0, a1"]);
    assert_eq!(texts(riscv().features("+m"), &andn), ["<unknown>"]);
    assert_eq!(texts(riscv().cpu("sifive-p450"), &andn), ["andn a0, a0, a1"]);
    assert_eq!(texts(riscv().cpu("sifive-u54"), &andn), ["<unknown>"]);
}

#[test]
fn decoding_goes_on_after_bytes_that_are_no_instruction() {
    assert_eq!(texts(Disassembler::builder("x86_64"), &[0x06, 0xc3]), ["<unknown>", "retq"]);
    let code = [0xff, 0xff, 0xff, 0xff, 0xc0, 0x03, 0x5f, 0xd6, 0x00];
    assert_eq!(texts(Disassembler::builder("aarch64"), &code), ["<unknown>", "ret", "<unknown>"]);
}

#[test]
fn a_long_instruction_is_not_cut_short() {
    let table = [&[0x0e, 0xe8, 0x07][..], &[7; 1000], &[9]].concat();
    let expected = format!("br_table {{{}9}}", "7, ".repeat(1000));
    assert_eq!(texts(Disassembler::builder("wasm32"), &table), [expected]);
}

#[test]
fn every_target_accounts_for_every_random_byte() {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut decoded = 0;
    for arch in Arch::ALL.iter().filter(|arch| Target::for_triple(arch.name()).is_ok()) {
        let cpu = if *arch == Arch::AmdGcn { "gfx1100" } else { "" };
        let disassembler = match Disassembler::builder(arch.name()).cpu(cpu).build() {
            Err(DisasmError::NoDisassembler(_)) => continue,
            other => other.unwrap(),
        };
        let code: Vec<u8> = (0..20_000).map(|_| rng.u8(..)).collect();
        let mut next = u64::MAX - 99;
        for instruction in disassembler.instructions(&code, next).unwrap() {
            assert_eq!(instruction.address, next, "{arch}");
            next = next.wrapping_add(instruction.size as u64);
        }
        assert_eq!(next, 19_900, "{arch}");
        decoded += 1;
    }
    assert!(decoded >= 30, "{decoded}");
}

#[test]
fn bad_settings_are_named() {
    let error = |builder: DisassemblerBuilder| builder.build().unwrap_err().to_string();
    let on = Disassembler::builder;
    assert!(error(on("riscv46")).contains("did you mean `riscv64`"));
    assert!(error(on("x86_64").cpu("skylak")).contains("did you mean `skylake`"));
    assert!(error(on("aarch64").features("+sve3")).contains("unknown feature `sve3`"));
    assert_eq!(error(on("nvptx64")), "LLVM has no disassembler for nvptx64");
    assert_eq!(error(on("wasm32").alternate_syntax(true)), "wasm32 has only one assembly syntax");
    assert!(error(on("amdgcn")).contains("needs a CPU"));
}

#[test]
fn a_damaged_file_is_listed_or_refused() {
    assert!(matches!(ObjectFile::parse(b"no object file at all"), Err(DisasmError::BadFile(_))));
    let mut rng = fastrand::Rng::with_seed(4);
    for triple in ["x86_64-linux", "arm64-apple-macos", "x86_64-windows", "armv7-linux", "wasm32"] {
        let sound = object(triple, PROGRAM);
        let outcomes = (0..300).map(|_| {
            let mut bytes = sound.clone();
            for _ in 0..4 {
                bytes[rng.usize(..sound.len())] = rng.u8(..);
            }
            listing(&bytes)
        });
        let refused = outcomes.filter(Result::is_err).count();
        assert!((1..300).contains(&refused), "{triple}: {refused}");
    }
}
