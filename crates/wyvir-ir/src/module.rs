//! [`Module`]: the owner of everything else.

use std::ops::{Index, IndexMut};

use bstr::{BStr, BString, ByteSlice};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::constant::Constants;
use crate::entity::expect_live;
use crate::global::{ComdatKind, Function, GlobalData, Globals};
use crate::instruction::SyncScope;
use crate::layout::DataLayout;
use crate::metadata::MetadataPool;
use crate::types::StructTable;
use crate::{BadHandle, Body, Func, Global, Md, Type, Value, ValueKind};

/// A unit of LLVM IR: an owned value with no context and no lifetime.
///
/// Its parts are separate fields so that one can be changed while others are read. A module may be
/// incomplete or wrong, and still prints. Handles carry over to a clone.
///
/// ```
/// use wyvir_ir::global::{GlobalData, Variable};
/// use wyvir_ir::{Module, Type};
///
/// let mut module = Module::new("demo");
/// let zero = module.constants.add(0i64);
/// let counter = module.globals.add(GlobalData::new("counter", Variable::new(Type::I64, Some(zero))));
/// assert_eq!(module[counter].name(), "counter");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The identifier, which is printed in a comment and not kept in bitcode.
    pub name: BString,
    /// `source_filename`
    pub source_filename: BString,
    /// `target triple`, or empty to take the machine's.
    pub triple: String,
    /// `target datalayout`. One whose text is empty takes the machine's.
    pub layout: DataLayout,
    /// `module asm`, with a newline after each line.
    pub inline_asm: BString,
    /// The bodies of named structs.
    pub structs: StructTable,
    /// The comdats, by name.
    pub comdats: IndexMap<BString, ComdatKind, FxBuildHasher>,
    /// The variables, functions, aliases and ifuncs.
    pub globals: Globals,
    /// The constants.
    pub constants: Constants,
    /// The metadata.
    pub metadata: MetadataPool,
    target_sync_scopes: IndexSet<BString, FxBuildHasher>,
}

/// The names of [`SyncScope::SINGLE_THREAD`] and [`SyncScope::SYSTEM`].
const FIXED_SYNC_SCOPES: [&str; 2] = ["singlethread", ""];

impl Module {
    /// An empty module, whose name is also its `source_filename`.
    pub fn new(name: impl AsRef<[u8]>) -> Self {
        let name = BString::from(name.as_ref());
        Self { source_filename: name.clone(), name, ..Self::default() }
    }

    /// The function that has this name.
    pub fn function(&self, name: impl AsRef<[u8]>) -> Option<Func> {
        self.globals.as_func(self.globals.named(name)?)
    }

    /// The type of a value. An argument, block or instruction must be one of `body`.
    #[inline(always)]
    pub fn type_of<'a>(
        &'a self,
        body: impl Into<Option<&'a Body>>,
        value: impl Into<Value>,
    ) -> Result<&'a Type, BadHandle> {
        let value = value.into();
        match value.kind() {
            ValueKind::Const(constant) => self.constants.get(constant).map(|it| &it.ty),
            ValueKind::Global(global) => self.globals.get(global).map(GlobalData::ty),
            ValueKind::Metadata(md) => self.metadata.get(md).map(|_| &Type::Metadata),
            _ => (body.into().and_then(|body| body.local_type(value)))
                .unwrap_or(Err(BadHandle::Foreign("value"))),
        }
    }

    /// The value of the module flag `key`, such as `Debug Info Version`.
    pub fn flag(&self, key: impl AsRef<[u8]>) -> Option<Md> {
        self.metadata.named("llvm.module.flags").iter().find_map(|&flag| {
            let mut items = self.metadata.node(flag)?.items();
            (self.metadata.text(items.nth(1)?)? == key.as_ref()).then(|| items.next()?)?
        })
    }

    /// The synchronisation scope that has this name, unless the module has 65,536 others.
    pub fn sync_scope(&mut self, name: impl AsRef<[u8]>) -> Option<SyncScope> {
        let name = name.as_ref();
        let index =
            FIXED_SYNC_SCOPES.iter().position(|it| it.as_bytes() == name).unwrap_or_else(|| {
                FIXED_SYNC_SCOPES.len() + self.target_sync_scopes.insert_full(name.into()).0
            });
        index.try_into().ok().map(SyncScope)
    }

    /// The name of every synchronisation scope, in the order of their numbers.
    pub fn sync_scope_names(&self) -> impl Iterator<Item = &BStr> {
        let fixed = FIXED_SYNC_SCOPES.into_iter().map(Into::into);
        fixed.chain(self.target_sync_scopes.iter().map(|name| name.as_bstr()))
    }

    /// The name of a synchronisation scope, unless it is another module's.
    pub fn sync_scope_name(&self, scope: SyncScope) -> Option<&BStr> {
        self.sync_scope_names().nth(scope.0.into())
    }
}

impl Index<Global> for Module {
    type Output = GlobalData;

    #[inline]
    #[track_caller]
    fn index(&self, global: Global) -> &GlobalData {
        &self.globals[global]
    }
}

impl IndexMut<Global> for Module {
    #[track_caller]
    fn index_mut(&mut self, global: Global) -> &mut GlobalData {
        &mut self.globals[global]
    }
}

impl Index<Func> for Module {
    type Output = Function;

    #[inline]
    #[track_caller]
    fn index(&self, func: Func) -> &Function {
        expect_live(self.globals.function(func))
    }
}

impl IndexMut<Func> for Module {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, func: Func) -> &mut Function {
        expect_live(self.globals.function_mut(func))
    }
}
