; RUN: qedopt -S -passes='simplifycfg' %s | FileCheck %s
; What is promised of one loop never passes to another, which may be meant to run for ever.

declare i1 @again() memory(none) nounwind willreturn
declare void @step()

; CHECK-LABEL: @outer_latch_stays(
; CHECK: br i1 %c, label %inner, label %latch, !llvm.loop
; CHECK: br label %outer{{$}}
define void @outer_latch_stays() {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %c = call i1 @again()
  br i1 %c, label %inner, label %latch, !llvm.loop !0
latch:
  br label %outer
}

; CHECK-LABEL: @way_to_the_next_loop_goes(
; CHECK: br i1 %c, label %first, label %second, !llvm.loop
define void @way_to_the_next_loop_goes() {
entry:
  br label %first
first:
  %c = call i1 @again()
  br i1 %c, label %first, label %between, !llvm.loop !0
between:
  br label %second
second:
  call void @step()
  br label %second
}

; CHECK-LABEL: @latches_that_differ(
; CHECK: br i1 %or.cond, label %loop, label %end{{$}}
define void @latches_that_differ(i1 %d) {
entry:
  br label %loop
loop:
  %c = call i1 @again()
  br i1 %c, label %loop, label %second, !llvm.loop !0
second:
  br i1 %d, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @latches_that_agree(
; CHECK: br i1 %or.cond, label %loop, label %end, !llvm.loop
define void @latches_that_agree(i1 %d) {
entry:
  br label %loop
loop:
  %c = call i1 @again()
  br i1 %c, label %loop, label %second, !llvm.loop !0
second:
  br i1 %d, label %loop, label %end, !llvm.loop !0
end:
  ret void
}

; CHECK-LABEL: @left_over_from_a_loop_that_has_gone(
; CHECK: br i1 %c, label %spin, label %{{[a-z]+}}{{$}}
define void @left_over_from_a_loop_that_has_gone(i1 %d) {
entry:
  br i1 %d, label %spin, label %other
spin:
  %c = call i1 @again()
  br i1 %c, label %spin, label %once
once:
  br i1 false, label %once, label %end, !llvm.loop !0
other:
  call void @step()
  br label %end
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
