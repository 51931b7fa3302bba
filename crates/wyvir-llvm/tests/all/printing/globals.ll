target datalayout = "e-i128:128-P1-A5"
target triple = "x86_64-unknown-linux-gnu"
module asm "first \22line\22"
module asm ""

%unused = type { i8 }
%"a b" = type <{ i8, %inner }>
%inner = type { %0, %hidden }
%hidden = type { i16 }
%0 = type { i1 }
%1 = type opaque
%in.metadata = type { i32, i32 }
%empty = type {}

$unused = comdat any
$"odd name" = comdat largest
$grouped = comdat nodeduplicate

@0 = private unnamed_addr constant [5 x i8] c"a\\\22\0A\FF"
@"1st" = external global %1
@packed = global %"a b" <{ i8 -1, %inner { %0 { i1 true }, %hidden poison } }>, comdat($"odd name")
@all = weak_odr protected thread_local(initialexec) local_unnamed_addr addrspace(3) externally_initialized global i128 -170141183460469231731687303715884105728, section "s", partition "p", code_model "large", no_sanitize_address, sanitize_address_dyninit, align 32, !note !0, !note !1 #0
@imported = external dllimport thread_local global %empty
@weak = extern_weak hidden global i8
@near = common dso_local global i8 0

@decimal = global [6 x double] [double 0.0, double -0.0, double 1.5e300, double 0.1, double 0.7, double 4.9e-324]
@special = global [3 x double] [double 0x7FF0000000000000, double 0xFFF8000000000001, double 1.2345678]
@single = global [3 x float] [float 0.25, float 0x3FB99999A0000000, float 0x7FF4000000000000]
@other = global { half, bfloat, x86_fp80, fp128, ppc_fp128 } { half 1.0, bfloat 0xR0001, x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000003C00000000000001 }

@lanes = global { <2 x i8>, <2 x float>, <2 x ptr>, <2 x i1> } { <2 x i8> <i8 3, i8 3>, <2 x float> <float 1.0, float undef>, <2 x ptr> <ptr @0, ptr @0>, <2 x i1> zeroinitializer }
@field = global ptr getelementptr inbounds nuw inrange(-4, 8) (%inner, ptr @packed, i64 1, i32 1)
@distance = global i32 trunc (i64 sub nuw (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @field to i64)) to i32)
@signed = global [3 x ptr] [ptr ptrauth (ptr @0, i32 0), ptr ptrauth (ptr @0, i32 1, i64 7), ptr ptrauth (ptr @0, i32 2, i64 0, ptr @signed)]
@code = global [2 x ptr addrspace(1)] [ptr addrspace(1) blockaddress(@grouped, %2), ptr addrspace(1) no_cfi @grouped]
@equivalent = global ptr dso_local_equivalent @declared

@1 = internal alias i8, ptr @0
@inside = hidden unnamed_addr alias i8, getelementptr (i8, ptr @0, i64 1), partition "p"
@chosen = weak ifunc void (), ptr addrspace(1) @2

define internal ptr addrspace(1) @2() {
  ret ptr addrspace(1) null
}

define linkonce_odr hidden fastcc zeroext i8 @grouped(i32 inreg %0, ptr byval(%0) align 4 %"a name", ...) unnamed_addr #1 section "t" partition "p" comdat align 16 gc "shadow-stack" prefix i8 1 prologue i8 2 personality ptr @0 !note !1 {
  %slot = alloca i8, addrspace(5)
  br label %2
2:
  call addrspace(0) void @declared(target("spirv.Image", void, 1, 2) poison) #2
  ret i8 0
}

declare !note !2 void @declared(target("spirv.Image", void, 1, 2)) addrspace(0)

attributes #0 = { "on variable" }
attributes #1 = { nounwind alignstack=8 "key"="\01value" }
attributes #2 = { cold }

!\31\20odd.name = !{!2, !0}
!nothing = !{}

!0 = !{!"text\00", null, ptr @0, %in.metadata { i32 1, i32 2 }}
!1 = distinct !{!1, !{!{}, !0}}
!2 = !{double 2.5}
