; Two tests of the same values become one.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @between(
; CHECK-NEXT: add i16 %x, -48
; CHECK-NEXT: icmp ult i16 %{{.*}}, 10
; CHECK-NEXT: ret
define i1 @between(i16 %x) {
  %a = icmp sgt i16 %x, 47
  %b = icmp slt i16 %x, 58
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; CHECK-LABEL: @two_runs(
; CHECK: or i1 %a, %b
define i1 @two_runs(i16 %x) {
  %a = icmp eq i16 %x, 9
  %b = icmp eq i16 %x, 20
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @either_case(
; CHECK-NEXT: and i16 %x, -33
; CHECK-NEXT: icmp eq i16 %{{.*}}, 69
; CHECK-NEXT: ret
define i1 @either_case(i16 %x) {
  %a = icmp eq i16 %x, 69
  %b = icmp eq i16 %x, 101
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @orders(
; CHECK-NEXT: icmp sle i16 %x, %y
; CHECK-NEXT: ret
define i1 @orders(i16 %x, i16 %y) {
  %a = icmp slt i16 %x, %y
  %b = icmp eq i16 %y, %x
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @orders_of_two_signs(
; CHECK: or i1 %a, %b
define i1 @orders_of_two_signs(i16 %x, i16 %y) {
  %a = icmp slt i16 %x, %y
  %b = icmp ugt i16 %x, %y
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @bits(
; CHECK-NEXT: and i16 %x, -32756
; CHECK-NEXT: icmp eq i16 %{{.*}}, -32764
; CHECK-NEXT: ret
define i1 @bits(i16 %x) {
  %m = and i16 %x, 12
  %a = icmp eq i16 %m, 4
  %b = icmp slt i16 %x, 0
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @some_bit_of_each(
; CHECK: and i1 %a, %b
define i1 @some_bit_of_each(i16 %x) {
  %m = and i16 %x, 12
  %a = icmp ne i16 %m, 0
  %n = and i16 %x, 96
  %b = icmp ne i16 %n, 0
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @across_another_condition(
; CHECK-NEXT: [[T:%.*]] = icmp eq i16 %x, 5
; CHECK-NEXT: select i1 [[T]], i1 %c, i1 false
define i1 @across_another_condition(i16 %x, i1 %c) {
  %a = icmp ugt i16 %x, 4
  %g = select i1 %a, i1 %c, i1 false
  %b = icmp ult i16 %x, 6
  %r = and i1 %g, %b
  ret i1 %r
}

; CHECK-LABEL: @exactly_one(
; CHECK-NEXT: icmp eq i16 %x, 11
; CHECK-NEXT: ret
define i1 @exactly_one(i16 %x) {
  %a = icmp ugt i16 %x, 10
  %b = icmp ugt i16 %x, 11
  %r = xor i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @both_zero(
; CHECK-NEXT: or i16 %x, %y
define i1 @both_zero(i16 %x, i16 %y) {
  %a = icmp eq i16 %x, 0
  %b = icmp eq i16 %y, 0
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @both_zero_hides_poison(
; CHECK: select i1 %a, i1 %b, i1 false
define i1 @both_zero_hides_poison(i16 %x, i16 %y) {
  %a = icmp eq i16 %x, 0
  %b = icmp eq i16 %y, 0
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; CHECK-LABEL: @both_zero_apart(
; CHECK-NEXT: or i16 %x, %y
define i1 @both_zero_apart(i16 %x, i16 %y, i1 %c) {
  %a = icmp eq i16 %x, 0
  %g = and i1 %a, %c
  %b = icmp eq i16 %y, 0
  %r = and i1 %g, %b
  ret i1 %r
}

; CHECK-LABEL: @apart_hides_poison(
; CHECK: icmp eq i16 %y, 0
define i1 @apart_hides_poison(i16 %x, i16 %y, i1 %c) {
  %a = icmp eq i16 %x, 0
  %g = and i1 %a, %c
  %b = icmp eq i16 %y, 0
  %r = select i1 %g, i1 %b, i1 false
  ret i1 %r
}

; CHECK-LABEL: @index_check(
; CHECK: icmp ult i16 %x, %n
; CHECK-NEXT: ret
define i1 @index_check(i16 %x, i16 %y) {
  %n = and i16 %y, 255
  %a = icmp sge i16 %x, 0
  %b = icmp slt i16 %x, %n
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @bound_may_be_negative(
; CHECK: and i1 %a, %b
define i1 @bound_may_be_negative(i16 %x, i16 %y) {
  %a = icmp sge i16 %x, 0
  %b = icmp slt i16 %x, %y
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @fields(
; CHECK-NEXT: icmp eq i16 %x, %y
; CHECK-NEXT: ret
define i1 @fields(i16 %x, i16 %y) {
  %xl = trunc i16 %x to i8
  %yl = trunc i16 %y to i8
  %xs = lshr i16 %x, 8
  %ys = lshr i16 %y, 8
  %xh = trunc i16 %xs to i8
  %yh = trunc i16 %ys to i8
  %a = icmp eq i8 %xl, %yl
  %b = icmp eq i8 %xh, %yh
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @differences(
; CHECK-NEXT: icmp eq i16 %x, %y
; CHECK-NEXT: icmp eq i16 %u, %v
; CHECK-NEXT: and i1
define i1 @differences(i16 %x, i16 %y, i16 %u, i16 %v) {
  %a = xor i16 %x, %y
  %b = sub i16 %u, %v
  %o = or i16 %a, %b
  %r = icmp eq i16 %o, 0
  ret i1 %r
}

; CHECK-LABEL: @low_mask(
; CHECK: icmp ule i16 %x, %m
define i1 @low_mask(i16 %x, i16 %y) {
  %m = lshr i16 -1, %y
  %k = and i16 %x, %m
  %r = icmp eq i16 %k, %x
  ret i1 %r
}

; CHECK-LABEL: @mask_with_a_gap(
; CHECK: icmp eq i16 %k, %x
define i1 @mask_with_a_gap(i16 %x, i16 %y) {
  %m = lshr i16 -3, %y
  %k = and i16 %x, %m
  %r = icmp eq i16 %k, %x
  ret i1 %r
}
