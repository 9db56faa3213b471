; A call that may keep the address of its slot gets the target only if that address is never seen otherwise.
; RUN: qedopt -S -passes=memcpyopt %s | FileCheck %s
declare ptr @keeps(ptr)
declare void @fills(ptr initializes((0, 8))) nounwind willreturn

; CHECK-LABEL: @compared(
; CHECK: @keeps(ptr %slot)
define i1 @compared() {
  %slot = alloca i64
  %target = alloca i64
  %kept = call ptr @keeps(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %slot, i64 8, i1 false)
  %same = icmp eq ptr %kept, %target
  ret i1 %same
}

; CHECK-LABEL: @known_to_the_caller(
; CHECK: @fills(ptr %slot)
define void @known_to_the_caller(ptr noalias writable dereferenceable(8) align 8 %target) {
  %slot = alloca i64
  call void @fills(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %slot, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @only_read(
; CHECK: @keeps(ptr %target)
define i64 @only_read() {
  %slot = alloca i64
  %target = alloca i64
  %kept = call ptr @keeps(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %slot, i64 8, i1 false)
  %v = load i64, ptr %target
  ret i64 %v
}
