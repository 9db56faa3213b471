; RUN: qedopt -S -passes=lower-expect %s | FileCheck %s

; CHECK-LABEL: @through_compare(
; CHECK-NEXT: icmp ne i64 %x, 0
; CHECK-NEXT: br i1 {{.*}} !prof [[UNLIKELY:![0-9]+]]
define i32 @through_compare(i64 %x) {
  %hint = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %test = icmp ne i64 %hint, 0
  br i1 %test, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

; CHECK-LABEL: @cases(
; CHECK: ], !prof [[SECOND:![0-9]+]]
define void @cases(i32 %x) {
  %hint = call i32 @llvm.expect.i32(i32 %x, i32 7)
  switch i32 %hint, label %end [ i32 3, label %end
                                 i32 7, label %end ]
end:
  ret void
}

; CHECK-LABEL: @probability(
; CHECK-NEXT: select i1 %c, i8 1, i8 2, !prof [[QUARTER:![0-9]+]]
define i8 @probability(i1 %c) {
  %hint = call i1 @llvm.expect.with.probability.i1(i1 %c, i1 true, double 0.25)
  %r = select i1 %hint, i8 1, i8 2
  ret i8 %r
}

; CHECK-LABEL: @both(
; CHECK: br i1 %a, label %second, label %end, !prof [[LIKELY:![0-9]+]]
; CHECK: ret i1 %and
define i1 @both(i1 %a, i1 %b) {
entry:
  br i1 %a, label %second, label %end
second:
  br label %end
end:
  %and = phi i1 [ false, %entry ], [ %b, %second ]
  %hint = call i1 @llvm.expect.i1(i1 %and, i1 true)
  ret i1 %hint
}

; CHECK-LABEL: @unknown_expectation(
; CHECK-NEXT: select i1 %c, i8 1, i8 2{{$}}
define i8 @unknown_expectation(i1 %c, i1 %d) {
  %hint = call i1 @llvm.expect.i1(i1 %c, i1 %d)
  %r = select i1 %hint, i8 1, i8 2
  ret i8 %r
}

; CHECK: [[UNLIKELY]] = !{!"branch_weights", i32 1, i32 2000}
; CHECK: [[SECOND]] = !{!"branch_weights", i32 1, i32 1, i32 2000}
; CHECK: [[QUARTER]] = !{!"branch_weights", i32 536870912, i32 1610612735}
; CHECK: [[LIKELY]] = !{!"branch_weights", i32 2000, i32 1}
