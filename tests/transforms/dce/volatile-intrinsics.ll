; RUN: qedopt -S -passes=function-attrs,dce %s | FileCheck %s

; CHECK-LABEL: @loads(
; CHECK-NEXT: %kept = call
; CHECK-NEXT: ret void
define void @loads(ptr %p) {
  %kept = call <4 x i32> @llvm.matrix.column.major.load.v4i32.i64(ptr %p, i64 2, i1 true, i32 2, i32 2)
  %gone = call <4 x i32> @llvm.matrix.column.major.load.v4i32.i64(ptr %p, i64 2, i1 false, i32 2, i32 2)
  ret void
}

define void @volatile_store(<4 x i32> %v) {
  %slot = alloca <4 x i32>
  call void @llvm.matrix.column.major.store.v4i32.i64(<4 x i32> %v, ptr %slot, i64 2, i1 true, i32 2, i32 2)
  ret void
}

define void @volatile_fill() {
  %slot = alloca i32
  call void @llvm.experimental.memset.pattern.p0.i32.i64(ptr %slot, i32 1, i64 1, i1 true)
  ret void
}

define void @plain_fill() {
  %slot = alloca i32
  call void @llvm.experimental.memset.pattern.p0.i32.i64(ptr %slot, i32 1, i64 1, i1 false)
  ret void
}

; CHECK-LABEL: @stores(
; CHECK-NEXT: call void @volatile_store(
; CHECK-NEXT: call void @volatile_fill()
; CHECK-NEXT: ret void
define void @stores(<4 x i32> %v) {
  call void @volatile_store(<4 x i32> %v)
  call void @volatile_fill()
  call void @plain_fill()
  ret void
}
