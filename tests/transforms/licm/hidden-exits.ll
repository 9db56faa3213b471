; RUN: qedopt -S -passes=licm %s | FileCheck %s

declare i32 @personality(...)
declare void @throws() memory(none) willreturn
@kind = external constant ptr

; An exception of another kind passes the pad by.
; CHECK-LABEL: @pad_may_be_skipped(
; CHECK: store i32 %i, ptr %p
; CHECK-NEXT: invoke
define void @pad_may_be_skipped(ptr %p) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  store i32 %i, ptr %p
  invoke void @throws() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  ret void
}

; CHECK-LABEL: @pad_catches_all(
; CHECK-NOT: store
; CHECK: landingpad
; CHECK: store i32 %i, ptr %p
define void @pad_catches_all(ptr %p) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  store i32 %i, ptr %p
  invoke void @throws() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind catch ptr null
  ret void
}

; CHECK-LABEL: @pad_cleans_up(
; CHECK-NOT: store
; CHECK: landingpad
; CHECK: store i32 %i, ptr %p
define void @pad_cleans_up(ptr %p) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  store i32 %i, ptr %p
  invoke void @throws() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
