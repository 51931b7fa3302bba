//! Wyvir's printer, and the tables behind it, against LLVM's own.

use wyvir_ir::attr::{AttrKind, AttrShape, Positions};
use wyvir_ir::metadata::dwarf;

use crate::support::parse;

/// Asserts that both print the same, and that Wyvir reads that back unchanged.
#[track_caller]
fn assert_prints_as_llvm(text: &str) {
    let print = |text: &str| {
        let mut module = wyvir_ir::text::parse(text).unwrap();
        (module.name, module.source_filename) = ("test.ll".into(), "test.ll".into());
        module.to_string()
    };
    let (ours, theirs) = (print(text), parse(text).to_text().unwrap());
    ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours, theirs);
    assert_eq!(print(&ours), ours);
}

/// A module whose named metadata lists these nodes.
fn listing(nodes: impl IntoIterator<Item = String>) -> String {
    let lines = nodes.into_iter().enumerate();
    lines.map(|(at, node)| format!("!all = !{{!{at}}}\n!{at} = {node}\n")).collect()
}

#[test]
fn globals_types_and_constants() {
    assert_prints_as_llvm(include_str!("globals.ll"));
}

#[test]
fn instructions() {
    assert_prints_as_llvm(include_str!("instructions.ll"));
}

#[test]
fn debug_info() {
    assert_prints_as_llvm(include_str!("debug.ll"));
}

#[test]
fn every_attribute_in_its_order() {
    let spell = |kind: AttrKind| match (kind, kind.shape()) {
        (_, AttrShape::Flag) => kind.to_string(),
        (_, AttrShape::Type) => format!("{kind}(i8)"),
        (_, AttrShape::Range) => "range(i8 -1, 200)".into(),
        (_, AttrShape::Ranges) => "initializes((-4, 0), (8, 12))".into(),
        (AttrKind::Align, _) => "align 8".into(),
        (AttrKind::AllocKind, _) => r#"allockind("zeroed,alloc")"#.into(),
        (AttrKind::Captures, _) => "captures(address)".into(),
        (AttrKind::Memory, _) => "memory(read)".into(),
        (AttrKind::NoFpClass, _) => "nofpclass(nan)".into(),
        (AttrKind::UwTable, _) => "uwtable(sync)".into(),
        _ => format!("{kind}(4)"),
    };
    let all_at = |position| {
        let kinds = AttrKind::ALL.iter().rev().filter(|kind| kind.positions().contains(position));
        // Only a call can be `builtin`.
        kinds
            .filter(|&&kind| kind != AttrKind::Builtin)
            .map(|&kind| spell(kind))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (param, function) = (all_at(Positions::PARAM), all_at(Positions::FUNCTION));
    assert_prints_as_llvm(&format!("declare void @f(ptr {param}) \"z\" \"a\"=\"b\" {function}"));
}

#[test]
fn packed_attributes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    for index in 0..300 {
        let mut access = || rng.choice(["none", "none", "read", "write", "readwrite"]).unwrap();
        let memory = format!(
            "{}, argmem: {}, inaccessiblemem: {}, errnomem: {}, target_mem1: {}",
            access(),
            access(),
            access(),
            access(),
            access()
        );
        let captures = ["none", "address_is_null", "provenance", "address, read_provenance"];
        let (other, result) = (captures[rng.usize(..4)], captures[rng.usize(..4)]);
        let classes = rng.u32(1..1024);
        text += &format!(
            "declare void @f{index}(ptr captures({other}, ret: {result}), float nofpclass({classes})) \
             memory({memory}) allocsize(0, 1) vscale_range(2, 0) uwtable\n"
        );
    }
    assert_prints_as_llvm(&text);
}

#[test]
fn every_calling_convention() {
    let lines = (0..140).map(|number| format!("declare cc {number} void @f{number}()\n"));
    assert_prints_as_llvm(&lines.collect::<String>());
}

#[test]
fn every_dwarf_constant() {
    let named = |names: &'static dwarf::Names| names.rows.iter().map(|row| row.0);
    let tags = named(&dwarf::TAG).chain(1..0x60).map(|tag| format!("!GenericDINode(tag: {tag})"));
    let languages = (named(&dwarf::LANGUAGE).chain(1..0x60))
        .map(|it| format!("!DICompositeType(tag: DW_TAG_class_type, runtimeLang: {it})"));
    let encodings = (1..256).map(|it| format!("!DIBasicType(encoding: {it})"));
    let conventions =
        named(&dwarf::CONVENTION).map(|it| format!("!DISubroutineType(cc: {it}, types: null)"));
    let flags = (0..31).map(|bit| format!("!DIBasicType(flags: {})", 1 << bit | 1));
    let function_flags =
        (0..14).map(|bit| format!("distinct !DISubprogram(spFlags: {})", 1 << bit));
    let all = tags.chain(languages).chain(encodings).chain(conventions).chain(flags);
    assert_prints_as_llvm(&listing(all.chain(function_flags)));
}

#[test]
fn floats_are_decimal_only_where_llvm_has_them_so() {
    let mut rng = fastrand::Rng::with_seed(2);
    let nodes = (0..4000).map(|index| {
        let short = format!("{}e{}", rng.i32(-999_999..999_999) >> rng.u32(..20), rng.i32(-20..20));
        let value =
            if index % 8 == 0 { f64::from_bits(rng.u64(..)) } else { short.parse().unwrap() };
        let narrow = f64::from(value as f32);
        format!("!{{double 0x{:016X}, float 0x{:016X}}}", value.to_bits(), narrow.to_bits())
    });
    assert_prints_as_llvm(&listing(nodes));
}

#[test]
fn a_module_that_several_threads_print() {
    let function = |index| {
        let adds: String = (1..200)
            .map(|at| format!("%{} = add i32 %{at}, 1, !n !{{i32 {at}, i32 {index}}}\n", at + 1))
            .collect();
        format!("define i32 @{index}(i32 %0, i32 %1) {{\nentry:\n{adds}ret i32 %200\n}}\n")
    };
    assert_prints_as_llvm(&(0..180).map(function).collect::<String>());
}
