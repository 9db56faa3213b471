; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; llvm.bswap exchanges the bytes of the layout, which need not be octets.

target datalayout = "b:16"

; CHECK-LABEL: @octets(
; CHECK-NOT: bswap
; CHECK: ret i32
define i32 @octets(i32 %x) {
  %first = shl i32 %x, 24
  %last = lshr i32 %x, 24
  %outer = or i32 %first, %last
  %up = shl i32 %x, 8
  %second = and i32 %up, 16711680
  %down = lshr i32 %x, 8
  %third = and i32 %down, 65280
  %inner = or i32 %second, %third
  %r = or i32 %outer, %inner
  ret i32 %r
}

; CHECK-LABEL: @bytes(
; CHECK-NEXT: %r = call i64 @llvm.bswap.i64(i64 %x)
define i64 @bytes(i64 %x) {
  %first = shl i64 %x, 48
  %last = lshr i64 %x, 48
  %outer = or i64 %first, %last
  %up = shl i64 %x, 16
  %second = and i64 %up, u0xFFFF00000000
  %down = lshr i64 %x, 16
  %third = and i64 %down, u0xFFFF0000
  %inner = or i64 %second, %third
  %r = or i64 %outer, %inner
  ret i64 %r
}
