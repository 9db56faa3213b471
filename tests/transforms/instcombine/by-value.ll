; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; The call copies a byval argument, even for a callee that reads nothing.
declare i32 @sum(ptr) memory(none) nounwind willreturn

; CHECK-LABEL: @copied(
; CHECK-NEXT: store i32 1
; CHECK-NEXT: call
define i32 @copied(ptr %p) {
  store i32 1, ptr %p
  %r = call i32 @sum(ptr byval(i32) %p)
  store i32 2, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @only_named(
; CHECK-NEXT: call
define i32 @only_named(ptr %p) {
  store i32 1, ptr %p
  %r = call i32 @sum(ptr %p)
  store i32 2, ptr %p
  ret i32 %r
}
