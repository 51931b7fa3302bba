use std::error::Error;

use wyvir::ir::attr::{AttrKind, AttrList, AttrSet, Attribute};
use wyvir::ir::builder::{Builder, Callee, Operand};
use wyvir::ir::constant::{ConstExpr, ConstKind, InlineAsm, Int};
use wyvir::ir::global::{
    ComdatKind, GlobalData, GlobalKind, Linkage, Sanitizers, TlsModel, UnnamedAddr, Visibility,
};
use wyvir::ir::instruction::{
    Alloca, CallConv, DebugKind, Flags, FloatPredicate, IntPredicate, Op, Ordering, RmwOp, TailKind,
};
use wyvir::ir::metadata::{Field, MdKind, Node, NodeKind};
use wyvir::ir::types::{FloatKind, FunctionType, StructName, StructType};
use wyvir::ir::{Align, Block, Constant, Func, Global, Instruction, Md, Module, Type, Value};

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", build()?);
    Ok(())
}

fn build() -> Result<Module, Box<dyn Error>> {
    let mut module = Module::new("<stdin>");
    module.source_filename = "quote\" backslash\\ newline\n".into();
    module.triple = "x86_64-unknown-linux-gnu".into();
    module.inline_asm = ".ascii \"\\\\\"\n".into();

    module.structs.define("pair", [Type::I32, Type::PTR]);
    if let Type::Named(name) = Type::named("odd \"type\"") {
        module.structs.set_body(name, StructType::new([Type::I8, Type::I64], true));
    }
    if let Type::Named(name) = Type::from(StructName::Number(0)) {
        module.structs.set_body(name, StructType::new([Type::Void; 0], false));
    }
    module.comdats.insert("group\n".into(), ComdatKind::Largest);

    let printf = module.declare_variadic("printf", Type::I32, &[Type::PTR])?;
    let gxx_personality_v0 = module.declare_variadic("__gxx_personality_v0", Type::I32, &[])?;
    let cxx_frame_handler3 = module.declare_variadic("__CxxFrameHandler3", Type::I32, &[])?;
    let llvm_read_register_i64 = module.declare(
        "llvm.read_register.i64",
        Type::I64,
        &[Type::Metadata],
    )?;
    let locate_func = module.declare("locate", Type::PTR, &[])?;
    let say_hi = module.declare("say \"hi\"\n", Type::I32, &[Type::I32, Type::PTR])?;
    let jumps = module.declare("jumps", Type::Void, &[Type::PTR])?;
    module[jumps].conv = CallConv::FAST;
    let block0 = module[jumps].body.add_block();
    let fn_block = module[jumps].body.add_block();
    let asm = module[jumps].body.add_block();
    let done = module[jumps].body.add_block();
    let values = module.declare(
        "values",
        Type::I32,
        &[Type::PTR, Type::vector(Type::F32, 2), Type::I16],
    )?;
    let itanium = module.declare("itanium", Type::Void, &[])?;
    let funclets = module.declare("funclets", Type::Void, &[])?;

    let a_b_c_d = module.global_constant(
        "a\"b\\c\nd",
        Type::array(Type::I8, 6),
        Constant::c_string(b"\"\\\n\xff{"),
    )?;
    module[a_b_c_d].linkage = Linkage::Private;
    module[a_b_c_d].unnamed_addr = Some(UnnamedAddr::Global);
    module[a_b_c_d].align = Align::new(1);

    let unnamed = module.global_variable(
        "",
        Type::from(StructName::Number(0)),
        Constant::zero(Type::from(StructName::Number(0))),
    )?;
    module[unnamed].set_address_space(1);
    module[unnamed].thread_local = Some(TlsModel::InitialExec);
    module[unnamed].section = "\n".into();

    let self_global = module.declare_global("self", Type::named("pair"))?;
    module[self_global].as_variable_mut().unwrap().constant = true;
    module[self_global].as_variable_mut().unwrap().sanitizers = Sanitizers::NO_SANITIZE_ADDRESS;
    module[self_global].comdat = Some("group\n".into());

    let aggregate = module.aggregate(Type::named("odd \"type\""), [1, 5000000000i64])?;
    let module_global = module.global_variable("module", Type::named("odd \"type\""), aggregate)?;
    module[module_global].as_variable_mut().unwrap().attrs = attrs_0();
    module[module_global].linkage = Linkage::Weak;
    module[module_global].visibility = Visibility::Hidden;

    let constant = module.constants.add(8i64);
    let address = module.constants.add(Constant {
        ty: Type::PTR,
        kind: ConstKind::Expr(Box::new(ConstExpr {
            inst: Instruction {
                flags: Flags::INBOUNDS,
                ..Instruction::new(
                    Op::Gep(Type::I8),
                    Type::PTR,
                    &[Value::from(self_global), constant],
                )
            },
            in_range: Some((0, 8)),
        }))
    });
    let aggregate_2 = module.aggregate(
        Type::structure([
            Type::Int(200),
            Type::F16,
            Type::Float(FloatKind::X86Fp80),
            Type::F64,
            Type::F32,
            Type::I1,
            Type::I128,
            Type::PTR,
            Type::I8,
        ]),
        [
            Operand::from(Constant::int(
                Type::Int(200),
                "-1000000000000000000000000000000000000000000".parse::<Int>().unwrap(),
            )),
            Operand::from(Constant::float(Type::F16, 1.0009765625)),
            Operand::from(Constant {
                ty: Type::Float(FloatKind::X86Fp80),
                kind: ConstKind::Float(0x4000c90fdaa22168c235),
            }),
            Operand::from(Constant { ty: Type::F64, kind: ConstKind::Float(0x7ff0000000000001) }),
            Operand::from(0.1f32),
            Operand::from(true),
            Operand::from(Constant::int(Type::I128, 18446744073709551616i128)),
            Operand::from(address),
            Operand::from(Constant::undef(Type::I8)),
        ],
    )?;
    module.global_variable(
        "numbers",
        Type::structure([
            Type::Int(200),
            Type::F16,
            Type::Float(FloatKind::X86Fp80),
            Type::F64,
            Type::F32,
            Type::I1,
            Type::I128,
            Type::PTR,
            Type::I8,
        ]),
        aggregate_2,
    )?;

    let aggregate_3 = module.aggregate(
        Type::array(Type::PTR, 1),
        [Constant {
            ty: Type::PTR,
            kind: ConstKind::BlockAddress { function: jumps.global(), block: fn_block },
        }],
    )?;
    let labels = module.global_variable("labels", Type::array(Type::PTR, 1), aggregate_3)?;
    module[labels].linkage = Linkage::Internal;

    let early = module.declare_global("early", Type::I8)?;

    let late = module.globals.add(GlobalData::new(
        "late",
        GlobalKind::Alias { ty: Type::I8, aliasee: Value::from(module_global) },
    ));

    module.globals.add(GlobalData::new(
        "chosen",
        GlobalKind::IFunc {
            ty: Type::function(Type::Void, [Type::Void; 0]),
            resolver: Value::from(locate_func),
        },
    ));

    let aggregate_4 = module.aggregate(Type::named("pair"), (-1, self_global))?;
    module[self_global].as_variable_mut().unwrap().initializer = Some(aggregate_4);
    module[early].kind = GlobalKind::Alias { ty: Type::I8, aliasee: Value::from(late) };
    module[printf].attrs = AttrList::new(AttrSet::EMPTY, AttrSet::EMPTY, &[attrs_noundef()]);
    module[llvm_read_register_i64].attrs = AttrList::new(attrs_2(), AttrSet::EMPTY, &[]);

    let custom_kind = module.metadata.kind("custom");
    let items = [
        module.int_metadata(2),
        module.metadata.string("Debug Info Version"),
        module.int_metadata(3),
    ];
    let debug_info_version_node = module.metadata.tuple(items);
    let node = Node::new(NodeKind::File)
        .with_md(Field::Filename, module.metadata.string("*/ \".c"))
        .with_md(Field::Directory, module.metadata.string("C:\\"));
    let file = module.metadata.add(node);
    let node = Node::new(NodeKind::CompileUnit)
        .distinct()
        .with(Field::Language, 0xc /* DW_LANG_C99 */)
        .with_md(Field::File, file)
        .with(Field::EmissionKind, 0x1 /* FullDebug */);
    let compile_unit = module.metadata.add(node);
    let generic_dinode = module.metadata.reserve();
    let items = [
        generic_dinode,
        module.metadata.string(b"\xff"),
        module.metadata.value(Value::from(self_global)),
    ];
    let node = Node::new(NodeKind::Generic)
        .distinct()
        .with(Field::Tag, 0x3 /* DW_TAG_entry_point */)
        .with_items(items);
    module.metadata.define(generic_dinode, node);
    let items = [module.metadata.string("rsp")];
    let rsp_node = module.metadata.tuple(items);
    module.metadata.named.insert("llvm.module.flags".into(), vec![debug_info_version_node]);
    module.metadata.named.insert("llvm.dbg.cu".into(), vec![compile_unit]);
    module.metadata.named.insert("odd\nname".into(), vec![generic_dinode]);
    module.metadata.named.insert("empty".into(), vec![]);
    module[unnamed].metadata.push(custom_kind, rsp_node);

    define_locate_func(&mut module, locate_func, jumps)?;
    define_say_hi(
        &mut module, say_hi, file, compile_unit, custom_kind, rsp_node, printf, a_b_c_d, jumps,
    )?;
    define_jumps(&mut module, jumps, fn_block, asm, done, block0)?;
    define_values(&mut module, values, llvm_read_register_i64, rsp_node)?;
    define_itanium(&mut module, itanium, gxx_personality_v0, self_global)?;
    define_funclets(&mut module, funclets, cxx_frame_handler3, itanium)?;
    Ok(module)
}

fn define_locate_func(
    module: &mut Module,
    locate_func: Func,
    jumps: Func,
) -> Result<(), Box<dyn Error>> {
    let mut b = module.build(locate_func);
    b.name(b.current_block(), "");

    let constant_2 = b.module_mut()
        .constants
        .add(Constant { ty: Type::PTR, kind: ConstKind::DsoLocalEquivalent(Value::from(jumps)) });
    b.ret(constant_2);
    b.finish()?;
    Ok(())
}

fn define_say_hi(
    module: &mut Module,
    say_hi: Func,
    file: Md,
    compile_unit: Md,
    custom_kind: MdKind,
    rsp_node: Md,
    printf: Func,
    a_b_c_d: Global,
    jumps: Func,
) -> Result<(), Box<dyn Error>> {
    module[say_hi].attrs = AttrList::new(
        attrs_0(),
        AttrSet::EMPTY,
        &[AttrSet::EMPTY, attrs_byval_pair_align_8()],
    );

    let node = Node::new(NodeKind::Enumerator)
        .with_md(Field::Name, module.metadata.string("all"))
        .with_md(
            Field::Value,
            module.int_metadata(Constant::int(Type::Int(65), 18446744073709551615i128)),
        )
        .with(Field::IsUnsigned, 1);
    let all_enumerator = module.metadata.add(node);
    let tuple = module.metadata.tuple([all_enumerator]);
    let node = Node::new(NodeKind::CompositeType)
        .with(Field::Tag, 0x4 /* DW_TAG_enumeration_type */)
        .with_md(Field::Name, module.metadata.string("e"))
        .with_md(Field::Size, module.int_metadata(64i64))
        .with_md(Field::Elements, tuple);
    let e_type = module.metadata.add(node);
    let tuple_2 = module.metadata.tuple([None, Some(e_type)]);
    let node = Node::new(NodeKind::SubroutineType).with_md(Field::Types, tuple_2);
    let subroutine_type = module.metadata.add(node);
    let say_subprogram = module.metadata.reserve();
    let node = Node::new(NodeKind::LocalVariable)
        .with_md(Field::Name, module.metadata.string("x"))
        .with_md(Field::Scope, say_subprogram)
        .with_md(Field::Type, e_type);
    let x_variable = module.metadata.add(node);
    let tuple_3 = module.metadata.tuple([x_variable]);
    let node = Node::new(NodeKind::Subprogram)
        .distinct()
        .with_md(Field::Name, module.metadata.string("say"))
        .with_md(Field::File, file)
        .with_md(Field::Type, subroutine_type)
        .with(Field::ThisAdjustment, 18446744073709551608)
        .with(Field::Flags, 0x103 /* Public | Prototyped */)
        .with(Field::SpFlags, 0x8 /* Definition */)
        .with_md(Field::Unit, compile_unit)
        .with_md(Field::RetainedNodes, tuple_3);
    module.metadata.define(say_subprogram, node);
    let expression = module.metadata.add(Node::expression(&[35, 4]));
    let node = Node::new(NodeKind::Location)
        .distinct()
        .with(Field::Line, 3)
        .with_md(Field::Scope, say_subprogram);
    let location = module.metadata.add(node);
    let expression_2 = module.metadata.add(Node::expression(&[4101, 0, 4101, 1, 34]));
    let id = module.metadata.reserve();
    module.metadata.define(id, Node::tuple([id]).distinct());
    module[say_hi.global()].metadata.push(MdKind::DBG, say_subprogram);

    let mut b = module.build(say_hi);
    let start = b.name(b.current_block(), "start");
    let exit = b.block("exit");
    let v = b.block("\n");
    let never = b.block("never");
    let b_value = b.name(b.param(0), "b");
    b.name(b.param(1), b"x\\\xff");

    let entry = b.named("entry").align(16).alloca(Type::I64);
    locate(&mut b, 1, 2, say_subprogram, None);
    let record = Instruction::new(
        Op::Debug { kind: DebugKind::Declare, list: false },
        Type::Void,
        &[Value::from(x_variable), Value::from(expression), entry],
    );
    b.emit(record);
    b.volatile().align(4).store(1, entry);
    b.set_location(location);
    b.store(Constant::int(Type::I8, 2), entry);
    b.set_location(None);
    b.br(v);

    b.switch_to(v);
    let next = b.named("next").phi(Type::I32);
    locate(&mut b, 1, 2, say_subprogram, None);
    let record = Instruction::new(
        Op::Debug { kind: DebugKind::Value, list: true },
        Type::Void,
        &[
            Value::from(x_variable),
            Value::from(expression_2),
            next,
            b.value(Constant::poison(Type::I32)),
        ],
    );
    let dbg_value = b.emit(record);
    b.set_location(None);
    let next_2 = b.named("Next").nuw().nsw().add(next, 1);
    b.attach(next_2, custom_kind, rsp_node);
    let v0 = b.flags(Flags::SAMESIGN).icmp(IntPredicate::Ult, next_2, b_value);
    let br_2 = b.cond_br(v0, v, exit);
    b.attach(br_2, MdKind::LOOP, id);

    b.switch_to(exit);
    locate(&mut b, 1, 2, say_subprogram, None);
    let printed = b.named("printed")
        .tail(TailKind::Tail)
        .attrs(AttrList::new(AttrSet::EMPTY, AttrSet::EMPTY, &[attrs_noundef()]))
        .call(printf, (a_b_c_d, next_2, 1i64, 0.5));
    b.set_location(None);
    b.bundle("tag", [1i8]).call(jumps, [Constant::zero(Type::PTR)]);
    b.ret(printed);

    b.switch_to(never);
    let cycle = b.named("cycle").xor(Constant::poison(Type::I32), -1);
    b.unreachable();
    b.add_incoming(next, 0, start);
    b.add_incoming(next, next_2, v);
    b.body_mut().set_operand(dbg_value, 3, next_2);
    b.body_mut().set_operand(cycle.as_inst().unwrap(), 0, cycle);
    b.finish()?;
    Ok(())
}

fn define_jumps(
    module: &mut Module,
    jumps: Func,
    fn_block: Block,
    asm: Block,
    done: Block,
    block0: Block,
) -> Result<(), Box<dyn Error>> {
    module[jumps].gc = Some("shadow-stack".into());

    let mut b = module.build(jumps);
    b.name(fn_block, "fn");
    b.name(asm, "asm");
    b.name(done, "done");
    let to = b.name(b.param(0), "to");

    b.switch_to(block0);
    b.indirect_br(to, &[fn_block]);

    b.switch_to(fn_block);
    b.switch(0i64, fn_block, [(5000000000i64, asm), (1, fn_block)]);

    b.switch_to(asm);
    b.call_br(
        InlineAsm {
            signature: FunctionType::new(Type::Void, [Type::Void; 0], false),
            text: "# \"$0\"".into(),
            constraints: "!i".into(),
            side_effects: true,
            align_stack: false,
            intel_dialect: false,
            unwind: false,
        },
        (),
        done,
        &[fn_block],
    );

    b.switch_to(done);
    b.call(Callee::indirect(Type::function(Type::Void, [Type::Void; 0]), to), ());
    b.ret_void();
    b.finish()?;
    Ok(())
}

fn define_values(
    module: &mut Module,
    values: Func,
    llvm_read_register_i64: Func,
    rsp_node: Md,
) -> Result<(), Box<dyn Error>> {
    module[values].attrs = AttrList::new(
        AttrSet::EMPTY,
        attrs_range_i32_0_9(),
        &[attrs_initializes_0_4()],
    );

    let mut b = module.build(values);
    b.name(b.current_block(), "");
    let p = b.name(b.param(0), "p");
    let v = b.name(b.param(1), "v");
    let n = b.name(b.param(2), "n");

    let record = Instruction::new(
        Op::Alloca(Box::new(Alloca { ty: Type::I8, align: Align::new(1).unwrap() })),
        Type::ptr_in(5),
        &[n],
    );
    b.named("far").emit(record);
    let field = b.named("field")
        .inbounds()
        .gep(Type::named("pair"), p, [Constant::int(Type::I1, -1), Constant::int(Type::I32, 1)]);
    b.named("old")
        .align(2)
        .syncscope("agent")
        .atomic_rmw(RmwOp::Add, field, Constant::int(Type::I16, 1), Ordering::AcqRel);
    let swap = b.named("swap")
        .flags(Flags::WEAK)
        .align(4)
        .cmpxchg(
            p,
            Constant::int(Type::I32, 0),
            Constant::int(Type::I32, 1),
            Ordering::SeqCst,
            Ordering::Monotonic,
        );
    b.syncscope("singlethread").fence(Ordering::Release);
    b.named("seen").align(4).atomic(Ordering::Acquire).load(Type::I32, p);
    let more = b.named("more").insert_value(swap, 3, &[0]);
    b.named("first").extract_value(more, &[0]);
    let constant_2 = b.module_mut().constants.add(1.5f32);
    let splat = b.module_mut()
        .constants
        .add(Constant { ty: Type::vector(Type::F32, 2), kind: ConstKind::Splat(constant_2) });
    let sum = b.named("sum").flags(Flags::NNAN | Flags::CONTRACT).fadd(v, splat);
    let aggregate_5 = b.module_mut()
        .aggregate(Type::vector(Type::I32, 2), (1, Constant::poison(Type::I32)))?;
    let mixed = b.named("mixed")
        .shuffle_vector(sum, Constant::poison(Type::vector(Type::F32, 2)), aggregate_5);
    let set = b.named("set").insert_element(mixed, -0.0f32, 1i8);
    let lane = b.named("lane").extract_element(set, 0i64);
    let minus = b.named("minus").fast().fneg(lane);
    let less = b.named("less").fcmp(FloatPredicate::Olt, 1.0f32, minus);
    let pick = b.named("pick").select(less, Constant::int(Type::Int(7), 1), -2);
    let wide = b.named("wide").flags(Flags::NNEG).zext(pick, Type::I32);
    b.named("stack").call(llvm_read_register_i64, [rsp_node]);
    b.named("rest").va_arg(p, Type::I32);
    let frozen = b.named("frozen").freeze(wide);
    b.ret(frozen);
    b.finish()?;
    Ok(())
}

fn define_itanium(
    module: &mut Module,
    itanium: Func,
    gxx_personality_v0: Func,
    self_global: Global,
) -> Result<(), Box<dyn Error>> {
    module[itanium].personality = Some(Value::from(gxx_personality_v0));

    let mut b = module.build(itanium);
    b.name(b.current_block(), "");
    let block1 = b.block("");
    let block2 = b.block("");

    b.invoke(itanium, (), block1, block2);

    b.switch_to(block1);
    b.ret_void();

    b.switch_to(block2);
    let aggregate_5 = b.module_mut().aggregate(Type::array(Type::PTR, 1), [self_global])?;
    let v3 = b.landing_pad(
        Type::structure([Type::PTR, Type::I32]),
        true,
        (Constant::zero(Type::PTR), aggregate_5),
    );
    b.resume(v3);
    b.finish()?;
    Ok(())
}

fn define_funclets(
    module: &mut Module,
    funclets: Func,
    cxx_frame_handler3: Func,
    itanium: Func,
) -> Result<(), Box<dyn Error>> {
    module[funclets].personality = Some(Value::from(cxx_frame_handler3));

    let mut b = module.build(funclets);
    b.name(b.current_block(), "");
    let dispatch = b.block("dispatch");
    let catch = b.block("catch");
    let clean = b.block("clean");
    let done_2 = b.block("done");

    b.invoke(itanium, (), done_2, dispatch);

    b.switch_to(dispatch);
    let switch = b.named("switch").catch_switch(None, &[catch], Some(clean));

    b.switch_to(catch);
    let pad_value = b.named("pad")
        .catch_pad(switch, (Constant::zero(Type::PTR), 64, Constant::zero(Type::PTR)));
    b.catch_ret(pad_value, done_2);

    b.switch_to(clean);
    let cleaning = b.named("cleaning").cleanup_pad(None, ());
    b.cleanup_ret(cleaning, None);

    b.switch_to(done_2);
    b.ret_void();
    b.finish()?;
    Ok(())
}

fn attrs_0() -> AttrSet {
    AttrSet::from_iter([Attribute::Flag(AttrKind::NoUnwind), Attribute::text("k\"ey", "val\\ue\n")])
}

fn attrs_noundef() -> AttrSet {
    AttrSet::from_iter([AttrKind::NoUndef])
}

fn attrs_2() -> AttrSet {
    AttrSet::from_iter([
        Attribute::Flag(AttrKind::NoCallback),
        Attribute::Flag(AttrKind::NoFree),
        Attribute::Flag(AttrKind::NoSync),
        Attribute::Flag(AttrKind::NoUnwind),
        Attribute::Flag(AttrKind::WillReturn),
        Attribute::Int(AttrKind::Memory, 1365),
    ])
}

fn attrs_byval_pair_align_8() -> AttrSet {
    AttrSet::from_iter([
        Attribute::Type(AttrKind::ByVal, Type::named("pair")),
        Attribute::Int(AttrKind::Align, 8),
    ])
}

fn attrs_range_i32_0_9() -> AttrSet {
    AttrSet::from_iter([Attribute::Range { bits: 32, lower: Int::from(0), upper: Int::from(9) }])
}

fn attrs_initializes_0_4() -> AttrSet {
    AttrSet::from_iter([Attribute::Ranges(Box::new([(0, 4)]))])
}

/// Gives the instructions that follow a place in the source.
fn locate(b: &mut Builder, line: u64, column: u64, scope: Md, inlined_at: Option<Md>) {
    let node = Node::new(NodeKind::Location)
        .with(Field::Line, line)
        .with(Field::Column, column)
        .with_md(Field::Scope, scope)
        .with_md(Field::InlinedAt, inlined_at);
    let location = b.module_mut().metadata.add(node);
    b.set_location(location);
}
