; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; Where the integer, select and phi folds must stop, each beside a case that still folds.

@g = global i8 0

declare void @use(i8)
declare i1 @more(i1, i1)
declare void @may_throw()
declare void @may_fail(ptr swifterror)
declare i32 @__CxxFrameHandler3(...)

; CHECK-LABEL: @switch_on_shifted_address(
; CHECK: switch i64 ptrtoint (ptr @g to i64), label %other [
; CHECK-NEXT: i64 2, label %hit
define i8 @switch_on_shifted_address() {
  %shifted = shl nuw i64 ptrtoint (ptr @g to i64), 2
  switch i64 %shifted, label %other [ i64 8, label %hit ]
hit:
  ret i8 1
other:
  ret i8 0
}

; CHECK-LABEL: @switch_on_subtrahend(
; CHECK: switch i8 %x, label %other [
; CHECK-NEXT: i8 2, label %hit
define i8 @switch_on_subtrahend(i8 %x) {
  %rest = sub i8 10, %x
  switch i8 %rest, label %other [ i8 8, label %hit ]
hit:
  ret i8 1
other:
  ret i8 0
}

; CHECK-LABEL: @fixed_quotient_keeps_its_divisor(
; CHECK: @llvm.sdiv.fix.i8(i8 %x, i8 %y, i32 2)
define i8 @fixed_quotient_keeps_its_divisor(i8 %x, i8 %y, i8 %z) {
  %known = icmp eq i8 %y, -1
  %quotient = call i8 @llvm.sdiv.fix.i8(i8 %x, i8 %y, i32 2)
  %r = select i1 %known, i8 %quotient, i8 %z
  ret i8 %r
}

; CHECK-LABEL: @fixed_product_keeps_its_factor(
; CHECK: @llvm.smul.fix.i8(i8 %x, i8 %y, i32 2)
define i8 @fixed_product_keeps_its_factor(i8 %x, i8 %y, i8 %z) {
  %known = icmp eq i8 %y, 100
  %product = call i8 @llvm.smul.fix.i8(i8 %x, i8 %y, i32 2)
  %r = select i1 %known, i8 %product, i8 %z
  ret i8 %r
}

; CHECK-LABEL: @saturating_product_takes_the_constant(
; CHECK: @llvm.smul.fix.sat.i8(i8 %x, i8 100, i32 2)
define i8 @saturating_product_takes_the_constant(i8 %x, i8 %y, i8 %z) {
  %known = icmp eq i8 %y, 100
  %product = call i8 @llvm.smul.fix.sat.i8(i8 %x, i8 %y, i32 2)
  %r = select i1 %known, i8 %product, i8 %z
  ret i8 %r
}

; CHECK-LABEL: @fixed_product_stays_after_select(
; CHECK: @llvm.smul.fix.i8(i8 %chosen, i8 100, i32 2)
define i8 @fixed_product_stays_after_select(i1 %c, i8 %y) {
  %chosen = select i1 %c, i8 0, i8 %y
  %r = call i8 @llvm.smul.fix.i8(i8 %chosen, i8 100, i32 2)
  ret i8 %r
}

; CHECK-LABEL: @saturating_product_sinks_into_select(
; CHECK: @llvm.smul.fix.sat.i8(i8 %y, i8 100, i32 2)
define i8 @saturating_product_sinks_into_select(i1 %c, i8 %y) {
  %chosen = select i1 %c, i8 0, i8 %y
  %r = call i8 @llvm.smul.fix.sat.i8(i8 %chosen, i8 100, i32 2)
  ret i8 %r
}

; CHECK-LABEL: @fixed_product_stays_after_call(
; CHECK: @may_throw()
; CHECK-NEXT: @llvm.umul.fix.i8(i8 %merged, i8 100, i32 2)
define i8 @fixed_product_stays_after_call(i1 %c, i8 %y) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %merged = phi i8 [ 0, %entry ], [ %y, %arm ]
  call void @may_throw()
  %r = call i8 @llvm.umul.fix.i8(i8 %merged, i8 100, i32 2)
  ret i8 %r
}

; CHECK-LABEL: @musttail_stays(
; CHECK: musttail call i8 @llvm.umin.i8(i8 %merged, i8 %y)
define i8 @musttail_stays(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %merged = phi i8 [ %y, %entry ], [ %x, %arm ]
  %r = musttail call i8 @llvm.umin.i8(i8 %merged, i8 %y)
  ret i8 %r
}

; CHECK-LABEL: @tail_moves(
; CHECK: tail call i8 @llvm.umin.i8(i8 %x, i8 %y)
define i8 @tail_moves(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %merged = phi i8 [ %y, %entry ], [ %x, %arm ]
  %r = tail call i8 @llvm.umin.i8(i8 %merged, i8 %y)
  ret i8 %r
}

; CHECK-LABEL: @argument_of_pad_stays(
; CHECK-NEXT: %sum = add
define void @argument_of_pad_stays(i8 %x) personality ptr @__CxxFrameHandler3 {
  %sum = add i8 %x, 7
  invoke void @may_throw() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %pad = cleanuppad within none [i8 %sum]
  cleanupret from %pad unwind to caller
}

; CHECK-LABEL: @sinks_below_pad(
; CHECK: cleanuppad
; CHECK-NEXT: %sum = add
define void @sinks_below_pad(i8 %x) personality ptr @__CxxFrameHandler3 {
  %sum = add i8 %x, 7
  invoke void @may_throw() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %pad = cleanuppad within none []
  call void @use(i8 %sum) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
}

; CHECK-LABEL: @phi_that_pad_uses_stays(
; CHECK: %merged = phi i8 [ %first, %entry ], [ %second, %next ]
define void @phi_that_pad_uses_stays(i8 %x, i8 %y) personality ptr @__CxxFrameHandler3 {
entry:
  %first = add i8 %x, 7
  invoke void @may_throw() to label %next unwind label %cleanup
next:
  %second = add i8 %y, 7
  invoke void @may_throw() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %merged = phi i8 [ %first, %entry ], [ %second, %next ]
  %pad = cleanuppad within none [i8 %merged]
  cleanupret from %pad unwind to caller
}

; CHECK-LABEL: @common_sum_sinks_below_pad(
; CHECK: cleanuppad
; CHECK-NEXT: %merged = add
define void @common_sum_sinks_below_pad(i8 %x, i8 %y) personality ptr @__CxxFrameHandler3 {
entry:
  %first = add i8 %x, 7
  invoke void @may_throw() to label %next unwind label %cleanup
next:
  %second = add i8 %y, 7
  invoke void @may_throw() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %merged = phi i8 [ %first, %entry ], [ %second, %next ]
  %pad = cleanuppad within none []
  call void @use(i8 %merged) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
}

; CHECK-LABEL: @boolean_product_follows_counter(
; CHECK: %follower = and i1 %counter, %start
; CHECK: @more(i1 %follower, i1 %counter)
define void @boolean_product_follows_counter(i1 %start, i1 %step) {
entry:
  br label %loop
loop:
  %follower = phi i1 [ %start, %entry ], [ %product, %loop ]
  %counter = phi i1 [ true, %entry ], [ %next, %loop ]
  %again = call i1 @more(i1 %follower, i1 %counter)
  %next = xor i1 %counter, %step
  %product = mul nsw i1 %start, %next
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @wider_product_keeps_its_flag(
; CHECK: %follower = mul nsw i8 %counter, %start
define void @wider_product_keeps_its_flag(i8 %start, i8 %step, i1 %again) {
entry:
  br label %loop
loop:
  %follower = phi i8 [ %start, %entry ], [ %product, %loop ]
  %counter = phi i8 [ 1, %entry ], [ %next, %loop ]
  call void @use(i8 %follower)
  %next = add i8 %counter, %step
  %product = mul nsw i8 %start, %next
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @error_slot_stays(
; CHECK-NEXT: %slot = alloca swifterror ptr
; CHECK-NEXT: store i1 true, ptr poison
; CHECK-NEXT: %later = alloca swifterror ptr
; CHECK-NEXT: invoke void @may_fail(ptr swifterror %slot)
define void @error_slot_stays() personality ptr @__CxxFrameHandler3 {
  %slot = alloca swifterror ptr
  store i1 true, ptr poison
  %later = alloca swifterror ptr
  call void @may_throw()
  invoke void @may_fail(ptr swifterror %slot) to label %next unwind label %cleanup
next:
  invoke void @may_fail(ptr swifterror %later) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
}

; CHECK-LABEL: @escape_stays(
; CHECK-NEXT: store i1 true, ptr poison
; CHECK-NEXT: %slot = alloca i32
; CHECK-NEXT: @llvm.localescape(ptr %slot)
; CHECK-NEXT: ret void
define void @escape_stays() {
  store i1 true, ptr poison
  %slot = alloca i32
  %plain = alloca ptr
  call void (...) @llvm.localescape(ptr %slot)
  store volatile ptr %slot, ptr %plain
  ret void
}
