//! How target extension types lie in memory.

use crate::Type;
use crate::types::TargetType;

impl TargetType {
    /// The type that this one is laid out as, or `None` if it has no size.
    pub fn layout_type(&self) -> Option<Type> {
        Some(match (self.name.as_slice(), &*self.ints) {
            (b"spirv.IntegralConstant" | b"spirv.Literal", _) => return None,
            (b"spirv.Type", &[_, size @ 1..=u32::MAX, align @ 1..=u32::MAX]) => {
                Type::array(Type::Int(align), u64::from(size) * 8 / u64::from(align))
            }
            (b"spirv.Type" | b"llvm.test.vectorelement", _) => Type::I32,
            (b"spirv.Padding" | b"dx.Padding", ints) => {
                Type::array(Type::I8, (*ints.first()?).into())
            }
            (b"aarch64.svcount", _) => Type::scalable_vector(Type::I1, 16),
            (b"riscv.vector.tuple", ints) => {
                // Each member takes at least one register, of 8 bytes times `vscale`.
                let bytes = self.types.first()?.as_vector()?.len.max(8);
                Type::scalable_vector(Type::I8, bytes.checked_mul(*ints.first()?)?)
            }
            (b"amdgcn.named.barrier", _) => Type::vector(Type::I32, 4),
            (name, _) if name.starts_with(b"spirv.") || name.starts_with(b"dx.") => Type::PTR,
            _ => return None,
        })
    }
}
