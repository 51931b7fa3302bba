//! The optimiser's remarks: what it did, what it did not do, and why.
//!
//! Only process-wide flags turn remarks on. They cannot be turned off again and they slow every
//! later compilation, so the passes run in a child process. LLVM applies its filters only when it
//! prints, so the child lets it print, and the parent reads that.

use std::{fmt, mem, ptr};

use rustc_hash::FxHashMap;

use crate::ffi::*;
use crate::module::diagnostics::tidy;
use crate::process::isolate;
use crate::{LlvmModule, Passes, Result, TargetMachine};

/// Starts, and divides, the made-up file names that stand for blocks.
const SEPARATOR: char = '\u{1}';

/// Which remarks to collect.
///
/// The default is all that the inliner, the two vectorisers and the loop unroller have to say.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RemarkFilter {
    /// A POSIX regular expression for the names of the passes to hear from; `.*` for all.
    pub passes: String,
    /// Remarks on what was done.
    pub applied: bool,
    /// Remarks on what was not done, and on why.
    pub missed: bool,
}

impl Default for RemarkFilter {
    fn default() -> RemarkFilter {
        RemarkFilter::passes("^(inline|loop-vectorize|slp-vectorizer|loop-unroll)$")
    }
}

impl RemarkFilter {
    /// Every remark of the passes whose names match `pattern`.
    pub fn passes(pattern: impl Into<String>) -> RemarkFilter {
        RemarkFilter { passes: pattern.into(), applied: true, missed: true }
    }
}

/// Something that a pass says about the code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    /// The code that it is about.
    pub place: Place,
    /// LLVM's words.
    pub message: String,
}

/// Where in the program a [`Remark`] points.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A place in the source, from the module's debug info.
    Source {
        /// The source file.
        file: String,
        /// From 1.
        line: u32,
        /// From 1, or 0 for the whole line.
        column: u32,
    },
    /// A block of the module as it was given, when that has no debug info.
    Block {
        /// The function's name.
        function: String,
        /// The block's name or, if it has none, `#` and its position from 0.
        block: String,
    },
    /// Code that a pass made.
    Unknown,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Source { file, line, column } => write!(f, "{file}:{line}:{column}: ")?,
            Place::Block { function, block } => write!(f, "@{function}, block {block}: ")?,
            Place::Unknown => {}
        }
        f.write_str(&self.message)
    }
}

impl LlvmModule {
    /// Does what [`optimize`](LlvmModule::optimize) does, and returns the passes' remarks.
    ///
    /// The passes run in a child process, so a failure leaves the module as it was.
    pub fn optimize_with_remarks(
        &mut self,
        passes: &Passes,
        machine: Option<&TargetMachine>,
        filter: &RemarkFilter,
    ) -> Result<Vec<Remark>> {
        let name = self.name()?;
        let (fields, printed) = isolate::run(|| {
            self.optimize_aloud(passes, machine, filter)?;
            let mut fields = vec![self.to_bitcode()?];
            fields.extend(self.take_warnings().into_iter().map(String::into_bytes));
            Ok(fields)
        })?;
        let before = mem::replace(self, LlvmModule::parse_bitcode(&fields[0], &name)?);
        self.inherit_ids(before);
        let (remarks, warnings) = read_printed(&printed);
        fields[1..].iter().for_each(|warning| self.warn(String::from_utf8_lossy(warning)));
        warnings.into_iter().for_each(|warning| self.warn(warning));
        Ok(remarks)
    }

    /// Optimises with remarks going to standard error. Only a child process may call this.
    pub(crate) fn optimize_aloud(
        &mut self,
        passes: &Passes,
        machine: Option<&TargetMachine>,
        filter: &RemarkFilter,
    ) -> Result<()> {
        let kinds =
            [("", filter.applied), ("-missed", filter.missed), ("-analysis", filter.missed)];
        let mut flags = vec![c"wyvir".to_owned()];
        for (kind, _) in kinds.iter().filter(|(_, wanted)| *wanted) {
            flags.push(c_string(&format!("-pass-remarks{kind}={}", filter.passes))?);
        }
        let flags: Vec<_> = flags.iter().map(|flag| flag.as_ptr()).collect();

        if let Some(machine) = machine {
            machine.adopt(self)?;
        }
        self.verify()?;
        let needs_places = !self.has_debug_info()?;
        // SAFETY: the module is live and valid, and the count is the array's.
        self.with_raw(|module| unsafe {
            LLVMParseCommandLineOptions(flags.len() as c_int, flags.as_ptr(), c"".as_ptr());
            if needs_places {
                add_block_places(module);
            }
            Ok(())
        })?;
        self.printing_diagnostics(|module| module.run_passes(passes, machine))?;
        if needs_places {
            // SAFETY: the module is live.
            self.with_raw(|module| Ok(unsafe { LLVMStripModuleDebugInfo(module) }))?;
        }
        Ok(())
    }
}

/// Gives each instruction a debug location whose file name tells its function and block.
///
/// # Safety
/// `module` is live and has no debug info.
unsafe fn add_block_places(module: LLVMModuleRef) {
    let (none, null) = (c"".as_ptr(), ptr::null_mut::<c_void>());
    // SAFETY: the caller's promise; every string comes with its length and is copied.
    unsafe {
        let (context, builder) = (LLVMGetModuleContext(module), LLVMCreateDIBuilder(module));
        let file_for = |function: &dyn fmt::Display, block: &dyn fmt::Display| {
            let name = format!("{SEPARATOR}{function}{SEPARATOR}{block}");
            LLVMDIBuilderCreateFile(builder, name.as_ptr().cast(), name.len(), none, 0)
        };
        let file = file_for(&"", &"");
        // The zeroes ask for a C89 unit of which nothing is to be emitted.
        #[rustfmt::skip]
        LLVMDIBuilderCreateCompileUnit(
            builder, 0, file, none, 0, 1, none, 0, 0, none, 0, 0, 0, 0, 0, none, 0, none, 0,
        );
        let signature = LLVMDIBuilderCreateSubroutineType(builder, file, null.cast(), 0, 0);
        for function in walk::definitions(module) {
            let name = walk::name(function);
            let (start, file) = (name.as_ptr().cast(), file_for(&name, &"#0"));
            #[rustfmt::skip]
            let subprogram = LLVMDIBuilderCreateFunction(
                builder, file, start, name.len(), none, 0, file, 1, signature, 0, 1, 1, 0, 1,
            );
            LLVMSetSubprogram(function, subprogram);
            let place = |(index, block)| {
                let file = match walk::name(LLVMBasicBlockAsValue(block)) {
                    label if label.is_empty() => file_for(&name, &format_args!("#{index}")),
                    label => file_for(&name, &label),
                };
                let scope = LLVMDIBuilderCreateLexicalBlockFile(builder, subprogram, file, 0);
                (block, LLVMDIBuilderCreateDebugLocation(context, 1, 0, scope, null))
            };
            let places: FxHashMap<_, _> = walk::blocks(function).enumerate().map(place).collect();
            for block in walk::blocks(function) {
                for instruction in walk::instructions(block) {
                    // LLVM places a loop at the jump into it, so a jump is placed where it lands.
                    let jumps = LLVMGetInstructionOpcode(instruction) == enums::opcode::BR
                        && LLVMGetNumOperands(instruction) == 1;
                    let at = if jumps { LLVMGetSuccessor(instruction, 0) } else { block };
                    LLVMInstructionSetDebugLoc(instruction, places[&at]);
                }
            }
        }
        LLVMDIBuilderFinalize(builder);
        LLVMDisposeDIBuilder(builder);
    }
}

/// Sorts what a child printed into remarks and warnings.
pub(crate) fn read_printed(printed: &str) -> (Vec<Remark>, Vec<String>) {
    let (mut remarks, mut warnings) = (Vec::new(), Vec::new());
    for line in printed.lines().filter(|line| !line.is_empty()) {
        match line.strip_prefix("remark: ") {
            Some(remark) => remarks.push(read_remark(remark)),
            None => warnings.push(read_remark(line.trim_start_matches("warning: ")).to_string()),
        }
    }
    (remarks, warnings)
}

/// Reads `FILE:LINE:COLUMN: MESSAGE`, where the file and the message may hold colons too.
fn read_remark(text: &str) -> Remark {
    let text = tidy(text);
    let placed = text.match_indices(": ").find_map(|(end, _)| {
        let mut parts = text[..end].rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let file = parts.next()?;
        let mut message = &text[end + 2..];
        let place = match file.strip_prefix(SEPARATOR).and_then(|rest| rest.rsplit_once(SEPARATOR))
        {
            Some((function, block)) => {
                // The inliner ends with a line and column, which here are made up.
                message = message.split(" at callsite ").next()?;
                Place::Block { function: function.to_owned(), block: block.to_owned() }
            }
            None => Place::Source { file: file.to_owned(), line, column },
        };
        Some(Remark { place, message: message.to_owned() })
    });
    placed.unwrap_or_else(|| Remark { place: Place::Unknown, message: text.to_owned() })
}
