; Floating-point compares, class tests, signs and conversions.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @outcomes_joined(
; CHECK-NEXT: fcmp {{ule float %x, %y|uge float %y, %x}}
define i1 @outcomes_joined(float %x, float %y) {
  %a = fcmp olt float %x, %y
  %b = fcmp ueq float %y, %x
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @classes_joined(
; CHECK-NEXT: @llvm.is.fpclass.f32(float %x, i32 608)
define i1 @classes_joined(float %x) {
  %a = fcmp oeq float %x, 0.0
  %b = fcmp oeq float %x, 0x7FF0000000000000
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @class_as_compare(
; CHECK-NEXT: fcmp oeq float %x, 0.0
define i1 @class_as_compare(float %x) {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
  ret i1 %r
}

; CHECK-LABEL: @compare_would_take_subnormals(
; CHECK-NEXT: @llvm.is.fpclass.f32(float %x, i32 96)
define i1 @compare_would_take_subnormals(float %x) "denormal-fp-math"="preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
  ret i1 %r
}

; CHECK-LABEL: @compare_would_trap(
; CHECK-NEXT: @llvm.is.fpclass.f32(float %x, i32 3)
define i1 @compare_would_trap(float %x) strictfp {
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 3) strictfp
  ret i1 %r
}

; CHECK-LABEL: @nan_by_fields(
; CHECK-NEXT: fcmp uno half %x, 0xH0000
define i1 @nan_by_fields(half %x) {
  %bits = bitcast half %x to i16
  %exponent = and i16 %bits, 31744
  %fraction = and i16 %bits, 1023
  %a = icmp eq i16 %exponent, 31744
  %b = icmp ne i16 %fraction, 0
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @integer_below_fraction(
; CHECK-NEXT: icmp slt i32 %n, 3
define i1 @integer_below_fraction(i32 %n) {
  %f = sitofp i32 %n to float
  %r = fcmp olt float %f, 2.5
  ret i1 %r
}

; 2^24 + 1 rounds down to 2^24.
; CHECK-LABEL: @integer_that_rounds(
; CHECK-NEXT: icmp sgt i32 %n, 16777217
define i1 @integer_that_rounds(i32 %n) {
  %f = sitofp i32 %n to float
  %r = fcmp ogt float %f, 16777216.0
  ret i1 %r
}

; CHECK-LABEL: @round_trip(
; CHECK-NEXT: sext i16 %n to i32
define i32 @round_trip(i16 %n) {
  %f = sitofp i16 %n to float
  %r = fptosi float %f to i32
  ret i32 %r
}

; CHECK-LABEL: @round_trip_loses_digits(
; CHECK-NEXT: sitofp
define i32 @round_trip_loses_digits(i32 %n) {
  %f = sitofp i32 %n to float
  %r = fptosi float %f to i32
  ret i32 %r
}

; 0 * -1 is -0.
; CHECK-LABEL: @product_may_be_negative_zero(
; CHECK: fmul float
define float @product_may_be_negative_zero(i32 %n) {
  %small = and i32 %n, 15
  %f = sitofp i32 %small to float
  %r = fmul float %f, -3.0
  ret float %r
}

; CHECK-LABEL: @narrow_quotient(
; CHECK-NEXT: fdiv float %x, %y
; CHECK-NEXT: ret
define float @narrow_quotient(float %x, float %y) {
  %a = fpext float %x to double
  %b = fpext float %y to double
  %q = fdiv double %a, %b
  %r = fptrunc double %q to float
  ret float %r
}

; The store has seen which sign the extension gave a zero.
; CHECK-LABEL: @quotient_of_a_chosen_zero(
; CHECK: fdiv double %a, %b
define float @quotient_of_a_chosen_zero(float %x, float %y, ptr %seen) {
  %a = fpext nsz float %x to double
  %b = fpext float %y to double
  %q = fdiv double %a, %b
  %r = fptrunc double %q to float
  store double %a, ptr %seen
  ret float %r
}

; CHECK-LABEL: @select_of_a_chosen_zero(
; CHECK: select i1 %c, double %a, double %y
define float @select_of_a_chosen_zero(float %x, double %y, i1 %c, ptr %seen) {
  %a = fpext nsz float %x to double
  %s = select i1 %c, double %a, double %y
  %r = fptrunc double %s to float
  store double %a, ptr %seen
  ret float %r
}

; CHECK-LABEL: @too_few_spare_digits(
; CHECK: fdiv x86_fp80
define double @too_few_spare_digits(double %x, double %y) {
  %a = fpext double %x to x86_fp80
  %b = fpext double %y to x86_fp80
  %q = fdiv x86_fp80 %a, %b
  %r = fptrunc x86_fp80 %q to double
  ret double %r
}

; CHECK-LABEL: @between_two_floats(
; CHECK-NEXT: fcmp ole float %x, 0x3FB9999980000000
define i1 @between_two_floats(float %x) {
  %a = fpext float %x to double
  %r = fcmp olt double %a, 0.1
  ret i1 %r
}

; CHECK-LABEL: @magnitude_for_arithmetic(
; CHECK-NEXT: @llvm.fabs.f32(float %x)
define float @magnitude_for_arithmetic(float %x, float %y) {
  %c = fcmp olt float %x, 0.0
  %n = fneg float %x
  %m = select nsz i1 %c, float %n, float %x
  %r = fmul float %m, %y
  ret float %r
}

; CHECK-LABEL: @magnitude_shows_nan(
; CHECK: select nsz
define float @magnitude_shows_nan(float %x) {
  %c = fcmp olt float %x, 0.0
  %n = fneg float %x
  %m = select nsz i1 %c, float %n, float %x
  ret float %m
}

; CHECK-LABEL: @infinity_not_demanded(
; CHECK-NEXT: ret float %x
define nofpclass(inf) float @infinity_not_demanded(i1 %c, float %x) {
  %r = select i1 %c, float 0x7FF0000000000000, float %x
  ret float %r
}

; CHECK-LABEL: @infinity_demanded(
; CHECK-NEXT: select
define nofpclass(ninf) float @infinity_demanded(i1 %c, float %x) {
  %r = select i1 %c, float 0x7FF0000000000000, float %x
  ret float %r
}

; CHECK-LABEL: @exact_inverse(
; CHECK-NEXT: fmul float %x, 2.500000e-01
define float @exact_inverse(float %x) {
  %r = fdiv float %x, 4.0
  ret float %r
}

; CHECK-LABEL: @inexact_inverse(
; CHECK-NEXT: fdiv float %x, 3.0
define float @inexact_inverse(float %x) {
  %r = fdiv float %x, 3.0
  ret float %r
}
