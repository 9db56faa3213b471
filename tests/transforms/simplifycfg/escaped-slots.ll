; RUN: qedopt -S -passes=simplifycfg %s | FileCheck %s
declare void @llvm.localescape(...)
declare ptr @llvm.localrecover(ptr, ptr, i32)
declare void @stop() noreturn
declare void @use(ptr, ptr)

; CHECK-LABEL: @after_stop(
; CHECK: @llvm.localescape(ptr %slot)
define void @after_stop() {
  %slot = alloca i32
  call void @stop()
  call void (...) @llvm.localescape(ptr %slot)
  ret void
}

; CHECK-LABEL: @before_dead_end(
; CHECK: @llvm.localescape(ptr %slot)
; CHECK-NEXT: unreachable
define void @before_dead_end() {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  store i32 1, ptr %slot
  unreachable
}

; CHECK-LABEL: @before_stop(
; CHECK: @stop()
; CHECK-NEXT: unreachable
define void @before_stop() {
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  call void @stop()
  ret void
}

define void @filter(ptr %frame) {
  %first = call ptr @llvm.localrecover(ptr @after_stop, ptr %frame, i32 0)
  %second = call ptr @llvm.localrecover(ptr @before_dead_end, ptr %frame, i32 0)
  call void @use(ptr %first, ptr %second)
  ret void
}
