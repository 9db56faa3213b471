; Spellings of earlier releases, and the freedom that people take when they type.
target triple = "i686-pc-linux-gnu"
%pair = type { i32, i1 }
%byte = type i8
@text = constant [2 x %byte] c"a\00"
@first = global i8* getelementptr ([2 x i8], [2 x i8]* @text, i32 0, i32 0)
@cast = global i16 addrspace(0)** bitcast (i8** @first to i16**)

declare void @effects(i8* nocapture readonly, void (i32)*) argmemonly readonly
declare void @llvm.memcpy.p0i8.p0i8.i32(i8*, i8*, i32, i32, i1)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare i32 @llvm.ctlz.i32(i32)
declare i32 @llvm.objectsize.i32(ptr, i1)
declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32, <2 x i1>, <2 x i8>)
declare i8 @llvm.experimental.vector.reduce.add.v2i8(<2 x i8>)
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
declare %pair @llvm.uadd.with.overflow.i32(i32, i32)

define i32@f(i8*%p,i32%x)!dbg!3{%slot=alloca i64 /* no spaces, and
  a comment over two lines */
	call void @llvm.memcpy.p0i8.p0i8.i32(i8* %p, i8* %p, i32 4, i32 2, i1 false)
  %same = bitcast i64* %slot to i8*
  call void @llvm.lifetime.start.p0(i64 8, ptr %same)
  call void @llvm.lifetime.start.p0(i64 8, ptr %p)
  %a = tail call i32 @llvm.ctlz.i32(i32 %x)
  call void @llvm.dbg.value(metadata i32 %a, i64 0, metadata !4, metadata !DIExpression()), !dbg !DILocation(scope: !3)
  %b = call i32 @llvm.objectsize.i32(ptr %p, i1 true)
  %c = tail call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 2, <2 x i1> splat (i1 true), <2 x i8> undef)
  %d = call i8 @llvm.experimental.vector.reduce.add.v2i8(<2 x i8> %c)
  %e = call %pair @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %g = load i64, i64* %slot, !tbaa !{!"long", !{!"root"}}
  ret i32 %a }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"PIC Level", i32 2}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DICompileUnit(language: DW_LANG_C99, file: !DIFile(filename: "a.c", directory: "/"))
!3 = distinct !DISubprogram(name: "f", unit: !2)
!4 = !DILocalVariable(name: "a", scope: !3)
