//! Estimators, each written once.
