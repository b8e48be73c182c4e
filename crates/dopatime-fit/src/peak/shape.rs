//! The two shapes of the peak.

use dopatime_tasks::{UnknownName, find_name};

/// The shape in rate(t) = base + ramp·t + gain·shape(t).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The chance that the accumulator's gamma limit is within G·memory of memory.
    Accumulator,
    /// A Gaussian of height 1.
    Gaussian,
}

impl Shape {
    /// Both of them.
    pub const ALL: [Self; 2] = [Self::Accumulator, Self::Gaussian];

    /// Its name as a `--model`.
    pub fn name(self) -> &'static str {
        ["accumulator", "gaussian"][self as usize]
    }

    /// The shape with this name.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        Ok(Self::ALL[find_name("peak model", name, Self::ALL.into_iter().map(Self::name))?])
    }
}

/// A Gaussian's width at half height, in standard deviations.
pub(super) const HALF_HEIGHT: f64 = 2.354_820_045_030_949;
const NODES: usize = 160;
const NUDGE: f64 = 1e-6;

/// The distribution function of ln(X/mean) for a gamma X, as a table of cubics.
///
/// A fit needs it at 480 places for each evaluation. The table is ten times as fast as the
/// incomplete gamma function, and is within 10⁻⁵ of it.
#[derive(Clone)]
pub(super) struct LogGamma {
    first: f64,
    per_node: f64,
    /// The function and its rise over one node's distance.
    nodes: Vec<(f64, f64)>,
}

impl LogGamma {
    fn new(cv: f64) -> Self {
        // The table ends where the density has fallen by e²⁰.
        let (shape, reach) = (cv.powi(-2), 20.0 * cv * cv);
        let far = reach + (2.0 * reach).sqrt();
        let (first, distance) =
            (-far.min(reach + 1.0), (far.min(reach + 1.0) + far.ln_1p()) / NODES as f64);
        let (mut nodes, mut ratio, growth) =
            (Vec::with_capacity(NODES + 1), first.exp(), distance.exp());
        let mut area = 0.0;
        for node in 0..=NODES {
            let density = (shape * (first + distance * node as f64 - ratio + 1.0)).exp();
            // Euler and Maclaurin's correction to the trapezium rule.
            let bend = density * shape * (1.0 - ratio) * distance / 12.0;
            nodes.push((area + density / 2.0 - bend, density));
            area += density;
            ratio *= growth;
        }
        let whole = nodes[NODES].0.recip();
        nodes.iter_mut().for_each(|node| *node = (node.0 * whole, node.1 * whole));
        Self { first, per_node: distance.recip(), nodes }
    }

    /// The function and its slope.
    #[inline]
    fn at(&self, y: f64) -> (f64, f64) {
        let place = ((y - self.first) * self.per_node).clamp(0.0, NODES as f64 - 1e-9);
        let (index, x) = (place as usize, place - (place as usize) as f64);
        let ((a, da), (b, db)) = (self.nodes[index], self.nodes[index + 1]);
        let (square, cube) = (3.0 * (b - a) - 2.0 * da - db, da + db - 2.0 * (b - a));
        (
            a + x * (da + x * (square + x * cube)),
            (da + x * (2.0 * square + 3.0 * x * cube)) * self.per_node,
        )
    }
}

/// A shape with its parameters. They are ln(centre) and ln(sd) for the Gaussian, and ln(memory),
/// ln(CV) and G² for the accumulator, which depends on G² when G is small.
#[derive(Clone)]
pub(super) enum Bump {
    Gaussian { centre: f64, sd: f64 },
    Accumulator { log_memory: f64, g: f64, edges: [f64; 2], law: LogGamma, wider: Option<LogGamma> },
}

impl Bump {
    /// Only with `derivatives` does [`at`](Self::at) give them all.
    pub fn new(shape: Shape, [location, spread, g_squared]: [f64; 3], derivatives: bool) -> Self {
        let g = g_squared.sqrt();
        match shape {
            Shape::Gaussian => Self::Gaussian { centre: location.exp(), sd: spread.exp() },
            Shape::Accumulator => Self::Accumulator {
                log_memory: location,
                g,
                edges: [(-g).ln_1p(), g.ln_1p()],
                law: LogGamma::new(spread.exp()),
                wider: derivatives.then(|| LogGamma::new((spread + NUDGE).exp())),
            },
        }
    }

    /// The value at a time with this logarithm, and its derivatives by the parameters. The
    /// accumulator's is divided by 2G, so that gain need not grow without end as G shrinks.
    #[inline]
    pub fn at(&self, time: f64, log_time: f64) -> (f64, [f64; 3]) {
        match self {
            Self::Gaussian { centre, sd } => {
                let z = (time - centre) / sd;
                let value = (-z * z / 2.0).exp();
                (value, [value * z * centre / sd, value * z * z, 0.0])
            }
            Self::Accumulator { log_memory, g, edges, law, wider } => {
                let ([early, late], scale) =
                    (edges.map(|edge| edge + log_memory - log_time), 0.5 / g);
                let (low, high) = (law.at(early), law.at(late));
                let value = (high.0 - low.0).max(0.0) * scale;
                let wider = wider
                    .as_ref()
                    .map_or(value, |law| (law.at(late).0 - law.at(early).0).max(0.0) * scale);
                let by_g = (high.1 / (1.0 + g) + low.1 / (1.0 - g)) * scale - value / g;
                (value, [(high.1 - low.1) * scale, (wider - value) / NUDGE, by_g * scale])
            }
        }
    }

    pub fn value(&self, time: f64) -> f64 {
        self.at(time, time.ln()).0
    }

    /// The time of its peak, and its width at half height.
    pub fn landmarks(&self) -> (f64, f64) {
        let (log_memory, g, [low, high]) = match *self {
            Self::Gaussian { centre, sd } => return (centre, HALF_HEIGHT * sd),
            Self::Accumulator { log_memory, g, edges, .. } => (log_memory, g, edges),
        };
        // At the peak, the clock's density is the same at both edges of the window.
        let peak = log_memory + (2.0 * g / (high - low)).ln();
        let half = self.at(0.0, peak).0 / 2.0;
        let [before, after] = [-8.0, 8.0].map(|way: f64| {
            let halve = |inside: f64, power| {
                let further = inside + way * 0.5_f64.powi(power);
                if self.at(0.0, further).0 > half { further } else { inside }
            };
            (0..40).fold(peak, halve).exp()
        });
        (peak.exp(), after - before)
    }
}

/// The peak time, width and height of the accumulator's chance of responding, if it has a peak.
pub(crate) fn accumulator_landmarks(memory: f64, cv: f64, g: f64) -> Option<[f64; 3]> {
    (memory > 0.0 && cv > 0.0 && g > 0.0 && g < 1.0).then(|| {
        let bump = Bump::new(Shape::Accumulator, [memory.ln(), cv.ln(), g * g], false);
        let (time, width) = bump.landmarks();
        [time, width, 2.0 * g * bump.value(time)]
    })
}

#[cfg(test)]
mod tests {
    use statrs::function::gamma::gamma_lr;

    use super::*;

    #[test]
    fn the_table_is_the_incomplete_gamma_function() {
        for cv in [0.01_f64, 0.05, 0.2, 0.5, 1.0] {
            let (law, shape) = (LogGamma::new(cv), cv.powi(-2));
            for y in (-900..900).map(|z| f64::from(z) / 100.0 * cv) {
                assert!((law.at(y).0 - gamma_lr(shape, shape * y.exp())).abs() < 1e-5, "{cv} {y}");
            }
        }
    }

    #[test]
    fn landmarks_and_derivatives_agree_with_the_values() {
        for shape in Shape::ALL {
            let at = [0.3_f64.ln(), if shape == Shape::Gaussian { -3.0 } else { -1.5 }, 0.09];
            let bump = Bump::new(shape, at, true);
            let curve: Vec<_> =
                (1..20_000).map(|i| f64::from(i) / 2e4).map(|t| (t, bump.value(t))).collect();
            let top = curve.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            let above = curve.iter().filter(|point| point.1 > top.1 / 2.0).count() as f64 / 2e4;
            let (peak, width) = bump.landmarks();
            assert!((peak - top.0).abs() < 1e-4 && (width - above).abs() < 1e-4);
            for (i, time) in (0..3).flat_map(|i| [0.2, 0.31, 0.45].map(|time: f64| (i, time))) {
                let mut moved = at;
                moved[i] += 1e-7;
                let change = (Bump::new(shape, moved, false).value(time) - bump.value(time)) / 1e-7;
                assert!((change - bump.at(time, time.ln()).1[i]).abs() < 1e-4, "{shape:?} {i}");
            }
        }
    }
}
