//! Modifiers: the name, flags and options of the next instruction.

use std::mem::take;

use bstr::BString;

use super::{Builder, OperandList};
use crate::attr::AttrList;
use crate::instruction::{Bundle, CallConv, Flags, Op, Operands, Ordering, SyncScope, TailKind};
use crate::{Align, Instruction};

#[derive(Default)]
pub(super) struct Modifiers {
    pub name: BString,
    pub flags: Flags,
    /// Whether any of the rest is set, so that an instruction without them pays for one test.
    pub has_options: bool,
    align: Option<Align>,
    ordering: Option<Ordering>,
    scope: Option<SyncScope>,
    call: Option<Box<CallModifiers>>,
}

#[derive(Default)]
struct CallModifiers {
    tail: Option<TailKind>,
    conv: Option<CallConv>,
    attrs: Option<AttrList>,
    bundles: Vec<Bundle>,
    bundled: Operands,
}

impl Modifiers {
    #[inline]
    fn is_empty(&self) -> bool {
        !self.has_options && self.flags.is_empty() && self.name.is_empty()
    }

    pub fn align(&self) -> Option<Align> {
        self.align
    }

    pub fn is_atomic(&self) -> bool {
        self.ordering.is_some_and(|ordering| ordering != Ordering::NotAtomic)
    }

    /// Moves into `inst` all that applies to it.
    fn apply(&mut self, inst: &mut Instruction) {
        inst.flags |= self.flags;
        if let Op::Load(access) | Op::Store(access) = &mut inst.op {
            access.ordering = self.ordering.take().unwrap_or(access.ordering);
        }
        match &mut inst.op {
            Op::Alloca(alloca) => alloca.align = self.align.take().unwrap_or(alloca.align),
            Op::Fence(_, scope) => *scope = self.scope.take().unwrap_or(*scope),
            Op::Load(access)
            | Op::Store(access)
            | Op::AtomicRmw(_, access)
            | Op::CmpXchg { access, .. } => {
                access.align = self.align.take().unwrap_or(access.align);
                access.scope = self.scope.take().unwrap_or(access.scope);
            }
            _ => {}
        }
        if let Some(dests) = inst.as_call().map(|call| call.dests.len())
            && let Some(call) = self.call.take()
        {
            inst.operands.insert_from_slice(inst.operands.len() - dests, &call.bundled);
            let site = inst.call_site_mut().expect("it is a call");
            site.tail = call.tail.or(site.tail);
            site.conv = call.conv.unwrap_or(site.conv);
            site.attrs = call.attrs.unwrap_or_else(|| take(&mut site.attrs));
            site.bundles.extend(call.bundles);
        }
    }

    /// The first that `apply` left behind.
    fn unapplied(&self) -> Option<&'static str> {
        (self.align.map(|_| "an alignment"))
            .or(self.ordering.map(|_| "an ordering from `atomic`"))
            .or(self.scope.map(|_| "a `syncscope`"))
            .or(self.call.as_ref().map(|_| "the options of a call"))
    }
}

macro_rules! flag_modifiers {
    ($($(#[$meta:meta])* $method:ident $flag:ident,)*) => {$(
        $(#[$meta])*
        #[inline]
        pub fn $method(&mut self) -> &mut Self {
            self.flags(Flags::$flag)
        }
    )*};
}

/// Modifiers. Each applies to the next instruction alone, and it is a misuse if it cannot.
impl Builder<'_> {
    #[inline]
    fn options(&mut self) -> &mut Modifiers {
        self.state.modifiers.has_options = true;
        &mut self.state.modifiers
    }

    fn call_modifiers(&mut self) -> &mut CallModifiers {
        self.options().call.get_or_insert_default()
    }

    /// Names the result. A name that is taken gets a suffix such as `.1`.
    pub fn named(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        self.state.modifiers.name.clear();
        self.state.modifiers.name.extend_from_slice(name.as_ref());
        self
    }

    /// Adds any flags.
    #[inline]
    pub fn flags(&mut self, flags: Flags) -> &mut Self {
        self.state.modifiers.flags |= flags;
        self
    }

    flag_modifiers! {
        /// `nsw`: the result is poison if it overflows as a signed number.
        nsw NSW,
        /// `nuw`: the result is poison if it overflows as an unsigned number.
        nuw NUW,
        /// `exact`: a division or right shift is poison if it leaves a remainder.
        exact EXACT,
        /// `fast`: every fast-math flag.
        fast FAST,
        /// `inbounds`: a `getelementptr` is poison if it leaves its object.
        inbounds INBOUNDS,
        /// `volatile`: a memory access is neither removed nor reordered with other volatile ones.
        volatile VOLATILE,
    }

    /// Sets the alignment of a stack slot or a memory access, in bytes.
    #[track_caller]
    pub fn align(&mut self, bytes: u64) -> &mut Self {
        match Align::new(bytes) {
            None => _ = self.misuse(format!("an alignment is a power of two to 2^32, not {bytes}")),
            align => self.options().align = align,
        }
        self
    }

    /// Makes a `load` or `store` atomic.
    pub fn atomic(&mut self, ordering: Ordering) -> &mut Self {
        self.options().ordering = Some(ordering);
        self
    }

    /// Sets whom an atomic operation synchronises with, such as `singlethread`.
    #[track_caller]
    pub fn syncscope(&mut self, name: impl AsRef<[u8]>) -> &mut Self {
        match self.module.sync_scope(name) {
            None => _ = self.misuse("the module has too many synchronisation scopes"),
            scope => self.options().scope = scope,
        }
        self
    }

    /// Marks a call `tail`, `musttail` or `notail`.
    pub fn tail(&mut self, kind: TailKind) -> &mut Self {
        self.call_modifiers().tail = Some(kind);
        self
    }

    /// Sets the convention of a call. That of a direct call is otherwise the callee's.
    pub fn conv(&mut self, conv: CallConv) -> &mut Self {
        self.call_modifiers().conv = Some(conv);
        self
    }

    /// Sets the attributes of a call, its result and its arguments.
    pub fn attrs(&mut self, attrs: AttrList) -> &mut Self {
        self.call_modifiers().attrs = Some(attrs);
        self
    }

    /// Adds an operand bundle to a call.
    #[track_caller]
    pub fn bundle(&mut self, tag: impl AsRef<[u8]>, operands: impl OperandList) -> &mut Self {
        let mut values = Operands::new();
        self.push_values(&mut values, operands, &[]);
        let call = self.call_modifiers();
        call.bundles.push(Bundle { tag: tag.as_ref().into(), len: values.len() as u32 });
        call.bundled.extend(values);
        self
    }
}

impl Builder<'_> {
    /// Gives these fast-math flags to all later floating-point arithmetic and comparisons.
    #[track_caller]
    pub fn set_fast_math(&mut self, flags: Flags) {
        if Flags::FAST.contains(flags) {
            self.state.fast_math = flags;
        } else {
            self.misuse("`set_fast_math` takes only fast-math flags");
        }
    }

    /// Uses up the modifiers on `inst`, and returns the name that it is to have.
    #[inline]
    pub(super) fn apply_modifiers(&mut self, inst: &mut Instruction) -> Result<BString, String> {
        if self.state.modifiers.is_empty() && self.state.fast_math.is_empty() {
            return Ok(BString::default());
        }
        if !matches!(inst.op, Op::Select | Op::Phi | Op::Call(_)) || inst.ty.scalar().is_float() {
            inst.flags |= self.state.fast_math & inst.op.allowed_flags();
        }
        let mut modifiers = take(&mut self.state.modifiers);
        modifiers.apply(inst);
        match modifiers.unapplied() {
            Some(what) => Err(format!("`{}` cannot have {what}", inst.op.name())),
            None if inst.ty.is_void() && !modifiers.name.is_empty() => {
                Err(format!("this `{}` has no result to name", inst.op.name()))
            }
            None => Ok(modifiers.name),
        }
    }

    /// Takes the modifiers, to be put back after the instructions that lead up to theirs.
    pub(super) fn set_modifiers_aside(&mut self) -> Modifiers {
        take(&mut self.state.modifiers)
    }

    /// Uses up the modifiers on something that can have only a name, and returns that.
    #[track_caller]
    pub(super) fn take_name(&mut self, what: &str) -> BString {
        let modifiers = take(&mut self.state.modifiers);
        if let Some(extra) =
            modifiers.unapplied().or((!modifiers.flags.is_empty()).then_some("flags"))
        {
            self.misuse(format!("{what} cannot have {extra}"));
        }
        modifiers.name
    }

    #[track_caller]
    pub(super) fn check_all_applied(&mut self) {
        if !self.state.modifiers.is_empty() {
            self.misuse("a modifier, such as `named`, is not followed by an instruction");
        }
    }
}
