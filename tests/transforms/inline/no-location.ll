; RUN: qedopt -S -passes=inline %s | FileCheck %s
; RUN: qedopt -S -passes=inline %s | opt-22 -S | FileCheck %s

define void @described() noinline !dbg !4 {
  ret void
}

define internal void @bare() {
  call void @described()
  ret void
}

; CHECK-LABEL: @also_bare(
; CHECK-NEXT: call void @described(){{$}}
define void @also_bare() {
  call void @bare()
  ret void
}

; The old call needed no location, but the new one does.
; CHECK: define void @caller() !dbg [[CALLER:![0-9]+]]
; CHECK-NEXT: call void @described(), !dbg [[PLACE:![0-9]+]]
; CHECK: [[PLACE]] = !DILocation(line: 0, scope: [[CALLER]])
define void @caller() !dbg !3 {
  call void @bare()
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "caller", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "described", file: !1, unit: !0, spFlags: DISPFlagDefinition)
