; Operations that an operand, or what is known of both, decides.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

@own = internal global i64 0
@imported = external global i64
@per_thread = internal thread_local global i64 0

declare noalias ptr @malloc(i64)

; CHECK-LABEL: @overflow_needs_no_guard(
; CHECK: ret i1 %o
define i1 @overflow_needs_no_guard(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp ne i8 %size, 0
  %r = and i1 %g, %o
  ret i1 %r
}

; CHECK-LABEL: @no_overflow_covers_zero(
; CHECK: ret i1 %fits
define i1 @no_overflow_covers_zero(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.smul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %fits = xor i1 %o, true
  %g = icmp eq i8 %n, 0
  %r = or i1 %fits, %g
  ret i1 %r
}

; CHECK-LABEL: @zero_never_overflows(
; CHECK-NEXT: ret i1 false
define i1 @zero_never_overflows(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.smul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp eq i8 %n, 0
  %r = select i1 %g, i1 %o, i1 false
  ret i1 %r
}

; CHECK-LABEL: @non_zero_covers_overflow(
; CHECK: ret i1 %g
define i1 @non_zero_covers_overflow(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp ne i8 %n, 0
  %r = or i1 %g, %o
  ret i1 %r
}

; CHECK-LABEL: @guard_of_another_value(
; CHECK: ret i1 %r
define i1 @guard_of_another_value(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp ne i8 %other, 0
  %r = and i1 %g, %o
  ret i1 %r
}

; CHECK-LABEL: @guard_hides_poison(
; CHECK: ret i1 %r
define i1 @guard_hides_poison(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp ne i8 %n, 0
  %r = select i1 %g, i1 %o, i1 false
  ret i1 %r
}

; CHECK-LABEL: @guard_of_a_difference(
; CHECK: ret i1 %r
define i1 @guard_of_a_difference(i8 %n, i8 %size, i8 %other) {
  %m = call {i8, i1} @llvm.usub.with.overflow.i8(i8 %n, i8 %size)
  %o = extractvalue {i8, i1} %m, 1
  %g = icmp ne i8 %n, 0
  %r = and i1 %g, %o
  ret i1 %r
}

; CHECK-LABEL: @sub_of_equals(
; CHECK: ret i16 0
; CHECK: ret i16 %s
define i16 @sub_of_equals(i16 %a, i16 %b) {
  %c = icmp ne i16 %b, %a
  br i1 %c, label %differ, label %same
same:
  %r = sub i16 %a, %b
  ret i16 %r
differ:
  %s = sub i16 %a, %b
  ret i16 %s
}

; CHECK-LABEL: @xor_of_equals(
; CHECK: ret i16 0
; CHECK: ret i16 %s
define i16 @xor_of_equals(i16 %a, i16 %b) {
  %c = icmp ne i16 %b, %a
  br i1 %c, label %differ, label %same
same:
  %r = xor i16 %a, %b
  ret i16 %r
differ:
  %s = xor i16 %a, %b
  ret i16 %s
}

; CHECK-LABEL: @sdiv_of_equals(
; CHECK: ret i16 1
; CHECK: ret i16 %s
define i16 @sdiv_of_equals(i16 %a, i16 %b) {
  %c = icmp ne i16 %b, %a
  br i1 %c, label %differ, label %same
same:
  %r = sdiv i16 %a, %b
  ret i16 %r
differ:
  %s = sdiv i16 %a, %b
  ret i16 %s
}

; CHECK-LABEL: @urem_of_equals(
; CHECK: ret i16 0
; CHECK: ret i16 %s
define i16 @urem_of_equals(i16 %a, i16 %b) {
  %c = icmp ne i16 %b, %a
  br i1 %c, label %differ, label %same
same:
  %r = urem i16 %a, %b
  ret i16 %r
differ:
  %s = urem i16 %a, %b
  ret i16 %s
}

; CHECK-LABEL: @or_of_equals(
; CHECK: ret i16 %b
; CHECK: ret i16 %s
define i16 @or_of_equals(i16 %a, i16 %b) {
  %c = icmp ne i16 %b, %a
  br i1 %c, label %differ, label %same
same:
  %r = or i16 %a, %b
  ret i16 %r
differ:
  %s = or i16 %a, %b
  ret i16 %s
}

; CHECK-LABEL: @sub_of_ordered(
; CHECK: ret i16 %r
define i16 @sub_of_ordered(i16 %a, i16 %b) {
  %c = icmp ule i16 %a, %b
  call void @llvm.assume(i1 %c)
  %r = sub i16 %a, %b
  ret i16 %r
}

; CHECK-LABEL: @fixed_times_zero(
; CHECK: ret i8 0
define i8 @fixed_times_zero(i8 %x) {
  %r = call i8 @llvm.smul.fix.i8(i8 %x, i8 0, i32 3)
  ret i8 %r
}

; CHECK-LABEL: @fixed_times_undef(
; CHECK: ret i8 0
define i8 @fixed_times_undef(i8 %x) {
  %r = call i8 @llvm.umul.fix.sat.i8(i8 %x, i8 undef, i32 3)
  ret i8 %r
}

; CHECK-LABEL: @fixed_one_times(
; CHECK: ret i8 %x
define i8 @fixed_one_times(i8 %x) {
  %r = call i8 @llvm.smul.fix.sat.i8(i8 8, i8 %x, i32 3)
  ret i8 %r
}

; CHECK-LABEL: @fixed_times_unsigned_one(
; CHECK: ret i8 %x
define i8 @fixed_times_unsigned_one(i8 %x) {
  %r = call i8 @llvm.umul.fix.i8(i8 %x, i8 128, i32 7)
  ret i8 %r
}

; CHECK-LABEL: @fixed_times_minus_one(
; CHECK: ret i8 %r
define i8 @fixed_times_minus_one(i8 %x) {
  %r = call i8 @llvm.smul.fix.sat.i8(i8 %x, i8 128, i32 7)
  ret i8 %r
}

; CHECK-LABEL: @fixed_over_one(
; CHECK: ret i8 %x
define i8 @fixed_over_one(i8 %x) {
  %r = call i8 @llvm.sdiv.fix.i8(i8 %x, i8 4, i32 2)
  ret i8 %r
}

; CHECK-LABEL: @fixed_zero_over(
; CHECK: ret i8 0
define i8 @fixed_zero_over(i8 %x) {
  %r = call i8 @llvm.udiv.fix.i8(i8 0, i8 %x, i32 2)
  ret i8 %r
}

; CHECK-LABEL: @fixed_one_over(
; CHECK: ret i8 %r
define i8 @fixed_one_over(i8 %x) {
  %r = call i8 @llvm.udiv.fix.i8(i8 4, i8 %x, i32 2)
  ret i8 %r
}

; CHECK-LABEL: @power_of_poison(
; CHECK-NEXT: ret half poison
define half @power_of_poison(i32 %n) {
  %r = call half @llvm.powi.f16.i32(half poison, i32 %n)
  ret half %r
}

; CHECK-LABEL: @two_fences(
; CHECK: ret half %a
define half @two_fences(half %x) {
  %a = call half @llvm.arithmetic.fence.f16(half %x)
  %r = call half @llvm.arithmetic.fence.f16(half %a)
  ret half %r
}

; CHECK-LABEL: @not_with_constant_first(
; CHECK-NEXT: ret i1 %x
define i1 @not_with_constant_first(i1 %x) {
  %n = xor i1 true, %x
  %r = icmp ne i1 %n, true
  ret i1 %r
}

; CHECK-LABEL: @least_at_most_greatest(
; CHECK-NEXT: ret i1 true
define i1 @least_at_most_greatest(i8 %x, i8 %y, i8 %z) {
  %c = icmp ult i8 %x, %y
  %low = select i1 %c, i8 %x, i8 %y
  %d = icmp ule i8 %z, %x
  %high = select i1 %d, i8 %x, i8 %z
  %r = icmp ule i8 %low, %high
  ret i1 %r
}

; CHECK-LABEL: @least_in_another_order(
; CHECK: ret i1 %r
define i1 @least_in_another_order(i8 %x, i8 %y, i8 %z) {
  %c = icmp ult i8 %x, %y
  %low = select i1 %c, i8 %x, i8 %y
  %d = icmp ule i8 %z, %x
  %high = select i1 %d, i8 %x, i8 %z
  %r = icmp sle i8 %low, %high
  ret i1 %r
}

; CHECK-LABEL: @least_may_be_equal(
; CHECK: ret i1 %r
define i1 @least_may_be_equal(i8 %x, i8 %y, i8 %z) {
  %c = icmp ult i8 %x, %y
  %low = select i1 %c, i8 %x, i8 %y
  %d = icmp ule i8 %z, %x
  %high = select i1 %d, i8 %x, i8 %z
  %r = icmp ult i8 %low, %high
  ret i1 %r
}

; CHECK-LABEL: @heap_against_private(
; CHECK: ret i1 false
define i1 @heap_against_private(i1 %c, ptr %p) {
  %slot = alloca i64
  %old = select i1 %c, ptr %slot, ptr @own
  %new = call noalias ptr @malloc(i64 8)
  %r = icmp eq ptr %old, %new
  ret i1 %r
}

; CHECK-LABEL: @heap_against_imported(
; CHECK: ret i1 %r
define i1 @heap_against_imported(i1 %c, ptr %p) {
  %slot = alloca i64
  %old = select i1 %c, ptr %slot, ptr @imported
  %new = call noalias ptr @malloc(i64 8)
  %r = icmp eq ptr %old, %new
  ret i1 %r
}

; CHECK-LABEL: @heap_against_thread_local(
; CHECK: ret i1 %r
define i1 @heap_against_thread_local(i1 %c, ptr %p) {
  %slot = alloca i64
  %old = select i1 %c, ptr %slot, ptr @per_thread
  %new = call noalias ptr @malloc(i64 8)
  %r = icmp eq ptr %old, %new
  ret i1 %r
}

; CHECK-LABEL: @heap_against_argument(
; CHECK: ret i1 %r
define i1 @heap_against_argument(i1 %c, ptr %p) {
  %slot = alloca i64
  %old = select i1 %c, ptr %slot, ptr %p
  %new = call noalias ptr @malloc(i64 8)
  %r = icmp eq ptr %old, %new
  ret i1 %r
}

; CHECK-LABEL: @lshr_never_gives(
; CHECK: ret i1 false
define i1 @lshr_never_gives(i8 %x) {
  %s = lshr i8 100, %x
  %r = icmp eq i8 %s, 24
  ret i1 %r
}

; CHECK-LABEL: @lshr_may_give(
; CHECK: ret i1 %r
define i1 @lshr_may_give(i8 %x) {
  %s = lshr i8 100, %x
  %r = icmp eq i8 %s, 25
  ret i1 %r
}

; CHECK-LABEL: @ashr_never_gives(
; CHECK: ret i1 false
define i1 @ashr_never_gives(i8 %x) {
  %s = ashr i8 -100, %x
  %r = icmp eq i8 %s, -24
  ret i1 %r
}

; CHECK-LABEL: @ashr_may_give(
; CHECK: ret i1 %r
define i1 @ashr_may_give(i8 %x) {
  %s = ashr i8 -100, %x
  %r = icmp eq i8 %s, -13
  ret i1 %r
}
