; A call reads what it passes by value, whatever its callee may do.
; RUN: qedopt -S -passes=dse %s | FileCheck %s
; RUN: qedopt -S -passes=early-cse %s | FileCheck %s
; RUN: qedopt -S -passes=gvn %s | FileCheck %s
; RUN: qedopt -S -passes=memcpyopt %s | FileCheck %s
; RUN: qedopt -S -passes=gvn %s | FileCheck %s --check-prefix=GVN
declare i32 @takes(ptr byval(i32)) memory(none) nounwind willreturn

; CHECK-LABEL: @changed_between(
; CHECK-NEXT: store i32 1
; CHECK-NEXT: @takes
; CHECK-NEXT: store i32 2
; CHECK-NEXT: @takes
define i32 @changed_between(ptr %p) {
  store i32 1, ptr %p
  %a = call i32 @takes(ptr byval(i32) %p)
  store i32 2, ptr %p
  %b = call i32 @takes(ptr byval(i32) %p)
  store i32 3, ptr %p
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @between_fills(
; CHECK-NEXT: store i32 0
; CHECK-NEXT: @takes
define i32 @between_fills(ptr %p) {
  store i32 0, ptr %p
  %a = call i32 @takes(ptr byval(i32) %p)
  %rest = getelementptr i8, ptr %p, i64 4
  call void @llvm.memset.p0.i64(ptr %rest, i8 0, i64 32, i1 false)
  ret i32 %a
}

; GVN-LABEL: @unchanged(
; GVN: ret i32 0
define i32 @unchanged(ptr %p, ptr noalias %q) {
  %a = call i32 @takes(ptr byval(i32) %p)
  store i32 2, ptr %q
  %b = call i32 @takes(ptr byval(i32) %p)
  %r = sub i32 %a, %b
  ret i32 %r
}
