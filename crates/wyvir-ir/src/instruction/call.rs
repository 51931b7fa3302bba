//! What `call`, `invoke` and `callbr` have in common.

use bstr::BString;

use super::{CallConv, Instruction, Op, TailKind};
use crate::Value;
use crate::attr::AttrList;
use crate::types::{FunctionType, Shared};

/// Everything about a call but its operands. Calls that agree in this can share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallSite {
    /// The signature with which the callee is called.
    pub signature: Shared<FunctionType>,
    /// The calling convention, which must be the callee's.
    pub conv: CallConv,
    /// The attributes of the call, its result and its arguments.
    pub attrs: AttrList,
    /// The tail marker of a `call`.
    pub tail: Option<TailKind>,
    /// The operand bundles, whose operands follow the arguments.
    pub bundles: Vec<Bundle>,
    /// How many indirect destinations a `callbr` has.
    pub indirect_dests: u32,
}

/// An operand bundle: `"tag"(operands)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// The tag, such as `deopt`.
    pub tag: BString,
    /// How many operands it has.
    pub len: u32,
}

impl CallSite {
    /// A plain call in the C convention.
    pub fn new(signature: Shared<FunctionType>) -> Self {
        Self {
            signature,
            conv: CallConv::C,
            attrs: AttrList::default(),
            tail: None,
            bundles: Vec::new(),
            indirect_dests: 0,
        }
    }
}

/// A `call`, `invoke` or `callbr`, with its operands told apart.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The signature, convention and attributes.
    pub site: &'a CallSite,
    /// The function, pointer or inline assembly that is called.
    pub callee: Value,
    /// The arguments.
    pub args: &'a [Value],
    /// The blocks that follow: normal then unwind, or default then indirect. A `call` has none.
    pub dests: &'a [Value],
    bundled: &'a [Value],
}

impl<'a> Call<'a> {
    /// Each operand bundle's tag and operands.
    pub fn bundles(&self) -> impl Iterator<Item = (&'a BString, &'a [Value])> + use<'a> {
        let mut rest = self.bundled;
        self.site.bundles.iter().map(move |bundle| {
            let operands;
            (operands, rest) = rest.split_at(bundle.len as usize);
            (&bundle.tag, operands)
        })
    }
}

impl Instruction {
    /// The parts of a `call`, `invoke` or `callbr` that has enough operands to be one.
    #[inline]
    pub fn as_call(&self) -> Option<Call<'_>> {
        let (site, dests) = match &self.op {
            Op::Call(site) => (site, 0),
            Op::Invoke(site) => (site, 2),
            Op::CallBr(site) => (site, 1 + site.indirect_dests as usize),
            _ => return None,
        };
        let bundled: usize = site.bundles.iter().map(|bundle| bundle.len as usize).sum();
        let (&callee, rest) = self.operands.split_first()?;
        let (args, rest) = rest.split_at(rest.len().checked_sub(bundled + dests)?);
        let (bundled, dests) = rest.split_at(bundled);
        Some(Call { site, callee, args, dests, bundled })
    }

    /// The site of a `call`, `invoke` or `callbr`, to change it for this instruction alone.
    pub fn call_site_mut(&mut self) -> Option<&mut CallSite> {
        match &mut self.op {
            Op::Call(site) | Op::Invoke(site) | Op::CallBr(site) => {
                Some(std::sync::Arc::make_mut(site))
            }
            _ => None,
        }
    }
}
