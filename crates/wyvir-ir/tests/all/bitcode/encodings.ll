; What has an encoding of its own in bitcode, beyond the everyday.
source_filename = "encodings.c"
target datalayout = "e-p1:32:32-A5"
module asm "nop"

%0 = type { i8, %named }
%named = type <{ i1, [0 x float] }>
%opaque = type opaque

$group = comdat largest

@0 = external global %0
@opaque = external thread_local(initialexec) addrspace(1) global %opaque, code_model "large"
@group = weak_odr unnamed_addr constant i8 -128, section "s", partition "p", comdat, align 4294967296, sanitize_memtag, !a !0, !a !1 #0
@numbers = global { i1, i64, i65, i128, i128, i200 } { i1 true, i64 -9223372036854775808, i65 -1, i128 5, i128 9223372036854775808, i200 -18446744073709551616 }
@floats = global { half, bfloat, x86_fp80, fp128, ppc_fp128 } { half 0xHFC01, bfloat 0xR7F81, x86_fp80 0xKC000C90FDAA22168C235, fp128 0xL00000000000000014000921FB54442D1, ppc_fp128 0xM400921FB54442D183CA1A62633145C07 }
@data = global { [2 x i16], <2 x float>, [2 x i24], [2 x i32] } { [2 x i16] [i16 -1, i16 2], <2 x float> <float 1.0, float -2.0>, [2 x i24] [i24 1, i24 -1], [2 x i32] [i32 1, i32 undef] }
@strings = global { [3 x i8], [3 x i8], [4 x i8] } { [3 x i8] c"\FFab", [3 x i8] c"ab\00", [4 x i8] c"a\00b\00" }
@splats = global { <3 x i128>, <2 x half>, <2 x ptr> } { <3 x i128> splat (i128 -2), <2 x half> splat (half 1.0), <2 x ptr> splat (ptr @group) }
@ranged = global ptr addrspace(1) getelementptr inbounds nuw inrange(-4, 8) (i8, ptr addrspace(1) @opaque, i32 4)
@difference = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @jumps to i64), i64 ptrtoint (ptr no_cfi @calls to i64)) to i32)
@signed = global ptr ptrauth (ptr @calls, i32 1, i64 2, ptr @signed, ptr @group)
@early = global ptr blockaddress(@jumps, %last)

@alias = hidden alias i8, ptr @group, partition "q"
@ifunc = protected ifunc void (), ptr @before

define ptr @before() gc "shadow-stack" prefix i8 1 prologue i16 2 {
  ret ptr blockaddress(@jumps, %last)
}

define void @jumps(ptr initializes((-8, 0), (4, 8)) %p, i128 range(i128 1, -5) %w) !a !0 {
  %slot = alloca inalloca i8, i128 %w, align 4294967296, addrspace(5)
  br label %definitions

uses:
  %sum = fadd reassoc nnan double %late, %late, !a !1
  store atomic volatile double %late, ptr %address syncscope("agent") release, align 8
  call void (i32, ...) @variadic(i32 1, double %late) [ "tag"(double %late, metadata !"text"), "empty"() ]
  %pick = select fast i1 %flag, double %late, double %sum
  call void @llvm.local(metadata double %late, metadata i8 1, metadata !0)
  indirectbr ptr blockaddress(@jumps, %last), [label %last, label %definitions]

definitions:
  %loop = phi nsz double [ 0.0, %0 ], [ %pick, %uses ]
  %late = fneg ninf double %loop
  %flag = icmp samesign ult i128 %w, 1
  %address = getelementptr nusw i8, ptr %p, i64 1
  %lanes = getelementptr i8, <vscale x 2 x ptr> splat (ptr @group), <vscale x 2 x i64> splat (i64 3)
  br label %uses

last:
  ret void
}

define ptr @calls(i32 %x) personality ptr @variadic {
  %old = cmpxchg weak volatile ptr @group, i32 1, i32 %x syncscope("singlethread") acq_rel monotonic, align 4
  notail call cc 1023 void (i32, ...) @variadic(i32 signext %x) #0
  callbr void asm sideeffect inteldialect "", "!i"() to label %next [label %done]

next:
  invoke fastcc void (i32, ...) @variadic(i32 %x) to label %done unwind label %pad

pad:
  %caught = landingpad i8 cleanup catch ptr null filter [1 x ptr] [ptr @group]
  resume i8 %caught

done:
  %result = musttail call ptr @calls(i32 %x)
  ret ptr %result
}

define ptr @after() {
  ret ptr blockaddress(@jumps, %last)
}

declare !a !1 void @variadic(i32, ...) memory(read, errnomem: write, target_mem1: none)

declare void @llvm.local(metadata, metadata, metadata)

declare void @extension(target("x.y", i8, 3))

attributes #0 = { "key" "other"="value" }

!empty = !{}
!cycle = !{!2}

!0 = distinct !{!0, null, !"", ptr @alias, !1}
!1 = !{!0}
!2 = !{!3}
!3 = !{!2, !4}
!4 = !DIEnumerator(name: "wide", value: -170141183460469231731687303715884105728)
