//! Compiles a whole program to an object file.

use std::path::Path;

use wyvir::FileType;
use wyvir::debug_info::{Encoding, Language};
use wyvir::prelude::*;

use crate::Options;
use crate::ast::{Item, Prototype};
use crate::codegen::{self, DebugInfo, Result};

pub fn compile(items: &[Item], source: &Path, output: &Path, options: &Options) -> Result<()> {
    let level = if options.debug { OptLevel::O0 } else { OptLevel::O2 };
    let machine = TargetMachine::builder().opt_level(level).build()?;
    let mut module = Module::new(source.as_os_str().as_encoded_bytes());
    module.triple = machine.triple().to_string();
    module.layout = machine.data_layout().parse()?;
    let debug = options.debug.then(|| describe(&mut module, source)).transpose()?;

    codegen::define_runtime(&mut module)?;
    let (mut arities, mut to_print) = (codegen::runtime_arities(), Vec::new());
    for item in items {
        match item {
            Item::Extern(prototype) => codegen::declare(&mut arities, prototype)?,
            Item::Def(prototype, body) => {
                codegen::declare(&mut arities, prototype)?;
                codegen::define(&mut module, &arities, debug, prototype, body)?;
            }
            Item::Print(expr) => {
                let name = format!("top.level.{}", to_print.len());
                let prototype = Prototype { name, params: Vec::new(), pos: expr.pos };
                let func = codegen::define(&mut module, &arities, debug, &prototype, expr)?;
                module.globals[func].linkage = Linkage::Internal;
                to_print.push(func);
            }
        }
    }
    // A file of definitions alone is a library, for a C program to call.
    if !to_print.is_empty() {
        define_main(&mut module, &to_print)?;
    }
    if options.shows_ir {
        println!("{module}");
    }

    let mut optimized = module.to_llvm()?;
    optimized.optimize(&Passes::level(level), Some(&machine))?;
    machine.emit_to_file(&optimized, FileType::Object, output)?;
    Ok(())
}

fn describe(module: &mut Module, source: &Path) -> Result<DebugInfo> {
    let (mut debug, directory) = (module.debug(), std::env::current_dir()?);
    let file =
        debug.file(source.as_os_str().as_encoded_bytes(), directory.as_os_str().as_encoded_bytes());
    let unit = debug.unit(file, Language::C11, "kaleidoscope", false);
    Ok(DebugInfo { unit, file, double: debug.basic_type("double", 64, Encoding::Float) })
}

fn define_main(module: &mut Module, to_print: &[Func]) -> Result<Func> {
    let print = module.declare("printd", Type::F64, &[Type::F64])?;
    let mut b = module.define("main", Type::I32, &[]);
    for &func in to_print {
        let value = b.call(func, ());
        b.call(print, [value]);
    }
    b.ret(0);
    Ok(b.finish()?)
}
