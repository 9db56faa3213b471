; RUN: qedopt -S -passes=globaldce %s | FileCheck %s --implicit-check-not=gone

$kept = comdat any
$gone = comdat any

@kept = linkonce_odr global [2 x i32] zeroinitializer, comdat
@gone = linkonce_odr global i32 0, comdat
@plain = global i32 0
@root = global ptr @kept

; The linker may choose this copy of the comdat, and other files then need all its symbols.
; CHECK: @second = linkonce_odr alias
; CHECK: @chained = linkonce_odr alias
@second = linkonce_odr alias i32, getelementptr (i8, ptr @kept, i64 4)
@chained = linkonce_odr alias i32, ptr @second
@gone_as_local = internal alias i32, ptr @kept
@gone_with_its_comdat = linkonce_odr alias i32, ptr @gone
@gone_with_no_comdat = linkonce_odr alias i32, ptr @plain
