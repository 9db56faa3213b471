; RUN: qedopt -S -passes=instcombine %s | FileCheck-22 %s
; calloc must fail if its product overflows, so an unused one is not always taken to have succeeded.

declare noalias ptr @calloc(i64, i64)
declare noalias ptr @malloc(i64)
declare noalias ptr @grab(i64, i64) allockind("alloc,zeroed") allocsize(0, 1)

define i1 @overflows() {
  %p = call ptr @calloc(i64 4294967296, i64 4294967296)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
; CHECK-LABEL: @overflows(
; CHECK-NEXT:    @calloc(

define i1 @may_overflow(i64 %n) {
  %p = call ptr @grab(i64 %n, i64 8)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
; CHECK-LABEL: @may_overflow(
; CHECK-NEXT:    @grab(

define i1 @fits(i32 %m) {
  %n = zext i32 %m to i64
  %p = call ptr @calloc(i64 %n, i64 8)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
; CHECK-LABEL: @fits(
; CHECK-NEXT:    ret i1 false

define i1 @one_size(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
; CHECK-LABEL: @one_size(
; CHECK-NEXT:    ret i1 false
