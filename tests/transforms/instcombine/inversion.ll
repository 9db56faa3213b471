; A not goes into its operand or into its users, where that saves an instruction.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @through_max(
; CHECK-NEXT: call i8 @llvm.smin.i8(i8 %x, i8 -6)
; CHECK-NEXT: ret
define i8 @through_max(i8 %x, i8 %y) {
  %n = xor i8 %x, -1
  %m = call i8 @llvm.smax.i8(i8 %n, i8 5)
  %r = xor i8 %m, -1
  ret i8 %r
}

; CHECK-LABEL: @de_morgan(
; CHECK-NEXT: icmp ne i8 %x, 3
; CHECK-NEXT: icmp ne i8 %y, 4
; CHECK-NEXT: i1 true, i1
; CHECK-NEXT: ret
define i1 @de_morgan(i8 %x, i8 %y) {
  %a = icmp eq i8 %x, 3
  %b = icmp eq i8 %y, 4
  %l = select i1 %a, i1 %b, i1 false
  %r = xor i1 %l, true
  ret i1 %r
}

; CHECK-LABEL: @one_arm_is_not_free(
; CHECK-NEXT: add
; CHECK-NEXT: select
; CHECK-NEXT: xor
define i8 @one_arm_is_not_free(i1 %c, i8 %x, i8 %y) {
  %n = add i8 %x, 3
  %s = select i1 %c, i8 %n, i8 %y
  %r = xor i8 %s, -1
  ret i8 %r
}

; CHECK-LABEL: @difference(
; CHECK-NEXT: sub i8 %y, %x
; CHECK-NEXT: ret
define i8 @difference(i8 %x, i8 %y) {
  %a = xor i8 %x, -1
  %b = xor i8 %y, -1
  %r = sub i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @weights_follow_the_arms(
; CHECK-NEXT: select i1 %c, i8 %y, i8 %x, !prof !0
define i8 @weights_follow_the_arms(i1 %c, i8 %x, i8 %y) {
  %n = xor i1 %c, true
  %r = select i1 %n, i8 %x, i8 %y, !prof !0
  ret i8 %r
}

; CHECK-LABEL: @shared_compare(
; CHECK-NEXT: icmp ugt i8 %x, 8
; CHECK-NEXT: store
; CHECK-NEXT: i8 7, i8 %y
define i8 @shared_compare(i8 %x, i8 %y, ptr %p) {
  %c = icmp ult i8 %x, 9
  %n = xor i1 %c, true
  store i1 %n, ptr %p
  %r = select i1 %c, i8 %y, i8 7
  ret i8 %r
}

; CHECK-LABEL: @compare_escapes(
; CHECK-NEXT: icmp ult
; CHECK-NEXT: store
; CHECK-NEXT: xor
define i1 @compare_escapes(i8 %x, ptr %p) {
  %c = icmp ult i8 %x, 9
  store i1 %c, ptr %p
  %n = xor i1 %c, true
  ret i1 %n
}

; CHECK: !0 = !{!"branch_weights", i32 1, i32 9}
!0 = !{!"branch_weights", i32 9, i32 1}
