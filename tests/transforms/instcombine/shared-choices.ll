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

; CHECK-LABEL: @fold_into_a_seen_phi(
; CHECK: fsub float %p, %q
define float @fold_into_a_seen_phi(i1 %c, float %x, float %y, ptr %seen) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %p = phi float [ %x, %side ], [ 5.0, %entry ]
  %q = phi nsz float [ %y, %side ], [ 3.0, %entry ]
  %r = fsub float %p, %q
  store float %q, ptr %seen
  ret float %r
}

; CHECK-LABEL: @unswap_a_seen_phi(
; CHECK: fmul float %p, %q
define float @unswap_a_seen_phi(i1 %c, float %x, float %y, ptr %seen) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %p = phi nsz float [ %x, %side ], [ %y, %entry ]
  %q = phi float [ %y, %side ], [ %x, %entry ]
  %r = fmul float %p, %q
  store float %p, ptr %seen
  ret float %r
}

; CHECK-LABEL: @one_zero_of_a_seen_negation(
; CHECK: @llvm.is.fpclass.f32(float %n, i32 32)
define i1 @one_zero_of_a_seen_negation(float %x, ptr %seen) {
  %n = fneg nsz float %x
  store float %n, ptr %seen
  %r = call i1 @llvm.is.fpclass.f32(float %n, i32 32)
  ret i1 %r
}

; CHECK-LABEL: @strict_sum_with_a_seen_negation(
; CHECK: ret float %r
define float @strict_sum_with_a_seen_negation(float %x, ptr %seen) strictfp {
  %n = fneg nsz float %x
  store float %n, ptr %seen
  %r = call nnan float @llvm.experimental.constrained.fadd.f32(float %x, float %n, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

; CHECK-LABEL: @fold_into_an_unseen_phi(
; CHECK: fsub float %x, %y
define float @fold_into_an_unseen_phi(i1 %c, float %x, float %y, ptr %seen) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %p = phi float [ %x, %side ], [ 5.0, %entry ]
  %q = phi nsz float [ %y, %side ], [ 3.0, %entry ]
  %r = fsub float %p, %q
  ret float %r
}

; CHECK-LABEL: @unswap_an_unseen_phi(
; CHECK: fmul float %x, %y
define float @unswap_an_unseen_phi(i1 %c, float %x, float %y, ptr %seen) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %p = phi nsz float [ %x, %side ], [ %y, %entry ]
  %q = phi float [ %y, %side ], [ %x, %entry ]
  %r = fmul float %p, %q
  ret float %r
}

; CHECK-LABEL: @one_zero_of_an_unseen_negation(
; CHECK: @llvm.is.fpclass.f32(float %x, i32 64)
define i1 @one_zero_of_an_unseen_negation(float %x, ptr %seen) {
  %n = fneg nsz float %x
  %r = call i1 @llvm.is.fpclass.f32(float %n, i32 32)
  ret i1 %r
}

; CHECK-LABEL: @strict_sum_with_an_unseen_negation(
; CHECK: ret float 0.0
define float @strict_sum_with_an_unseen_negation(float %x, ptr %seen) strictfp {
  %n = fneg nsz float %x
  %r = call nnan float @llvm.experimental.constrained.fadd.f32(float %x, float %n, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

; CHECK-LABEL: @no_zero_of_a_seen_negation(
; CHECK: @llvm.is.fpclass.f32(float %x, i32 8)
define i1 @no_zero_of_a_seen_negation(float %x, ptr %seen) {
  %n = fneg nsz float %x
  store float %n, ptr %seen
  %r = call i1 @llvm.is.fpclass.f32(float %n, i32 256)
  ret i1 %r
}

; CHECK-LABEL: @narrow_a_square_of_a_seen_nan(
; CHECK: fmul float %e, %e
define half @narrow_a_square_of_a_seen_nan(half %x, ptr %seen) {
  %e = fpext half %x to float
  store float %e, ptr %seen
  %m = fmul float %e, %e
  %r = fptrunc float %m to half
  ret half %r
}

; CHECK-LABEL: @narrow_a_select_of_a_seen_nan(
; CHECK: select i1 %c, float %e
define half @narrow_a_select_of_a_seen_nan(i1 %c, half %x, float %y, ptr %seen) {
  %e = fpext half %x to float
  store float %e, ptr %seen
  %s = select i1 %c, float %e, float %y
  %r = fptrunc float %s to half
  ret half %r
}

; CHECK-LABEL: @narrow_a_square_of_a_seen_number(
; CHECK: fmul half %x, %x
define half @narrow_a_square_of_a_seen_number(half nofpclass(nan) %x, ptr %seen) {
  %e = fpext half %x to float
  store float %e, ptr %seen
  %m = fmul float %e, %e
  %r = fptrunc float %m to half
  ret half %r
}

; CHECK-LABEL: @narrow_a_select_of_a_seen_number(
; CHECK: select i1 %c, half %x
define half @narrow_a_select_of_a_seen_number(i1 %c, half nofpclass(nan) %x, float %y, ptr %seen) {
  %e = fpext half %x to float
  store float %e, ptr %seen
  %s = select i1 %c, float %e, float %y
  %r = fptrunc float %s to half
  ret half %r
}

; CHECK-LABEL: @narrow_a_square_of_an_unseen_nan(
; CHECK: fmul half %x, %x
define half @narrow_a_square_of_an_unseen_nan(half %x) {
  %e = fpext half %x to float
  %m = fmul float %e, %e
  %r = fptrunc float %m to half
  ret half %r
}
