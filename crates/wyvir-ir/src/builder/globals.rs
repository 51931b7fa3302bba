//! Adding functions, variables, constants and flags to a module.

use super::{BuildError, Builder, Operand, OperandList, Position, Suspended};
use crate::escape::spell_name;
use crate::global::{Function, GlobalData, GlobalKind, Linkage, UnnamedAddr, Variable};
use crate::types::FunctionType;
use crate::{Align, Constant, Func, Global, Md, Module, Type, Value};

/// What linking does when two modules set one [flag](Module::set_flag).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlagBehavior {
    /// Different values are an error.
    Error = 1,
    /// Different values draw a warning, and the first is kept.
    Warning,
    /// The value is a key and the value that this other flag must have.
    Require,
    /// This value wins.
    Override,
    /// The two tuples are joined.
    Append,
    /// The two tuples are joined, without repeats.
    AppendUnique,
    /// The larger number wins.
    Max,
    /// The smaller number wins.
    Min,
}

/// Adding to a module. New globals are external; `module[global]` has their other properties.
impl Module {
    /// Starts to define a function, at the end of its entry block. It may have been declared before.
    ///
    /// [`Builder::finish`] reports a name that is defined already or has another signature.
    #[track_caller]
    pub fn define(
        &mut self,
        name: impl AsRef<[u8]>,
        ret: impl Into<Type>,
        params: &[Type],
    ) -> Builder<'_> {
        self.define_as(name, Type::function(ret, params))
    }

    /// [`define`](Self::define) with a signature from [`Type::function`] or [`Type::variadic`].
    #[track_caller]
    pub fn define_as(&mut self, name: impl AsRef<[u8]>, signature: impl Into<Type>) -> Builder<'_> {
        match self.declare_as(&name, signature) {
            Ok(func) if self[func].body.is_empty() => self.build(func),
            Ok(_) => {
                self.stand_in(format!("`{}` is defined already", spell_name('@', name.as_ref())))
            }
            Err(error) => self.stand_in(error.message()),
        }
    }

    /// A builder at the end of a function's last block. A declaration gets an entry block first.
    #[track_caller]
    pub fn build(&mut self, func: Func) -> Builder<'_> {
        let body = match self.globals.function_mut(func) {
            Ok(function) => &mut function.body,
            Err(bad) => return self.stand_in(bad),
        };
        let last = body.blocks().next_back();
        let block = last.unwrap_or_else(|| {
            // This skips the smallest steps by which the tables would grow.
            body.reserve(16);
            let entry = body.add_block();
            body.set_name(entry, "entry");
            entry
        });
        Builder { module: self, state: Suspended::new(func, Position::End(block)) }
    }

    /// A builder that has been misused from the start, on a function that `finish` erases.
    #[track_caller]
    fn stand_in(&mut self, problem: impl ToString) -> Builder<'_> {
        let function = Function::new(FunctionType::new(Type::Void, [Type::Void; 0], false));
        let func = Func(self.globals.add(GlobalData::new("", function)).0);
        let mut builder = self.build(func);
        builder.state.is_stand_in = true;
        builder.misuse(problem);
        builder
    }

    /// Declares a function, or finds the one that has this name and signature.
    #[track_caller]
    pub fn declare(
        &mut self,
        name: impl AsRef<[u8]>,
        ret: impl Into<Type>,
        params: &[Type],
    ) -> Result<Func, BuildError> {
        self.declare_as(name, Type::function(ret, params))
    }

    /// [`declare`](Self::declare) for a function that takes more arguments after `params`.
    #[track_caller]
    pub fn declare_variadic(
        &mut self,
        name: impl AsRef<[u8]>,
        ret: impl Into<Type>,
        params: &[Type],
    ) -> Result<Func, BuildError> {
        self.declare_as(name, Type::variadic(ret, params))
    }

    /// [`declare`](Self::declare) with a signature from [`Type::function`] or [`Type::variadic`].
    #[track_caller]
    pub fn declare_as(
        &mut self,
        name: impl AsRef<[u8]>,
        signature: impl Into<Type>,
    ) -> Result<Func, BuildError> {
        let (name, ty) = (name.as_ref(), signature.into());
        if let Some(flaw) = ty.flaw() {
            return Err(BuildError::new(flaw));
        }
        let Type::Function(signature) = ty else {
            return Err(BuildError::new(format!("a function needs a function type, not `{ty}`")));
        };
        match self.function(name) {
            Some(func) if *self[func].signature() == signature => Ok(func),
            Some(func) => {
                let (old, new) = (self[func.global()].value_type(), Type::from(signature));
                let name = spell_name('@', name);
                Err(BuildError::new(format!("`{name}` has the type `{old}`, not `{new}`")))
            }
            None => Ok(Func(self.add_named(name, Function::new(signature).into())?.0)),
        }
    }

    /// Adds a global variable with its initial value, such as a literal or [`Constant::zero`].
    #[track_caller]
    pub fn global_variable(
        &mut self,
        name: impl AsRef<[u8]>,
        ty: impl Into<Type>,
        initial: impl Into<Operand>,
    ) -> Result<Global, BuildError> {
        let ty = ty.into();
        let initial = self.constant(&ty, initial)?;
        self.add_named(name.as_ref(), Variable::new(ty, Some(initial)).into())
    }

    /// Adds a global that is never written.
    #[track_caller]
    pub fn global_constant(
        &mut self,
        name: impl AsRef<[u8]>,
        ty: impl Into<Type>,
        value: impl Into<Operand>,
    ) -> Result<Global, BuildError> {
        let global = self.global_variable(name, ty, value)?;
        self[global].as_variable_mut().expect("it was just made one").constant = true;
        Ok(global)
    }

    /// Declares a variable that is defined elsewhere, or finds the one that has this name and type.
    #[track_caller]
    pub fn declare_global(
        &mut self,
        name: impl AsRef<[u8]>,
        ty: impl Into<Type>,
    ) -> Result<Global, BuildError> {
        let ty = ty.into();
        match self.globals.named(&name) {
            Some(global) if self[global].as_variable().is_some_and(|it| it.ty == ty) => Ok(global),
            _ => self.add_named(name.as_ref(), Variable::new(ty, None).into()),
        }
    }

    /// Adds another name for a global.
    #[track_caller]
    pub fn alias(
        &mut self,
        name: impl AsRef<[u8]>,
        target: impl Into<Global>,
    ) -> Result<Global, BuildError> {
        let target = target.into();
        let data = self.globals.get(target).map_err(BuildError::here())?;
        let (ty, space) = (data.value_type(), data.address_space());
        let alias =
            self.add_named(name.as_ref(), GlobalKind::Alias { ty, aliasee: target.into() })?;
        self[alias].set_address_space(space);
        Ok(alias)
    }

    /// Adds a private constant that holds this text and a final zero.
    pub fn c_string(&mut self, text: impl AsRef<[u8]>) -> Global {
        let text = Constant::c_string(text);
        let variable = Variable::new(text.ty.clone(), Some(self.constants.add(text)));
        let mut data = GlobalData::new(".str", Variable { constant: true, ..variable });
        data.linkage = Linkage::Private;
        data.unnamed_addr = Some(UnnamedAddr::Global);
        data.align = Some(Align::ONE);
        self.add_in_default_space(data)
    }

    #[track_caller]
    fn add_named(&mut self, name: &[u8], kind: GlobalKind) -> Result<Global, BuildError> {
        if name.contains(&0) {
            return Err(BuildError::new("a name cannot hold a NUL byte"));
        }
        if self.globals.named(name).is_some() {
            return Err(BuildError::new(format!("the name `{}` is taken", spell_name('@', name))));
        }
        Ok(self.add_in_default_space(GlobalData::new(name, kind)))
    }

    fn add_in_default_space(&mut self, mut data: GlobalData) -> Global {
        if let Some(layout) = self.known_layout() {
            data.set_address_space(match data.kind {
                GlobalKind::Function(_) => layout.program_address_space(),
                _ => layout.globals_address_space(),
            });
        }
        self.globals.add(data)
    }

    /// A literal as a constant of type `ty`. Any other operand must be a constant of that type.
    ///
    /// ```
    /// use wyvir_ir::{Module, Type};
    ///
    /// let mut module = Module::new("demo");
    /// assert_eq!(module.constant(Type::I8, 255)?, module.constant(Type::I8, -1)?);
    /// assert!(module.constant(Type::I8, 256).is_err());
    /// # Ok::<(), wyvir_ir::BuildError>(())
    /// ```
    #[track_caller]
    pub fn constant(
        &mut self,
        ty: impl Into<Type>,
        value: impl Into<Operand>,
    ) -> Result<Value, BuildError> {
        let ty = ty.into();
        let problem = match value.into().resolve(&mut self.constants, Some(&ty)) {
            Ok(value) if !value.is_constant() => "this value is not a constant".into(),
            Ok(value) => match self.type_of(None, value) {
                Ok(found) if *found == ty => return Ok(value),
                Ok(found) => format!("the constant must be `{ty}`, but is `{found}`"),
                Err(bad) => bad.to_string(),
            },
            Err(problem) => problem,
        };
        Err(BuildError::new(problem))
    }

    /// A constant array, struct or vector of type `ty`. Literals take the types of its members.
    #[track_caller]
    pub fn aggregate(
        &mut self,
        ty: impl Into<Type>,
        members: impl OperandList,
    ) -> Result<Value, BuildError> {
        let (ty, members) = (ty.into(), Vec::from_iter(members.into_operands()));
        let len = match (&ty, self.structs.body(&ty)) {
            (Type::Array(array), _) => array.len,
            (Type::Vector(vector), _) if !vector.scalable => vector.len.into(),
            (_, Some(body)) => body.fields.len() as u64,
            _ => return Err(BuildError::new(format!("`{ty}` has no fixed list of members"))),
        };
        if len != members.len() as u64 {
            let given = members.len();
            return Err(BuildError::new(format!("`{ty}` has {len} members, but is given {given}")));
        }
        let mut values = Vec::with_capacity(members.len());
        for (index, member) in (0..).zip(members) {
            let wanted = self.structs.member(&ty, index).unwrap_or(ty.scalar()).clone();
            values.push(self.constant(wanted, member)?);
        }
        Ok(self.constants.add(Constant::aggregate(ty, values)))
    }

    /// Sets a module flag, in place of any with this key. [`int_metadata`](Self::int_metadata)
    /// makes the usual kind of value.
    pub fn set_flag(&mut self, behavior: FlagBehavior, key: impl AsRef<[u8]>, value: Md) {
        let (behavior, key) = (self.int_metadata(behavior as u32), self.metadata.string(key));
        let flag = self.metadata.tuple([behavior, key, value]);
        let mut flags = self.metadata.named("llvm.module.flags").to_vec();
        let has_key =
            |md: Md| self.metadata.node(md).and_then(|it| it.items().nth(1)) == Some(Some(key));
        match flags.iter_mut().find(|old| has_key(**old)) {
            Some(old) => *old = flag,
            None => flags.push(flag),
        }
        self.metadata.named.insert("llvm.module.flags".into(), flags);
    }

    /// A number as metadata, with its Rust type: `i32 1`.
    pub fn int_metadata(&mut self, number: impl Into<Constant>) -> Md {
        let number = self.constants.add(number);
        self.metadata.value(number)
    }
}
