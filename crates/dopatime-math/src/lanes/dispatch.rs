//! The choice of instruction set, made at run time.

use fearless_simd::{Level, Simd, SimdBase, dispatch, f32x16};

use super::Lanes;

/// Work that can be done at any width.
pub trait Kernel {
    /// What the work yields.
    type Output;

    /// Does the work with lanes like `zero`.
    ///
    /// Mark this `#[inline(always)]`, and everything that it hands lanes to. Code that is not
    /// inlined is compiled for the baseline instruction set, and is many times slower.
    fn run<L: Lanes>(self, zero: L) -> Self::Output;
}

/// An instruction set that this machine has. All give the same results.
#[derive(Clone, Copy, Debug)]
pub struct VectorLevel {
    name: &'static str,
    level: Option<Level>,
}

impl VectorLevel {
    /// One lane, with no vector instructions.
    pub const SCALAR: Self = Self { name: "scalar", level: None };

    /// Every level that this machine has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("baseline", Some(Level::baseline())),
        ];
        #[cfg(target_arch = "aarch64")]
        let levels = [("neon", Some(best))];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let levels = [("baseline", Some(best))];
        (levels.into_iter())
            .filter(|(_, level)| level.is_some())
            .map(|(name, level)| Self { name, level })
            .chain([Self::SCALAR])
    }

    /// A short name, such as `avx2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The number of lanes that [`run`](Self::run) gives a kernel.
    pub fn width(self) -> usize {
        if self.level.is_some() { super::MAX_WIDTH } else { 1 }
    }

    /// Runs `kernel` with this level's instructions.
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[inline(always)]
        fn wide<S: Simd, K: Kernel>(simd: S, kernel: K) -> K::Output {
            kernel.run(f32x16::splat(simd, 0.0))
        }
        match self.level {
            Some(level) => dispatch!(level, simd => wide(simd, kernel)),
            None => kernel.run(0.0_f32),
        }
    }

    /// Runs ordinary loops, which the compiler may then vectorise with this level's instructions.
    ///
    /// Mark the closure `#[inline(always)]`, as a [`Kernel`] is. Its results stay the same.
    #[inline(always)]
    pub fn run_loops<T>(self, work: impl FnOnce() -> T) -> T {
        match self.level {
            Some(level) => dispatch!(level, _ => work()),
            None => work(),
        }
    }
}

impl Default for VectorLevel {
    /// The fastest level.
    fn default() -> Self {
        Self::available().next().unwrap_or(Self::SCALAR)
    }
}
