//! Handles on LLVM's values that cannot dangle.
//!
//! LLVM tells nobody when a pass frees a value. So a named global is held by its name, and anything
//! else by its address, which is trusted only until the module next changes.

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bstr::BString;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::ffi::*;
use crate::{Error, Result};

/// One of the C API's searches for a global by name.
pub(super) type Lookup = unsafe fn(LLVMModuleRef, *const c_char, usize) -> LLVMValueRef;

/// A value of an [`LlvmModule`](crate::LlvmModule).
///
/// That of a named global holds for as long as the module has a global of that name. Any other, such
/// as an instruction's, holds until passes run or a module is linked in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ValueId {
    /// The module's `owner`, if `key` is the index of a name; its `epoch`, if `key` is an address.
    stamp: u64,
    key: usize,
}

/// What one module has handed out.
pub(crate) struct Ids {
    owner: u64,
    epoch: Cell<u64>,
    /// An entry that is not `Name` has given up its name to another, by a renaming.
    names: RefCell<IndexSet<Entry, FxBuildHasher>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Entry {
    Name(BString),
    Vacated(usize),
}

/// A number that no module of this process has had.
fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

impl Default for Ids {
    fn default() -> Ids {
        Ids { owner: fresh_stamp(), epoch: fresh_stamp().into(), names: RefCell::default() }
    }
}

impl Ids {
    /// To be called before anything that may free a value.
    pub(crate) fn forget_addresses(&self) {
        self.epoch.set(fresh_stamp());
    }

    /// # Safety
    /// `value` is live and of this module.
    pub(super) unsafe fn of(&self, value: LLVMValueRef) -> ValueId {
        // SAFETY: the caller's promise.
        let name = unsafe { (!LLVMIsAGlobalValue(value).is_null()).then(|| walk::name(value)) };
        match name.filter(|name| !name.is_empty()) {
            Some(name) => {
                let (key, _) = self.names.borrow_mut().insert_full(Entry::Name(name.into()));
                ValueId { stamp: self.owner, key }
            }
            None => ValueId { stamp: self.epoch.get(), key: value.expose_provenance() },
        }
    }

    /// Keeps `id` on a global that now has this name.
    pub(super) fn rename(&self, id: ValueId, name: &[u8]) {
        if id.stamp == self.owner {
            let (mut names, entry) = (self.names.borrow_mut(), Entry::Name(name.into()));
            // A global that had the name is gone, and its id stays stale.
            if let Some(former) = names.get_index_of(&entry) {
                let _ = names.replace_index(former, Entry::Vacated(former));
            }
            let _ = names.replace_index(id.key, entry);
        }
    }

    /// # Safety
    /// `module` is live, and is the one that these ids are of.
    pub(super) unsafe fn resolve(
        &self,
        module: LLVMModuleRef,
        id: ValueId,
    ) -> Result<LLVMValueRef> {
        const LOOKUPS: [Lookup; 4] = [
            LLVMGetNamedFunctionWithLength,
            LLVMGetNamedGlobalWithLength,
            LLVMGetNamedGlobalAlias,
            LLVMGetNamedGlobalIFunc,
        ];
        if id.stamp == self.epoch.get() {
            return Ok(ptr::with_exposed_provenance_mut(id.key));
        }
        match self.names.borrow().get_index(id.key).filter(|_| id.stamp == self.owner) {
            Some(Entry::Name(name)) => {
                // SAFETY: the caller's promise; the name comes with its length.
                let find = |lookup: &Lookup| unsafe { lookup(module, name.as_ptr().cast(), name.len()) };
                let found = LOOKUPS.iter().map(find).find(|value| !value.is_null());
                found.ok_or_else(|| Error::Stale(format!("`{name}` has been deleted from its module")))
            }
            _ => Err(Error::Stale(
                "the value is of another module, or may have been freed when its module was optimised or linked".to_owned(),
            )),
        }
    }
}
