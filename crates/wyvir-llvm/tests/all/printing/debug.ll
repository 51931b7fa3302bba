@g = global i32 0, !dbg !40

define void @f(i32 %x, ptr %p) !dbg !30 {
  %slot = alloca i32, !DIAssignID !50
    #dbg_declare(ptr %p, !34, !DIExpression(DW_OP_deref, DW_OP_plus_uconst, 3), !51)
    #dbg_value(!DIArgList(i32 %x, i32 1), !34, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !51)
    #dbg_value(!{}, !34, !DIExpression(DW_OP_LLVM_fragment, 0, 8), !51)
    #dbg_assign(i32 %x, !34, !DIExpression(), !50, ptr %slot, !DIExpression(), !51)
    #dbg_label(!35, !51)
  ret void, !dbg !52
}

!llvm.dbg.cu = !{!0, !3}
!llvm.module.flags = !{!53}
!nodes = !{!5, !6, !7, !8, !9, !10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !36, !37, !38, !39, !45, !46, !47, !48}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "p", isOptimized: true, flags: "-g", runtimeVersion: 2, splitDebugFilename: "a.dwo", emissionKind: FullDebug, enums: !{}, retainedTypes: !{!4}, globals: !{!40}, imports: !{!42}, macros: !{!43}, dwoId: 9, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: GNU, rangesBaseAddress: true, sysroot: "/", sdk: "s")
!1 = !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "")
!2 = !DIFile(filename: "b.h", directory: "/d")
!3 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C, sourceLanguageVersion: 201112, file: !2)
!4 = !DIBasicType(name: "int", size: 32, align: 8, dataSize: 17, encoding: DW_ATE_signed, num_extra_inhabitants: 2, flags: DIFlagBigEndian)
!5 = !DIBasicType(tag: DW_TAG_unspecified_type, name: "", size: 0)
!6 = !GenericDINode(tag: 3, header: "h", operands: {!2, null})
!7 = !DISubrange(count: 0, lowerBound: -1, stride: !34)
!8 = !DIGenericSubrange(count: 4, lowerBound: !DIExpression(DW_OP_push_object_address), stride: -2)
!9 = !DIEnumerator(name: "most", value: 18446744073709551615, isUnsigned: true)
!10 = !DIEnumerator(name: "", value: -9223372036854775809)
!11 = !DIFixedPointType(name: "q", size: 16, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!12 = !DIFixedPointType(size: 16, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -1, denominator: -3)
!13 = !DIStringType(name: "s", stringLength: !34, stringLengthExpression: !DIExpression(), stringLocationExpression: !DIExpression(DW_OP_deref), size: 8, align: 8, encoding: DW_ATE_UTF)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0, annotations: !60)
!15 = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !19, file: !2, line: 1, baseType: !4, size: 3, align: 8, offset: 18446744073709551615, flags: DIFlagPublic | DIFlagBitField | DIFlagVirtual, extraData: i64 0)
!16 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !14, ptrAuthKey: 2, ptrAuthExtraDiscriminator: 7, ptrAuthIsaPointer: true)
!17 = !DISubrangeType(name: "r", file: !2, line: 2, size: 8, baseType: !4, lowerBound: i64 -1, upperBound: !34, bias: i64 2)
!18 = !DICompositeType(tag: DW_TAG_array_type, baseType: !4, elements: !{!7}, dataLocation: !DIExpression(), associated: !34, allocated: !41, rank: 0, bitStride: i32 3)
!19 = !DICompositeType(tag: DW_TAG_class_type, name: "C", scope: !22, file: !2, line: 3, size: 8, align: 8, offset: 8, num_extra_inhabitants: 1, flags: DIFlagVirtualInheritance, elements: !{!15}, runtimeLang: DW_LANG_ObjC, vtableHolder: !19, templateParams: !{!25}, identifier: "id", specification: !20)
!20 = !DICompositeType(tag: DW_TAG_enumeration_type, elements: !{!9}, enumKind: DW_APPLE_ENUM_KIND_Closed)
!21 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_LLVM_Swift, types: !{null, !4})
!22 = !DINamespace(name: "n", scope: null, exportSymbols: true)
!23 = !DICommonBlock(scope: !30, declaration: null, name: "c", file: !2, line: 4)
!24 = !DIModule(scope: null, name: "M", configMacros: "-D", includePath: "/i", apinotes: "a", file: !2, line: 5, isDecl: true)
!25 = !DITemplateTypeParameter(name: "T", type: !4, defaulted: true)
!26 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "V", value: !"vector")
!27 = !DIObjCProperty(name: "p", file: !2, line: 6, setter: "set", getter: "get", attributes: 7, type: !4)
!28 = !DISubprogram(name: "pure", scope: !19, containingType: !19, thisAdjustment: -8, spFlags: DISPFlagPureVirtual)
!29 = !DISubprogram(scope: null, spFlags: 0)
!30 = distinct !DISubprogram(name: "f", linkageName: "_f", scope: !1, file: !1, line: 7, type: !21, scopeLine: 8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, templateParams: !{!26}, declaration: !29, retainedNodes: !{!34}, thrownTypes: !{!5}, annotations: !61, targetFuncName: "t", keyInstructions: true)
!31 = distinct !DILexicalBlock(scope: !30, file: !2, line: 9, column: 1)
!32 = !DILexicalBlockFile(scope: !31, file: !1, discriminator: 0)
!34 = !DILocalVariable(name: "x", arg: 1, scope: !30, file: !1, line: 7, type: !4, flags: DIFlagArtificial, align: 32, annotations: !62)
!35 = !DILabel(scope: !30, name: "l", file: !1, line: 10, column: 2, isArtificial: true, coroSuspendIdx: 0)
!36 = !DILabel(scope: !30, name: "first", file: !1, line: 1)
!37 = !DIObjCProperty()
!38 = !DILocation(line: 0, scope: !30)
!39 = !DISubroutineType(types: null)
!40 = !DIGlobalVariableExpression(var: !41, expr: !DIExpression())
!41 = distinct !DIGlobalVariable(name: "g", linkageName: "_g", scope: !0, file: !1, line: 11, type: !4, isLocal: true, declaration: !15, templateParams: !{!25, !26}, align: 64, annotations: !63)
!42 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !0, entity: !24, file: !2, line: 12, elements: !64)
!43 = !DIMacroFile(line: 13, file: !2, nodes: !{!44})
!44 = !DIMacro(type: DW_MACINFO_define, line: 14, name: "N", value: "1")
!45 = !DIMacro(type: DW_MACINFO_undef, name: "N")
!46 = !DICompositeType(tag: DW_TAG_variant_part, discriminator: !15)
!47 = !DIDerivedType(tag: DW_TAG_inheritance, baseType: !19, flags: DIFlagIndirectVirtualBase)
!48 = !DITemplateTypeParameter(type: null)
!50 = distinct !DIAssignID()
!51 = !DILocation(line: 7, column: 3, scope: !32, isImplicitCode: true, atomGroup: 1, atomRank: 2)
!52 = !DILocation(line: 8, scope: !30, inlinedAt: !51)
!53 = !{i32 2, !"Debug Info Version", i32 3}
!60 = distinct !{}
!61 = distinct !{}
!62 = distinct !{}
!63 = distinct !{}
!64 = distinct !{}
