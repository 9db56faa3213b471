; RUN: qedopt -S -passes=mem2reg %s | FileCheck %s

declare void @use(i32)
declare void @escape(ptr)

; CHECK-LABEL: @loop(
; CHECK-NOT: alloca
; CHECK: %i.0 = phi i32 [ 0, %entry ], [ %i.1, %latch ]
; CHECK: %next = add i32 %i.0, 1
; CHECK: %i.1 = phi i32 [ %next, %step ], [ %i.0, %head ]
; CHECK: ret i32 %i.1
define i32 @loop(i1 %c, i1 %d) {
entry:
  %i = alloca i32
  store i32 0, ptr %i
  br label %head
head:
  br i1 %c, label %step, label %latch
step:
  %old = load i32, ptr %i
  %next = add i32 %old, 1
  store i32 %next, ptr %i
  br label %latch
latch:
  br i1 %d, label %head, label %done
done:
  %result = load i32, ptr %i
  ret i32 %result
}

; CHECK-LABEL: @no_phi_that_no_load_needs(
; CHECK-NOT: = phi
; CHECK: ret i32 3
define i32 @no_phi_that_no_load_needs(i1 %c) {
  %x = alloca i32
  store i32 1, ptr %x
  br i1 %c, label %then, label %done
then:
  store i32 2, ptr %x
  br label %done
done:
  store i32 3, ptr %x
  %result = load i32, ptr %x
  ret i32 %result
}

; CHECK-LABEL: @load_before_store_in_one_block(
; CHECK: %x.0 = phi i32 [ undef, %entry ], [ %next, %loop ]
define void @load_before_store_in_one_block() {
entry:
  %x = alloca i32
  br label %loop
loop:
  %old = load i32, ptr %x
  %next = add i32 %old, 1
  store i32 %next, ptr %x
  br label %loop
}

; CHECK-LABEL: @lifetime_forgets(
; CHECK-NOT: = phi
; CHECK: call void @use(i32 undef)
; CHECK-NOT: lifetime
; CHECK: br label %loop
define void @lifetime_forgets(i32 %v) {
  %x = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %x)
  %old = load i32, ptr %x
  call void @use(i32 %old)
  store i32 %v, ptr %x
  call void @llvm.lifetime.end.p0(ptr %x)
  br label %loop
}

; Uninitialized memory may be taken to hold any value, but not poison.
; CHECK-LABEL: @stored_on_one_path(
; CHECK: %x.0 = phi i32 [ %maybe, %then ], [ undef, %entry ]
; CHECK-NEXT: add i32 %x.0, %sure
define i32 @stored_on_one_path(i1 %c, i32 %maybe, i32 noundef %sure) {
entry:
  %x = alloca i32
  %y = alloca i32
  br i1 %c, label %then, label %done
then:
  store i32 %maybe, ptr %x
  store i32 %sure, ptr %y
  br label %done
done:
  %a = load i32, ptr %x
  %b = load i32, ptr %y
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: @repeated_and_unreachable_edges(
; CHECK: phi i32 [ 2, %other ], [ 1, %entry ], [ 1, %entry ], [ poison, %never ]
define i32 @repeated_and_unreachable_edges(i32 %v) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  switch i32 %v, label %other [ i32 0, label %done
                                i32 1, label %done ]
other:
  store i32 2, ptr %x
  br label %done
never:
  %lost = load i32, ptr %x
  store i32 %lost, ptr %x
  br label %done
done:
  %result = load i32, ptr %x
  ret i32 %result
}

; CHECK-LABEL: @through_a_promoted_pointer(
; CHECK-NEXT: ret i32 7
define i32 @through_a_promoted_pointer() {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 7, ptr %q
  %result = load i32, ptr %x
  ret i32 %result
}

; CHECK-LABEL: @assumptions(
; CHECK-NEXT: call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
; CHECK-NEXT: ret void
define void @assumptions(ptr %p) {
  %x = alloca i32
  call void @llvm.assume(i1 true) [ "align"(ptr %x, i64 4), "nonnull"(ptr %p) ]
  call void @llvm.assume(i1 true) [ "align"(ptr %x, i64 4), "nonnull"(ptr %x) ]
  ret void
}

; CHECK-LABEL: @left_alone(
; CHECK-COUNT-4: alloca
define void @left_alone() {
  %escaping = alloca i32
  %volatile = alloca i32
  %punned = alloca i32
  %itself = alloca ptr
  call void @escape(ptr %escaping)
  store volatile i32 0, ptr %volatile
  store i32 0, ptr %punned
  %float = load float, ptr %punned
  store ptr %itself, ptr %itself
  ret void
}
