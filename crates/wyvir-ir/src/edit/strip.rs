//! Removing a module's debug info.

use crate::metadata::{MdKind, MetadataPool, NodeKind};
use crate::{Body, Md, Module};

impl Module {
    /// Removes the debug records, locations and units. A loop's hints go too if they hold a location.
    ///
    /// ```
    /// let mut module = wyvir_ir::text::parse(
    ///     "define void @f() !dbg !0 { ret void, !dbg !DILocation(scope: !0) }
    ///      !0 = distinct !DISubprogram()",
    /// )?;
    /// module.strip_debug_info();
    /// assert!(!module.to_string().contains('!'));
    /// # Ok::<(), wyvir_ir::text::ParseError>(())
    /// ```
    pub fn strip_debug_info(&mut self) {
        self.metadata
            .named
            .retain(|name, _| !name.starts_with(b"llvm.dbg.") && name != "llvm.gcov");
        for global in self.globals.values_mut() {
            global.metadata.set(MdKind::DBG, None);
            if let Some(function) = global.as_function_mut() {
                strip_body(&mut function.body, &self.metadata);
            }
        }
    }
}

fn strip_body(body: &mut Body, pool: &MetadataPool) {
    let is_special = |md: Md| pool.node(md).is_some_and(|node| node.kind() != NodeKind::Tuple);
    let holds_debug_info =
        |md: Md| is_special(md) || pool.node(md).is_some_and(|it| it.operands().any(is_special));
    for inst in body.all_insts().collect::<Vec<_>>() {
        if body[inst].op.is_debug() {
            _ = body.erase(inst);
            continue;
        }
        body.attach(inst, MdKind::DBG, None);
        while let Some(&(kind, _)) = body.attachments(inst).iter().find(|it| holds_debug_info(it.1))
        {
            body.attach(inst, kind, None);
        }
    }
}
