//! Inputs, outputs and error reports, as every subcommand handles them.

/// Prints an error and its causes on standard error.
pub fn report(error: &anyhow::Error) {
    anstream::eprintln!("error: {error:#}");
}
