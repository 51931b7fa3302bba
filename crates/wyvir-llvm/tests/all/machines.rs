//! Targets, the settings of machines, and what they emit.

use object::{Architecture, BinaryFormat, Object, ObjectSection, ObjectSymbol};
use wyvir_llvm::{CodeModel, FileType, OptLevel, RelocModel, Target, TargetMachine};

use crate::support::*;

const SQUARE: &str = "define i32 @square(i32 %x) {\n  %r = mul i32 %x, %x\n  ret i32 %r\n}";

#[test]
fn targets_are_listed_and_found() {
    let x86 = Target::by_name("x86-64").unwrap();
    assert_eq!(Target::for_triple("x86_64-pc-windows-msvc").unwrap(), x86);
    assert!(x86.has_jit() && x86.has_target_machine() && x86.has_asm_backend());
    assert_has(x86.description(), "64-bit X86");
    assert!(!Target::by_name("nvptx64").unwrap().has_asm_backend());
    assert_fails(Target::by_name("riscv46"), &["riscv46", "did you mean `riscv64`"]);
}

#[test]
fn each_target_emits_assembly_and_objects() {
    use {Architecture::*, BinaryFormat::*};
    for (triple, features, instruction, architecture, format) in [
        ("x86_64-unknown-linux-gnu", "", "imull", X86_64, Elf),
        ("x86_64-apple-darwin", "", "imull", X86_64, MachO),
        ("x86_64-pc-windows-msvc", "", "imull", X86_64, Coff),
        ("x86_64-w64-mingw32", "", "imull", X86_64, Coff),
        ("aarch64-linux-gnu", "", "mul\tw0, w0, w0", Aarch64, Elf),
        ("aarch64-apple-darwin", "", "mul\tw0, w0, w0", Aarch64, MachO),
        ("armv7-linux-gnueabihf", "", "mul\tr0, r0, r0", Arm, Elf),
        ("riscv32", "+m", "mul\ta0, a0, a0", Riscv32, Elf),
        ("riscv64-linux-gnu", "+m", "mulw\ta0, a0, a0", Riscv64, Elf),
    ] {
        let machine = TargetMachine::builder().triple(triple).features(features).build().unwrap();
        assert_has(&machine.emit_assembly(&parse(SQUARE)).unwrap(), instruction);
        let bytes = machine.emit_object(&parse(SQUARE)).unwrap();
        let file = object::File::parse(&*bytes).unwrap();
        assert_eq!((file.architecture(), file.format()), (architecture, format), "{triple}");
        let symbol = if format == MachO { "_square" } else { "square" };
        assert!(file.symbol_by_name(symbol).unwrap().is_definition(), "{triple}");
    }
}

#[test]
fn webassembly_and_ptx_are_emitted() {
    let wasm = machine("wasm32");
    assert_has(&wasm.emit_assembly(&parse(SQUARE)).unwrap(), "i32.mul");
    assert!(wasm.emit_object(&parse(SQUARE)).unwrap().starts_with(b"\0asm"));

    let kernel = parse(
        "define ptx_kernel void @fill(ptr %out) {
           %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n store i32 %id, ptr %out\n ret void\n}",
    );
    let gpu = TargetMachine::builder().triple("nvptx64-nvidia-cuda").cpu("sm_80").build().unwrap();
    let ptx = gpu.emit_assembly(&kernel).unwrap();
    for part in [".target sm_80", ".entry fill", "%tid.x"] {
        assert_has(&ptx, part);
    }
    assert_fails(gpu.emit_object(&kernel), &["no object files"]);
}

#[test]
fn settings_read_back_and_take_effect() {
    let builder = TargetMachine::builder()
        .triple("riscv64-linux-gnu")
        .cpu("sifive-u74")
        .features("-c")
        .abi("lp64")
        .opt_level(OptLevel::O1)
        .reloc_model(RelocModel::Static)
        .code_model(CodeModel::Medium)
        .verbose_asm(true);
    let machine = builder.clone().build().unwrap();
    assert_eq!(machine.triple().as_str(), "riscv64-unknown-linux-gnu");
    assert_eq!((machine.cpu(), machine.features(), machine.abi()), ("sifive-u74", "-c", "lp64"));
    assert_eq!((machine.opt_level(), machine.verbose_asm()), (OptLevel::O1, true));
    assert_eq!(
        (machine.reloc_model(), machine.code_model()),
        (RelocModel::Static, CodeModel::Medium)
    );
    assert_has(machine.data_layout(), "p:64:64");
    assert!(machine.subtarget().unwrap().has_features("+d,-c").unwrap());

    let module = parse(
        "@g = external dso_local global double
         define double @f(double %x) {\n %y = load double, ptr @g\n %r = fadd double %x, %y\n ret double %r\n}",
    );
    let assembly = machine.emit_assembly(&module).unwrap();
    let others = builder.abi("lp64d").code_model(CodeModel::Small).verbose_asm(false);
    let other_assembly = others.build().unwrap().emit_assembly(&module).unwrap();
    for effect in ["fmv.x.d", "%pcrel_hi(g)", "# -- Begin function"] {
        assert_has(&assembly, effect);
        assert_lacks(&other_assembly, effect);
    }
}

#[test]
fn a_function_has_its_own_subtarget_or_the_machines() {
    let text = "declare void @plain()\ndeclare void @tuned() \"target-features\"=\"+aes\"";
    let module = wyvir_ir::text::parse(text).unwrap();
    let machine = machine("x86_64-linux-gnu").to_builder().features("+avx2").build().unwrap();
    for (name, features) in [("plain", "+avx,-aes"), ("tuned", "-avx,+aes")] {
        let function = module.globals.function(module.function(name).unwrap()).unwrap();
        assert!(machine.subtarget_of(function).unwrap().has_features(features).unwrap(), "{name}");
    }
}

#[test]
fn native_is_spelt_out() {
    let host = TargetMachine::host().unwrap();
    assert_eq!(host.cpu(), wyvir_llvm::Llvm::load().unwrap().host_cpu().unwrap());
    assert_fails(TargetMachine::builder().triple("wasm32").cpu("native").build(), &["native"]);
}

#[test]
fn a_bad_setting_is_named() {
    let x86 = || TargetMachine::builder().triple("x86_64-linux-gnu");
    assert_fails(x86().triple("x68_64-linux").build(), &["x68_64-linux", "`x86_64`"]);
    assert_fails(x86().cpu("skylaek").build(), &["skylaek", "`skylake`"]);
    assert_fails(x86().features("+avx22").build(), &["avx22"]);
    assert_fails(x86().abi("lp64d").build(), &["lp64d"]);
    assert_fails(x86().triple("riscv64").abi("lp64d").build(), &["lp64d", "`+d`"]);
    assert_fails(x86().code_model(CodeModel::Tiny).build(), &["code model `tiny`"]);
    assert_fails(x86().reloc_model(RelocModel::Ropi).build(), &["ropi"]);
    assert_has(&x86().build().unwrap().emit_assembly(&parse(SEVEN)).unwrap(), "seven");
}

#[test]
fn a_layout_need_only_agree_in_byte_order_and_pointer_size() {
    let machine = machine("x86_64-linux-gnu");
    let with = |layout| {
        machine.emit_assembly(&parse(&format!("target datalayout = \"{layout}\"\n{SEVEN}")))
    };
    assert_has(&with("e-p:64:64:64-i64:64:64-f80:128:128-n8:16:32:64").unwrap(), "seven");
    assert_fails(with("E-p:64:64"), &["big-endian"]);
    assert_fails(with("e-p:32:32"), &["32-bit pointers"]);
}

#[test]
fn emitting_leaves_the_module_as_it_was() {
    let module = parse(SQUARE);
    let before = module.to_text().unwrap();
    machine("aarch64-linux-gnu").emit_object(&module).unwrap();
    assert_eq!(module.to_text().unwrap(), before);
}

#[test]
fn a_failure_leaves_the_file_as_it_was() {
    let directory = tempfile::tempdir().unwrap();
    let (path, machine) = (directory.path().join("out.s"), machine("x86_64-linux-gnu"));
    machine.emit_to_file(&parse(SEVEN), FileType::Assembly, &path).unwrap();
    let bad = parse("module asm \"nopp\"");
    assert_fails(machine.emit_to_file(&bad, FileType::Object, &path), &["nopp"]);
    assert_has(&std::fs::read_to_string(&path).unwrap(), "seven");
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
}

#[test]
fn emitted_assembly_assembles_to_the_same_code() {
    let machine = machine("aarch64-linux-gnu");
    let code = |bytes: Vec<u8>| {
        let file = object::File::parse(&*bytes).unwrap();
        file.section_by_name(".text").unwrap().data().unwrap().to_vec()
    };
    let assembled = machine.assemble(machine.emit_assembly(&parse(SQUARE)).unwrap()).unwrap();
    assert_eq!(code(assembled), code(machine.emit_object(&parse(SQUARE)).unwrap()));
}
