; Offsets count bytes of the layout's width, in its order.
; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s
target datalayout = "E-b:16-p:32:16-i16:16-i32:16-i64:16"

@table = constant [2 x i32] [i32 65538, i32 196612]

; CHECK-LABEL: @straddling(
; CHECK-NEXT: ret i32 131075{{$}}
define i32 @straddling() {
  %r = load i32, ptr getelementptr (i16, ptr @table, i32 1)
  ret i32 %r
}

; CHECK-LABEL: @size(
; CHECK-NEXT: ret i32 4{{$}}
define i32 @size() {
  %r = ptrtoint ptr getelementptr (i64, ptr null, i32 1) to i32
  ret i32 %r
}

; CHECK-LABEL: @address(
; CHECK-NEXT: ret ptr getelementptr inbounds nuw (i16, ptr @table, i32 2){{$}}
define ptr @address() {
  %r = getelementptr i32, ptr @table, i32 1
  ret ptr %r
}
