//! A module's constants, each kept once and in the form that LLVM would give it.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::{ConstKind, Constant, Int};
use crate::entity::Arena;
use crate::instruction::{CastOp, Op};
use crate::intern::{InternIndex, short_hash};
use crate::types::Extent;
use crate::{BadHandle, Const, Global, Type, Value};

/// The constants of a module. Equal constants have equal handles, and the operands of a constant
/// have lower indices than it has.
#[derive(Clone, Debug, Default)]
pub struct Constants {
    arena: Arena<Const, Constant>,
    extents: Vec<Extent>,
    index: InternIndex,
    block_addresses: FxHashMap<Global, Vec<Const>>,
}

impl Constants {
    /// The value that stands for `constant` in this module.
    ///
    /// As in LLVM, an aggregate of zeros becomes [`ConstKind::Zero`], one of `i8` numbers
    /// [`ConstKind::Bytes`], a vector of equal lanes [`ConstKind::Splat`], and so on. A constant past
    /// the [limits](crate::limits) becomes the `poison` of [`Type::Oversized`].
    #[inline]
    pub fn add(&mut self, constant: impl Into<Constant>) -> Value {
        let mut constant = constant.into();
        if let Some(kind) = self.canonical_kind(&constant) {
            constant.kind = kind;
        }
        self.intern(constant).into()
    }

    /// The integer of type `ty` with the low bits of `value`.
    #[inline]
    pub fn int(&mut self, ty: impl Into<Type>, value: impl Into<Int>) -> Value {
        self.intern(Constant::int(ty, value)).into()
    }

    /// The constant behind a handle.
    #[inline]
    pub fn get(&self, constant: Const) -> Result<&Constant, BadHandle> {
        self.arena.get(constant)
    }

    /// The constant that `value` is, if it is one of this module's.
    #[inline]
    pub fn of(&self, value: Value) -> Option<&Constant> {
        self.get(value.as_const()?).ok()
    }

    /// The number that `value` is, if it is an integer constant.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<&Int> {
        if let ConstKind::Int(int) = &self.of(value)?.kind { Some(int) } else { None }
    }

    /// The unsigned number that `value` is, if it is an integer constant that fits.
    #[inline]
    pub fn as_u64(&self, value: Value) -> Option<u64> {
        match self.of(value)? {
            Constant { ty: Type::Int(bits), kind: ConstKind::Int(int) } => int.to_u64(*bits),
            _ => None,
        }
    }

    /// `value` without the pointer casts around it.
    pub fn strip_pointer_casts(&self, mut value: Value) -> Value {
        while let Some(Constant { kind: ConstKind::Expr(expr), .. }) = self.of(value)
            && let Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) = expr.inst.op
            && let [operand] = expr.inst.operands[..]
        {
            value = operand;
        }
        value
    }

    /// The constants that are the addresses of a function's blocks.
    pub(crate) fn block_addresses(&self, function: Global) -> &[Const] {
        self.block_addresses.get(&function).map_or(&[], Vec::as_slice)
    }

    /// One more than the highest [`Const::index`].
    pub fn capacity(&self) -> usize {
        self.arena.len()
    }

    /// Every constant that was ever added, used or not.
    pub fn iter(&self) -> impl Iterator<Item = (Const, &Constant)> {
        self.arena.iter()
    }

    #[inline(always)]
    fn intern(&mut self, constant: Constant) -> Const {
        let hash = short_hash(&constant);
        let found = self.index.find(hash, |slot| *self.arena.slot(slot) == constant);
        found
            .and_then(|slot| self.arena.handle_at(slot))
            .unwrap_or_else(|| self.insert(hash, constant))
    }

    #[inline(never)]
    fn insert(&mut self, hash: u32, constant: Constant) -> Const {
        let extent_of = |&operand: &Value| match operand.as_const().map(|it| self.arena.check(it)) {
            Some(Ok(slot)) => self.extents[slot],
            _ => Extent::default(),
        };
        let Some(extent) = Extent::around(constant.operands().iter().map(extent_of)) else {
            return self.intern(Constant::poison(Type::Oversized));
        };
        self.extents.push(if constant.ty == Type::Oversized { Extent::OVERSIZED } else { extent });
        let handle = self.arena.push(constant);
        self.index.insert(hash, handle.0.index);
        if let ConstKind::BlockAddress { function, .. } = self.arena[handle].kind {
            self.block_addresses.entry(function).or_default().push(handle);
        }
        handle
    }

    /// The form that LLVM keeps the constant in, if that is not the one it has.
    fn canonical_kind(&self, constant: &Constant) -> Option<ConstKind> {
        match (&constant.kind, &constant.ty) {
            (ConstKind::Zero, Type::Int(_) | Type::Float(_)) => {
                Some(Constant::zero(&constant.ty).kind)
            }
            (ConstKind::Int(int), Type::Int(bits)) => Some(ConstKind::Int(int.clone().wrap(*bits))),
            (ConstKind::Bytes(bytes), Type::Array(array)) if array.len == bytes.len() as u64 => {
                bytes.iter().all(|&byte| byte == 0).then_some(ConstKind::Zero)
            }
            (ConstKind::Splat(lane), Type::Vector(vector)) => {
                self.uniform_kind(&[*lane], |_| Some(&vector.element))
            }
            (ConstKind::Aggregate(members), ty) => self.canonical_aggregate(members, ty),
            _ => None,
        }
    }

    /// Members that do not suit `ty` stay as they are, for the verifier to find.
    fn canonical_aggregate(&self, members: &[Value], ty: &Type) -> Option<ConstKind> {
        let len = members.len();
        match ty {
            Type::Array(array) if array.len == len as u64 => {
                self.uniform_kind(members, |_| Some(&array.element)).or_else(|| {
                    let byte = |&member: &Value| {
                        (self.of(member)?.ty == Type::I8).then_some(self.as_u64(member)? as u8)
                    };
                    let members = (array.element == Type::I8).then_some(members)?;
                    members.iter().map(byte).collect::<Option<_>>().map(ConstKind::Bytes)
                })
            }
            Type::Vector(vector) if !vector.scalable && vector.len as usize == len => {
                self.uniform_kind(members, |_| Some(&vector.element)).or_else(|| {
                    let same = members.iter().all(|&member| member == members[0]);
                    same.then(|| ConstKind::Splat(members[0]))
                })
            }
            Type::Struct(body) if body.fields.len() == len => {
                self.uniform_kind(members, |index| Some(&body.fields[index]))
            }
            // The body is not at hand, and may not be known yet.
            Type::Named(_) => self.uniform_kind(members, |_| None),
            _ => None,
        }
    }

    /// `Zero`, `Undef` or `Poison`, if every member is that and has the type expected of it.
    fn uniform_kind<'a>(
        &self,
        members: &[Value],
        expected: impl Fn(usize) -> Option<&'a Type>,
    ) -> Option<ConstKind> {
        let all = |test: fn(&Constant) -> bool| {
            members.iter().enumerate().all(|(index, &member)| {
                self.of(member)
                    .is_some_and(|it| test(it) && expected(index).is_none_or(|ty| *ty == it.ty))
            })
        };
        if all(Constant::is_zero) {
            Some(ConstKind::Zero)
        } else if all(|member| matches!(member.kind, ConstKind::Undef)) {
            Some(ConstKind::Undef)
        } else {
            all(|member| matches!(member.kind, ConstKind::Poison)).then_some(ConstKind::Poison)
        }
    }
}

impl Index<Const> for Constants {
    type Output = Constant;

    #[inline]
    #[track_caller]
    fn index(&self, constant: Const) -> &Constant {
        &self.arena[constant]
    }
}
