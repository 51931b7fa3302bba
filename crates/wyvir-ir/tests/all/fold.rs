//! Folding of what is not a plain number. Numbers are compared with the JIT in the `wyvir` crate.

use wyvir_ir::instruction::{BinaryOp, CastOp, Flags, IntPredicate};
use wyvir_ir::text::Printer;
use wyvir_ir::{BuildError, Constant, Module, Type, Value, fold};

#[track_caller]
fn folds(expected: &str, build: impl FnOnce(&mut Module) -> Result<Value, BuildError>) {
    let mut module = Module::new("test");
    let found = match build(&mut module) {
        Ok(value) => Printer::new(&module).value(None, value),
        Err(error) => error.message().into(),
    };
    assert_eq!(found, expected);
}

fn lanes(module: &mut Module) -> Value {
    module.aggregate(Type::vector(Type::I8, 2), [1, 2]).unwrap()
}

#[test]
fn what_is_undefined_is_poison() {
    folds("i32 poison", |m| fold::binary(m, BinaryOp::UDiv, 1, 0));
    folds("i32 poison", |m| fold::binary(m, BinaryOp::SRem, i32::MIN, -1));
    folds("i8 poison", |m| fold::binary(m, BinaryOp::Shl, 1i8, 8));
    folds("i8 poison", |m| fold::cast(m, CastOp::FpToSi, 128.0, Type::I8));
    folds("i8 -128", |m| fold::cast(m, CastOp::FpToSi, -128.9, Type::I8));
    folds("i8 0", |m| fold::cast(m, CastOp::FpToUi, -0.9, Type::I8));
    folds("float poison", |m| fold::fneg(m, Constant::poison(Type::F32)));
    folds("i32 2", |m| fold::select(m, false, Constant::poison(Type::I32), 2));
}

#[test]
fn vectors_fold_lane_by_lane() {
    let on_lanes = |expected, op: fn(&mut Module, Value) -> _| {
        folds(expected, |m| {
            let vector = lanes(m);
            op(m, vector)
        });
    };
    on_lanes("<2 x i8> <i8 6, i8 3>", |m, v| fold::binary(m, BinaryOp::UDiv, 6, v));
    on_lanes("<2 x i1> <i1 false, i1 true>", |m, v| fold::icmp(m, IntPredicate::Sgt, v, 1));
    on_lanes("i8 poison", |m, v| fold::extract_element(m, v, 2));
    on_lanes("<2 x i8> splat (i8 2)", |m, v| fold::insert_element(m, v, 2, 0));
    on_lanes("<3 x i8> <i8 2, i8 9, i8 1>", |m, v| {
        let mask = m.aggregate(Type::vector(Type::I32, 3), [1, 2, 0])?;
        fold::shuffle_vector(m, v, 9, mask)
    });
    let huge = Constant::zero(Type::scalable_vector(Type::I8, 1 << 30));
    folds("<vscale x 1073741824 x i8> splat (i8 5)", |m| fold::binary(m, BinaryOp::Add, huge, 5));
}

#[test]
fn a_bitcast_between_shapes_follows_the_byte_order() {
    for (layout, expected) in
        [("e", "i16 513"), ("E", "i16 258"), ("", "i16 bitcast (<2 x i8> <i8 1, i8 2> to i16)")]
    {
        folds(expected, |m| {
            m.layout = layout.parse().unwrap();
            let vector = lanes(m);
            fold::cast(m, CastOp::BitCast, vector, Type::I16)
        });
    }
}

#[test]
fn aggregates_are_taken_apart_and_rebuilt() {
    let ty = Type::structure([Type::F32, Type::array(Type::I8, 2)]);
    let expected = r#"{ float, [2 x i8] } { float 0.000000e+00, [2 x i8] c"\00A" }"#;
    folds(expected, |m| fold::insert_value(m, Constant::zero(&ty), 65, &[1, 1]));
    folds("i8 105", |m| fold::extract_value(m, Constant::c_string("hi"), &[1]));
    folds("`[3 x i8]` has no member 3", |m| fold::extract_value(m, Constant::c_string("hi"), &[3]));
}

#[test]
fn addresses_make_expressions_where_llvm_has_them() {
    let on_address = |expected, op| {
        folds(expected, |m| {
            let global = m.global_variable("g", Type::I8, 0)?;
            let address = fold::cast(m, CastOp::PtrToInt, global, Type::I64)?;
            fold::binary(m, op, address, 2)
        });
    };
    on_address("i64 add (i64 ptrtoint (ptr @g to i64), i64 2)", BinaryOp::Add);
    on_address("this `mul` cannot be computed until the program runs", BinaryOp::Mul);
    folds("ptr getelementptr inbounds (i8, ptr @.str, i32 1)", |m| {
        let text = m.c_string("hi");
        fold::gep(m, Flags::INBOUNDS, Type::I8, text, [1])
    });
}
