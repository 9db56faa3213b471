; RUN: qedopt -S -passes=dse %s | FileCheck %s
declare void @may_throw() memory(none)
declare void @keeps(ptr)
declare void @free(ptr)
declare noalias ptr @calloc(i64, i64)

; CHECK-LABEL: @overwritten_on_each_path(
; CHECK-NEXT: br i1
define void @overwritten_on_each_path(ptr %p, i32 %x, i16 %h, i1 %c) {
  store i32 %x, ptr %p
  br i1 %c, label %halves, label %freed
halves:
  %high = getelementptr i8, ptr %p, i64 2
  store i16 %h, ptr %p
  store i16 %h, ptr %high
  ret void
freed:
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: @one_path_keeps_it(
; CHECK-NEXT: store i32 1
define void @one_path_keeps_it(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %again, label %done
again:
  store i32 2, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: @seen_by_a_handler(
; CHECK-NEXT: store i32 1, ptr %p
; CHECK-NEXT: @may_throw
define void @seen_by_a_handler(ptr %p, ptr noalias dead_on_unwind %q) {
  store i32 1, ptr %p
  store i32 1, ptr %q
  call void @may_throw()
  store i32 2, ptr %p
  store i32 2, ptr %q
  ret void
}

; CHECK-LABEL: @end_of_a_slot(
; CHECK: store i32 1
; CHECK-NEXT: @keeps
; CHECK-NEXT: store volatile i32 2
; CHECK-NEXT: ret void
define void @end_of_a_slot() {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @keeps(ptr %slot)
  store volatile i32 2, ptr %slot
  store i32 3, ptr %slot
  ret void
}

; The store in the next round has another address.
; CHECK-LABEL: @moving_address(
; CHECK: store i8 1
; CHECK: store i8 2
define void @moving_address(ptr %p, i64 %n) {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %body ]
  %at = getelementptr i8, ptr %p, i64 %i
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %done
body:
  store i8 1, ptr %at
  %next = add i64 %i, 1
  br label %loop
done:
  store i8 2, ptr %at
  ret void
}

; CHECK-LABEL: @published(
; CHECK-NEXT: store i32 1, ptr %p
define void @published(ptr %p, ptr noalias %flag) {
  store i32 1, ptr %p
  store atomic i32 1, ptr %flag release, align 4
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @already_there(
; CHECK-NEXT: @calloc
; CHECK-NEXT: ret ptr
define ptr @already_there(ptr %p) {
  %v = load i32, ptr %p
  store i32 %v, ptr %p
  %new = call ptr @calloc(i64 1, i64 8)
  store i32 0, ptr %new
  ret ptr %new
}

; CHECK-LABEL: @trimmed(
; CHECK: @llvm.memset{{.*}} %p, i8 0, i64 16,
define void @trimmed(ptr %p, i64 %x) {
  call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 24, i1 false)
  %last = getelementptr i8, ptr %p, i64 16
  store i64 %x, ptr %last
  ret void
}

; CHECK-LABEL: @constants_merge(
; CHECK-NEXT: store i16 513, ptr %p
; CHECK-NOT: store
define void @constants_merge(ptr %p) {
  store i16 1, ptr %p
  %high = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %high
  ret void
}
