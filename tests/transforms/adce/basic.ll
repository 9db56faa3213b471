; RUN: qedopt -S -passes=adce %s | FileCheck %s

declare void @effect()

; The counter goes, but the loop may not end, so it stays.
; CHECK-LABEL: @dead_cycle(
; CHECK: loop:
; CHECK-NEXT: br i1 %c, label %loop, label %done
define void @dead_cycle(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @dead_branches(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %done
; CHECK-EMPTY:
; CHECK-NEXT: done:
; CHECK-NEXT: ret void
define void @dead_branches(i32 %x) {
entry:
  %small = icmp ult i32 %x, 9
  br i1 %small, label %inner, label %done
inner:
  switch i32 %x, label %done [ i32 1, label %one ]
one:
  br label %done
done:
  %unused = phi i32 [ 0, %entry ], [ 1, %inner ], [ 2, %one ]
  ret void
}

; CHECK-LABEL: @branches_guard_an_effect(
; CHECK: br i1 %c
; CHECK: br i1 %d
define void @branches_guard_an_effect(i1 %c, i1 %d) {
  br i1 %c, label %inner, label %done
inner:
  br i1 %d, label %act, label %done
act:
  call void @effect()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @branch_decides_a_phi(
; CHECK: br i1 %c
define i32 @branch_decides_a_phi(i1 %c) {
  br i1 %c, label %left, label %right
left:
  br label %done
right:
  br label %done
done:
  %result = phi i32 [ 1, %left ], [ 2, %right ]
  ret i32 %result
}

; CHECK-LABEL: @branch_to_an_endless_loop(
; CHECK: br i1 %c
define void @branch_to_an_endless_loop(i1 %c) {
  br i1 %c, label %spin, label %done
spin:
  br label %spin
done:
  ret void
}

; CHECK-LABEL: @branch_around_a_loop(
; CHECK: br i1 %c
; CHECK: br i1 %d
define void @branch_around_a_loop(i1 %c, i1 %d) {
  br i1 %c, label %loop, label %done
loop:
  br i1 %d, label %loop, label %done
done:
  ret void
}

define void @dead_branch_inside_a_live_one(i1 %c, i1 %d) {
entry:
  br i1 %c, label %outer, label %end
outer:
  br i1 %d, label %empty, label %work
empty:
  br label %work
work:
  call void @effect()
  br label %end
end:
  ret void
}
; CHECK-LABEL: @dead_branch_inside_a_live_one(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %outer, label %end
; CHECK:      outer:
; CHECK-NEXT:   br label %work
