; Each function stores 1, does something that may or may not write there, and loads it back.
; RUN: qedopt -S -passes=gvn %s | FileCheck %s
declare void @anything()
declare void @keeps(ptr)
declare void @reads(ptr readonly captures(none))
declare ptr @strcpy(ptr, ptr)

; CHECK-LABEL: @captured_later(
; CHECK: ret i32 1
define i32 @captured_later(ptr %pp) {
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @reads(ptr %slot)
  %p = load ptr, ptr %pp
  store i32 2, ptr %p
  %v = load i32, ptr %slot
  call void @keeps(ptr %slot)
  ret i32 %v
}

; CHECK-LABEL: @captured_in_an_earlier_round(
; CHECK: ret i32 %v
define i32 @captured_in_an_earlier_round(i1 %c) {
  %slot = alloca i32
  br label %loop
loop:
  store i32 1, ptr %slot
  call void @anything()
  %v = load i32, ptr %slot
  call void @keeps(ptr %slot)
  br i1 %c, label %loop, label %done
done:
  ret i32 %v
}

; CHECK-LABEL: @other_field(
; CHECK: ret i32 1
define i32 @other_field(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds [3 x i32], ptr %p, i64 %i, i64 0
  %b = getelementptr inbounds [3 x i32], ptr %p, i64 %j, i64 1
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; Multiples of 12 that wrap round reach every multiple of 4.
; CHECK-LABEL: @other_field_may_wrap(
; CHECK: ret i32 %v
define i32 @other_field_may_wrap(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr [3 x i32], ptr %p, i64 %i, i64 0
  %b = getelementptr [3 x i32], ptr %p, i64 %j, i64 1
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @narrow_index_may_wrap(
; CHECK: ret i8 %v
define i8 @narrow_index_may_wrap(ptr %p, i8 %i) {
  %j = add i8 %i, 1
  %a = getelementptr i8, ptr %p, i8 %j
  %near = getelementptr i8, ptr %p, i8 %i
  %b = getelementptr i8, ptr %near, i64 -255
  store i8 1, ptr %a
  store i8 2, ptr %b
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @types_differ(
; CHECK: ret i32 1
define i32 @types_differ(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store float 2.0, ptr %q, !tbaa !7
  store i32 2, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !5
  ret i32 %v
}

; CHECK-LABEL: @field_and_plain_int(
; CHECK: ret i32 %v
define i32 @field_and_plain_int(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !6
  store i32 2, ptr %q, !tbaa !8
  %v = load i32, ptr %p, !tbaa !6
  ret i32 %v
}

; CHECK-LABEL: @scope_excluded(
; CHECK: ret i32 1
define i32 @scope_excluded(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q, !noalias !{!11}
  %v = load i32, ptr %p, !alias.scope !{!11}
  ret i32 %v
}

; CHECK-LABEL: @one_scope_left(
; CHECK: ret i32 %v
define i32 @one_scope_left(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q, !noalias !{!11}
  %v = load i32, ptr %p, !alias.scope !{!11, !12}
  ret i32 %v
}

; CHECK-LABEL: @library_call(
; CHECK: ret i32 1
define i32 @library_call(ptr %p, ptr noalias %q) {
  store i32 1, ptr %p
  call ptr @strcpy(ptr %q, ptr %p)
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @acquire(
; CHECK: ret i32 %v
define i32 @acquire(ptr noalias %flag, ptr %p) {
  store i32 1, ptr %p
  load atomic i32, ptr %flag acquire, align 4
  %v = load i32, ptr %p
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!4, !2, i64 0}
!6 = !{!4, !2, i64 4}
!7 = !{!3, !3, i64 0}
!8 = !{!2, !2, i64 0}
!10 = distinct !{!10}
!11 = distinct !{!11, !10}
!12 = distinct !{!12, !10}
