//! Looking inside LLVM's modules, and pruning reference counts there.

use wyvir_ir::global::Linkage;
use wyvir_ir::{Type, attr::AttrKind};
use wyvir_llvm::{Error, OptLevel, Passes, Pruned, RefPruning};

use crate::support::*;

const CALLS: &str = "%pair = type { i8, <2 x half> }
@g = global %pair zeroinitializer
define internal i32 @inner(i32 noundef %x) {\n ret i32 %x\n}
define i32 @outer() {\n %r = call i32 @inner(i32 7)\n ret i32 %r\n}";

#[test]
fn a_global_is_held_through_passes_and_anything_else_goes_stale() {
    let mut module = parse(CALLS);
    let [inner, outer] = module.functions().unwrap()[..] else { panic!() };
    let block = module.value(outer).unwrap().blocks().unwrap()[0];
    module.rename(outer, "renamed").unwrap();
    assert_eq!(module.value(block).unwrap().instructions().unwrap().len(), 2);

    module.optimize(&OptLevel::O2.into(), None).unwrap();
    assert_has(&module.value(outer).unwrap().to_text().unwrap(), "@renamed()");
    assert_fails(module.value(inner), &["`inner`", "deleted"]);
    assert!(matches!(module.value(block), Err(Error::Stale(_))));
    assert!(matches!(parse(CALLS).value(outer), Err(Error::Stale(_))));

    module.rename(outer, "inner").unwrap();
    assert!(matches!(module.value(inner), Err(Error::Stale(_))));
}

#[test]
fn a_value_is_asked_only_what_its_kind_has() {
    let mut module = parse(CALLS);
    let (g, inner) = (module.variables().unwrap()[0], module.functions().unwrap()[0]);
    let argument = module.value(inner).unwrap().arguments().unwrap()[0];
    assert_fails(module.value(g).unwrap().blocks(), &["not a function"]);
    assert_fails(module.value(inner).unwrap().operands(), &["not an instruction"]);
    assert_fails(module.set_linkage(argument, Linkage::Weak), &["not a global"]);
    assert_fails(module.optimize_function(g, &Passes::pipeline("dce"), None), &["not a function"]);
    assert_fails(module.add_attribute(inner, AttrKind::ByVal), &["byval", "argument"]);
}

#[test]
fn types_and_attributes_are_read() {
    let mut module = parse(CALLS);
    let inner = module.function("inner").unwrap().unwrap();
    module.add_attribute(inner, AttrKind::NoInline).unwrap();
    assert_eq!(
        module.value(inner).unwrap().attributes().unwrap(),
        [&["noinline"][..], &[], &["noundef"]]
    );
    let [pair] = &module.struct_types().unwrap()[..] else { panic!() };
    drop(module);
    assert_eq!(pair.ty, Type::named("pair"));
    assert_eq!(pair.structs.member(&pair.ty, 1).unwrap().to_string(), "<2 x half>");
}

/// Prunes a function written with `+p` and `-p` for the counting of `%p`. Returns what is left in the
/// same notation, and the counts.
fn prune(body: &str) -> (String, Pruned) {
    let line = |line: &str| match line.split_at(1) {
        ("+", object) => format!("call void @NRT_incref(ptr %{object})\n"),
        ("-", object) => format!("call void @NRT_decref(ptr %{object})\n"),
        _ if line == "raise" => "store ptr null, ptr %q, !numba_exception_output !{i1 1}\n".into(),
        _ => format!("{line}\n"),
    };
    let body: String = body.split("; ").map(line).collect();
    let mut module = parse(&format!(
        "declare void @NRT_incref(ptr)\ndeclare void @NRT_decref(ptr)\ndeclare void @use(ptr)
         define void @f(ptr %p, ptr %q, i1 %c) {{\n{body}}}"
    ));
    let pruned = module.prune_reference_counts(None, RefPruning::default()).unwrap();
    let text = module.to_text().unwrap();
    let calls =
        text.lines().filter_map(|line| line.trim().strip_prefix("call void @")?.strip_suffix(')'));
    let left = calls.collect::<Vec<_>>().join(" ");
    (
        left.replace("NRT_incref(ptr %", "+")
            .replace("NRT_decref(ptr %", "-")
            .replace("(ptr %", " "),
        pruned,
    )
}

const FORK: &str = "br i1 %c, label %a, label %b; a:";

#[test]
fn counts_cancel_within_blocks_and_across_them() {
    let none = Pruned::default();
    for (body, pruned) in [
        ("+p; -p; -q; +q; ret void".to_owned(), Pruned { within_block: 4, ..none }),
        (
            format!("+p; +q; {FORK}; br label %b; b:; -p; -q; ret void"),
            Pruned { diamond: 4, ..none },
        ),
        (format!("+p; {FORK}; -p; ret void; b:; -p; ret void"), Pruned { fanout: 3, ..none }),
        (
            format!("+p; {FORK}; -p; ret void; b:; raise; ret void"),
            Pruned { fanout_raise: 2, ..none },
        ),
    ] {
        assert_eq!(prune(&body), (String::new(), pruned), "{body}");
    }
}

#[test]
fn no_object_is_freed_sooner() {
    // `q` may be `p`, so its decrement has to wait for the use.
    let using = "-q; call void @use(ptr %p); -p; ret void";
    assert_eq!(prune(&format!("+p; {using}")).0, "use p -q");
    assert_eq!(prune(&format!("+p; br label %a; a:; {using}")).0, "use p -q");
    assert_eq!(prune("-q; +p; call void @use(ptr %p); ret void").0, "+p use p -q");
    for kept in [
        "+p; -q; br label %a; a:; -p; ret void".to_owned(),
        format!("+p; {FORK}; -q; br label %b; b:; -p; ret void"),
        format!("+p; {FORK}; -p; ret void; b:; ret void"),
        format!("+p; {FORK}; -p; ret void; b:; raise; -q; ret void"),
        format!("{FORK}; +p; br label %b; b:; -p; ret void"),
        "+p; br label %a; a:; -p; br i1 %c, label %a, label %b; b:; ret void".to_owned(),
        "br label %a; a:; +p; br i1 %c, label %a, label %b; b:; -p; ret void".to_owned(),
    ] {
        assert_eq!(prune(&kept).1, Pruned::default(), "{kept}");
    }
}
