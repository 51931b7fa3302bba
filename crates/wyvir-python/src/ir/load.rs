//! Turning a module that the core has read into Python objects.
//!
//! The bodies move over as they are. Everything else is described to a loader in Python, which
//! makes the objects that a program would have made.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rustc_hash::FxHashMap;
use wyvir::ir::attr::AttrSet;
use wyvir::ir::constant::ConstKind;
use wyvir::ir::global::{GlobalData, GlobalKind, Sanitizers, TlsModel};
use wyvir::ir::instruction::CallConv;
use wyvir::ir::metadata::MdKind;
use wyvir::ir::text::Printer;
use wyvir::ir::types::StructName;
use wyvir::ir::{Body, Global, Inst, Md, Module, Source, Type, Value};

use super::function::Function;
use super::names::Names;
use super::text::value_error;
use super::types::Ty;

type Any<'py> = Bound<'py, PyAny>;

/// Read text or bitcode, and describe the module to `loader`.
#[pyfunction]
pub fn load(name: &str, source: Cow<'_, [u8]>, loader: &Any<'_>) -> PyResult<()> {
    let py = loader.py();
    let module = py.detach(|| read(name, &source))?;
    let context = loader.getattr("module")?.getattr("context")?;
    let printer = Printer::new(&module);
    let objects = FxHashMap::default();
    Loading { module: &module, printer, loader, context, objects }.run()
}

/// Reads a module, and names whatever its constants could otherwise refer to by a number.
fn read(name: &str, source: &[u8]) -> PyResult<Module> {
    let mut module = Source::new(name, source).read().map_err(value_error)?;
    // The printer numbers unnamed structs afresh, so those must be the numbers that they have.
    if module.structs.iter().any(|(name, _)| matches!(**name, StructName::Number(_))) {
        module = Source::new(name, &module.to_string()).read().map_err(value_error)?;
    }
    let has_addresses =
        module.constants.iter().any(|(_, it)| matches!(it.kind, ConstKind::BlockAddress { .. }));
    for global in Vec::from_iter(module.globals.iter().map(|(global, _)| global)) {
        if module[global].name().is_empty() {
            module.globals.rename(global, format!(".{}", global.index())).map_err(value_error)?;
        }
        if let Some(function) = module[global].as_function_mut().filter(|_| has_addresses) {
            let body = &mut function.body;
            for block in Vec::from_iter(body.blocks().filter(|&it| body.name(it).is_empty())) {
                body.set_name(block, format!("block{}", block.index()));
            }
        }
    }
    Ok(module)
}

fn text(bytes: &[u8]) -> PyResult<&str> {
    let lossy = || String::from_utf8_lossy(bytes);
    str::from_utf8(bytes).map_err(|_| value_error(format!("the name '{}' is not UTF-8", lossy())))
}

fn spell(attributes: &AttrSet) -> Vec<String> {
    attributes.iter().map(ToString::to_string).collect()
}

struct Loading<'a, 'py> {
    module: &'a Module,
    printer: Printer<'a>,
    loader: &'a Any<'py>,
    context: Any<'py>,
    objects: FxHashMap<Value, Any<'py>>,
}

impl<'py> Loading<'_, 'py> {
    fn run(&mut self) -> PyResult<()> {
        let module = self.module;
        let comdats = module.comdats.iter().map(|(name, kind)| Ok((text(name)?, kind.name())));
        let comdats = comdats.collect::<PyResult<Vec<_>>>()?;
        let (file, asm) = (module.source_filename.to_string(), text(&module.inline_asm)?);
        self.loader
            .call_method1("start", (file, &module.triple, module.layout.as_str(), asm, comdats))?;
        for (name, body) in module.structs.iter() {
            let fields = body.fields.iter().map(|it| self.ty(it)).collect::<PyResult<Vec<_>>>()?;
            self.loader.call_method1(
                "struct",
                (self.ty(&Type::Named(name.clone()))?, fields, body.packed),
            )?;
        }
        self.nodes()?;
        for (global, data) in module.globals.iter() {
            let kind = match data.kind {
                GlobalKind::Variable(_) => "variable",
                GlobalKind::Function(_) => "function",
                GlobalKind::Alias { .. } => "alias",
                GlobalKind::IFunc { .. } => "ifunc",
            };
            let described =
                (kind, text(data.name())?, self.ty(&data.value_type())?, data.address_space());
            self.objects.insert(global.into(), self.loader.call_method1("declare", described)?);
        }
        for (name, nodes) in &module.metadata.named {
            let nodes =
                nodes.iter().map(|&it| self.object(it.into())).collect::<PyResult<Vec<_>>>()?;
            self.loader.call_method1("named_metadata", (text(name)?, nodes))?;
        }
        module.globals.iter().try_for_each(|(global, data)| self.define(global, data))
    }

    fn ty(&self, ty: &Type) -> PyResult<Bound<'py, Ty>> {
        Ty::of(ty, &self.context)
    }

    /// The numbered nodes, in the order of the numbers by which their text refers to each other.
    fn nodes(&mut self) -> PyResult<()> {
        let number = |md: Md| self.printer.operand(None, md).strip_prefix('!')?.parse::<u32>().ok();
        let numbered = self.module.metadata.iter().filter_map(|(md, _)| Some((number(md)?, md)));
        let mut nodes = Vec::from_iter(numbered);
        nodes.sort_unstable();
        for (_, md) in nodes {
            let definition = self.printer.metadata(md);
            let contents = definition.split_once(" = ").map(|(_, contents)| contents);
            self.objects.insert(md.into(), self.loader.call_method1("node", (contents,))?);
        }
        Ok(())
    }

    /// The object for a value that is not local.
    fn object(&mut self, value: Value) -> PyResult<Any<'py>> {
        if let Some(object) = self.objects.get(&value) {
            return Ok(object.clone());
        }
        let ty = self.module.type_of(None, value).map_err(value_error)?;
        let int = self.module.constants.as_int(value).and_then(|int| int.to_i64());
        let object = match (ty, int) {
            (Type::Int(1), Some(int)) => self.ty(ty)?.call1((int != 0,))?,
            (_, Some(int)) => self.ty(ty)?.call1((int,))?,
            _ => {
                let text = self.printer.operand(None, value);
                self.loader.call_method1("verbatim", (self.ty(ty)?, text))?
            }
        };
        Ok(self.objects.entry(value).or_insert(object).clone())
    }

    fn optional(&mut self, value: Option<Value>) -> PyResult<Option<Any<'py>>> {
        value.map(|value| self.object(value)).transpose()
    }

    fn attachments(
        &mut self,
        all: impl IntoIterator<Item = (MdKind, Md)>,
    ) -> PyResult<Vec<(String, Any<'py>)>> {
        let pool = &self.module.metadata;
        let kind = |kind| pool.kind_name(kind).unwrap_or_default().to_string();
        all.into_iter().map(|(it, md)| Ok((kind(it), self.object(md.into())?))).collect()
    }

    fn define(&mut self, global: Global, data: &GlobalData) -> PyResult<()> {
        let (object, fields) = (self.object(global.into())?, PyDict::new(self.loader.py()));
        fields.set_item("linkage", data.linkage.name())?;
        fields.set_item("visibility", data.visibility.name())?;
        fields.set_item("storage_class", data.dll_storage.map_or("", |it| it.name()))?;
        let model = |it: TlsModel| {
            if it == TlsModel::GeneralDynamic { "generaldynamic" } else { it.name() }
        };
        fields.set_item("thread_local", data.thread_local.map_or("", model))?;
        fields.set_item("unnamed_addr", data.unnamed_addr.map(|it| it.name()))?;
        fields.set_item("dso_local", data.dso_local && !data.is_implicitly_dso_local())?;
        fields.set_item("align", data.align.map(|it| it.bytes()))?;
        fields.set_item("section", text(&data.section)?)?;
        fields.set_item("partition", text(&data.partition)?)?;
        fields.set_item("comdat", data.comdat.as_ref().map(|it| text(it)).transpose()?)?;
        fields.set_item("metadata", self.attachments(data.metadata.iter().copied())?)?;
        match &data.kind {
            GlobalKind::Variable(variable) => {
                fields.set_item("initializer", self.optional(variable.initializer)?)?;
                fields.set_item("global_constant", variable.constant)?;
                fields.set_item("externally_initialized", variable.externally_initialized)?;
                fields.set_item("code_model", variable.code_model.map_or("", |it| it.name()))?;
                let sanitizers =
                    Sanitizers::KEYWORDS.iter().filter(|it| variable.sanitizers.contains(it.0));
                fields.set_item("sanitizers", Vec::from_iter(sanitizers.map(|it| it.1)))?;
                fields.set_item("attributes", spell(&variable.attrs))?;
            }
            GlobalKind::Alias { aliasee: target, .. }
            | GlobalKind::IFunc { resolver: target, .. } => {
                fields.set_item("target", self.object(*target)?)?;
            }
            GlobalKind::Function(function) => {
                let conv = Some(function.conv).filter(|&it| it != CallConv::C);
                fields.set_item(
                    "calling_convention",
                    conv.map(|it| it.to_string()).unwrap_or_default(),
                )?;
                fields.set_item("gc", function.gc.as_ref().map(|it| text(it)).transpose()?)?;
                fields.set_item("prefix", self.optional(function.prefix)?)?;
                fields.set_item("prologue", self.optional(function.prologue)?)?;
                fields.set_item("personality", self.optional(function.personality)?)?;
                fields.set_item("attributes", spell(&function.attrs.function))?;
                fields.set_item("return_attributes", spell(&function.attrs.ret))?;
                fields.set_item(
                    "arg_attributes",
                    Vec::from_iter(function.attrs.params().iter().map(spell)),
                )?;
                self.body(object.cast()?, &function.body)?;
            }
        }
        self.loader.call_method("define", (object,), Some(&fields)).map(drop)
    }

    /// Gives a new function a copy of `source`, with leaves as operands.
    fn body(&mut self, function: &Bound<'py, Function>, source: &Body) -> PyResult<()> {
        let (module, mut body) = (function.get().module()?.get(), source.clone());
        for name in self.module.sync_scope_names() {
            module.0.borrow_mut().core.sync_scope(name);
        }
        for inst in source.all_insts() {
            for operand in body[inst].operands.iter_mut().filter(|it| !it.is_local()) {
                *operand = module.add(&self.object(*operand)?).into();
            }
            let location = self.optional(source.location(inst).map(Value::from))?;
            body.attach(inst, MdKind::DBG, location.map(|it| module.add(&it)));
        }
        let mut code = function.get().code.write()?;
        (code.body, code.names) = (body, Names::default());
        let blocks = source.blocks().flat_map(|block| {
            [block.into()].into_iter().chain(source.insts(block).map(Value::from))
        });
        // Names that were given come first, so that none of them has to yield.
        let (named, unnamed): (Vec<_>, Vec<_>) = source
            .args()
            .map(Value::from)
            .chain(blocks)
            .partition(|&it| !source.name(it).is_empty());
        for value in named.into_iter().chain(unnamed) {
            code.names.assign(value, &source.name(value).to_string());
        }
        source.blocks().for_each(|block| code.set_terminator(block, source.terminator(block)));
        drop(code);
        function.setattr(
            "args",
            PyTuple::new(function.py(), Function::handles(function, source.args())?)?,
        )?;
        source.all_insts().try_for_each(|inst| self.decorate(function, source, inst))
    }

    /// Describes what an instruction has that Python keeps: attachments, and a call's attributes.
    fn decorate(
        &mut self,
        function: &Bound<'py, Function>,
        source: &Body,
        inst: Inst,
    ) -> PyResult<()> {
        if let attachments @ [_, ..] = source.attachments(inst) {
            let attachments = self.attachments(attachments.iter().copied())?;
            Function::handle(function, inst)?
                .getattr("metadata")?
                .call_method1("update", (attachments,))?;
        }
        if let Some(attrs) =
            source[inst].as_call().map(|it| &it.site.attrs).filter(|it| !it.is_empty())
        {
            let params = Vec::from_iter(attrs.params().iter().map(spell));
            let described = (
                Function::handle(function, inst)?,
                spell(&attrs.function),
                spell(&attrs.ret),
                params,
            );
            self.loader.call_method1("call", described)?;
        }
        Ok(())
    }
}
