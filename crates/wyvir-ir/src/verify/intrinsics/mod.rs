//! What intrinsics ask of their calls, beyond a signature.

mod numeric;
mod runtime;
mod vectors;

use super::Check;
use super::body::BodyChecker;
use crate::attr::AttrKind;
use crate::constant::ConstKind;
use crate::global::Function;
use crate::instruction::{Call, Op};
use crate::intrinsic::Intrinsic;
use crate::{Inst, Type, Value};

/// A call of an intrinsic that has the signature it should.
struct IntrinsicCall<'a, 'b> {
    /// The name without `llvm.` and the overload suffix.
    name: &'static str,
    inst: Inst,
    call: &'b Call<'a>,
    args: &'a [Value],
    params: &'a [Type],
    ret: &'a Type,
}

impl IntrinsicCall<'_, '_> {
    /// Fails unless `holds`, saying what the intrinsic needs.
    #[inline]
    fn needs(&self, holds: bool, what: &str) -> Check {
        ensure!(holds, "`llvm.{}` needs {what}", self.name);
        Ok(())
    }
}

fn short_name(intrinsic: Intrinsic) -> &'static str {
    &intrinsic.name()["llvm.".len()..]
}

impl<'a> BodyChecker<'a, '_> {
    /// Checks a call of a function whose name starts with `llvm.`.
    pub(super) fn intrinsic_call(
        &mut self,
        inst: Inst,
        call: &Call<'a>,
        callee: &'a Function,
        intrinsic: Option<&Result<Intrinsic, Box<str>>>,
    ) -> Check {
        let signature = callee.signature();
        if call.site.signature != *signature {
            let (declared, name) = (Type::from(signature.clone()), self.spell(call.callee));
            fail!(
                "{name} is declared as `{declared}`, but called as `{}`",
                Type::from(call.site.signature.clone())
            );
        }
        let has_constant_tile = call
            .args
            .iter()
            .any(|&arg| self.module.constants.of(arg).is_some_and(|it| it.ty == Type::X86Amx));
        ensure!(!has_constant_tile, "an `x86_amx` argument cannot be a constant");
        let name = match intrinsic {
            Some(Ok(intrinsic)) => short_name(*intrinsic),
            Some(Err(why)) => fail!("{why}"),
            None => return self.target_intrinsic(call),
        };
        let it = IntrinsicCall {
            name,
            inst,
            call,
            args: call.args,
            params: &signature.params,
            ret: &signature.ret,
        };
        match name {
            "lifetime.start" | "lifetime.end" => {
                let is_poison = self
                    .module
                    .constants
                    .of(it.args[0])
                    .is_some_and(|it| it.kind == ConstKind::Poison);
                it.needs(self.is_alloca(it.args[0]) || is_poison, "the result of an `alloca`")
            }
            "memcpy" | "memmove" | "memset" => Ok(()),
            "assume" => self.assumptions(call),
            _ => {
                self.memory_intrinsic(&it)?;
                self.numeric_intrinsic(&it)?;
                self.vector_intrinsic(&it)?;
                self.runtime_intrinsic(&it)
            }
        }
    }

    /// Of a target's intrinsics, only the need for an `elementtype` is known.
    fn target_intrinsic(&self, call: &Call<'_>) -> Check {
        let name =
            call.callee.as_global().map(|global| self.module[global].name()).unwrap_or_default();
        let index = match name.split(|&byte| byte == b'.').take(3).collect::<Vec<_>>()[..] {
            [_, b"arm", b"ldrex" | b"ldaex"] | [_, b"aarch64", b"ldxr" | b"ldaxr"] => 0,
            [_, b"arm", b"strex" | b"stlex"] | [_, b"aarch64", b"stxr" | b"stlxr"] => 1,
            _ => return Ok(()),
        };
        ensure!(
            call.site.attrs.param(index).has(AttrKind::ElementType),
            "`{name}` needs an `elementtype` on its address"
        );
        Ok(())
    }

    fn memory_intrinsic(&mut self, it: &IntrinsicCall<'a, '_>) -> Check {
        let (module, attrs) = (self.module, &it.call.site.attrs);
        let number = |index: usize| module.constants.as_u64(it.args[index]);
        match it.name {
            "memcpy.element.unordered.atomic"
            | "memmove.element.unordered.atomic"
            | "memset.element.unordered.atomic" => {
                let size = number(3).filter(|size| size.is_power_of_two());
                it.needs(size.is_some(), "an element size that is a power of two")?;
                let mut pointers = (0..2).filter(|&index| it.params[index].is_ptr());
                it.needs(
                    pointers.all(|index| attrs.param(index).int(AttrKind::Align) >= size),
                    "pointers with an `align` of at least the element size",
                )
            }
            "experimental.memset.pattern" => self
                .checker
                .types
                .sized("llvm.experimental.memset.pattern", &it.params[1])
                .map(drop),
            "prefetch" => {
                let fits = [(1, 2), (2, 4), (3, 2)]
                    .iter()
                    .all(|&(index, end)| number(index).is_some_and(|it| it < end));
                it.needs(fits, "0 or 1 for writing, 0 to 3 for locality, and 0 or 1 for the cache")
            }
            "invariant.start" => {
                let size = module.constants.as_int(it.args[0]).and_then(|size| size.to_i64());
                it.needs(size.is_some_and(|size| size >= -1), "a size of -1 or more")
            }
            "ptrmask" => {
                let Some(space) = it.ret.scalar().address_space() else {
                    return it.needs(false, "a pointer");
                };
                let mask = it.ret.with_scalar(Type::Int(module.layout.index_bits(space)));
                it.needs(it.params[1] == mask, &format!("a mask of type `{mask}`"))
            }
            "threadlocal.address" => {
                let fits = it.args[0]
                    .as_global()
                    .is_some_and(|global| module[global].thread_local.is_some());
                it.needs(fits, "a `thread_local` global")
            }
            "thread.pointer" => it.needs(
                *it.ret == Type::ptr_in(module.layout.globals_address_space()),
                "a result in the address space of globals",
            ),
            "get.dynamic.area.offset" => it.needs(
                *it.ret == module.layout.pointer_int(module.layout.alloca_address_space()),
                "a result as wide as a stack address",
            ),
            "stackprotector" => it.needs(
                self.is_alloca(module.strip_address(self.body, it.args[1])),
                "an `alloca` as its slot",
            ),
            "va_start" => {
                it.needs(self.function.signature().variadic, "to be in a variadic function")
            }
            "preserve.array.access.index" | "preserve.struct.access.index" => it.needs(
                attrs.param(0).has(AttrKind::ElementType),
                "an `elementtype` on its address",
            ),
            "experimental.noalias.scope.decl" => {
                let list =
                    it.args[0].as_metadata().filter(|&list| self.checker.only_item(list).is_some());
                it.needs(list.is_some(), "a list of one alias scope")?;
                list.map_or(Ok(()), |list| self.checker.scope_list(list))
            }
            "reloc.none" => it.needs(
                module.metadata.text(it.args[0].as_metadata()).is_some(),
                "a metadata string",
            ),
            _ => Ok(()),
        }
    }

    fn is_alloca(&self, value: Value) -> bool {
        self.definition(value).is_some_and(|data| matches!(data.op, Op::Alloca(_)))
    }

    /// The name and the call of the well-declared intrinsic that computes `value`.
    fn intrinsic_behind(&self, value: Value) -> Option<(&'static str, Call<'a>)> {
        let call = self.definition(value)?.as_call()?;
        let callee = self.module.globals.as_func(call.callee.as_global()?)?;
        let intrinsic =
            self.checker.survey.globals[callee.index()].intrinsic.as_ref()?.as_ref().ok()?;
        let signature = self.module[callee].signature();
        let is_sound =
            call.site.signature == *signature && call.args.len() >= signature.params.len();
        is_sound.then_some((short_name(*intrinsic), call))
    }

    /// Whether `value` is the result of the intrinsic that has this name after `llvm.`.
    pub(super) fn is_result_of(&self, value: Value, name: &str) -> bool {
        self.intrinsic_behind(value).is_some_and(|(found, _)| found == name)
    }
}
