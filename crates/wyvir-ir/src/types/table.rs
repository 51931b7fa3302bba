//! The bodies of a module's named structs.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Extent, Shared, StructName, StructType, Type};

/// The bodies of named structs. A name that is not here is an opaque struct.
///
/// ```
/// use wyvir_ir::types::{StructTable, Type};
///
/// let mut structs = StructTable::default();
/// let node = structs.define("node", [Type::I32, Type::PTR]);
/// assert_eq!(structs.member(&node, 0), Some(&Type::I32));
/// assert!(structs.body(&Type::named("other")).is_none());
/// ```
#[derive(Clone, Debug, Default)]
pub struct StructTable {
    bodies: IndexMap<Shared<StructName>, Shared<StructType>, FxBuildHasher>,
}

impl StructTable {
    /// Gives the struct `%name` these fields, unpacked, and returns its type.
    pub fn define(
        &mut self,
        name: impl AsRef<[u8]>,
        fields: impl IntoIterator<Item: Into<Type>>,
    ) -> Type {
        let name = Shared::new(StructName::Text(name.as_ref().into()), Extent::default());
        self.set_body(name.clone(), StructType::new(fields, false));
        Type::Named(name)
    }

    /// Sets the body of a named struct, and returns the one that it had.
    pub fn set_body(
        &mut self,
        name: Shared<StructName>,
        body: Shared<StructType>,
    ) -> Option<Shared<StructType>> {
        self.bodies.insert(name, body)
    }

    /// Makes a named struct opaque, and returns the body that it had.
    pub fn remove_body(&mut self, name: &Shared<StructName>) -> Option<Shared<StructType>> {
        self.bodies.shift_remove(name)
    }

    /// The body of a literal or named struct; `None` for an opaque struct or any other type.
    #[inline]
    pub fn body<'a>(&'a self, ty: &'a Type) -> Option<&'a Shared<StructType>> {
        match ty {
            Type::Struct(body) => Some(body),
            Type::Named(name) => self.bodies.get(name),
            _ => None,
        }
    }

    /// The type of member `index` of a struct or an array, if it has one.
    #[inline]
    pub fn member<'a>(&'a self, aggregate: &'a Type, index: u64) -> Option<&'a Type> {
        match aggregate {
            Type::Array(array) => (index < array.len).then_some(&array.element),
            _ => self.body(aggregate)?.fields.get(usize::try_from(index).ok()?),
        }
    }

    /// The type that the indices of an `extractvalue` or `insertvalue` lead to.
    pub fn nested_member<'a>(&'a self, aggregate: &'a Type, path: &[u32]) -> Option<&'a Type> {
        path.iter().try_fold(aggregate, |ty, &index| self.member(ty, index.into()))
    }

    /// Every struct that has a body, in the order of their definition.
    pub fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&Shared<StructName>, &Shared<StructType>)> {
        self.bodies.iter()
    }
}
