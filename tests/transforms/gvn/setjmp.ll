; After a longjmp, code runs again with all that was captured in between.
; RUN: qedopt -S -passes=gvn %s | FileCheck %s
declare i1 @checkpoint() returns_twice
declare i1 @choose()
declare void @keeps(ptr)
declare void @anything()

; CHECK-LABEL: @captured_before_the_jump(
; CHECK: [[V:%.*]] = load i8, ptr %a
; CHECK: ret i8 [[V]]
define i8 @captured_before_the_jump() {
  %a = alloca i8
  %c = call i1 @checkpoint()
  store i8 1, ptr %a
  call void @anything()
  %v = load i8, ptr %a
  call void @keeps(ptr %a)
  ret i8 %v
}

; CHECK-LABEL: @runs_once(
; CHECK: ret i8 1
define i8 @runs_once() {
  %a = alloca i8
  %c = call i1 @choose()
  store i8 1, ptr %a
  call void @anything()
  %v = load i8, ptr %a
  call void @keeps(ptr %a)
  ret i8 %v
}
