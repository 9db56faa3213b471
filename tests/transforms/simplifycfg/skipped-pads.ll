; RUN: qedopt -S -passes=simplifycfg %s | FileCheck %s
@kind = external global i8
declare void @work()
declare i32 @personality(...)

; Other kinds of exception still reach the caller.
; CHECK-LABEL: @one_kind(
; CHECK: call void @work(){{$}}
define void @one_kind() personality ptr @personality {
  invoke void @work() to label %done unwind label %pad
done:
  ret void
pad:
  %thrown = landingpad { ptr, i32 } catch ptr @kind
  unreachable
}

; CHECK-LABEL: @every_kind(
; CHECK: call void @work() [[QUIET:#[0-9]+]]
; CHECK: attributes [[QUIET]] = { nounwind }
define void @every_kind() personality ptr @personality {
  invoke void @work() to label %done unwind label %pad
done:
  ret void
pad:
  %thrown = landingpad { ptr, i32 } catch ptr null
  unreachable
}
