; RUN: qedopt -S -passes=sroa %s | FileCheck %s
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
declare void @use(ptr)

; CHECK-LABEL: @popped(
; CHECK: @llvm.stackrestore
; CHECK-NEXT: br i1 %c
define i32 @popped(i1 noundef %c) {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  br label %body
body:
  %top = call ptr @llvm.stacksave.p0()
  %other = alloca i32
  call void @use(ptr %other)
  call void @llvm.stackrestore.p0(ptr %top)
  %cell = select i1 %c, ptr %slot, ptr %other
  %r = load i32, ptr %cell
  ret i32 %r
}

; CHECK-LABEL: @fixed(
; CHECK: load i32, ptr %other
; CHECK-NEXT: select i1 %c, i32 1,
define i32 @fixed(i1 noundef %c) {
  %slot = alloca i32
  %other = alloca i32
  store i32 1, ptr %slot
  call void @use(ptr %other)
  %cell = select i1 %c, ptr %slot, ptr %other
  %r = load i32, ptr %cell
  ret i32 %r
}
