; What a condition says about the arms, and operations that sink into them.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @flag_is_dropped(
; CHECK-NEXT: add i8 %x, 1
; CHECK-NEXT: ret
define i8 @flag_is_dropped(i8 %x, i8 %y) {
  %c = icmp eq i8 %x, 127
  %s = add nsw i8 %x, 1
  %r = select i1 %c, i8 -128, i8 %s
  ret i8 %r
}

; CHECK-LABEL: @constant_in_arm(
; CHECK-NEXT: icmp
; CHECK-NEXT: sub i8 5, %y
; CHECK-NEXT: select
define i8 @constant_in_arm(i8 %x, i8 %y, i8 %z) {
  %c = icmp eq i8 %x, 5
  %s = sub i8 %x, %y
  %r = select i1 %c, i8 %s, i8 %z
  ret i8 %r
}

; CHECK-LABEL: @inner_select(
; CHECK-NEXT: icmp ult i8 %x, 5
; CHECK-NEXT: select i1 %c, i8 %y, i8 %z
define i8 @inner_select(i8 %x, i8 %y, i8 %z) {
  %c = icmp ult i8 %x, 5
  %d = icmp ult i8 %x, 9
  %s = select i1 %d, i8 %y, i8 1
  %r = select i1 %c, i8 %s, i8 %z
  ret i8 %r
}

; CHECK-LABEL: @sinks(
; CHECK-NEXT: mul i8 %x, 7
; CHECK-NEXT: i8 28
; CHECK-NEXT: ret
define i8 @sinks(i1 %c, i8 %x) {
  %s = select i1 %c, i8 %x, i8 4
  %r = mul i8 %s, 7
  ret i8 %r
}

; The division would run for an x of zero.
; CHECK-LABEL: @divisor(
; CHECK-NEXT: select
; CHECK-NEXT: udiv i8 100, %s
define i8 @divisor(i1 %c, i8 %x) {
  %s = select i1 %c, i8 %x, i8 5
  %r = udiv i8 100, %s
  ret i8 %r
}

; CHECK-LABEL: @commuted(
; CHECK-NEXT: mul i8 %x, %y
; CHECK-NEXT: ret
define i8 @commuted(i1 %c, i8 %x, i8 %y) {
  %a = select i1 %c, i8 %x, i8 %y
  %b = select i1 %c, i8 %y, i8 %x
  %r = mul i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @does_not_commute(
; CHECK-NEXT: select
; CHECK-NEXT: select
; CHECK-NEXT: shl
define i8 @does_not_commute(i1 %c, i8 %x, i8 %y) {
  %a = select i1 %c, i8 %x, i8 %y
  %b = select i1 %c, i8 %y, i8 %x
  %r = shl i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @clamp(
; CHECK-NEXT: @llvm.umin.i32(i32 %x, i32 255)
; CHECK-NEXT: trunc
; CHECK-NEXT: ret
define i8 @clamp(i32 %x) {
  %c = icmp ugt i32 %x, 255
  %t = trunc i32 %x to i8
  %r = select i1 %c, i8 -1, i8 %t
  ret i8 %r
}

; CHECK-LABEL: @no_clamp(
; CHECK-NEXT: icmp
; CHECK-NEXT: trunc
; CHECK-NEXT: select
define i8 @no_clamp(i32 %x) {
  %c = icmp ugt i32 %x, 255
  %t = trunc i32 %x to i8
  %r = select i1 %c, i8 7, i8 %t
  ret i8 %r
}

; CHECK-LABEL: @count_range(
; CHECK-NEXT: call range(i8 0, 9) i8 @llvm.ctpop
define i8 @count_range(i8 %x) {
  %r = call i8 @llvm.ctpop.i8(i8 %x)
  ret i8 %r
}

; Two values that are equal under the condition must not replace each other for ever.
; CHECK-LABEL: @equal_clamps(
; CHECK-NEXT: smax
; CHECK-NEXT: and
; CHECK-NEXT: icmp
; CHECK-NEXT: select
define i8 @equal_clamps(i8 %x) {
  %m = call i8 @llvm.smax.i8(i8 %x, i8 0)
  %b = and i8 %m, 15
  %c = icmp eq i8 %x, %b
  %r = select i1 %c, i8 %m, i8 0
  ret i8 %r
}
