//! [`Survey`]: what is in use, who uses it, and what cannot leave whom.

use bstr::{BStr, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::graph::{Graph, Id};
use crate::attr::AttrKind;
use crate::constant::ConstKind;
use crate::global::{GlobalData, Linkage};
use crate::{Global, Module};

/// None, one or several of something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Few {
    #[default]
    None,
    One(u32),
    Many,
}

impl Few {
    pub fn union(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, either) | (either, Self::None) => either,
            _ if self == other => self,
            _ => Self::Many,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Facts {
    /// Whether it has a definition, and anything needs that.
    pub is_live: bool,
    /// Whether nothing outside the module can name it.
    pub is_local: bool,
    /// Whether it may be left out when nothing in the module needs it.
    pub is_discardable: bool,
    /// Whether it is defined exactly once and as it is, so that no part may have a copy.
    pub is_tied: bool,
    pub is_address_taken: bool,
    /// The live globals that refer to it, and how many calls of it they have.
    pub users: Few,
    pub calls: u32,
}

#[derive(Debug)]
pub(super) struct Survey {
    pub facts: Vec<Facts>,
    /// Pairs of globals that must be in one part.
    pub ties: Vec<(Id, Id)>,
    /// The globals that must be in the part that has the module's assembly.
    pub at_home: Vec<Id>,
}

impl std::ops::Index<Id> for Survey {
    type Output = Facts;

    #[inline]
    fn index(&self, id: Id) -> &Facts {
        &self.facts[id as usize]
    }
}

impl Survey {
    pub fn new(module: &Module, graph: &Graph, options: &Options) -> Self {
        let facts = vec![Facts::default(); graph.nodes.len()];
        let mut survey = Self { facts, ties: Vec::new(), at_home: Vec::new() };
        let exports =
            options.exports.as_ref().map(|all| all.iter().map(|it| it.as_bstr()).collect());
        let mut comdats = FxHashMap::<_, Vec<Id>>::default();
        for (global, data) in module.globals.iter() {
            let facts = &mut survey.facts[global.index()];
            facts.is_local = is_local(data, exports.as_ref());
            facts.is_discardable = facts.is_local || is_discardable(data);
            if let Some(comdat) = &data.comdat {
                comdats.entry(comdat.as_bstr()).or_default().push(global.0.index);
            }
        }
        let mut anchors = survey.bind_assembly(module, graph);
        survey.mark_live(module, graph, comdats);
        survey.bind(module, graph, &mut anchors);
        survey
    }

    /// Sends home the globals that assembly names, and the functions whose assembly may depend on
    /// other assembly. Returns the former, whose users cannot be elsewhere.
    fn bind_assembly(&mut self, module: &Module, graph: &Graph) -> Vec<Id> {
        let mut named: Vec<Id> = names_in(module, &module.inline_asm).collect();
        for id in graph.ids() {
            for &piece in &graph[id].assembly {
                let Some(ConstKind::InlineAsm(asm)) = module.constants.of(piece).map(|it| &it.kind)
                else {
                    continue;
                };
                let before = named.len();
                named.extend(names_in(module, &asm.text));
                if named.len() > before || !(module.inline_asm.is_empty() || asm.text.is_empty()) {
                    self.at_home.push(id);
                }
            }
        }
        for &id in &named {
            let facts = &mut self.facts[id as usize];
            facts.is_discardable = false;
            facts.is_local = graph[id].global.is_some_and(|it| module[it].linkage.is_local());
        }
        self.at_home.extend(&named);
        named
    }

    fn mark_live(
        &mut self,
        module: &Module,
        graph: &Graph,
        mut comdats: FxHashMap<&BStr, Vec<Id>>,
    ) {
        let is_root = |&id: &Id| !self[id].is_discardable;
        let mut pending: Vec<Id> = graph.ids().filter(is_root).collect();
        while let Some(id) = pending.pop() {
            let Some(data) = graph[id].global.map(|global| &module[global]) else { continue };
            if self[id].is_live || data.is_declaration() {
                continue;
            }
            self.facts[id as usize].is_live = true;
            let comdat = data.comdat.as_ref().and_then(|name| comdats.remove(name.as_bstr()));
            for member in comdat.into_iter().flatten().filter(|&member| member != id) {
                self.ties.push((id, member));
                pending.push(member);
            }
            for edge in graph.edges(id) {
                let used = &mut self.facts[edge.to as usize];
                used.users = used.users.union(Few::One(id));
                used.calls = used.calls.saturating_add(edge.calls);
                used.is_address_taken |= edge.takes_address;
                pending.push(edge.to);
            }
        }
    }

    /// Finds the remaining ties. All users of an *anchor* are tied to it.
    fn bind(&mut self, module: &Module, graph: &Graph, anchors: &mut Vec<Id>) {
        let mut users = vec![Vec::new(); graph.nodes.len()];
        let is_definition = |id: Id| {
            self.facts[id as usize].is_live
                && (graph[id].global).is_some_and(|it| !is_elsewhere(&module[it]))
        };
        for (global, data) in module.globals.iter().filter(|it| self.facts[it.0.index()].is_live) {
            let id = global.0.index;
            for edge in graph.edges(id).iter().filter(|edge| edge.to != id) {
                users[edge.to as usize].push(id);
                if edge.binds && is_definition(edge.to) {
                    self.ties.push((id, edge.to));
                }
            }
            // The linker may drop a comdat in favour of one that lacks our name for its member.
            if data.comdat.is_some() && data.linkage.is_local() {
                anchors.push(id);
            }
            // Programs count on the order of the variables in a section of their own.
            if data.as_variable().is_some()
                && (!data.section.is_empty() || data.name().starts_with(b"llvm."))
            {
                self.at_home.push(id);
            }
        }
        // What has no copy cannot be inlined from another part, yet some code compiles only when it is.
        let must_inline = |&id: &Id| {
            let function = graph[id].global.and_then(|it| module[it].as_function());
            function.is_some_and(|it| it.attrs.function.has(AttrKind::AlwaysInline))
        };
        let tied = self.ties.iter().flat_map(|&(one, other)| [one, other]);
        anchors.extend(tied.chain(self.at_home.iter().copied()).filter(must_inline));
        while let Some(anchor) = anchors.pop() {
            for user in std::mem::take(&mut users[anchor as usize]) {
                self.ties.push((anchor, user));
                anchors.extend(Some(user).filter(must_inline));
            }
        }
        let tied = self.ties.iter().flat_map(|&(one, other)| [one, other]);
        tied.chain(self.at_home.iter().copied())
            .for_each(|id| self.facts[id as usize].is_tied = true);
    }
}

/// Whether the definition is only a copy of one in another module.
pub(super) fn is_elsewhere(data: &GlobalData) -> bool {
    data.linkage == Linkage::AvailableExternally
}

/// Whether the linkage lets a compiler leave out a definition that it has no use for.
pub(super) fn is_discardable(data: &GlobalData) -> bool {
    use Linkage::*;
    matches!(data.linkage, Internal | Private | LinkOnce | LinkOnceOdr | AvailableExternally)
}

fn is_local(data: &GlobalData, exports: Option<&FxHashSet<&BStr>>) -> bool {
    // LLVM makes calls of its own: to the compiler's runtime, and to some of the C library.
    let is_reserved = ["__", "mem", "malloc", "calloc", "llvm."]
        .iter()
        .any(|start| data.name().starts_with_str(start));
    let is_plain = data.linkage == Linkage::External
        && !data.is_declaration()
        && data.comdat.is_none()
        && data.dll_storage.is_none()
        && data.section.is_empty();
    data.linkage.is_local()
        || (is_plain && data.name().is_empty())
        || (is_plain && !is_reserved && exports.is_some_and(|all| !all.contains(data.name())))
}

/// The globals that some word of the assembly may stand for, under any target's mangling.
fn names_in<'a>(module: &'a Module, assembly: &'a [u8]) -> impl Iterator<Item = Id> + 'a {
    let is_in_name =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte) || *byte > 127;
    let quoted = assembly.split(|&byte| byte == b'"').skip(1).step_by(2);
    let words = assembly.split(move |byte| !is_in_name(byte)).chain(quoted);
    let names = words.flat_map(|word| {
        let prefixes = ["", "$", "$$", "_", ".L", "L", "l"].into_iter();
        prefixes.filter_map(move |prefix| word.strip_prefix(prefix.as_bytes()))
    });
    let named = |name: &[u8]| -> Option<Global> {
        module.globals.named(name).or_else(|| module.globals.named([b"\x01", name].concat()))
    };
    names.filter(|name| !name.is_empty()).filter_map(named).map(|global| global.0.index)
}
