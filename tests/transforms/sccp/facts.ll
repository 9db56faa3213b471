; RUN: qedopt -S -passes=sccp %s | FileCheck %s
declare i1 @use(i32)
declare range(i32 4, 5) i32 @four()

; CHECK-LABEL: @hopeful(
; CHECK-NOT: never:
; CHECK: ret i32 1
define i32 @hopeful() {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %y, %latch ]
  %same = icmp eq i32 %x, 1
  br i1 %same, label %latch, label %never
never:
  br label %latch
latch:
  %y = phi i32 [ %x, %loop ], [ 2, %never ]
  %again = call i1 @use(i32 %y)
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %y
}

; The folder takes the undef lane for zero, but the zext stays and may give up to 255.
; CHECK-LABEL: @two_choices_for_undef(
; CHECK: %r = add <2 x i16> %wide
define <2 x i16> @two_choices_for_undef(i1 %again) {
entry:
  br label %loop
loop:
  %p = phi <2 x i8> [ undef, %entry ], [ <i8 undef, i8 3>, %loop ]
  %wide = zext <2 x i8> %p to <2 x i16>
  %r = add <2 x i16> %wide, splat (i16 -10)
  br i1 %again, label %loop, label %exit
exit:
  ret <2 x i16> %r
}

; CHECK-LABEL: @two_constants(
; CHECK: %r = add nuw nsw <2 x i16> %wide
define <2 x i16> @two_constants(i1 %again) {
entry:
  br label %loop
loop:
  %p = phi <2 x i8> [ zeroinitializer, %entry ], [ <i8 1, i8 3>, %loop ]
  %wide = zext <2 x i8> %p to <2 x i16>
  %r = add <2 x i16> %wide, splat (i16 -10)
  br i1 %again, label %loop, label %exit
exit:
  ret <2 x i16> %r
}

; CHECK-LABEL: @counter(
; CHECK: %next = add i32 %i, 1
; CHECK: ret i1 %small
define i1 @counter() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = call i1 @use(i32 %i)
  br i1 %again, label %loop, label %exit
exit:
  %small = icmp ult i32 %i, 1000
  ret i1 %small
}

; CHECK-LABEL: @refined(
; CHECK: %sum = add nuw nsw i32 %low, 5
; CHECK: %quotient = udiv i32 %sum, 3
; CHECK: %signed = sdiv i32 %sum, %x
; CHECK: %narrow = trunc nuw i32 %low to i8
; CHECK: %wide = zext nneg i32 %quotient to i64
define i64 @refined(i32 %x) {
  %low = and i32 %x, 255
  %sum = add i32 %low, 5
  %quotient = sdiv i32 %sum, 3
  %signed = sdiv i32 %sum, %x
  %narrow = trunc i32 %low to i8
  %wide = sext i32 %quotient to i64
  ret i64 %wide
}

; CHECK-LABEL: @cases(
; CHECK: switch i32 %bit, label %default.unreachable [
; CHECK-NEXT: i32 0, label %end
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: ], !prof [[WEIGHTS:![0-9]+]]
; CHECK: phi i32 [ 10, %entry ], [ 11, %one ]
define i32 @cases(i32 %x) {
entry:
  %bit = and i32 %x, 1
  switch i32 %bit, label %other [ i32 0, label %end
                                  i32 5, label %other
                                  i32 1, label %one ], !prof !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
one:
  br label %end
other:
  br label %end
end:
  %r = phi i32 [ 10, %entry ], [ 11, %one ], [ 12, %other ]
  ret i32 %r
}

; Undef may be outside the range, and a frozen poison may be too.
; CHECK-LABEL: @outside_the_range(
; CHECK: %sum = add i32 %either, 1
; CHECK: %more = add i32 %frozen, 1
define void @outside_the_range(i1 %c, i32 %x) {
entry:
  %low = and i32 %x, 7
  br i1 %c, label %then, label %end
then:
  br label %end
end:
  %either = phi i32 [ undef, %entry ], [ %low, %then ]
  %sum = add i32 %either, 1
  %frozen = freeze i32 %low
  %more = add i32 %frozen, 1
  ret void
}

; CHECK-LABEL: @overflow(
; CHECK: ret i1 false
define i1 @overflow(i8 range(i8 0, 100) %x) {
  %pair = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 100)
  %bit = extractvalue { i8, i1 } %pair, 1
  ret i1 %bit
}

; CHECK-LABEL: @signed_overflow(
; CHECK: ret i1 %bit
define i1 @signed_overflow(i8 range(i8 0, 100) %x) {
  %pair = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 100)
  %bit = extractvalue { i8, i1 } %pair, 1
  ret i1 %bit
}

; CHECK-LABEL: @call_stays(
; CHECK-NEXT: call i32 @four()
; CHECK-NEXT: ret i32 4
define i32 @call_stays() {
  %r = call i32 @four()
  ret i32 %r
}

; CHECK-LABEL: @must_tail(
; CHECK: ret i32 %r
define i32 @must_tail() {
  %r = musttail call i32 @four()
  ret i32 %r
}

@table = external global [2 x i8]

; CHECK-LABEL: @undef_joins_a_number(
; CHECK: ret <2 x i8> <i8 1, i8 2>
define <2 x i8> @undef_joins_a_number(i1 %c) {
  %r = select i1 %c, <2 x i8> <i8 1, i8 2>, <2 x i8> undef
  ret <2 x i8> %r
}

; CHECK-LABEL: @undef_does_not_join_a_poison_lane(
; CHECK: ret <2 x i8> %r
define <2 x i8> @undef_does_not_join_a_poison_lane(i1 %c) {
  %r = select i1 %c, <2 x i8> undef, <2 x i8> <i8 1, i8 poison>
  ret <2 x i8> %r
}

; CHECK-LABEL: @undef_does_not_join_an_address_that_may_be_poison(
; CHECK: ret ptr %r
define ptr @undef_does_not_join_an_address_that_may_be_poison(i1 %c) {
entry:
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %r = phi ptr [ getelementptr inbounds (i8, ptr @table, i64 9), %arm ], [ undef, %entry ]
  ret ptr %r
}

; CHECK: [[WEIGHTS]] = !{!"branch_weights", i32 1, i32 2, i32 4}
