; RUN: qedopt -S -passes=memcpyopt %s | FileCheck %s
declare void @produce(ptr captures(none)) nounwind memory(argmem: write)
declare void @reads(ptr readonly captures(none)) memory(argmem: read)
declare void @edits(ptr captures(none))
declare void @by_value(ptr byval([16 x i8]) align 1)

; CHECK-LABEL: @chain(
; CHECK-NOT: %slot,
; CHECK: @llvm.memmove{{.*}} %q, ptr align 1 %p, i64 16
define void @chain(ptr %p, ptr %q) {
  %slot = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %slot, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @origin_changes(
; CHECK: @llvm.memcpy{{.*}} %q, ptr %slot
define void @origin_changes(ptr %p, ptr %q) {
  %slot = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 16, i1 false)
  store i8 1, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %slot, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @from_a_fill(
; CHECK: @llvm.memset{{.*}} %q, i8 %b, i64 8
; CHECK: @llvm.memcpy{{.*}} %r, ptr align 1 %p, i64 9
define void @from_a_fill(ptr %p, ptr noalias %q, ptr noalias %r, i8 %b) {
  call void @llvm.memset.p0.i64(ptr %p, i8 %b, i64 8, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %r, ptr %p, i64 9, i1 false)
  ret void
}

; CHECK-LABEL: @move_reads_past_the_fill(
; CHECK: @llvm.memmove
define void @move_reads_past_the_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 90, i64 6, i1 false)
  %from = getelementptr i8, ptr %p, i64 3
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %from, i64 6, i1 false)
  ret void
}

; An i24 fills three bytes of every four.
; CHECK-LABEL: @gaps(
; CHECK-NOT: memset
; CHECK: ret void
define void @gaps(ptr %p) {
  %b = getelementptr i24, ptr %p, i64 1
  %c = getelementptr i24, ptr %p, i64 2
  %d = getelementptr i24, ptr %p, i64 3
  store i24 0, ptr %p
  store i24 0, ptr %b
  store i24 0, ptr %c
  store i24 0, ptr %d
  ret void
}

; What the target holds may be poison, so the copy cannot just go.
; CHECK-LABEL: @undefined_source(
; CHECK: @llvm.memset{{.*}} %p, i8 undef, i64 4
define void @undefined_source(ptr %p) {
  %slot = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %slot, i64 4, i1 false)
  ret void
}

; CHECK-LABEL: @in_place(
; CHECK: @produce(ptr %pair)
; CHECK-NEXT: @edits(ptr %pair)
define void @in_place() {
  %slot = alloca [16 x i8]
  %pair = alloca [32 x i8]
  call void @produce(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %slot, i64 16, i1 false)
  call void @edits(ptr %pair)
  ret void
}

; CHECK-LABEL: @target_is_read_between(
; CHECK: @produce(ptr %slot)
define void @target_is_read_between() {
  %slot = alloca [16 x i8]
  %pair = alloca [32 x i8]
  call void @produce(ptr %slot)
  call void @reads(ptr %pair)
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %slot, i64 16, i1 false)
  call void @edits(ptr %pair)
  ret void
}

; CHECK-LABEL: @one_slot(
; CHECK-NEXT: %old = alloca
; CHECK-COUNT-3: @edits(ptr %old)
; CHECK-NEXT: ret void
define void @one_slot() {
  %old = alloca [16 x i8]
  %new = alloca [16 x i8]
  call void @edits(ptr %old)
  call void @edits(ptr %old)
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 16, i1 false)
  call void @edits(ptr %new)
  ret void
}

; CHECK-LABEL: @both_slots_live(
; CHECK: @edits(ptr %new)
define void @both_slots_live() {
  %old = alloca [16 x i8]
  %new = alloca [16 x i8]
  call void @edits(ptr %old)
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 16, i1 false)
  call void @edits(ptr %new)
  call void @reads(ptr %old)
  ret void
}

; CHECK-LABEL: @arguments(
; CHECK: @reads(ptr %p)
; CHECK: @by_value({{.*}} %p)
; CHECK: @reads(ptr %slot)
define void @arguments(ptr %p) {
  %slot = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 16, i1 false)
  call void @reads(ptr %slot)
  call void @by_value(ptr byval([16 x i8]) align 1 %slot)
  call void @reads(ptr %slot)
  ret void
}

; CHECK-LABEL: @aggregate(
; CHECK-NEXT: @llvm.memcpy{{.*}} %q, ptr align 4 %p, i64 12
; CHECK-NEXT: ret void
define void @aggregate(ptr %p, ptr noalias %q) {
  %v = load [3 x i32], ptr %p
  store [3 x i32] %v, ptr %q
  ret void
}
