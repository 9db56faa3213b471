; RUN: qedopt -S -passes=dce %s | FileCheck %s

declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @may_loop(i32) nounwind memory(none)
declare i32 @may_throw(i32) willreturn memory(none)

; CHECK-LABEL: @chain(
; CHECK-NEXT: ret void
define void @chain(ptr %p, i32 %x) {
  %slot = alloca i32
  %loaded = load i32, ptr %p
  %quotient = udiv i32 %x, %loaded
  %result = call i32 @pure(i32 %quotient)
  ret void
}

; CHECK-LABEL: @effects_stay(
; CHECK-NEXT: load volatile
; CHECK-NEXT: load atomic
; CHECK-NEXT: @may_loop
; CHECK-NEXT: @may_throw
; CHECK-NEXT: store
define void @effects_stay(ptr %p) {
  %a = load volatile i32, ptr %p
  %b = load atomic i32, ptr %p acquire, align 4
  %c = call i32 @may_loop(i32 0)
  %d = call i32 @may_throw(i32 0)
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: @operand_in_a_later_block(
; CHECK-NOT: add
; CHECK-NOT: mul
define void @operand_in_a_later_block(i32 %x) {
  br label %first
second:
  %product = mul i32 %sum, 3
  ret void
first:
  %sum = add i32 %x, 1
  br label %second
}
