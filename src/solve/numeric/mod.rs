//! Arithmetic that the methods share. It knows neither games nor chains.

pub mod ball;
pub mod bundle;
pub mod double_double;
pub mod krylov;
pub mod primes;
pub mod reconstruct;
pub mod residual;
