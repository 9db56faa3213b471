; RUN: qedopt -S -passes=loop-unroll-full %s | FileCheck %s
declare void @use(i64)
declare i1 @test(i64)
declare void @once() noduplicate

; CHECK-LABEL: @three(
; CHECK-NEXT: entry:
; CHECK-NEXT: #dbg_value(i64 0,
; CHECK-NEXT: @use(i64 0)
; CHECK-NEXT: #dbg_value(i64 1,
; CHECK-NEXT: @use(i64 1)
; CHECK-NEXT: #dbg_value(i64 2,
; CHECK-NEXT: @use(i64 2)
; CHECK-NEXT: br label %exit
define void @three() !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  #dbg_value(i64 %i, !4, !DIExpression(), !5)
  call void @use(i64 %i)
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @early_exit(
; CHECK: @test(i64 0)
; CHECK: @test(i64 1)
; CHECK-NOT: @test
; CHECK: phi i32 [ 1, %entry ], [ 1, %{{.*}} ], [ 2, %{{.*}} ]
define i32 @early_exit() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %c = call i1 @test(i64 %i)
  br i1 %c, label %exit, label %latch
latch:
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  %r = phi i32 [ 1, %loop ], [ 2, %latch ]
  ret i32 %r
}

; CHECK-LABEL: @nest(
; CHECK: @use(i64 0)
; CHECK-NEXT: @use(i64 10)
; CHECK-NEXT: @use(i64 1)
; CHECK-NEXT: @use(i64 11)
define void @nest() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %j = phi i64 [ 0, %loop ], [ %j.next, %inner ]
  %sum = add i64 %i, %j
  call void @use(i64 %sum)
  %j.next = add i64 %j, 10
  %more = icmp ult i64 %j, 10
  br i1 %more, label %inner, label %latch
latch:
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @too_long(
; CHECK: phi
define void @too_long() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 200
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @asked(
; CHECK: @use(i64 199)
define void @asked() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 200
  br i1 %done, label %exit, label %loop, !llvm.loop !6
exit:
  ret void
}

; CHECK-LABEL: @forbidden(
; CHECK: phi
define void @forbidden() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %exit, label %loop, !llvm.loop !7
exit:
  ret void
}

; CHECK-LABEL: @unknown_count(
; CHECK: phi
define void @unknown_count(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @small_code(
; CHECK: phi
define void @small_code() optsize {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @use(i64 %i)
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @not_to_be_copied(
; CHECK: phi
define void @not_to_be_copied() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @once()
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

!6 = distinct !{!6, !{!"llvm.loop.unroll.full"}}
!7 = distinct !{!7, !{!"llvm.loop.unroll.disable"}}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "i", scope: !3)
!5 = !DILocation(line: 2, scope: !3)
