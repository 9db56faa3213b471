; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s
; Integer arithmetic that comes to a constant, or to a value that is already there.

; CHECK-LABEL: @all_but_one_term_cancel(
; CHECK-NEXT: ret i8 %y
define i8 @all_but_one_term_cancel(i8 %x, i8 %y) {
  %a = shl i8 %x, 1
  %b = add i8 %a, %y
  %c = sub i8 %b, %x
  %d = sub i8 %c, %x
  ret i8 %d
}

; CHECK-LABEL: @two_terms_remain(
; CHECK: ret i8 %c
define i8 @two_terms_remain(i8 %x, i8 %y) {
  %a = shl i8 %x, 1
  %b = add i8 %a, %y
  %c = sub i8 %b, %x
  ret i8 %c
}

; CHECK-LABEL: @one_lane_divides_by_zero(
; CHECK-NEXT: ret <2 x i8> poison
define <2 x i8> @one_lane_divides_by_zero(<2 x i8> %x) {
  %q = udiv <2 x i8> %x, <i8 3, i8 0>
  ret <2 x i8> %q
}

; CHECK-LABEL: @no_lane_divides_by_zero(
; CHECK-NEXT: udiv
define <2 x i8> @no_lane_divides_by_zero(<2 x i8> %x) {
  %q = udiv <2 x i8> %x, <i8 3, i8 1>
  ret <2 x i8> %q
}

; CHECK-LABEL: @lowest_bit_is_small(
; CHECK-NEXT: ret i1 false
define i1 @lowest_bit_is_small(i8 %x) {
  %v = or i8 %x, 4
  %n = sub i8 0, %v
  %bit = and i8 %v, %n
  %c = icmp ugt i8 %bit, 7
  ret i1 %c
}

; CHECK-LABEL: @lowest_bit_may_be_large(
; CHECK: ret i1 %c
define i1 @lowest_bit_may_be_large(i8 %x) {
  %v = or i8 %x, 8
  %n = sub i8 0, %v
  %bit = and i8 %v, %n
  %c = icmp ugt i8 %bit, 7
  ret i1 %c
}

; CHECK-LABEL: @second_bit_of_square(
; CHECK-NEXT: ret i8 0
define i8 @second_bit_of_square(i8 %x) {
  %square = mul i8 %x, %x
  %bit = and i8 %square, 2
  ret i8 %bit
}
