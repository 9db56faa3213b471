; Calls, attributes, intrinsics and exceptions.
%big = type { [4 x i64] }

declare void @plain()
declare i32 @variadic(ptr, ...)
declare i32 @personality(...)
declare noalias noundef nonnull align 16 dereferenceable(8) ptr @allocate(i64 allocalign, i64) allocsize(1) allockind("zeroed,alloc") "alloc-family"="own"
declare zeroext range(i8 -1, 3) i8 @values(i8 signext returned, float nofpclass(nan pinf nzero), i32 inreg)
declare void @in_memory(ptr sret(%big) writable dead_on_unwind, ptr byval(%big) align 8, ptr byref(i32), ptr inalloca(i8))
declare void @pointers(ptr captures(address, ret: provenance) readonly, ptr nofree writeonly initializes((0, 4), (8, 12)), ptr nest dereferenceable_or_null(1))
declare void @effects() memory(read, argmem: readwrite, inaccessiblemem: none) uwtable(sync) vscale_range(1,16) alignstack(8)
declare fastcc void @fast() #0
declare cc 10 void @numbered() local_unnamed_addr #0 #1
declare cc200 void @unnamed()
declare riscv_vls_cc(64) void @vector_convention()

define i32 @calls(ptr %p, float %f) #1 {
  call void @plain() cold
  tail call fastcc void @fast() #0
  notail call void %p(i8 zeroext 1) [ "deopt"(i32 1, ptr %p), "own"() ]
  %a = call i32 (ptr, ...) @variadic(ptr nonnull %p, double 1.0, i8 signext 2)
  %b = call nnan float @llvm.sqrt.f32(float %f)
  %c = call i32 @llvm.umax(i32 %a, i32 1)
  %d = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %c, i32 1)
  %e = call float @llvm.experimental.constrained.fadd.f32(float %f, float %f, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  call void @llvm.not.known()
  %g = call { i32, i32 } asm sideeffect inteldialect "op $0, $1", "=r,=r,*m,~{memory}"(ptr elementtype(i32) %p)
  callbr void asm "", "!i"() to label %next [label %other]
next:
  ret i32 %c
other:
  ret i32 0
}

declare void @llvm.not.known() nounwind

define i32 @forwards(ptr %p, ...) {
  %r = musttail call i32 (ptr, ...) @variadic(ptr %p, ...)
  ret i32 %r
}

define i32 @landing() personality ptr @personality {
  %r = invoke i32 (ptr, ...) @variadic(ptr null) to label %done unwind label %pad
done:
  ret i32 %r
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @plain]
  resume { ptr, i32 } %caught
}

define void @funclets() personality ptr @personality {
  invoke void @plain() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  invoke void @plain() [ "funclet"(token %catch) ] to label %leave unwind label %cleanup
leave:
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}

define ptr addrspace(1) @collected(ptr addrspace(1) %object) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @plain, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  ret ptr addrspace(1) %moved
}

attributes #0 = { nounwind "flag" willreturn }
attributes #1 = { noinline optnone alignstack=16 "frame-pointer"="all" }
