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

; CHECK-LABEL: @entry_intrinsics_stay_in_the_entry_block(
; CHECK: call token @llvm.experimental.convergence.entry()
; CHECK-NEXT: call void (...) @llvm.localescape(ptr %late)
; BRANCH-NEXT: br i1 %c
define void @entry_intrinsics_stay_in_the_entry_block(i1 noundef %c, ptr %p) convergent {
  %a = alloca i32
  %at = select i1 %c, ptr %a, ptr %p
  store i32 2, ptr %at
  %late = alloca i32
  %token = call token @llvm.experimental.convergence.entry()
  call void (...) @llvm.localescape(ptr %late)
  ret void
}

declare void @takes_frame(ptr inalloca(i32))

; CHECK-LABEL: @argument_memory_keeps_its_place(
; CHECK: call ptr @llvm.stacksave
; CHECK-NEXT: alloca inalloca i32
define void @argument_memory_keeps_its_place(i1 noundef %c, ptr %p) {
  %a = alloca i32
  %at = select i1 %c, ptr %a, ptr %p
  store i32 2, ptr %at
  %top = call ptr @llvm.stacksave.p0()
  %frame = alloca inalloca i32
  call void @takes_frame(ptr inalloca(i32) %frame)
  call void @llvm.stackrestore.p0(ptr %top)
  ret void
}

; CHECK-LABEL: @empty_store_allows_poison(
; BRANCH: freeze i1 %c
define void @empty_store_allows_poison(i8 noundef %x, ptr %p, i1 noundef %d) {
  %a = alloca i8
  %y = add nsw i8 %x, 1
  %c = icmp eq i8 %y, 0
  %at = select i1 %c, ptr %a, ptr %p
  store {} zeroinitializer, ptr %at
  br i1 %d, label %write, label %end
write:
  store i8 1, ptr %at
  br label %end
end:
  ret void
}

; CHECK-LABEL: @group_goes_with_the_launder(
; CHECK: store i8 0, ptr %p, align 1, !invariant.group
; BRANCH: store i8 1, ptr %p, align 1{{$}}
define void @group_goes_with_the_launder(i1 noundef %c, ptr %p) {
  %a = alloca i8
  store i8 0, ptr %p, !invariant.group !{}
  %at = select i1 %c, ptr %a, ptr %p
  %fresh = call ptr @llvm.launder.invariant.group.p0(ptr %at)
  store i8 1, ptr %fresh, !invariant.group !{}
  ret void
}

; CHECK-LABEL: @groups_of_a_part_that_stays_in_memory(
; CHECK: store volatile i8 1, ptr %first, align 1{{$}}
; CHECK: store volatile i8 2, ptr %second, align 1{{$}}
define void @groups_of_a_part_that_stays_in_memory(i1 %c, ptr %p, ptr %q) {
  %a = alloca [2 x i8]
  %old = call ptr @llvm.launder.invariant.group.p0(ptr %a)
  %first = select i1 %c, ptr %old, ptr %p
  store volatile i8 1, ptr %first, !invariant.group !{}
  %new = call ptr @llvm.launder.invariant.group.p0(ptr %a)
  %second = select i1 %c, ptr %new, ptr %q
  store volatile i8 2, ptr %second, !invariant.group !{}
  ret void
}
