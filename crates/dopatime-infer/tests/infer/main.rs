//! The estimators against exact results, on small models that belong to no task.

mod comparison;
mod design;
mod models;
mod population;
