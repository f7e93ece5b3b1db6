//! Immutable values that the Lua states of a process share, for as long as any of them holds one.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::fingerprint::Fingerprint;
use crate::per_process::{PerProcess, lock};

type Slots<T> = BTreeMap<Fingerprint, Weak<Slot<T>>>;

pub struct Registry<T: 'static>(PerProcess<Mutex<Slots<T>>>);

struct Slot<T: 'static> {
    value: OnceLock<T>,
    /// Held while the value is being made.
    turn: Mutex<()>,
    listed: Option<(&'static Registry<T>, Fingerprint)>,
}

/// One holder's share of a value.
pub struct Shared<T: 'static>(Arc<Slot<T>>);

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self(PerProcess::new(Mutex::new(BTreeMap::new())))
    }

    /// The value of `key`, which must cover all that `make` depends on. While one thread makes it
    /// the others wait, so `make` must not call the host. A failure is its caller's alone.
    pub fn get_or_make<E>(
        &'static self,
        key: Fingerprint,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Shared<T>, E> {
        let slot = self.slot(key);
        let turn = lock(&slot.turn);
        if slot.value.get().is_none() {
            let value = make()?;
            slot.value.get_or_init(|| value);
        }
        drop(turn);
        Ok(Shared(slot))
    }

    fn slot(&'static self, key: Fingerprint) -> Arc<Slot<T>> {
        let mut slots = lock(self.0.get());
        slots.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let listed = Some((self, key));
            let slot = Arc::new(Slot { value: OnceLock::new(), turn: Mutex::new(()), listed });
            slots.insert(key, Arc::downgrade(&slot));
            slot
        })
    }
}

impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        let Some((registry, key)) = self.listed else { return };
        let mut slots = lock(registry.0.get());
        // A new slot may have taken the key already.
        if slots.get(&key).is_some_and(|slot| slot.strong_count() == 0) {
            slots.remove(&key);
        }
        // An emptied map keeps a node, which would leak when the library is unloaded.
        if slots.is_empty() {
            *slots = BTreeMap::new();
        }
    }
}

impl<T> Shared<T> {
    /// A value that no registry knows.
    pub fn private(value: T) -> Self {
        Self(Arc::new(Slot { value: value.into(), turn: Mutex::new(()), listed: None }))
    }

    pub fn key(&self) -> Option<Fingerprint> {
        self.0.listed.map(|(_, key)| key)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.value.get().expect("a share is only given of a value that is made")
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn a_value_is_made_once_for_all_who_ask_at_once_and_goes_with_the_last() {
        static NUMBERS: Registry<usize> = Registry::new();
        let (key, made, start) = (Fingerprint::of(1), AtomicUsize::new(0), Barrier::new(8));
        let make = || {
            (0..100).for_each(|_| std::thread::yield_now());
            Ok::<_, ()>(made.fetch_add(1, Ordering::Relaxed))
        };
        let ask = || {
            start.wait();
            NUMBERS.get_or_make(key, make).unwrap()
        };
        let shares = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(ask)).map(|it| it.join().unwrap())
        });
        assert!(shares.iter().all(|share| **share == 0));
        drop(shares);
        assert!(lock(NUMBERS.0.get()).is_empty());
        assert_eq!(*NUMBERS.get_or_make(key, make).unwrap(), 1);
    }

    #[test]
    fn a_failure_or_a_panic_is_not_kept() {
        static NUMBERS: Registry<usize> = Registry::new();
        let key = Fingerprint::of(1);
        let _waiting = NUMBERS.slot(key);
        assert!(NUMBERS.get_or_make(key, || Err(())).is_err());
        assert!(crate::panics::catch(|| NUMBERS.get_or_make::<()>(key, || panic!())).is_err());
        assert_eq!(*NUMBERS.get_or_make::<()>(key, || Ok(7)).unwrap(), 7);
    }
}
