//! Edits, each given as the text before and the text after.

use wyvir_ir::edit::{EditError, Editor, Position, User, Users, View};
use wyvir_ir::instruction::{BinaryOp, Op};
use wyvir_ir::metadata::{Field, MdKind};
use wyvir_ir::text::parse;
use wyvir_ir::{BadHandle, Block, Global, Inst, Instruction, Module, Type, Use, Value};

type Outcome = Result<(), EditError>;

fn value(editor: &Editor, name: &str) -> Value {
    editor.body().value_named(name).unwrap()
}

fn inst(editor: &Editor, name: &str) -> Inst {
    value(editor, name).as_inst().unwrap()
}

fn block(editor: &Editor, name: &str) -> Block {
    value(editor, name).as_block().unwrap()
}

fn global(module: &Module, name: &str) -> Global {
    module.globals.named(name).unwrap()
}

/// Runs an edit of `@f`.
fn in_f(edit: impl FnOnce(&mut Editor) -> Outcome) -> impl FnOnce(&mut Module) -> Outcome {
    |module| edit(&mut module.edit(module.function("f").unwrap())?)
}

#[track_caller]
fn assert_becomes(before: &str, edit: impl FnOnce(&mut Module) -> Outcome, after: &str) {
    let mut module = parse(before).unwrap();
    edit(&mut module).unwrap();
    assert_eq!(module.to_string(), parse(after).unwrap().to_string());
    module.verify().unwrap();
    wyvir_ir::bitcode::write(&module).unwrap();
}

/// The message of an edit that must fail and change nothing.
#[track_caller]
fn refusal(text: &str, edit: impl FnOnce(&mut Module) -> Outcome) -> String {
    let mut module = parse(text).unwrap();
    let before = module.to_string();
    let error = edit(&mut module).unwrap_err();
    assert_eq!(module.to_string(), before);
    error.to_string()
}

const LOOP: &str = "define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  %last = phi i32 [ %i, %loop ]
  ret i32 %last
}";

const SWITCH: &str = "define i32 @f(i32 %n) {
entry:
  switch i32 %n, label %other [ i32 1, label %join  i32 2, label %join ]
other:
  %twice = shl i32 %n, 1
  br label %join
join:
  %result = phi i32 [ 7, %entry ], [ %twice, %other ], [ 7, %entry ]
  ret i32 %result
}";

const DEBUG: &str = r#"@g = global i32 0
define i32 @f(i32 %x) !dbg !3 {
entry:
  %slot = alloca i32, !DIAssignID !10
    #dbg_assign(i32 %x, !5, !DIExpression(), !10, ptr %slot, !DIExpression(), !7)
  %dead = add i32 %x, 1, !dbg !7
    #dbg_value(i32 %dead, !5, !DIExpression(), !7)
    #dbg_value(ptr @g, !5, !DIExpression(), !7)
  %inlined = mul i32 %x, %x, !dbg !9
  ret i32 %inlined, !dbg !7
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !11, unit: !0, retainedNodes: !{!5})
!4 = distinct !DILexicalBlock(scope: !3, file: !1, line: 2)
!5 = !DILocalVariable(name: "y", scope: !4, file: !1, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 3, scope: !4)
!8 = distinct !DISubprogram(name: "square", file: !1, type: !11, unit: !0)
!9 = !DILocation(line: 9, scope: !8, inlinedAt: !7)
!10 = distinct !DIAssignID()
!11 = !DISubroutineType(types: !{})"#;

#[test]
fn a_view_names_the_operands() {
    let mut module = parse(LOOP).unwrap();
    let editor = module.edit(module.function("f").unwrap()).unwrap();
    let body = editor.body();
    let branch = &body[body.terminator(block(&editor, "loop")).unwrap()];
    let View::CondBr { condition, then, otherwise } = branch.view() else { panic!() };
    let names = [condition, then.into(), otherwise.into()].map(|it| body.name(it));
    assert_eq!(names, ["done", "exit", "loop"]);

    let swapped = Instruction::new(Op::Br, Type::Void, &[then.into(), condition, then.into()]);
    let short = Instruction::new(Op::Binary(BinaryOp::Add), Type::I1, &[condition]);
    assert!(matches!((swapped.view(), short.view()), (View::Malformed, View::Malformed)));
}

#[test]
fn instructions_go_as_early_or_as_late_as_they_may() {
    let edit = in_f(|it| {
        let (n, header) = (value(it, "n"), block(it, "loop"));
        for (name, position) in
            [("early", Position::Start(header)), ("late", Position::End(header))]
        {
            let new = it.insert(position, Instruction::new(Op::Freeze, Type::I32, &[n]))?;
            it.rename(new, name)?;
        }
        let phi = it.insert(Position::End(header), Instruction::new(Op::Phi, Type::I32, &[]))?;
        it.add_incoming(phi, n, block(it, "entry"))?;
        it.add_incoming(phi, phi, header)?;
        it.move_to(inst(it, "early"), Position::After(inst(it, "early")))?;
        it.move_to(inst(it, "late"), Position::Start(block(it, "exit")))
    });
    let added = "%0 = phi i32 [ %n, %entry ], [ %0, %loop ]  %early = freeze i32 %n  %next =";
    assert_becomes(
        LOOP,
        edit,
        &LOOP.replace("%next =", added).replace("ret", "%late = freeze i32 %n ret"),
    );
}

#[test]
fn an_instruction_that_does_not_fit_its_place_or_its_operands_is_refused() {
    let before_phi = in_f(|it| it.move_to(inst(it, "next"), Position::Before(inst(it, "i"))));
    assert!(refusal(LOOP, before_phi).starts_with("`add` cannot stand before `%i`"));
    let late_phi = in_f(|it| it.move_to(inst(it, "i"), Position::After(inst(it, "next"))));
    assert!(refusal(LOOP, late_phi).starts_with("`phi` cannot stand after `%next`"));
    let second_end = in_f(|it| {
        let end = Instruction::new(Op::Unreachable, Type::Void, &[]);
        it.insert(Position::End(block(it, "exit")), end).map(drop)
    });
    assert!(refusal(LOOP, second_end).starts_with("`unreachable` cannot stand before the `ret`"));
    let mixed = in_f(|it| {
        let operands = [value(it, "i"), value(it, "done")];
        let add = Instruction::new(Op::Binary(BinaryOp::Add), Type::I32, &operands);
        it.insert(Position::End(block(it, "exit")), add).map(drop)
    });
    assert!(refusal(LOOP, mixed).contains("`i32` and `i1`"));
    let retyped = in_f(|it| it.replace_all_uses(value(it, "i"), value(it, "done")));
    assert_eq!(
        refusal(LOOP, retyped),
        "cannot replace a value of type `i32` with one of type `i1`"
    );
    let missing =
        in_f(|it| it.set_operand(Use { user: inst(it, "next"), operand: 2 }, value(it, "n")));
    assert_eq!(refusal(LOOP, missing), "`%next` has no operand 2");
}

#[test]
fn a_replacement_may_be_made_from_what_it_replaces() {
    let edit = in_f(|it| {
        let next = inst(it, "next");
        let freeze = Instruction::new(Op::Freeze, Type::I32, &[next.into()]);
        let frozen = it.insert(Position::After(next), freeze)?;
        assert!(matches!(it.replace(next, frozen), Err(EditError::StillUsed { .. })));
        it.replace_all_uses(next, frozen)
    });
    let after = LOOP.replace("%next,", "%0,").replace("%done =", "%0 = freeze i32 %next %done =");
    assert_becomes(LOOP, edit, &after);
}

#[test]
fn what_is_used_is_not_erased_but_debug_records_keep_nothing_alive() {
    let used = in_f(|it| it.erase(inst(it, "next")).map(drop));
    assert_eq!(refusal(LOOP, used), "cannot erase `%next`: it is still used by `%i`");
    let cycle = in_f(|it| {
        for (name, zero) in [("done", it.constant(true)), ("last", it.constant(0))] {
            it.replace(inst(it, name), zero)?;
        }
        it.erase_many([inst(it, "i"), inst(it, "next")])
    });
    let after = "define i32 @f(i32 %n) {
        entry: br label %loop  loop: br i1 true, label %exit, label %loop  exit: ret i32 0 }";
    assert_becomes(LOOP, cycle, after);

    let after = DEBUG.replace("%dead = add i32 %x, 1, !dbg !7", "").replace("%dead", "poison");
    assert_becomes(DEBUG, in_f(|it| it.erase(inst(it, "dead")).map(drop)), &after);
    let after = DEBUG.replace("@g = global i32 0", "").replace("@g", "poison");
    assert_becomes(DEBUG, |it| it.erase_global(global(it, "g")), &after);
}

#[test]
fn stale_and_foreign_handles_are_reported_by_every_edit() {
    let [mut module, mut twin] = [LOOP; 2].map(|text| parse(text).unwrap());
    let [func, foreign_func] = [&module, &twin].map(|it| it.function("f").unwrap());
    let twin = twin.edit(foreign_func).unwrap();
    let mut editor = module.edit(func).unwrap();
    let (live, home) = (inst(&editor, "i"), block(&editor, "loop"));
    let end = Instruction::new(Op::Unreachable, Type::Void, &[]);
    let stale_block = editor.add_block("gone");
    let stale = editor.insert(Position::End(stale_block), end.clone()).unwrap();
    editor.erase_blocks([stale_block]).unwrap();

    let before = editor.module().to_string();
    for (bad, bad_block) in [(stale, stale_block), (inst(&twin, "next"), block(&twin, "exit"))] {
        let uses_bad = Instruction::new(Op::Freeze, Type::I32, &[bad.into()]);
        let outcomes = [
            editor.insert(Position::End(home), uses_bad).map(drop),
            editor.insert(Position::After(bad), end.clone()).map(drop),
            editor.move_to(bad, Position::End(home)),
            editor.move_to(live, Position::Start(bad_block)),
            editor.set_operand(Use { user: bad, operand: 0 }, live),
            editor.set_operand(Use { user: live, operand: 0 }, bad),
            editor.replace_all_uses(bad, live),
            editor.replace_all_uses(live, bad),
            editor.replace(bad, live),
            editor.replace(live, bad),
            editor.rename(bad, "x"),
            editor.erase(bad).map(drop),
            editor.erase_many([bad]),
            editor.erase_blocks([bad_block]),
            editor.split_block(bad, "").map(drop),
            editor.split_edge(home, bad_block, "").map(drop),
            editor.set_terminator(bad_block, end.clone()).map(drop),
            editor.add_incoming(live, live, bad_block),
        ];
        for (position, outcome) in outcomes.into_iter().enumerate() {
            let Err(EditError::Handle(found)) = outcome else { panic!("{position}: {outcome:?}") };
            assert_eq!(matches!(found, BadHandle::Erased(_)), bad == stale);
        }
    }
    let foreign = Err(EditError::Handle(BadHandle::Foreign("global")));
    assert_eq!(module.edit(foreign_func).map(drop), foreign);
    assert_eq!(module.clone_function(foreign_func, "").map(drop), foreign);
    assert_eq!(module.erase_global(foreign_func), foreign);
    assert_eq!(module.replace_all_uses(func, foreign_func), foreign);
    assert_eq!(module.users(foreign_func), Err(BadHandle::Foreign("global")));
    assert_eq!(module.to_string(), before);
}

#[test]
fn splitting_a_block_keeps_the_phis_right() {
    let split = in_f(|it| it.split_block(inst(it, "done"), "tail").map(drop));
    let after =
        LOOP.replace("%loop ]", "%tail ]").replace("%done =", "br label %tail tail: %done =");
    assert_becomes(LOOP, split, &after);
    let at_phi = in_f(|it| it.split_block(inst(it, "i"), "").map(drop));
    assert_eq!(refusal(LOOP, at_phi), "cannot split a block at `%i`: `phi` must stay at its start");
}

#[test]
fn splitting_an_edge_joins_its_copies() {
    let split = in_f(|it| it.split_edge(block(it, "entry"), block(it, "join"), "via").map(drop));
    let after = SWITCH
        .replace(
            "label %join  i32 2, label %join ]",
            "label %via i32 2, label %via ] via: br label %join",
        )
        .replace(
            "[ 7, %entry ], [ %twice, %other ], [ 7, %entry ]",
            "[ 7, %via ], [ %twice, %other ]",
        );
    assert_becomes(SWITCH, split, &after);
    let backwards = in_f(|it| it.split_edge(block(it, "join"), block(it, "entry"), "").map(drop));
    assert_eq!(refusal(SWITCH, backwards), "there is no edge from `%join` to `%entry`");
}

#[test]
fn a_folded_branch_leaves_blocks_to_remove() {
    let fold = in_f(|it| {
        let jump = Instruction::new(Op::Br, Type::Void, &[value(it, "join")]);
        it.set_terminator(block(it, "entry"), jump)?;
        assert_eq!(it.remove_unreachable_blocks()?, 1);
        Ok(())
    });
    let after = "define i32 @f(i32 %n) {
        entry: br label %join  join: %result = phi i32 [ 7, %entry ]  ret i32 %result }";
    assert_becomes(SWITCH, fold, after);
    let reachable = in_f(|it| it.erase_blocks([block(it, "other")]));
    let message = "cannot erase `%other`: it is still used by the `switch` in `%entry`";
    assert_eq!(refusal(SWITCH, reachable), message);
}

#[test]
fn the_address_of_a_removed_block_stays_a_pointer() {
    assert_becomes(
        "@p = global ptr blockaddress(@f, %dead) define void @f() { ret void dead: br label %dead }",
        in_f(|it| it.remove_unreachable_blocks().map(drop)),
        "@p = global ptr inttoptr (i32 1 to ptr) define void @f() { ret void }",
    );
}

#[test]
fn random_edits_of_control_flow_keep_a_function_valid() {
    for seed in 0..100 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut module = parse([LOOP, SWITCH, DEBUG][seed as usize % 3]).unwrap();
        let mut func = module.function("f").unwrap();
        for _ in 0..30 {
            let mut editor = module.edit(func).unwrap();
            let body = editor.body();
            let at = rng.choice(Vec::from_iter(body.all_insts())).unwrap();
            let from = body.block_of(at).unwrap();
            match (rng.u8(..12), rng.choice(Vec::from_iter(body.successors(from)))) {
                (0, Some(to)) => {
                    let jump = Instruction::new(Op::Br, Type::Void, &[to.into()]);
                    editor.set_terminator(from, jump).unwrap();
                }
                (1..4, Some(to)) => _ = editor.split_edge(from, to, "edge").unwrap(),
                (4..7, _) if body[at].op != Op::Phi => _ = editor.split_block(at, "").unwrap(),
                (7..9, _) if !body[at].op.is_terminator() => _ = editor.erase(at),
                (9, _) => {
                    let copy = module.clone_function(func, "f").unwrap().func;
                    module.verify().unwrap();
                    module.erase_global(std::mem::replace(&mut func, copy)).unwrap();
                }
                _ => _ = editor.remove_unreachable_blocks().unwrap(),
            }
            module.verify().unwrap_or_else(|error| panic!("seed {seed}: {error}\n{module}"));
        }
    }
}

const USED_EVERYWHERE: &str = "@old = global i64 0
@new = global i64 1
@table = global { ptr, [1 x ptr] } { ptr @new, [1 x ptr] [ptr getelementptr (i8, ptr @old, i64 4)] }
@alias = alias i64, ptr @old
define i64 @f() prefix ptr @old {
  store i64 1, ptr @old, !note !0
  ret i64 ptrtoint (ptr @old to i64), !note !1
}
!0 = !{ptr @old}
!1 = !{ptr @new}";

#[test]
fn users_are_found_through_constants() {
    let module = parse(USED_EVERYWHERE).unwrap();
    let old = global(&module, "old");
    let users = module.users(old).unwrap();
    let describe = |user: &User| match *user {
        User::Inst(func, at) => format!("{} {}", module[func].body[at.user].op.name(), at.operand),
        User::Global(global) => module[global].name().to_string(),
        User::Metadata(_) => "metadata".into(),
    };
    let found: Vec<String> = users.iter().map(describe).collect();
    assert_eq!(found, ["store 1", "ret 0", "table", "alias", "f", "metadata"]);
    assert_eq!(Users::new(&module).of(old), users);
}

#[test]
fn a_global_is_replaced_everywhere_and_then_can_be_erased() {
    let erase = |it: &mut Module| it.erase_global(global(it, "old"));
    assert!(
        refusal(USED_EVERYWHERE, erase).starts_with("cannot erase `@old`: it is still used by")
    );
    let replace = |it: &mut Module| {
        it.replace_all_uses(global(it, "old"), global(it, "new"))?;
        erase(it)
    };
    let after = USED_EVERYWHERE.replace("@old = global i64 0", "").replace("@old", "@new");
    assert_becomes(USED_EVERYWHERE, replace, &after);

    let swap = |it: &mut Module| {
        let [a, b] = ["a", "b"].map(|name| Value::from(global(it, name)));
        it.replace_many([(a, b), (b, a)])
    };
    let text =
        |first, second| format!("@a = global ptr {first} @b = global [1 x ptr] [ptr {second}]");
    assert_becomes(&text("@a", "@b"), swap, &text("@b", "@a"));
}

#[test]
fn replacing_the_members_of_a_table_one_by_one_makes_one_constant_each() {
    let globals: String = (0..20).map(|it| format!("@g{it} = global i8 0\n")).collect();
    let members = Vec::from_iter((0..20).map(|it| format!("ptr @g{it}"))).join(", ");
    let mut module = parse(format!("{globals} @table = global [20 x ptr] [{members}]")).unwrap();
    let before = module.constants.capacity();
    for member in 0..20 {
        let old = global(&module, &format!("g{member}"));
        module.replace_all_uses(old, global(&module, "table")).unwrap();
    }
    assert_eq!(module.constants.capacity(), before + 20);
}

#[test]
fn functions_that_call_only_each_other_are_erased_together() {
    let text = "define void @f() { call void @g() ret void }
        define void @g() { call void @f() call void @g() ret void }
        !all = !{!0}  !0 = !{ptr @f, i32 1}";
    let message = "cannot erase `@f`: it is still used by the `call` in an unnamed block of `@g`";
    assert_eq!(refusal(text, |it| it.erase_global(global(it, "f"))), message);
    let both = |it: &mut Module| it.erase_globals(["f", "g", "f"].map(|name| global(it, name)));
    assert_becomes(text, both, "!all = !{!0}  !0 = !{null, i32 1}");
}

#[test]
fn a_clone_has_its_own_handles_and_local_debug_info() {
    let mut module = parse(DEBUG).unwrap();
    let func = module.function("f").unwrap();
    let cloned = module.clone_function(func, "copy").unwrap();
    module.verify().unwrap();
    let text = module.to_string();
    let count = |kind: &str| text.matches(&format!("!DI{kind}(")).count();
    let kinds = ["Subprogram", "LexicalBlock", "LocalVariable", "Location", "AssignID"];
    assert_eq!(kinds.map(count), [3, 2, 2, 4, 2]);
    assert_eq!(["CompileUnit", "BasicType"].map(count), [1, 1]);

    let (body, copy) = (&module[func].body, &module[cloned.func].body);
    let original = body.value_named("dead").unwrap();
    assert_eq!(copy.check(original), Err(BadHandle::Foreign("instruction")));
    let counterpart = cloned.counterpart(original).unwrap();
    assert_eq!(copy.name(counterpart), "dead");
    let scope = |md| module.metadata.node(md).unwrap().md(Field::Scope);
    let subprogram = scope(scope(copy.location(counterpart.as_inst().unwrap())));
    assert_eq!(subprogram, module[cloned.func.global()].metadata.get(MdKind::DBG));
}

#[test]
fn a_clone_jumps_to_its_own_blocks() {
    let jump = |name| {
        format!(
            "define void @{name}() {{ indirectbr ptr blockaddress(@{name}, %to), [label %to] to: ret void }}"
        )
    };
    let clone = |it: &mut Module| it.clone_function(it.function("f").unwrap(), "g").map(drop);
    assert_becomes(&jump("f"), clone, &(jump("f") + &jump("g")));
    assert_eq!(
        refusal(&(jump("f") + "@table = global ptr blockaddress(@f, %to)"), clone),
        "cannot clone `@f`: `@table` holds the address of one of its blocks"
    );
}
