; RUN: qedopt -S -passes=dse %s | FileCheck %s

declare i32 @personality(...)
declare void @throws() memory(none) willreturn
@kind = external constant ptr

; An exception of another kind passes the pad by, and the caller sees the first store.
; CHECK-LABEL: @pad_may_be_skipped(
; CHECK-NEXT: store i32 1
define void @pad_may_be_skipped(ptr %p) personality ptr @personality {
  store i32 1, ptr %p
  invoke void @throws() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  br label %done
done:
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @pad_catches_all(
; CHECK-NEXT: invoke
define void @pad_catches_all(ptr %p) personality ptr @personality {
  store i32 1, ptr %p
  invoke void @throws() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  store i32 2, ptr %p
  ret void
}
