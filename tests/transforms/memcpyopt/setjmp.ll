; A slot that is not changed after a setjmp must hold its value after the longjmp.
; RUN: qedopt -S -passes=memcpyopt %s | FileCheck %s
declare i1 @checkpoint() returns_twice
declare i1 @choose()
declare void @edits(ptr captures(none))
declare void @fills(ptr captures(none) initializes((0, 8)))

; CHECK-LABEL: @source_is_read_after_the_jump(
; CHECK: @edits(ptr %new)
define i64 @source_is_read_after_the_jump() {
  %old = alloca i64
  %new = alloca i64
  store i64 5, ptr %old
  %c = call i1 @checkpoint()
  br i1 %c, label %first, label %second
second:
  %v = load i64, ptr %old
  ret i64 %v
first:
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %old, i64 8, i1 false)
  call void @edits(ptr %new)
  ret i64 0
}

; CHECK-LABEL: @target_is_read_after_the_jump(
; CHECK: @fills(ptr %slot)
define i64 @target_is_read_after_the_jump() {
  %slot = alloca i64
  %kept = alloca i64
  store i64 5, ptr %kept
  %c = call i1 @checkpoint()
  br i1 %c, label %end, label %first
first:
  call void @fills(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %slot, i64 8, i1 false)
  br label %end
end:
  %v = load i64, ptr %kept
  ret i64 %v
}

; CHECK-LABEL: @nowhere_to_jump_to(
; CHECK: @fills(ptr %kept)
define i64 @nowhere_to_jump_to() {
  %slot = alloca i64
  %kept = alloca i64
  store i64 5, ptr %kept
  %c = call i1 @choose()
  br i1 %c, label %end, label %first
first:
  call void @fills(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %slot, i64 8, i1 false)
  br label %end
end:
  %v = load i64, ptr %kept
  ret i64 %v
}
