//! Wyvir's bitcode writer and reader, against LLVM's own.

use wyvir_ir::bitcode;
use wyvir_ir::metadata::{Field, FieldSpec, FieldType, NodeKind};
use wyvir_llvm::LlvmModule;

use crate::support::parse;

/// The text of a module, without its name and the comments that show the order of uses.
fn lines(module: &LlvmModule) -> Vec<String> {
    let text = module.to_text().unwrap();
    let code = text.lines().filter(|it| !it.starts_with(';') && !it.starts_with("source_filename"));
    code.map(|line| line.split("; preds").next().unwrap().to_owned()).collect()
}

/// Asserts that LLVM, and Wyvir too, read `bytes` as the module that LLVM parses from `text`.
#[track_caller]
fn assert_stands_for(bytes: &[u8], text: &str) {
    let expected = lines(&parse(text));
    let by_llvm = LlvmModule::parse_bitcode(bytes, "test.bc").unwrap();
    let by_wyvir = parse(&bitcode::read(bytes).unwrap().to_string());
    for actual in [by_llvm, by_wyvir].iter().map(lines) {
        actual.iter().zip(&expected).for_each(|(actual, expected)| assert_eq!(actual, expected));
        assert_eq!(actual.len(), expected.len());
    }
}

#[track_caller]
fn assert_ours_is_right(text: &str) {
    assert_stands_for(&bitcode::write(&wyvir_ir::text::parse(text).unwrap()).unwrap(), text);
}

/// Also reads LLVM's bitcode, which there is only for a valid module.
#[track_caller]
fn assert_agrees(text: &str) {
    assert_ours_is_right(text);
    assert_stands_for(&parse(text).to_bitcode().unwrap(), text);
}

#[test]
fn instructions() {
    assert_agrees(include_str!("printing/instructions.ll"));
}

#[test]
fn debug_info() {
    assert_agrees(include_str!("printing/debug.ll"));
}

#[test]
fn unusual_encodings() {
    assert_agrees(include_str!("../../../wyvir-ir/tests/all/bitcode/encodings.ll"));
}

/// No two fields of a node are alike, so any that is out of place in a record shows.
#[test]
fn every_field_of_every_node() {
    let spell = |kind: NodeKind, at: usize, spec: &FieldSpec, is_odd: bool| {
        let name = spec.field.name();
        let value = match (spec.field, spec.ty) {
            // These exclude others, or go only with a certain tag or kind.
            (Field::Language, _) if is_odd => return None,
            (Field::SourceLanguageName | Field::SourceLanguageVersion, _) if !is_odd => {
                return None;
            }
            (Field::Align, _) if kind == NodeKind::DerivedType && is_odd => return None,
            _ if name.starts_with("ptrAuth") && !is_odd => return None,
            (Field::Tag, _) if kind == NodeKind::DerivedType && is_odd => {
                "DW_TAG_LLVM_ptrauth_type".to_owned()
            }
            (Field::Tag, _) => "DW_TAG_member".into(),
            (Field::ChecksumKind, _) => "CSK_SHA1".into(),
            (Field::Kind, _) => if is_odd { "Rational" } else { "Decimal" }.into(),
            (Field::PtrAuthKey | Field::EmissionKind, _) => "2".into(),
            (Field::NameTableKind | Field::EnumKind, _) => "1".into(),
            (Field::Scope, _) if kind == NodeKind::Location => "!1".into(),
            (_, FieldType::Str | FieldType::OptionalStr) => format!("\"{name}\""),
            (_, FieldType::Bool) => (is_odd == (at % 2 == 1)).to_string(),
            (_, FieldType::Signed) => format!("-{at}"),
            (_, FieldType::BigInt) => format!("{at}0000000000000000000000"),
            (_, ty) if ty.is_ref() => format!("!{{i32 {at}}}"),
            _ => (at + 2).to_string(),
        };
        Some(format!("{name}: {value}"))
    };
    let mut text = "!1 = distinct !DISubprogram()\n".to_owned();
    let kinds = NodeKind::ALL.iter().filter(|kind| !kind.fields().is_empty());
    for (id, (&kind, is_odd)) in (2..).zip(kinds.flat_map(|kind| [(kind, false), (kind, true)])) {
        let fields = kind.fields().iter().enumerate();
        let fields: Vec<_> =
            fields.filter_map(|(at, spec)| spell(kind, at, spec, is_odd)).collect();
        let (name, fields) = (kind.name(), fields.join(", "));
        // LLVM's reader forgets that a subrange is distinct.
        let distinct = if name.ends_with("Subrange") { "" } else { "distinct" };
        text += &format!("!all = !{{!{id}}}\n!{id} = {distinct} !{name}({fields})\n");
    }
    assert_ours_is_right(&text);
}
