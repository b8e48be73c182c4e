//! The distribution function of ln(X/mean) for a gamma X, as a table of cubics.
//!
//! A fit needs it at 480 places for each evaluation. The table is ten times as fast as the
//! incomplete gamma function, and is within 10⁻⁵ of it.

const NODES: usize = 160;

/// The distribution function at a point, and its slope.
#[derive(Clone, Copy)]
pub(super) struct Cumulative {
    pub chance: f64,
    pub density: f64,
}

pub(super) struct LogGamma {
    first: f64,
    nodes_per_unit: f64,
    /// Their densities are per distance between nodes.
    nodes: Vec<Cumulative>,
}

impl LogGamma {
    pub fn new(cv: f64) -> Self {
        // The table ends where the density has fallen by e²⁰.
        let shape = cv.powi(-2);
        let fall = 20.0 * cv * cv;
        let far = fall + (2.0 * fall).sqrt();
        let first = -far.min(fall + 1.0);
        let distance = (far.ln_1p() - first) / NODES as f64;

        let mut nodes = Vec::with_capacity(NODES + 1);
        let mut ratio = first.exp();
        let growth = distance.exp();
        let mut area = 0.0;
        for node in 0..=NODES {
            let density = (shape * (first + distance * node as f64 - ratio + 1.0)).exp();
            // Euler and Maclaurin's correction to the trapezium rule.
            let bend = density * shape * (1.0 - ratio) * distance / 12.0;
            nodes.push(Cumulative { chance: area + density / 2.0 - bend, density });
            area += density;
            ratio *= growth;
        }
        let normaliser = nodes[NODES].chance.recip();
        for node in &mut nodes {
            node.chance *= normaliser;
            node.density *= normaliser;
        }
        Self { first, nodes_per_unit: distance.recip(), nodes }
    }

    /// Hermite's cubic between the nodes on either side.
    #[inline]
    pub fn at(&self, log_ratio: f64) -> Cumulative {
        let place =
            ((log_ratio - self.first) * self.nodes_per_unit).clamp(0.0, NODES as f64 - 1e-9);
        let index = place as usize;
        let x = place - index as f64;
        let left = self.nodes[index];
        let right = self.nodes[index + 1];
        let rise = right.chance - left.chance;
        let square = 3.0 * rise - 2.0 * left.density - right.density;
        let cube = left.density + right.density - 2.0 * rise;
        Cumulative {
            chance: left.chance + x * (left.density + x * (square + x * cube)),
            density: (left.density + x * (2.0 * square + 3.0 * x * cube)) * self.nodes_per_unit,
        }
    }
}

#[cfg(test)]
mod tests {
    use statrs::function::gamma::gamma_lr;

    use super::*;

    #[test]
    fn the_table_is_the_incomplete_gamma_function() {
        for cv in [0.01_f64, 0.05, 0.2, 0.5, 1.0] {
            let table = LogGamma::new(cv);
            let shape = cv.powi(-2);
            for y in (-900..900).map(|z| f64::from(z) / 100.0 * cv) {
                let exact = gamma_lr(shape, shape * y.exp());
                assert!((table.at(y).chance - exact).abs() < 1e-5, "{cv} {y}");
            }
        }
    }
}
