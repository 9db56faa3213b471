; RUN: qedopt -S -passes=inline,instcombine %s | FileCheck %s
; RUN: qedopt -S -passes=inline,instcombine %s | opt-22 -disable-output

@text = private constant [2 x i8] c"x\00"
declare i32 @printf(ptr, ...)
declare i32 @put(i32)

; CHECK-NOT: define available_externally
define available_externally i32 @putchar(i32 %c) {
  %r = call i32 @put(i32 %c)
  ret i32 %r
}

; CHECK-LABEL: @takes_the_last_call(
; CHECK-NEXT: call i32 @put(i32 1)
define void @takes_the_last_call() {
  call i32 @putchar(i32 1)
  ret void
}

; CHECK-LABEL: @makes_a_new_call(
; CHECK-NEXT: call i32 @putchar(i32 120)
; CHECK: declare i32 @putchar(
define void @makes_a_new_call() {
  call i32 (ptr, ...) @printf(ptr @text)
  ret void
}
