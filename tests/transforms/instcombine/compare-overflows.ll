; Overflow checks that are spelled with compares.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

declare void @keep(i16)
declare void @keep_bit(i1)

; CHECK-LABEL: @divides_back(
; CHECK-NEXT: @llvm.umul.with.overflow.i16(i16 %x, i16 %y)
; CHECK-NEXT: extractvalue {{.*}}, 1
; CHECK-NEXT: ret
define i1 @divides_back(i16 %x, i16 %y) {
  %p = mul i16 %x, %y
  %q = udiv i16 %p, %x
  %r = icmp ne i16 %q, %y
  ret i1 %r
}

; CHECK-LABEL: @divides_to_another(
; CHECK: udiv
define i1 @divides_to_another(i16 %x, i16 %y, i16 %z) {
  %p = mul i16 %x, %y
  %q = udiv i16 %p, %x
  %r = icmp ne i16 %q, %z
  ret i1 %r
}

; CHECK-LABEL: @divides_the_greatest(
; CHECK-NEXT: @llvm.umul.with.overflow.i16(i16 %x, i16 %y)
define i1 @divides_the_greatest(i16 %x, i16 %y) {
  %q = udiv i16 -1, %x
  %r = icmp ult i16 %q, %y
  ret i1 %r
}

; CHECK-LABEL: @widened(
; CHECK-NEXT: @llvm.umul.with.overflow.i16(i16 %x, i16 %y)
define i1 @widened(i16 %x, i16 %y) {
  %a = zext i16 %x to i32
  %b = zext i16 %y to i32
  %p = mul i32 %a, %b
  %t = trunc i32 %p to i16
  call void @keep(i16 %t)
  %r = icmp ugt i32 %p, 65535
  ret i1 %r
}

; CHECK-LABEL: @wide_product_in_use(
; CHECK: icmp ugt i32 %p, 65535
define i1 @wide_product_in_use(i16 %x, i16 %y, ptr %out) {
  %a = zext i16 %x to i32
  %b = zext i16 %y to i32
  %p = mul i32 %a, %b
  store i32 %p, ptr %out
  %r = icmp ugt i32 %p, 65535
  ret i1 %r
}

; CHECK-LABEL: @sum_below_operand(
; CHECK-NOT: icmp
; CHECK: ret i1
define i1 @sum_below_operand(i16 %x, i16 %y) {
  %c = call {i16, i1} @llvm.uadd.with.overflow.i16(i16 %x, i16 %y)
  %v = extractvalue {i16, i1} %c, 0
  %o = extractvalue {i16, i1} %c, 1
  call void @keep(i16 %v)
  call void @keep_bit(i1 %o)
  %r = icmp ult i16 %v, %y
  ret i1 %r
}

; CHECK-LABEL: @overflows_or_exceeds(
; CHECK-NEXT: icmp ugt i16 %x, 83
; CHECK-NEXT: ret
define i1 @overflows_or_exceeds(i16 %x) {
  %c = call {i16, i1} @llvm.umul.with.overflow.i16(i16 %x, i16 12)
  %v = extractvalue {i16, i1} %c, 0
  %o = extractvalue {i16, i1} %c, 1
  %b = icmp ugt i16 %v, 1000
  %r = or i1 %o, %b
  ret i1 %r
}

; CHECK-LABEL: @carries_or_exceeds(
; CHECK-NEXT: icmp ugt i16 %x, 988
; CHECK-NEXT: ret
define i1 @carries_or_exceeds(i16 %x) {
  %c = call {i16, i1} @llvm.uadd.with.overflow.i16(i16 %x, i16 12)
  %v = extractvalue {i16, i1} %c, 0
  %o = extractvalue {i16, i1} %c, 1
  %b = icmp ugt i16 %v, 1000
  %r = or i1 %o, %b
  ret i1 %r
}
