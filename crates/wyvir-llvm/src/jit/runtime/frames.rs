//! Tells the unwinder about loaded code, so that exceptions and backtraces pass through it.

unsafe extern "C" {
    // libgcc's form: each takes a whole `.eh_frame` section, ended by a zero length.
    fn __register_frame(section: *const u8);
    fn __deregister_frame(section: *const u8);
}

/// A registered `.eh_frame` section, withdrawn on drop.
pub(crate) struct Frames(usize);

impl Frames {
    /// # Safety
    /// `section` is a relocated, terminated `.eh_frame` section that outlives the result.
    pub(crate) unsafe fn register(section: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { __register_frame(section as _) };
        Self(section)
    }
}

impl Drop for Frames {
    fn drop(&mut self) {
        // SAFETY: `register` registered it, and it is still mapped.
        unsafe { __deregister_frame(self.0 as _) };
    }
}
