//! The type block.

use rustc_hash::FxHashSet;

use super::error::{ReadError, Result, fail};
use super::words::{Words, check_name, text};
use super::{Loader, each_record};
use crate::bitcode::bitstream::Reader;
use crate::bitcode::codes::ty as code;
use crate::types::{FloatKind, FunctionType, Shared, StructName, StructType};
use crate::{BString, Type};

fn checked(ty: Type) -> Result<Type> {
    ty.flaw().map_or(Ok(ty), |flaw| Err(ReadError::new(flaw)))
}

impl Loader<'_> {
    pub(super) fn read_types(&mut self, stream: &mut Reader<'_>) -> Result {
        if !self.types.is_empty() {
            fail!("there are two tables of types");
        }
        let mut name = BString::default();
        // Equal types must be one object, or comparing them would walk all their parts.
        let mut known = FxHashSet::default();
        each_record(stream, |code, words| {
            let ty = match code {
                code::COUNT => return Ok(()),
                code::NAME => {
                    name = text(words.0);
                    return Ok(());
                }
                _ => checked(self.type_record(code, words, std::mem::take(&mut name))?)?,
            };
            match known.get(&ty) {
                Some(Type::Named(_)) => fail!("`{ty}` is defined twice"),
                Some(equal) => self.types.push(Type::clone(equal)),
                None => {
                    known.insert(ty.clone());
                    self.types.push(ty);
                }
            }
            Ok(())
        })
    }

    fn type_record(&mut self, code: u32, mut words: Words<'_>, name: BString) -> Result<Type> {
        let words = &mut words;
        Ok(match code {
            code::VOID => Type::Void,
            code::LABEL => Type::Label,
            code::METADATA => Type::Metadata,
            code::TOKEN => Type::Token,
            code::X86_AMX => Type::X86Amx,
            code::X86_MMX => Type::vector(Type::I64, 1),
            code::INT => Type::Int(words.width()?),
            code::POINTER => Type::ptr_in(words.address_space()?),
            code::ARRAY => {
                let len = words.word()?;
                Type::array(self.ty(words)?, len)
            }
            code::VECTOR => {
                let len = words.narrow()?;
                Type::vector_of(self.ty(words)?.clone(), len, words.or_zero() != 0)
            }
            code::STRUCT => self.struct_body(words)?.into(),
            code::NAMED_STRUCT | code::OPAQUE => {
                check_name(&name)?;
                let ty = Type::from(match name.is_empty() {
                    true => StructName::Number(self.types.len() as u32),
                    false => StructName::Text(name),
                });
                if let (code::NAMED_STRUCT, Type::Named(name)) = (code, &ty) {
                    let body = self.struct_body(words)?;
                    checked(body.clone().into())?;
                    self.module.structs.set_body(name.clone(), body);
                }
                ty
            }
            code::FUNCTION => {
                let (variadic, ret) = (words.word()? != 0, self.ty(words)?);
                FunctionType::new(ret, self.type_list(words.0)?, variadic).into()
            }
            code::TARGET => {
                let (types, mut ints) = (self.type_list(words.counted()?)?, Vec::new());
                words.each(|words| words.narrow().map(|int| ints.push(int)))?;
                Type::target(name, &types, &ints)
            }
            _ => Type::Float(Words(&[code.into()]).keyword("kind of type", FloatKind::from_code)?),
        })
    }

    fn type_list(&self, ids: &[u64]) -> Result<Vec<Type>> {
        ids.iter().map(|&id| self.ty(&mut Words(&[id])).cloned()).collect()
    }

    fn struct_body(&self, words: &mut Words<'_>) -> Result<Shared<StructType>> {
        let packed = words.word()? != 0;
        Ok(StructType::new(self.type_list(words.0)?, packed))
    }

    /// A type that must be that of a function.
    pub(super) fn signature(&self, words: &mut Words<'_>) -> Result<&Shared<FunctionType>> {
        let Type::Function(signature) = self.ty(words)? else {
            fail!("the type of a function is not a signature");
        };
        Ok(signature)
    }
}
