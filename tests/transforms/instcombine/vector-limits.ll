; Where the vector folds must stop, each beside a case that still folds.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

declare i1 @again(<4 x i32>)

; The phi turns out to be 0 only after the inserts were first seen.
; CHECK-LABEL: @same_lane_by_another_type(
; CHECK: %[[LOW:.*]] = insertelement <4 x i32> %v, i32 0, i64 0
; CHECK-NEXT: insertelement <4 x i32> %[[LOW]], i32 %y, i64 1
define void @same_lane_by_another_type(<4 x i32> %v, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = insertelement <4 x i32> %v, i32 %x, i32 %i
  %b = insertelement <4 x i32> %a, i32 %i, i64 0
  %c = insertelement <4 x i32> %b, i32 %y, i64 1
  %more = call i1 @again(<4 x i32> %c)
  %next = sub i32 %x, %x
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @constant_into_another_lane(
; CHECK-NEXT: insertelement <4 x i32> %v, i32 7, i64 2
; CHECK-NEXT: i32 %x, i64 0
define <4 x i32> @constant_into_another_lane(<4 x i32> %v, i32 %x) {
  %a = insertelement <4 x i32> %v, i32 %x, i32 0
  %b = insertelement <4 x i32> %a, i32 7, i64 2
  ret <4 x i32> %b
}

declare void @throws()

; CHECK-LABEL: @casts_of_landing_pads(
; CHECK: trunc i32 %one to i8
; CHECK: bitcast i32 %two to <4 x i8>
define <4 x i8> @casts_of_landing_pads(ptr %p) personality ptr @throws {
  invoke void @throws() to label %next unwind label %first
next:
  invoke void @throws() to label %done unwind label %second
first:
  %one = landingpad i32 cleanup
  %low = trunc i32 %one to i8
  store i8 %low, ptr %p
  br label %done
second:
  %two = landingpad i32 cleanup
  %lanes = bitcast i32 %two to <4 x i8>
  ret <4 x i8> %lanes
done:
  ret <4 x i8> zeroinitializer
}

; CHECK-LABEL: @trunc_of_shifted_lanes(
; CHECK-NEXT: extractelement <4 x i8> %v, i64 2
define i8 @trunc_of_shifted_lanes(<4 x i8> %v) {
  %bits = bitcast <4 x i8> %v to i32
  %high = lshr i32 %bits, 16
  %r = trunc i32 %high to i8
  ret i8 %r
}

; CHECK-LABEL: @blend_of_double_doubles(
; CHECK: shufflevector
define <2 x ppc_fp128> @blend_of_double_doubles(<2 x ppc_fp128> nofpclass(nan) %x) {
  %sum = fadd <2 x ppc_fp128> %x, splat (ppc_fp128 0xM40080000000000000000000000000000)
  %r = shufflevector <2 x ppc_fp128> %sum, <2 x ppc_fp128> %x, <2 x i32> <i32 0, i32 3>
  ret <2 x ppc_fp128> %r
}

; CHECK-LABEL: @blend_of_doubles(
; CHECK-NEXT: fadd <2 x double> %x, <double 3.000000e+00, double -0.000000e+00>
define <2 x double> @blend_of_doubles(<2 x double> nofpclass(nan) %x) {
  %sum = fadd <2 x double> %x, splat (double 3.0)
  %r = shufflevector <2 x double> %sum, <2 x double> %x, <2 x i32> <i32 0, i32 3>
  ret <2 x double> %r
}

; CHECK-LABEL: @defined_arguments(
; CHECK-NEXT: <2 x i8> noundef <i8 1, i8 2>)
; CHECK-NEXT: (<2 x i8> noundef <i8 3, i8 4>,
; CHECK-NEXT: (<2 x i8> <i8 5, i8 poison>,
define <2 x i8> @defined_arguments(ptr %p, ptr %q, ptr %s) {
  %r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> <i1 1, i1 0>, <2 x i8> noundef <i8 1, i8 2>)
  call void @llvm.masked.store.v2i8.p0(<2 x i8> noundef <i8 3, i8 4>, ptr %q, <2 x i1> <i1 1, i1 0>)
  call void @llvm.masked.store.v2i8.p0(<2 x i8> <i8 5, i8 6>, ptr %s, <2 x i1> <i1 1, i1 0>)
  ret <2 x i8> %r
}

; CHECK-LABEL: @defined_result(
; CHECK-NEXT: <i8 1, i8 2>)
define i8 @defined_result(ptr %p, <2 x i1> %m) {
  %v = call noundef <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %m, <2 x i8> <i8 1, i8 2>)
  %r = extractelement <2 x i8> %v, i64 0
  ret i8 %r
}

; CHECK-LABEL: @plain_result(
; CHECK-NEXT: <i8 1, i8 poison>)
define i8 @plain_result(ptr %p, <2 x i1> %m) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %m, <2 x i8> <i8 1, i8 2>)
  %r = extractelement <2 x i8> %v, i64 0
  ret i8 %r
}

; CHECK-LABEL: @part_with_bundle(
; CHECK-NEXT: %r = call
; CHECK-NEXT: ret <2 x i8> %r
define <2 x i8> @part_with_bundle(<4 x i8> %v) {
  %r = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %v, i64 2) [ "tag"(i64 0) ]
  ret <2 x i8> %r
}

; CHECK-LABEL: @plain_part(
; CHECK-NEXT: shufflevector {{.*}} <i32 2, i32 3>
define <2 x i8> @plain_part(<4 x i8> %v) {
  %r = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %v, i64 2)
  ret <2 x i8> %r
}

; CHECK-LABEL: @rough_twin(
; CHECK: fdiv <2 x float> %a, %b{{$}}
define <2 x float> @rough_twin(<2 x float> %a, <2 x float> %b, ptr %p) {
  %first = shufflevector <2 x float> %a, <2 x float> poison, <2 x i32> zeroinitializer
  %twin = fdiv <2 x float> %first, %b, !fpmath !{float 2.5}
  store <2 x float> %twin, ptr %p
  %exact = fdiv <2 x float> %a, %b
  %r = shufflevector <2 x float> %exact, <2 x float> poison, <2 x i32> zeroinitializer
  ret <2 x float> %r
}

; CHECK-LABEL: @exact_twin(
; CHECK: %r = shufflevector <2 x float> %twin
define <2 x float> @exact_twin(<2 x float> %a, <2 x float> %b, ptr %p) {
  %first = shufflevector <2 x float> %a, <2 x float> poison, <2 x i32> zeroinitializer
  %twin = fdiv <2 x float> %first, %b
  store <2 x float> %twin, ptr %p
  %exact = fdiv <2 x float> %a, %b
  %r = shufflevector <2 x float> %exact, <2 x float> poison, <2 x i32> zeroinitializer
  ret <2 x float> %r
}

; CHECK-LABEL: @index_may_be_undef(
; CHECK: sub <2 x i8>
define i8 @index_may_be_undef(ptr %p, <2 x i8> %b, i1 %i) {
  %a = load <2 x i8>, ptr %p
  %v = sub <2 x i8> %a, %b
  %r = extractelement <2 x i8> %v, i1 %i
  ret i8 %r
}

; CHECK-LABEL: @index_is_defined(
; CHECK: sub i8
define i8 @index_is_defined(ptr %p, <2 x i8> %b, i1 noundef %i) {
  %a = load <2 x i8>, ptr %p
  %v = sub <2 x i8> %a, %b
  %r = extractelement <2 x i8> %v, i1 %i
  ret i8 %r
}

; CHECK-LABEL: @index_is_read_once(
; CHECK: sub i8 9,
define i8 @index_is_read_once(<2 x i8> %b, i1 %i) {
  %v = sub <2 x i8> splat (i8 9), %b
  %r = extractelement <2 x i8> %v, i1 %i
  ret i8 %r
}

; CHECK-LABEL: @undef_index_cannot_miss(
; CHECK-NEXT: ret <2 x i8> <i8 1, i8 4>
define <2 x i8> @undef_index_cannot_miss() {
  %lane = extractelement <2 x i8> <i8 1, i8 2>, i1 undef
  %r = insertelement <2 x i8> <i8 3, i8 4>, i8 %lane, i1 undef
  ret <2 x i8> %r
}

; CHECK-LABEL: @undef_index_into_unknown_length(
; CHECK-NEXT: extractelement
define i8 @undef_index_into_unknown_length(<vscale x 1 x i8> %v) {
  %r = extractelement <vscale x 1 x i8> %v, i1 undef
  ret i8 %r
}

; CHECK-LABEL: @undef_index_can_miss(
; CHECK-NEXT: ret i8 poison
define i8 @undef_index_can_miss() {
  %r = extractelement <3 x i8> <i8 1, i8 2, i8 3>, i2 undef
  ret i8 %r
}

; CHECK-LABEL: @nan_in_two_lanes(
; CHECK: shufflevector <3 x float>
define <3 x float> @nan_in_two_lanes(<3 x half> %a, <3 x half> %b) {
  %x = fpext <3 x half> %a to <3 x float>
  %y = fpext <3 x half> %b to <3 x float>
  %r = shufflevector <3 x float> %x, <3 x float> %y, <3 x i32> <i32 0, i32 0, i32 4>
  ret <3 x float> %r
}

; CHECK-LABEL: @each_nan_in_one_lane(
; CHECK-NEXT: shufflevector <3 x half>
define <3 x float> @each_nan_in_one_lane(<3 x half> %a, <3 x half> %b) {
  %x = fpext <3 x half> %a to <3 x float>
  %y = fpext <3 x half> %b to <3 x float>
  %r = shufflevector <3 x float> %x, <3 x float> %y, <3 x i32> <i32 2, i32 0, i32 4>
  ret <3 x float> %r
}

; CHECK-LABEL: @zero_in_two_lanes(
; CHECK: shufflevector
define <3 x half> @zero_in_two_lanes(half %a) {
  %v = insertelement <3 x half> zeroinitializer, half %a, i64 0
  %product = fmul nsz <3 x half> %v, <half 3.0, half 5.0, half 7.0>
  %r = shufflevector <3 x half> %product, <3 x half> poison, <3 x i32> <i32 1, i32 1, i32 0>
  ret <3 x half> %r
}

; CHECK-LABEL: @each_zero_in_one_lane(
; CHECK-NEXT: half %a, i64 2
; CHECK-NEXT: fmul
; CHECK-NEXT: ret
define <3 x half> @each_zero_in_one_lane(half %a) {
  %v = insertelement <3 x half> zeroinitializer, half %a, i64 0
  %product = fmul nsz <3 x half> %v, <half 3.0, half 5.0, half 7.0>
  %r = shufflevector <3 x half> %product, <3 x half> poison, <3 x i32> <i32 1, i32 2, i32 0>
  ret <3 x half> %r
}

; CHECK-LABEL: @arm_may_be_nan(
; CHECK: select
define <2 x half> @arm_may_be_nan(ptr %p, <2 x i1> %m, <2 x half> %arm) {
  %v = call nnan <2 x half> @llvm.masked.load.v2f16.p0(ptr %p, <2 x i1> %m, <2 x half> zeroinitializer)
  %r = select <2 x i1> %m, <2 x half> %v, <2 x half> %arm
  ret <2 x half> %r
}

; CHECK-LABEL: @arm_outside_range_of_result(
; CHECK: select
define <2 x i8> @arm_outside_range_of_result(ptr %p, <2 x i1> %m, <2 x i8> %arm) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %m, <2 x i8> %arm), !range !{i8 0, i8 5}
  %r = select <2 x i1> %m, <2 x i8> %v, <2 x i8> %arm
  ret <2 x i8> %r
}

; CHECK-LABEL: @arm_outside_range_of_argument(
; CHECK: select
define <2 x i8> @arm_outside_range_of_argument(ptr %p, <2 x i1> %m, <2 x i8> %arm) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %m, <2 x i8> range(i8 0, 5) zeroinitializer)
  %r = select <2 x i1> %m, <2 x i8> %v, <2 x i8> %arm
  ret <2 x i8> %r
}

; CHECK-LABEL: @arm_passes_through(
; CHECK-NEXT: @llvm.masked.load{{.*}} %arm)
; CHECK-NEXT: ret
define <2 x i8> @arm_passes_through(ptr %p, <2 x i1> %m, <2 x i8> %arm) {
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 2 %p, <2 x i1> %m, <2 x i8> zeroinitializer)
  %r = select <2 x i1> %m, <2 x i8> %v, <2 x i8> %arm
  ret <2 x i8> %r
}
