//! The table of specialised metadata nodes, which drives the parser, the printer, the verifier and
//! bitcode.

use super::dwarf::{self, Names};

/// What a field holds in its 64-bit slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// A reference to any metadata, or null.
    Ref,
    /// A reference to a string, where the empty string is null.
    Str,
    /// A reference to a string, where the empty string differs from null.
    OptionalStr,
    /// A reference. To a wrapped `i64` it is written as a signed number.
    RefOrSigned,
    /// A reference. To a wrapped `i64` it is written as an unsigned number.
    RefOrUnsigned,
    /// A reference to a wrapped integer of any width, written as a number. To LLVM it is no operand.
    BigInt,
    /// A number up to this limit.
    Unsigned(u64),
    /// A signed 32-bit number, sign-extended.
    Signed,
    /// 0 or 1.
    Bool,
    /// One of these constants, or a number up to the limit.
    Enum(&'static Names, u64),
    /// A union of these flags.
    Flags(&'static Names),
}

impl FieldType {
    /// Whether the slot holds a reference.
    #[inline]
    pub const fn is_ref(self) -> bool {
        use FieldType::*;
        matches!(self, Ref | Str | OptionalStr | RefOrSigned | RefOrUnsigned | BigInt)
    }
}

/// When a field is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It may be left out, and is printed unless it has its default.
    Optional,
    /// It may be left out, but is always printed.
    Shown,
    /// It must be given, and is always printed.
    Required,
}

/// The default of a number for which zero differs from no value.
pub const ABSENT: u64 = u64::MAX;

/// One field of one kind of node.
#[derive(Clone, Copy, Debug)]
pub struct FieldSpec {
    /// Which field it is.
    pub field: Field,
    /// What it holds.
    pub ty: FieldType,
    /// When it is written.
    pub presence: Presence,
    /// Its slot when it is left out.
    pub default: u64,
}

macro_rules! fields {
    ($($variant:ident $text:literal)*) => {
        /// The label of a field of a specialised node.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field { $(#[doc = concat!("`", $text, ":`")] $variant,)* }

        impl Field {
            const COUNT: usize = [$($text),*].len();

            /// The label in LLVM's assembly.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// The field that has this label.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

fields! {
    Align "align" Allocated "allocated" Annotations "annotations" ApiNotes "apinotes" Arg "arg"
    Associated "associated" AtomGroup "atomGroup" AtomRank "atomRank" Attributes "attributes"
    BaseType "baseType" Bias "bias" BitStride "bitStride" Cc "cc" Checksum "checksum"
    ChecksumKind "checksumkind" Column "column" ConfigMacros "configMacros"
    ContainingType "containingType" CoroSuspendIdx "coroSuspendIdx" Count "count"
    DataLocation "dataLocation" DataSize "dataSize" DebugInfoForProfiling "debugInfoForProfiling"
    Declaration "declaration" Defaulted "defaulted" Denominator "denominator" Directory "directory"
    Discriminator "discriminator" DwarfAddressSpace "dwarfAddressSpace" DwoId "dwoId"
    Elements "elements" EmissionKind "emissionKind" Encoding "encoding" Entity "entity"
    EnumKind "enumKind" Enums "enums" ExportSymbols "exportSymbols" Expr "expr"
    ExtraData "extraData" Factor "factor" File "file" Filename "filename" Flags "flags"
    Getter "getter" Globals "globals" Header "header" Identifier "identifier" Imports "imports"
    IncludePath "includePath" InlinedAt "inlinedAt" IsArtificial "isArtificial" IsDecl "isDecl"
    IsDefinition "isDefinition" IsImplicitCode "isImplicitCode" IsLocal "isLocal"
    IsOptimized "isOptimized" IsUnsigned "isUnsigned" KeyInstructions "keyInstructions" Kind "kind"
    Language "language" Line "line" LinkageName "linkageName" LowerBound "lowerBound"
    Macros "macros" Name "name" NameTableKind "nameTableKind" Nodes "nodes"
    NumExtraInhabitants "num_extra_inhabitants" Numerator "numerator" Offset "offset"
    Producer "producer" PtrAuthAuthenticatesNullValues "ptrAuthAuthenticatesNullValues"
    PtrAuthExtraDiscriminator "ptrAuthExtraDiscriminator"
    PtrAuthIsAddressDiscriminated "ptrAuthIsAddressDiscriminated"
    PtrAuthIsaPointer "ptrAuthIsaPointer" PtrAuthKey "ptrAuthKey"
    RangesBaseAddress "rangesBaseAddress" Rank "rank" RetainedNodes "retainedNodes"
    RetainedTypes "retainedTypes" RuntimeLang "runtimeLang" RuntimeVersion "runtimeVersion"
    Scope "scope" ScopeLine "scopeLine" Sdk "sdk" Setter "setter" Size "size" Source "source"
    SourceLanguageName "sourceLanguageName" SourceLanguageVersion "sourceLanguageVersion"
    SpFlags "spFlags" Specification "specification" SplitDebugFilename "splitDebugFilename"
    SplitDebugInlining "splitDebugInlining" Stride "stride" StringLength "stringLength"
    StringLengthExpression "stringLengthExpression"
    StringLocationExpression "stringLocationExpression" Sysroot "sysroot" Tag "tag"
    TargetFuncName "targetFuncName" TemplateParams "templateParams" ThisAdjustment "thisAdjustment"
    ThrownTypes "thrownTypes" Type "type" Types "types" Unit "unit" UpperBound "upperBound"
    Value "value" Var "var" VirtualIndex "virtualIndex" VtableHolder "vtableHolder"
}

macro_rules! nodes {
    ($($kind:ident $text:literal {
        $($field:ident: $ty:ident $($presence:ident)? $(= $default:expr)?),*
    } [$($operand:ident)*])*) => {
        /// The kind of a metadata node.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum NodeKind { $(#[doc = concat!("`!", $text, "`")] $kind,)* }

        impl NodeKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The name in LLVM's assembly, without the `!`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$kind => $text,)* }
            }

            /// The kind that has this name.
            pub fn from_name(name: impl AsRef<[u8]>) -> Option<Self> {
                match name.as_ref() {
                    $(name if name == $text.as_bytes() => Some(Self::$kind),)*
                    _ => None,
                }
            }

            /// The fields, in the order of their slots, which is also how they print.
            #[inline]
            pub const fn fields(self) -> &'static [FieldSpec] {
                match self {$(
                    Self::$kind => const { &[$(FieldSpec {
                        field: Field::$field,
                        ty: types::$ty,
                        presence: [$(Presence::$presence,)? Presence::Optional][0],
                        default: [$($default,)? 0][0],
                    }),*] },
                )*}
            }

            /// The fields that LLVM keeps as operands, in its order, which decides how nodes are
            /// numbered.
            #[inline]
            pub const fn operand_order(self) -> &'static [Field] {
                match self { $(Self::$kind => &[$(Field::$operand),*],)* }
            }
        }
    };
}

/// Short names for the table below.
#[expect(non_upper_case_globals, reason = "they read as variants beside the real ones")]
mod types {
    pub use super::FieldType::*;
    use super::{FieldType, dwarf};

    pub const U8: FieldType = Unsigned(u8::MAX as u64);
    pub const U16: FieldType = Unsigned(u16::MAX as u64);
    pub const U32: FieldType = Unsigned(u32::MAX as u64);
    pub const U64: FieldType = Unsigned(u64::MAX);
    pub const Key: FieldType = Unsigned(7);
    pub const Tag: FieldType = Enum(&dwarf::TAG, 0xffff);
    pub const Encoding: FieldType = Enum(&dwarf::ENCODING, 0xff);
    pub const Language: FieldType = Enum(&dwarf::LANGUAGE, 0xffff);
    pub const LanguageName: FieldType = Enum(&dwarf::LANGUAGE_NAME, 0xffff);
    pub const Convention: FieldType = Enum(&dwarf::CONVENTION, 0xff);
    pub const EnumKind: FieldType = Enum(&dwarf::ENUM_KIND, 1);
    pub const Macro: FieldType = Enum(&dwarf::MACRO, 0xff);
    pub const Checksum: FieldType = Enum(&dwarf::CHECKSUM, 3);
    pub const Emission: FieldType = Enum(&dwarf::EMISSION, 3);
    pub const NameTable: FieldType = Enum(&dwarf::NAME_TABLE, 3);
    pub const Scale: FieldType = Enum(&dwarf::FIXED_POINT, 2);
    pub const DiFlags: FieldType = Flags(&dwarf::FLAG);
    pub const SpFlags: FieldType = Flags(&dwarf::SUBPROGRAM_FLAG);
}

// After its fields, a tuple or generic node has a list of references, and an expression of numbers.
nodes! {
    Tuple "{}" {} []
    Expression "DIExpression" {} []
    AssignId "DIAssignID" {} []
    Generic "GenericDINode" {
        Tag: Tag Required, Header: Str
    } [Header]
    Location "DILocation" {
        Line: U32 Shown, Column: U16, Scope: Ref Required, InlinedAt: Ref, IsImplicitCode: Bool,
        AtomGroup: U64, AtomRank: U8
    } [Scope InlinedAt]
    Subrange "DISubrange" {
        Count: RefOrSigned, LowerBound: RefOrSigned, UpperBound: RefOrSigned, Stride: RefOrSigned
    } [Count LowerBound UpperBound Stride]
    GenericSubrange "DIGenericSubrange" {
        Count: Ref, LowerBound: Ref, UpperBound: Ref, Stride: Ref
    } [Count LowerBound UpperBound Stride]
    Enumerator "DIEnumerator" {
        Name: Str Required, Value: BigInt Required, IsUnsigned: Bool
    } [Name]
    BasicType "DIBasicType" {
        Tag: Tag = 0x24, Name: Str, Size: RefOrUnsigned, Align: U32, DataSize: U32,
        Encoding: Encoding, NumExtraInhabitants: U32, Flags: DiFlags
    } [Name Size]
    FixedPointType "DIFixedPointType" {
        Tag: Tag = 0x24, Name: Str, Size: RefOrUnsigned, Align: U32, Encoding: Encoding,
        Flags: DiFlags, Kind: Scale Shown, Factor: Signed, Numerator: BigInt, Denominator: BigInt
    } [Name Size]
    StringType "DIStringType" {
        Tag: Tag = 0x12, Name: Str, StringLength: Ref, StringLengthExpression: Ref,
        StringLocationExpression: Ref, Size: RefOrUnsigned, Align: U32, Encoding: Encoding
    } [Name Size StringLength StringLengthExpression StringLocationExpression]
    DerivedType "DIDerivedType" {
        Tag: Tag Required, Name: Str, Scope: Ref, File: Ref, Line: U32, BaseType: Ref Required,
        Size: RefOrUnsigned, Align: U32, Offset: RefOrUnsigned, Flags: DiFlags, ExtraData: Ref,
        DwarfAddressSpace: U32 = ABSENT, Annotations: Ref, PtrAuthKey: Key,
        PtrAuthIsAddressDiscriminated: Bool, PtrAuthExtraDiscriminator: U16,
        PtrAuthIsaPointer: Bool, PtrAuthAuthenticatesNullValues: Bool
    } [File Scope Name Size Offset BaseType ExtraData Annotations]
    SubrangeType "DISubrangeType" {
        Name: Str, Scope: Ref, File: Ref, Line: U32, Size: RefOrUnsigned, Align: U32,
        Flags: DiFlags, BaseType: Ref Shown, LowerBound: RefOrSigned, UpperBound: RefOrSigned,
        Stride: RefOrSigned, Bias: RefOrSigned
    } [File Scope Name Size BaseType LowerBound UpperBound Stride Bias]
    CompositeType "DICompositeType" {
        Tag: Tag Required, Name: Str, Scope: Ref, File: Ref, Line: U32, BaseType: Ref,
        Size: RefOrUnsigned, Align: U32, Offset: RefOrUnsigned, NumExtraInhabitants: U32,
        Flags: DiFlags, Elements: Ref, RuntimeLang: Language, VtableHolder: Ref,
        TemplateParams: Ref, Identifier: Str, Discriminator: Ref, DataLocation: Ref,
        Associated: Ref, Allocated: Ref, Rank: RefOrSigned, Annotations: Ref, Specification: Ref,
        EnumKind: EnumKind = ABSENT, BitStride: Ref
    } [File Scope Name Size Offset BaseType Elements VtableHolder TemplateParams Identifier
    Discriminator DataLocation Associated Allocated Rank Annotations Specification BitStride]
    SubroutineType "DISubroutineType" {
        Flags: DiFlags, Cc: Convention, Types: Ref Required
    } [Types]
    File "DIFile" {
        Filename: Str Required, Directory: Str Required, ChecksumKind: Checksum, Checksum: Str,
        Source: OptionalStr
    } [Filename Directory Checksum Source]
    CompileUnit "DICompileUnit" {
        Language: Language, SourceLanguageName: LanguageName, SourceLanguageVersion: U32,
        File: Ref Required, Producer: Str, IsOptimized: Bool Shown, Flags: Str,
        RuntimeVersion: U32 Shown, SplitDebugFilename: Str, EmissionKind: Emission Shown,
        Enums: Ref, RetainedTypes: Ref, Globals: Ref, Imports: Ref, Macros: Ref, DwoId: U64,
        SplitDebugInlining: Bool = 1, DebugInfoForProfiling: Bool, NameTableKind: NameTable,
        RangesBaseAddress: Bool, Sysroot: Str, Sdk: Str
    } [File Producer Flags SplitDebugFilename Enums RetainedTypes Globals Imports Macros Sysroot
    Sdk]
    Subprogram "DISubprogram" {
        Name: Str, LinkageName: Str, Scope: Ref Shown, File: Ref, Line: U32, Type: Ref,
        ScopeLine: U32, ContainingType: Ref, VirtualIndex: U32, ThisAdjustment: Signed,
        Flags: DiFlags, SpFlags: SpFlags Shown, Unit: Ref, TemplateParams: Ref, Declaration: Ref,
        RetainedNodes: Ref, ThrownTypes: Ref, Annotations: Ref, TargetFuncName: Str,
        KeyInstructions: Bool
    } [File Scope Name LinkageName Type Unit Declaration RetainedNodes ContainingType TemplateParams
    ThrownTypes Annotations TargetFuncName]
    LexicalBlock "DILexicalBlock" {
        Scope: Ref Required, File: Ref, Line: U32, Column: U16
    } [File Scope]
    LexicalBlockFile "DILexicalBlockFile" {
        Scope: Ref Required, File: Ref, Discriminator: U32 Required
    } [File Scope]
    Namespace "DINamespace" {
        Name: Str, Scope: Ref Required, ExportSymbols: Bool
    } [Scope Name]
    CommonBlock "DICommonBlock" {
        Scope: Ref Required, Declaration: Ref Shown, Name: Str, File: Ref, Line: U32
    } [Scope Declaration Name File]
    Module "DIModule" {
        Scope: Ref Required, Name: Str Required, ConfigMacros: Str, IncludePath: Str, ApiNotes: Str,
        File: Ref, Line: U32, IsDecl: Bool
    } [File Scope Name ConfigMacros IncludePath ApiNotes]
    TemplateTypeParameter "DITemplateTypeParameter" {
        Name: Str, Type: Ref Required, Defaulted: Bool
    } [Name Type]
    TemplateValueParameter "DITemplateValueParameter" {
        Tag: Tag = 0x30, Name: Str, Type: Ref, Defaulted: Bool, Value: Ref Required
    } [Name Type Value]
    GlobalVariable "DIGlobalVariable" {
        Name: Str, LinkageName: Str, Scope: Ref Shown, File: Ref, Line: U32, Type: Ref,
        IsLocal: Bool Shown, IsDefinition: Bool Shown = 1, Declaration: Ref, TemplateParams: Ref,
        Align: U32, Annotations: Ref
    } [Scope Name File Type LinkageName Declaration TemplateParams Annotations]
    LocalVariable "DILocalVariable" {
        Name: Str, Arg: U16, Scope: Ref Required, File: Ref, Line: U32, Type: Ref, Flags: DiFlags,
        Align: U32, Annotations: Ref
    } [Scope Name File Type Annotations]
    Label "DILabel" {
        Scope: Ref Required, Name: Str Required, File: Ref Required, Line: U32 Required,
        Column: U16, IsArtificial: Bool, CoroSuspendIdx: U32 = ABSENT
    } [Scope Name File]
    GlobalVariableExpression "DIGlobalVariableExpression" {
        Var: Ref Required, Expr: Ref Required
    } [Var Expr]
    ObjcProperty "DIObjCProperty" {
        Name: Str, File: Ref, Line: U32, Setter: Str, Getter: Str, Attributes: U32, Type: Ref
    } [Name File Getter Setter Type]
    ImportedEntity "DIImportedEntity" {
        Tag: Tag Required, Name: Str, Scope: Ref Required, Entity: Ref, File: Ref, Line: U32,
        Elements: Ref
    } [Scope Entity Name File Elements]
    Macro "DIMacro" {
        Type: Macro Required, Line: U32, Name: Str Required, Value: Str
    } [Name Value]
    MacroFile "DIMacroFile" {
        Type: Macro = 3, Line: U32, File: Ref Required, Nodes: Ref
    } [File Nodes]
}

impl NodeKind {
    /// The slot of a field, if this kind of node has it.
    #[inline]
    pub fn slot(self, field: Field) -> Option<usize> {
        static SLOTS: [[u8; Field::COUNT]; NodeKind::ALL.len()] = {
            let mut slots = [[u8::MAX; Field::COUNT]; NodeKind::ALL.len()];
            let mut kind = 0;
            while kind < slots.len() {
                let fields = NodeKind::ALL[kind].fields();
                let mut slot = 0;
                while slot < fields.len() {
                    slots[kind][fields[slot].field as usize] = slot as u8;
                    slot += 1;
                }
                kind += 1;
            }
            slots
        };
        let slot = SLOTS[self as usize][field as usize];
        (slot != u8::MAX).then_some(slot.into())
    }
}
