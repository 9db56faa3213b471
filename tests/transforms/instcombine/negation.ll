; RUN: qedopt -S -passes=instcombine %s | FileCheck %s
; A minus sign sinks into an expression that takes it for free.

declare void @use(i8)

; CHECK-LABEL: @through_product(
; CHECK-NEXT: [[D:%.*]] = sub i8 %y, %x
; CHECK-NEXT: mul i8 [[D]], %z
; CHECK-NEXT: ret
define i8 @through_product(i8 %x, i8 %y, i8 %z) {
  %d = sub i8 %x, %y
  %p = mul i8 %d, %z
  %n = sub i8 0, %p
  ret i8 %n
}

; CHECK-LABEL: @keeps_nsw(
; CHECK-NEXT: sub nsw i8 %y, %x
; CHECK-NEXT: ret
define i8 @keeps_nsw(i8 %x, i8 %y) {
  %d = sub nsw i8 %x, %y
  %n = sub nsw i8 0, %d
  ret i8 %n
}

; CHECK-LABEL: @needs_both_nsw(
; CHECK-NEXT: sub i8 %y, %x
; CHECK-NEXT: ret
define i8 @needs_both_nsw(i8 %x, i8 %y) {
  %d = sub nsw i8 %x, %y
  %n = sub i8 0, %d
  ret i8 %n
}

; CHECK-LABEL: @through_phi(
; CHECK: [[D:%.*]] = sub i8 %y, %x
; CHECK: phi i8 [ [[D]], %entry ], [ -5, %other ]
; CHECK-NEXT: ret
define i8 @through_phi(i1 %c, i8 %x, i8 %y) {
entry:
  %d = sub i8 %x, %y
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi i8 [ %d, %entry ], [ 5, %other ]
  %n = sub i8 0, %p
  ret i8 %n
}

; CHECK-LABEL: @quotient(
; CHECK-NEXT: sdiv i8 %x, -3
; CHECK-NEXT: ret
define i8 @quotient(i8 %x) {
  %q = sdiv i8 %x, 3
  %n = sub i8 0, %q
  ret i8 %n
}

; Dividing by -1 could overflow.
; CHECK-LABEL: @quotient_by_one(
; CHECK-NEXT: sdiv <2 x i8> %x, <i8 3, i8 1>
; CHECK-NEXT: sub
define <2 x i8> @quotient_by_one(<2 x i8> %x) {
  %q = sdiv <2 x i8> %x, <i8 3, i8 1>
  %n = sub <2 x i8> zeroinitializer, %q
  ret <2 x i8> %n
}

; CHECK-LABEL: @shared_difference(
; CHECK: %n = sub i8 %z, %d
define i8 @shared_difference(i8 %x, i8 %y, i8 %z) {
  %d = sub i8 %x, %y
  call void @use(i8 %d)
  %n = sub i8 %z, %d
  ret i8 %n
}

; The arm that is now chosen when %flip is false must not be poison for the least value.
; CHECK-LABEL: @swapped_arms_lose_nsw(
; CHECK-NEXT: [[N:%.*]] = sub i12 0, %v
; CHECK-NEXT: select i1 %flip, i12 %v, i12 [[N]]
; CHECK-NEXT: add
define i12 @swapped_arms_lose_nsw(i12 %base, i12 %v, i1 %flip) {
  %minus = sub nsw i12 0, %v
  %pick = select i1 %flip, i12 %minus, i12 %v
  %out = sub i12 %base, %pick
  ret i12 %out
}

; CHECK-LABEL: @swapped_arms_lose_poison_lane(
; CHECK-NEXT: [[N:%.*]] = sub <2 x i8> zeroinitializer, %v
; CHECK-NEXT: select i1 %flip, <2 x i8> %v, <2 x i8> [[N]]
; CHECK-NEXT: add
define <2 x i8> @swapped_arms_lose_poison_lane(<2 x i8> %base, <2 x i8> %v, i1 %flip) {
  %minus = sub <2 x i8> <i8 0, i8 poison>, %v
  %pick = select i1 %flip, <2 x i8> %minus, <2 x i8> %v
  %out = sub <2 x i8> %base, %pick
  ret <2 x i8> %out
}

; CHECK-LABEL: @negative_power(
; CHECK-NEXT: [[D:%.*]] = sub i8 %y, %x
; CHECK-NEXT: shl i8 [[D]], 2
; CHECK-NEXT: ret
define i8 @negative_power(i8 %x, i8 %y) {
  %d = sub i8 %x, %y
  %p = mul i8 %d, -4
  ret i8 %p
}
