//! ARM's architecture names, which pack an instruction set, a byte order and a version into a word.

use super::{Arch, SubArch};

/// A version of the ARM architecture.
pub(crate) struct ArmVersion {
    /// Its name as a subtarget feature. Triples spell it without the dash.
    pub feature: &'static str,
    pub sub_arch: Option<SubArch>,
    aliases: &'static [&'static str],
}

macro_rules! versions {
    (@sub_arch) => { None };
    (@sub_arch $sub_arch:ident) => { Some(SubArch::$sub_arch) };
    ($($feature:literal $($sub_arch:ident)? $(| $alias:literal)*,)*) => {
        &[$(ArmVersion {
            feature: $feature,
            sub_arch: versions!(@sub_arch $($sub_arch)?),
            aliases: &[$($alias),*],
        }),*]
    };
}

/// Oldest first, which decides between versions whose names end alike.
const VERSIONS: &[ArmVersion] = versions! {
    "armv4",
    "armv4t" ArmV4T,
    "armv5t" ArmV5 | "v5",
    "armv5te" ArmV5TE | "v5e",
    "armv5tej" ArmV5TE,
    "armv6" ArmV6 | "v6j",
    "armv6k" ArmV6K | "v6hl",
    "armv6t2" ArmV6T2,
    "armv6kz" ArmV6K | "v6z" | "v6zk",
    "armv6-m" ArmV6M | "v6sm",
    "armv7-a" ArmV7 | "v7" | "v7hl" | "v7l",
    "armv7ve" ArmV7VE,
    "armv7-r" ArmV7,
    "armv7-m" ArmV7M,
    "armv7e-m" ArmV7EM,
    "armv8-a" ArmV8 | "v8" | "v8l" | "aarch64" | "arm64",
    "armv8.1-a" ArmV8_1A,
    "armv8.2-a" ArmV8_2A,
    "armv8.3-a" ArmV8_3A,
    "armv8.4-a" ArmV8_4A,
    "armv8.5-a" ArmV8_5A,
    "armv8.6-a" ArmV8_6A,
    "armv8.7-a" ArmV8_7A,
    "armv8.8-a" ArmV8_8A,
    "armv8.9-a" ArmV8_9A,
    "armv9-a" ArmV9 | "v9",
    "armv9.1-a" ArmV9_1A,
    "armv9.2-a" ArmV9_2A,
    "armv9.3-a" ArmV9_3A,
    "armv9.4-a" ArmV9_4A,
    "armv9.5-a" ArmV9_5A,
    "armv9.6-a" ArmV9_6A,
    "armv9.7-a" ArmV9_7A,
    "armv8-r" ArmV8R,
    "armv8-m.base" ArmV8MBase,
    "armv8-m.main" ArmV8MMain,
    "armv8.1-m.main" ArmV8_1MMain,
    "iwmmxt" ArmV5TE,
    "iwmmxt2" ArmV5TE,
    "xscale" ArmV5TE,
    "armv7s" ArmV7S,
    "armv7k" ArmV7K,
};

/// How a name may begin, longer spellings first, with its little- and big-endian readings.
const FAMILIES: &[(&str, Arch, Arch)] = &[
    ("aarch64_be", Arch::AArch64Be, Arch::AArch64Be),
    ("aarch64_32", Arch::AArch64, Arch::AArch64),
    ("aarch64", Arch::AArch64, Arch::AArch64),
    ("arm64_32", Arch::AArch64, Arch::AArch64Be),
    ("arm64e", Arch::AArch64, Arch::AArch64Be),
    ("arm64", Arch::AArch64, Arch::AArch64Be),
    ("arm", Arch::Arm, Arch::ArmEb),
    ("thumb", Arch::Thumb, Arch::ThumbEb),
];

/// An architecture name such as `thumbebv7m`, taken apart.
pub(crate) struct ArmName<'a> {
    /// `None` for a product name such as `xscale`.
    family: Option<Arch>,
    big_endian: bool,
    /// What tells the version: `v7m`, or the whole name if nothing follows the family.
    version: &'a str,
}

impl<'a> ArmName<'a> {
    /// Returns `None` if the name starts as an ARM one but does not go on as one.
    pub fn split(text: &'a str) -> Option<Self> {
        let big_endian =
            text.ends_with("eb") || text.starts_with("armeb") || text.starts_with("thumbeb");
        let unmarked = text.strip_suffix("eb").unwrap_or(text);
        let Some(&(stem, little, big)) = FAMILIES.iter().find(|row| text.starts_with(row.0)) else {
            let version = if unmarked.is_empty() { text } else { unmarked };
            return Some(Self { family: None, big_endian, version });
        };
        if matches!(stem, "aarch64" | "aarch64_be") && text.contains("eb") {
            return None;
        }
        let version = text[stem.len()..]
            .strip_prefix("eb")
            .or(unmarked.get(stem.len()..))
            .unwrap_or_default();
        let well_formed = matches!(version.as_bytes(), [] | [_] | [b'v', b'0'..=b'9', ..]);
        (well_formed && !version.contains("eb")).then_some(Self {
            family: Some(if big_endian { big } else { little }),
            big_endian,
            version: if version.is_empty() { text } else { version },
        })
    }

    pub fn arch(&self) -> Option<Arch> {
        let family = self.family?;
        let before_thumb = self.version.starts_with("v2") || self.version.starts_with("v3");
        if before_thumb && matches!(family, Arch::Thumb | Arch::ThumbEb) {
            return None;
        }
        // ARMv6-M has no other instruction set.
        if self.version().is_some_and(|version| version.sub_arch == Some(SubArch::ArmV6M)) {
            return Some(if self.big_endian { Arch::ThumbEb } else { Arch::Thumb });
        }
        Some(family)
    }

    pub fn version(&self) -> Option<&'static ArmVersion> {
        let text = self.version;
        let spelled = |row: &&ArmVersion| {
            let undashed = row.feature.trim_start_matches("arm").bytes().filter(|&b| b != b'-');
            row.aliases.contains(&text) || undashed.eq(text.bytes())
        };
        // LLVM also takes any tail of a version's name for that version.
        let abbreviated = |row: &&ArmVersion| !text.is_empty() && row.feature.ends_with(text);
        VERSIONS.iter().find(spelled).or_else(|| VERSIONS.iter().find(abbreviated))
    }
}
