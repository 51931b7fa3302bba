//! The steps on Wyvir's side of the hand-over: verifying modules and cutting them into units.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use wyvir_ir::partition::{Grain, Options, Part, Plan};
use wyvir_ir::{Module, bitcode};

use super::{Compilation, Compiler, Meter, Phase, Report, Timings, Unit};
use crate::module::{LocalNames, verified};
use crate::{FileType, LlvmModule, OptLevel, Result};

impl Compiler {
    /// Compiles a module on all cores, to object files that are to be linked together.
    ///
    /// With a pipeline that is not a level's, the module stays whole, as its passes may expect.
    pub fn compile(&self, module: &Module) -> Result<Compilation> {
        self.compile_all(&[module])
    }

    /// [Compiles](Compiler::compile) several modules, whose parts share the cores.
    pub fn compile_all(&self, modules: &[&Module]) -> Result<Compilation> {
        let mut report = Report::default();
        let modules = modules.iter().map(|&module| self.verify(Cow::Borrowed(module), &mut report));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let mut plans = Vec::with_capacity(modules.len());
        for (index, module) in modules.iter().enumerate() {
            let splits = self.passes.as_level().is_some();
            plans.push(splits.then(|| self.cut(module, index, Grain::Cores, &mut report.timings)));
        }
        let mut units = Vec::new();
        for (module, plan) in modules.iter().zip(&plans) {
            match plan {
                Some(plan) => units.extend(plan.parts(module).map(|part| self.unit(part))),
                None => units.push(Unit::new(1, || Ok(bitcode::write(module)?))),
            }
        }
        Ok(self.compile_parts(&units)?.after(report))
    }

    /// Compiles a module to one file, which takes one core.
    pub fn emit(&self, module: &Module, kind: FileType) -> Result<Compilation> {
        let mut report = Report::default();
        let module = self.verify(Cow::Borrowed(module), &mut report)?;
        // Assembly's comments name blocks.
        let names = if self.machine.verbose_asm() { LocalNames::Keep } else { self.local_names() };
        let load = || LlvmModule::from_valid(&module, names);
        Ok(self.compile_one(load, kind, &Meter::new(self, 1), 1)?.after(report))
    }

    /// Verifies a module and plans its parts.
    pub(crate) fn plan(
        &self,
        module: Module,
        grain: Grain,
        report: &mut Report,
    ) -> Result<(Module, Plan)> {
        let module = self.verify(Cow::Owned(module), report)?.into_owned();
        let plan = self.cut(&module, 0, grain, &mut report.timings);
        Ok((module, plan))
    }

    /// A part of a [plan](Compiler::plan), for [`Compiler::compile_parts`].
    pub(crate) fn unit<'a>(&self, part: Part<'a>) -> Unit<'a> {
        let names = self.local_names() == LocalNames::Keep;
        Unit::new(part.cost(), move || Ok(part.bitcode(names)?))
    }

    fn verify<'a>(&self, module: Cow<'a, Module>, report: &mut Report) -> Result<Cow<'a, Module>> {
        // Broken debug info passes verification, so it is still to be looked for.
        if self.already_verified && module.metadata.named("llvm.dbg.cu").is_empty() {
            return Ok(module);
        }
        Meter::new(self, 0).advance(Phase::Verify, 0);
        let (module, warning) = report.timings.measure(Phase::Verify, || verified(module))?;
        report.warnings.extend(warning);
        Ok(module)
    }

    fn cut(&self, module: &Module, index: usize, grain: Grain, timings: &mut Timings) -> Plan {
        Meter::new(self, 0).advance(Phase::Partition, 0);
        timings.measure(Phase::Partition, || {
            let optimize = self.passes.as_level() != Some(OptLevel::O0);
            let (suffix, exports) = (suffix(module, index).into(), self.exports.clone());
            Plan::new(module, &Options { grain, optimize, suffix, exports })
        })
    }
}

/// Keeps the internal names that one module's parts share apart from any other module's. Two modules
/// with all the same names could not be linked anyway, unless they define nothing external.
fn suffix(module: &Module, index: usize) -> String {
    let mut hasher = FxHasher::default();
    (index, &module.source_filename).hash(&mut hasher);
    module.globals.iter().for_each(|(_, global)| global.name().hash(&mut hasher));
    // Demanglers and profilers know this form from ThinLTO.
    format!(".llvm.{}", hasher.finish())
}
