//! Thread-local variables of loaded code.
//!
//! Position-independent code finds a thread-local by passing a two-word index, which the linker
//! fills in, to `__tls_get_addr`. Ours holds a [`Template`] and an offset, and loaded code calls
//! [`address`] in that function's place.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::ptr::{self, null_mut};
use std::sync::{Arc, OnceLock, Weak};

use rustc_hash::FxHashMap;

use super::host::Library;

/// Where each thread's copy of a block of thread-locals comes from.
pub(crate) enum Template {
    /// A block of loaded code's, which starts as `image` followed by zeros.
    Loaded { layout: Layout, image: OnceLock<Vec<u8>> },
    /// One variable of a shared library's.
    Shared { library: Library, name: CString },
}

/// The argument of `__tls_get_addr`.
#[repr(C)]
pub(crate) struct Index {
    /// Points into an `Arc` that lives as long as the code that holds the index.
    template: *const Template,
    offset: usize,
}

/// One thread's copy of one template.
struct Block {
    base: *mut u8,
    allocation: Option<Layout>,
    /// Also keeps the template's address, which is the block's key, from being reused.
    template: Weak<Template>,
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Some(layout) = self.allocation {
            // SAFETY: `Block::new` allocated it with this layout.
            unsafe { alloc::dealloc(self.base, layout) };
        }
    }
}

impl Block {
    fn new(template: &Arc<Template>) -> Self {
        let (base, allocation) = match &**template {
            Template::Shared { library, name } => (library.find(name).unwrap_or(0) as _, None),
            Template::Loaded { layout, image } => {
                let image = image.get().expect("code runs only once it is linked");
                // SAFETY: the linker gives a layout that is not empty and no shorter than the image.
                unsafe {
                    let base = alloc::alloc_zeroed(*layout);
                    if base.is_null() {
                        alloc::handle_alloc_error(*layout);
                    }
                    ptr::copy_nonoverlapping(image.as_ptr(), base, image.len());
                    (base, Some(*layout))
                }
            }
        };
        Self { base, allocation, template: Arc::downgrade(template) }
    }
}

#[derive(Default)]
struct Blocks {
    by_template: FxHashMap<*const Template, Block>,
    /// The count at which to free the blocks of code that has been unloaded.
    sweep_at: usize,
}

thread_local! {
    static BLOCKS: Cell<*mut Blocks> = const { Cell::new(null_mut()) };
}

/// The calling thread's address of a thread-local variable.
///
/// # Safety
/// The index's template is alive.
pub(crate) unsafe extern "C" fn address(index: &Index) -> *mut u8 {
    // SAFETY: only this thread uses its blocks, and it holds no other reference to them.
    let blocks = unsafe { BLOCKS.get().as_ref() };
    let base = match blocks.and_then(|blocks| blocks.by_template.get(&index.template)) {
        Some(block) => block.base,
        // SAFETY: the caller's promise.
        None => unsafe { first_use(index.template) },
    };
    base.wrapping_add(index.offset)
}

/// [`address`] for the host.
///
/// # Safety
/// `template` is the address of a live template.
pub(crate) unsafe fn address_in(template: usize, offset: usize) -> *mut u8 {
    // SAFETY: the caller's promise.
    unsafe { address(&Index { template: template as _, offset }) }
}

/// # Safety
/// `key` points into a live `Arc`.
#[cold]
unsafe fn first_use(key: *const Template) -> *mut u8 {
    if BLOCKS.get().is_null() {
        BLOCKS.set(Box::into_raw(Box::default()));
        free_at_thread_exit(BLOCKS.get());
    }
    // SAFETY: the `Arc` is alive and is not dropped here; the blocks are this thread's alone.
    let (template, blocks) =
        unsafe { (std::mem::ManuallyDrop::new(Arc::from_raw(key)), &mut *BLOCKS.get()) };
    if blocks.by_template.len() >= blocks.sweep_at {
        blocks.by_template.retain(|_, block| block.template.strong_count() > 0);
        blocks.sweep_at = 2 * blocks.by_template.len();
    }
    blocks.by_template.entry(key).or_insert(Block::new(&template)).base
}

/// Uses a pthread key, whose destructor runs after those of C++ thread-local objects.
fn free_at_thread_exit(blocks: *mut Blocks) {
    unsafe extern "C" fn free(blocks: *mut c_void) {
        BLOCKS.set(null_mut());
        // SAFETY: `first_use` boxed it, and the thread no longer refers to it.
        drop(unsafe { Box::from_raw(blocks.cast::<Blocks>()) });
    }
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    let key = KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `key` is a valid place for the result.
        (unsafe { libc::pthread_key_create(&mut key, Some(free)) } == 0).then_some(key)
    });
    if let Some(key) = *key {
        // SAFETY: the key was created, and its destructor takes this kind of pointer.
        unsafe { libc::pthread_setspecific(key, blocks.cast()) };
    }
}
