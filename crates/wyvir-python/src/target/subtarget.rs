//! CPUs and their features.

use pyo3::prelude::*;
use wyvir::target;

use super::triple::{Triple, triple_of};
use crate::ir::value_error;

/// Which features a CPU has, after a string such as "+avx2,-fma". It needs no LLVM.
///
/// An unknown name is a `ValueError` that suggests the nearest.
#[pyclass(frozen, module = "wyvir.target")]
pub struct SubtargetInfo(pub target::SubtargetInfo);

#[pymethods]
impl SubtargetInfo {
    #[new]
    #[pyo3(signature = (triple, cpu="", features=""))]
    fn new(triple: &Bound<'_, PyAny>, cpu: &str, features: &str) -> PyResult<Self> {
        target::SubtargetInfo::new(triple_of(triple)?, cpu, features).map(Self).map_err(value_error)
    }

    /// Return whether a feature is on.
    fn has_feature(&self, name: &str) -> PyResult<bool> {
        self.0.has_feature(name).map_err(value_error)
    }

    /// Return whether each "+name" is on and each "-name" is off.
    fn has_features(&self, features: &str) -> PyResult<bool> {
        self.0.has_features(features).map_err(value_error)
    }

    /// Return the subtarget of a function with these attributes, each of which replaces a setting.
    #[pyo3(signature = (target_cpu=None, target_features=None))]
    fn for_function(
        &self,
        target_cpu: Option<&str>,
        target_features: Option<&str>,
    ) -> PyResult<Self> {
        self.0.for_function(target_cpu, target_features).map(Self).map_err(value_error)
    }

    fn __repr__(&self) -> String {
        format!("SubtargetInfo{:?}", self.__getnewargs__())
    }

    fn __getnewargs__(&self) -> (&str, &str, &str) {
        (self.0.triple().as_str(), self.0.cpu(), self.0.features())
    }
}

attributes! { SubtargetInfo, |it|
    /// The triple.
    triple: Triple = Triple(it.triple().clone());
    /// The CPU.
    cpu: String = it.cpu().into();
    /// The feature string.
    features: String = it.features().into();
    /// The features that are on.
    enabled_features: Vec<Feature> = it.enabled_features().map(Feature).collect();
    /// All the features of the back end.
    known_features: Vec<Feature> = it.known_features().iter().map(Feature).collect();
    /// All the CPUs of the back end.
    known_cpus: Vec<Cpu> = it.known_cpus().iter().map(Cpu).collect();
}

/// Something that a CPU may have.
#[pyclass(frozen, module = "wyvir.target")]
pub struct Feature(&'static target::Feature);

attributes! { Feature, |it|
    /// The name, as a feature string has it.
    name: &'static str = it.name();
    /// What it is.
    description: &'static str = it.description();
    /// The names of the features that it turns on directly.
    implies: Vec<&'static str> = it.implies().collect();
}

#[pymethods]
impl Feature {
    fn __repr__(&self) -> String {
        format!("<Feature {}>", self.0.name())
    }
}

/// A CPU that a back end knows.
#[pyclass(frozen, module = "wyvir.target")]
pub struct Cpu(&'static target::Cpu);

attributes! { Cpu, |it|
    /// The name.
    name: &'static str = it.name();
    /// The names of its features, without those that they imply.
    features: Vec<&'static str> = it.features().collect();
}

#[pymethods]
impl Cpu {
    fn __repr__(&self) -> String {
        format!("<Cpu {}>", self.0.name())
    }
}
