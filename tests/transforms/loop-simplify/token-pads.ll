; RUN: qedopt -S -passes=loop-simplify %s | FileCheck %s

declare i32 @personality(...)
declare void @throws()

; No phi could join two copies of the pad.
; CHECK-LABEL: @token(
; CHECK: landingpad
; CHECK-NOT: landingpad
define void @token() personality ptr @personality {
entry:
  invoke void @throws() to label %loop unwind label %pad
loop:
  invoke void @throws() to label %loop unwind label %pad
pad:
  %e = landingpad token cleanup
  ret void
}

; CHECK-LABEL: @value(
; CHECK-COUNT-2: landingpad
define void @value() personality ptr @personality {
entry:
  invoke void @throws() to label %loop unwind label %pad
loop:
  invoke void @throws() to label %loop unwind label %pad
pad:
  %e = landingpad i32 cleanup
  ret void
}
