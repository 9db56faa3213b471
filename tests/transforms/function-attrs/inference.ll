; RUN: qedopt -S -passes=function-attrs %s | FileCheck %s

@counter = global i32 0
@escape = global ptr null
declare void @unknown()

; CHECK: Function Attrs: nofree norecurse nosync nounwind willreturn memory(argmem: readwrite){{$}}
; CHECK-NEXT: @copies(ptr writeonly captures(none) %to, ptr readonly captures(none) %from, ptr readnone captures(none) %idle)
define void @copies(ptr %to, ptr %from, ptr %idle) {
  %second = getelementptr i32, ptr %from, i64 1
  %x = load i32, ptr %second
  store i32 %x, ptr %to
  ret void
}

; CHECK: Function Attrs: nofree norecurse nosync nounwind willreturn memory(none){{$}}
; CHECK-NEXT: @own_stack_only(
define i32 @own_stack_only() {
  %slot = alloca [2 x i32]
  call void @copies(ptr %slot, ptr %slot, ptr null)
  %x = load i32, ptr %slot
  ret i32 %x
}

; CHECK: memory(write, argmem: none, inaccessiblemem: none
; CHECK-NEXT: @keeps(ptr %p)
define void @keeps(ptr %p) {
  store ptr %p, ptr @escape
  ret void
}

; CHECK: Function Attrs: nofree norecurse nounwind willreturn{{$}}
; CHECK-NEXT: @watches(ptr %p)
define i32 @watches(ptr %p) {
  %x = load volatile i32, ptr %p
  ret i32 %x
}

; CHECK: Function Attrs: nofree norecurse noreturn nosync nounwind memory(none){{$}}
; CHECK-NEXT: @spins(
define void @spins() {
  br label %again
again:
  br label %again
}

; What it does to its argument, it does to the global when it calls itself.
; CHECK: Function Attrs: nofree nosync nounwind memory(write, inaccessiblemem: none
; CHECK-NEXT: @recurses(ptr writeonly captures(none) %p)
define void @recurses(ptr %p) {
  store i32 0, ptr %p
  call void @recurses(ptr @counter)
  ret void
}

; CHECK-NOT: Function Attrs
; CHECK: define nonnull ptr @calls_anything() {
; CHECK-NOT: Function Attrs
; CHECK: define linkonce_odr ptr @may_be_another_copy(ptr %p) {
define ptr @calls_anything() {
  call void @unknown()
  ret ptr @counter
}

define linkonce_odr ptr @may_be_another_copy(ptr %p) {
  ret ptr @counter
}
