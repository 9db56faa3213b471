; RUN: qedopt -S -passes=instcombine %s | FileCheck %s

declare void @unknown()

; CHECK-LABEL: @stored_value(
; CHECK-NEXT: store i32 %x, ptr %p
; CHECK-NEXT: ret i32 %x
define i32 @stored_value(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @store_between_may_overlap(
; CHECK: load i32, ptr %p
define i32 @store_between_may_overlap(ptr %p, ptr %q, i32 %x) {
  store i32 %x, ptr %p
  store i8 0, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @store_between_is_beside(
; CHECK: ret i32 %x
define i32 @store_between_is_beside(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i8 0, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @call_cannot_see_the_slot(
; CHECK-NEXT: call void @unknown()
; CHECK-NEXT: ret i32 %x
define i32 @call_cannot_see_the_slot(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @unknown()
  %v = load i32, ptr %slot
  ret i32 %v
}

; CHECK-LABEL: @call_may_see_the_slot(
; CHECK: load i32, ptr %slot
define i32 @call_may_see_the_slot(ptr %out, i32 %x) {
  %slot = alloca i32
  store ptr %slot, ptr %out
  store i32 %x, ptr %slot
  call void @unknown()
  %v = load i32, ptr %slot
  ret i32 %v
}

; CHECK-LABEL: @reused_load_loses_its_range(
; CHECK-NEXT: %a = load i8, ptr %p, align 1{{$}}
; CHECK: ret i8 %a
define i8 @reused_load_loses_its_range(ptr %p, ptr noalias %out) {
  %a = load i8, ptr %p, !range !{i8 0, i8 2}
  store i8 %a, ptr %out
  %b = load i8, ptr %p
  ret i8 %b
}

; CHECK-LABEL: @any_cell_of_a_uniform_slot(
; CHECK-NEXT: ret i16 13107
define i16 @any_cell_of_a_uniform_slot(i64 %at) {
  %slot = alloca <4 x i16>, align 8
  store <4 x i16> splat (i16 13107), ptr %slot, align 8
  %cell = getelementptr inbounds i16, ptr %slot, i64 %at
  %out = load i16, ptr %cell, align 2
  ret i16 %out
}

; CHECK-LABEL: @unaligned_cell_may_straddle_lanes(
; CHECK: load i16
define i16 @unaligned_cell_may_straddle_lanes(i64 %at) {
  %slot = alloca <4 x i16>, align 8
  store <4 x i16> splat (i16 258), ptr %slot, align 8
  %cell = getelementptr inbounds i8, ptr %slot, i64 %at
  %out = load i16, ptr %cell, align 1
  ret i16 %out
}

; CHECK-LABEL: @overwritten_stores(
; CHECK-NEXT: store i32 2
; CHECK-NEXT: store volatile i32 3
; CHECK-NEXT: store i32 undef
; CHECK-NEXT: ret void
define void @overwritten_stores(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  store volatile i32 3, ptr %p
  store i32 undef, ptr %p
  ret void
}

; CHECK-LABEL: @load_the_type_in_use(
; CHECK-NEXT: load float, ptr %p
; CHECK-NEXT: ret float
define float @load_the_type_in_use(ptr %p) {
  %bits = load i32, ptr %p
  %number = bitcast i32 %bits to float
  ret float %number
}

; CHECK-LABEL: @stores_meet(
; CHECK-NOT: store i32
; CHECK: phi i32
; CHECK-NEXT: store i32 %storemerge, ptr %p
define void @stores_meet(ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %p
  br label %join
b:
  store i32 2, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @first_store_is_seen(
; CHECK-NEXT: store i32 1
; CHECK: store i32 2
define void @first_store_is_seen(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %a, label %join
a:
  call void @unknown()
  store i32 2, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @load_from_null(
; CHECK-NEXT: store i1 true, ptr poison
; CHECK-NEXT: ret i32 poison
define i32 @load_from_null() {
  %v = load i32, ptr null
  ret i32 %v
}

; CHECK-LABEL: @null_may_be_an_object(
; CHECK-NEXT: load i32, ptr null
define i32 @null_may_be_an_object() null_pointer_is_valid {
  %v = load i32, ptr null
  ret i32 %v
}

; CHECK-LABEL: @only_register_sized_copies(
; CHECK-NEXT: load i32, ptr %q
; CHECK-NEXT: store i32
; CHECK-NEXT: @llvm.memcpy
; CHECK-NEXT: ret void
define void @only_register_sized_copies(ptr %p, ptr %q) {
  call void @llvm.memcpy(ptr %p, ptr %q, i64 4, i1 false)
  call void @llvm.memcpy(ptr %q, ptr %p, i64 0, i1 false)
  call void @llvm.memcpy(ptr %q, ptr %p, i64 3, i1 false)
  ret void
}
