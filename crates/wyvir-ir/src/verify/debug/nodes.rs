//! The specialised nodes: what each field may refer to, and the rules between fields.

use super::expression;
use crate::Md;
use crate::metadata::{ABSENT, Field, Metadata, Node, NodeKind, dwarf};
use crate::verify::Check;
use crate::verify::checker::Checker;

/// A set of kinds of metadata, one bit each, and its name in a message.
#[derive(Clone, Copy)]
struct Class(u64, &'static str);

const NULL: u64 = 1 << 63;
const CONSTANT: u64 = 1 << 62;
const STRING: u64 = 1 << 61;

macro_rules! kinds {
    ($($kind:ident)*) => { 0 $(| 1 << NodeKind::$kind as u32)* };
}

const TYPES: u64 = kinds!(BasicType FixedPointType StringType SubrangeType)
    | kinds!(DerivedType CompositeType SubroutineType);
const LOCAL_SCOPES: u64 = kinds!(Subprogram LexicalBlock LexicalBlockFile);
const COMPUTED: u64 = kinds!(LocalVariable GlobalVariable Expression);

const TYPE: Class = Class(NULL | TYPES, "a type");
const SCOPE: Class = Class(
    NULL | TYPES | LOCAL_SCOPES | kinds!(File CompileUnit Namespace CommonBlock Module),
    "a scope",
);
const LOCAL_SCOPE: Class = Class(LOCAL_SCOPES, "a subprogram or a lexical block");
const FILE: Class = Class(NULL | kinds!(File), "a `!DIFile`");
const NUMBER: Class = Class(NULL | CONSTANT, "a constant");
const BOUND: Class = Class(NULL | CONSTANT | COMPUTED, "a constant, a variable or an expression");
const TYPED_BOUND: Class =
    Class(BOUND.0 | kinds!(DerivedType), "a constant, a variable, an expression or a member");
const DYNAMIC: Class = Class(COMPUTED, "a variable or an expression");
const TUPLE: Class = Class(NULL | kinds!(Tuple), "a tuple");
const TEMPLATE_PARAMS: Class =
    Class(kinds!(TemplateTypeParameter TemplateValueParameter), "template parameters");
const MACROS: Class = Class(kinds!(Macro MacroFile), "macros");
const NAME: Class = Class(STRING, "given");

/// What a field must refer to.
#[derive(Clone, Copy)]
enum Rule {
    Is(Class),
    /// Nothing, or a tuple of these.
    Lists(Class),
}

const fn rules(kind: NodeKind) -> &'static [(Field, Rule)] {
    use Field::*;
    use Rule::*;
    match kind {
        NodeKind::Location => &[
            (Scope, Is(LOCAL_SCOPE)),
            (InlinedAt, Is(Class(NULL | kinds!(Location), "a location"))),
        ],
        NodeKind::Subrange => &[
            (Count, Is(BOUND)),
            (LowerBound, Is(BOUND)),
            (UpperBound, Is(BOUND)),
            (Stride, Is(BOUND)),
        ],
        NodeKind::GenericSubrange => &[
            (Count, Is(Class(NULL | DYNAMIC.0, DYNAMIC.1))),
            (LowerBound, Is(DYNAMIC)),
            (UpperBound, Is(Class(NULL | DYNAMIC.0, DYNAMIC.1))),
            (Stride, Is(DYNAMIC)),
        ],
        NodeKind::SubrangeType => &[
            (BaseType, Is(TYPE)),
            (LowerBound, Is(TYPED_BOUND)),
            (UpperBound, Is(TYPED_BOUND)),
            (Stride, Is(BOUND)),
            (Bias, Is(BOUND)),
            (Size, Is(NUMBER)),
        ],
        NodeKind::BasicType | NodeKind::FixedPointType => &[(Size, Is(NUMBER))],
        NodeKind::DerivedType => {
            &[(File, Is(FILE)), (Scope, Is(SCOPE)), (BaseType, Is(TYPE)), (Size, Is(BOUND))]
        }
        NodeKind::CompositeType => &[
            (File, Is(FILE)),
            (Scope, Is(SCOPE)),
            (BaseType, Is(TYPE)),
            (Size, Is(BOUND)),
            (Elements, Lists(Class(!NULL, "no nulls"))),
            (VtableHolder, Is(TYPE)),
            (TemplateParams, Lists(TEMPLATE_PARAMS)),
            (Discriminator, Is(Class(NULL | kinds!(DerivedType), "a member"))),
        ],
        NodeKind::SubroutineType => &[(Types, Lists(Class(TYPE.0, "types")))],
        NodeKind::CompileUnit => &[
            (File, Is(Class(kinds!(File), FILE.1))),
            (Enums, Lists(Class(kinds!(CompositeType), "enumerations"))),
            (RetainedTypes, Lists(Class(TYPES | kinds!(Subprogram), "types"))),
            (
                Globals,
                Lists(Class(kinds!(GlobalVariableExpression), "global variable expressions")),
            ),
            (Imports, Lists(Class(kinds!(ImportedEntity), "imported entities"))),
            (Macros, Lists(MACROS)),
        ],
        NodeKind::Subprogram => &[
            (Scope, Is(SCOPE)),
            (File, Is(FILE)),
            (Type, Is(Class(NULL | kinds!(SubroutineType), "a `!DISubroutineType`"))),
            (ContainingType, Is(TYPE)),
            (TemplateParams, Lists(TEMPLATE_PARAMS)),
            (Declaration, Is(Class(NULL | kinds!(Subprogram), "a subprogram"))),
            (
                RetainedNodes,
                Lists(Class(
                    kinds!(LocalVariable Label ImportedEntity),
                    "variables, labels or imports",
                )),
            ),
            (Unit, Is(Class(NULL | kinds!(CompileUnit), "a compile unit"))),
            (ThrownTypes, Lists(Class(TYPES, "types"))),
        ],
        NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => &[(Scope, Is(LOCAL_SCOPE))],
        NodeKind::Namespace => &[(Scope, Is(SCOPE))],
        NodeKind::CommonBlock => &[
            (Scope, Is(SCOPE)),
            (Declaration, Is(Class(NULL | kinds!(GlobalVariable), "a global variable"))),
        ],
        NodeKind::Module | NodeKind::Macro => &[(Name, Is(NAME))],
        NodeKind::TemplateTypeParameter | NodeKind::TemplateValueParameter => &[(Type, Is(TYPE))],
        NodeKind::GlobalVariable => &[
            (Scope, Is(SCOPE)),
            (File, Is(FILE)),
            (Type, Is(TYPE)),
            (Declaration, Is(Class(NULL | kinds!(DerivedType), "a member"))),
        ],
        NodeKind::LocalVariable => &[
            (Scope, Is(LOCAL_SCOPE)),
            (File, Is(FILE)),
            (Type, Is(Class(TYPE.0 & !kinds!(SubroutineType), "the type of a value"))),
        ],
        NodeKind::Label => &[(Scope, Is(LOCAL_SCOPE)), (File, Is(FILE))],
        NodeKind::GlobalVariableExpression => &[
            (Var, Is(Class(kinds!(GlobalVariable), "a global variable"))),
            (Expr, Is(Class(NULL | kinds!(Expression), "an expression"))),
        ],
        NodeKind::ObjcProperty => &[(Type, Is(TYPE)), (File, Is(FILE))],
        NodeKind::ImportedEntity => &[
            (Scope, Is(SCOPE)),
            (
                Entity,
                Is(Class(
                    !(CONSTANT | STRING | TUPLE.0 | kinds!(Expression Location)) | NULL,
                    "a debug-info node",
                )),
            ),
        ],
        NodeKind::MacroFile => &[(File, Is(FILE)), (Nodes, Lists(MACROS))],
        _ => &[],
    }
}

/// The tags that a kind of node may have, after `DW_TAG_`, if it has a choice.
fn allows_tag(kind: NodeKind, tag: &str) -> bool {
    match kind {
        NodeKind::Generic => tag != "null",
        NodeKind::BasicType => matches!(tag, "base_type" | "unspecified_type" | "string_type"),
        NodeKind::FixedPointType => tag == "base_type",
        NodeKind::StringType => tag == "string_type",
        NodeKind::DerivedType => {
            matches!(tag, "member" | "typedef" | "pointer_type" | "const_type" | "inheritance")
                || matches!(tag, "reference_type" | "rvalue_reference_type" | "ptr_to_member_type")
                || matches!(tag, "volatile_type" | "restrict_type" | "atomic_type" | "set_type")
                || matches!(tag, "immutable_type" | "LLVM_ptrauth_type" | "template_alias")
                || matches!(tag, "variable" | "friend")
        }
        NodeKind::CompositeType => {
            matches!(tag, "structure_type" | "class_type" | "union_type" | "enumeration_type")
                || matches!(tag, "array_type" | "variant_part" | "variant" | "namelist")
        }
        NodeKind::TemplateValueParameter => {
            matches!(
                tag,
                "template_value_parameter"
                    | "GNU_template_template_param"
                    | "GNU_template_parameter_pack"
            )
        }
        NodeKind::ImportedEntity => matches!(tag, "imported_module" | "imported_declaration"),
        _ => true,
    }
}

const DEFINITION: u64 = 0x8;
const VECTOR: u64 = 0x800;
const STATIC_MEMBER: u64 = 0x1000;
const BOTH_REFERENCES: u64 = 0x6000;
const ALL_CALLS_DESCRIBED: u64 = 0x2000_0000;

fn tag(node: &Node) -> &'static str {
    dwarf::TAG.suffix(node.int(Field::Tag)).unwrap_or_default()
}

fn is_declaration(node: &Node) -> bool {
    node.kind() == NodeKind::Subprogram && node.int(Field::SpFlags) & DEFINITION == 0
}

impl Checker<'_> {
    #[inline]
    fn is(&self, md: Option<Md>, Class(kinds, _): Class) -> bool {
        let bit = match md.map(|md| self.module.metadata.get(md)) {
            None => NULL,
            Some(Ok(Metadata::Node(node))) => 1 << node.kind() as u32,
            Some(Ok(Metadata::Value(_))) => CONSTANT,
            Some(Ok(Metadata::String(_))) => STRING,
            // That has an error of its own.
            Some(_) => return true,
        };
        kinds & bit != 0
    }

    /// Checks a node whose references are all live.
    pub(in crate::verify) fn debug_node(&self, md: Md, node: &Node) -> Check {
        let kind = node.kind();
        for &(field, rule) in rules(kind) {
            let (target, label, name) = (node.md(field), || field.name(), || kind.name());
            match rule {
                Rule::Is(class) => ensure!(
                    self.is(target, class),
                    "`{}:` of `!{}` must be {}",
                    label(),
                    name(),
                    class.1
                ),
                Rule::Lists(class) => {
                    let fits = self.is(target, TUPLE)
                        && self
                            .module
                            .metadata
                            .node(target)
                            .is_none_or(|it| it.items().all(|item| self.is(item, class)));
                    ensure!(fits, "`{}:` of `!{}` must be a tuple of {}", label(), name(), class.1);
                }
            }
        }
        if kind.slot(Field::Tag).is_some() {
            ensure!(allows_tag(kind, tag(node)), "a `!{}` cannot have this `tag:`", kind.name());
        }
        let (pool, has) = (&self.module.metadata, |field| node.md(field).is_some());
        match kind {
            NodeKind::Location | NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => {
                let in_declaration = pool.node(node.md(Field::Scope)).is_some_and(is_declaration);
                ensure!(
                    !in_declaration,
                    "the `scope:` of `!{}` cannot be a mere declaration",
                    kind.name()
                );
                let fits = kind == NodeKind::Location
                    || node.int(Field::Line) != 0
                    || node.int(Field::Column) == 0;
                ensure!(fits, "a lexical block with a `column:` needs a `line:`");
            }
            NodeKind::Expression => expression::check(node.elements())?,
            NodeKind::Subrange | NodeKind::GenericSubrange => {
                ensure!(
                    !has(Field::Count) || !has(Field::UpperBound),
                    "a subrange cannot have both `count:` and `upperBound:`"
                );
                let count = self.int(node.md(Field::Count)).and_then(|(_, count)| count.to_i64());
                ensure!(
                    count.is_none_or(|count| count >= -1),
                    "the `count:` of a subrange cannot be below -1"
                );
            }
            NodeKind::DerivedType => self.derived_type(node)?,
            NodeKind::CompositeType => self.composite_type(node)?,
            NodeKind::Subprogram => self.subprogram(md, node)?,
            NodeKind::FixedPointType => {
                let encoding = dwarf::ENCODING.suffix(node.int(Field::Encoding));
                ensure!(
                    encoding.is_some_and(|it| it.ends_with("_fixed")),
                    "a fixed-point type needs a fixed-point `encoding:`"
                );
            }
            NodeKind::File if node.int(Field::ChecksumKind) != 0 => {
                let digits = [32, 40, 64][node.int(Field::ChecksumKind) as usize - 1];
                let sum = self.word(node.md(Field::Checksum));
                let fits = sum.len() == digits && sum.bytes().all(|it| it.is_ascii_hexdigit());
                ensure!(fits, "this kind of `checksum:` must be {digits} hexadecimal digits");
            }
            NodeKind::CompileUnit => {
                let listed =
                    |field| self.items(node.md(field)).into_iter().filter_map(|it| pool.node(it));
                let has_name = pool
                    .node(node.md(Field::File))
                    .is_some_and(|it| it.md(Field::Filename).is_some());
                ensure!(has_name, "the file of a compile unit needs a `filename:`");
                ensure!(
                    listed(Field::Enums).all(|it| tag(it) == "enumeration_type"),
                    "`enums:` can only list enumerations"
                );
                let fits = listed(Field::RetainedTypes)
                    .all(|it| it.kind() != NodeKind::Subprogram || is_declaration(it));
                ensure!(fits, "`retainedTypes:` cannot list the definition of a subprogram");
            }
            NodeKind::GlobalVariable => {
                ensure!(
                    node.int(Field::IsDefinition) == 0 || has(Field::Type),
                    "the definition of a variable needs a `type:`"
                );
            }
            NodeKind::GlobalVariableExpression => {
                if let Some((variable, expression)) =
                    pool.node(node.md(Field::Var)).zip(pool.node(node.md(Field::Expr)))
                {
                    self.fragment(variable, expression)?;
                }
            }
            NodeKind::Macro => ensure!(
                matches!(node.int(Field::Type), 1 | 2),
                "a `!DIMacro` must define or undefine"
            ),
            NodeKind::MacroFile => {
                ensure!(node.int(Field::Type) == 3, "a `!DIMacroFile` must start a file")
            }
            _ => {}
        }
        if matches!(kind, NodeKind::CompositeType | NodeKind::SubroutineType | NodeKind::Subprogram)
        {
            let fits = node.int(Field::Flags) & BOTH_REFERENCES != BOTH_REFERENCES;
            ensure!(fits, "`DIFlagLValueReference` and `DIFlagRValueReference` cannot go together");
        }
        Ok(())
    }

    fn derived_type(&self, node: &Node) -> Check {
        let tag = tag(node);
        match tag {
            "variable" => ensure!(
                node.int(Field::Flags) & STATIC_MEMBER != 0,
                "a variable in a type must be a static member"
            ),
            "ptr_to_member_type" => {
                ensure!(
                    self.is(node.md(Field::ExtraData), TYPE),
                    "the `extraData:` of a pointer to a member must be a type"
                );
            }
            "set_type" => {
                let fits = self.module.metadata.node(node.md(Field::BaseType)).is_none_or(|base| {
                    base.kind() == NodeKind::SubrangeType
                        || self::tag(base) == "enumeration_type"
                        || matches!(base.int(Field::Encoding), 2 | 5..=8)
                });
                ensure!(fits, "a set must be of an enumeration, a subrange or an integer type");
            }
            _ => {}
        }
        let is_pointer = matches!(tag, "pointer_type" | "reference_type" | "rvalue_reference_type");
        let fits = is_pointer || node.int(Field::DwarfAddressSpace) == ABSENT;
        ensure!(fits, "only a pointer or a reference can have a `dwarfAddressSpace:`");
        Ok(())
    }

    fn composite_type(&self, node: &Node) -> Check {
        let (tag, has) = (tag(node), |field| node.md(field).is_some());
        if node.int(Field::Flags) & VECTOR != 0 {
            let range = self.module.metadata.node(self.only_item(node.md(Field::Elements)));
            ensure!(
                range.is_some_and(|it| it.kind() == NodeKind::Subrange),
                "a vector's `elements:` must be one subrange"
            );
        }
        ensure!(
            !has(Field::Discriminator) || tag == "variant_part",
            "only a variant part can have a `discriminator:`"
        );
        for field in [Field::DataLocation, Field::Associated, Field::Allocated, Field::Rank] {
            ensure!(
                !has(field) || tag == "array_type",
                "only an array can have `{}:`",
                field.name()
            );
        }
        ensure!(has(Field::BaseType) || tag != "array_type", "an array needs a `baseType:`");
        Ok(())
    }

    fn subprogram(&self, md: Md, node: &Node) -> Check {
        let (pool, has) = (&self.module.metadata, |field| node.md(field).is_some());
        ensure!(
            has(Field::File) || node.int(Field::Line) == 0,
            "a subprogram with a `line:` needs a `file:`"
        );
        if is_declaration(node) {
            ensure!(
                !has(Field::Unit) && !has(Field::Declaration),
                "only a definition can have a `unit:` or a `declaration:`"
            );
            ensure!(
                node.int(Field::Flags) & ALL_CALLS_DESCRIBED == 0,
                "only a definition can have `DIFlagAllCallsDescribed`"
            );
        } else {
            ensure!(node.distinct, "the definition of a subprogram must be `distinct`");
            ensure!(has(Field::Unit), "the definition of a subprogram needs a `unit:`");
            ensure!(
                pool.node(node.md(Field::Declaration)).is_none_or(is_declaration),
                "`declaration:` cannot be a definition"
            );
        }
        let mut retained =
            pool.node(node.md(Field::RetainedNodes)).into_iter().flat_map(Node::items);
        let is_own = |item| {
            pool.node(item)
                .is_none_or(|it| self.survey.scopes.subprogram(it.md(Field::Scope)) == Some(md))
        };
        ensure!(retained.all(is_own), "`retainedNodes:` can only list what is in this subprogram");
        Ok(())
    }
}
