; RUN: qedopt -S -passes=instcombine --verify --timeout 60 %s | FileCheck %s

; fpext gives a NaN either sign, so it may follow fabs or copysign only where that sign is never seen.

; CHECK-LABEL: @magnitude_is_seen(
; CHECK: @llvm.fabs.f32(
define float @magnitude_is_seen(half %x) {
  %wide = fpext half %x to float
  %r = call float @llvm.fabs.f32(float %wide)
  ret float %r
}

; CHECK-LABEL: @copied_sign_is_seen(
; CHECK: @llvm.copysign.f32(
define float @copied_sign_is_seen(half %x, half %y) {
  %wide = fpext half %x to float
  %sign = fpext half %y to float
  %r = call float @llvm.copysign.f32(float %wide, float %sign)
  ret float %r
}

; CHECK-LABEL: @no_nan(
; CHECK: @llvm.fabs.f16(
define float @no_nan(half %x) {
  %wide = fpext half %x to float
  %r = call nnan float @llvm.fabs.f32(float %wide)
  ret float %r
}

; CHECK-LABEL: @only_compared(
; CHECK: @llvm.fabs.f16(
define i1 @only_compared(half %x, float %limit) {
  %wide = fpext half %x to float
  %size = call float @llvm.fabs.f32(float %wide)
  %r = fcmp olt float %size, %limit
  ret i1 %r
}
