; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; Its argument is no size_t, so this is some other function.
declare ptr @malloc(i8)
declare ptr @calloc(i64, i64)

; CHECK-LABEL: @other_signature(
; CHECK-NEXT: call ptr @malloc
define void @other_signature() {
  %p = call ptr @malloc(i8 4)
  ret void
}

; CHECK-LABEL: @standard_signature(
; CHECK-NEXT: ret void
define void @standard_signature() {
  %p = call ptr @calloc(i64 4, i64 1)
  ret void
}
