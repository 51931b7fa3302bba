//! Who in a module uses a constant or a global.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::constant::ConstKind;
use crate::metadata::Metadata;
use crate::{BadHandle, Block, Const, Func, Global, Md, Module, Type, Use, Value};

/// Something that holds a value, either itself or inside a larger constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum User {
    /// An operand of an instruction or a debug record.
    Inst(Func, Use),
    /// A variable's initializer, an aliasee, a resolver, or a personality, prefix or prologue.
    Global(Global),
    /// The metadata that wraps the value, whether or not anything refers to it.
    Metadata(Md),
}

#[derive(Clone, Copy, Debug)]
enum Holder {
    User(User),
    Constant(Const),
}

/// The users of all constants and globals of a module, found in one pass. It is a snapshot.
#[derive(Clone, Debug)]
pub struct Users(FxHashMap<Value, Vec<Holder>>);

impl Users {
    /// Reads the whole module.
    pub fn new(module: &Module) -> Self {
        let constants = module.constants.iter().map(|(constant, _)| constant.into());
        Self::of_some(module, constants.chain(module.globals.iter().map(|it| it.0.into())))
    }

    /// A snapshot that knows only about `wanted`, and is much quicker to make.
    pub(super) fn of_some(module: &Module, wanted: impl Iterator<Item = Value>) -> Self {
        let mut users = Self(wanted.map(|value| (value, Vec::new())).collect());
        // A constant comes after its operands, so one pass finds those that hold what is wanted.
        for (handle, constant) in module.constants.iter() {
            let function = match constant.kind {
                ConstKind::BlockAddress { function, .. } => Some(function.into()),
                _ => None,
            };
            for &part in constant.operands().iter().chain(&function) {
                if users.note(part, Holder::Constant(handle)) {
                    users.0.entry(handle.into()).or_default();
                }
            }
        }
        let mut note = |value, user| _ = users.note(value, Holder::User(user));
        for (global, data) in module.globals.iter() {
            data.operands().for_each(|value| note(value, User::Global(global)));
        }
        for (func, function) in module.globals.functions() {
            for (user, inst) in function.body.live_insts() {
                for (operand, &value) in (0..).zip(&inst.operands).filter(|it| it.1.is_constant()) {
                    note(value, User::Inst(func, Use { user, operand }));
                }
            }
        }
        for (md, metadata) in module.metadata.iter() {
            if let Metadata::Value(value) = *metadata {
                note(value, User::Metadata(md));
            }
        }
        users
    }

    fn note(&mut self, value: Value, holder: Holder) -> bool {
        self.0.get_mut(&value).map(|holders| holders.push(holder)).is_some()
    }

    /// The users of a constant or a global, sorted. Taking the address of a function's block is a
    /// use of the function.
    pub fn of(&self, value: impl Into<Value>) -> Vec<User> {
        let mut users = self.unseen(value.into(), &mut FxHashSet::default());
        users.sort_unstable();
        users.dedup();
        users
    }

    /// The users of `value`, other than through the constants in `seen`, to which it adds.
    pub(super) fn unseen(&self, value: Value, seen: &mut FxHashSet<Const>) -> Vec<User> {
        let (mut users, mut pending) = (Vec::new(), vec![value]);
        while let Some(value) = pending.pop() {
            for &holder in self.0.get(&value).into_iter().flatten() {
                match holder {
                    Holder::User(user) => users.push(user),
                    Holder::Constant(it) => {
                        pending.extend(seen.insert(it).then_some(Value::from(it)))
                    }
                }
            }
        }
        users
    }
}

impl Module {
    /// The users of a constant or a global. This reads the whole module: to ask about many values,
    /// make one [`Users`]. Within a function, [`Body::uses`](crate::Body::uses) is immediate.
    pub fn users(&self, value: impl Into<Value>) -> Result<Vec<User>, BadHandle> {
        let value = value.into();
        self.type_of(None, value)?;
        Ok(Users::of_some(self, [value].into_iter()).of(value))
    }
}

/// The constants that are the addresses of some of a function's blocks, with their types.
pub(super) fn block_addresses(
    module: &Module,
    func: Func,
    wanted: impl Fn(Block) -> bool,
) -> Vec<(Value, Type, Block)> {
    let constants = module
        .constants
        .block_addresses(func.global())
        .iter()
        .map(|&it| (it, &module.constants[it]));
    let addresses = constants.filter_map(|(handle, constant)| match constant.kind {
        ConstKind::BlockAddress { block, .. } => {
            wanted(block).then(|| (handle.into(), constant.ty.clone(), block))
        }
        _ => None,
    });
    addresses.collect()
}
