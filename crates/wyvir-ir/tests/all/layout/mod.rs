//! Data layouts, against LLVM 22's answers, which `cargo xtask generate` records beside this file.

use std::fmt::Write;

use wyvir_ir::layout::{self, DataLayout, FunctionPointerAlign, LayoutCache, SizeError};
use wyvir_ir::types::{StructTable, Type};
use wyvir_target::{Arch, ByteOrder, Triple};

/// Checks that `answer` says of each case of a record what LLVM said.
fn agree(record: &str, answer: impl Fn(&str) -> String) {
    let wrong: Vec<_> = (record.lines())
        .map(|line| line.split_once(" => ").expect("a line is `CASE => ANSWER`"))
        .map(|(case, expected)| (case, expected, answer(case)))
        .filter(|(_, expected, ours)| expected != ours)
        .collect();
    assert!(wrong.is_empty(), "(case, LLVM, ours): {wrong:#?}");
}

#[test]
fn strings_mean_what_they_mean_to_llvm() {
    agree(include_str!("strings.txt"), |text| {
        let Ok(layout) = DataLayout::parse(text) else { return "malformed".into() };
        let (kind, functions) = match layout.function_pointer_align() {
            Some(FunctionPointerAlign::MultipleOfFunction(align)) => ('n', align.bytes()),
            Some(FunctionPointerAlign::Independent(align)) => ('i', align.bytes()),
            None => ('i', 0),
        };
        let mut answer = format!(
            "{} P{} G{} A{} S{} F{kind}{functions} m{}{} n",
            if layout.byte_order() == ByteOrder::Little { "le" } else { "be" },
            layout.program_address_space(),
            layout.globals_address_space(),
            layout.alloca_address_space(),
            layout.stack_align().map_or(0, |align| align.bytes()),
            layout.mangling().and_then(|m| m.global_prefix().bytes().next()).unwrap_or(0),
            layout.mangling().map_or("", |mangling| mangling.private_prefix()),
        );
        for width in [8, 16, 32, 64, 128] {
            answer.push(if layout.native_integers().contains(&width) { '1' } else { '0' });
        }
        for space in [0, 1, 7] {
            let pointer = layout.measure(&Type::ptr_in(space), &StructTable::default()).unwrap();
            let (bits, index) = (layout.pointer_bits(space), layout.index_bits(space));
            let (abi, preferred) = (pointer.abi_align(), pointer.preferred_align());
            let flag = u8::from(layout.is_non_integral(space));
            let name = layout.address_space_name(space).unwrap_or_default();
            write!(answer, " {bits}:{index}:{abi}:{preferred}:{flag}{name}").unwrap();
        }
        answer
    });
}

#[test]
fn types_have_llvms_sizes() {
    agree(include_str!("types.txt"), |case| {
        let (layout, ty) = case.split_once('\t').unwrap();
        let (layout, ty) = (DataLayout::parse(layout).unwrap(), parse_type(ty));
        let structs = StructTable::default();
        assert_eq!(layout::is_sized(&ty, &structs), layout.measure(&ty, &structs).is_ok());
        let Ok(sizes) = layout.measure(&ty, &structs) else { return "unsized".into() };
        let mut answer = format!(
            "{}{} {} {} {} {}",
            if sizes.is_scalable() { "vscale " } else { "" },
            sizes.size_in_bits().unwrap(),
            sizes.store_size().unwrap(),
            sizes.alloc_size().unwrap(),
            sizes.abi_align(),
            sizes.preferred_align(),
        );
        if let Ok(fields) = layout.struct_layout(&ty, &structs) {
            answer.extend(fields.offsets().iter().map(|offset| format!(" +{offset}")));
            if fields.size() > 0 && !sizes.is_scalable() {
                for offset in [0, fields.size() / 2, fields.size() - 1] {
                    write!(answer, " #{}", fields.field_at(offset).unwrap()).unwrap();
                }
            }
            assert_eq!(fields.field_at(fields.size()), None);
        }
        answer
    });
}

#[test]
fn old_strings_are_upgraded_as_llvm_upgrades_them() {
    agree(include_str!("upgrades.txt"), |case| {
        let (triple, old) = case.split_once('\t').unwrap();
        layout::upgrade(old, &triple.into())
    });
}

#[test]
fn every_back_end_has_a_layout() {
    for arch in Arch::ALL {
        let layout = DataLayout::for_triple(&Triple::new(arch.name()));
        assert_eq!(layout.is_some(), arch.backend().is_some(), "{arch}");
    }
}

#[test]
fn an_error_names_the_cause_and_the_place() {
    let error = DataLayout::parse("e-i64:24-S128").unwrap_err();
    assert_eq!(error.span(), 2..8);
    let cause = "an alignment of 24 bits is not a power of two bytes";
    assert_eq!(error.to_string(), format!("bad data layout at `i64:24`: {cause}"));
}

#[test]
fn address_spaces_have_names() {
    let layout = DataLayout::parse("P1-G2-A5-p3(shared):20:32").unwrap();
    let spaces = ["P", "G", "A", "shared", "far"].map(|name| layout.address_space_named(name));
    assert_eq!(spaces, [Some(1), Some(2), Some(5), Some(3), None]);
    assert_eq!((layout.pointer_size(3), layout.pointer_int(3)), (3, Type::Int(20)));
}

#[test]
fn opaque_and_recursive_structs_have_no_size_until_they_are_mended() {
    let (mut structs, mut cache) = (StructTable::default(), LayoutCache::default());
    let (outer, inner) = (Type::named("outer"), Type::named("inner"));
    structs.define("outer", [Type::I8, Type::array(&inner, 2)]);
    assert_eq!(cache.measure(&outer, &structs), Err(SizeError::Unsized(inner)));
    structs.define("inner", [&outer]);
    assert_eq!(cache.measure(&outer, &structs), Err(SizeError::Recursive(outer.clone())));
    structs.define("inner", [Type::I16]);
    assert_eq!(cache.measure(&outer, &structs).unwrap().alloc_size(), Some(6));
}

#[test]
fn structs_that_double_at_each_of_many_levels_overflow_neither_stack_nor_size() {
    let (layout, mut structs) = (DataLayout::default(), StructTable::default());
    let mut ty = Type::I16;
    for level in 1..50_000 {
        ty = structs.define(level.to_string(), [&ty, &ty]);
    }
    let largest = Type::named("62");
    assert_eq!(layout.alloc_size(&largest, &structs), Ok(1 << 63));
    assert_eq!(layout.size_in_bits(&largest, &structs), Err(SizeError::TooLarge(largest)));
    assert_eq!(layout.alloc_size(&ty, &structs), Err(SizeError::TooLarge(ty.clone())));
    assert_eq!(layout.abi_align(&ty, &structs).unwrap().bytes(), 2);
    assert_eq!(layout.alloc_size(&Type::array(ty, 0), &structs), Ok(0));
}

#[test]
fn a_size_that_is_not_fixed_is_an_error() {
    let (layout, structs) = (DataLayout::default(), StructTable::default());
    let lanes = Type::scalable_vector(Type::I32, 4);
    assert_eq!(layout.store_size(&lanes, &structs), Err(SizeError::Scalable(lanes.clone())));
    assert_eq!(layout.struct_layout(&lanes, &structs), Err(SizeError::NotAStruct(lanes)));
    let huge = layout.measure(&Type::vector(Type::I64, 1 << 30), &structs).unwrap();
    assert!(huge.is_over_aligned() && huge.alloc_size() == Some(1 << 33));
}

fn parse_type(text: &str) -> Type {
    let spaced = text.replace("<{", "{ packed ").replace("}>", "}");
    let spaced: String = (spaced.chars())
        .map(|c| if "[]{}<>(),\"".contains(c) { format!(" {c} ") } else { c.to_string() })
        .collect();
    read_type(
        &mut spaced.split_whitespace().filter(|word| !["x", ",", "\""].contains(word)).peekable(),
    )
}

/// Reads the few forms that the record has.
fn read_type<'a>(words: &mut std::iter::Peekable<impl Iterator<Item = &'a str>>) -> Type {
    let ty = match words.next().unwrap() {
        open @ ("[" | "<") => {
            let scalable = words.next_if_eq(&"vscale").is_some();
            let len: u32 = words.next().unwrap().parse().unwrap();
            match (open, read_type(words)) {
                ("[", element) => Type::array(element, len.into()),
                (_, element) => Type::vector_of(element, len, scalable),
            }
        }
        "{" => {
            let (packed, mut fields) = (words.next_if_eq(&"packed").is_some(), Vec::new());
            while words.peek() != Some(&"}") {
                fields.push(read_type(words));
            }
            wyvir_ir::types::StructType::new(fields, packed).into()
        }
        "target" => {
            let (name, mut types, mut ints) = (words.nth(1).unwrap(), Vec::new(), Vec::new());
            while words.peek() != Some(&")") {
                match words.next_if(|word| word.parse::<u32>().is_ok()) {
                    Some(int) => ints.push(int.parse().unwrap()),
                    None => types.push(read_type(words)),
                }
            }
            Type::target(name, &types, &ints)
        }
        "ptr" if words.next_if_eq(&"addrspace").is_some() => {
            Type::ptr_in(words.nth(1).unwrap().parse().unwrap())
        }
        word => {
            use wyvir_ir::types::FloatKind::*;
            let floats = [Half, BFloat, Single, Double, X86Fp80, Fp128, PpcFp128].map(Type::Float);
            let plain = [Type::PTR, Type::Label, Type::Token, Type::Metadata, Type::X86Amx];
            let named = floats.into_iter().chain(plain).find(|ty| ty.to_string() == word);
            return named.unwrap_or_else(|| Type::Int(word[1..].parse().unwrap()));
        }
    };
    words.next().expect("a closing bracket");
    ty
}
