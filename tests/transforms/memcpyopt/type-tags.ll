; A copy's own !tbaa says nothing of what was written to its target before it.
; RUN: qedopt -S -passes=memcpyopt %s | FileCheck %s

; CHECK-LABEL: @target_changed_since_the_fill(
; CHECK: store float
; CHECK-NEXT: @llvm.memset{{.*}} %high, i8 0, i64 16
define void @target_changed_since_the_fill(ptr %p, i2 %i) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)
  %high = getelementptr i8, ptr %p, i64 16
  %index = zext i2 %i to i64
  %at = getelementptr float, ptr %high, i64 %index
  store float 1.0, ptr %at, !tbaa !3
  call void @llvm.memcpy.p0.p0.i64(ptr %high, ptr %p, i64 16, i1 false), !tbaa !4
  ret void
}

; CHECK-LABEL: @target_still_filled(
; CHECK: store float
; CHECK-NEXT: ret void
define void @target_still_filled(ptr %p, ptr noalias %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)
  %high = getelementptr i8, ptr %p, i64 16
  store float 1.0, ptr %q, !tbaa !3
  call void @llvm.memcpy.p0.p0.i64(ptr %high, ptr %p, i64 16, i1 false), !tbaa !4
  ret void
}

; The store reuses the slot for another type, and must not land in the target.
; CHECK-LABEL: @slot_is_reused(
; CHECK: @keeps(ptr %slot)
declare ptr @keeps(ptr)
define i32 @slot_is_reused() {
  %slot = alloca i32
  %target = alloca i32
  %kept = call ptr @keeps(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %slot, i64 4, i1 false), !tbaa !4
  store float 1.0, ptr %kept, !tbaa !3
  %v = load i32, ptr %target
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"float", !0, i64 0}
!2 = !{!"int", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
