; bswap moves the bytes of the layout, whatever their width.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

target datalayout = "e-b:16-n16:32:64"

; CHECK-LABEL: @reverse_half_bytes(
; CHECK-NEXT: shufflevector
define i32 @reverse_half_bytes(<4 x i8> %v) {
  %s = shufflevector <4 x i8> %v, <4 x i8> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = bitcast <4 x i8> %s to i32
  ret i32 %r
}

; CHECK-LABEL: @reverse_bytes(
; CHECK: @llvm.bswap.i64
define i64 @reverse_bytes(<4 x i16> %v) {
  %s = shufflevector <4 x i16> %v, <4 x i16> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %r = bitcast <4 x i16> %s to i64
  ret i64 %r
}
