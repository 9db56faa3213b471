; A call that does not unwind may still leave by longjmp, and only stack slots are lost then.
; RUN: qedopt -S -passes=dse %s | FileCheck %s
declare i1 @checkpoint() returns_twice
declare i1 @choose()
declare void @may_jump() nounwind
declare void @fills_or_jumps(ptr captures(none) initializes((0, 1))) nounwind
declare void @returns() nounwind willreturn
declare noalias ptr @malloc(i64)

; CHECK-LABEL: @heap_is_read_after_the_jump(
; CHECK: store i8 1
define i8 @heap_is_read_after_the_jump() {
  %m = call ptr @malloc(i64 1)
  %c = call i1 @checkpoint()
  br i1 %c, label %second, label %first
first:
  store i8 1, ptr %m
  call void @may_jump()
  ret i8 0
second:
  %v = load i8, ptr %m
  ret i8 %v
}

; CHECK-LABEL: @nowhere_to_jump_to(
; CHECK-NOT: store
; CHECK: ret i8 0
define i8 @nowhere_to_jump_to() {
  %m = call ptr @malloc(i64 1)
  %c = call i1 @choose()
  br i1 %c, label %second, label %first
first:
  store i8 1, ptr %m
  call void @may_jump()
  ret i8 0
second:
  %v = load i8, ptr %m
  ret i8 %v
}

; CHECK-LABEL: @jump_to_a_caller(
; CHECK-NEXT: store i8 1
; CHECK-NEXT: @may_jump
; CHECK-NEXT: store i8 2
; CHECK-NEXT: @fills_or_jumps
; CHECK-NEXT: @returns
; CHECK-NEXT: store i8 4
define void @jump_to_a_caller(ptr noalias %p) {
  store i8 1, ptr %p
  call void @may_jump()
  store i8 2, ptr %p
  call void @fills_or_jumps(ptr %p)
  store i8 3, ptr %p
  call void @returns()
  store i8 4, ptr %p
  ret void
}
