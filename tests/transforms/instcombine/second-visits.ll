; Folds that change an instruction in place, and what must still be found after them.
; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

declare void @use(i32)
declare void @other()

; CHECK-LABEL: @branch_takes_the_opposite(
; CHECK-NEXT: %c.not = icmp eq i32 %x, %y{{$}}
; CHECK-NEXT: br i1 %c.not, label %no, label %yes, !prof [[SWAPPED:![0-9]+]]
define void @branch_takes_the_opposite(i32 %x, i32 %y) {
  %c = icmp ne i32 %x, %y, !tag !{}
  br i1 %c, label %yes, label %no, !prof !{!"branch_weights", i32 1, i32 9}
yes:
  call void @other()
  ret void
no:
  ret void
}

; The rules for `ne` come first where they could look into the operand.
; CHECK-LABEL: @low_bit_of_an_extension(
; CHECK-NEXT: %c = trunc i8 %x to i1
; CHECK-NEXT: br i1 %c, label %yes, label %no
define void @low_bit_of_an_extension(i8 %x) {
  %wide = zext i8 %x to i32
  %bit = and i32 %wide, 1
  %c = icmp ne i32 %bit, 0
  br i1 %c, label %yes, label %no
yes:
  call void @other()
  ret void
no:
  ret void
}

; CHECK-LABEL: @branch_on_two_booleans(
; CHECK-NEXT: %c = xor i1 %x, %y
; CHECK-NEXT: br i1 %c, label %yes, label %no
define void @branch_on_two_booleans(i1 %x, i1 %y) {
  %c = icmp ne i1 %x, %y
  br i1 %c, label %yes, label %no
yes:
  call void @other()
  ret void
no:
  ret void
}

; CHECK-LABEL: @compare_with_another_use(
; CHECK-NEXT: %c = icmp ne i32 %x, %y
; CHECK: br i1 %c, label %yes, label %no
define void @compare_with_another_use(i32 %x, i32 %y) {
  %c = icmp ne i32 %x, %y
  %z = zext i1 %c to i32
  call void @use(i32 %z)
  br i1 %c, label %yes, label %no
yes:
  call void @other()
  ret void
no:
  ret void
}

; The variable must not come to hold the opposite.
; CHECK-LABEL: @watched_compare(
; CHECK-NEXT: [[OPPOSITE:%.*]] = icmp eq i32 %x, %y
; CHECK-NOT: #dbg_value(i1 [[OPPOSITE]], {{![0-9]+}}, !DIExpression(),
; CHECK: br i1 [[OPPOSITE]], label %no, label %yes
define void @watched_compare(i32 %x, i32 %y) !dbg !4 {
  %c = icmp ne i32 %x, %y
    #dbg_value(i1 %c, !5, !DIExpression(), !6)
  br i1 %c, label %yes, label %no
yes:
  call void @other(), !dbg !6
  ret void
no:
  ret void
}

; CHECK-LABEL: @both_flags(
; CHECK: add nuw nsw i32 %a, 5
define i32 @both_flags(i32 %x) {
  %a = lshr i32 %x, 8
  %r = add i32 %a, 5
  ret i32 %r
}

; CHECK-LABEL: @one_flag(
; CHECK: add nuw i32 %a, 5
define i32 @one_flag(i32 %x) {
  %a = lshr i32 %x, 1
  %r = add i32 %a, 5
  ret i32 %r
}

; CHECK-LABEL: @difference_by_bounds(
; CHECK: sub nuw nsw i32 %big, %small
define i32 @difference_by_bounds(i32 %x, i8 %y) {
  %big = or i32 %x, 256
  %small = zext i8 %y to i32
  %r = sub i32 %big, %small
  ret i32 %r
}

; CHECK-LABEL: @bounds_that_overlap(
; CHECK: sub i32 %big, %small
define i32 @bounds_that_overlap(i32 %x, i8 %y) {
  %big = or i32 %x, 128
  %small = zext i8 %y to i32
  %r = sub i32 %big, %small
  ret i32 %r
}

; The compare uses a sum that the text has not yet defined.
; CHECK-LABEL: @flag_from_a_test_of_a_sum(
; CHECK: add nuw nsw i32 %x, 7
define i32 @flag_from_a_test_of_a_sum(i32 %x) {
  br label %first
test:
  %c = icmp ult i32 %moved, 10
  br i1 %c, label %yes, label %no
first:
  %moved = add i32 %x, -3
  call void @use(i32 %moved)
  br label %test
yes:
  %r = add i32 %x, 7
  ret i32 %r
no:
  ret i32 0
}

; CHECK-LABEL: @flag_where_it_sinks_to(
; CHECK: yes:
; CHECK-NEXT: add nuw nsw i32 %x, 7
define i32 @flag_where_it_sinks_to(i32 %x) {
  %r = add i32 %x, 7
  %c = icmp ult i32 %x, 10
  br i1 %c, label %yes, label %no
yes:
  ret i32 %r
no:
  ret i32 0
}

; CHECK-LABEL: @sinks_after_losing_a_use(
; CHECK-NEXT: call void @use(i32 0)
; CHECK-NEXT: br i1 %c
; CHECK: yes:
; CHECK-NEXT: %a = mul i32 %x, %y
define void @sinks_after_losing_a_use(i32 %x, i32 %y, i1 %c) {
  %a = mul i32 %x, %y
  %none = sub i32 %a, %a
  call void @use(i32 %none)
  br i1 %c, label %yes, label %no
yes:
  call void @use(i32 %a)
  ret void
no:
  ret void
}

; CHECK-LABEL: @address_in_bytes_sinks(
; CHECK-NEXT: br i1 %c
; CHECK: yes:
; CHECK-NEXT: getelementptr inbounds nuw i8, ptr %p, i64 4
define ptr @address_in_bytes_sinks(ptr %p, i1 %c) {
  %field = getelementptr inbounds { i32, i32 }, ptr %p, i32 0, i32 1
  br i1 %c, label %yes, label %no
yes:
  ret ptr %field
no:
  ret ptr null
}

; CHECK: [[SWAPPED]] = !{!"branch_weights", i32 9, i32 1}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "watched_compare", type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "differ", scope: !4)
!6 = !DILocation(line: 1, scope: !4)
