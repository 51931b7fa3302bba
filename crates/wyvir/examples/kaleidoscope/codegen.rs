//! Turns a syntax tree into IR. Every value is a `double`.

use std::collections::HashMap;
use std::error::Error;

use wyvir::debug_info::{File, LocalScope, SourceType, Unit};
use wyvir::prelude::*;

use crate::ast::{Expr, ExprKind, Pos, Prototype};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// How many parameters each function has that can be called.
pub type Arities = HashMap<String, usize>;

/// What all the debug info of a module refers to.
#[derive(Clone, Copy)]
pub struct DebugInfo {
    pub unit: Unit,
    pub file: File,
    pub double: SourceType,
}

/// Adds a function to the module.
pub fn define(
    module: &mut Module,
    arities: &Arities,
    debug: Option<DebugInfo>,
    prototype: &Prototype,
    body: &Expr,
) -> Result<Func> {
    let Prototype { name, params, pos } = prototype;
    if module.function(name).is_some_and(|func| !module[func].body.is_empty()) {
        return Err(pos.error(format!("`{name}` is defined already")).into());
    }
    let mut b = module.define(name, Type::F64, &vec![Type::F64; params.len()]);
    let debug = debug.map(|DebugInfo { unit, file, double }| {
        let signature = b.debug().function_type(double, &vec![double; params.len()]);
        (b.debug_function(unit, name, file, pos.line, signature), double)
    });
    let mut codegen = Codegen { b, arities, variables: Vec::new(), debug };
    for (index, name) in params.iter().enumerate() {
        let value = codegen.b.name(codegen.b.param(index), name);
        codegen.bind(name, value, *pos, Some(index));
    }
    let result = codegen.expr(body)?;
    codegen.b.ret(result);
    Ok(codegen.b.finish()?)
}

struct Codegen<'a> {
    b: Builder<'a>,
    arities: &'a Arities,
    /// The variables in scope, innermost last.
    variables: Vec<(&'a str, Var)>,
    /// With debug info, the current scope and the type of every variable.
    debug: Option<(LocalScope, SourceType)>,
}

impl<'a> Codegen<'a> {
    fn expr(&mut self, expr: &'a Expr) -> Result<Value> {
        let pos = expr.pos;
        self.locate(pos);
        Ok(match &expr.kind {
            ExprKind::Number(number) => self.b.value(number),
            ExprKind::Variable(name) => self.b.get(self.lookup(name, pos)?),
            ExprKind::Assign(name, value) => {
                let value = self.expr(value)?;
                self.locate(pos);
                self.b.set(self.lookup(name, pos)?, value);
                value
            }
            ExprKind::Arithmetic(symbol, operands) => {
                let (left, right) = (self.expr(&operands[0])?, self.expr(&operands[1])?);
                self.locate(pos);
                self.arithmetic(*symbol, left, right)
            }
            ExprKind::Call(name, args) => self.call(name, args, pos)?,
            ExprKind::If(parts) => self.conditional(parts)?,
            ExprKind::For(name, parts) => self.scoped(pos, |it| it.for_loop(name, parts, pos))?,
            ExprKind::Var(bindings, body) => self.bindings(bindings, body)?,
        })
    }

    fn arithmetic(&mut self, symbol: char, left: Value, right: Value) -> Value {
        match symbol {
            '+' => self.b.fadd(left, right),
            '-' => self.b.fsub(left, right),
            '*' => self.b.fmul(left, right),
            '/' => self.b.fdiv(left, right),
            _ => {
                let less = self.b.fcmp(FloatPredicate::Ult, left, right);
                self.b.uitofp(less, Type::F64)
            }
        }
    }

    fn call(&mut self, name: &str, args: &'a [Expr], pos: Pos) -> Result<Value> {
        let &arity =
            self.arities.get(name).ok_or_else(|| pos.error(format!("`{name}` is not defined")))?;
        if args.len() != arity {
            return Err(pos
                .error(format!("`{name}` takes {arity} arguments, not {}", args.len()))
                .into());
        }
        let args = args.iter().map(|arg| self.expr(arg)).collect::<Result<Vec<_>>>()?;
        // It may be defined in another module. If this one has it already, that is what we get.
        let callee = self.b.module_mut().declare(name, Type::F64, &vec![Type::F64; arity])?;
        self.locate(pos);
        Ok(self.b.call(callee, args))
    }

    fn condition(&mut self, expr: &'a Expr) -> Result<Value> {
        let value = self.expr(expr)?;
        Ok(self.b.fcmp(FloatPredicate::One, value, 0.0))
    }

    fn conditional(&mut self, [condition, then, otherwise]: &'a [Expr; 3]) -> Result<Value> {
        let result = self.b.named("if").variable(Type::F64);
        let condition = self.condition(condition)?;
        self.b.begin_if(condition);
        let value = self.expr(then)?;
        self.b.set(result, value);
        self.b.begin_else();
        let value = self.expr(otherwise)?;
        self.b.set(result, value);
        self.b.end_if();
        Ok(self.b.get(result))
    }

    /// The body runs at least once, and the condition is tested before the step is added.
    fn for_loop(
        &mut self,
        name: &'a str,
        [start, condition, step, body]: &'a [Expr; 4],
        pos: Pos,
    ) -> Result<Value> {
        let start = self.expr(start)?;
        let counter = self.bind(name, start, pos, None);
        self.b.begin_loop();
        self.expr(body)?;
        let step = self.expr(step)?;
        let again = self.condition(condition)?;
        self.b.break_unless(again);
        let current = self.b.get(counter);
        let next = self.b.fadd(current, step);
        self.b.set(counter, next);
        self.b.end_loop();
        Ok(self.b.value(0.0))
    }

    fn bindings(&mut self, bindings: &'a [(String, Expr)], body: &'a Expr) -> Result<Value> {
        self.scoped(bindings[0].1.pos, |it| {
            for (name, initial) in bindings {
                let value = it.expr(initial)?;
                it.bind(name, value, initial.pos, None);
            }
            it.expr(body)
        })
    }

    /// Runs `build` in a scope of its own, for us and for the debugger.
    fn scoped(
        &mut self,
        pos: Pos,
        build: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let (count, outer) = (self.variables.len(), self.debug);
        self.debug =
            outer.map(|(scope, ty)| (self.b.debug().block(scope, pos.line, pos.column), ty));
        let value = build(self);
        self.variables.truncate(count);
        self.debug = outer;
        value
    }

    /// Brings a new variable into scope, which may be the parameter at some index.
    fn bind(&mut self, name: &'a str, value: Value, pos: Pos, param: Option<usize>) -> Var {
        let variable = match self.debug {
            None => self.b.named(name).variable(Type::F64),
            Some((scope, ty)) => {
                let about = match param {
                    Some(index) => self.b.debug().parameter(index, name, scope, pos.line, ty),
                    None => self.b.debug().local(name, scope, pos.line, ty),
                };
                self.b.named(name).debug_variable(Type::F64, about)
            }
        };
        self.b.set(variable, value);
        self.variables.push((name, variable));
        variable
    }

    fn lookup(&self, name: &str, pos: Pos) -> Result<Var> {
        let found = self.variables.iter().rev().find(|variable| variable.0 == name);
        Ok(found.ok_or_else(|| pos.error(format!("there is no variable `{name}`")))?.1)
    }

    fn locate(&mut self, pos: Pos) {
        if let Some((scope, _)) = self.debug {
            self.b.locate(scope, pos.line, pos.column);
        }
    }
}

/// The functions that every program has: `printd` prints a number and `putchard` a byte.
pub const RUNTIME: [&str; 2] = ["printd", "putchard"];

/// Defines the [`RUNTIME`], on top of the C library.
pub fn define_runtime(module: &mut Module) -> Result<()> {
    // `dprintf` does not buffer, so its output keeps its place among the REPL's.
    let print = module.declare_variadic("dprintf", Type::I32, &[Type::I32, Type::PTR])?;
    for (name, format, ty) in [(RUNTIME[0], "%.15g\n", Type::F64), (RUNTIME[1], "%c", Type::I32)] {
        let mut b = module.define(name, Type::F64, &[Type::F64]);
        let (format, value) = (b.c_string(format), b.convert(b.param(0), ty, true));
        b.call(print, (1, format, value));
        b.ret(0.0);
        let func = b.finish()?;
        // Several object files may each bring a copy.
        module.globals[func].linkage = Linkage::Weak;
    }
    Ok(())
}

/// The arities of the [`RUNTIME`].
pub fn runtime_arities() -> Arities {
    RUNTIME.iter().map(|&name| (name.into(), 1)).collect()
}

/// Makes a function callable. It must keep the number of parameters that it had.
pub fn declare(arities: &mut Arities, Prototype { name, params, pos }: &Prototype) -> Result<()> {
    match *arities.entry(name.clone()).or_insert(params.len()) {
        arity if arity == params.len() => Ok(()),
        arity => Err(pos.error(format!("`{name}` was declared with {arity} parameters")).into()),
    }
}
