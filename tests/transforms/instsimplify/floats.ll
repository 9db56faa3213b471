; Floating-point identities, and the NaNs, zeros and environments that stop them.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

; CHECK-LABEL: @plus_negative_zero(
; CHECK-NEXT: ret float %x
define float @plus_negative_zero(float %x) {
  %r = fadd float %x, -0.0
  ret float %r
}

; CHECK-LABEL: @plus_zero_changes_negative_zero(
; CHECK: ret float %r
define float @plus_zero_changes_negative_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

; CHECK-LABEL: @times_one_flushes(
; CHECK: ret float %r
define float @times_one_flushes(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fmul float %x, 1.0
  ret float %r
}

; CHECK-LABEL: @nan_is_quieted(
; CHECK-NEXT: ret double 0x7FF8000000000001
define double @nan_is_quieted(double %x) {
  %r = fmul double %x, 0x7FF0000000000001
  ret double %r
}

; CHECK-LABEL: @forbidden_infinity(
; CHECK-NEXT: ret double poison
define double @forbidden_infinity(double %x) {
  %r = fadd ninf double %x, 0x7FF0000000000000
  ret double %r
}

; CHECK-LABEL: @magnitude_not_below_zero(
; CHECK-NEXT: ret i1 true
define i1 @magnitude_not_below_zero(float %x) {
  %m = call float @llvm.fabs.f32(float %x)
  %r = fcmp uge float %m, 0.0
  ret i1 %r
}

; CHECK-LABEL: @magnitude_may_be_nan(
; CHECK: ret i1 %r
define i1 @magnitude_may_be_nan(float %x) {
  %m = call float @llvm.fabs.f32(float %x)
  %r = fcmp oge float %m, 0.0
  ret i1 %r
}

; CHECK-LABEL: @half_is_small(
; CHECK-NEXT: ret i1 true
define i1 @half_is_small(half %x) {
  %n = fptosi half %x to i32
  %r = icmp slt i32 %n, 65505
  ret i1 %r
}

; CHECK-LABEL: @half_reaches_its_largest(
; CHECK: ret i1 %r
define i1 @half_reaches_its_largest(half %x) {
  %n = fptosi half %x to i32
  %r = icmp slt i32 %n, 65504
  ret i1 %r
}

; CHECK-LABEL: @already_whole(
; CHECK: ret float %f
define float @already_whole(i32 %n) {
  %f = sitofp i32 %n to float
  %r = call float @llvm.floor.f32(float %f)
  ret float %r
}

; CHECK-LABEL: @equal_to_constant(
; CHECK-NEXT: ret float 6.0
define float @equal_to_constant(float %x) {
  %c = fcmp oeq float %x, 3.0
  %d = fmul float %x, 2.0
  %r = select i1 %c, float %d, float 6.0
  ret float %r
}

; CHECK-LABEL: @equal_to_either_zero(
; CHECK: ret float %r
define float @equal_to_either_zero(float %x) {
  %c = fcmp oeq float %x, 0.0
  %d = fmul float %x, 2.0
  %r = select i1 %c, float %d, float 0.0
  ret float %r
}

; CHECK-LABEL: @reassociation_needs_both_flags(
; CHECK: ret float %r
define float @reassociation_needs_both_flags(float %x, float %y) {
  %s = fadd float %x, %y
  %r = fsub reassoc nsz float %s, %y
  ret float %r
}

; CHECK-LABEL: @constrained_upward(
; CHECK-NEXT: ret float %x
define float @constrained_upward(float %x) strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float -0.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

; +0 + -0 is -0 when rounding down.
; CHECK-LABEL: @constrained_any_rounding(
; CHECK: ret float %r
define float @constrained_any_rounding(float %x) strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float -0.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

; CHECK-LABEL: @constrained_may_trap(
; CHECK: ret float %r
define float @constrained_may_trap(float %x) strictfp {
  %r = call float @llvm.experimental.constrained.fmul.f32(float %x, float 1.0, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  ret float %r
}
