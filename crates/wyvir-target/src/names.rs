//! Enums whose variants stand for names, and help with names that are misspelled.

/// Declares an enum from rows of `Variant "name" "other spelling"...`.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        pub enum $ty:ident { $($variant:ident $name:literal $($alias:literal)*,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $ty {
            $(#[doc = concat!("`", $name, "`" $(, ", `", $alias, "`")*)] $variant,)*
        }

        impl $ty {
            /// Every value.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The name that LLVM gives this value.
            pub const fn name(self) -> &'static str {
                self.spellings()[0]
            }

            /// The name, then its other spellings.
            pub(crate) const fn spellings(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &[$name $(, $alias)*],)*
                }
            }
        }

        impl $crate::names::Named for $ty {
            fn rows() -> impl Iterator<Item = (Self, &'static [&'static str])> {
                Self::ALL.iter().map(|&value| (value, value.spellings()))
            }
        }

        impl std::fmt::Display for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use named_enum;

/// An enum declared with [`named_enum!`].
pub(crate) trait Named: Copy {
    /// Each value with its spellings.
    fn rows() -> impl Iterator<Item = (Self, &'static [&'static str])>;

    /// The value with the longest spelling that `accepts` takes, so that `gnueabihf` beats `gnu`.
    fn best_match(accepts: impl Fn(&str) -> bool) -> Option<Self> {
        Self::rows()
            .flat_map(|(value, spellings)| spellings.iter().map(move |&text| (value, text)))
            .filter(|(_, text)| accepts(text))
            .max_by_key(|(_, text)| text.len())
            .map(|(value, _)| value)
    }
}

/// The known name that a misspelled one most likely stands for, if any is close.
///
/// ```
/// use wyvir_target::nearest_name;
///
/// assert_eq!(nearest_name("Skylake", ["haswell", "skylake"]), Some("skylake"));
/// assert_eq!(nearest_name("banana", ["haswell", "skylake"]), None);
/// ```
pub fn nearest_name<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    known
        .into_iter()
        // The lengths alone rule these out, so a huge name costs nothing.
        .filter(|candidate| name.len() <= 2 * candidate.len())
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, candidate)| 2 * edits <= name.len().max(candidate.len()))
        .min_by(|a, b| {
            let likeness = |candidate| strsim::jaro_winkler(&name, candidate);
            a.0.cmp(&b.0).then_with(|| likeness(b.1).total_cmp(&likeness(a.1)))
        })
        .map(|(_, candidate)| candidate)
}
