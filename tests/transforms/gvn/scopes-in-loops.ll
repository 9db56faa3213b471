; A scope that is declared in a loop says nothing of the stores of an earlier round.
; RUN: qedopt -S -passes=gvn %s | FileCheck %s
declare i1 @choose() memory(inaccessiblemem: readwrite)
declare ptr @next() memory(inaccessiblemem: readwrite)

; CHECK-LABEL: @written_in_an_earlier_round(
; CHECK: store i8 2
; CHECK: load i8, ptr %p
define i8 @written_in_an_earlier_round(ptr %p) {
entry:
  store i8 0, ptr %p
  br label %head
head:
  %q = call ptr @next()
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %c = call i1 @choose()
  br i1 %c, label %here, label %there
here:
  store i8 1, ptr %p
  br label %join
there:
  store i8 2, ptr %q, !noalias !2
  br label %join
join:
  %again = call i1 @choose()
  br i1 %again, label %head, label %exit
exit:
  %v = load i8, ptr %p, !alias.scope !2
  ret i8 %v
}

; CHECK-LABEL: @apart_without_the_scope(
; CHECK-NOT: load
; CHECK: ret i8
define i8 @apart_without_the_scope(ptr %p, ptr noalias %q) {
entry:
  store i8 0, ptr %p
  br label %head
head:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %c = call i1 @choose()
  br i1 %c, label %here, label %there
here:
  store i8 1, ptr %p
  br label %join
there:
  store i8 2, ptr %q, !noalias !2
  br label %join
join:
  %again = call i1 @choose()
  br i1 %again, label %head, label %exit
exit:
  %v = load i8, ptr %p, !alias.scope !2
  ret i8 %v
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
