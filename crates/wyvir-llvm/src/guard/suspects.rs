//! Names the intrinsics behind a failure of instruction selection.
//!
//! When a CPU lacks the feature that an intrinsic needs, LLVM speaks only of nodes of its own graph.
//! By then the module is lost, so the names are noted beforehand.

use bstr::BStr;

use crate::Error;

/// More names than this are no help.
const MOST_NAMED: usize = 4;

/// Each function that calls one of the target's own intrinsics, with that intrinsic.
#[derive(Default)]
pub(crate) struct Suspects(Vec<(String, String)>);

impl Suspects {
    pub(super) fn add(&mut self, function: &BStr, intrinsic: &BStr) {
        self.0.push((function.to_string(), intrinsic.to_string()));
    }

    /// Rewords an error of the code generator in the terms of the module.
    pub(crate) fn explain(self, error: Error) -> Error {
        let Error::Fatal(reason) = error else { return error };
        let function = reason.rsplit_once("In function: ").map(|(_, function)| function);
        // The node, without its address, its operands and the lines that describe those.
        let node = reason.strip_prefix("Cannot select: 0x").and_then(|rest| {
            Some(rest.lines().next()?.split_once(": ")?.1.split(" 0x").next()?.to_owned())
        });
        let mut text = match (node, function) {
            (Some(node), Some(function)) => {
                format!("Cannot select: {node}, in function `{function}`")
            }
            _ => reason.clone(),
        };
        let in_question =
            self.0.iter().filter(|(caller, _)| function.is_none_or(|name| name == caller));
        let mut names: Vec<_> = in_question.map(|(_, intrinsic)| intrinsic.as_str()).collect();
        if let Some(&named) = names.iter().find(|&&name| reason.ends_with(name)) {
            names = vec![named];
        }
        names.sort_unstable();
        names.dedup();
        if !names.is_empty() {
            let others = if names.len() > MOST_NAMED { " or another intrinsic" } else { "" };
            names.truncate(MOST_NAMED);
            let names = names.join("` or `");
            text += &format!("\nthe CPU may lack a feature that `{names}`{others} needs");
        }
        Error::Fatal(text)
    }
}
