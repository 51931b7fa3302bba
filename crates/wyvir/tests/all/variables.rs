//! Random programs compute the same with SSA variables as with stack slots.

use fastrand::Rng;
use wyvir::builder::Loop;
use wyvir::prelude::*;

use crate::{call, compile, pick};

const VARIABLES: usize = 5;

#[derive(Clone, Copy)]
enum Cell {
    Variable(Var),
    Slot(Value),
}

/// Builds the program that a seed stands for, whichever way its cells are kept.
struct Program<'m> {
    b: Builder<'m>,
    rng: Rng,
    cells: Vec<Cell>,
    /// Counts down, so that every loop ends.
    fuel: Cell,
    loops: Vec<Loop>,
}

impl<'m> Program<'m> {
    fn new(module: &'m mut Module, name: &str, seed: u64, in_slots: bool) -> Self {
        let mut b = module.define(name, Type::I64, &[Type::I64]);
        let mut cells = Vec::from_iter((0..=VARIABLES).map(|_| {
            if !in_slots {
                return Cell::Variable(b.variable(Type::I64));
            }
            let slot = b.stack_slot(Type::I64);
            b.store(0, slot);
            Cell::Slot(slot)
        }));
        let fuel = cells.pop().unwrap();
        let mut program = Self { b, rng: Rng::with_seed(seed), cells, fuel, loops: Vec::new() };
        let (argument, plenty) = (program.b.param(0), program.b.value(200i64));
        program.write(program.cells[0], argument);
        program.write(fuel, plenty);
        program
    }

    fn read(&mut self, cell: Cell) -> Value {
        match cell {
            Cell::Variable(variable) => self.b.get(variable),
            Cell::Slot(slot) => self.b.load(Type::I64, slot),
        }
    }

    fn write(&mut self, cell: Cell, value: Value) {
        match cell {
            Cell::Variable(variable) => self.b.set(variable, value),
            Cell::Slot(slot) => _ = self.b.store(value, slot),
        }
    }

    fn any(&mut self) -> Value {
        let cell = pick(&mut self.rng, &self.cells);
        self.read(cell)
    }

    fn assign(&mut self) {
        let mut value = self.any();
        // Plain copies make phis that refer to each other.
        if self.rng.u8(..3) > 0 {
            let (op, other) =
                (pick(&mut self.rng, &[BinaryOp::Add, BinaryOp::Xor, BinaryOp::Mul]), self.any());
            let mixed = self.b.binary(op, value, other);
            value = self.b.add(mixed, self.rng.i8(..));
        }
        let cell = pick(&mut self.rng, &self.cells);
        self.write(cell, value);
    }

    fn condition(&mut self) -> Value {
        let value = self.any();
        let shifted = self.b.lshr(value, self.rng.u8(..3));
        self.b.trunc(shifted, Type::I1)
    }

    fn burn_fuel(&mut self) -> Value {
        let fuel = self.read(self.fuel);
        let fuel = self.b.sub(fuel, 1);
        self.write(self.fuel, fuel);
        self.b.icmp(IntPredicate::Sgt, fuel, 0)
    }

    fn return_hash(&mut self) {
        let mut hash = self.read(self.fuel);
        for cell in self.cells.clone() {
            let (scaled, value) = (self.b.mul(hash, 1_000_003), self.read(cell));
            hash = self.b.add(scaled, value);
        }
        self.b.ret(hash);
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u8(1..6) {
            match self.rng.u8(..16) {
                _ if self.b.is_terminated() => return,
                0..=2 if depth < 4 => {
                    let condition = self.condition();
                    self.b.begin_if(condition);
                    self.statements(depth + 1);
                    if self.rng.bool() {
                        self.b.begin_else();
                        self.statements(depth + 1);
                    }
                    self.b.end_if();
                }
                3..=5 if depth < 4 => {
                    self.loops.push(self.b.begin_loop());
                    let has_fuel = self.burn_fuel();
                    self.b.break_unless(has_fuel);
                    self.statements(depth + 1);
                    if self.rng.bool() {
                        self.b.begin_step();
                        self.assign();
                    }
                    self.b.end_loop();
                    self.loops.pop();
                }
                6 if !self.loops.is_empty() => self.b.break_from(pick(&mut self.rng, &self.loops)),
                7 if !self.loops.is_empty() => self.b.continue_in(pick(&mut self.rng, &self.loops)),
                8 if depth > 1 => self.return_hash(),
                _ => self.assign(),
            }
        }
    }

    fn structured(mut self) {
        (0..4).for_each(|_| self.statements(0));
        self.return_hash();
        self.b.finish().unwrap();
    }

    /// Any graph, built in any order: irreducible loops, repeated edges, blocks that nothing reaches.
    fn tangled(mut self) {
        let mut blocks = Vec::from_iter((0..self.rng.usize(1..12)).map(|_| self.b.block("")));
        let exit = self.b.block("exit");
        self.b.br(blocks[0]);
        self.b.switch_to(exit);
        self.return_hash();
        self.rng.shuffle(&mut blocks);
        for &block in &blocks {
            self.b.switch_to(block);
            (0..self.rng.u8(..3)).for_each(|_| self.assign());
            let (has_fuel, onwards) = (self.burn_fuel(), self.b.block(""));
            self.b.cond_br(has_fuel, onwards, exit);
            self.b.switch_to(onwards);
            let value = self.any();
            let choice = self.b.and(value, 3);
            let cases = Vec::from_iter(
                (0..self.rng.u8(..4)).map(|case| (case, pick(&mut self.rng, &blocks))),
            );
            self.b.switch(choice, pick(&mut self.rng, &blocks), cases);
        }
        self.b.finish().unwrap();
    }
}

fn agree(build: fn(Program<'_>)) {
    let (mut module, seeds) = (Module::new("random"), 0..150);
    for seed in seeds.clone() {
        build(Program::new(&mut module, &format!("ssa{seed}"), seed, false));
        build(Program::new(&mut module, &format!("slots{seed}"), seed, true));
    }
    let mut phis = 0;
    for (_, function) in module.globals.functions() {
        for phi in function.body.all_insts().filter(|&inst| function.body[inst].op == Op::Phi) {
            let mut sources =
                function.body[phi].incoming().map(|it| it.0).filter(|&it| it != phi.into());
            let first = sources.next();
            assert!(sources.any(|source| Some(source) != first), "a phi merges only one value");
            phis += 1;
        }
    }
    assert!(phis > 1000);
    let code = compile(&module);
    for (seed, argument) in seeds.flat_map(|seed| [0, 1, 6, -77].map(|it| (seed, it))) {
        let [ssa, slots] =
            ["ssa", "slots"].map(|kind| call(&code, &format!("{kind}{seed}"), argument));
        assert_eq!(ssa, slots, "seed {seed}, argument {argument}");
    }
}

#[test]
fn structured_programs_agree() {
    agree(|program| program.structured());
}

#[test]
fn tangled_programs_agree() {
    agree(|program| program.tangled());
}

#[test]
fn loops_break_and_continue_as_rusts_do() {
    let mut module = Module::new("loops");
    let mut b = module.define("f", Type::I64, &[Type::I64]);
    let total = b.variable(Type::I64);
    b.for_range(-2, b.param(0), |b, i| {
        let is_odd = b.trunc(i, Type::I1);
        b.if_then(is_odd, |b| b.continue_());
        let is_large = b.icmp(IntPredicate::Sgt, i, 20);
        b.break_if(is_large);
        let left = b.variable_with(i);
        let is_positive = |b: &mut Builder<'_>| {
            let left = b.get(left);
            b.icmp(IntPredicate::Sgt, left, 0)
        };
        b.while_loop(is_positive, |b| {
            let (so_far, step) = (b.get(total), b.get(left));
            let (sum, rest) = (b.add(so_far, step), b.sub(step, 3));
            b.set(total, sum);
            b.set(left, rest);
        });
    });
    let result = b.get(total);
    let is_zero = b.is_null(result);
    b.if_else(is_zero, |b| b.ret(-1), |b| b.ret(result));
    b.finish().unwrap();

    let code = compile(&module);
    for end in [-5, 0, 3, 10, 100] {
        let evens = (-2..end).filter(|i| i % 2 == 0).take_while(|&i| i <= 20);
        let total: i64 = evens.flat_map(|i| (1..=i).rev().step_by(3)).sum();
        assert_eq!(call(&code, "f", end), if total == 0 { -1 } else { total });
    }
}
