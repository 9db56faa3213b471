; RUN: qedopt -S -passes=sroa %s | FileCheck %s

; CHECK-LABEL: @wider_than_the_slot(
; CHECK: load volatile i64, ptr %slot
define i64 @wider_than_the_slot() {
  %slot = alloca i16
  %v = load volatile i64, ptr %slot
  ret i64 %v
}
