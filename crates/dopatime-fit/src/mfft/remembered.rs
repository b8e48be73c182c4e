//! Results that are worked out once, on first need, and shared between threads.

use std::hash::Hash;
use std::sync::{Arc, RwLock};

use dopatime_math::Stopped;
use foldhash::HashMap;

#[derive(Debug)]
pub(super) struct Remembered<K, V>(RwLock<HashMap<K, Arc<V>>>);

impl<K, V> Default for Remembered<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V> Remembered<K, V> {
    /// The value for `key`. No lock is held during `work`, as rayon could deadlock on it. So two
    /// threads may both do the work, and they get the first result.
    pub fn get(
        &self,
        key: K,
        work: impl FnOnce() -> Result<V, Stopped>,
    ) -> Result<Arc<V>, Stopped> {
        const SOUND: &str = "nothing panics with the lock";
        if let Some(known) = self.0.read().expect(SOUND).get(&key) {
            return Ok(known.clone());
        }
        let value = Arc::new(work()?);
        Ok(self.0.write().expect(SOUND).entry(key).or_insert(value).clone())
    }
}
