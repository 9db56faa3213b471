; RUN: qedopt -S -passes=sccp,instcombine %s | FileCheck %s
; The result of a deoptimization must be returned, even where it is known.
declare i32 @llvm.experimental.deoptimize.i32(...)
declare float @llvm.experimental.deoptimize.f32(...)
declare i32 @plain()

; CHECK-LABEL: @one_number(
; CHECK: ret i32 %r
define i32 @one_number() {
  %r = call range(i32 3, 4) i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %r
}

; CHECK-LABEL: @one_class(
; CHECK: ret float %r
define nofpclass(nan inf norm sub nzero) float @one_class() {
  %r = call float (...) @llvm.experimental.deoptimize.f32() [ "deopt"() ]
  ret float %r
}

; CHECK-LABEL: @other_call(
; CHECK: ret i32 3
define i32 @other_call() {
  %r = call range(i32 3, 4) i32 @plain()
  ret i32 %r
}
