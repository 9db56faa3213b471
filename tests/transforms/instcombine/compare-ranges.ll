; A compare with a constant is pulled back through the operation under it.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

declare void @keep(i16)

; CHECK-LABEL: @made_strict(
; CHECK-NEXT: icmp slt i16 %x, 41
define i1 @made_strict(i16 %x) {
  %r = icmp sle i16 %x, 40
  ret i1 %r
}

; CHECK-LABEL: @sum_reaches_the_end(
; CHECK-NEXT: icmp ugt i16 %x, -31
define i1 @sum_reaches_the_end(i16 %x) {
  %s = add i16 %x, 30
  %r = icmp ult i16 %s, 30
  ret i1 %r
}

; CHECK-LABEL: @sum_that_may_wrap(
; CHECK-NEXT: add i16 %x, 30
; CHECK-NEXT: icmp slt i16 %s, 70
define i1 @sum_that_may_wrap(i16 %x) {
  %s = add i16 %x, 30
  %r = icmp slt i16 %s, 70
  ret i1 %r
}

; CHECK-LABEL: @sum_that_cannot_wrap(
; CHECK-NEXT: icmp slt i16 %x, 40
define i1 @sum_that_cannot_wrap(i16 %x) {
  %s = add nsw i16 %x, 30
  %r = icmp slt i16 %s, 70
  ret i1 %r
}

; CHECK-LABEL: @aligned_block(
; CHECK-NEXT: and i16 %x, -16
; CHECK-NEXT: icmp eq i16 %{{.*}}, 48
define i1 @aligned_block(i16 %x) {
  %s = add i16 %x, -48
  %r = icmp ult i16 %s, 16
  ret i1 %r
}

; CHECK-LABEL: @quotient(
; CHECK-NEXT: add i16 %x, -70
; CHECK-NEXT: icmp ult i16 %{{.*}}, 10
define i1 @quotient(i16 %x) {
  %q = udiv i16 %x, 10
  %r = icmp eq i16 %q, 7
  ret i1 %r
}

; CHECK-LABEL: @quotient_in_use(
; CHECK: icmp eq i16 %q, 7
define i1 @quotient_in_use(i16 %x) {
  %q = udiv i16 %x, 10
  call void @keep(i16 %q)
  %r = icmp eq i16 %q, 7
  ret i1 %r
}

; CHECK-LABEL: @negative_divisor(
; CHECK-NEXT: icmp slt i16 %x, -29
define i1 @negative_divisor(i16 %x) {
  %q = sdiv i16 %x, -10
  %r = icmp sgt i16 %q, 2
  ret i1 %r
}

; CHECK-LABEL: @product(
; CHECK-NEXT: icmp ult i16 %x, 8
define i1 @product(i16 %x) {
  %p = mul nuw i16 %x, 7
  %r = icmp ult i16 %p, 50
  ret i1 %r
}

; CHECK-LABEL: @product_that_may_wrap(
; CHECK-NEXT: mul i16 %x, 7
; CHECK-NEXT: icmp ult i16 %p, 50
define i1 @product_that_may_wrap(i16 %x) {
  %p = mul i16 %x, 7
  %r = icmp ult i16 %p, 50
  ret i1 %r
}

; CHECK-LABEL: @saturated(
; CHECK-NEXT: icmp ugt i16 %x, -11
define i1 @saturated(i16 %x) {
  %s = call i16 @llvm.uadd.sat.i16(i16 %x, i16 9)
  %r = icmp eq i16 %s, -1
  ret i1 %r
}

; CHECK-LABEL: @shift_amount(
; CHECK-NEXT: icmp eq i16 %x, 5
define i1 @shift_amount(i16 %x) {
  %s = shl i16 3, %x
  %r = icmp eq i16 %s, 96
  ret i1 %r
}

; CHECK-LABEL: @sharpened_by_a_branch(
; CHECK: icmp eq i16 %x, 21
define i1 @sharpened_by_a_branch(i16 %x) {
  %c = icmp ugt i16 %x, 20
  br i1 %c, label %yes, label %no
no:
  ret i1 true
yes:
  %r = icmp ult i16 %x, 22
  ret i1 %r
}

; CHECK-LABEL: @same_sign(
; CHECK: icmp samesign ult i16 %a, %b
define i1 @same_sign(i16 %x, i16 %y) {
  %a = lshr i16 %x, 1
  %b = and i16 %y, 900
  %r = icmp slt i16 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @one_sign_unknown(
; CHECK: icmp s{{[lg]}}t i16
define i1 @one_sign_unknown(i16 %x, i16 %y) {
  %b = and i16 %y, 900
  %r = icmp slt i16 %x, %b
  ret i1 %r
}

; CHECK-LABEL: @minimum_stays_whole(
; CHECK: @llvm.smin.i16(i16 %q, i16 5)
define i16 @minimum_stays_whole(i16 %x) {
  %q = sdiv i16 %x, 3
  %c = icmp slt i16 %q, 5
  %m = select i1 %c, i16 %q, i16 5
  ret i16 %m
}
