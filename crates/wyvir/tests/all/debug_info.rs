//! Typed debug info is what LLVM expects, and reaches the object file.

use wyvir::debug_info::{Encoding, Language, Member};
use wyvir::prelude::*;

#[test]
fn every_kind_of_description_is_emitted() {
    let mut module = Module::new("list");
    let [head, tail] = ["head", "tail"]
        .map(|name| module.global_variable(name, Type::PTR, Constant::zero(Type::PTR)).unwrap());
    let mut debug = module.debug();
    let (file, header) = (debug.file("list.c", "/src"), debug.file("inline.h", "/src"));
    let unit = debug.unit(file, Language::named("DW_LANG_C_plus_plus_14").unwrap(), "test", false);
    let space = debug.namespace("lists", unit);
    let int = debug.basic_type("int", 32, Encoding::Signed);
    let constant = debug.const_type(int);
    let count = debug.typedef("count_t", file, 1, constant);
    let grid = debug.array_type(count, &[2, 3]);
    let colour = debug.enum_type("colour", file, 2, int, &[("RED", -1), ("GREEN", 1)]);
    let (node, either) = (debug.struct_type("node", space, 3), debug.union_type("either", file, 4));
    let link = debug.pointer_type(node);
    let members = [Member::new("hue", colour, 0), Member::new("whole", int, 0)];
    debug.set_members(either, 4, &members).unwrap();
    let flag = Member { name: "flag", ty: int, offset_bits: 289, bit_width: Some(1) };
    let members = [
        Member::new("next", link, 0),
        Member::new("cells", grid, 8),
        Member::new("tag", either, 32),
        flag,
    ];
    let error = debug.set_members(node, 16, &members).unwrap_err();
    assert_eq!(error.message(), "`cells` does not end within 16 bytes");
    debug.set_members(node, 40, &members).unwrap();
    assert!(debug.set_members(int, 4, &[]).is_err());
    debug.global(unit, head, "first_node", file, 5, link).unwrap();
    debug.global(unit, tail, "last_node", space, 6, link).unwrap();
    let signature = debug.function_type(None, &[link]);

    let mut b = module.define("visit", Type::Void, &[Type::PTR]);
    let scope = b.debug_function(unit, "visit_node", file, 10, signature);
    let about = b.debug().parameter(0, "visited", scope, 10, link);
    let visited = b.debug_variable(Type::PTR, about);
    b.set(visited, b.param(0));
    let inner = b.debug().block(scope, 11, 3);
    let inner = b.debug().in_file(inner, header);
    let (answer, label) =
        (b.debug().local("answer", inner, 12, int), b.debug().label("out", scope, 13));
    b.locate(inner, 12, 70_000);
    b.debug_value(answer, 42);
    let value = b.get(visited);
    b.store(value, head);
    b.debug_label(label);
    b.locate(scope, 14, 1);
    b.ret_void();
    b.finish().unwrap();

    let text = module.to_llvm().unwrap().to_text().unwrap();
    assert!(text.contains("DW_TAG_array_type") && text.contains("size: 192"), "{text}");
    let machine = TargetMachine::builder().opt_level(OptLevel::O0).build().unwrap();
    let assembly = machine.emit_assembly(&module).unwrap();
    let names = "lists count_t RED node either next cells flag first_node last_node visit_node visited answer out inline.h";
    for name in names.split(' ') {
        assert!(assembly.contains(&format!("\"{name}\"")), "no {name} in {assembly}");
    }
}
