//! A module's globals, by handle, by name and in order.

use std::ops::{Index, IndexMut};

use bstr::BString;

use super::{Function, GlobalData, Variable};
use crate::entity::Arena;
use crate::intern::{InternIndex, short_hash};
use crate::{BadHandle, Func, Global, Type};

/// The globals of a module. No two have the same name.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    arena: Arena<Global, GlobalData>,
    /// May hold erased globals, which are skipped.
    order: Vec<Global>,
    by_name: InternIndex,
    last_suffix: u32,
}

impl Globals {
    /// Adds a global at the end. A name that is taken gets a suffix such as `.1`.
    pub fn add(&mut self, data: GlobalData) -> Global {
        let global = self.create(data);
        self.order.push(global);
        global
    }

    /// Adds a global that has no place in the order until a reader calls `place`.
    pub(crate) fn create(&mut self, mut data: GlobalData) -> Global {
        let name = std::mem::take(&mut data.name);
        let global = self.arena.push(data);
        self.enter_name(global, name);
        global
    }

    /// Replaces all but the name of a global that `create` made, and puts it at the end.
    pub(crate) fn place(&mut self, global: Global, data: GlobalData) {
        let slot = &mut self.arena[global];
        *slot = GlobalData { name: std::mem::take(&mut slot.name), ..data };
        self.order.push(global);
    }

    fn enter_name(&mut self, global: Global, mut name: BString) {
        if name.is_empty() {
            return;
        }
        let stem = name.len();
        while self.named(&name).is_some() {
            self.last_suffix += 1;
            name.truncate(stem);
            name.extend_from_slice(format!(".{}", self.last_suffix).as_bytes());
        }
        self.by_name.insert(short_hash(name.as_slice()), global.0.index);
        self.arena[global].name = name;
    }

    /// Renames a global. A name that is taken gets a suffix, and an empty one removes the name.
    pub fn rename(
        &mut self,
        global: impl Into<Global>,
        name: impl AsRef<[u8]>,
    ) -> Result<(), BadHandle> {
        let global = global.into();
        let old = std::mem::take(&mut self.arena.get_mut(global)?.name);
        self.by_name.remove(short_hash(old.as_slice()), global.0.index);
        self.enter_name(global, name.as_ref().into());
        Ok(())
    }

    /// Erases a global and returns it. Operands that still name it become stale.
    pub fn erase(&mut self, global: impl Into<Global>) -> Result<GlobalData, BadHandle> {
        let global = global.into();
        let vacant = GlobalData::new("", Variable::new(Type::Void, None));
        let data = std::mem::replace(self.arena.erase(global)?, vacant);
        self.by_name.remove(short_hash(data.name.as_slice()), global.0.index);
        Ok(data)
    }

    /// The global that has this name.
    #[inline]
    pub fn named(&self, name: impl AsRef<[u8]>) -> Option<Global> {
        let name = name.as_ref();
        let slot =
            self.by_name.find(short_hash(name), |slot| self.arena.slot(slot).name == name)?;
        self.arena.handle_at(slot)
    }

    /// The global behind a handle.
    #[inline]
    pub fn get(&self, global: impl Into<Global>) -> Result<&GlobalData, BadHandle> {
        self.arena.get(global.into())
    }

    /// The global behind a handle, to change it.
    #[inline]
    pub fn get_mut(&mut self, global: impl Into<Global>) -> Result<&mut GlobalData, BadHandle> {
        self.arena.get_mut(global.into())
    }

    /// The same global as a function, if it is one.
    #[inline]
    pub fn as_func(&self, global: Global) -> Option<Func> {
        self.get(global).ok()?.as_function().map(|_| Func(global.0))
    }

    /// The function behind a handle.
    #[inline]
    pub fn function(&self, func: Func) -> Result<&Function, BadHandle> {
        self.get(func)?.as_function().ok_or(BadHandle::Erased("function"))
    }

    /// The function behind a handle, to change it.
    #[inline]
    pub fn function_mut(&mut self, func: Func) -> Result<&mut Function, BadHandle> {
        self.get_mut(func)?.as_function_mut().ok_or(BadHandle::Erased("function"))
    }

    /// Every global, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Global, &GlobalData)> + Clone {
        self.order.iter().filter_map(|&global| Some((global, self.get(global).ok()?)))
    }

    /// Every function, in order.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = (Func, &Function)> + Clone {
        self.iter().filter_map(|(global, data)| Some((Func(global.0), data.as_function()?)))
    }

    /// Every global, to change it, in no stated order.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut GlobalData> {
        self.arena.values_mut()
    }

    /// One more than the highest [`Global::index`].
    pub fn capacity(&self) -> usize {
        self.arena.len()
    }
}

impl<G: Into<Global>> Index<G> for Globals {
    type Output = GlobalData;

    #[inline]
    #[track_caller]
    fn index(&self, global: G) -> &GlobalData {
        &self.arena[global.into()]
    }
}

impl<G: Into<Global>> IndexMut<G> for Globals {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, global: G) -> &mut GlobalData {
        &mut self.arena[global.into()]
    }
}
