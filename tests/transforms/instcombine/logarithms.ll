; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; Multiplying or dividing by a computed power of two is a shift.

; CHECK-LABEL: @divide(
; CHECK-NEXT: [[N:%.*]] = add i8 %n, 2
; CHECK-NEXT: lshr exact i8 %x, [[N]]
; CHECK-NEXT: ret
define i8 @divide(i8 %x, i8 %n) {
  %p = shl i8 4, %n
  %q = udiv exact i8 %x, %p
  ret i8 %q
}

; CHECK-LABEL: @multiply_by_choice(
; CHECK-NEXT: [[N:%.*]] = select i1 %c, i8 1, i8 7
; CHECK-NEXT: shl i8 %x, [[N]]
; CHECK-NEXT: ret
define i8 @multiply_by_choice(i8 %x, i1 %c) {
  %p = select i1 %c, i8 2, i8 -128
  %q = mul nsw i8 %x, %p
  ret i8 %q
}

; CHECK-LABEL: @factor_may_be_zero(
; CHECK-NEXT: shl i8 4, %n
; CHECK-NEXT: mul i8
define i8 @factor_may_be_zero(i8 %x, i8 %n) {
  %p = shl i8 4, %n
  %q = mul i8 %x, %p
  ret i8 %q
}

; CHECK-LABEL: @no_power(
; CHECK-NEXT: select
; CHECK-NEXT: udiv
define i8 @no_power(i8 %x, i1 %c) {
  %p = select i1 %c, i8 2, i8 3
  %q = udiv i8 %x, %p
  ret i8 %q
}
