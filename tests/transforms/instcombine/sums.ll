; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; Like terms are collected where that saves an instruction.

declare void @use(i8)

; CHECK-LABEL: @like_terms(
; CHECK-NEXT: mul i8 %u, 14
; CHECK-NEXT: mul i8 %w, -9
; CHECK-NEXT: add i8
; CHECK-NEXT: ret
define i8 @like_terms(i8 %u, i8 %w) {
  %sum = add i8 %u, %w
  %left = mul i8 %u, 23
  %right = mul i8 %sum, 9
  %out = sub i8 %left, %right
  ret i8 %out
}

; CHECK-LABEL: @constants_meet(
; CHECK-NEXT: [[S:%.*]] = add i8 %x, %y
; CHECK-NEXT: add i8 [[S]], 7
; CHECK-NEXT: ret
define i8 @constants_meet(i8 %x, i8 %y) {
  %a = add nsw i8 %x, 3
  %b = add nsw i8 %a, %y
  %c = add nsw i8 %b, 4
  ret i8 %c
}

; CHECK-LABEL: @not_is_linear(
; CHECK-NEXT: sub i8 %y, %x
; CHECK-NEXT: ret
define i8 @not_is_linear(i8 %x, i8 %y) {
  %n = xor i8 %x, -1
  %a = add i8 %n, %y
  %b = add i8 %a, 1
  ret i8 %b
}

; CHECK-LABEL: @nothing_saved(
; CHECK-NEXT: %a = add nsw i8 %x, %y
; CHECK-NEXT: %b = add nsw i8 %a, %z
define i8 @nothing_saved(i8 %x, i8 %y, i8 %z) {
  %a = add nsw i8 %x, %y
  %b = add nsw i8 %a, %z
  ret i8 %b
}

; CHECK-LABEL: @shared_part_stays(
; CHECK: %b = add i8 %a, %x
define i8 @shared_part_stays(i8 %x, i8 %y) {
  %a = add i8 %x, %y
  call void @use(i8 %a)
  %b = add i8 %a, %x
  ret i8 %b
}

; CHECK-LABEL: @plain_or_is_no_sum(
; CHECK-NEXT: %a = or i8 %x, %y
; CHECK-NEXT: add
; CHECK-NEXT: sub
define i8 @plain_or_is_no_sum(i8 %x, i8 %y, i8 %z) {
  %a = or i8 %x, %y
  %b = add i8 %a, %z
  %c = sub i8 %b, %x
  ret i8 %c
}
