//! Which parts of a module wait until they are called, and what they need.

use rustc_hash::{FxHashMap, FxHashSet};
use wyvir_ir::bitcode::Form;
use wyvir_ir::global::{GlobalData, Linkage, Visibility};
use wyvir_ir::partition::{self, Grain, Part};
use wyvir_ir::{Global, Module};

use super::doubts::doubtful_functions;
use super::odds;
use crate::jit::engine::Services;
use crate::jit::link::Binding;
use crate::jit::source::{Outline, symbol_name};
use crate::jit::{Compiled, Result, prepare};
use crate::{Compiler, Phase, Report};

/// What every stub is aligned to, on any architecture.
const STUB_ALIGNMENT: u64 = 16;

/// A module, and those of its parts that are yet to be compiled.
pub(in crate::jit) struct Plan {
    pub(super) name: String,
    pub(super) parts: Vec<DeferredPart>,
    /// What those parts use and the module does not define, each with the first part to use it.
    imports: Vec<(Global, usize)>,
    /// For each of their functions, its part's place in `parts`.
    owners: FxHashMap<Global, usize>,
    module: Module,
    partition: partition::Plan,
}

pub(super) struct DeferredPart {
    /// Its number in the partition.
    number: usize,
    /// Its functions that other code can call.
    pub(super) functions: Vec<Deferred>,
}

/// A function that has a stub in its place.
pub(super) struct Deferred {
    pub(super) name: Box<[u8]>,
    pub(super) binding: Binding,
    pub(super) hidden: bool,
}

/// A name that a deferred function uses.
pub(super) struct Import<'a> {
    plan: &'a Plan,
    global: Global,
    part: usize,
}

impl Plan {
    /// Verifies and cuts a module, and compiles what cannot wait.
    pub(in crate::jit) fn new(
        module: Module,
        services: &Services,
        report: &mut Report,
    ) -> Result<(Self, Compiled)> {
        let (outline, compiler) = (Outline::of(&module)?, &services.compiler);
        let (module, partition) = compiler.plan(module, Grain::Function, report)?;
        let name = outline.name.clone();
        let (parts, imports, owners) = Default::default();
        let mut plan = Self { name, parts, imports, owners, module, partition };
        let urgent = report.timings.measure(Phase::Partition, || plan.defer(compiler));
        let compiled = plan.compile(&urgent, compiler, outline, services, report)?;
        Ok((plan, compiled))
    }

    /// Notes the parts that can wait, and returns the numbers of the others.
    fn defer(&mut self, compiler: &Compiler) -> Vec<usize> {
        let module = &self.module;
        let doubtful = doubtful_functions(module, compiler.machine().triple());
        let (mut urgent, mut seen) = (vec![0], FxHashSet::default());
        for (number, part) in self.partition.parts(module).enumerate().skip(1) {
            let (contents, exports) = (part.contents().collect::<Vec<_>>(), part.exports());
            let has_doubts =
                |&(it, form): &(Global, Form)| form != Form::Declare && doubtful[it.index()];
            if contents.iter().any(has_doubts)
                || !exports.iter().all(|(it, _)| suits_stub(&module[*it]))
            {
                urgent.push(number);
                continue;
            }
            let imports = contents.iter().map(|&(it, _)| it).filter(|&it| is_import(&module[it]));
            self.imports.extend(imports.filter(|&it| seen.insert(it)).map(|it| (it, number)));
            let functions = exports.iter().map(|(it, name)| Deferred::new(&module[*it], name));
            self.owners.extend(exports.iter().map(|&(it, _)| (it, self.parts.len())));
            self.parts.push(DeferredPart { number, functions: functions.collect() });
        }
        self.imports.sort_unstable();
        urgent
    }

    pub(super) fn imports(&self) -> impl Iterator<Item = Import<'_>> {
        self.imports.iter().map(|&(global, part)| Import { plan: self, global, part })
    }

    /// Those of [`Plan::parts`] that one of them may call, each with the odds that it does.
    pub(super) fn callees(&self, index: usize) -> Vec<(usize, f32)> {
        let part = self.part(self.parts[index].number);
        let mut bodies: FxHashMap<_, _> =
            part.contents().filter(|it| it.1 != Form::Declare).collect();
        let mut pending: Vec<_> = part.exports().iter().map(|&(it, _)| (it, 1.0)).collect();
        let mut callees = Vec::new();
        while let Some((global, odds)) = pending.pop() {
            // A copy of a function is there to be inlined.
            let is_new = bodies.insert(global, Form::Declare).is_some_and(|it| it != Form::Declare);
            let Some(function) = self.module[global].as_function().filter(|_| is_new) else {
                continue;
            };
            for (used, next) in odds::of_uses(&function.body) {
                if bodies.contains_key(&used) {
                    pending.push((used, odds * next));
                } else if let Some(&owner) = self.owners.get(&used) {
                    callees.push((owner, odds * next));
                }
            }
        }
        callees
    }

    /// Compiles one of [`Plan::parts`].
    pub(super) fn compile_part(
        &self,
        index: usize,
        services: &Services,
        report: &mut Report,
    ) -> Result<Compiled> {
        let compiler = services.compiler.clone().prepare(prepare::behind_stubs);
        let outline = Outline { name: self.name.clone(), interface: Default::default() };
        self.compile(&[self.parts[index].number], &compiler, outline, services, report)
    }

    fn compile(
        &self,
        numbers: &[usize],
        compiler: &Compiler,
        outline: Outline,
        services: &Services,
        report: &mut Report,
    ) -> Result<Compiled> {
        let parts: Vec<_> = numbers.iter().map(|&number| self.part(number)).collect();
        let bitcode =
            || parts.iter().map(|part| part.bitcode(false).ok()).collect::<Option<Vec<_>>>();
        let key = services.key("parts", || Some(bitcode()?.concat()));
        // The entry's own interface may be that of another module with these same parts.
        let Outline { name, interface } = outline;
        let compiled = match services.look_up(key) {
            Some(compiled) => compiled,
            None => {
                let units: Vec<_> = parts.iter().map(|&part| compiler.unit(part)).collect();
                let outline = Outline { name, interface: Default::default() };
                services.record(outline, compiler.compile_parts(&units)?, key, report)
            }
        };
        Ok(Compiled { interface: interface.into(), ..compiled })
    }

    fn part(&self, number: usize) -> Part<'_> {
        self.partition.part(&self.module, number)
    }
}

impl Deferred {
    fn new(data: &GlobalData, name: &[u8]) -> Self {
        let local = data.linkage.is_local();
        let strong = local || data.linkage == Linkage::External;
        Self {
            name: symbol_name(name).into(),
            binding: if strong { Binding::Strong } else { Binding::Weak },
            hidden: local || data.name().is_empty() || data.visibility == Visibility::Hidden,
        }
    }
}

impl<'a> Import<'a> {
    pub(super) fn name(&self) -> &'a [u8] {
        symbol_name(self.plan.module[self.global].name())
    }

    pub(super) fn is_thread_local(&self) -> bool {
        self.plan.module[self.global].thread_local.is_some()
    }

    /// One that is `extern_weak` may be missing, and one whose body is at hand may be inlined.
    pub(super) fn is_required(&self) -> bool {
        self.plan.module[self.global].linkage == Linkage::External
    }

    /// The function that names it in an instruction, or else one that is compiled with it.
    pub(super) fn user(&self) -> Option<String> {
        let (module, part) = (&self.plan.module, self.plan.part(self.part));
        let names_it = |&user: &Global| {
            module[user].as_function().map(|function| &function.body).is_some_and(|body| {
                body.all_insts().any(|inst| body[inst].operands.contains(&self.global.into()))
            })
        };
        let bodies = part.contents().filter(|&(_, form)| form != Form::Declare).map(|(it, _)| it);
        let user = bodies.filter(names_it).min().or_else(|| Some(part.exports().first()?.0))?;
        Some(module[user].name().to_string())
    }
}

fn is_import(data: &GlobalData) -> bool {
    let elsewhere = data.is_declaration() || data.linkage == Linkage::AvailableExternally;
    elsewhere && !data.name().starts_with(b"llvm.")
}

/// Whether nothing but a call is expected of a global's address.
fn suits_stub(data: &GlobalData) -> bool {
    let aligned = data.align.is_none_or(|align| align.bytes() <= STUB_ALIGNMENT);
    let bare = |it: &wyvir_ir::global::Function| it.prefix.is_none() && it.prologue.is_none();
    aligned && data.as_function().is_some_and(bare)
}
