; RUN: qedopt -S -passes=loop-unroll-full,licm %s | FileCheck %s

declare i1 @again() memory(inaccessiblemem: readwrite) nounwind willreturn

; The accesses after the inner loop are apart only within one round of the outer loop.
; CHECK-LABEL: @scope_outlives_the_loop(
; CHECK-NOT: load
; CHECK: outer:
; CHECK-NOT: inner:
; CHECK: @llvm.experimental.noalias.scope.decl
; CHECK: load i32, ptr %p
define void @scope_outlives_the_loop(ptr %p, ptr %q) {
entry:
  br label %outer
outer:
  %to = phi ptr [ %q, %entry ], [ %further, %after ]
  br label %inner
inner:
  %last = phi i32 [ 0, %outer ], [ %next, %inner ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %next = add i32 %last, 1
  %done = icmp eq i32 %next, 2
  br i1 %done, label %after, label %inner
after:
  %x = load i32, ptr %p, !alias.scope !0
  store i32 %x, ptr %to, !noalias !0
  %further = getelementptr i32, ptr %to, i64 1
  %more = call i1 @again()
  br i1 %more, label %outer, label %exit
exit:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
