//! Writing part of a module.

use wyvir_ir::Global;
use wyvir_ir::bitcode::{self, Form, Part, Treatment, WriteError};
use wyvir_ir::global::{Linkage, Visibility};

use super::parse;

const PROGRAM: &str = r#"module asm "nop"
$helper = comdat any
@used = internal global i32 1, !dbg !4
@apart = global i32 2, !dbg !5
@alias = alias void (), ptr @helper

define linkonce_odr dllexport void @helper() comdat personality ptr @far !note !{} {
  ret void
}

define void @main(i32 %x) {
  store i32 %x, ptr @used, !note !{ptr getelementptr (i8, ptr @apart, i64 1)}
  call void @helper()
  call void @alias()
  ret void
}

define void @far() {
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, retainedTypes: !{!DIBasicType(name: "retained")}, globals: !{!4, !5, !6})
!2 = !DIFile(filename: "a.c", directory: "")
!3 = !DIBasicType(name: "int")
!4 = !DIGlobalVariableExpression(var: !7, expr: !DIExpression())
!5 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
!6 = !DIGlobalVariableExpression(var: !9, expr: !DIExpression(DW_OP_constu, 1, DW_OP_stack_value))
!7 = distinct !DIGlobalVariable(name: "used", type: !3)
!8 = distinct !DIGlobalVariable(name: "apart", type: !3)
!9 = distinct !DIGlobalVariable(name: "folded", type: !3)
"#;

/// The text of the part around `@main`, in which `treat` decides about the rest by name.
fn around_main(
    primary: bool,
    treat: impl Fn(&str) -> Treatment<'static>,
) -> Result<String, WriteError> {
    let module = parse(PROGRAM);
    let main = module.globals.named("main").unwrap();
    let treat = |global: Global| match global == main {
        true => Form::Define.into(),
        false => treat(&module[global].name().to_string()),
    };
    let part = Part { roots: &[main], treat: &treat, local_names: primary, primary };
    let part = bitcode::read(&bitcode::write_part(&module, part)?).unwrap();
    assert!(wyvir_ir::verify::diagnose(&part).is_empty(), "{part}");
    Ok(part.to_string())
}

#[track_caller]
fn assert_holds(text: &str, present: &[&str], absent: &[&str]) {
    present.iter().for_each(|it| assert!(text.contains(it), "no `{it}` in:\n{text}"));
    absent.iter().for_each(|it| assert!(!text.contains(it), "`{it}` in:\n{text}"));
}

#[test]
fn a_declaration_keeps_nothing_of_its_definition() {
    assert_holds(
        &around_main(false, |_| Form::Declare.into()).unwrap(),
        &["global i32\n", "declare void @helper()\n", "declare void @alias()\n", "@main(i32 %0)"],
        &["@far", "comdat", "module asm", "retained", "DIGlobalVariable"],
    );
}

#[test]
fn a_copy_brings_in_what_it_uses() {
    let form = |name: &str| if name == "far" { Form::Declare } else { Form::AvailableExternally };
    assert_holds(
        &around_main(false, |name| form(name).into()).unwrap(),
        &[
            "@used = available_externally dso_local global i32 1\n",
            "define available_externally void @helper() personality ptr @far !note",
            "declare void @alias()",
            "declare void @far()",
        ],
        &["comdat", "DIGlobalVariable"],
    );
}

#[test]
fn a_compile_unit_lists_what_the_part_defines() {
    let treat = |name: &str| if name == "used" { Form::Define } else { Form::Declare }.into();
    let [used, apart, folded] = ["\"used\"", "\"apart\"", "\"folded\""];
    assert_holds(&around_main(false, treat).unwrap(), &[used], &[apart, folded]);
    let primary = [used, folded, "retained", "module asm", "@main(i32 %x)"];
    assert_holds(&around_main(true, treat).unwrap(), &primary, &[apart]);
}

#[test]
fn names_and_linkage_can_change() {
    let text = around_main(false, |name| Treatment {
        form: if name == "used" { Form::Define } else { Form::Declare },
        linkage: Some(Linkage::External),
        visibility: (name == "used").then_some(Visibility::Hidden),
        dso_local: Some(true),
        name: Some(format!("{name}.1").into_bytes().into()),
    });
    let expected = ["@used.1 = hidden global i32 1", "declare dso_local void @helper.1()"];
    assert_holds(&text.unwrap(), &expected, &[]);
}

#[test]
fn only_metadata_can_name_what_is_omitted() {
    let omit = |omitted| {
        around_main(false, |name| if name == omitted { Form::Omit } else { Form::Declare }.into())
    };
    assert_holds(&omit("apart").unwrap(), &["!{null}"], &["@apart"]);
    assert_eq!(
        omit("helper").unwrap_err().to_string(),
        "cannot write bitcode for `@main`: it uses `@helper`, which is omitted"
    );
}
