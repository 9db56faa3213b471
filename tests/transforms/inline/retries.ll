; RUN: qedopt -S -passes=inline %s | FileCheck %s

declare i32 @personality(...)
declare void @throws()
declare void @use(i32)

define internal void @cleans_up() personality ptr @personality {
  invoke void @throws() to label %done unwind label %pad
done:
  ret void
pad:
  %inner = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %inner
}

; The handler passes its own phis to itself, and each resume must swap them again.
; CHECK-LABEL: @swaps(
; CHECK: [[B:%[0-9]+]] = phi i32 [ [[A:%[0-9]+]], %pad.i ], [ %b, %handler ]
; CHECK-NEXT: [[A]] = phi i32 [ [[B]], %pad.i ], [ %a, %handler ]
; CHECK-NEXT: call void @use(i32 [[A]])
define void @swaps() personality ptr @personality {
entry:
  invoke void @throws() to label %done unwind label %handler
handler:
  %a = phi i32 [ 0, %entry ], [ %b, %handler ]
  %b = phi i32 [ 1, %entry ], [ %a, %handler ]
  %outer = landingpad { ptr, i32 } catch ptr null
  call void @use(i32 %a)
  invoke void @cleans_up() to label %done unwind label %handler
done:
  ret void
}
