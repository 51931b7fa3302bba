//! The records of `call`, `invoke` and `callbr`, and of their operand bundles.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Loader;
use super::error::{Result, fail};
use super::instruction::build;
use super::words::{Words, entry};
use crate::bitcode::codes::{call, function as code};
use crate::instruction::{Bundle, CallConv, CallSite, Op, Operands, TailKind};
use crate::{Instruction, Type, Value, upgrade};

/// The highest calling convention, which is also its mask.
const CONVENTIONS: u64 = 1023;

#[derive(Default)]
pub(super) struct Calls {
    /// The sites so far, by their attributes, convention and markers, and signature.
    sites: FxHashMap<[u64; 3], Arc<CallSite>>,
    /// The bundles of the next call, and their operands.
    bundles: Vec<Bundle>,
    bundled: Vec<Value>,
}

impl Calls {
    pub fn has_bundles(&self) -> bool {
        !self.bundles.is_empty()
    }
}

impl Loader<'_> {
    pub(super) fn bundle(&mut self, words: &mut Words<'_>) -> Result {
        let tag = entry(&self.bundle_tags, words.word()?, "bundle tag")?.clone();
        self.spend::<u8>(tag.len())?;
        let start = self.calls.bundled.len();
        words.each(|words| {
            let operand = match words.0 {
                [call::BUNDLED_METADATA, rest @ ..] => {
                    *words = Words(rest);
                    self.metadata.get(self.relative_id(words)?)?.into()
                }
                _ => self.typed_value(words)?,
            };
            self.calls.bundled.push(operand);
            Ok(())
        })?;
        self.calls.bundles.push(Bundle { tag, len: (self.calls.bundled.len() - start) as u32 });
        Ok(())
    }

    pub(super) fn call(&mut self, code: u32, words: &mut Words<'_>) -> Result<Instruction> {
        let (attrs, mut markers) = (words.word()?, words.word()?);
        let (mut flags, mut dests) = (0, Operands::new());
        match code {
            code::INVOKE => {
                markers = (markers & CONVENTIONS) << 1;
                dests.extend([self.block(words)?, self.block(words)?]);
            }
            code::CALL_BR => {
                dests.push(self.block(words)?);
                Words(words.counted()?).each(|it| self.block(it).map(|dest| dests.push(dest)))?;
            }
            _ if markers & call::HAS_FLAGS != 0 => flags = words.word()?,
            _ => {}
        }
        let mut site = self.call_site([attrs, markers, words.word()?])?;

        let mut operands = Operands::with_capacity(words.0.len() + dests.len());
        operands.push(self.typed_value(words)?);
        let mut list = None;
        for param in &site.signature.params {
            let id = self.relative_id(words)?;
            operands.push(match (param, self.metadata.list(id)) {
                (Type::Metadata, Some(values)) if operands.len() == 1 => {
                    list = Some(values.clone());
                    // The list takes the place of whatever is here.
                    operands[0]
                }
                (Type::Metadata, _) => self.metadata_operand(id)?,
                _ => self.value_of_type(id, param)?,
            });
        }
        words.each(|words| self.typed_value(words).map(|arg| operands.push(arg)))?;
        if let Some(list) = list {
            self.spend::<Value>(list.len())?;
            let record = upgrade::debug_record(&mut self.module, &operands, Some(&list));
            let record = record.filter(|_| code == code::CALL && site.signature.ret.is_void());
            let Some(record) = record else { fail!("a `!DIArgList` stands where it cannot") };
            return Ok(record);
        }

        if self.calls.has_bundles() || code == code::CALL_BR {
            self.spend::<usize>(site.attrs.params().len())?;
            let site = Arc::make_mut(&mut site);
            site.bundles = std::mem::take(&mut self.calls.bundles);
            site.indirect_dests = if code == code::CALL_BR { dests.len() as u32 - 1 } else { 0 };
            operands.extend(self.calls.bundled.drain(..));
        }
        operands.extend_from_slice(&dests);
        let ty = site.signature.ret.clone();
        let op = match code {
            code::INVOKE => Op::Invoke(site),
            code::CALL_BR => Op::CallBr(site),
            _ => Op::Call(site),
        };
        Ok(build(op, ty, operands, flags))
    }

    fn call_site(&mut self, key: [u64; 3]) -> Result<Arc<CallSite>> {
        if let Some(site) = self.calls.sites.get(&key) {
            return Ok(site.clone());
        }
        let [attrs, markers, signature] = key;
        let mut site = CallSite::new(self.signature(&mut Words(&[signature]))?.clone());
        site.attrs = self.attributes(attrs)?;
        site.conv = CallConv((markers >> 1 & CONVENTIONS) as u16);
        let tails = [
            (call::NO_TAIL, TailKind::NoTail),
            (call::MUST_TAIL, TailKind::MustTail),
            (call::TAIL, TailKind::Tail),
        ];
        site.tail = tails.into_iter().find(|tail| markers & tail.0 != 0).map(|tail| tail.1);
        Ok(self.calls.sites.entry(key).or_insert(Arc::new(site)).clone())
    }
}
