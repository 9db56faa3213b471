; RUN: qedopt -S -passes=sroa %s | FileCheck %s
target datalayout = "e-i64:64-n8:16:32:64-ni:7"

declare void @escape(ptr)

; CHECK-LABEL: @fields(
; CHECK-NOT: alloca
; CHECK: %s.sroa.0.0 = phi i32 [ 9, %then ], [ %a, %entry ]
; CHECK-NEXT: add i32 %s.sroa.0.0, %b
define i32 @fields(i1 %c, i32 %a, i32 %b) {
entry:
  %s = alloca { i32, i32 }
  %second = getelementptr { i32, i32 }, ptr %s, i32 0, i32 1
  store i32 %a, ptr %s
  store i32 %b, ptr %second
  br i1 %c, label %then, label %done
then:
  store i32 9, ptr %s
  br label %done
done:
  %x = load i32, ptr %s
  %y = load i32, ptr %second
  %sum = add i32 %x, %y
  ret i32 %sum
}

; CHECK-LABEL: @copies(
; CHECK-NEXT: %s.sroa.3 = alloca [5 x i64], align 8
; CHECK-NEXT: %s.sroa.0.0.copyload = load ptr, ptr %in, align 16, !tbaa
; CHECK-NEXT: [[FROM:%.*]] = getelementptr inbounds i8, ptr %in, i64 8
; CHECK-NEXT: @llvm.memcpy{{.*}}(ptr align 8 %s.sroa.3, ptr align 8 [[FROM]], i64 40, i1 false){{$}}
; CHECK-NEXT: store ptr %s.sroa.0.0.copyload, ptr %out, align 1
; CHECK-NEXT: [[TO:%.*]] = getelementptr inbounds i8, ptr %out, i64 8
; CHECK-NEXT: @llvm.memcpy{{.*}}(ptr align 1 [[TO]], ptr align 8 %s.sroa.3, i64 40, i1 false)
; CHECK-NEXT: ret ptr %s.sroa.0.0.copyload
define ptr @copies(ptr %in, ptr %out) {
  %s = alloca { ptr, [5 x i64] }
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr align 16 %in, i64 48, i1 false), !tbaa.struct !0
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %s, i64 48, i1 false)
  %result = load ptr, ptr %s
  ret ptr %result
}

; Bytes that are only passed on take their type from where they come from.
; CHECK-LABEL: @chain_of_copies(
; CHECK-NEXT: ret ptr %p
define ptr @chain_of_copies(ptr %p) {
  %middle = alloca [8 x i8]
  %last = alloca [8 x i8]
  %first = alloca [8 x i8]
  store ptr %p, ptr %first
  call void @llvm.memcpy.p0.p0.i64(ptr %middle, ptr %first, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %last, ptr %middle, i64 8, i1 false)
  %result = load ptr, ptr %last
  ret ptr %result
}

; CHECK-LABEL: @fill(
; CHECK-NEXT: [[WIDE:%.*]] = zext i8 %byte to i32
; CHECK-NEXT: [[ALL:%.*]] = mul i32 [[WIDE]], 16843009
; CHECK-NEXT: bitcast i32 [[ALL]] to float
define float @fill(i8 %byte) {
  %s = alloca [100 x float]
  call void @llvm.memset.p0.i64(ptr %s, i8 %byte, i64 400, i1 false)
  %at = getelementptr float, ptr %s, i64 7
  %result = load float, ptr %at
  ret float %result
}

; CHECK-LABEL: @aggregates(
; CHECK-NEXT: %v.fca.1.1.extract = extractvalue { i8, [2 x i32] } %v, 1, 1
; CHECK-NEXT: ret i32 %v.fca.1.1.extract
define i32 @aggregates({ i8, [2 x i32] } %v) {
  %s = alloca { i8, [2 x i32] }
  store { i8, [2 x i32] } %v, ptr %s
  %again = load { i8, [2 x i32] }, ptr %s
  %result = extractvalue { i8, [2 x i32] } %again, 1, 1
  ret i32 %result
}

; CHECK-LABEL: @address_kept_in_a_field(
; CHECK-NEXT: ret i32 5
define i32 @address_kept_in_a_field() {
  %s = alloca { i32, i32 }
  %holder = alloca { i64, ptr }
  %field = getelementptr i8, ptr %holder, i64 8
  %second = getelementptr i8, ptr %s, i64 4
  store ptr %second, ptr %field
  %p = load ptr, ptr %field
  store i32 5, ptr %p
  %result = load i32, ptr %second
  ret i32 %result
}

; CHECK-LABEL: @volatile_field(
; CHECK-NEXT: [[PART:%.*]] = alloca i32, align 4
; CHECK-NEXT: @llvm.lifetime.start.p0(ptr [[PART]])
; CHECK-NEXT: [[FAR:%.*]] = addrspacecast ptr [[PART]] to ptr addrspace(1)
; CHECK-NEXT: store volatile i32 2, ptr addrspace(1) [[FAR]], align 4
; CHECK-NEXT: @llvm.lifetime.end.p0(ptr [[PART]])
; CHECK-NEXT: ret i32 1
define i32 @volatile_field() {
  %s = alloca { i32, i32 }, align 8
  call void @llvm.lifetime.start.p0(ptr %s)
  %far = addrspacecast ptr %s to ptr addrspace(1)
  %second = getelementptr i8, ptr addrspace(1) %far, i64 4
  store i32 1, ptr addrspace(1) %far
  store volatile i32 2, ptr addrspace(1) %second
  call void @llvm.assume(i1 true) [ "nonnull"(ptr addrspace(1) %second) ]
  %result = load i32, ptr %s
  call void @llvm.lifetime.end.p0(ptr %s)
  ret i32 %result
}

; CHECK-LABEL: @old_marker_on_a_cast(
; CHECK-NEXT: ret void
define void @old_marker_on_a_cast() {
  %s = alloca i32
  %bytes = bitcast i32* %s to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  ret void
}

; CHECK-LABEL: @out_of_bounds(
; CHECK-NEXT: ret i32 poison
define i32 @out_of_bounds() {
  %s = alloca i32
  %beyond = getelementptr i8, ptr %s, i64 4
  store i32 1, ptr %beyond
  %result = load i32, ptr %beyond
  ret i32 %result
}

; CHECK-LABEL: @known_vscale(
; CHECK-NEXT: call <8 x i32> @llvm.vector.extract.v8i32.nxv4i32(<vscale x 4 x i32> %v, i64 0)
; CHECK-NEXT: ret
define <8 x i32> @known_vscale(<vscale x 4 x i32> %v) vscale_range(2,2) {
  %s = alloca <8 x i32>
  store <vscale x 4 x i32> %v, ptr %s
  %result = load <8 x i32>, ptr %s
  ret <8 x i32> %result
}

; CHECK-LABEL: @left_alone(
; CHECK-COUNT-6: alloca
; CHECK-NOT: sroa
; CHECK: ret void
define void @left_alone(ptr %p, i64 %n, ptr addrspace(7) %opaque, <vscale x 4 x i32> %v) vscale_range(1,2) {
  %escaping = alloca [2 x i32]
  %indexed = alloca [2 x i32]
  %volatile = alloca [2 x i32]
  %any_length = alloca [2 x i32]
  %non_integral = alloca i64
  %scalable = alloca <8 x i32>
  store i32 0, ptr %escaping
  call void @escape(ptr %escaping)
  %at = getelementptr i32, ptr %indexed, i64 %n
  store i32 0, ptr %at
  call void @llvm.memcpy.p0.p0.i64(ptr %volatile, ptr %p, i64 8, i1 true)
  call void @llvm.memcpy.p0.p0.i64(ptr %any_length, ptr %p, i64 %n, i1 false)
  store ptr addrspace(7) %opaque, ptr %non_integral
  %bits = load i64, ptr %non_integral
  store i64 %bits, ptr %p
  store <vscale x 4 x i32> %v, ptr %scalable
  %fixed = load <8 x i32>, ptr %scalable
  store <8 x i32> %fixed, ptr %p
  ret void
}

!0 = !{i64 0, i64 8, !1}
!1 = !{!2, !2, i64 0}
!2 = !{!"pointer", !3, i64 0}
!3 = !{!"root"}
