; The attributes of commuted calls are matched by argument, not by position.
; RUN: qedopt -S -passes=early-cse %s | FileCheck %s

; CHECK-LABEL: @of_different_arguments(
; CHECK: %x = call i8 @llvm.umin.i8(i8 %a, i8 %b)
; CHECK: ret i8 %x
define i8 @of_different_arguments(i8 %a, i8 %b, ptr %p) {
  %x = call i8 @llvm.umin.i8(i8 range(i8 0, 10) %a, i8 %b)
  store i8 %x, ptr %p
  %y = call i8 @llvm.umin.i8(i8 range(i8 0, 10) %b, i8 %a)
  ret i8 %y
}

; CHECK-LABEL: @of_one_argument(
; CHECK: %x = call i8 @llvm.umin.i8(i8 noundef %a, i8 %b)
; CHECK: ret i8 %x
define i8 @of_one_argument(i8 %a, i8 %b, ptr %p) {
  %x = call i8 @llvm.umin.i8(i8 noundef %a, i8 %b)
  store i8 %x, ptr %p
  %y = call i8 @llvm.umin.i8(i8 %b, i8 noundef %a)
  ret i8 %y
}
