//! Replacing values inside constants, which are immutable and so are made afresh.

use rustc_hash::FxHashMap;

use crate::Value;
use crate::constant::Constants;

/// What each value becomes. All are replaced at once, so a replacement is never itself searched.
#[derive(Clone, Debug, Default)]
pub(super) struct Substitution(pub FxHashMap<Value, Value>);

impl Substitution {
    /// Only constants that are asked about are rebuilt. The pool keeps old ones, and rebuilding
    /// those too would double their number with each edit.
    pub fn apply(&mut self, constants: &mut Constants, value: Value) -> Value {
        if let Some(&known) = self.0.get(&value) {
            return known;
        }
        let Some(old) = constants.of(value).filter(|it| !it.operands().is_empty()) else {
            return value;
        };
        let (mut constant, mut changed) = (old.clone(), false);
        // The pool limits how deep constants nest, and so this recursion.
        for operand in constant.operands_mut() {
            let new = self.apply(constants, *operand);
            changed |= std::mem::replace(operand, new) != new;
        }
        let new = if changed { constants.add(constant) } else { value };
        self.0.insert(value, new);
        new
    }
}
