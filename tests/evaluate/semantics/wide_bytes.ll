; Big-endian, with bytes of 16 bits. test_interpreter.py reads the `=>` lines.
target datalayout = "E-b:16-p:32:16-i16:16-i32:16-i64:16"

@table = global [2 x i32] [i32 65538, i32 196612]
@text = constant [3 x i16] [i16 256, i16 512, i16 0]
declare i32 @strlen(ptr)

; => 3
define i16 @third_byte() { %r = load i16, ptr getelementptr (i16, ptr @table, i32 2)  ret i16 %r }
; => 2
define i32 @length() { %r = call i32 @strlen(ptr @text)  ret i32 %r }
; => 131073
define i32 @swapped() { %r = call i32 @llvm.bswap(i32 65538)  ret i32 %r }
; => [-1, -65532]
define [2 x i32] @filled() { call void @llvm.memset(ptr @table, i16 -1, i32 3, i1 false)  %r = load [2 x i32], ptr @table  ret [2 x i32] %r }
