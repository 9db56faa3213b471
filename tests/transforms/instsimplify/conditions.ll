; Compares that are decided, and conditions that decide each other.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

; CHECK-LABEL: @masked_at_most(
; CHECK-NEXT: ret i1 true
define i1 @masked_at_most(i16 %x, i16 %y) {
  %m = and i16 %x, %y
  %r = icmp ule i16 %m, %x
  ret i1 %r
}

; CHECK-LABEL: @masked_signed(
; CHECK: icmp sle
define i1 @masked_signed(i16 %x, i16 %y) {
  %m = and i16 %x, %y
  %r = icmp sle i16 %m, %x
  ret i1 %r
}

; CHECK-LABEL: @neighbours_differ_in_parity(
; CHECK-NEXT: ret i1 false
define i1 @neighbours_differ_in_parity(i16 %x) {
  %n = add i16 %x, 1
  %d = xor i16 %n, %x
  %r = icmp eq i16 %d, 6
  ret i1 %r
}

; CHECK-LABEL: @implied(
; CHECK-NEXT: %a = icmp ult i16 %x, 5
; CHECK-NEXT: ret i1 %a
define i1 @implied(i16 %x) {
  %a = icmp ult i16 %x, 5
  %b = icmp slt i16 %x, 90
  %r = and i1 %b, %a
  ret i1 %r
}

; CHECK-LABEL: @second_may_be_poison(
; CHECK: select i1 %a, i1 %b, i1 false
define i1 @second_may_be_poison(i16 %x) {
  %a = icmp ult i16 %x, 90
  %s = add nuw i16 %x, -6
  %b = icmp ne i16 %s, -1
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; CHECK-LABEL: @difference(
; CHECK-NEXT: ret i1 false
define i1 @difference(i16 %x, i16 %y) {
  %d = sub i16 %x, %y
  %a = icmp eq i16 %d, 0
  %b = icmp slt i16 %y, %x
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @one_carry(
; CHECK-NEXT: ret i1 true
define i1 @one_carry(i16 %x, i16 %y) {
  %s = add i16 %x, %y
  %a = icmp ult i16 %s, %x
  %b = icmp uge i16 %s, %y
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @ordered_difference(
; CHECK: ret i1 true
define i1 @ordered_difference(i16 %x, i16 %y) {
  %c = icmp sgt i16 %x, %y
  call void @llvm.assume(i1 %c)
  %d = sub nsw i16 %x, %y
  %r = icmp sgt i16 %d, 0
  ret i1 %r
}

; CHECK-LABEL: @difference_may_wrap(
; CHECK: ret i1 %r
define i1 @difference_may_wrap(i16 %x, i16 %y) {
  %c = icmp sgt i16 %x, %y
  call void @llvm.assume(i1 %c)
  %d = sub i16 %x, %y
  %r = icmp sgt i16 %d, 0
  ret i1 %r
}

; CHECK-LABEL: @absolute(
; CHECK-NEXT: ret i1 true
define i1 @absolute(i16 %x) {
  %c = icmp slt i16 %x, 0
  %n = sub nsw i16 0, %x
  %a = select i1 %c, i16 %n, i16 %x
  %r = icmp sge i16 %a, 0
  ret i1 %r
}

; CHECK-LABEL: @absolute_may_wrap(
; CHECK: ret i1 %r
define i1 @absolute_may_wrap(i16 %x) {
  %c = icmp slt i16 %x, 0
  %n = sub i16 0, %x
  %a = select i1 %c, i16 %n, i16 %x
  %r = icmp sge i16 %a, 0
  ret i1 %r
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT: ret <2 x i1> <i1 false, i1 true>
define <2 x i1> @lanes(<2 x i4> %x) {
  %w = zext <2 x i4> %x to <2 x i16>
  %r = icmp slt <2 x i16> %w, <i16 -3, i16 16>
  ret <2 x i1> %r
}
