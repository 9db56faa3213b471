; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @put_together_again(
; CHECK-NEXT: ret { i32, i8 } %s
define {i32, i8} @put_together_again({i32, i8} %s) {
  %a = extractvalue {i32, i8} %s, 0
  %b = extractvalue {i32, i8} %s, 1
  %t = insertvalue {i32, i8} undef, i32 %a, 0
  %u = insertvalue {i32, i8} %t, i8 %b, 1
  ret {i32, i8} %u
}

; CHECK-LABEL: @undef_lane_may_hide_poison(
; CHECK-NEXT: insertelement
define <2 x i8> @undef_lane_may_hide_poison(<2 x i8> %v) {
  %r = insertelement <2 x i8> %v, i8 undef, i64 0
  ret <2 x i8> %r
}

; CHECK-LABEL: @one_lane(
; CHECK-NEXT: extractelement <2 x i8> %v, i64 1
; CHECK-NEXT: add i8 %{{.*}}, 7
; CHECK-NEXT: ret i8
define i8 @one_lane(<2 x i8> %v) {
  %sum = add <2 x i8> %v, <i8 3, i8 7>
  %r = extractelement <2 x i8> %sum, i32 1
  ret i8 %r
}

; CHECK-LABEL: @missing_lane_must_not_divide(
; CHECK-NEXT: udiv <2 x i8>
define i8 @missing_lane_must_not_divide(<2 x i8> %v, i32 %i) {
  %q = udiv <2 x i8> splat (i8 9), %v
  %r = extractelement <2 x i8> %q, i32 %i
  ret i8 %r
}

; CHECK-LABEL: @inserts_of_extracts(
; CHECK-NEXT: shufflevector <2 x i8> %{{[vw]}}, <2 x i8> %{{[vw]}}
; CHECK-NEXT: ret
define <2 x i8> @inserts_of_extracts(<2 x i8> %v, <2 x i8> %w) {
  %a = extractelement <2 x i8> %v, i32 1
  %b = extractelement <2 x i8> %w, i32 0
  %t = insertelement <2 x i8> poison, i8 %a, i32 0
  %u = insertelement <2 x i8> %t, i8 %b, i32 1
  ret <2 x i8> %u
}

; CHECK-LABEL: @shuffles_meet_and_cancel(
; CHECK-NEXT: add <2 x i8> %v, %w
; CHECK-NEXT: ret
define <2 x i8> @shuffles_meet_and_cancel(<2 x i8> %v, <2 x i8> %w) {
  %a = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %b = shufflevector <2 x i8> %w, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %sum = add <2 x i8> %a, %b
  %r = shufflevector <2 x i8> %sum, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> %r
}

; CHECK-LABEL: @dropped_lane_may_be_zero(
; CHECK: udiv <2 x i8> %a, %b
define <2 x i8> @dropped_lane_may_be_zero(<2 x i8> %v, <2 x i8> %w) {
  %a = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
  %b = shufflevector <2 x i8> %w, <2 x i8> poison, <2 x i32> zeroinitializer
  %q = udiv <2 x i8> %a, %b
  ret <2 x i8> %q
}

; CHECK-LABEL: @blend_of_operations(
; CHECK-NEXT: mul <2 x i8> %v, <i8 4, i8 5>
; CHECK-NEXT: ret
define <2 x i8> @blend_of_operations(<2 x i8> %v) {
  %a = shl <2 x i8> %v, <i8 2, i8 1>
  %b = mul nsw <2 x i8> %v, <i8 3, i8 5>
  %r = shufflevector <2 x i8> %a, <2 x i8> %b, <2 x i32> <i32 0, i32 3>
  ret <2 x i8> %r
}

; CHECK-LABEL: @untouched_lane_keeps_its_nan(
; CHECK-NEXT: fmul
; CHECK-NEXT: shufflevector
define <2 x float> @untouched_lane_keeps_its_nan(<2 x float> %v) {
  %a = fmul <2 x float> %v, <float 3.0, float 5.0>
  %r = shufflevector <2 x float> %a, <2 x float> %v, <2 x i32> <i32 0, i32 3>
  ret <2 x float> %r
}

; CHECK-LABEL: @any_lane(
; CHECK-NEXT: bitcast <4 x i1> %v to i4
; CHECK-NEXT: icmp ne i4
define i1 @any_lane(<4 x i1> %v) {
  %r = call i1 @llvm.vector.reduce.or(<4 x i1> %v)
  ret i1 %r
}

; CHECK-LABEL: @masks_that_decide(
; CHECK-NEXT: load <2 x i8>, ptr %p, align 2
; CHECK-NEXT: ret
define <2 x i8> @masks_that_decide(ptr %p, <2 x i8> %v) {
  call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr align 2 %p, <2 x i1> zeroinitializer)
  %r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 2 %p, <2 x i1> splat (i1 true), <2 x i8> %v)
  ret <2 x i8> %r
}

; CHECK-LABEL: @shared_sign_of_zero_is_chosen_once(
; CHECK: shufflevector <2 x float> %a, <2 x float> %b
define <2 x float> @shared_sign_of_zero_is_chosen_once(<2 x float> %v, <2 x float> %w, ptr %p) {
  %a = fneg nsz <2 x float> %v
  %b = fneg nsz <2 x float> %w
  store <2 x float> %b, ptr %p
  %r = shufflevector <2 x float> %a, <2 x float> %b, <2 x i32> <i32 1, i32 2>
  ret <2 x float> %r
}
