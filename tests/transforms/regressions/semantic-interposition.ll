; RUN: qedopt -S -passes=function-attrs,inline,instcombine %s | FileCheck %s
; With this flag, the loader may replace whatever is visible outside and not dso_local.

@open = constant i8 1
@bound = dso_local constant i8 2
@hidden = hidden constant i8 3

; CHECK: define i8 @replaceable() {
define i8 @replaceable() {
  ret i8 4
}

define internal i8 @own() {
  ret i8 5
}

declare void @use(i8, i8, i8, i8, i8)

; CHECK-LABEL: @user(
; CHECK: call void @use(i8 %a, i8 2, i8 3, i8 %d, i8 5)
define void @user() {
  %a = load i8, ptr @open
  %b = load i8, ptr @bound
  %c = load i8, ptr @hidden
  %d = call i8 @replaceable()
  %e = call i8 @own()
  call void @use(i8 %a, i8 %b, i8 %c, i8 %d, i8 %e)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
