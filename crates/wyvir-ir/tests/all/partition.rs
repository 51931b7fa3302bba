//! What the partitioner puts where. wyvir-llvm compiles and runs the parts.

use wyvir_ir::Module;
use wyvir_ir::bitcode::Form;
use wyvir_ir::partition::{Grain, Options, Part, Plan};
use wyvir_ir::text::parse;

/// A function of `size` instructions besides its calls. `head` is what comes before its parameters.
fn function(head: &str, size: usize, callees: &[&str]) -> String {
    let calls: String = callees.iter().map(|callee| format!("call void @{callee}()\n")).collect();
    format!("define {head}() {{\n{calls}{}ret void\n}}\n", "fence seq_cst\n".repeat(size))
}

fn names(module: &Module, part: Part<'_>, form: Form) -> Vec<String> {
    let contents = part.contents().filter(|it| it.1 == form);
    let mut names: Vec<_> = contents.map(|it| module[it.0].name().to_string()).collect();
    names.sort();
    names
}

fn owner<'a>(module: &'a Module, plan: &'a Plan, name: &str) -> Option<Part<'a>> {
    plan.parts(module).find(|&part| names(module, part, Form::Define).iter().any(|it| it == name))
}

fn by_function() -> Options {
    Options { grain: Grain::Function, ..Options::default() }
}

#[test]
fn a_small_module_stays_whole() {
    let module =
        parse(function("void @f", 500, &[]) + &function("internal void @g", 9, &[])).unwrap();
    let plan = Plan::new(&module, &Options::default());
    assert_eq!(plan.parts(&module).len(), 1);
    assert_eq!(names(&module, plan.part(&module, 0), Form::Define), ["f", "g"]);
    assert_eq!(plan.part(&module, 0).exports().len(), 1);
}

#[test]
fn only_small_callees_that_cannot_be_replaced_are_copied() {
    let callees = ["tiny", "small", "large", "replaceable", "forced"];
    let text = [
        function("internal void @tiny", 1, &[]),
        function("void @small", 1, &["tiny"]),
        function("internal void @large", 300, &[]),
        function("weak void @replaceable", 1, &[]),
        function("internal void @forced", 300, &[]).replacen("()", "() alwaysinline", 1),
        function("void @caller", 0, &callees),
    ];
    let module = parse(text.concat()).unwrap();
    let plan = Plan::new(&module, &by_function());
    let caller = owner(&module, &plan, "caller").unwrap();
    assert_eq!(names(&module, caller, Form::AvailableExternally), ["forced", "small", "tiny"]);
    assert_eq!(names(&module, caller, Form::Declare), ["large", "replaceable"]);
    assert!(owner(&module, &plan, "tiny").is_none());
    assert_eq!(*owner(&module, &plan, "large").unwrap().exports()[0].1, *b"large.part");

    let plan = Plan::new(&module, &Options { optimize: false, ..by_function() });
    let caller = owner(&module, &plan, "caller").unwrap();
    assert_eq!(names(&module, caller, Form::AvailableExternally), ["forced"]);
}

#[test]
fn lazy_parts_copy_a_larger_callee_only_if_it_is_meant_to_be_inlined() {
    let text = [
        function("internal void @plain", 30, &[]),
        function("internal void @hinted", 30, &[]).replacen("()", "() inlinehint", 1),
        function("linkonce_odr void @template", 30, &[]),
        function("void @caller", 0, &["plain", "hinted", "template"]),
    ];
    let module = parse(text.concat()).unwrap();
    let plan = Plan::new(&module, &by_function());
    let caller = owner(&module, &plan, "caller").unwrap();
    assert_eq!(names(&module, caller, Form::AvailableExternally), ["hinted", "template"]);
}

#[test]
fn what_nothing_reaches_is_left_out() {
    let text = [
        function("internal void @cycle", 99, &["cycle"]),
        function("linkonce_odr void @template", 99, &[]),
        function("void @public", 99, &[]),
        function("void @memcpy", 99, &[]),
        function("void @main", 99, &[]),
    ];
    let module = parse(text.concat()).unwrap();
    let defined = |options| {
        let plan = Plan::new(&module, &options);
        plan.parts(&module).flat_map(|it| names(&module, it, Form::Define)).collect::<Vec<_>>()
    };
    assert_eq!(defined(by_function()), ["public", "memcpy", "main"]);
    let exports = Some(vec!["main".into()]);
    assert_eq!(defined(Options { exports, ..by_function() }), ["memcpy", "main"]);
}

#[test]
fn a_variable_waits_with_a_function_only_if_no_other_can_see_it() {
    let text = "@own = internal global i8 0\n@shared = internal global i8 0\n@public = global i8 0
        define void @f() noinline {
          store ptr @own, ptr @shared
          store i8 1, ptr @public
          ret void
        }
        define ptr @g() {
          ret ptr @shared
        }";
    let module = parse(text).unwrap();
    let plan = Plan::new(&module, &by_function());
    assert_eq!(names(&module, plan.part(&module, 0), Form::Define), ["public", "shared"]);
    let part = owner(&module, &plan, "f").unwrap();
    assert_eq!(names(&module, part, Form::Define), ["f", "own"]);
    assert_eq!(part.exports().len(), 1);
}

#[test]
fn a_large_module_is_shared_out_with_each_helper_beside_its_only_caller() {
    let pair = |index| {
        function(&format!("internal void @helper{index}"), 100, &[])
            + &function(&format!("void @f{index}"), 100, &[&format!("helper{index}")])
    };
    let text: String = (0..100).map(pair).collect();
    let bitcode = || {
        let module = parse(&text).unwrap();
        let plan = Plan::new(&module, &Options::default());
        let total: usize = plan.parts(&module).map(|part| part.cost()).sum();
        let mut defined = 0;
        for part in plan.parts(&module) {
            assert!(part.cost() < total / 3);
            assert_eq!(names(&module, part, Form::Declare), [""; 0]);
            defined += names(&module, part, Form::Define).len();
        }
        assert_eq!(defined, 200);
        plan.parts(&module).map(|part| part.bitcode(false).unwrap()).collect::<Vec<_>>()
    };
    assert!(bitcode() == bitcode(), "the plan depends on the module alone");
}

#[test]
fn a_long_chain_of_calls_is_neither_recursed_along_nor_copied_whole() {
    const LENGTH: usize = 20_000;
    let link = |at| function(&format!("internal void @f{at}"), 0, &[&format!("f{}", at + 1)]);
    let mut text: String = (0..LENGTH).map(link).collect();
    text += &(function(&format!("void @f{LENGTH}"), 0, &[]) + &function("void @main", 0, &["f0"]));
    let module = parse(text).unwrap();
    let plan = Plan::new(&module, &by_function());
    assert!(plan.parts(&module).all(|part| part.contents().count() < LENGTH / 4));
}
