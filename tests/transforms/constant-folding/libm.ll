; Calls of libm fold correctly rounded, unless they may set errno or are not the library's.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

declare double @log10(double)
declare double @exp(double)
declare float @hypotf(float, float)
declare fp128 @cbrtl(fp128)
declare float @sin(float)
declare i32 @ilogb(double)
declare double @nextafter(double, double)
declare double @fdim(double, double)

; opt-22 with glibc gives the neighbour below.
; CHECK-LABEL: @correctly_rounded(
; CHECK-NEXT: ret double 0x3FCF1BDEEB654901{{$}}
define double @correctly_rounded() {
  %r = call double @log10(double 1.75)
  ret double %r
}

; CHECK-LABEL: @single(
; CHECK-NEXT: ret float 5.000000e+00{{$}}
define float @single() {
  %r = call float @hypotf(float 3.0, float 4.0)
  ret float %r
}

; CHECK-LABEL: @quad(
; CHECK-NEXT: ret fp128 0xL00000000000000004000000000000000{{$}}
define fp128 @quad() {
  %r = call fp128 @cbrtl(fp128 0xL00000000000000004002000000000000)
  ret fp128 %r
}

; CHECK-LABEL: @neighbour(
; CHECK-NEXT: ret double 0x3FEFFFFFFFFFFFFF{{$}}
define double @neighbour() {
  %r = call double @nextafter(double 1.0, double 0.0)
  ret double %r
}

; CHECK-LABEL: @positive_difference(
; CHECK-NEXT: ret double 0.000000e+00{{$}}
define double @positive_difference() {
  %r = call double @fdim(double 1.0, double 2.0)
  ret double %r
}

; CHECK-LABEL: @exponent(
; CHECK-NEXT: ret i32 -2{{$}}
define i32 @exponent() {
  %r = call i32 @ilogb(double 0.3)
  ret i32 %r
}

; CHECK-LABEL: @exponent_of_zero(
; CHECK-NEXT: %r = 
define i32 @exponent_of_zero() {
  %r = call i32 @ilogb(double 0.0) memory(none)
  ret i32 %r
}

; CHECK-LABEL: @domain_error(
; CHECK-NEXT: %r = 
define double @domain_error() {
  %r = call double @log10(double -1.0)
  ret double %r
}

; CHECK-LABEL: @pole(
; CHECK-NEXT: %r = 
define double @pole() {
  %r = call double @log10(double 0.0)
  ret double %r
}

; CHECK-LABEL: @overflow(
; CHECK-NEXT: %r = 
define double @overflow() {
  %r = call double @exp(double 1000.0)
  ret double %r
}

; CHECK-LABEL: @underflow(
; CHECK-NEXT: %r = 
define double @underflow() {
  %r = call double @exp(double -1000.0)
  ret double %r
}

; CHECK-LABEL: @no_errno(
; CHECK-NEXT: ret double 0x7FF0000000000000{{$}}
define double @no_errno() {
  %r = call double @exp(double 1000.0) memory(none)
  ret double %r
}

; CHECK-LABEL: @nobuiltin(
; CHECK-NEXT: %r = 
define double @nobuiltin() {
  %r = call double @exp(double 0.0) nobuiltin
  ret double %r
}

; CHECK-LABEL: @freestanding(
; CHECK-NEXT: %r = 
define double @freestanding() "no-builtins" {
  %r = call double @exp(double 0.0)
  ret double %r
}

; CHECK-LABEL: @wrong_signature(
; CHECK-NEXT: %r = 
define float @wrong_signature() {
  %r = call float @sin(float 0.0)
  ret float %r
}

; CHECK-LABEL: @strict(
; CHECK-NEXT: %r = 
define double @strict() strictfp {
  %r = call double @exp(double 1.0) strictfp
  ret double %r
}
