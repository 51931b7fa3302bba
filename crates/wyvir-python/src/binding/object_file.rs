//! The sections of an object file.

use object::{Object, ObjectSection, SectionKind};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// A section's name, address, size, contents, and whether those are code.
type Section = (Vec<u8>, u64, u64, Vec<u8>, bool);

/// Lists the sections of an object file.
#[pyfunction]
pub fn sections(data: &[u8]) -> PyResult<Vec<Section>> {
    let read = |section: object::Section<'_, '_>| {
        let (name, data) = (section.name_bytes()?.to_vec(), section.data()?.to_vec());
        Ok((name, section.address(), section.size(), data, section.kind() == SectionKind::Text))
    };
    let sections = object::File::parse(data).and_then(|file| file.sections().map(read).collect());
    sections.map_err(|why| PyValueError::new_err(format!("not an object file: {why}")))
}
