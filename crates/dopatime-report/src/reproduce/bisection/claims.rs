//! The claims of section 9.

use crate::reproduce::check::{Check, above, below, between, greatest, least};
use crate::reproduce::claim::{Claim, THESIS};
use crate::reproduce::clock::{clock, cv};
use crate::reproduce::reading::Reading;

/// A claim of section 9. Each needs our reading of the accumulator.
pub(super) fn claim(name: &'static str, place: &str, statement: &'static str) -> Claim {
    Claim::new(name, THESIS, place, statement).needing(&[Reading::Accumulator])
}

/// The claims about the clock's readings, given where Table 9.1's numbers fall among our runs.
pub(super) fn clock_claims(placed: &[Check]) -> Vec<Claim> {
    let [.., long_cv, _, long_maximum] = placed else { unreachable!("the table has ten numbers") };
    let others = &placed[..placed.len() - 1];
    let within = others.iter().filter(|check| check.passed).count();
    let others_are_within = Check {
        text: format!("{within} of {} are within the central 99% of runs", others.len()),
        passed: within == others.len(),
    };
    // A criterion of 38 steps is a count of 190.
    let law = |steps| clock(5).law(steps).expect("the law is small");
    let short_called_long = law(20).expect(|count| (count > 190).into());
    let long_called_short = law(80).expect(|count| (count < 190).into());
    let errors = short_called_long.midpoint(long_called_short);
    let tabled = "The means, SDs, CVs and extremes of 500 readings are as tabled";
    vec![
        claim("cv-10", "section 8.6", "With 10 inputs, the clock's CV is about 0.2")
            .tested(between("exact CV at 100 steps", cv(10, 100), 0.19, 0.21))
            .beside("figure-9-cv"),
        claim("cv-5", "section 9.5", "With 5 inputs, the clock's CV is 0.26")
            .tested(long_cv.clone())
            .tested(between("exact CV at 80 steps", cv(5, 80), 0.255, 0.265))
            .beside("figure-9-cv")
            .or_else(
                "The exact value is 0.28. A sample of 500 can give 0.26, but it is a low one.",
            ),
        claim("more-inputs", "section 9.5", "Raising the inputs raises the CV")
            .tested(above("change in CV from 5 to 10 inputs", cv(10, 80) - cv(5, 80), 0.0))
            .beside("figure-9-cv")
            .or_else(
                "The CV falls with the square root of the inputs, as the thesis's own 0.2 and 0.26 \
                 show. It must mean lowering them.",
            ),
        claim("table-9.1", "Table 9.1", tabled)
            .tested(others_are_within)
            .tested(long_maximum.clone())
            .beside("figure-9-3")
            .or_else(
                "The table gives a maximum of 69 for readings whose mean is 81.1, which must be a \
                 slip. Its other nine numbers could come from one run.",
            ),
        claim("overlap", "section 9.5", "The two distributions only just cross")
            .tested(between("exact error rate at a criterion of 38", errors, 0.001, 0.02))
            .beside("figure-9-2"),
    ]
}

/// The claims about the learnt criterion. `end` places the thesis's final one among our runs,
/// `equilibrium` is for its clock, and `equilibria` are for 1 to 20 inputs, in rising order.
pub(super) fn criterion_claims(end: Check, equilibrium: f64, equilibria: &[f64]) -> [Claim; 4] {
    let highest = greatest(equilibria.iter().copied());
    let lowest = least(equilibria.iter().copied());
    let least_step = least(equilibria.windows(2).map(|pair| pair[1] - pair[0]));
    // As the clock gets precise, the equilibrium tends to where the two gamma tails fall alike.
    let precise_limit = (80.0_f64 / 20.0).ln() / (1.0 / 20.0 - 1.0 / 80.0);
    let highest_of_all = highest.max(precise_limit);
    let of_any_clock = |name, place, statement| {
        claim(name, place, statement)
            .beside("figure-9-equilibrium")
            .choosing("inputs 1 to 20")
            .needing(&[Reading::LearningRule])
    };
    let below_the_middle = "The best criterion is always between S and the arithmetic mean";
    let geometric = "Some CV puts the best criterion at the geometric mean, 40";
    [
        claim("9.1", "Figure 9.1", "The criterion converges to about 38, near the geometric mean")
            .tested(end)
            .tested(between("equilibrium", equilibrium, 37.0, 39.0))
            .beside("figure-9-1")
            .needing(&[Reading::LearningRule])
            .or_else(
                "A run can well stand at 38 after 1000 trials, but it has not converged. It is \
                 still falling, towards an equilibrium near 35.",
            ),
        of_any_clock("below-arithmetic", "section 9", below_the_middle)
            .tested(below("highest equilibrium for 1 to 20 inputs", highest, 50.0))
            .tested(above("lowest", lowest, 20.0)),
        of_any_clock("geometric-mean", "section 9", geometric)
            .tested(above("highest equilibrium, with a very precise clock", highest_of_all, 39.5))
            .or_else(
                "The equilibrium rises with precision, but never reaches 37. A precise clock can \
                 end training at 40 or above, but only because it makes too few errors to move \
                 from its start at 50.",
            ),
        of_any_clock("higher-cv", "section 9.5", "A higher CV moves the criterion towards S")
            .tested(above("least fall in equilibrium from one CV to the next", least_step, 0.0)),
    ]
}
