//! Arithmetic that the methods share. It knows neither games nor chains.

pub mod krylov;
pub mod pair;
pub mod primes;
pub mod reconstruct;
pub mod residual;
