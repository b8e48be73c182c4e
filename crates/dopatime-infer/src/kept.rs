//! Work that is done when it is first needed, and then kept.

use std::sync::OnceLock;

/// What `place` holds, made first if need be. Nothing waits on a lock, as the work uses rayon.
pub fn kept<T, E>(place: &OnceLock<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    if let Some(value) = place.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(place.get_or_init(|| value))
}
