//! [`Part`]: what one part holds, and under which names and linkages.

use std::borrow::Cow;

use bstr::{BString, ByteSlice};
use rustc_hash::FxHashMap;

use super::graph::Id;
use super::sharing::Sharing;
use super::survey::Few;
use super::{Analysis, HOME, Options};
use crate::bitcode::{self, Form, Treatment, WriteError};
use crate::global::{Linkage, Visibility};
use crate::{Global, Module};

/// The outcome of planning a module that does not stay whole.
#[derive(Debug)]
pub(super) struct Split {
    analysis: Analysis,
    /// The globals that each part defines, in the module's order.
    members: Vec<Vec<Global>>,
    /// Whether a part other than its owner refers to each global.
    is_shared: Vec<bool>,
    suffix: BString,
}

impl Split {
    pub fn new(
        module: &Module,
        analysis: Analysis,
        owners: Vec<Option<u32>>,
        options: &Options,
    ) -> Self {
        let last = owners.iter().flatten().copied().max().unwrap_or(HOME);
        let mut members = vec![Vec::new(); last as usize + 1];
        for (global, _) in module.globals.iter() {
            if let Some(owner) = owners[global.index()] {
                members[owner as usize].push(global);
            }
        }
        // No new name can be an old one if no old one has the suffix.
        let mut suffix = options.suffix.clone();
        while module.globals.iter().any(|(_, data)| data.name().contains_str(&suffix)) {
            suffix.push(b'_');
        }
        Self { is_shared: find_shared(&analysis, &owners), analysis, members, suffix }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// The form of each global that a part refers to.
    fn contents(&self, part: usize) -> FxHashMap<Id, Form> {
        let mut pending: Vec<Id> = self.members[part].iter().map(|it| it.0.index).collect();
        let mut forms: FxHashMap<_, _> = pending.iter().map(|&id| (id, Form::Define)).collect();
        while let Some(user) = pending.pop() {
            for edge in self.analysis.graph.edges(user) {
                let form = forms.entry(edge.to).or_insert(Form::Declare);
                if *form == Form::Declare && self.analysis.copies(user, edge) {
                    *form = Form::AvailableExternally;
                    pending.push(edge.to);
                }
            }
        }
        forms
    }

    /// The name by which parts link to a global.
    fn link_name<'m>(&self, module: &'m Module, global: Global) -> Cow<'m, [u8]> {
        let data = &module[global];
        match data.name().as_bytes() {
            b"" => [b"unnamed", &self.suffix[..], format!(".{}", global.index()).as_bytes()]
                .concat()
                .into(),
            name if data.linkage.is_local() => [name, &self.suffix].concat().into(),
            name => name.into(),
        }
    }

    fn treatment<'m>(&self, module: &'m Module, global: Global, form: Form) -> Treatment<'m> {
        let (id, data) = (global.0.index, &module[global]);
        let (is_local, is_shared) =
            (self.analysis.survey[id].is_local, self.is_shared[id as usize]);
        let is_copy = self.analysis.forecasts[id as usize].sharing == Sharing::Copied;
        let mut treatment = Treatment::from(form);
        if is_local && is_shared {
            treatment.name = Some(self.link_name(module, global));
            treatment.linkage = (form == Form::Define).then_some(Linkage::External);
            treatment.visibility = Some(Visibility::Hidden);
            treatment.dso_local = Some(true);
        } else if (is_local || is_copy) && form != Form::Declare {
            let linkage = if data.linkage.is_local() { data.linkage } else { Linkage::Internal };
            treatment.linkage = Some(linkage);
            treatment.visibility = Some(Visibility::Default);
            treatment.dso_local = Some(true);
        } else if is_shared && form == Form::Define {
            // Its owner must not drop it for want of users.
            treatment.linkage = match data.linkage {
                Linkage::LinkOnce => Some(Linkage::Weak),
                Linkage::LinkOnceOdr => Some(Linkage::WeakOdr),
                _ => None,
            };
        }
        treatment
    }
}

/// Follows the copies that each part makes, for all parts at once: it is enough to know whether a body
/// is in one part or in several.
fn find_shared(analysis: &Analysis, owners: &[Option<u32>]) -> Vec<bool> {
    let mut body_in: Vec<Few> = owners.iter().map(|it| it.map_or(Few::None, Few::One)).collect();
    let mut is_shared = vec![false; owners.len()];
    let mut pending: Vec<Id> = analysis.owned().collect();
    while let Some(user) = pending.pop() {
        let parts = body_in[user as usize];
        for edge in analysis.graph.edges(user) {
            let used = edge.to as usize;
            is_shared[used] |= owners[used].is_some_and(|owner| parts != Few::One(owner));
            if analysis.copies(user, edge) && body_in[used].union(parts) != body_in[used] {
                body_in[used] = body_in[used].union(parts);
                pending.push(edge.to);
            }
        }
    }
    is_shared
}

/// One part of a [`Plan`](super::Plan), which becomes one object file.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    pub(super) module: &'a Module,
    pub(super) split: Option<&'a Split>,
    pub(super) index: usize,
}

impl<'a> Part<'a> {
    /// The work of compiling it, relative to the plan's other parts.
    pub fn cost(&self) -> usize {
        let Some(split) = self.split else { return 1 };
        let cost = |global: &Global| split.analysis.forecasts[global.index()].cost as usize;
        split.members[self.index].iter().map(cost).sum()
    }

    /// The globals that its object file is sure to offer to others, each with its name there.
    pub fn exports(&self) -> Vec<(Global, Cow<'a, [u8]>)> {
        let module = self.module;
        let Some(split) = self.split else {
            let kept = module
                .globals
                .iter()
                .filter(|(_, data)| !data.is_declaration() && !super::survey::is_discardable(data));
            return kept.map(|(global, data)| (global, data.name().as_bytes().into())).collect();
        };
        let is_offered = |global: &&Global| {
            let facts = &split.analysis.survey[global.0.index];
            split.is_shared[global.index()] || !(facts.is_discardable || facts.is_local)
        };
        let offered = split.members[self.index].iter().filter(is_offered);
        offered.map(|&global| (global, split.link_name(module, global))).collect()
    }

    /// The globals that it defines, copies or declares, in no stated order. A private copy counts as
    /// [`Form::AvailableExternally`].
    pub fn contents(&self) -> impl Iterator<Item = (Global, Form)> + use<> {
        let contents: Vec<_> = match self.split {
            Some(split) => (split.contents(self.index).into_iter())
                .filter_map(|(id, form)| Some((split.analysis.graph[id].global?, form)))
                .collect(),
            None => (self.module.globals.iter())
                .map(|(it, data)| {
                    (it, if data.is_declaration() { Form::Declare } else { Form::Define })
                })
                .collect(),
        };
        contents.into_iter()
    }

    /// The part as a module of its own, in time that is proportional to its size. Arguments, blocks
    /// and instructions keep their names if `local_names` is set.
    pub fn bitcode(&self, local_names: bool) -> Result<Vec<u8>, WriteError> {
        let (module, primary) = (self.module, self.index == HOME as usize);
        let Some(split) = self.split else {
            let roots: Vec<_> = module.globals.iter().map(|(global, _)| global).collect();
            let treat = &|_| Treatment::default();
            return bitcode::write_part(
                module,
                bitcode::Part { roots: &roots, treat, local_names, primary },
            );
        };
        let forms = split.contents(self.index);
        // What only metadata names is omitted, so that it needs no symbol.
        let treat = &|global: Global| match forms.get(&global.0.index) {
            Some(&form) => split.treatment(module, global, form),
            None => Form::Omit.into(),
        };
        let roots = &split.members[self.index];
        bitcode::write_part(module, bitcode::Part { roots, treat, local_names, primary })
    }
}
