//! The table of target-independent intrinsics. `wyvir_ir::intrinsic` explains its notation.

use anyhow::Result;

use super::Oracle;

pub fn generate(oracle: &Oracle) -> Result<()> {
    let answer = oracle.ask_one("intrinsics")?;
    let mut rows: Vec<&str> = answer.split(';').collect();
    rows.sort_unstable();
    super::write("crates/wyvir-ir/src/intrinsic/table.tsv", &(rows.join("\n") + "\n"))
}
