; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; Arithmetic chooses the sign of a NaN once, and `nsz` that of a zero. Nothing else may take over some of its uses.

; CHECK-LABEL: @insert_a_seen_extension(
; CHECK: insertelement <2 x double> %wide, double %a
define <2 x double> @insert_a_seen_extension(<2 x float> %v, float %x, ptr %seen) {
  %wide = fpext <2 x float> %v to <2 x double>
  %a = fpext float %x to double
  store double %a, ptr %seen
  %r = insertelement <2 x double> %wide, double %a, i64 0
  ret <2 x double> %r
}

; CHECK-LABEL: @insert_a_seen_extension_of_a_number(
; CHECK: insertelement <2 x float> %v, float %x
define <2 x double> @insert_a_seen_extension_of_a_number(<2 x float> %v, float nofpclass(nan) %x, ptr %seen) {
  %wide = fpext <2 x float> %v to <2 x double>
  %a = fpext float %x to double
  store double %a, ptr %seen
  %r = insertelement <2 x double> %wide, double %a, i64 0
  ret <2 x double> %r
}

; CHECK-LABEL: @shuffle_a_seen_extension(
; CHECK: shufflevector <2 x double> %a, <2 x double> %b
define <2 x double> @shuffle_a_seen_extension(<2 x float> %x, <2 x float> %y, ptr %seen) {
  %a = fpext <2 x float> %x to <2 x double>
  %b = fpext <2 x float> %y to <2 x double>
  store <2 x double> %a, ptr %seen
  %r = shufflevector <2 x double> %a, <2 x double> %b, <2 x i32> <i32 0, i32 3>
  ret <2 x double> %r
}

; CHECK-LABEL: @blend_a_seen_sum(
; CHECK: shufflevector <2 x double> %a, <2 x double> %b
define <2 x double> @blend_a_seen_sum(<2 x double> %x, <2 x double> %y, ptr %seen) {
  %a = fadd <2 x double> %x, <double 1.0, double 2.0>
  %b = fadd <2 x double> %y, <double 3.0, double 4.0>
  store <2 x double> %a, ptr %seen
  %r = shufflevector <2 x double> %a, <2 x double> %b, <2 x i32> <i32 0, i32 3>
  ret <2 x double> %r
}

; CHECK-LABEL: @arm_is_a_seen_select(
; CHECK: select i1 %c, float 1.000000e+00, float %m
define float @arm_is_a_seen_select(float %x, ptr %seen) {
  %c = fcmp olt float %x, 0.0
  %m = select nsz i1 %c, float 0.0, float %x
  store float %m, ptr %seen
  %r = select i1 %c, float 1.0, float %m
  ret float %r
}
