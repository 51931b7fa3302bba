//! What lies around the module's block: the wrapper, the producer's name and the string table.

use super::error::{Result, fail};
use super::words::text;
use crate::bitcode::bitstream::{Entry, Reader, Record};
use crate::bitcode::codes::{MAGIC, WRAPPER_MAGIC, block, small};
use crate::limits::MAX_INPUT_BYTES;

/// Where the stream of blocks starts in a file, and its bytes.
pub(super) fn unwrap(file: &[u8]) -> Result<(usize, &[u8])> {
    if file.len() > MAX_INPUT_BYTES {
        fail!("the input is over the limit of {MAX_INPUT_BYTES} bytes");
    }
    let (mut start, mut bitcode) = (0, file);
    if let [WRAPPER_MAGIC, _version, offset, size, _cpu, ..] = *file.as_chunks().0 {
        let [offset, size] = [offset, size].map(|word| u32::from_le_bytes(word) as usize);
        let Some(wrapped) = file.get(offset..offset.saturating_add(size)) else {
            fail!("the wrapper's header points past the end of the data");
        };
        (start, bitcode) = (offset, wrapped);
    }
    let Some(blocks) = bitcode.strip_prefix(&MAGIC) else { fail!("it does not start with `BC`") };
    Ok((start + MAGIC.len(), blocks))
}

/// Leaves `stream` just inside the module's block, and returns the string table, which comes after it.
/// `producer` is set as soon as it is known, for the sake of errors.
pub(super) fn open_module<'a>(
    stream: &mut Reader<'a>,
    producer: &mut Option<String>,
) -> Result<&'a [u8]> {
    /// Less than a block's header can only be padding.
    const LEAST_BLOCK_BITS: u64 = 96;
    let (mut module, mut strings) = (None, None);
    let mut record = Record::default();
    while strings.is_none() && stream.remaining_bits() >= LEAST_BLOCK_BITS {
        match stream.next(&mut record)? {
            Entry::Block(block::IDENTIFICATION) => {
                while let Some(code) = stream.next_record(&mut record)? {
                    match (code, &record.operands[..]) {
                        (small::PRODUCER, name) => *producer = Some(text(name).to_string()),
                        (small::EPOCH, [epoch @ (1..)]) => fail!("epoch {epoch} is unknown"),
                        _ => {}
                    }
                }
            }
            Entry::Block(block::MODULE) => {
                producer.get_or_insert_default();
                if module.replace(stream.clone()).is_some() {
                    fail!("the file holds several modules; `llvm-modextract` can part them");
                }
                stream.skip_block()?;
            }
            Entry::Block(block::STRINGS) if module.is_some() => {
                while stream.next_record(&mut record)?.is_some() {
                    strings = Some(record.blob);
                }
            }
            Entry::Block(_) => stream.skip_block()?,
            Entry::Record(_) | Entry::End => fail!("there is something other than a block"),
        }
    }
    let Some(module) = module else { fail!("the data ends before any module") };
    let Some(strings) = strings else { fail!("the data ends before the string table") };
    *stream = module;
    Ok(strings)
}
