; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; RUN: qedopt -S -passes=early-cse %s | FileCheck %s
; RUN: qedopt -S -passes=dse %s | FileCheck %s

; The store makes the padding undef, and it may have been poison.
; CHECK-LABEL: @padded(
; CHECK: store { i8, i32 }
define void @padded(ptr %p) {
  %v = load { i8, i32 }, ptr %p
  store { i8, i32 } %v, ptr %p
  ret void
}

; CHECK-LABEL: @dense(
; CHECK-NOT: store
define void @dense(ptr %p) {
  %v = load { i32 }, ptr %p
  store { i32 } %v, ptr %p
  ret void
}

; Without the store, a load of a float could pass an earlier store of an int.
; CHECK-LABEL: @new_type(
; CHECK: store i32 %v
define void @new_type(ptr %p) {
  %v = load i32, ptr %p, !tbaa !3
  store i32 %v, ptr %p, !tbaa !4
  ret void
}

; CHECK-LABEL: @same_type(
; CHECK-NOT: store
define void @same_type(ptr %p) {
  %v = load i32, ptr %p, !tbaa !3
  store i32 %v, ptr %p, !tbaa !3
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
