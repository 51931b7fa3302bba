//! Random built modules survive print and parse, and write and read, and LLVM accepts them.
//!
//! Operands are drawn blindly and only what the builder lets through is kept, so this also shows that
//! it lets through nothing that LLVM refuses, and that a refusal leaves no trace.

use fastrand::Rng;
use wyvir::constant::ConstKind;
use wyvir::debug_info::{Encoding, Language};
use wyvir::prelude::*;
use wyvir::types::FloatKind;
use wyvir::{bitcode, text};

use crate::pick;

fn name(rng: &mut Rng) -> &'static [u8] {
    pick(
        rng,
        &[&b""[..], b"", b"x", b"7", b"a.b", b"q\"uo\\te", b"line\n", b"\xff", "é".as_bytes()],
    )
}

fn scalar_type(rng: &mut Rng) -> Type {
    match rng.u8(..10) {
        0..=4 => Type::Int(pick(rng, &[1, 8, 16, 32, 32, 64, 64, 33, 200])),
        5..=7 => Type::Float(pick(rng, FloatKind::ALL)),
        _ => Type::ptr_in(pick(rng, &[0, 0, 0, 5])),
    }
}

fn any_type(rng: &mut Rng, module: &mut Module) -> Type {
    let kind = rng.u8(..12);
    let mut fields = || Vec::from_iter((0..rng.u8(..3)).map(|_| any_type(rng, module)));
    match kind {
        0 => Type::structure(fields()),
        1 => Type::packed_structure(fields()),
        2 => {
            let fields = fields();
            let name = format!("s {}", module.structs.iter().len());
            module.structs.define(name, fields)
        }
        3 => Type::array(any_type(rng, module), rng.u64(..4)),
        4 | 5 => Type::vector(scalar_type(rng), pick(rng, &[2, 2, 3])),
        _ => scalar_type(rng),
    }
}

/// The globals other than intrinsics, which have no address.
fn addressable(module: &Module) -> Vec<Global> {
    module.globals.iter().filter(|it| !it.1.name().starts_with(b"llvm.")).map(|it| it.0).collect()
}

fn constant(rng: &mut Rng, module: &mut Module, ty: &Type) -> Value {
    let global = rng.choice(addressable(module));
    let members = match (ty, module.structs.body(ty)) {
        (Type::Array(array), _) => vec![array.element.clone(); array.len as usize],
        (Type::Vector(vector), _) => vec![vector.element.clone(); vector.len as usize],
        (_, body) => body.map_or(Vec::new(), |body| body.fields.to_vec()),
    };
    let constant = match (rng.u8(..12), ty, global) {
        (0, ..) => Constant::zero(ty),
        (1, ..) => Constant::undef(ty),
        (2, ..) => Constant::poison(ty),
        (3, Type::Int(64), Some(global)) => {
            return wyvir::fold::cast(module, CastOp::PtrToInt, global, ty).unwrap();
        }
        (_, Type::Ptr { space: 0, .. }, Some(global)) => return global.into(),
        (_, Type::Ptr { .. }, _) => Constant::zero(ty),
        (_, Type::Int(_), _) => Constant::int(ty, rng.i128(..) >> rng.u32(..128)),
        (3..=6, Type::Float(FloatKind::Half | FloatKind::BFloat), _) => {
            Constant { ty: ty.clone(), kind: ConstKind::Float(rng.u16(..).into()) }
        }
        (_, Type::Float(_), _) => Constant::float(ty, f64::from_bits(rng.u64(..))),
        _ => Constant::aggregate(
            ty,
            Vec::from_iter(members.iter().map(|it| constant(rng, module, it))),
        ),
    };
    module.constants.add(constant)
}

struct Generator<'a> {
    b: Builder<'a>,
    rng: &'a mut Rng,
    types: &'a [Type],
    /// The values that dominate the builder's position.
    values: Vec<Value>,
}

impl Generator<'_> {
    fn value_of(&mut self, ty: &Type) -> Value {
        let known = Vec::from_iter(self.values.iter().filter(|&&it| self.b.type_of(it) == *ty));
        match self.rng.choice(known) {
            Some(&value) if self.rng.u8(..4) > 0 => value,
            _ => constant(self.rng, self.b.module_mut(), ty),
        }
    }

    fn instruction(&mut self) {
        let (ty, to) = (pick(self.rng, self.types), pick(self.rng, self.types));
        let (x, y, other) = (self.value_of(&ty), self.value_of(&ty), self.value_of(&to));
        let (pointer, flag, lane) =
            (self.value_of(&Type::PTR), self.value_of(&Type::I1), self.value_of(ty.scalar()));
        let module = self.b.module();
        let functions = addressable(module).into_iter().filter_map(|it| module.globals.as_func(it));
        let callee = pick(self.rng, &Vec::from_iter(functions));
        let params = self.b.module()[callee].signature().params.clone();
        let args = Vec::from_iter(params.iter().map(|ty| self.value_of(ty)));
        let rng = &mut *self.rng;
        let built = self.b.checked(|b| {
            match rng.u8(..10) {
                0 | 1 => b.flags(pick(rng, &Flags::KEYWORDS[..17]).0),
                2 => b.align(1 << rng.u8(..8)),
                3 => b
                    .atomic(pick(rng, Ordering::ALL))
                    .syncscope(pick(rng, &["", "singlethread", "agent"])),
                _ => b.named(name(rng)),
            };
            let [ordering, failure] = [(); 2].map(|()| pick(rng, Ordering::ALL));
            match rng.u8(..28) {
                0..=3 => b.binary(pick(rng, BinaryOp::ALL), x, y),
                4..=8 => b.cast(pick(rng, &CastOp::ALL[..13]), x, to),
                9 => b.icmp(pick(rng, IntPredicate::ALL), x, y),
                10 => b.fcmp(pick(rng, FloatPredicate::ALL), x, y),
                11 => b.select(flag, x, y),
                12 => b.fneg(x),
                13 => b.freeze(x),
                14 => b.alloca_array(ty, other),
                15 => b.load(ty, pointer),
                16 => b.store(x, pointer).into(),
                17 => b.gep(ty, pointer, (other, rng.u8(..2))),
                18 => b.atomic_rmw(pick(rng, RmwOp::ALL), pointer, x, ordering),
                19 => b.cmpxchg(pointer, x, y, ordering, failure),
                20 => b.fence(ordering).into(),
                21 => b.extract_value(x, &[rng.u32(..2)]),
                22 => b.insert_value(x, other, &[rng.u32(..2)]),
                23 => b.extract_element(x, other),
                24 => b.insert_element(x, lane, rng.u8(..2)),
                25 => b.shuffle(x, y, &[rng.u32(..5), 1, 0]),
                26 => b.intrinsic(pick(rng, &["smax", "copysign", "uadd.with.overflow"]), [x, y]),
                _ => b.call(callee, args),
            }
        });
        self.values.extend(built.ok().filter(|&value| !self.b.type_of(value).is_void()));
    }

    fn statements(&mut self, depth: u32) {
        let known = self.values.len();
        for _ in 0..self.rng.u8(..25) {
            if depth > 1 || self.rng.u8(..8) > 0 {
                self.instruction();
                continue;
            }
            let ty = pick(self.rng, self.types);
            let (variable, condition) = (self.b.variable(&ty), self.value_of(&Type::I1));
            let (value, is_loop) = (self.value_of(&ty), self.rng.bool());
            if is_loop {
                let id = self.b.module_mut().loop_id(&[("mustprogress", None)]);
                self.b.begin_loop();
                self.b.set_loop_metadata(id);
                self.b.break_if(condition);
            } else {
                self.b.begin_if(condition);
            }
            self.statements(depth + 1);
            self.b.set(variable, value);
            if is_loop {
                self.b.end_loop()
            } else {
                self.b.end_if()
            }
            self.values.push(self.b.get(variable));
        }
        self.values.truncate(known);
    }
}

fn random_module(seed: u64) -> Module {
    let (rng, mut module) = (&mut Rng::with_seed(seed), Module::new("random"));
    let types = Vec::from_iter((0..5).map(|_| any_type(rng, &mut module)));
    for _ in 0..4 {
        let ty = pick(rng, &types);
        let initial = constant(rng, &mut module, &ty);
        if let Ok(global) = module.global_variable(name(rng), ty, initial) {
            module[global].linkage =
                pick(rng, &[Linkage::External, Linkage::Private, Linkage::Weak]);
            _ = module.alias(name(rng), global);
        }
    }
    let debug = rng.bool().then(|| {
        let file = module.debug().file("random.c", name(rng));
        (file, module.debug().unit(file, Language::C11, name(rng), true))
    });
    for line in 1..4 {
        let (ret, params) = (pick(rng, &types), &types[..rng.usize(..5)]);
        let mut b = module.define(format!("f {line}"), &ret, params);
        let values =
            Vec::from_iter((0..params.len()).map(|index| b.name(b.param(index), name(rng))));
        if let Some((file, unit)) = debug {
            let int = b.debug().basic_type("int", 32, Encoding::Signed);
            let signature = b.debug().function_type(int, &[]);
            let scope = b.debug_function(unit, name(rng), file, line, signature);
            let local = b.debug().local(name(rng), scope, line, int);
            b.locate(scope, line, rng.u32(..80));
            b.debug_value(local, values.first().copied().unwrap_or(b.func().into()));
        }
        let mut generator = Generator { b, rng, types: &types, values };
        generator.statements(0);
        let result = generator.value_of(&ret);
        generator.b.ret(result);
        generator.b.finish().unwrap();
    }
    module
}

/// Text without the comment that names the module, which neither format keeps.
#[track_caller]
fn assert_same(built: &str, other: &str, context: &str) {
    let [built, other] =
        [built, other].map(|text| text.lines().skip_while(|line| line.starts_with(';')));
    let end = || std::iter::once("the end");
    built.chain(end()).zip(other.chain(end())).for_each(|(a, b)| assert_eq!(a, b, "{context}"));
}

fn for_each_module(check: impl Fn(&Module, &str, &str)) {
    let mut instructions = 0;
    for seed in 0..200 {
        let module = random_module(seed);
        instructions +=
            module.globals.functions().map(|it| it.1.body.all_insts().count()).sum::<usize>();
        module.verify().unwrap_or_else(|errors| panic!("seed {seed}: {errors}"));
        check(&module, &module.to_string(), &format!("seed {seed}"));
    }
    assert!(instructions > 10_000, "only {instructions} were kept");
}

#[test]
fn they_survive_print_and_parse() {
    for_each_module(|_, printed, seed| {
        let parsed = text::parse(printed).unwrap_or_else(|error| panic!("{seed}: {error}"));
        assert_same(printed, &parsed.to_string(), seed);
    });
}

#[test]
fn they_survive_write_and_read() {
    for_each_module(|module, printed, seed| {
        let read = bitcode::read(&bitcode::write(module).unwrap());
        assert_same(
            printed,
            &read.unwrap_or_else(|error| panic!("{seed}: {error}")).to_string(),
            seed,
        );
    });
}

#[test]
fn llvm_accepts_them_and_reads_both_formats_alike() {
    for_each_module(|module, printed, seed| {
        let from_bitcode = module.to_llvm().unwrap_or_else(|error| panic!("{seed}: {error}"));
        let from_text =
            LlvmModule::parse(printed, "random").unwrap_or_else(|error| panic!("{seed}: {error}"));
        from_text.verify().unwrap();
        // The order of a block's predecessors is not part of the module.
        let [a, b] = [from_text, from_bitcode].map(|module| {
            let text = module.to_text().unwrap();
            String::from_iter(
                text.lines().map(|line| format!("{}\n", line.split("; preds").next().unwrap())),
            )
        });
        assert_same(&a, &b, seed);
    });
}
