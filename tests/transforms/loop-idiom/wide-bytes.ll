; RUN: qedopt -S -passes=loop-idiom %s | FileCheck %s
target datalayout = "e-b:16-p:32:16-i16:16-i32:16-i64:16"

; CHECK-LABEL: @fill(
; CHECK: @llvm.memset{{.*}} %p, i16 4660, i32 20,
define void @fill(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = trunc i64 %i to i32
  %cell = getelementptr inbounds i32, ptr %p, i32 %index
  store i32 u0x12341234, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 10
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @halves_differ(
; CHECK-NOT: @llvm.mem
; CHECK: store
define void @halves_differ(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 u0x12343412, ptr %cell
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 10
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
