; A select goes if one arm is right on both sides of its condition.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

; CHECK-LABEL: @neutral_operand(
; CHECK-NEXT: %s = add nsw
; CHECK-NEXT: ret i8 %s
define i8 @neutral_operand(i8 %x, i8 %y) {
  %c = icmp eq i8 %x, 0
  %s = add nsw i8 %y, %x
  %r = select i1 %c, i8 %y, i8 %s
  ret i8 %r
}

; The product is poison if y is, and the select hides that.
; CHECK-LABEL: @absorbing_operand(
; CHECK-NEXT: icmp
; CHECK-NEXT: mul
; CHECK-NEXT: select
define i8 @absorbing_operand(i8 %x, i8 %y) {
  %c = icmp eq i8 %x, 0
  %m = mul i8 %x, %y
  %r = select i1 %c, i8 0, i8 %m
  ret i8 %r
}

; CHECK-LABEL: @absorbing_operand_defined(
; CHECK-NEXT: %m = mul
; CHECK-NEXT: ret i8 %m
define i8 @absorbing_operand_defined(i8 %x, i8 noundef %y) {
  %c = icmp eq i8 %x, 0
  %m = mul i8 %x, %y
  %r = select i1 %c, i8 0, i8 %m
  ret i8 %r
}

; instsimplify may not drop the flag.
; CHECK-LABEL: @overflow_at_the_guard(
; CHECK-NEXT: icmp
; CHECK-NEXT: add nsw
; CHECK-NEXT: select
define i8 @overflow_at_the_guard(i8 %x, i8 %y) {
  %c = icmp eq i8 %x, 127
  %s = add nsw i8 %x, 1
  %r = select i1 %c, i8 -128, i8 %s
  ret i8 %r
}

; Equal pointers need not reach the same object.
; CHECK-LABEL: @pointers(
; CHECK-NEXT: icmp
; CHECK-NEXT: select
define ptr @pointers(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}

; Lanes that move are not guarded by their own compare.
; CHECK-LABEL: @across_lanes(
; CHECK-NEXT: icmp
; CHECK-NEXT: shufflevector
; CHECK-NEXT: select
define <2 x i8> @across_lanes(<2 x i8> %x) {
  %c = icmp eq <2 x i8> %x, zeroinitializer
  %s = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %r = select <2 x i1> %c, <2 x i8> zeroinitializer, <2 x i8> %s
  ret <2 x i8> %r
}

; CHECK-LABEL: @normal_number(
; CHECK-NEXT: ret float 6.0
define float @normal_number(float %x) {
  %c = fcmp oeq float %x, 3.0
  %s = fmul float %x, 2.0
  %r = select i1 %c, float %s, float 6.0
  ret float %r
}

; CHECK-LABEL: @signed_zeros(
; CHECK-NEXT: fcmp
; CHECK-NEXT: select
define float @signed_zeros(float %x) {
  %c = fcmp oeq float %x, 0.0
  %r = select i1 %c, float %x, float 0.0
  ret float %r
}

; CHECK-LABEL: @subset(
; CHECK-NEXT: %o = or
; CHECK-NEXT: ret i8 %o
define i8 @subset(i8 %x, i8 %y) {
  %a = and i8 %x, %y
  %c = icmp ne i8 %a, %y
  %o = or i8 %x, %y
  %r = select i1 %c, i8 %o, i8 %x
  ret i8 %r
}

; CHECK-LABEL: @subset_disjoint(
; CHECK-NEXT: and
; CHECK-NEXT: icmp
; CHECK-NEXT: or disjoint
; CHECK-NEXT: select
define i8 @subset_disjoint(i8 %x, i8 %y) {
  %a = and i8 %x, %y
  %c = icmp ne i8 %a, %y
  %o = or disjoint i8 %x, %y
  %r = select i1 %c, i8 %o, i8 %x
  ret i8 %r
}

; CHECK-LABEL: @bit_is_clear(
; CHECK-NEXT: %m = and
; CHECK-NEXT: ret i8 %m
define i8 @bit_is_clear(i8 %x, i8 %y) {
  %a = and i8 %x, 16
  %c = icmp eq i8 %a, 0
  %m = and i8 %x, -17
  %r = select i1 %c, i8 %x, i8 %m
  ret i8 %r
}

; CHECK-LABEL: @other_bit_is_clear(
; CHECK-NEXT: and
; CHECK-NEXT: icmp
; CHECK-NEXT: and
; CHECK-NEXT: select
define i8 @other_bit_is_clear(i8 %x, i8 %y) {
  %a = and i8 %x, 8
  %c = icmp eq i8 %a, 0
  %m = and i8 %x, -17
  %r = select i1 %c, i8 %x, i8 %m
  ret i8 %r
}

; CHECK-LABEL: @order_is_known(
; CHECK-NEXT: %m = call
; CHECK-NEXT: ret i8 %m
define i8 @order_is_known(i8 %x, i8 %y) {
  %c = icmp ult i8 %x, %y
  %m = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %r = select i1 %c, i8 %x, i8 %m
  ret i8 %r
}

; CHECK-LABEL: @other_order_is_known(
; CHECK-NEXT: icmp
; CHECK-NEXT: call
; CHECK-NEXT: select
define i8 @other_order_is_known(i8 %x, i8 %y) {
  %c = icmp slt i8 %x, %y
  %m = call i8 @llvm.umin.i8(i8 %x, i8 %y)
  %r = select i1 %c, i8 %x, i8 %m
  ret i8 %r
}

; CHECK-LABEL: @compare_of_both_arms(
; CHECK-NEXT: ret i1 %c
define i1 @compare_of_both_arms(i1 %c) {
  %s = select i1 %c, i8 9, i8 3
  %r = icmp ugt i8 %s, 5
  ret i1 %r
}
