//! Statics that hold a lock, and survive `fork`.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use once_cell::race::OnceBox;

/// One `T` for each process. A forked child gets a new one, since the parent's may be locked for
/// ever by a thread that the child does not have.
pub struct PerProcess<T> {
    /// A process id, or 0 until the first use.
    owner: AtomicU32,
    value: T,
    child: OnceBox<Self>,
}

impl<T: Default> PerProcess<T> {
    pub const fn new(value: T) -> Self {
        Self { owner: AtomicU32::new(0), value, child: OnceBox::new() }
    }

    pub fn get(&self) -> &T {
        if let Some(child) = self.child.get() {
            return child.get();
        }
        let process = std::process::id();
        match self.owner.compare_exchange(0, process, Ordering::Relaxed, Ordering::Relaxed) {
            Err(owner) if owner != process => {
                self.child.get_or_init(|| Box::new(Self::new(T::default()))).get()
            }
            _ => &self.value,
        }
    }
}

/// A panic on one thread must not fail every other user of the lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
