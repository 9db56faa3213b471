; RUN: qedopt -S -passes=inline %s | FileCheck %s
; RUN: qedopt -S -passes=inline %s | opt-22 -disable-output 2>&1 | not grep .

define internal i32 @inner(i32 %x) !dbg !4 {
    #dbg_value(i32 %x, !7, !DIExpression(), !8)
  %r = mul i32 %x, %x, !dbg !8
  ret i32 %r, !dbg !8
}

define internal i32 @middle(i32 %x) !dbg !5 {
  %r = call i32 @inner(i32 %x), !dbg !DILocation(line: 20, scope: !5)
  ret i32 %r
}

; CHECK-LABEL: @outer(
; CHECK-NEXT: #dbg_value(i32 %a, !{{[0-9]+}}, !DIExpression(), [[PLACE:![0-9]+]])
; CHECK-NEXT: mul i32 %a, %a, !dbg [[PLACE]]
define i32 @outer(i32 %a) !dbg !6 {
  %r = call i32 @middle(i32 %a), !dbg !DILocation(line: 30, scope: !6)
  ret i32 %r
}

; CHECK-LABEL: @without_debug_info(
; CHECK-NEXT: mul i32 %a, %a{{$}}
define i32 @without_debug_info(i32 %a) {
  %r = call i32 @inner(i32 %a)
  ret i32 %r
}

; CHECK: [[PLACE]] = !DILocation(line: 10, scope: !{{[0-9]+}}, inlinedAt: [[FIRST:![0-9]+]])
; CHECK: [[FIRST]] = distinct !DILocation(line: 20, scope: !{{[0-9]+}}, inlinedAt: [[SECOND:![0-9]+]])
; CHECK: [[SECOND]] = distinct !DILocation(line: 30, scope: !{{[0-9]+}})

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "inner", type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "middle", type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "outer", type: !3, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocalVariable(name: "x", arg: 1, scope: !4)
!8 = !DILocation(line: 10, scope: !4)
