; An instruction that takes over the users of another must not bring them promises that the other lacked.
; RUN: qedopt -S -passes=gvn %s | FileCheck %s

; With %x = 127, %wraps is 256 bytes below %next.
; CHECK-LABEL: @index_loses_nsw(
; CHECK: exact:
; CHECK: ret i8 1
; CHECK: wrapping:
; CHECK: [[V:%.*]] = load i8
; CHECK: ret i8 [[V]]
define i8 @index_loses_nsw(ptr %p, i8 %x, i1 %c) {
  %here = getelementptr i8, ptr %p, i8 %x
  %next = getelementptr i8, ptr %here, i64 1
  %i = add nsw i8 %x, 1
  %at = getelementptr i8, ptr %p, i8 %i
  br i1 %c, label %wrapping, label %exact
exact:
  store i8 1, ptr %next
  %u = load i8, ptr %at
  ret i8 %u
wrapping:
  %j = add i8 %x, 1
  %wraps = getelementptr i8, ptr %p, i8 %j
  store i8 2, ptr %next
  %v = load i8, ptr %wraps
  ret i8 %v
}

; CHECK-LABEL: @index_keeps_nsw(
; CHECK: ret i8 1
; CHECK: ret i8 2
define i8 @index_keeps_nsw(ptr %p, i8 %x, i1 %c) {
  %here = getelementptr i8, ptr %p, i8 %x
  %next = getelementptr i8, ptr %here, i64 1
  %i = add nsw i8 %x, 1
  %at = getelementptr i8, ptr %p, i8 %i
  br i1 %c, label %second, label %first
first:
  store i8 1, ptr %next
  %u = load i8, ptr %at
  ret i8 %u
second:
  %j = add nsw i8 %x, 1
  %again = getelementptr i8, ptr %p, i8 %j
  store i8 2, ptr %next
  %v = load i8, ptr %again
  ret i8 %v
}
