; RUN: qedopt -S --verify -passes=instsimplify,simplifycfg,instcombine %s | FileCheck-22 %s
; A load or a store of no bytes says nothing of its address.

declare void @see({})
declare void @see_byte({ i8 })

define void @from_null() {
  %v = load {}, ptr null
  call void @see({} %v)
  ret void
}
; CHECK-LABEL: @from_null(
; CHECK:         call void @see(

define void @to_poison({} %v) {
  store {} %v, ptr poison
  call void @see({} %v)
  ret void
}
; CHECK-LABEL: @to_poison(
; CHECK-NEXT:    call void @see(

define void @byte_to_poison({ i8 } %v) {
  store { i8 } %v, ptr poison
  call void @see_byte({ i8 } %v)
  ret void
}
; CHECK-LABEL: @byte_to_poison(
; CHECK-NEXT:    unreachable

define i1 @may_be_null(ptr %p, [0 x i32] %v) {
  store [0 x i32] %v, ptr %p
  %r = icmp eq ptr %p, null
  ret i1 %r
}
; CHECK-LABEL: @may_be_null(
; CHECK-NEXT:    icmp eq ptr %p, null

define i1 @is_not_null(ptr %p, [1 x i32] %v) {
  store [1 x i32] %v, ptr %p
  %r = icmp eq ptr %p, null
  ret i1 %r
}
; CHECK-LABEL: @is_not_null(
; CHECK:         ret i1 false

define ptr @may_be_poison(ptr %p) {
  %v = load {}, ptr %p
  %r = freeze ptr %p
  call void @see({} %v)
  ret ptr %r
}
; CHECK-LABEL: @may_be_poison(
; CHECK:         freeze ptr %p

define void @either_arm(i1 %c, ptr %p) {
  %q = select i1 %c, ptr null, ptr %p
  %v = load {}, ptr %q
  call void @see({} %v)
  ret void
}
; CHECK-LABEL: @either_arm(
; CHECK:         select i1 %c, ptr null, ptr %p
