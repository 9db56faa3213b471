; RUN: qedopt -S -passes=instsimplify %s | FileCheck %s
target datalayout = "e"

@vast = constant i4000000 -2

; CHECK-LABEL: @first_byte(
; CHECK-NEXT: ret i8 -2
define i8 @first_byte() {
  %r = load i8, ptr @vast
  ret i8 %r
}

; CHECK-LABEL: @there_and_back(
; CHECK-NEXT: ret i1048 259
define i1048 @there_and_back() {
  %lanes = bitcast i1048 258 to <131 x i8>
  %changed = insertelement <131 x i8> %lanes, i8 3, i32 0
  %r = bitcast <131 x i8> %changed to i1048
  ret i1048 %r
}
