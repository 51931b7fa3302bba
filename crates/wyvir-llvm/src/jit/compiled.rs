//! Machine code that has not been loaded, and its form as bytes.

use std::path::Path;
use std::sync::Arc;

use super::signature::{Interface, Signature};
use super::{JitError, Result, link};
use crate::Error;

/// Starts the encoding. A change of version makes what was saved before unusable.
const MAGIC: &[u8] = concat!("wyvir code ", env!("CARGO_PKG_VERSION"), "\n").as_bytes();

/// A relocatable object file (`.o`) in memory.
#[derive(Clone)]
pub struct Object {
    name: String,
    bytes: Vec<u8>,
}

impl Object {
    /// An object with these bytes. Errors call it `name`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }

    /// The object in a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::new(path.display().to_string(), std::fs::read(path).map_err(Error::file(path))?))
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The names that it offers to other code, and those that it uses without defining.
    pub fn exports_and_imports(&self) -> Result<(Vec<&str>, Vec<&str>)> {
        link::exports_and_imports(self)
    }
}

impl std::fmt::Debug for Object {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Object({:?}, {} bytes)", self.name, self.bytes.len())
    }
}

/// A module's machine code and the signatures of its functions: what
/// [`Engine::precompile`](super::Engine::precompile) makes and
/// [`Engine::load`](super::Engine::load) takes, any number of times and in any process.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub(super) objects: Vec<Object>,
    pub(super) interface: Arc<Interface>,
    /// The triple, processor and features that the code was made for.
    pub(super) processor: Arc<str>,
}

impl Compiled {
    /// The object files that hold the code.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// The code as bytes for [`Compiled::from_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode(&[0; 32])
    }

    /// Reads what [`Compiled::to_bytes`] wrote, with this version of the crate.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::decode(bytes, &[0; 32])
    }

    /// The magic, then fields that each start with their length, then a checksum under `key`.
    pub(super) fn encode(&self, key: &[u8; 32]) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        let mut put = |field: &[u8]| {
            bytes.extend((field.len() as u64).to_le_bytes());
            bytes.extend(field);
        };
        put(self.processor.as_bytes());
        put(&(self.objects.len() as u64).to_le_bytes());
        for object in &self.objects {
            put(object.name.as_bytes());
            put(&object.bytes);
        }
        for (name, signature) in self.interface.iter() {
            put(name);
            put(signature.as_ref().map(Signature::encode).unwrap_or_default().as_slice());
        }
        let checksum = blake3::keyed_hash(key, &bytes);
        bytes.extend(checksum.as_bytes());
        bytes
    }

    pub(super) fn decode(bytes: &[u8], key: &[u8; 32]) -> Result<Self> {
        const DAMAGED: JitError = JitError::Stale("it is damaged");
        let (body, checksum) = bytes.split_last_chunk::<32>().ok_or(DAMAGED)?;
        if blake3::keyed_hash(key, body) != *checksum {
            return Err(DAMAGED);
        }
        let fields = body.strip_prefix(MAGIC);
        let fields = fields.ok_or(JitError::Stale("another version of Wyvir made it"))?;
        Self::from_fields(Fields(fields)).ok_or(DAMAGED)
    }

    fn from_fields(mut fields: Fields) -> Option<Self> {
        let processor = fields.text()?.into();
        let count = u64::from_le_bytes(fields.next()?.try_into().ok()?);
        let objects = (0..count).map(|_| Some(Object::new(fields.text()?, fields.next()?)));
        let objects = objects.collect::<Option<_>>()?;
        let mut interface = Interface::default();
        while let Some(name) = fields.next() {
            interface.insert(name.into(), Signature::decode(fields.next()?));
        }
        Some(Self { objects, interface: Arc::new(interface), processor })
    }
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn next(&mut self) -> Option<&'a [u8]> {
        let (length, rest) = self.0.split_first_chunk()?;
        let field;
        (field, self.0) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        Some(field)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.next()?).ok()
    }
}
