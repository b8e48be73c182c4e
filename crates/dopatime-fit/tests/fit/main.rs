//! Fits against exhaustive searches, reference values and known truths. All the data are synthetic.

mod any_data;
mod bisection;
mod bouts;
mod mfft;
mod peak;
mod peak_inference;
