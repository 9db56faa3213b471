; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; Where the integer, select and phi folds must stop, each beside a case that still folds.

@g = global i8 0

declare void @use(i8)
declare i1 @more(i1, i1)
declare void @may_throw()
declare void @may_fail(ptr swifterror)
declare i32 @__CxxFrameHandler3(...)

; CHECK-LABEL: @switch_on_shifted_address(
; CHECK: switch i64 ptrtoint (ptr @g to i64), label %other [
; CHECK-NEXT: i64 2, label %hit
define i8 @switch_on_shifted_address() {
  %shifted = shl nuw i64 ptrtoint (ptr @g to i64), 2
  switch i64 %shifted, label %other [ i64 8, label %hit ]
hit:
  ret i8 1
other:
  ret i8 0
}

; CHECK-LABEL: @switch_on_subtrahend(
; CHECK: switch i8 %x, label %other [
; CHECK-NEXT: i8 2, label %hit
define i8 @switch_on_subtrahend(i8 %x) {
  %rest = sub i8 10, %x
  switch i8 %rest, label %other [ i8 8, label %hit ]
hit:
  ret i8 1
other:
  ret i8 0
}
