; Where a fact stops holding. Each case that must stay has one beside it that folds.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

@g = global [16 x i8] zeroinitializer

; CHECK-LABEL: @parity_of_itself(
; CHECK: icmp ult i8 %p, 7
define i1 @parity_of_itself(i8 %x) {
entry:
  br label %join
dead:
  %sum = add i8 %x, %v
  %v = xor i8 %x, %sum
  br label %join
join:
  %p = phi i8 [ 1, %entry ], [ %v, %dead ]
  %r = icmp ult i8 %p, 7
  ret i1 %r
}

; CHECK-LABEL: @parity_of_an_odd_step(
; CHECK-NEXT: ret i1 false
define i1 @parity_of_an_odd_step(i8 %x, i8 %y) {
  %odd = or i8 %y, 1
  %sum = add i8 %x, %odd
  %v = xor i8 %x, %sum
  %r = icmp eq i8 %v, 6
  ret i1 %r
}

; CHECK-LABEL: @saturates_to_zero(
; CHECK: icmp eq i8 %wide, 0
define i1 @saturates_to_zero(i1 noundef %x) {
  %other = xor i1 %x, true
  %gap = call i1 @llvm.ssub.sat.i1(i1 %x, i1 %other)
  %wide = zext i1 %gap to i8
  %r = icmp eq i8 %wide, 0
  ret i1 %r
}

; CHECK-LABEL: @saturates_to_one(
; CHECK-NEXT: ret i1 false
define i1 @saturates_to_one(i2 noundef %x) {
  %other = xor i2 %x, -1
  %gap = call i2 @llvm.ssub.sat.i2(i2 %x, i2 %other)
  %wide = zext i2 %gap to i8
  %r = icmp eq i8 %wide, 0
  ret i1 %r
}

; CHECK-LABEL: @guard_hides_two_readings(
; CHECK: and i1 %moves, %rose
define i1 @guard_hides_two_readings(i8 %step, i8 %x) {
  %moves = icmp ne i8 %step, 0
  %sum = add i8 %x, %step
  %rose = icmp ugt i8 %sum, %x
  %r = and i1 %moves, %rose
  ret i1 %r
}

; CHECK-LABEL: @guard_of_a_defined_value(
; CHECK: ret i1 %rose
define i1 @guard_of_a_defined_value(i8 %step, i8 noundef %x) {
  %moves = icmp ne i8 %step, 0
  %sum = add i8 %x, %step
  %rose = icmp ugt i8 %sum, %x
  %r = and i1 %moves, %rose
  ret i1 %r
}

; CHECK-LABEL: @guard_of_one_reading(
; CHECK: ret i1 %above
define i1 @guard_of_one_reading(i8 %factor, i8 %x, i8 %y) {
  %counts = icmp ne i8 %factor, 0
  %product = mul i8 %x, %factor
  %above = icmp ugt i8 %product, %y
  %r = and i1 %counts, %above
  ret i1 %r
}

; CHECK-LABEL: @maximum_of_a_guarded_arm(
; CHECK: call i8 @llvm.smax.i8(i8 %arm, i8 5)
define i8 @maximum_of_a_guarded_arm(i8 %x) {
  %large = icmp sgt i8 %x, 5
  %arm = select i1 %large, i8 %x, i8 7
  %r = call i8 @llvm.smax.i8(i8 %arm, i8 5)
  ret i8 %r
}

; CHECK-LABEL: @maximum_of_a_defined_arm(
; CHECK: ret i8 %arm
define i8 @maximum_of_a_defined_arm(i8 noundef %x) {
  %large = icmp sgt i8 %x, 5
  %arm = select i1 %large, i8 %x, i8 7
  %r = call i8 @llvm.smax.i8(i8 %arm, i8 5)
  ret i8 %r
}

; CHECK-LABEL: @compare_of_a_guarded_arm(
; CHECK-NEXT: ret i1 true
define i1 @compare_of_a_guarded_arm(i8 %x) {
  %large = icmp sgt i8 %x, 5
  %arm = select i1 %large, i8 %x, i8 7
  %r = icmp sgt i8 %arm, 5
  ret i1 %r
}

; CHECK-LABEL: @premise_orders_its_arms(
; CHECK: and i1 %both, %one
define i1 @premise_orders_its_arms(i8 %a, i8 %b, i8 %limit) {
  %order = icmp sgt i8 %a, %b
  %greater = select i1 %order, i8 %a, i8 %b
  %both = icmp slt i8 %greater, %limit
  %one = icmp slt i8 %b, %limit
  %r = and i1 %both, %one
  ret i1 %r
}

; CHECK-LABEL: @premise_orders_defined_arms(
; CHECK: ret i1 %both
define i1 @premise_orders_defined_arms(i8 noundef %a, i8 noundef %b, i8 %limit) {
  %order = icmp sgt i8 %a, %b
  %greater = select i1 %order, i8 %a, i8 %b
  %both = icmp slt i8 %greater, %limit
  %one = icmp slt i8 %b, %limit
  %r = and i1 %both, %one
  ret i1 %r
}

; CHECK-LABEL: @two_tests_of_a_carry(
; CHECK: and i1 %first, %second
define i1 @two_tests_of_a_carry(i8 %a, i8 %b) {
  %sum = add i8 %a, %b
  %first = icmp ult i8 %sum, %a
  %second = icmp ult i8 %sum, %b
  %r = and i1 %first, %second
  ret i1 %r
}

; CHECK-LABEL: @keeps_the_defined_test_of_a_carry(
; CHECK: ret i1 %second
define i1 @keeps_the_defined_test_of_a_carry(i8 %a, i8 noundef %b) {
  %sum = add i8 %a, %b
  %first = icmp ult i8 %sum, %a
  %second = icmp ult i8 %sum, %b
  %r = and i1 %first, %second
  ret i1 %r
}

; CHECK-LABEL: @address_may_not_fit(
; CHECK: select
define i8 @address_may_not_fit(i64 %x) {
  %same = icmp eq i64 %x, ptrtoint (ptr @g to i64)
  %low = trunc nuw i64 %x to i8
  %r = select i1 %same, i8 ptrtoint (ptr @g to i8), i8 %low
  ret i8 %r
}

; CHECK-LABEL: @address_may_be_negative(
; CHECK: select
define i1 @address_may_be_negative(i64 %x) {
  %same = icmp eq i64 %x, ptrtoint (ptr @g to i64)
  %set = icmp samesign ne i64 %x, 0
  %r = select i1 %same, i1 true, i1 %set
  ret i1 %r
}

; CHECK-LABEL: @address_with_no_flag(
; CHECK: ret i8 %low
define i8 @address_with_no_flag(i64 %x) {
  %same = icmp eq i64 %x, ptrtoint (ptr @g to i64)
  %low = trunc i64 %x to i8
  %r = select i1 %same, i8 ptrtoint (ptr @g to i8), i8 %low
  ret i8 %r
}

; CHECK-LABEL: @tail_call_that_stays(
; CHECK: ret i8 %r
define i8 @tail_call_that_stays(i8 %x, i8 %y) {
  %more = or i8 %x, %y
  %r = musttail call i8 @llvm.umax.i8(i8 %more, i8 %x) [ "note"() ]
  ret i8 %r
}

; CHECK-LABEL: @tail_call_that_goes(
; CHECK: ret i8 %more
define i8 @tail_call_that_goes(i8 %x, i8 %y) {
  %more = or i8 %x, %y
  %r = musttail call i8 @llvm.umax.i8(i8 %more, i8 %x)
  ret i8 %r
}
