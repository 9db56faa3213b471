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
