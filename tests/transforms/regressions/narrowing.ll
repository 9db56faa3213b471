; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; A tiny number is no zero to the wide operation, so the zero that it narrows to has a fixed sign.
; CHECK-LABEL: @sign_of_an_underflow(
; CHECK: call nnan half @llvm.fabs.f16(
define half @sign_of_an_underflow(float %x) {
  %a = call nnan nsz float @llvm.fabs.f32(float %x)
  %r = fptrunc float %a to half
  ret half %r
}

; CHECK-LABEL: @sign_left_open_by_the_cast(
; CHECK: call nsz half @llvm.fabs.f16(
define half @sign_left_open_by_the_cast(float %x) {
  %a = call nsz float @llvm.fabs.f32(float %x)
  %r = fptrunc nsz float %a to half
  ret half %r
}
