//! Variables, aliases and ifuncs, and what all globals have in common.

use rustc_hash::{FxHashMap, FxHashSet};
use wyvir_target::ObjectFormat;

use super::Check;
use super::calls::constrains_arguments;
use super::checker::Checker;
use super::graph::cycles;
use super::types::Facts;
use crate::attr::Positions;
use crate::constant::ConstKind;
use crate::global::{DllStorage, GlobalData, GlobalKind, Linkage, Variable, Visibility};
use crate::intrinsic::{self, Intrinsic};
use crate::metadata::{MdKind, NodeKind};
use crate::{Constant, Global, Md, Module, Place, Type, Value};

/// What each use of a global needs to know of it.
#[derive(Clone, Default)]
pub(super) struct Traits {
    /// Whether it is a function whose name starts with `llvm.`.
    pub is_reserved: bool,
    /// Whether it is `llvm.used`, `llvm.global_ctors` or the like.
    pub is_linker_list: bool,
    /// Whether a parameter has an attribute that asks something of its argument.
    pub constrains_arguments: bool,
    /// The intrinsic that it is, or why its declaration is wrong. That only matters if it is
    /// called.
    pub intrinsic: Option<Result<Intrinsic, Box<str>>>,
}

impl Traits {
    pub fn of_all(module: &Module) -> Vec<Self> {
        let mut all = vec![Self::default(); module.globals.capacity()];
        for (global, data) in module.globals.iter() {
            let (traits, name) = (&mut all[global.index()], data.name());
            let Some(function) = data.as_function() else {
                traits.is_linker_list = is_constructor_list(name) || is_used_list(name);
                continue;
            };
            traits.is_reserved = intrinsic::is_reserved(name);
            traits.constrains_arguments = constrains_arguments(&function.attrs);
            traits.intrinsic = Intrinsic::lookup(name).map(|intrinsic| {
                let overloads =
                    intrinsic.overloads(function.signature()).map_err(|it| it.to_string())?;
                match intrinsic.is_mangled_as(&overloads, name) {
                    true => Ok(intrinsic),
                    false => {
                        let wanted = intrinsic.mangle(&overloads);
                        Err(format!("with this signature, `{name}` must be named `{wanted}`")
                            .into())
                    }
                }
            });
        }
        all
    }
}

fn is_constructor_list(name: &[u8]) -> bool {
    matches!(name, b"llvm.global_ctors" | b"llvm.global_dtors")
}

fn is_used_list(name: &[u8]) -> bool {
    matches!(name, b"llvm.used" | b"llvm.compiler.used")
}

/// Whether the linker gets no definition from this module.
fn is_defined_elsewhere(data: &GlobalData) -> bool {
    data.is_declaration() || data.linkage == Linkage::AvailableExternally
}

impl<'a> Checker<'a> {
    /// Checks everything but function bodies and metadata nodes.
    pub fn globals(&mut self) {
        let module = self.module;
        for fault in &self.survey.structs.faults {
            self.error(Place::Module, fault.clone());
        }
        let is_preemptible =
            self.number(module.flag("SemanticInterposition")).is_some_and(|it| it != 0);
        let (mut described, mut resolved) = (FxHashMap::default(), FxHashMap::default());
        for (global, data) in module.globals.iter() {
            let place = Place::Global(global);
            let check = match &data.kind {
                GlobalKind::Variable(variable) => self.variable(data, variable),
                GlobalKind::Function(function) => self.header(data, function),
                GlobalKind::Alias { ty, aliasee } => self.alias(data, ty, *aliasee, is_preemptible),
                GlobalKind::IFunc { ty, resolver } => {
                    self.ifunc(data, ty, *resolver, &mut resolved)
                }
            };
            self.note(place, check);
            let check = self.linkage(data);
            self.note(place, check);
            for &(kind, md) in data.metadata.iter() {
                let check = self.global_attachment(global, kind, md);
                self.note(place, check);
            }
            self.note_debug(place, self.global_debug_info(global, &mut described));
        }
        let is_alias = |global: &Global| matches!(module[*global].kind, GlobalKind::Alias { .. });
        let aliased =
            |alias: Global| module[alias].operands().flat_map(|it| globals_in(module, it));
        let aliases = module.globals.iter().map(|(global, _)| global).filter(is_alias);
        for alias in cycles(aliases, |alias| aliased(alias).filter(is_alias)) {
            self.error(Place::Global(alias), "this alias leads back to itself");
        }
    }

    fn linkage(&mut self, data: &'a GlobalData) -> Check {
        let (linkage, visibility) = (data.linkage, data.visibility);
        self.types.check(data.ty())?;
        match linkage {
            Linkage::External => {}
            Linkage::ExternWeak => {
                ensure!(data.is_declaration(), "a definition cannot be `extern_weak`")
            }
            _ => ensure!(
                !data.is_declaration(),
                "a declaration cannot be `{linkage}`: it needs a body or an initializer"
            ),
        }
        let variable = data.as_variable();
        ensure!(
            linkage != Linkage::Common || variable.is_some(),
            "only a variable can be `common`"
        );
        let is_array = variable.is_some_and(|it| matches!(it.ty, Type::Array(_)));
        ensure!(linkage != Linkage::Appending || is_array, "only an array can be `appending`");
        let is_default = visibility == Visibility::Default;
        ensure!(
            is_default || !linkage.is_local(),
            "a global cannot be both `{linkage}` and `{visibility}`"
        );
        if let Some(storage) = data.dll_storage {
            ensure!(!linkage.is_local(), "a global cannot be both `{linkage}` and `{storage}`");
            let is_export = storage == DllStorage::Export;
            let fits = is_default || (is_export && visibility == Visibility::Protected);
            ensure!(fits, "a global cannot be both `{visibility}` and `{storage}`");
            ensure!(
                is_export || !data.dso_local,
                "a global cannot be both `dso_local` and `dllimport`"
            );
            ensure!(is_export || is_defined_elsewhere(data), "a definition cannot be `dllimport`");
        }
        if let Some(comdat) = &data.comdat {
            ensure!(
                self.module.comdats.contains_key(comdat),
                "the module has no comdat `${comdat}`"
            );
            ensure!(!is_defined_elsewhere(data), "only a definition can be in a comdat");
            ensure!(linkage != Linkage::Common, "a `common` variable cannot be in a comdat");
        }
        let is_key = linkage == Linkage::Private
            && self.survey.triple.object_format() == ObjectFormat::Coff
            && self.module.comdats.contains_key(data.name());
        ensure!(!is_key, "in COFF, the global that a comdat is named after cannot be `private`");
        ensure!(!data.name().contains(&0), "a name cannot hold a zero byte");
        Ok(())
    }

    fn variable(&mut self, data: &GlobalData, variable: &'a Variable) -> Check {
        let ty = &variable.ty;
        let facts = self.types.check(ty)?;
        let storable = !matches!(ty, Type::Label | Type::Metadata | Type::Token | Type::X86Amx);
        let fits = storable && ty.is_first_class() && !facts.contains(Facts::NOT_GLOBAL);
        ensure!(fits, "a global variable cannot have the type `{ty}`");
        ensure!(
            !facts.contains(Facts::SCALABLE),
            "a global variable cannot hold a scalable vector"
        );
        self.attribute_set(&variable.attrs, Positions::all())?;
        if let Some(initializer) = variable.initializer {
            let found = self.constant_operand(initializer)?;
            ensure!(found == ty, "a variable of `{ty}` cannot be initialized with a `{found}`");
            self.types.sized("global", ty)?;
            if data.linkage == Linkage::Common {
                let is_zero = self.module.constants.of(initializer).is_some_and(Constant::is_zero);
                ensure!(is_zero, "a `common` variable must be initialized to zero");
                ensure!(!variable.constant, "a `common` variable cannot be `constant`");
            }
        }
        let name = data.name();
        if !is_constructor_list(name) && !is_used_list(name) {
            return Ok(());
        }
        ensure!(
            data.is_declaration() || data.linkage == Linkage::Appending,
            "`@{name}` must be `appending`"
        );
        let Type::Array(array) = ty else { return Ok(()) };
        if is_constructor_list(name) {
            let code = Type::ptr_in(self.module.layout.program_address_space());
            let fields = self.module.structs.body(&array.element).map(|body| &body.fields[..]);
            let fits = matches!(fields, Some([Type::Int(32), function, Type::Ptr { .. }])
                if *function == code);
            ensure!(fits, "`@{name}` must be an array of `{{ i32, {code}, ptr }}`");
            return Ok(());
        }
        ensure!(array.element.is_ptr(), "`@{name}` must be an array of pointers");
        let Some(list) = variable.initializer.and_then(|it| self.module.constants.of(it)) else {
            return Ok(());
        };
        let is_named = |&member: &Value| {
            let data =
                self.module.strip_address(None, member).as_global().map(|it| &self.module[it]);
            data.is_some_and(|it| {
                !it.name().is_empty() && !matches!(it.kind, GlobalKind::IFunc { .. })
            })
        };
        let fits =
            matches!(&list.kind, ConstKind::Aggregate(members) if members.iter().all(is_named));
        ensure!(fits, "`@{name}` must list one or more named variables, functions or aliases");
        Ok(())
    }

    fn alias(
        &mut self,
        data: &GlobalData,
        ty: &'a Type,
        aliasee: Value,
        is_preemptible: bool,
    ) -> Check {
        self.types.check(ty)?;
        ensure!(!ty.is_void(), "an alias cannot have the type `void`");
        let found = self.constant_operand(aliasee)?;
        ensure!(
            found == data.ty(),
            "an alias that is a `{}` cannot stand for a `{found}`",
            data.ty()
        );
        let is_address =
            aliasee.as_global().is_some() || self.module.operation(None, aliasee).is_some();
        ensure!(is_address, "an alias must stand for a global or a constant expression");
        if data.linkage == Linkage::AvailableExternally {
            let fits =
                aliasee.as_global().is_some_and(|it| self.module[it].linkage == data.linkage);
            ensure!(fits, "an `available_externally` alias must stand for a global that is so too");
            return Ok(());
        }
        for global in globals_in(self.module, aliasee) {
            let target = &self.module[global];
            ensure!(
                !is_defined_elsewhere(target),
                "an alias needs a definition, which {} lacks",
                self.spell(global)
            );
            let is_interposable = matches!(target.linkage, Linkage::Weak | Linkage::LinkOnce)
                || (is_preemptible && !target.dso_local && !target.is_implicitly_dso_local());
            let fits = !is_interposable || !matches!(target.kind, GlobalKind::Alias { .. });
            ensure!(
                fits,
                "an alias cannot stand for {}, which the linker may replace",
                self.spell(global)
            );
        }
        Ok(())
    }

    /// `resolved` remembers where aliases lead.
    fn ifunc(
        &mut self,
        data: &GlobalData,
        ty: &'a Type,
        resolver: Value,
        resolved: &mut FxHashMap<Global, Value>,
    ) -> Check {
        self.types.check(ty)?;
        ensure!(
            data.linkage != Linkage::AvailableExternally,
            "an ifunc cannot be `available_externally`"
        );
        let found = self.constant_operand(resolver)?;
        ensure!(found == data.ty(), "the resolver must be a `{}`, but is a `{found}`", data.ty());
        let (mut target, mut path) = (self.module.strip_address(None, resolver), Vec::new());
        while let Some(global) = target.as_global()
            && let Ok(GlobalData { kind: GlobalKind::Alias { aliasee, .. }, .. }) =
                self.module.globals.get(global)
        {
            if let Some(&known) = resolved.get(&global) {
                target = known;
                break;
            }
            resolved.insert(global, target);
            path.push(global);
            target = self.module.strip_address(None, *aliasee);
        }
        resolved.extend(path.into_iter().map(|alias| (alias, target)));
        let Some(func) = target.as_global().and_then(|it| self.module.globals.as_func(it)) else {
            fail!("the resolver of an ifunc must be a function");
        };
        ensure!(
            !is_defined_elsewhere(&self.module.globals[func]),
            "the resolver of an ifunc must be a definition"
        );
        ensure!(
            self.module[func].signature().ret.is_ptr(),
            "the resolver of an ifunc must return a pointer"
        );
        Ok(())
    }

    fn global_attachment(&mut self, global: Global, kind: MdKind, md: Md) -> Check {
        let (module, data) = (self.module, &self.module[global]);
        let node = self.attached_node(kind, md)?;
        let name = module.metadata.kind_name(kind).unwrap_or_default();
        match (&data.kind, kind) {
            (GlobalKind::Alias { .. }, _) => fail!("an alias cannot have metadata"),
            (GlobalKind::IFunc { .. }, MdKind::DBG | MdKind::PROF) => {
                fail!("an ifunc cannot have `!{name}`")
            }
            (_, MdKind::ASSOCIATED | MdKind::IMPLICIT_REF) => {
                let target = self.only_item(md).and_then(|item| module.metadata.wrapped(item));
                let target = target.filter(|&it| module.type_of(None, it).is_ok_and(Type::is_ptr));
                let Some(target) = target else { fail!("`!{name}` must hold one pointer") };
                ensure!(
                    module.strip_address(None, target) != global.into(),
                    "`!{name}` cannot name its own global"
                );
                ensure!(
                    kind == MdKind::ASSOCIATED || !data.is_declaration(),
                    "`!{name}` needs a definition"
                );
            }
            (_, MdKind::ABSOLUTE_SYMBOL) => {
                self.ranges(kind, md, &module.layout.pointer_int(data.address_space()))?;
            }
            (GlobalKind::Function(_), MdKind::PROF | MdKind::KCFI_TYPE) => {
                let is_only = data.metadata.get(kind) == Some(md) || data.is_declaration();
                ensure!(is_only, "a function can have only one `!{name}`");
                let items = self.items(md);
                if kind == MdKind::KCFI_TYPE {
                    let fits = matches!(items[..], [id] if matches!(self.int(id), Some((32, _))));
                    ensure!(fits, "`!kcfi_type` must hold one `i32`");
                    return Ok(());
                }
                ensure!(!data.is_declaration(), "a declaration cannot have `!prof`");
                let fits = node.kind() == NodeKind::Tuple
                    && match (self.word(items.first().copied().flatten()), &items[..]) {
                        (
                            "function_entry_count" | "synthetic_function_entry_count",
                            [_, count, ..],
                        ) => module.metadata.wrapped(*count).is_some(),
                        ("unknown", [_, pass]) => !self.word(*pass).is_empty(),
                        _ => false,
                    };
                ensure!(fits, "a function's `!prof` must be \"function_entry_count\" and a number");
            }
            _ => {}
        }
        Ok(())
    }
}

/// The globals that a constant is or is made of.
fn globals_in(module: &Module, value: Value) -> Vec<Global> {
    let (mut pending, mut seen, mut globals) = (vec![value], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        globals.extend(value.as_global().filter(|&global| module.globals.get(global).is_ok()));
        if let Some(constant) = module.constants.of(value).filter(|_| seen.insert(value)) {
            pending.extend(constant.operands());
        }
    }
    globals
}
