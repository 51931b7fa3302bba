//! The text of a function's body in llvmlite's dialect.
//!
//! The core has all that a plain instruction needs. A pinned handle may hold more, in the
//! containers that llvmlite lets a program change at any time, and those are read here.

mod operations;

use std::ops::Range;

use pyo3::prelude::*;
use pyo3::{intern, types::PyDict};
use rustc_hash::FxHashMap;
use wyvir::ir::{Block, Inst, Md, Type, Value, ValueKind};

use super::function::{Code, Function, type_of};
use super::leaves::{Leaf, Module};
use super::spelling::write_type;
use super::types::Ty;

/// Roughly how long a line is.
const LINE_BYTES: usize = 64;

pub struct Printer<'a, 'py> {
    py: Python<'py>,
    out: String,
    code: &'a Code,
    module: &'a Module,
    /// The type of each leaf that has been asked, and where its text is in `texts`.
    spelled: FxHashMap<Md, (Type, Range<usize>)>,
    texts: String,
    /// The attributes of the instruction that is being printed, if it is pinned.
    attributes: Option<Bound<'py, PyDict>>,
}

impl<'py> Printer<'_, 'py> {
    pub fn run(
        function: &Bound<'py, Function>,
        print: impl FnOnce(&mut Printer<'_, 'py>) -> PyResult<()>,
    ) -> PyResult<String> {
        let code = function.get().code.read()?;
        let mut printer = Printer {
            py: function.py(),
            out: String::with_capacity(LINE_BYTES),
            code: &code,
            module: function.get().module()?.get(),
            spelled: FxHashMap::default(),
            texts: String::new(),
            attributes: None,
        };
        print(&mut printer).map(|()| printer.out)
    }

    /// Each parameter with its attributes, which an argument has only once they are asked for.
    pub fn parameters(&mut self) -> PyResult<()> {
        let code = self.code;
        self.list(code.body.args(), ", ", |printer, arg| {
            match code.pinned.get(&arg.into()) {
                Some(handle) => printer.put(handle.bind(printer.py).str()?.to_str()?),
                None => printer.typed(arg.into())?,
            }
            Ok(())
        })
    }

    pub fn blocks(&mut self) -> PyResult<()> {
        self.out.reserve(self.code.body.inst_capacity() * LINE_BYTES);
        self.code.body.blocks().try_for_each(|block| self.block(block))
    }

    pub fn block(&mut self, block: Block) -> PyResult<()> {
        let names = &self.code.names;
        let stem = names.stem(names.of(block.into()));
        let is_plain = !stem.starts_with(|c: char| c.is_ascii_digit())
            && stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte));
        self.out.extend((!is_plain).then_some('"'));
        names.write(&mut self.out, block.into());
        self.put(if is_plain { ":\n" } else { "\":\n" });
        for inst in self.code.body.insts(block) {
            self.put("  ");
            self.line(inst)?;
            self.out.push('\n');
        }
        Ok(())
    }

    fn line(&mut self, inst: Inst) -> PyResult<()> {
        // Its class may have a `descr` of its own.
        if let Some(handle) = self.code.pinned.get(&inst.into()) {
            self.put(handle.bind(self.py).str()?.to_str()?);
            return Ok(());
        }
        if !self.code.body[inst].ty.is_void() {
            self.local(inst.into());
            self.put(" = ");
        }
        self.spell(inst)
    }

    /// An instruction without the name of its result.
    pub fn operation(&mut self, inst: Inst) -> PyResult<()> {
        if let Some(handle) = self.code.pinned.get(&inst.into()) {
            let attributes = handle.bind(self.py).getattr(intern!(self.py, "__dict__"))?;
            self.attributes = Some(attributes.cast_into()?);
        }
        self.spell(inst)
    }

    #[inline]
    fn attribute(&self, name: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.attributes.as_ref().map_or(Ok(None), |attributes| attributes.get_item(name))
    }

    fn attachments(&mut self, inst: Inst) -> PyResult<()> {
        if self.attribute("metadata")?.is_some() {
            let handle = self.code.pinned[&inst.into()].bind(self.py);
            self.put(handle.call_method1("_stringify_metadata", (true,))?.extract()?);
        } else if let Some(location) = self.code.body.location(inst) {
            self.put(", !dbg ");
            self.reference(location.into())?;
        }
        Ok(())
    }

    #[inline]
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    fn ty(&mut self, ty: &Type) {
        write_type(&mut self.out, ty);
    }

    #[inline]
    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T) -> PyResult<()>,
    ) -> PyResult<()> {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(separator);
            }
            print(self, item)?;
        }
        Ok(())
    }

    #[inline]
    fn local(&mut self, value: Value) {
        self.put("%\"");
        self.code.names.write(&mut self.out, value);
        self.out.push('"');
    }

    /// Asks a leaf for its type and text, once.
    fn ask(&mut self, leaf: Md, object: &Py<PyAny>) -> PyResult<(Type, Range<usize>)> {
        if let Some(known) = self.spelled.get(&leaf) {
            return Ok(known.clone());
        }
        let (object, start) = (object.bind(self.py), self.texts.len());
        let ty = Ty::core(&type_of(object)?)?;
        self.texts.push_str(object.call_method0(intern!(self.py, "get_reference"))?.extract()?);
        Ok(self.spelled.entry(leaf).or_insert((ty, start..self.texts.len())).clone())
    }

    fn type_of(&mut self, value: Value) -> PyResult<Type> {
        Ok(match value.kind() {
            ValueKind::Inst(inst) => self.code.body[inst].ty.clone(),
            ValueKind::Arg(arg) => self.code.body[arg].clone(),
            ValueKind::Metadata(leaf) => match self.module.leaf(self.py, leaf)? {
                Leaf::Number(number) => number.ty(),
                Leaf::Object(object) => self.ask(leaf, &object)?.0,
            },
            _ => Type::Label,
        })
    }

    /// A value without its type.
    #[inline]
    fn reference(&mut self, value: Value) -> PyResult<()> {
        let Some(leaf) = value.as_metadata() else {
            self.local(value);
            return Ok(());
        };
        match self.module.leaf(self.py, leaf)? {
            Leaf::Number(number) => number.write(&mut self.out),
            Leaf::Object(object) => {
                let text = self.ask(leaf, &object)?.1;
                self.out.push_str(&self.texts[text]);
            }
        }
        Ok(())
    }

    /// A value after its type.
    #[inline]
    fn typed(&mut self, value: Value) -> PyResult<()> {
        let code = self.code;
        match value.as_inst() {
            Some(inst) => self.ty(&code.body[inst].ty),
            None => self.type_of(value).map(|ty| self.ty(&ty))?,
        }
        self.out.push(' ');
        self.reference(value)
    }

    fn all_typed(&mut self, values: &[Value]) -> PyResult<()> {
        self.list(values, ", ", |printer, &value| printer.typed(value))
    }

    /// A value in the place of metadata, where any other has its type.
    fn as_metadata(&mut self, value: Value) -> PyResult<()> {
        if self.type_of(value)? == Type::Metadata {
            self.reference(value)
        } else {
            self.typed(value)
        }
    }
}
