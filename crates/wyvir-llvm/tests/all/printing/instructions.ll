declare void @variadic(i32, ...)
declare i32 @personality(...)
declare i64 @llvm.read_register.i64(metadata)

define <4 x float> @arithmetic(i32 %a, float %f, <4 x float> %v, <vscale x 2 x i8> %s) {
  %1 = add nsw nuw i32 %a, 1
  %2 = ashr exact i32 %1, 2
  %3 = or disjoint i32 %2, %a
  %4 = fadd fast float %f, 1.0
  %5 = fneg afn nnan reassoc float %4
  %6 = icmp samesign ult i32 %3, 7
  %7 = fcmp ninf une float %5, %f
  %8 = select nsz i1 %6, float %4, float %5
  %9 = zext nneg i32 %a to i64
  %10 = trunc nuw i64 %9 to i8
  %11 = freeze i1 %7
  %12 = extractelement <4 x float> %v, i8 %10
  %13 = insertelement <4 x float> %v, float %12, i32 0
  %14 = shufflevector <4 x float> %13, <4 x float> poison, <4 x i32> <i32 1, i32 undef, i32 7, i32 poison>
  %15 = shufflevector <4 x float> %v, <4 x float> %v, <2 x i32> splat (i32 1)
  %16 = shufflevector <4 x float> %v, <4 x float> %v, <2 x i32> undef
  %17 = shufflevector <vscale x 2 x i8> %s, <vscale x 2 x i8> splat (i8 3), <vscale x 2 x i32> zeroinitializer
  %18 = insertvalue { i8, [2 x i1] } undef, i1 %11, 1, 0
  %19 = extractvalue { i8, [2 x i1] } %18, 0
  ret <4 x float> %14
}

define void @memory(ptr %p, i64 %n, ...) {
  %one = alloca i8
  %wide = alloca i8, i64 1
  %many = alloca inalloca i32, i64 %n, align 16
  %error = alloca swifterror ptr
  %at = getelementptr nusw [2 x i8], ptr %p, i64 %n, i32 1
  %1 = load volatile i8, ptr %at, !custom !0, !range !{i8 0, i8 2}
  %2 = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %2, ptr %p syncscope("agent") seq_cst, align 8
  %3 = cmpxchg weak volatile ptr %p, i32 0, i32 1 acq_rel monotonic
  %4 = atomicrmw volatile fmax ptr %p, float 1.0 release
  fence syncscope("agent") acquire
  %5 = va_arg ptr %p, double
  %6 = call i64 @llvm.read_register.i64(metadata !0)
  %7 = notail call nnan coldcc noundef float %p(i8 signext 1) nounwind [ "deopt"(i32 1, ptr %p), "none"() ]
  call void asm sideeffect alignstack inteldialect unwind "nop\0A", "~{memory}"()
  musttail call void (ptr, i64, ...) @memory(ptr %p, i64 %n, ...)
  ret void
}

define i32 @branches(i32 %x, ptr %p) {
entry:
  switch i32 %x, label %0 [ i32 1, label %"a label that is longer than the column of its comment" i32 2, label %0 ]
0:
  %merged = phi i32 [ 0, %entry ], [ 0, %entry ], [ %merged, %0 ], [ 1, %asm ]
  br i1 true, label %0, label %asm
"a label that is longer than the column of its comment":
  indirectbr ptr %p, [label %asm, label %end]
asm:
  callbr void asm "", "!i"() to label %end [label %0]
unreached:
  switch i32 %x, label %end []
end:
  unreachable
}

define void @landing() personality ptr @personality {
  invoke fastcc void (i32, ...) @variadic(i32 1, i8 2) cold to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
done:
  ret void
}

define void @funclets() personality ptr @personality {
  invoke void @landing() to label %done unwind label %switch
switch:
  %choice = catchswitch within none [label %catch] unwind label %clean
catch:
  %pad = catchpad within %choice [ptr null, i32 64]
  catchret from %pad to label %done
clean:
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller
done:
  ret void
}

!0 = !{!"rsp"}
