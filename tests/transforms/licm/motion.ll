; RUN: qedopt -S -passes='loop-mssa(licm<allowspeculation>)' %s | FileCheck %s
; RUN: qedopt -S -passes='licm<no-allowspeculation>' %s | FileCheck %s --check-prefix=SURE
declare void @use(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
declare void @may_throw() memory(none)
declare i32 @reads(ptr) memory(read) nounwind willreturn

; SURE-LABEL: @conditional(
; SURE: then:
; SURE-NEXT: mul

; CHECK-LABEL: @conditional(
; CHECK: mul i32
; CHECK-NEXT: load i32, ptr %q, align 4{{$}}
; CHECK: then:
; CHECK-NEXT: udiv
; CHECK-NEXT: load i32, ptr %p
define void @conditional(i32 %a, i32 %b, ptr %p, ptr dereferenceable(4) align 4 %q, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %m = mul i32 %a, %b
  %d = udiv i32 %m, %b
  %x = load i32, ptr %p
  %y = load i32, ptr %q, !noundef !{}
  call void @use(i32 %d)
  call void @use(i32 %x)
  call void @use(i32 %y)
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @after_a_stop(
; CHECK: %d = udiv
; CHECK: loop:
; CHECK: %e = udiv
define void @after_a_stop(i32 %a, i32 %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = udiv i32 %a, %b
  call void @may_throw()
  %e = udiv i32 %d, %a
  call void @use(i32 %e)
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @loads(
; CHECK: %x = load
; CHECK: loop:
; CHECK: %y = load
; CHECK: load volatile
define void @loads(ptr noalias %p, ptr %q, ptr %r, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %v = load volatile i32, ptr %p
  %s = add i32 %x, %y
  %t = add i32 %s, %v
  %cell = getelementptr i32, ptr %r, i64 %i
  store i32 %t, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @reading_call(
; CHECK: @reads
; CHECK: loop:
define void @reading_call(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = call i32 @reads(ptr %p)
  %t = trunc i64 %i to i32
  %s = add i32 %x, %t
  %u = udiv i32 1, %s
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @reading_call_and_store(
; CHECK: loop:
; CHECK: @reads
; CHECK-NEXT: store
define void @reading_call_and_store(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = call i32 @reads(ptr %p)
  store i32 %x, ptr %q
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @scope_of_one_iteration(
; CHECK: loop:
; CHECK: load
define void @scope_of_one_iteration(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %x = load i32, ptr %p, !alias.scope !0
  %cell = getelementptr i32, ptr %q, i64 %i
  store i32 %x, ptr %cell, !noalias !0
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @sinks(
; CHECK: exit:
; CHECK-NEXT: trunc
; CHECK-NEXT: mul
define i32 @sinks(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %t = trunc i64 %i to i32
  %m = mul i32 %t, %t
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %m
}

; CHECK-LABEL: @promoted(
; CHECK: %p.promoted = load
; CHECK: loop:
; CHECK-NOT: ptr
; CHECK: exit:
; CHECK-NEXT: store i64 %s, ptr %p
define void @promoted(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %p
  %s = add i64 %x, %i
  store i64 %s, ptr %p
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; A store at the exit would be new on the path that has none.
; CHECK-LABEL: @conditional_store(
; CHECK: %p.promoted = load
; CHECK-NOT: load
; CHECK: then:
; CHECK: store
; CHECK: exit:
; CHECK-NEXT: ret
define void @conditional_store(ptr %p, i1 %c, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %x = load i64, ptr %p
  br i1 %c, label %then, label %latch
then:
  %s = add i64 %x, %i
  store i64 %s, ptr %p
  br label %latch
latch:
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @seen_after_a_throw(
; CHECK: store
; CHECK-NEXT: @may_throw
define void @seen_after_a_throw(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i64 %i, ptr %p
  call void @may_throw()
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @written_another_way(
; CHECK: loop:
; CHECK: load
; CHECK-NEXT: store
; CHECK-NEXT: store
define void @written_another_way(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i64, ptr %p
  store i8 0, ptr %q
  store i64 %x, ptr %p
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
