//! Describing source code to a debugger: units, files, types, functions, scopes and variables.
//!
//! Each kind of description has its own type of handle, so that the wrong kind does not compile.
//! Every handle converts to an [`Md`], and [`Node`] can say whatever is not offered here.
//!
//! ```
//! use wyvir_ir::debug_info::{Encoding, Language};
//! use wyvir_ir::{Module, Type};
//!
//! let mut module = Module::new("demo");
//! let file = module.debug().file("twice.c", "/src");
//! let unit = module.debug().unit(file, Language::C11, "my compiler", false);
//! let int = module.debug().basic_type("int", 32, Encoding::Signed);
//! let signature = module.debug().function_type(int, &[int]);
//!
//! let mut b = module.define("twice", Type::I32, &[Type::I32]);
//! let scope = b.debug_function(unit, "twice", file, 1, signature);
//! let about_x = b.debug().parameter(0, "x", scope, 1, int);
//! let x = b.debug_variable(Type::I32, about_x);
//! b.set(x, b.param(0));
//! b.locate(scope, 2, 5);
//! let value = b.get(x);
//! let sum = b.add(value, value);
//! b.ret(sum);
//! b.finish()?;
//! # Ok::<(), wyvir_ir::BuildError>(())
//! ```

mod types;

use wyvir_target::Triple;

use crate::builder::FlagBehavior;
use crate::metadata::dwarf::{self, Names};
use crate::metadata::{Field, MdKind, Node, NodeKind};
use crate::{BuildError, Func, Global, Md, Module};
pub use types::{Encoding, Member};

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident $(: $($wider:ident)*)?,)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) Md);

        impl $name {
            /// A node made by other means. The verifier reports one of the wrong kind.
            pub fn from_node(node: Md) -> Self {
                Self(node)
            }
        }

        impl From<$name> for Md {
            fn from(handle: $name) -> Self {
                handle.0
            }
        }

        $($(impl From<$name> for $wider {
            fn from(handle: $name) -> Self {
                Self(handle.0)
            }
        })*)?
    )*};
}

handles! {
    /// A source file.
    File: Scope,
    /// What one run of a compiler made.
    Unit: Scope,
    /// Where a name is declared: a file, a unit, a namespace, a type or a [`LocalScope`].
    Scope,
    /// A function or a block within one.
    LocalScope: Scope,
    /// A type of the source language.
    SourceType: Scope,
    /// The types of a function's result and parameters.
    Signature: SourceType,
    /// A local variable or a parameter.
    Local,
    /// A label.
    Label,
}

/// A source language, by its DWARF number. It decides how a debugger reads and prints expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(pub u16);

impl Language {
    /// C, which is also the usual choice for a language that debuggers do not know.
    pub const C11: Self = Self(0x1d);
    /// C++.
    pub const CPP14: Self = Self(0x21);
    /// Rust.
    pub const RUST: Self = Self(0x1c);

    /// The language that has this name, such as `DW_LANG_Fortran08`.
    pub fn named(name: &str) -> Option<Self> {
        dwarf::LANGUAGE.value(name).map(|number| Self(number as u16))
    }
}

/// Adds descriptions to a module. It keeps nothing itself, so ask for one whenever it is needed.
///
/// What is declared in a scope is taken to be in that scope's file. Lines count from 1.
pub struct DebugBuilder<'m> {
    module: &'m mut Module,
}

impl Module {
    /// A builder of debug info.
    pub fn debug(&mut self) -> DebugBuilder<'_> {
        DebugBuilder { module: self }
    }
}

/// A constant that is known to be in its table.
fn constant(table: &Names, suffix: &str) -> u64 {
    table.rows.iter().find(|row| row.1 == suffix).expect("the table has it").0.into()
}

/// Files, scopes, variables and locations.
impl DebugBuilder<'_> {
    /// A source file. A `name` that is relative starts from `directory`.
    pub fn file(&mut self, name: impl AsRef<[u8]>, directory: impl AsRef<[u8]>) -> File {
        let node = Node::new(NodeKind::File).with_md(Field::Filename, self.text(name));
        let node = node.with_md(Field::Directory, self.text(directory));
        File(self.add(node))
    }

    /// A unit, whose main file is `file`. This also sets the module flags that debug info needs,
    /// where they are not set: CodeView for an MSVC triple, and otherwise DWARF 5.
    pub fn unit(
        &mut self,
        file: File,
        language: Language,
        producer: impl AsRef<[u8]>,
        optimized: bool,
    ) -> Unit {
        let format = match Triple::new(&*self.module.triple).is_windows_msvc() {
            true => (FlagBehavior::Warning, "CodeView", 1i32),
            false => (FlagBehavior::Max, "Dwarf Version", 5),
        };
        for (behavior, key, value) in [format, (FlagBehavior::Warning, "Debug Info Version", 3)] {
            if self.module.flag(key).is_none() {
                let value = self.module.int_metadata(value);
                self.module.set_flag(behavior, key, value);
            }
        }
        let node = (Node::new(NodeKind::CompileUnit).distinct())
            .with(Field::Language, language.0.into())
            .with_md(Field::File, file.0)
            .with_md(Field::Producer, self.text(producer))
            .with(Field::IsOptimized, optimized.into())
            .with(Field::EmissionKind, constant(&dwarf::EMISSION, "FullDebug"));
        let unit = self.add(node);
        self.module.metadata.push_named("llvm.dbg.cu", unit);
        Unit(unit)
    }

    /// A namespace, which is anonymous if `name` is empty.
    pub fn namespace(&mut self, name: impl AsRef<[u8]>, scope: impl Into<Scope>) -> Scope {
        let node = Node::new(NodeKind::Namespace).with_md(Field::Name, self.text(name));
        Scope(self.add(node.with_md(Field::Scope, scope.into().0)))
    }

    /// Describes a function that is or will be defined, and gives the scope of its body.
    #[track_caller]
    pub fn function(
        &mut self,
        unit: Unit,
        func: Func,
        name: impl AsRef<[u8]>,
        scope: impl Into<Scope>,
        line: u32,
        signature: Signature,
    ) -> Result<LocalScope, BuildError> {
        let node =
            self.defined(NodeKind::Subprogram, unit, func.global(), name, scope.into(), line)?;
        let is_optimized =
            self.module.metadata.node(unit.0).is_some_and(|it| it.int(Field::IsOptimized) == 1);
        let is_local = self.module[func.global()].linkage.is_local();
        let flags = [("Definition", true), ("Optimized", is_optimized), ("LocalToUnit", is_local)];
        let flags =
            flags.iter().filter(|it| it.1).map(|it| constant(&dwarf::SUBPROGRAM_FLAG, it.0));
        let node = (node.with_md(Field::Type, signature.0).with_md(Field::Unit, unit.0))
            .with(Field::ScopeLine, line.into())
            .with(Field::Flags, constant(&dwarf::FLAG, "Prototyped"))
            .with(Field::SpFlags, flags.sum());
        let function = self.add(node);
        self.module[func.global()].metadata.set(MdKind::DBG, Some(function));
        Ok(LocalScope(function))
    }

    /// Describes a global variable.
    #[track_caller]
    pub fn global(
        &mut self,
        unit: Unit,
        global: Global,
        name: impl AsRef<[u8]>,
        scope: impl Into<Scope>,
        line: u32,
        ty: SourceType,
    ) -> Result<(), BuildError> {
        let node =
            self.defined(NodeKind::GlobalVariable, unit, global, name, scope.into(), line)?;
        if self.module[global].as_variable().is_none() {
            return Err(BuildError::new("this global is not a variable"));
        }
        let is_local = self.module[global].linkage.is_local();
        let variable =
            self.add(node.with_md(Field::Type, ty.0).with(Field::IsLocal, is_local.into()));
        let placed = (Node::new(NodeKind::GlobalVariableExpression).with_md(Field::Var, variable))
            .with_md(Field::Expr, self.add(Node::expression(&[])));
        let placed = self.add(placed);
        self.module[global].metadata.push(MdKind::DBG, placed);
        self.append(unit.0, Field::Globals, placed);
        Ok(())
    }

    /// A block of a function, whose variables are visible only at the locations within it.
    pub fn block(&mut self, scope: LocalScope, line: u32, column: u32) -> LocalScope {
        let node = self.placed(NodeKind::LexicalBlock, scope.into(), line).distinct();
        LocalScope(self.add(node.with(Field::Column, short_column(column))))
    }

    /// The same scope, for code that comes from another file.
    pub fn in_file(&mut self, scope: LocalScope, file: File) -> LocalScope {
        let node = Node::new(NodeKind::LexicalBlockFile).with_md(Field::Scope, scope.0);
        LocalScope(self.add(node.with_md(Field::File, file.0)))
    }

    /// A local variable.
    pub fn local(
        &mut self,
        name: impl AsRef<[u8]>,
        scope: LocalScope,
        line: u32,
        ty: SourceType,
    ) -> Local {
        let node = self.declared(NodeKind::LocalVariable, name, scope.into(), line);
        Local(self.retained(node.with_md(Field::Type, ty.0)))
    }

    /// The parameter at `index`, counting from zero. LLVM numbers only the first 65,535, so a later
    /// one is described as a local variable.
    pub fn parameter(
        &mut self,
        index: usize,
        name: impl AsRef<[u8]>,
        scope: LocalScope,
        line: u32,
        ty: SourceType,
    ) -> Local {
        let number = u16::try_from(index.saturating_add(1)).unwrap_or(0);
        let node = self.declared(NodeKind::LocalVariable, name, scope.into(), line);
        Local(self.retained(node.with_md(Field::Type, ty.0).with(Field::Arg, number.into())))
    }

    /// A label.
    pub fn label(&mut self, name: impl AsRef<[u8]>, scope: LocalScope, line: u32) -> Label {
        let node = self.declared(NodeKind::Label, name, scope.into(), line);
        Label(self.retained(node))
    }

    /// A place in the source, for [`Builder::set_location`](crate::Builder::set_location). For code
    /// that the front end has inlined, `inlined_at` is the location of the call.
    pub fn location(
        &mut self,
        scope: LocalScope,
        line: u32,
        column: u32,
        inlined_at: Option<Md>,
    ) -> Md {
        let node = (Node::new(NodeKind::Location).with(Field::Line, line.into()))
            .with(Field::Column, short_column(column))
            .with_md(Field::Scope, scope.0)
            .with_md(Field::InlinedAt, inlined_at);
        self.add(node)
    }

    fn add(&mut self, node: Node) -> Md {
        self.module.metadata.add(node)
    }

    /// A string field, where the empty string is null.
    fn text(&mut self, text: impl AsRef<[u8]>) -> Option<Md> {
        (!text.as_ref().is_empty()).then(|| self.module.metadata.string(text))
    }

    /// A scope and those around it, innermost first.
    fn outwards(&self, scope: Option<Md>) -> impl Iterator<Item = (Md, &Node)> {
        let metadata = &self.module.metadata;
        let with_node = |scope: Option<Md>| scope.zip(metadata.node(scope));
        // Nodes made by other means may form a cycle.
        std::iter::successors(with_node(scope), move |it| with_node(it.1.md(Field::Scope)))
            .take(metadata.capacity())
    }

    /// The file of a scope, or of the nearest around it that has one.
    fn file_of(&self, scope: Scope) -> Option<Md> {
        self.outwards(Some(scope.0)).find_map(|(scope, node)| match node.kind() {
            NodeKind::File => Some(scope),
            _ => node.md(Field::File),
        })
    }

    /// Adds a variable or a label to its function's list, so that a debugger knows of it even when
    /// the optimiser has removed it.
    fn retained(&mut self, node: Node) -> Md {
        let function = self
            .outwards(node.md(Field::Scope))
            .find(|it| it.1.kind() == NodeKind::Subprogram)
            .map(|it| it.0);
        let known = self.module.metadata.capacity();
        let added = self.add(node);
        if let Some(function) = function.filter(|_| added.index() >= known) {
            self.append(function, Field::RetainedNodes, added);
        }
        added
    }

    fn placed(&self, kind: NodeKind, scope: Scope, line: u32) -> Node {
        let file = self.file_of(scope);
        let line = if file.is_some() { line } else { 0 };
        (Node::new(kind).with_md(Field::Scope, scope.0).with_md(Field::File, file))
            .with(Field::Line, line.into())
    }

    fn declared(
        &mut self,
        kind: NodeKind,
        name: impl AsRef<[u8]>,
        scope: Scope,
        line: u32,
    ) -> Node {
        self.placed(kind, scope, line).with_md(Field::Name, self.text(name))
    }

    /// The start of the description of a global, which has its symbol if that differs from `name`.
    #[track_caller]
    fn defined(
        &mut self,
        kind: NodeKind,
        unit: Unit,
        global: Global,
        name: impl AsRef<[u8]>,
        scope: Scope,
        line: u32,
    ) -> Result<Node, BuildError> {
        if self.module.metadata.node(unit.0).is_none_or(|it| it.kind() != NodeKind::CompileUnit) {
            return Err(BuildError::new("this is not a unit of this module"));
        }
        let symbol = self.module.globals.get(global).map_err(BuildError::here())?.name().to_owned();
        let symbol = if symbol == name.as_ref() { None } else { self.text(symbol) };
        Ok(self.declared(kind, name, scope, line).with_md(Field::LinkageName, symbol).distinct())
    }

    /// Adds an item to the list in a field of a distinct node.
    fn append(&mut self, owner: Md, field: Field, item: Md) {
        let metadata = &mut self.module.metadata;
        let Some(node) = metadata.node(owner).cloned() else { return };
        if !node.md(field).is_some_and(|list| metadata.push_item(list, item)) {
            let old = metadata.node(node.md(field)).into_iter().flat_map(Node::items);
            let list = metadata.add(Node::tuple(old.chain([Some(item)])).distinct());
            metadata.define(owner, node.with_md(field, list));
        }
    }
}

/// A column that is too large for its 16 bits is unknown.
fn short_column(column: u32) -> u64 {
    u16::try_from(column).unwrap_or(0).into()
}
