; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; An expression is computed in the type that it is cast to.

target datalayout = "n8:16:32:64"

; CHECK-LABEL: @narrow(
; CHECK-NEXT: [[P:%.*]] = mul i8 %x, %y
; CHECK-NEXT: add i8 [[P]], 44
; CHECK-NEXT: ret
define i8 @narrow(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %p = mul nsw i32 %a, %b
  %s = add nsw i32 %p, 300
  %t = trunc i32 %s to i8
  ret i8 %t
}

; CHECK-LABEL: @narrow_shift(
; CHECK-NEXT: [[M:%.*]] = and i8 %n, 7
; CHECK-NEXT: lshr i8 %x, [[M]]
; CHECK-NEXT: ret
define i8 @narrow_shift(i8 %x, i8 %n) {
  %a = zext i8 %x to i32
  %m = and i8 %n, 7
  %b = zext i8 %m to i32
  %s = lshr i32 %a, %b
  %t = trunc i32 %s to i8
  ret i8 %t
}

; CHECK-LABEL: @amount_may_be_too_large(
; CHECK: lshr i32
define i8 @amount_may_be_too_large(i8 %x, i8 %n) {
  %a = zext i8 %x to i32
  %b = zext i8 %n to i32
  %s = lshr i32 %a, %b
  %t = trunc i32 %s to i8
  ret i8 %t
}

; CHECK-LABEL: @carry_is_shifted_in(
; CHECK: lshr i32
define i8 @carry_is_shifted_in(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %s = add i32 %a, %b
  %h = lshr i32 %s, 1
  %t = trunc i32 %h to i8
  ret i8 %t
}

; CHECK-LABEL: @widen(
; CHECK-NEXT: [[S:%.*]] = add i32 %x, %y
; CHECK-NEXT: and i32 [[S]], 255
; CHECK-NEXT: ret
define i32 @widen(i32 %x, i32 %y) {
  %a = trunc i32 %x to i8
  %b = trunc i32 %y to i8
  %s = add nuw i8 %a, %b
  %z = zext i8 %s to i32
  ret i32 %z
}

; CHECK-LABEL: @widen_clears_shifted_in_bits(
; CHECK-NEXT: [[S:%.*]] = lshr i32 %x, 3
; CHECK-NEXT: and i32 [[S]], 31
; CHECK-NEXT: ret
define i32 @widen_clears_shifted_in_bits(i32 %x) {
  %a = trunc i32 %x to i8
  %s = lshr i8 %a, 3
  %z = zext i8 %s to i32
  ret i32 %z
}

; CHECK-LABEL: @not_to_a_foreign_width(
; CHECK: add i8
define i33 @not_to_a_foreign_width(i33 %x, i33 %y) {
  %a = trunc i33 %x to i8
  %b = trunc i33 %y to i8
  %s = add i8 %a, %b
  %z = zext i8 %s to i33
  ret i33 %z
}
