//! Global variables, functions, aliases and ifuncs.

mod keywords;
mod table;

use bstr::{BStr, BString, ByteSlice};

use crate::attr::{AttrList, AttrSet};
use crate::instruction::CallConv;
use crate::metadata::Attachments;
use crate::types::{FunctionType, Shared};
use crate::{Align, Body, Type, Value};
pub use keywords::{
    CodeModel, ComdatKind, DllStorage, Linkage, Sanitizers, TlsModel, UnnamedAddr, Visibility,
};
pub use table::Globals;

/// A global: what all four kinds have, and in [`kind`](Self::kind) the rest.
#[derive(Clone, Debug)]
pub struct GlobalData {
    name: BString,
    ty: Type,
    /// The linkage.
    pub linkage: Linkage,
    /// The visibility.
    pub visibility: Visibility,
    /// `dllimport` or `dllexport`.
    pub dll_storage: Option<DllStorage>,
    /// The model, if there is a copy for each thread.
    pub thread_local: Option<TlsModel>,
    /// Where the address is of no significance.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// `dso_local`. See also [`is_implicitly_dso_local`](Self::is_implicitly_dso_local).
    pub dso_local: bool,
    /// The alignment of a variable or a function.
    pub align: Option<Align>,
    /// The section of a variable or a function, or empty.
    pub section: BString,
    /// The loadable partition, or empty.
    pub partition: BString,
    /// The name of the comdat of a variable or a function, a key of
    /// [`Module::comdats`](crate::Module::comdats).
    pub comdat: Option<BString>,
    /// The attachments, `!dbg` included.
    pub metadata: Attachments,
    /// What the global is.
    pub kind: GlobalKind,
}

/// The four kinds of global.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// A variable or a named constant.
    Variable(Variable),
    /// A function.
    Function(Box<Function>),
    /// Another name for an address.
    Alias {
        /// The type of what is there.
        ty: Type,
        /// The address.
        aliasee: Value,
    },
    /// A function that a resolver chooses when the program is loaded.
    IFunc {
        /// The type of the function.
        ty: Type,
        /// The function that returns its address.
        resolver: Value,
    },
}

/// What only a global variable has.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The type of the contents.
    pub ty: Type,
    /// The initial contents. A declaration has none.
    pub initializer: Option<Value>,
    /// Whether it is `constant`, and so never written.
    pub constant: bool,
    /// `externally_initialized`
    pub externally_initialized: bool,
    /// `code_model`
    pub code_model: Option<CodeModel>,
    /// What sanitizers are told.
    pub sanitizers: Sanitizers,
    /// The attributes.
    pub attrs: AttrSet,
}

impl Variable {
    /// A variable that may be written.
    pub fn new(ty: impl Into<Type>, initializer: Option<Value>) -> Self {
        Self {
            ty: ty.into(),
            initializer,
            constant: false,
            externally_initialized: false,
            code_model: None,
            sanitizers: Sanitizers::empty(),
            attrs: AttrSet::EMPTY,
        }
    }
}

/// What only a function has.
#[derive(Clone, Debug)]
pub struct Function {
    signature: Shared<FunctionType>,
    /// The calling convention.
    pub conv: CallConv,
    /// The attributes of the function, its result and its parameters.
    pub attrs: AttrList,
    /// The name of the garbage collector.
    pub gc: Option<BString>,
    /// The constant that is laid out before the entry point.
    pub prefix: Option<Value>,
    /// The constant that is laid out at the entry point.
    pub prologue: Option<Value>,
    /// The routine that handles exceptions.
    pub personality: Option<Value>,
    /// The arguments, blocks and instructions.
    pub body: Body,
}

impl Function {
    /// A declaration in the C convention. It becomes a definition when its body gets a block.
    pub fn new(signature: Shared<FunctionType>) -> Self {
        Self {
            body: Body::new(&signature.params),
            signature,
            conv: CallConv::C,
            attrs: AttrList::default(),
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
        }
    }

    /// The signature.
    #[inline]
    pub fn signature(&self) -> &Shared<FunctionType> {
        &self.signature
    }
}

impl From<Variable> for GlobalKind {
    fn from(variable: Variable) -> Self {
        Self::Variable(variable)
    }
}

impl From<Function> for GlobalKind {
    fn from(function: Function) -> Self {
        Self::Function(Box::new(function))
    }
}

impl GlobalData {
    /// An external global in address space 0. An empty name leaves it to be numbered.
    pub fn new(name: impl AsRef<[u8]>, kind: impl Into<GlobalKind>) -> Self {
        Self {
            name: name.as_ref().into(),
            ty: Type::PTR,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            dso_local: false,
            align: None,
            section: BString::default(),
            partition: BString::default(),
            comdat: None,
            metadata: Attachments::default(),
            kind: kind.into(),
        }
    }

    /// The name, which is empty if there is none. [`Globals::rename`] changes it.
    #[inline]
    pub fn name(&self) -> &BStr {
        self.name.as_bstr()
    }

    /// The type of the global as a value, which is a pointer.
    #[inline]
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The address space.
    pub fn address_space(&self) -> u32 {
        self.ty.address_space().unwrap_or(0)
    }

    /// Moves the global to another address space.
    pub fn set_address_space(&mut self, space: u32) {
        self.ty = Type::ptr_in(space);
    }

    /// The type of what is at the address.
    pub fn value_type(&self) -> Type {
        match &self.kind {
            GlobalKind::Function(function) => function.signature.clone().into(),
            GlobalKind::Variable(Variable { ty, .. })
            | GlobalKind::Alias { ty, .. }
            | GlobalKind::IFunc { ty, .. } => ty.clone(),
        }
    }

    /// The function that this is, if it is one.
    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// The function that this is, to change it.
    #[inline]
    pub fn as_function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// The variable that this is, if it is one.
    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// The variable that this is, to change it.
    pub fn as_variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    /// Whether this is a variable with no initializer or a function with no blocks.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => function.body.is_empty(),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// Whether the linkage or visibility makes it `dso_local`, whatever that field says.
    pub fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local()
            || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    /// The constants that the global holds: its initializer, aliasee or resolver, or its
    /// personality, prefix and prologue.
    pub fn operands(&self) -> impl Iterator<Item = Value> + use<> {
        let operands = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(it) => [it.personality, it.prefix, it.prologue],
            GlobalKind::Alias { aliasee: one, .. } | GlobalKind::IFunc { resolver: one, .. } => {
                [Some(*one), None, None]
            }
        };
        operands.into_iter().flatten()
    }

    /// The [`operands`](Self::operands), to change them.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let operands = match &mut self.kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Function(it) => {
                [it.personality.as_mut(), it.prefix.as_mut(), it.prologue.as_mut()]
            }
            GlobalKind::Alias { aliasee: one, .. } | GlobalKind::IFunc { resolver: one, .. } => {
                [Some(one), None, None]
            }
        };
        operands.into_iter().flatten()
    }
}
