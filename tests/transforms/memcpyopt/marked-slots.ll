; Slots that a marker or the calling convention says more about.
; RUN: qedopt -S -passes=memcpyopt %s | FileCheck %s
declare void @produce(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare void @reads(ptr readonly captures(none)) memory(argmem: read)
declare void @edits(ptr captures(none))

; The second marker wipes all of the target, so it cannot move above the load.
; CHECK-LABEL: @rest_of_the_target_is_read(
; CHECK: @produce(ptr %slot)
; CHECK-NEXT: load
; CHECK-NEXT: @llvm.lifetime.start
define i8 @rest_of_the_target_is_read() {
  %slot = alloca [8 x i8]
  %pair = alloca [16 x i8]
  %high = getelementptr i8, ptr %pair, i64 8
  call void @llvm.lifetime.start.p0(ptr %pair)
  store i8 1, ptr %high
  call void @produce(ptr %slot)
  %v = load i8, ptr %high
  call void @llvm.lifetime.start.p0(ptr %pair)
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %slot, i64 8, i1 false)
  call void @reads(ptr %pair)
  ret i8 %v
}

; CHECK-LABEL: @target_starts_after_the_call(
; CHECK: @llvm.lifetime.start
; CHECK-NEXT: @produce(ptr %pair)
define void @target_starts_after_the_call() {
  %slot = alloca [8 x i8]
  %pair = alloca [16 x i8]
  %high = getelementptr i8, ptr %pair, i64 8
  call void @produce(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %pair)
  store i8 1, ptr %high
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %slot, i64 8, i1 false)
  call void @reads(ptr %pair)
  ret void
}

; CHECK-LABEL: @invariant_source(
; CHECK: @edits(ptr %new)
define void @invariant_source() {
  %old = alloca i64
  %new = alloca i64
  store i64 5, ptr %old
  call ptr @llvm.invariant.start.p0(i64 8, ptr %old)
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 8, i1 false)
  call void @edits(ptr %new)
  ret void
}

; CHECK-LABEL: @invariant_source_is_only_read(
; CHECK: @reads(ptr %old)
define void @invariant_source_is_only_read() {
  %old = alloca i64
  %new = alloca i64
  store i64 5, ptr %old
  call ptr @llvm.invariant.start.p0(i64 8, ptr %old)
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 8, i1 false)
  call void @reads(ptr %new)
  ret void
}

; CHECK-LABEL: @argument_area(
; CHECK: @reads(ptr inalloca(i64) %area)
define void @argument_area(ptr align 8 %p) {
  %area = alloca inalloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %area, ptr %p, i64 8, i1 false)
  call void @reads(ptr inalloca(i64) %area)
  ret void
}
