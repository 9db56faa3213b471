; RUN: qedopt -S -passes=sroa %s | FileCheck %s --check-prefixes=CHECK,LITTLE
; RUN: sed 's/= "e-/= "E-/' %s | qedopt -S -passes=sroa | FileCheck %s --check-prefixes=CHECK,BIG
target datalayout = "e-i64:64-n8:16:32:64"

declare void @use(...)

; CHECK-LABEL: @narrow_load(
; BIG-NEXT: lshr i32 %x, 24
; CHECK-NEXT: trunc i32 {{.*}} to i8
; CHECK-NEXT: ret i8
define i8 @narrow_load(i32 %x) {
  %s = alloca i32
  store i32 %x, ptr %s
  %result = load i8, ptr %s
  ret i8 %result
}

; If %x is poison, the byte stored over it is not.
; CHECK-LABEL: @narrow_store(
; CHECK-NEXT: zext i8 %byte to i16
; LITTLE-NEXT: and i16 %x, -256
; BIG-NEXT: shl i16 {{.*}}, 8
; BIG-NEXT: and i16 %x, 255
; CHECK-NEXT: = or i16
; CHECK-NEXT: @use(i16 %{{.*}}, i8 %byte)
define void @narrow_store(i16 %x, i8 %byte) {
  %s = alloca i16
  store i16 %x, ptr %s
  store i8 %byte, ptr %s
  %whole = load i16, ptr %s
  %part = load i8, ptr %s
  call void (...) @use(i16 %whole, i8 %part)
  ret void
}

; CHECK-LABEL: @widened(
; CHECK-NEXT: [[X:%.*]] = freeze i32 %x
; CHECK-NEXT: freeze i8 %byte
; LITTLE-NEXT: and i32 [[X]], -65281
; BIG-NEXT: and i32 [[X]], -16711681
; CHECK-NEXT: zext
; LITTLE-NEXT: shl i32 {{.*}}, 8
; BIG-NEXT: shl i32 {{.*}}, 16
; CHECK-NEXT: [[ALL:%.*]] = or i32
; CHECK-NEXT: @use(i32 [[ALL]], i32 [[ALL]])
define void @widened(i32 %x, i8 %byte) {
  %s = alloca i32
  %second = getelementptr i8, ptr %s, i64 1
  store i32 %x, ptr %s
  store i8 %byte, ptr %second
  %once = load i32, ptr %s
  %twice = load i32, ptr %s
  call void (...) @use(i32 %once, i32 %twice)
  ret void
}

; CHECK-LABEL: @taken_apart_and_put_back(
; CHECK-NEXT: ret i64 %x
define i64 @taken_apart_and_put_back(i64 %x) {
  %from = alloca i64
  %to = alloca i64
  %from.high = getelementptr i8, ptr %from, i64 4
  %to.high = getelementptr i8, ptr %to, i64 4
  store i64 %x, ptr %from
  %low = load i32, ptr %from
  %high = load i32, ptr %from.high
  store i32 %low, ptr %to
  store i32 %high, ptr %to.high
  %result = load i64, ptr %to
  ret i64 %result
}

; CHECK-LABEL: @integer_as_a_copy(
; CHECK-NEXT: store float %a, ptr %out, align 8
; CHECK-NEXT: [[AT:%.*]] = getelementptr inbounds i8, ptr %out, i64 4
; CHECK-NEXT: store float %b, ptr [[AT]], align 4
; CHECK-NEXT: ret void
define void @integer_as_a_copy(float %a, float %b, ptr %out) {
  %s = alloca [2 x float]
  %second = getelementptr float, ptr %s, i64 1
  store float %a, ptr %s
  store float %b, ptr %second
  %both = load i64, ptr %s
  store i64 %both, ptr %out
  ret void
}

; CHECK-LABEL: @volatile_store_stays_whole(
; CHECK: store volatile i64
define void @volatile_store_stays_whole(float %a, float %b, ptr %out) {
  %s = alloca [2 x float]
  %second = getelementptr float, ptr %s, i64 1
  store float %a, ptr %s
  store float %b, ptr %second
  %both = load i64, ptr %s
  store volatile i64 %both, ptr %out
  ret void
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT: [[NEW:%.*]] = insertelement <4 x float> %v, float %x, i32 2
; CHECK-NEXT: shufflevector <4 x float> [[NEW]], <4 x float> poison, <2 x i32> <i32 2, i32 3>
; CHECK-NEXT: ret
define <2 x float> @lanes(<4 x float> %v, float %x) {
  %s = alloca <4 x float>
  %third = getelementptr float, ptr %s, i64 2
  store <4 x float> %v, ptr %s
  store float %x, ptr %third
  %result = load <2 x float>, ptr %third
  ret <2 x float> %result
}

; As one integer, a poison lane would spoil the other.
; CHECK-LABEL: @lanes_stay_apart(
; CHECK: @use(i64 %{{.*}}, i64 %{{.*}}, <2 x i32> %v)
define void @lanes_stay_apart(<2 x i32> %v) {
  %s = alloca i64
  store <2 x i32> %v, ptr %s
  %once = load i64, ptr %s
  %twice = load i64, ptr %s
  %lanes = load <2 x i32>, ptr %s
  call void (...) @use(i64 %once, i64 %twice, <2 x i32> %lanes)
  ret void
}

; CHECK-LABEL: @copy_keeps_the_bits_beside_a_boolean(
; CHECK-NEXT: [[BYTE:%.*]] = load i8, ptr %in
; CHECK-NEXT: store i8 [[BYTE]], ptr %out
; CHECK-NEXT: trunc i8 [[BYTE]] to i1
define i1 @copy_keeps_the_bits_beside_a_boolean(ptr %in, ptr %out) {
  %s = alloca i1
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %in, i64 1, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %s, i64 1, i1 false)
  %result = load i1, ptr %s
  ret i1 %result
}

; CHECK-LABEL: @padding_hides_older_poison(
; CHECK: ret i8 undef
define i8 @padding_hides_older_poison(i32 %x, { i8, i16 } %pair) {
  %a = alloca i32
  store i32 %x, ptr %a
  store { i8, i16 } %pair, ptr %a
  %padding = getelementptr i8, ptr %a, i64 1
  %byte = load i8, ptr %padding
  ret i8 %byte
}

; CHECK-LABEL: @untouched_padding_needs_no_store(
; CHECK-NOT: undef
; CHECK: ret i32
define i32 @untouched_padding_needs_no_store({ i8, i16 } %pair) {
  %a = alloca i32
  store { i8, i16 } %pair, ptr %a
  %whole = load volatile i32, ptr %a
  ret i32 %whole
}
