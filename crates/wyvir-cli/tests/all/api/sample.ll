; Something of everything that a program has to spell.
source_filename = "quote\22 backslash\\ newline\0A"
target triple = "x86_64-unknown-linux-gnu"
module asm ".ascii \22\\\\\22"

%pair = type { i32, ptr }
%"odd \22type\22" = type <{ i8, i64 }>
%0 = type {}
$"group\0A" = comdat largest

@"a\22b\\c\0Ad" = private unnamed_addr constant [6 x i8] c"\22\\\0A\FF{\00", align 1
@0 = thread_local(initialexec) addrspace(1) global %0 zeroinitializer, section "\0A", !custom !4
@self = constant %pair { i32 -1, ptr @self }, comdat($"group\0A"), no_sanitize_address
@module = weak hidden global %"odd \22type\22" <{ i8 1, i64 5000000000 }> #0
@numbers = global { i200, half, x86_fp80, double, float, i1, i128, ptr, i8 } { i200 -1000000000000000000000000000000000000000000, half 0xH3C01, x86_fp80 0xK4000C90FDAA22168C235, double 0x7FF0000000000001, float 0x3FB99999A0000000, i1 true, i128 18446744073709551616, ptr getelementptr inbounds inrange(0, 8) (i8, ptr @self, i64 8), i8 undef }
@labels = internal global [1 x ptr] [ptr blockaddress(@jumps, %fn)]
@early = alias i8, ptr @late
@late = alias i8, ptr @module
@chosen = ifunc void (), ptr @locate

declare i32 @printf(ptr noundef, ...)
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)
declare i64 @llvm.read_register.i64(metadata)

define ptr @locate() {
  ret ptr dso_local_equivalent @jumps
}

define i32 @"say \22hi\22\0A"(i32 %b, ptr byval(%pair) align 8 %"x\\\FF") #0 !dbg !5 {
start:
  %entry = alloca i64, align 16
    #dbg_declare(ptr %entry, !6, !DIExpression(DW_OP_plus_uconst, 4), !8)
  store volatile i64 1, ptr %entry, !dbg !8
  store i8 2, ptr %entry, !dbg !9
  br label %"\0A"
exit:
  %printed = tail call i32 (ptr, ...) @printf(ptr noundef @"a\22b\\c\0Ad", i32 %Next, i64 1, double 0.5), !dbg !8
  call fastcc void @jumps(ptr null) [ "tag"(i8 1) ]
  ret i32 %printed
"\0A":
  %next = phi i32 [ 0, %start ], [ %Next, %"\0A" ]
    #dbg_value(!DIArgList(i32 %next, i32 %Next), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !8)
  %Next = add nuw nsw i32 %next, 1, !custom !4
  %0 = icmp samesign ult i32 %Next, %b
  br i1 %0, label %"\0A", label %exit, !llvm.loop !3
never:
  %cycle = xor i32 %cycle, -1
  unreachable
}

define fastcc void @jumps(ptr %to) gc "shadow-stack" {
  indirectbr ptr %to, [label %fn]
fn:
  switch i64 0, label %fn [ i64 5000000000, label %asm  i64 1, label %fn ]
asm:
  callbr void asm sideeffect "# \22$0\22", "!i"() to label %done [label %fn]
done:
  call void %to()
  ret void
}

define range(i32 0, 9) i32 @values(ptr initializes((0, 4)) %p, <2 x float> %v, i16 %n) {
  %far = alloca i8, i16 %n, addrspace(5)
  %field = getelementptr inbounds %pair, ptr %p, i1 true, i32 1
  %old = atomicrmw add ptr %field, i16 1 syncscope("agent") acq_rel
  %swap = cmpxchg weak ptr %p, i32 0, i32 1 seq_cst monotonic
  fence syncscope("singlethread") release
  %seen = load atomic i32, ptr %p acquire, align 4
  %more = insertvalue { i32, i1 } %swap, i32 3, 0
  %first = extractvalue { i32, i1 } %more, 0
  %sum = fadd nnan contract <2 x float> %v, splat (float 1.5)
  %mixed = shufflevector <2 x float> %sum, <2 x float> poison, <2 x i32> <i32 1, i32 poison>
  %set = insertelement <2 x float> %mixed, float -0.0, i8 1
  %lane = extractelement <2 x float> %set, i64 0
  %minus = fneg fast float %lane
  %less = fcmp olt float 1.0, %minus
  %pick = select i1 %less, i7 1, i7 -2
  %wide = zext nneg i7 %pick to i32
  %stack = call i64 @llvm.read_register.i64(metadata !4)
  %rest = va_arg ptr %p, i32
  %frozen = freeze i32 %wide
  ret i32 %frozen
}

define void @itanium() personality ptr @__gxx_personality_v0 {
  invoke void @itanium() to label %1 unwind label %2
1:
  ret void
2:
  %3 = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @self]
  resume { ptr, i32 } %3
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke void @itanium() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind label %clean
catch:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %done
clean:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind to caller
done:
  ret void
}

attributes #0 = { nounwind "k\22ey"="val\\ue\0A" }

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!odd\0Aname = !{!10}
!empty = !{}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "*/ \22.c", directory: "C:\\")
!3 = distinct !{!3}
!4 = !{!"rsp"}
!5 = distinct !DISubprogram(name: "say", file: !2, type: !DISubroutineType(types: !{null, !7}), thisAdjustment: -8, flags: DIFlagPublic | DIFlagPrototyped, unit: !1, retainedNodes: !{!6})
!6 = !DILocalVariable(name: "x", scope: !5, type: !7)
!7 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "e", size: 64, elements: !{!DIEnumerator(name: "all", value: 18446744073709551615, isUnsigned: true)})
!8 = !DILocation(line: 1, column: 2, scope: !5)
!9 = distinct !DILocation(line: 3, scope: !5)
!10 = !GenericDINode(tag: 3, operands: {!10, !"\FF", ptr @self})
