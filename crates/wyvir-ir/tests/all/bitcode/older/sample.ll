; The source of 19.bc, 20.bc and 21.bc, each from the `llvm-as` of that release. That of 19 was told
; to write debug intrinsics, not records.
source_filename = "sample.c"

@cell = global [2 x i32] [i32 1, i32 2]
@second = global ptr getelementptr inbounds (i8, ptr @cell, i64 4)

define i64 @sample(ptr nocapture %p) memory(read, argmem: readwrite) !dbg !3 {
  call void @llvm.dbg.value(metadata !DIArgList(ptr %p, i64 1), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus)), !dbg !6
  %n = load i64, ptr %p, align 8, !dbg !6
  call void @llvm.dbg.value(metadata i64 %n, metadata !4, metadata !DIExpression()), !dbg !6
  ret i64 %n
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "sample.c", directory: "")
!3 = distinct !DISubprogram(name: "sample", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "n", scope: !3, type: !5)
!5 = !DIDerivedType(tag: DW_TAG_member, baseType: !DIBasicType(name: "long", size: 64), size: 64, offset: 8)
!6 = !DILocation(line: 1, scope: !3)
