; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; What only undemanded bits depend on is dropped.

declare void @use(i8)

; CHECK-LABEL: @bypass(
; CHECK-NEXT: trunc i32 %x to i8
; CHECK-NEXT: ret
define i8 @bypass(i32 %x, i32 %y) {
  %high = shl i32 %y, 8
  %both = or i32 %x, %high
  %low = trunc i32 %both to i8
  ret i8 %low
}

; CHECK-LABEL: @bypass_shared(
; CHECK-NEXT: %set = or i8 %x, 16
; CHECK-NEXT: call
; CHECK-NEXT: shl i8 %x, 4
define i8 @bypass_shared(i8 %x) {
  %set = or i8 %x, 16
  call void @use(i8 %set)
  %low = shl i8 %set, 4
  ret i8 %low
}

; CHECK-LABEL: @shared_is_not_changed(
; CHECK-NEXT: %sum = add i8 %x, 19
; CHECK-NEXT: call
; CHECK-NEXT: and i8 %sum, 15
define i8 @shared_is_not_changed(i8 %x) {
  %sum = add i8 %x, 19
  call void @use(i8 %sum)
  %low = and i8 %sum, 15
  ret i8 %low
}

; CHECK-LABEL: @changed_operand_drops_flags(
; CHECK-NEXT: [[S:%.*]] = add i8 %x, %y
; CHECK-NEXT: and i8 [[S]], 15
define i8 @changed_operand_drops_flags(i8 %x, i8 %y) {
  %masked = and i8 %x, 15
  %sum = add nuw nsw i8 %masked, %y
  %low = and i8 %sum, 15
  ret i8 %low
}

; CHECK-LABEL: @carry_is_demanded(
; CHECK-NEXT: and i8 %x, -2
; CHECK-NEXT: add
define i8 @carry_is_demanded(i8 %x, i8 %y) {
  %masked = and i8 %x, -2
  %sum = add i8 %masked, %y
  %high = lshr i8 %sum, 4
  ret i8 %high
}

; CHECK-LABEL: @all_bits_known(
; CHECK-NEXT: ret i8 0
define i8 @all_bits_known(i8 %x, i8 %y) {
  %small = and i8 %x, 7
  %far = or i8 %y, 4
  %gone = lshr i8 %small, %far
  ret i8 %gone
}

; CHECK-LABEL: @sign_not_demanded(
; CHECK-NEXT: lshr i8 %x, 2
define i8 @sign_not_demanded(i8 %x) {
  %shifted = ashr i8 %x, 2
  %low = and i8 %shifted, 15
  ret i8 %low
}

; CHECK-LABEL: @sign_demanded(
; CHECK-NEXT: ashr i8 %x, 2
define i8 @sign_demanded(i8 %x) {
  %shifted = ashr i8 %x, 2
  %low = and i8 %shifted, 127
  ret i8 %low
}

; CHECK-LABEL: @compare_ignores_low_bits(
; CHECK-NEXT: icmp ult i8 %x, 12
; CHECK-NEXT: ret
define i1 @compare_ignores_low_bits(i8 %x, i8 %y) {
  %low = and i8 %y, 3
  %mixed = xor i8 %x, %low
  %small = icmp ult i8 %mixed, 12
  ret i1 %small
}

; CHECK-LABEL: @half_of_a_funnel(
; CHECK-NEXT: lshr i8 %y, 5
; CHECK-NEXT: ret
define i8 @half_of_a_funnel(i8 %x, i8 %y) {
  %both = call i8 @llvm.fshl.i8(i8 %x, i8 %y, i8 3)
  %low = and i8 %both, 7
  ret i8 %low
}

; CHECK-LABEL: @variable_shift_loses_no_bit(
; CHECK: shl nuw i8 %small, %near
define i8 @variable_shift_loses_no_bit(i8 %x, i8 %n) {
  %small = and i8 %x, 31
  %near = and i8 %n, 3
  %moved = shl i8 %small, %near
  ret i8 %moved
}

; CHECK-LABEL: @variable_shift_may_lose_a_bit(
; CHECK: shl i8 %small, %near
define i8 @variable_shift_may_lose_a_bit(i8 %x, i8 %n) {
  %small = and i8 %x, 63
  %near = and i8 %n, 3
  %moved = shl i8 %small, %near
  ret i8 %moved
}
