; RUN: qedopt -S -passes=inline %s | FileCheck %s
; RUN: qedopt -S -passes=inline %s | opt-22 -disable-output

declare i32 @personality(...)
declare i32 @other_personality(...)
declare void @throws()
declare void @calm() nounwind
@kind = external constant ptr

define internal i32 @cleans_up() personality ptr @personality {
entry:
  call void @calm()
  call void @throws()
  invoke void @throws() to label %done unwind label %pad
done:
  ret i32 5
pad:
  %inner = landingpad { ptr, i32 } cleanup
  call void @calm()
  resume { ptr, i32 } %inner
}

; CHECK-LABEL: @catches(
; CHECK: call void @calm()
; CHECK-NEXT: invoke void @throws()
; CHECK-NEXT: unwind label %handler
; CHECK: invoke void @throws()
; CHECK-NEXT: unwind label %pad.i
; CHECK: %inner.i = landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: catch ptr @kind
; CHECK-NOT: resume
; CHECK: ret i32 5
; CHECK: %outer = landingpad
; CHECK: [[CAUGHT:%.*]] = phi { ptr, i32 } [ %inner.i, %pad.i ], [ %outer, %handler ]
; CHECK: extractvalue { ptr, i32 } [[CAUGHT]], 1
define i32 @catches(i32 %x) personality ptr @personality {
entry:
  %r = invoke i32 @cleans_up() to label %done unwind label %handler
done:
  ret i32 %r
handler:
  %kept = phi i32 [ %x, %entry ]
  %outer = landingpad { ptr, i32 } catch ptr @kind
  %selector = extractvalue { ptr, i32 } %outer, 1
  %sum = add i32 %selector, %kept
  ret i32 %sum
}

; CHECK-LABEL: @takes_the_personality() personality ptr @personality
; CHECK: resume
define i32 @takes_the_personality() {
  %r = call i32 @cleans_up()
  ret i32 %r
}

; CHECK-LABEL: @keeps_its_own(
; CHECK-NEXT: call i32 @cleans_up()
define i32 @keeps_its_own() personality ptr @other_personality {
  %r = call i32 @cleans_up()
  ret i32 %r
}

define internal void @never_throws() {
  call void @calm()
  ret void
}

; CHECK-LABEL: @loses_its_handler(
; CHECK-NOT: landingpad
define i32 @loses_its_handler(i32 %x) personality ptr @personality {
entry:
  invoke void @never_throws() to label %done unwind label %handler
done:
  ret i32 0
handler:
  %kept = phi i32 [ %x, %entry ]
  %outer = landingpad { ptr, i32 } cleanup
  ret i32 %kept
}
