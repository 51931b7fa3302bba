//! The table of how specialised metadata nodes lie in records, for the writer and the reader.
//!
//! A record starts with a word of flags, whose lowest says `distinct`. Cells follow, and last the
//! node's list if it has one. LLVM adds cells at the end, so an older record is a shorter one.

use crate::metadata::{Field, NodeKind};

/// How one field, or a few, are written.
#[derive(Clone, Copy, Debug)]
pub enum Cell {
    /// A number as it is, or one more than the number of the metadata, with 0 for null.
    Plain(Field),
    /// No word of its own, but the second bit of the first word.
    HeadFlag(Field),
    /// A reference that is never null, as the number of the metadata.
    NonNull(Field),
    /// One more than the number, or 0 for none.
    PlusOne(Field),
    /// The number, or 32 ones for none.
    Optional32(Field),
    /// A reference, where LLVM 20 and earlier had a number of bits.
    Bits(Field),
    /// The width of a wrapped integer.
    Width(Field),
    /// The rest of the record: the words of the integer whose [`Width`](Self::Width) came before.
    Words(Field),
    /// A wrapped integer: its count of words and its width in one word, and then the words.
    WideInt(Field),
    /// The five fields of [`PTR_AUTH`].
    PtrAuth,
    /// `language:`, or with [`NAMED_LANGUAGE`] set, `sourceLanguageName:`.
    Language,
    /// A word that is always 0.
    Unused,
}

/// The fields of [`Cell::PtrAuth`], each with its lowest bit and its width.
pub const PTR_AUTH: [(Field, u32, u32); 5] = [
    (Field::PtrAuthKey, 0, 4),
    (Field::PtrAuthIsAddressDiscriminated, 4, 1),
    (Field::PtrAuthExtraDiscriminator, 5, 16),
    (Field::PtrAuthIsaPointer, 21, 1),
    (Field::PtrAuthAuthenticatesNullValues, 22, 1),
];

/// See [`Cell::Language`].
pub const NAMED_LANGUAGE: u64 = 1 << 63;

/// The record of one kind of node.
#[derive(Debug)]
pub struct Layout {
    pub kind: NodeKind,
    pub code: u32,
    /// The bits of the first word that tell this form of the record from older ones.
    pub version: u64,
    /// The bit of the first word that makes each [`Cell::Bits`] a reference.
    pub bits_are_refs: u64,
    pub cells: &'static [Cell],
}

macro_rules! cell {
    ([$cell:ident $($field:ident)?]) => { Cell::$cell$((Field::$field))? };
    ($field:ident) => { Cell::Plain(Field::$field) };
}

macro_rules! layouts {
    ($($kind:ident $code:literal $version:literal $refs:literal { $($cell:tt)* })*) => {
        impl Layout {
            /// The record of a kind of node. A tuple has none of this shape.
            #[inline]
            pub fn of(kind: NodeKind) -> Option<&'static Self> {
                match kind {
                    NodeKind::Tuple => None,
                    $(NodeKind::$kind => Some(&Self {
                        kind: NodeKind::$kind,
                        code: $code,
                        version: $version,
                        bits_are_refs: $refs,
                        cells: &[$(cell!($cell)),*],
                    }),)*
                }
            }

            /// The record that has this code.
            #[inline]
            pub fn with_code(code: u32) -> Option<&'static Self> {
                match code { $($code => Self::of(NodeKind::$kind),)* _ => None }
            }
        }
    };
}

// Each row has the kind, `code`, `version`, `bits_are_refs` and the cells.
layouts! {
    Location 7 0 0 { Line Column [NonNull Scope] InlinedAt IsImplicitCode AtomGroup AtomRank }
    Generic 12 0 0 { Tag [Unused] Header }
    Subrange 13 4 0 { Count LowerBound UpperBound Stride }
    Enumerator 14 4 0 { [HeadFlag IsUnsigned] [Width Value] Name [Words Value] }
    BasicType 15 0 2 { Tag Name [Bits Size] Align Encoding Flags NumExtraInhabitants DataSize }
    File 16 0 0 { Filename Directory ChecksumKind Checksum Source }
    DerivedType 17 0 2 {
        Tag Name File Line Scope BaseType [Bits Size] Align [Bits Offset] Flags ExtraData
        [PlusOne DwarfAddressSpace] Annotations [PtrAuth]
    }
    CompositeType 18 2 4 {
        Tag Name File Line Scope BaseType [Bits Size] Align [Bits Offset] Flags Elements RuntimeLang
        VtableHolder TemplateParams Identifier Discriminator DataLocation Associated Allocated Rank
        Annotations NumExtraInhabitants Specification [Optional32 EnumKind] BitStride
    }
    SubroutineType 19 2 0 { Flags Types Cc }
    CompileUnit 20 0 0 {
        [Language] File Producer IsOptimized Flags RuntimeVersion SplitDebugFilename EmissionKind
        Enums RetainedTypes [Unused] Globals Imports DwoId Macros SplitDebugInlining
        DebugInfoForProfiling NameTableKind RangesBaseAddress Sysroot Sdk SourceLanguageVersion
    }
    Subprogram 21 6 0 {
        Scope Name LinkageName File Line Type ScopeLine ContainingType SpFlags VirtualIndex Flags
        Unit TemplateParams Declaration RetainedNodes ThisAdjustment ThrownTypes Annotations
        TargetFuncName KeyInstructions
    }
    LexicalBlock 22 0 0 { Scope File Line Column }
    LexicalBlockFile 23 0 0 { Scope File Discriminator }
    Namespace 24 0 0 { [HeadFlag ExportSymbols] Scope Name }
    TemplateTypeParameter 25 0 0 { Name Type Defaulted }
    TemplateValueParameter 26 0 0 { Tag Name Type Defaulted Value }
    GlobalVariable 27 4 0 {
        Scope Name LinkageName File Line Type IsLocal IsDefinition Declaration TemplateParams Align
        Annotations
    }
    LocalVariable 28 2 0 { Scope Name File Line Type Arg Flags Align Annotations }
    Expression 29 6 0 {}
    ObjcProperty 30 0 0 { Name File Line Setter Getter Attributes Type }
    ImportedEntity 31 0 0 { Tag Scope Entity Line Name File Elements }
    Module 32 0 0 { File Scope Name ConfigMacros IncludePath ApiNotes Line IsDecl }
    Macro 33 0 0 { Type Line Name Value }
    MacroFile 34 0 0 { Type Line File Nodes }
    GlobalVariableExpression 37 0 0 { Var Expr }
    Label 40 0 0 { [HeadFlag IsArtificial] Scope Name File Line Column CoroSuspendIdx }
    StringType 41 0 2 {
        Tag Name StringLength StringLengthExpression StringLocationExpression [Bits Size] Align
        Encoding
    }
    CommonBlock 44 0 0 { Scope Declaration Name File Line }
    GenericSubrange 45 0 0 { Count LowerBound UpperBound Stride }
    AssignId 47 0 0 {}
    SubrangeType 48 0 2 {
        Name File Line Scope [Bits Size] Align Flags BaseType LowerBound UpperBound Stride Bias
    }
    FixedPointType 49 0 2 {
        Tag Name [Bits Size] Align Encoding Flags Kind Factor [WideInt Numerator]
        [WideInt Denominator]
    }
}
