//! [`SourceMap`]: where the parts of a parsed module are in its text.

use crate::Place;

/// Where in its text each part of a parsed module starts, as byte offsets.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    pub(super) globals: Vec<Option<u32>>,
    pub(super) bodies: Vec<BodyMap>,
    /// Until a numbered node is defined, where it was first used.
    pub(super) metadata: Vec<Option<u32>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BodyMap {
    pub blocks: Vec<u32>,
    pub insts: Vec<u32>,
}

impl SourceMap {
    /// Where `place` starts, if it came from the text.
    pub fn offset(&self, place: Place) -> Option<usize> {
        let offset = match place {
            Place::Module => None,
            Place::Global(global) => *self.globals.get(global.index())?,
            Place::Metadata(md) => *self.metadata.get(md.index())?,
            Place::Block(func, it) => {
                self.bodies.get(func.index())?.blocks.get(it.index()).copied()
            }
            Place::Inst(func, it) => self.bodies.get(func.index())?.insts.get(it.index()).copied(),
        };
        offset.map(|offset| offset as usize)
    }
}
