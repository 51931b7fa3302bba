//! Named metadata, and the module flags among it.

use rustc_hash::FxHashMap;

use super::Check;
use super::checker::Checker;
use crate::metadata::NodeKind;
use crate::{Md, Place};

// How the linker merges a flag, for the behaviours that ask something of the value.
const REQUIRE: u64 = 3;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

/// The only `Debug Info Version` that LLVM reads.
const DEBUG_INFO_VERSION: u64 = 3;

impl Checker<'_> {
    pub fn named_metadata(&mut self) {
        let pool = &self.module.metadata;
        let (mut flags, mut required) = (FxHashMap::default(), Vec::new());
        for (name, nodes) in &pool.named {
            if name.is_empty() {
                self.error(Place::Module, "named metadata needs a name");
            } else if name.starts_with(b"llvm.dbg.") && name != "llvm.dbg.cu" {
                self.broken_debug_info(Place::Module, format!("LLVM does not know `!{name}`"));
            }
            for &md in nodes {
                let Some(node) = pool.node(md) else {
                    self.error(
                        Place::Module,
                        format!("`!{name}` can only list nodes of this module"),
                    );
                    continue;
                };
                let place = Place::Metadata(md);
                match name.as_slice() {
                    b"llvm.module.flags" => {
                        self.note(place, self.flag(md, &mut flags, &mut required))
                    }
                    b"llvm.ident" | b"llvm.commandline"
                        if pool.text(self.only_item(md)).is_none() =>
                    {
                        self.error(place, format!("each node of `!{name}` must hold one string"));
                    }
                    b"llvm.errno.tbaa" => {
                        let check = self.access_tag(md);
                        self.note(place, check);
                    }
                    b"llvm.dbg.cu" if node.kind() != NodeKind::CompileUnit => {
                        self.broken_debug_info(place, "`!llvm.dbg.cu` can only list compile units");
                    }
                    _ => {}
                }
            }
        }
        for (flag, key, value) in required {
            if flags.get(&key) != Some(&value) {
                let message = format!(
                    "the flag {} does not have the value that this one requires",
                    self.spell(key)
                );
                self.error(Place::Metadata(flag), message);
            }
        }
        let has = |part| self.module.flag(format!("aarch64-elf-pauthabi-{part}")).is_some();
        if has("platform") != has("version") {
            let message = "the \"aarch64-elf-pauthabi-*\" flags need both a platform and a version";
            self.error(Place::Module, message);
        }
        if let Some(&unit) =
            pool.named("llvm.dbg.cu").first().filter(|&&unit| pool.node(unit).is_some())
            && self.number(self.module.flag("Debug Info Version")) != Some(DEBUG_INFO_VERSION)
        {
            let message = format!(
                "LLVM drops debug info unless \"Debug Info Version\" is {DEBUG_INFO_VERSION}"
            );
            self.broken_debug_info(Place::Metadata(unit), message);
        }
    }

    /// Checks a flag, and enters its value in `flags` or its demand in `required`.
    fn flag(
        &self,
        md: Md,
        flags: &mut FxHashMap<Md, Option<Md>>,
        required: &mut Vec<(Md, Md, Option<Md>)>,
    ) -> Check {
        let pool = &self.module.metadata;
        let [behaviour, Some(key), value] = self.items(md)[..] else {
            fail!("a module flag must hold a behaviour, a key and a value");
        };
        let Some(behaviour @ 1..=MIN) = self.number(behaviour) else {
            fail!("the behaviour of a module flag must be a number from 1 to {MIN}");
        };
        ensure!(pool.text(key).is_some(), "the key of a module flag must be a string");
        if behaviour == REQUIRE {
            let [Some(other), wanted] = self.items(value)[..] else {
                fail!("a requirement must hold a key and a value")
            };
            ensure!(pool.text(other).is_some(), "the key in a requirement must be a string");
            required.push((md, other, wanted));
            return Ok(());
        }
        ensure!(flags.insert(key, value).is_none(), "the module has two flags {}", self.spell(key));
        let int = self.int(value).map(|(_, int)| int);
        let (fits, wanted) = match (behaviour, self.word(key)) {
            (MIN, _) => {
                (int.is_some_and(|int| !int.is_negative()), "an integer that is not negative")
            }
            (MAX, _) | (_, "wchar_size" | "SemanticInterposition") => (int.is_some(), "an integer"),
            (_, "CG Profile") => {
                let fits = pool
                    .node(value)
                    .is_some_and(|node| node.items().all(|edge| self.is_profile_edge(edge)));
                (fits, "a list of a caller, a callee and a count each")
            }
            (_, "Linker Options") => (
                pool.named.contains_key(&b"llvm.linker.options"[..]),
                "moved to `!llvm.linker.options`",
            ),
            (APPEND | APPEND_UNIQUE, _) => (pool.node(value).is_some(), "a node"),
            _ => return Ok(()),
        };
        ensure!(fits, "the value of the flag {} must be {wanted}", self.spell(key));
        Ok(())
    }

    fn is_profile_edge(&self, edge: Option<Md>) -> bool {
        let module = self.module;
        let is_function = |md| {
            let global = module
                .metadata
                .wrapped(md)
                .and_then(|it| module.strip_address(None, it).as_global());
            global.is_some_and(|global| module.globals.as_func(global).is_some())
        };
        let [caller, callee, count] = self.items(edge)[..] else { return false };
        caller.is_none_or(is_function)
            && callee.is_none_or(is_function)
            && self.int(count).is_some()
    }
}
