; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; With this many uses, a freeze of the masked value would stay where it is, and could give any amount.
; RUN: awk '{ for (n = /^  call/ ? 300 : 1; n > 0; n--) print }' %s | qedopt -S -passes=instcombine | FileCheck %s

declare void @use(i8)

; CHECK-LABEL: @shift(
; CHECK-NEXT: [[FROZEN:%.*]] = freeze i8 %x
; CHECK-NEXT: %amount = and i8 [[FROZEN]], 7
; CHECK-NOT: freeze
; CHECK: shl nuw i8 1, %amount
; CHECK-NEXT: ret
define i8 @shift(i8 %x) {
  %amount = and i8 %x, 7
  call void @use(i8 %amount)
  %bit = shl i8 1, %amount
  %r = freeze i8 %bit
  ret i8 %r
}

; CHECK-LABEL: @lane(
; CHECK-NEXT: [[FROZEN:%.*]] = freeze i8 %x
; CHECK-NEXT: %index = and i8 [[FROZEN]], 3
; CHECK-NOT: freeze
; CHECK: extractelement <4 x i8> %lanes, i8 %index
; CHECK-NEXT: ret
define i8 @lane(i8 %x, <4 x i8> noundef %lanes) {
  %index = and i8 %x, 3
  call void @use(i8 %index)
  %lane = extractelement <4 x i8> %lanes, i8 %index
  %r = freeze i8 %lane
  ret i8 %r
}
