; A store of the bits that are there may still give the memory a new type, which later loads rely on.
; RUN: qedopt -S -passes=dse %s | FileCheck %s
; RUN: qedopt -S -passes=early-cse %s | FileCheck %s
; RUN: qedopt -S -passes=gvn %s | FileCheck %s

; CHECK-LABEL: @after_a_store(
; CHECK: store i64 0, ptr %p, align {{[48]$}}
; CHECK-NEXT: [[V:%.*]] = load i64, ptr %q
; CHECK-NEXT: ret i64 [[V]]
define i64 @after_a_store(ptr %p, ptr %q) {
  store i64 7, ptr %q, !tbaa !4
  store i64 0, ptr %p, !tbaa !3
  store i64 0, ptr %p, !tbaa !4
  %v = load i64, ptr %q, !tbaa !4
  ret i64 %v
}

; CHECK-LABEL: @after_a_load(
; CHECK: store i64 %v
define void @after_a_load(ptr %p) {
  %v = load i64, ptr %p, !tbaa !3
  store i64 %v, ptr %p, !tbaa !4
  ret void
}

; CHECK-LABEL: @same_type(
; CHECK-NOT: store i64 %v
; CHECK: store i64 0, ptr %p, align {{[48]}}, !tbaa
; CHECK-NEXT: ret i64 %v
define i64 @same_type(ptr %p) {
  %v = load i64, ptr %p, !tbaa !3
  store i64 %v, ptr %p, !tbaa !3
  store i64 0, ptr %p, !tbaa !3
  store i64 0, ptr %p, !tbaa !3
  ret i64 %v
}

!0 = !{!"root"}
!1 = !{!"long", !0, i64 0}
!2 = !{!"long long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
