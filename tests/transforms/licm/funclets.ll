; RUN: qedopt -S -passes=licm %s | FileCheck %s

declare i32 @__CxxFrameHandler3(...)
declare void @throws()
declare void @use(i32)

; CHECK-LABEL: @pad_uses_the_phi(
; CHECK: mul
; CHECK-NEXT: invoke
define void @pad_uses_the_phi() personality ptr @__CxxFrameHandler3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %m = mul i32 %i, 3
  invoke void @throws() to label %loop unwind label %exit
exit:
  %last = phi i32 [ %m, %loop ]
  %pad = cleanuppad within none [i32 %last]
  cleanupret from %pad unwind to caller
}

; CHECK-LABEL: @funclet_uses_the_phi(
; CHECK: cleanuppad
; CHECK-NEXT: mul
define void @funclet_uses_the_phi() personality ptr @__CxxFrameHandler3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %m = mul i32 %i, 3
  invoke void @throws() to label %loop unwind label %exit
exit:
  %last = phi i32 [ %m, %loop ]
  %pad = cleanuppad within none []
  call void @use(i32 %last) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
}
