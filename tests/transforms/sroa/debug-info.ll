; RUN: qedopt -S -passes=sroa %s | opt-22 -S 2>&1 | FileCheck %s --implicit-check-not=dbg_ --implicit-check-not=warning

; CHECK-LABEL: @scalar(
; CHECK: #dbg_value(i32 1, [[N:![0-9]+]], !DIExpression(),
; CHECK: #dbg_value(i32 2, [[N]], !DIExpression(),
; CHECK: %n.0 = phi
; CHECK-NEXT: #dbg_value(i32 %n.0, [[N]], !DIExpression(),
define i32 @scalar(i1 %c) !dbg !10 {
  %n = alloca i32
    #dbg_declare(ptr %n, !11, !DIExpression(), !12)
  store i32 1, ptr %n
  br i1 %c, label %then, label %done
then:
  store i32 2, ptr %n
  br label %done
done:
  %r = load i32, ptr %n
  ret i32 %r
}

; CHECK-LABEL: @fragments(
; CHECK: #dbg_declare(ptr %{{.*}}, [[PAIR:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK: #dbg_value(i32 %x, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 0, 32),
define void @fragments(i32 %x) !dbg !20 {
  %pair = alloca [3 x i32]
    #dbg_declare(ptr %pair, !21, !DIExpression(), !22)
  %second = getelementptr i32, ptr %pair, i64 1
  %beyond = getelementptr i32, ptr %pair, i64 2
  store i32 %x, ptr %pair
  store volatile i32 %x, ptr %second
  store i32 %x, ptr %beyond
  ret void
}

; The last assignment has lost its store, and is still told.
; CHECK-LABEL: @assignments(
; CHECK: #dbg_value(i32 %x, [[TRACKED:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK: #dbg_value(i32 5, [[TRACKED]], !DIExpression(DW_OP_LLVM_fragment, 0, 32),
define void @assignments(i32 %x) !dbg !30 {
  %pair = alloca [2 x i32], !DIAssignID !33
    #dbg_assign(i1 poison, !31, !DIExpression(), !33, ptr %pair, !DIExpression(), !32)
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 %x, ptr %second, !DIAssignID !34
    #dbg_assign(i32 %x, !31, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !34, ptr %second, !DIExpression(), !32)
    #dbg_assign(i32 5, !31, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !35, ptr %pair, !DIExpression(), !32)
  ret void
}

; CHECK-LABEL: @indirect(
; CHECK: #dbg_value(ptr %p, {{![0-9]+}}, !DIExpression(DW_OP_deref),
define void @indirect(ptr %p) !dbg !40 {
  %address = alloca ptr
    #dbg_declare(ptr %address, !41, !DIExpression(DW_OP_deref), !42)
  store ptr %p, ptr %address
  ret void
}

; CHECK-LABEL: @only_the_first_field(
; CHECK: #dbg_value(i32 %x, {{![0-9]+}}, !DIExpression(DW_OP_LLVM_fragment, 0, 32),
define void @only_the_first_field(i32 %x) !dbg !50 {
  %pair = alloca [2 x i32]
    #dbg_declare(ptr %pair, !51, !DIExpression(), !52)
  store i32 %x, ptr %pair
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DICompositeType(tag: DW_TAG_structure_type, name: "pair", size: 64, elements: !{})
!5 = !DIDerivedType(tag: DW_TAG_typedef, name: "pair_t", baseType: !4)
!6 = !DISubroutineType(types: !{})
!10 = distinct !DISubprogram(name: "scalar", file: !1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocalVariable(name: "v", scope: !10, type: !3)
!12 = !DILocation(line: 1, scope: !10)
!20 = distinct !DISubprogram(name: "fragments", file: !1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocalVariable(name: "v", scope: !20, type: !5)
!22 = !DILocation(line: 2, scope: !20)
!30 = distinct !DISubprogram(name: "assignments", file: !1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocalVariable(name: "v", scope: !30, type: !5)
!32 = !DILocation(line: 3, scope: !30)
!33 = distinct !DIAssignID()
!34 = distinct !DIAssignID()
!35 = distinct !DIAssignID()
!40 = distinct !DISubprogram(name: "indirect", file: !1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!41 = !DILocalVariable(name: "v", scope: !40, type: !5)
!42 = !DILocation(line: 4, scope: !40)
!50 = distinct !DISubprogram(name: "only_the_first_field", file: !1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!51 = !DILocalVariable(name: "v", scope: !50, type: !5)
!52 = !DILocation(line: 5, scope: !50)
