//! What can be checked or filled in only once the whole file has been read.

use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::{Parser, Result};
use crate::attr::AttrKind;
use crate::entity::grown_entry;
use crate::escape::spell_name;
use crate::global::{Function, GlobalData, GlobalKind};
use crate::instruction::{CallSite, Op};
use crate::metadata::Metadata;
use crate::text::SourceMap;
use crate::{Align, Module, upgrade};

impl Parser<'_> {
    pub(super) fn finish(mut self) -> Result<(Module, SourceMap)> {
        self.declare_intrinsics();
        self.check_all_defined()?;
        self.check_guesses()?;
        self.finish_globals()?;
        self.finish_calls();
        self.module.merge_equal_metadata();
        upgrade::upgrade(&mut self.module);
        Ok((self.module, self.map))
    }

    /// An intrinsic needs no declaration: each signature that it is called with gets one.
    fn declare_intrinsics(&mut self) {
        let mut forward = std::mem::take(&mut self.globals.forward);
        forward.retain(|&(global, _)| !self.is_defined(global));
        let undeclared: FxHashMap<_, _> = (forward.iter().copied())
            .filter(|&(global, _)| self.module[global].name().starts_with(b"llvm."))
            .collect();
        let mut calls = Vec::new();
        for (func, function) in self.module.globals.functions().filter(|_| !undeclared.is_empty()) {
            calls.extend(function.body.all_insts().filter_map(|inst| {
                let call = function.body[inst].as_call()?;
                let callee = call.callee.as_global().filter(|it| undeclared.contains_key(it))?;
                Some((func, inst, callee, call.site.signature.clone()))
            }));
        }
        let mut declared = FxHashMap::default();
        for (func, inst, callee, signature) in calls {
            let global = *declared.entry((callee, signature.clone())).or_insert_with(|| {
                let data = GlobalData::new(self.module[callee].name(), Function::new(signature));
                let global = if self.is_defined(callee) {
                    self.module.globals.add(data)
                } else {
                    self.module.globals.place(callee, data);
                    callee
                };
                *grown_entry(&mut self.map.globals, global.index()) =
                    Some(undeclared[&callee] as u32);
                global
            });
            self.module[func].body.set_operand(inst, 0, global);
        }
        forward.retain(|&(global, _)| !self.is_defined(global));
        // Calls of these have become debug records, which name no function.
        for (global, at) in forward {
            if upgrade::is_debug_intrinsic(self.module[global].name()) {
                _ = self.module.globals.erase(global);
            } else {
                self.globals.forward.push((global, at));
            }
        }
    }

    fn check_all_defined(&self) -> Result<()> {
        let pool = &self.module.metadata;
        let nodes = pool.iter().filter(|(_, metadata)| matches!(metadata, Metadata::Pending));
        let first = (self.types.undefined.values().copied())
            .chain(self.globals.forward.iter().map(|&(_, at)| at))
            .chain(self.local.awaited.values().flat_map(|it| &it.forward).map(|&(_, at)| at))
            .chain(nodes.filter_map(|(md, _)| self.map.metadata[md.index()].map(|at| at as usize)))
            .min();
        first.map_or(Ok(()), |at| {
            Err(self.error(at, format!("`{}` is never defined", self.token_at(at).as_bstr())))
        })
    }

    fn check_guesses(&self) -> Result<()> {
        for (global, signature, at) in &self.calls.guessed {
            let callee = self.module.globals.get(*global).ok().and_then(GlobalData::as_function);
            if callee.is_some_and(|it| it.signature() != signature) {
                let message = "this could be the type of the callee or of its result; write `ptr`";
                return Err(self.error(*at, message));
            }
        }
        Ok(())
    }

    fn finish_globals(&mut self) -> Result<()> {
        for (global, groups) in std::mem::take(&mut self.globals.unfinished) {
            if let Some(name) = &self.module[global].comdat
                && !self.module.comdats.contains_key(name)
            {
                let at = self.map.globals[global.index()].unwrap_or(0) as usize;
                let name = spell_name('$', name);
                return Err(self.error(at, format!("the comdat `{name}` is never defined")));
            }
            let data = &mut self.module[global];
            match &mut data.kind {
                _ if groups.is_empty() => {}
                GlobalKind::Variable(it) => it.attrs = self.attributes.merged(&it.attrs, &groups),
                GlobalKind::Function(function) => {
                    let mut set = self.attributes.merged(&function.attrs.function, &groups);
                    data.align = set.int(AttrKind::Align).and_then(Align::new).or(data.align);
                    set.remove(AttrKind::Align);
                    function.attrs.function = set;
                }
                GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
            }
        }
        Ok(())
    }

    fn finish_calls(&mut self) {
        for (site, groups) in self.calls.sites.iter_mut().filter(|(_, groups)| !groups.is_empty()) {
            let mut finished = CallSite::clone(site);
            finished.attrs.function = self.attributes.merged(&site.attrs.function, groups);
            *site = Arc::new(finished);
        }
        for &(func, inst, slot) in &self.calls.grouped {
            if let Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) =
                &mut self.module[func].body[inst].op
            {
                *site = self.calls.sites[slot as usize].0.clone();
            }
        }
    }
}
