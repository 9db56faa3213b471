; RUN: qedopt -S -passes=licm %s | FileCheck %s

declare i8 @llvm.coro.suspend(token, i1)
declare i8 @pause()

; Once it has suspended, another thread may resume it, and free the frame that the slot lies in.
; CHECK-LABEL: @suspends(
; CHECK: store i8 %i, ptr %slot
; CHECK-NEXT: @llvm.coro.suspend
; CHECK-NOT: store
; CHECK: ret void
define void @suspends() presplitcoroutine {
entry:
  %slot = alloca i8
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %way, %loop ]
  store i8 %i, ptr %slot
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %way, label %suspended [ i8 0, label %loop ]
suspended:
  ret void
}

; CHECK-LABEL: @only_calls(
; CHECK: suspended:
; CHECK-NEXT: store
define void @only_calls() {
entry:
  %slot = alloca i8
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %way, %loop ]
  store i8 %i, ptr %slot
  %way = call i8 @pause()
  switch i8 %way, label %suspended [ i8 0, label %loop ]
suspended:
  ret void
}
