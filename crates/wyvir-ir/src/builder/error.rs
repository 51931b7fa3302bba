//! How a misuse is kept and reported.

use std::fmt;
use std::panic::Location;
use std::sync::OnceLock;

use super::Builder;
use crate::Block;
use crate::escape::spell_name;

/// A misuse of a [`Builder`], or of a method that adds to a module.
///
/// ```
/// use wyvir_ir::{Module, Type};
///
/// let mut module = Module::new("demo");
/// let mut b = module.define("f", Type::I8, &[Type::I8]);
/// let sum = b.add(b.param(0), 300);
/// b.ret(sum);
/// let error = b.finish().unwrap_err();
/// assert_eq!(error.message(), "300 does not fit in `i8`");
/// assert_eq!(error.location().line(), line!() - 4);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct BuildError {
    message: String,
    function: Option<String>,
    location: &'static Location<'static>,
}

impl BuildError {
    #[cold]
    #[track_caller]
    pub(crate) fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), function: None, location: Location::caller() }
    }

    /// `new` for `map_err`, which would otherwise be taken for the caller.
    #[track_caller]
    pub(crate) fn here<E: ToString>() -> impl FnOnce(E) -> Self {
        let location = Location::caller();
        move |message| Self { location, ..Self::new(message) }
    }

    /// What was wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The call that was wrong.
    pub fn location(&self) -> &'static Location<'static> {
        self.location
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.location)?;
        if let Some(function) = &self.function {
            write!(f, "in `{function}`: ")?;
        }
        f.write_str(&self.message)
    }
}

/// The same as `Display`, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for BuildError {}

#[derive(Default)]
pub(super) struct Misuse {
    first: OnceLock<Box<BuildError>>,
    /// An empty block, named after the error, that stays until the error is reported. If `finish`
    /// is forgotten, the verifier refuses the function instead of passing it with a piece missing.
    marker: Option<Block>,
}

impl Builder<'_> {
    /// Runs `build` and reports the first misuse so far at once, which is then forgotten.
    ///
    /// ```
    /// use wyvir_ir::{Module, Type};
    ///
    /// let mut module = Module::new("demo");
    /// let mut b = module.define("f", Type::F64, &[Type::F64]);
    /// let x = b.param(0);
    /// assert!(b.checked(|b| b.add(x, x)).is_err());
    /// let twice = b.checked(|b| b.fadd(x, x))?;
    /// b.ret(twice);
    /// b.finish()?;
    /// # Ok::<(), wyvir_ir::BuildError>(())
    /// ```
    #[inline]
    pub fn checked<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> Result<T, BuildError> {
        let built = build(self);
        self.take_misuse().map(|()| built)
    }

    #[inline]
    pub(super) fn take_misuse(&mut self) -> Result<(), BuildError> {
        let Some(error) = self.state.misuse.first.take() else { return Ok(()) };
        if let Some(marker) = self.state.misuse.marker.take() {
            _ = self.body_mut().erase_block(marker);
        }
        Err(*error)
    }

    pub(super) fn note_misuse_at(&self, location: &'static Location<'_>, problem: impl ToString) {
        self.state.misuse.first.get_or_init(|| {
            let name = self.module[self.state.func.global()].name();
            let function = (!name.is_empty()).then(|| spell_name('@', name));
            Box::new(BuildError { message: problem.to_string(), function, location })
        });
    }

    pub(super) fn mark_misuse(&mut self) {
        if let Misuse { first, marker: None } = &self.state.misuse
            && let Some(error) = first.get()
        {
            let name = format!("unreported misuse at {error}");
            let marker = self.body_mut().add_block();
            self.body_mut().set_name(marker, name);
            self.state.misuse.marker = Some(marker);
        }
    }
}
