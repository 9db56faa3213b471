; Calls of libm. One that may set errno goes on doing so.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

declare double @floor(double)
declare double @sqrt(double)
declare double @cos(double)
declare double @pow(double, double)

; CHECK-LABEL: @floor_of_float(
; CHECK-NEXT: @llvm.floor.f32(float %x)
; CHECK-NEXT: ret
define float @floor_of_float(float %x) {
  %w = fpext float %x to double
  %f = call double @floor(double %w)
  %r = fptrunc double %f to float
  ret float %r
}

; CHECK-LABEL: @floor_not_builtin(
; CHECK-NEXT: @floor(double %x)
define double @floor_not_builtin(double %x) {
  %r = call double @floor(double %x) nobuiltin
  ret double %r
}

; CHECK-LABEL: @root_of_float(
; CHECK-NEXT: @sqrtf(float %x)
; CHECK-NEXT: ret
define float @root_of_float(float %x) {
  %w = fpext float %x to double
  %f = call double @sqrt(double %w)
  %r = fptrunc double %f to float
  ret float %r
}

; CHECK-LABEL: @cosine_needs_its_digits(
; CHECK: @cos(double
define float @cosine_needs_its_digits(float %x) {
  %w = fpext float %x to double
  %f = call double @cos(double %w)
  %r = fptrunc double %f to float
  ret float %r
}

; CHECK-LABEL: @cosine_is_even(
; CHECK-NEXT: @cos(double %x)
define double @cosine_is_even(double %x) {
  %n = fneg double %x
  %r = call double @cos(double %n)
  ret double %r
}

; CHECK-LABEL: @square(
; CHECK-NEXT: fmul double %x, %x
define double @square(double noundef %x) {
  %r = call double @pow(double %x, double 2.0) memory(none)
  ret double %r
}

; CHECK-LABEL: @square_may_set_errno(
; CHECK-NEXT: @pow(
define double @square_may_set_errno(double %x) {
  %r = call double @pow(double %x, double 2.0)
  ret double %r
}

; CHECK-LABEL: @power_of_two(
; CHECK-NEXT: @ldexp(double 1.000000e+00, i32 %n)
define double @power_of_two(i32 %n) {
  %f = sitofp i32 %n to double
  %r = call double @pow(double 2.0, double %f)
  ret double %r
}

; CHECK-LABEL: @exponent_beyond_int(
; CHECK: @exp2(double %f)
define double @exponent_beyond_int(i32 %n) {
  %f = uitofp i32 %n to double
  %r = call double @pow(double 2.0, double %f)
  ret double %r
}
