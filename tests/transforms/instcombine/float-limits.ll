; Where the floating-point folds must stop, each beside a case that still folds.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

declare float @opaque(float)

; CHECK-LABEL: @zero_from_tail_call(
; CHECK: ret float %r
define nofpclass(nan inf norm sub nzero) float @zero_from_tail_call(float %x) {
  %r = musttail call float @opaque(float %x)
  ret float %r
}

; CHECK-LABEL: @zero_from_call(
; CHECK: ret float 0.0
define nofpclass(nan inf norm sub nzero) float @zero_from_call(float %x) {
  %r = call float @opaque(float %x)
  ret float %r
}
