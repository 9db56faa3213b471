; RUN: qedopt -S -passes='loop(loop-rotate<header-duplication;no-prepare-for-lto>)' %s | FileCheck %s
; RUN: not qedopt -passes='loop-rotate<fast>' %s 2>&1 | FileCheck %s --check-prefix=ERROR
; ERROR: loop-rotate has no parameter 'fast'
declare i1 @use(i32)
declare i1 @together() convergent

; CHECK-LABEL: @guarded(
; CHECK-NEXT: entry:
; CHECK-NEXT: #dbg_value(i32 0,
; CHECK-NEXT: [[GUARD:%.*]] = icmp slt i32 0, %n
; CHECK-NEXT: br i1 [[GUARD]], label %body, label %exit
; CHECK: [[I:%.*]] = phi i32 [ 0, %entry ], [ %next, %body ]
; CHECK-NEXT: #dbg_value(i32 [[I]],
; CHECK: #dbg_value(i32 %next,
; CHECK-NEXT: icmp slt i32 %next, %n
; CHECK-NEXT: label %body, label %exit, !llvm.loop
; CHECK: phi i32 [ %next, %body ], [ 0, %entry ]
define i32 @guarded(i32 %n) !dbg !3 {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i32 %i, !4, !DIExpression(), !5)
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
    #dbg_value(i32 %i, !4, !DIExpression(), !5)
  %next = add i32 %i, 1
  br label %header, !llvm.loop !6
exit:
  ret i32 %i
}

; CHECK-LABEL: @sure_to_enter(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %body
define void @sure_to_enter() {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %i, 1
  br label %header
exit:
  ret void
}

; CHECK-LABEL: @latch_exits(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %header
define void @latch_exits(i1 %c) {
entry:
  br label %header
header:
  br i1 %c, label %body, label %exit
body:
  %again = call i1 @use(i32 0)
  br i1 %again, label %header, label %exit
exit:
  ret void
}

; CHECK-LABEL: @convergent(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %header
define void @convergent() {
entry:
  br label %header
header:
  %more = call i1 @together()
  br i1 %more, label %body, label %exit
body:
  br label %header
exit:
  ret void
}

; CHECK-LABEL: @irreducible(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %header
define void @irreducible(i1 %c, i1 %d) {
entry:
  br label %header
header:
  br i1 %c, label %body, label %exit
body:
  br i1 %d, label %left, label %right
left:
  br label %right
right:
  %again = call i1 @use(i32 0)
  br i1 %again, label %left, label %header
exit:
  ret void
}

!6 = distinct !{!6}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "i", scope: !3)
!5 = !DILocation(line: 2, scope: !3)
