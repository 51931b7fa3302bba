//! The reader: one pass over the module's block, straight into the model.
//!
//! What is used before it is defined gets its handle at that first use. The reader checks what only
//! bitcode can get wrong, and leaves the rest to the verifier.

mod attributes;
mod calls;
mod constants;
mod container;
mod error;
mod function;
mod globals;
mod instruction;
mod metadata;
mod retired;
mod types;
mod words;

use rustc_hash::FxHashMap;

use super::bitstream::{Entry, Reader, Record, Run};
use super::codes::{MAGIC, WRAPPER_MAGIC, block, small};
use crate::attr::{AttrList, AttrSet};
use crate::instruction::SyncScope;
use crate::metadata::MdKind;
use crate::{BString, Module, Type, Value};
pub use error::ReadError;
use error::{Result, fail};
use words::{Words, entry, text};

/// Whether `bytes` start as bitcode does, with or without a wrapper.
///
/// ```
/// assert!(!wyvir_ir::bitcode::is_bitcode(b"define void @f()"));
/// ```
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&WRAPPER_MAGIC)
}

/// Reads a module from the bitcode of LLVM 19 to 22, upgrading older forms. It is not verified.
///
/// That of another release is read if it has nothing unknown in it.
///
/// ```
/// use wyvir_ir::{bitcode, text};
///
/// let bytes = bitcode::write(&text::parse("define i32 @one() {\n  ret i32 1\n}")?)?;
/// assert!(bitcode::read(&bytes)?.function("one").is_some());
///
/// let error = bitcode::read(&bytes[..100]).unwrap_err();
/// assert!(error.to_string().ends_with("the data ends too soon"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(bytes: &[u8]) -> std::result::Result<Module, ReadError> {
    let (start, blocks) = container::unwrap(bytes)?;
    let (mut stream, mut producer) = (Reader::new(blocks), None);
    container::open_module(&mut stream, &mut producer)
        .and_then(|strings| Loader::new(strings, bytes.len()).read_module(&mut stream))
        .map_err(|error| error.at(stream.offset()).in_file(start, producer))
}

/// The module so far, and what the numbers in records stand for.
#[derive(Default)]
struct Loader<'a> {
    module: Module,
    strings: &'a [u8],
    /// How many more bytes may go to copies of what the file holds only once.
    allowance: usize,
    types: Vec<Type>,
    /// Globals and constants, and then those of the current function. `None` is a constant of the
    /// current block that waits for its operands.
    values: Vec<Option<Value>>,
    attribute_groups: FxHashMap<u64, (u64, AttrSet)>,
    attribute_lists: Vec<AttrList>,
    kinds: FxHashMap<u64, MdKind>,
    bundle_tags: Vec<BString>,
    sync_scopes: Vec<SyncScope>,
    globals: globals::Globals,
    constants: constants::Constants,
    metadata: metadata::Table,
    calls: calls::Calls,
    local: function::Scope,
}

impl<'a> Loader<'a> {
    fn new(strings: &'a [u8], file_len: usize) -> Self {
        let allowance = file_len.saturating_mul(256).saturating_add(16 << 20);
        let sync_scopes = vec![SyncScope::SINGLE_THREAD, SyncScope::SYSTEM];
        Self { strings, allowance, sync_scopes, ..Self::default() }
    }

    fn read_module(mut self, stream: &mut Reader<'a>) -> Result<Module> {
        let (mut record, mut run) = (Record::default(), Run::default());
        loop {
            match stream.next(&mut record)? {
                Entry::Record(code) => self.module_record(code, Words(&record.operands))?,
                Entry::Block(block::FUNCTION) => self.read_function(stream, &mut run)?,
                Entry::Block(block::TYPES) => self.read_types(stream)?,
                Entry::Block(block::CONSTANTS) => self.read_constants(stream)?,
                Entry::Block(block::METADATA) => self.read_metadata(stream)?,
                Entry::Block(block) => self.read_table(block, stream)?,
                Entry::End => break,
            }
        }
        self.finish_globals()?;
        self.constants.check_block_addresses()?;
        if self.constants.has_retired {
            retired::expand(&mut self.module)?;
        }
        self.module.merge_equal_metadata();
        crate::upgrade::upgrade(&mut self.module);
        Ok(self.module)
    }

    /// Reads a block with one kind of record. Any other, such as a summary, adds nothing to the IR.
    fn read_table(&mut self, block: u32, stream: &mut Reader<'_>) -> Result {
        let (code, read): (u32, fn(&mut Self, Words<'_>) -> Result) = match block {
            block::ATTRIBUTE_GROUPS => (small::ATTRIBUTE_GROUP, Self::attribute_group),
            block::ATTRIBUTE_LISTS => (small::ATTRIBUTE_LIST, Self::attribute_list),
            block::METADATA_KINDS => (small::METADATA_KIND, |this, mut words| {
                let id = words.word()?;
                this.kinds.insert(id, this.module.metadata.kind(text(words.0)));
                Ok(())
            }),
            block::BUNDLE_TAGS => (small::BUNDLE_TAG, |this, words| {
                this.bundle_tags.push(text(words.0));
                Ok(())
            }),
            block::SYNC_SCOPES => {
                self.sync_scopes.clear();
                (small::SYNC_SCOPE, |this, words| {
                    let scope = this.module.sync_scope(text(words.0));
                    let Some(scope) = scope else { fail!("there are too many `syncscope`s") };
                    this.sync_scopes.push(scope);
                    Ok(())
                })
            }
            _ => return Ok(stream.skip_block()?),
        };
        each_record(stream, |found, words| match found == code {
            true => read(self, words),
            false => Err(ReadError::unknown("record", found)),
        })
    }

    /// Accounts for a copy of something that many records can name, such as a section or a signature,
    /// so that a small file cannot stand for a huge module.
    fn spend<T>(&mut self, count: usize) -> Result {
        match self.allowance.checked_sub(count.saturating_mul(size_of::<T>())) {
            Some(left) => self.allowance = left,
            None => fail!("it stands for a module that is hundreds of times its size"),
        }
        Ok(())
    }

    #[inline]
    fn ty(&self, words: &mut Words<'_>) -> Result<&Type> {
        entry(&self.types, words.word()?, "type")
    }
}

/// Reads the records of a block to its end.
#[inline]
fn each_record(stream: &mut Reader<'_>, mut read: impl FnMut(u32, Words<'_>) -> Result) -> Result {
    let mut record = Record::default();
    while let Some(code) = stream.next_record(&mut record)? {
        read(code, Words(&record.operands))?;
    }
    Ok(())
}
