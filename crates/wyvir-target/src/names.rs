//! Enums whose variants stand for names.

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
