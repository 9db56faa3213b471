; A constrained intrinsic folds by its rounding mode, and only where no flag that the program may read is lost.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

; CHECK-LABEL: @upward(
; CHECK-NEXT: ret double 0x3FD5555555555556{{$}}
define double @upward() strictfp {
  %r = call double @llvm.experimental.constrained.fdiv(double 1.0, double 3.0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret double %r
}

; CHECK-LABEL: @may_trap(
; CHECK-NEXT: ret double 0x3FD5555555555555{{$}}
define double @may_trap() strictfp {
  %r = call double @llvm.experimental.constrained.fdiv(double 1.0, double 3.0, metadata !"round.downward", metadata !"fpexcept.maytrap") strictfp
  ret double %r
}

; CHECK-LABEL: @inexact_is_observed(
; CHECK-NEXT: %r = 
define double @inexact_is_observed() strictfp {
  %r = call double @llvm.experimental.constrained.fdiv(double 1.0, double 3.0, metadata !"round.upward", metadata !"fpexcept.strict") strictfp
  ret double %r
}

; CHECK-LABEL: @exact(
; CHECK-NEXT: ret double 4.000000e+00{{$}}
define double @exact() strictfp {
  %r = call double @llvm.experimental.constrained.fadd(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %r
}

; CHECK-LABEL: @unknown_mode(
; CHECK-NEXT: %r = 
define double @unknown_mode() strictfp {
  %r = call double @llvm.experimental.constrained.fdiv(double 1.0, double 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret double %r
}

; Exact, but -0.0 when rounding downward.
; CHECK-LABEL: @sign_depends_on_mode(
; CHECK-NEXT: %r = 
define double @sign_depends_on_mode() strictfp {
  %r = call double @llvm.experimental.constrained.fsub(double 1.0, double 1.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret double %r
}

; CHECK-LABEL: @nearbyint_raises_nothing(
; CHECK-NEXT: ret double 1.000000e+00{{$}}
define double @nearbyint_raises_nothing() strictfp {
  %r = call double @llvm.experimental.constrained.nearbyint(double 1.5, metadata !"round.downward", metadata !"fpexcept.strict") strictfp
  ret double %r
}

; CHECK-LABEL: @rint_raises_inexact(
; CHECK-NEXT: %r = 
define double @rint_raises_inexact() strictfp {
  %r = call double @llvm.experimental.constrained.rint(double 1.5, metadata !"round.downward", metadata !"fpexcept.strict") strictfp
  ret double %r
}

; CHECK-LABEL: @quiet_compare(
; CHECK-NEXT: ret i1 true{{$}}
define i1 @quiet_compare() strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmp(double 0x7FF8000000000000, double 0.0, metadata !"une", metadata !"fpexcept.strict") strictfp
  ret i1 %r
}

; CHECK-LABEL: @signalling_compare(
; CHECK-NEXT: %r = 
define i1 @signalling_compare() strictfp {
  %r = call i1 @llvm.experimental.constrained.fcmps(double 0x7FF8000000000000, double 0.0, metadata !"une", metadata !"fpexcept.strict") strictfp
  ret i1 %r
}
