; Trees of and, or and xor in which a value repeats are rebuilt from their truth tables.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @exclusive(
; CHECK-NEXT: %r = xor i8 %x, %y
; CHECK-NEXT: ret i8 %r
define i8 @exclusive(i8 %x, i8 %y) {
  %o = or i8 %x, %y
  %a = and i8 %x, %y
  %n = xor i8 %a, -1
  %r = and i8 %o, %n
  ret i8 %r
}

; CHECK-LABEL: @factor(
; CHECK-NEXT: or i8 %y, %z
; CHECK-NEXT: %r = and i8
; CHECK-NEXT: ret i8 %r
define i8 @factor(i8 %x, i8 %y, i8 %z) {
  %a = and i8 %x, %y
  %b = and i8 %x, %z
  %r = or i8 %a, %b
  ret i8 %r
}

; Nothing is saved while both halves have other users.
; CHECK-LABEL: @shared_halves(
; CHECK-NEXT: and
; CHECK-NEXT: and
; CHECK-NEXT: call
; CHECK-NEXT: %r = or i8 %a, %b
define i8 @shared_halves(i8 %x, i8 %y, i8 %z) {
  %a = and i8 %x, %y
  %b = and i8 %x, %z
  call void @keep(i8 %a, i8 %b)
  %r = or i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @logical_factor(
; CHECK-NEXT: select i1 %b, i1 true, i1 %c
; CHECK-NEXT: %r = select i1 %a,
; CHECK-NEXT: ret i1 %r
define i1 @logical_factor(i1 %a, i1 %b, i1 %c) {
  %p = select i1 %a, i1 %b, i1 false
  %q = select i1 %a, i1 %c, i1 false
  %r = select i1 %p, i1 true, i1 %q
  ret i1 %r
}

; CHECK-LABEL: @choice(
; CHECK-NEXT: xor
; CHECK-NEXT: and
; CHECK-NEXT: xor
; CHECK-NEXT: ret
define i8 @choice(i8 noundef %x, i8 noundef %y, i8 noundef %z) {
  %a = and i8 %x, %y
  %n = xor i8 %x, -1
  %b = and i8 %n, %z
  %r = or i8 %a, %b
  ret i8 %r
}

; The shorter form reads y or z twice, which undef forbids.
; CHECK-LABEL: @choice_of_undef(
; CHECK-NEXT: and
; CHECK-NEXT: xor
; CHECK-NEXT: and
; CHECK-NEXT: or
define i8 @choice_of_undef(i8 %x, i8 %y, i8 %z) {
  %a = and i8 %x, %y
  %n = xor i8 %x, -1
  %b = and i8 %n, %z
  %r = or i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @blend_across_cast(
; CHECK-NEXT: bitcast i64 %x
; CHECK-NEXT: bitcast i64 %y
; CHECK-NEXT: select <2 x i1> %c
; CHECK-NEXT: bitcast
; CHECK-NEXT: ret
define i64 @blend_across_cast(<2 x i1> %c, i64 %x, i64 %y) {
  %l = sext <2 x i1> %c to <2 x i32>
  %m = bitcast <2 x i32> %l to i64
  %n = xor i64 %m, -1
  %a = and i64 %m, %x
  %b = and i64 %n, %y
  %r = or i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: @byte_swap(
; CHECK-NEXT: %r = call i32 @llvm.bswap.i32(i32 %x)
; CHECK-NEXT: ret i32 %r
define i32 @byte_swap(i32 %x) {
  %a = shl i32 %x, 24
  %b = shl i32 %x, 8
  %c = and i32 %b, 16711680
  %d = lshr i32 %x, 8
  %e = and i32 %d, 65280
  %f = lshr i32 %x, 24
  %g = or i32 %a, %c
  %h = or i32 %g, %e
  %r = or i32 %h, %f
  ret i32 %r
}

; CHECK-LABEL: @bit_reversal(
; CHECK-NEXT: %r = call i3 @llvm.bitreverse.i3(i3 %x)
; CHECK-NEXT: ret i3 %r
define i3 @bit_reversal(i3 %x) {
  %a = shl i3 %x, 2
  %b = and i3 %x, 2
  %c = lshr i3 %x, 2
  %d = or i3 %a, %b
  %r = or i3 %d, %c
  ret i3 %r
}

; CHECK-LABEL: @two_sources(
; CHECK-NEXT: shl
; CHECK-NEXT: and
; CHECK-NEXT: lshr
; CHECK-NEXT: or
; CHECK-NEXT: or
define i3 @two_sources(i3 %x, i3 %y) {
  %a = shl i3 %x, 2
  %b = and i3 %y, 2
  %c = lshr i3 %x, 2
  %d = or i3 %a, %b
  %r = or i3 %d, %c
  ret i3 %r
}

declare void @keep(i8, i8)
