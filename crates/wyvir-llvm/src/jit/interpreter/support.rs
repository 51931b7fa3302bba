//! What LLVM's interpreter can run. On anything else it dies, or goes on with a wrong value.
//!
//! Every function here is unsafe for one reason: its handle must be live, of the right kind, and
//! part of a valid module.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use crate::ffi::enums::*;
use crate::ffi::*;
use crate::jit::{JitError, Result};

/// The external functions that it has its own versions of.
const LIBRARY: [&str; 9] =
    ["printf", "fprintf", "sprintf", "scanf", "sscanf", "memcpy", "memset", "exit", "abort"];

/// Those of them whose results it gets wrong.
const WITHOUT_RESULT: [&str; 5] = ["printf", "fprintf", "sprintf", "memcpy", "memset"];

/// The families of intrinsics that it rewrites into what it can run.
const INTRINSICS: [&str; 10] = [
    "memcpy.p0",
    "memset.p0",
    "ctpop.i",
    "ctlz.i",
    "cttz.i",
    "expect.i",
    "assume",
    "lifetime.",
    "prefetch.",
    "dbg.",
];

/// The widths that it can rewrite `llvm.bswap` for.
const BYTE_SWAPS: [&str; 3] = ["bswap.i16", "bswap.i32", "bswap.i64"];

/// What cannot be run.
type Verdict = Result<(), String>;

pub(super) unsafe fn check(module: LLVMModuleRef) -> Result<()> {
    let mut checker = Checker::default();
    // SAFETY: the caller's promise.
    unsafe {
        let blame = |global| {
            move |construct| JitError::Uninterpretable {
                construct,
                user: walk::name(global).to_string(),
            }
        };
        for variable in walk::variables(module) {
            checker.variable(variable).map_err(blame(variable))?;
        }
        for alias in walk::aliases(module) {
            let plain = !LLVMIsAGlobalValue(LLVMAliasGetAliasee(alias)).is_null();
            require(plain, || "an alias of an expression".into()).map_err(blame(alias))?;
            checker.constant(LLVMAliasGetAliasee(alias)).map_err(blame(alias))?;
        }
        for function in walk::definitions(module) {
            checker.function(function).map_err(blame(function))?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Checker {
    /// The constants that have passed, or are being checked.
    seen: FxHashSet<LLVMValueRef>,
}

impl Checker {
    unsafe fn variable(&mut self, variable: LLVMValueRef) -> Verdict {
        // SAFETY: the caller's promise.
        unsafe {
            require(LLVMIsThreadLocal(variable) == 0, || "a thread-local variable".into())?;
            if LLVMIsDeclaration(variable) == 0 {
                return self.initialiser(LLVMGetInitializer(variable));
            }
            let name = std::ffi::CString::new(walk::name(variable).to_vec()).unwrap_or_default();
            let found = !libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()).is_null();
            require(found, || "an external variable that this process lacks".into())
        }
    }

    unsafe fn initialiser(&mut self, value: LLVMValueRef) -> Verdict {
        // SAFETY: the caller's promise.
        unsafe {
            let ty = LLVMTypeOf(value);
            match LLVMGetTypeKind(ty) {
                _ if !self.seen.insert(value) => Ok(()),
                type_kind::ARRAY | type_kind::STRUCT => {
                    walk::operands(value).try_for_each(|element| self.initialiser(element))
                }
                _ => in_memory(ty).and_then(|()| self.expression(value)),
            }
        }
    }

    unsafe fn function(&mut self, function: LLVMValueRef) -> Verdict {
        // SAFETY: the caller's promise.
        unsafe {
            for index in 0..LLVMCountParams(function) {
                in_register(LLVMTypeOf(LLVMGetParam(function, index)))?;
                let copied = walk::has_attribute(function, index + 1, "byval");
                require(!copied, || "a `byval` parameter".into())?;
            }
            let mut body = walk::blocks(function).flat_map(|block| walk::instructions(block));
            body.try_for_each(|instruction| self.instruction(instruction))
        }
    }

    unsafe fn instruction(&mut self, instruction: LLVMValueRef) -> Verdict {
        // SAFETY: the caller's promise.
        unsafe {
            let ty = LLVMTypeOf(instruction);
            match LLVMGetInstructionOpcode(instruction) {
                opcode::LOAD => in_memory(ty)?,
                opcode::STORE => in_memory(LLVMTypeOf(LLVMGetOperand(instruction, 0)))?,
                opcode::GET_ELEMENT_PTR => indices(instruction)?,
                opcode::CALL => call(instruction)?,
                opcode::ALLOCA if LLVMGetAlignment(instruction) > 16 => {
                    return Err("an `alloca` aligned to more than 16 bytes".into());
                }
                other => {
                    if let Some(name) = uninterpreted(other) {
                        return Err(format!("`{name}`"));
                    }
                }
            }
            // The callee comes last, and says most.
            for operand in walk::operands(instruction).rev() {
                if !LLVMIsAConstant(operand).is_null() {
                    self.constant(operand)?;
                }
            }
            in_register(ty)
        }
    }

    unsafe fn constant(&mut self, value: LLVMValueRef) -> Verdict {
        // SAFETY: the caller's promise.
        unsafe {
            let ty = LLVMTypeOf(value);
            in_register(ty)?;
            let plain = LLVMGetTypeKind(ty) != type_kind::STRUCT || LLVMIsUndef(value) != 0;
            require(plain, || "a constant struct as an operand".into())?;
            if self.seen.insert(value) { self.expression(value) } else { Ok(()) }
        }
    }

    unsafe fn expression(&mut self, value: LLVMValueRef) -> Verdict {
        // SAFETY: the caller's promise.
        unsafe {
            let is_vector = LLVMGetTypeKind(LLVMTypeOf(value)) == type_kind::VECTOR;
            let is_plain = |element| LLVMIsAConstantExpr(element).is_null();
            let known = match LLVMGetValueKind(value) {
                value_kind::FUNCTION => return callee(value),
                value_kind::GLOBAL_ALIAS | value_kind::GLOBAL_VARIABLE => return Ok(()),
                value_kind::CONSTANT_EXPR => {
                    walk::operands(value).try_for_each(|operand| self.constant(operand))?;
                    !is_vector && uninterpreted(LLVMGetConstOpcode(value)).is_none()
                }
                value_kind::CONSTANT_VECTOR => walk::operands(value).all(is_plain),
                kind => value_kind::LITERALS.contains(&kind),
            };
            require(known, || match LLVMIsAGlobalValue(value).is_null() {
                true => format!("the constant `{}`", take_message(LLVMPrintValueToString(value))),
                false => format!("the indirect function `{}`", walk::name(value)),
            })
        }
    }
}

unsafe fn call(call: LLVMValueRef) -> Verdict {
    // SAFETY: the caller's promise.
    unsafe {
        let callee = LLVMGetCalledValue(call);
        require(LLVMIsAInlineAsm(callee).is_null(), || "inline assembly".into())?;
        let name = walk::name(callee);
        let is_external = !LLVMIsAFunction(callee).is_null() && LLVMIsDeclaration(callee) != 0;
        let lacks_result = is_external && WITHOUT_RESULT.iter().any(|known| name == known);
        let is_used = !LLVMGetFirstUse(call).is_null();
        require(!(lacks_result && is_used), || format!("a use of the result of `{name}`"))
    }
}

unsafe fn callee(function: LLVMValueRef) -> Verdict {
    // SAFETY: the caller's promise.
    let (name, is_defined) = unsafe { (walk::name(function), LLVMIsDeclaration(function) == 0) };
    match name.strip_prefix(b"llvm.") {
        _ if is_defined => Ok(()),
        Some(rest) => {
            let known = INTRINSICS.iter().any(|family| rest.starts_with_str(family))
                || BYTE_SWAPS.iter().any(|swap| rest == swap.as_bytes());
            require(known, || format!("the intrinsic `{name}`"))
        }
        None => {
            let known = LIBRARY.iter().any(|known| name == known);
            require(known, || format!("the external function `{name}`"))
        }
    }
}

/// It takes an index of any other width to be unsigned.
unsafe fn indices(address: LLVMValueRef) -> Verdict {
    // SAFETY: the caller's promise.
    unsafe {
        walk::operands(address).skip(1).map(|index| LLVMTypeOf(index)).try_for_each(|ty| {
            let usual = LLVMGetTypeKind(ty) == type_kind::INTEGER
                && matches!(LLVMGetIntTypeWidth(ty), 32 | 64);
            require(usual, || format!("a `getelementptr` index of type `{}`", walk::type_text(ty)))
        })
    }
}

unsafe fn in_register(ty: LLVMTypeRef) -> Verdict {
    use type_kind::*;
    // SAFETY: the caller's promise.
    unsafe {
        let known = match LLVMGetTypeKind(ty) {
            VOID | INTEGER | FLOAT | DOUBLE | POINTER => true,
            VECTOR => matches!(LLVMGetTypeKind(LLVMGetElementType(ty)), INTEGER | FLOAT | DOUBLE),
            STRUCT => (0..LLVMCountStructElementTypes(ty)).all(|index| {
                let field = LLVMStructGetTypeAtIndex(ty, index);
                LLVMGetTypeKind(field) != VECTOR && in_register(field).is_ok()
            }),
            _ => false,
        };
        require(known, || format!("a value of type `{}`", walk::type_text(ty)))
    }
}

unsafe fn in_memory(ty: LLVMTypeRef) -> Verdict {
    // SAFETY: the caller's promise.
    unsafe {
        in_register(ty)?;
        let known = match LLVMGetTypeKind(ty) {
            type_kind::STRUCT => false,
            type_kind::VECTOR => {
                let lane = LLVMGetElementType(ty);
                LLVMGetTypeKind(lane) != type_kind::INTEGER
                    || LLVMGetIntTypeWidth(lane).is_multiple_of(8)
            }
            _ => true,
        };
        require(known, || format!("a load or store of `{}`", walk::type_text(ty)))
    }
}

/// The name of an opcode that the interpreter lacks.
fn uninterpreted(opcode: i32) -> Option<&'static str> {
    Some(match opcode {
        5 => "invoke",
        49 => "va_arg",
        55 => "fence",
        56 => "cmpxchg",
        57 => "atomicrmw",
        58 => "resume",
        59 => "landingpad",
        60 => "addrspacecast",
        61..=65 => "funclet exception handling",
        67 => "callbr",
        68 => "freeze",
        69 => "ptrtoaddr",
        70.. => "an instruction newer than LLVM 22",
        _ => return None,
    })
}

fn require(supported: bool, construct: impl FnOnce() -> String) -> Verdict {
    if supported { Ok(()) } else { Err(construct()) }
}
