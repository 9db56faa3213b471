; The with.overflow intrinsics.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @result_only(
; CHECK-NEXT: mul i8 %x, %y
; CHECK-NEXT: ret
define i8 @result_only(i8 %x, i8 %y) {
  %p = call {i8, i1} @llvm.smul.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue {i8, i1} %p, 0
  ret i8 %v
}

; CHECK-LABEL: @borrow_only(
; CHECK-NEXT: icmp ult i8 %x, %y
; CHECK-NEXT: ret
define i1 @borrow_only(i8 %x, i8 %y) {
  %p = call {i8, i1} @llvm.usub.with.overflow.i8(i8 %x, i8 %y)
  %o = extractvalue {i8, i1} %p, 1
  ret i1 %o
}

; CHECK-LABEL: @carry_only(
; CHECK-NEXT: uadd.with.overflow
define i1 @carry_only(i8 %x, i8 %y) {
  %p = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 %y)
  %o = extractvalue {i8, i1} %p, 1
  ret i1 %o
}

; CHECK-LABEL: @constant_factor(
; CHECK-NEXT: add i8 %x, -43
; CHECK-NEXT: icmp ult i8 {{.*}}, -85
; CHECK-NEXT: ret
define i1 @constant_factor(i8 %x, i8 %y) {
  %p = call {i8, i1} @llvm.smul.with.overflow.i8(i8 %x, i8 -3)
  %o = extractvalue {i8, i1} %p, 1
  ret i1 %o
}

; CHECK-LABEL: @never(
; CHECK-NEXT: ret i1 false
define i1 @never(i8 %x, i8 %y) {
  %a = and i8 %x, 63
  %p = call {i8, i1} @llvm.sadd.with.overflow.i8(i8 %a, i8 64)
  %o = extractvalue {i8, i1} %p, 1
  ret i1 %o
}

; CHECK-LABEL: @saturates(
; CHECK-NEXT: @llvm.uadd.sat.i8(i8 %x, i8 %y)
; CHECK-NEXT: ret
define i8 @saturates(i8 %x, i8 %y) {
  %p = call {i8, i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue {i8, i1} %p, 0
  %o = extractvalue {i8, i1} %p, 1
  %r = select i1 %o, i8 -1, i8 %v
  ret i8 %r
}

; CHECK-LABEL: @saturates_signed(
; CHECK-NEXT: @llvm.sadd.sat.i8(i8 %x, i8 %y)
; CHECK-NEXT: ret
define i8 @saturates_signed(i8 %x, i8 %y) {
  %p = call {i8, i1} @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue {i8, i1} %p, 0
  %o = extractvalue {i8, i1} %p, 1
  %n = icmp slt i8 %x, 0
  %l = select i1 %n, i8 -128, i8 127
  %r = select i1 %o, i8 %l, i8 %v
  ret i8 %r
}

; CHECK-LABEL: @wrong_limits(
; CHECK-NEXT: ssub.with.overflow
define i8 @wrong_limits(i8 %x, i8 %y) {
  %p = call {i8, i1} @llvm.ssub.with.overflow.i8(i8 %x, i8 %y)
  %v = extractvalue {i8, i1} %p, 0
  %o = extractvalue {i8, i1} %p, 1
  %n = icmp slt i8 %y, 0
  %l = select i1 %n, i8 -128, i8 127
  %r = select i1 %o, i8 %l, i8 %v
  ret i8 %r
}

; CHECK-LABEL: @wide_product(
; CHECK-NEXT: umul.with.overflow.i8(i8 %x, i8 %y)
; CHECK-NEXT: extractvalue
; CHECK-NEXT: ret
define i1 @wide_product(i8 %x, i8 %y) {
  %a = zext i8 %x to i16
  %b = zext i8 %y to i16
  %m = mul i16 %a, %b
  %o = icmp ugt i16 %m, 255
  ret i1 %o
}

; CHECK-LABEL: @other_bound(
; CHECK-NEXT: zext
; CHECK-NEXT: zext
; CHECK-NEXT: mul
define i1 @other_bound(i8 %x, i8 %y) {
  %a = zext i8 %x to i16
  %b = zext i8 %y to i16
  %m = mul i16 %a, %b
  %o = icmp ugt i16 %m, 256
  ret i1 %o
}
