//! The entities at the top level of a file, other than globals, types and metadata.

use bstr::ByteSlice;

use super::{Parser, Result};
use crate::global::ComdatKind;
use crate::layout::{DataLayout, LayoutCache};

impl Parser<'_> {
    pub(super) fn top_level_entity(&mut self) -> Result<()> {
        match self.peek() {
            b'!' => self.metadata_definition(),
            b'@' => self.global_definition(),
            b'%' => self.type_definition(),
            b'$' => self.comdat_definition(),
            b'^' => self.skip_summary_entry(),
            _ if self.at_word("define") || self.at_word("declare") => self.function(),
            _ if self.eat_word("attributes") => self.attribute_group(),
            _ if self.eat_word("target") => self.target_definition(),
            _ if self.at_word("uselistorder") || self.at_word("uselistorder_bb") => {
                self.skip_use_list_order()
            }
            _ if self.eat_word("source_filename") => {
                self.expect(b'=')?;
                self.module.source_filename = self.string()?.into_owned().into();
                Ok(())
            }
            _ if self.eat_word("module") => {
                self.expect_word("asm")?;
                let line = self.string()?;
                let asm = &mut self.module.inline_asm;
                asm.extend_from_slice(&line);
                if asm.last().is_some_and(|&last| last != b'\n') {
                    asm.push(b'\n');
                }
                Ok(())
            }
            _ => Err(self.expected("a function, a global, a type or metadata")),
        }
    }

    fn target_definition(&mut self) -> Result<()> {
        let is_triple = self.expect_keyword("`triple` or `datalayout`", |word| match word {
            b"triple" | b"datalayout" => Some(word == b"triple"),
            _ => None,
        })?;
        self.expect(b'=')?;
        let start = self.pos;
        let text = self.string()?;
        let text = text.to_str().map_err(|_| self.error(start, "this must be UTF-8"))?;
        if is_triple {
            self.module.triple = text.into();
        } else {
            let layout = DataLayout::parse(text);
            self.module.layout =
                layout.map_err(|it| self.error(start + 1 + it.span().start, it.to_string()))?;
            self.layouts = LayoutCache::new(&self.module.layout);
        }
        Ok(())
    }

    fn comdat_definition(&mut self) -> Result<()> {
        let start = self.pos;
        let name = self.text_name(1)?;
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let kind = self.expect_keyword("a kind of comdat, such as `any`", ComdatKind::from_name)?;
        match self.module.comdats.insert(name.into_owned().into(), kind) {
            Some(_) => Err(self.error(start, "this comdat is defined twice")),
            None => Ok(()),
        }
    }

    /// The order of use lists changes nothing that a program does, and the model does not keep it.
    pub(super) fn skip_use_list_order(&mut self) -> Result<()> {
        if self.eat_word("uselistorder_bb") {
            self.name()?;
            self.then(|parser| parser.name())?;
        } else {
            self.expect_word("uselistorder")?;
            self.operand()?;
        }
        self.expect(b',')?;
        self.list(*b"{}", |parser| parser.number::<u32>().map(drop))
    }

    /// `^0 = kind: (...)` belongs to ThinLTO's index, which is computed from the module.
    fn skip_summary_entry(&mut self) -> Result<()> {
        self.number_after::<u32>(1)?;
        self.expect(b'=')?;
        self.label()?.ok_or_else(|| self.expected("a kind of summary entry"))?;
        if self.peek() != b'(' {
            return self.number::<u64>().map(drop);
        }
        let mut depth = 0usize;
        loop {
            match self.rest().first() {
                None => return Err(self.expected("`)`")),
                Some(b'"') => _ = self.string()?,
                Some(&byte) => {
                    depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
                    self.advance(1);
                }
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }
}
