//! Whether types are well formed, and where their values may be kept.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Check;
use super::graph::{Step, walk};
use crate::layout::{LayoutCache, SizeError, TypeLayout};
use crate::types::{FunctionType, Shared, StructName, TargetType};
use crate::{Module, Type};

bitflags::bitflags! {
    /// What a type, or a part of it, is or cannot be.
    #[derive(Clone, Copy, Debug, Default)]
    pub(super) struct Facts: u8 {
        const SCALABLE = 1;
        const NOT_GLOBAL = 2;
        const NOT_LOCAL = 4;
        const NO_ZERO = 8;
    }
}

type Name<'a> = &'a Shared<StructName>;

/// The facts about every named struct, and what is wrong with their bodies.
#[derive(Default)]
pub(super) struct StructFacts<'a> {
    facts: FxHashMap<Name<'a>, Facts>,
    pub faults: Vec<String>,
}

impl<'a> StructFacts<'a> {
    pub fn new(module: &'a Module) -> Self {
        let bodies: FxHashMap<_, _> = module.structs.iter().collect();
        let inner = |name: Name<'a>| {
            let mut pending =
                Vec::from_iter(bodies.get(name).into_iter().flat_map(|it| &it.fields));
            let (mut seen, mut names) = (FxHashSet::default(), Vec::new());
            while let Some(ty) = pending.pop() {
                match ty {
                    Type::Named(name) => names.push(name),
                    Type::Array(_) | Type::Struct(_) if seen.insert(ty) => {
                        pending.extend(ty.parts())
                    }
                    _ => {}
                }
            }
            names
        };
        let (mut all, mut known) = (Self::default(), FxHashMap::default());
        walk(module.structs.iter().map(|(name, _)| name), inner, |step| match step {
            Step::Cycle(name) => {
                all.faults
                    .push(format!("the struct `{}` contains itself", Type::Named(name.clone())));
            }
            Step::Done(name) => {
                let Some(&body) = bodies.get(name) else { return };
                match outer_layer(&Type::Struct(body.clone()))
                    .and_then(|()| join(&body.fields, &all.facts, &mut known))
                {
                    Ok(facts) => _ = all.facts.insert(name, facts),
                    Err(why) => {
                        all.faults.push(format!("in `{}`: {}", Type::Named(name.clone()), why.0))
                    }
                }
            }
        });
        all
    }
}

/// The types that one thread has seen.
pub(super) struct Types<'a> {
    module: &'a Module,
    structs: &'a StructFacts<'a>,
    known: FxHashMap<&'a Type, Facts>,
    layouts: LayoutCache,
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module, structs: &'a StructFacts<'a>) -> Self {
        Self {
            module,
            structs,
            known: FxHashMap::default(),
            layouts: LayoutCache::new(&module.layout),
        }
    }

    /// Checks that LLVM has such a type.
    #[inline]
    pub fn check(&mut self, ty: &'a Type) -> Check<Facts> {
        match ty {
            Type::Void | Type::Int(1..=128) | Type::Float(_) | Type::Ptr { space: 0, .. } => {
                Ok(Facts::empty())
            }
            _ => facts(ty, &self.structs.facts, &mut self.known),
        }
    }

    /// Checks the type of a value, which cannot be a struct without a body.
    #[inline]
    pub fn value(&mut self, ty: &'a Type) -> Check<Facts> {
        let is_opaque = matches!(ty, Type::Named(_)) && self.module.structs.body(ty).is_none();
        ensure!(!is_opaque, "there are no values of `{ty}`, which has no body");
        self.check(ty)
    }

    pub fn signature(&mut self, signature: &'a Shared<FunctionType>) -> Check {
        outer_layer(&Type::Function(signature.clone()))?;
        self.check(&signature.ret)?;
        signature.params.iter().try_for_each(|ty| self.value(ty).map(drop))
    }

    /// The layout of a well-formed type, if it has a size.
    #[inline]
    pub fn measure(&mut self, ty: &Type) -> Result<TypeLayout, SizeError> {
        self.layouts.measure(ty, &self.module.structs)
    }

    /// Checks that memory can hold a type, which `user` asks it to.
    #[inline]
    pub fn sized(&mut self, user: &str, ty: &'a Type) -> Check<Facts> {
        let facts = self.check(ty)?;
        if !matches!(ty, Type::Int(_) | Type::Float(_) | Type::Ptr { .. })
            && let Err(why) = self.measure(ty)
        {
            fail!("`{user}` needs a sized type, but {why}");
        }
        Ok(facts)
    }
}

fn outer_layer(ty: &Type) -> Check {
    ty.flaw().map_or(Ok(()), |why| Err(why.into()))
}

fn facts<'a>(
    ty: &'a Type,
    structs: &FxHashMap<Name<'a>, Facts>,
    known: &mut FxHashMap<&'a Type, Facts>,
) -> Check<Facts> {
    if let Type::Named(name) = ty {
        return Ok(structs.get(name).copied().unwrap_or_default());
    }
    if let Some(&facts) = known.get(ty) {
        return Ok(facts);
    }
    outer_layer(ty)?;
    let inner = join(ty.parts(), structs, known)?;
    let facts = match ty {
        Type::Vector(vector) if vector.scalable => inner | Facts::SCALABLE,
        Type::Target(target) => target_facts(target)?,
        _ => inner,
    };
    known.insert(ty, facts);
    Ok(facts)
}

fn join<'a>(
    types: impl IntoIterator<Item = &'a Type>,
    structs: &FxHashMap<Name<'a>, Facts>,
    known: &mut FxHashMap<&'a Type, Facts>,
) -> Check<Facts> {
    types.into_iter().map(|ty| facts(ty, structs, known)).collect()
}

fn target_facts(target: &TargetType) -> Check<Facts> {
    let takes = |types: usize, ints: usize| {
        let fits = target.types.len() == types && target.ints.len() == ints;
        ensure!(fits, "`target(\"{}\")` takes {types} types and {ints} integers", target.name);
        Ok(())
    };
    Ok(match target.name.as_slice() {
        b"aarch64.svcount" => takes(0, 0).map(|()| Facts::SCALABLE | Facts::NOT_GLOBAL)?,
        b"riscv.vector.tuple" => takes(1, 1).map(|()| Facts::SCALABLE | Facts::NOT_GLOBAL)?,
        b"amdgcn.named.barrier" => takes(0, 1).map(|()| Facts::NOT_LOCAL | Facts::NO_ZERO)?,
        b"spirv.Padding" | b"dx.Padding" => Facts::NOT_LOCAL | Facts::NO_ZERO,
        b"spirv.Image" | b"spirv.SignedImage" | b"spirv.Type" => Facts::NO_ZERO,
        b"llvm.test.vectorelement" => Facts::NOT_GLOBAL | Facts::NO_ZERO,
        b"spirv.IntegralConstant" | b"spirv.Literal" => !Facts::SCALABLE,
        name if name.starts_with(b"spirv.") => Facts::empty(),
        name if name.starts_with(b"dx.") => Facts::NO_ZERO,
        _ => !Facts::SCALABLE,
    })
}
