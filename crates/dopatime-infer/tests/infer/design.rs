use std::sync::Arc;

use dopatime_infer::Effort;
use dopatime_infer::population::{
    Column, Design, DesignError, Formula, MAX_SUBJECTS, Population, Role,
};

use crate::models::Normal;

/// Eight subjects in two groups, each with and without a drug.
fn design(formula: Option<&str>, cells: usize) -> Result<Design, DesignError> {
    let column = |name, role, value: fn(usize) -> &'static str| Column {
        name,
        role,
        values: (0..cells).map(value).collect(),
    };
    let factor = || Role::Factor(Vec::new());
    let columns = [
        column("Group", factor(), |cell| ["control", "adhd"][cell / 8]),
        column("drug", Role::Factor(vec!["off".into()]), |cell| ["on", "off"][cell % 2]),
        column("age", Role::Covariate, |cell| {
            ["7", "9", "12", "8", "10", "6", "11", "9"][cell / 2]
        }),
        column("months", Role::Covariate, |cell| {
            ["84", "108", "144", "96", "120", "72", "132", "108"][cell / 2]
        }),
        column("site", Role::Covariate, |_| "1"),
    ];
    let formula = formula.map(|text| text.parse::<Formula>().unwrap());
    Design::new(&Vec::from_iter((0..cells).map(|cell| cell / 2)), &columns, formula.as_ref())
}

#[test]
fn exact_effects_come_back_by_name() {
    let ages = [7.0, 9.0, 12.0, 8.0, 10.0, 6.0, 11.0, 9.0];
    let value = |cell: usize| {
        let adhd = if cell >= 8 { 1.0 } else { -1.0 };
        let on = if cell.is_multiple_of(2) { 1.0 } else { -1.0 };
        0.5 + 0.2 * adhd - 0.3 * on + 0.1 * adhd * on + 0.05 * (ages[cell / 2] - 9.0)
    };
    let design = Arc::new(design(Some("group*drug + age"), 16).unwrap());
    assert_eq!(Vec::from_iter(design.factors().iter().map(|factor| factor.between)), [true, false]);
    assert_eq!(design.factors()[1].levels, ["off", "on"]);
    let population = Population::fit(
        Normal { se: 0.01 },
        (0..16).map(value).collect(),
        design,
        &Effort::minimal(),
    );
    let posterior = population.unwrap().posterior(&Effort::minimal()).unwrap();
    for (name, truth) in [
        ("mean", 0.5),
        ("Group[adhd]", 0.2),
        ("Group[control]", -0.2),
        ("drug[on]", -0.3),
        ("Group[control]:drug[on]", -0.1),
        ("age", 0.05),
        ("sd_between[adhd]", 0.0),
        ("sd_within", 0.0),
    ] {
        let term = posterior.terms().iter().find(|term| term.term == name).unwrap();
        assert!((term.draws[0] - truth).abs() < 2e-3, "{name}: {}", term.draws[0]);
    }
    // The first group is the controls without the drug, at the mean age.
    assert!((posterior.typical(0).summary()[0].value.unwrap() - 0.7).abs() < 1e-3);
}

#[test]
fn a_term_that_cannot_be_estimated_is_named_with_the_cause() {
    for (formula, cells, words) in [
        (
            "group*drug",
            9,
            "`Group:drug` cannot be estimated, as no data have Group[adhd]:drug[off]",
        ),
        ("age + months", 16, "`months` cannot be estimated, as it follows from the other terms"),
        ("site", 16, "`site` cannot be estimated, as it has the same value throughout"),
        ("group", 8, "`Group` cannot be estimated, as it has the same value throughout"),
        ("sex", 16, "`sex`, which is not a factor or a covariate"),
    ] {
        let message = design(Some(formula), cells).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    // Unasked, the groups that there are get a mean each.
    let unasked = design(None, 9).unwrap();
    assert!(!unasked.is_crossed() && unasked.groups().len() == 3);
    assert!(
        Design::one_group(MAX_SUBJECTS + 1).unwrap_err().to_string().contains("20000 subjects")
    );
}

#[test]
fn a_mistyped_formula_says_what_is_wrong() {
    for (text, words) in [
        ("group +", "no column beside it"),
        ("group ** drug", "no column beside it"),
        ("", "no column beside it"),
        ("cv ~ group", "only the terms"),
        ("group + (1|id)", "always in the model"),
        ("group, drug", "join columns with"),
        ("a*b*c*d*e*f*g", "more than 6"),
    ] {
        let message = text.parse::<Formula>().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(
        "~ 1 + `dose (mg+)`:sex".parse::<Formula>().unwrap().columns(),
        ["dose (mg+)", "sex"]
    );
}
