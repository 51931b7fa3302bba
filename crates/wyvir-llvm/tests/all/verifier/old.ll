; Intrinsics as older releases of LLVM spelled them.
%pair = type {i32, i1}
declare i32 @llvm.ctlz.i32(i32)
declare void @llvm.lifetime.start.p0i8(i64, ptr)
declare void @llvm.lifetime.end(i64, ptr)
declare void @llvm.memcpy.p0i8.p0i8.i64(ptr, ptr, i64, i32, i1)
declare void @llvm.memset.p0i8.i64(ptr, i8, i64, i32, i1)
declare i32 @llvm.objectsize.i32.p0i8(ptr, i1)
declare <2 x i32> @llvm.masked.load.v2i32.p0(ptr, i32, <2 x i1>, <2 x i32>)
declare <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x i32>)
declare void @llvm.masked.store.v2i32.p0(<2 x i32>, ptr, i32, <2 x i1>)
declare <2 x i32> @llvm.experimental.vector.splice.v2i32(<2 x i32>, <2 x i32>, i32)
declare ptr @llvm.ptr.annotation.p0i8(ptr, ptr, ptr, i32)
declare void @llvm.var.annotation(ptr, ptr, ptr, i32)
declare %pair @llvm.sadd.with.overflow.i32(i32, i32)
declare i32 @llvm.flt.rounds()
declare void @llvm.stackprotectorcheck(ptr)
declare void @llvm.va_start(ptr)
declare dso_local float @llvm.powi.f32(float, i32) unnamed_addr
declare i32 @llvm.ctpop.i64(i32)
declare i64 @llvm.ctpop.i32(i64)
declare void @llvm.lifetime.start.p1(i64, ptr addrspace(1))
declare ptr @llvm.invariant.group.barrier(ptr)
declare float @llvm.experimental.vector.reduce.v2.fadd.f32.v2f32(float, <2 x float>)
declare void @llvm.prefetch(ptr, i32, i32, i32)
define void @f(ptr %p, <2 x i1> %m, <2 x i32> %v, <2 x ptr> %ps, ...) {
  %a = alloca i32
  %c = tail call noundef i32 @llvm.ctlz.i32(i32 1), !foo !{}
  tail call void @llvm.lifetime.start.p0i8(i64 4, ptr nonnull %a) nounwind, !foo !{}
  %g = getelementptr i32, ptr %a, i32 0
  call void @llvm.lifetime.end(i64 4, ptr %g)
  %as = addrspacecast ptr %a to ptr addrspace(1)
  call void @llvm.lifetime.start.p1(i64 4, ptr addrspace(1) %as)
  call void @llvm.lifetime.end(i64 4, ptr %p)
  call void @llvm.lifetime.end(i64 4, ptr poison)
  tail call void @llvm.memcpy.p0i8.p0i8.i64(ptr nonnull %p, ptr align 16 %a, i64 4, i32 4, i1 false) nounwind, !foo !{}
  call void @llvm.memset.p0i8.i64(ptr %p, i8 0, i64 4, i32 0, i1 false)
  %o = tail call i32 @llvm.objectsize.i32.p0i8(ptr nonnull %p, i1 true), !foo !{}
  %l = tail call <2 x i32> @llvm.masked.load.v2i32.p0(ptr nonnull %p, i32 4, <2 x i1> %m, <2 x i32> %v) nounwind, !foo !{}
  %l2 = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %ps, i32 0, <2 x i1> %m, <2 x i32> %v)
  %l3 = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %ps, i32 1, <2 x i1> %m, <2 x i32> %v)
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %v, ptr %p, i32 8, <2 x i1> %m)
  %s = tail call <2 x i32> @llvm.experimental.vector.splice.v2i32(<2 x i32> %v, <2 x i32> %v, i32 -1), !foo !{}
  %s2 = call <2 x i32> @llvm.experimental.vector.splice.v2i32(<2 x i32> %v, <2 x i32> %v, i32 0)
  %an = tail call ptr @llvm.ptr.annotation.p0i8(ptr %p, ptr %p, ptr %p, i32 1)
  call void @llvm.var.annotation(ptr %p, ptr %p, ptr %p, i32 1)
  %ov = tail call %pair @llvm.sadd.with.overflow.i32(i32 %c, i32 %c) nounwind
  store %pair %ov, ptr %p
  %r = tail call i32 @llvm.flt.rounds()
  call void @llvm.stackprotectorcheck(ptr %p)
  call void @llvm.va_start(ptr %p)
  %pw = tail call float @llvm.powi.f32(float 1.0, i32 2)
  %b = tail call ptr @llvm.invariant.group.barrier(ptr %p)
  %red = call fast float @llvm.experimental.vector.reduce.v2.fadd.f32.v2f32(float 0.0, <2 x float> zeroinitializer)
  ret void
}
