; Flags, undef, aggregates and scalable vectors.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s

; CHECK-LABEL: @broken_flag(
; CHECK-NEXT: ret <2 x i8> <i8 poison, i8 2>{{$}}
define <2 x i8> @broken_flag() {
  %r = add nuw <2 x i8> <i8 -1, i8 1>, splat (i8 1)
  ret <2 x i8> %r
}

; CHECK-LABEL: @samesign(
; CHECK-NEXT: ret i1 poison{{$}}
define i1 @samesign() {
  %r = icmp samesign ult i8 1, -1
  ret i1 %r
}

; CHECK-LABEL: @truncation(
; CHECK-NEXT: ret i4 poison{{$}}
define i4 @truncation() {
  %r = trunc nsw i8 8 to i4
  ret i4 %r
}

; CHECK-LABEL: @nonnegative(
; CHECK-NEXT: ret i8 poison{{$}}
define i8 @nonnegative() {
  %r = zext nneg i4 -1 to i8
  ret i8 %r
}

; CHECK-LABEL: @infinite_result(
; CHECK-NEXT: ret half poison{{$}}
define half @infinite_result() {
  %r = fmul ninf half 0xH7BFF, 2.0
  ret half %r
}

; CHECK-LABEL: @undefined(
; CHECK-NEXT: ret i8 poison{{$}}
define i8 @undefined() {
  %r = sdiv i8 -128, -1
  ret i8 %r
}

; No float widens to an arbitrary double.
; CHECK-LABEL: @widened_undef(
; CHECK-NEXT: ret double 0.000000e+00{{$}}
define double @widened_undef() {
  %r = fpext float undef to double
  ret double %r
}

; CHECK-LABEL: @frozen(
; CHECK-NEXT: ret { i8, <2 x i8> } { i8 0, <2 x i8> <i8 1, i8 0> }{{$}}
define { i8, <2 x i8> } @frozen() {
  %r = freeze { i8, <2 x i8> } { i8 undef, <2 x i8> <i8 1, i8 poison> }
  ret { i8, <2 x i8> } %r
}

; CHECK-LABEL: @nested(
; CHECK-NEXT: ret { i8, [2 x i16] } { i8 0, [2 x i16] [i16 0, i16 7] }{{$}}
define { i8, [2 x i16] } @nested() {
  %r = insertvalue { i8, [2 x i16] } zeroinitializer, i16 7, 1, 1
  ret { i8, [2 x i16] } %r
}

; CHECK-LABEL: @scalable(
; CHECK-NEXT: ret <vscale x 2 x i8> splat (i8 12){{$}}
define <vscale x 2 x i8> @scalable() {
  %r = mul <vscale x 2 x i8> splat (i8 3), splat (i8 4)
  ret <vscale x 2 x i8> %r
}

; CHECK-LABEL: @scalable_sum(
; CHECK-NEXT: %r = 
define i8 @scalable_sum() {
  %r = call i8 @llvm.vector.reduce.add(<vscale x 2 x i8> splat (i8 3))
  ret i8 %r
}

; CHECK-LABEL: @known_vscale(
; CHECK-NEXT: ret i32 4{{$}}
define i32 @known_vscale() vscale_range(4,4) {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}

; CHECK-LABEL: @unknown_vscale(
; CHECK-NEXT: %r = 
define i32 @unknown_vscale() vscale_range(1,4) {
  %r = call i32 @llvm.vscale.i32()
  ret i32 %r
}

; CHECK-LABEL: @double_double(
; CHECK-NEXT: %r = 
define ppc_fp128 @double_double() {
  %r = fadd ppc_fp128 0xM3FF00000000000000000000000000000, 0xM3FF00000000000000000000000000000
  ret ppc_fp128 %r
}
