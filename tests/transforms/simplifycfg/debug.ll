; RUN: qedopt -S -passes=simplifycfg %s | FileCheck %s
; Debug records stop no transform, and no instruction claims a line that may not have run.

declare void @use(i32)

define i32 @speculated(i1 %c, i32 %x) !dbg !3 {
entry:
  br i1 %c, label %a, label %b, !dbg !5
a:
  %v = add i32 %x, 1, !dbg !6
    #dbg_value(i32 %v, !4, !DIExpression(), !6)
  br label %b, !dbg !6
b:
  %r = phi i32 [ %v, %a ], [ %x, %entry ]
    #dbg_value(i32 %r, !4, !DIExpression(), !5)
  ret i32 %r, !dbg !5
}
; CHECK-LABEL: @speculated(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %v = add i32 %x, 1{{$}}
; CHECK-NEXT:   %r = select i1 %c, i32 %v, i32 %x, !dbg
; CHECK-NEXT:     #dbg_value(i32 %r,
; CHECK-NEXT:   ret i32 %r

define void @threaded(i1 %c, i1 %d) !dbg !7 {
entry:
  br i1 %c, label %a, label %test
a:
  call void @use(i32 0), !dbg !9
  br label %test
test:
  %p = phi i1 [ true, %a ], [ %d, %entry ]
    #dbg_value(i1 %p, !8, !DIExpression(), !9)
  br i1 %p, label %yes, label %end
yes:
  call void @use(i32 1), !dbg !9
  br label %end
end:
  ret void
}
; CHECK-LABEL: @threaded(
; CHECK:        call void @use(i32 0)
; CHECK-NEXT:     #dbg_value(i1 true,
; CHECK-NEXT:   br label %yes
; CHECK:          #dbg_value(i1 %d,
; CHECK-NEXT:   br i1 %d,

define void @hoisted(i1 %c) !dbg !10 {
entry:
  br i1 %c, label %a, label %b
a:
  call void @use(i32 0), !dbg !11
  br label %end
b:
  call void @use(i32 0), !dbg !12
  br label %end
end:
  ret void
}
; CHECK-LABEL: @hoisted(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @use(i32 0), !dbg [[MERGED:![0-9]+]]
; CHECK-NEXT:   ret void
; CHECK: [[MERGED]] = !DILocation(line: 0, scope:

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "debug.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "speculated", spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "v", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DILocation(line: 2, scope: !3)
!7 = distinct !DISubprogram(name: "threaded", spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILocalVariable(name: "p", scope: !7)
!9 = !DILocation(line: 3, scope: !7)
!10 = distinct !DISubprogram(name: "hoisted", spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 4, scope: !10)
!12 = !DILocation(line: 5, scope: !10)
