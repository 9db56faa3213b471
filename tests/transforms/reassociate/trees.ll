; RUN: qedopt -S -passes=reassociate %s | FileCheck %s
; RUN: qedopt -S -passes=reassociate,instcombine %s -o %t
; RUN: qedopt -S -passes=reassociate -stats -disable-output %t 2>&1 | FileCheck %s --allow-empty --check-prefix=STABLE
; STABLE-NOT: regrouped
declare i1 @use(i32)

; CHECK-LABEL: @constants(
; CHECK-NEXT: %1 = sub i32 %a, %b
; CHECK-NEXT: %r = add i32 %1, -2
define i32 @constants(i32 %a, i32 %b) {
  %x = add nsw i32 %a, 3
  %y = add nsw i32 %b, 5
  %r = sub nsw i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: @cancels(
; CHECK-NEXT: %r = xor i32 %b, %c
define i32 @cancels(i32 %a, i32 %b, i32 %c) {
  %x = xor i32 %a, %b
  %y = xor i32 %x, %c
  %r = xor i32 %y, %a
  ret i32 %r
}

; CHECK-LABEL: @nothing_to_gain(
; CHECK-NEXT: %x = add nsw i32 %c, %a
; CHECK-NEXT: %r = add nsw i32 %x, %b
define i32 @nothing_to_gain(i32 %a, i32 %b, i32 %c) {
  %x = add nsw i32 %c, %a
  %r = add nsw i32 %x, %b
  ret i32 %r
}

; CHECK-LABEL: @pairs(
; CHECK: %r = mul i32 %b, %pair
; CHECK: %y = add i32 %a, %b
define i32 @pairs(i32 %a, i32 %b, i32 %c) {
  %pair = mul i32 %a, %c
  call i1 @use(i32 %pair)
  %x = mul i32 %a, %b
  %r = mul i32 %x, %c
  call i1 @use(i32 %r)
  %may_be_poison = add nsw i32 %a, %c
  call i1 @use(i32 %may_be_poison)
  %y = add i32 %a, %b
  %s = add i32 %y, %c
  ret i32 %s
}

; CHECK-LABEL: @invariants(
; CHECK: %0 = sub i32 %a, %b
; CHECK-NEXT: %r = add i32 %0, %i
define void @invariants(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = add i32 %i, %a
  %r = sub i32 %x, %b
  %again = call i1 @use(i32 %r)
  %next = add i32 %i, 1
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
