; Attachments, equal nodes, and every specialized node with its fields out of order.
@g = global i32 0, !dbg !20

define i32 @f(ptr %p, i32 %x) !dbg !10 !prof !{!"function_entry_count", i64 3} {
  %slot = alloca i32, !DIAssignID !15
    #dbg_assign(i32 poison, !13, !DIExpression(), !15, ptr %slot, !DIExpression(), !12)
    #dbg_declare(ptr %p, !13, !DIExpression(DW_OP_deref, 35, 4), !12)
  %a = load i32, ptr %p, !range !{i32 0, i32 4}, !tbaa !30, !own\20kind !{}, !dbg !12, !noundef !{}
  %b = load ptr, ptr %p, !nonnull !{}, !align !{i64 8}, !alias.scope !{!33}, !noalias !{!33}
    #dbg_value(!DIArgList(i32 %a, i32 %later), !13, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_convert, 32, 5, DW_OP_stack_value), !12)
  %later = add i32 %a, %x, !dbg !DILocation(scope: !11, column: 3, line: 2, isImplicitCode: false)
  br label %loop
loop:
    #dbg_label(!14, !12)
  br i1 poison, label %loop, label %done, !llvm.loop !35, !prof !{!"branch_weights", i32 1, i32 2}
done:
  ret i32 %later, !dbg !DILocation(line: 0, scope: !16, inlinedAt: !12, atomGroup: 1, atomRank: 2)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!others = !{!40, !41, !42, !43, !44, !45, !46, !47, !48, !49, !50, !51, !52, !53, !54, !55, !56, !57}

!0 = distinct !DICompileUnit(file: !1, language: 12, emissionKind: 1, globals: !{!20}, splitDebugInlining: true, nameTableKind: None)
!1 = !DIFile(directory: "", filename: "a.c", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(tag: DW_TAG_base_type, encoding: DW_ATE_signed, size: 32, name: "int", align: 0)
!4 = !DISubroutineType(types: !{null, !3}, cc: DW_CC_normal, flags: 0)
!10 = distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !0, isLocal: true, isOptimized: true, keyInstructions: true, flags: DIFlagPrototyped | 3, retainedNodes: !{!13})
!11 = distinct !DILexicalBlock(line: 1, file: !1, scope: !10)
!12 = !DILocation(line: 2, column: 3, scope: !11)
!13 = !DILocalVariable(scope: !10, name: "x", arg: 1, type: !3)
!14 = !DILabel(scope: !10, name: "again", file: !1, line: 3)
!15 = distinct !DIAssignID()
!16 = !DILexicalBlockFile(scope: !10, discriminator: 0)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "g", scope: !0, type: !3)
!30 = !{!31, !31, i64 0}
!31 = !{!"int", !32, i64 0}
!32 = !{!"root"}
!33 = !{!33, !34}
!34 = distinct !{!34}
!35 = !{!35, !{!"llvm.loop.mustprogress"}}
!40 = !DICompositeType(tag: DW_TAG_structure_type, identifier: "S", scope: !44, file: !1, elements: !{!41}, templateParams: !{!45, !46})
!41 = !DIDerivedType(tag: 13, baseType: !3, scope: !40, offset: 0, size: 1, extraData: i64 0, flags: DIFlagBitField)
!42 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!DISubrange(lowerBound: 0, count: i64 -1)})
!43 = !DIEnumerator(value: 18446744073709551616, isUnsigned: true, name: "")
!44 = !DINamespace(scope: null, exportSymbols: true)
!45 = !DITemplateTypeParameter(type: null, defaulted: true)
!46 = !DITemplateValueParameter(value: !"text", tag: DW_TAG_GNU_template_template_param)
!47 = !DIImportedEntity(tag: DW_TAG_imported_module, entity: !48, scope: !44)
!48 = !DIModule(name: "m", scope: !44, isDecl: true)
!49 = !DIMacroFile(file: !1, nodes: !{!DIMacro(name: "M", type: DW_MACINFO_define)})
!50 = !DIObjCProperty(name: "p", attributes: 7, type: !3)
!51 = !DIStringType(name: "s", stringLengthExpression: !DIExpression(DW_OP_push_object_address))
!52 = !DICommonBlock(scope: !10, name: "c", declaration: !21)
!53 = !DIGenericSubrange(stride: 4, lowerBound: 0, count: !13)
!54 = !DISubrangeType(name: "r", baseType: !3, lowerBound: i64 -7, upperBound: i64 0)
!55 = !DIFixedPointType(name: "q", size: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!56 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!3, null})
!57 = !DISubprogram(name: "method", scope: !40, spFlags: DISPFlagPureVirtual, containingType: !40)
