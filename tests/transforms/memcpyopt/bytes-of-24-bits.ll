; A byte is aligned to one byte, although an i32 is aligned to two.
; RUN: qedopt -S -passes=memcpyopt,gvn %s | FileCheck %s
target datalayout = "e-b:24-p:48:24"

; CHECK-LABEL: @fill(
; CHECK: @llvm.memset{{.*}} %p, i24 70000, i48 3,
; CHECK: ret i24 70000
define i24 @fill(ptr %p) {
  store [3 x i24] [i24 70000, i24 70000, i24 70000], ptr %p
  %last = getelementptr i24, ptr %p, i48 2
  %v = load i24, ptr %last
  ret i24 %v
}
