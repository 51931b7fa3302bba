//! The names of a function's arguments, blocks and instructions.

use std::sync::OnceLock;

use bstr::{BStr, ByteSlice};

use super::Body;
use crate::entity::{expect_live, grown_entry};
use crate::intern::{InternIndex, short_hash};
use crate::{Value, ValueKind};

/// All the names end to end, so that a name costs no allocation and no name costs nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    text: Vec<u8>,
    /// Where each name starts and ends in `text`, for instructions, arguments and blocks.
    spans: [Vec<(u32, u32)>; 3],
    /// Finds a key by name. It is built when first needed, which for most functions is never.
    index: OnceLock<InternIndex>,
    last_suffix: u32,
}

/// A local value's index, with its table in `spans` in the low two bits.
#[inline]
fn key(value: Value) -> Option<u32> {
    match value.kind() {
        ValueKind::Inst(inst) => Some(inst.0.index << 2),
        ValueKind::Arg(arg) => Some(arg.0.index << 2 | 1),
        ValueKind::Block(block) => Some(block.0.index << 2 | 2),
        _ => None,
    }
}

impl Names {
    #[inline]
    fn get(&self, key: u32) -> &[u8] {
        let span = self.spans[key as usize & 3].get(key as usize >> 2);
        span.map_or(&[], |&(start, end)| &self.text[start as usize..end as usize])
    }

    fn find(&self, name: &[u8]) -> Option<u32> {
        let index = self.index.get_or_init(|| {
            let mut index = InternIndex::default();
            for (table, spans) in (0..).zip(&self.spans) {
                let keys = (0..spans.len() as u32).map(|slot| slot << 2 | table);
                for key in keys.filter(|&key| !self.get(key).is_empty()) {
                    index.insert(short_hash(self.get(key)), key);
                }
            }
            index
        });
        index.find(short_hash(name), |key| self.get(key) == name)
    }

    /// Gives `value` a name that the caller knows to be free, or none.
    #[inline]
    pub fn set(&mut self, value: Value, name: &[u8]) {
        let Some(key) = key(value) else { return };
        let old = self.get(key);
        if old.is_empty() && name.is_empty() {
            return;
        }
        let old_hash = (!old.is_empty()).then(|| short_hash(old));
        if let Some(index) = self.index.get_mut() {
            old_hash.inspect(|&hash| index.remove(hash, key));
            if !name.is_empty() {
                index.insert(short_hash(name), key);
            }
        }
        let start = self.text.len() as u32;
        self.text.extend_from_slice(name);
        let end = u32::try_from(self.text.len()).expect("a function's names fit in 4 GiB");
        *grown_entry(&mut self.spans[key as usize & 3], key as usize >> 2) = (start, end);
    }
}

impl Body {
    /// The name of an argument, block or instruction. It is empty if there is none.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> &BStr {
        let value = value.into();
        let key = key(value).filter(|_| self.check(value).is_ok());
        key.map_or(&[][..], |key| self.names.get(key)).as_bstr()
    }

    /// Names an argument, block or instruction. A name that is taken gets a suffix such as `.1`, and
    /// an empty one removes the name.
    ///
    /// # Panics
    /// If the value is erased or another function's.
    #[track_caller]
    pub fn set_name(&mut self, value: impl Into<Value>, name: impl AsRef<[u8]>) {
        let (value, name) = (value.into(), name.as_ref());
        expect_live(self.check(value));
        let taken =
            |names: &Names, name: &[u8]| names.find(name).is_some_and(|it| Some(it) != key(value));
        if name.is_empty() || !taken(&self.names, name) {
            return self.names.set(value, name);
        }
        loop {
            self.names.last_suffix += 1;
            let mut suffix = itoa::Buffer::new();
            let candidate = [name, b".", suffix.format(self.names.last_suffix).as_bytes()].concat();
            if !taken(&self.names, &candidate) {
                return self.names.set(value, &candidate);
            }
        }
    }

    /// Like `set_name`, for a reader that has seen to it that the name is free.
    #[inline]
    pub(crate) fn set_free_name(&mut self, value: Value, name: &[u8]) {
        self.names.set(value, name);
    }

    /// Whether any name has or once had this byte, which is quicker to tell than whether one does.
    pub(crate) fn ever_named_with(&self, byte: u8) -> bool {
        self.names.text.contains(&byte)
    }

    /// The argument, block or instruction that has this name.
    pub fn value_named(&self, name: impl AsRef<[u8]>) -> Option<Value> {
        let key = self.names.find(name.as_ref())?;
        match key & 3 {
            0 => self.insts.handle_at(key >> 2).map(Value::from),
            1 => self.params.handle_at(key >> 2).map(Value::from),
            _ => self.blocks.handle_at(key >> 2).map(Value::from),
        }
    }
}
