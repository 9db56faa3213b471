; What front ends and libraries write for checked products, alignment, variants and comparators.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

target datalayout = "e-n8:16:32:64"

@magic = constant [4 x i8] c"\01\02\03\04"

declare i32 @memcmp(ptr, ptr, i64)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4, !2}

; CHECK-LABEL: @guard_becomes_freeze(
; CHECK-NEXT: freeze i8 %n
; CHECK: ret i1 %o
define i1 @guard_becomes_freeze(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp ne i8 %size, 0
  %r = select i1 %g, i1 %o, i1 false
  ret i1 %r
}

; CHECK-LABEL: @opposite_guard_becomes_freeze(
; CHECK-NEXT: freeze i8 %size
; CHECK: ret i1 %fits
define i1 @opposite_guard_becomes_freeze(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %fits = xor i1 %o, true
  %g = icmp eq i8 %n, 0
  %r = select i1 %g, i1 true, i1 %fits
  ret i1 %r
}

; CHECK-LABEL: @guard_of_another_value(
; CHECK: select i1 %g
define i1 @guard_of_another_value(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp ne i8 %other, 0
  %r = select i1 %g, i1 %o, i1 false
  ret i1 %r
}

; CHECK-LABEL: @guard_against_another_number(
; CHECK: select i1 %g
define i1 @guard_against_another_number(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp ne i8 %n, 9
  %r = select i1 %g, i1 %o, i1 false
  ret i1 %r
}

; CHECK-LABEL: @zero_or_overflow(
; CHECK: select i1 %g
define i1 @zero_or_overflow(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp eq i8 %n, 0
  %r = select i1 %g, i1 true, i1 %o
  ret i1 %r
}

; CHECK-LABEL: @scope_at_work(
; CHECK-NEXT: scope.decl
define void @scope_at_work(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 1, ptr %p, !alias.scope !0
  store i8 2, ptr %q, !noalias !0
  ret void
}

; CHECK-LABEL: @scope_only_entered(
; CHECK-NEXT: store
define void @scope_only_entered(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 1, ptr %p, !alias.scope !0
  store i8 2, ptr %q, !noalias !3
  ret void
}

; CHECK-LABEL: @scope_only_avoided(
; CHECK-NEXT: store
define void @scope_only_avoided(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i8 2, ptr %q, !noalias !0
  ret void
}

; CHECK-LABEL: @few_zeros(
; CHECK-NEXT: @llvm.ctpop.i16(i16 %x)
; CHECK-NEXT: ugt i16 %{{.*}}, 11
define i1 @few_zeros(i16 %x) {
  %n = xor i16 %x, -1
  %z = call i16 @llvm.ctpop.i16(i16 %n)
  %r = icmp ult i16 %z, 5
  ret i1 %r
}

; CHECK-LABEL: @zeros_plus(
; CHECK-NEXT: @llvm.ctpop.i16(i16 %x)
; CHECK-NEXT: i16 19,
define i16 @zeros_plus(i16 %x) {
  %n = xor i16 %x, -1
  %z = call i16 @llvm.ctpop.i16(i16 %n)
  %r = add i16 %z, 3
  ret i16 %r
}

; CHECK-LABEL: @aligned_up(
; CHECK-NEXT: add i32 %x, 7
; CHECK-NEXT: and i32 %{{.*}}, -8
; CHECK-NEXT: ret
define i32 @aligned_up(i32 %x) {
  %low = and i32 %x, 7
  %c = icmp eq i32 %low, 0
  %s = add i32 %x, 8
  %up = and i32 %s, -8
  %r = select i1 %c, i32 %x, i32 %up
  ret i32 %r
}

; CHECK-LABEL: @aligned_too_far(
; CHECK: select
define i32 @aligned_too_far(i32 %x) {
  %low = and i32 %x, 7
  %c = icmp eq i32 %low, 0
  %s = add i32 %x, 9
  %up = and i32 %s, -8
  %r = select i1 %c, i32 %x, i32 %up
  ret i32 %r
}

; CHECK-LABEL: @floored_by_eight(
; CHECK-NEXT: and i32 %x, 7
define i32 @floored_by_eight(i32 %x) {
  %m = srem i32 %x, 8
  %c = icmp slt i32 %m, 0
  %a = select i1 %c, i32 8, i32 0
  %r = add i32 %m, %a
  ret i32 %r
}

; CHECK-LABEL: @floored_by_six(
; CHECK-NEXT: srem
define i32 @floored_by_six(i32 %x) {
  %m = srem i32 %x, 6
  %c = icmp slt i32 %m, 0
  %a = select i1 %c, i32 6, i32 0
  %r = add i32 %m, %a
  ret i32 %r
}

; CHECK-LABEL: @one_division(
; CHECK-NEXT: select i1 %c, i8 %y, i8 %z
; CHECK-NEXT: sdiv
define i8 @one_division(i1 noundef %c, i8 %x, i8 %y, i8 %z) {
  %p = sdiv i8 %x, %y
  %q = sdiv i8 %x, %z
  %r = select i1 %c, i8 %p, i8 %q
  ret i8 %r
}

; CHECK-LABEL: @divisor_would_be_poison(
; CHECK-NEXT: sdiv
; CHECK-NEXT: sdiv
define i8 @divisor_would_be_poison(i1 %c, i8 %x, i8 %y, i8 %z) {
  %p = sdiv i8 %x, %y
  %q = sdiv i8 %x, %z
  %r = select i1 %c, i8 %p, i8 %q
  ret i8 %r
}

; CHECK-LABEL: @same_variant(
; CHECK-NEXT: select i1 %c, i8 %x, i8 7
; CHECK-NEXT: select i1 %d, i8 %y, i8 7
define i1 @same_variant(i1 %c, i1 %d, i8 %x, i8 %y) {
  %u = add i8 %x, -5
  %s = select i1 %c, i8 %u, i8 2
  %v = add i8 %y, -5
  %t = select i1 %d, i8 %v, i8 2
  %r = icmp eq i8 %s, %t
  ret i1 %r
}

; CHECK-LABEL: @other_offsets(
; CHECK-NEXT: add
define i1 @other_offsets(i1 %c, i1 %d, i8 %x, i8 %y) {
  %u = add i8 %x, -5
  %s = select i1 %c, i8 %u, i8 2
  %v = add i8 %y, -6
  %t = select i1 %d, i8 %v, i8 2
  %r = icmp eq i8 %s, %t
  ret i1 %r
}

; CHECK-LABEL: @comparator_is_negative(
; CHECK: icmp ule i32 %x, %y
define i1 @comparator_is_negative(i32 %x, i32 %y, ptr %p) {
  %e = icmp eq i32 %x, %y
  %l = icmp ult i32 %x, %y
  %s = select i1 %l, i32 -9, i32 4
  %t = select i1 %e, i32 0, i32 %s
  store i32 %t, ptr %p
  %r = icmp slt i32 %t, 1
  ret i1 %r
}

; CHECK-LABEL: @equal_words(
; CHECK-NEXT: load i32, ptr %p, align 4
; CHECK-NEXT: load i32, ptr %q, align 4
; CHECK-NEXT: icmp eq i32
define i1 @equal_words(ptr align 4 %p, ptr align 4 %q, ptr align 2 %half) {
  %c = call i32 @memcmp(ptr %p, ptr %q, i64 4)
  %r = icmp eq i32 %c, 0
  ret i1 %r
}

; CHECK-LABEL: @equal_to_magic(
; CHECK-NEXT: load i32, ptr %p, align 4
; CHECK-NEXT: icmp ne i32 %{{.*}}, 67305985
define i1 @equal_to_magic(ptr align 4 %p, ptr align 4 %q, ptr align 2 %half) {
  %c = call i32 @memcmp(ptr %p, ptr @magic, i64 4)
  %r = icmp ne i32 %c, 0
  ret i1 %r
}

; CHECK-LABEL: @word_not_aligned(
; CHECK-NEXT: @memcmp
define i1 @word_not_aligned(ptr align 4 %p, ptr align 4 %q, ptr align 2 %half) {
  %c = call i32 @memcmp(ptr %p, ptr %half, i64 4)
  %r = icmp eq i32 %c, 0
  ret i1 %r
}

; CHECK-LABEL: @no_whole_word(
; CHECK-NEXT: @memcmp
define i1 @no_whole_word(ptr align 4 %p, ptr align 4 %q, ptr align 2 %half) {
  %c = call i32 @memcmp(ptr %p, ptr %q, i64 3)
  %r = icmp eq i32 %c, 0
  ret i1 %r
}

; CHECK-LABEL: @order_of_words(
; CHECK-NEXT: @memcmp
define i1 @order_of_words(ptr align 4 %p, ptr align 4 %q, ptr align 2 %half) {
  %c = call i32 @memcmp(ptr %p, ptr %q, i64 4)
  %r = icmp slt i32 %c, 0
  ret i1 %r
}

; CHECK-LABEL: @promoted_then_converted(
; CHECK-NEXT: fptosi float %x
define i32 @promoted_then_converted(float %x) {
  %d = fpext float %x to double
  %r = fptosi double %d to i32
  ret i32 %r
}

; CHECK-LABEL: @stored_bools_agree(
; CHECK-NEXT: icmp eq i8 %x, %y
define i1 @stored_bools_agree(i8 %x, i8 %y) {
  %a = trunc nuw i8 %x to i1
  %b = trunc nuw i8 %y to i1
  %r = icmp eq i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @low_bits_agree(
; CHECK: trunc
define i1 @low_bits_agree(i8 %x, i8 %y) {
  %a = trunc i8 %x to i1
  %b = trunc nuw i8 %y to i1
  %r = icmp eq i1 %a, %b
  ret i1 %r
}
