; RUN: qedopt -S --verify -passes=instcombine,gvn,instcombine %s | FileCheck %s
; The lanes of a vector lie closer than the elements of an array.

; CHECK-LABEL: @lane(
; CHECK: getelementptr i8, ptr %p, i64 3
define ptr @lane(ptr %p) {
  %r = getelementptr <4 x i24>, ptr %p, i64 0, i64 1
  ret ptr %r
}

; CHECK-LABEL: @element(
; CHECK: getelementptr i8, ptr %p, i64 4
define ptr @element(ptr %p) {
  %r = getelementptr [4 x i24], ptr %p, i64 0, i64 1
  ret ptr %r
}

; CHECK-LABEL: @low_bit(
; CHECK-NOT: ret i1 false
; CHECK: }
define i1 @low_bit(ptr align 4 %p, i64 %i) {
  %lane = getelementptr <4 x i24>, ptr %p, i64 0, i64 %i
  %address = ptrtoint ptr %lane to i64
  %r = trunc i64 %address to i1
  ret i1 %r
}

; CHECK-LABEL: @overlap(
; CHECK: load i8
define i8 @overlap(ptr %p, i64 %i) {
  %odd = getelementptr i8, ptr %p, i64 3
  store i8 1, ptr %odd
  %lane = getelementptr inbounds <4 x i24>, ptr %p, i64 0, i64 %i
  store i8 2, ptr %lane
  %r = load i8, ptr %odd
  ret i8 %r
}
