; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
declare i8 @llvm.coro.suspend(token, i1)
declare i8 @wait()
declare i64 @this_thread() memory(none) nounwind willreturn

; CHECK-LABEL: @suspends(
; CHECK-NEXT: @this_thread()
define i64 @suspends() presplitcoroutine {
  %thread = call i64 @this_thread()
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %resumed = icmp eq i8 %state, 0
  br i1 %resumed, label %later, label %never
later:
  ret i64 %thread
never:
  ret i64 0
}

; CHECK-LABEL: @waits(
; CHECK: later:
; CHECK-NEXT: @this_thread()
define i64 @waits() {
  %thread = call i64 @this_thread()
  %state = call i8 @wait()
  %resumed = icmp eq i8 %state, 0
  br i1 %resumed, label %later, label %never
later:
  ret i64 %thread
never:
  ret i64 0
}
