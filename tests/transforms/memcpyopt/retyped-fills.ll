; RUN: qedopt -S -passes=memcpyopt %s | FileCheck %s
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

; The fill stands for the copy too, so a load of a float must not pass it.
; CHECK-LABEL: @new_type(
; CHECK-NEXT: i64 64, i1 false){{$}}
; CHECK-NEXT: getelementptr
; CHECK-NEXT: ret void
define void @new_type(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 64, i1 false), !tbaa !2
  %half = getelementptr i8, ptr %p, i64 32
  call void @llvm.memmove.p0.p0.i64(ptr %half, ptr %p, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @same_type(
; CHECK-NEXT: i64 64, i1 false), !tbaa
; CHECK-NEXT: getelementptr
; CHECK-NEXT: ret void
define void @same_type(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 64, i1 false), !tbaa !2
  %half = getelementptr i8, ptr %p, i64 32
  call void @llvm.memmove.p0.p0.i64(ptr %half, ptr %p, i64 32, i1 false), !tbaa !2
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!1, !1, i64 0}
