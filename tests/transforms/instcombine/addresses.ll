; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @constant_offsets_merge(
; CHECK-NEXT: getelementptr inbounds nuw i8, ptr %p, i64 14
; CHECK-NEXT: ret ptr
define ptr @constant_offsets_merge(ptr %p) {
  %a = getelementptr inbounds {i32, i32}, ptr %p, i32 1, i32 1
  %b = getelementptr inbounds i16, ptr %a, i64 1
  ret ptr %b
}

; CHECK-LABEL: @only_shared_flags_stay(
; CHECK-NEXT: getelementptr i8, ptr %p, i64 6
; CHECK-NEXT: ret ptr
define ptr @only_shared_flags_stay(ptr %p) {
  %a = getelementptr inbounds i32, ptr %p, i64 1
  %b = getelementptr i16, ptr %a, i64 1
  ret ptr %b
}

; CHECK-LABEL: @one_index(
; CHECK-NEXT: sext i32 %i to i64
; CHECK-NEXT: getelementptr inbounds i32, ptr %p
; CHECK-NEXT: ret ptr
define ptr @one_index(ptr %p, i32 %i) {
  %a = getelementptr inbounds [4 x i32], ptr %p, i32 0, i32 %i
  ret ptr %a
}

; CHECK-LABEL: @scalable_step_is_no_constant(
; CHECK-NEXT: getelementptr <vscale x 4 x i32>, ptr null, i64 1
define ptr @scalable_step_is_no_constant() {
  %a = getelementptr <vscale x 4 x i32>, ptr null, i64 1
  ret ptr %a
}

; CHECK-LABEL: @difference(
; CHECK-NEXT: sub nsw i64 %i, %j
; CHECK-NEXT: ret i64
define i64 @difference(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  %b = getelementptr inbounds i8, ptr %p, i64 %j
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %d = sub i64 %x, %y
  ret i64 %d
}

; CHECK-LABEL: @order_in_bounds(
; CHECK-NEXT: icmp slt i64 %i, %j
define i1 @order_in_bounds(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  %c = icmp ult ptr %a, %b
  ret i1 %c
}

; CHECK-LABEL: @order_may_wrap(
; CHECK: icmp ult ptr %a, %b
define i1 @order_may_wrap(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %j
  %c = icmp ult ptr %a, %b
  ret i1 %c
}

; CHECK-LABEL: @same_address_other_object(
; CHECK: getelementptr i8, ptr %p
define ptr @same_address_other_object(ptr %p, ptr %q) {
  %x = ptrtoint ptr %q to i64
  %y = ptrtoint ptr %p to i64
  %d = sub i64 %x, %y
  %r = getelementptr i8, ptr %p, i64 %d
  ret ptr %r
}
