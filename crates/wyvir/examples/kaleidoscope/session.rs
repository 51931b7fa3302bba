//! Runs a program item by item, in the JIT.

use wyvir::prelude::*;

use crate::ast::{Expr, Item, Prototype};
use crate::codegen::{self, Arities, Result};

pub struct Session {
    engine: Engine,
    arities: Arities,
    /// Definitions that wait, each in its own module, until something is to run. By then those that
    /// call each other are all there.
    waiting: Vec<Module>,
    shows_ir: bool,
}

impl Session {
    pub fn new(shows_ir: bool) -> Result<Self> {
        let (engine, mut runtime) = (Engine::new()?, Module::new("runtime"));
        codegen::define_runtime(&mut runtime)?;
        engine.add(&runtime)?;
        Ok(Self { engine, arities: codegen::runtime_arities(), waiting: Vec::new(), shows_ir })
    }

    pub fn run(&mut self, item: &Item) -> Result<()> {
        match item {
            Item::Extern(prototype) => codegen::declare(&mut self.arities, prototype),
            Item::Def(prototype, body) => self.define(prototype, body),
            Item::Print(expr) => self.print(expr),
        }
    }

    fn define(&mut self, prototype: &Prototype, body: &Expr) -> Result<()> {
        let name = &prototype.name;
        // A new definition is seen by later code. Earlier code keeps the old one.
        if self.waiting.iter().any(|module| module.name == *name) {
            self.load_waiting()?;
        }
        let is_new = !self.arities.contains_key(name);
        codegen::declare(&mut self.arities, prototype)?;
        let built = self.build(prototype, body);
        if built.is_err() && is_new {
            self.arities.remove(name);
        }
        self.waiting.push(built?);
        Ok(())
    }

    fn print(&mut self, expr: &Expr) -> Result<()> {
        let prototype = Prototype { name: "top.level".into(), params: Vec::new(), pos: expr.pos };
        let module = self.build(&prototype, expr)?;
        self.load_waiting()?;
        // This code is not added to the engine, so it is freed when it has run.
        let code = self.engine.compile(&module)?;
        // SAFETY: Kaleidoscope has no pointers. It is the program's promise that each `extern` it
        // calls takes and returns doubles.
        unsafe {
            let value = code.function::<extern "C" fn() -> f64>(&prototype.name)?.call();
            self.engine.function::<extern "C" fn(f64) -> f64>("printd")?.call(value);
        }
        Ok(())
    }

    fn build(&self, prototype: &Prototype, body: &Expr) -> Result<Module> {
        let mut module = Module::new(&prototype.name);
        let func = codegen::define(&mut module, &self.arities, None, prototype, body)?;
        if self.shows_ir {
            println!("{}", wyvir::text::Printer::new(&module).global(func.global()));
        }
        Ok(module)
    }

    fn load_waiting(&mut self) -> Result<()> {
        let modules = std::mem::take(&mut self.waiting);
        if !modules.is_empty() {
            self.engine.keep(&self.engine.compile_all(&modules)?)?;
        }
        Ok(())
    }
}
