//! [`Value`]: anything that can be an operand.

use std::fmt;

use crate::entity::{Arg, Block, Const, Func, Global, Inst, Md, Raw};

const KIND_SHIFT: u32 = 29;

/// An operand: an instruction's result, an argument, a block, a constant, a global or metadata.
///
/// It is eight bytes and `Copy`. Every handle converts into one; [`kind`](Self::kind) goes back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(Raw);

macro_rules! value_kinds {
    ($($(#[$meta:meta])* $tag:literal $variant:ident($handle:ident) $getter:ident,)*) => {
        /// A [`Value`], unpacked for `match`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ValueKind {
            $($(#[$meta])* $variant($handle),)*
        }

        impl Value {
            /// What the value is.
            #[inline]
            pub fn kind(self) -> ValueKind {
                match self.0.index >> KIND_SHIFT {
                    $($tag => ValueKind::$variant($handle(self.untagged())),)*
                    _ => unreachable!("a value is made only from a handle"),
                }
            }

            $(
                #[doc = concat!("The value as a [`", stringify!($handle), "`], if it is one.")]
                #[inline]
                pub fn $getter(self) -> Option<$handle> {
                    (self.0.index >> KIND_SHIFT == $tag).then(|| $handle(self.untagged()))
                }
            )*
        }

        $(impl From<$handle> for Value {
            #[inline]
            fn from(handle: $handle) -> Self {
                let tag: u32 = $tag;
                Self(Raw { index: handle.0.index | tag << KIND_SHIFT, ..handle.0 })
            }
        })*
    };
}

value_kinds! {
    /// The result of an instruction.
    0 Inst(Inst) as_inst,
    /// A parameter of the function.
    1 Arg(Arg) as_arg,
    /// A block, as the target of a branch or the source of a phi's value.
    2 Block(Block) as_block,
    /// A constant other than the address of a global, or inline assembly.
    3 Const(Const) as_const,
    /// The address of a global.
    4 Global(Global) as_global,
    /// Metadata, as an argument of an intrinsic or an operand of a debug record.
    5 Metadata(Md) as_metadata,
}

impl Value {
    #[inline]
    fn untagged(self) -> Raw {
        Raw { index: self.0.index & ((1 << KIND_SHIFT) - 1), ..self.0 }
    }

    /// Whether the value means something only inside one function.
    #[inline]
    pub fn is_local(self) -> bool {
        matches!(self.kind(), ValueKind::Inst(_) | ValueKind::Arg(_) | ValueKind::Block(_))
    }

    /// Whether the value is a constant or the address of a global.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self.kind(), ValueKind::Const(_) | ValueKind::Global(_))
    }
}

impl From<Func> for Value {
    fn from(func: Func) -> Self {
        func.global().into()
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            ValueKind::Inst(inst) => inst.fmt(f),
            ValueKind::Arg(arg) => arg.fmt(f),
            ValueKind::Block(block) => block.fmt(f),
            ValueKind::Const(constant) => constant.fmt(f),
            ValueKind::Global(global) => global.fmt(f),
            ValueKind::Metadata(md) => md.fmt(f),
        }
    }
}
