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

; CHECK-LABEL: @short_exponents(
; CHECK-NEXT: @llvm.ldexp.f64.i8(double %x, i8 %a)
define double @short_exponents(double %x, i8 %a, i8 %b) {
  %once = call reassoc double @llvm.ldexp.f64.i8(double %x, i8 %a)
  %r = call reassoc double @llvm.ldexp.f64.i8(double %once, i8 %b)
  ret double %r
}

; CHECK-LABEL: @long_enough_exponents(
; CHECK-NEXT: @llvm.sadd.sat.i8
define half @long_enough_exponents(half %x, i8 %a, i8 %b) {
  %once = call reassoc half @llvm.ldexp.f16.i8(half %x, i8 %a)
  %r = call reassoc half @llvm.ldexp.f16.i8(half %once, i8 %b)
  ret half %r
}

declare double @pow(double, double)

; sqrt(-inf) would set errno.
; CHECK-LABEL: @root_that_may_set_errno(
; CHECK-NEXT: @pow(
define double @root_that_may_set_errno(double %x) {
  %r = call ninf double @pow(double %x, double 0.5)
  ret double %r
}

; CHECK-LABEL: @root_that_ignores_errno(
; CHECK-NEXT: @sqrt(
define double @root_that_ignores_errno(double %x) {
  %r = call nnan ninf afn double @pow(double %x, double 0.5)
  ret double %r
}

declare double @nextafter(double, double)

; CHECK-LABEL: @step_of_a_double(
; CHECK: @nextafter(
define float @step_of_a_double(float %x) {
  %wide = fpext float %x to double
  %next = call fast double @nextafter(double %wide, double 1.0)
  %r = fptrunc double %next to float
  ret float %r
}

; CHECK-LABEL: @only_floats_are_flushed(
; CHECK: @llvm.sqrt.f64(
define float @only_floats_are_flushed(bfloat %x) "denormal-fp-math-f32"="preserve-sign" {
  %wide = fpext bfloat %x to double
  %root = call double @llvm.sqrt.f64(double %wide)
  %r = fptrunc double %root to float
  ret float %r
}

; CHECK-LABEL: @result_may_underflow(
; CHECK-NEXT: call afn float @llvm.exp.f32(float %x)
define float @result_may_underflow(float %x) {
  %wide = fpext float %x to double
  %power = call nsz afn double @llvm.exp.f64(double %wide)
  %r = fptrunc double %power to float
  ret float %r
}

; CHECK-LABEL: @exponent_rounds_to_even(
; CHECK: @llvm.pow.f32(
define float @exponent_rounds_to_even(float %x, i32 %n) {
  %e = sitofp i32 %n to float
  %r = call afn float @llvm.pow.f32(float %x, float %e)
  ret float %r
}

; CHECK-LABEL: @base_is_not_negative(
; CHECK-NEXT: @llvm.powi.f32.i32(float %x, i32 %n)
define float @base_is_not_negative(float nofpclass(ninf nnorm nsub nzero) %x, i32 %n) {
  %e = sitofp i32 %n to float
  %r = call afn float @llvm.pow.f32(float %x, float %e)
  ret float %r
}

; CHECK-LABEL: @exponent_is_exact(
; CHECK-NEXT: @llvm.powi.f64.i32(double %x, i32 %n)
define double @exponent_is_exact(double %x, i32 %n) {
  %e = sitofp i32 %n to double
  %r = call afn double @llvm.pow.f64(double %x, double %e)
  ret double %r
}
