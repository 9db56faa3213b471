; Folding follows the function's denormal modes. 0xB800000000000000 is a negative denormal float.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

; CHECK-LABEL: @ieee(
; CHECK-NEXT: ret float 0xB810000000000000{{$}}
define float @ieee() {
  %r = fmul float 0xB800000000000000, 2.0
  ret float %r
}

; CHECK-LABEL: @input_keeps_sign(
; CHECK-NEXT: ret float -0.000000e+00{{$}}
define float @input_keeps_sign() "denormal-fp-math"="ieee,preserve-sign" {
  %r = fmul float 0xB800000000000000, 2.0
  ret float %r
}

; CHECK-LABEL: @input_positive(
; CHECK-NEXT: ret float 0.000000e+00{{$}}
define float @input_positive() "denormal-fp-math"="ieee,positive-zero" {
  %r = fmul float 0xB800000000000000, 2.0
  ret float %r
}

; CHECK-LABEL: @output(
; CHECK-NEXT: ret float -0.000000e+00{{$}}
define float @output() "denormal-fp-math"="preserve-sign,ieee" {
  %r = fmul float 0xB810000000000000, 0.5
  ret float %r
}

; CHECK-LABEL: @float_override(
; CHECK-NEXT: ret float 0xB810000000000000{{$}}
define float @float_override() "denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"="ieee" {
  %r = fmul float 0xB800000000000000, 2.0
  ret float %r
}

; CHECK-LABEL: @fma(
; CHECK-NEXT: ret float 0.000000e+00{{$}}
define float @fma() "denormal-fp-math"="preserve-sign" {
  %r = call float @llvm.fma(float 0xB800000000000000, float 0x4700000000000000, float 0.0)
  ret float %r
}

; CHECK-LABEL: @compare(
; CHECK-NEXT: ret i1 true{{$}}
define i1 @compare() "denormal-fp-math"="preserve-sign" {
  %r = fcmp oeq float 0xB800000000000000, 0.0
  ret i1 %r
}

; CHECK-LABEL: @bits_only(
; CHECK-NEXT: ret float 0x3800000000000000{{$}}
define float @bits_only() "denormal-fp-math"="preserve-sign" {
  %r = fneg float 0xB800000000000000
  ret float %r
}

; CHECK-LABEL: @dynamic(
; CHECK-NEXT: %r = 
define float @dynamic() "denormal-fp-math"="dynamic" {
  %r = fmul float 0xB800000000000000, 2.0
  ret float %r
}

; CHECK-LABEL: @dynamic_but_normal(
; CHECK-NEXT: ret float 6.000000e+00{{$}}
define float @dynamic_but_normal() "denormal-fp-math"="dynamic" {
  %r = fmul float 3.0, 2.0
  ret float %r
}
