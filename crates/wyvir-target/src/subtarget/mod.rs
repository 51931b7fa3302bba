//! The features of one CPU of one target.

mod defaults;
mod error;
mod table;

use std::fmt;

pub use error::SubtargetError;
pub use table::{Cpu, Feature, LLVM_VERSION};
use table::{FeatureSet, Table};

use crate::{Arch, Triple, nearest_name};

/// A triple, a CPU and a feature string, and the features that follow from them.
///
/// The CPU brings its features, then the triple its own, then each item of the feature string
/// applies in turn. `+name` also turns on what that feature implies, and `-name` also turns off
/// the features that imply it.
///
/// ```
/// use wyvir_target::SubtargetInfo;
///
/// let info = SubtargetInfo::new("x86_64-unknown-linux-gnu", "", "+avx2,-fma")?;
/// assert!(info.has_feature("avx")?);
/// assert!(!info.has_feature("fma")?);
///
/// let error = info.has_feature("avx215f").unwrap_err();
/// assert_eq!(error.to_string(), "unknown feature `avx215f` for x86_64; did you mean `avx512f`?");
/// # Ok::<(), wyvir_target::SubtargetError>(())
/// ```
#[derive(Clone)]
pub struct SubtargetInfo {
    triple: Triple,
    cpu: String,
    features: String,
    set: FeatureSet,
}

impl SubtargetInfo {
    /// Works out the features. An empty `cpu` is the back end's default, and `features` is a list
    /// such as `+avx2,-fma`. The triple is read as it stands, not normalised.
    pub fn new(
        triple: impl Into<Triple>,
        cpu: &str,
        features: &str,
    ) -> Result<Self, SubtargetError> {
        let triple = triple.into();
        let arch = triple.arch();
        let table = Table::of(arch).ok_or_else(|| match arch {
            Arch::Unknown => SubtargetError::UnknownArch {
                name: triple.arch_text().into(),
                nearest: Arch::nearest(triple.arch_text()),
            },
            _ => SubtargetError::NoBackend(arch),
        })?;

        let chosen = match defaults::cpu(&triple, cpu) {
            "" => None,
            name => Some(table.cpu(name).ok_or_else(|| SubtargetError::UnknownCpu {
                name: name.into(),
                arch,
                nearest: nearest_name(name, table.cpus.iter().map(Cpu::name)),
            })?),
        };
        let mut set = FeatureSet::empty(table);
        let from_cpu = chosen.into_iter().flat_map(Cpu::features);
        for name in from_cpu.chain(defaults::features(&triple, cpu, features)) {
            set.set(find(table, arch, name)?, true);
        }
        for flag in flags(table, arch, features) {
            let (feature, on) = flag?;
            set.set(feature, on);
        }
        defaults::complete(&triple, cpu, features, &mut set);
        Ok(Self { triple, cpu: cpu.into(), features: features.into(), set })
    }

    /// The subtarget of a function with these `target-cpu` and `target-features` attributes, on a
    /// machine with this subtarget. An attribute replaces the machine's setting; it does not add to it.
    ///
    /// ```
    /// # use wyvir_target::SubtargetInfo;
    /// let machine = SubtargetInfo::new("x86_64-unknown-linux-gnu", "x86-64-v2", "+avx2")?;
    /// let function = machine.for_function(None, Some("+aes"))?;
    /// assert!(function.has_features("+sse4.2,+aes,-avx2")?);
    /// # Ok::<(), wyvir_target::SubtargetError>(())
    /// ```
    pub fn for_function(
        &self,
        target_cpu: Option<&str>,
        target_features: Option<&str>,
    ) -> Result<Self, SubtargetError> {
        Self::new(
            &self.triple,
            target_cpu.unwrap_or(&self.cpu),
            target_features.unwrap_or(&self.features),
        )
    }

    /// The triple.
    pub fn triple(&self) -> &Triple {
        &self.triple
    }

    /// The CPU, as it was given.
    pub fn cpu(&self) -> &str {
        &self.cpu
    }

    /// The feature string, as it was given.
    pub fn features(&self) -> &str {
        &self.features
    }

    /// Whether a feature, named without a sign, is on.
    pub fn has_feature(&self, name: &str) -> Result<bool, SubtargetError> {
        Ok(self.set.on[find(self.set.table, self.triple.arch(), name)?])
    }

    /// Whether every `+name` of a feature string is on and every `-name` is off.
    pub fn has_features(&self, features: &str) -> Result<bool, SubtargetError> {
        flags(self.set.table, self.triple.arch(), features)
            .try_fold(true, |all, flag| flag.map(|(feature, on)| all && self.set.on[feature] == on))
    }

    /// The features that are on, sorted by name.
    pub fn enabled_features(&self) -> impl Iterator<Item = &'static Feature> {
        self.known_features().iter().zip(&self.set.on).filter_map(|(f, on)| on.then_some(f))
    }

    /// Every feature of the back end, sorted by name.
    pub fn known_features(&self) -> &'static [Feature] {
        &self.set.table.features
    }

    /// Every CPU of the back end, sorted by name.
    pub fn known_cpus(&self) -> &'static [Cpu] {
        &self.set.table.cpus
    }
}

impl fmt::Debug for SubtargetInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SubtargetInfo")
            .field("triple", &self.triple.as_str())
            .field("cpu", &self.cpu)
            .field("features", &self.features)
            .finish()
    }
}

fn find(table: &Table, arch: Arch, name: &str) -> Result<usize, SubtargetError> {
    table.feature(name).ok_or_else(|| SubtargetError::UnknownFeature {
        name: name.into(),
        arch,
        nearest: nearest_name(name, table.features.iter().map(Feature::name)),
    })
}

/// The items of a feature string: a feature's index, and whether it is turned on.
fn flags(
    table: &Table,
    arch: Arch,
    features: &str,
) -> impl Iterator<Item = Result<(usize, bool), SubtargetError>> {
    features.split(',').filter(|flag| !flag.is_empty()).map(move |flag| {
        let name = flag
            .strip_prefix(['+', '-'])
            .ok_or_else(|| SubtargetError::MissingSign(flag.into()))?;
        Ok((find(table, arch, name)?, flag.starts_with('+')))
    })
}
