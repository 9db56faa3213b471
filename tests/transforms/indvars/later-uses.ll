; A value that new code in a later loop uses still leaves its own loop.
; RUN: qedopt -S -passes=indvars %s | FileCheck %s

; The compare is made invariant before the sum becomes an add. The sum must be that of the last iteration.
; CHECK-LABEL: @used_by_new_code(
; CHECK: %g = icmp sgt i8 %st, 3
define i8 @used_by_new_code(i8 noundef %st, ptr %p) mustprogress {
entry:
  br label %outer
outer:
  %k = phi i8 [ 0, %entry ], [ %k1, %latch ]
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %i1, %inner ]
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, 1
  br i1 %c, label %inner, label %latch
latch:
  %u = call i8 @llvm.sadd.sat.i8(i8 %k, i8 1)
  %k1 = add i8 %k, 1
  %e = icmp ne i8 %k, 2
  br i1 %e, label %outer, label %b
b:
  %j = phi i8 [ %st, %latch ], [ %j1, %b2 ]
  %g = icmp sgt i8 %j, %u
  br i1 %g, label %b2, label %exit
b2:
  %j1 = add nsw i8 %j, 1
  %v = load volatile i1, ptr %p
  br i1 %v, label %b, label %exit2
exit:
  ret i8 0
exit2:
  ret i8 1
}

; CHECK-LABEL: @not_used(
; CHECK: br i1 false, label %outer
; CHECK: %g = icmp sgt i8 %st, 7
define i8 @not_used(i8 noundef %st, ptr %p) mustprogress {
entry:
  br label %outer
outer:
  %k = phi i8 [ 0, %entry ], [ %k1, %latch ]
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %i1, %inner ]
  %i1 = add i8 %i, 1
  %c = icmp ne i8 %i, 1
  br i1 %c, label %inner, label %latch
latch:
  %u = call i8 @llvm.sadd.sat.i8(i8 %k, i8 1)
  %k1 = add i8 %k, 1
  %e = icmp ne i8 %k, 2
  br i1 %e, label %outer, label %b
b:
  %j = phi i8 [ %st, %latch ], [ %j1, %b2 ]
  %g = icmp sgt i8 %j, 7
  br i1 %g, label %b2, label %exit
b2:
  %j1 = add nsw i8 %j, 1
  %v = load volatile i1, ptr %p
  br i1 %v, label %b, label %exit2
exit:
  ret i8 0
exit2:
  ret i8 1
}
