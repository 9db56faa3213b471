; RUN: qedopt -S -passes=sroa %s | FileCheck %s --check-prefixes=CHECK,BRANCH
; RUN: qedopt -S -passes='sroa<preserve-cfg>' %s | FileCheck %s --check-prefixes=CHECK,FIXED

declare void @effect()

; CHECK-LABEL: @select_of_safe_pointers(
; CHECK-NEXT: [[OTHER:%.*]] = load i32, ptr %p, align 4{{$}}
; CHECK-NEXT: %r.sroa.speculated = select i1 %c, i32 1, i32 [[OTHER]]
define i32 @select_of_safe_pointers(i1 %c, ptr align 4 dereferenceable(4) %p) {
  %a = alloca i32
  store i32 1, ptr %a
  %at = select i1 %c, ptr %a, ptr %p
  %r = load i32, ptr %at, !noundef !{}
  ret i32 %r
}

; CHECK-LABEL: @select_of_a_pointer_just_used(
; CHECK: select i1 %c, i32 %old, i32
define i32 @select_of_a_pointer_just_used(i1 %c, ptr %p) {
  %a = alloca i32
  %old = load i32, ptr %p
  store i32 %old, ptr %a
  %at = select i1 %c, ptr %a, ptr %p
  %r = load i32, ptr %at
  ret i32 %r
}

; The call may free %p.
; CHECK-LABEL: @select_of_an_unsafe_pointer(
; BRANCH: [[FROZEN:%.*]] = freeze i1 %c
; BRANCH-NEXT: br i1 [[FROZEN]], label %entry.cont, label %entry.else
; BRANCH: %r.else.val = load i32, ptr %p
; BRANCH: %r = phi i32 [ %old, %entry ], [ %r.else.val, %entry.else ]
; FIXED: %at = select i1 %c, ptr %a, ptr %p
define i32 @select_of_an_unsafe_pointer(i1 %c, ptr %p) {
entry:
  %a = alloca i32
  %old = load i32, ptr %p
  store i32 %old, ptr %a
  call void @effect()
  %at = select i1 %c, ptr %a, ptr %p
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK-LABEL: @store_through_a_select(
; BRANCH: br i1 %c, label %entry.then, label %entry.else
; BRANCH: store i32 2, ptr %p
; BRANCH: phi i32 [ 2, %entry.then ], [ 1, %entry.else ]
; FIXED: store i32 2, ptr %at
define i32 @store_through_a_select(i1 noundef %c, ptr %p) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  %at = select i1 %c, ptr %a, ptr %p
  store i32 2, ptr %at
  %r = load i32, ptr %a
  ret i32 %r
}

; CHECK-LABEL: @choice_of_index(
; CHECK-NEXT: select i1 %c, i32 %y, i32 %x
; CHECK-NEXT: ret
define i32 @choice_of_index(i1 %c, i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  %second = getelementptr i32, ptr %a, i64 1
  store i32 %x, ptr %a
  store i32 %y, ptr %second
  %index = zext i1 %c to i64
  %at = getelementptr i32, ptr %a, i64 %index
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK-LABEL: @phi(
; CHECK: then:
; CHECK-NEXT: [[OTHER:%.*]] = load i32, ptr %p
; CHECK: phi i32 [ 1, %entry ], [ [[OTHER]], %then ]
define i32 @phi(i1 %c, ptr %p) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  br i1 %c, label %then, label %done
then:
  br label %done
done:
  %at = phi ptr [ %a, %entry ], [ %p, %then ]
  %r = load i32, ptr %at
  ret i32 %r
}

; CHECK-LABEL: @phi_with_an_unsafe_pointer_on_a_shared_edge(
; CHECK: phi ptr [ %p, %entry ], [ %a, %then ]
define i32 @phi_with_an_unsafe_pointer_on_a_shared_edge(i1 %c, ptr %p) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  br i1 %c, label %then, label %done
then:
  br label %done
done:
  %at = phi ptr [ %p, %entry ], [ %a, %then ]
  %r = load i32, ptr %at
  ret i32 %r
}

; The other field is still promoted.
; CHECK-LABEL: @phi_with_a_write_before_the_load(
; CHECK: [[PART:%.*]] = alloca i32
; CHECK: phi ptr [ [[PART]], %entry ], [ %p, %then ]
; CHECK: add i32 %r, 7
define i32 @phi_with_a_write_before_the_load(i1 %c, ptr %p) {
entry:
  %a = alloca [2 x i32]
  %second = getelementptr i32, ptr %a, i64 1
  store i32 7, ptr %a
  store i32 1, ptr %second
  br i1 %c, label %then, label %done
then:
  br label %done
done:
  %at = phi ptr [ %second, %entry ], [ %p, %then ]
  store i32 2, ptr %second
  %r = load i32, ptr %at
  %first = load i32, ptr %a
  %sum = add i32 %r, %first
  ret i32 %sum
}

; CHECK-LABEL: @volatile_load(
; CHECK: load volatile i32, ptr %at
define i32 @volatile_load(i1 %c) {
  %a = alloca i32
  %b = alloca i32
  %at = select i1 %c, ptr %a, ptr %b
  %r = load volatile i32, ptr %at
  ret i32 %r
}

; CHECK-LABEL: @later_allocas_stay_in_the_entry_block(
; CHECK: %late = alloca i32
; BRANCH-NEXT: br i1 %c
define void @later_allocas_stay_in_the_entry_block(i1 noundef %c, ptr %p) {
  %a = alloca i32
  %at = select i1 %c, ptr %a, ptr %p
  store i32 2, ptr %at
  %late = alloca i32
  store ptr %late, ptr %p
  ret void
}
